//! Classical Runge-Kutta steps on a chain of linear equations.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

/// Writes the right-hand side at `y + h * direction` to `slope`.
#[differentiable(reverse, wrt(x, y, direction, slope))]
fn slope_ahead(x: &[f64], y: &[f64], h: f64, direction: &[f64], slope: &mut [f64]) {
    let n = x.len();
    let (y, direction, slope) = (&y[..n], &direction[..n], &mut slope[..n]);
    slope[0] = x[0];
    for i in 1..n {
        slope[i] = x[i] * (y[i - 1] + h * direction[i - 1]);
    }
}

#[differentiable(reverse)]
fn solve(x: &[f64], steps: usize) -> Vec<f64> {
    let (n, h) = (x.len(), 2.0 / steps as f64);
    let mut y = vec![0.0; n];
    let (mut k1, mut k2, mut k3, mut k4) = (vec![0.0; n], vec![0.0; n], vec![0.0; n], vec![0.0; n]);
    for _ in 0..steps {
        k1[0] = x[0];
        for i in 1..n {
            k1[i] = x[i] * y[i - 1];
        }
        slope_ahead(x, &y, h / 2.0, &k1, &mut k2);
        slope_ahead(x, &y, h / 2.0, &k2, &mut k3);
        slope_ahead(x, &y, h, &k3, &mut k4);
        for i in 0..n {
            y[i] += h / 6.0 * (k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]);
        }
    }
    y
}

#[differentiable(reverse)]
fn last_component(x: &[f64], steps: usize) -> f64 {
    solve(x, steps)[x.len() - 1]
}

#[derive(Deserialize)]
struct Input {
    x: Vec<f64>,
    s: usize,
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { x, s } = from_value(input)?;
    require(!x.is_empty() && s > 0, "`x` must not be empty, and `s` must be positive")?;
    match function {
        "primal" => Ok(json!(timer.run(|| solve(&x, s)))),
        "gradient" => timer.gradient(x.len(), |workspace, dx| last_component::vjp_in(workspace, &x, dx, s, 1.0)),
        _ => unknown(function),
    }
}
