use autodiff_core::{Differentiable, differentiable};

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
    let _ = Spring { stiffness: 2.0, _label: Label }.into_energy_grad(3.0);
    let _ = labelled::jacobian([2.0, 3.0], Label);
}
