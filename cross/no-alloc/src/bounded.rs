//! One recurrence for each way in which a loop can be bounded at compile time.

use autodiff_core::differentiable;
use num_traits::Float;

pub type Input = [f32; 4];

const STEPS: usize = 6;
const TICKS: u8 = 5;

mod config {
    pub const STEPS: usize = 5;
}

#[differentiable(reverse)]
pub fn literal(x: &Input) -> f32 {
    let mut y = x[0];
    for _ in 0..7 {
        y = (y * x[1]).sin() + x[2];
    }
    y
}

#[differentiable(reverse)]
pub fn constant(x: &Input) -> f32 {
    let mut y = x[0];
    for i in 1..=STEPS {
        y = (y * x[i % 4]).cos();
    }
    y
}

#[differentiable(reverse)]
pub fn narrow_constant(x: &Input) -> f32 {
    let mut y = x[0];
    for tick in 0..TICKS {
        y = (y * x[1] + f32::from(tick)).sin();
    }
    y
}

#[differentiable(reverse)]
pub fn constant_by_path(x: &Input) -> f32 {
    let mut y = x[0];
    for _ in 0..config::STEPS {
        y = (y * x[1]).cos();
    }
    y
}

#[differentiable(reverse)]
pub fn constant_arithmetic(x: &Input) -> f32 {
    let mut y = x[0];
    for _ in 0..2 * STEPS + 1 {
        y = (y * x[1]).cos();
    }
    y
}

#[differentiable(reverse)]
pub fn constant_from_floats(x: &Input) -> f32 {
    const PERIOD: f32 = 0.25;
    (0..(1.5 / PERIOD) as usize).fold(x[0], |y, _| (y * x[1]).cos())
}

#[differentiable(reverse)]
pub fn local_constant(x: &Input) -> f32 {
    const ROUNDS: usize = 3;
    let mut y = x[0];
    for _ in 0..ROUNDS {
        y = (y * x[1]).cos();
    }
    y
}

#[differentiable(reverse)]
pub fn signed_range(x: &Input) -> f32 {
    let mut y = x[0];
    const RADIUS: i32 = 3;
    for k in (-RADIUS..=RADIUS).rev() {
        y = (y * x[2] + k as f32).sin();
    }
    for k in -2..=2 {
        y = (y * x[1] + k as f32).cos();
    }
    y
}

#[differentiable(reverse)]
pub fn const_generic<const N: usize>(x: &[f32; N]) -> f32 {
    let mut y = x[N - 1];
    for i in (0..N - 1).rev() {
        y = (y * x[i]).cos();
    }
    y
}

#[differentiable(reverse)]
pub fn const_generic_arithmetic<const N: usize>(x: &[f32; N]) -> f32 {
    (1..N * N / 2 + STEPS).fold(x[0], |y, i| (y + x[i % N]).sin())
}

#[differentiable(reverse)]
pub fn generic_float<T: Float, const N: usize>(x: &[T; N]) -> T {
    x.iter().fold(T::one(), |y, &v| (y * v).cos())
}

#[differentiable(reverse)]
pub fn array_length(x: &Input) -> f32 {
    let mut y = 1.0;
    for i in 1..x.len() {
        y *= x[i] - x[i - 1] * y;
    }
    y
}

#[differentiable(reverse)]
pub fn array_by_value(x: &Input) -> f32 {
    let mut y = 1.0_f32;
    for v in x.map(|v| v * v) {
        y = (y + v).sin();
    }
    y
}

#[differentiable(reverse)]
pub fn adaptors(x: &Input) -> f32 {
    let pairs = x.iter().zip(x.iter().rev()).enumerate().skip(1);
    pairs.map(|(i, (a, b))| a * b + i as f32).filter(|v| *v > 0.0).fold(1.0, |y: f32, v| (y * v).sin())
}

#[differentiable(reverse)]
pub fn windows_and_chunks(x: &Input) -> f32 {
    let differences: f32 = x.windows(2).map(|w| w[1] - w[0]).product();
    x.chunks_exact(2).fold(differences, |y, pair| (y * pair[0]).sin() + pair[1])
}

#[differentiable(reverse)]
pub fn part_of_an_array(x: &Input) -> f32 {
    x[1..].iter().fold(x[0], |y, v| (y * v).cos())
}

#[differentiable(reverse)]
pub fn strided(x: &Input) -> f32 {
    (0..STEPS).step_by(2).fold(x[0], |y, i| (y * x[i % 4]).cos())
}

#[differentiable(reverse)]
pub fn triangular(x: &Input) -> f32 {
    let mut y = *x;
    for i in 0..4 {
        for j in 0..i {
            y[i] -= y[j] * y[i];
        }
        for j in i + 1..4 {
            y[j] *= y[i].cos();
        }
    }
    y.iter().sum()
}

#[differentiable(reverse)]
pub fn early_exit(x: &Input) -> f32 {
    let mut y = x[0];
    for _ in 0..20 {
        if y > 3.0 {
            break;
        }
        y += y * y * x[2];
    }
    y
}

#[differentiable(reverse)]
pub fn newton(x: &Input) -> f32 {
    let mut root = 1.0 + x[1];
    #[max_iters(12)]
    while (root * root - x[0]).abs() > 1e-6 {
        root = 0.5 * (root + x[0] / root);
    }
    root
}

#[differentiable(reverse)]
pub fn limited(x: &Input, steps: usize) -> f32 {
    let (mut y, mut done) = (x[0], 0);
    #[max_iters(STEPS)]
    while done < steps {
        y = (y * x[1]).cos();
        done += 1;
    }
    y
}

#[differentiable(reverse)]
pub fn limited_slice(x: &[f32]) -> f32 {
    let mut y = 1.0_f32;
    #[max_iters(8)]
    for v in x {
        y = (y * v).cos();
    }
    y
}

#[differentiable(reverse)]
pub fn snapshots(x: &Input, steps: usize) -> f32 {
    let mut state = [x[0], x[1]];
    #[checkpoint(snapshots = 4)]
    for _ in 0..steps {
        state[1] -= 0.01 * x[2] * state[0].sin();
        state[0] += 0.01 * state[1];
    }
    state[0]
}

#[differentiable(reverse)]
pub fn online_snapshots(x: &Input) -> f32 {
    let (mut y, mut time) = (*x, 0.0);
    #[checkpoint(snapshots = 3)]
    while time < 1.0 {
        for i in 0..4 {
            y[i] += 0.02 * y[(i + 1) % 4] * y[i];
        }
        time += 0.03;
    }
    y[0]
}

/// Its iterations are independent, so it stores nothing and needs no bound.
#[differentiable(reverse)]
pub fn slice_sum(x: &[f32]) -> f32 {
    x.iter().map(|v| v.exp() * v).sum::<f32>().sqrt()
}

#[differentiable(reverse, checkpoint = recompute)]
pub fn recomputed(x: &Input) -> f32 {
    let mut y = 0.5;
    for v in x {
        y = literal(&[y, *v, x[0], 0.0]) * y;
    }
    y
}

#[differentiable(reverse, checkpoint = store)]
pub fn stored(x: &Input) -> f32 {
    let squares: Input = core::array::from_fn(|i| x[i].exp() * x[3 - i]);
    squares.iter().map(|v| v.sin() * constant(x)).sum()
}
