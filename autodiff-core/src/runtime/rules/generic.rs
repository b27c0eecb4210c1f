//! What a generic function asks of a type parameter that is bounded by an operator: a [`Rule`] for `Op` on it and a `B`,
//! which gives an `R` and has the tangents that those types have.

use super::{Pull, Rule, mode};
use crate::Differentiable;

type D<T> = <T as Differentiable>::Tangent;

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
    Output: Pull<Seed = D<R>, A = (D<Self>, D<Self>), B = (D<B>, D<B>), C: Pair>
);

// The rules do not agree on the tangent of an operand that is missing.
operator!(ReverseUnary<R>, reverse, (), Output: Pull<Seed = D<R>, A = D<Self>>);
operator!(ForwardUnary<R>, forward, (), A = D<Self>, Output = D<R>);
operator!(HessianUnary<R>, hessian, (), A = D<Self>, Output: Pull<Seed = D<R>, A = (D<Self>, D<Self>), B: Pair, C: Pair>);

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
