//! Inverses, determinants, decompositions and solves.

use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{Cholesky, DefaultAllocator, Dim, DimMin, LU, Matrix, OMatrix, Storage};

use crate::foreign::kernel::linear::Joined;
use crate::foreign::kernel::scalar::Scalar;
use crate::foreign::nalgebra::determinant::{Determinant, LnDeterminant, unfactored};
use crate::foreign::nalgebra::layout::Mirrored;
use crate::foreign::nalgebra::solve::{ByCholesky, ByLu, ByResult, ByTriangle, CholeskyFactor, Solve, Triangle};
use crate::foreign::nalgebra::types::Element;

type OfMatrix<T, D> = Determinant<OMatrix<T, D, D>>;

macro_rules! triangular {
    ($($name:ident $triangle:ident $is_transposed:literal)*) => {
        rules! {
            #![kernels]
            impl<T: Element, D: Dim, S: Storage<T, D, D>> Matrix<T, D, D, S> {$(
                fn $name<R: Dim, C: Dim, S2: Storage<T, R, C>>(&self, b: &Matrix<T, R, C, S2>) -> Option<OMatrix<T, R, C>>
                where DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D>
                { Solve::<ByTriangle>(ByTriangle(Triangle::$triangle, $is_transposed)) }
            )*}
        }
    };
}

triangular! {
    solve_lower_triangular Lower false solve_upper_triangular Upper false
    tr_solve_lower_triangular Lower true tr_solve_upper_triangular Upper true
}

rules! {
    #![kernels]
    impl<T: Element, D: DimMin<D, Output = D>, S: Storage<T, D, D>> Matrix<T, D, D, S>
    where DefaultAllocator: Allocator<D, D> + Allocator<D>
    {
        fn try_inverse(self) -> Option<OMatrix<T, D, D>> { Solve::<ByResult>(ByResult) }
        fn determinant(&self) -> T { Scalar::<OfMatrix<T, D>>(Determinant(self.clone_owned())) }
        fn cholesky(self) -> Option<Cholesky<T, D>> { Mirrored }
        fn lu(self) -> LU<T, D, D> { Joined }
    }

    impl<T: Element, D: DimMin<D, Output = D>> Cholesky<T, D> where DefaultAllocator: Allocator<D, D> + Allocator<D> {
        fn new(matrix: OMatrix<T, D, D>) -> Option<Self> { Mirrored }
        fn l(&self) -> OMatrix<T, D, D> { CholeskyFactor }
        fn unpack(self) -> OMatrix<T, D, D> { CholeskyFactor }
        fn inverse(&self) -> OMatrix<T, D, D> { Solve::<ByResult>(ByResult) }
        fn determinant(&self) -> T { Scalar::<OfMatrix<T, D>>(Determinant(self.l() * self.l().transpose())) }
        fn ln_determinant(&self) -> T { Scalar::<LnDeterminant<Cholesky<T, D>>>(LnDeterminant(self.clone())) }
        fn solve<R: Dim, C: Dim, S: Storage<T, R, C>>(&self, b: &Matrix<T, R, C, S>) -> OMatrix<T, R, C>
        where DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D> { Solve::<ByCholesky>(ByCholesky) }
    }

    impl<T: Element, D: DimMin<D, Output = D>> LU<T, D, D> where DefaultAllocator: Allocator<D, D> + Allocator<D> {
        fn try_inverse(&self) -> Option<OMatrix<T, D, D>> { Solve::<ByResult>(ByResult) }
        fn determinant(&self) -> T { Scalar::<OfMatrix<T, D>>(Determinant(unfactored(self))) }
        fn solve<R: Dim, C: Dim, S: Storage<T, R, C>>(&self, b: &Matrix<T, R, C, S>) -> Option<OMatrix<T, R, C>>
        where DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D>
        { Solve::<ByLu<D>>(ByLu(self.p().clone())) }
    }
}
