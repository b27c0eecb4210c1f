//! What rustc calls is not what the text of the function suggests.

use autodiff_core::{Differentiable, differentiable};

trait Soft {}

#[differentiable(reverse)]
trait Spring {
    fn energy(&self, stretch: f64) -> f64;
}

#[differentiable(reverse)]
impl<T: Soft> Spring for T {
    fn energy(&self, stretch: f64) -> f64 {
        stretch * stretch
    }
}

#[derive(Differentiable)]
struct Rubber(f64);

impl Soft for Rubber {}

impl Rubber {
    fn energy(&self, stretch: f64) -> f64 {
        self.0 * stretch
    }
}

#[differentiable(reverse)]
fn inherent_method_beside_a_blanket_impl(rubber: &Rubber, stretch: f64) -> f64 {
    rubber.energy(stretch)
}

mod out_of_scope {
    #[allow(unused_macros)]
    macro_rules! power {
        ($x:expr) => {
            $x * $x
        };
    }
}

include!("unseen.in");

#[differentiable(reverse)]
fn generated_namesake_of_a_macro(x: f64) -> f64 {
    power!(x)
}

fn main() {}
