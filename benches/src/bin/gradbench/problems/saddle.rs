//! Finds a saddle point, by descending through the loop of an inner ascent.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use super::descent::{Mode, argmin, modes};
use crate::input::Result;
use crate::timer::Timer;

const AXES: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

#[differentiable(hessian)]
fn payoff(x: [f64; 2], y: [f64; 2]) -> f64 {
    (x[0] * x[0] + x[1] * x[1]) - (y[0] * y[0] + y[1] * y[1])
}

/// The `y` that maximises the payoff.
#[differentiable(forward, reverse, wrt(x))]
fn best_reply(x: [f64; 2], start: [f64; 2], inner: Mode) -> [f64; 2] {
    let gradient = |y: [f64; 2]| match inner {
        Mode::Forward => AXES.map(|axis| -payoff::jvp(x, [0.0; 2], y, axis).1),
        Mode::Reverse => payoff::grad(x, y).1.map(|slope| -slope),
    };
    argmin(|y| -payoff(x, y), gradient, start)
}

#[differentiable(forward, reverse, wrt(x))]
fn highest_payoff(x: [f64; 2], start: [f64; 2], inner: Mode) -> f64 {
    payoff(x, best_reply(x, start, inner))
}

#[derive(Deserialize)]
struct Input {
    start: [f64; 2],
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let (Input { start }, (outer, inner)) = (from_value(input)?, modes(function)?);
    let gradient = |x| match outer {
        Mode::Forward => AXES.map(|axis| highest_payoff::jvp(x, axis, start, inner).1),
        Mode::Reverse => highest_payoff::grad(x, start, inner),
    };
    let saddle = timer.run(|| {
        let x = argmin(|x| highest_payoff(x, start, inner), gradient, start);
        [x, best_reply(x, start, inner)]
    });
    Ok(json!(saddle.as_flattened()))
}
