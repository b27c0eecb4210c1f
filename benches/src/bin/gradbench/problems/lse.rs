//! The logarithm of a sum of exponentials.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

/// Reading an exponential back is quicker than taking it again.
#[differentiable(reverse, checkpoint = store)]
pub fn log_sum_exp(x: &[f64]) -> f64 {
    let peak = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    peak + x.iter().map(|v| (v - peak).exp()).sum::<f64>().ln()
}

#[derive(Deserialize)]
struct Input {
    x: Vec<f64>,
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { x } = from_value(input)?;
    require(!x.is_empty(), "`x` must not be empty")?;
    match function {
        "primal" => Ok(json!(timer.run(|| log_sum_exp(&x)))),
        "gradient" => timer.gradient(x.len(), |workspace, dx| log_sum_exp::vjp_in(workspace, &x, dx, 1.0)),
        _ => unknown(function),
    }
}
