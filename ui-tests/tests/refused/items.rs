use autodiff_core::differentiable;

#[differentiable(reverse)]
fn has_static(x: f64) -> f64 {
    static SCALE: std::sync::OnceLock<f64> = std::sync::OnceLock::new();
    x * SCALE.get_or_init(|| 2.0)
}

#[differentiable(reverse)]
fn has_cfg(x: f64) -> f64 {
    let scales = (2.0, #[cfg(debug_assertions)] 3.0);
    x * scales.0
}

struct Scale(f64);

#[differentiable(reverse)]
fn shadows_an_item(x: f64) -> f64 {
    let y = {
        struct Scale(f32);
        x * f64::from(Scale(2.0).0)
    };
    y * Scale(3.0).0
}

trait Shape {
    #[differentiable(reverse)]
    fn area(&self, side: f64) -> f64 {
        side * side
    }
}

fn main() {}
