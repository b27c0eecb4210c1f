use autodiff_core::differentiable;

macro_rules! present {
    ($name:ident) => {
        Option::Some { #[cfg(true)] 0: $name }
    };
}

#[differentiable(reverse)]
fn names_in_a_macro(x: Option<f64>, value: f64) -> f64 {
    match x {
        present!(value) => value,
        None => value,
    }
}

#[derive(autodiff_core::Differentiable)]
struct Triple(f64, f64, f64);

#[differentiable(reverse)]
fn rest_before_a_field(x: Triple) -> f64 {
    let Triple(.., last) = x;
    last
}

#[differentiable(reverse)]
fn range_without_a_start(x: f64) -> f64 {
    let below = ..x;
    below.end
}

fn main() {}
