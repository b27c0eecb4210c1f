//! Arithmetic, reductions and views.

use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{DimEq, SameNumberOfRows, ShapeConstraint};
use nalgebra::{Const, DefaultAllocator, Dim, DimAdd, DimSum, Dyn, Matrix, Matrix3, MatrixView, OMatrix, OVector};
use nalgebra::{Storage, U1, U2, U3, Vector, Vector2, Vector3};

use crate::__private::op;
use crate::foreign::kernel::linear::{Constant, Difference, Joined, Mean, Negation, Pick, Sum};
use crate::foreign::kernel::operand::Number;
use crate::foreign::kernel::pairwise::Pairwise;
use crate::foreign::kernel::product::Product;
use crate::foreign::kernel::scalar::Scalar;
use crate::foreign::nalgebra::formulas::{Cross, CrossMatrix, Perp};
use crate::foreign::nalgebra::layout::{Diagonal, Gemm, Part, Trace, Transpose};
use crate::foreign::nalgebra::norms::{Norm, Normalize};
use crate::foreign::nalgebra::types::{Element, kind};

operators! {
    add(kind::Matrix, kind::Matrix) = Sum;
    sub(kind::Matrix, kind::Matrix) = Difference;
    neg(kind::Matrix, ()) = Negation;
    mul(kind::Matrix, kind::Matrix) = Product<Gemm<false>>;
    mul(kind::Matrix, Number) = Pairwise<op::mul>;
    mul(Number, kind::Matrix) = Pairwise<op::mul>;
    div(kind::Matrix, Number) = Pairwise<op::div>;
    abs(kind::Matrix, ()) = Pairwise<op::abs>;
}

/// The position of the first number that equals `extremum`.
fn position<'a, T: Element>(mut numbers: impl Iterator<Item = &'a T>, extremum: T) -> usize {
    numbers.position(|number| *number == extremum).unwrap_or(0)
}

rules! {
    #![kernels]
    impl<T: Element, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
        fn shape(&self) -> (usize, usize) { Constant }
        fn index<'a>(&'a self, entry: (usize, usize)) -> &'a T { Part(entry.0, entry.1) }
        fn sum(&self) -> T { Sum }
        fn mean(&self) -> T { Mean }
        #[also(min)]
        fn max(&self) -> T { Pick(position(self.iter(), result)) }
        #[also(magnitude)]
        fn norm(&self) -> T { Scalar::<Norm<false>>(Norm) }
        #[also(magnitude_squared)]
        fn norm_squared(&self) -> T { Scalar::<Norm<true>>(Norm) }
        fn dot<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(&self, other: &Matrix<T, R2, C2, S2>) -> T
        where ShapeConstraint: DimEq<R, R2> + DimEq<C, C2> { Pairwise::<op::mul>(op::mul) }

        fn transpose(&self) -> OMatrix<T, C, R> where DefaultAllocator: Allocator<C, R> { Transpose }
        fn row_sum(&self) -> OMatrix<T, U1, C> where DefaultAllocator: Allocator<U1, C> { Sum }
        fn row_mean(&self) -> OMatrix<T, U1, C> where DefaultAllocator: Allocator<U1, C> { Mean }
        fn column_sum(&self) -> OVector<T, R> where DefaultAllocator: Allocator<R> { Sum }
        fn column_mean(&self) -> OVector<T, R> where DefaultAllocator: Allocator<R> { Mean }
        fn tr_mul<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(&self, other: &Matrix<T, R2, C2, S2>) -> OMatrix<T, C, C2>
        where DefaultAllocator: Allocator<C, C2>, ShapeConstraint: SameNumberOfRows<R, R2> { Product::<Gemm<true>>(Gemm) }

        fn row<'a>(&'a self, i: usize) -> MatrixView<'a, T, U1, C, S::RStride, S::CStride> { Part(i, 0) }
        fn column<'a>(&'a self, j: usize) -> MatrixView<'a, T, R, U1, S::RStride, S::CStride> { Part(0, j) }
        fn rows<'a>(&'a self, i: usize, count: usize) -> MatrixView<'a, T, Dyn, C, S::RStride, S::CStride> { Part(i, 0) }
        fn columns<'a>(&'a self, j: usize, count: usize) -> MatrixView<'a, T, R, Dyn, S::RStride, S::CStride> { Part(0, j) }
        fn view<'a>(&'a self, start: (usize, usize), shape: (usize, usize))
        -> MatrixView<'a, T, Dyn, Dyn, S::RStride, S::CStride> { Part(start.0, start.1) }
        fn fixed_rows<'a, const N: usize>(&'a self, i: usize)
        -> MatrixView<'a, T, Const<N>, C, S::RStride, S::CStride> { Part(i, 0) }
        fn fixed_columns<'a, const N: usize>(&'a self, j: usize)
        -> MatrixView<'a, T, R, Const<N>, S::RStride, S::CStride> { Part(0, j) }
        fn fixed_view<'a, const M: usize, const N: usize>(&'a self, i: usize, j: usize)
        -> MatrixView<'a, T, Const<M>, Const<N>, S::RStride, S::CStride> { Part(i, j) }
    }

    impl<T: Element, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> where DefaultAllocator: Allocator<R, C> {
        fn clone_owned(&self) -> OMatrix<T, R, C> { Joined }
        fn into_owned(self) -> OMatrix<T, R, C> { Joined }
        fn add_scalar(&self, term: T) -> OMatrix<T, R, C> { Sum }
        fn scale(&self, factor: T) -> OMatrix<T, R, C> { Pairwise::<op::mul>(op::mul) }
        fn unscale(&self, divisor: T) -> OMatrix<T, R, C> { Pairwise::<op::div>(op::div) }
        fn normalize(&self) -> OMatrix<T, R, C> { Normalize }
        fn try_normalize(&self, least: T) -> Option<OMatrix<T, R, C>> { Normalize }
        fn component_mul<S2: Storage<T, R, C>>(&self, other: &Matrix<T, R, C, S2>) -> OMatrix<T, R, C> { Pairwise::<op::mul>(op::mul) }
        fn component_div<S2: Storage<T, R, C>>(&self, other: &Matrix<T, R, C, S2>) -> OMatrix<T, R, C> { Pairwise::<op::div>(op::div) }
    }

    impl<T: Element, D: Dim, S: Storage<T, D, D>> Matrix<T, D, D, S> {
        fn trace(&self) -> T { Trace }
        fn diagonal(&self) -> OVector<T, D> where DefaultAllocator: Allocator<D> { Diagonal }
    }

    impl<T: Element, D: DimAdd<U1>, S: Storage<T, D>> Vector<T, D, S> where DefaultAllocator: Allocator<DimSum<D, U1>> {
        fn to_homogeneous(&self) -> OVector<T, DimSum<D, U1>> { Joined }
    }

    impl<T: Element, S: Storage<T, U2>> Vector<T, U2, S> {
        fn perp<S2: Storage<T, U2>>(&self, other: &Vector<T, U2, S2>) -> T { Perp }
    }

    impl<T: Element, S: Storage<T, U3>> Vector<T, U3, S> {
        fn cross<S2: Storage<T, U3>>(&self, other: &Vector<T, U3, S2>) -> Vector3<T> { Cross }
        fn cross_matrix(&self) -> Matrix3<T> { CrossMatrix }
        fn xy(&self) -> Vector2<T> { Part(0, 0) }
    }

    impl<T: Element, S: Storage<T, Const<4>>> Vector<T, Const<4>, S> {
        fn xyz(&self) -> Vector3<T> { Part(0, 0) }
    }
}
