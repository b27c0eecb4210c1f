//! Operators and maths methods on operands whose types the macro cannot name.
//!
//! The forward sweep takes a [`residual`] of the operands, and the reverse sweep [`pull`]s the result's adjoint back
//! through it. For floats the residual is the partial derivatives, and for integers it is empty.

use core::marker::PhantomData;

use super::{Accumulate, Float, ZeroKind, if_used, powi_slope, real};
use crate::{NoTangent, Real};

/// The derivative of the operation `Op` on `Self`, `B` and `C`. Missing operands are `()`.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Op}` on `{Self}`, which has no rule",
    note = "add `#[differentiable(reverse)]` to the `impl` that defines it, or wrap the expression in `detach(..)`"
)]
pub trait Rule<Op, B: ?Sized, C: ?Sized> {
    type Residual: Pull;

    fn residual_of(&self, b: &B, c: &C) -> Self::Residual;
}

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
pub fn residual<Op, A: Rule<Op, B, C> + ?Sized, B: ?Sized, C: ?Sized>(_: Op, a: &A, b: &B, c: &C) -> A::Residual {
    a.residual_of(b, c)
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

/// The derivative of a user's operator or method, which runs it again on copies of its operands.
pub trait Replay<Op, B, C> {
    type Operands;
    type Seed;
    type A;
    type B;
    type C;

    fn replay<G: ZeroKind>(operands: Self::Operands, seed: Self::Seed) -> (Self::A, Self::B, Self::C);
}

pub struct Operands<Op, A: Replay<Op, B, C>, B, C>(pub A::Operands);

impl<Op, A: Replay<Op, B, C>, B, C> Pull for Operands<Op, A, B, C> {
    type Seed = A::Seed;
    type A = A::A;
    type B = A::B;
    type C = A::C;

    #[inline(always)]
    fn pull<G: ZeroKind>(self, seed: A::Seed) -> (A::A, A::B, A::C) {
        A::replay::<G>(self.0, seed)
    }
}

/// A built-in number, or a reference to one.
pub trait Scalar {
    type Value;

    fn scalar_value(&self) -> Self::Value;

    /// Exact for every operand that a float method takes.
    fn scalar_operand(&self) -> f64;
}

macro_rules! float_scalar {
    ($($float:ty),*) => {$(
        impl Beside<$float> for $float {}
        impl Beside<&$float> for $float {}
        impl Beside<&&$float> for $float {}

        impl Scalar for $float {
            type Value = Self;

            #[inline(always)]
            fn scalar_value(&self) -> Self {
                *self
            }

            #[inline(always)]
            fn scalar_operand(&self) -> f64 {
                (*self).into()
            }
        }
    )*};
}

float_scalar!(f32, f64);

macro_rules! constant_scalar {
    ($($constant:ty $(as $float:ty)?),*) => {$(
        impl<First> Beside<First> for $constant {}

        impl Scalar for $constant {
            type Value = NoTangent;

            #[inline(always)]
            fn scalar_value(&self) -> NoTangent {
                NoTangent
            }

            #[inline(always)]
            fn scalar_operand(&self) -> f64 {
                0.0 $(+ *self as $float)?
            }
        }
    )*};
}

constant_scalar!(i8, i16, i32 as f64, i64, i128, isize, u8, u16, u32, u64, u128, usize, bool, ());

/// A number itself, given it or a reference to it.
pub trait Number {
    type Owned;

    fn number_value(self) -> Self::Owned;
}

macro_rules! number {
    ($($number:ty),*) => {$(
        impl Number for $number {
            type Owned = Self;

            #[inline(always)]
            fn number_value(self) -> Self {
                self
            }
        }
    )*};
}

number!(f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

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

impl<S: Scalar> Scalar for &S {
    type Value = S::Value;

    #[inline(always)]
    fn scalar_value(&self) -> S::Value {
        S::scalar_value(self)
    }

    #[inline(always)]
    fn scalar_operand(&self) -> f64 {
        S::scalar_operand(self)
    }
}

/// Says that two float operands have one type, so that rustc infers a literal's as it does in the function.
pub trait Beside<First> {}

impl<First, S: Beside<First>> Beside<First> for &S {}

#[diagnostic::do_not_recommend]
impl<Op, A: Scalar<Value: ScalarRule<Op>>, B: Scalar + Beside<A>, C: Scalar> Rule<Op, B, C> for A {
    type Residual = <A::Value as ScalarRule<Op>>::Residual;

    #[inline(always)]
    fn residual_of(&self, b: &B, c: &C) -> Self::Residual {
        self.scalar_value().scalar_residual(b.scalar_operand(), c.scalar_operand())
    }
}

pub trait ScalarRule<Op> {
    type Residual: Pull;

    fn scalar_residual(self, b: f64, c: f64) -> Self::Residual;
}

impl<Op> ScalarRule<Op> for NoTangent {
    type Residual = Self;

    #[inline(always)]
    fn scalar_residual(self, _: f64, _: f64) -> Self {
        Self
    }
}

impl Pull for NoTangent {
    const IS_BUILT_IN: bool = true;
    type Seed = Self;
    type A = Self;
    type B = Self;
    type C = Self;

    #[inline(always)]
    fn pull<G: ZeroKind>(self, _: Self) -> (Self, Self, Self) {
        (Self, Self, Self)
    }
}

/// An operation's row in the macro's table of partial derivatives.
pub trait Slopes<T> {
    /// The partials that are not constants.
    type Stored: Copy;
    type Seed;

    fn slopes(a: T, b: T, c: T) -> Self::Stored;

    fn times<G: ZeroKind>(stored: Self::Stored, seed: Self::Seed) -> (T, T, T);
}

pub struct Partials<Op: Slopes<T>, T>(Op::Stored, PhantomData<Op>);

impl<Op: Slopes<T>, T> Clone for Partials<Op, T> {
    fn clone(&self) -> Self {
        Self(self.0, PhantomData)
    }
}

impl<Op: Slopes<T>, T: Real> ScalarRule<Op> for T {
    type Residual = Partials<Op, T>;

    #[inline(always)]
    fn scalar_residual(self, b: f64, c: f64) -> Partials<Op, T> {
        Partials(Op::slopes(self, real(b), real(c)), PhantomData)
    }
}

impl<Op: Slopes<T>, T> Pull for Partials<Op, T> {
    const IS_BUILT_IN: bool = true;
    type Seed = Op::Seed;
    type A = T;
    type B = T;
    type C = T;

    #[inline(always)]
    fn pull<G: ZeroKind>(self, seed: Op::Seed) -> (T, T, T) {
        Op::times::<G>(self.0, seed)
    }
}

/// One marker type for each operation, with its [`Slopes`].
#[allow(non_camel_case_types)]
pub mod op {
    use super::*;
    use crate::__private as rt;

    /// The methods of `f32` and `f64` that `Float` lacks, where a slope needs the result.
    trait Euclidean: Real {
        #[inline(always)]
        fn rem_euclid(self, divisor: Self) -> Self {
            let remainder = self % divisor;
            if remainder < Self::zero() { remainder + divisor.abs() } else { remainder }
        }
    }

    impl<T: Real> Euclidean for T {}

    autodiff_macros::float_rules!();

    #[derive(Default)]
    pub struct powi;

    impl<T: Real> Slopes<T> for powi {
        type Stored = T;
        type Seed = T;

        #[inline(always)]
        fn slopes(x: T, n: T, _: T) -> T {
            powi_slope(x, n.widened() as i32)
        }

        #[inline(always)]
        fn times<G: ZeroKind>(slope: T, seed: T) -> (T, T, T) {
            (G::scaled(slope, seed), T::zero(), T::zero())
        }
    }

    pub struct sin_cos;

    impl<T: Real> Slopes<T> for sin_cos {
        type Stored = (T, T);
        type Seed = (T, T);

        #[inline(always)]
        fn slopes(x: T, _: T, _: T) -> (T, T) {
            Float::sin_cos(x)
        }

        #[inline(always)]
        fn times<G: ZeroKind>((sine, cosine): (T, T), seed: (T, T)) -> (T, T, T) {
            (G::scaled(cosine, seed.0) - G::scaled(sine, seed.1), T::zero(), T::zero())
        }
    }
}
