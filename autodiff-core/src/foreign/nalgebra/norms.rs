//! The Euclidean norm, its square, and division by it.

use crate::__private::strong_mul;
use crate::foreign::kernel::operand::Whole;
use crate::foreign::kernel::scalar::Potential;
use crate::foreign::kernel::{At, Copies, Dots, Kernel, Sums, add_scaled, inner};
use crate::{Real, Tangent};

/// Its slope at the origin is 0, as that of `hypot` is.
pub struct Norm<const IS_SQUARED: bool>;

impl<T: Real, const IS_SQUARED: bool> Potential<T> for Norm<IS_SQUARED> {
    const READS_RESULT: bool = !IS_SQUARED;

    #[inline(always)]
    fn slopes(&self, at: &At<'_, T, impl Tangent>, dot: Option<&[T]>, mut take: impl FnMut(T, &[T])) {
        let x = at.operands[0].numbers;
        let scale = match at.result.numbers {
            [norm] if (*norm * *norm).is_normal() => norm.recip(),
            // The library's sum of squares has overflowed or underflowed.
            [_] => match x.iter().fold(T::zero(), |norm, x| norm.hypot(*x)) {
                norm if norm == T::zero() => norm,
                norm if norm.is_infinite() => T::nan(),
                norm => norm.recip(),
            },
            _ => T::one() + T::one(),
        };
        take(scale, dot.unwrap_or(x));
        if let (Some(dot), false) = (dot, IS_SQUARED) {
            take(-[scale; 3].into_iter().fold(inner(x, dot), strong_mul), x);
        }
    }
}

/// The Jacobian is symmetric: it projects out the result's direction, and divides by the norm.
pub struct Normalize;

/// The result, and the reciprocal of the operand's norm. That is NaN where the library has lost the direction.
#[inline(always)]
fn direction<'a, T: Real>(at: &At<'a, T, impl Tangent>) -> (&'a [T], T) {
    let norm = inner(at.result.numbers, at.operands[0].numbers);
    (at.result.numbers, if norm.is_normal() { norm.recip() } else { T::nan() })
}

/// `sum += factor * (terms less their part along unit)`
#[inline(always)]
fn add_projected<T: Real>(sum: &mut [T], factor: T, terms: &[T], unit: &[T]) {
    add_scaled(sum, factor, terms);
    add_scaled(sum, strong_mul(-factor, inner(unit, terms)), unit);
}

impl<T: Real> Kernel<T> for Normalize {
    type Keeps = Copies;

    const READS_RESULT: bool = true;

    #[inline(always)]
    fn jvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, tangent: &mut [T]) {
        let (Some(dot), (unit, scale)) = (dots[0], direction(at)) else { return };
        add_projected(tangent, scale, dot, unit);
    }

    #[inline(always)]
    fn vjp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, seed: &[T], sums: &mut Sums<'_, T>) {
        let (Some(sum), (unit, scale)) = (&mut sums[0], direction(at)) else { return };
        add_projected(sum, scale, seed, unit);
    }

    #[inline]
    fn hvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, seed: &[T], sums: &mut Sums<'_, T>) {
        let (Some(dot), Some(sum), (unit, scale)) = (dots[0], &mut sums[0], direction(at)) else { return };
        let (factor, seed_along, dot_along) = (-scale * scale, inner(unit, seed), inner(unit, dot));
        add_projected(sum, strong_mul(factor, seed_along), dot, unit);
        add_projected(sum, strong_mul(factor, dot_along), seed, unit);
        add_scaled(sum, strong_mul(factor, inner(seed, dot) - strong_mul(seed_along, dot_along)), unit);
    }
}
