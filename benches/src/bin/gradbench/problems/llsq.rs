//! The least-squares error of a polynomial against the sign function.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

#[differentiable(reverse)]
fn squared_error(coefficients: &[f64], points: usize) -> f64 {
    let mut sum = 0.0;
    for i in 0..points {
        let t = -1.0 + 2.0 * i as f64 / (points - 1) as f64;
        let mut residual = if t == 0.0 { 0.0 } else { t.signum() };
        let mut power = 1.0;
        for coefficient in coefficients {
            residual -= coefficient * power;
            power *= t;
        }
        sum += residual * residual;
    }
    0.5 * sum
}

#[derive(Deserialize)]
struct Input {
    x: Vec<f64>,
    n: usize,
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { x, n } = from_value(input)?;
    require(n >= 2, "`n` must be at least 2")?;
    match function {
        "primal" => Ok(json!(timer.run(|| squared_error(&x, n)))),
        "gradient" => timer.gradient(x.len(), |workspace, dx| squared_error::vjp_in(workspace, &x, dx, n, 1.0)),
        _ => unknown(function),
    }
}
