//! `libm`'s functions and the `special` module.

use autodiff_core::differentiable;
use autodiff_core::special::{logsumexp, sigmoid, softplus};
use autodiff_tests::check::is_close;

curved! { x;
    error_functions { x.iter().map(|x| libm::erf(*x)).sum::<f64>() * libm::erfc(x[0] * x[1]) }
    gamma_functions {
        let (logarithm, sign) = libm::lgamma_r(0.3 * x[2] - 2.0);
        libm::lgamma(0.4 * x[0]) + libm::tgamma(x[1] + 2.5) * libm::tgamma(0.1 * x[3] - 1.5) + logarithm * f64::from(sign)
    }
    bessel_functions {
        let (far, order) = (x[3] + 3.0, x.len() as i32 / 2);
        libm::j0(x[0]) * libm::j1(x[1]) + libm::jn(order, x[2] * far) + libm::y0(far) * libm::y1(far) + libm::yn(-order, far)
    }
    parts_of_floats {
        let ((mantissa, exponent), (fraction, whole)) = (libm::frexp(9.0 * x[0]), libm::modf(3.0 * x[1]));
        let (rest, quotient) = libm::remquo(7.0 * x[2], x[3]);
        libm::ldexp(mantissa * fraction, exponent) + libm::scalbn(rest, -2) * (whole + f64::from(quotient))
            + libm::remainder(x[4], x[5]) * libm::nextafter(x[0], x[1]) + libm::rint(x[2]) * libm::roundeven(x[3])
    }
    other_functions {
        let (sine, cosine) = libm::sincos(x[0]);
        sine * libm::exp10(cosine) + libm::fdim(x[1], x[2]) * libm::fmaximum(x[3], x[4]) * libm::fminimum_num(x[5], x[0])
    }
    stable_functions { x.iter().copied().map(softplus).sum::<f64>() * sigmoid(x[0] * x[1]) * logsumexp(&x[1..]) }
}

#[track_caller]
fn assert_accurate(actual: f64, expected: f64) {
    assert!(is_close(actual, expected, 1e-14, 0.0), "{actual:e} is not {expected:e}");
}

/// The expected values are mpmath's.
#[test]
fn the_slopes_of_lgamma_are_accurate() {
    #[differentiable(hessian)]
    fn lgamma(x: f64) -> f64 {
        libm::lgamma(x)
    }
    for (x, digamma, trigamma) in [
        (1e-100, -1e100, 1e200),
        (0.3, -3.502524222200133, 12.245364546107732),
        (1.4616321449683622, -9.241265521729427e-17, 0.9676722454476212),
        (1.46, -0.0015805619870834522, 0.9691196215098878),
        (7.5, 1.9467574842460869, 0.1426158966967038),
        (1e150, 345.38776394910684, 1e-150),
        (-0.25, 2.9141391202135276, 18.541879647671607),
        (-41.000001, 1000003.7282391095, 1000000005052.7804),
    ] {
        assert_accurate(lgamma::grad(x), digamma);
        assert_accurate(lgamma::hessian(x), trigamma);
    }
}

#[test]
fn single_precision_keeps_its_value() {
    #[differentiable(reverse, simd = false)]
    fn single(x: f32) -> f32 {
        libm::erff(x) + libm::lgammaf_r(x).0 + libm::jnf(2, x) + libm::ldexpf(x, 3)
    }
    let (value, slope) = single::value_and_grad(0.7);
    assert_eq!(value, single(0.7));
    assert!((slope - (single(0.71) - single(0.69)) / 0.02).abs() < 1e-3);
}

#[test]
fn tails_neither_overflow_nor_cancel() {
    for x in [-700.0, -40.0, 40.0, 700.0_f64] {
        let tail = (-x.abs()).exp();
        assert_accurate(sigmoid::grad(x), tail);
        assert_accurate(softplus::hessian(x), tail);
        assert_accurate(softplus(x), if x < 0.0 { tail } else { x });
    }
    assert_eq!((softplus::grad(0.0), softplus::hessian(0.0)), (0.5, 0.25));
    assert_eq!(softplus::value_and_grad(f64::NEG_INFINITY), (0.0, 0.0));
    assert_eq!(logsumexp::value_and_grad(&[f64::NEG_INFINITY, -1e4]), (-1e4, vec![0.0, 1.0]));
    assert_eq!([logsumexp(&[]), logsumexp(&[f64::NEG_INFINITY])], [f64::NEG_INFINITY; 2]);
}

#[test]
fn an_impossible_branch_of_logsumexp_contributes_nothing() {
    #[differentiable(reverse)]
    fn nested(x: &[f64]) -> f64 {
        logsumexp(&[logsumexp(&x[..2]), x[2]])
    }
    assert_eq!(nested::grad(&[f64::NEG_INFINITY, f64::NEG_INFINITY, 3.0]), [0.0, 0.0, 1.0]);
}
