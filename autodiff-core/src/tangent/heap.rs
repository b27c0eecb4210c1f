//! Tangents of slices, `Vec`s and `Box`es.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::inline::{accumulate_sequence, sequence_numbers};
use crate::__private::{Accumulate, ByValue, Fits, Mismatch, Sink};
use crate::{Differentiable, Tangent};

macro_rules! sequence {
    ($($sequence:ty $({ $duplicated:item })?),*) => {$(
        impl<T: Differentiable> Differentiable for $sequence {
            type Tangent = Vec<T::Tangent>;
            type Passing = ByValue;
            const HAS_DROP: bool = T::HAS_DROP;

            #[inline]
            fn zero_tangent(&self) -> Self::Tangent {
                self.iter().map(T::zero_tangent).collect()
            }

            #[inline]
            fn tangent_shape(&self) -> <Self::Tangent as Tangent>::Shape {
                Shapes::of(self, T::tangent_shape)
            }

            sequence_numbers!();

            #[inline]
            fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
                self[..].fits(tangent.as_slice())
            }

            $(#[inline] $duplicated)?
        }
    )*};
}

sequence! {
    [T],
    Vec<T> { fn duplicated(&self) -> Self { self.iter().map(T::duplicated).collect() } },
    Box<[T]> { fn duplicated(&self) -> Self { self.iter().map(T::duplicated).collect() } }
}

/// The shapes of a sequence's elements. If they take no room they are all alike, and the first stands for the rest.
pub struct Shapes<S> {
    len: usize,
    shapes: Box<[S]>,
}

impl<S> Shapes<S> {
    const ARE_ALIKE: bool = size_of::<S>() == 0;

    #[inline]
    fn of<T>(items: &[T], shape: impl FnMut(&T) -> S) -> Self {
        let measured = if Self::ARE_ALIKE { &items[..items.len().min(1)] } else { items };
        Self { len: items.len(), shapes: measured.iter().map(shape).collect() }
    }
}

impl<T: Tangent> Tangent for Vec<T> {
    type Shape = Shapes<T::Shape>;
    type Presence = T::Presence;
    crate::__not_a_box!();

    #[inline]
    fn of_shape(shape: &Self::Shape, fill: f32) -> Self {
        match &*shape.shapes {
            [first, ..] if Shapes::<T::Shape>::ARE_ALIKE => (0..shape.len).map(|_| T::of_shape(first, fill)).collect(),
            shapes => shapes.iter().map(|shape| T::of_shape(shape, fill)).collect(),
        }
    }

    #[inline]
    fn hollow(_: &Self::Shape) -> Self {
        Self::new()
    }

    #[inline]
    fn fill_hollow(&mut self, shape: &Self::Shape) {
        if self.is_empty() {
            *self = Self::of_shape(shape, -0.0);
        }
    }
}

/// `|sum, term|` gives a hollow sum the elements of the term.
macro_rules! accumulate_in_vec {
    ($([$($generics:tt)*] $source:ty, |$sum:ident, $term:ident| $take:expr;)*) => {$(
        impl<T: Tangent, $($generics)*> Accumulate<$source> for Vec<T> {
            #[inline]
            fn accumulate(&mut self, other: &$source) {
                self[..].accumulate(&other[..]);
            }

            #[inline]
            fn absorb(&mut self, $term: &mut $source) {
                let $sum = self;
                if $sum.is_empty() { $take } else { $sum.accumulate(&*$term) }
            }
        }
    )*};
}

accumulate_in_vec! {
    [] Vec<T>, |sum, term| core::mem::swap(sum, term);
    [] [T], |sum, term| sum.extend_from_slice(term);
    [const N: usize] [T; N], |sum, term| sum.extend_from_slice(term);
}

accumulate_sequence! {
    [] [T], Vec<T>;
    [const N: usize] [T; N], Vec<T>;
}

crate::__tangent_plumbing!([T] Vec<T>);

impl<T> Sink<[T]> for Vec<T> {
    #[inline]
    fn sink(&mut self) -> Option<&mut [T]> {
        Some(self)
    }

    #[inline]
    fn source(&self) -> Option<&[T]> {
        Some(self)
    }
}

impl<T, const N: usize> Sink<[T; N]> for Vec<T> {
    #[inline]
    fn sink(&mut self) -> Option<&mut [T; N]> {
        self.as_mut_slice().try_into().ok()
    }

    #[inline]
    fn source(&self) -> Option<&[T; N]> {
        self.as_slice().try_into().ok()
    }
}

impl<T: Differentiable> Differentiable for Box<T> {
    type Tangent = Box<T::Tangent>;
    type Passing = ByValue;
    const HAS_DROP: bool = T::HAS_DROP;

    #[inline]
    fn tangent_shape(&self) -> <Self::Tangent as Tangent>::Shape {
        Box::new(T::tangent_shape(self))
    }

    #[inline]
    fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
        T::each_number(self, paired.map(Box::as_ref), visit);
    }

    #[inline]
    fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
        T::update_numbers(self, paired.map(Box::as_ref), update);
    }

    #[inline]
    fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
        T::tangent_mismatch(self, tangent)
    }

    #[inline]
    fn duplicated(&self) -> Self {
        Self::new(T::duplicated(self))
    }
}

impl<T: Tangent> Tangent for Box<T> {
    type Shape = Box<T::Shape>;
    type Presence = T::Presence;
    type Unboxed = T;

    #[inline]
    fn of_shape(shape: &Self::Shape, fill: f32) -> Self {
        Self::new(T::of_shape(shape, fill))
    }

    #[inline]
    fn unboxed(&mut self) -> &mut T {
        self
    }

    #[inline]
    fn unboxed_ref(&self) -> &T {
        self
    }
}

impl<T: Tangent> Accumulate<Self> for Box<T> {
    #[inline]
    fn accumulate(&mut self, other: &Self) {
        T::accumulate(self, &**other);
    }
}

crate::__tangent_plumbing!([T] Box<T>);

impl<T> Sink<T> for Box<T> {
    #[inline]
    fn sink(&mut self) -> Option<&mut T> {
        Some(self)
    }

    #[inline]
    fn source(&self) -> Option<&T> {
        Some(self)
    }
}
