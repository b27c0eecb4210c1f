//! Matrices, their shared views and their decompositions. A mutable view has no tangent, since it hides a write.

use core::fmt::Debug;

use nalgebra::allocator::Allocator;
use nalgebra::{ArrayStorage, Cholesky, Const, DefaultAllocator, Dim, DimMin, IsContiguous, LU, Matrix, OMatrix};
use nalgebra::{RawStorage, RawStorageMut, SMatrix, Storage, ViewStorage};

use super::{Element, kind};
use crate::__private::{ByValue, Holder, HolderMut, Lend, Mappable, Outline, Row, Sequence, summable};
use crate::Real;
use crate::foreign::kernel::operand::{Lengths, numbers, operands};
use crate::foreign::kernel::operator::FromLengths;
use crate::foreign::kernel::tangent::{ByView, Entry, ViewOfCopy};

/// The numbers of rows and columns.
#[derive(Clone, Copy)]
pub struct Sides<R, C>(pub R, pub C);

impl<const R: usize, const C: usize> Default for Sides<Const<R>, Const<C>> {
    #[inline(always)]
    fn default() -> Self {
        Self(Const, Const)
    }
}

impl<R: Dim, C: Dim> Lengths for Sides<R, C> {
    #[inline(always)]
    fn lengths(&self) -> impl AsRef<[usize]> {
        [self.1.value(), self.0.value()]
    }
}

#[inline(always)]
fn sides<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> Sides<R, C> {
    let (rows, columns) = matrix.shape_generic();
    Sides(rows, columns)
}

/// Storage that owns its elements. Having no parameters, it lets rustc see that a view's storage is not one.
pub trait Owner {}

impl<T, const R: usize, const C: usize> Owner for ArrayStorage<T, R, C> {}

#[cfg(feature = "alloc")]
impl<T, R: Dim, C: Dim> Owner for nalgebra::VecStorage<T, R, C> {}

pub trait Owning<T, R: Dim, C: Dim>: Owner + RawStorageMut<T, R, C> + IsContiguous + Clone + Debug + 'static {
    const COUNT: Option<usize>;

    type Of<G: Row>: RawStorageMut<G, R, C> + Row;

    fn generated(sides: Sides<R, C>, element: impl FnMut(usize) -> T) -> Self;

    fn repeated<G: Row>(sides: Sides<R, C>, element: &G) -> Self::Of<G>;
}

impl<T: Entry, const R: usize, const C: usize> Owning<T, Const<R>, Const<C>> for ArrayStorage<T, R, C> {
    const COUNT: Option<usize> = Some(R * C);

    type Of<G: Row> = ArrayStorage<G, R, C>;

    #[inline(always)]
    fn generated(_: Sides<Const<R>, Const<C>>, mut element: impl FnMut(usize) -> T) -> Self {
        Self(core::array::from_fn(|column| core::array::from_fn(|row| element(column * R + row))))
    }

    #[inline(always)]
    fn repeated<G: Row>(_: Sides<Const<R>, Const<C>>, element: &G) -> Self::Of<G> {
        ArrayStorage(core::array::from_fn(|_| core::array::from_fn(|_| element.clone())))
    }
}

#[cfg(feature = "alloc")]
macro_rules! on_the_heap {
    ($([$($generics:tt)*] $R:ty, $C:ty;)*) => {$(
        impl<T: Entry, $($generics)*> Owning<T, $R, $C> for nalgebra::VecStorage<T, $R, $C> {
            const COUNT: Option<usize> = None;

            type Of<G: Row> = nalgebra::VecStorage<G, $R, $C>;

            #[inline]
            fn generated(Sides(rows, columns): Sides<$R, $C>, element: impl FnMut(usize) -> T) -> Self {
                Self::new(rows, columns, (0..rows.value() * columns.value()).map(element).collect())
            }

            #[inline]
            fn repeated<G: Row>(Sides(rows, columns): Sides<$R, $C>, element: &G) -> Self::Of<G> {
                nalgebra::VecStorage::new(rows, columns, alloc::vec![element.clone(); rows.value() * columns.value()])
            }
        }
    )*};
}

#[cfg(feature = "alloc")]
on_the_heap! {
    [C: Dim] nalgebra::Dyn, C;
    [const R: usize] Const<R>, nalgebra::Dyn;
}

type Borrowed<'a, T, R, C, RS, CS> = Matrix<T, R, C, ViewStorage<'a, T, R, C, RS, CS>>;

numbers!([T: Entry, R: Dim, C: Dim, S: Owning<T, R, C>] Matrix<T, R, C, S> as T, |m| m.as_slice(), m.as_mut_slice(););

operands! {
    [T: Entry, R: Dim, C: Dim, S: Owner + Owning<T, R, C>] Matrix<T, R, C, S> as T
    => Self, kind::Matrix, Sides<R, C>, |m| sides(m), m.clone();

    [T: Real, R: Dim, C: Dim, RS: Dim, CS: Dim] Borrowed<'_, T, R, C, RS, CS> as T
    where [DefaultAllocator: Allocator<R, C, Buffer<T>: Owning<T, R, C>>]
    => OMatrix<T, R, C>, kind::Matrix, Sides<R, C>, |view| sides(view), view.clone_owned();

    // A decomposition's tangent is that of the matrix, and its numbers are the packed factors.
    [T: Element, D: Dim] Cholesky<T, D> as T
    where [DefaultAllocator: Allocator<D, D, Buffer<T>: Owning<T, D, D>>]
    => OMatrix<T, D, D>, (), Sides<D, D>, |factors| sides(factors.l_dirty()), factors.l_dirty().clone();

    [T: Element, D: DimMin<D, Output = D>] LU<T, D, D> as T
    where [DefaultAllocator: Allocator<D, D, Buffer<T>: Owning<T, D, D>> + Allocator<D>]
    => OMatrix<T, D, D>, (), Sides<D, D>, |factors| sides(factors.lu_internal()), factors.lu_internal().clone();
}

own_tensor_tangent! {
    [T: Entry, R: Dim, C: Dim, S: Owner + Owning<T, R, C>] Matrix<T, R, C, S>, count = S::COUNT,
    Shape = Sides<R, C>, |sides, fill| Self::from_data(S::generated(*sides, |_| fill)),
    Rows<G> = Matrix<T::Rows<G>, R, C, S::Of<T::Rows<G>>>, |matrix, row| Matrix::from_data(S::repeated(sides(matrix), &row))
}

differentiable_as_copy! {
    [T: Real, R: Dim, C: Dim, RS: Dim, CS: Dim] Borrowed<'_, T, R, C, RS, CS>
    where [DefaultAllocator: Allocator<R, C, Buffer<T>: Owning<T, R, C>>] => OMatrix<T, R, C>, ByView<T>,
    |view| sides(view), |_| const { panic!("the numbers of a view cannot be updated; own them") };

    [T: Element, D: Dim] Cholesky<T, D>
    where [DefaultAllocator: Allocator<D, D, Buffer<T>: Owning<T, D, D>>] => OMatrix<T, D, D>, ByValue,
    |factors| sides(factors.l_dirty()), |_| const { panic!("a decomposition cannot be updated; keep the matrix") };

    [T: Element, D: DimMin<D, Output = D>] LU<T, D, D>
    where [DefaultAllocator: Allocator<D, D, Buffer<T>: Owning<T, D, D>> + Allocator<D>] => OMatrix<T, D, D>, ByValue,
    |factors| sides(factors.lu_internal()), |_| const { panic!("a decomposition cannot be updated; keep the matrix") };
}

impl<'a, T: Real, R: Dim, C: Dim, S: Owning<T, R, C>> Lend<'a, Matrix<T, R, C, S>> for ViewOfCopy {
    type Lent = Borrowed<'a, T, R, C, S::RStride, S::CStride>;

    #[inline]
    fn lend(self, copy: &'a Matrix<T, R, C, S>) -> Self::Lent {
        copy.generic_view((0, 0), copy.shape_generic())
    }
}

impl<R: Dim, C: Dim> FromLengths for Sides<R, C> {
    #[inline(always)]
    fn from_lengths(_: usize, length: impl Fn(usize) -> usize) -> Self {
        let (rows, columns) =
            (R::try_to_usize().unwrap_or_else(|| length(0)), C::try_to_usize().unwrap_or_else(|| length(1)));
        Self(R::from_usize(rows), C::from_usize(columns))
    }
}

has_operators!([T: Real, R, C, S] Matrix<T, R, C, S>);

/// For `iter`, which goes by columns as a single index does.
impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Sequence for Matrix<T, R, C, S> {
    type Element = T;

    #[inline(always)]
    fn sequence_len(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn sequence_item(&self, index: usize) -> &T {
        &self[index]
    }
}

impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Holder for Matrix<T, R, C, S> {
    type Element = T;

    #[inline(always)]
    fn element_count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn element_at(&self, index: usize) -> &T {
        &self[index]
    }
}

impl<T: Entry, R: Dim, C: Dim, S: Owning<T, R, C>> HolderMut for Matrix<T, R, C, S> {
    #[inline(always)]
    fn element_at_mut(&mut self, index: usize) -> &mut T {
        &mut self.as_mut_slice()[index]
    }
}

impl<T: nalgebra::Scalar, R: Dim, C: Dim, S: Storage<T, R, C>> Mappable for Matrix<T, R, C, S> {
    type Outline = Sides<R, C>;
    type TangentOutline = Self::Outline;

    #[inline(always)]
    fn outline(&self) -> Sides<R, C> {
        sides(self)
    }

    #[inline(always)]
    fn tangent_outline(&self) -> Self::TangentOutline {
        self.outline()
    }
}

impl<T: nalgebra::Scalar, R: Dim, C: Dim> Outline<T> for Sides<R, C>
where
    DefaultAllocator: Allocator<R, C>,
{
    type Filled = OMatrix<T, R, C>;

    #[inline(always)]
    fn fill_with(self, mut element: impl FnMut(usize) -> T) -> OMatrix<T, R, C> {
        OMatrix::from_fn_generic(self.0, self.1, |row, column| element(column * self.0.value() + row))
    }
}

const fn with_diagonal<T: Real, const R: usize, const C: usize>(diagonal: T) -> SMatrix<T, R, C> {
    let (mut columns, mut index) = ([[T::EMPTY_SUM; R]; C], 0);
    while index < R && index < C {
        columns[index][index] = diagonal;
        index += 1;
    }
    SMatrix::from_array_storage(ArrayStorage(columns))
}

summable! {
    with_diagonal(T::EMPTY_SUM), with_diagonal(T::EMPTY_PRODUCT);
    [T: Real, const R: usize, const C: usize] for SMatrix<T, R, C>
}
