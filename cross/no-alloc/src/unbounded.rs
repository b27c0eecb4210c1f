//! Loops with no bound. They compile, and only `vjp_in` can reverse them.

use autodiff_core::differentiable;
use num_traits::Float;

#[differentiable(reverse)]
pub fn recurrence(x: &[f32]) -> f32 {
    let mut y = 1.0_f32;
    for v in x {
        y = (y * v).cos();
    }
    y
}

#[differentiable(reverse)]
pub fn running_product(values: &mut [f32]) {
    for i in 1..values.len() {
        values[i] *= values[i - 1];
    }
}

pub struct Queue(pub usize);

impl Queue {
    const fn len(&self) -> usize {
        self.0
    }
}

#[differentiable(reverse, wrt(x))]
pub fn as_long_as(x: f32, queue: &Queue) -> f32 {
    (0..queue.len()).fold(x, |y, _| (y * x).cos())
}

pub trait Schedule {
    const STEPS: usize;
}

/// Stable Rust cannot give an array this length.
#[differentiable(reverse)]
pub fn scheduled<S: Schedule>(x: f32) -> f32 {
    (0..S::STEPS).fold(x, |y, _| (y * x).cos())
}

#[differentiable(reverse, recursive)]
pub fn nested(x: f32, depth: u32) -> f32 {
    if depth == 0 { x } else { (x * nested(x, depth - 1)).cos() }
}
