//! The derivatives of a fixed point `x = step(x)` of several numbers.
//!
//! With `J` the Jacobian of `step` by `x`, they need `(1 - J)⁻¹ = 1 + J + J² + ..`. A closure's pullback also adds to the
//! gradients of what it captures, so calling it on each term of that series is all that reverse mode has to do.

use super::iteration::{Patience, all, settle};
use super::{filled, is_finite};
use crate::{Parameters, Tangent};

/// `step` is the linearized one. A number that diverges is NaN, and spoils only those that depend on it.
pub fn tangent<X: Tangent>(solution: &X, step: impl Fn(&X) -> X) -> X {
    let step = |tangent: X| {
        let mut next = step(&tangent);
        next.update_numbers(Some(&tangent), &mut |next, last| {
            if next.is_finite() && !last.is_nan() { next } else { f64::NAN }
        });
        Some(next)
    };
    settle(solution.zero_tangent(), Patience::WhileConverging, step).unwrap_or_else(|| filled(solution, f64::NAN))
}

/// `step(seed, sum)` is its pullback, which adds to `sum`.
pub fn pull<X: Tangent>(seed: X, mut step: impl FnMut(X, &mut X)) {
    let (zero, mut term) = (seed.zero_tangent(), seed);
    let sum = settle(zero.clone(), Patience::WhileConverging, |mut sum| {
        if !all(&term, &zero, |term, _| term == 0.0) {
            sum.add_scaled(1.0, &term);
            step(core::mem::replace(&mut term, zero.clone()), &mut term);
        }
        Some(sum).filter(is_finite)
    });
    if sum.is_none() {
        step(filled(&zero, f64::NAN), &mut term);
    }
}
