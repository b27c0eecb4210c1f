#![allow(dead_code)]
use autodiff_core::*;

#[derive(Clone, Copy, Differentiable)]
struct Vec2(f64, f64);

// add: #[differentiable(reverse)]
impl std::ops::Add for Vec2 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[differentiable(reverse)]
fn reach(a: Vec2, b: Vec2) -> f64 {
    let end = a + b; // cause
    end.0.hypot(end.1)
}

fn main() {}
