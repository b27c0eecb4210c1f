#![allow(dead_code)]
use autodiff_core::*;

// replace by: #[differentiable(reverse, wrt(weights))]
#[differentiable(reverse, wrt(weigths))] // cause
fn norm(weights: &[f64]) -> f64 {
    weights.iter().map(|w| w * w).sum()
}

fn main() {
    let _ = norm::grad(&[1.0]);
}
