//! Complex derivatives, written so that they neither overflow nor cancel, and the products that they go into.
//!
//! On a branch cut `num-complex` returns the value of whichever side its signed zeros lead to. A root here has the same
//! zeros, so the slope is of that side too.

use num_complex::Complex;

use crate::__private::{real, strong_mul};
use crate::foreign::model::{gauge, with_slopes_of};
use crate::{Real, detach, differentiable};

/// `a * b`, where a term with a zero factor is zero even against infinity or NaN.
#[inline]
pub fn strong_product<T: Real>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    Complex::new(strong_mul(a.re, b.re) - strong_mul(a.im, b.im), strong_mul(a.re, b.im) + strong_mul(a.im, b.re))
}

#[differentiable(reverse, crate = crate)]
#[inline]
pub fn times<T: Real>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    with_slopes_of(detach(strong_product(a, b)), a * b)
}

pub fn whole<T: Real>(number: u32) -> Complex<T> {
    Complex::new(real(number.into()), T::zero())
}

/// `inv` squares its operand, which halves the range. At 0 this is infinite along the real axis, as a float's is.
#[inline]
fn scaled_inverse<T: Real>(z: Complex<T>) -> Complex<T> {
    let factor = gauge(z.re.abs().max(z.im.abs()));
    if z == whole(0) { Complex::new(T::infinity(), T::nan()) } else { (z * factor).inv() * factor }
}

#[differentiable(reverse, crate = crate)]
#[inline]
pub fn reciprocal<T: Real>(z: Complex<T>) -> Complex<T> {
    with_slopes_of(detach(scaled_inverse(z)), whole::<T>(1) / z)
}

/// `powf` is the more accurate, where it will do.
#[differentiable(reverse, crate = crate)]
pub fn power<T: Real>(z: Complex<T>, exponent: Complex<T>) -> Complex<T> {
    let value = detach(if exponent.im == T::zero() { z.powf(exponent.re) } else { z.powc(exponent) });
    with_slopes_of(value, z.powc(exponent))
}

/// `iz`, with no product to turn an infinity into NaN.
#[differentiable(reverse, crate = crate)]
#[inline]
pub fn turned<T: Real>(z: Complex<T>) -> Complex<T> {
    Complex { re: -z.im, im: z.re }
}

#[differentiable(reverse, crate = crate)]
pub fn of_tanh<T: Real>(z: Complex<T>) -> Complex<T> {
    // Out here `cosh` is half an exponential, and may overflow.
    let secant: Complex<T> = if z.re.abs() > real::<T>(20.0) {
        (if z.re > T::zero() { -z } else { z }).exp() * real::<T>(2.0)
    } else {
        reciprocal(z.cosh())
    };
    secant * secant
}

fn is_huge<T: Real>(z: Complex<T>) -> bool {
    z.re.abs().max(z.im.abs()) > T::epsilon().recip()
}

/// On the real axis its imaginary part is `+0`, as in the library.
#[differentiable(reverse, crate = crate)]
#[inline]
fn one_minus_square<T: Real>(z: Complex<T>) -> Complex<T> {
    let (x, y): (T, T) = (z.re, z.im);
    whole::<T>(0) - Complex { re: (x - T::one()) * (x + T::one()) - y * y, im: (x + x) * y }
}

#[differentiable(reverse, crate = crate)]
pub fn of_atanh<T: Real>(z: Complex<T>) -> Complex<T> {
    if detach(is_huge(z)) { -reciprocal(z) * reciprocal(z) } else { reciprocal(one_minus_square(z)) }
}

#[differentiable(reverse, crate = crate)]
pub fn of_asin<T: Real>(z: Complex<T>) -> Complex<T> {
    if detach(is_huge(z)) {
        reciprocal(if z.im > T::zero() || (z.im == T::zero() && z.re < T::zero()) { -turned(z) } else { turned(z) })
    } else {
        reciprocal(one_minus_square(z).sqrt())
    }
}

/// The library is on the upper side of the cut for either zero.
#[differentiable(reverse, crate = crate)]
pub fn of_acosh<T: Real>(z: Complex<T>) -> Complex<T> {
    let slope: Complex<T> = turned(of_asin(z));
    if z.im > T::zero() || (z.im == T::zero() && z.re <= T::one()) { -slope } else { slope }
}
