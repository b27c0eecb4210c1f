//! The programs of `refused/copies.rs`, with the fixes that its errors name.

use autodiff_core::{Differentiable, differentiable};

#[derive(Clone)]
struct Label;

#[derive(Differentiable)]
struct Spring {
    stiffness: f64,
    #[differentiable(skip)]
    _label: Label,
}

#[differentiable(reverse)]
impl Spring {
    fn into_energy(self, stretch: f64) -> f64 {
        self.stiffness * stretch * stretch
    }
}

#[differentiable(forward, wrt(x))]
fn labelled(x: [f64; 2], _label: Label) -> [f64; 2] {
    [x[0] * x[1], x[1]]
}

fn main() {
    assert_eq!(Spring { stiffness: 2.0, _label: Label }.into_energy_grad(3.0).1, 12.0);
    assert_eq!(labelled::jacobian([2.0, 3.0], Label), [[3.0, 2.0], [0.0, 1.0]]);
}
