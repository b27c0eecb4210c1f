//! What `particle` and `saddle` share: a minimiser, and the choice of a mode for each of two nested derivatives.

use std::array::from_fn;

use autodiff_core::differentiable;

use crate::input::{Result, unknown};

#[derive(Clone, Copy)]
pub enum Mode {
    Forward,
    Reverse,
}

/// The modes of the outer and the inner derivative that a function's name asks for.
pub fn modes(function: &str) -> Result<(Mode, Mode)> {
    match function {
        "ff" => Ok((Mode::Forward, Mode::Forward)),
        "fr" => Ok((Mode::Forward, Mode::Reverse)),
        "rf" => Ok((Mode::Reverse, Mode::Forward)),
        "rr" => Ok((Mode::Reverse, Mode::Reverse)),
        _ => unknown(function),
    }
}

const TOLERANCE: f64 = 1e-5;

/// Gradient descent. Its rate halves after a step that fails, and doubles after ten that succeed.
#[differentiable(forward, reverse)]
pub fn argmin<const N: usize>(
    f: impl Fn([f64; N]) -> f64,
    gradient: impl Fn([f64; N]) -> [f64; N],
    start: [f64; N],
) -> [f64; N] {
    let (mut x, mut value, mut slope) = (start, f(start), gradient(start));
    let (mut rate, mut successes) = (1e-5, 0);
    loop {
        let steepness = slope.iter().map(|s| s * s).sum::<f64>().sqrt();
        if successes == 10 {
            (rate, successes) = (2.0 * rate, 0);
        }
        if !steepness.is_finite() || steepness <= TOLERANCE || rate * steepness <= TOLERANCE {
            return x;
        }
        let next: [f64; N] = from_fn(|i| x[i] - rate * slope[i]);
        let next_value = f(next);
        if next_value < value {
            (x, value, slope, successes) = (next, next_value, gradient(next), successes + 1);
        } else {
            (rate, successes) = (0.5 * rate, 0);
        }
    }
}
