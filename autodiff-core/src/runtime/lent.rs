//! What a hidden function gives in the place of a `&mut` to a part of its argument: the way to that part.
//!
//! It borrows nothing. The caller uses it as it would an index: on the argument, on its tangent and on its adjoint.

use core::borrow::BorrowMut;
use core::marker::PhantomData;

use super::{check_element, saved};
use crate::tangent::Sink;

/// From a whole `W` to its part `P`, and from the tangent of the one to that of the other.
pub trait Way<W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized>: Copy {
    fn part<'a>(&self, whole: &'a W) -> &'a P;
    fn part_mut<'a>(&self, whole: &'a mut W) -> &'a mut P;
    fn tangent<'a>(&self, whole: &'a DW) -> &'a DP;
    fn tangent_mut<'a>(&self, whole: &'a mut DW) -> &'a mut DP;
}

/// Some indices, and a function of them for each method.
impl<W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized, I: Copy, A, B, C, D> Way<W, P, DW, DP> for (I, A, B, C, D)
where
    A: Fn(&W, I) -> &P + Copy,
    B: Fn(&mut W, I) -> &mut P + Copy,
    C: Fn(&DW, I) -> &DP + Copy,
    D: Fn(&mut DW, I) -> &mut DP + Copy,
{
    #[inline(always)]
    fn part<'a>(&self, whole: &'a W) -> &'a P {
        self.1(whole, self.0)
    }

    #[inline(always)]
    fn part_mut<'a>(&self, whole: &'a mut W) -> &'a mut P {
        let read: *const P = self.1(whole, self.0);
        let written = self.2(whole, self.0);
        check_element(read, written);
        written
    }

    #[inline(always)]
    fn tangent<'a>(&self, whole: &'a DW) -> &'a DP {
        self.3(whole, self.0)
    }

    #[inline(always)]
    fn tangent_mut<'a>(&self, whole: &'a mut DW) -> &'a mut DP {
        self.4(whole, self.0)
    }
}

/// The way of a function that is never run.
#[derive(Clone, Copy)]
pub enum NoWay {}

impl<W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized> Way<W, P, DW, DP> for NoWay {
    fn part<'a>(&self, _: &'a W) -> &'a P {
        match *self {}
    }

    fn part_mut<'a>(&self, _: &'a mut W) -> &'a mut P {
        match *self {}
    }

    fn tangent<'a>(&self, _: &'a DW) -> &'a DP {
        match *self {}
    }

    fn tangent_mut<'a>(&self, _: &'a mut DW) -> &'a mut DP {
        match *self {}
    }
}

/// A way into argument `AT`. A caller that does not expect one fails to compile, and the name is the advice.
pub struct BindTheMutableReferenceWithLetAndItsType<const AT: usize, W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized, Y> {
    way: Option<Y>,
    types: Types<W, P, DW, DP>,
}

pub use BindTheMutableReferenceWithLetAndItsType as MutLens;

type Types<A, B, C, D> = PhantomData<fn(&A, &B, &C, &D)>;

impl<const AT: usize, W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized> MutLens<AT, W, P, DW, DP, NoWay> {
    /// One of the same types, whose closures get their signatures from those.
    #[inline(always)]
    #[allow(clippy::type_complexity)]
    pub fn along<I: Copy, A, B, C, D>(self, at: I, a: A, b: B, c: C, d: D) -> MutLens<AT, W, P, DW, DP, (I, A, B, C, D)>
    where
        A: Fn(&W, I) -> &P,
        B: Fn(&mut W, I) -> &mut P,
        C: Fn(&DW, I) -> &DP,
        D: Fn(&mut DW, I) -> &mut DP,
    {
        MutLens { way: Some((at, a, b, c, d)), types: PhantomData }
    }
}

impl<const AT: usize, W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized, Y: Way<W, P, DW, DP>> MutLens<AT, W, P, DW, DP, Y> {
    #[inline(always)]
    pub fn part(self, whole: &W) -> &P {
        saved(self.way).part(whole)
    }

    #[inline(always)]
    pub fn part_mut(self, whole: &mut W) -> &mut P {
        saved(self.way).part_mut(whole)
    }

    #[inline(always)]
    pub fn tangent<'a, D: Sink<DW> + ?Sized>(self, whole: &'a D) -> &'a DP
    where
        DW: 'a,
    {
        saved(self.way).tangent(saved(whole.source()))
    }

    #[inline(always)]
    pub fn tangent_mut<'a, D: Sink<DW> + ?Sized>(self, whole: &'a mut D) -> &'a mut DP
    where
        DW: 'a,
    {
        saved(self.way).tangent_mut(saved(whole.sink()))
    }
}

impl<const AT: usize, W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized, Y: Copy> Clone for MutLens<AT, W, P, DW, DP, Y> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<const AT: usize, W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized, Y: Copy> Copy for MutLens<AT, W, P, DW, DP, Y> {}

impl<const AT: usize, W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized, Y> Default for MutLens<AT, W, P, DW, DP, Y> {
    /// What a variable holds until it is assigned.
    #[inline(always)]
    fn default() -> Self {
        Self { way: None, types: PhantomData }
    }
}

crate::tangent::scalar::constant! {
    [const AT: usize, W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized, Y: Copy] MutLens<AT, W, P, DW, DP, Y>
}

#[diagnostic::on_unimplemented(
    message = "a derivative flows through the `&mut` that this call seems to give, but its target is unknown",
    label = "it gives `{Self}`",
    note = "add `#[differentiable(reverse)]` to the function; if it gives no `&mut`, bind the result with `let` and its type"
)]
pub trait LentBy<const AT: usize> {
    type Lens;

    fn lens(self) -> Self::Lens;
}

#[diagnostic::do_not_recommend]
impl<const AT: usize, W: ?Sized, P: ?Sized, DW: ?Sized, DP: ?Sized, Y> LentBy<AT> for MutLens<AT, W, P, DW, DP, Y> {
    type Lens = Self;

    #[inline(always)]
    fn lens(self) -> Self {
        self
    }
}

/// Compiles only if a call's result is what its caller took it for. If not, this one has no type to cause more errors.
#[inline(always)]
pub fn lent_by<const AT: usize, L: LentBy<AT>>(lent: L) -> L::Lens {
    lent.lens()
}

#[diagnostic::on_unimplemented(
    message = "this returns a `&mut` to a skipped field, and callers would write derivatives through it",
    note = "give the function `#[differentiable(skip)]`, or do not skip the field"
)]
pub trait Lendable<Wanted: ?Sized>: BorrowMut<Wanted> {}

#[diagnostic::do_not_recommend]
impl<Wanted: ?Sized, D: BorrowMut<Wanted> + ?Sized> Lendable<Wanted> for D {}

/// The tangent of a part, coerced as the part is to the result's type.
#[inline(always)]
pub fn lendable<D: Lendable<DP> + ?Sized, DP: ?Sized>(tangent: &D) -> &DP {
    tangent.borrow()
}

#[inline(always)]
pub fn lendable_mut<D: Lendable<DP> + ?Sized, DP: ?Sized>(tangent: &mut D) -> &mut DP {
    tangent.borrow_mut()
}
