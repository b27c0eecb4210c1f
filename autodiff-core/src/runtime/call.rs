//! The convention between a differentiated caller and its callee.
//!
//! `forward(plain, (memory, modes..), arguments..)` returns the result, a pullback and its [`Effects`](super::Effects).
//! The pullback borrows only `memory`. It takes one [`slot`] for each argument, then the result's adjoint. A slot holds
//! the argument again, if the caller still has it, and the adjoint to add to. A pullback undoes its function's writes
//! through `&mut` arguments.

use core::borrow::{Borrow, BorrowMut};

use super::{Absent, Constant, Owned, Sink};
use crate::Tangent;

/// The mode of an argument that the pullback will be handed again, unchanged.
#[derive(Clone, Copy)]
pub struct Again;

/// The mode of an argument that will be gone by then, so that a callee that needs it must copy it.
#[derive(Clone, Copy)]
pub struct Once;

/// The mode of a `&mut` argument whose type borrows. The pullback cannot be handed that, and so cannot undo its writes.
#[diagnostic::on_unimplemented(
    message = "this call changes a value whose type has a lifetime, and the reverse sweep cannot undo that",
    note = "bind the value with `let` and its type, lifetime included, as in `let mut state: State<'_> = ..`"
)]
pub trait NeedsNoUndoing {}

impl NeedsNoUndoing for Once {}

/// Gives a pullback access to a borrowed argument in either mode.
pub trait Hold<T: ?Sized, Kind> {
    type Held: Held<T>;

    fn hold(&self, argument: &T) -> Self::Held;
}

pub trait Held<T: ?Sized> {
    fn or<'a>(&'a self, again: Option<&'a T>) -> &'a T;

    fn or_mut<'a>(&'a mut self, again: Option<&'a mut T>) -> &'a mut T;
}

impl<T: ?Sized, Kind> Hold<T, Kind> for Again {
    type Held = Self;

    #[inline(always)]
    fn hold(&self, _: &T) -> Self {
        Self
    }
}

impl<T: ?Sized> Held<T> for Again {
    #[inline(always)]
    fn or<'a>(&'a self, again: Option<&'a T>) -> &'a T {
        super::saved(again)
    }

    #[inline(always)]
    fn or_mut<'a>(&'a mut self, again: Option<&'a mut T>) -> &'a mut T {
        super::saved(again)
    }
}

#[derive(Clone)]
pub struct Copied<C>(C);

impl<T: Owned<Kind> + ?Sized, Kind> Hold<T, Kind> for Once {
    type Held = Copied<T::Copy>;

    #[inline]
    fn hold(&self, argument: &T) -> Self::Held {
        Copied(argument.owned_copy())
    }
}

impl<T: ?Sized, C: BorrowMut<T>> Held<T> for Copied<C> {
    #[inline]
    fn or<'a>(&'a self, _: Option<&'a T>) -> &'a T {
        self.0.borrow()
    }

    #[inline]
    fn or_mut<'a>(&'a mut self, _: Option<&'a mut T>) -> &'a mut T {
        self.0.borrow_mut()
    }
}

/// Undoes plain code's writes to a constant `&mut` argument, where it is part of the caller's active memory.
pub trait Restore<T: ?Sized> {
    type Original;

    fn original(&self, argument: &T) -> Self::Original;

    fn restore(original: Self::Original, again: Option<&mut T>);
}

impl<T: Owned<Constant> + ?Sized> Restore<T> for Again {
    type Original = T::Copy;

    #[inline]
    fn original(&self, argument: &T) -> T::Copy {
        argument.owned_copy()
    }

    #[inline]
    fn restore(original: T::Copy, again: Option<&mut T>) {
        super::saved(again).overwrite_with(original);
    }
}

impl<T: ?Sized> Restore<T> for Once {
    type Original = ();

    #[inline]
    fn original(&self, _: &T) {}

    #[inline]
    fn restore((): (), _: Option<&mut T>) {}
}

/// A pullback as a closure. One that is a struct has an inherent method of this name, which comes first.
pub trait Opened: Sized {
    #[inline(always)]
    fn __opened(self) -> Self {
        self
    }
}

impl<Closure> Opened for Closure {}

/// Adapts what the caller has for an argument to what the callee's pullback takes. `()` stands for nothing.
#[inline(always)]
pub fn slot<V, A, Value: FromValue<V>, Adjoint: FromAdjoint<A>>(value: V, adjoint: A) -> (Value, Adjoint) {
    (Value::from_value(value), Adjoint::from_adjoint(adjoint))
}

pub trait FromValue<V> {
    fn from_value(value: V) -> Self;
}

/// The value in the slot of an argument that the pullback does not read.
pub struct Unread;

/// The slots of such an argument, if it is active and if it is not.
pub type Slot<'a, D> = (Unread, Option<&'a mut D>);
pub type NoSlot = (Unread, NotInWrt);

impl<V> FromValue<V> for Unread {
    #[inline(always)]
    fn from_value(_: V) -> Self {
        Self
    }
}

impl<T> FromValue<()> for Option<T> {
    #[inline(always)]
    fn from_value((): ()) -> Self {
        None
    }
}

impl<'a, T: ?Sized, V: Borrow<T> + ?Sized> FromValue<&'a V> for Option<&'a T> {
    #[inline(always)]
    fn from_value(value: &'a V) -> Self {
        Some(value.borrow())
    }
}

impl<'a, T: ?Sized, V: Borrow<T> + ?Sized> FromValue<&'a mut V> for Option<&'a T> {
    #[inline(always)]
    fn from_value(value: &'a mut V) -> Self {
        Some(V::borrow(value))
    }
}

impl<'a, T: ?Sized, V: BorrowMut<T> + ?Sized> FromValue<&'a mut V> for Option<&'a mut T> {
    #[inline(always)]
    fn from_value(value: &'a mut V) -> Self {
        Some(value.borrow_mut())
    }
}

#[diagnostic::on_unimplemented(
    message = "the callee writes derivatives through this `&mut` argument, but here it is a constant",
    note = "remove the `detach`, or leave the parameter out of the callee's `wrt(..)`"
)]
pub trait FromAdjoint<A> {
    fn from_adjoint(adjoint: A) -> Self;
}

impl<D: ?Sized> FromAdjoint<()> for Option<&mut D> {
    #[inline(always)]
    fn from_adjoint((): ()) -> Self {
        None
    }
}

impl<'a, D: ?Sized, A: Sink<D> + ?Sized> FromAdjoint<Option<&'a mut A>> for Option<&'a mut D> {
    #[inline(always)]
    fn from_adjoint(adjoint: Option<&'a mut A>) -> Self {
        adjoint?.sink()
    }
}

impl<'a, D, A> FromAdjoint<Option<&'a mut A>> for &'a mut D
where
    D: Content + ?Sized,
    A: Sink<D> + Content<Presence: Writable<D::Presence>> + ?Sized,
{
    #[inline(always)]
    fn from_adjoint(adjoint: Option<&'a mut A>) -> Self {
        super::saved(adjoint.and_then(A::sink))
    }
}

#[diagnostic::on_unimplemented(
    message = "the callee writes derivatives through this `&mut` argument, but here it is a constant",
    note = "leave the parameter out of the callee's `wrt(..)`, or do not `skip` the field"
)]
pub trait Writable<Wanted> {}

impl<Presence> Writable<Presence> for Presence {}

/// [`Tangent::Presence`], extended to slices.
pub trait Content {
    type Presence;
}

impl<D: Tangent> Content for D {
    type Presence = D::Presence;
}

impl<D: Tangent> Content for [D] {
    type Presence = D::Presence;
}

/// The adjoint in the slot of a parameter that is not active.
pub struct NotInWrt;

#[diagnostic::on_unimplemented(
    message = "an active value is passed where a constant is needed, and its derivative would be lost",
    label = "this value is active",
    note = "add the parameter to the callee's `wrt(..)`, or pass `detach(..)` of a copy"
)]
pub trait IsConstant {}

impl IsConstant for Absent {}

impl FromAdjoint<()> for NotInWrt {
    #[inline(always)]
    fn from_adjoint((): ()) -> Self {
        Self
    }
}

impl<A: Content<Presence: IsConstant> + ?Sized> FromAdjoint<Option<&mut A>> for NotInWrt {
    #[inline(always)]
    fn from_adjoint(_: Option<&mut A>) -> Self {
        Self
    }
}

/// Compiles only if the place that plain code is about to write has no derivative.
#[inline(always)]
pub fn constant_part<A: Content<Presence: IsConstant> + ?Sized>(_: &mut A) {}

/// A receiver that may be a trait object. `get` gives what has the hidden functions of its methods.
pub struct Dispatched<Reference>(pub Reference);

impl<Reference> super::Fallback for Dispatched<Reference> {
    type Output = Reference;

    #[inline(always)]
    fn get(self) -> Reference {
        self.0
    }
}

/// A function whose code has this fingerprint, for callers that have inlined it. `Other` is an operator's second operand.
#[diagnostic::on_unimplemented(
    message = "a function that this one calls is not compiled as its source file shows it",
    label = "its derivative was worked out from that text",
    note = "add `#[inline(never)]` to the function that is called"
)]
pub trait Inlined<const FINGERPRINT: u64, Other: ?Sized> {
    /// Makes the tests of its own callees that its derivatives would have made.
    #[inline(always)]
    fn test_callees() {}
}
