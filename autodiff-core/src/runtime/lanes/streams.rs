//! Slices cut to a vector loop's length, so that it checks their lengths once.
//!
//! A gradient that the caller has no use for is `None`. It has room for anything, and writing it does nothing.

use super::super::{Downcast, downcast};
use super::{Chunk, Chunks, Lanes, Wide};
use crate::Real;

pub struct Stream<'a, T>(&'a [T]);

pub struct StreamMut<'a, T>(Option<&'a mut [T]>);

impl<T: Real> Lanes<T> {
    /// How many values there are from `first` on.
    #[inline(always)]
    pub fn room(values: &[T], first: usize) -> usize {
        values.len().saturating_sub(first)
    }

    #[inline(always)]
    pub fn room_mut(values: Option<&mut (impl AsMut<[T]> + ?Sized)>, first: usize) -> usize {
        values.map_or(usize::MAX, |values| Self::room(values.as_mut(), first))
    }

    /// It makes the tests that [`Self::stream`] makes, so the compiler drops those.
    #[inline(always)]
    pub fn fits(values: &[T], first: usize, trips: usize) -> bool {
        first <= values.len() && trips <= values.len() - first
    }

    #[inline(always)]
    pub fn fits_mut(values: Option<&mut (impl AsMut<[T]> + ?Sized)>, first: usize, trips: usize) -> bool {
        values.is_none_or(|values| Self::fits(values.as_mut(), first, trips))
    }

    #[inline(always)]
    #[track_caller]
    pub fn stream(values: &[T], first: usize, chunks: Chunks<T>) -> Stream<'_, T> {
        Stream(&values[first..][..chunks.trips])
    }

    #[inline(always)]
    pub fn stream_mut(
        values: Option<&mut (impl AsMut<[T]> + ?Sized)>,
        first: usize,
        chunks: Chunks<T>,
    ) -> StreamMut<'_, T> {
        StreamMut(values.map(|values| &mut values.as_mut()[first..][..chunks.trips]))
    }

    /// Asks for an adjoint of unknown type as a slice of `T`s.
    #[inline(always)]
    pub fn downcast<S: ?Sized>(adjoint: Option<&mut S>) -> Downcast<[T], Option<&mut S>> {
        downcast(adjoint)
    }

    /// Adds the lanes that the last [`shifted`](Self::shifted) moved out.
    #[inline(always)]
    pub fn add_carry(
        values: Option<&mut (impl AsMut<[T]> + ?Sized)>,
        first: usize,
        chunks: Chunks<T>,
        carry: Self,
        by: usize,
    ) {
        if let Some(values) = values {
            let (start, first_lane) = match chunks.descends {
                true => (first + chunks.trips - chunks.covered() - by, 0),
                false => (first + chunks.covered(), Self::WIDTH - by),
            };
            for (offset, value) in values.as_mut()[start..][..by].iter_mut().enumerate() {
                *value += carry.lane(first_lane + offset);
            }
        }
    }
}

impl<T: Real> Chunk<T> {
    /// Where to start cutting a stream into vectors, and which of them is this chunk's. For a loop that only counts
    /// up, the compiler can then see that no vector is out of bounds.
    #[inline(always)]
    fn cut(self) -> (usize, usize) {
        if self.of.descends || self.of.overlaps { (self.position(0), 0) } else { (0, self.number) }
    }
}

impl<T: Real> Stream<'_, T> {
    #[inline(always)]
    pub fn load(&self, chunk: Chunk<T>) -> Lanes<T> {
        let (start, index) = chunk.cut();
        Lanes(T::Wide::from_array(T::Wide::arrays(&self.0[start..])[index]))
    }
}

impl<T: Real> StreamMut<'_, T> {
    #[inline(always)]
    pub fn load(&self, chunk: Chunk<T>) -> Lanes<T> {
        match &self.0 {
            Some(values) => Stream(values).load(chunk),
            None => Lanes::splat(T::zero()),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, chunk: Chunk<T>, lanes: Lanes<T>) {
        if let Some(values) = &mut self.0 {
            let (start, index) = chunk.cut();
            T::Wide::arrays_mut(&mut values[start..])[index] = lanes.0.to_array();
        }
    }

    #[inline(always)]
    pub fn add(&mut self, chunk: Chunk<T>, lanes: Lanes<T>) {
        self.store(chunk, self.load(chunk) + lanes);
    }

    /// For terms that are nearly always zero.
    #[inline(always)]
    pub fn add_if_any(&mut self, chunk: Chunk<T>, lanes: Lanes<T>) {
        if !lanes.0.simd_eq(T::Wide::splat(T::zero())).all() {
            self.add(chunk, lanes);
        }
    }
}
