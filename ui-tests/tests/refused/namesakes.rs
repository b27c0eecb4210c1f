//! Nothing else uses the operands, so that each looks like a value from which no derivative flows.

use autodiff_core::{Differentiable, differentiable};

#[derive(Clone, Copy, Differentiable)]
struct Arrow(f64);

impl Arrow {
    fn len(&self) -> f64 {
        self.0
    }

    fn abs_diff(self, other: Self) -> f64 {
        self.0 - other.0
    }

    fn reserve(&mut self, share: usize) {
        self.0 /= share as f64;
    }
}

impl std::ops::BitOr for Arrow {
    type Output = f64;

    fn bitor(self, other: Self) -> f64 {
        self.0 * other.0
    }
}

impl std::ops::Not for Arrow {
    type Output = Self;

    fn not(self) -> Self {
        Self(-self.0)
    }
}

#[differentiable(reverse)]
impl Arrow {
    fn new(x: f64) -> Self {
        Self(x)
    }

    fn round(self) -> f64 {
        self.0 - (self.0 * std::f64::consts::TAU).sin() / std::f64::consts::TAU
    }
}

#[differentiable(reverse)]
fn length_of_unknown_use(x: f64) -> f32 {
    let arrow = Arrow::new(x);
    arrow.len() as f32
}

#[differentiable(reverse)]
fn integer_method(x: f64) -> f64 {
    let arrow = Arrow::new(x);
    arrow.abs_diff(Arrow(1.0))
}

#[differentiable(reverse)]
fn hint(x: f64) -> f64 {
    let mut arrow = Arrow::new(x);
    arrow.reserve(2);
    arrow.0
}

#[differentiable(reverse)]
fn dot_product(x: f64) -> f64 {
    let arrow = Arrow::new(x);
    arrow | arrow
}

#[differentiable(reverse)]
fn conjugate(x: f64) -> f64 {
    let arrow = Arrow::new(x);
    (!arrow).0
}

#[differentiable(reverse)]
fn twice(step: impl Fn(f64) -> f64, x: f64) -> f64 {
    step(step(x))
}

#[differentiable(reverse)]
fn dot_product_in_a_closure(x: f64) -> f64 {
    let step = |y| {
        let arrow = Arrow::new(y);
        (arrow | arrow) + y
    };
    twice(step, x * x)
}

fn drop(arrow: Arrow) -> f64 {
    arrow.0
}

#[differentiable(reverse)]
fn own_drop(x: f64) -> f64 {
    let arrow = Arrow::new(x);
    drop(arrow)
}

macro_rules! trace {
    ($label:literal, $value:expr) => {
        $value
    };
}

#[differentiable(reverse)]
fn log_that_gives_its_value(x: f64) -> f64 {
    trace!("square", x * x)
}

fn main() {}
