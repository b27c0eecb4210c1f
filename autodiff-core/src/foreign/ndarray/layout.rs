//! The kernels that depend on how `ndarray` numbers its axes: views, rearrangements and products.

use alloc::vec::Vec;

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2, Axis, Dimension, LayoutRef, Order, ShapeBuilder, SliceInfoElem};

use crate::__private::saved;
use crate::Real;
use crate::foreign::dense::linear::{Input, Links, Sum, links};
use crate::foreign::dense::product::{Factor, Form, Multiply};
use crate::foreign::dense::walk::{count, length, stride, strided};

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

pub struct ReversedAxes;

/// For each of the result's axes, the operand's.
pub struct PermutedAxes(pub Vec<usize>);

pub struct Diagonal;

/// The operand on the diagonal, or a float all along it.
pub struct FromDiagonal;

/// The subviews at these indices along an axis.
pub struct Select<Indices>(pub Axis, pub Indices);

/// The element with these indices.
pub struct Entry<D>(pub D);

pub struct SumAlong(pub Axis);

pub struct MeanAlong(pub Axis);

/// The same elements in a new shape, both read in this order.
pub struct Reshape(pub Order);

/// An array that lies in a slice with these strides.
pub struct Strided(pub Vec<isize>);

pub struct Slice(pub Vec<SliceInfoElem>);

pub fn strides_of<T, D: Dimension, E>(array: &Result<impl AsRef<LayoutRef<T, D>>, E>) -> Vec<isize> {
    array.as_ref().map_or(Vec::new(), |array| array.as_ref().strides().to_vec())
}

/// The position of the element that is at `rank` when the first axis varies fastest.
fn by_columns(lengths: &[usize], rank: usize) -> usize {
    lengths.iter().fold((0, rank), |(position, rank), length| (position * length + rank % length, rank / length)).0
}

impl Slice {
    /// The first element's position, and the stride of each of the result's axes.
    fn layout(&self, lengths: &[usize]) -> (usize, Vec<isize>) {
        let (mut first, mut strides, mut axis) = (0, Vec::new(), 0);
        for part in &self.0 {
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
}

links! {
    ReversedAxes: |_, x, y, link| gather(y, 0, |axis| step(x.lengths, y.len() - 1 - axis), link);
    PermutedAxes: |PermutedAxes(axes), x, y, link| gather(y, 0, |axis| step(x.lengths, axes[axis]), link);
    Diagonal: |_, x, y, link| gather(y, 0, |_| (0..x.lengths.len()).map(|axis| step(x.lengths, axis)).sum(), link);
    FromDiagonal: |_, x, y, link| (0..y[0]).for_each(|i| link(if x.lengths.is_empty() { 0 } else { i }, i * (y[0] + 1)));
    SumAlong: |SumAlong(axis), x, y, link| {
        let lengths @ [before, _, after] = around(x.lengths, *axis);
        Sum.links(Input { lengths: &lengths, ..x }, &[before, 1, after], link)
    };
    MeanAlong: |MeanAlong(axis), x, y, link| SumAlong(*axis).links(x, y, link), 1.0 / x.lengths[axis.0] as f64;
    Reshape: |Reshape(order), x, y, link| for rank in 0..count(y) {
        if order.is_row_major() { link(rank, rank) } else { link(by_columns(x.lengths, rank), by_columns(y, rank)) }
    };
    Strided: |Strided(strides), x, y, link| {
        let behind = strides.iter().zip(y).map(|(stride, length)| (-stride).max(0) as usize * (length - 1));
        gather(y, behind.sum(), |axis| strides[axis], link)
    };
    Slice: |slice, x, y, link| {
        let (first, strides) = slice.layout(x.lengths);
        gather(y, first, |axis| strides[axis], link)
    };
}

impl<Indices: AsRef<[usize]>> Links for Select<Indices> {
    #[inline]
    fn links(&self, input: Input<'_>, _: &[usize], mut link: impl FnMut(usize, usize)) {
        let ([before, along, after], indices) = (around(input.lengths, self.0), self.1.as_ref());
        let starts = (0..before).flat_map(|outer| indices.iter().map(move |index| (outer * along + index) * after));
        starts.enumerate().for_each(|(run, start)| (0..after).for_each(|k| link(start + k, run * after + k)));
    }
}

impl<D: Dimension> Links for Entry<D> {
    #[inline(always)]
    fn links(&self, input: Input<'_>, _: &[usize], mut link: impl FnMut(usize, usize)) {
        link(
            self.0.slice().iter().zip(input.lengths).fold(0, |position, (index, length)| position * length + index),
            0,
        );
    }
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
