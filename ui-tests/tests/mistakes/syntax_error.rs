#![allow(dead_code)]
use autodiff_core::*;

#[differentiable(reverse)]
fn norm(x: &[f64]) -> f64 {
    let total: f64 = x.iter().map(|v| v * v).sum();
    // replace by: let norm = total + 1.0;
    let norm = total +; // cause
    norm
}

fn main() {
    let _ = norm::grad(&[1.0]);
}
