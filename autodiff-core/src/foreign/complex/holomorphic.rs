//! The custom rules of the functions that have a complex derivative. Second derivatives come from its formula.

use num_complex::Complex;

use super::slopes::*;
use crate::__private::real;
use crate::{Real, differentiable};

/// Makes a module of rules from each `name(operands; constant) { value } = tangent: slope, ..;`. `z: &` is borrowed.
macro_rules! holomorphic {
    ($($name:ident($($z:ident $(: $by:tt)?),+ $(; $n:ident)?) $value:block = $($dot:ident: $slope:expr),+;)*) => {$(
        pub mod $name {
            use super::*;

            #[inline]
            pub fn pull<T: Real>(
                $($z: $($by)? Complex<T>, $dot: &mut Complex<T>,)+
                $($n: u32,)?
                seed: Complex<T>,
            ) -> Complex<T> {
                $(*$dot = *$dot + strong_product(Complex::conj(&$slope), seed);)+
                $value
            }

            #[differentiable(reverse, crate = crate)]
            #[inline]
            pub fn push<T: Real>($($z: $($by)? Complex<T>, $dot: $($by)? Complex<T>,)+ $($n: u32)?) -> (Complex<T>, Complex<T>) {
                let mut tangent: Complex<T> = Complex::default();
                $(tangent = tangent + times($slope, $dot.clone());)+
                ($value, tangent)
            }
        }
    )*};
}

holomorphic! {
    div(a, b) { a / b } = d_a: reciprocal(b), d_b: -times(times(a, reciprocal(b)), reciprocal(b));
    powu(z: &; n) { z.powu(n) } = d_z: z.powu(n.saturating_sub(1)) * real::<T>(n.into());
    powc(z, w) { z.powc(w) } = d_z: times(w, power(z, w - T::one())), d_w: times(power(z, w), z.ln());

    exp(z) { z.exp() } = d_z: z.exp();
    ln(z) { z.ln() } = d_z: reciprocal(z);
    sqrt(z) { z.sqrt() } = d_z: reciprocal(z.sqrt()) * real::<T>(0.5);
    cbrt(z) { z.cbrt() } = d_z: reciprocal(z.cbrt().powu(2)) / real::<T>(3.0);

    tan(z) { z.tan() } = d_z: of_tanh(turned(z));
    tanh(z) { z.tanh() } = d_z: of_tanh(z);
    asin(z) { z.asin() } = d_z: of_asin(z);
    acos(z) { z.acos() } = d_z: -of_asin(z);
    atan(z) { z.atan() } = d_z: of_atanh(turned(z));
    asinh(z) { z.asinh() } = d_z: of_asin(turned(z));
    acosh(z) { z.acosh() } = d_z: of_acosh(z);
    atanh(z) { z.atanh() } = d_z: of_atanh(z);
}
