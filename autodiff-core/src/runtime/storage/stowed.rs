//! A value that waits for the reverse sweep in the arena, so that a pullback holds only its address.

use core::marker::PhantomData;
use core::ops::Deref;
use core::ptr::NonNull;

use super::{Arena, Memory, Source};
use crate::__private::{Answer, CallSite, Cheap, Pure, Smooth, saved};

/// A `T`, in the arena if `A` is `Yes`.
pub struct Stowed<'w, A: Answer, T>(A::Either<Remote<'w, T>, T>);

impl<'w, A: Answer, T> Stowed<'w, A, T> {
    #[inline(always)]
    pub(super) fn new<S: Source>(memory: Memory<'w, S>, value: T) -> Self {
        Self(A::change(value, |value| Remote::new(memory.arena, memory.depth(), value)))
    }

    #[inline(always)]
    pub fn take(self) -> T {
        A::change_back(self.0, Remote::take)
    }
}

/// Owns the `T` that it points to. It is empty if the arena had run out.
pub struct Remote<'w, T>(Option<NonNull<T>>, PhantomData<&'w Arena<'w>>);

impl<'w, T> Remote<'w, T> {
    #[inline]
    fn new(arena: &'w Arena<'w>, depth: usize, value: T) -> Self {
        let place = room(arena, depth);
        if let Some(place) = place {
            // SAFETY: the arena handed out room for a `T`, which is ours for `'w`.
            unsafe { place.write(value) }
        }
        Self(place, PhantomData)
    }

    #[inline]
    fn take(mut self) -> T {
        // SAFETY: it points to a `T` that it owns, and with the pointer gone it is neither read nor dropped again.
        unsafe { saved(self.0.take()).read() }
    }
}

impl<T> Drop for Remote<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(place) = self.0 {
            // SAFETY: it points to a `T` that it owns, which has not been taken.
            unsafe { place.drop_in_place() }
        }
    }
}

impl<T> Deref for Remote<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: it points to a `T` that it owns.
        unsafe { saved(self.0).as_ref() }
    }
}

#[inline]
fn room<T>(arena: &Arena<'_>, depth: usize) -> Option<NonNull<T>> {
    arena.take(depth, 0, size_of::<T>().max(1), align_of::<T>()).map(NonNull::cast)
}

/// Whether an array is worth stowing. A pullback is moved several times, and each move may be a copy on the stack.
pub struct Large<const IS_LARGE: bool>;

#[must_use]
pub const fn is_large(elements: usize) -> bool {
    cfg!(feature = "alloc") && elements > 4096
}

// The call site tells callers whether the function uses the arena.
impl Large<true> {
    #[inline]
    pub fn stow<'w, S, T: Copy>(_: &CallSite<Smooth<Pure, (), ()>>, memory: Memory<'w, S>, array: &T) -> Remote<'w, T> {
        let place = room(memory.arena, memory.depth());
        if let Some(place) = place {
            // SAFETY: the arena handed out room for a `T`, which is ours for `'w`, and a `T` may be copied.
            unsafe { place.copy_from_nonoverlapping(array.into(), 1) }
        }
        Remote(place, PhantomData)
    }
}

impl Large<false> {
    #[inline(always)]
    pub fn stow<S, T: Copy>(_: &CallSite<Smooth<Cheap, (), ()>>, _: Memory<'_, S>, array: &T) -> Near<T> {
        Near(*array)
    }
}

pub struct Near<T>(T);

impl<T> Deref for Near<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}
