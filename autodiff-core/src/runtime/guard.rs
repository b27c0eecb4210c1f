//! The tests that keep an unused value's NaN out of a gradient, and doing without them.
//!
//! A guard changes a product only where that would be NaN, and a NaN in an adjoint reaches the gradient unless the
//! guarded sweep drops that adjoint too. So a gradient that was taken without guards is right if it has no NaN.

use super::{Effects, Fallback, if_used, strong_mul};
use crate::{Differentiable, Real, Tangent};

pub trait Guard: Copy + Default + 'static {
    const IS_ON: bool = true;
    /// What another function that this one's reverse sweep runs is given.
    type PassedOn: Guard;

    #[inline(always)]
    fn scaled<T: Real>(slope: T, seed: T) -> T {
        guarded(Self::default(), seed, slope * seed)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Guarded;

impl Guard for Guarded {
    type PassedOn = Self;
}

#[derive(Clone, Copy, Default)]
pub struct Unguarded;

impl Guard for Unguarded {
    const IS_ON: bool = false;
    type PassedOn = Self;
}

/// For a body marked `strong_zero`: a zero slope gives zero even against an infinite seed.
#[derive(Clone, Copy, Default)]
pub struct Strong;

impl Guard for Strong {
    type PassedOn = Guarded;

    #[inline(always)]
    fn scaled<T: Real>(slope: T, seed: T) -> T {
        strong_mul(slope, seed)
    }
}

/// [`if_used`], or just `term` with no guards.
#[inline(always)]
pub fn guarded<G: Guard, T: Real>(_: G, adjoint: T, term: T) -> T {
    if G::IS_ON { if_used(adjoint, term) } else { term }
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
        Some(((value, _), gradient)) if E::IS_DENSE || !gradient.has_nan() => FirstTry::Sound((value, gradient)),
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

    fn fill_with_nan(&mut self);
}

impl<D: Tangent> Spoilable for D {
    #[inline(always)]
    fn has_nan(&self) -> bool {
        let mut found = false;
        self.each_number(None, &mut |number, _| found |= number.is_nan());
        found
    }

    #[inline]
    fn fill_with_nan(&mut self) {
        Differentiable::update_numbers(self, None, &mut |_, _| f64::NAN);
    }
}

impl<D: Tangent> Spoilable for [D] {
    #[inline]
    fn has_nan(&self) -> bool {
        self.iter().any(D::has_nan)
    }

    #[inline]
    fn fill_with_nan(&mut self) {
        self.iter_mut().for_each(D::fill_with_nan);
    }
}

/// Whether it has a NaN that a guard might have stopped.
#[inline(always)]
pub fn is_suspect<G: Guard, D: Spoilable + ?Sized>(_: G, adjoint: &D) -> bool {
    !G::IS_ON && adjoint.has_nan()
}

/// Passes such a NaN on around a custom rule, in which a solver could swallow it.
#[inline]
pub fn spoil<D: Spoilable + ?Sized>(adjoint: &mut D) {
    adjoint.fill_with_nan();
}
