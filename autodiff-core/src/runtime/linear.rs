//! The tangents of operators and maths methods on operands whose types the macro cannot name.
//!
//! Forward mode calls [`tangent`] just before the operation. In second order that call is differentiated in turn: the
//! forward sweep takes a [`tangent_residual`], and the reverse sweep gives it to [`pull_tangent`].

use core::marker::PhantomData;

use super::{Beside, Float, Loan, Masked, Scalar, Sink, Slopes, op, real, strong_mul, view};
use crate::{NoTangent, Real};

/// The tangents of the three operands. A constant's is missing.
pub type Tangents<'a, A, B, C> = (Option<&'a A>, Option<&'a B>, Option<&'a C>);

/// The tangent of the operation `Op` on `Self`, `B` and `C`. Missing operands are `()`.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Op}` on `{Self}`, which has no forward rule",
    note = "add `#[differentiable(forward)]` to the `impl` that defines it, or wrap the expression in `detach(..)`"
)]
pub trait Linear<Op, B: ?Sized, C: ?Sized> {
    type A: ?Sized;
    type B: ?Sized;
    type C: ?Sized;
    type Output;

    fn tangent_of(&self, b: &B, c: &C, d: Tangents<'_, Self::A, Self::B, Self::C>) -> Self::Output;
}

/// The derivative of that tangent.
#[diagnostic::on_unimplemented(
    message = "a second derivative flows through `{Op}` on `{Self}`, which has no rule for one",
    note = "add `#[differentiable(hessian)]` to the `impl` that defines it, or wrap the expression in `detach(..)`"
)]
pub trait Curved<Op, B: ?Sized, C: ?Sized>: Linear<Op, B, C> {
    type Residual: PullTangent;

    fn curvature_of(&self, b: &B, c: &C, d: Tangents<'_, Self::A, Self::B, Self::C>) -> Self::Residual;
}

/// The adjoint of each operand, and then of each operand's tangent.
pub type Adjoints<A, B, C> = ((A, B, C), (A, B, C));

pub trait PullTangent {
    type Seed;
    type A;
    type B;
    type C;

    fn pull_tangent(self, seed: Self::Seed) -> Adjoints<Self::A, Self::B, Self::C>;
}

#[inline(always)]
pub fn tangent<'d, Op, A: Linear<Op, B, C> + ?Sized, B: ?Sized, C: ?Sized>(
    _: Op,
    (a, b, c): (&A, &B, &C),
    d: (impl Loan<'d, Tangent: Sink<A::A>>, impl Loan<'d, Tangent: Sink<A::B>>, impl Loan<'d, Tangent: Sink<A::C>>),
) -> A::Output
where
    A::A: 'd,
    A::B: 'd,
    A::C: 'd,
{
    a.tangent_of(b, c, (view(d.0), view(d.1), view(d.2)))
}

#[inline(always)]
pub fn tangent_residual<'d, Op, A: Curved<Op, B, C> + ?Sized, B: ?Sized, C: ?Sized>(
    _: Op,
    (a, b, c): (&A, &B, &C),
    d: (impl Loan<'d, Tangent: Sink<A::A>>, impl Loan<'d, Tangent: Sink<A::B>>, impl Loan<'d, Tangent: Sink<A::C>>),
) -> A::Residual
where
    A::A: 'd,
    A::B: 'd,
    A::C: 'd,
{
    a.curvature_of(b, c, (view(d.0), view(d.1), view(d.2)))
}

/// The adjoints in the order of the instruction's arguments: each operand's, followed by its tangent's.
#[inline(always)]
#[allow(clippy::type_complexity)]
pub fn pull_tangent<R: PullTangent>(residual: R, seed: R::Seed) -> (R::A, R::A, R::B, R::B, R::C, R::C) {
    let ((a, b, c), (d_a, d_b, d_c)) = residual.pull_tangent(seed);
    (a, d_a, b, d_b, c, d_c)
}

/// The second derivative of a user's operator or method, which runs it again on copies of its operands and tangents.
pub trait ReplayTangent<Op, B, C> {
    type Operands;
    type Seed;
    type A;
    type B;
    type C;

    fn replay_tangent(operands: Self::Operands, seed: Self::Seed) -> Adjoints<Self::A, Self::B, Self::C>;
}

pub struct TangentOperands<Op, A: ReplayTangent<Op, B, C>, B, C>(pub A::Operands);

impl<Op, A: ReplayTangent<Op, B, C>, B, C> PullTangent for TangentOperands<Op, A, B, C> {
    type Seed = A::Seed;
    type A = A::A;
    type B = A::B;
    type C = A::C;

    #[inline(always)]
    fn pull_tangent(self, seed: A::Seed) -> Adjoints<A::A, A::B, A::C> {
        A::replay_tangent(self.0, seed)
    }
}

#[diagnostic::do_not_recommend]
impl<Op, A: Scalar<Value: ScalarLinear<Op>>, B: Scalar + Beside<A>, C: Scalar> Linear<Op, B, C> for A {
    type A = A::Value;
    type B = A::Value;
    type C = A::Value;
    type Output = <A::Value as ScalarLinear<Op>>::Output;

    #[inline(always)]
    fn tangent_of(&self, b: &B, c: &C, d: Alike<'_, A::Value>) -> Self::Output {
        self.scalar_value().scalar_tangent(b.scalar_operand(), c.scalar_operand(), d)
    }
}

#[diagnostic::do_not_recommend]
impl<Op, A: Scalar<Value: ScalarLinear<Op>>, B: Scalar + Beside<A>, C: Scalar> Curved<Op, B, C> for A {
    type Residual = <A::Value as ScalarLinear<Op>>::Residual;

    #[inline(always)]
    fn curvature_of(&self, b: &B, c: &C, d: Alike<'_, A::Value>) -> Self::Residual {
        self.scalar_value().scalar_curvature(b.scalar_operand(), c.scalar_operand(), d)
    }
}

type Alike<'a, T> = Tangents<'a, T, T, T>;

pub trait ScalarLinear<Op>: Sized {
    type Output;
    type Residual: PullTangent;

    fn scalar_tangent(self, b: f64, c: f64, d: Alike<'_, Self>) -> Self::Output;

    fn scalar_curvature(self, b: f64, c: f64, d: Alike<'_, Self>) -> Self::Residual;
}

impl<Op> ScalarLinear<Op> for NoTangent {
    type Output = Self;
    type Residual = Self;

    #[inline(always)]
    fn scalar_tangent(self, _: f64, _: f64, _: Alike<'_, Self>) -> Self {
        Self
    }

    #[inline(always)]
    fn scalar_curvature(self, _: f64, _: f64, _: Alike<'_, Self>) -> Self {
        Self
    }
}

impl PullTangent for NoTangent {
    type Seed = Self;
    type A = Self;
    type B = Self;
    type C = Self;

    #[inline(always)]
    fn pull_tangent(self, _: Self) -> Adjoints<Self, Self, Self> {
        Default::default()
    }
}

/// How an operation's partial derivatives change along a direction.
pub trait Bends {
    /// The tangents of the partials that are not constants.
    type Stored<T: Real>: Copy;

    fn bends<T: Real>(operands: [T; 3], tangents: [T; 3]) -> Self::Stored<T>;

    fn by_operand<T: Real>(stored: Self::Stored<T>) -> [Option<T>; 3];
}

autodiff_macros::float_bends!();

impl Bends for op::powi {
    type Stored<T: Real> = T;

    #[inline(always)]
    fn bends<T: Real>([x, n, _]: [T; 3], [d_x, ..]: [T; 3]) -> T {
        strong_mul(powi_curvature(x, n.widened() as i32), d_x)
    }

    #[inline(always)]
    fn by_operand<T: Real>(bend: T) -> [Option<T>; 3] {
        [Some(bend), None, None]
    }
}

pub struct Curvature<Op: Bends + Slopes<T>, T: Real> {
    slopes: <Op as Slopes<T>>::Stored,
    bends: <Op as Bends>::Stored<T>,
    op: PhantomData<Op>,
}

impl<Op: Bends + Slopes<T, Seed = T>, T: Real> ScalarLinear<Op> for T {
    type Output = T;
    type Residual = Curvature<Op, T>;

    #[inline(always)]
    fn scalar_tangent(self, b: f64, c: f64, d: Alike<'_, T>) -> T {
        let slopes = Op::slopes(self, real(b), real(c));
        let terms = |tangent: Option<&T>| match tangent {
            Some(tangent) => Op::times::<Masked>(slopes, *tangent),
            None => (T::neg_zero(), T::neg_zero(), T::neg_zero()),
        };
        terms(d.0).0 + terms(d.1).1 + terms(d.2).2
    }

    #[inline(always)]
    fn scalar_curvature(self, b: f64, c: f64, d: Alike<'_, T>) -> Curvature<Op, T> {
        let (b, c) = (real(b), real(c));
        let bends = Op::bends([self, b, c], [or_zero(d.0), or_zero(d.1), or_zero(d.2)]);
        Curvature { slopes: Op::slopes(self, b, c), bends, op: PhantomData }
    }
}

#[inline(always)]
fn or_zero<T: Real>(tangent: Option<&T>) -> T {
    tangent.copied().unwrap_or_default()
}

impl<Op: Bends + Slopes<T, Seed = T>, T: Real> PullTangent for Curvature<Op, T> {
    type Seed = T;
    type A = T;
    type B = T;
    type C = T;

    /// Mixed partials are symmetric, so an operand's share is the tangent of its own partial.
    #[inline(always)]
    fn pull_tangent(self, seed: T) -> Adjoints<T, T, T> {
        let share = |bend: Option<T>| bend.map_or(T::neg_zero(), |bend| strong_mul(bend, seed));
        let [a, b, c] = Op::by_operand(self.bends);
        ((share(a), share(b), share(c)), Op::times::<Masked>(self.slopes, seed))
    }
}

/// The sine, the cosine and the angle's tangent.
pub struct Turning<T>(T, T, T);

impl<T: Real> ScalarLinear<op::sin_cos> for T {
    type Output = (T, T);
    type Residual = Turning<T>;

    #[inline(always)]
    fn scalar_tangent(self, _: f64, _: f64, d: Alike<'_, T>) -> (T, T) {
        let ((sine, cosine), turn) = (Float::sin_cos(self), or_zero(d.0));
        (strong_mul(cosine, turn), strong_mul(-sine, turn))
    }

    #[inline(always)]
    fn scalar_curvature(self, _: f64, _: f64, d: Alike<'_, T>) -> Turning<T> {
        let (sine, cosine) = Float::sin_cos(self);
        Turning(sine, cosine, or_zero(d.0))
    }
}

impl<T: Real> PullTangent for Turning<T> {
    type Seed = (T, T);
    type A = T;
    type B = T;
    type C = T;

    #[inline(always)]
    fn pull_tangent(self, seed: (T, T)) -> Adjoints<T, T, T> {
        let (Self(sine, cosine, turn), zero) = (self, T::zero());
        let bend = -strong_mul(sine, seed.0) - strong_mul(cosine, seed.1);
        ((strong_mul(bend, turn), zero, zero), (strong_mul(cosine, seed.0) - strong_mul(sine, seed.1), zero, zero))
    }
}

/// The slope of [`powi_slope`](super::powi_slope).
#[inline(always)]
pub fn powi_curvature<T: Real>(x: T, n: i32) -> T {
    match n {
        0 => T::zero(),
        i32::MIN => (real::<T>(n.into()) - T::one()) * super::powi_slope(x, n) / x,
        _ => real::<T>(n.into()) * super::powi_slope(x, n - 1),
    }
}
