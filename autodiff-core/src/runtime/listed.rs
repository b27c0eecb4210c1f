//! An `Option` or a `Result` as a slice of at most one item, where code iterates over a value of unknown type.

use core::slice;

use super::{Fallback, Sequence};

pub trait Optional: Sequence {
    fn items(&self) -> &[Self::Element];
}

pub trait OptionalMut: Optional {
    fn items_mut(&mut self) -> &mut [Self::Element];
}

macro_rules! optional {
    ($([$($generics:tt)*] $optional:ty),*) => {$(
        impl<T, $($generics)*> Optional for $optional {
            #[inline(always)]
            fn items(&self) -> &[T] {
                self.iter().next().map_or(&[], slice::from_ref)
            }
        }

        impl<T, $($generics)*> OptionalMut for $optional {
            #[inline(always)]
            fn items_mut(&mut self) -> &mut [T] {
                self.iter_mut().next().map_or(&mut [], slice::from_mut)
            }
        }

        impl<T, $($generics)*> Sequence for $optional {
            type Element = T;

            #[inline(always)]
            fn sequence_len(&self) -> usize {
                self.items().len()
            }

            #[inline(always)]
            fn sequence_item(&self, index: usize) -> &T {
                &self.items()[index]
            }
        }
    )*};
}

optional!([] Option<T>, [E] Result<T, E>);

impl<O: Optional> Optional for &O {
    #[inline(always)]
    fn items(&self) -> &[O::Element] {
        O::items(self)
    }
}

/// A reference, which `get` turns into one that can be indexed.
pub struct Listed<R>(pub R);

impl<'a, O: Optional> Listed<&'a O> {
    #[inline(always)]
    pub fn get(self) -> &'a [O::Element] {
        self.0.items()
    }
}

impl<'a, O: OptionalMut> Listed<&'a mut O> {
    #[inline(always)]
    pub fn get(self) -> &'a mut [O::Element] {
        self.0.items_mut()
    }
}

impl<R> Fallback for Listed<R> {
    type Output = R;

    #[inline(always)]
    fn get(self) -> R {
        self.0
    }
}
