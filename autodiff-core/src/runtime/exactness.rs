//! How a caller and a callee tell each other that a float decides something, and so must be rounded as the plain
//! functions round it.
//!
//! A caller says so of the callee's outputs: in reverse mode through the [`Memory`](super::Memory), and in forward mode
//! by the pass's [`Rounding`]. A callee says so of its arguments through its [`Effects`].

use core::marker::PhantomData;

use super::{Effects, Pull};

/// Code that is handed floats.
pub trait Decider {
    /// Whether a branch, an index or plain code may depend on them.
    const DECIDES: bool = true;
}

impl Decider for () {
    const DECIDES: bool = false;
}

impl<A: Decider, B: Decider> Decider for (A, B) {
    const DECIDES: bool = A::DECIDES || B::DECIDES;
}

/// `bit` if it decides, and otherwise zero.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn bit_if_deciding<D: Decider>(_: &D, bit: u32) -> u32 {
    if D::DECIDES { bit } else { 0 }
}

/// The effects of a function that decides nothing by its arguments itself.
pub struct Smooth<Own, Callees = (), Others = ()>(pub Own, pub Callees, pub Others);

impl<Own, Callees: Decider, Others: Decider> Decider for Smooth<Own, Callees, Others> {
    const DECIDES: bool = Callees::DECIDES || Others::DECIDES;
}

impl<Own: Effects, Callees: Effects, Others: Decider> Effects for Smooth<Own, Callees, Others> {
    const IS_PURE: bool = Own::IS_PURE && Callees::IS_PURE;
    type IsLight = <(Own, Callees) as Effects>::IsLight;
    type IsCheap = <(Own, Callees) as Effects>::IsCheap;
    type Height = Callees::Height;
}

/// An operation whose rule keeps an `R`, which rustc infers from [`Self::is`] wherever that is.
pub struct RuleOf<R>(PhantomData<R>);

impl<R> RuleOf<R> {
    pub const UNKNOWN: Self = Self(PhantomData);

    #[inline(always)]
    pub fn is(self, _: &R) {}
}

impl<R> Clone for RuleOf<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for RuleOf<R> {}

impl<R: Pull> Decider for RuleOf<R> {
    const DECIDES: bool = !R::IS_BUILT_IN;
}

/// The marker that a linearized function is given.
pub trait Rounding: 'static {
    const IS_EXACT: bool = false;
    /// Whether it is one of a Jacobian's passes, which are compiled apart.
    const HAS_CONSTANT_SEEDS: bool = false;
    type Exact: Rounding<Exact = Self::Exact>;
}

pub struct Exactly<Pass>(PhantomData<Pass>);

impl<Pass: Rounding> Rounding for Exactly<Pass> {
    const IS_EXACT: bool = true;
    const HAS_CONSTANT_SEEDS: bool = Pass::HAS_CONSTANT_SEEDS;
    type Exact = Self;
}

impl Rounding for () {
    type Exact = Exactly<Self>;
}
