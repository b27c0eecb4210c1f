//! What a sort moves in place of the elements.

use core::mem::ManuallyDrop;

/// An element's index, in the element's clothes.
///
/// `std` picks its algorithm by the element's size, and by whether it is `Copy` or holds a cell. This type agrees with
/// `T` in all three, so sorting it makes the same comparisons and leaves ties in the same order. Only a union can
/// have the size of another type without holding one.
pub(crate) union Index<T> {
    bytes: [u8; 4],
    _element: ManuallyDrop<T>,
}

impl<T: Copy> Copy for Index<T> {}

impl<T: Copy> Clone for Index<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Index<T> {
    pub(crate) fn new(index: usize) -> Self {
        let index = u32::try_from(index)
            .expect("a derivative cannot `sort` so many elements; sort a copy made with `detach(..)`");
        Self { bytes: index.to_ne_bytes() }
    }

    pub(crate) fn get(&self) -> usize {
        // SAFETY: `new` is the only constructor, and it writes this field.
        u32::from_ne_bytes(unsafe { self.bytes }) as usize
    }
}
