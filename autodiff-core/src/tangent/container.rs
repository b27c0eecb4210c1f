//! Tangents of arrays, slices, `Vec`s, `Box`es, `Option`s and `Result`s. Each has [`Items`], and the rules are
//! written once for all of them.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};
use core::slice;

use super::grid::set_among;
use super::{Accumulate, Bare, ByValue, Carrier, Differentiable, Grid, Infallible, Mismatch, NoTangent, Row, Tangent};
#[cfg(feature = "alloc")]
use super::{Boxed, sequence::Shapes};
use crate::array::array_from_fn;

/// A standard type that holds some number of items of one type.
pub trait Items {
    type Item;
    /// The same container of other items, as a tangent has it: owned, and with nothing in an error.
    type Of<U>;
    /// Whether the number of items says which variant it is.
    const IS_ENUM: bool;

    fn as_items(&self) -> &[Self::Item];

    fn as_items_mut(&mut self) -> &mut [Self::Item];

    fn map_items<U>(&self, map: impl FnMut(&Self::Item) -> U) -> Self::Of<U>;
}

macro_rules! containers {
    ($(
        [$($generics:tt)*] $container:ty => $of:ty, is_enum: $is_enum:literal,
        |$this:ident, $map:ident| $items:expr, $items_mut:expr, $mapped:expr;
    )*) => {$(
        impl<T, $($generics)*> Items for $container {
            type Item = T;
            type Of<U> = $of;
            const IS_ENUM: bool = $is_enum;

            #[inline(always)]
            fn as_items(&$this) -> &[T] {
                $items
            }

            #[inline(always)]
            fn as_items_mut(&mut $this) -> &mut [T] {
                $items_mut
            }

            #[inline(always)]
            #[allow(unused_mut)]
            fn map_items<U>(&$this, mut $map: impl FnMut(&T) -> U) -> $of {
                $mapped
            }
        }
    )*};
}

containers! {
    [const N: usize] [T; N] => [U; N], is_enum: false, |self, map| self, self, array_from_fn(|index| map(&self[index]));
    [] Option<T> => Option<U>, is_enum: true, |self, map| self.as_slice(), self.as_mut_slice(), self.as_ref().map(map);
    [E] Result<T, E> => Result<U, NoTangent>, is_enum: true,
    |self, map| self.as_ref().map_or(&[], slice::from_ref), self.as_mut().map_or(&mut [], slice::from_mut),
    self.as_ref().map(map).map_err(|_| NoTangent);
}

#[cfg(feature = "alloc")]
containers! {
    [] [T] => Vec<U>, is_enum: false, |self, map| self, self, self.iter().map(map).collect();
    [] Vec<T> => Vec<U>, is_enum: false, |self, map| self, self, self[..].map_items(map);
    [] Box<[T]> => Vec<U>, is_enum: false, |self, map| self, self, self[..].map_items(map);
    [] Box<T> => Box<U>, is_enum: false, |self, map| slice::from_ref(self), slice::from_mut(self), Box::new(map(self));
}

/// `shape` and `copy` are given the container, and the function that does the same for one item.
macro_rules! differentiable {
    ($([$($generics:tt)*] $container:ty => $tangent:ty, shape: $shape:path $(, copy: $copy:expr)?;)*) => {$(
        impl<T: Differentiable, $($generics)*> Differentiable for $container {
            type Tangent = $tangent;
            type Passing = ByValue;
            const HAS_DROP: bool = T::HAS_DROP;
            const IS_SEALED: bool = T::IS_SEALED;

            #[inline]
            fn zero_tangent(&self) -> $tangent {
                self.map_items(T::zero_tangent)
            }

            #[inline]
            fn tangent_shape(&self) -> <$tangent as Tangent>::Shape {
                $shape(self, T::tangent_shape)
            }

            #[inline]
            fn tangent_mismatch(&self, tangent: &$tangent) -> Result<(), Mismatch> {
                let (items, tangents) = (self.as_items(), tangent.as_items());
                match (items.len(), tangents.len()) {
                    (value, gradient) if value == gradient => {
                        items.iter().zip(tangents).try_for_each(|(item, tangent)| item.tangent_mismatch(tangent))
                    }
                    _ if Self::IS_ENUM => Err(Mismatch::Variant),
                    (value, gradient) => Err(Mismatch::Length { value, gradient }),
                }
            }

            #[inline]
            fn each_number(&self, paired: Option<&$tangent>, visit: &mut impl FnMut(f64, f64)) {
                for (index, item) in self.as_items().iter().enumerate() {
                    item.each_number(paired.and_then(|all| all.as_items().get(index)), visit);
                }
            }

            #[inline]
            fn update_numbers(&mut self, paired: Option<&$tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
                for (index, item) in self.as_items_mut().iter_mut().enumerate() {
                    item.update_numbers(paired.and_then(|all| all.as_items().get(index)), update);
                }
            }

            $(
                #[inline]
                fn duplicated(&self) -> Self {
                    $copy(self, T::duplicated).into()
                }
            )?
        }
    )*};
}

differentiable! {
    [const N: usize] [T; N] => [T::Tangent; N], shape: Self::map_items, copy: Self::map_items;
    [] Option<T> => Option<T::Tangent>, shape: Self::map_items, copy: Self::map_items;
    [E] Result<T, E> => Result<T::Tangent, NoTangent>, shape: Self::map_items, copy: copy_if_ok;
}

#[cfg(feature = "alloc")]
differentiable! {
    [] [T] => Vec<T::Tangent>, shape: Shapes::of;
    [] Vec<T> => Vec<T::Tangent>, shape: Shapes::of, copy: Self::map_items;
    [] Box<[T]> => Vec<T::Tangent>, shape: Shapes::of, copy: Self::map_items;
    [] Box<T> => Box<T::Tangent>, shape: Self::map_items, copy: Self::map_items;
}

#[inline]
fn copy_if_ok<T, E>(result: &Result<T, E>, copy: impl FnOnce(&T) -> T) -> Result<T, E> {
    result.as_ref().map(copy).map_err(|_| {
        panic!("the derivative needs a copy of this `Err`; make the error `Clone`, or match on the `Result` sooner")
    })
}

/// The containers whose shape is the same container of shapes. Only an enum passes a hollow item on.
macro_rules! tangents {
    ($([$($generics:tt)*] $container:ty, $boxing:ty;)*) => {$(
        impl<T: Tangent, $($generics)*> Tangent for $container {
            type Shape = <Self as Items>::Of<T::Shape>;
            type Presence = T::Presence;
            type Boxing = $boxing;
            type Provenance = super::BuiltIn;

            #[inline]
            fn of_shape(shape: &Self::Shape, fill: f32) -> Self {
                shape.map_items(|shape| T::of_shape(shape, fill))
            }

            #[inline]
            fn hollow(shape: &Self::Shape) -> Self {
                if Self::IS_ENUM { shape.map_items(T::hollow) } else { Self::of_shape(shape, -0.0) }
            }

            #[inline]
            fn fill_hollow(&mut self, shape: &Self::Shape) {
                if let (true, [item], [shape]) = (Self::IS_ENUM, self.as_items_mut(), shape.as_items()) {
                    item.fill_hollow(shape);
                }
            }
        }

        impl<T: Tangent, $($generics)*> Accumulate<Self> for $container {
            #[inline]
            fn accumulate(&mut self, other: &Self) {
                self.as_items_mut().accumulate(other.as_items());
            }

            #[inline]
            fn absorb(&mut self, other: &mut Self) {
                match (self.as_items_mut(), other.as_items_mut()) {
                    ([sum], [term]) if Self::IS_ENUM => sum.absorb(term),
                    (sums, terms) => sums.accumulate(&*terms),
                }
            }
        }
    )*};
}

tangents! {
    [const N: usize] [T; N], Bare;
    [] Option<T>, Bare;
    [] Result<T, NoTangent>, Bare;
}

#[cfg(feature = "alloc")]
tangents!([] Box<T>, Boxed;);

macro_rules! grids {
    ($([$($generics:tt)*] $container:ty, floats: $floats:expr;)*) => {$(
        impl<T, $($generics)*> Carrier for $container {}

        impl<T: Grid, $($generics)*> Grid for $container {
            const FLOATS: Option<usize> = $floats;
            type Rows<G: Row> = <Self as Items>::Of<T::Rows<G>>;

            #[inline(always)]
            fn set_float(&mut self, index: usize, value: f64) -> Option<usize> {
                set_among(self.as_items_mut(), index, value)
            }

            #[inline(always)]
            fn rows<G: Row>(&self, row: &G) -> Self::Rows<G> {
                self.map_items(|item| item.rows(row))
            }

            #[inline(always)]
            fn each_row<G: Row>(&self, rows: &mut Self::Rows<G>, visit: &mut impl FnMut(f64, &mut G)) {
                for (item, rows) in self.as_items().iter().zip(rows.as_items_mut()) {
                    item.each_row(rows, visit);
                }
            }
        }
    )*};
}

grids! {
    [const N: usize] [T; N], floats: if let Some(each) = T::FLOATS { Some(N * each) } else { None };
    [] Option<T>, floats: None;
    [] Result<T, NoTangent>, floats: None;
}

#[cfg(feature = "alloc")]
grids! {
    [] Vec<T>, floats: None;
    // A type may box itself.
    [] Box<T>, floats: None;
}

impl<T: Infallible, const N: usize> Infallible for [T; N] {}
impl<T: Infallible> Infallible for Option<T> {}
#[cfg(feature = "alloc")]
impl<T: Infallible> Infallible for Vec<T> {}
#[cfg(feature = "alloc")]
impl<T: Infallible> Infallible for Box<T> {}
