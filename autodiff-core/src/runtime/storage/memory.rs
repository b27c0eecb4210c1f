//! The handle through which differentiated functions reach storage.

use core::marker::PhantomData;

use super::arena::Top;
use super::source::{Fusing, Handle, Own};
use super::{Arena, Source};
use crate::Real;
use crate::runtime::{Answer, ZeroKind};

#[derive(Clone, Copy)]
pub struct Memory<'w, S> {
    pub(super) arena: &'w Arena<'w>,
    /// Twice [`Self::depth`], plus [`Self::is_exact`]. In one word they keep the whole in two registers.
    level: usize,
    source: PhantomData<S>,
}

impl Arena<'_> {
    /// The arena of a function that needs none.
    #[inline(always)]
    #[must_use]
    pub fn empty() -> Self {
        Self::growing(&mut [])
    }

    #[inline(always)]
    pub fn memory<G: ZeroKind>(&self, _: G) -> Memory<'_, Own<G>> {
        Memory::of(self)
    }
}

impl<'w, S: Source> Memory<'w, S> {
    #[inline(always)]
    pub fn of(arena: &'w Arena<'w>) -> Self {
        Self { arena, level: 0, source: PhantomData }
    }

    /// The scope that tapes made from it belong to.
    #[inline(always)]
    pub(super) fn depth(self) -> usize {
        self.level / 2
    }

    /// Whether the caller decides something by the function's outputs.
    #[inline(always)]
    pub fn is_exact(self) -> bool {
        self.level % 2 == 1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exact_unless(self, is_waived: bool) -> Self {
        Self { level: self.level | usize::from(!is_waived), ..self }
    }

    #[inline(always)]
    pub fn watch(self) -> Watch<'w, S> {
        Watch(Handle::of(self.arena))
    }

    #[inline(always)]
    pub fn scope(self) -> Scope<'w, S> {
        let (depth, top) = self.arena.open();
        Scope { memory: Self { level: 2 * depth + self.level % 2, ..self }, top }
    }

    /// Whether no record has been lost for want of room.
    #[inline(always)]
    pub fn is_whole(self) -> bool {
        !self.watch().has_run_out()
    }

    #[inline(always)]
    pub(crate) fn with_source<Other>(self) -> Memory<'w, Other> {
        Memory { arena: self.arena, level: self.level, source: PhantomData }
    }

    #[inline(always)]
    pub fn fusing<const WANTS_RESULT: bool>(self) -> Memory<'w, Fusing<S, WANTS_RESULT>> {
        self.with_source()
    }

    /// The same memory for a method behind `dyn`, which cannot be generic over its source.
    #[inline(always)]
    pub fn erased(self) -> Memory<'w, super::Lent> {
        self.with_source()
    }

    #[inline(always)]
    pub fn inner(self) -> Memory<'w, S::Inner> {
        self.with_source()
    }

    #[inline(always)]
    pub fn deferral(self) -> Deferral<'w, S> {
        Deferral(Handle::of(self.arena))
    }

    /// The result, once the pullback has run. What the forward sweep gave only shows its type.
    #[inline(always)]
    pub fn delivered<T: Real>(self, _: T) -> T {
        let (single, double) = self.arena.result.get();
        T::narrowed(if size_of::<T>() == size_of::<f32>() { single.into() } else { double })
    }
}

/// Storage for code that the reverse sweep runs again. Dropping it takes the storage back.
pub struct Scope<'w, S: Source> {
    memory: Memory<'w, S>,
    top: Top,
}

impl<S: Source> Scope<'_, S> {
    #[inline(always)]
    pub fn memory(&self) -> Memory<'_, S> {
        self.memory
    }
}

impl<S: Source> Drop for Scope<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `open` gave both, and the tapes at this depth borrow `self`, so none of them is used again.
        unsafe { self.memory.arena.close(self.memory.depth(), self.top) }
    }
}

/// What a pullback keeps in order to see that storage has run out.
#[derive(Clone, Copy)]
pub struct Watch<'w, S: Source>(S::Watched<'w>);

impl<S: Source> Watch<'_, S> {
    #[inline(always)]
    pub fn has_run_out(self) -> bool {
        matches!(self.0.get(), Some(arena) if arena.has_run_out())
    }
}

/// Lets the outermost function leave its sums to the reverse sweep, which then delivers the result.
#[derive(Clone, Copy)]
pub struct Deferral<'w, S: Source>(S::Recipient<'w>);

impl<'w, S: Source> Deferral<'w, S> {
    #[inline(always)]
    pub fn defers(self) -> bool {
        self.0.get().is_some()
    }

    #[inline(always)]
    pub fn keep<T>(self, value: T) -> Kept<<S::Recipient<'w> as Handle<'w>>::IsNone, T> {
        Kept(<S::Recipient<'w> as Handle<'w>>::IsNone::otherwise(value))
    }

    #[inline(always)]
    pub fn deliver(self, result: impl Real) {
        if let (Some(arena), true) = (self.0.get(), S::WANTS_RESULT) {
            let is_single = size_of_val(&result) == size_of::<f32>();
            arena.result.set(if is_single { (result.widened() as f32, 0.0) } else { (0.0, result.widened()) });
        }
    }
}

/// A forward value that goes into the result. It takes no room in a pullback that will deliver nothing.
pub struct Kept<IsUnused: Answer, T>(IsUnused::Otherwise<T>);

impl<IsUnused: Answer, T: Default> Kept<IsUnused, T> {
    #[inline(always)]
    pub fn open(self) -> T {
        IsUnused::or(self.0, T::default)
    }
}
