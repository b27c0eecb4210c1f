use autodiff_core::differentiable;

#[differentiable(reverse)]
fn inside_an_error(x: Result<f64, u8>) -> f64 {
    match x {
        Ok(v) => v,
        Err(0) => 0.0,
        Err(_) => 1.0,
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
fn rest_by_value(x: [f64; 3]) -> f64 {
    let [first, rest @ ..] = x;
    first * rest[1]
}

#[differentiable(reverse)]
fn rest_in_assignment(x: (f64, f64, f64)) -> f64 {
    let first;
    (first, ..) = x;
    first
}

fn main() {}
