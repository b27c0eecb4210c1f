use autodiff_core::differentiable;

fn apply(f: impl Fn(f64) -> f64) -> f64 {
    f(1.0)
}

#[differentiable(reverse)]
fn passed_to_plain_code(x: f64) -> f64 {
    apply(|v| v * x)
}

#[differentiable(reverse)]
fn twice(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    f(f(x))
}

#[differentiable(reverse)]
fn capture_changed_by_plain_code(x: f64) -> f64 {
    let mut weights = vec![1.0, 2.0];
    let y = twice(|v| v * x * weights[0], x);
    weights.reverse();
    y
}

fn square(x: f64) -> f64 {
    x * x
}

#[differentiable(reverse)]
fn passes_a_plain_function(x: f64) -> f64 {
    twice(square, x)
}

#[differentiable(reverse)]
fn changing_closure_in_a_macro(mut f: impl FnMut(f64) -> f64, x: f64) -> f64 {
    if matches!(f(x), 0.0..1.0) { x } else { f(x) }
}

fn main() {
    twice::grad(|v| v * v, 3.0);
}
