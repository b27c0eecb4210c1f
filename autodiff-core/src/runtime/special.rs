//! `libm`'s functions that are not methods of a float, and the functions that their slopes need.

use core::f64::consts::PI;

use crate::Real;

/// Each calls the function of its argument's precision, so that the value is the one that the user's call gives.
macro_rules! from_libm {
    ($($name:ident($($param:ident),*) = $single:ident, $double:ident $(with $order:ident)?;)*) => {$(
        #[inline]
        pub fn $name<T: Real>($($param: T,)* $($order: T)?) -> T {
            T::narrowed(if size_of::<T>() == size_of::<f32>() {
                libm::$single($($order.widened() as i32,)? $($param.widened() as f32),*).into()
            } else {
                libm::$double($($order.widened() as i32,)? $($param.widened()),*)
            })
        }
    )*};
}

from_libm! {
    erf(x) = erff, erf;
    erfc(x) = erfcf, erfc;
    lgamma(x) = lgammaf, lgamma;
    tgamma(x) = tgammaf, tgamma;
    remainder(x, y) = remainderf, remainder;
    bessel_j(x) = jnf, jn with order;
    bessel_y(x) = ynf, yn with order;
}

/// The table of partials takes only floats.
#[inline(always)]
pub fn bessel_order<T: Real>(order: i32, _like: T) -> T {
    T::narrowed(order.into())
}

/// The slope of `lgamma`.
#[inline]
pub fn digamma<T: Real>(x: T) -> T {
    let x = x.widened();
    T::narrowed(if x > 0.0 { positive_digamma(x) } else { positive_digamma(1.0 - x) - PI / libm::tan(phase(x)) })
}

/// The slope of [`digamma`].
#[inline]
pub fn trigamma<T: Real>(x: T) -> T {
    let x = x.widened();
    let poles = || libm::pow(PI / libm::sin(phase(x)), 2.0);
    T::narrowed(if x > 0.0 { positive_trigamma(x) } else { poles() - positive_trigamma(1.0 - x) })
}

/// `πx` modulo `π`, with no loss near an integer.
fn phase(x: f64) -> f64 {
    PI * (x - libm::round(x))
}

/// The Bernoulli numbers `B₂, B₄, ..`. They give the asymptotic series to full precision from [`SHIFT`] on.
const BERNOULLI: [f64; 8] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0, -3617.0 / 510.0];

const SHIFT: u8 = 10;

/// `ψ(x) - ψ(zero)`, with `x - zero` as a factor of every term so that nothing cancels near that zero.
fn positive_digamma(x: f64) -> f64 {
    const ZERO: [f64; 2] = [1.461_632_144_968_362_2, 9.549_995_429_965_697e-17];
    if x == f64::INFINITY {
        return x;
    }
    let distance = (x - ZERO[0]) - ZERO[1];
    let gap = |shift: u8| distance / (ZERO[0] + f64::from(shift)) / (x + f64::from(shift));
    let [a, b] = [x, ZERO[0]].map(|at| 1.0 / (at + f64::from(SHIFT)));
    // The series in `a²`, and its divided difference between `a²` and `b²`.
    let (mut series, mut slope) = (0.0, 0.0);
    for (index, bernoulli) in BERNOULLI.iter().enumerate().rev() {
        series = series * a * a + bernoulli / (2 * index + 2) as f64;
        slope = slope * b * b + series;
    }
    libm::log1p(distance * b) + gap(SHIFT) * (0.5 + (a + b) * slope) + (0..SHIFT).rev().map(gap).sum::<f64>()
}

fn positive_trigamma(x: f64) -> f64 {
    let inverse = |shift: u8| 1.0 / (x + f64::from(shift));
    let a = inverse(SHIFT);
    let series = BERNOULLI.iter().rev().fold(0.0, |series, bernoulli| series * a * a + bernoulli);
    (0..SHIFT).rev().map(inverse).fold(a * (1.0 + a * (0.5 + a * series)), |sum, term| sum + term * term)
}
