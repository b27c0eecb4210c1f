#![allow(dead_code)]
use autodiff_core::*;

// add: #[differentiable(reverse)]
fn midpoint(f: impl Fn(f64) -> f64, a: f64, b: f64) -> f64 {
    f(0.5 * (a + b)) * (b - a)
}

#[differentiable(reverse)]
fn mass(density: f64) -> f64 {
    midpoint(|t| density * t, 0.0, 1.0) // cause
}

fn main() {}
