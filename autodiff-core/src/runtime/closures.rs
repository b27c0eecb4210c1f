//! Closures that cross a differentiated call, and functions that are passed in their place.
//!
//! A closure's *adjoint* differentiates one call of it. That takes a tuple of the arguments as they were, a tuple of their
//! gradients, and the seed. Its *linearization* takes one tuple: the arguments, and then their tangents. With tuples a
//! caller can write both for a function whose number of parameters it does not know.

use core::marker::PhantomData;
use core::ops::Deref;

use super::{Active, Feed, FromAdjoint, FromValue, Once, Owned, Unread, feed, slot};

/// The part of a closure's slot that says which closures the callee can take, and hands it the closure again.
pub type ClosureValue<'a, Kind, F> = (PhantomData<Kind>, Option<&'a F>);

/// A closure that the reverse sweep may run again.
pub struct Unchanging;

/// A closure that changes what it captures. Its adjoint has to be called once for each call, last first.
pub struct Changing;

/// What a callee that gives its closure only constants takes: [`Unread`].
#[diagnostic::on_unimplemented(
    message = "the callee needs the derivative of this function, and it has none",
    note = "add `#[differentiable]` to the function, and pass it by its name or in a closure"
)]
pub trait FromConstant {}

#[diagnostic::on_unimplemented(
    message = "this closure is taken to change a variable that it captures, but the parameter is not `FnMut`",
    note = "if it only reads a `mut` variable, let it capture a shared reference instead: `let name = &name;`"
)]
pub trait FromChanging {}

impl FromChanging for Changing {}
impl FromChanging for Unread {}
impl FromConstant for Unread {}

/// The value in the slot of such a closure.
#[inline(always)]
#[must_use]
pub fn changing<'a, Kind: FromChanging, F: ?Sized>() -> ClosureValue<'a, Kind, F> {
    (PhantomData, None)
}

impl<Kind: FromConstant, F: ?Sized, V> FromValue<V> for ClosureValue<'_, Kind, F> {
    #[inline(always)]
    fn from_value(_: V) -> Self {
        (PhantomData, None)
    }
}

/// A `&mut` argument as it is now, for the closure's adjoint to run on.
#[inline]
pub fn owned_copy<T: Owned<Active> + ?Sized>(value: &T) -> T::Copy {
    value.owned_copy()
}

#[inline]
pub fn overwrite_with<T: Owned<Active> + ?Sized>(value: &mut T, copy: T::Copy) {
    value.overwrite_with(copy);
}

/// A name that is passed as an argument. `Companion` is its function's, or [`Unmarked`].
pub struct Named<Companion>(pub PhantomData<Companion>);

/// What a name with no companion is found to have. It may be a constant, and is passed as one.
pub struct Unmarked(pub u8);

/// The methods of a [`Named`] function that is marked, which is passed as a closure.
pub struct Marked;

impl<Companion> Deref for Named<Companion> {
    type Target = Marked;

    #[inline(always)]
    fn deref(&self) -> &Marked {
        &Marked
    }
}

type ClosureSlot<'a, Kind, F, Adjoint> = (ClosureValue<'a, Kind, F>, Option<&'a mut Adjoint>);

impl Marked {
    #[inline(always)]
    pub fn argument<'a, F>(&self, function: &'a mut Option<F>) -> &'a mut F {
        super::saved(function.as_mut())
    }

    #[inline(always)]
    pub fn linearization<'a, F: ?Sized>(&self, linearization: &'a mut F) -> &'a mut F {
        linearization
    }

    #[inline(always)]
    pub fn slot<'a, K, F: ?Sized, A: ?Sized>(&self, function: &'a F, adjoint: &'a mut A) -> ClosureSlot<'a, K, F, A> {
        ((PhantomData, Some(function)), Some(adjoint))
    }

    #[inline(always)]
    pub fn linear_slot<'a, K, F: ?Sized, A: ?Sized>(
        &self,
        linear: &'a F,
        adjoint: &'a mut A,
    ) -> ClosureSlot<'a, K, F, A> {
        self.slot(linear, adjoint)
    }
}

/// The arguments of the closures that are written for an [`Unmarked`] name. Those are never called.
pub enum Uncalled {}

impl Named<Unmarked> {
    #[inline(always)]
    pub fn argument<T>(&self, constant: &mut Option<T>) -> T {
        super::saved(constant.take())
    }

    #[inline(always)]
    pub fn linearization<Tangent: Feed<()>>(&self, _: &mut dyn Fn(Uncalled)) -> Tangent {
        feed(())
    }

    #[inline(always)]
    pub fn slot<T, V: FromValue<()>, A: FromAdjoint<()>>(
        &self,
        _: &T,
        _: &mut dyn FnMut(Uncalled, Uncalled, ()),
    ) -> (V, A) {
        slot((), ())
    }

    #[inline(always)]
    pub fn linear_slot<V: FromValue<()>, A: FromAdjoint<()>>(
        &self,
        _: &dyn Fn(Uncalled),
        _: &mut dyn FnMut(Uncalled, Uncalled, ()),
    ) -> (V, A) {
        slot((), ())
    }
}

#[allow(non_upper_case_globals)]
impl Unmarked {
    pub const __forward: () = ();
    pub const __jvp__add_differentiable_forward: () = ();
    pub const __jvp__add_differentiable_hessian: () = ();
}

/// A tuple to spread over the parameters of a free function's hidden functions, which start with the function itself.
pub struct ToFree<Arguments>(pub Arguments);

/// The same for an associated function.
pub struct ToAssociated<Arguments>(pub Arguments);

impl ToFree<Uncalled> {
    pub fn forward(self, (): (), _: impl Sized, _: impl Sized) -> ((), (), ()) {
        match self.0 {}
    }

    pub fn pull(self, (): (), (): ()) {}

    pub fn linearized(self, (): (), _: impl Sized, _: impl Sized) {}

    pub fn linearized_forward(self, (): (), _: impl Sized, _: impl Sized, _: impl Sized) -> ((), (), ()) {
        match self.0 {}
    }

    pub fn linearized_pull(self, (): (), (): ()) {}
}

/// For each argument: its type and its tangent's, the tangent that the callee takes, and the two halves of both slots.
macro_rules! spread {
    (@once $each:ident) => { Once };
    (@slot $each:ident) => { super::NoSlot };
    (@nothing $each:ident) => { slot((), ()) };
    ($($first:tt $(, $rest:tt)*)?) => {
        spread!(@one ToFree [plain Plain] $($first $($rest)*)?);
        spread!(@one ToAssociated [] $($first $($rest)*)?);
        $(spread!($($rest),*);)?
    };
    (@one $name:ident [$($plain:ident $Plain:ident)?] $(($A:ident $D:ident $T:ident $V:ident $G:ident $W:ident $H:ident))*) => {
        #[allow(non_snake_case, clippy::unused_unit)]
        impl<$($A),*> $name<($($A,)*)> {
            #[inline(always)]
            pub fn forward<$($Plain,)? Memory, Given>(
                self,
                forward: impl FnOnce($($Plain,)? (Memory, $(spread!(@once $A),)*), $($A),*) -> Given,
                $($plain: $Plain,)?
                memory: Memory,
            ) -> Given {
                let ($($A,)*) = self.0;
                forward($($plain,)? (memory, $(spread!(@once $A),)*), $($A),*)
            }

            #[inline(always)]
            pub fn pull<$($V: FromValue<()>, $G: FromAdjoint<$A>,)* Seed>(
                self,
                pullback: impl FnOnce($(($V, $G),)* Seed),
                seed: Seed,
            ) {
                let ($($A,)*) = self.0;
                pullback($(slot((), $A),)* seed);
            }
        }

        #[allow(non_snake_case, clippy::unused_unit)]
        impl<$($A, $D),*> $name<($($A,)* $($D,)*)> {
            #[inline(always)]
            pub fn linearized<$($Plain,)? $($T: Feed<$D>,)* Pass, Pair>(
                self,
                linearized: impl FnOnce($($Plain,)? $($A,)* $($T,)* Pass) -> Pair,
                $($plain: $Plain,)?
                pass: Pass,
            ) -> Pair {
                let ($($A,)* $($D,)*) = self.0;
                linearized($($plain,)? $($A,)* $(feed($D),)* pass)
            }

            #[inline(always)]
            pub fn linearized_forward<$($Plain,)? $($T: Feed<$D>,)* Memory, Pass, Given>(
                self,
                forward: impl FnOnce(
                    (Memory, $(spread!(@once $Plain),)? $(spread!(@once $A), spread!(@once $D),)* Once),
                    $($Plain,)? $($A,)* $($T,)* Pass,
                ) -> Given,
                $($plain: $Plain,)?
                memory: Memory,
                pass: Pass,
            ) -> Given {
                let ($($A,)* $($D,)*) = self.0;
                let modes = (memory, $(spread!(@once $Plain),)? $(spread!(@once $A), spread!(@once $D),)* Once);
                forward(modes, $($plain,)? $($A,)* $(feed($D),)* pass)
            }

            #[inline(always)]
            pub fn linearized_pull<$($V, $G, $W, $H,)* Seed>(
                self,
                pullback: impl FnOnce($(spread!(@slot $Plain),)? $(($V, $G),)* $(($W, $H),)* super::NoSlot, Seed),
                seed: Seed,
            ) where
                $($V: FromValue<()>, $G: FromAdjoint<$A>, $W: FromValue<()>, $H: FromAdjoint<$D>,)*
            {
                let ($($A,)* $($D,)*) = self.0;
                pullback($(spread!(@nothing $plain),)? $(slot((), $A),)* $(slot((), $D),)* slot((), ()), seed);
            }
        }
    };
}

spread! {
    (A0 D0 T0 V0 G0 W0 H0), (A1 D1 T1 V1 G1 W1 H1), (A2 D2 T2 V2 G2 W2 H2),
    (A3 D3 T3 V3 G3 W3 H3), (A4 D4 T4 V4 G4 W4 H4), (A5 D5 T5 V5 G5 W5 H5)
}

/// The adjoint of a closure parameter, for several closures that each call it.
#[inline(always)]
pub fn in_turns<Adjoint: ?Sized>(adjoint: Option<&mut Adjoint>) -> core::cell::RefCell<Option<&mut Adjoint>> {
    core::cell::RefCell::new(adjoint)
}
