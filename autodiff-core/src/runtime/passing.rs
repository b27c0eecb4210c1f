//! What a pullback's type tells its caller about the data that the function only passes on.
//!
//! A function may *take* an argument, as a `Vec` by value: the adjoint for it may then be [hollow](Tangent::hollow).
//! Or its result may be a *part* of an argument, as a getter's is. The caller then works on the argument's own adjoint
//! through a [`Lens`], and never runs the pullback. The macro cannot see callees, so a caller uses the methods that
//! `Lens` and [`Shape`] have in common, and rustc finds which it is.

use core::marker::PhantomData;
use core::ops::Deref;

use super::{Effects, Fallback, Impure, Keep, KeptForm, Lend, Shape, Sink, fill, keep, shape};
use crate::{Differentiable, NoTangent, Tangent};

/// A pullback that takes the arguments whose bits are set in `TAKEN`. `L` is a [`Lens`], a [`Rerun`] or `()`.
pub struct Described<const TAKEN: u64, Pullback, L>(pub Pullback, pub L);

impl<const TAKEN: u64, Pullback, L> Described<TAKEN, Pullback, L> {
    #[inline(always)]
    pub fn __opened(self) -> Pullback {
        self.0
    }
}

/// Its `get` gives the arguments that a pullback takes.
pub struct Takes<'a, Pullback>(pub &'a Pullback);

impl<const TAKEN: u64, Pullback, L> Takes<'_, Described<TAKEN, Pullback, L>> {
    #[inline(always)]
    pub fn get(self) -> u64 {
        TAKEN
    }
}

impl<Pullback> Fallback for Takes<'_, Pullback> {
    type Output = u64;

    #[inline(always)]
    fn get(self) -> u64 {
        0
    }
}

#[inline]
pub fn fill_unless<D: Sink<Own> + ?Sized, Own: Tangent>(
    taken: u64,
    argument: usize,
    adjoint: &mut D,
    shape: &Shape<Own>,
) {
    if argument >= u64::BITS as usize || taken >> argument & 1 == 0 {
        fill(adjoint, shape);
    }
}

/// The way from argument `AT`, a `Whole`, to the result, a `Part`: for the value, and for the adjoint.
pub struct Lens<const AT: usize, Whole: ?Sized, Part: ?Sized, DWhole: ?Sized, DPart: ?Sized, V, A> {
    value: V,
    adjoint: A,
    types: Types<Whole, Part, DWhole, DPart>,
}

type Types<A, B, C, D> = PhantomData<fn(&A, &B, &C, &D)>;

impl<const AT: usize, Whole: ?Sized, Part: ?Sized, DWhole: ?Sized, DPart: ?Sized, V, A>
    Lens<AT, Whole, Part, DWhole, DPart, V, A>
where
    V: Fn(&Whole) -> &Part,
    A: Fn(&mut DWhole) -> Option<&mut DPart>,
{
    #[inline(always)]
    pub fn new(value: V, adjoint: A) -> Self {
        Self { value, adjoint, types: PhantomData }
    }

    #[inline(always)]
    pub fn is_part(&self) -> bool {
        true
    }

    #[inline(always)]
    pub fn own<'a>(&self, _: &'a mut NoTangent) -> Option<&'a mut DPart> {
        None
    }

    #[inline(always)]
    pub fn within<'a, D: Sink<DWhole> + ?Sized>(&self, whole: &'a mut D) -> Option<&'a mut DPart>
    where
        DWhole: 'a,
    {
        (self.adjoint)(whole.sink()?)
    }

    #[inline(always)]
    pub fn lend<'a>(&self, (): (), (): &(), whole: &'a Whole) -> &'a Part {
        (self.value)(whole)
    }

    pub fn seed<D>(&self, _: NoTangent) -> D {
        unreachable!("the pullback of a part is not run")
    }
}

impl<D: Tangent> Shape<D> {
    #[inline(always)]
    pub fn is_part(&self) -> bool {
        false
    }

    /// The result's adjoint, if it has one of its own.
    #[inline(always)]
    pub fn own<'a>(&self, own: &'a mut D) -> Option<&'a mut D> {
        Some(own)
    }

    /// The result's adjoint, if it is a part of the argument's.
    #[inline(always)]
    pub fn within<'a, Whole: ?Sized>(&self, _: &'a mut Whole) -> Option<&'a mut D> {
        None
    }

    /// The result again, from what [`Origin::keep`] gave or from the argument.
    #[inline(always)]
    pub fn lend<'a, Copy, L: Lend<'a, Copy>, Whole: ?Sized>(&self, moved: L, copy: &'a Copy, _: &Whole) -> L::Lent {
        moved.lend(copy)
    }

    #[inline(always)]
    pub fn seed(&self, own: D) -> D {
        own
    }
}

/// A part's own adjoint holds nothing.
impl<const AT: usize, Whole: ?Sized, Part: ?Sized, DWhole: ?Sized, DPart: ?Sized, V, A> Deref
    for Lens<AT, Whole, Part, DWhole, DPart, V, A>
{
    type Target = Shape<NoTangent>;

    #[inline(always)]
    fn deref(&self) -> &Shape<NoTangent> {
        &Shape(())
    }
}

/// Where a call's result, an `R`, comes from.
pub trait Origin<R> {
    type Kept;

    /// What the reverse sweep needs to have the result again.
    fn keep(&self, result: R) -> Self::Kept;
}

impl<D: Tangent, R: Differentiable<Passing: Keep<R>>> Origin<R> for Shape<D> {
    type Kept = KeptForm<R>;

    #[inline(always)]
    fn keep(&self, result: R) -> KeptForm<R> {
        keep(result)
    }
}

impl<const AT: usize, Whole: ?Sized, Part: ?Sized, DWhole: ?Sized, DPart: ?Sized, V, A, R> Origin<R>
    for Lens<AT, Whole, Part, DWhole, DPart, V, A>
{
    type Kept = ((), ());

    #[inline(always)]
    fn keep(&self, _: R) -> ((), ()) {
        ((), ())
    }
}

/// A call's pullback and result. Its `get` gives the lens if the result is a part of argument `AT`, and else the shape.
pub struct OriginOf<'a, const AT: usize, Pullback, R>(pub &'a Pullback, pub &'a R);

impl<const AT: usize, const TAKEN: u64, Pullback, R, Whole, Part, DWhole, DPart, V: Copy, A: Copy>
    OriginOf<'_, AT, Described<TAKEN, Pullback, Lens<AT, Whole, Part, DWhole, DPart, V, A>>, R>
where
    Whole: ?Sized,
    Part: ?Sized,
    DWhole: ?Sized,
    DPart: ?Sized,
{
    #[inline(always)]
    pub fn get(self) -> Lens<AT, Whole, Part, DWhole, DPart, V, A> {
        Lens { ..self.0.1 }
    }
}

impl<const AT: usize, Pullback, R: Differentiable> Fallback for OriginOf<'_, AT, Pullback, R> {
    type Output = Shape<R::Tangent>;

    #[inline(always)]
    fn get(self) -> Self::Output {
        shape(self.1)
    }
}

/// Goes with the pullback of a nested `grad` or `jvp`, which runs the inner function again. `E` are its effects.
pub struct Rerun<E>(PhantomData<E>);

pub type Rerunning<Pullback, E> = Described<0, Pullback, Rerun<E>>;

/// The closure calls the inner function's forward half. It is never run.
#[inline(always)]
pub fn rerunning<Pullback, R, Inner, E>(
    pullback: Pullback,
    _: impl FnOnce() -> (R, Inner, E),
) -> Rerunning<Pullback, E> {
    Described(pullback, Rerun(PhantomData))
}

/// A value in a closure that is there only for its type.
#[must_use]
pub fn never<T>() -> T {
    unreachable!("only the type is wanted")
}

/// A pullback, whose `get` gives the effects of what it runs again.
pub struct RerunOf<'a, Pullback>(pub &'a Pullback);

impl<Pullback, E> RerunOf<'_, Rerunning<Pullback, E>> {
    #[inline(always)]
    pub fn get(self) -> Rerun<E> {
        Rerun(PhantomData)
    }
}

impl<Pullback> Fallback for RerunOf<'_, Pullback> {
    type Output = Rerun<()>;

    #[inline(always)]
    fn get(self) -> Rerun<()> {
        Rerun(PhantomData)
    }
}

/// rustc prints the line that fails, which is how the user gets to read it.
pub const fn refuse_rerun<E: Effects>() {
    let _shown = ["differentiating this derivative runs its function a second time, and that may have effects; \
          move the plain code out of it, or allow the repeat by `#[checkpoint(recompute)]` on a `let`"]
        [!E::IS_PURE as usize];
}

/// An argument that a call consumes. Its `get` keeps it for making the call again only if it is `Copy`, since any other
/// may be large.
pub struct Consumed<'a, T>(pub &'a T);

impl<T: Copy> Consumed<'_, T> {
    #[inline(always)]
    pub fn get(self) -> Repeatable<T> {
        Repeatable(*self.0)
    }
}

impl<T> Fallback for Consumed<'_, T> {
    type Output = Gone<T>;

    #[inline(always)]
    fn get(self) -> Gone<T> {
        Gone(PhantomData)
    }
}

pub struct Repeatable<T>(T);

impl<T> Repeatable<T> {
    /// The effects to go by, where the call's own are `effects`.
    #[inline(always)]
    pub fn limit<E>(&self, effects: E) -> E {
        effects
    }
}

pub struct Gone<T>(PhantomData<T>);

impl<T> Gone<T> {
    #[inline(always)]
    pub fn limit<E>(&self, _: E) -> Impure {
        Impure
    }
}

impl<T> Deref for Repeatable<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Deref for Gone<T> {
    type Target = T;

    fn deref(&self) -> &T {
        unreachable!("a call with these effects is not made again")
    }
}
