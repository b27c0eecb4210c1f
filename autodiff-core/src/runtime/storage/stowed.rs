//! A value that waits for the reverse sweep in the arena, so that a pullback holds only its address.

use core::marker::PhantomData;
use core::ptr::NonNull;

use super::{Arena, Memory, Source};
use crate::__private::{Answer, saved};

/// A `T`, in the arena if `A` is `Yes`.
pub struct Stowed<'w, A: Answer, T>(A::Either<Remote<'w, T>, T>);

impl<'w, A: Answer, T> Stowed<'w, A, T> {
    #[inline(always)]
    pub(super) fn new<S: Source>(memory: Memory<'w, S>, value: T) -> Self {
        Self(A::change(value, |value| Remote::new(memory.arena, memory.depth, value)))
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
        let place = arena.take(depth, 0, size_of::<T>().max(1), align_of::<T>()).map(NonNull::cast::<T>);
        if let Some(place) = place {
            // SAFETY: the arena handed out room for a `T`, which is ours for `'w`.
            unsafe { place.write(value) }
        }
        Self(place, PhantomData)
    }

    #[inline]
    fn take(mut self) -> T {
        // SAFETY: `new` wrote a `T` there, and with the pointer gone it is neither read nor dropped again.
        unsafe { saved(self.0.take()).read() }
    }
}

impl<T> Drop for Remote<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(place) = self.0 {
            // SAFETY: `new` wrote a `T` there, which has not been taken.
            unsafe { place.drop_in_place() }
        }
    }
}
