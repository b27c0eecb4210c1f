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

/// What a third or a fourth derivative of `lgamma` calls.
#[test]
fn the_slopes_of_trigamma_are_accurate() {
    use autodiff_core::__private::polygamma;
    let (zeta_3, pi_4) = (1.2020569031595942, std::f64::consts::PI.powi(4));
    assert_accurate(polygamma(1.0, 2.0), -2.0 * zeta_3);
    assert_accurate(polygamma(-0.5, 2.0), 16.0 - 14.0 * zeta_3);
    assert_accurate(polygamma(1.0, 3.0), pi_4 / 15.0);
    assert_accurate(polygamma(-1.5, 3.0), pi_4 + 96.0 + 96.0 / 81.0);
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

/// Numbers at which two implementations of one function may part.
fn awkward() -> Vec<f64> {
    let near_one = [1e-16, 1e-11, 1e-7, 1e-3].into_iter().flat_map(|gap| [1.0 - gap, 1.0 + gap]);
    let extremes = [0.0, 5e-324, 1e-44, 1e-300, 1e-20, 0.5, 1.0, 2.5, 88.5, 709.5, 1e22, 3e38, 1e200, f64::MAX];
    let spread = (1..60).map(|step| 0.013 * f64::from(step * step));
    near_one.chain(extremes).chain(spread).chain([f64::INFINITY, f64::NAN]).flat_map(|x| [x, -x]).collect()
}

/// Checks that both modes give the bits that `libm` does. The functions of one precision share a derivative.
macro_rules! same_bits {
    ($test:ident, $float:ident, $x:ident, $y:ident: $($call:expr,)*) => {
        #[test]
        fn $test() {
            const CALLS: &[&str] = &[$(stringify!($call)),*];
            #[differentiable(reverse, forward, simd = false)]
            fn all($x: $float, $y: $float) -> [$float; CALLS.len()] {
                [$($call),*]
            }
            for (x, y) in awkward().into_iter().flat_map(|x| [0.0, -0.0, -0.7, 3.0, 1e30, f64::NAN].map(|y| (x, y))) {
                let (x, y) = (x as $float, y as $float);
                let (expected, forward) = (all(x, y), all::jvp(x, 1.0, y, 1.0).0);
                for values in [forward, all::vjp(x, &mut 0.0, y, &mut 0.0, [1.0; CALLS.len()])] {
                    for ((call, value), expected) in CALLS.iter().zip(values).zip(expected) {
                        let is_same = value.to_bits() == expected.to_bits() || (value.is_nan() && expected.is_nan());
                        assert!(is_same, "{call} at {x:e}, {y:e} is {value:e}, not {expected:e}");
                    }
                }
            }
        }
    };
}

same_bits! { libm_keeps_its_double_values, f64, x, y:
    libm::acos(x), libm::acosh(x), libm::asin(x), libm::asinh(x), libm::atan(x), libm::atanh(x), libm::cbrt(x),
    libm::ceil(x), libm::cos(x), libm::cosh(x), libm::erf(x), libm::erfc(x), libm::exp(x), libm::exp10(x),
    libm::exp2(x), libm::expm1(x), libm::fabs(x), libm::floor(x), libm::j0(x), libm::j1(x), libm::lgamma(x),
    libm::log(x), libm::log10(x), libm::log1p(x), libm::log2(x), libm::rint(x), libm::round(x), libm::roundeven(x),
    libm::sin(x), libm::sinh(x), libm::sqrt(x), libm::tan(x), libm::tanh(x), libm::tgamma(x), libm::trunc(x),
    libm::y0(x), libm::y1(x), libm::atan2(x, y), libm::copysign(x, y), libm::fdim(x, y), libm::fmax(x, y),
    libm::fmaximum(x, y), libm::fmin(x, y), libm::fminimum(x, y), libm::fmod(x, y), libm::hypot(x, y),
    libm::nextafter(x, y), libm::pow(x, y), libm::remainder(x, y), libm::fmaximum_num(x, y), libm::fminimum_num(x, y),
    libm::fma(x, y, x), libm::jn(3, x), libm::yn(-3, x), libm::ldexp(x, 1030), libm::scalbn(x, -140),
    libm::frexp(x).0, libm::lgamma_r(x).0, libm::modf(x).0, libm::modf(x).1, libm::remquo(x, y).0, libm::sincos(x).0,
    libm::sincos(x).1,
}

same_bits! { libm_keeps_its_single_values, f32, x, y:
    libm::acosf(x), libm::acoshf(x), libm::asinf(x), libm::asinhf(x), libm::atanf(x), libm::atanhf(x), libm::cbrtf(x),
    libm::ceilf(x), libm::cosf(x), libm::coshf(x), libm::erff(x), libm::erfcf(x), libm::expf(x), libm::exp10f(x),
    libm::exp2f(x), libm::expm1f(x), libm::fabsf(x), libm::floorf(x), libm::j0f(x), libm::j1f(x), libm::lgammaf(x),
    libm::logf(x), libm::log10f(x), libm::log1pf(x), libm::log2f(x), libm::rintf(x), libm::roundf(x),
    libm::roundevenf(x), libm::sinf(x), libm::sinhf(x), libm::sqrtf(x), libm::tanf(x), libm::tanhf(x),
    libm::tgammaf(x), libm::truncf(x), libm::y0f(x), libm::y1f(x), libm::atan2f(x, y), libm::copysignf(x, y),
    libm::fdimf(x, y), libm::fmaxf(x, y), libm::fmaximumf(x, y), libm::fminf(x, y), libm::fminimumf(x, y),
    libm::fmodf(x, y), libm::hypotf(x, y), libm::nextafterf(x, y), libm::powf(x, y), libm::remainderf(x, y),
    libm::fmaximum_numf(x, y), libm::fminimum_numf(x, y), libm::fmaf(x, y, x), libm::jnf(3, x), libm::ynf(-3, x),
    libm::ldexpf(x, 1030), libm::scalbnf(x, -140), libm::frexpf(x).0, libm::lgammaf_r(x).0, libm::modff(x).0,
    libm::modff(x).1, libm::remquof(x, y).0, libm::sincosf(x).0, libm::sincosf(x).1,
}
