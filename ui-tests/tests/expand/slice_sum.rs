use autodiff_core::differentiable;

#[differentiable(reverse)]
fn squared_norm(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).sum()
}

fn main() {}
