//! Operators and maths methods on operands whose types the macro cannot name.
//!
//! One trait, [`Rule`], serves every type and mode. Forward mode asks it for the result's [`tangent`]. Reverse mode asks
//! for a [`residual`], and later [`pull`]s the result's adjoint back through that. Second order is reverse mode on the
//! call of `tangent`, so a [`tangent_residual`] is pulled in the same way.

mod conversions;
mod generic;
mod numbers;

pub use self::conversions::*;
pub use self::generic::*;
pub use self::numbers::*;
use super::{Accumulate, Loan, Masked, Sink, ZeroKind, view};
use crate::NoTangent;

/// The modes, under the names that `#[differentiable]` has for them, since errors show these.
#[allow(non_camel_case_types)]
pub mod mode {
    pub enum reverse {}
    pub enum forward {}
    pub enum hessian {}
}

/// The tangents of the three operands. A constant's is missing, and so are all in reverse mode.
pub type Tangents<'a, A, B, C> = (Option<&'a A>, Option<&'a B>, Option<&'a C>);

/// The derivative of the operation `Op` on `Self`, `B` and `C`. Missing operands are `()`.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Op}` on `{Self}`, which has no rule for `{Mode}`",
    note = "add `#[differentiable(..)]` with that mode to the `impl` that defines it, \
            or wrap the expression in `detach(..)`"
)]
pub trait Rule<Mode, Op, B: ?Sized, C: ?Sized> {
    type A: ?Sized;
    type B: ?Sized;
    type C: ?Sized;
    /// The result's tangent in forward mode, and otherwise a [`Pull`].
    type Output;

    fn derivative_at(&self, b: &B, c: &C, dots: Tangents<'_, Self::A, Self::B, Self::C>) -> Self::Output;
}

/// A residual. It gives each operand's adjoint, which in second order is paired with that of the operand's tangent.
pub trait Pull {
    /// Whether the operation is the language's own, on numbers.
    const IS_BUILT_IN: bool = false;
    type Seed;
    type A;
    type B;
    type C;

    fn pull<G: ZeroKind>(self, seed: Self::Seed) -> (Self::A, Self::B, Self::C);

    /// Adds the first two of those to the sums that there are.
    #[inline(always)]
    fn pull_into<G: ZeroKind, A, B>(self, seed: Self::Seed, a: Option<&mut A>, b: Option<&mut B>)
    where
        Self: Sized,
        A: Accumulate<Self::A> + ?Sized,
        B: Accumulate<Self::B> + ?Sized,
    {
        let terms = self.pull::<G>(seed);
        if let Some(a) = a {
            a.accumulate(&terms.0);
        }
        if let Some(b) = b {
            b.accumulate(&terms.1);
        }
    }
}

// Inlined into a debug build, these three would be most of each frame of a recursion.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn residual<Op, A, B: ?Sized, C: ?Sized>(_: Op, a: &A, b: &B, c: &C) -> A::Output
where
    A: Rule<mode::reverse, Op, B, C> + ?Sized,
{
    a.derivative_at(b, c, (None, None, None))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pull<G: ZeroKind, R: Pull>(_: G, residual: R, seed: R::Seed) -> (R::A, R::B, R::C) {
    residual.pull::<G>(seed)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pull_into<G: ZeroKind, R: Pull, A, B>(_: G, residual: R, seed: R::Seed, a: Option<&mut A>, b: Option<&mut B>)
where
    A: Accumulate<R::A> + ?Sized,
    B: Accumulate<R::B> + ?Sized,
{
    residual.pull_into::<G, A, B>(seed, a, b);
}

/// What a constant operand has for a sum.
#[inline(always)]
pub fn no_sum() -> Option<&'static mut NoTangent> {
    None
}

macro_rules! along_tangents {
    ($($function:ident $mode:ident),*) => {$(
        #[inline(always)]
        pub fn $function<'d, Op, A: Rule<mode::$mode, Op, B, C, A: 'd, B: 'd, C: 'd> + ?Sized, B: ?Sized, C: ?Sized>(
            _: Op,
            (a, b, c): (&A, &B, &C),
            d: (impl Loan<'d, Tangent: Sink<A::A>>, impl Loan<'d, Tangent: Sink<A::B>>, impl Loan<'d, Tangent: Sink<A::C>>),
        ) -> A::Output {
            a.derivative_at(b, c, (view(d.0), view(d.1), view(d.2)))
        }
    )*};
}

along_tangents!(tangent forward, tangent_residual hessian);

/// The adjoints in the order of the instruction's arguments: each operand's, followed by its tangent's.
#[inline(always)]
pub fn pull_tangent<R, A, B, C>(residual: R, seed: R::Seed) -> (A, A, B, B, C, C)
where
    R: Pull<A = (A, A), B: Pair<Half = B>, C: Pair<Half = C>>,
{
    let ((a, d_a), second, third) = residual.pull::<Masked>(seed);
    let ((b, d_b), (c, d_c)) = (second.halves(), third.halves());
    (a, d_a, b, d_b, c, d_c)
}

/// The derivative of a user's operator or method, which runs it again on copies of its operands.
///
/// It is apart from [`Pull`] so that its types may be as private as the operands' are.
pub trait Replay<Mode, Op, B, C> {
    type Operands;
    type Seed;
    type A;
    type B;
    type C;

    fn replay<G: ZeroKind>(operands: Self::Operands, seed: Self::Seed) -> (Self::A, Self::B, Self::C);
}

pub struct Operands<Mode, Op, A: Replay<Mode, Op, B, C>, B, C>(pub A::Operands);

impl<Mode, Op, A: Replay<Mode, Op, B, C>, B, C> Pull for Operands<Mode, Op, A, B, C> {
    type Seed = A::Seed;
    type A = A::A;
    type B = A::B;
    type C = A::C;

    #[inline(always)]
    fn pull<G: ZeroKind>(self, seed: A::Seed) -> (A::A, A::B, A::C) {
        A::replay::<G>(self.0, seed)
    }
}
