//! Where the forward sweep leaves values for the reverse sweep.

use super::saved;

/// One record for each iteration of a loop, read back last first.
///
/// Records of size zero need no allocator. The macro cannot tell which those are, so the check happens when the
/// tape is instantiated.
pub struct Tape<T> {
    #[cfg(feature = "alloc")]
    records: alloc::vec::Vec<T>,
    #[cfg(not(feature = "alloc"))]
    records: Option<T>,
}

#[cfg(feature = "alloc")]
impl<T> Tape<T> {
    #[inline]
    pub const fn empty() -> Self {
        Self { records: alloc::vec::Vec::new() }
    }

    #[inline]
    pub fn reserve(&mut self, records: usize) {
        self.records.reserve(records);
    }

    #[inline]
    pub fn push(&mut self, record: T) {
        self.records.push(record);
    }

    #[inline]
    pub fn pop(&mut self) -> T {
        saved(self.records.pop())
    }
}

#[cfg(not(feature = "alloc"))]
impl<T: Clone> Tape<T> {
    #[inline]
    pub const fn empty() -> Self {
        const { assert!(size_of::<T>() == 0, "this loop stores values for the reverse sweep: enable the `alloc` feature") };
        Self { records: None }
    }

    #[inline]
    pub fn reserve(&mut self, _: usize) {}

    #[inline]
    pub fn push(&mut self, record: T) {
        self.records = Some(record);
    }

    #[inline]
    pub fn pop(&mut self) -> T {
        saved(self.records.clone())
    }
}
