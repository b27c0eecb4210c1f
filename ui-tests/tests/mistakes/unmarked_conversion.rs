#![allow(dead_code)]
use autodiff_core::*;

#[derive(Differentiable)]
struct Metres(f64);

// add: #[differentiable(reverse)]
impl From<f64> for Metres {
    fn from(feet: f64) -> Self {
        Self(0.3048 * feet)
    }
}

#[differentiable(reverse)]
fn area(feet: f64) -> f64 {
    Metres::from(feet).0.powi(2) // cause
}

fn main() {}
