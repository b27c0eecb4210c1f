//! Filling an array in place.

#![allow(unsafe_code)]

use core::mem::{MaybeUninit, needs_drop};

/// [`core::array::from_fn`], whose own loop may be compiled apart from `item` and then makes a call for each element.
#[inline(always)]
pub fn array_from_fn<T, const N: usize>(mut item: impl FnMut(usize) -> T) -> [T; N] {
    if const { needs_drop::<T>() } {
        return core::array::from_fn(item);
    }
    // In a debug build, each move of the array is one more copy of it on the stack.
    let mut items = const { MaybeUninit::<[T; N]>::uninit() };
    let mut index = 0;
    while index < N {
        // SAFETY: the index is inside the array. If `item` panics, the items so far need no dropping.
        unsafe { items.as_mut_ptr().cast::<T>().add(index).write(item(index)) };
        index += 1;
    }
    // SAFETY: every item has been written.
    unsafe { items.as_ptr().read() }
}
