//! A parameter of type `Option<&mut T>`, which its function's derivatives see as a slice that may be empty.
//!
//! The callee writes derivatives through it if it is there. So a caller must give it one, or be seen to pass `None`.

use super::{Content, Feed, FromAdjoint, Loan, NotInWrt, ToPlain, Writable, saved};
use crate::tangent::{NoTangent, Sink};

#[inline(always)]
pub fn one_or_none<T>(target: Option<&mut T>) -> &mut [T] {
    target.map_or(&mut [], core::slice::from_mut)
}

/// The same for a target that is a slice already.
#[inline(always)]
pub fn all_or_none<T>(target: Option<&mut [T]>) -> &mut [T] {
    target.unwrap_or_default()
}

/// The tangent or the adjoint of such a parameter.
pub struct IfSome<'a, D: ?Sized>(pub Option<&'a mut D>);

/// What a caller gives as the derivative of a literal `None`.
pub struct OfNone;

/// What it gives as the adjoint of `Some(&mut place)`. A constant parameter would not undo its writes, so it takes none.
pub struct OfSome<Adjoint>(pub Adjoint);

macro_rules! adapters {
    ($($adapter:ident::$method:ident from $had:ty, |$given:ident| $optional:expr;)*) => {$(
        impl<D: ?Sized> $adapter<OfNone> for IfSome<'_, D> {
            #[inline(always)]
            fn $method(_: OfNone) -> Self {
                Self(None)
            }
        }

        impl<'a, D, A> $adapter<$had> for IfSome<'a, D>
        where
            D: Content + ?Sized,
            A: Sink<D> + Content<Presence: Writable<D::Presence>> + ?Sized,
        {
            #[inline(always)]
            fn $method($given: $had) -> Self {
                Self(Some(saved($optional.and_then(A::sink))))
            }
        }
    )*};
}

adapters! {
    FromAdjoint::from_adjoint from OfSome<Option<&'a mut A>>, |adjoint| adjoint.0;
    Feed::fed from &'a mut A, |tangent| Some(tangent);
}

/// To any other parameter, `None` is a constant like the rest.
macro_rules! constants {
    ($([$($generics:tt)*] $taker:ty),*) => {$(
        impl<$($generics)*> FromAdjoint<OfNone> for $taker {
            #[inline(always)]
            fn from_adjoint(_: OfNone) -> Self {
                Self::from_adjoint(())
            }
        }
    )*};
}

constants!([D: ?Sized] Option<&mut D>, [] NotInWrt, [R] ToPlain<R>);

impl<'a> Loan<'a> for OfNone {
    type Tangent = NoTangent;

    #[inline(always)]
    fn loaned(self) -> Option<&'a NoTangent> {
        None
    }
}
