use autodiff_core::differentiable;

macro_rules! square {
    ($x:expr) => {{
        #[cfg(debug_assertions)]
        assert!($x.is_finite());
        $x * $x
    }};
}

#[differentiable(reverse)]
fn three_mistakes(x: &[f64]) -> f64 {
    let a = square!(x[0]);
    let b = **x.iter().peekable().peek_mut().unwrap();
    static mut C: f64 = 1.0;
    a * b
}

// Neither the function nor its companion goes missing, so these add no errors.
#[differentiable(reverse)]
fn caller(x: &[f64]) -> f64 {
    three_mistakes(x)
}

fn user() -> Vec<f64> {
    three_mistakes::grad(&[three_mistakes(&[0.0; 3])])
}

#[differentiable(reverse)]
fn two_more(x: &[f64]) -> f64 {
    let a = f64::from_bits(x[0].to_bits());
    let b = unsafe { *x.get_unchecked(1) };
    a + b
}

fn main() {}
