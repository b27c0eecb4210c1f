#![allow(dead_code)]
use autodiff_core::*;

#[differentiable(reverse)]
fn polar(r: f64, angle: f64) -> [f64; 2] {
    [r * angle.cos(), r * angle.sin()]
}

fn main() {
    // replace by: let _ = polar::jacobian(1.0, 2.0);
    let _ = polar::grad(1.0, 2.0); // cause
}
