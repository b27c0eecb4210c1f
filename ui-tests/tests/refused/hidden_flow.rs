use autodiff_core::{detach, differentiable};

macro_rules! square {
    ($x:expr) => {{
        #[cfg(debug_assertions)]
        assert!($x.is_finite());
        $x * $x
    }};
}

#[differentiable(reverse)]
fn unsafe_block(x: &[f64]) -> f64 {
    unsafe { *x.get_unchecked(0) }
}

#[differentiable(reverse)]
fn unknown_macro(x: f64) -> f64 {
    square!(x)
}

#[differentiable(reverse, wrt(x))]
fn function_pointer(f: fn(f64) -> f64, x: f64) -> f64 {
    f(x)
}

#[differentiable(reverse)]
fn async_closure(x: f64) -> f64 {
    let f = async |y: f64| x * y;
    wait(f(x))
}

#[differentiable(reverse)]
fn async_block(x: f64) -> f64 {
    wait(async move { x * x })
}

fn wait(_: impl Future<Output = f64>) -> f64 {
    0.0
}

#[differentiable(reverse, wrt(x))]
fn constant_output(x: f64, out: &mut f64) -> f64 {
    *out = x * x;
    *out
}

#[differentiable(reverse)]
fn jump_in_detach(x: f64) -> f64 {
    x * detach(if x < 0.0 { return 0.0 } else { x })
}

fn read(_: *const f64) -> f64 {
    0.0
}

#[differentiable(reverse)]
fn pointer(x: f64) -> f64 {
    read(&x as *const f64)
}

fn main() {}
