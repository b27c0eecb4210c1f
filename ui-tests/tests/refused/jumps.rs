use autodiff_core::differentiable;

#[differentiable(reverse)]
fn outside_a_loop(x: f64) -> f64 {
    if x > 0.0 {
        break;
    }
    x
}

#[differentiable(reverse)]
fn continues_a_block(mut x: f64) -> f64 {
    'once: {
        x *= x;
        continue 'once;
    }
    x
}

fn main() {}
