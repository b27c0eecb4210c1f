use autodiff_core::differentiable;

#[differentiable(reverse)]
fn ping(x: f64, n: u32) -> f64 {
    if n == 0 { x } else { pong(x * x, n - 1) }
}

#[differentiable(reverse)]
fn pong(x: f64, n: u32) -> f64 {
    ping(x.sin(), n)
}

fn main() {}
