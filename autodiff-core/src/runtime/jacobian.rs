//! Assembling a Jacobian from passes of either mode.
//!
//! The columns are the floats of the active parameters, whose gradient is a `G`. The rows are those of the *outputs*:
//! the pair of the result's tangent and the tangents of the `&mut` parameters' final values.

use core::marker::PhantomData;
use core::ops::Range;

use super::{Fallback, Grid, Owned, Rounding, Row, strong_mul};
use crate::{Differentiable, Parameters, Real, Tangent};

/// Where a Jacobian goes.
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

pub struct Nested<D: Grid, G: Row>(pub Rows<D, G>);

#[inline(always)]
pub fn nested<D: Grid, Written, G: Row>((result, _): &(D, Written), zero: &G) -> Nested<D, G> {
    Nested(result.rows(zero))
}

impl<D: Tangent, Written, G: Tangent> Matrix<(D, Written), G> for Nested<D, G> {
    #[inline(always)]
    fn size(&self, (result, _): &(D, Written), zero: &G) -> (usize, usize) {
        (float_count(result), float_count(zero))
    }

    #[inline(always)]
    fn set_column(&mut self, column: usize, (result, _): &(D, Written)) {
        // Adding zero turns `-0.0` into `0.0`.
        result.each_row(&mut self.0, &mut |slope, row: &mut G| _ = row.set_float(column, slope + 0.0));
    }

    #[inline(always)]
    fn set_rows(&mut self, (result, _): &(D, Written), _: &G, mut add_row: impl FnMut(usize, &mut G)) {
        let mut index = 0;
        result.each_row(&mut self.0, &mut |_, row| {
            add_row(index, row);
            index += 1;
        });
    }
}

/// The same where the gradient is a `Flat` tuple that is too long to be a tangent. The passes work on `G`, which has
/// its parts in groups, and the function exchanges the parts of the two.
pub struct Regrouped<D: Grid, G, Flat: Row>(pub Rows<D, Flat>, pub G, pub fn(&mut Flat, &mut G));

impl<D: Tangent, G, Flat: Row> Regrouped<D, G, Flat> {
    fn each_row(&mut self, result: &D, mut visit: impl FnMut(f64, &mut G)) {
        let Self(rows, grouped, exchange) = self;
        result.each_row(rows, &mut |slope, row| {
            exchange(row, grouped);
            visit(slope, grouped);
            exchange(row, grouped);
        });
    }
}

impl<D: Tangent, Written, G: Tangent, Flat: Row> Matrix<(D, Written), G> for Regrouped<D, G, Flat> {
    fn size(&self, (result, _): &(D, Written), zero: &G) -> (usize, usize) {
        (float_count(result), float_count(zero))
    }

    fn set_column(&mut self, column: usize, (result, _): &(D, Written)) {
        self.each_row(result, |slope, row| _ = row.set_float(column, slope + 0.0));
    }

    fn set_rows(&mut self, (result, _): &(D, Written), _: &G, mut add_row: impl FnMut(usize, &mut G)) {
        let mut index = 0;
        self.each_row(result, |_, row| {
            add_row(index, row);
            index += 1;
        });
    }
}

/// The caller's buffer for the columns of one parameter, row after row. An empty one is not wanted.
pub struct Block<'a, T> {
    pub name: &'static str,
    pub width: usize,
    pub entries: &'a mut [T],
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

/// The tangent of this shape whose only nonzero float is a one.
#[inline(always)]
pub fn unit<D: Tangent>(like: &D, index: usize) -> D {
    let mut seed = super::zero(&super::shape(like));
    seed.set_float(index, 1.0);
    seed
}

/// A gradient times a direction. Where either is zero, the other may be anything.
#[inline]
pub fn along<D: Differentiable + ?Sized>(direction: &D, gradient: &D::Tangent) -> f64 {
    let mut sum = 0.0;
    direction.each_number(Some(gradient), &mut |step, slope| sum += strong_mul(step, slope));
    sum
}

/// A reverse pass costs about as much as two forward ones.
#[inline(always)]
pub const fn is_reverse_cheaper((rows, columns): (usize, usize)) -> bool {
    rows.saturating_mul(2) <= columns
}

/// Whether the types leave it possible that forward passes are cheaper. If not, they are never compiled.
pub const fn may_go_forward<Outputs: Grid, G: Grid>() -> bool {
    !matches!((Outputs::FLOATS, G::FLOATS), (Some(rows), Some(columns)) if is_reverse_cheaper((rows, columns)))
}

/// One of the forward passes of a Jacobian.
///
/// Where there are few columns, each pass is compiled apart, with its seed as a constant, and inlined beside the
/// others. The optimizer then drops whatever a zero tangent reaches, and computes the values only once.
pub trait Pass: Rounding {
    const NUMBER: usize;
    type Next: Pass;
}

pub enum Nth<const NUMBER: usize> {}

macro_rules! passes {
    ($last:literal) => {
        passes!(@one $last $last);
        const MAX_UNROLLED: usize = $last + 1;
    };
    ($number:literal $next:literal $($rest:literal)*) => {
        passes!(@one $number $next);
        passes!($next $($rest)*);
    };
    (@one $number:literal $next:literal) => {
        impl Pass for Nth<$number> {
            const NUMBER: usize = $number;
            type Next = Nth<$next>;
        }
    };
}

passes!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

/// The columns that the pass computes: its own, or all of them.
#[inline(always)]
pub fn columns<P: Pass, G: Tangent>(zero: &G) -> Range<usize> {
    match G::FLOATS {
        Some(1..=MAX_UNROLLED) => P::NUMBER..P::NUMBER + 1,
        _ => 0..float_count(zero),
    }
}

pub const fn has_next<P: Pass, G: Grid>() -> bool {
    matches!(G::FLOATS, Some(columns @ ..=MAX_UNROLLED) if P::NUMBER + 1 < columns)
}

/// An argument of which `get` makes a copy for one more pass. It need be `Clone` only if a Jacobian is taken.
pub struct Repeated<'a, T: ?Sized, Kind, Absent>(&'a T, PhantomData<(Kind, Absent)>);

#[inline(always)]
pub fn repeated<Kind, T>(argument: &T) -> Repeated<'_, T, Kind, T> {
    Repeated(argument, PhantomData)
}

/// The same, for what a `&mut` argument points to.
#[inline(always)]
pub fn repeated_target<Kind, T: ?Sized>(argument: &T) -> Repeated<'_, T, Kind, Uncopied<T>> {
    Repeated(argument, PhantomData)
}

impl<T: Owned<Kind> + ?Sized, Kind, Absent> Repeated<'_, T, Kind, Absent> {
    #[inline(always)]
    pub fn get(self) -> T::Copy {
        self.0.owned_copy()
    }
}

impl<T: ?Sized, Kind, Absent> Fallback for Repeated<'_, T, Kind, Absent> {
    type Output = Absent;

    #[inline(always)]
    fn get(self) -> Absent {
        const {
            panic!(
                "a Jacobian runs the function more than once, so it copies the arguments that the function consumes or changes; make them `Clone`"
            )
        }
    }
}

/// Stands in for a copy that cannot be made, in code that is never run.
pub struct Uncopied<T: ?Sized>(core::convert::Infallible, PhantomData<T>);

impl<T: ?Sized> core::borrow::Borrow<T> for Uncopied<T> {
    fn borrow(&self) -> &T {
        match self.0 {}
    }
}

impl<T: ?Sized> core::borrow::BorrowMut<T> for Uncopied<T> {
    fn borrow_mut(&mut self) -> &mut T {
        match self.0 {}
    }
}
