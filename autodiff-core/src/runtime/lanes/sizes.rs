//! How large and how small the parts of a split product have been.

use crate::Real;

#[derive(Clone, Copy)]
pub struct Sizes<T, const PARTS: usize> {
    least: [T; PARTS],
    most: [T; PARTS],
}

impl<T: Real, const PARTS: usize> Sizes<T, PARTS> {
    /// `parts` are all one.
    #[inline(always)]
    pub fn of(parts: &[T; PARTS]) -> Self {
        Self { least: *parts, most: *parts }
    }

    /// A NaN stays in its part, so it is noted again after the last block.
    #[inline(always)]
    pub fn and(&self, parts: &[T; PARTS]) -> Self {
        let mut sizes = *self;
        for ((least, most), part) in sizes.least.iter_mut().zip(&mut sizes.most).zip(parts) {
            *least = if *least < part.abs() { *least } else { part.abs() };
            *most = if *most > part.abs() { *most } else { part.abs() };
        }
        sizes
    }

    /// Whether every product of `first` and some of the parts, at any time, is a normal number, and so is every ratio
    /// of two. Those are the values and the slopes that either order of the factors goes through.
    #[inline]
    pub fn are_safe(&self, first: T) -> bool {
        let least = self.least.iter().fold(first.abs().min(T::one()), |all, least| all * *least);
        let most = self.most.iter().fold(first.abs().max(T::one()), |all, most| all * *most);
        (least / most).is_normal()
    }
}
