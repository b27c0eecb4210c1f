#![allow(dead_code)]
use autodiff_core::*;

// add: #[derive(Differentiable)]
struct Spring {
    stiffness: f64,
    rest: f64,
}

#[differentiable(reverse, wrt(spring))]
fn energy(spring: &Spring, length: f64) -> f64 { // cause
    spring.stiffness * (length - spring.rest).powi(2)
}

fn main() {}
