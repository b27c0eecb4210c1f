//! How a derivative flows between tangents of different types, where the function coerces a value or skips a field.

use super::NoTangent;

/// `+=` between adjoints. [`NoTangent`] on either side makes it do nothing.
#[diagnostic::on_unimplemented(
    message = "the derivative of a `{Other}` cannot flow into a `{Self}`",
    note = "convert the value element by element, or wrap it in `detach(..)`"
)]
pub trait Accumulate<Other: ?Sized> {
    /// Whether a term can be added to a [hollow](super::Tangent::hollow) sum. It cannot if it lacks the sum's structure.
    const FILLS_HOLLOW: bool = true;

    fn accumulate(&mut self, other: &Other);

    /// The same where `self` may be [hollow](super::Tangent::hollow), and `other` may be left so.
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

/// What is left of a tangent when it is stored in a field: nothing, if the field is skipped.
#[diagnostic::on_unimplemented(
    message = "the derivative of a `{Stored}` cannot flow into a `{Self}`",
    note = "convert the value element by element, or wrap it in `detach(..)`"
)]
pub trait Conform<Stored> {
    fn conformed(stored: Stored) -> Self;
}

impl<Stored> Conform<Stored> for NoTangent {
    #[inline(always)]
    fn conformed(_: Stored) -> Self {
        Self
    }
}

impl<Other: ?Sized> Accumulate<Other> for NoTangent {
    #[inline]
    fn accumulate(&mut self, _: &Other) {}
}

impl<Wanted: ?Sized> Sink<Wanted> for NoTangent {
    #[inline]
    fn sink(&mut self) -> Option<&mut Wanted> {
        None
    }

    #[inline]
    fn source(&self) -> Option<&Wanted> {
        None
    }
}

/// Any tangent but [`NoTangent`], or a slice of tangents. It keeps the impls below from overlapping with those above.
pub trait Carrier {}

impl<D: Carrier + ?Sized> Accumulate<NoTangent> for D {
    #[inline]
    fn accumulate(&mut self, _: &NoTangent) {}
}

impl<D: Carrier + ?Sized> Sink<D> for D {
    #[inline]
    fn sink(&mut self) -> Option<&mut D> {
        Some(self)
    }

    #[inline]
    fn source(&self) -> Option<&D> {
        Some(self)
    }
}

impl<D: Carrier> Conform<D> for D {
    #[inline]
    fn conformed(stored: D) -> D {
        stored
    }
}

#[cfg(feature = "alloc")]
impl<T> Sink<T> for alloc::boxed::Box<T> {
    #[inline]
    fn sink(&mut self) -> Option<&mut T> {
        Some(self)
    }

    #[inline]
    fn source(&self) -> Option<&T> {
        Some(self)
    }
}
