//! Calling the vector form of a function of floats.
//!
//! The companion of such a function has `__lanes`, which gives its value and its slopes. It takes any float type and
//! any number of arguments, so that every call compiles, and gives `None` for all but the function's own. Generated code
//! calls it by name, since a function that is passed as a value may not be inlined.

use super::Lanes;
use crate::Real;

/// A value, and its slope by each argument.
pub type Sloped<T, const N: usize> = Option<(Lanes<T>, [Lanes<T>; N])>;

/// Stands in for the vector form of every other function.
pub trait WithoutLanes {
    #[inline(always)]
    fn __lanes<T: Real, const N: usize>(_: [Lanes<T>; N]) -> Sloped<T, N> {
        None
    }

    /// And for the test of a generic function's callees, at a float type that does not meet its bounds.
    #[inline(always)]
    fn __test() -> bool {
        false
    }
}

impl<Companion> WithoutLanes for Companion {}

/// Arguments with which to ask whether there is a vector form.
#[inline(always)]
pub fn any_lanes<T: Real, const N: usize>() -> [Lanes<T>; N] {
    [Lanes::splat(T::one()); N]
}
