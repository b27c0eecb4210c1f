//! A determinant by Laplace expansion.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

/// The pullback of a larger minor would take too much memory, so it is computed again when its turn comes.
const LARGEST_STORED: usize = 8;

/// The matrix is padded to this size, so that no index needs a bounds check. Its rows are kept last first.
const WIDTH: usize = 16;

/// The minor of the last five rows, and of the columns whose bits are set. It is the expansion's last levels, unrolled.
#[differentiable(reverse)]
fn minor_of_five(rows: &[[f64; WIDTH]; WIDTH], columns: u32) -> f64 {
    let mut remaining = columns;
    let mut next = || {
        let column: usize = remaining.trailing_zeros() as usize % WIDTH;
        remaining &= remaining - 1;
        [rows[0][column], rows[1][column], rows[2][column], rows[3][column], rows[4][column]]
    };
    let (a, b, c, d, e) = (next(), next(), next(), next(), next());
    let two = |a: [f64; 5], b: [f64; 5]| a[1] * b[0] - b[1] * a[0];
    let three = |a: [f64; 5], b: [f64; 5], c: [f64; 5]| a[2] * two(b, c) - b[2] * two(a, c) + c[2] * two(a, b);
    let four = |a: [f64; 5], b: [f64; 5], c: [f64; 5], d: [f64; 5]| {
        a[3] * three(b, c, d) - b[3] * three(a, c, d) + c[3] * three(a, b, d) - d[3] * three(a, b, c)
    };
    a[4] * four(b, c, d, e) - b[4] * four(a, c, d, e) + c[4] * four(a, b, d, e) - d[4] * four(a, b, c, e)
        + e[4] * four(a, b, c, d)
}

/// Most of the calls are made from this level, which need not pay for recursion.
#[differentiable(reverse)]
fn minor_of_six(rows: &[[f64; WIDTH]; WIDTH], columns: u32) -> f64 {
    let (mut sum, mut sign, mut remaining) = (0.0, 1.0, columns);
    for _ in 0..6 {
        let column: usize = remaining.trailing_zeros() as usize % WIDTH;
        let rest: f64 = minor_of_five(rows, columns ^ (1 << column));
        sum += sign * rows[5][column] * rest;
        (sign, remaining) = (-sign, remaining & (remaining - 1));
    }
    sum
}

/// The minor of the last `order` rows, which are seven or more.
#[differentiable(reverse)]
fn minor(rows: &[[f64; WIDTH]; WIDTH], order: usize, columns: u32) -> f64 {
    let (mut sum, mut sign, mut remaining) = (0.0, 1.0, columns);
    for _ in 0..order {
        let column: usize = remaining.trailing_zeros() as usize % WIDTH;
        let (below, others) = (order - 1, columns ^ (1 << column));
        let rest: f64 = if below == 6 {
            minor_of_six(rows, others)
        } else if below <= LARGEST_STORED {
            minor(rows, below, others)
        } else {
            #[checkpoint(recompute)]
            let rest: f64 = minor(rows, below, others);
            rest
        };
        sum += sign * rows[below][column] * rest;
        (sign, remaining) = (-sign, remaining & (remaining - 1));
    }
    sum
}

/// A matrix of fewer than five rows is padded with those of the identity.
#[differentiable(reverse)]
fn determinant(matrix: &[f64], size: usize) -> f64 {
    let (mut rows, order) = ([[0.0; WIDTH]; WIDTH], size.max(5));
    for (i, entries) in matrix.chunks_exact(size).enumerate() {
        rows[order - 1 - i][..size].copy_from_slice(entries);
    }
    for i in size..order {
        rows[order - 1 - i][i] = 1.0;
    }
    match order {
        5 => minor_of_five(&rows, 0b11111),
        6 => minor_of_six(&rows, 0b111111),
        _ => minor(&rows, order, (1 << order) - 1),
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
    require(
        (1..=WIDTH).contains(&ell) && matrix.len() == ell * ell,
        "`A` must have `ell`² entries, for `ell` from 1 to 16",
    )?;
    match function {
        "primal" => Ok(json!(timer.run(|| determinant(&matrix, ell)))),
        "gradient" => {
            timer.gradient(ell * ell, |workspace, slopes| determinant::vjp_in(workspace, &matrix, slopes, ell, 1.0))
        }
        _ => unknown(function),
    }
}
