#![allow(dead_code)]
use autodiff_core::*;

// replace by: #[differentiable(reverse, wrt(x, k))]
#[differentiable(reverse, wrt(x))]
fn scaled(x: f64, k: f64) -> f64 {
    k * x
}

#[differentiable(reverse)]
fn area(w: f64, h: f64) -> f64 {
    scaled(w, h) // cause
}

fn main() {}
