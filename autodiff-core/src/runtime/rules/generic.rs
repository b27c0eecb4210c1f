//! What a generic function asks of a type parameter that is not known to be a float: a [`Rule`] for `Op` on it and a `B`,
//! which gives an `R` and has the tangents that those types have.

use super::{Converts, Pull, Rule, Scalar, mode, op};
use crate::Differentiable;
use crate::runtime::{Fold, Number};

type D<T> = <T as Differentiable>::Tangent;
type Both<T> = (D<T>, D<T>);

macro_rules! operator {
    ($name:ident<$($param:ident),*>, $mode:ident, $second:ty, $($types:tt)*) => {
        pub trait $name<Op, $($param: Differentiable),*>: Differentiable + Rule<mode::$mode, Op, $second, (), $($types)*> {}

        impl<Op, A, $($param: Differentiable),*> $name<Op, $($param),*> for A
        where
            Self: Differentiable + Rule<mode::$mode, Op, $second, (), $($types)*>,
        {
        }
    };
}

operator!(ReverseOperator<B, R>, reverse, B, Output: Pull<Seed = D<R>, A = D<Self>, B = D<B>>);
operator!(ForwardOperator<B, R>, forward, B, A = D<Self>, B = D<B>, Output = D<R>);
operator!(
    HessianOperator<B, R>, hessian, B, A = D<Self>, B = D<B>,
    Output: Pull<Seed = D<R>, A = Both<Self>, B = Both<B>, C: Pair>
);

// The rules do not agree on the tangent of an operand that is missing.
operator!(ReverseUnary<R>, reverse, (), Output: Pull<Seed = D<R>, A = D<Self>>);
operator!(ForwardUnary<R>, forward, (), A = D<Self>, Output = D<R>);
operator!(HessianUnary<R>, hessian, (), A = D<Self>, Output: Pull<Seed = D<R>, A = Both<Self>, B: Pair, C: Pair>);

macro_rules! alias {
    ($name:ident<$($param:ident $(: $bound:path)?),*> = $($bounds:tt)*) => {
        pub trait $name<$($param $(: $bound)?),*>: $($bounds)* {}

        impl<This: $($bounds)*, $($param $(: $bound)?),*> $name<$($param),*> for This {}
    };
}

alias!(ReverseConversion<R: Differentiable> = Differentiable
    + Converts<mode::reverse, R, Output: Pull<Seed = D<R>, A = D<Self>>>);
alias!(ForwardConversion<R: Differentiable> = Differentiable
    + Converts<mode::forward, R, A = D<Self>, Output = D<R>>);
alias!(HessianConversion<R: Differentiable> = Differentiable
    + Converts<mode::hessian, R, A = D<Self>, Output: Pull<Seed = D<R>, A = Both<Self>, B: Pair, C: Pair>>);

// A built-in number's method, whose other operands are a `B` and a `C`.
alias!(ReverseMethod<Op, B, C> = Differentiable
    + Rule<mode::reverse, Op, B, C, Output: Pull<Seed = D<Self>, A = D<Self>, B = D<Self>, C = D<Self>>>);
alias!(ForwardMethod<Op, B, C> = Differentiable
    + Rule<mode::forward, Op, B, C, A = D<Self>, B = D<Self>, C = D<Self>, Output = D<Self>>);
alias!(HessianMethod<Op, B, C> = Differentiable + Rule<
    mode::hessian, Op, B, C, A = D<Self>, B = D<Self>, C = D<Self>,
    Output: Pull<Seed = D<Self>, A = Both<Self>, B = Both<Self>, C = Both<Self>>,
>);

// A built-in number's steps are taken to have slope zero. These make one that comes from some other bound ambiguous.
pub trait LacksRareSteps: Sized {
    fn round_ties_even(self) {}
    fn div_euclid(self) {}
}

pub trait LacksRounding: LacksRareSteps {
    fn floor(self) {}
    fn ceil(self) {}
    fn round(self) {}
    fn trunc(self) {}
}

impl<T> LacksRareSteps for T {}
impl<T> LacksRounding for T {}

/// For each mode, a trait of `num-traits` with the rules of its methods.
macro_rules! methods {
    ($reverse:ident $forward:ident $hessian:ident: $($rest:tt)*) => {
        methods!($reverse ReverseMethod, $($rest)*);
        methods!($forward ForwardMethod, $($rest)*);
        methods!($hessian HessianMethod, $($rest)*);
    };
    ($name:ident $rule:ident, $owner:path, $lacks:ident; $($b:ty, $c:ty: $($op:ident)*;)*) => {
        alias!($name<> = $owner + Scalar + $lacks $($(+ $rule<op::$op, $b, $c>)*)*);
    };
}

methods! {
    ReverseSigned ForwardSigned HessianSigned: num_traits::Signed, LacksRounding;
    (), (): abs;
}

methods! {
    ReverseFloatCore ForwardFloatCore HessianFloatCore: num_traits::float::FloatCore, LacksRareSteps;
    (), (): abs fract recip to_degrees to_radians;
    Self, (): max min;
    i32, (): powi;
    Self, Self: clamp;
}

methods! {
    ReverseRealNumber ForwardRealNumber HessianRealNumber: num_traits::real::Real, LacksRareSteps;
    (), (): abs fract recip to_degrees to_radians sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10;
    (), (): sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh;
    Self, (): max min powf log hypot atan2 abs_sub;
    i32, (): powi;
    Self, Self: mul_add;
}

// A loop may be specialized for a `Number`, and has to recognize its tangent then too.
alias!(Summable<> = Fold + Number<Owned = Self> + 'static + Differentiable<Tangent: Number<Owned = D<Self>> + 'static>);

/// An adjoint in second order, with that of its tangent.
pub trait Pair {
    type Half;

    fn halves(self) -> (Self::Half, Self::Half);
}

impl<T> Pair for (T, T) {
    type Half = T;

    #[inline(always)]
    fn halves(self) -> Self {
        self
    }
}
