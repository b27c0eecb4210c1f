use autodiff_core::differentiable;

#[differentiable(reverse)]
fn wave(amplitude: f64, phase: f64) -> f64 {
    amplitude * phase.sin()
}

fn main() {}
