//! Steers a charged particle to the origin, by descending through a simulation that itself takes gradients.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use super::descent::{Mode, argmin, modes};
use crate::input::Result;
use crate::timer::Timer;

const TIME_STEP: f64 = 0.1;

/// The potential of two charges, the upper of which is moved down by `w`.
#[differentiable(hessian)]
fn potential([x, y]: [f64; 2], w: f64) -> f64 {
    let across = (x - 10.0).powi(2);
    1.0 / (across + (y - (10.0 - w)).powi(2)).sqrt() + 1.0 / (across + y * y).sqrt()
}

/// The squared distance from the origin at which the particle meets the horizontal axis.
#[differentiable(forward, reverse, wrt(w))]
fn miss(w: f64, inner: Mode) -> f64 {
    let (mut position, mut velocity) = ([0.0, 8.0], [0.75, 0.0]);
    loop {
        let slope: [f64; 2] = match inner {
            Mode::Forward => [[1.0, 0.0], [0.0, 1.0]].map(|axis| potential::jvp(position, axis, w, 0.0).1),
            Mode::Reverse => potential::grad(position, w).0,
        };
        position = [position[0] + TIME_STEP * velocity[0], position[1] + TIME_STEP * velocity[1]];
        if position[1] <= 0.0 {
            let landing = position[0] - velocity[0] * position[1] / velocity[1];
            return landing * landing;
        }
        velocity = [velocity[0] - TIME_STEP * slope[0], velocity[1] - TIME_STEP * slope[1]];
    }
}

#[derive(Deserialize)]
struct Input {
    w: f64,
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let (Input { w }, (outer, inner)) = (from_value(input)?, modes(function)?);
    let gradient = |[w]: [f64; 1]| match outer {
        Mode::Forward => [miss::jvp(w, 1.0, inner).1],
        Mode::Reverse => [miss::grad(w, inner)],
    };
    let [best] = timer.run(|| argmin(|[w]| miss(w, inner), gradient, [w]));
    Ok(json!(best))
}
