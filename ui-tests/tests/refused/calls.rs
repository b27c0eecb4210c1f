use autodiff_core::{detach, differentiable};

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

#[differentiable(reverse)]
fn detached_output(x: f64) -> f64 {
    let mut total = 0.0;
    add_to(detach(&mut total), x);
    total
}

#[differentiable(reverse)]
fn pair(x: f64) -> [f64; 2] {
    [x, x]
}

fn gradient_of_an_array() {
    pair::grad(1.0);
}

#[differentiable(reverse)]
fn ping(x: f64, n: u32) -> f64 {
    if n == 0 { x } else { pong(x * x, n - 1) }
}

#[differentiable(reverse)]
fn pong(x: f64, n: u32) -> f64 {
    ping(x.sin(), n)
}

fn main() {}
