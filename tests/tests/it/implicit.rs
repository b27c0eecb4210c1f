//! Roots and fixed points.

use autodiff_core::differentiable;
use autodiff_core::implicit::{fixed_point, root};
use autodiff_tests::check::assert_close;

curved! { x;
    kepler { root(-9.0, 9.0, |anomaly: f64| anomaly - 0.4 * x[0] * anomaly.sin() - x[1]).unwrap() * x[2] }
    roots_in_a_loop {
        x.iter().map(|&c| root(4.0 + x[0], -4.0, |y: f64| c - y * y * y - y * x[1].exp()).unwrap_or(0.0)).product()
    }
    coupled {
        let step = |y: [f64; 2]| [0.4 * (y[1] * x[0]).sin() + x[1], 0.3 * (y[0] + y[1]).cos() * x[2].tanh()];
        let [a, b] = fixed_point([x[3], 0.0], 1000, step).unwrap();
        a * b
    }
    on_the_heap {
        let relax = |y: Vec<f64>| (0..6).map(|i| (0.5 * y[(i + 1) % 6] + x[i]).tanh()).collect::<Vec<f64>>();
        fixed_point(vec![0.0; 6], 1000, relax).unwrap().iter().map(|y| y.exp()).sum()
    }
}

/// `1 / (1 - rate)`
#[differentiable(hessian)]
fn geometric(rate: f64, guess: f64) -> f64 {
    fixed_point(guess, 5000, |sum: f64| 1.0 + rate * sum).unwrap_or(-1.0)
}

#[test]
fn derivatives_do_not_depend_on_the_guess() {
    for guess in [0.0, 32.0, 1e12] {
        let (rate, along) = (31.0 / 32.0, geometric::jvp(31.0 / 32.0, 1.0, guess, 1.0).1);
        let ((value, slopes), bends) = (geometric::value_and_grad(rate, guess), geometric::hvp(rate, 1.0, guess, 0.0));
        let found = [value, slopes.0, slopes.1, along, bends.0];
        assert_close(&found, &[32.0, 1024.0, 0.0, 1024.0, 65536.0], 1e-13, &format!("from {guess}"));
    }
}

#[test]
fn failure_is_none_or_nan() {
    assert_eq!([geometric(1.0, 0.0), geometric(-1.0, 0.0), geometric(2.0, 0.0)], [-1.0; 3]);
    // The guess is a fixed point, but one that repels or is neutral.
    for (rate, guess) in [(3.0, -0.5), (-1.0, 0.5)] {
        assert!(geometric::grad(rate, guess).0.is_nan() && geometric::jvp(rate, 1.0, guess, 0.0).1.is_nan());
    }
    assert_eq!([root(0.0, 1.0, |x: f64| x + 1.0), root(-1.0, 1.0, |x: f64| x * x.abs().ln())], [None, None]);
    assert_eq!([root(0.0, 1.0, |x: f64| x), root(0.0, 1.0, |x: f64| 1.0 - x)], [Some(0.0), Some(1.0)]);

    #[differentiable(reverse)]
    fn degenerate(at: f64, power: i32) -> f64 {
        root(-1.0, 2.0, |x: f64| (x - at).powi(power) * (x - at).signum()).unwrap()
    }
    assert!(degenerate::grad(0.3, 0).is_nan() && degenerate::grad(0.3, 2).is_nan());
}

#[test]
fn roots_of_any_scale_and_precision() {
    #[differentiable(reverse)]
    fn logarithm<T: num_traits::Float>(of: T, unit: T, bound: T) -> T {
        root(-bound, bound, |x: T| (x / unit).exp() - of).unwrap()
    }
    for (of, unit) in [(1.0, 1.0), (3.0, 1e-30), (1e-9, 1e30)] {
        assert_close(&[logarithm::grad(of, unit, 99.0 * unit).0 * of / unit], &[1.0], 1e-13, "the slope");
    }
    assert!((logarithm::grad(4.0_f32, 1.0, 9.0).0 - 0.25).abs() < 1e-6);
}

#[test]
fn a_noisy_step_settles() {
    let noisy = |x: f64| 0.5 * x + 1.0 + 1e-13 * (x.to_bits().wrapping_mul(0x9e37_79b9) % 7) as f64;
    assert_close(&[fixed_point(0.0, 1000, noisy).unwrap()], &[2.0], 1e-12, "the point");
}
