//! Complex arithmetic and the elementary functions.

use autodiff_macros::foreign_rules;
use num_complex::Complex;

use crate::__private::real;
use crate::Real;

macro_rules! concrete {
    ($($float:ident)*) => {$(
        summable!(Complex<$float>, Self::new(0.0, 0.0), Self::new(1.0, 0.0));

        foreign_rules! {
            impl $float {
                fn add(self, z: Complex<$float>) -> Complex<$float> { z + self }
                fn sub(self, z: Complex<$float>) -> Complex<$float> { -z + self }
                fn mul(self, z: Complex<$float>) -> Complex<$float> { z * self }
                fn div(self, z: Complex<$float>) -> Complex<$float> { z.inv() * self }
            }
        }
    )*};
}

concrete!(f32 f64);

foreign_rules! {
    impl<T: Real> Complex<T> {
        fn new(re: T, im: T) -> Self { Complex { re, im } }
        fn from_polar(r: T, theta: T) -> Self { Complex { re: r * theta.cos(), im: r * theta.sin() } }
        fn cis(phase: T) -> Self { Complex { re: phase.cos(), im: phase.sin() } }
        fn to_polar(self) -> (T, T) { (self.re.hypot(self.im), self.im.atan2(self.re)) }
        fn norm(self) -> T { self.re.hypot(self.im) }
        fn norm_sqr(&self) -> T { self.re * self.re + self.im * self.im }
        fn arg(self) -> T { self.im.atan2(self.re) }
        fn conj(&self) -> Self { Complex { re: self.re, im: -self.im } }
        fn scale(&self, factor: T) -> Self { *self * factor }
        fn unscale(&self, divisor: T) -> Self { *self / divisor }
        fn inv(&self) -> Self { self.conj() / self.norm_sqr() }
        fn powc(self, exponent: Self) -> Self { (exponent * Complex::new(self.norm().ln(), self.arg())).exp() }
        fn powu(&self, exponent: u32) -> Self {
            let (mut power, mut base, mut bits) = (Complex::new(T::one(), T::zero()), *self, exponent);
            while bits > 0 {
                if bits % 2 == 1 {
                    power = power * base;
                }
                (base, bits) = (base * base, bits / 2);
            }
            power
        }

        fn neg(self) -> Self { Complex { re: -self.re, im: -self.im } }
        fn add(self, z: Self) -> Self { Complex { re: self.re + z.re, im: self.im + z.im } }
        fn sub(self, z: Self) -> Self { Complex { re: self.re - z.re, im: self.im - z.im } }
        fn mul(self, z: Self) -> Self {
            Complex { re: self.re * z.re - self.im * z.im, im: self.re * z.im + self.im * z.re }
        }
        fn div(self, z: Self) -> Self { self * z.inv() }
        fn add(self, x: T) -> Self { Complex { re: self.re + x, im: self.im } }
        fn sub(self, x: T) -> Self { Complex { re: self.re - x, im: self.im } }
        fn mul(self, x: T) -> Self { Complex { re: self.re * x, im: self.im * x } }
        fn div(self, x: T) -> Self { Complex { re: self.re / x, im: self.im / x } }

        fn exp(self) -> Self { Self::from_polar(self.re.exp(), self.im) }
        fn ln(self) -> Self { Complex { re: self.norm().ln(), im: self.arg() } }
        fn sqrt(self) -> Self { Self::from_polar(self.norm().sqrt(), self.arg() * real::<T>(0.5)) }
        fn cbrt(self) -> Self { Self::from_polar(self.norm().cbrt(), self.arg() / real::<T>(3.0)) }
        fn powi(self, exponent: i32) -> Self {
            let base = if exponent < 0 { self.inv() } else { self };
            base.powu(exponent.unsigned_abs())
        }
        fn powf(self, exponent: T) -> Self {
            // The polar form has no slope at the origin, where a whole power has one.
            if self.norm() == T::zero() && exponent >= T::zero() && exponent.fract() == T::zero() {
                self.powu(crate::detach(exponent.widened() as u32))
            } else {
                Self::from_polar(self.norm().powf(exponent), self.arg() * exponent)
            }
        }

        fn sin(self) -> Self { Complex { re: self.re.sin() * self.im.cosh(), im: self.re.cos() * self.im.sinh() } }
        fn cos(self) -> Self { Complex { re: self.re.cos() * self.im.cosh(), im: -self.re.sin() * self.im.sinh() } }
        fn tan(self) -> Self { self.sin() / self.cos() }
        fn sinh(self) -> Self { Complex { re: self.re.sinh() * self.im.cos(), im: self.re.cosh() * self.im.sin() } }
        fn cosh(self) -> Self { Complex { re: self.re.cosh() * self.im.cos(), im: self.re.sinh() * self.im.sin() } }
        fn tanh(self) -> Self { self.sinh() / self.cosh() }

        fn asin(self) -> Self {
            let i = Complex::<T>::i();
            -i * ((-(self * self) + T::one()).sqrt() + i * self).ln()
        }
        fn acos(self) -> Self { -self.asin() + real::<T>(core::f64::consts::FRAC_PI_2) }
        fn atan(self) -> Self {
            let i = Complex::<T>::i();
            -i * (i * self).atanh()
        }
        fn asinh(self) -> Self { (self + (self * self + T::one()).sqrt()).ln() }
        fn acosh(self) -> Self { (self + (self + T::one()).sqrt() * (self - T::one()).sqrt()).ln() }
        fn atanh(self) -> Self { ((self + T::one()).ln() - (-self + T::one()).ln()) * real::<T>(0.5) }
    }
}
