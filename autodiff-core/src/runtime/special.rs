//! `libm`'s functions that are not methods of a float, and the functions that their slopes need.

use core::f64::consts::PI;

use num_traits::Float;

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

/// The derivative of `lgamma` of order `order + 1`.
#[inline]
pub fn polygamma<T: Real>(x: T, order: T) -> T {
    let (x, order) = (x.widened(), order.widened() as i32);
    // The distance to the nearest pole is exact.
    let (near, power) = (x - libm::round(x), order + 1);
    let factor = -(1..=order).map(|k| -f64::from(k)).product::<f64>();
    T::narrowed(match (order, x > 0.0) {
        (0, true) => positive_digamma(x),
        (0, false) => positive_digamma(1.0 - x) - PI / libm::tan(PI * near),
        (_, true) => factor * hurwitz_zeta(power, x),
        // The terms from the nearest pole onwards, and those between `x` and that pole.
        (_, false) => {
            let between = hurwitz_zeta(power, 1.0 - near) - hurwitz_zeta(power, 1.0 - x);
            factor * (hurwitz_zeta(power, near) + Float::powi(-1.0, power) * between)
        }
    })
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

/// `Σ (x + k)⁻ᵖ` over `k = 0, 1, ..`, for `x > -1`.
fn hurwitz_zeta(power: i32, x: f64) -> f64 {
    let (inverse, p) = (|shift: u8| 1.0 / (x + f64::from(shift)), f64::from(power));
    let a = inverse(SHIFT);
    let series = BERNOULLI.iter().enumerate().rev().fold(0.0, |series, (index, bernoulli)| {
        let k = (2 * index + 2) as f64;
        (series * a * a + bernoulli) * (p + k - 3.0) * (p + k - 2.0) / ((k - 1.0) * k)
    });
    let tail = Float::powi(a, power - 1) * ((1.0 + series * a * a) / (p - 1.0) + 0.5 * a);
    (0..SHIFT).rev().fold(tail, |sum, shift| sum + Float::powi(inverse(shift), power))
}
