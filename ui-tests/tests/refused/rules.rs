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

#[differentiable(forward = without_a_gradient)]
fn no_tangent_returned(x: f64) -> f64 {
    x
}

fn identity_vjp(x: f64, dx: &mut f64, seed: f64) -> f64 {
    *dx += seed;
    x
}

#[differentiable(hessian, reverse = identity_vjp)]
fn second_order_without_a_forward_rule(x: f64) -> f64 {
    x
}

fn main() {}
