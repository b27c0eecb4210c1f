//! How a kernel sees values and their tangents, and the impls for the standard types.

use core::slice;

use super::Tensor;
use crate::{Differentiable, NoTangent, Real, Tangent};

/// A tangent or a gradient, whose floats are in the order that [`Tensor`] describes.
pub trait Numbers<T>: 'static {
    type Owned: Numbers<T>;

    fn numbers(&self) -> impl AsRef<[T]>;

    fn numbers_mut(&mut self) -> impl AsMut<[T]>;

    fn owned(&self) -> Self::Owned;
}

pub type Owned<T, G> = <G as Numbers<T>>::Owned;

/// A shape, which takes no space where the type fixes it.
pub trait Lengths {
    fn lengths(&self) -> impl AsRef<[usize]>;
}

/// An argument of an operation. No associated type names a lifetime, so what is kept of a view borrows nothing.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Self}`, which has no rules",
    note = "use an owned value or a shared view of `f32` or `f64`, or wrap the expression in `detach(..)`"
)]
pub trait Operand<T> {
    type Gradient: Numbers<T> + ?Sized;
    type Shape: Lengths;
    /// Its row or column in the table of operators.
    type Kind;

    fn operand_shape(&self) -> Self::Shape;

    fn copied(&self) -> Owned<T, Self::Gradient>;
}

/// A tangent that knows its shape.
pub trait Whole<T>: Tangent + Numbers<T, Owned = Self> + Operand<T, Gradient = Self> {}

impl<T, Y: Tangent + Numbers<T, Owned = Y> + Operand<T, Gradient = Y>> Whole<T> for Y {}

/// The result of an operation.
pub trait Outcome<T> {
    type Tangent: Whole<T>;

    fn zeros(&self) -> Self::Tangent;

    fn value(&self) -> Self::Tangent;
}

impl<T, Y: Whole<T>, A: Operand<T, Gradient = Y> + Differentiable<Tangent = Y>> Outcome<T> for A {
    type Tangent = Y;

    #[inline(always)]
    fn zeros(&self) -> Y {
        self.zero_tangent()
    }

    #[inline(always)]
    fn value(&self) -> Y {
        self.copied()
    }
}

/// A shape and numbers on loan, which a [`Tensor`] can point into.
pub struct Lent<L, N>(pub L, pub Option<N>);

impl<L: AsRef<[usize]>, N> Lent<L, N> {
    #[inline(always)]
    pub fn tensor<T>(&self) -> Tensor<'_, T>
    where
        N: AsRef<[T]>,
    {
        Tensor { lengths: self.0.as_ref(), numbers: self.1.as_ref().map_or(&[], N::as_ref) }
    }
}

/// A slice that may be missing.
struct OrEmpty<S>(Option<S>);

impl<E, S: AsRef<[E]>> AsRef<[E]> for OrEmpty<S> {
    #[inline(always)]
    fn as_ref(&self) -> &[E] {
        self.0.as_ref().map_or(&[], S::as_ref)
    }
}

impl<E, S: AsMut<[E]>> AsMut<[E]> for OrEmpty<S> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [E] {
        self.0.as_mut().map_or(&mut [], S::as_mut)
    }
}

/// `|this| numbers, numbers_mut` for a type that is its own copy.
macro_rules! numbers {
    ($([$($generics:tt)*] $type:ty as $float:ty, |$this:ident| $shared:expr, $exclusive:expr;)*) => {$(
        impl<$($generics)*> $crate::foreign::kernel::operand::Numbers<$float> for $type {
            type Owned = Self;

            #[inline(always)]
            fn numbers(&self) -> impl AsRef<[$float]> {
                let $this = self;
                $shared
            }

            #[inline(always)]
            fn numbers_mut(&mut self) -> impl AsMut<[$float]> {
                let $this = self;
                $exclusive
            }

            #[inline(always)]
            fn owned(&self) -> Self {
                Clone::clone(self)
            }
        }
    )*};
}
pub(crate) use numbers;

/// `Type as Float => Gradient, Kind, Shape, |this| shape, copy`
macro_rules! operands {
    ($(
        [$($generics:tt)*] $type:ty as $float:ty $(where [$($bounds:tt)*])? => $gradient:ty, $kind:ty, $shape:ty,
        |$this:pat_param| $measured:expr, $copied:expr;
    )*) => {$(
        impl<$($generics)*> $crate::foreign::kernel::operand::Operand<$float> for $type $(where $($bounds)*)? {
            type Gradient = $gradient;
            type Shape = $shape;
            type Kind = $kind;

            #[inline(always)]
            #[allow(unused_variables)]
            fn operand_shape(&self) -> $shape {
                let $this = self;
                $measured
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn copied(&self) -> $crate::foreign::kernel::operand::Owned<$float, $gradient> {
                let $this = self;
                $copied
            }
        }
    )*};
}
pub(crate) use operands;

/// The kind of a float.
pub enum Number {}

/// The shape of `N` numbers in a row.
pub struct Row<const N: usize>;

impl<const N: usize> Lengths for Row<N> {
    #[inline(always)]
    fn lengths(&self) -> impl AsRef<[usize]> {
        [N]
    }
}

impl<const RANK: usize> Lengths for [usize; RANK] {
    #[inline(always)]
    fn lengths(&self) -> impl AsRef<[usize]> {
        *self
    }
}

impl<S: Lengths> Lengths for Option<S> {
    #[inline(always)]
    fn lengths(&self) -> impl AsRef<[usize]> {
        OrEmpty(self.as_ref().map(S::lengths))
    }
}

impl<T: Real> Numbers<T> for [T] {
    /// Only linear operations take a slice, and they copy nothing.
    type Owned = NoTangent;

    #[inline(always)]
    fn numbers(&self) -> impl AsRef<[T]> {
        self
    }

    #[inline(always)]
    fn numbers_mut(&mut self) -> impl AsMut<[T]> {
        self
    }

    fn owned(&self) -> NoTangent {
        NoTangent
    }
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        numbers!([] $float as $float, |x| slice::from_ref(x), slice::from_mut(x););

        // The exponent of `powi`, and the missing operand of a unary operator, are numbers whose gradient is dropped.
        operands! {
            [] $float as $float => $float, Number, [usize; 0], |x| [], *x;
            [] i32 as $float => $float, Number, [usize; 0], |n| [], *n as $float;
            [] () as $float => $float, (), [usize; 0], |()| [], 0.0;
        }
    )*};
}

floats!(f32, f64);

numbers! {
    [T] NoTangent as T, |_none| [], [];
    [T] (NoTangent, NoTangent) as T, |_none| [], [];
    [T] (NoTangent, NoTangent, NoTangent) as T, |_none| [], [];
    [T: Real, const N: usize] [T; N] as T, |items| items, items;
    [T: Real, const M: usize, const N: usize] [[T; M]; N] as T, |rows| rows.as_flattened(), rows.as_flattened_mut();
    [T, Y: Whole<T>] Option<Y> as T, |y| OrEmpty(y.as_ref().map(Y::numbers)), OrEmpty(y.as_mut().map(Y::numbers_mut));
    [T, Y: Whole<T>] Result<Y, NoTangent> as T,
    |y| OrEmpty(y.as_ref().ok().map(Y::numbers)), OrEmpty(y.as_mut().ok().map(Y::numbers_mut));
}

operands! {
    [T] NoTangent as T => NoTangent, (), Row<0>, |_| Row, NoTangent;
    [T] usize as T => NoTangent, (), Row<0>, |_| Row, NoTangent;
    [T] (NoTangent, NoTangent) as T => Self, (), Row<0>, |none| Row, *none;
    [T] (usize, usize) as T => (NoTangent, NoTangent), (), Row<0>, |_| Row, Default::default();
    [T] (usize, usize, usize) as T => (NoTangent, NoTangent, NoTangent), (), Row<0>, |_| Row, Default::default();
    [T: Real] [T] as T => [T], (), [usize; 1], |items| [items.len()], NoTangent;
    [T: Real, const N: usize] [T; N] as T => [T], (), Row<N>, |_| Row, NoTangent;
    [T: Real, const M: usize, const N: usize] [[T; M]; N] as T => Self, (), [usize; 2],
    |rows| [N, M], *rows;
    [T, A: Operand<T> + ?Sized] &A as T => A::Gradient, A::Kind, A::Shape, |a| A::operand_shape(a), A::copied(a);
    [T, Y: Whole<T>, A: Operand<T, Gradient = Y>] Option<A> as T => Option<Y>, (), Option<A::Shape>,
    |a| a.as_ref().map(A::operand_shape), a.as_ref().map(A::copied);
    [T, Y: Whole<T>, A: Operand<T, Gradient = Y>, E] Result<A, E> as T => Result<Y, NoTangent>, (), Option<A::Shape>,
    |a| a.as_ref().ok().map(A::operand_shape), a.as_ref().map(A::copied).map_err(|_| NoTangent);
}

#[cfg(feature = "alloc")]
operands!([T: Real] alloc::vec::Vec<T> as T => [T], (), [usize; 1], |items| [items.len()], NoTangent;);
