use autodiff_core::differentiable;

macro_rules! present {
    ($name:ident) => {
        Some($name)
    };
}

#[differentiable(reverse)]
fn names_in_a_macro(x: Option<f64>, value: f64) -> f64 {
    match x {
        present!(value) => value,
        None => value,
    }
}

#[differentiable(reverse)]
fn triple(x: f64) -> (f64, f64, f64) {
    (x, x, x)
}

#[differentiable(reverse)]
fn unknown_tuple(x: f64) -> f64 {
    let (.., last) = triple(x);
    last
}

#[differentiable(reverse)]
fn rest_in_assignment(x: (f64, f64, f64)) -> f64 {
    let first;
    (first, ..) = x;
    first
}

#[differentiable(reverse)]
fn range_without_a_start(x: f64) -> f64 {
    let below = ..x;
    below.end
}

fn main() {}
