use autodiff_core::differentiable;

#[differentiable(reverse)]
fn iterate(mut x: f64, steps: usize) -> f64 {
    for _ in 0..steps {
        x = x.sin();
    }
    x
}

fn main() {}
