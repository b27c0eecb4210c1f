//! A tape's records, in an array of its own.

use core::mem::MaybeUninit;
use core::ptr;

use super::{Arena, Extent, Records};

/// With `len` in front, the optimizer can see that no record overwrites it, and keeps it in a register.
#[repr(C)]
pub struct Inline<E: Extent, T> {
    len: usize,
    /// The first `len` are records.
    slots: MaybeUninit<E::Slots<T>>,
}

impl<E: Extent, T> Inline<E, T> {
    const CAPACITY: usize = {
        assert!(size_of::<T>() == 0 || E::IS_BOUNDED, "{}", E::COMPLAINT);
        assert!(align_of::<E::Slots<T>>() >= align_of::<T>());
        match size_of::<E::Slots<T>>().checked_div(size_of::<T>()) {
            Some(capacity) => capacity,
            None => usize::MAX,
        }
    };

    #[inline(always)]
    fn first(&mut self) -> *mut T {
        self.slots.as_mut_ptr().cast()
    }
}

impl<'w, E: Extent, T> Records<'w, T> for Inline<E, T> {
    #[inline(always)]
    fn empty(_: &'w Arena<'w>, _: usize) -> Self {
        Self { len: 0, slots: MaybeUninit::uninit() }
    }

    #[inline(always)]
    fn reserve(&mut self, _: usize) {}

    #[inline(always)]
    fn push(&mut self, record: T) {
        assert!(self.len < Self::CAPACITY, "{}", E::COMPLAINT);
        // SAFETY: the slots are aligned for `T`, and have room for `CAPACITY` of them.
        unsafe { self.first().add(self.len).write(record) }
        self.len += 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // This changes nothing, but shows the optimizer that the read cannot be of `len`.
        let slot = self.len.min(Self::CAPACITY.saturating_sub(1));
        // SAFETY: that slot held a record, and now counts as free.
        Some(unsafe { self.first().add(slot).read() })
    }

    #[inline(always)]
    fn latest_run(&mut self) -> &mut [T] {
        // SAFETY: the first `len` slots hold records.
        unsafe { &mut *ptr::slice_from_raw_parts_mut(self.first(), self.len) }
    }
}

impl<E: Extent, T> Drop for Inline<E, T> {
    #[inline]
    fn drop(&mut self) {
        while core::mem::needs_drop::<T>() && self.pop().is_some() {}
    }
}
