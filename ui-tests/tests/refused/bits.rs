use autodiff_core::differentiable;

#[differentiable(reverse)]
fn round_trip(x: f64) -> f64 {
    let bits = x.to_bits();
    f64::from_bits(bits)
}

fn main() {}
