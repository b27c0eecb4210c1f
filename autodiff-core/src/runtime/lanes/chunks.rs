//! A loop's iterations, cut into vectors. Lanes are in ascending order whichever way the loop goes.

use core::marker::PhantomData;
use core::ops::Range;

use super::super::Counter;
use super::{Lanes, Mask, SIMD};
use crate::Real;

#[derive(Clone, Copy)]
pub struct Chunks<T> {
    /// At least one vector's worth.
    pub(super) trips: usize,
    pub(super) descends: bool,
    /// Whether a last chunk takes the iterations that are left over, by repeating some of the chunk before.
    pub(super) overlaps: bool,
    float: PhantomData<T>,
}

#[derive(Clone, Copy)]
pub struct Chunk<T> {
    pub(super) of: Chunks<T>,
    /// How many chunks run before it.
    pub(super) number: usize,
}

impl<T: Real> Lanes<T> {
    /// Whether a loop of this many iterations fills a vector, on a target that has them.
    #[inline(always)]
    pub fn fill(trips: usize) -> bool {
        SIMD && trips >= Self::WIDTH
    }

    #[inline(always)]
    pub fn width() -> usize {
        Self::WIDTH
    }

    #[inline(always)]
    pub fn chunks(trips: usize, descends: bool, overlaps: bool) -> Chunks<T> {
        Chunks { trips, descends, overlaps, float: PhantomData }
    }

    /// Whether a vector from `low` can be kept clear of another lane's element in the vector from `high`.
    #[inline(always)]
    pub fn is_clear(low: usize, high: usize) -> bool {
        !(1..Self::WIDTH).contains(&high.wrapping_sub(low))
    }
}

impl<T: Real> Chunks<T> {
    #[inline(always)]
    pub fn count(self) -> usize {
        if self.overlaps { self.trips.div_ceil(Lanes::<T>::WIDTH) } else { self.trips / Lanes::<T>::WIDTH }
    }

    /// How many iterations they run.
    #[inline(always)]
    pub fn covered(self) -> usize {
        if self.overlaps { self.trips } else { self.count() * Lanes::<T>::WIDTH }
    }

    #[inline(always)]
    pub fn chunk(self, number: usize) -> Chunk<T> {
        Chunk { of: self, number }
    }
}

impl<T: Real> Chunk<T> {
    /// How many lanes repeat the chunk before.
    #[inline(always)]
    pub(super) fn repeated(self) -> usize {
        let (whole, rest) = (self.of.trips / Lanes::<T>::WIDTH, self.of.trips % Lanes::<T>::WIDTH);
        if self.of.overlaps && self.number >= whole { Lanes::<T>::WIDTH - rest } else { 0 }
    }

    /// How far the lane's iteration is from the loop's lowest.
    #[inline(always)]
    pub fn position(self, lane: usize) -> usize {
        let passed = self.number * Lanes::<T>::WIDTH - self.repeated();
        lane + if self.of.descends { self.of.trips - Lanes::<T>::WIDTH - passed } else { passed }
    }

    #[inline(always)]
    pub(super) fn fresh_lanes(self) -> Range<usize> {
        if self.of.descends { 0..Lanes::<T>::WIDTH - self.repeated() } else { self.repeated()..Lanes::<T>::WIDTH }
    }

    /// The lanes whose iterations have not run yet.
    #[inline(always)]
    pub fn fresh(self) -> Mask<T> {
        // Where the loop is a constant number of whole vectors, this removes its masks.
        if self.repeated() == 0 {
            return Lanes::splat_mask(true);
        }
        let float = |lanes: usize| T::narrowed((lanes as u8).into());
        let turn = Lanes::gather(|lane| float(if self.of.descends { Lanes::<T>::WIDTH - 1 - lane } else { lane }));
        turn.ge(Lanes::splat(float(self.repeated())))
    }
}

#[inline(always)]
pub fn wrapping_add<I: Counter>(a: I, b: I) -> I {
    a.wrapping_add(&b)
}

/// How many whole blocks of `len` to cut a loop into: none, unless it has `least` trips and the target has vectors.
#[inline(always)]
pub fn blocks_of(len: usize, trips: usize, least: usize) -> usize {
    if SIMD && trips >= least { trips / len } else { 0 }
}
