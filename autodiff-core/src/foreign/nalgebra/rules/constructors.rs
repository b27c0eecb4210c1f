//! Making matrices, and writing whole rows and columns.

use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, OMatrix, RowSVector, SMatrix, SVector, Storage, Vector};

use crate::Real;
use crate::foreign::kernel::linear::{Joined, Sum};
use crate::foreign::nalgebra::layout::{ByRows, FromDiagonal, Scaling};
use crate::foreign::nalgebra::types::Element;

macro_rules! by_entries {
    ($($rows:literal $columns:literal ($($entry:ident)*))*) => {
        rules! {
            #![kernels]
            $(impl<T: Element> SMatrix<T, $rows, $columns> {
                fn new($($entry: T),*) -> Self { ByRows }
            })*
        }
    };
}

by_entries! {
    1 1 (a) 2 1 (a b) 3 1 (a b c) 4 1 (a b c d) 5 1 (a b c d e) 6 1 (a b c d e f)
    1 2 (a b) 2 2 (a b c d) 3 2 (a b c d e f) 4 2 (a b c d e f g h)
    1 3 (a b c) 2 3 (a b c d e f) 3 3 (a b c d e f g h i) 4 3 (a b c d e f g h i j k l)
    1 4 (a b c d) 2 4 (a b c d e f g h) 3 4 (a b c d e f g h i j k l) 4 4 (a b c d e f g h i j k l m n o p)
}

rules! {
    #![kernels]
    impl<T: Element, const R: usize, const C: usize> SMatrix<T, R, C> {
        #[also(repeat)]
        fn from_element(element: T) -> Self { Sum }
        fn from_diagonal_element(element: T) -> Self { Scaling }
        fn from_row_slice(entries: &[T]) -> Self { ByRows }
        fn from_column_slice(entries: &[T]) -> Self { Joined }
    }

    impl<T: Element, const D: usize> SVector<T, D> {
        fn from(entries: [T; D]) -> Self { Joined }
    }

    impl<T: Element, D: Dim> OMatrix<T, D, D> where DefaultAllocator: Allocator<D, D> {
        fn from_diagonal<S: Storage<T, D>>(diagonal: &Vector<T, D, S>) -> Self { FromDiagonal }
    }
}

/// The rules that go entry by entry. Each `$side` is an argument that gives a size at run time.
macro_rules! by_loops {
    ([$($generics:tt)*] $matrix:ty, $column:ty, $row:ty, ($($side:ident),*)) => {
        rules! {
            #[only_copies]
            impl<T: Real, $($generics)*> $matrix {
                fn from_fn($($side: usize,)* entry: impl Fn(usize, usize) -> T) -> Self {
                    let mut made = Self::zeros($($side),*);
                    let height = made.nrows();
                    for index in 0..made.len() {
                        made[index] = entry(index % height, index / height);
                    }
                    made
                }
                fn set_column(&mut self, j: usize, column: &$column) {
                    assert!(column.len() == self.nrows() && j < self.ncols(), "the column does not fit");
                    for i in 0..column.len() {
                        self[(i, j)] = column[i];
                    }
                }
                fn set_row(&mut self, i: usize, row: &$row) {
                    assert!(row.len() == self.ncols() && i < self.nrows(), "the row does not fit");
                    for j in 0..row.len() {
                        self[(i, j)] = row[j];
                    }
                }
            }
        }
    };
}

by_loops!([const R: usize, const C: usize] SMatrix<T, R, C>, SVector<T, R>, RowSVector<T, C>, ());

// Second derivatives by a slice need the heap.
#[cfg(feature = "alloc")]
rules! {
    #[only_copies]
    impl<T: Real, const R: usize, const C: usize> SMatrix<T, R, C> {
        fn from_columns(columns: &[SVector<T, R>]) -> Self {
            assert!(columns.len() == C, "the number of columns is wrong");
            Self::from_fn(|i, j| columns[j][i])
        }
    }
}

#[cfg(feature = "alloc")]
pub use self::dynamic::*;

#[cfg(feature = "alloc")]
mod dynamic {
    use alloc::vec::Vec;

    use nalgebra::{DMatrix, DVector, RowDVector};

    use super::*;
    use crate::foreign::kernel::linear::Constant;

    rules! {
        #![kernels]
        impl<T: Element> DMatrix<T> {
            #[also(identity)]
            fn zeros(rows: usize, columns: usize) -> Self { Constant }
            #[also(repeat)]
            fn from_element(rows: usize, columns: usize, element: T) -> Self { Sum }
            fn from_diagonal_element(rows: usize, columns: usize, element: T) -> Self { Scaling }
            fn from_row_slice(rows: usize, columns: usize, entries: &[T]) -> Self { ByRows }
            fn from_column_slice(rows: usize, columns: usize, entries: &[T]) -> Self { Joined }
            fn from_vec(rows: usize, columns: usize, entries: Vec<T>) -> Self { Joined }
        }

        impl<T: Element> DVector<T> {
            fn zeros(rows: usize) -> Self { Constant }
            #[also(repeat)]
            fn from_element(rows: usize, element: T) -> Self { Sum }
            #[also(from_row_slice)]
            fn from_column_slice(entries: &[T]) -> Self { Joined }
            #[also(from)]
            fn from_vec(entries: Vec<T>) -> Self { Joined }
        }

        impl<T: Element> RowDVector<T> {
            #[also(from_column_slice)]
            fn from_row_slice(entries: &[T]) -> Self { Joined }
        }
    }

    by_loops!([] DMatrix<T>, DVector<T>, RowDVector<T>, (rows, columns));

    rules! {
        #[only_copies]
        impl<T: Real> DVector<T> {
            fn from_fn(rows: usize, entry: impl Fn(usize, usize) -> T) -> Self {
                let mut made = Self::zeros(rows);
                for i in 0..rows {
                    made[i] = entry(i, 0);
                }
                made
            }
        }
    }
}
