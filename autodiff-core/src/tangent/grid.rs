//! A tangent's floats by number, and the shape of a Jacobian.

use super::NoTangent;

/// What a Jacobian holds for each float of a result. A long tuple is one, though it is not `Debug`.
pub trait Row: Clone {}

impl<G: Clone> Row for G {}

/// A tangent's floats are numbered in field order.
pub trait Grid {
    /// How many floats it holds, if the type fixes that.
    const FLOATS: Option<usize>;

    /// The same shape, with a `G` for each float.
    type Rows<G: Row>: Row;

    /// Sets one float. If there are too few, gives the number that it would have among those that follow.
    fn set_float(&mut self, index: usize, value: f64) -> Option<usize>;

    /// A copy of `row` for each float.
    fn rows<G: Row>(&self, row: &G) -> Self::Rows<G>;

    /// Visits each float with its row.
    fn each_row<G: Row>(&self, rows: &mut Self::Rows<G>, visit: &mut impl FnMut(f64, &mut G));
}

/// The [`Grid::FLOATS`] of a struct or a tuple, from those of its fields.
pub const fn total_floats(mut fields: &[Option<usize>]) -> Option<usize> {
    let mut total = 0;
    while let [Some(first), rest @ ..] = fields {
        (total, fields) = (total + *first, rest);
    }
    if fields.is_empty() { Some(total) } else { None }
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Grid for $float {
            const FLOATS: Option<usize> = Some(1);
            type Rows<G: Row> = G;

            #[inline(always)]
            fn set_float(&mut self, index: usize, value: f64) -> Option<usize> {
                if index == 0 {
                    *self = value as Self;
                }
                index.checked_sub(1)
            }

            #[inline(always)]
            fn rows<G: Row>(&self, row: &G) -> G {
                row.clone()
            }

            #[inline(always)]
            fn each_row<G: Row>(&self, row: &mut G, visit: &mut impl FnMut(f64, &mut G)) {
                visit((*self).into(), row);
            }
        }
    )*};
}

floats!(f32, f64);

impl Grid for NoTangent {
    const FLOATS: Option<usize> = Some(0);
    type Rows<G: Row> = Self;

    #[inline(always)]
    fn set_float(&mut self, index: usize, _: f64) -> Option<usize> {
        Some(index)
    }

    #[inline(always)]
    fn rows<G: Row>(&self, _: &G) -> Self {
        Self
    }

    #[inline(always)]
    fn each_row<G: Row>(&self, _: &mut Self, _: &mut impl FnMut(f64, &mut G)) {}
}

#[inline(always)]
pub(crate) fn set_among<T: Grid>(items: &mut [T], index: usize, value: f64) -> Option<usize> {
    let (Some(each @ 1..), len) = (T::FLOATS, items.len()) else {
        return items.iter_mut().try_fold(index, |index, item| item.set_float(index, value));
    };
    items.get_mut(index / each).map_or_else(|| Some(index - len * each), |item| item.set_float(index % each, value))
}
