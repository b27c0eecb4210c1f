//! What a caller finds where a function has no companion, or lacks what was asked of it.
//!
//! A call imports a stand-in and then the callee under the same name. The second import shadows the first only if the
//! callee has a companion.

use core::marker::PhantomData;

use super::{Content, Dropped, FromAdjoint, Impure, LosesNothing, Unread, with_zero_tangent};
use crate::{Differentiable, NoTangent, Tangent};

/// The adjoint in the slot of an argument to a plain function that returns a value whose tangent is `R`.
pub struct ToPlain<R>(PhantomData<R>);

impl<R> FromAdjoint<()> for ToPlain<R> {
    #[inline(always)]
    fn from_adjoint((): ()) -> Self {
        Self(PhantomData)
    }
}

impl<R: Tangent, A: Content<Presence: LosesNothing<R::Presence>> + ?Sized> FromAdjoint<Option<&mut A>> for ToPlain<R> {
    #[inline(always)]
    fn from_adjoint(_: Option<&mut A>) -> Self {
        Self(PhantomData)
    }
}

/// What a plain function may return through: its result, and whatever a `&mut` argument lets it write.
pub type PlainSlot<R, Written> = (Unread, ToPlain<(<R as Differentiable>::Tangent, Written)>);

/// The stand-in for a plain function that takes a closure, a turbofish or many arguments, or gives a `&mut`. It has no
/// `__forward`, so its name ends up in the error.
pub enum AddDifferentiableReverseToTheFunctionOrDetachTheCall {}

/// What a function that has only forward mode offers to a caller in reverse mode, so that its name is in the error.
pub struct AddReverseToTheFunctionsModes;

/// Likewise, what a method of an unmarked trait offers to a call by path.
pub struct MarkTheTraitOrCallThisAsAMethod;

/// Likewise, what a function offers for `grad` and the rest if a derivative passes through its closure parameter.
pub struct MakeTheClosureInsideADifferentiableFunction;

// The other reasons for a public function to be missing.
pub struct AddForwardToTheFunctionsModes;
pub struct AddAuxToTheFunctionsOptions;
pub struct CallJacobianOrVjpSinceTheResultIsNoFloat;
pub struct DeriveDifferentiableForAParametersType;

/// The stand-in for a plain function that takes a closure, a turbofish or many arguments. It has no methods, so its name ends up in the error.
pub enum AddDifferentiableForwardToTheFunctionOrDetachTheCall {}

type Ignored = (Unread, ToPlain<NoTangent>);

/// One for each number of arguments. `Written` is `f64` if an argument is `&mut`, and `NoTangent` otherwise.
macro_rules! plain {
    ($($name:ident $writing:ident ($($argument:ident $type:ident),*))*) => {$(
        plain!(@one $name NoTangent, $($argument $type),*);
        plain!(@one $writing f64, $($argument $type),*);
    )*};
    (@one $name:ident $written:ty, $($argument:ident $type:ident),*) => {
        pub struct $name(pub u8);

        #[allow(clippy::too_many_arguments, clippy::type_complexity, non_snake_case)]
        impl $name {
            #[inline(always)]
            pub fn __forward<R: Differentiable, $($type),*>(
                plain: impl FnOnce($($type),*) -> R,
                _modes: impl Sized,
                $($argument: $type),*
            ) -> (R, fn($(plain!(@for $type PlainSlot<R, $written>),)* R::Tangent), Impure) {
                (plain($($argument),*), |$(plain!(@ignore $type),)* _| {}, Impure)
            }

            #[inline(always)]
            pub fn __jvp__add_differentiable_forward<R: Differentiable, $($type),*>(
                plain: impl FnOnce($($type),*) -> R,
                $($argument: $type,)*
                $(_: plain!(@for $type Dropped<(R::Tangent, $written)>),)*
                _pass: impl Sized,
            ) -> (R, R::Tangent) {
                with_zero_tangent(plain($($argument),*))
            }

            #[inline(always)]
            pub fn __jvp__add_differentiable_hessian<R: Differentiable, $($type),*>(
                _modes: impl Sized,
                plain: impl FnOnce($($type),*) -> R,
                $($argument: $type,)*
                $(_: plain!(@for $type Dropped<(R::Tangent, $written)>),)*
                _pass: impl Sized,
            ) -> (
                (R, R::Tangent),
                fn(
                    Ignored,
                    $(plain!(@for $type PlainSlot<R, $written>),)*
                    $(plain!(@for $type PlainSlot<R, $written>),)*
                    Ignored,
                    (R::Tangent, R::Tangent),
                ),
                Impure,
            ) {
                let result = with_zero_tangent(plain($($argument),*));
                (result, |_, $(plain!(@ignore $type), plain!(@ignore $type),)* _, _| {}, Impure)
            }
        }
    };
    (@for $type:ident $result:ty) => { $result };
    (@ignore $type:ident) => { _ };
}

plain! {
    Plain1 PlainMut1 (a A)
    Plain2 PlainMut2 (a A, b B)
    Plain3 PlainMut3 (a A, b B, c C)
    Plain4 PlainMut4 (a A, b B, c C, d D)
    Plain5 PlainMut5 (a A, b B, c C, d D, e E)
    Plain6 PlainMut6 (a A, b B, c C, d D, e E, f F)
    Plain7 PlainMut7 (a A, b B, c C, d D, e E, f F, g G)
    Plain8 PlainMut8 (a A, b B, c C, d D, e E, f F, g G, h H)
}

/// Stands for the name of a function that a module has too, as after `mod f; pub use f::f;`. Its companion has no path
/// that callers may use, so they leave it to inference: there is one impl of [`HasCompanion`] for each key.
pub struct FunctionKey<const KEY: u64>;

pub trait HasCompanion<Companion> {
    type Companion;
}

pub type KeyedCompanion<const KEY: u64, Inferred> = <FunctionKey<KEY> as HasCompanion<Inferred>>::Companion;
