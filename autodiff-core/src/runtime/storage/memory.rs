//! The handle through which differentiated functions reach storage.

use core::marker::PhantomData;

use super::arena::{Top, Word};
use super::stacked::Stacked;
use super::{Arena, Deferral, Extent, Records};
use crate::__private::{Guard, Guarded};

/// Who provides the storage.
pub trait Source: 'static {
    type Records<'w, E: Extent, T>: Records<'w, T>;
    /// What a pullback keeps in order to see that storage has run out.
    type Watch<'w>: Watch + Copy + 'w;
    /// Whether the result can wait for the pullback.
    type Deferral<'w>: Deferral + 'w;
    type Inner: Source;
    type Guard: Guard;

    const HAS_ARENA: bool;

    fn watch<'w>(arena: &'w Arena<'w>) -> Self::Watch<'w>;

    fn deferral<'w>(arena: &'w Arena<'w>) -> Self::Deferral<'w>;
}

#[inline(always)]
#[must_use]
pub fn guard_of<S: Source>() -> S::Guard {
    S::Guard::default()
}

/// `vjp` and `grad` do: from the stack, and then from the heap if there is one.
pub struct Own<G = Guarded>(G);

impl<G: Guard> Source for Own<G> {
    #[cfg(feature = "alloc")]
    type Records<'w, E: Extent, T> = Stacked<'w, T>;
    #[cfg(not(feature = "alloc"))]
    type Records<'w, E: Extent, T> = super::inline::Inline<E, T>;
    type Watch<'w> = ();
    type Deferral<'w> = ();
    type Inner = Self;
    type Guard = G;

    const HAS_ARENA: bool = cfg!(feature = "alloc");

    #[inline(always)]
    fn deferral<'w>(_: &'w Arena<'w>) {}

    #[inline(always)]
    fn watch<'w>(_: &'w Arena<'w>) {}
}

/// The caller of `vjp_in` does.
pub struct Lent;

impl Source for Lent {
    type Records<'w, E: Extent, T> = Stacked<'w, T>;
    type Watch<'w> = &'w Arena<'w>;
    type Deferral<'w> = ();
    type Inner = Self;
    type Guard = Guarded;

    const HAS_ARENA: bool = true;

    #[inline(always)]
    fn deferral<'w>(_: &'w Arena<'w>) {}

    #[inline(always)]
    fn watch<'w>(arena: &'w Arena<'w>) -> &'w Arena<'w> {
        arena
    }
}

pub trait Watch {
    fn has_run_out(self) -> bool;
}

impl Watch for () {
    #[inline(always)]
    fn has_run_out(self) -> bool {
        false
    }
}

impl Watch for &Arena<'_> {
    #[inline(always)]
    fn has_run_out(self) -> bool {
        Arena::has_run_out(self)
    }
}

pub struct Memory<'w, S> {
    pub(super) arena: &'w Arena<'w>,
    /// Twice [`Self::depth`], plus [`Self::is_exact`]. In one word they keep the whole in two registers.
    level: usize,
    source: PhantomData<S>,
}

impl<S> Clone for Memory<'_, S> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Memory<'_, S> {}

impl<S> Memory<'_, S> {
    /// The scope that tapes made from it belong to.
    #[inline(always)]
    pub(super) fn depth(self) -> usize {
        self.level / 2
    }
}

impl<'w, S: Source> Memory<'w, S> {
    #[inline(always)]
    pub fn of(arena: &'w Arena<'w>) -> Self {
        Self { arena, level: 0, source: PhantomData }
    }

    #[inline(always)]
    pub(super) fn cast<Other>(self) -> Memory<'w, Other> {
        Memory { arena: self.arena, level: self.level, source: PhantomData }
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
    pub fn watch(self) -> S::Watch<'w> {
        S::watch(self.arena)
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
}

/// Storage for code that the reverse sweep runs again. Dropping it takes the storage back.
pub struct Scope<'w, S> {
    memory: Memory<'w, S>,
    top: Top,
}

impl<S> Scope<'_, S> {
    #[inline(always)]
    pub fn memory(&self) -> Memory<'_, S> {
        self.memory
    }
}

impl<S> Drop for Scope<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `open` gave both, and the tapes at this depth borrow `self`, so none of them is used again.
        unsafe { self.memory.arena.close(self.memory.depth(), self.top) }
    }
}

/// What `vjp` fills before it turns to the heap, in units of 16 bytes. Without a heap, each tape brings its own.
pub struct StackSpace<const WORDS: usize> {
    #[cfg(feature = "alloc")]
    words: [Word; WORDS],
    #[cfg(not(feature = "alloc"))]
    words: [Word; 0],
}

#[inline(always)]
pub fn stack_space<const WORDS: usize>() -> StackSpace<WORDS> {
    StackSpace { words: [Word::uninit(); _] }
}

impl<const WORDS: usize> StackSpace<WORDS> {
    #[inline(always)]
    pub fn arena(&mut self) -> Arena<'_> {
        Arena::growing(&mut self.words)
    }
}

impl Arena<'_> {
    #[inline(always)]
    pub fn memory<G: Guard>(&self, _: G) -> Memory<'_, Own<G>> {
        Memory::of(self)
    }
}
