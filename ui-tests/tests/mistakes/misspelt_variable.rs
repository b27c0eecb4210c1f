#![allow(dead_code)]
use autodiff_core::*;

#[differentiable(reverse)]
fn norm(x: &[f64]) -> f64 {
    let total: f64 = x.iter().map(|v| v * v).sum();
    // replace by: total.sqrt()
    totl.sqrt() // cause
}

fn main() {}
