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

/// The derivative of `x.powi(n)` of this order.
#[inline(always)]
pub fn powi_slope<T: Real>(x: T, n: i32, order: i32) -> T {
    let factor: T = real((0..order).map(|taken| f64::from(n) - f64::from(taken)).product());
    match n.checked_sub(order) {
        _ if (0..order).contains(&n) => T::zero(),
        Some(exponent) => factor * x.powi(exponent),
        None => factor * x.powi(n) / x.powi(order),
    }
}

/// Takes the adjoint of a running maximum or minimum if `candidate` is the first to equal its final value.
#[inline(always)]
pub fn claim<T: Real>(adjoint: &mut T, candidate: T, extremum: T) -> T {
    if candidate == extremum { core::mem::take(adjoint) } else { T::zero() }
}

/// The starting values of `sum` and `product`.
#[diagnostic::on_unimplemented(
    message = "`sum` and `product` have no rule for `{Self}` here",
    note = "write the type, as in `sum::<Type>()`, and add `#[differentiable]` to its `impl`; or use `fold`"
)]
pub trait Fold {
    const EMPTY_SUM: Self;
    const EMPTY_PRODUCT: Self;
}

/// A number itself, given it or a reference to it.
pub trait Number {
    type Owned;

    fn number_value(self) -> Self::Owned;
}

/// Lets `sum` and `product` work on these types, starting from the two values.
macro_rules! summable {
    ($sum:expr, $product:expr; $($([$($generics:tt)*])? for $number:ty),*) => {$(
        impl<$($($generics)*)?> $crate::__private::Fold for $number {
            const EMPTY_SUM: Self = $sum;
            const EMPTY_PRODUCT: Self = $product;
        }

        impl<$($($generics)*)?> $crate::__private::Number for $number {
            type Owned = Self;

            #[inline(always)]
            fn number_value(self) -> Self {
                self
            }
        }
    )*};
}
#[allow(unused_imports, reason = "the features of other crates use it")]
pub(crate) use summable;

summable!(-0.0, 1.0; for f32, for f64);
summable!(0, 1; for i8, for i16, for i32, for i64, for i128, for isize);
summable!(0, 1; for u8, for u16, for u32, for u64, for u128, for usize);

impl Number for crate::NoTangent {
    type Owned = Self;

    #[inline(always)]
    fn number_value(self) -> Self {
        self
    }
}

impl<N: Number + Copy> Number for &N {
    type Owned = N::Owned;

    #[inline(always)]
    fn number_value(self) -> N::Owned {
        N::number_value(*self)
    }
}

#[inline(always)]
pub fn number<N: Number>(number: N) -> N::Owned {
    number.number_value()
}

#[inline(always)]
pub fn empty_sum<T: Fold>() -> T {
    T::EMPTY_SUM
}

#[inline(always)]
pub fn empty_product<T: Fold>() -> T {
    T::EMPTY_PRODUCT
}
