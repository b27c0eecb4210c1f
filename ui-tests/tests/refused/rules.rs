use autodiff_core::differentiable;

fn without_a_gradient(x: f64, seed: f64) -> f64 {
    x * seed
}

#[differentiable(reverse = without_a_gradient)]
fn too_few_parameters(x: f64) -> f64 {
    x
}

fn gradient_by_value(x: f64, _dx: f64, _seed: f64) -> f64 {
    x
}

#[differentiable(reverse = gradient_by_value)]
fn wrong_type(x: f64) -> f64 {
    x
}

fn main() {}
