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
}

/// The slope of `f` in reverse mode, in forward mode and from second order.
macro_rules! slopes {
    ($f:ident($x:expr $(, $constant:expr)*)) => {
        [$f::grad($x $(, $constant)*), $f::jvp($x, 1.0 $(, $constant)*).1, $f::grad_and_hvp($x, 1.0 $(, $constant)*).0]
    };
}

#[track_caller]
fn assert_relative(found: [f64; 3], expected: f64, tolerance: f64) {
    assert_close(&found.map(|slope| slope / expected), &[1.0; 3], tolerance, &format!("ratios to {expected:e}"));
}

#[test]
fn multiple_roots_and_jumps_have_no_slope() {
    #[differentiable(hessian, wrt(at))]
    fn multiple(at: f64, offset: f64, high: f64) -> f64 {
        root(-1.0, high, |x: f64| (x - at).powi(3) - offset * at).unwrap()
    }
    for (at, offset, high) in [(0.3, 0.0, 2.0), (0.0, 0.0, 1.0), (0.0, 1.0, 1.0), (0.0, 1.0, 2.0)] {
        assert!(slopes!(multiple(at, offset, high)).iter().all(|slope| slope.is_nan()), "{at} {offset} {high}");
    }

    #[differentiable(hessian, wrt(force))]
    fn speed(force: f64, dry: f64, bound: f64) -> f64 {
        let friction = move |v: f64| if v == 0.0 { force } else { dry * v.signum() };
        root(-100.0, bound, |v: f64| 2.0 * v + friction(v) - force).unwrap()
    }
    for (dry, bound) in [(50.0, 100.0), (0.5, 100.0), (0.5, 70.0), (1e-7, 1e4)] {
        assert!(speed::jvp(0.3 * dry, 1.0, dry, bound).1.is_nan(), "stuck at {dry}");
        assert!(speed::grad(0.3 * dry, dry, bound).is_nan(), "stuck at {dry}");
        assert_relative(slopes!(speed(3.0 * dry, dry, bound)), 0.5, 1e-14);
    }
}

#[test]
fn rounding_in_a_residual_is_no_jump() {
    #[differentiable(hessian, wrt(level))]
    fn coarse(level: f64, offset: f64, share: f64, width: f64) -> f64 {
        let near = autodiff_core::detach(level / (1.0 + share));
        root(near - width, near + 0.7 * width, |x: f64| (x + offset) - offset + share * x - level).unwrap()
    }
    for level in autodiff_tests::check::sample(40, 0) {
        for (offset, share, width) in [(1e8, 0.0, 1.0), (1e8, 3.0, 0.1), (1.0, -0.5, 1e-9), (0.0, 0.3, 1e-14)] {
            assert_relative(slopes!(coarse(level, offset, share, width)), 1.0 / (1.0 + share), 1e-14);
        }
    }
}

#[test]
fn a_root_has_its_own_slope_however_the_bracket_looks() {
    #[differentiable(hessian, wrt(force))]
    fn at_rest(force: f64, steepness: f64) -> f64 {
        root(-100.0, 100.0, |v: f64| v + (steepness * v).tanh() - force).unwrap()
    }
    for steepness in [-0.999, 100.0, 1e12] {
        assert_relative(slopes!(at_rest(0.0, steepness)), 1.0 / (1.0 + steepness), 1e-12);
    }
}

#[test]
fn what_is_unused_contributes_nothing() {
    #[differentiable(hessian)]
    fn unused(x: [f64; 2]) -> f64 {
        let side = root(-4.0, 4.0, |side: f64| side * side * side - x[0]).unwrap();
        let one = fixed_point(0.0, 9, |y: f64| 3.0 * y + x[0].sqrt()).unwrap();
        let two = fixed_point([0.0; 2], 9, |y: [f64; 2]| [y[1] + x[0], y[0]]).unwrap();
        let part = fixed_point([0.0; 2], 99, |y: [f64; 2]| [2.0 * y[0] + x[0], 0.5 * y[1] + x[1]]).unwrap();
        if x[0] > 1.0 { side + one + two[0] } else { x[0] * part[1] }
    }
    assert_close(&unused::grad([0.0, 3.0]), &[6.0, 0.0], 1e-14, "the gradient");
    assert_close(&[unused::jvp([0.0, 3.0], [1.0, 1.0]).1], &[6.0], 1e-14, "the tangent");
    assert_close(&unused::hvp([0.0, 3.0], [0.0, 1.0]), &[2.0, 0.0], 1e-14, "the curvature");

    #[differentiable(forward)]
    fn shifted(volume: f64, shift: f64) -> f64 {
        root(-4.0, 4.0, |side: f64| side * side * side - volume).unwrap() + shift
    }
    assert_eq!(shifted::jvp(0.0, 0.0, 2.0, 1.0), (2.0, 1.0));
}

#[test]
fn each_number_settles_on_its_own_scale() {
    #[differentiable(hessian, wrt(dose))]
    fn level(dose: f64, large: f64, rate: f64, guess: f64) -> f64 {
        let step = |s: [f64; 3]| [large * dose - 0.3 * s[0], dose + rate * s[1], s[1] + rate * s[2]];
        fixed_point([guess; 3], 9000, step).unwrap()[2]
    }
    for (dose, large, guess) in [(0.5, 1.0, 0.0), (0.5, 1e13, 0.0), (0.7, 1e100, 0.0), (1e-40, 1.0, 1.0)] {
        for rate in [0.95, -0.98] {
            let expected = (1.0_f64 - rate).powi(-2);
            assert_relative([level(dose, large, rate, guess) / dose; 3], expected, 1e-11);
            assert_relative(slopes!(level(dose, large, rate, guess)), expected, 1e-11);
        }
    }
    assert!(fixed_point(1.0, 200, |x: f64| 0.5 * x).unwrap() < 1e-50);
}

#[test]
fn a_warm_start_leaves_the_derivatives_all_the_steps_that_they_need() {
    #[differentiable(hessian, wrt(payment))]
    fn one(payment: f64, rest: f64) -> f64 {
        fixed_point(3.0 / rest, 2, |value: f64| payment + (1.0 - rest) * value).unwrap()
    }
    #[differentiable(hessian, wrt(payment))]
    fn two(payment: f64, rest: f64) -> f64 {
        fixed_point([3.0 / rest; 2], 2, |value: [f64; 2]| [payment + (1.0 - rest) * value[1], value[0]]).unwrap()[0]
    }
    assert_relative(slopes!(one(3.0, 0.5_f64.powi(30))), 2.0_f64.powi(30), 1e-6);
    assert_relative(slopes!(two(3.0, 0.5_f64.powi(11))), 2048.0, 1e-10);
    // The numbers swap places for ever.
    assert!(slopes!(two(3.0, 2.0)).iter().all(|slope| slope.is_nan()));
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
    // The second number is nothing but the first one's noise.
    let [_, error] = fixed_point([0.0; 2], 1000, |[x, _]: [f64; 2]| [noisy(x), noisy(x) - x]).unwrap();
    assert!(error.abs() < 1e-11);
}
