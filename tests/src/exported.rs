//! Functions that the tests call across a crate boundary.

use autodiff_core::differentiable;

#[differentiable(reverse)]
pub fn cube(x: f64) -> f64 {
    x * x * x
}

#[differentiable(reverse)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiable(reverse)]
pub fn axpy(a: f64, x: &[f64], y: &mut [f64]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += a * x;
    }
}

#[differentiable(reverse)]
pub fn squares(x: &[f64]) -> Vec<f64> {
    x.iter().map(|v| v * v).collect()
}

#[differentiable(reverse)]
pub fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}

/// A spring, with one private field.
#[derive(autodiff_core::Differentiable)]
pub struct Spring {
    /// Force per unit of stretch.
    pub stiffness: f64,
    rest: f64,
}

#[differentiable(reverse)]
impl Spring {
    /// A spring whose length at rest is `rest`.
    #[must_use]
    pub fn new(stiffness: f64, rest: f64) -> Self {
        Self { stiffness, rest }
    }

    /// What it stores at `length`.
    #[must_use]
    pub fn energy(&self, length: f64) -> f64 {
        0.5 * self.stiffness * (length - self.rest).powi(2)
    }
}

/// A builder with accessors, whose fields are private.
#[derive(Default, autodiff_core::Differentiable)]
pub struct Filter {
    level: f64,
    taps: Vec<f64>,
}

#[differentiable(hessian)]
impl Filter {
    /// Adds a weight.
    pub fn tap(&mut self, weight: f64) -> &mut Self {
        self.taps.push(weight);
        self.level = (self.level + weight).sin();
        self
    }

    /// What the weights have added up to.
    pub fn level_mut(&mut self) -> &mut f64 {
        &mut self.level
    }

    /// A weight.
    pub fn tap_at(&mut self, index: usize) -> Option<&mut f64> {
        self.taps.get_mut(index)
    }

    /// `slope` is by the level.
    #[must_use]
    pub fn output(&self, slope: Option<&mut f64>) -> f64 {
        let product: f64 = self.taps.iter().product();
        if let Some(slope) = slope {
            *slope = product;
        }
        self.level * product
    }
}

/// Has a function of its own name, and is no crate.
pub mod swell {
    #[autodiff_core::differentiable(hessian)]
    pub fn swell(x: f64) -> f64 {
        x * x.exp()
    }
}
