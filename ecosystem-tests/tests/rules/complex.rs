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
