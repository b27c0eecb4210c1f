use autodiff_core::differentiable;

#[differentiable(reverse)]
async fn asynchronous(x: f64) -> f64 {
    x
}

#[differentiable(reverse)]
unsafe fn not_safe(x: f64) -> f64 {
    x
}

#[differentiable(reverse)]
fn returns_either<'a>(x: &'a mut f64, y: &'a mut f64) -> &'a mut f64 {
    if *x > *y { x } else { y }
}

#[differentiable(reverse)]
fn returns_references(x: &f64) -> impl Iterator<Item = &f64> {
    std::iter::once(x)
}

#[differentiable(reverse)]
fn takes_a_pointer(_p: *const f64, x: f64) -> f64 {
    x
}

#[differentiable(reverse)]
fn nested_mutable(pair: (&mut f64, f64)) -> f64 {
    pair.1
}

fn main() {}
