//! Which types have derivatives, and the types of those derivatives.

pub(crate) mod grid;
#[cfg(feature = "alloc")]
mod heap;
mod inline;
pub(crate) mod scalar;

use core::fmt::Debug;

use crate::__private::{Accumulate, ByValue, Conform, Grid, Mismatch, Passing, Presence, Sink};

/// A type that derivatives can be taken with respect to, or flow through.
///
/// Floats, and references, arrays, slices, `Vec`s, `Box`es, tuples, `Option`s and `Result`s of differentiable types
/// are differentiable. So are integers, `bool`, `char` and strings, whose tangent is [`NoTangent`].
#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Self}`, which is not `Differentiable`",
    label = "this value is active",
    note = "derive `Differentiable` for the type, leave the parameter out of `wrt(..)`, or wrap the value in `detach(..)`"
)]
pub trait Differentiable {
    /// The type of this type's gradients: `f64` for `f64`, `Vec<f64>` for `[f64]`, and so on.
    type Tangent: Tangent;

    #[doc(hidden)]
    type Passing: Passing;

    /// Whether it is a derived type that implements `Drop`, or a container of one.
    #[doc(hidden)]
    const HAS_DROP: bool = false;

    /// A tangent of this value's shape, filled with zeros.
    #[inline]
    fn zero_tangent(&self) -> Self::Tangent {
        Tangent::of_shape(&self.tangent_shape(), 0.0)
    }

    #[doc(hidden)]
    fn tangent_shape(&self) -> <Self::Tangent as Tangent>::Shape;

    /// The first place where `tangent` does not have this value's shape.
    #[doc(hidden)]
    fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch>;

    /// Calls `visit` with each float, in order, and the matching one of `paired` or zero.
    #[doc(hidden)]
    fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64));

    /// Like `each_number`, replacing each float that is not behind a reference by what `update` gives.
    #[doc(hidden)]
    fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64);

    /// A clone, also of a derived type that is not `Clone`.
    #[doc(hidden)]
    fn duplicated(&self) -> Self
    where
        Self: Sized;
}

/// The derivative of a [`Differentiable`] value.
pub trait Tangent:
    Differentiable<Tangent = Self, Passing = ByValue>
    + Clone
    + Debug
    + Accumulate<Self>
    + Accumulate<NoTangent>
    + Sink<Self>
    + Conform<Self>
    + Grid
{
    /// The lengths and variants in a tangent. It takes no space where the type fixes them.
    #[doc(hidden)]
    type Shape;

    /// Whether the type holds any float.
    #[doc(hidden)]
    type Presence: Presence;

    /// What `*` gives: a box's content, and otherwise the tangent itself, since a reference shares its target's.
    #[doc(hidden)]
    type Unboxed;

    #[doc(hidden)]
    fn of_shape(shape: &Self::Shape, fill: f32) -> Self;

    /// Zeros whose `Vec`s are left empty, to [absorb](Accumulate::absorb) those of a term. A type that has this must
    /// have that and `fill_hollow` too.
    #[doc(hidden)]
    #[inline]
    fn hollow(shape: &Self::Shape) -> Self {
        Self::of_shape(shape, -0.0)
    }

    /// Gives zeros to the `Vec`s that are still hollow.
    #[doc(hidden)]
    #[inline]
    fn fill_hollow(&mut self, _: &Self::Shape) {}

    #[doc(hidden)]
    fn unboxed(&mut self) -> &mut Self::Unboxed;

    #[doc(hidden)]
    fn unboxed_ref(&self) -> &Self::Unboxed;
}

/// The tangent of a value that has no derivative, such as an integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoTangent;

/// What `jacobian` returns for a result of type `R`: its shape, with each float replaced by a gradient `G`.
///
/// That is `G` for a float, `[G; M]` for an array and `Vec<G>` for a `Vec`. For a derived type it is a type with the same
/// variants and field names.
pub type Jacobian<R, G> = <<R as Differentiable>::Tangent as Grid>::Rows<G>;
