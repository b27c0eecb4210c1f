use autodiff_core::{Differentiable, differentiable};

#[differentiable(reverse)]
fn only_reverse(x: f64) -> f64 {
    x * x
}

#[differentiable(forward)]
fn only_forward(x: f64) -> f64 {
    x * x
}

#[differentiable(reverse, forward)]
fn first_order(x: f64) -> f64 {
    x * x
}

#[differentiable(forward)]
fn needs_forward(x: f64) -> f64 {
    only_reverse(x)
}

#[differentiable(reverse)]
fn needs_reverse(x: f64) -> f64 {
    only_forward(x)
}

#[differentiable(hessian)]
fn needs_hessian(x: f64) -> f64 {
    first_order(x)
}

#[differentiable(reverse)]
fn nested_without_hessian(x: f64) -> f64 {
    first_order::grad(x)
}

#[derive(Differentiable, Clone, Copy)]
struct Point {
    x: f64,
}

#[differentiable(reverse)]
impl Point {
    fn norm(&self) -> f64 {
        self.x.abs()
    }
}

#[differentiable(forward)]
fn method_needs_forward(p: &Point) -> f64 {
    p.norm()
}

#[differentiable(reverse, forward)]
impl std::ops::Mul for Point {
    type Output = f64;
    fn mul(self, other: Self) -> f64 {
        self.x * other.x
    }
}

#[differentiable(hessian)]
fn operator_needs_hessian(p: Point) -> f64 {
    p * p
}

#[differentiable(forward)]
fn add_to(total: &mut f64, x: f64) {
    *total += x;
}

#[differentiable(forward, wrt(x))]
fn constant_output(x: f64, total: &mut f64) -> f64 {
    add_to(total, x);
    x * *total
}

fn main() {}
