#![allow(dead_code)]
use autodiff_core::*;

// replace by: #[differentiable(reverse)]
#[differentiable] // cause
fn square(v: f64) -> f64 {
    v * v
}

fn main() {
    let _ = square::grad(2.0);
}
