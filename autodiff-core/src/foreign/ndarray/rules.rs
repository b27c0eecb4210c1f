//! Which kernel each method and operator has.

use alloc::vec::Vec;
use core::ops::Index;

use autodiff_macros::rules;
use ndarray::linalg::Dot;
use ndarray::{Array, Array1, Array2, Array3, ArrayBase, ArrayView, ArrayView1, Axis, CowArray, Data, Dimension};
use ndarray::{
    IntoDimension, Ix1, Ix2, IxDyn, NdIndex, Order, RemoveAxis, ShapeArg, ShapeBuilder, ShapeError, SliceArg,
};
use ndarray::{StrideShape, ViewRepr};
use num_traits::FromPrimitive;

use super::layout::*;
use super::types::Kind;
use crate::__private::op;
use crate::Real;
use crate::foreign::kernel::linear::{Constant, Difference, Joined, Mean, Negation, Sum};
use crate::foreign::kernel::operand::Number;
use crate::foreign::kernel::pairwise::Pairwise;
use crate::foreign::kernel::product::Product;

macro_rules! elementwise {
    ($($binary:ident $kernel:ty),*; $($with_number:ident)*; $($unary:ident)*) => {
        operators! {
            $($binary(Kind, Kind) = $kernel; $binary(Kind, Number) = $kernel; $binary(Number, Kind) = $kernel;)*
            $($with_number(Kind, Number) = Pairwise<op::$with_number>;)*
            $($unary(Kind, ()) = Pairwise<op::$unary>;)*
            neg(Kind, ()) = Negation;
        }
    };
}

elementwise! {
    add Sum, sub Difference, mul Pairwise<op::mul>, div Pairwise<op::div>;
    powi powf;
    abs recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
}

fn order_of(shape: impl ShapeArg) -> Order {
    shape.into_shape_and_order().1.unwrap_or(Order::RowMajor)
}

rules! {
    #![kernels]
    impl<T: Real, S: Data<Elem = T>, D: Dimension> ArrayBase<S, D, T> {
        fn shape<'a>(&'a self) -> &'a [usize] { Constant }
        fn index<'a, I>(&'a self, entry: I) -> &'a T where I: NdIndex<D> + IntoDimension + Copy
        { Entry::<I::Dim>(entry.into_dimension()) }
        fn sum(&self) -> T { Sum }
        fn mean(&self) -> Option<T> where T: FromPrimitive { Mean }

        fn view<'a>(&'a self) -> ArrayView<'a, T, D> { Joined }
        fn into_owned(self) -> Array<T, D> { Joined }
        fn t<'a>(&'a self) -> ArrayView<'a, T, D> { ReversedAxes }
        fn reversed_axes(self) -> Self { ReversedAxes }
        fn permuted_axes<I: IntoDimension<Dim = D> + Clone>(self, #[constant] axes: I) -> Self
        { PermutedAxes(axes.clone().into_dimension().slice().to_vec()) }
        fn diag<'a>(&'a self) -> ArrayView1<'a, T> { Diagonal }
        fn slice<'a, I: SliceArg<D>>(&'a self, #[constant] parts: I) -> ArrayView<'a, T, I::OutDim> { Slice(parts.as_ref().to_vec()) }
        fn broadcast<'a, I: IntoDimension>(&'a self, #[constant] shape: I) -> Option<ArrayView<'a, T, I::Dim>> { Sum }
        fn insert_axis(self, #[constant] axis: Axis) -> ArrayBase<S, D::Larger, T> { Joined }
        fn into_dyn(self) -> ArrayBase<S, IxDyn, T> { Joined }
        fn into_dimensionality<E: Dimension>(self) -> Result<ArrayBase<S, E, T>, ShapeError> { Joined }
        fn into_shape_with_order<I: ShapeArg + Clone>(self, #[constant] shape: I) -> Result<ArrayBase<S, I::Dim, T>, ShapeError>
        { Reshape(order_of(shape.clone())) }
        fn to_shape<'a, I: ShapeArg + Clone>(&'a self, #[constant] shape: I) -> Result<CowArray<'a, T, I::Dim>, ShapeError>
        { Reshape(order_of(shape.clone())) }

        fn dot<S2: Data<Elem = T>, D2: Dimension>(&self, other: &ArrayBase<S2, D2, T>) -> <Self as Dot<ArrayBase<S2, D2, T>>>::Output
        where Self: Dot<ArrayBase<S2, D2, T>> { Product::<MatMul>(MatMul) }
    }

    impl<T: Real, S: Data<Elem = T>, D: RemoveAxis> ArrayBase<S, D, T> {
        fn sum_axis(&self, #[constant] axis: Axis) -> Array<T, D::Smaller> { SumAlong(axis) }
        fn mean_axis(&self, #[constant] axis: Axis) -> Option<Array<T, D::Smaller>> where T: FromPrimitive { MeanAlong(axis) }
        fn index_axis<'a>(&'a self, #[constant] axis: Axis, index: usize) -> ArrayView<'a, T, D::Smaller>
        { Select::<[usize; 1]>(axis, [index]) }
        fn select(&self, #[constant] axis: Axis, #[constant] indices: &[usize]) -> Array<T, D>
        { Select::<Vec<usize>>(axis, indices.to_vec()) }
    }

    impl<T: Real, S: Data<Elem = T>> ArrayBase<S, Ix2, T> {
        fn row<'a>(&'a self, index: usize) -> ArrayView1<'a, T> { Select::<[usize; 1]>(Axis(0), [index]) }
        fn column<'a>(&'a self, index: usize) -> ArrayView1<'a, T> { Select::<[usize; 1]>(Axis(1), [index]) }
    }

    impl<T: Real, D: Dimension> Array<T, D> {
        #[also(ones)]
        fn zeros<I: ShapeBuilder<Dim = D>>(#[constant] shape: I) -> Self { Constant }
        fn from_elem<I: ShapeBuilder<Dim = D>>(#[constant] shape: I, element: T) -> Self { Sum }
        fn from_shape_vec<I: Into<StrideShape<D>>>(#[constant] shape: I, elements: Vec<T>) -> Result<Self, ShapeError>
        { Strided(strides_of(&result)) }
    }

    impl<T: Real> Array1<T> {
        #[also(from)]
        fn from_vec(elements: Vec<T>) -> Self { Joined }
    }

    impl<T: Real> Array2<T> {
        fn eye(side: usize) -> Self { Constant }
        fn from_diag<S: Data<Elem = T>>(diagonal: &ArrayBase<S, Ix1, T>) -> Self { FromDiagonal }
        fn from_diag_elem(side: usize, element: T) -> Self { FromDiagonal }
    }

    impl<'a, T: Real, D: Dimension> ArrayBase<ViewRepr<&'a T>, D, T> {
        fn from_shape<I: Into<StrideShape<D>>>(#[constant] shape: I, elements: &'a [T]) -> Result<Self, ShapeError>
        { Strided(strides_of(&result)) }
    }

    impl<'a, T: Real> ArrayView1<'a, T> {
        fn from(elements: &'a [T]) -> Self { Joined }
    }
}

macro_rules! by_function {
    ($($array:ident $shape:ty, ($($index:ident),*))*) => {
        rules! {$(
            #[only_copies]
            impl<T: Real> $array<T> {
                fn from_shape_fn(shape: $shape, element: impl Fn($shape) -> T) -> Self {
                    let mut made = Self::zeros(shape);
                    for position in ndarray::indices(shape) {
                        let ($($index),*): $shape = position;
                        made[[$($index),*]] = element(position);
                    }
                    made
                }
            }
        )*}
    };
}

by_function! {
    Array1 usize, (i)
    Array2 (usize, usize), (i, j)
    Array3 (usize, usize, usize), (i, j, k)
}
