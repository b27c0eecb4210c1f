//! How large and how small the parts of a split product have been.

use super::Wide;
use crate::Real;

/// Each lane bounds one part of each vector. A NaN may go unnoted, since it makes the product NaN in any order.
#[derive(Clone, Copy)]
pub struct Sizes<T: Real, const PARTS: usize> {
    least: T::Wide,
    most: T::Wide,
}

impl<T: Real, const PARTS: usize> Sizes<T, PARTS> {
    /// The parts start as ones.
    #[inline(always)]
    pub fn of(_: &[T; PARTS]) -> Self {
        Self { least: T::Wide::splat(T::one()), most: T::Wide::splat(T::one()) }
    }

    #[inline(always)]
    pub fn and(&self, parts: &[T; PARTS]) -> Self {
        let Self { mut least, mut most } = *self;
        for vector in T::Wide::arrays(parts) {
            let size = T::Wide::from_array(*vector).abs();
            (least, most) = (least.fast_min(size), most.fast_max(size));
        }
        Self { least, most }
    }

    /// Whether every product of `first` and some of the parts, at any time, is a normal number, and so is every ratio
    /// of two. Those are the values and the slopes that either order of the factors goes through.
    #[inline]
    pub fn are_safe(&self, first: T) -> bool {
        let ratios = (self.least / self.most).to_array();
        let of_one_vector = ratios.as_ref().iter().fold(T::one(), |all, ratio| all * *ratio);
        let start = first.abs().min(first.abs().recip());
        (0..PARTS / T::Wide::WIDTH).fold(start, |all, _| all * of_one_vector).is_normal()
    }
}
