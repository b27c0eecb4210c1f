//! A tape's records, in runs within an arena.
//!
//! A run grows in place while nothing else takes from the arena. Otherwise the tape starts another, with a [`Link`]
//! to the last one in front of it.

use core::ptr::{self, NonNull};

use super::{Arena, Records};
use crate::runtime::saved;

pub struct Stacked<'w, T> {
    arena: &'w Arena<'w>,
    depth: usize,
    /// How many records there are, if they have no size. Others are not counted, so a push or a pop has one test.
    weightless: usize,
    /// The start of the oldest run in use, which is the only one with no link.
    first: *mut T,
    /// The latest run: `start..cursor` holds records, and `cursor..end` is room for more.
    start: *mut T,
    cursor: *mut T,
    end: *mut T,
}

/// The records of the run before. That run is never empty.
struct Link<T> {
    start: *mut T,
    cursor: *mut T,
}

impl<T> Stacked<'_, T> {
    const IS_SIZED: bool = size_of::<T>() > 0;

    /// Makes room for `records` in one run, where there is less. Fails if the arena has run out.
    #[inline(always)]
    fn grow(&mut self, records: usize) -> bool {
        let bytes = records.saturating_mul(size_of::<T>());
        let missing = bytes - (self.end.addr() - self.cursor.addr());
        if self.start != self.end && self.arena.extend(self.depth, self.end.cast(), missing) {
            self.end = self.end.wrapping_byte_add(missing);
            return true;
        }
        // The link is all that an empty run is still needed for.
        let has_records = self.start != self.cursor || self.follow_link();
        let link = has_records.then_some(Link { start: self.start, cursor: self.cursor });
        let Some(start) = start_run(self.arena, self.depth, link, bytes) else { return false };
        if !has_records {
            self.first = start;
        }
        (self.start, self.cursor, self.end) = (start, start, start.wrapping_byte_add(bytes));
        true
    }

    /// Goes back from an empty run, if there is one before it.
    #[inline(always)]
    fn follow_link(&mut self) -> bool {
        if self.start == self.first {
            return false;
        }
        // SAFETY: every run but the first was started with a link in front of it.
        let Link { start, cursor } = unsafe { self.start.cast::<Link<T>>().sub(1).read_unaligned() };
        (self.start, self.cursor, self.end) = (start, cursor, cursor);
        true
    }
}

/// It takes the tape's parts and not the tape, so that those can stay in registers.
fn start_run<T>(arena: &Arena<'_>, depth: usize, link: Option<Link<T>>, bytes: usize) -> Option<*mut T> {
    let header = if link.is_some() { size_of::<Link<T>>() } else { 0 };
    let start = arena.take(depth, header, bytes, align_of::<T>())?;
    if let Some(link) = link {
        // SAFETY: the arena handed out `header` bytes before `start`.
        unsafe { start.cast::<Link<T>>().sub(1).write_unaligned(link) }
    }
    Some(start.cast().as_ptr())
}

impl<'w, T> Records<'w, T> for Stacked<'w, T> {
    #[inline(always)]
    fn empty(arena: &'w Arena<'w>, depth: usize) -> Self {
        let nowhere = NonNull::dangling().as_ptr();
        Self { arena, depth, weightless: 0, first: nowhere, start: nowhere, cursor: nowhere, end: nowhere }
    }

    #[inline(always)]
    fn reserve(&mut self, records: usize) {
        if records.saturating_mul(size_of::<T>()) > self.end.addr() - self.cursor.addr() {
            self.grow(records);
        }
    }

    /// Drops the record if the arena has run out. The caller then reports that, and never pops.
    #[inline(always)]
    fn push(&mut self, record: T) {
        if Self::IS_SIZED && self.cursor == self.end && !self.grow(1) {
            return;
        }
        // SAFETY: the run has room for a record at `cursor`, which is aligned.
        unsafe {
            self.cursor.write(record);
            self.cursor = self.cursor.add(1);
        }
        self.weightless += usize::from(!Self::IS_SIZED);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<T> {
        if !Self::IS_SIZED {
            self.weightless = self.weightless.checked_sub(1)?;
        } else if self.cursor == self.start && !self.follow_link() {
            return None;
        }
        // SAFETY: a link never leads to an empty run, so there is a record before `cursor`. It is read only once.
        unsafe {
            self.cursor = self.cursor.sub(1);
            Some(self.cursor.read())
        }
    }

    #[inline(always)]
    fn latest_run(&mut self) -> &mut [T] {
        let len = (self.cursor.addr() - self.start.addr()).checked_div(size_of::<T>()).unwrap_or(self.weightless);
        // SAFETY: `start..cursor` holds records that only this tape can reach.
        unsafe { &mut *ptr::slice_from_raw_parts_mut(self.start, len) }
    }

    #[inline(always)]
    fn push_all(&mut self, records: &[T])
    where
        T: Copy,
    {
        if size_of_val(records) > self.end.addr() - self.cursor.addr() && !self.grow(records.len()) {
            return;
        }
        // SAFETY: the run has room for them at `cursor`, and nothing else borrows it.
        unsafe {
            self.cursor.copy_from_nonoverlapping(records.as_ptr(), records.len());
            self.cursor = self.cursor.add(records.len());
        }
        self.weightless += if Self::IS_SIZED { 0 } else { records.len() };
    }

    #[inline(always)]
    fn pop_all(&mut self, records: &mut [T])
    where
        T: Copy,
    {
        if !Self::IS_SIZED {
            return records.iter_mut().for_each(|record| *record = saved(self.pop()));
        }
        // Going on one at a time instead would make the optimizer move a vector's lanes one at a time here too.
        assert!(size_of_val(records) <= self.cursor.addr() - self.start.addr());
        // SAFETY: the run holds that many records before `cursor`.
        unsafe {
            self.cursor = self.cursor.sub(records.len());
            records.as_mut_ptr().copy_from_nonoverlapping(self.cursor, records.len());
        }
    }
}

impl<T> Drop for Stacked<'_, T> {
    #[inline]
    fn drop(&mut self) {
        while core::mem::needs_drop::<T>() && self.pop().is_some() {}
    }
}
