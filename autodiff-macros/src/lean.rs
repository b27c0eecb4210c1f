//! Stand-ins for parts of `std` that are compiled again for each use, at a cost to every user's first build.

/// Puts `item` into a sorted list, after those with the same key.
pub fn insert_by<T, K: Ord>(sorted: &mut Vec<T>, item: T, key: fn(&T) -> K) {
    let (own, mut at) = (key(&item), sorted.len());
    while at > 0 && key(&sorted[at - 1]) > own {
        at -= 1;
    }
    sorted.insert(at, item);
}

/// A stable sort, for lists that are short or nearly in order.
pub fn sorted_by<T, K: Ord>(items: Vec<T>, key: fn(&T) -> K) -> Vec<T> {
    let mut sorted = Vec::new();
    for item in items {
        insert_by(&mut sorted, item, key);
    }
    sorted
}

/// Puts `item` into a sorted list, unless it is there.
pub fn insert_once<T: Ord>(sorted: &mut Vec<T>, item: T) {
    if let Err(at) = sorted.binary_search(&item) {
        sorted.insert(at, item);
    }
}

/// The list for `key`, among lists that are sorted by their keys.
pub fn group<K: Ord, T>(groups: &mut Vec<(K, Vec<T>)>, key: K) -> &mut Vec<T> {
    let at = groups.partition_point(|(other, _)| *other < key);
    if groups.get(at).is_none_or(|(other, _)| *other != key) {
        groups.insert(at, (key, Vec::new()));
    }
    &mut groups[at].1
}

/// An array's `map`, which is one function where that is ten.
pub trait Each<T, const N: usize> {
    fn each<U>(self, change: impl FnMut(T) -> U) -> [U; N];
}

macro_rules! each {
    ($($len:literal: $($item:ident)*;)*) => {$(
        impl<T> Each<T, $len> for [T; $len] {
            fn each<U>(self, mut change: impl FnMut(T) -> U) -> [U; $len] {
                let [$($item),*] = self;
                [$(change($item)),*]
            }
        }
    )*};
}

each! { 2: a b; 3: a b c; 4: a b c d; 5: a b c d e; 6: a b c d e f; }
