//! Slices cut into vectors, so that a vector loop checks their lengths once.
//!
//! A gradient that the caller has no use for is `None`. It has room for anything, and writing it does nothing.

use super::{Lanes, SIMD, Wide};
use crate::Real;

type Array<T> = <<T as Real>::Wide as Wide<T>>::Array;

pub struct Stream<'a, T: Real>(&'a [Array<T>]);

pub struct StreamMut<'a, T: Real>(Option<&'a mut [Array<T>]>);

impl<T: Real> Lanes<T> {
    /// Whether a loop of this many iterations fills a vector, on a target that has them.
    #[inline(always)]
    pub fn fill(trips: usize) -> bool {
        SIMD && trips >= Self::WIDTH
    }

    #[inline(always)]
    pub fn chunks_in(trips: usize) -> usize {
        trips / Self::WIDTH
    }

    #[inline(always)]
    pub fn start_of(chunk: usize) -> usize {
        chunk * Self::WIDTH
    }

    /// How many values there are from `first` on.
    #[inline(always)]
    pub fn room(values: &[T], first: usize) -> usize {
        values.len().saturating_sub(first)
    }

    #[inline(always)]
    pub fn room_mut(values: Option<&mut (impl AsMut<[T]> + ?Sized)>, first: usize) -> usize {
        values.map_or(usize::MAX, |values| Self::room(values.as_mut(), first))
    }

    #[inline(always)]
    pub fn stream(values: &[T], first: usize, chunks: usize) -> Stream<'_, T> {
        Stream(&T::Wide::arrays(values.get(first..).unwrap_or_default())[..chunks])
    }

    #[inline(always)]
    pub fn stream_mut(
        values: Option<&mut (impl AsMut<[T]> + ?Sized)>,
        first: usize,
        chunks: usize,
    ) -> StreamMut<'_, T> {
        StreamMut(
            values
                .map(|values| &mut T::Wide::arrays_mut(values.as_mut().get_mut(first..).unwrap_or_default())[..chunks]),
        )
    }

    /// Adds the lanes that the last [`shifted`](Self::shifted) moved out.
    #[inline(always)]
    pub fn add_carry(
        values: Option<&mut (impl AsMut<[T]> + ?Sized)>,
        first: usize,
        chunks: usize,
        carry: Self,
        by: usize,
    ) {
        if let Some(values) = values.filter(|_| chunks > 0) {
            let rest = &mut values.as_mut()[first + Self::start_of(chunks)..][..by];
            for (lane, value) in rest.iter_mut().enumerate() {
                *value += carry.lane(Self::WIDTH + lane - by);
            }
        }
    }
}

impl<T: Real> Stream<'_, T> {
    #[inline(always)]
    pub fn load(&self, chunk: usize) -> Lanes<T> {
        Lanes(T::Wide::from_array(self.0[chunk]))
    }
}

impl<T: Real> StreamMut<'_, T> {
    #[inline(always)]
    pub fn load(&self, chunk: usize) -> Lanes<T> {
        self.0.as_deref().map_or(Lanes::splat(T::zero()), |arrays| Stream(arrays).load(chunk))
    }

    #[inline(always)]
    pub fn store(&mut self, chunk: usize, lanes: Lanes<T>) {
        if let Some(arrays) = &mut self.0 {
            arrays[chunk] = lanes.0.to_array();
        }
    }

    #[inline(always)]
    pub fn add(&mut self, chunk: usize, lanes: Lanes<T>) {
        self.store(chunk, self.load(chunk) + lanes);
    }
}
