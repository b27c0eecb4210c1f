//! Expansions raise no warning under the strictest lints. It is in the library because `missing_docs` only looks at
//! exported items.

#![deny(warnings, missing_docs, clippy::all, clippy::pedantic)]
#![forbid(unsafe_code)]

use autodiff_core::differentiable;

/// Straight-line code with a branch.
#[differentiable(hessian)]
#[must_use]
pub fn huber(error: f64, limit: f64) -> f64 {
    if error.abs() <= limit { 0.5 * error * error } else { limit * (error.abs() - 0.5 * limit) }
}

/// A vectorized loop with a call in it, and one without.
#[differentiable(hessian, wrt(values))]
#[must_use]
pub fn loss(values: &[f64], targets: &[f64]) -> f64 {
    let penalty: f64 = values.iter().map(|value| value * value).sum();
    penalty + values.iter().zip(targets).map(|(value, target)| huber(value - target, 1.0)).sum::<f64>()
}

/// Mutation, a tape and a jump.
#[differentiable(hessian)]
pub fn compound(values: &mut [f32], limit: f32) {
    let mut history = vec![1.0];
    for value in values {
        *value *= history[history.len() - 1];
        if *value > limit {
            break;
        }
        history.push(*value);
    }
}
