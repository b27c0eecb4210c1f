#![allow(dead_code)]
use autodiff_core::*;

// replace by: #[differentiable(reverse, aux)]
#[differentiable(reverse)]
fn loss(v: f64) -> (f64, String) {
    (v * v, format!("{v}"))
}

fn main() {
    let _ = loss::grad(1.0); // cause
}
