//! Checks and copies what users pass to the generated functions.

use core::marker::PhantomData;

use crate::runtime::{Fallback, Owned};
use crate::tangent::Mismatch;
use crate::{Differentiable, NoTangent, Real, Tangent};

/// [`Differentiable::tangent_mismatch`], extended to slices where there is no allocator.
pub trait Fits {
    type Gradient: ?Sized;

    fn fits(&self, gradient: &Self::Gradient) -> Result<(), Mismatch>;

    /// Gives a gradient of zeros the shape that the value has now.
    fn refit(&self, zeros: &mut Self::Gradient);
}

impl<T: Differentiable> Fits for T {
    type Gradient = T::Tangent;

    #[inline]
    fn fits(&self, gradient: &T::Tangent) -> Result<(), Mismatch> {
        self.tangent_mismatch(gradient)
    }

    #[inline]
    fn refit(&self, zeros: &mut T::Tangent) {
        if self.fits(zeros).is_err() {
            *zeros = self.zero_tangent();
        }
    }
}

impl<T: Differentiable> Fits for [T] {
    type Gradient = [T::Tangent];

    #[inline]
    fn fits(&self, gradient: &[T::Tangent]) -> Result<(), Mismatch> {
        if self.len() != gradient.len() {
            return Err(Mismatch::Length { value: self.len(), gradient: gradient.len() });
        }
        self.iter().zip(gradient).try_for_each(|(value, gradient)| value.tangent_mismatch(gradient))
    }

    #[inline]
    fn refit(&self, zeros: &mut [T::Tangent]) {
        self.iter().zip(zeros).for_each(|(value, zeros)| value.refit(zeros));
    }
}

/// Panics unless `gradient` has the shape of `value`.
#[inline]
#[track_caller]
pub fn check_shape<T: Fits + ?Sized>(what: &str, value: &T, gradient: &T::Gradient) {
    if let Err(mismatch) = value.fits(gradient) {
        panic!("{what} {mismatch}");
    }
}

/// The seed of `grad`.
#[diagnostic::on_unimplemented(
    message = "`grad` needs a function that returns a float, but this one's result has the tangent `{Self}`",
    note = "call `vjp` with a seed of the result's shape"
)]
pub trait FloatResult {
    fn seed(is_one: bool) -> Self;
}

impl<T: Real> FloatResult for T {
    #[inline]
    fn seed(is_one: bool) -> T {
        if is_one { T::one() } else { T::zero() }
    }
}

#[inline(always)]
pub fn one<T: FloatResult>() -> T {
    T::seed(true)
}

/// The seed of a `Result` or an `Option` of a float, which has to be the same variant.
#[inline(always)]
pub fn ones<T: Differentiable>(value: &T) -> T::Tangent {
    Tangent::of_shape(&value.tangent_shape(), 1.0)
}

/// What stands for that until the function has run.
#[inline(always)]
pub fn seed_to_come<D: Tangent<Shape: Failure>>() -> D {
    D::of_shape(&Failure::FAILURE, 0.0)
}

pub trait Failure {
    const FAILURE: Self;
}

impl<T> Failure for Option<T> {
    const FAILURE: Self = None;
}

impl<T> Failure for Result<T, NoTangent> {
    const FAILURE: Self = Err(NoTangent);
}

/// A new gradient.
#[inline(always)]
pub fn zeros<T: Differentiable + ?Sized>(value: &T) -> T::Tangent {
    value.zero_tangent()
}

/// An argument of which `get` makes a copy for one more pass. It need be `Clone` only if a Jacobian is taken.
pub struct Repeated<'a, T: ?Sized, Kind, Absent>(&'a T, PhantomData<(Kind, Absent)>);

#[inline(always)]
pub fn repeated<Kind, T>(argument: &T) -> Repeated<'_, T, Kind, T> {
    Repeated(argument, PhantomData)
}

/// The same, for what a `&mut` argument points to.
#[inline(always)]
pub fn repeated_target<Kind, T: ?Sized>(argument: &T) -> Repeated<'_, T, Kind, Uncopied<T>> {
    Repeated(argument, PhantomData)
}

impl<T: Owned<Kind> + ?Sized, Kind, Absent> Repeated<'_, T, Kind, Absent> {
    #[inline(always)]
    pub fn get(self) -> T::Copy {
        self.0.owned_copy()
    }
}

impl<T: ?Sized, Kind, Absent> Fallback for Repeated<'_, T, Kind, Absent> {
    type Output = Absent;

    #[inline(always)]
    fn get(self) -> Absent {
        const {
            panic!(
                "a Jacobian runs the function more than once, so it copies the arguments that the function consumes or changes; make them `Clone`"
            )
        }
    }
}

/// Stands in for a copy that cannot be made, in code that is never run.
pub struct Uncopied<T: ?Sized>(core::convert::Infallible, PhantomData<T>);

impl<T: ?Sized> core::borrow::Borrow<T> for Uncopied<T> {
    fn borrow(&self) -> &T {
        match self.0 {}
    }
}

impl<T: ?Sized> core::borrow::BorrowMut<T> for Uncopied<T> {
    fn borrow_mut(&mut self) -> &mut T {
        match self.0 {}
    }
}
