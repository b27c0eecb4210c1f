//! The square of a number.

use autodiff_core::differentiable;
use serde_json::{Value, from_value, json};

use crate::input::{Result, unknown};
use crate::timer::Timer;

#[differentiable(reverse)]
fn square(x: f64) -> f64 {
    x * x
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let x = from_value(input)?;
    match function {
        "square" => Ok(json!(timer.run(|| square(x)))),
        "double" => Ok(json!(timer.run(|| square::grad(x)))),
        _ => unknown(function),
    }
}
