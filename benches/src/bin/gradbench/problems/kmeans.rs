//! A Newton step on the k-means cost.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, Table, require, unknown};
use crate::timer::Timer;

#[differentiable(hessian, wrt(centroid))]
fn squared_distance(point: &[f64], centroid: &[f64]) -> f64 {
    point.iter().zip(centroid).map(|(a, b)| (a - b) * (a - b)).sum()
}

fn nearest(point: &[f64], centroids: &[f64]) -> usize {
    let (mut best, mut least) = (0, f64::INFINITY);
    for (index, centroid) in centroids.chunks_exact(point.len()).enumerate() {
        let distance = squared_distance(point, centroid);
        if distance < least {
            (best, least) = (index, distance);
        }
    }
    best
}

#[differentiable(hessian, wrt(centroids))]
fn cost(centroids: &[f64], points: &[f64], d: usize) -> f64 {
    let mut sum = 0.0;
    for point in points.chunks_exact(d) {
        sum += squared_distance(point, &centroids[nearest(point, centroids) * d..][..d]);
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
