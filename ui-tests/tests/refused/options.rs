use autodiff_core::differentiable;

#[differentiable]
fn no_mode(x: f64) -> f64 {
    x
}

#[differentiable(backward)]
fn unknown_option(x: f64) -> f64 {
    x
}

#[differentiable(reverse, wrt = x, simd = 0, crate, explain = true)]
fn four_malformed_options(x: f64) -> f64 {
    x
}

#[differentiable(reverse, wrt(y))]
fn no_such_parameter(x: f64) -> f64 {
    x
}

#[differentiable(reverse = 3)]
fn rule_is_not_a_path(x: f64) -> f64 {
    x
}

#[differentiable(reverse)]
const NOT_A_FUNCTION: f64 = 1.0;

#[differentiable(reverse, checkpoint = sometimes, ops_per_byte = many)]
fn malformed_policy(x: f64) -> f64 {
    x
}

fn main() {}
