#![allow(dead_code)]
use autodiff_core::*;

#[derive(Differentiable)]
struct Model {
    weight: f64,
    // add: #[differentiable(skip)]
    file: std::fs::File, // cause
}

fn main() {}
