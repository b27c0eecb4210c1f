//! Functions with many arms, parameters or levels of calls, and the stack that their gradients take.

use autodiff_core::{Differentiable, Workspace, differentiable};

fn on_stack<R: Send + 'static>(kilobytes: usize, run: fn() -> R) -> R {
    std::thread::Builder::new().stack_size(kilobytes << 10).spawn(run).unwrap().join().unwrap()
}

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} against {expected}");
}

#[differentiable(reverse)]
fn wave(x: f64, k: f64) -> f64 {
    (k * x).sin()
}

macro_rules! with_arms {
    ($($code:literal)*) => {
        #[differentiable(reverse)]
        fn dispatch(codes: &[u32], mut x: f64) -> f64 {
            for code in codes {
                x = match code {
                    $($code => wave(x, $code as f64 / 50.0) + x,)*
                    _ => x * x,
                };
            }
            x
        }
    };
}

with_arms! {
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24
    25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49
    50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74
}

#[test]
fn a_match_in_a_loop_may_have_many_arms() {
    let codes = [74, 0, 7, 8, 9, 500, 16, 63, 64, 65];
    let (mut x, mut slope) = (0.3_f64, 1.0);
    for code in codes {
        let k = f64::from(code) / 50.0;
        (x, slope) =
            if code < 75 { ((k * x).sin() + x, slope * (k * (k * x).cos() + 1.0)) } else { (x * x, slope * 2.0 * x) };
    }
    assert_close(dispatch::grad(&codes, 0.3), slope);
}

/// Each function calls the next twice, so the first makes 2^n calls of the last on a stack of n frames.
macro_rules! doubling {
    ($last:ident) => {
        #[differentiable(reverse)]
        fn $last(x: f64) -> f64 {
            x + 1e-5 * x.sin()
        }
    };
    ($name:ident $next:ident $($rest:ident)*) => {
        #[differentiable(reverse)]
        fn $name(x: f64) -> f64 {
            $next($next(x))
        }
        doubling!($next $($rest)*);
    };
}

doubling!(twice12 twice11 twice10 twice9 twice8 twice7 twice6 twice5 twice4 twice3 twice2 twice1 single);

fn slope_of_steps(steps: usize) -> f64 {
    (0..steps).fold((0.5_f64, 1.0), |(x, slope), _| (x + 1e-5 * x.sin(), slope * (1.0 + 1e-5 * x.cos()))).1
}

#[test]
fn a_tree_of_calls_takes_stack_by_its_depth() {
    assert_close(on_stack(96, || twice12::grad(0.5)), slope_of_steps(1 << 12));
}

#[differentiable(reverse)]
fn repeated_tree(mut x: f64, times: usize) -> f64 {
    for _ in 0..times {
        x = twice6(x);
    }
    x
}

#[test]
fn a_tree_of_calls_goes_in_the_workspace() {
    let (mut workspace, mut slope) = (Workspace::new(), 0.0);
    repeated_tree::vjp_in(&mut workspace, 0.5, &mut slope, 3, 1.0).unwrap();
    assert_close(slope, slope_of_steps(3 << 6));
    assert!(twice10::vjp_in(&mut Workspace::over(&mut [0; 1000]), 0.5, &mut 0.0, 1.0).is_err());
}

#[derive(Differentiable)]
struct Pair<T> {
    sum: T,
    product: T,
}

macro_rules! with_parameters {
    ($($name:ident $index:tt)*) => {
        #[differentiable(hessian)]
        fn squares($($name: f64,)* v: &[f64]) -> f64 {
            v[0] * v[1] $(+ $index as f64 * $name * $name * v[0])*
        }

        #[differentiable(reverse)]
        fn by_rows($($name: f64),*) -> Pair<f64> {
            Pair { sum: 0.0 $(+ $index as f64 * $name)*, product: 1.0 $(* $name)* }
        }

        #[differentiable(forward)]
        fn by_columns($($name: f64),*) -> [f64; 2] {
            [0.0 $(+ $index as f64 * $name)*, 1.0 $(* $name)*]
        }

        #[test]
        fn forty_parameters_have_every_derivative() {
            $(let $name = 2.0;)*
            let (gradient, row) = (squares::grad($($name,)* &[3.0, 5.0]), squares::jacobian($($name,)* &[3.0, 5.0]));
            let hessian = squares::hessian($($name,)* &[3.0, 5.0]);
            let (rows, columns) = (by_rows::jacobian($($name),*), by_columns::jacobian($($name),*));
            $(
                let weight = $index as f64;
                assert_eq!((gradient.$index, row.$index), (12.0 * weight, 12.0 * weight));
                assert_eq!((hessian.$index.$index, hessian.40[0].$index), (6.0 * weight, 4.0 * weight));
                assert_eq!((rows.sum.$index, rows.product.$index), (weight, 2_f64.powi(39)));
                assert_eq!((columns[0].$index, columns[1].$index), (weight, 2_f64.powi(39)));
            )*
            assert_eq!((hessian.3.17, &hessian.40[0].40), (0.0, &vec![0.0, 1.0]));
        }
    };
}

with_parameters! {
    p0 0 p1 1 p2 2 p3 3 p4 4 p5 5 p6 6 p7 7 p8 8 p9 9
    p10 10 p11 11 p12 12 p13 13 p14 14 p15 15 p16 16 p17 17 p18 18 p19 19
    p20 20 p21 21 p22 22 p23 23 p24 24 p25 25 p26 26 p27 27 p28 28 p29 29
    p30 30 p31 31 p32 32 p33 33 p34 34 p35 35 p36 36 p37 37 p38 38 p39 39
}

#[differentiable(reverse)]
fn pair(x: f64) -> Pair<f64> {
    Pair { sum: x + x, product: x * x }
}

#[test]
fn a_generic_type_s_jacobian_is_debug() {
    assert!(format!("{:?}", pair::jacobian(3.0)).ends_with("{ sum: 2.0, product: 6.0 }"));
}

#[differentiable(reverse)]
fn power(x: f64, n: u32) -> f64 {
    if n == 0 { 1.0 } else { x * power(x, n - 1) }
}

#[test]
fn a_deep_recursion_fits_the_stack() {
    assert_close(on_stack(6 << 10, || power::grad(1.0, 10_000)), 10_000.0);
}

const SIDE: usize = 256;

#[differentiable(reverse)]
fn squares_of_grid(x: f64) -> f64 {
    let mut grid = [[1.0; SIDE]; SIDE];
    for i in 1..SIDE {
        for j in 0..SIDE {
            grid[i][j] = grid[i - 1][j] + x;
        }
    }
    grid.iter().map(|row| row.iter().map(|v| v * v).sum::<f64>()).sum()
}

#[differentiable(reverse)]
fn twice_the_grid(x: f64) -> f64 {
    let mut total = 0.0;
    for _ in 0..2 {
        total += squares_of_grid(x);
    }
    total
}

#[test]
fn a_large_array_is_not_copied_with_the_pullback() {
    let expected: f64 = (0..SIDE).map(|i| (4 * SIDE * i * (1 + i)) as f64).sum();
    // The grid takes 512 kB.
    assert_close(on_stack(5 * 512, || twice_the_grid::grad(1.0)), expected);
}
