#![allow(dead_code)]
use autodiff_core::*;

// add: #[differentiable(reverse)]
fn square<T: std::ops::Mul<Output = T> + Copy>(v: T) -> T {
    v * v
}

#[differentiable(reverse)]
fn energy(v: f64) -> f64 {
    0.5 * square::<f64>(v) // cause
}

fn main() {}
