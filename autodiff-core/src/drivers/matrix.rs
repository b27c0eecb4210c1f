//! Where a Jacobian goes: into the shape of the result, or into the caller's buffers.
//!
//! The columns are the floats of the active parameters, whose gradient is a `G`. The rows are those of the *outputs*:
//! the pair of the result's tangent and the tangents of the `&mut` parameters' final values.

use crate::tangent::{Grid, Row};
use crate::{Differentiable, Parameters, Real, Tangent};

pub trait Matrix<Outputs, G> {
    /// How many rows and columns are wanted.
    fn size(&self, outputs: &Outputs, zero: &G) -> (usize, usize);

    #[inline(always)]
    fn wants_column(&self, _column: usize) -> bool {
        true
    }

    fn set_column(&mut self, column: usize, outputs: &Outputs);

    /// `add_row` adds the row with that number to a gradient that starts as `zero`.
    fn set_rows(&mut self, outputs: &Outputs, zero: &G, add_row: impl FnMut(usize, &mut G));
}

/// The Jacobian of a result whose tangent is `D`.
pub type Rows<D, G> = <D as Grid>::Rows<G>;

/// A Jacobian in the shape of the result. `Flat` is the gradient as users get it, which may be a tuple that is too long
/// to be a tangent. The passes then work on the same parts in groups, and `Lend` gives them a row in that form.
pub struct Nested<D: Grid, Flat: Row, Lend = ()>(pub Rows<D, Flat>, pub Lend);

pub trait LendsRows<Flat, G> {
    fn lend(&mut self, row: &mut Flat, work: impl FnOnce(&mut G));
}

impl<G> LendsRows<G, G> for () {
    #[inline(always)]
    fn lend(&mut self, row: &mut G, work: impl FnOnce(&mut G)) {
        work(row);
    }
}

/// A spare gradient in groups, and a function that exchanges its parts with a row's.
pub struct Regrouped<Flat, G>(pub G, pub fn(&mut Flat, &mut G));

impl<Flat, G> LendsRows<Flat, G> for Regrouped<Flat, G> {
    fn lend(&mut self, row: &mut Flat, work: impl FnOnce(&mut G)) {
        self.1(row, &mut self.0);
        work(&mut self.0);
        self.1(row, &mut self.0);
    }
}

#[inline(always)]
pub fn nested<D: Grid, G: Row>(result: &D, zero: &G) -> Nested<D, G> {
    Nested(result.rows(zero), ())
}

impl<D: Tangent, Written, G: Tangent, Flat: Row, L: LendsRows<Flat, G>> Matrix<(D, Written), G> for Nested<D, Flat, L> {
    #[inline(always)]
    fn size(&self, (result, _): &(D, Written), zero: &G) -> (usize, usize) {
        (float_count(result), float_count(zero))
    }

    #[inline(always)]
    fn set_column(&mut self, column: usize, (result, _): &(D, Written)) {
        // Adding zero turns `-0.0` into `0.0`.
        result.each_row(&mut self.0, &mut |slope, row| self.1.lend(row, |row| _ = row.set_float(column, slope + 0.0)));
    }

    #[inline(always)]
    fn set_rows(&mut self, (result, _): &(D, Written), _: &G, mut add_row: impl FnMut(usize, &mut G)) {
        let mut index = 0;
        result.each_row(&mut self.0, &mut |_, row| {
            self.1.lend(row, |row| add_row(index, row));
            index += 1;
        });
    }
}

/// The caller's buffer for the columns of one parameter, row after row. An empty one is not wanted.
pub struct Block<'a, T> {
    name: &'static str,
    width: usize,
    entries: &'a mut [T],
}

#[inline(always)]
pub fn block<'a, P: Differentiable + ?Sized, T>(
    name: &'static str,
    argument: &P,
    entries: &'a mut [T],
) -> Block<'a, T> {
    Block { name, width: argument.parameter_count(), entries }
}

pub struct Blocks<'a, T, const N: usize>([Block<'a, T>; N]);

#[inline(always)]
#[track_caller]
pub fn blocks<'a, T, const N: usize>(outputs: &impl Tangent, blocks: [Block<'a, T>; N]) -> Blocks<'a, T, N> {
    let rows = float_count(outputs);
    for Block { name, width, entries } in &blocks {
        let len = entries.len();
        assert!(
            len == 0 || len == rows * width,
            "the buffer for `{name}` has length {len}, but its Jacobian has {rows} rows of {width}"
        );
    }
    Blocks(blocks)
}

/// Writes a gradient as the only row, and gives the value.
#[inline(always)]
#[track_caller]
pub fn one_row<R: Real, T: Real, const N: usize>(
    buffers: [Block<'_, T>; N],
    (value, gradient): (R, impl Tangent),
) -> R {
    let mut matrix = blocks(&value, buffers);
    each_numbered(&gradient, |column, slope| matrix.set(0, column, slope));
    value
}

impl<T: Real, const N: usize> Blocks<'_, T, N> {
    /// The block that has a column, and the column's place in it.
    #[inline(always)]
    fn find(&self, mut column: usize) -> Option<(usize, usize)> {
        for (index, block) in self.0.iter().enumerate() {
            if column < block.width {
                return (!block.entries.is_empty()).then_some((index, column));
            }
            column -= block.width;
        }
        None
    }

    #[inline(always)]
    fn set(&mut self, row: usize, column: usize, slope: f64) {
        if let Some((index, column)) = self.find(column) {
            let block = &mut self.0[index];
            block.entries[row * block.width + column] = T::narrowed(slope + 0.0);
        }
    }
}

impl<Outputs: Tangent, G: Tangent, T: Real, const N: usize> Matrix<Outputs, G> for Blocks<'_, T, N> {
    #[inline(always)]
    fn size(&self, outputs: &Outputs, _: &G) -> (usize, usize) {
        (float_count(outputs), self.0.iter().filter(|block| !block.entries.is_empty()).map(|block| block.width).sum())
    }

    #[inline(always)]
    fn wants_column(&self, column: usize) -> bool {
        self.find(column).is_some()
    }

    #[inline(always)]
    fn set_column(&mut self, column: usize, outputs: &Outputs) {
        each_numbered(outputs, |row, slope| self.set(row, column, slope));
    }

    #[inline(always)]
    fn set_rows(&mut self, outputs: &Outputs, zero: &G, mut add_row: impl FnMut(usize, &mut G)) {
        for row in 0..float_count(outputs) {
            let mut gradient = zero.clone();
            add_row(row, &mut gradient);
            each_numbered(&gradient, |column, slope| self.set(row, column, slope));
        }
    }
}

#[inline(always)]
fn each_numbered(tangent: &impl Tangent, mut visit: impl FnMut(usize, f64)) {
    let mut index = 0;
    tangent.each_number(None, &mut |number, _| {
        visit(index, number);
        index += 1;
    });
}

#[inline(always)]
pub fn float_count<D: Tangent>(tangent: &D) -> usize {
    D::FLOATS.unwrap_or_else(|| tangent.parameter_count())
}
