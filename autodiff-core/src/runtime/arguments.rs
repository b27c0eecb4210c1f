//! Checks what users pass to the generated functions.

use super::Mismatch;
use crate::{Differentiable, Real};

/// [`Differentiable::tangent_mismatch`], extended to slices where there is no allocator.
pub trait Fits {
    type Gradient: ?Sized;

    fn fits(&self, gradient: &Self::Gradient) -> Result<(), Mismatch>;

    /// Gives a gradient of zeros the shape that the value has now.
    fn refit(&self, zeros: &mut Self::Gradient);
}

impl<T: Differentiable> Fits for T {
    type Gradient = T::Tangent;

    #[inline]
    fn fits(&self, gradient: &T::Tangent) -> Result<(), Mismatch> {
        self.tangent_mismatch(gradient)
    }

    #[inline]
    fn refit(&self, zeros: &mut T::Tangent) {
        if self.fits(zeros).is_err() {
            *zeros = self.zero_tangent();
        }
    }
}

impl<T: Differentiable> Fits for [T] {
    type Gradient = [T::Tangent];

    #[inline]
    fn fits(&self, gradient: &[T::Tangent]) -> Result<(), Mismatch> {
        if self.len() != gradient.len() {
            return Err(Mismatch::Length { value: self.len(), gradient: gradient.len() });
        }
        self.iter().zip(gradient).try_for_each(|(value, gradient)| value.tangent_mismatch(gradient))
    }

    #[inline]
    fn refit(&self, zeros: &mut [T::Tangent]) {
        self.iter().zip(zeros).for_each(|(value, zeros)| value.refit(zeros));
    }
}

/// Panics unless `gradient` has the shape of `value`.
#[inline]
#[track_caller]
pub fn check_shape<T: Fits + ?Sized>(what: &str, value: &T, gradient: &T::Gradient) {
    if let Err(mismatch) = value.fits(gradient) {
        panic!("{what} {mismatch}");
    }
}

/// The seed of `grad`.
#[diagnostic::on_unimplemented(
    message = "`grad` needs a function that returns a float, but this one's result has the tangent `{Self}`",
    note = "call `vjp` with a seed of the result's shape"
)]
pub trait FloatResult {
    fn unit_seed() -> Self;

    fn zero_seed() -> Self;
}

impl<T: Real> FloatResult for T {
    #[inline]
    fn unit_seed() -> T {
        T::one()
    }

    #[inline]
    fn zero_seed() -> T {
        T::zero()
    }
}
