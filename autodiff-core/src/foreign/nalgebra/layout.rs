//! The kernels that depend on a matrix being stored by columns: rearrangements and products.

use super::types::Element;
use crate::foreign::dense::linear::links;
#[cfg(feature = "alloc")]
use crate::foreign::dense::product::Factor;
use crate::foreign::dense::product::{Form, Multiply};
use crate::foreign::dense::walk::{count, length};

#[inline(always)]
pub fn form(lengths: &[usize]) -> Form {
    Form { rows: length(lengths, 0), columns: length(lengths, 1), is_by_columns: true }
}

/// Visits each row and column, with the position.
#[inline(always)]
pub fn each_entry(lengths: &[usize], mut visit: impl FnMut(usize, usize, usize)) {
    let form = form(lengths);
    for column in 0..form.columns {
        (0..form.rows).for_each(|row| visit(row, column, form.position(row, column)));
    }
}

pub struct Transpose;

/// The operands' numbers, one after another, filling the result by rows.
pub struct ByRows;

/// The part that starts at this row and column.
pub struct Part(pub usize, pub usize);

pub struct Diagonal;

pub struct Trace;

pub struct FromDiagonal;

/// A float, on the whole diagonal.
pub struct Scaling;

/// The symmetric matrix that has this one's lower triangle, which is all that `cholesky` reads.
pub struct Mirrored;

links! {
    Transpose: |_, x, y, link| each_entry(y, |i, j, to| link(form(x.lengths).position(j, i), to));
    ByRows: |_, x, y, link| for from in 0..count(x.lengths) {
        link(from, form(y).position((x.offset + from) / form(y).columns, (x.offset + from) % form(y).columns));
    };
    Part: |Part(row, column), x, y, link| each_entry(y, |i, j, to| link(form(x.lengths).position(row + i, column + j), to));
    Diagonal: |_, x, y, link| (0..count(y)).for_each(|i| link(form(x.lengths).position(i, i), i));
    Trace: |_, x, y, link| (0..form(x.lengths).rows).for_each(|i| link(form(x.lengths).position(i, i), 0));
    FromDiagonal: |_, x, y, link| (0..count(x.lengths)).for_each(|i| link(i, form(y).position(i, i)));
    Scaling: |_, x, y, link| (0..form(y).rows.min(form(y).columns)).for_each(|i| link(0, form(y).position(i, i)));
    Mirrored: |_, x, y, link| each_entry(y, |i, j, to| link(form(y).position(i.max(j), i.min(j)), to));
}

/// `a * b`, or `aᵀ * b`.
#[derive(Default)]
pub struct Gemm<const TRANSPOSES: bool>;

impl<T: Element, const TRANSPOSES: bool> Multiply<T> for Gemm<TRANSPOSES> {
    #[inline(always)]
    fn forms([a, b]: [&[usize]; 2]) -> [Form; 3] {
        let (a, b) = (if TRANSPOSES { form(a).transposed() } else { form(a) }, form(b));
        [a, b, Form { rows: a.rows, ..b }]
    }

    /// By columns, `sum` is the transpose.
    #[cfg(feature = "alloc")]
    fn add_large_product(sum: &mut [T], scale: T, (a, form): Factor<'_, T>, b: Factor<'_, T>) {
        use nalgebra::{DMatrixView, DMatrixViewMut, Dyn, MatrixView};

        // Where the columns of its left factor have gaps, `gemm` may go out of bounds.
        let copy = b.1.is_by_columns.then(|| DMatrixView::from_slice(b.0, b.1.rows, b.1.columns).transpose());
        let left = DMatrixView::from_slice(copy.as_ref().map_or(b.0, |copy| copy.as_slice()), b.1.columns, b.1.rows);
        let (rows, columns, (down, across)) = (Dyn(form.columns), Dyn(form.rows), form.transposed().strides());
        let right = MatrixView::from_slice_with_strides_generic(a, rows, columns, Dyn(down), Dyn(across));
        DMatrixViewMut::from_slice(sum, b.1.columns, form.rows).gemm(scale, &left, &right, T::one());
    }
}
