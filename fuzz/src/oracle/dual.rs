//! A second-order dual number that stands in for `f64`. It shares no code with the compiler under test.

use std::cell::Cell;
use std::cmp::Ordering;
use std::{iter, ops};

use super::random::Random;

#[derive(Clone, Copy, Debug, Default)]
pub struct Dual {
    pub value: f64,
    pub slope: f64,
    /// The slope in a second direction.
    pub other_slope: f64,
    /// How fast `slope` changes in that direction.
    pub curvature: f64,
}

/// Relative errors added to every operation, to find out whether rounding could change the answer.
#[derive(Clone, Copy)]
pub struct Noise {
    pub value: f64,
    pub slope: f64,
    pub random: Random,
}

impl Noise {
    pub const NONE: Self = Self { value: 0.0, slope: 0.0, random: Random(0) };
}

/// The panic payload of a run that grew too large or too long to judge by.
pub struct OutOfRange;

const MAX_OPERATIONS: u32 = 200_000;
const MAX_MAGNITUDE: f64 = 1e7;

thread_local! {
    static NOISE: Cell<Noise> = const { Cell::new(Noise::NONE) };
    static OPERATIONS: Cell<u32> = const { Cell::new(0) };
}

pub fn start_run(noise: Noise) {
    NOISE.set(noise);
    OPERATIONS.set(0);
}

pub const fn lit(value: f64) -> Dual {
    Dual { value, slope: 0.0, other_slope: 0.0, curvature: 0.0 }
}

fn rounded(Dual { value, slope, other_slope, curvature }: Dual) -> Dual {
    OPERATIONS.set(OPERATIONS.get() + 1);
    if OPERATIONS.get() > MAX_OPERATIONS || value.abs() > MAX_MAGNITUDE || slope.abs() > MAX_MAGNITUDE {
        std::panic::resume_unwind(Box::new(OutOfRange));
    }
    let mut noise = NOISE.get();
    let value = value * (1.0 + noise.value * noise.random.signed());
    let [slope, other_slope, curvature] =
        [slope, other_slope, curvature].map(|part| part * (1.0 + noise.slope * noise.random.signed()));
    NOISE.set(noise);
    Dual { value, slope, other_slope, curvature }
}

/// Stands in for `as f64`.
pub trait Cast {
    fn cast(self) -> Dual;
}

impl Cast for usize {
    fn cast(self) -> Dual {
        lit(self as f64)
    }
}

/// Compound assignment in the order of primitive floats: the right side first.
#[macro_export]
macro_rules! update {
    ($place:expr, $operator:tt, $value:expr) => {{
        let value = $value;
        $place $operator value;
    }};
}

/// Each function with its first and second derivatives.
macro_rules! unary {
    ($($name:ident |$x:ident| $first:expr, $second:expr;)*) => {$(
        pub fn $name(self) -> Self {
            let $x = self.value;
            self.chain($x.$name(), $first, $second)
        }
    )*};
}

impl Dual {
    pub const NEG_INFINITY: Self = lit(f64::NEG_INFINITY);

    fn chain(self, value: f64, first: f64, second: f64) -> Self {
        let curvature = first * self.curvature + second * self.slope * self.other_slope;
        rounded(Self { value, slope: first * self.slope, other_slope: first * self.other_slope, curvature })
    }

    /// The same derivatives, with the value as the primitive operation rounds it.
    fn with_value(self, value: f64) -> Self {
        rounded(Self { value, ..self })
    }

    unary! {
        sin |x| x.cos(), -x.sin();
        cos |x| -x.sin(), -x.cos();
        tan |x| x.cos().powi(-2), 2.0 * x.tan() * x.cos().powi(-2);
        asin |x| (1.0 - x * x).powf(-0.5), x * (1.0 - x * x).powf(-1.5);
        acos |x| -(1.0 - x * x).powf(-0.5), -x * (1.0 - x * x).powf(-1.5);
        atan |x| (1.0 + x * x).recip(), -2.0 * x * (1.0 + x * x).powi(-2);
        sinh |x| x.cosh(), x.sinh();
        cosh |x| x.sinh(), x.cosh();
        tanh |x| x.cosh().powi(-2), -2.0 * x.tanh() * x.cosh().powi(-2);
        asinh |x| (1.0 + x * x).powf(-0.5), -x * (1.0 + x * x).powf(-1.5);
        acosh |x| (x * x - 1.0).powf(-0.5), -x * (x * x - 1.0).powf(-1.5);
        atanh |x| (1.0 - x * x).recip(), 2.0 * x * (1.0 - x * x).powi(-2);
        exp |x| x.exp(), x.exp();
        exp2 |x| x.exp2() * 2f64.ln(), x.exp2() * 2f64.ln().powi(2);
        exp_m1 |x| x.exp(), x.exp();
        ln |x| x.recip(), -x.powi(-2);
        ln_1p |x| (1.0 + x).recip(), -(1.0 + x).powi(-2);
        log2 |x| (x * 2f64.ln()).recip(), -(x * x * 2f64.ln()).recip();
        log10 |x| (x * 10f64.ln()).recip(), -(x * x * 10f64.ln()).recip();
        sqrt |x| 0.5 / x.sqrt(), -0.25 / (x * x.sqrt());
        cbrt |x| x.cbrt() / (3.0 * x), -2.0 * x.cbrt() / (9.0 * x * x);
        recip |x| -x.powi(-2), 2.0 * x.powi(-3);
        abs |x| if x == 0.0 { 0.0 } else { x.signum() }, 0.0;
        floor |_x| 0.0, 0.0;
        round |_x| 0.0, 0.0;
        fract |_x| 1.0, 0.0;
    }

    pub fn powi(self, n: i32) -> Self {
        let term = |factor: i32, power| if factor == 0 { 0.0 } else { f64::from(factor) * self.value.powi(power) };
        self.chain(self.value.powi(n), term(n, n - 1), term(n * (n - 1), n - 2))
    }

    pub fn powf(self, exponent: Self) -> Self {
        (self.ln() * exponent).exp().with_value(self.value.powf(exponent.value))
    }

    pub fn hypot(self, other: Self) -> Self {
        let length = self.value.hypot(other.value);
        if length == 0.0 { lit(length) } else { (self * self + other * other).sqrt().with_value(length) }
    }

    pub fn atan2(self, other: Self) -> Self {
        (self / other).atan().with_value(self.value.atan2(other.value))
    }

    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        (self * factor + term).with_value(self.value.mul_add(factor.value, term.value))
    }

    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    pub fn max(self, other: Self) -> Self {
        if self >= other || other.value.is_nan() { self } else { other }
    }

    pub fn min(self, other: Self) -> Self {
        if self <= other || other.value.is_nan() { self } else { other }
    }

    pub fn clamp(self, low: Self, high: Self) -> Self {
        if self < low { low } else { self.min(high) }
    }

    pub fn total_cmp(&self, other: &Self) -> Ordering {
        self.value.total_cmp(&other.value)
    }
}

impl PartialEq for Dual {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialOrd for Dual {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

impl ops::Neg for Dual {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, slope: -self.slope, other_slope: -self.other_slope, curvature: -self.curvature }
    }
}

/// Each operator with its derivatives by `a` and by `b`, by both, and by `b` twice.
macro_rules! binary {
    ($($trait:ident $method:ident $assign_trait:ident $assign:ident |$a:ident, $b:ident| $partials:expr;)*) => {$(
        impl ops::$trait for Dual {
            type Output = Dual;

            fn $method(self, other: Dual) -> Dual {
                let ($a, $b) = (self.value, other.value);
                let [by_a, by_b, by_both, by_b_twice] = $partials;
                let linear = |part: fn(&Dual) -> f64| by_a * part(&self) + by_b * part(&other);
                let curvature = linear(|x| x.curvature)
                    + by_both * (self.slope * other.other_slope + self.other_slope * other.slope)
                    + by_b_twice * other.slope * other.other_slope;
                let (slope, other_slope) = (linear(|x| x.slope), linear(|x| x.other_slope));
                rounded(Dual { value: ops::$trait::$method($a, $b), slope, other_slope, curvature })
            }
        }

        impl ops::$trait<&Dual> for Dual {
            type Output = Dual;

            fn $method(self, other: &Dual) -> Dual {
                ops::$trait::$method(self, *other)
            }
        }

        impl ops::$trait<&Dual> for &Dual {
            type Output = Dual;

            fn $method(self, other: &Dual) -> Dual {
                ops::$trait::$method(*self, *other)
            }
        }

        impl ops::$assign_trait for Dual {
            fn $assign(&mut self, other: Dual) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    )*};
}

binary! {
    Add add AddAssign add_assign |a, b| [1.0, 1.0, 0.0, 0.0];
    Sub sub SubAssign sub_assign |a, b| [1.0, -1.0, 0.0, 0.0];
    Mul mul MulAssign mul_assign |a, b| [b, a, 1.0, 0.0];
    Div div DivAssign div_assign |a, b| [1.0 / b, -a / (b * b), -1.0 / (b * b), 2.0 * a / (b * b * b)];
}

impl<T: std::borrow::Borrow<Dual>> iter::Sum<T> for Dual {
    fn sum<I: Iterator<Item = T>>(items: I) -> Self {
        items.fold(lit(-0.0), |sum, item| sum + *item.borrow())
    }
}

impl iter::Product for Dual {
    fn product<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(lit(1.0), |product, item| product * item)
    }
}
