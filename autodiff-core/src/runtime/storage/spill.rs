//! Keeps a pullback small, by moving to the arena what would make it large: itself, if it is recursive, a long array, or
//! the pullbacks of a deep tree of calls.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::Deref;
use core::ptr::{self, NonNull};

use super::{Arena, Memory, Source};
use crate::runtime::{Answer, CallSite, Cheap, Decider, Effects, No, Pure, Smooth, Yes, saved};

/// Like a `Box<T>` in the arena. It is empty if the arena had run out.
pub struct Spilled<'w, T: ?Sized>(Option<NonNull<T>>, PhantomData<&'w Arena<'w>>);

impl<'w, S: Source> Memory<'w, S> {
    /// Room for a `T`, which is the caller's for `'w`.
    #[inline]
    fn room<T>(self) -> Option<NonNull<T>> {
        self.arena.take(self.depth(), 0, size_of::<T>().max(1), align_of::<T>()).map(NonNull::cast)
    }

    /// Spills what `make` gives and forgets its type: `erase` is its coercion to `D`. A debug build copies the value
    /// at each move, and this way those copies are not in the frames of a recursion.
    #[inline]
    pub fn place<T: 'w, D: ?Sized>(self, make: impl FnOnce() -> T, erase: fn(&mut T) -> &mut D) -> Spilled<'w, D> {
        const {
            assert!(
                S::HAS_ARENA,
                "a recursive function stores values for each call, and there is no heap: \
                 call `vjp_in` with a `Workspace`, or enable the `alloc` feature"
            );
        }
        let Some(mut place) = self.room::<T>() else { return Spilled(None, PhantomData) };
        // SAFETY: there is room for a `T`.
        let erased = erase(unsafe {
            place.write(make());
            place.as_mut()
        });
        assert!(ptr::addr_eq(erased, place.as_ptr()) && size_of_val(erased) == size_of::<T>());
        Spilled(Some(erased.into()), PhantomData)
    }
}

/// Lets an `FnOnce` be called through `dyn FnMut`.
#[inline]
pub fn take_once<F>(once: &mut Option<F>) -> F {
    saved(once.take())
}

impl<T: ?Sized> Spilled<'_, T> {
    #[inline]
    pub fn content(&mut self) -> &mut T {
        // SAFETY: it points to a `T` that it owns.
        unsafe { saved(self.0).as_mut() }
    }
}

impl<T: ?Sized> Drop for Spilled<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(place) = self.0 {
            // SAFETY: it points to the whole of a value that it owns, which the arena never drops or reads.
            unsafe { place.drop_in_place() }
        }
    }
}

impl<T> Deref for Spilled<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: it points to a `T` that it owns.
        unsafe { saved(self.0).as_ref() }
    }
}

/// Whether an array is worth spilling. A pullback is moved several times, and each move may be a copy on the stack.
pub struct Large<const IS_LARGE: bool>;

#[must_use]
pub const fn is_large(elements: usize) -> bool {
    cfg!(feature = "alloc") && elements > 4096
}

// The call site tells callers whether the function uses the arena.
impl Large<true> {
    #[inline]
    pub fn spill<'w, T: Copy>(_: &Site<Pure>, memory: Memory<'w, impl Source>, array: &T) -> Spilled<'w, T> {
        // SAFETY: there is room for a `T`, and a `T` may be copied.
        Spilled(memory.room().inspect(|place| unsafe { place.copy_from_nonoverlapping(array.into(), 1) }), PhantomData)
    }
}

impl Large<false> {
    /// The wrapper is only there to be dereferenced, as a [`Spilled`] is.
    #[inline(always)]
    pub fn spill<S, T: Copy>(_: &Site<Cheap>, _: Memory<'_, S>, array: &T) -> ManuallyDrop<T> {
        ManuallyDrop::new(*array)
    }
}

type Site<Level> = CallSite<Smooth<Level, (), ()>>;

/// How many levels of functions with several calls a pullback holds in itself.
///
/// A pullback holds those of its callees, so with two calls in each function its size doubles at each level. Every
/// fifth such level therefore spills them. Stable Rust cannot choose a type by a size, so levels are counted.
pub trait Height {
    /// The height of such a function, if this is the greatest of its callees'.
    type Caller: Height;
    /// Whether that function spills their pullbacks, and the opposite.
    type Spills: Answer;
    type Holds: Answer;
    type Max<Other: Height>: Height;
    type AtLeast1: Height;
    type AtLeast2: Height;
    type AtLeast3: Height;
}

pub enum Ground {}
pub enum First {}
pub enum Second {}
pub enum Third {}
pub enum Top {}

macro_rules! heights {
    ($($height:ty: $caller:ty, $spills:ty, $holds:ty, |$other:ident| $max:ty, [$one:ty, $two:ty, $three:ty];)*) => {$(
        impl Height for $height {
            type Caller = $caller;
            type Spills = $spills;
            type Holds = $holds;
            type Max<$other: Height> = $max;
            type AtLeast1 = $one;
            type AtLeast2 = $two;
            type AtLeast3 = $three;
        }
    )*};
}

heights! {
    Ground: First, No, Yes, |Other| Other, [First, Second, Third];
    First: Second, No, Yes, |Other| Other::AtLeast1, [First, Second, Third];
    Second: Third, No, Yes, |Other| Other::AtLeast2, [Second, Second, Third];
    Third: Top, No, Yes, |Other| Other::AtLeast3, [Third, Third, Third];
}

#[cfg(feature = "alloc")]
heights!(Top: Ground, Yes, No, |Other| Top, [Top, Top, Top];);
// There may be no arena.
#[cfg(not(feature = "alloc"))]
heights!(Top: Top, No, Yes, |Other| Top, [Top, Top, Top];);

/// The effects of the calls in a function that holds several of their pullbacks.
pub struct Several<E>(pub E);

impl<E: Effects> Several<E> {
    #[inline(always)]
    pub fn spill<'w, S: Source, T>(&self, memory: Memory<'w, S>, pullbacks: T) -> Pullbacks<'w, E::Height, T> {
        Pullbacks(<E::Height as Height>::Spills::change(pullbacks, |pullbacks| {
            let Some(place) = memory.room() else { return Spilled(None, PhantomData) };
            // SAFETY: there is room for a `T`.
            unsafe { place.write(pullbacks) };
            Spilled(Some(place), PhantomData)
        }))
    }
}

/// A `T` that holds pullbacks whose greatest height is `H`.
pub struct Pullbacks<'w, H: Height, T>(<H::Spills as Answer>::Either<Spilled<'w, T>, T>);

impl<H: Height, T> Pullbacks<'_, H, T> {
    #[inline(always)]
    pub fn take(self) -> T {
        // SAFETY: it points to a `T` that it owns, and with the pointer gone it is neither read nor dropped again.
        H::Spills::change_back(self.0, |mut spilled: Spilled<'_, T>| unsafe { saved(spilled.0.take()).read() })
    }
}

impl<E: Decider> Decider for Several<E> {
    const DECIDES: bool = E::DECIDES;
}

impl<E: Effects> Effects for Several<E> {
    const IS_PURE: bool = E::IS_PURE;
    type IsLight = <<E::Height as Height>::Holds as Answer>::And<E::IsLight>;
    type IsCheap = <<E::Height as Height>::Holds as Answer>::And<E::IsCheap>;
    type Height = <E::Height as Height>::Caller;
}
