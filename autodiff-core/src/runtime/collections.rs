//! Reading and writing `VecDeque`s and maps. Their tangents are read and written by the same calls.

pub use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
pub use std::collections::HashMap;

use super::resolve::Container;
use super::{Converted, Sequence, Swap, saved};
use crate::tangent::{Accumulate, Conform, NoTangent, Tangent};

/// Where a map has an entry, or is to get one. It borrows nothing, so that the reverse sweep can keep it.
#[derive(Clone)]
pub struct Key<K> {
    /// `None` if a search has found nothing.
    key: Option<K>,
    /// `HashMap::insert` makes room even for a key that is there, which shows in the order of iteration.
    makes_room: bool,
}

impl<K: Clone> Key<K> {
    #[inline]
    pub fn found(key: Option<&K>) -> Self {
        Self { key: key.cloned(), makes_room: false }
    }

    #[inline]
    pub fn new<M: Keyed<Key = K>>(_: &M, key: K, makes_room: bool) -> Self {
        Self { key: Some(key), makes_room }
    }

    #[inline]
    pub fn is_found(&self) -> bool {
        self.key.is_some()
    }

    /// Panics as indexing a map does.
    #[inline]
    #[track_caller]
    pub fn expected(self) -> Self {
        assert!(self.is_found(), "no entry found for key");
        self
    }

    #[inline]
    pub fn get(&self) -> &K {
        saved(self.key.as_ref())
    }
}

#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Self}` as if it were a `HashMap` or a `BTreeMap`",
    note = "use one of those, with keys that are `Clone`, or call your own method by its path"
)]
pub trait Keyed {
    type Key: Clone;
    type Value;

    fn value(&self, key: &Self::Key) -> &Self::Value;
}

/// A collection in which `At` says where an item is, or goes.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Self}` as if it were one of `std`'s maps or a `VecDeque`",
    note = "use one of those, or call your own method by its path"
)]
pub trait Collection<At> {
    type Item;

    fn put(&mut self, item: Self::Item, at: At);
    fn take_out(&mut self, at: At) -> Self::Item;
}

/// A map, or the tangent of one that is a constant.
pub trait Values<K> {
    type Value;

    fn value_at(&self, key: &Key<K>) -> &Self::Value;
}

pub trait ValuesMut<K>: Values<K> {
    fn value_at_mut(&mut self, key: &Key<K>) -> &mut Self::Value;
}

impl<M: Keyed> Values<M::Key> for M {
    type Value = M::Value;

    #[inline]
    fn value_at(&self, key: &Key<M::Key>) -> &M::Value {
        self.value(key.get())
    }
}

impl<M: Keyed> Keyed for &M {
    type Key = M::Key;
    type Value = M::Value;

    #[inline]
    fn value(&self, key: &M::Key) -> &M::Value {
        M::value(self, key)
    }
}

macro_rules! map {
    ([$($generics:tt)*] $map:ty, |$this:ident| $make_room:expr) => {
        impl<$($generics)*> Keyed for $map {
            type Key = K;
            type Value = V;

            #[inline]
            fn value(&self, key: &K) -> &V {
                saved(self.get(key))
            }
        }

        impl<$($generics)*> ValuesMut<K> for $map {
            #[inline]
            fn value_at_mut(&mut $this, key: &Key<K>) -> &mut V {
                if key.makes_room {
                    $make_room;
                }
                saved($this.get_mut(key.get()))
            }
        }

        impl<$($generics)*> Collection<&Key<K>> for $map {
            type Item = V;

            #[inline]
            fn put(&mut self, item: V, key: &Key<K>) {
                self.insert(key.get().clone(), item);
            }

            #[inline]
            fn take_out(&mut self, key: &Key<K>) -> V {
                saved(self.remove(key.get()))
            }
        }
    };
}

map!([K: Ord + Clone, V] BTreeMap<K, V>, |self| {});
#[cfg(feature = "std")]
map!([K: Hash + Eq + Clone, V, S: BuildHasher] HashMap<K, V, S>, |self| self.reserve(1));

impl<K> Values<K> for NoTangent {
    type Value = Self;

    #[inline]
    fn value_at(&self, _: &Key<K>) -> &Self {
        self
    }
}

impl<K> ValuesMut<K> for NoTangent {
    #[inline]
    fn value_at_mut(&mut self, _: &Key<K>) -> &mut Self {
        self
    }
}

impl<At> Collection<At> for NoTangent {
    type Item = Self;

    #[inline]
    fn put(&mut self, _: Self, _: At) {}

    #[inline]
    fn take_out(&mut self, _: At) -> Self {
        Self
    }
}

impl<T> Collection<usize> for VecDeque<T> {
    type Item = T;

    #[inline]
    #[track_caller]
    fn put(&mut self, item: T, index: usize) {
        if index == 0 { self.push_front(item) } else { self.insert(index, item) }
    }

    #[inline]
    fn take_out(&mut self, index: usize) -> T {
        saved(if index == 0 { self.pop_front() } else { self.remove(index) })
    }
}

/// At the back.
impl<T> Collection<()> for VecDeque<T> {
    type Item = T;

    #[inline]
    fn put(&mut self, item: T, (): ()) {
        self.push_back(item);
    }

    #[inline]
    fn take_out(&mut self, (): ()) -> T {
        saved(self.pop_back())
    }
}

impl<T> Sequence for VecDeque<T> {
    type Element = T;
    const IS_STANDARD: bool = true;
    const MOVES_UNCHECKED: bool = false;

    #[inline]
    fn sequence_len(&self) -> usize {
        self.len()
    }

    #[inline]
    fn sequence_item(&self, index: usize) -> &T {
        &self[index]
    }
}

impl<T> Swap for VecDeque<T> {
    #[inline]
    fn swap_elements(&mut self, a: usize, b: usize) {
        self.swap(a, b);
    }
}

macro_rules! conversions {
    ($([$($generics:tt)*] $source:ty => $result:ty;)*) => {$(
        impl<T: Tangent, $($generics)*> Converted<$result> for $source {
            fn add_converted(&mut self, result: &$result) {
                self.iter_mut().zip(result).for_each(|(sum, term)| Accumulate::<T>::accumulate(sum, term));
            }

            fn convert_into(&self, result: &mut $result) {
                result.iter_mut().zip(self).for_each(|(sum, term)| Accumulate::<T>::accumulate(sum, term));
            }
        }
    )*};
}

conversions! {
    [] Vec<T> => VecDeque<T>;
    [] VecDeque<T> => Vec<T>;
    [const N: usize] [T; N] => VecDeque<T>;
}

#[inline]
pub fn keyed<'m, M: Values<K>, K>(map: &'m M, key: &Key<K>) -> &'m M::Value {
    map.value_at(key)
}

#[inline]
pub fn keyed_mut<'m, M: ValuesMut<K>, K>(map: &'m mut M, key: &Key<K>) -> &'m mut M::Value {
    map.value_at_mut(key)
}

#[inline]
#[track_caller]
pub fn put<C: Collection<At>, At>(collection: &mut C, item: C::Item, at: At) {
    collection.put(item, at);
}

#[inline]
pub fn take_out<C: Collection<At>, At>(collection: &mut C, at: At) -> C::Item {
    collection.take_out(at)
}

/// A collection that `collect` can fill.
pub trait WithRoom {
    fn with_room(len: usize) -> Self;

    /// What `clear` would leave.
    fn cleared(&self) -> Self;
}

macro_rules! with_room {
    ($([$($generics:tt)*] $collection:ty, |$len:pat_param| $new:expr, |$this:ident| $cleared:expr;)*) => {$(
        impl<$($generics)*> WithRoom for $collection {
            #[inline]
            fn with_room($len: usize) -> Self {
                $new
            }

            #[inline]
            fn cleared(&$this) -> Self {
                $cleared
            }
        }
    )*};
}

with_room! {
    [T] VecDeque<T>, |len| Self::with_capacity(len), |self| Self::new();
    [K, V] BTreeMap<K, V>, |_| Self::new(), |self| Self::new();
}

#[cfg(feature = "std")]
with_room! {
    [K, V, S: Clone + Default] HashMap<K, V, S>, |len| Self::with_capacity_and_hasher(len, S::default()),
    |self| Self::with_capacity_and_hasher(self.capacity(), self.hasher().clone());
}

/// A collection whose order no program can expect to follow from the room that it has.
#[diagnostic::on_unimplemented(
    message = "the order of a `{Self}` depends on the room that this makes, which a derivative cannot follow",
    note = "make the map with `with_capacity_and_hasher`, and `insert` the entries in a loop"
)]
pub trait AnyRoom {}

impl<T> AnyRoom for VecDeque<T> {}
impl<K, V> AnyRoom for BTreeMap<K, V> {}
#[cfg(feature = "std")]
impl<K, V> AnyRoom for HashMap<K, V> {}

#[inline]
pub fn any_room(_: &impl AnyRoom) {}

/// The tangent of an item that goes into `_collection`, which may be that of a skipped field.
#[inline(always)]
pub fn conform_entry<Stored, C, At>(stored: Stored, _collection: &core::marker::PhantomData<C>, _: At) -> C::Item
where
    C: Collection<At, Item: Conform<Stored>>,
{
    Conform::conformed(stored)
}

macro_rules! containers {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        impl<$($generics)*> Container for $container {
            type Owner = Self;
            type How<OfVec, OfArray, OfSlice, OfOption> = OfVec;
        }
    )*};
}

containers!([T] VecDeque<T>, [K, V] BTreeMap<K, V>);
#[cfg(feature = "std")]
containers!([K, V, S] HashMap<K, V, S>);
