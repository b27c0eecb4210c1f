//! Complex arithmetic and the elementary functions.

use autodiff_macros::rules;
use num_complex::Complex;

use super::holomorphic;
use super::slopes::whole;
use crate::__private::summable;
use crate::Real;

macro_rules! concrete {
    ($($float:ident)*) => {$(
        summable!(Self::new(0.0, 0.0), Self::new(1.0, 0.0); for Complex<$float>);

        rules! {
            impl $float {
                fn add(self, z: Complex<$float>) -> Complex<$float> { z + self }
                fn sub(self, z: Complex<$float>) -> Complex<$float> { -z + self }
                fn mul(self, z: Complex<$float>) -> Complex<$float> { z * self }
                fn div(self, z: Complex<$float>) -> Complex<$float> { Complex { re: self, im: 0.0 } / z }
            }
        }
    )*};
}

concrete!(f32 f64);

rules! {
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
        fn inv(&self) -> Self { whole::<T>(1) / *self }

        fn neg(self) -> Self { Complex { re: -self.re, im: -self.im } }
        fn add(self, z: Self) -> Self { Complex { re: self.re + z.re, im: self.im + z.im } }
        fn sub(self, z: Self) -> Self { Complex { re: self.re - z.re, im: self.im - z.im } }
        fn mul(self, z: Self) -> Self {
            Complex { re: self.re * z.re - self.im * z.im, im: self.re * z.im + self.im * z.re }
        }
        #[rules(holomorphic::div)]
        fn div(self, z: Self) -> Self { self / z }
        fn add(self, x: T) -> Self { Complex { re: self.re + x, im: self.im } }
        fn sub(self, x: T) -> Self { Complex { re: self.re - x, im: self.im } }
        fn mul(self, x: T) -> Self { Complex { re: self.re * x, im: self.im * x } }
        fn div(self, x: T) -> Self { Complex { re: self.re / x, im: self.im / x } }

        #[rules(holomorphic::powc)]
        fn powc(self, exponent: Self) -> Self { self.powc(exponent) }
        #[rules(holomorphic::powu)]
        fn powu(&self, exponent: u32) -> Self { self.powu(exponent) }
        fn powf(self, exponent: T) -> Self { self.powc(Complex { re: exponent, im: T::zero() }) }
        fn powi(self, exponent: i32) -> Self {
            let base = if exponent < 0 { self.inv() } else { self };
            base.powu(exponent.unsigned_abs())
        }

        fn sin(self) -> Self { Complex { re: self.re.sin() * self.im.cosh(), im: self.re.cos() * self.im.sinh() } }
        fn cos(self) -> Self { Complex { re: self.re.cos() * self.im.cosh(), im: -self.re.sin() * self.im.sinh() } }
        fn sinh(self) -> Self { Complex { re: self.re.sinh() * self.im.cos(), im: self.re.cosh() * self.im.sin() } }
        fn cosh(self) -> Self { Complex { re: self.re.cosh() * self.im.cos(), im: self.re.sinh() * self.im.sin() } }
    }
}

macro_rules! holomorphic_methods {
    ($($name:ident)*) => {
        rules! {
            impl<T: Real> Complex<T> {
                $(#[rules(holomorphic::$name)] fn $name(self) -> Self { self.$name() })*
            }
        }
    };
}

holomorphic_methods!(exp ln sqrt cbrt tan tanh asin acos atan asinh acosh atanh);
