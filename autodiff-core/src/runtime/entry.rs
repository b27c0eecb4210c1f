//! Writing to `value[(i, j)]`, or indexing a value in another way, where finding the element takes fields that the tangent does not have.

use super::Fallback;

/// An element's indices in the fields that hold it. A type with [`Locate`] and its tangent are both indexed by this.
#[derive(Clone, Copy)]
pub struct Offsets<const N: usize>(pub [usize; N]);

/// The part of a user's `index_mut` that works out where the element is.
pub trait Locate<Index> {
    type Position;

    fn locate(&self, index: Index) -> Self::Position;
}

/// An index, which `get` turns into one that suits the tangent too.
pub struct Entry<'a, T: ?Sized, Index>(pub &'a T, pub Index);

impl<T: Locate<Index> + ?Sized, Index> Entry<'_, T, Index> {
    #[inline(always)]
    pub fn get(self) -> T::Position {
        self.0.locate(self.1)
    }
}

impl<T: ?Sized, Index> Fallback for Entry<'_, T, Index> {
    type Output = Index;

    #[inline(always)]
    fn get(self) -> Index {
        self.1
    }
}

/// An index that is no tuple, with its offsets. The value goes by the one, and its tangent by the others.
#[derive(Clone, Copy)]
pub struct Located<Index, const N: usize>(pub Index, pub [usize; N]);

impl<Index: Default, const N: usize> Default for Located<Index, N> {
    #[inline(always)]
    fn default() -> Self {
        Self(Index::default(), [0; N])
    }
}

#[diagnostic::on_unimplemented(
    message = "this value finds its elements by its own fields, which its derivative does not have",
    note = "bind it with `let` and its type before indexing it, as in `let grid: &Grid = ..`, and import that type by name"
)]
pub trait IsLocated {}

macro_rules! through {
    ($($pointer:ty),*) => {$(
        impl<T: Locate<Index> + ?Sized, Index> Locate<Index> for $pointer {
            type Position = T::Position;

            #[inline(always)]
            fn locate(&self, index: Index) -> T::Position {
                T::locate(self, index)
            }
        }
    )*};
}

through!(&T, &mut T);
#[cfg(feature = "alloc")]
through!(alloc::boxed::Box<T>);
