//! `From` and `Into`, where the macro cannot tell a standard conversion from the user's own.
//!
//! The [`Provenance`](Tangent::Provenance) of the two tangents picks the route. That is a projection and not a method
//! probe, so it can wait until rustc has inferred what the value is converted to.

use core::marker::PhantomData;

use super::{Pull, Rule, Tangents, mode, op};
use crate::runtime::{Converted, ZeroKind};
use crate::tangent::{BuiltIn, Derived, Floatless};
use crate::{Differentiable, NoTangent, Tangent};

type D<T> = <T as Differentiable>::Tangent;
type ProvenanceOf<T> = <D<T> as Tangent>::Provenance;
type Dots<'a, A> = Tangents<'a, A, NoTangent, NoTangent>;

/// Stands for the type that a value is converted to.
pub struct Target<R>(PhantomData<fn() -> R>);

impl<R> Clone for Target<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Target<R> {}

#[inline(always)]
pub fn target_of<S, R>(_: impl Fn(S) -> R, _: &S) -> Target<R> {
    Target(PhantomData)
}

#[inline(always)]
pub fn convert<S: Into<R>, R>(source: S, _: Target<R>) -> R {
    source.into()
}

/// The [`Rule`] of a marked conversion. It has the shape of `From`, so that it may be implemented wherever that is.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through the conversion of `{S}` to `{Self}`, which has no rule for `{Mode}`",
    note = "add `#[differentiable(..)]` with that mode to the `impl` that defines it, or wrap the value in `detach(..)`"
)]
pub trait Conversion<Mode, S> {
    type A: ?Sized;
    type B;
    type C;
    type Output;

    fn derivative_of(source: &S, dots: Dots<'_, Self::A>) -> Self::Output;
}

/// The derivative of a conversion to `R`, by any route.
pub trait Converts<Mode, R>: Sized {
    type A: ?Sized;
    type Output;

    fn conversion_at(&self, dot: Option<&Self::A>) -> Self::Output;
}

impl<Mode, S: Converts<Mode, R>, R> Rule<Mode, op::convert, Target<R>, ()> for S {
    type A = S::A;
    type B = NoTangent;
    type C = NoTangent;
    type Output = S::Output;

    #[inline(always)]
    fn derivative_at(&self, _: &Target<R>, (): &(), dots: Dots<'_, S::A>) -> S::Output {
        self.conversion_at(dots.0)
    }
}

impl<Mode, S: Differentiable, R: Differentiable, Way> Converts<Mode, R> for S
where
    (ProvenanceOf<S>, ProvenanceOf<R>): Routed<Way = Way>,
    Way: Route<Mode, S, R>,
{
    type A = Way::A;
    type Output = Way::Output;

    #[inline(always)]
    fn conversion_at(&self, dot: Option<&Way::A>) -> Way::Output {
        Way::at(self, dot)
    }
}

pub trait Routed {
    type Way;
}

macro_rules! routes {
    ($([$($generics:tt)*] $key:ty => $way:ty;)*) => {$(
        impl<$($generics)*> Routed for $key {
            type Way = $way;
        }
    )*};
}

routes! {
    [] (BuiltIn, Derived) => ByRule;
    [] (Derived, BuiltIn) => ByRule;
    [] (Derived, Derived) => ByRule;
    [] (BuiltIn, BuiltIn) => Linear<Moving>;
    [R] (Floatless, R) => Linear<Dropping>;
    [] (BuiltIn, Floatless) => Linear<Dropping>;
    [] (Derived, Floatless) => Linear<Dropping>;
}

pub trait Route<Mode, S, R> {
    type A: ?Sized;
    type Output;

    fn at(source: &S, dot: Option<&Self::A>) -> Self::Output;
}

pub enum ByRule {}

impl<Mode, S, R: Conversion<Mode, S>> Route<Mode, S, R> for ByRule {
    type A = R::A;
    type Output = R::Output;

    #[inline(always)]
    fn at(source: &S, dot: Option<&R::A>) -> R::Output {
        R::derivative_of(source, (dot, None, None))
    }
}

/// A linear map from the tangent `S` to the tangent `R`.
pub trait Map<S, R> {
    /// `result` gives the result's shape.
    fn push(dot: &S, result: impl FnOnce() -> R) -> R;

    fn pull(seed: R, sum: &mut S);
}

/// Between standard types, numbers only change places.
pub enum Moving {}

impl<S: Converted<R>, R> Map<S, R> for Moving {
    #[inline(always)]
    fn push(dot: &S, zero: impl FnOnce() -> R) -> R {
        let mut result = zero();
        dot.convert_into(&mut result);
        result
    }

    #[inline(always)]
    fn pull(seed: R, sum: &mut S) {
        sum.add_converted(&seed);
    }
}

/// One side has no floats.
pub enum Dropping {}

impl<S, R> Map<S, R> for Dropping {
    #[inline(always)]
    fn push(_: &S, zero: impl FnOnce() -> R) -> R {
        zero()
    }

    #[inline(always)]
    fn pull(_: R, _: &mut S) {}
}

pub enum Identity {}

impl<T: Tangent> Map<T, T> for Identity {
    #[inline(always)]
    fn push(dot: &T, _: impl FnOnce() -> T) -> T {
        dot.clone()
    }

    #[inline(always)]
    fn pull(seed: T, sum: &mut T) {
        sum.absorb(&mut { seed });
    }
}

pub struct Linear<M>(PhantomData<M>);

impl<S: Differentiable + Into<R>, R: Differentiable, M: Map<D<S>, D<R>>> Route<mode::forward, S, R> for Linear<M> {
    type A = D<S>;
    type Output = D<R>;

    #[inline(always)]
    fn at(source: &S, dot: Option<&D<S>>) -> D<R> {
        // Only the result has its own shape. These conversions are the standard library's, or give a constant.
        let zero = || source.duplicated().into().zero_tangent();
        dot.map_or_else(zero, |dot| M::push(dot, zero))
    }
}

/// The residual of a linear map is the shape of its source.
pub struct Transposed<Mode, M, S: Tangent, R>(S::Shape, PhantomData<(Mode, M, R)>);

macro_rules! transposed {
    ($($mode:ty, $adjoint:ty, $none:ty, |$zero:ident, $sum:ident| $value:expr;)*) => {$(
        impl<S: Differentiable, R: Differentiable, M: Map<D<S>, D<R>>> Route<$mode, S, R> for Linear<M> {
            type A = D<S>;
            type Output = Transposed<$mode, M, D<S>, D<R>>;

            #[inline(always)]
            fn at(source: &S, _: Option<&D<S>>) -> Self::Output {
                Transposed(source.tangent_shape(), PhantomData)
            }
        }

        impl<M: Map<S, R>, S: Tangent, R> Pull for Transposed<$mode, M, S, R> {
            const IS_BUILT_IN: bool = true;

            type Seed = R;
            type A = $adjoint;
            type B = $none;
            type C = $none;

            #[inline(always)]
            fn pull<G: ZeroKind>(self, seed: R) -> ($adjoint, $none, $none) {
                let $zero = || S::of_shape(&self.0, -0.0);
                let mut $sum = $zero();
                M::pull(seed, &mut $sum);
                ($value, Default::default(), Default::default())
            }
        }
    )*};
}

transposed! {
    mode::reverse, S, NoTangent, |zero, sum| sum;
    mode::hessian, (S, S), (NoTangent, NoTangent), |zero, sum| (zero(), sum);
}

#[diagnostic::do_not_recommend]
impl<Mode, T> Conversion<Mode, T> for T
where
    Linear<Identity>: Route<Mode, T, T>,
{
    type A = <Linear<Identity> as Route<Mode, T, T>>::A;
    type B = NoTangent;
    type C = NoTangent;
    type Output = <Linear<Identity> as Route<Mode, T, T>>::Output;

    #[inline(always)]
    fn derivative_of(source: &T, dots: Dots<'_, Self::A>) -> Self::Output {
        Linear::<Identity>::at(source, dots.0)
    }
}

/// A value, and what its `into` gives. That type is left open only by the standard method.
pub struct IntoProbe<'a, S, R>(pub &'a S, pub R);

pub struct Wrapped<S>(S);

impl<S> From<S> for Wrapped<S> {
    fn from(source: S) -> Self {
        Self(source)
    }
}

impl<S> IntoProbe<'_, S, Wrapped<S>> {
    pub fn confirm(self) {}
}

#[diagnostic::on_unimplemented(
    message = "`into` is taken for the standard method, but `{Self}` has one of its own",
    note = "call it by its path, as in `Type::into(value)`, and add `#[differentiable]` to it"
)]
pub trait HasStandardInto {}

pub trait DerivedSource<S>: Sized {
    fn confirm(self)
    where
        S: HasStandardInto,
    {
    }
}

impl<S: Differentiable<Tangent: Tangent<Provenance = Derived>>, R> DerivedSource<S> for IntoProbe<'_, S, R> {}

/// A type parameter has no inherent methods, and its bound fixes the result.
pub trait OtherSource {
    fn confirm(&self) {}
}

impl<S, R> OtherSource for IntoProbe<'_, S, R> {}
