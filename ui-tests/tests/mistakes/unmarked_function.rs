#![allow(dead_code)]
use autodiff_core::*;

// add: #[differentiable(reverse)]
fn softplus(v: f64) -> f64 {
    v.exp().ln_1p()
}

#[differentiable(reverse)]
fn loss(x: &[f64], bias: f64) -> f64 {
    x.iter().map(|v| softplus(v + bias)).sum() // cause
}

fn main() {}
