#![allow(dead_code)]
use autodiff_core::*;

// add: #[derive(Differentiable)]
struct Fit {
    slope: f64,
}

#[differentiable(reverse)]
fn fit(x: f64, y: f64) -> Fit { // cause
    Fit { slope: y / x }
}

fn main() {}
