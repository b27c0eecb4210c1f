//! The kernels that depend on how `ndarray` numbers its axes: views, rearrangements and products.

use alloc::vec::Vec;

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2, Axis, Dimension, LayoutRef, Order, ShapeBuilder, SliceInfoElem};

use crate::__private::saved;
use crate::Real;
use crate::foreign::kernel::linear::{Input, Links, Sum, links};
use crate::foreign::kernel::product::{Factor, Form, Multiply};
use crate::foreign::kernel::walk::{count, length, stride, strided};

/// Links the result, in order, to a strided part of the operand. `strides` takes the result's axes from the first.
#[inline]
fn gather(result: &[usize], start: usize, strides: impl Fn(usize) -> isize, mut link: impl FnMut(usize, usize)) {
    let axis = |axis| (length(result, axis), [strides(result.len() - 1 - axis), stride(result, axis)]);
    strided(result.len(), axis, [start, 0], |[from, to]| link(from, to));
}

/// The distance between neighbours along an axis, counted from the first.
#[inline]
fn step(lengths: &[usize], axis: usize) -> isize {
    count(&lengths[axis + 1..]) as isize
}

/// The lengths before, along and after an axis.
#[inline]
fn around(lengths: &[usize], Axis(axis): Axis) -> [usize; 3] {
    [count(&lengths[..axis]), lengths[axis], count(&lengths[axis + 1..])]
}

pub fn strides_of<T, D: Dimension, E>(array: &Result<impl AsRef<LayoutRef<T, D>>, E>) -> Vec<isize> {
    array.as_ref().map_or(Vec::new(), |array| array.as_ref().strides().to_vec())
}

/// The position of the element that is at `rank` when the first axis varies fastest.
fn by_columns(lengths: &[usize], rank: usize) -> usize {
    lengths.iter().fold((0, rank), |(position, rank), length| (position * length + rank % length, rank / length)).0
}

/// The position of a slice's first element, and the stride of each of its axes.
fn sliced(parts: &[SliceInfoElem], lengths: &[usize]) -> (usize, Vec<isize>) {
    let (mut first, mut strides, mut axis) = (0, Vec::new(), 0);
    for part in parts {
        let absolute = |index: isize| if index < 0 { index + lengths[axis] as isize } else { index };
        let index = match *part {
            SliceInfoElem::NewAxis => {
                strides.push(0);
                continue;
            }
            SliceInfoElem::Index(index) => absolute(index),
            SliceInfoElem::Slice { start, end, step: by } => {
                strides.push(by * step(lengths, axis));
                if by > 0 { absolute(start) } else { end.map_or(lengths[axis] as isize, absolute) - 1 }
            }
        };
        (first, axis) = (first + index * step(lengths, axis), axis + 1);
    }
    (first as usize, strides)
}

links! {
    |x, y, link|
    ReversedAxes => gather(y, 0, |axis| step(x.lengths, y.len() - 1 - axis), link);
    /// It has the operand's axis for each of the result's.
    PermutedAxes(axes: Vec<usize>) => gather(y, 0, |axis| step(x.lengths, axes[axis]), link);
    Diagonal => gather(y, 0, |_| (0..x.lengths.len()).map(|axis| step(x.lengths, axis)).sum(), link);
    /// The operand on the diagonal, or a float all along it.
    FromDiagonal => (0..y[0]).for_each(|i| link(if x.lengths.is_empty() { 0 } else { i }, i * (y[0] + 1)));
    SumAlong(axis: Axis) => {
        let lengths @ [before, _, after] = around(x.lengths, *axis);
        Sum.links(Input { lengths: &lengths, ..x }, &[before, 1, after], link)
    };
    MeanAlong(axis: Axis) => SumAlong(*axis).links(x, y, link), 1.0 / x.lengths[axis.0] as f64;
    /// The same elements in a new shape, both read in this order.
    Reshape(order: Order) => for rank in 0..count(y) {
        if order.is_row_major() { link(rank, rank) } else { link(by_columns(x.lengths, rank), by_columns(y, rank)) }
    };
    /// An array that lies in a slice.
    Strided(strides: Vec<isize>) => {
        let behind = strides.iter().zip(y).map(|(stride, length)| (-stride).max(0) as usize * (length - 1));
        gather(y, behind.sum(), |axis| strides[axis], link)
    };
    Slice(parts: Vec<SliceInfoElem>) => {
        let (first, strides) = sliced(parts, x.lengths);
        gather(y, first, |axis| strides[axis], link)
    };
    /// The subviews at these indices along an axis.
    Select<Indices: AsRef<[usize]>>(axis: Axis, indices: Indices) => {
        let ([before, along, after], indices) = (around(x.lengths, *axis), indices.as_ref());
        let starts = (0..before).flat_map(|outer| indices.iter().map(move |index| (outer * along + index) * after));
        starts.enumerate().for_each(|(run, start)| (0..after).for_each(|k| link(start + k, run * after + k)))
    };
    Entry<D: Dimension>(indices: D) => {
        link(indices.slice().iter().zip(x.lengths).fold(0, |position, (index, length)| position * length + index), 0)
    };
}

/// `dot`, where a vector is a row on the left and a column on the right.
pub struct MatMul;

impl<T: Real> Multiply<T> for MatMul {
    #[inline(always)]
    fn forms([a, b]: [&[usize]; 2]) -> [Form; 3] {
        let (rows, shared, columns) = (length(a, 1), b[0], count(&b[1..]));
        [(rows, shared), (shared, columns), (rows, columns)].map(|(rows, columns)| Form {
            rows,
            columns,
            is_by_columns: false,
        })
    }

    fn add_large_product(sum: &mut [T], scale: T, a: Factor<'_, T>, b: Factor<'_, T>) {
        let [a, b] = [a, b].map(|(numbers, form)| {
            saved(ArrayView2::from_shape((form.rows, form.columns).set_f(form.is_by_columns), numbers).ok())
        });
        general_mat_mul(
            scale,
            &a,
            &b,
            T::one(),
            &mut saved(ArrayViewMut2::from_shape((a.nrows(), b.ncols()), sum).ok()),
        );
    }
}
