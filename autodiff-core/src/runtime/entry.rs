//! Writing to `value[(i, j)]`, where finding the element takes fields that the tangent does not have.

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
