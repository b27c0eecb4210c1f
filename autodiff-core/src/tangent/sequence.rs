//! What is particular to sequences. One coerces or converts to another in the function, so their adjoints flow into each
//! other; and a `Vec`'s may be hollow.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

use super::{Accumulate, Carrier, Sink, Tangent};

impl<T> Carrier for [T] {}

/// `|sum, term|` gives a hollow sum the elements of the term.
macro_rules! sums {
    ($([$($generics:tt)*] $target:ty, $source:ty $(, |$sum:ident, $term:ident| $take:expr)?;)*) => {$(
        impl<T: Tangent, $($generics)*> Accumulate<$source> for $target {
            #[inline]
            fn accumulate(&mut self, other: &$source) {
                self.iter_mut().zip(other.iter()).for_each(|(sum, term)| sum.accumulate(term));
            }

            $(
                #[inline]
                fn absorb(&mut $sum, $term: &mut $source) {
                    if $sum.is_empty() { $take } else { $sum.accumulate(&*$term) }
                }
            )?
        }
    )*};
}

sums! {
    [] [T], [T];
    [const N: usize] [T], [T; N];
    [const N: usize] [T; N], [T];
}

#[cfg(feature = "alloc")]
sums! {
    [] [T], Vec<T>;
    [const N: usize] [T; N], Vec<T>;
    [] Vec<T>, Vec<T>, |self, term| core::mem::swap(self, term);
    [] Vec<T>, [T], |self, term| self.extend_from_slice(term);
    [const N: usize] Vec<T>, [T; N], |self, term| self.extend_from_slice(term);
}

macro_rules! coercions {
    ($([$($generics:tt)*] $had:ty => $wanted:ty),*) => {$(
        impl<T, $($generics)*> Sink<$wanted> for $had {
            #[inline]
            fn sink(&mut self) -> Option<&mut $wanted> {
                (&mut self[..]).try_into().ok()
            }

            #[inline]
            fn source(&self) -> Option<&$wanted> {
                (&self[..]).try_into().ok()
            }
        }
    )*};
}

coercions!([const N: usize] [T; N] => [T], [const N: usize] [T] => [T; N]);
#[cfg(feature = "alloc")]
coercions!([] Vec<T> => [T], [const N: usize] Vec<T> => [T; N]);

/// The shapes of a sequence's elements. If they take no room they are all alike, and the first stands for the rest.
#[cfg(feature = "alloc")]
pub struct Shapes<S> {
    len: usize,
    shapes: Box<[S]>,
}

#[cfg(feature = "alloc")]
impl<S> Shapes<S> {
    const ARE_ALIKE: bool = size_of::<S>() == 0;

    #[inline]
    pub(super) fn of<T>(items: &[T], shape: impl FnMut(&T) -> S) -> Self {
        let measured = if Self::ARE_ALIKE { &items[..items.len().min(1)] } else { items };
        Self { len: items.len(), shapes: measured.iter().map(shape).collect() }
    }
}

#[cfg(feature = "alloc")]
impl<T: Tangent> Tangent for Vec<T> {
    type Shape = Shapes<T::Shape>;
    type Presence = T::Presence;
    type Boxing = super::Bare;
    type Provenance = super::BuiltIn;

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
