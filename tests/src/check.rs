//! Finite differences, and comparisons that a NaN cannot slip through.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// `len` distinct values in (-2, 2), of both signs and away from zero.
pub fn sample(len: usize, seed: usize) -> Vec<f64> {
    let value = |i: usize| {
        let unit = ((i + 1 + 47 * seed) as f64 * 0.618_033_988_749_895).fract();
        if unit < 0.4 { -0.2 - 4.0 * unit } else { 2.9 * unit - 0.95 }
    };
    (0..len).map(value).collect()
}

/// The gradient of `f` by central differences.
pub fn finite_differences(f: impl Fn(&[f64]) -> f64, x: &[f64]) -> Vec<f64> {
    const STEP: f64 = 1e-6;
    let shifted = |i: usize, by: f64| {
        let mut x = x.to_vec();
        x[i] += by;
        f(&x)
    };
    (0..x.len()).map(|i| (shifted(i, STEP) - shifted(i, -STEP)) / (2.0 * STEP)).collect()
}

/// Whether `actual` is within `tolerance * (floor + |expected|)`. Infinities and NaN must match exactly.
pub fn is_close(actual: f64, expected: f64, tolerance: f64, floor: f64) -> bool {
    if expected.is_finite() {
        (actual - expected).abs() <= tolerance * (floor + expected.abs())
    } else {
        actual == expected || (actual.is_nan() && expected.is_nan())
    }
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    let agree = actual.len() == expected.len()
        && actual.iter().zip(expected).all(|(actual, expected)| is_close(*actual, *expected, tolerance, 1.0));
    assert!(agree, "{what}\n  actual {actual:?}\nexpected {expected:?}");
}

/// Checks the value and the gradient at several points of six numbers, and that `vjp` scales by its seed and adds.
#[track_caller]
pub fn check_gradient(f: fn(&[f64]) -> f64, vjp: fn(&[f64], &mut [f64], f64) -> f64) {
    let mut has_slope = false;
    for x in (0..8).map(|seed| sample(6, seed)) {
        let mut dx = [1.0; 6];
        let value = vjp(&x, &mut dx, -2.0);
        assert_close(&[value], &[f(&x)], 1e-12, &format!("value at {x:?}"));
        let expected = finite_differences(f, &x);
        assert!(expected.iter().all(|slope| slope.is_finite()), "the program is not smooth at {x:?}");
        assert_close(&dx.map(|d| (d - 1.0) / -2.0), &expected, 1e-5, &format!("gradient at {x:?}"));
        has_slope |= expected.iter().any(|slope| *slope != 0.0);
    }
    assert!(has_slope, "the program is constant, so it checks nothing");
}

/// The message that `f` panics with.
#[track_caller]
pub fn panic_message<R>(f: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(f)) else { panic!("expected a panic") };
    let text = payload.downcast_ref::<&str>().map(|text| (*text).to_owned());
    text.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default()
}

/// Checks `jvp` against `grad`, which is checked against finite differences, and `hvp` against differences of `grad`.
#[track_caller]
pub fn check_all_modes(
    f: fn(&[f64]) -> f64,
    grad: fn(&[f64]) -> Vec<f64>,
    jvp: fn(&[f64], &[f64]) -> (f64, f64),
    hvp: fn(&[f64], &[f64]) -> Vec<f64>,
) {
    let mut is_curved = false;
    for (x, v) in (0..4).map(|seed| (sample(6, seed), sample(6, seed + 9))) {
        let slope_along = |x: &[f64]| grad(x).iter().zip(&v).map(|(slope, step)| slope * step).sum::<f64>();
        assert_close(&grad(&x), &finite_differences(f, &x), 1e-5, &format!("gradient at {x:?}"));
        assert_close(&<[f64; 2]>::from(jvp(&x, &v)), &[f(&x), slope_along(&x)], 1e-11, &format!("jvp at {x:?}"));
        let expected = finite_differences(slope_along, &x);
        assert_close(&hvp(&x, &v), &expected, 1e-5, &format!("hvp at {x:?}"));
        is_curved |= expected.iter().any(|entry| entry.abs() > 1e-3);
    }
    assert!(is_curved, "the program is linear, so it checks nothing");
}
