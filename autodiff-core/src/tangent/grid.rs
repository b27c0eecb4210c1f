//! A tangent's floats by number, and the shape of a Jacobian.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

use crate::__private::array_from_fn;
use crate::NoTangent;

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

/// `|value, row|` gives the rows, and `|value|` the items as a slice.
macro_rules! containers {
    ($(
        [$($generics:tt)*] $container:ty => $rows:ty, $floats:expr,
        |$this:ident, $row:ident| $made:expr, |$lent:ident| $items:expr;
    )*) => {$(
        impl<T: Grid, $($generics)*> Grid for $container {
            const FLOATS: Option<usize> = $floats;
            type Rows<G: Row> = $rows;

            #[inline(always)]
            fn set_float(&mut self, index: usize, value: f64) -> Option<usize> {
                let $lent = self;
                set_among($items, index, value)
            }

            #[inline(always)]
            fn rows<G: Row>(&self, $row: &G) -> $rows {
                let $this = self;
                $made
            }

            #[inline(always)]
            fn each_row<G: Row>(&self, rows: &mut $rows, visit: &mut impl FnMut(f64, &mut G)) {
                for (item, rows) in self.iter().zip(rows) {
                    item.each_row(rows, visit);
                }
            }
        }
    )*};
}

containers! {
    [const N: usize] [T; N] => [T::Rows<G>; N], if let Some(each) = T::FLOATS { Some(N * each) } else { None },
    |items, row| array_from_fn(|index| items[index].rows(row)), |items| items;

    [] Option<T> => Option<T::Rows<G>>, None,
    |payload, row| payload.as_ref().map(|item| item.rows(row)), |payload| payload.as_mut_slice();

    [] Result<T, NoTangent> => Result<T::Rows<G>, NoTangent>, None,
    |payload, row| payload.as_ref().map(|item| item.rows(row)).map_err(|_| NoTangent),
    |payload| payload.as_mut().map(core::slice::from_mut).unwrap_or_default();
}

#[cfg(feature = "alloc")]
containers! {
    [] Vec<T> => Vec<T::Rows<G>>, None, |items, row| items.iter().map(|item| item.rows(row)).collect(), |items| items;
}

#[cfg(feature = "alloc")]
impl<T: Grid> Grid for Box<T> {
    /// A type may box itself.
    const FLOATS: Option<usize> = None;
    type Rows<G: Row> = Box<T::Rows<G>>;

    #[inline]
    fn set_float(&mut self, index: usize, value: f64) -> Option<usize> {
        T::set_float(self, index, value)
    }

    #[inline]
    fn rows<G: Row>(&self, row: &G) -> Self::Rows<G> {
        Box::new(T::rows(self, row))
    }

    #[inline]
    fn each_row<G: Row>(&self, rows: &mut Self::Rows<G>, visit: &mut impl FnMut(f64, &mut G)) {
        T::each_row(self, rows, visit);
    }
}

/// The impl for one length of tuple.
macro_rules! tuple_grid {
    ($($item:ident $index:tt),*) => {
        impl<$($item: Grid),*> Grid for ($($item,)*) {
            const FLOATS: Option<usize> = total_floats(&[$($item::FLOATS),*]);
            type Rows<R: Row> = ($($item::Rows<R>,)*);

            #[inline(always)]
            fn set_float(&mut self, mut index: usize, value: f64) -> Option<usize> {
                $(index = self.$index.set_float(index, value)?;)*
                Some(index)
            }

            #[inline(always)]
            fn rows<R: Row>(&self, row: &R) -> Self::Rows<R> {
                ($(self.$index.rows(row),)*)
            }

            #[inline(always)]
            fn each_row<R: Row>(&self, rows: &mut Self::Rows<R>, visit: &mut impl FnMut(f64, &mut R)) {
                $(self.$index.each_row(&mut rows.$index, visit);)*
            }
        }
    };
}
pub(super) use tuple_grid;
