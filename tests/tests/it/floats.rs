//! Every float method against its closed form, and the conventions at kinks.

use std::f64::consts::{LN_2, LN_10, PI};

use autodiff_core::differentiable;
use autodiff_tests::check::{assert_close, finite_differences, is_close};
use num_traits::Float;

/// Checks a method alone in `f64` and `f32`, then on SIMD lanes with one extreme input at a time.
macro_rules! unary {
    ($x:ident; $($method:ident($($arg:expr),*) at $points:expr => $slope:expr;)*) => {$(
        #[test]
        fn $method() {
            #[differentiable(reverse)]
            fn double(x: f64) -> f64 { x.$method($($arg),*) }
            #[differentiable(reverse)]
            fn single(x: f32) -> f32 { x.$method($($arg),*) }
            #[differentiable(reverse)]
            fn doubles(x: &[f64]) -> f64 { x.iter().map(|x| x.$method($($arg),*)).sum() }
            #[differentiable(reverse)]
            fn singles(x: &[f32]) -> f32 { x.iter().map(|x| x.$method($($arg),*)).sum() }

            #[allow(unused_variables)]
            let slope = |$x: f64| -> f64 { $slope };
            for x in $points {
                assert_close(&[double::grad(x)], &[slope(x)], 1e-14, "f64");
                assert_close(&[single::grad(x as f32).into()], &[slope(x)], 1e-5, "f32");
                assert_close(&[slope(x)], &finite_differences(|x| double(x[0]), &[x]), 1e-6, "the closed form");
            }
            check_lanes($points[0], &EXTREME_F64, 1e-12, double::value_and_grad, doubles::value_and_grad);
            check_lanes($points[0] as f32, &EXTREME_F32, 1e-4, single::value_and_grad, singles::value_and_grad);
        }
    )*};
}

const EXTREME_F64: [f64; 13] =
    [0.0, 1e-310, 1e-200, 0.5, 1.0, 30.0, 710.0, 745.0, 1e10, 1e18, f64::MAX, f64::INFINITY, f64::NAN];
const EXTREME_F32: [f32; 13] =
    [0.0, 1e-40, 1e-25, 0.5, 1.0, 30.0, 89.0, 103.8, 1e5, 1e10, f32::MAX, f32::INFINITY, f32::NAN];

/// A loop must give each element the slope that the scalar function does, whatever the other lanes hold.
fn check_lanes<T: Float + Into<f64>>(
    ordinary: T,
    extremes: &[T],
    tolerance: f64,
    scalar: fn(T) -> (T, T),
    summed: fn(&[T]) -> (T, Vec<T>),
) {
    let floor = T::min_positive_value().into();
    for extreme in extremes.iter().flat_map(|x| [*x, -*x]) {
        for lane in [0, 3, 13, 34] {
            let mut x = [ordinary; 35];
            x[lane] = extreme;
            let (value, gradient) = summed(&x);
            let expected = x.iter().fold(T::zero(), |sum, x| sum + scalar(*x).0).into();
            let (value, extreme): (f64, f64) = (value.into(), extreme.into());
            assert!(is_close(value, expected, tolerance, 1.0), "at {extreme:e} the sum is {value:e}, not {expected:e}");
            for (x, actual) in x.into_iter().zip(gradient) {
                let (actual, expected): (f64, f64) = (actual.into(), scalar(x).1.into());
                assert!(
                    is_close(actual, expected, tolerance, floor),
                    "with {extreme:e} in lane {lane}, a slope is {actual:e}, not {expected:e}"
                );
            }
        }
    }
}

const ANY: [f64; 4] = [0.3, -0.7, 1.9, -2.6];
const POSITIVE: [f64; 3] = [0.3, 1.4, 25.0];
const INSIDE: [f64; 3] = [0.3, -0.7, 0.0];

unary! { x;
    abs() at ANY => x.signum();
    recip() at ANY => -1.0 / (x * x);
    sqrt() at POSITIVE => 0.5 / x.sqrt();
    cbrt() at ANY => x.cbrt() / (3.0 * x);
    exp() at ANY => x.exp();
    exp2() at ANY => x.exp2() * LN_2;
    exp_m1() at ANY => x.exp();
    ln() at POSITIVE => 1.0 / x;
    ln_1p() at INSIDE => 1.0 / (1.0 + x);
    log2() at POSITIVE => 1.0 / (x * LN_2);
    log10() at POSITIVE => 1.0 / (x * LN_10);
    log(3.0) at POSITIVE => 1.0 / (x * 3f64.ln());
    powi(-3) at ANY => -3.0 / x.powi(4);
    powf(1.5) at POSITIVE => 1.5 * x.sqrt();
    sin() at ANY => x.cos();
    cos() at ANY => -x.sin();
    tan() at ANY => x.cos().powi(-2);
    asin() at INSIDE => 1.0 / (1.0 - x * x).sqrt();
    acos() at INSIDE => -1.0 / (1.0 - x * x).sqrt();
    atan() at ANY => 1.0 / (1.0 + x * x);
    atan2(2.0) at ANY => 2.0 / (4.0 + x * x);
    hypot(2.0) at ANY => x / (4.0 + x * x).sqrt();
    sinh() at ANY => x.cosh();
    cosh() at ANY => x.sinh();
    tanh() at ANY => x.cosh().powi(-2);
    asinh() at ANY => 1.0 / (x * x + 1.0).sqrt();
    acosh() at [1.5, 30.0] => 1.0 / (x * x - 1.0).sqrt();
    atanh() at INSIDE => 1.0 / (1.0 - x * x);
    to_degrees() at ANY => 180.0 / PI;
    to_radians() at ANY => PI / 180.0;
    max(0.0) at ANY => f64::from(x > 0.0);
    min(0.0) at ANY => f64::from(x < 0.0);
    clamp(-1.0, 1.0) at ANY => f64::from(x.abs() < 1.0);
    copysign(-1.0) at ANY => -x.signum();
    fract() at ANY => 1.0;
    next_up() at ANY => 1.0;
    next_down() at ANY => 1.0;
    floor() at ANY => 0.0;
    ceil() at ANY => 0.0;
    round() at ANY => 0.0;
    round_ties_even() at ANY => 0.0;
    trunc() at ANY => 0.0;
    signum() at ANY => 0.0;
}

/// The gradient of an expression in the named `f64` variables.
macro_rules! slope {
    ($($name:ident = $at:expr),+ => $($body:tt)+) => {{
        #[differentiable(reverse)]
        fn f($($name: f64),+) -> f64 { $($body)+ }
        f::grad($($at),+)
    }};
}

#[test]
fn kinks() {
    assert_eq!((slope!(x = 0.0 => x.abs()), slope!(x = -0.0 => x.abs())), (1.0, -1.0));
    assert_eq!((slope!(x = 0.0 => x.copysign(-2.0)), slope!(x = -0.0 => x.copysign(-2.0))), (-1.0, 1.0));
    assert_eq!(slope!(x = 0.0 => x.sqrt()), f64::INFINITY);
    assert_eq!(slope!(x = 2.5 => x as i32 as f64), 0.0);
    assert_eq!(slope!(a = 0.0, b = 0.0 => a.hypot(b) + a.atan2(b)), (0.0, 0.0));
}

/// Checks the slope of an expression of `a` and `b` by each: on floats, on an alias and in lanes, in every mode.
macro_rules! assert_slopes {
    ($a:ident = $at_a:expr, $b:ident = $at_b:expr => $body:expr, $expected:expr) => {{
        type Alias = f64;
        #[differentiable(hessian)]
        fn known($a: f64, $b: f64) -> f64 {
            $body
        }
        #[differentiable(hessian)]
        fn unknown($a: Alias, $b: Alias) -> Alias {
            $body
        }
        #[differentiable(reverse, forward)]
        fn lanes(left: &[f64], right: &[f64]) -> f64 {
            left.iter().zip(right).map(|(&$a, &$b)| $body).sum()
        }

        let (a, b, expected): (f64, f64, (f64, f64)) = ($at_a, $at_b, $expected);
        assert_eq!((known::grad(a, b), unknown::grad(a, b)), (expected, expected), "at {a:?}, {b:?}");
        assert_eq!((known::jvp(a, 1.0, b, 0.0).1, unknown::jvp(a, 0.0, b, 1.0).1), expected, "at {a:?}, {b:?}");
        assert_eq!(known::grad_and_hvp(a, 1.0, b, 0.0).0, expected, "at {a:?}, {b:?}");
        assert_eq!(lanes::grad(&[a; 19], &[b; 19]), (vec![expected.0; 19], vec![expected.1; 19]), "at {a:?}, {b:?}");
        assert_eq!(lanes::jvp(&[a; 19], &[1.0; 19], &[b; 19], &[0.0; 19]).1, 19.0 * expected.0, "at {a:?}, {b:?}");
    }};
}

#[test]
fn the_receiver_of_a_tie_is_the_greater_and_nan_loses() {
    let (first, second) = ((1.0, 0.0), (0.0, 1.0));
    for (x, y, greater, lesser) in [
        (1.0, 1.0, first, second),
        (0.0, -0.0, first, second),
        (-0.0, -0.0, first, second),
        (-0.0, 0.0, second, first),
        (f64::NAN, 1.0, second, second),
        (1.0, f64::NAN, first, first),
    ] {
        assert_slopes!(a = x, b = y => a.max(b), greater);
        assert_slopes!(a = x, b = y => a.min(b), lesser);
    }
}

#[test]
fn a_literal_ties_alike_on_either_side() {
    assert_slopes!(a = 0.0, b = -0.0 => f64::max(0.0, a) + f64::max(0.0, b), (1.0, 0.0));
    assert_slopes!(a = 0.0, b = -0.0 => 0.0_f64.min(a) + b.min(0.0), (0.0, 1.0));
    assert_slopes!(a = -1.0, b = 2.0 => (-1.0_f64).max(a) + 2.0_f64.min(b), (1.0, 0.0));
}

#[test]
fn a_smooth_function_of_kinks_has_its_true_derivatives() {
    #[differentiable(hessian)]
    fn log_add(a: f64, b: f64) -> f64 {
        a.max(b) + (-(a - b).abs()).exp().ln_1p()
    }
    for (a, b) in [(1.5, 1.5), (0.0, 0.0), (-0.0, 0.0), (0.0, -0.0), (-0.0, -0.0)] {
        assert_eq!(log_add::grad_and_hvp(a, 1.0, b, 0.0), ((0.5, 0.5), (0.25, -0.25)));
    }
}

#[test]
fn clamp_keeps_the_slope_on_its_bounds() {
    let (value, low, high) = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0));
    for (x, expected) in [(0.0, low), (1.0, value), (1.5, value), (2.0, value), (3.0, high)] {
        assert_eq!(slope!(x = x, low = 1.0, high = 2.0 => x.clamp(low, high)), expected);
    }
}

#[test]
fn powers_at_zero() {
    for x in [0.0, -2.0, f64::INFINITY] {
        assert_eq!(slope!(x = x => x.powi(0) + x.powf(0.0) + x.powi(std::hint::black_box(0))), 0.0);
    }
    for (y, expected) in [(0.5, f64::INFINITY), (1.0, 1.0), (2.0, 0.0)] {
        assert_eq!(slope!(x = 0.0, y = y => x.powf(y)), (expected, 0.0));
    }
}

#[test]
fn slopes_neither_overflow_nor_cancel() {
    let cases = [
        (slope!(x = 30.0 => x.tanh()), 4.0 * (-60f64).exp()),
        (slope!(x = -50.0 => x.exp_m1()), (-50f64).exp()),
        (slope!(x = 1e200 => x.asinh()), 1e-200),
        (slope!(x = 1e200 => x.acosh()), 1e-200),
        (slope!(a = 3e200, b = 4e200 => a.hypot(b)).0, 0.6),
        (slope!(a = 3e-200, b = 4e-200 => a.atan2(b)).0, 1.6e199),
        (slope!(a = 1e200, b = 1e200 => a / b).1, -1e-200),
        (slope!(x = 1e308 => x.log10() * 1e10), 1e-298 / LN_10),
    ];
    for (actual, expected) in cases {
        assert!(is_close(actual, expected, 1e-12, 0.0), "{actual:e} is not {expected:e}");
    }
}

#[test]
fn generic_floats() {
    #[differentiable(reverse)]
    fn f<T: Float>(a: T, b: T) -> T {
        Float::sqrt(a) * T::from(3.0).unwrap() + a.abs_sub(b) * (T::one() + T::one()) + b.powi(2)
    }
    assert_eq!(f::grad(4.0f64, 1.0), (2.75, 0.0));
    assert_eq!(f::grad(4.0f32, 5.0), (0.75, 10.0));
}

#[test]
fn casts_and_aliases() {
    type Real = f32;
    #[differentiable(reverse)]
    fn f(a: Real, b: f64) -> f64 {
        let wide: f64 = a.into();
        f64::from(a * b as Real) + wide * a.sqrt() as f64
    }
    assert_eq!(f::grad(4.0, 0.5), (3.5f32, 4.0f64));
}

programs! { x;
    both_operands_of_powers { x[0].abs().powf(x[1]) + x[2].abs().log(2.0 + x[3].abs()) + 2f64.powf(x[4]) }
    both_operands_of_angles { x[0].atan2(x[1]) * x[2].hypot(x[3]) + x[4].sin_cos().0 * x[5].sin_cos().1 }
    both_operands_of_remainders { (7.0 * x[0]) % x[1] + (7.0 * x[2]).rem_euclid(x[3]) + x[4].div_euclid(x[5]) }
    fused_and_signed { x[0].mul_add(x[1], x[2]) * x[3].midpoint(x[4]) * x[5].copysign(x[0]) }
    methods_as_paths { f64::max(x[0], x[1]) * <f64>::exp(x[2]) + Float::sin(x[3]) + f64::powi(x[4], 3) }
    libm_functions { libm::sin(x[0]) * libm::pow(libm::fabs(x[1]), x[2]) + libm::log1p(libm::fmax(x[3], 0.0)) }
    operators_on_references { &x[0] * &x[1] - -&x[2] / x[3] + 2.0 * &x[4] }
}

#[test]
fn a_narrow_weight_in_a_wide_sum_is_rounded_once() {
    #[derive(autodiff_core::Differentiable)]
    struct Model {
        bias: f32,
    }
    #[differentiable(reverse, wrt(scale, weights, model))]
    fn total(scale: f32, weights: &[f32], model: &Model, samples: &[f64]) -> f64 {
        let mut total = 0.0;
        for block in samples.chunks(1000) {
            for sample in block {
                total += if *sample > 0.0 { scale as f64 + f64::from(weights[1]) } else { 0.0 } * sample;
                total += model.bias as f64 * sample;
            }
        }
        total
    }
    let model = Model { bias: 1.0 };
    let (by_scale, by_weights, by_model) = total::grad(1.0, &[1.0; 2], &model, &vec![0.1; 300_000]);
    assert_eq!((by_scale, by_weights, by_model.bias), (30_000.0, vec![0.0, 30_000.0], 30_000.0));
    assert_eq!(total::grad(1.0, &[], &model, &[-2.0]).2.bias, -2.0);
}
