use autodiff_core::differentiable;

macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

#[differentiable(reverse)]
fn three_mistakes(x: &[f64]) -> f64 {
    let a = square!(x[0]);
    let b = f64::from_bits(x[1].to_bits());
    let c = unsafe { *x.get_unchecked(2) };
    a + b + c
}

// Neither the function nor its companion goes missing, so these add no errors.
#[differentiable(reverse)]
fn caller(x: &[f64]) -> f64 {
    three_mistakes(x)
}

fn user() -> Vec<f64> {
    three_mistakes::grad(&[three_mistakes(&[0.0; 3])])
}

fn main() {}
