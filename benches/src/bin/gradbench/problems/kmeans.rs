//! A Newton step on the k-means cost.

use std::array::from_fn;

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, Table, require, unknown};
use crate::timer::Timer;

/// How many centroids a point is compared with at once.
const GROUP: usize = 4;

/// A row for each coordinate of each group of centroids. The last group is padded with ones that are never nearest.
fn grouped(centroids: &[f64], d: usize) -> Vec<[f64; GROUP]> {
    let mut rows = vec![[f64::INFINITY; GROUP]; centroids.len().div_ceil(GROUP * d) * d];
    for (index, centroid) in centroids.chunks_exact(d).enumerate() {
        rows[index / GROUP * d..].iter_mut().zip(centroid).for_each(|(row, x)| row[index % GROUP] = *x);
    }
    rows
}

/// `mul_add` is very slow without an instruction for it.
fn plus_square(sum: f64, x: f64) -> f64 {
    if cfg!(target_feature = "fma") { x.mul_add(x, sum) } else { sum + x * x }
}

/// The index of each point's nearest centroid.
fn assignments(centroids: &[f64], points: &[f64], d: usize) -> Vec<usize> {
    let rows = grouped(centroids, d);
    let groups = rows.chunks_exact(d);
    let nearest = |point: &[f64]| {
        let (mut best, mut least) = (0, f64::INFINITY);
        for (group, rows) in groups.clone().enumerate() {
            let mut distances = [0.0; GROUP];
            for (x, row) in point.iter().zip(rows) {
                distances = from_fn(|lane| plus_square(distances[lane], x - row[lane]));
            }
            for (lane, distance) in distances.into_iter().enumerate() {
                (best, least) = if distance < least { (GROUP * group + lane, distance) } else { (best, least) };
            }
        }
        best
    };
    points.chunks_exact(d).map(nearest).collect()
}

#[differentiable(hessian, wrt(centroid))]
fn squared_distance(point: &[f64], centroid: &[f64]) -> f64 {
    point.iter().zip(centroid).map(|(a, b)| (a - b) * (a - b)).sum()
}

#[differentiable(hessian, wrt(centroids))]
fn cost(centroids: &[f64], points: &[f64], d: usize) -> f64 {
    let nearest: Vec<usize> = assignments(centroids, points, d);
    let mut sum = 0.0;
    // This lets both sweeps share one pass over the points.
    #[checkpoint(recompute)]
    for (point, index) in points.chunks_exact(d).zip(&nearest) {
        sum += squared_distance(point, &centroids[index * d..][..d]);
    }
    sum
}

/// The Hessian is diagonal, so its product with a vector of ones is that diagonal.
fn newton_step(centroids: &[f64], points: &[f64], d: usize) -> Vec<f64> {
    let (slopes, curvatures) = cost::grad_and_hvp(centroids, &vec![1.0; centroids.len()], points, d);
    slopes.iter().zip(curvatures).map(|(slope, curvature)| slope / curvature).collect()
}

#[derive(Deserialize)]
struct Input {
    points: Table,
    centroids: Table,
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { points, centroids } = from_value(input)?;
    let d = points.columns;
    require(d > 0 && centroids.columns == d, "`points` and `centroids` must have rows of one length, above 0")?;
    match function {
        "cost" => Ok(json!(timer.run(|| cost(&centroids.entries, &points.entries, d)))),
        "dir" => Ok(json!(centroids.shape(&timer.run(|| newton_step(&centroids.entries, &points.entries, d))))),
        _ => unknown(function),
    }
}
