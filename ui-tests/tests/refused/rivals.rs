//! Each call resolves to an item of the user's, and not to the standard one of that name.

use autodiff_core::{Differentiable, differentiable};

trait Smoothed {
    fn first(self) -> f64;
}

impl Smoothed for [f64; 2] {
    fn first(self) -> f64 {
        self[1]
    }
}

#[differentiable(reverse)]
fn extension_trait(pair: [f64; 2]) -> f64 {
    pair.first()
}

#[derive(Clone, Copy, Differentiable)]
struct Level(f64);

impl Level {
    fn floor(self) -> f64 {
        0.5 * self.0
    }
}

#[differentiable(reverse)]
fn own_floor(level: Level) -> f64 {
    level.floor() * level.0
}

fn detach(x: f64) -> f64 {
    2.0 * x
}

#[differentiable(reverse)]
fn own_detach(x: f64) -> f64 {
    x * detach(x)
}

mod libm {
    pub fn sin(x: f64) -> f64 {
        x
    }
}

#[differentiable(reverse)]
fn own_libm(x: f64) -> f64 {
    libm::sin(x)
}

mod mem {
    pub fn take(x: &mut f64) -> f64 {
        *x
    }
}

#[differentiable(reverse)]
fn own_mem(mut x: f64) -> f64 {
    mem::take(&mut x) * x
}

mod weights {
    pub fn weight() -> f64 {
        5.0
    }
}

#[differentiable(reverse)]
fn glob_hides_a_variable(x: f64) -> f64 {
    let weight = || x;
    let scaled = {
        use weights::*;
        x * weight()
    };
    scaled * weight()
}

mod own_macro {
    macro_rules! dbg {
        ($value:expr) => {
            2.0 * $value
        };
    }

    #[autodiff_core::differentiable(reverse)]
    fn own_dbg(x: f64) -> f64 {
        dbg!(x)
    }
}

fn main() {}
