#![allow(dead_code)]
use autodiff_core::*;

// replace by: #[differentiable(reverse, forward)]
#[differentiable(reverse)]
fn square(v: f64) -> f64 {
    v * v
}

fn main() {
    let _ = square::jvp(2.0, 1.0).1; // cause
}
