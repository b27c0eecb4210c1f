//! Whether all that a function computes goes into its result, as a type.
//!
//! Then no value is unused, so given a seed that is not zero the reverse sweep needs no guards. The macro shows what it
//! can from the body, and leaves the rest as [`Claim`]s about callees, operators and types.

use core::marker::PhantomData;

use super::{CallSite, Effects, Fallback, Grid, Pull};
use crate::{Differentiable, Real};

pub trait Claim {
    const HOLDS: bool;
}

impl Claim for () {
    const HOLDS: bool = true;
}

impl<A: Claim, B: Claim> Claim for (A, B) {
    const HOLDS: bool = A::HOLDS && B::HOLDS;
}

pub struct Unproven;

impl Claim for Unproven {
    const HOLDS: bool = false;
}

impl<E: Effects> Claim for CallSite<E> {
    const HOLDS: bool = E::IS_DENSE && E::USES_ARGUMENTS;
}

/// The effects of a function that is dense if its callees are, and if `Inside` holds.
pub struct Dense<Own, Callees, Inside, Arguments>(pub Own, pub Callees, pub Inside, pub Arguments);

impl<Own: Effects, Callees: Effects + Claim, Inside: Claim, Arguments: Claim> Effects
    for Dense<Own, Callees, Inside, Arguments>
{
    const IS_PURE: bool = Own::IS_PURE && Callees::IS_PURE;
    const IS_DENSE: bool = Callees::HOLDS && Inside::HOLDS;
    const USES_ARGUMENTS: bool = Arguments::HOLDS;
    type IsLight = <(Own, Callees) as Effects>::IsLight;
    type IsCheap = <(Own, Callees) as Effects>::IsCheap;
    type Height = Callees::Height;
}

/// The claim that an operation, whose rule keeps an `R`, uses all of its operands.
pub struct RuleOf<R>(PhantomData<R>);

impl<R> RuleOf<R> {
    pub const UNKNOWN: Self = Self(PhantomData);

    /// Tells rustc what `R` is.
    #[inline(always)]
    pub fn is(&self, _: &R) {}
}

impl<R> Clone for RuleOf<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for RuleOf<R> {}

impl<R: Pull> Claim for RuleOf<R> {
    const HOLDS: bool = R::IS_DENSE;
}

/// Whether the effects that `function` gives are those of a dense callee.
pub(super) const fn is_dense<A, B, R, E: Effects>(_function: &impl FnOnce(A, B) -> (R, E)) -> bool {
    CallSite::<E>::HOLDS
}

/// A value, of which `get` claims that it has just `COUNT` fields, or if `IS_INDEXED` that many elements.
pub struct Parts<'a, T: ?Sized, const COUNT: usize, const IS_INDEXED: bool>(pub &'a T);

pub struct HasParts<D, const COUNT: usize, const IS_INDEXED: bool>(PhantomData<D>);

impl<T: Differentiable + ?Sized, const COUNT: usize, const IS_INDEXED: bool> Parts<'_, T, COUNT, IS_INDEXED> {
    #[inline(always)]
    pub fn get(self) -> HasParts<T::Tangent, COUNT, IS_INDEXED> {
        HasParts(PhantomData)
    }
}

/// A field marked `skip` need not be `Differentiable`, and has no derivative to lose.
impl<T: ?Sized, const COUNT: usize, const IS_INDEXED: bool> Fallback for Parts<'_, T, COUNT, IS_INDEXED> {
    type Output = ();

    #[inline(always)]
    fn get(self) {}
}

impl<D: Grid, const COUNT: usize, const IS_INDEXED: bool> Claim for HasParts<D, COUNT, IS_INDEXED> {
    const HOLDS: bool = matches!(if IS_INDEXED { D::ELEMENTS } else { D::FIELDS }, Some(count) if count == COUNT);
}

/// Runs `sweeps`, which has no guards, if none could matter. Otherwise it is not even compiled.
#[inline(always)]
pub fn if_dense<R, E: Effects>(seed: impl Real, sweeps: impl FnOnce() -> Option<(R, E)>) -> Option<R> {
    if E::IS_DENSE && !seed.is_zero() { Some(sweeps()?.0) } else { None }
}
