//! Which types have derivatives, and the types of those derivatives.

#[cfg(feature = "alloc")]
mod collections;
#[doc(hidden)]
mod container;
#[doc(hidden)]
mod facts;
#[doc(hidden)]
mod flow;
#[doc(hidden)]
pub(crate) mod grid;
#[cfg(feature = "alloc")]
#[allow(missing_docs)]
mod object;
pub(crate) mod scalar;
mod sequence;
mod tuple;

use core::fmt::{self, Debug};

pub use self::container::Items;
pub use self::facts::*;
pub use self::flow::*;
pub use self::grid::{Grid, Row, total_floats};
#[cfg(feature = "alloc")]
pub use self::object::*;

/// A type that derivatives can be taken with respect to, or flow through.
///
/// Floats, and references, arrays, slices, `Vec`s, `VecDeque`s, maps, `Box`es, tuples, `Option`s and `Result`s of differentiable types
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

    /// Whether it is known to have no way to a cell, as a skipped field could.
    #[doc(hidden)]
    const IS_SEALED: bool = false;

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

    #[doc(hidden)]
    type Boxing: Boxing<Self>;

    /// [`BuiltIn`], [`Derived`] or [`Floatless`], which says who defines its conversions.
    #[doc(hidden)]
    type Provenance;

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
}

/// The tangent of a value that has no derivative, such as an integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoTangent;

/// What `jacobian` returns for a result of type `R`: its shape, with each float replaced by a gradient `G`.
///
/// That is `G` for a float, `[G; M]` for an array and `Vec<G>` for a `Vec`. For a derived type it is a type with the same
/// variants and field names.
pub type Jacobian<R, G> = <<R as Differentiable>::Tangent as Grid>::Rows<G>;

/// How a gradient's shape differs from its value's.
#[doc(hidden)]
pub enum Mismatch {
    Length { value: usize, gradient: usize },
    Variant,
    Key,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { value, gradient } => write!(f, "has length {gradient}, but the value has length {value}"),
            Self::Key => f.write_str("lacks one of the value's keys"),
            Self::Variant => f.write_str("is a different variant from the value"),
        }
    }
}
