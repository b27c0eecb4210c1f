//! The Euclidean norm, its square, and division by it.

use crate::__private::strong_mul;
use crate::Real;
use crate::foreign::dense::operand::Whole;
use crate::foreign::dense::{At, Copies, Dots, Kernel, Sums, add_scaled, inner};

/// Its slope at the origin is 0, as that of `hypot` is.
pub struct Norm<const IS_SQUARED: bool>;

impl<const IS_SQUARED: bool> Norm<IS_SQUARED> {
    /// The gradient is the operand times this.
    #[inline(always)]
    fn scale<T: Real>(at: &At<'_, T>) -> T {
        match at.result.numbers {
            [norm] if (*norm * *norm).is_normal() => norm.recip(),
            // The library's sum of squares has overflowed or underflowed.
            [_] => match at.operands[0].numbers.iter().fold(T::zero(), |norm, x| norm.hypot(*x)) {
                norm if norm == T::zero() => norm,
                norm if norm.is_infinite() => T::nan(),
                norm => norm.recip(),
            },
            _ => T::one() + T::one(),
        }
    }
}

impl<T: Real, const IS_SQUARED: bool> Kernel<T> for Norm<IS_SQUARED> {
    type Keeps = Copies;

    const READS_RESULT: bool = !IS_SQUARED;

    #[inline(always)]
    fn push<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, tangent: &mut Y) {
        let Some(dot) = dots[0] else { return };
        tangent.numbers_mut().as_mut()[0] += strong_mul(Self::scale(at), inner(at.operands[0].numbers, dot));
    }

    #[inline(always)]
    fn pull<Y: Whole<T>>(&self, at: &At<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let Some(sum) = &mut sums[0] else { return };
        add_scaled(sum, strong_mul(seed.numbers().as_ref()[0], Self::scale(at)), at.operands[0].numbers);
    }

    #[inline]
    fn bend<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let (Some(dot), Some(sum)) = (dots[0], &mut sums[0]) else { return };
        let (x, scale, seed) = (at.operands[0].numbers, Self::scale(at), seed.numbers().as_ref()[0]);
        add_scaled(sum, strong_mul(seed, scale), dot);
        if !IS_SQUARED {
            add_scaled(sum, [scale, scale, scale, -seed].into_iter().fold(inner(x, dot), strong_mul), x);
        }
    }
}

/// The Jacobian is symmetric: it projects out the result's direction, and divides by the norm.
pub struct Normalize;

/// The result, and the reciprocal of the operand's norm. That is NaN where the library has lost the direction.
#[inline(always)]
fn direction<'a, T: Real>(at: &At<'a, T>) -> (&'a [T], T) {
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
    fn push<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, tangent: &mut Y) {
        let (Some(dot), (unit, scale)) = (dots[0], direction(at)) else { return };
        add_projected(tangent.numbers_mut().as_mut(), scale, dot, unit);
    }

    #[inline(always)]
    fn pull<Y: Whole<T>>(&self, at: &At<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let (Some(sum), (unit, scale)) = (&mut sums[0], direction(at)) else { return };
        add_projected(sum, scale, seed.numbers().as_ref(), unit);
    }

    #[inline]
    fn bend<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let (Some(dot), Some(sum), (unit, scale), seed) = (dots[0], &mut sums[0], direction(at), seed.numbers()) else {
            return;
        };
        let (seed, factor) = (seed.as_ref(), -scale * scale);
        let (seed_along, dot_along) = (inner(unit, seed), inner(unit, dot));
        add_projected(sum, strong_mul(factor, seed_along), dot, unit);
        add_projected(sum, strong_mul(factor, dot_along), seed, unit);
        add_scaled(sum, strong_mul(factor, inner(seed, dot) - strong_mul(seed_along, dot_along)), unit);
    }
}
