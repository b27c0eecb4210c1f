#![allow(dead_code)]
use autodiff_core::*;

#[derive(Differentiable)]
struct Disc {
    radius: f64,
}

impl Disc {
    // add: #[differentiable(reverse)]
    fn area(&self) -> f64 {
        3.14 * self.radius * self.radius
    }
}

#[differentiable(reverse)]
fn cost(disc: &Disc) -> f64 {
    2.0 * disc.area() // cause
}

fn main() {}
