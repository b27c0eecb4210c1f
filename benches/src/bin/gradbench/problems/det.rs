//! A determinant by Laplace expansion. The minors of the first row are expanded side by side.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

/// The pullback of a larger minor would take too much memory, so it is computed again when its turn comes.
const LARGEST_STORED: usize = 8;

/// The matrices are padded to this size, so that no index needs a bounds check. Their rows are kept last first.
const WIDTH: usize = 16;

/// How many matrices are expanded together.
const BATCH: usize = 8;

/// The minors of the last five rows, and of the columns whose bits are set. They are the expansion's last levels,
/// unrolled.
#[differentiable(reverse)]
fn minors_of_five(rows: &[[[f64; BATCH]; WIDTH]], columns: u32) -> [f64; BATCH] {
    let mut remaining = columns;
    let mut next = || {
        let column: usize = remaining.trailing_zeros() as usize % WIDTH;
        remaining &= remaining - 1;
        column
    };
    let columns: [usize; 5] = [next(), next(), next(), next(), next()];
    let (r0, r1, r2, r3, r4) = (&rows[0], &rows[1], &rows[2], &rows[3], &rows[4]);
    let mut minors = [0.0; BATCH];
    for i in 0..BATCH {
        let at = |c: usize| [r0[c][i], r1[c][i], r2[c][i], r3[c][i], r4[c][i]];
        let (a, b, c, d, e) = (at(columns[0]), at(columns[1]), at(columns[2]), at(columns[3]), at(columns[4]));
        let two = |a: [f64; 5], b: [f64; 5]| a[1] * b[0] - b[1] * a[0];
        let three = |a: [f64; 5], b: [f64; 5], c: [f64; 5]| a[2] * two(b, c) - b[2] * two(a, c) + c[2] * two(a, b);
        let four = |a: [f64; 5], b: [f64; 5], c: [f64; 5], d: [f64; 5]| {
            a[3] * three(b, c, d) - b[3] * three(a, c, d) + c[3] * three(a, b, d) - d[3] * three(a, b, c)
        };
        minors[i] = a[4] * four(b, c, d, e) - b[4] * four(a, c, d, e) + c[4] * four(a, b, d, e)
            - d[4] * four(a, b, c, e)
            + e[4] * four(a, b, c, d);
    }
    minors
}

/// The minors of the last `order` rows, which are six or more.
#[differentiable(reverse)]
fn minors(rows: &[[[f64; BATCH]; WIDTH]], order: usize, columns: u32) -> [f64; BATCH] {
    let (mut sums, mut sign, mut remaining) = ([0.0; BATCH], 1.0, columns);
    for _ in 0..order {
        let column: usize = remaining.trailing_zeros() as usize % WIDTH;
        let (below, others) = (order - 1, columns ^ (1 << column));
        let rest: [f64; BATCH] = if below == 5 {
            minors_of_five(rows, others)
        } else if below <= LARGEST_STORED {
            minors(rows, below, others)
        } else {
            #[checkpoint(recompute)]
            let rest: [f64; BATCH] = minors(rows, below, others);
            rest
        };
        for i in 0..BATCH {
            sums[i] += sign * rows[below][column][i] * rest[i];
        }
        (sign, remaining) = (-sign, remaining & (remaining - 1));
    }
    sums
}

/// Lane `i` of a batch has the matrix without its first row, and without column `first + i`. A matrix of fewer than six
/// rows is padded with those of the identity.
#[differentiable(reverse)]
fn determinant(matrix: &[f64], size: usize) -> f64 {
    let order = size.max(6) - 1;
    let entry = |row: usize, column: usize| {
        if row < size && column < size { matrix[row * size + column] } else { f64::from(row == column) }
    };
    let mut sum = 0.0;
    for first in (0..size).step_by(BATCH) {
        let (count, mut rows) = (BATCH.min(size - first), vec![[[0.0; BATCH]; WIDTH]; order]);
        for (height, row) in rows.iter_mut().enumerate() {
            for (column, entries) in row[..order].iter_mut().enumerate() {
                let (left, right) = (entry(order - height, column), entry(order - height, column + 1));
                for (i, entry) in entries.iter_mut().enumerate() {
                    *entry = if column < first + i { left } else { right };
                }
            }
        }
        let all = (1 << order) - 1;
        let rest: [f64; BATCH] = if order == 5 { minors_of_five(&rows, all) } else { minors(&rows, order, all) };
        for i in 0..count {
            let sign = if (first + i) % 2 == 0 { 1.0 } else { -1.0 };
            sum += sign * matrix[first + i] * rest[i];
        }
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
