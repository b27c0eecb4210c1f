//! A determinant by Laplace expansion.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

/// The minor of the rows from `row` on, and of the columns whose bits are set.
#[differentiable(reverse)]
fn minor(matrix: &[f64], size: usize, row: usize, columns: u32) -> f64 {
    if row + 1 == size {
        return matrix[row * size + columns.trailing_zeros() as usize];
    }
    let (mut sum, mut sign, mut remaining) = (0.0, 1.0, columns);
    for _ in row..size {
        let column = remaining.trailing_zeros();
        remaining &= remaining - 1;
        // Storing every call of the expansion would take gigabytes at size 11.
        #[checkpoint(recompute)]
        let rest: f64 = minor(matrix, size, row + 1, columns ^ (1 << column));
        sum += sign * matrix[row * size + column as usize] * rest;
        sign = -sign;
    }
    sum
}

#[derive(Deserialize)]
struct Input {
    #[serde(rename = "A")]
    matrix: Vec<f64>,
    ell: usize,
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { matrix, ell } = from_value(input)?;
    require((1..32).contains(&ell) && matrix.len() == ell * ell, "`A` must have `ell`² entries, for `ell` in 1..32")?;
    let columns = (1 << ell) - 1;
    match function {
        "primal" => Ok(json!(timer.run(|| minor(&matrix, ell, 0, columns)))),
        "gradient" => timer
            .gradient(ell * ell, |workspace, slopes| minor::vjp_in(workspace, &matrix, slopes, ell, 0, columns, 1.0)),
        _ => unknown(function),
    }
}
