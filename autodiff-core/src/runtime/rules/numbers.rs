//! The rules of the built-in numbers. A float's residual is its partial derivatives, and an integer's is empty.

use core::marker::PhantomData;

use super::{Pull, Rule, Tangents, mode};
use crate::runtime::{Masked, ZeroKind};
use crate::{NoTangent, Real, Tangent};

/// A built-in number, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through an operation on `{Self}` that has no rule",
    note = "add `#[differentiable(..)]` to the `impl` that defines the operation"
)]
pub trait Scalar {
    type Value;

    fn scalar_value(&self) -> Self::Value;

    /// Exact for every operand that a float method takes.
    fn scalar_operand(&self) -> f64;
}

macro_rules! scalars {
    (|$this:pat_param| $value:expr, $Value:ty, $operand:expr; $($scalar:ty),*) => {$(
        #[allow(clippy::useless_conversion, clippy::let_unit_value, reason = "for one of the types")]
        impl Scalar for $scalar {
            type Value = $Value;

            #[inline(always)]
            fn scalar_value(&self) -> $Value {
                #[allow(unused_variables)]
                let $this = *self;
                $value
            }

            #[inline(always)]
            fn scalar_operand(&self) -> f64 {
                let $this = *self;
                $operand
            }
        }
    )*};
}

scalars!(|x| x, Self, x.into(); f32, f64);
scalars!(|n| NoTangent, NoTangent, n.into(); i32);
scalars!(|_| NoTangent, NoTangent, 0.0; i8, i16, i64, i128, isize, u8, u16, u32, u64, u128, usize, bool, ());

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

impl<N: Scalar> op::Steps for N {}

/// Says that two float operands have one type, so that rustc infers a literal's as it does in the function.
pub trait Beside<First> {}

impl<First, S: Beside<First>> Beside<First> for &S {}

macro_rules! beside {
    ($($float:ty),*; $($constant:ty),*) => {
        $(
            impl Beside<$float> for $float {}
            impl Beside<&$float> for $float {}
            impl Beside<&&$float> for $float {}
        )*
        $(impl<First> Beside<First> for $constant {})*
    };
}

beside!(f32, f64; i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, bool, ());

type Alike<'a, T> = Tangents<'a, T, T, T>;

#[diagnostic::do_not_recommend]
impl<Mode, Op, A: Scalar<Value: ScalarRule<Mode, Op>>, B: Scalar + Beside<A>, C: Scalar> Rule<Mode, Op, B, C> for A {
    type A = A::Value;
    type B = A::Value;
    type C = A::Value;
    type Output = <A::Value as ScalarRule<Mode, Op>>::Output;

    #[inline(always)]
    fn derivative_at(&self, b: &B, c: &C, dots: Alike<'_, A::Value>) -> Self::Output {
        self.scalar_value().scalar_derivative([b.scalar_operand(), c.scalar_operand()], dots)
    }
}

/// [`Rule`], once the references are gone.
pub trait ScalarRule<Mode, Op>: Sized {
    type Output;

    fn scalar_derivative(self, others: [f64; 2], dots: Alike<'_, Self>) -> Self::Output;
}

/// Entries of the form `mode, Op, Value => Output, |value, others, dots| derivative;`.
macro_rules! scalar_rules {
    ($([$($generics:tt)*] $mode:ty, $op:ty, $value:ty => $output:ty, |$($param:pat_param),*| $body:expr;)*) => {$(
        impl<$($generics)*> ScalarRule<$mode, $op> for $value {
            type Output = $output;

            #[inline(always)]
            fn scalar_derivative(self, others: [f64; 2], dots: Alike<'_, Self>) -> $output {
                let ($($param),*) = (self, others, dots);
                $body
            }
        }
    )*};
}

scalar_rules! {
    [Op] mode::reverse, Op, NoTangent => Empty<Self>, |_, _, _| Empty(PhantomData);
    [Op] mode::forward, Op, NoTangent => Self, |_, _, _| Self;
    [Op] mode::hessian, Op, NoTangent => Empty<(Self, Self)>, |_, _, _| Empty(PhantomData);

    [Op: Slopes<0>, T: Real] mode::reverse, Op, T => Partials<Op, T>, |a, others, _| Partials(Op::slopes(a, others, []));

    [Op: Slopes<0>, T: Real] mode::forward, Op, T => T, |a, others, dots| {
        let slopes = Op::slopes(a, others, []);
        let terms = |dot: Option<&T>| match dot {
            Some(dot) => Op::times::<Masked, T>(slopes, *dot),
            None => [T::neg_zero(); 3],
        };
        terms(dots.0)[0] + terms(dots.1)[1] + terms(dots.2)[2]
    };

    [Op: Slopes<0> + Slopes<1>, T: Real] mode::hessian, Op, T => SecondPartials<Op, T>, |a, others, dots| {
        let or_zero = |dot: Option<&T>| dot.copied().unwrap_or_default();
        let direction = [or_zero(dots.0), or_zero(dots.1), or_zero(dots.2)];
        SecondPartials(<Op as Slopes<1>>::slopes(a, others, [direction]), <Op as Slopes<0>>::slopes(a, others, []))
    };

    [Mode, T: Real + ScalarRule<Mode, op::sin> + ScalarRule<Mode, op::cos>] Mode, op::sin_cos, T
    => (<T as ScalarRule<Mode, op::sin>>::Output, <T as ScalarRule<Mode, op::cos>>::Output), |a, others, dots| (
        ScalarRule::<Mode, op::sin>::scalar_derivative(a, others, dots),
        ScalarRule::<Mode, op::cos>::scalar_derivative(a, others, dots),
    );
}

/// An operation's row in the macro's table of partial derivatives, differentiated along `DIRECTIONS` directions.
pub trait Slopes<const DIRECTIONS: usize> {
    /// The partials that are not constants.
    type Stored<T: Real>: Copy;

    fn slopes<T: Real>(first: T, others: [f64; 2], directions: [[T; 3]; DIRECTIONS]) -> Self::Stored<T>;

    fn times<G: ZeroKind, T: Real>(stored: Self::Stored<T>, seed: T) -> [T; 3];
}

pub struct Empty<Adjoint>(PhantomData<Adjoint>);

pub struct Partials<Op: Slopes<0>, T: Real>(Op::Stored<T>);

/// Mixed partials are symmetric, so an operand's adjoint comes from the tangent of its own partial.
pub struct SecondPartials<Op: Slopes<0> + Slopes<1>, T: Real>(
    <Op as Slopes<1>>::Stored<T>,
    <Op as Slopes<0>>::Stored<T>,
);

/// Entries of the form `Residual, Seed => Adjoint, |residual, seed| adjoints;`, where `G` is the kind of zeros.
macro_rules! residuals {
    ($([$($generics:tt)*] $residual:ty, $seed:ty => $adjoint:ty, |$($param:pat_param),*| $body:expr;)*) => {$(
        impl<$($generics)*> Pull for $residual {
            const IS_BUILT_IN: bool = true;
            type Seed = $seed;
            type A = $adjoint;
            type B = $adjoint;
            type C = $adjoint;

            #[inline(always)]
            fn pull<G: ZeroKind>(self, seed: $seed) -> ($adjoint, $adjoint, $adjoint) {
                let ($($param),*) = (self, seed);
                $body
            }
        }
    )*};
}

residuals! {
    [Adjoint: Default] Empty<Adjoint>, NoTangent => Adjoint, |_, _| Default::default();

    [Op: Slopes<0>, T: Real] Partials<Op, T>, T => T, |Partials(slopes), seed| {
        let [a, b, c] = Op::times::<G, T>(slopes, seed);
        (a, b, c)
    };

    [Op: Slopes<0> + Slopes<1>, T: Real] SecondPartials<Op, T>, T => (T, T), |SecondPartials(second, first), seed| {
        let [a, b, c] = <Op as Slopes<1>>::times::<G, T>(second, seed);
        let [d_a, d_b, d_c] = <Op as Slopes<0>>::times::<G, T>(first, seed);
        ((a, d_a), (b, d_b), (c, d_c))
    };

    // That of `sin_cos`, which has one operand.
    [D: Tangent, P: Pull<A = D, B = D, C = D>, Q: Pull<A = D>] (P, Q), (P::Seed, Q::Seed) => D, |(sine, cosine), seeds| {
        let mut adjoints = sine.pull::<G>(seeds.0);
        adjoints.0.accumulate(&cosine.pull::<G>(seeds.1).0);
        adjoints
    };
}

/// One marker type for each operation, with its [`Slopes`].
#[allow(non_camel_case_types, non_snake_case, unused_variables, clippy::all)]
pub mod op {
    use super::*;
    use crate::runtime::{self as rt, if_used, real};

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

    pub struct sin_cos;
    /// A call of either of the next two.
    pub struct convert;
    pub struct from;
    pub struct into;
}
