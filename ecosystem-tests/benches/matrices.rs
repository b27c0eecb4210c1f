//! The time of a product or a solve with its gradients, over that of the plain operation.

use std::hint::black_box;
use std::time::{Duration, Instant};

use autodiff_core::{Differentiable, differentiable};
use nalgebra::{DMatrix, DVector, Matrix4, Vector4};
use ndarray::Array2;

/// The project's target.
const LIMIT: f64 = 3.5;

macro_rules! operations {
    ($($size:ident $matrix:ty, $vector:ty;)*) => {$(
        #[differentiable(reverse)]
        mod $size {
            use super::*;

            #[allow(clippy::op_ref)]
            pub fn product(a: &$matrix, b: &$matrix) -> $matrix {
                a * b
            }

            #[allow(clippy::op_ref)]
            pub fn norm(a: &$matrix, b: &$matrix) -> f64 {
                (a * b).norm()
            }

            pub fn lu_solve(a: &$matrix, b: &$vector) -> $vector {
                a.clone_owned().lu().solve(b).unwrap()
            }

            pub fn cholesky_solve(a: &$matrix, b: &$vector) -> $vector {
                a.clone_owned().cholesky().unwrap().solve(b)
            }
        }
    )*};
}

operations! {
    fixed Matrix4<f64>, Vector4<f64>;
    dynamic DMatrix<f64>, DVector<f64>;
}

#[differentiable(reverse)]
fn dot(a: &Array2<f64>, b: &Array2<f64>) -> Array2<f64> {
    a.dot(b)
}

/// The fastest batch of each, taken in turn so that other load falls on both alike.
fn nanoseconds(mut runs: [&mut dyn FnMut(u32); 2]) -> [f64; 2] {
    let time = |run: &mut dyn FnMut(u32), count| {
        let start = Instant::now();
        run(count);
        start.elapsed()
    };
    let count = (0..).map(|power| 1 << power).find(|count| time(runs[0], *count) > Duration::from_micros(200)).unwrap();
    let mut best = [Duration::MAX; 2];
    for _ in 0..200 {
        best = [0, 1].map(|index| best[index].min(time(runs[index], count)));
    }
    best.map(|batch| 1e9 * batch.as_secs_f64() / f64::from(count))
}

/// Prints a row, given the arguments of the function and a call of its derivative.
macro_rules! measure {
    ($name:literal, $($function:ident)::+($a:ident, $b:ident), $derivative:expr) => {{
        let [plain, both] = nanoseconds([
            &mut |count| (0..count).for_each(|_| _ = black_box($($function)::+(black_box(&$a), black_box(&$b)))),
            &mut |count| (0..count).for_each(|_| _ = black_box($derivative)),
        ]);
        let verdict = if both > LIMIT * plain { ", over" } else { "" };
        println!("| {} | {} | {plain:.0} | {both:.0} | {:.2}{verdict} |", $name, $a.nrows(), both / plain);
    }};
    // The result has the shape of `$b`, which serves as the seed.
    ($name:literal, $($function:ident)::+($a:ident, $b:ident)) => {{
        let (mut d_a, mut d_b) = ($a.zero_tangent(), $b.zero_tangent());
        measure!($name, $($function)::+($a, $b), {
            let (d_a, d_b, seed) = (black_box(&mut d_a), black_box(&mut d_b), Clone::clone(black_box(&$b)));
            $($function)::+::vjp(black_box(&$a), d_a, black_box(&$b), d_b, seed)
        })
    }};
}

fn main() {
    let entry = |i: usize, j: usize| if i == j { 300.0 } else { ((i * j + i + j) as f64).sin() };
    println!("| Operation | Side | Plain, ns | With both gradients, ns | Ratio |\n| --- | --- | --- | --- | --- |");
    let (a, v) = (Matrix4::from_fn(entry), Vector4::from_fn(entry));
    measure!("`Matrix4` product", fixed::product(a, a));
    measure!("`Matrix4` product's norm", fixed::norm(a, a), fixed::norm::value_and_grad(black_box(&a), black_box(&a)));
    measure!("`Matrix4` LU solve", fixed::lu_solve(a, v));
    measure!("`Matrix4` Cholesky solve", fixed::cholesky_solve(a, v));
    for side in [4, 200] {
        let (a, v) = (DMatrix::from_fn(side, side, entry), DVector::from_fn(side, entry));
        let array = Array2::from_shape_fn((side, side), |(i, j)| entry(i, j));
        measure!("`DMatrix` product", dynamic::product(a, a));
        measure!(
            "`DMatrix` product's norm",
            dynamic::norm(a, a),
            dynamic::norm::value_and_grad(black_box(&a), black_box(&a))
        );
        measure!("`DMatrix` LU solve", dynamic::lu_solve(a, v));
        measure!("`DMatrix` Cholesky solve", dynamic::cholesky_solve(a, v));
        measure!("`Array2` product", dot(array, array));
    }
}
