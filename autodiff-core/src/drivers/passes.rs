//! The passes that fill a [`Matrix`]: by rows in reverse mode, and by columns in forward mode.

use super::{Matrix, float_count};
use crate::Tangent;
use crate::runtime::{Exactly, Rounding, shape, zero};
use crate::tangent::Grid;

/// A reverse pass costs about as much as two forward ones.
#[inline(always)]
const fn is_reverse_cheaper((rows, columns): (usize, usize)) -> bool {
    rows.saturating_mul(2) <= columns
}

/// Whether the types leave it possible that forward passes are cheaper. If not, they are never compiled.
pub const fn may_go_forward<Outputs: Grid, G: Grid>() -> bool {
    !matches!((Outputs::FLOATS, G::FLOATS), (Some(rows), Some(columns)) if is_reverse_cheaper((rows, columns)))
}

#[inline(always)]
pub fn goes_forward<Outputs, G>(matrix: &impl Matrix<Outputs, G>, outputs: &Outputs, zero: &G) -> bool {
    !is_reverse_cheaper(matrix.size(outputs, zero))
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

impl<const NUMBER: usize> Rounding for Nth<NUMBER> {
    const HAS_CONSTANT_SEEDS: bool = true;
    type Exact = Exactly<Self>;
}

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

/// Sets the pass's own column, or else all of them, to what `push` gives for that column's seed.
#[inline(always)]
pub fn columns<P: Pass, Outputs, G: Tangent>(
    matrix: &mut impl Matrix<Outputs, G>,
    zero: &G,
    mut push: impl FnMut(G) -> Outputs,
) {
    let columns = if let Some(1..=MAX_UNROLLED) = G::FLOATS { P::NUMBER..P::NUMBER + 1 } else { 0..float_count(zero) };
    for column in columns {
        if matrix.wants_column(column) {
            matrix.set_column(column, &push(unit(zero, column)));
        }
    }
}

pub const fn has_next<P: Pass, G: Grid>() -> bool {
    matches!(G::FLOATS, Some(columns @ ..=MAX_UNROLLED) if P::NUMBER + 1 < columns)
}

/// Sets each row to what `pull` adds to zeros, for that row's seed.
#[inline(always)]
pub fn rows<Outputs: Tangent, G>(
    matrix: &mut impl Matrix<Outputs, G>,
    outputs: &Outputs,
    zero: &G,
    mut pull: impl FnMut(Outputs, &mut G),
) {
    matrix.set_rows(outputs, zero, |row, gradient| pull(unit(outputs, row), gradient));
}

/// The tangent of this shape whose only nonzero float is a one.
#[inline(always)]
pub(super) fn unit<D: Tangent>(like: &D, index: usize) -> D {
    let mut seed = zero(&shape(like));
    seed.set_float(index, 1.0);
    seed
}
