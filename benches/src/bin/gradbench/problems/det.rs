//! A determinant by Laplace expansion.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

/// The pullback of a larger minor would take too much memory, so it is computed again when its turn comes.
const LARGEST_STORED: usize = 7;

/// The minor of three rows, and of the three columns whose bits are set. It is the expansion's last levels, unrolled.
#[differentiable(reverse)]
fn small_minor(rows: &[f64], size: usize, columns: u32) -> f64 {
    let later = columns & (columns - 1);
    let (a, b, c) = (columns.trailing_zeros() as usize, later.trailing_zeros() as usize, later.ilog2() as usize);
    let pair = |a: usize, b: usize| rows[size + a] * rows[2 * size + b] - rows[size + b] * rows[2 * size + a];
    rows[a] * pair(b, c) - rows[b] * pair(a, c) + rows[c] * pair(a, b)
}

/// The minor of four or more rows, and of the columns whose bits are set.
#[differentiable(reverse)]
fn minor(rows: &[f64], size: usize, columns: u32) -> f64 {
    let ((first, below), order) = (rows.split_at(size), columns.count_ones() as usize);
    let (mut sum, mut sign, mut remaining) = (0.0, 1.0, columns);
    for _ in 0..order {
        let column = remaining.trailing_zeros();
        remaining &= remaining - 1;
        let others = columns ^ (1 << column);
        let rest: f64 = if order == 4 {
            small_minor(below, size, others)
        } else if order <= LARGEST_STORED + 1 {
            minor(below, size, others)
        } else {
            #[checkpoint(recompute)]
            let rest: f64 = minor(below, size, others);
            rest
        };
        sum += sign * first[column as usize] * rest;
        sign = -sign;
    }
    sum
}

#[differentiable(reverse)]
fn determinant(matrix: &[f64], size: usize) -> f64 {
    match size {
        1 => matrix[0],
        2 => matrix[0] * matrix[3] - matrix[1] * matrix[2],
        3 => small_minor(matrix, size, 0b111),
        _ => minor(matrix, size, (1 << size) - 1),
    }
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
    match function {
        "primal" => Ok(json!(timer.run(|| determinant(&matrix, ell)))),
        "gradient" => {
            timer.gradient(ell * ell, |workspace, slopes| determinant::vjp_in(workspace, &matrix, slopes, ell, 1.0))
        }
        _ => unknown(function),
    }
}
