use autodiff_core::differentiable;
use num_complex::{Complex, Complex64};

#[differentiable(hessian)]
fn weigh(values: &[Complex64]) -> f64 {
    values.iter().enumerate().map(|(i, z)| (i + 1) as f64 * (z.re - 0.7 * z.im)).sum()
}

programs! {
    x;
    arithmetic {
        let (a, b, k) = (Complex::new(x[0], x[1]), Complex { re: x[2], im: x[3] }, x[4]);
        let mut c = a * b - a / b + -b;
        c *= a + k;
        c -= &(b - k);
        c /= k;
        let total: Complex64 = [a, b].iter().map(|z| z * k).sum();
        weigh(&[c, total, k + a, k - a, k * b, k / b, a.conj(), a.inv(), a.scale(k), b.unscale(k)])
    }
    polar_forms_and_powers {
        let (a, b) = (Complex::from_polar(x[0], x[1]), Complex::new(x[2], x[3]));
        let (radius, angle) = b.to_polar();
        let powers = [Complex::cis(x[4]), b.powi(-3), b.powu(5), b.powf(x[5]), b.powc(a), b.sqrt(), b.cbrt()];
        weigh(&powers) + radius * angle + a.norm() * b.arg() + a.norm_sqr()
    }
    elementary_functions {
        let z = Complex::new(x[0], x[1]);
        weigh(&[z.exp(), z.ln(), z.sin(), z.cos(), z.tan(), z.sinh(), z.cosh(), z.tanh()])
            + weigh(&[z.asin(), z.acos(), z.atan(), z.asinh(), z.acosh(), z.atanh()])
    }
}

#[test]
fn a_gradient_is_complex_and_whole_powers_have_slopes_at_zero() {
    #[differentiable(reverse)]
    fn power(z: Complex<f32>, exponent: f32) -> f32 {
        (z.powf(exponent) * Complex::new(2.0, 3.0)).re
    }
    assert_eq!(power::grad(Complex::new(0.0, 0.0), 1.0).0, Complex::new(2.0, -3.0));
}

/// The gradient and the Hessian's first row, of the real part of a function.
macro_rules! derivatives {
    (|$z:ident| $call:expr) => {{
        #[differentiable(hessian)]
        fn real_part($z: Complex64) -> f64 {
            let value: Complex64 = $call;
            value.re
        }
        |re: f64, im: f64| {
            let (slope, bend) = real_part::grad_and_hvp(Complex::new(re, im), Complex::ONE);
            assert_relative(&[real_part::jvp(Complex::new(re, im), Complex::ONE).1], &[slope.re]);
            [slope.re, slope.im, bend.re, bend.im]
        }
    }};
}

#[track_caller]
fn assert_relative(found: &[f64], expected: &[f64]) {
    let is_near = |(a, b): (&f64, &f64)| autodiff_tests::check::is_close(*a, *b, 1e-13, 0.0);
    assert!(found.iter().zip(expected).all(is_near), "{found:?} is not {expected:?}");
}

#[test]
fn slopes_at_the_ends_of_the_range() {
    assert_relative(&derivatives!(|z| z.ln())(3e-200, 4e-200), &[0.12e200, 0.16e200]);
    assert_relative(&derivatives!(|z| z / Complex64::new(0.0, 1e200))(1.0, 1.0), &[0.0, 1e-200]);
    assert_relative(&derivatives!(|z| z.inv())(1e-120, 0.0), &[-1e240, 0.0]);
    assert_relative(&derivatives!(|z| z.powf(2.0))(1e-200, 0.0), &[2e-200, 0.0, 2.0, 0.0]);
    assert_relative(&derivatives!(|z| z.asinh())(-1e200, 0.0), &[1e-200, 0.0]);
    for (re, im) in [(1e200, 0.0), (1e200, -0.0), (-1e200, 0.0), (-1e200, -0.0)] {
        assert_relative(&derivatives!(|z| z.asin())(re, im), &[0.0, 1e-200]);
    }
    assert_relative(&derivatives!(|z| z.atanh())(1e-20, 1e-20), &[1.0, -2e-40]);
    let decay = (-600.0_f64).exp();
    assert_relative(&derivatives!(|z| z.tanh())(300.0, 0.0), &[4.0 * decay, 0.0, -8.0 * decay, 0.0]);
}

#[test]
fn powers_at_zero() {
    assert_eq!(derivatives!(|z| z.powc(Complex::new(2.0, 0.0)))(0.0, 0.0), [0.0, 0.0, 2.0, 0.0]);
    assert_eq!(derivatives!(|z| z.powi(2) + z.powu(1) + z.powf(0.0))(0.0, 0.0), [1.0, 0.0, 2.0, 0.0]);
    assert_eq!(derivatives!(|z| Complex64::new(0.0, 0.0).powc(z))(1.5, 0.5)[..2], [0.0; 2]);
    assert_eq!(derivatives!(|z| z.sqrt())(0.0, 0.0)[0], f64::INFINITY);
    assert_eq!(derivatives!(|z| Complex::new(z.norm(), 0.0))(0.0, 0.0)[..2], [0.0; 2]);
}

#[test]
fn second_derivatives_follow_a_cut() {
    let functions: [fn(f64, f64) -> [f64; 4]; 4] = [
        derivatives!(|z| z.asin() + z.acos() * 3.0),
        derivatives!(|z| z.acosh() * Complex::new(1.0, 2.0)),
        derivatives!(|z| (z * Complex::I).asinh() + z.atanh()),
        derivatives!(|z| z.sqrt() + z.cbrt() + z.powf(0.3) + z.ln()),
    ];
    for (index, function) in functions.iter().enumerate() {
        for (re, im) in [(2.0, 0.0), (2.0, -0.0), (-2.0, 0.0), (-2.0, -0.0), (-0.5, -0.0)] {
            let [before, at, after] = [-1e-6, 0.0, 1e-6].map(|step| function(re + step, im));
            let expected = [0, 1].map(|part| (after[part] - before[part]) / 2e-6);
            autodiff_tests::check::assert_close(&at[2..], &expected, 1e-7, &format!("{index} at {re}, {im:?}"));
        }
    }
}
