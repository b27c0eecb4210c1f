//! Making, adding and clearing adjoints whose types the macro cannot name.

use crate::{Differentiable, NoTangent, Tangent};

/// A type-level `bool`: whether a tangent holds any float.
pub trait Presence: 'static {
    type Or<Other: Presence>: Presence;
    /// A `T`, or nothing.
    type IfAbsent<T>;

    fn if_absent<T>(make: impl FnOnce() -> T) -> Self::IfAbsent<T>;

    fn kept<T>(kept: &Self::IfAbsent<T>) -> Option<&T>;
}

pub enum Present {}
pub enum Absent {}

impl Presence for Present {
    type Or<Other: Presence> = Self;
    type IfAbsent<T> = ();

    #[inline(always)]
    fn if_absent<T>(_: impl FnOnce() -> T) {}

    #[inline(always)]
    fn kept<T>((): &()) -> Option<&T> {
        None
    }
}

impl Presence for Absent {
    type Or<Other: Presence> = Other;
    type IfAbsent<T> = T;

    #[inline(always)]
    fn if_absent<T>(make: impl FnOnce() -> T) -> T {
        make()
    }

    #[inline(always)]
    fn kept<T>(kept: &T) -> Option<&T> {
        Some(kept)
    }
}

/// The tangent of a type that visibly holds no `Result`, and so one that [`Differentiable::duplicated`] can always copy.
/// An error may be of any type, so only `Clone` can copy that.
pub trait Infallible {}

impl Infallible for f32 {}
impl Infallible for f64 {}
impl Infallible for NoTangent {}
impl<T: Infallible> Infallible for Option<T> {}
impl<T: Infallible, const N: usize> Infallible for [T; N] {}
#[cfg(feature = "alloc")]
impl<T: Infallible> Infallible for alloc::vec::Vec<T> {}
#[cfg(feature = "alloc")]
impl<T: Infallible> Infallible for alloc::boxed::Box<T> {}

/// `+=` between adjoints. [`NoTangent`] on either side makes it do nothing.
#[diagnostic::on_unimplemented(
    message = "the derivative of a `{Other}` cannot flow into a `{Self}`",
    note = "convert the value element by element, or wrap it in `detach(..)`"
)]
pub trait Accumulate<Other: ?Sized> {
    fn accumulate(&mut self, other: &Other);

    /// The same where `self` may be [hollow](Tangent::hollow), and `other` may be left so.
    #[inline(always)]
    fn absorb(&mut self, other: &mut Other) {
        self.accumulate(other);
    }

    /// `self`, if it is an `Other` and is large enough that a term should be added to it as it is computed.
    #[inline(always)]
    fn in_place(&mut self) -> Option<&mut Other> {
        None
    }

    /// `zero()` plus `term`, which such a type just keeps.
    #[inline(always)]
    fn adopt(mut term: Other, zero: impl FnOnce() -> Self) -> Self
    where
        Self: Sized,
        Other: Sized,
    {
        let mut sum = zero();
        sum.absorb(&mut term);
        sum
    }
}

/// An adjoint seen as the type that a callee's parameter has, mirroring the coercion of the argument.
#[diagnostic::on_unimplemented(
    message = "the derivative of this argument, a `{Self}`, cannot be passed as a `{Wanted}`",
    note = "convert the argument to the parameter's type before the call"
)]
pub trait Sink<Wanted: ?Sized> {
    fn sink(&mut self) -> Option<&mut Wanted>;

    /// The same, for a tangent that is only read.
    fn source(&self) -> Option<&Wanted>;
}

/// The impls that are the same for every tangent type, but would overlap with `NoTangent`'s as blanket impls.
#[doc(hidden)]
#[macro_export]
macro_rules! __tangent_plumbing {
    ([$($generics:tt)*] $tangent:ty $(where $($bounds:tt)*)?) => {
        $crate::__tangent_plumbing!(@unsized [$($generics)*] $tangent $(where $($bounds)*)?);

        impl<$($generics)*> $crate::__private::Conform<Self> for $tangent $(where $($bounds)*)? {
            #[inline]
            fn conformed(stored: Self) -> Self {
                stored
            }
        }
    };
    (@unsized [$($generics:tt)*] $tangent:ty $(where $($bounds:tt)*)?) => {
        impl<$($generics)*> $crate::__private::Accumulate<$crate::NoTangent> for $tangent $(where $($bounds)*)? {
            #[inline]
            fn accumulate(&mut self, _: &$crate::NoTangent) {}
        }

        impl<$($generics)*> $crate::__private::Sink<Self> for $tangent $(where $($bounds)*)? {
            #[inline]
            fn sink(&mut self) -> ::core::option::Option<&mut Self> {
                ::core::option::Option::Some(self)
            }

            #[inline]
            fn source(&self) -> ::core::option::Option<&Self> {
                ::core::option::Option::Some(self)
            }
        }
    };
}

/// The part of a `Tangent` impl that only `Box` writes differently.
#[doc(hidden)]
#[macro_export]
macro_rules! __not_a_box {
    () => {
        type Unboxed = Self;

        #[inline]
        fn unboxed(&mut self) -> &mut Self {
            self
        }

        #[inline]
        fn unboxed_ref(&self) -> &Self {
            self
        }
    };
}

/// What the forward sweep remembers of a value so that the reverse sweep can make its adjoint.
pub struct Shape<D: Tangent>(pub(super) D::Shape);

#[inline]
pub fn shape<T: Differentiable + ?Sized>(value: &T) -> Shape<T::Tangent> {
    Shape(value.tangent_shape())
}

/// A field whose shape `get` gives. A field marked `skip` need not be `Differentiable`, and then has none.
pub struct Field<'a, T: ?Sized>(&'a T);

#[inline]
pub fn field_shape<T: ?Sized>(value: &T) -> Field<'_, T> {
    Field(value)
}

impl<T: Differentiable + ?Sized> Field<'_, T> {
    #[inline]
    pub fn get(self) -> Shape<T::Tangent> {
        shape(self.0)
    }
}

impl<T: ?Sized> super::Fallback for Field<'_, T> {
    type Output = Shape<NoTangent>;

    #[inline]
    fn get(self) -> Shape<NoTangent> {
        Shape(())
    }
}

/// Accessors like those of a derived tuple struct's tangent, for tuples and for constants.
pub mod tuple_fields {
    macro_rules! fields {
        ($before:tt) => {};
        ([$($before:ident)*] ($trait:ident $method:ident $reader:ident $index:tt) $($rest:tt)*) => {
            pub trait $trait {
                type Field;

                fn $method(&mut self) -> &mut Self::Field;

                fn $reader(&self) -> &Self::Field;
            }

            impl $trait for crate::NoTangent {
                type Field = Self;

                #[inline(always)]
                fn $method(&mut self) -> &mut Self {
                    self
                }

                #[inline(always)]
                fn $reader(&self) -> &Self {
                    self
                }
            }

            tuples!(($trait $method $reader $index) [$($before)*] [] $($rest)*);
            fields!([$($before)* $trait] $($rest)*);
        };
    }

    /// One impl for each length of tuple that has the field. The other fields' types borrow their traits' names.
    macro_rules! tuples {
        (($trait:ident $method:ident $reader:ident $index:tt) [$($before:ident)*] [$($after:ident)*]) => {
            impl<$($before,)* T, $($after,)*> $trait for ($($before,)* T, $($after,)*) {
                type Field = T;

                #[inline(always)]
                fn $method(&mut self) -> &mut T {
                    &mut self.$index
                }

                #[inline(always)]
                fn $reader(&self) -> &T {
                    &self.$index
                }
            }
        };
        ($field:tt $before:tt [$($after:ident)*] ($next:ident $($ignored:tt)*) $($rest:tt)*) => {
            tuples!($field $before [$($after)*]);
            tuples!($field $before [$($after)* $next] $($rest)*);
        };
    }

    fields! {
        []
        (__Field0 d_0 r_0 0) (__Field1 d_1 r_1 1) (__Field2 d_2 r_2 2) (__Field3 d_3 r_3 3)
        (__Field4 d_4 r_4 4) (__Field5 d_5 r_5 5) (__Field6 d_6 r_6 6) (__Field7 d_7 r_7 7)
        (__Field8 d_8 r_8 8) (__Field9 d_9 r_9 9) (__Field10 d_10 r_10 10) (__Field11 d_11 r_11 11)
    }
}

/// An adjoint that nothing has been added to. It holds `-0.0`, since only `-0.0 + x` folds to `x`.
#[inline]
pub fn zero<D: Tangent>(shape: &Shape<D>) -> D {
    D::of_shape(&shape.0, -0.0)
}

#[inline]
pub fn add<D: Accumulate<Other> + ?Sized, Other: ?Sized>(sum: &mut D, term: &Other) {
    sum.accumulate(term);
}

/// Adds a float to a gradient, if the caller wants it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn accumulate<T: core::ops::AddAssign>(gradient: &mut Option<&mut T>, term: T) {
    if let Some(sum) = gradient {
        **sum += term;
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn accumulate_at<T, S>(gradient: &mut Option<&mut S>, index: usize, term: T)
where
    T: core::ops::AddAssign,
    S: core::ops::IndexMut<usize, Output = T> + ?Sized,
{
    if let Some(sums) = gradient {
        sums[index] += term;
    }
}

/// An adjoint whose first term is `term`.
#[inline]
pub fn adopted<D: Tangent + Accumulate<Other>, Other>(shape: &Shape<D>, term: Other) -> D {
    let mut sum = D::adopt(term, || hollow(shape));
    sum.fill_hollow(&shape.0);
    sum
}

#[inline]
pub fn hollow<D: Tangent>(shape: &Shape<D>) -> D {
    D::hollow(&shape.0)
}

#[inline]
pub fn absorb<D: Accumulate<Other> + ?Sized, Other: ?Sized>(sum: &mut D, term: &mut Other) {
    sum.absorb(term);
}

#[inline]
pub fn fill<D: Sink<Own> + ?Sized, Own: Tangent>(adjoint: &mut D, shape: &Shape<Own>) {
    if let Some(adjoint) = adjoint.sink() {
        adjoint.fill_hollow(&shape.0);
    }
}

#[inline(always)]
pub fn may_be_hollow<D>(_: &D) -> bool {
    core::mem::needs_drop::<D>()
}

/// [`reset`], to be filled later.
#[inline]
pub fn reset_hollow<D: Sink<Old> + ?Sized, Old: Tangent>(adjoint: &mut D, old: &Shape<Old>) {
    if let Some(adjoint) = adjoint.sink() {
        *adjoint = hollow(old);
    }
}

/// Clears the adjoint of an overwritten place, giving it the shape of the old value.
#[inline]
pub fn reset<D: Sink<Old> + ?Sized, Old: Tangent>(adjoint: &mut D, old: &Shape<Old>) {
    if let Some(adjoint) = adjoint.sink() {
        *adjoint = zero(old);
    }
}

#[inline]
pub fn unbox<D: Tangent>(adjoint: &mut D) -> &mut D::Unboxed {
    adjoint.unboxed()
}

#[inline]
pub fn unbox_ref<D: Tangent>(tangent: &D) -> &D::Unboxed {
    tangent.unboxed_ref()
}

/// The adjoint of a `Vec`, which grows and shrinks as the reverse sweep passes `pop` and `push`.
#[diagnostic::on_unimplemented(
    message = "this method is taken to be `Vec`'s, but the receiver is not a `Vec`",
    note = "call your own method by its path, as in `Type::push(&mut value, ..)`"
)]
pub trait Stack {
    type Item;

    fn pop_item(&mut self) -> Self::Item;

    fn push_item(&mut self, item: Self::Item);
}

#[cfg(feature = "alloc")]
impl<T> Stack for alloc::vec::Vec<T> {
    type Item = T;

    #[inline]
    fn pop_item(&mut self) -> T {
        self.pop().expect("the vector was checked not to be empty")
    }

    #[inline]
    fn push_item(&mut self, item: T) {
        self.push(item);
    }
}

impl<S: Stack> Stack for &mut S {
    type Item = S::Item;

    #[inline]
    fn pop_item(&mut self) -> S::Item {
        S::pop_item(self)
    }

    #[inline]
    fn push_item(&mut self, item: S::Item) {
        S::push_item(self, item);
    }
}

impl Stack for NoTangent {
    type Item = Self;

    #[inline]
    fn pop_item(&mut self) -> Self {
        Self
    }

    #[inline]
    fn push_item(&mut self, _: Self) {}
}

/// Compiles only if a method that was left out as a mere hint was `Vec`'s.
#[inline(always)]
pub fn is_vec(_: &impl Stack) {}

#[inline]
pub fn push<S: Stack>(stack: &mut S, item: S::Item) {
    stack.push_item(item);
}

#[inline]
pub fn pop<S: Stack>(stack: &mut S) -> S::Item {
    stack.pop_item()
}
