#![allow(dead_code)]
use autodiff_core::*;

// replace by: #[differentiable(hessian)]
#[differentiable(reverse)]
fn square(v: f64) -> f64 {
    v * v
}

#[differentiable(hessian)]
fn cube(v: f64) -> f64 {
    square(v) * v // cause
}

fn main() {}
