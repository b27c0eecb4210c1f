use autodiff_core::differentiable;

#[differentiable(reverse)]
fn malformed(mut x: f64) -> f64 {
    #[checkpoint(sometimes)]
    let y = x.sin();
    #[max_iters]
    while x > 1.0 {
        x *= 0.5;
    }
    #[checkpoint(snapshots = 0)]
    for _ in 0..3 {
        x *= y;
    }
    #[checkpoint(store)]
    #[checkpoint(recompute)]
    for _ in 0..3 {
        x *= y;
    }
    x
}

#[differentiable(reverse)]
fn misplaced(mut x: f64) -> f64 {
    #[max_iters(3)]
    let y = x.sin();
    #[checkpoint(store)]
    if y > 0.0 {
        x *= y;
    }
    x
}

fn counter(counts: &mut [f64]) -> &mut f64 {
    &mut counts[0]
}

#[differentiable(reverse, wrt(x))]
fn snapshot_of_a_borrow(mut x: f64, counts: &mut [f64]) -> f64 {
    let count = counter(counts);
    #[checkpoint(snapshots = 2)]
    for _ in 0..9 {
        *count += 1.0;
        x = (x * *count).sin();
    }
    x
}

fn main() {}
