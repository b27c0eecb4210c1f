//! A value in an arena whose type is forgotten, which is how a recursive function's pullback holds its own.

use core::ptr::NonNull;

use super::{Memory, Source};
use crate::__private::saved;

/// Like a `Box<D>`. It is empty if the arena had run out.
pub struct Placed<'w, D: ?Sized>(Option<Content<'w, D>>);

struct Content<'w, D: ?Sized> {
    erased: &'w mut D,
    /// Set if the value has anything to drop.
    owner: Option<(NonNull<u8>, unsafe fn(NonNull<u8>))>,
}

impl<'w, S: Source> Memory<'w, S> {
    /// `erase` is the coercion to `D`.
    #[inline(always)]
    pub fn place<T: 'w, D: ?Sized>(self, value: T, erase: fn(&mut T) -> &mut D) -> Placed<'w, D> {
        /// # Safety
        /// `place` holds a `T` that nothing borrows, and is not used again.
        unsafe fn drop_as<T>(place: NonNull<u8>) {
            // SAFETY: the caller's promise.
            unsafe { place.cast::<T>().drop_in_place() }
        }
        const {
            assert!(
                S::HAS_ARENA,
                "a recursive function stores values for each call, and there is no heap: \
                 call `vjp_in` with a `Workspace`, or enable the `alloc` feature"
            );
        }
        let place = self.arena.take(self.depth, 0, size_of::<T>().max(1), align_of::<T>());
        Placed(place.map(|place| {
            let mut typed = place.cast::<T>();
            // SAFETY: the arena handed out room for a `T`, which is ours for `'w`.
            let value = unsafe {
                typed.write(value);
                typed.as_mut()
            };
            Content { erased: erase(value), owner: core::mem::needs_drop::<T>().then_some((place, drop_as::<T>)) }
        }))
    }
}

impl<D: ?Sized> Placed<'_, D> {
    #[inline(always)]
    pub fn content(&mut self) -> &mut D {
        saved(self.0.as_mut()).erased
    }
}

impl<D: ?Sized> Drop for Placed<'_, D> {
    #[inline]
    fn drop(&mut self) {
        if let Some((place, drop)) = self.0.take().and_then(|content| content.owner) {
            // SAFETY: `drop` was made for the value in `place`, and the one borrow of it has just been given up.
            unsafe { drop(place) }
        }
    }
}
