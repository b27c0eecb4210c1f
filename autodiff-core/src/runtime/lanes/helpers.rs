//! Calling the vector form of a function of floats.
//!
//! The companion of such a function has `__lanes`, which gives its value and its slopes. It takes any float type and
//! any number of arguments, so that every call compiles, and gives `None` for all but the function's own.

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

#[inline(always)]
pub fn has_lanes<T: Real, const N: usize>(
    form: impl FnOnce([Lanes<T>; N]) -> Option<ValueAndSlopes<Lanes<T>, N>>,
) -> bool {
    super::super::SIMD && form([Lanes::splat(T::one()); N]).is_some()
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
pub fn elementwise<T: Real, V: Element<T>, const N: usize>(
    form: impl FnOnce([Lanes<T>; N]) -> Option<ValueAndSlopes<Lanes<T>, N>>,
    arguments: [V; N],
) -> ValueAndSlopes<V, N> {
    let (mut vectors, mut slopes) = ([Lanes::splat(T::zero()); N], arguments);
    for index in 0..N {
        vectors[index] = arguments[index].to_lanes();
    }
    let (value, vectors) = form(vectors).expect("`has_lanes` said so");
    for index in 0..N {
        slopes[index] = V::from_lanes(vectors[index]);
    }
    (V::from_lanes(value), slopes)
}
