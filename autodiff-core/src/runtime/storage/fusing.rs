//! Lets the outermost function leave its sums to the reverse sweep, which then delivers the result.

use core::cell::Cell;
use core::marker::PhantomData;

use super::{Arena, Extent, Memory, Source};
use crate::Real;

/// The storage of `S`, for a function whose caller can wait until the pullback has run, or wants no result at all.
pub struct Fusing<S, const WANTS_RESULT: bool>(PhantomData<S>);

impl<S: Source, const WANTS_RESULT: bool> Source for Fusing<S, WANTS_RESULT> {
    type Records<'w, E: Extent, T> = S::Records<'w, E, T>;
    type Watch<'w> = S::Watch<'w>;
    type Deferral<'w> = Deferred<'w, WANTS_RESULT>;
    type Inner = S;
    type Guard = S::Guard;

    const HAS_ARENA: bool = S::HAS_ARENA;

    #[inline(always)]
    fn watch<'w>(arena: &'w Arena<'w>) -> S::Watch<'w> {
        S::watch(arena)
    }

    #[inline(always)]
    fn deferral<'w>(arena: &'w Arena<'w>) -> Deferred<'w, WANTS_RESULT> {
        Deferred(&arena.result)
    }
}

pub trait Deferral: Copy {
    /// It takes no room in a pullback that will deliver nothing.
    type Slot<T>;

    fn defers(self) -> bool;

    fn keep<T>(self, value: T) -> Kept<Self, T>;

    fn open<T: Default>(slot: Self::Slot<T>) -> T;

    fn deliver(self, result: impl Real);
}

/// A forward value that goes into the result.
pub struct Kept<D: Deferral, T>(D::Slot<T>);

impl<D: Deferral, T: Default> Kept<D, T> {
    #[inline(always)]
    pub fn open(self) -> T {
        D::open(self.0)
    }
}

/// A caller that goes on with the result at once.
impl Deferral for () {
    type Slot<T> = ();

    #[inline(always)]
    fn defers(self) -> bool {
        false
    }

    #[inline(always)]
    fn keep<T>(self, _: T) -> Kept<Self, T> {
        Kept(())
    }

    #[inline(always)]
    fn open<T: Default>((): ()) -> T {
        T::default()
    }

    #[inline(always)]
    fn deliver(self, _: impl Real) {}
}

#[derive(Clone, Copy)]
pub struct Deferred<'w, const WANTS_RESULT: bool>(&'w Cell<Delivery>);

/// Room for either float, so that a target without `f64` arithmetic converts nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Delivery(f32, f64);

impl<const WANTS_RESULT: bool> Deferral for Deferred<'_, WANTS_RESULT> {
    type Slot<T> = T;

    #[inline(always)]
    fn defers(self) -> bool {
        true
    }

    #[inline(always)]
    fn keep<T>(self, value: T) -> Kept<Self, T> {
        Kept(value)
    }

    #[inline(always)]
    fn open<T: Default>(value: T) -> T {
        value
    }

    #[inline(always)]
    fn deliver(self, result: impl Real) {
        if WANTS_RESULT {
            let is_single = size_of_val(&result) == size_of::<f32>();
            self.0.set(if is_single {
                Delivery(result.widened() as f32, 0.0)
            } else {
                Delivery(0.0, result.widened())
            });
        }
    }
}

impl<'w, S: Source> Memory<'w, S> {
    #[inline(always)]
    pub fn fusing<const WANTS_RESULT: bool>(self) -> Memory<'w, Fusing<S, WANTS_RESULT>> {
        self.cast()
    }

    #[inline(always)]
    pub fn deferral(self) -> S::Deferral<'w> {
        S::deferral(self.arena)
    }

    /// For the function's own callees, whose results it needs at once.
    #[inline(always)]
    pub fn inner(self) -> Memory<'w, S::Inner> {
        self.cast()
    }

    /// The result, once the pullback has run. What the forward sweep gave only shows its type.
    #[inline(always)]
    pub fn delivered<T: Real>(self, _: T) -> T {
        let Delivery(single, double) = self.arena.result.get();
        T::narrowed(if size_of::<T>() == size_of::<f32>() { single.into() } else { double })
    }
}
