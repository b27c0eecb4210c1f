//! Who provides the storage, as a type, so that a pullback pays only for what its caller needs.

use super::stacked::Stacked;
use super::{Arena, Extent, Records};
use crate::runtime::{Answer, No, StrongZeros, Yes, ZeroKind};

pub trait Source: Copy + 'static {
    type Records<'w, E: Extent, T>: Records<'w, T>;
    /// The arena, if it can run out.
    type Watched<'w>: Handle<'w>;
    /// The arena, if the result can wait for the pullback, which leaves it there.
    type Recipient<'w>: Handle<'w>;
    /// The source for the function's own callees, whose results it needs at once.
    type Inner: Source;
    type ZeroKind: ZeroKind;

    const ZEROS: Self::ZeroKind = <Self::ZeroKind>::VALUE;
    const HAS_ARENA: bool = true;
    const WANTS_RESULT: bool = true;
}

#[inline(always)]
#[must_use]
pub fn zeros_of<S: Source>() -> S::ZeroKind {
    S::ZeroKind::default()
}

/// `vjp` and `grad` do: from the stack, and then from the heap if there is one.
#[derive(Clone, Copy)]
pub struct Own<G = StrongZeros>(G);

impl<G: ZeroKind> Source for Own<G> {
    #[cfg(feature = "alloc")]
    type Records<'w, E: Extent, T> = Stacked<'w, T>;
    #[cfg(not(feature = "alloc"))]
    type Records<'w, E: Extent, T> = super::inline::Inline<E, T>;
    type Watched<'w> = ();
    type Recipient<'w> = ();
    type Inner = Self;
    type ZeroKind = G;

    const HAS_ARENA: bool = cfg!(feature = "alloc");
}

/// The caller of `vjp_in` does.
#[derive(Clone, Copy)]
pub struct Lent;

impl Source for Lent {
    type Records<'w, E: Extent, T> = Stacked<'w, T>;
    type Watched<'w> = &'w Arena<'w>;
    type Recipient<'w> = ();
    type Inner = Self;
    type ZeroKind = StrongZeros;
}

/// `S` does, for a function whose caller can wait until the pullback has run, or wants no result at all.
#[derive(Clone, Copy)]
pub struct Fusing<S, const WANTS_RESULT: bool>(S);

impl<S: Source, const WANTS_RESULT: bool> Source for Fusing<S, WANTS_RESULT> {
    type Records<'w, E: Extent, T> = S::Records<'w, E, T>;
    type Watched<'w> = S::Watched<'w>;
    type Recipient<'w> = &'w Arena<'w>;
    type Inner = S;
    type ZeroKind = S::ZeroKind;

    const HAS_ARENA: bool = S::HAS_ARENA;
    const WANTS_RESULT: bool = WANTS_RESULT;
}

/// An `Option<&Arena>` whose variant is its type, so that `None` takes no room in a pullback.
pub trait Handle<'w>: Copy + 'w {
    type IsNone: Answer;

    fn of(arena: &'w Arena<'w>) -> Self;

    fn get(self) -> Option<&'w Arena<'w>>;
}

impl<'w> Handle<'w> for () {
    type IsNone = Yes;

    #[inline(always)]
    fn of(_: &'w Arena<'w>) {}

    #[inline(always)]
    fn get(self) -> Option<&'w Arena<'w>> {
        None
    }
}

impl<'w> Handle<'w> for &'w Arena<'w> {
    type IsNone = No;

    #[inline(always)]
    fn of(arena: Self) -> Self {
        arena
    }

    #[inline(always)]
    fn get(self) -> Option<Self> {
        Some(self)
    }
}
