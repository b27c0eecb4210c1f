//! Passing, copying and storing the tangents of forward mode, whose types the macro cannot name.
//!
//! A linearized function takes its arguments and then one tangent for each, and returns its result and the result's
//! tangent. The caller does not know how the callee declares a parameter, so it lends what it has, through [`feed`].

use core::borrow::{Borrow, BorrowMut};
use core::marker::PhantomData;
use core::ops::Deref;

use super::{
    Accumulate, Active, Conform, Content, Converted, FromValue, Held, Hold, IsConstant, LosesNothing, NotInWrt,
};
use super::{Chain, Rounding, Spoilable, rarely};
use super::{Owned, Presence, Shape, Sink, Stack, Writable, saved, zero};
use crate::{Differentiable, NoTangent, Real, Tangent};

/// A borrowed tangent, or nothing where the value is a constant.
pub trait Loan<'a> {
    type Tangent: ?Sized + 'a;

    fn loaned(self) -> Option<&'a Self::Tangent>;
}

macro_rules! loans {
    ($([$($generics:tt)*] $loan:ty => $tangent:ty, $this:ident => $loaned:expr;)*) => {$(
        impl<'a, $($generics)*> Loan<'a> for $loan {
            type Tangent = $tangent;

            #[inline(always)]
            fn loaned($this) -> Option<&'a $tangent> {
                $loaned
            }
        }
    )*};
}

loans! {
    [] () => NoTangent, self => None;
    [D: ?Sized] &'a D => D, self => Some(self);
    [D: ?Sized] &'a mut D => D, self => Some(self);
    [D: ?Sized] Option<&'a D> => D, self => self;
}

/// The loan as the type that is wanted, mirroring the coercion of the value.
#[inline(always)]
pub fn view<'a, Wanted: ?Sized>(loan: impl Loan<'a, Tangent: Sink<Wanted>>) -> Option<&'a Wanted> {
    loan.loaned()?.source()
}

/// The tangent of an active parameter that is not `&mut`. It is missing if the argument is a constant.
pub struct Direction<'a, D: ?Sized>(pub Option<&'a D>);

#[inline(always)]
pub fn direction<D: ?Sized>(tangent: &D) -> Direction<'_, D> {
    Direction(Some(tangent))
}

impl<D: ?Sized> Clone for Direction<'_, D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for Direction<'_, D> {}

/// For a direction that the user has given.
impl<D: ?Sized> Deref for Direction<'_, D> {
    type Target = D;

    #[inline(always)]
    fn deref(&self) -> &D {
        saved(self.0)
    }
}

impl<'a, D: ?Sized> Direction<'a, D> {
    /// The tangent, or else the zero tangent of `value`, which is kept in `spare`.
    #[inline(always)]
    pub fn or_zero<T: Differentiable<Tangent: Borrow<D>> + ?Sized>(
        self,
        spare: &'a mut Option<T::Tangent>,
        value: &T,
    ) -> &'a D {
        self.0.unwrap_or_else(|| T::Tangent::borrow(spare.insert(value.zero_tangent())))
    }
}

/// The tangent of a float parameter.
#[inline(always)]
pub fn given<T: Real>(direction: Direction<'_, T>) -> T {
    direction.0.map_or(T::neg_zero(), |tangent| *tangent)
}

/// Runs a pure linearized body, and again with strong zeros if its tangent has a NaN, which is all that they can change.
#[inline(always)]
pub fn retried<P: Rounding, R, D: Tangent>(_: PhantomData<P>, body: impl Fn(Chain) -> (R, D)) -> (R, D) {
    let first = body(if P::HAS_CONSTANT_SEEDS { Chain::SkippingZeros } else { Chain::Plain });
    if rarely(first.1.has_nan()) { body(Chain::StrongZeros) } else { first }
}

/// Adapts what the caller has to the tangent that the callee takes.
#[inline(always)]
pub fn feed<Had, Wanted: Feed<Had>>(had: Had) -> Wanted {
    Wanted::fed(had)
}

#[diagnostic::on_unimplemented(
    message = "the callee takes a derivative with this argument, but here it is a constant",
    note = "remove the `detach`, or leave the parameter out of the callee's `wrt(..)`; write a closure in place"
)]
pub trait Feed<Had> {
    fn fed(had: Had) -> Self;
}

impl<'a, D: ?Sized, L: Loan<'a, Tangent: Sink<D>>> Feed<L> for Direction<'a, D> {
    #[inline(always)]
    fn fed(loan: L) -> Self {
        Self(view(loan))
    }
}

impl<'a, D: Content + ?Sized, A: Sink<D> + Content<Presence: Writable<D::Presence>> + ?Sized> Feed<&'a mut A>
    for &'a mut D
{
    #[inline(always)]
    fn fed(tangent: &'a mut A) -> Self {
        saved(tangent.sink())
    }
}

impl<'a, L: Loan<'a, Tangent: Content<Presence: IsConstant>>> Feed<L> for NotInWrt {
    #[inline(always)]
    fn fed(_: L) -> Self {
        Self
    }
}

/// The tangent of an argument to a plain function whose outputs have the tangent `R`.
pub struct Dropped<R>(Option<R>);

impl<'a, R: Tangent, L: Loan<'a, Tangent: Content<Presence: LosesNothing<R::Presence>>>> Feed<L> for Dropped<R> {
    #[inline(always)]
    fn fed(_: L) -> Self {
        Self(None)
    }
}

/// A tangent of the given shape, copied from `source` or zero.
#[inline(always)]
pub fn fitted<'a, L: Loan<'a>, D: Tangent + Accumulate<L::Tangent>>(source: L, shape: &Shape<D>) -> D {
    let mut tangent = zero(shape);
    source.loaned().into_iter().for_each(|source| tangent.accumulate(source));
    tangent
}

/// The same, across a cast, `From` or `TryFrom`.
#[inline(always)]
pub fn converted<'a, D: Tangent>(source: impl Loan<'a, Tangent: Converted<D>>, shape: &Shape<D>) -> D {
    let mut tangent = zero(shape);
    source.loaned().into_iter().for_each(|source| source.convert_into(&mut tangent));
    tangent
}

/// A zero that nothing has been added to is `-0.0`, which would surprise whoever prints it.
#[inline(always)]
pub fn without_negative_zeros<R, D: Tangent>((value, mut tangent): (R, D)) -> (R, D) {
    tangent.update_numbers(None, &mut |number, _| number + 0.0);
    (value, tangent)
}

#[inline(always)]
pub fn conform<Stored, D: Conform<Stored>>(stored: Stored, _field: &PhantomData<D>) -> D {
    D::conformed(stored)
}

/// The same, for a tangent that is pushed.
#[inline(always)]
pub fn conform_item<Stored, S: Stack<Item: Conform<Stored>>>(stored: Stored, _field: &PhantomData<S>) -> S::Item {
    Conform::conformed(stored)
}

/// Compiles only if the place that plain code is about to write has no derivative.
#[inline(always)]
pub fn constant_tangent<D: Content<Presence: IsConstant> + ?Sized>(_: &D) {}

/// A tangent that is handed to a pullback again, in second order.
pub struct Handed<Reference>(pub Reference);

impl<'a, D: ?Sized, L: Loan<'a, Tangent: Sink<D>>> FromValue<Handed<L>> for Option<&'a D> {
    #[inline(always)]
    fn from_value(Handed(loan): Handed<L>) -> Self {
        view(loan)
    }
}

impl<'a, D: ?Sized, A: Sink<D> + ?Sized> FromValue<Handed<&'a mut A>> for Option<&'a mut D> {
    #[inline(always)]
    fn from_value(Handed(tangent): Handed<&'a mut A>) -> Self {
        tangent.sink()
    }
}

impl<'a, D: ?Sized> FromValue<Direction<'a, D>> for Option<&'a D> {
    #[inline(always)]
    fn from_value(direction: Direction<'a, D>) -> Self {
        direction.0
    }
}

/// The mode in which a tangent of presence `P` is passed. A skipped field has none to hand over again, so the callee
/// must keep the zeros that it makes.
pub struct Lending<P>(PhantomData<P>);

#[inline(always)]
pub fn lending<D: Content + ?Sized>(_: &D) -> Lending<D::Presence> {
    Lending(PhantomData)
}

pub struct KeptZeros<P: Presence, Zeros>(P::IfAbsent<Zeros>);

impl<P: Presence, D: Owned<Active> + ?Sized> Hold<D, Active> for Lending<P> {
    type Held = KeptZeros<P, D::Copy>;

    #[inline(always)]
    fn hold(&self, tangent: &D) -> Self::Held {
        KeptZeros(P::if_absent(|| tangent.owned_copy()))
    }
}

/// Without an allocator a slice cannot be given zeros in the first place.
#[cfg(not(feature = "alloc"))]
impl<P, D> Hold<[D], Active> for Lending<P> {
    type Held = super::Again;

    #[inline(always)]
    fn hold(&self, _: &[D]) -> super::Again {
        super::Again
    }
}

impl<P: Presence, D: ?Sized, Zeros: BorrowMut<D>> Held<D> for KeptZeros<P, Zeros> {
    #[inline(always)]
    fn or<'a>(&'a self, again: Option<&'a D>) -> &'a D {
        saved(P::kept(&self.0).map(Zeros::borrow).or(again))
    }

    /// A constant is never lent for writing.
    #[inline(always)]
    fn or_mut<'a>(&'a mut self, again: Option<&'a mut D>) -> &'a mut D {
        saved(again)
    }
}

/// The linearization of a plain function, or of a closure that is only given constants.
#[inline]
pub fn with_zero_tangent<T: Differentiable>(value: T) -> (T, T::Tangent) {
    let tangent = value.zero_tangent();
    (value, tangent)
}
