//! Float arithmetic that the reverse sweep needs beyond operators and methods.

use crate::Real;

/// A literal of a generic float type.
#[inline(always)]
pub fn real<T: Real>(value: f64) -> T {
    T::narrowed(value)
}

/// `term`, or zero if `factor` is.
#[inline(always)]
pub fn if_used<T: Real>(factor: T, term: T) -> T {
    if factor == T::zero() { T::zero() } else { term }
}

/// `a * b`, but zero if either is, even against infinity or NaN.
#[inline(always)]
pub fn strong_mul<T: Real>(a: T, b: T) -> T {
    if_used(a, if_used(b, a * b))
}

/// `a / b`, but zero if `a` is or if `b` is infinite, whatever the other is.
#[inline(always)]
pub fn strong_div<T: Real>(a: T, b: T) -> T {
    if_used(a, if b.is_infinite() { T::zero() } else { a / b })
}

/// `value`, which is differentiated as if it were `_model`.
#[inline(always)]
pub fn sloped_as<T: Real>(value: T, _model: T) -> T {
    value
}

/// The slope of `x.powi(n)`.
#[inline(always)]
pub fn powi_slope<T: Real>(x: T, n: i32) -> T {
    match n {
        0 => T::zero(),
        i32::MIN => real::<T>(n.into()) * x.powi(n) / x,
        _ => real::<T>(n.into()) * x.powi(n - 1),
    }
}

/// Takes the adjoint of a running maximum or minimum if `candidate` is the first to equal its final value.
#[inline(always)]
pub fn claim<T: Real>(adjoint: &mut T, candidate: T, extremum: T) -> T {
    if candidate == extremum { core::mem::take(adjoint) } else { T::zero() }
}

/// The starting values of `sum` and `product`.
#[diagnostic::on_unimplemented(
    message = "`sum` and `product` are differentiated for numbers only, not for `{Self}`",
    note = "write the reduction with `fold`"
)]
pub trait Fold {
    const EMPTY_SUM: Self;
    const EMPTY_PRODUCT: Self;
}

macro_rules! fold {
    ($sum:literal, $product:literal: $($number:ty),*) => {$(
        impl Fold for $number {
            const EMPTY_SUM: Self = $sum;
            const EMPTY_PRODUCT: Self = $product;
        }
    )*};
}

fold!(-0.0, 1.0: f32, f64);
fold!(0, 1: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

#[inline(always)]
pub fn empty_sum<T: Fold>() -> T {
    T::EMPTY_SUM
}

#[inline(always)]
pub fn empty_product<T: Fold>() -> T {
    T::EMPTY_PRODUCT
}
