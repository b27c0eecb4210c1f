//! Functions with a float result, whose derivatives all follow from their gradient.

use super::operand::Whole;
use super::{At, Copies, Dots, Kernel, Sums, add_scaled, inner};
use crate::__private::strong_mul;
use crate::{Real, Tangent};

/// A float function of one operand.
pub trait Potential<T> {
    const READS_RESULT: bool = false;

    /// Gives `take` pairs of a factor and numbers. Their products add up to the gradient, or else to its derivative
    /// along `dot`.
    fn slopes(&self, at: &At<'_, T, impl Tangent>, dot: Option<&[T]>, take: impl FnMut(T, &[T]));
}

pub struct Scalar<P>(pub P);

impl<T: Real, P: Potential<T>> Kernel<T> for Scalar<P> {
    type Keeps = Copies;

    const READS_RESULT: bool = P::READS_RESULT;

    #[inline(always)]
    fn jvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, tangent: &mut [T]) {
        let Some(dot) = dots[0] else { return };
        self.0.slopes(at, None, |factor, slopes| tangent[0] += strong_mul(factor, inner(slopes, dot)));
    }

    #[inline(always)]
    fn vjp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, seed: &[T], sums: &mut Sums<'_, T>) {
        self.hvp(at, &[None], seed, sums);
    }

    #[inline(always)]
    fn hvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, seed: &[T], sums: &mut Sums<'_, T>) {
        let Some(sum) = &mut sums[0] else { return };
        self.0.slopes(at, dots[0], |factor, slopes| add_scaled(sum, strong_mul(seed[0], factor), slopes));
    }
}
