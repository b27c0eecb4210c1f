use autodiff_core::differentiable;

#[differentiable(reverse)]
fn has_static(x: f64) -> f64 {
    static SCALE: f64 = 2.0;
    x * SCALE
}

#[differentiable(reverse)]
fn has_cfg(x: f64) -> f64 {
    let scales = (2.0, #[cfg(debug_assertions)] 3.0);
    x * scales.0
}

const SCALE: f64 = 3.0;

#[differentiable(reverse)]
fn shadows_an_item(x: f64) -> f64 {
    let y = {
        const SCALE: f64 = 2.0;
        x * SCALE
    };
    y * SCALE
}

#[differentiable(reverse)]
fn local_macro(x: f64) -> f64 {
    macro_rules! twice {
        () => {
            2.0 * x
        };
    }
    twice!()
}

fn main() {}
