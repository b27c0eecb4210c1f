#![allow(dead_code)]
use autodiff_core::*;

// add: #[differentiable(reverse)]
trait Shape {
    fn area(&self) -> f64;
}

#[differentiable(reverse)]
fn cost<S: Shape>(shape: &S, price: f64) -> f64 {
    price * shape.area() // cause
}

fn main() {}
