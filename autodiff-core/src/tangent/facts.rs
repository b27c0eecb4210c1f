//! Facts about a type that generated code needs and the macro cannot see, stated as types.

use super::Differentiable;

/// A type-level `bool`: whether a tangent holds any float.
pub trait Presence: LosesNothing<Absent> + 'static {
    type Or<Other: Presence>: Presence;
    /// A `T`, or nothing.
    type IfAbsent<T>;

    fn if_absent<T>(make: impl FnOnce() -> T) -> Self::IfAbsent<T>;

    fn kept<T>(kept: &Self::IfAbsent<T>) -> Option<&T>;
}

pub enum Present {}
pub enum Absent {}

/// Whether a plain function may be given such a value, if its outputs have this `Result`.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through this call, but the function is not `#[differentiable]`",
    label = "this argument is active",
    note = "add `#[differentiable(reverse)]` to the function, or wrap the call in `detach(..)` to make it a constant"
)]
pub trait LosesNothing<Result> {}

impl<Result> LosesNothing<Result> for Absent {}
impl LosesNothing<Absent> for Present {}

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

/// Whether a differentiable type is a reference, which decides what its patterns bind.
pub trait Passing {
    type Binding<'a, Part: 'a>;
    const COPIES: bool = false;

    fn bind<Part: Differentiable>(part: &Part) -> Self::Binding<'_, Part>;
}

pub enum ByValue {}
pub enum ByReference {}

impl Passing for ByValue {
    type Binding<'a, Part: 'a> = Part;
    const COPIES: bool = true;

    #[inline]
    fn bind<Part: Differentiable>(part: &Part) -> Part {
        part.duplicated()
    }
}

impl Passing for ByReference {
    type Binding<'a, Part: 'a> = &'a Part;

    #[inline]
    fn bind<Part: Differentiable>(part: &Part) -> &Part {
        part
    }
}

pub enum BuiltIn {}
pub enum Derived {}
pub enum Floatless {}

/// What `*` gives of a tangent `D`: a box's content, and otherwise `D` itself, since a reference shares its target's.
pub trait Boxing<D> {
    type Content;

    fn content(tangent: &D) -> &Self::Content;

    fn content_mut(tangent: &mut D) -> &mut Self::Content;
}

pub enum Bare {}

impl<D> Boxing<D> for Bare {
    type Content = D;

    #[inline]
    fn content(tangent: &D) -> &D {
        tangent
    }

    #[inline]
    fn content_mut(tangent: &mut D) -> &mut D {
        tangent
    }
}

pub enum Boxed {}

impl<D: core::ops::DerefMut<Target: Sized>> Boxing<D> for Boxed {
    type Content = D::Target;

    #[inline]
    fn content(tangent: &D) -> &D::Target {
        tangent
    }

    #[inline]
    fn content_mut(tangent: &mut D) -> &mut D::Target {
        tangent
    }
}
