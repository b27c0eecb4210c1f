//! Classical Runge-Kutta steps on a chain of linear equations.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

/// One step, where `rates` are `x` times half the step. A component's stages need only the four components before it,
/// so they are worked out on the spot and take no buffers.
#[differentiable(reverse)]
fn advance(rates: &[f64], y: &[f64], next: &mut [f64]) {
    for ((next, y), rate) in next.iter_mut().zip(y.windows(5)).zip(rates.windows(4)) {
        // Where the second, third and fourth slopes are taken.
        let second = (y[1] + rate[0] * y[0], y[2] + rate[1] * y[1], y[3] + rate[2] * y[2]);
        let third = (y[2] + rate[1] * second.0, y[3] + rate[2] * second.1);
        let fourth = y[3] + 2.0 * (rate[2] * third.0);
        *next = y[4] + rate[3] * ((1.0 / 3.0) * (y[3] + fourth) + (2.0 / 3.0) * (second.2 + third.1));
    }
}

#[differentiable(reverse)]
fn solve(x: &[f64], steps: usize) -> Vec<f64> {
    // Four constant components go first. The last of them is 1, which gives the first equation the form of the others.
    let (mut rates, mut y) = (vec![0.0; 3], vec![0.0; x.len() + 4]);
    rates.extend(x.iter().map(|x| x / steps as f64));
    y[3] = 1.0;
    let mut next = y.clone();
    for _ in 0..steps {
        advance(&rates, &y, &mut next[4..]);
        std::mem::swap(&mut y, &mut next);
    }
    y[4..].to_vec()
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
