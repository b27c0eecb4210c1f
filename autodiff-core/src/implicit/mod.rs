//! Roots and fixed points, differentiated at the solution by the implicit function theorem.
//!
//! Derivatives flow to what the closure captures, in every mode. They do not depend on the guess, the bracket or the steps
//! that were taken, and no step is stored.

mod bisection;
mod derivatives;
mod iteration;
mod series;
mod single;

use num_traits::Float;

use self::bisection::{Crossing, bisect};
use self::derivatives::solved;
use self::iteration::{Patience, all, settle};
use self::single::Equation;
use crate::{Tangent, detach, differentiable};

/// Repeats `step` from `guess` until only rounding changes the value. Gives `None` if that takes more than `max_steps`,
/// or if the value stops being finite.
///
/// `X` is a float, or an array, a tuple, a `Vec` or a matrix of them. For several numbers, the derivatives come from
/// a linear iteration that converges as fast as `step` does, and that `max_steps` does not limit. They are NaN if the point
/// does not attract, or if that iteration gains less than a percent in twenty thousand steps.
///
/// ```
/// use autodiff_core::{differentiable, implicit};
///
/// #[differentiable(reverse)]
/// fn annuity(payment: f64, discount: f64) -> f64 {
///     implicit::fixed_point(0.0, 1000, |value: f64| payment + discount * value).unwrap()
/// }
///
/// let (by_payment, by_discount) = annuity::grad(3.0, 0.5);
/// assert!((by_payment - 2.0).abs() + (by_discount - 12.0).abs() < 1e-13);
/// ```
///
/// # Panics
///
/// If `step` changes the value's shape.
#[differentiable(hessian, crate = crate)]
pub fn fixed_point<X: Tangent>(guess: X, max_steps: usize, step: impl Fn(X) -> X) -> Option<X> {
    let solution: X = detach(iterate(guess.clone(), max_steps, &step))?;
    Some(solved(solution, detach(Equation::FixedPoint), step))
}

/// Finds where `residual` is zero between `low` and `high`, by bisection down to adjacent floats. Gives `None` if it has
/// the same sign at both, or if it gives NaN.
///
/// The derivatives are NaN at a multiple root or a jump. That cannot reach a value that the residual has no slope by, such
/// as one that only decides a branch.
///
/// ```
/// use autodiff_core::{differentiable, implicit};
///
/// #[differentiable(reverse)]
/// fn cube_root(volume: f64) -> f64 {
///     implicit::root(0.0, volume + 1.0, |side: f64| side.powi(3) - volume).unwrap()
/// }
///
/// assert!((cube_root::grad(8.0) - 1.0 / 12.0).abs() < 1e-15);
/// ```
#[differentiable(hessian, crate = crate)]
pub fn root<T: Float>(low: T, high: T, residual: impl Fn(T) -> T) -> Option<T> {
    let (solution, crossing): (T, Crossing) = detach(bisect(low, high, &residual))?;
    Some(solved(solution, detach(Equation::Root(crossing)), residual))
}

fn iterate<X: Tangent>(guess: X, max_steps: usize, step: &(impl Fn(X) -> X + ?Sized)) -> Option<X> {
    settle(guess, Patience::Steps(max_steps), |value| Some(step(value)).filter(is_finite))
}

fn is_finite<X: Tangent>(value: &X) -> bool {
    all(value, value, |number, _| number.is_finite())
}

fn filled<X: Tangent>(like: &X, number: f64) -> X {
    let mut filled = like.clone();
    filled.update_numbers(None, &mut |_, _| number);
    filled
}
