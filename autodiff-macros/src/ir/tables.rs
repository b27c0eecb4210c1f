//! Sets and maps of variables, which iterate in the variables' order.
//!
//! A macro is built without optimization. There these are many times faster than `std`'s, and far less code to compile.

use std::ops::Index;

use super::Var;

#[derive(Clone, Debug, Default)]
pub struct VarSet {
    words: Vec<u64>,
}

impl VarSet {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn contains(&self, var: &Var) -> bool {
        var.index() / 64 < self.words.len() && self.words[var.index() / 64] >> (var.0 % 64) & 1 == 1
    }

    /// Whether it is new.
    pub fn insert(&mut self, var: Var) -> bool {
        let is_new = !self.contains(&var);
        reach(&mut self.words, var.index() / 64);
        self.words[var.index() / 64] |= 1 << (var.0 % 64);
        is_new
    }

    /// Whether it was there.
    pub fn remove(&mut self, var: &Var) -> bool {
        let was_there = self.contains(var);
        if was_there {
            self.words[var.index() / 64] ^= 1 << (var.0 % 64);
        }
        was_there
    }

    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub fn iter(&self) -> Members<'_> {
        Members { words: &self.words, next: 0 }
    }
}

/// Pads with zeros until `index` is in range.
fn reach<T: Copy + Default>(items: &mut Vec<T>, index: usize) {
    if index >= items.len() {
        // The allocator makes zeros at once, where `resize` would write them one by one.
        let mut longer = vec![T::default(); 2 * index + 1];
        longer[..items.len()].copy_from_slice(items);
        *items = longer;
    }
}

#[derive(Clone)]
pub struct Members<'a> {
    words: &'a [u64],
    next: u32,
}

impl Iterator for Members<'_> {
    type Item = Var;

    fn next(&mut self) -> Option<Var> {
        while (self.next as usize) / 64 < self.words.len() {
            match self.words[self.next as usize / 64] >> (self.next % 64) {
                0 => self.next += 64 - self.next % 64,
                rest => {
                    self.next += rest.trailing_zeros() + 1;
                    return Some(Var(self.next - 1));
                }
            }
        }
        None
    }
}

impl<V: std::borrow::Borrow<Var>> Extend<V> for VarSet {
    fn extend<I: IntoIterator<Item = V>>(&mut self, vars: I) {
        for var in vars {
            self.insert(*var.borrow());
        }
    }
}

impl<V: std::borrow::Borrow<Var>> FromIterator<V> for VarSet {
    fn from_iter<I: IntoIterator<Item = V>>(vars: I) -> Self {
        let mut set = Self::new();
        set.extend(vars);
        set
    }
}

#[derive(Clone, Debug)]
pub struct VarMap<T> {
    keys: VarSet,
    /// For each variable that has ever been a key, one more than its index in `values`.
    slots: Vec<u32>,
    values: Vec<Option<T>>,
}

impl<T> VarMap<T> {
    pub fn new() -> Self {
        Self { keys: VarSet::new(), slots: Vec::new(), values: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn contains_key(&self, var: &Var) -> bool {
        self.keys.contains(var)
    }

    pub fn get(&self, var: &Var) -> Option<&T> {
        if self.keys.contains(var) { self.values[self.slots[var.index()] as usize - 1].as_ref() } else { None }
    }

    pub fn get_mut(&mut self, var: &Var) -> Option<&mut T> {
        if self.keys.contains(var) { self.slot(*var).as_mut() } else { None }
    }

    pub fn insert(&mut self, var: Var, value: T) -> Option<T> {
        self.slot(var).replace(value)
    }

    /// The value, which is `absent` if there was none.
    pub fn or_insert(&mut self, var: Var, absent: T) -> &mut T {
        self.slot(var).get_or_insert(absent)
    }

    pub fn or_default(&mut self, var: Var) -> &mut T
    where
        T: Default,
    {
        self.or_insert(var, T::default())
    }

    pub fn remove(&mut self, var: &Var) -> Option<T> {
        if self.keys.remove(var) { self.values[self.slots[var.index()] as usize - 1].take() } else { None }
    }

    /// Makes `var` a key. The caller fills its slot.
    fn slot(&mut self, var: Var) -> &mut Option<T> {
        self.keys.insert(var);
        reach(&mut self.slots, var.index());
        if self.slots[var.index()] == 0 {
            self.values.push(None);
            self.slots[var.index()] = self.values.len() as u32;
        }
        &mut self.values[self.slots[var.index()] as usize - 1]
    }

    pub fn keys(&self) -> Members<'_> {
        self.keys.iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Var, &T)> {
        self.keys().map(|var| (var, &self[&var]))
    }

    pub fn into_entries(mut self) -> impl Iterator<Item = (Var, T)> {
        let keys: Vec<_> = self.keys().collect();
        keys.into_iter().filter_map(move |var| Some((var, self.remove(&var)?)))
    }
}

impl<T> Default for VarMap<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Index<&Var> for VarMap<T> {
    type Output = T;

    fn index(&self, var: &Var) -> &T {
        self.get(var).expect("the variable is a key")
    }
}

impl<T> Extend<(Var, T)> for VarMap<T> {
    fn extend<I: IntoIterator<Item = (Var, T)>>(&mut self, entries: I) {
        for (var, value) in entries {
            self.insert(var, value);
        }
    }
}

impl<T> FromIterator<(Var, T)> for VarMap<T> {
    fn from_iter<I: IntoIterator<Item = (Var, T)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}
