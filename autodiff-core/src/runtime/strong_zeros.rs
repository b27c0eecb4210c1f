//! Strong zeros: a derivative product with a zero factor is zero, even against infinity or NaN.
//!
//! That differs from a plain product only where the plain one is NaN, and a NaN in an adjoint reaches the gradient
//! unless strong zeros drop that adjoint too. So what was worked out with plain products is right if it has no NaN.

use core::ops::{Div, Mul};

use super::{Effects, Fallback, Lanes, Wide, strong_div, strong_mul};
use crate::{Differentiable, Real, Tangent};

/// Whether a reverse sweep has strong zeros.
pub trait ZeroKind: Copy + Default + 'static {
    const VALUE: Self;
    const ARE_STRONG: bool = true;

    #[inline(always)]
    fn scaled<T: Real>(slope: T, seed: T) -> T {
        product(Self::VALUE, slope, seed)
    }
}

#[derive(Clone, Copy, Default)]
pub struct StrongZeros;

impl ZeroKind for StrongZeros {
    const VALUE: Self = Self;
}

#[derive(Clone, Copy, Default)]
pub struct WeakZeros;

impl ZeroKind for WeakZeros {
    const VALUE: Self = Self;
    const ARE_STRONG: bool = false;
}

/// Tests every product, and has no branch. With that the optimizer drops all that a constant zero tangent reaches.
#[derive(Clone, Copy, Default)]
pub struct Masked;

impl ZeroKind for Masked {
    const VALUE: Self = Self;

    #[inline(always)]
    fn scaled<T: Real>(slope: T, seed: T) -> T {
        strong_mul(slope, seed)
    }
}

/// How the chain rule multiplies a derivative by a partial. It is a constant wherever the optimizer sees it.
#[derive(Clone, Copy)]
pub enum Chain {
    Plain,
    /// Where seeds are constants, a test of the tangent lets the optimizer drop all that the zero ones reach.
    SkippingZeros,
    StrongZeros,
}

#[allow(clippy::should_implement_trait)]
impl Chain {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mul<F: Factor>(self, derivative: F, partial: F) -> F {
        match self {
            Self::Plain => derivative * partial,
            Self::SkippingZeros => derivative.if_used(derivative * partial),
            Self::StrongZeros => derivative.strong_mul(partial),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn div<F: Factor>(self, derivative: F, divisor: F) -> F {
        match self {
            Self::Plain => derivative / divisor,
            Self::SkippingZeros => derivative.if_used(derivative / divisor),
            Self::StrongZeros => derivative.strong_div(divisor),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plus_product<T: Real>(self, sum: Lanes<T>, a: Lanes<T>, b: Lanes<T>) -> Lanes<T> {
        if let Self::StrongZeros = self { sum.plus_strong_product(a, b) } else { sum.plus_product(a, b) }
    }
}

/// Runs some arithmetic with plain products, and again with strong zeros if a NaN comes out of it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn products<Z: ZeroKind, P: Products>(_: Z, run: impl Fn(Chain) -> P) -> P {
    let plain = run(Chain::Plain);
    if Z::ARE_STRONG && rarely(plain.may_have_nan()) { run(Chain::StrongZeros) } else { plain }
}

/// The same, where each product has a factor that is known in advance to be [extreme](is_extreme) or not.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn products_with<Z: ZeroKind, P>(_: Z, has_extreme_factor: bool, run: impl Fn(Chain) -> P) -> P {
    let plain = run(Chain::Plain);
    if Z::ARE_STRONG && rarely(has_extreme_factor) { run(Chain::StrongZeros) } else { plain }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn product<Z: ZeroKind, F: Factor>(_: Z, a: F, b: F) -> F {
    let plain = a * b;
    if Z::ARE_STRONG && rarely(plain.may_have_nan()) { a.strong_mul(b) } else { plain }
}

/// Whether it is zero or not finite. Strong zeros change no product with any other factor.
#[inline(always)]
pub fn is_extreme(factor: impl Factor) -> bool {
    factor.is_extreme()
}

/// `condition`, which the optimizer is told seldom holds.
#[inline(always)]
pub(super) fn rarely(condition: bool) -> bool {
    #[cold]
    #[inline]
    fn holds() -> bool {
        true
    }
    condition && holds()
}

/// What a run of arithmetic gives.
pub trait Products: Copy {
    /// It may also hold for vectors with infinities of both signs.
    fn may_have_nan(self) -> bool;
}

/// Results whose NaN would show in another.
#[derive(Clone, Copy)]
pub struct Untested<T>(pub T);

impl<T: Copy> Products for Untested<T> {
    #[inline(always)]
    fn may_have_nan(self) -> bool {
        false
    }
}

impl<T: Real> Products for T {
    #[inline(always)]
    fn may_have_nan(self) -> bool {
        self.is_nan()
    }
}

impl<T: Real> Products for Lanes<T> {
    #[inline(always)]
    fn may_have_nan(self) -> bool {
        self.0.may_have_nan()
    }
}

/// To add two vectors costs less than to test one.
impl<T: Real, const N: usize> Products for [Lanes<T>; N] {
    #[inline(always)]
    fn may_have_nan(self) -> bool {
        (1..N).fold(self[0], |sum, index| sum + self[index]).may_have_nan()
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Products),*> Products for ($($part,)*) {
            #[inline(always)]
            fn may_have_nan(self) -> bool {
                $(self.$index.may_have_nan())|*
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

/// A float, or a vector of them.
pub trait Factor: Products + Mul<Output = Self> + Div<Output = Self> {
    /// `term`, or zero if `self` is.
    fn if_used(self, term: Self) -> Self;

    fn strong_mul(self, other: Self) -> Self;

    fn strong_div(self, divisor: Self) -> Self;

    /// Of a vector, whether any lane is.
    fn is_extreme(self) -> bool;
}

impl<T: Real> Factor for T {
    #[inline(always)]
    fn if_used(self, term: Self) -> Self {
        super::if_used(self, term)
    }

    #[inline(always)]
    fn strong_mul(self, other: Self) -> Self {
        strong_mul(self, other)
    }

    #[inline(always)]
    fn strong_div(self, divisor: Self) -> Self {
        strong_div(self, divisor)
    }

    #[inline(always)]
    fn is_extreme(self) -> bool {
        self.is_zero() | !self.is_finite()
    }
}

impl<T: Real> Factor for Lanes<T> {
    #[inline(always)]
    fn if_used(self, term: Self) -> Self {
        self.ne(Self::splat(T::zero())).select(term, Self::splat(T::zero()))
    }

    #[inline(always)]
    fn strong_mul(self, other: Self) -> Self {
        self.strong_mul(other)
    }

    #[inline(always)]
    fn strong_div(self, divisor: Self) -> Self {
        self.strong_div(divisor)
    }

    #[inline(always)]
    fn is_extreme(self) -> bool {
        let (size, splat) = (self.0.abs(), T::Wide::splat);
        !(splat(T::zero()).simd_lt(size) & size.simd_lt(splat(T::infinity()))).all()
    }
}

/// What came of a first try with weak zeros.
pub enum FirstTry<Output> {
    Sound(Output),
    Suspect,
    NotMade,
}

/// Makes a first try, if the function can be run twice. Otherwise `attempt` is not even compiled.
#[inline(always)]
pub fn if_pure<R, G: Spoilable, E: Effects>(attempt: impl FnOnce() -> Option<((R, E), G)>) -> FirstTry<(R, G)> {
    match if E::IS_PURE { attempt() } else { None } {
        Some(((value, _), gradient)) if !gradient.has_nan() => FirstTry::Sound((value, gradient)),
        Some(_) => FirstTry::Suspect,
        None => FirstTry::NotMade,
    }
}

impl<Output> FirstTry<Output> {
    #[inline(always)]
    pub fn or(self, strongly: impl FnOnce() -> Output) -> Output {
        #[cold]
        #[inline(never)]
        fn again<Output>(strongly: impl FnOnce() -> Output) -> Output {
            strongly()
        }
        match self {
            Self::Sound(output) => output,
            Self::Suspect => again(strongly),
            Self::NotMade => strongly(),
        }
    }
}

/// An argument that `get` copies, if it is `Copy`.
pub struct Spare<'a, T>(pub &'a T);

impl<T: Copy> Spare<'_, T> {
    #[inline(always)]
    pub fn get(self) -> Option<T> {
        Some(*self.0)
    }
}

impl<T> Fallback for Spare<'_, T> {
    type Output = Option<T>;

    #[inline(always)]
    fn get(self) -> Option<T> {
        None
    }
}

/// An adjoint, or a slice of them.
pub trait Spoilable {
    fn has_nan(&self) -> bool;

    fn is_nonzero(&self) -> bool;

    fn fill_with(&mut self, value: f64);
}

impl<D: Tangent> Spoilable for D {
    #[inline(always)]
    fn has_nan(&self) -> bool {
        let mut found = false;
        self.each_number(None, &mut |number, _| found |= number.is_nan());
        found
    }

    #[inline]
    fn is_nonzero(&self) -> bool {
        let mut found = false;
        self.each_number(None, &mut |number, _| found |= number != 0.0);
        found
    }

    #[inline]
    fn fill_with(&mut self, value: f64) {
        Differentiable::update_numbers(self, None, &mut |_, _| value);
    }
}

impl<D: Tangent> Spoilable for [D] {
    #[inline]
    fn has_nan(&self) -> bool {
        self.iter().any(D::has_nan)
    }

    #[inline]
    fn is_nonzero(&self) -> bool {
        self.iter().any(D::is_nonzero)
    }

    #[inline]
    fn fill_with(&mut self, value: f64) {
        self.iter_mut().for_each(|item| item.fill_with(value));
    }
}

/// Whether it has a NaN that strong zeros might have stopped.
#[inline(always)]
pub fn is_suspect<G: ZeroKind, D: Spoilable + ?Sized>(_: G, adjoint: &D) -> bool {
    !G::ARE_STRONG && adjoint.has_nan()
}

/// Passes such a NaN on around a custom rule, in which a solver could swallow it.
#[inline]
pub fn spoil<D: Spoilable + ?Sized>(adjoint: &mut D) {
    adjoint.fill_with(f64::NAN);
}

/// A custom rule has no strong zeros, so what it makes of nothing but zeros is not used.
#[inline]
pub fn is_nonzero<D: Spoilable + ?Sized>(derivative: &D) -> bool {
    derivative.is_nonzero()
}

#[inline]
pub fn set_to_zero<D: Spoilable + ?Sized>(derivative: &mut D) {
    derivative.fill_with(0.0);
}
