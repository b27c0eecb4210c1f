use autodiff_core::differentiable;

fn plain(x: f64) -> f64 {
    x * x
}

#[differentiable(reverse)]
fn calls_plain(x: f64) -> f64 {
    plain(x)
}

#[differentiable(reverse, wrt(x))]
fn scale(x: f64, by: f64) -> f64 {
    x * by
}

#[differentiable(reverse)]
fn active_for_constant(x: f64) -> f64 {
    scale(x, x)
}

#[differentiable(reverse)]
fn add_to(total: &mut f64, x: f64) {
    *total += x;
}

fn gradient_of_an_array() {
    pair::grad(1.0);
}

#[differentiable(reverse, wrt(x))]
fn constant_output(x: f64, total: &mut f64) -> f64 {
    add_to(total, x);
    x * *total
}

type Pair = [f64; 2];

#[differentiable(reverse)]
fn pair(x: f64) -> Pair {
    [x, x]
}

fn main() {}
