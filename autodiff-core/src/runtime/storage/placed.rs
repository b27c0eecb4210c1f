//! A value in an arena whose type is forgotten, which is how a recursive function's pullback holds its own.

use core::ptr;

use super::{Memory, Source};
use crate::__private::saved;

/// Like a `Box<D>`. It is empty if the arena had run out.
pub struct Placed<'w, D: ?Sized>(Option<&'w mut D>);

impl<'w, S: Source> Memory<'w, S> {
    /// Places what `make` gives, and `erase` is its coercion to `D`. A debug build copies the value at each move, and
    /// this way those copies are not in the frames of the recursion.
    #[inline]
    pub fn place<T: 'w, D: ?Sized>(self, make: impl FnOnce() -> T, erase: fn(&mut T) -> &mut D) -> Placed<'w, D> {
        const {
            assert!(
                S::HAS_ARENA,
                "a recursive function stores values for each call, and there is no heap: \
                 call `vjp_in` with a `Workspace`, or enable the `alloc` feature"
            );
        }
        let place = self.arena.take(self.depth(), 0, size_of::<T>().max(1), align_of::<T>());
        Placed(place.map(|place| {
            let mut place = place.cast::<T>();
            // SAFETY: the arena handed out room for a `T`, which is ours for `'w`.
            let erased = erase(unsafe {
                place.write(make());
                place.as_mut()
            });
            assert!(ptr::addr_eq(erased, place.as_ptr()) && size_of_val(erased) == size_of::<T>());
            erased
        }))
    }
}

impl<D: ?Sized> Placed<'_, D> {
    #[inline]
    pub fn content(&mut self) -> &mut D {
        saved(self.0.as_deref_mut())
    }
}

impl<D: ?Sized> Drop for Placed<'_, D> {
    #[inline]
    fn drop(&mut self) {
        if let Some(content) = self.0.take() {
            // SAFETY: `place` checked that this is the whole value, and the arena never drops or reads it.
            unsafe { ptr::drop_in_place(content) }
        }
    }
}

/// Lets an `FnOnce` be called through `dyn FnMut`.
#[inline]
pub fn take_once<F>(once: &mut Option<F>) -> F {
    saved(once.take())
}
