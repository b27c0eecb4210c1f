//! Calling the vector form of a function of floats.
//!
//! The companion of such a function has `__lanes`, which gives its value and its slopes. It takes any float type and
//! any number of arguments, so that every call compiles, and gives `None` for all but the function's own. Generated code
//! calls it by name, since a function that is passed as a value may not be inlined.

use super::Lanes;
use crate::Real;

pub type ValueAndSlopes<V, const N: usize> = (V, [V; N]);

/// Stands in for the vector form of every other function.
pub trait WithoutLanes {
    #[inline(always)]
    fn __lanes<T: Real, const N: usize>(_: [Lanes<T>; N]) -> Option<ValueAndSlopes<Lanes<T>, N>> {
        None
    }
}

impl<Companion> WithoutLanes for Companion {}

/// Arguments with which to ask whether there is a vector form.
#[inline(always)]
pub fn any_lanes<T: Real, const N: usize>() -> [Lanes<T>; N] {
    [Lanes::splat(T::one()); N]
}

/// A float, or a vector of them.
pub trait Element<T: Real>: Copy {
    fn to_lanes(self) -> Lanes<T>;

    fn from_lanes(lanes: Lanes<T>) -> Self;
}

impl<T: Real> Element<T> for T {
    #[inline(always)]
    fn to_lanes(self) -> Lanes<T> {
        Lanes::splat(self)
    }

    #[inline(always)]
    fn from_lanes(lanes: Lanes<T>) -> T {
        lanes.lane(0)
    }
}

impl<T: Real> Element<T> for Lanes<T> {
    #[inline(always)]
    fn to_lanes(self) -> Self {
        self
    }

    #[inline(always)]
    fn from_lanes(lanes: Self) -> Self {
        lanes
    }
}

/// Scalars go through the vector form too, so that a value has the same bits in every loop that computes it.
#[inline(always)]
pub fn to_lanes<T: Real, V: Element<T>, const N: usize>(arguments: [V; N]) -> [Lanes<T>; N] {
    let mut vectors = any_lanes();
    for index in 0..N {
        vectors[index] = arguments[index].to_lanes();
    }
    vectors
}

/// What a vector form gave, as scalars if `arguments` were.
#[inline(always)]
pub fn from_lanes<T: Real, V: Element<T>, const N: usize>(
    given: Option<ValueAndSlopes<Lanes<T>, N>>,
    arguments: [V; N],
) -> ValueAndSlopes<V, N> {
    let ((value, vectors), mut slopes) = (given.expect("the loop asked first"), arguments);
    for index in 0..N {
        slopes[index] = V::from_lanes(vectors[index]);
    }
    (V::from_lanes(value), slopes)
}
