#![allow(dead_code)]
use autodiff_core::*;

// add: #[derive(Differentiable)]
struct Spring {
    stiffness: f64,
    rest: f64,
}

#[differentiable(reverse)]
fn energy(spring: &Spring) -> f64 {
    spring.stiffness * spring.rest * spring.rest
}

fn main() {
    let _ = energy::grad(&Spring { stiffness: 1.0, rest: 2.0 }).rest; // cause
}
