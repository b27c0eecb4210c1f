use autodiff_core::{Differentiable, differentiable};

#[derive(Differentiable)]
struct Spring {
    stiffness: f64,
    rest: f64,
}

#[differentiable(reverse)]
impl Spring {
    fn energy(&self, length: f64) -> f64 {
        let stretch = length - self.rest;
        0.5 * self.stiffness * stretch * stretch
    }
}

fn main() {}
