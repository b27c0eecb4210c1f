//! Tangents of `VecDeque`s and maps. Each is the same collection of tangents, and a key is a constant.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::{IntoIter, Vec};
use core::fmt::Debug;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, BuildHasherDefault, Hash};
#[cfg(feature = "std")]
use std::collections::HashMap;

use super::*;

/// Two equal `HashMap`s may iterate differently, and their floats have to be numbered alike.
#[cfg(feature = "std")]
fn by_fixed_hash<'k, K: Hash + 'k, V>(entries: impl Iterator<Item = (&'k K, V)>) -> impl Iterator<Item = (&'k K, V)> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_cached_key(|(key, _)| BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one(key));
    entries.into_iter()
}

/// `of` is the collection that holds a `U`. `entries` pairs each item with what `get` finds it by, `ordered` puts such
/// pairs in a fixed order, and `entry` makes of a pair what the collection is collected from.
macro_rules! collection {
    (
        [$($key:tt)*] [$($value:tt)*] $collection:ty, of: $of:ident<$($argument:ident)?>,
        entries: |$items:ident| $entries:expr, ordered: $ordered:path, entry: |$at:pat_param, $item:ident| $entry:expr,
        copy: $copy:expr
    ) => {
        const _: () = {
            type Of<$($argument,)? U> = $of<$($argument,)? U>;

            macro_rules! entries {
                ($all:expr) => {{
                    let $items = $all;
                    $entries
                }};
            }

            macro_rules! mapped {
                ($all:expr, $map:expr) => {
                    entries!($all.iter()).map(|($at, item)| { let $item = $map(item); $entry }).collect()
                };
            }

            impl<$($key)* $($value)*> Differentiable for $collection {
                type Tangent = Of<$($argument,)? T::Tangent>;
                type Passing = ByValue;
                const HAS_DROP: bool = T::HAS_DROP;

                #[inline]
                fn tangent_shape(&self) -> <Self::Tangent as Tangent>::Shape {
                    mapped!(self, T::tangent_shape)
                }

                fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
                    if self.len() != tangent.len() {
                        return Err(Mismatch::Length { value: self.len(), gradient: tangent.len() });
                    }
                    entries!(self.iter()).try_for_each(|(at, item)| item.tangent_mismatch(tangent.get(at).ok_or(Mismatch::Key)?))
                }

                fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
                    for (at, item) in $ordered(entries!(self.iter())) {
                        item.each_number(paired.and_then(|all| all.get(at)), visit);
                    }
                }

                fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
                    for (at, item) in $ordered(entries!(self.iter_mut())) {
                        item.update_numbers(paired.and_then(|all| all.get(at)), update);
                    }
                }

                fn duplicated(&self) -> Self {
                    $copy(self)
                }
            }

            impl<$($key)* T: Tangent> Tangent for Of<$($argument,)? T> {
                type Shape = Of<$($argument,)? T::Shape>;
                type Presence = T::Presence;
                type Boxing = Bare;
                type Provenance = BuiltIn;

                fn of_shape(shape: &Self::Shape, fill: f32) -> Self {
                    mapped!(shape, |shape| T::of_shape(shape, fill))
                }

                #[inline]
                fn hollow(_: &Self::Shape) -> Self {
                    Self::new()
                }

                #[inline]
                fn fill_hollow(&mut self, shape: &Self::Shape) {
                    if self.is_empty() {
                        *self = Self::of_shape(shape, -0.0);
                    }
                }
            }

            impl<$($key)* T: Tangent> Accumulate<Self> for Of<$($argument,)? T> {
                fn accumulate(&mut self, other: &Self) {
                    for (at, term) in entries!(other.iter()) {
                        self.get_mut(at).into_iter().for_each(|sum| sum.accumulate(term));
                    }
                }

                #[inline]
                fn absorb(&mut self, other: &mut Self) {
                    if self.is_empty() { core::mem::swap(self, other) } else { self.accumulate(&*other) }
                }
            }

            impl<$($key)* T: Grid> Grid for Of<$($argument,)? T> {
                const FLOATS: Option<usize> = None;
                type Rows<G: Row> = Of<$($argument,)? T::Rows<G>>;

                fn set_float(&mut self, index: usize, value: f64) -> Option<usize> {
                    $ordered(entries!(self.iter_mut())).try_fold(index, |index, (_, item)| item.set_float(index, value))
                }

                fn rows<G: Row>(&self, row: &G) -> Self::Rows<G> {
                    mapped!(self, |item: &T| item.rows(row))
                }

                fn each_row<G: Row>(&self, rows: &mut Self::Rows<G>, visit: &mut impl FnMut(f64, &mut G)) {
                    for (at, item) in $ordered(entries!(self.iter())) {
                        rows.get_mut(at).into_iter().for_each(|rows| item.each_row(rows, visit));
                    }
                }
            }

            impl<$($key)* T> Carrier for Of<$($argument,)? T> {}
            impl<$($key)* T: Infallible> Infallible for Of<$($argument,)? T> {}
        };
    };
}

collection! {
    [] [T: Differentiable] VecDeque<T>, of: VecDeque<>,
    entries: |items| items.enumerate(), ordered: core::convert::identity, entry: |_, item| item,
    copy: |all: &Self| all.iter().map(T::duplicated).collect()
}

collection! {
    [K: Ord + Clone + Debug,] [T: Differentiable] BTreeMap<K, T>, of: BTreeMap<K>,
    entries: |items| items, ordered: core::convert::identity, entry: |key, item| (key.clone(), item),
    copy: |all: &Self| all.iter().map(|(key, item)| (key.clone(), item.duplicated())).collect()
}

// Only a clone is sure to iterate in the original's order.
#[cfg(feature = "std")]
collection! {
    [K: Hash + Eq + Clone + Debug,] [T: Differentiable + Clone, S: Clone] HashMap<K, T, S>, of: HashMap<K>,
    entries: |items| items, ordered: by_fixed_hash, entry: |key, item| (key.clone(), item),
    copy: Self::clone
}

/// What a derivative passes for an `impl Iterator`.
impl<T: Differentiable> Differentiable for IntoIter<T> {
    type Tangent = Vec<T::Tangent>;
    type Passing = ByValue;
    const HAS_DROP: bool = T::HAS_DROP;

    fn tangent_shape(&self) -> <Self::Tangent as Tangent>::Shape {
        self.as_slice().tangent_shape()
    }

    fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
        self.as_slice().tangent_mismatch(tangent)
    }

    fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
        self.as_slice().each_number(paired, visit);
    }

    fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
        self.as_mut_slice().update_numbers(paired, update);
    }

    fn duplicated(&self) -> Self {
        self.as_slice().map_items(T::duplicated).into_iter()
    }
}
