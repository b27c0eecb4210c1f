#![allow(dead_code)]
use autodiff_core::*;

#[derive(Differentiable)]
struct Disc {
    radius: f64,
}

impl Disc {
    // add: #[differentiable(reverse)]
    fn new(diameter: f64) -> Self {
        Self { radius: diameter / 2.0 }
    }
}

#[differentiable(reverse)]
fn cost(diameter: f64) -> f64 {
    Disc::new(diameter).radius // cause
}

fn main() {}
