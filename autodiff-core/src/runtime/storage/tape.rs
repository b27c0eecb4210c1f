//! One record for each iteration of a loop, read back last first.

use super::{Arena, Extent, Memory, Source};
use crate::Differentiable;
use crate::runtime::saved;

/// A stack of records.
pub trait Records<'w, T> {
    fn empty(arena: &'w Arena<'w>, depth: usize) -> Self;

    /// The next `records` pushes will be side by side.
    fn reserve(&mut self, records: usize);

    fn push(&mut self, record: T);

    fn pop(&mut self) -> Option<T>;

    /// The latest records, at least back to the last `reserve`.
    fn latest_run(&mut self) -> &mut [T];

    #[inline(always)]
    fn push_all(&mut self, records: &[T])
    where
        T: Copy,
    {
        records.iter().for_each(|record| self.push(*record));
    }

    #[inline(always)]
    fn pop_all(&mut self, records: &mut [T])
    where
        T: Copy,
    {
        records.iter_mut().rev().for_each(|record| *record = saved(self.pop()));
    }
}

pub struct Tape<'w, S: Source, E: Extent, T>(pub(super) S::Records<'w, E, T>);

impl<'w, S: Source, E: Extent, T> Tape<'w, S, E, T> {
    #[inline(always)]
    pub fn empty(memory: Memory<'w, S>, _: E) -> Self {
        Self(Records::empty(memory.arena, memory.depth()))
    }

    #[inline(always)]
    pub fn reserve(&mut self, records: usize) {
        self.0.reserve(records);
    }

    #[inline(always)]
    pub fn push(&mut self, record: T) {
        self.0.push(record);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> T {
        saved(self.0.pop())
    }
}

/// For vector loops.
impl<S: Source, E: Extent, T: Copy> Tape<'_, S, E, T> {
    #[inline(always)]
    pub fn push_all(&mut self, records: &[T]) {
        self.0.push_all(records);
    }

    #[inline(always)]
    pub fn latest_run_len(&mut self) -> usize {
        self.0.latest_run().len()
    }

    /// Fills `records` with the latest ones, oldest first. They must be in one run.
    #[inline(always)]
    pub fn pop_all(&mut self, records: &mut [T]) {
        self.0.pop_all(records);
    }
}

/// Keeps the final value of a `&mut` slice while the reverse sweep undoes it.
impl<S: Source, E: Extent, T: Differentiable> Tape<'_, S, E, T> {
    #[inline]
    pub fn holding(mut self, values: &[T]) -> Self {
        self.reserve(values.len());
        values.iter().for_each(|value| self.push(value.duplicated()));
        self
    }

    #[inline]
    pub fn put_back(mut self, values: &mut [T]) {
        values.swap_with_slice(self.0.latest_run());
    }
}
