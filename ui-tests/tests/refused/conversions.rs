use autodiff_core::differentiable;

#[differentiable(reverse)]
fn no_rule(x: Vec<f64>) -> f64 {
    let present: Option<Vec<f64>> = x.into();
    present.unwrap()[0]
}

struct Settings {
    gain: f64,
}

fn settings() -> Settings {
    Settings { gain: 2.0 }
}

fn amplify_vjp(x: f64, dx: &mut f64, settings: &Settings, seed: f64) -> f64 {
    *dx += seed * settings.gain;
    amplify(x, settings)
}

#[differentiable(reverse = amplify_vjp, wrt(x))]
fn amplify(x: f64, settings: &Settings) -> f64 {
    x * settings.gain
}

#[differentiable(reverse)]
fn constant_without_a_copy(x: f64) -> f64 {
    amplify(x, &settings())
}

#[derive(autodiff_core::Differentiable)]
struct Counter {
    #[differentiable(skip)]
    total: f64,
    rate: f64,
}

#[differentiable(reverse)]
fn add_to(total: &mut f64, x: f64) {
    *total += x;
}

#[differentiable(reverse)]
fn written_to_a_skipped_field(counter: &mut Counter) {
    add_to(&mut counter.total, counter.rate);
}

#[derive(autodiff_core::Differentiable)]
struct Meters {
    value: f64,
}

impl std::ops::Deref for Meters {
    type Target = f64;
    fn deref(&self) -> &f64 {
        &self.value
    }
}

#[differentiable(reverse)]
fn coerced_by_deref(length: &Meters) -> f64 {
    let value: &f64 = if length.value > 0.0 { length } else { &0.0 };
    *value
}

fn main() {}
