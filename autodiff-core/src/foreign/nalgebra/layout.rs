//! The kernels that depend on a matrix being stored by columns: rearrangements and products.

use super::types::Element;
use crate::foreign::kernel::linear::{Input, Links, links};
#[cfg(feature = "alloc")]
use crate::foreign::kernel::product::Factor;
use crate::foreign::kernel::product::{Form, Multiply};
use crate::foreign::kernel::walk::{count, length};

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

links! {
    |x, y, link|
    Transpose => each_entry(y, |i, j, to| link(form(x.lengths).position(j, i), to));
    /// The operands' numbers, one after another, filling the result by rows.
    ByRows => for from in 0..count(x.lengths) {
        link(from, form(y).position((x.offset + from) / form(y).columns, (x.offset + from) % form(y).columns));
    };
    /// The part that starts here.
    Part(row: usize, column: usize) => each_entry(y, |i, j, to| link(form(x.lengths).position(row + i, column + j), to));
    Diagonal => (0..count(y)).for_each(|i| link(form(x.lengths).position(i, i), i));
    Trace => (0..form(x.lengths).rows).for_each(|i| link(form(x.lengths).position(i, i), 0));
    FromDiagonal => (0..count(x.lengths)).for_each(|i| link(i, form(y).position(i, i)));
    /// A float, on the whole diagonal.
    Scaling => (0..form(y).rows.min(form(y).columns)).for_each(|i| link(0, form(y).position(i, i)));
    /// The symmetric matrix that has this one's lower triangle, which is all that `cholesky` reads.
    Mirrored => each_entry(y, |i, j, to| link(form(y).position(i.max(j), i.min(j)), to));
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
