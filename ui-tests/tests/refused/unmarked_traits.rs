#![allow(dead_code)]
use autodiff_core::{Differentiable, differentiable};

#[derive(Differentiable)]
struct Beam(f64);

mod exact {
    pub trait Bends {
        fn deflection(&self, load: f64) -> f64;
    }

    #[autodiff_core::differentiable(reverse)]
    impl Bends for super::Beam {
        fn deflection(&self, load: f64) -> f64 {
            load / self.0
        }
    }
}

trait Roughly {
    fn deflection(&self, load: f64) -> f64;
}

impl Roughly for Beam {
    fn deflection(&self, load: f64) -> f64 {
        load * load
    }
}

#[differentiable(reverse)]
fn another_trait_is_in_scope(beam: &Beam, load: f64) -> f64 {
    beam.deflection(load)
}

#[differentiable(reverse)]
fn by_path(beam: &Beam, load: f64) -> f64 {
    Beam::deflection(beam, load)
}

trait Scale<By> {
    fn scaled(&self, by: By) -> f64;
}

impl Scale<f32> for Beam {
    #[differentiable(reverse)]
    fn scaled(&self, by: f32) -> f64 {
        self.0 * f64::from(by)
    }
}

impl Scale<f64> for Beam {
    fn scaled(&self, by: f64) -> f64 {
        self.0.powf(by)
    }
}

impl Roughly for f64 {
    #[differentiable(reverse)]
    fn deflection(&self, load: f64) -> f64 {
        self * load
    }
}

fn main() {}
