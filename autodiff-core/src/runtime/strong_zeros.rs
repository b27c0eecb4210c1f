//! The tests that make a derivative product with a zero factor zero, and doing without them.
//!
//! A guard changes a product only where that would be NaN, and a NaN in an adjoint reaches the gradient unless the
//! guarded sweep drops that adjoint too. So a gradient that was taken without guards is right if it has no NaN.

use super::{Effects, Fallback, Lanes, Wide, strong_mul};
use crate::{Differentiable, Real, Tangent};

pub trait ZeroKind: Copy + Default + 'static {
    const ARE_STRONG: bool = true;

    #[inline(always)]
    fn scaled<T: Real>(slope: T, seed: T) -> T {
        let product = slope * seed;
        if needs_guards(Self::default(), product.is_nan()) { strong_mul(slope, seed) } else { product }
    }
}

#[derive(Clone, Copy, Default)]
pub struct StrongZeros;

impl ZeroKind for StrongZeros {}

#[derive(Clone, Copy, Default)]
pub struct WeakZeros;

impl ZeroKind for WeakZeros {
    const ARE_STRONG: bool = false;
}

/// Tests every product, and has no branch. With that the optimizer drops all that a constant zero tangent reaches.
#[derive(Clone, Copy, Default)]
pub struct Masked;

impl ZeroKind for Masked {
    #[inline(always)]
    fn scaled<T: Real>(slope: T, seed: T) -> T {
        strong_mul(slope, seed)
    }
}

/// Whether arithmetic that was tried plainly has to be done again with guards.
#[inline(always)]
pub fn needs_guards<G: ZeroKind>(_: G, is_doubtful: bool) -> bool {
    #[cold]
    #[inline]
    fn rarely() -> bool {
        true
    }
    G::ARE_STRONG && is_doubtful && rarely()
}

/// A float, or a vector of which any lane will do.
pub trait Factor: Copy {
    fn any_is_nan(self) -> bool;

    fn any_is_extreme(self) -> bool;
}

impl<T: Real> Factor for T {
    #[inline(always)]
    fn any_is_nan(self) -> bool {
        self.is_nan()
    }

    #[inline(always)]
    fn any_is_extreme(self) -> bool {
        self.is_zero() | !self.is_finite()
    }
}

impl<T: Real> Factor for Lanes<T> {
    #[inline(always)]
    fn any_is_nan(self) -> bool {
        self.0.may_have_nan()
    }

    #[inline(always)]
    fn any_is_extreme(self) -> bool {
        let (size, splat) = (self.0.abs(), T::Wide::splat);
        !(splat(T::zero()).simd_lt(size) & size.simd_lt(splat(T::infinity()))).all()
    }
}

/// It may also hold for a vector with infinities of both signs.
#[inline(always)]
pub fn has_nan(product: impl Factor) -> bool {
    product.any_is_nan()
}

/// Whether it is zero or not finite. No product with any other factor needs a guard.
#[inline(always)]
pub fn is_extreme(factor: impl Factor) -> bool {
    factor.any_is_extreme()
}

/// What came of a first try without guards.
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
    pub fn or(self, guarded: impl FnOnce() -> Output) -> Output {
        #[cold]
        #[inline(never)]
        fn rarely<Output>(guarded: impl FnOnce() -> Output) -> Output {
            guarded()
        }
        match self {
            Self::Sound(output) => output,
            Self::Suspect => rarely(guarded),
            Self::NotMade => guarded(),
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

/// Whether it has a NaN that a guard might have stopped.
#[inline(always)]
pub fn is_suspect<G: ZeroKind, D: Spoilable + ?Sized>(_: G, adjoint: &D) -> bool {
    !G::ARE_STRONG && adjoint.has_nan()
}

/// Passes such a NaN on around a custom rule, in which a solver could swallow it.
#[inline]
pub fn spoil<D: Spoilable + ?Sized>(adjoint: &mut D) {
    adjoint.fill_with(f64::NAN);
}

/// A custom rule has no guards, so what it makes of nothing but zeros is not used.
#[inline]
pub fn is_nonzero<D: Spoilable + ?Sized>(derivative: &D) -> bool {
    derivative.is_nonzero()
}

#[inline]
pub fn set_to_zero<D: Spoilable + ?Sized>(derivative: &mut D) {
    derivative.fill_with(0.0);
}
