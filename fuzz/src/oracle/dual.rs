//! A dual number that stands in for `f64`. It shares no code with the compiler under test.

use std::cell::Cell;
use std::cmp::Ordering;
use std::{iter, ops};

use super::random::Random;

#[derive(Clone, Copy, Debug, Default)]
pub struct Dual {
    pub value: f64,
    pub slope: f64,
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
    Dual { value, slope: 0.0 }
}

fn rounded(value: f64, slope: f64) -> Dual {
    OPERATIONS.set(OPERATIONS.get() + 1);
    if OPERATIONS.get() > MAX_OPERATIONS || value.abs() > MAX_MAGNITUDE || slope.abs() > MAX_MAGNITUDE {
        std::panic::resume_unwind(Box::new(OutOfRange));
    }
    let mut noise = NOISE.get();
    let value = value * (1.0 + noise.value * noise.random.signed());
    let slope = slope * (1.0 + noise.slope * noise.random.signed());
    NOISE.set(noise);
    Dual { value, slope }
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

macro_rules! unary {
    ($($name:ident |$x:ident| $slope:expr;)*) => {$(
        pub fn $name(self) -> Self {
            let $x = self.value;
            rounded($x.$name(), self.slope * $slope)
        }
    )*};
}

impl Dual {
    pub const NEG_INFINITY: Self = lit(f64::NEG_INFINITY);

    unary! {
        sin |x| x.cos();
        cos |x| -x.sin();
        tan |x| x.cos().powi(-2);
        asin |x| (1.0 - x * x).powf(-0.5);
        acos |x| -(1.0 - x * x).powf(-0.5);
        atan |x| (1.0 + x * x).recip();
        sinh |x| x.cosh();
        cosh |x| x.sinh();
        tanh |x| x.cosh().powi(-2);
        asinh |x| (1.0 + x * x).powf(-0.5);
        acosh |x| (x * x - 1.0).powf(-0.5);
        atanh |x| (1.0 - x * x).recip();
        exp |x| x.exp();
        exp2 |x| x.exp2() * 2f64.ln();
        exp_m1 |x| x.exp();
        ln |x| x.recip();
        ln_1p |x| (1.0 + x).recip();
        log2 |x| (x * 2f64.ln()).recip();
        log10 |x| (x * 10f64.ln()).recip();
        sqrt |x| 0.5 / x.sqrt();
        cbrt |x| x.cbrt() / (3.0 * x);
        recip |x| -x.powi(-2);
        abs |x| if x == 0.0 { 0.0 } else { x.signum() };
        floor |_x| 0.0;
        round |_x| 0.0;
        fract |_x| 1.0;
    }

    pub fn powi(self, n: i32) -> Self {
        let slope = if n == 0 { 0.0 } else { f64::from(n) * self.value.powi(n - 1) };
        rounded(self.value.powi(n), self.slope * slope)
    }

    pub fn powf(self, exponent: Self) -> Self {
        rounded(self.value.powf(exponent.value), (self.ln() * exponent).exp().slope)
    }

    pub fn hypot(self, other: Self) -> Self {
        let length = self.value.hypot(other.value);
        let along = self.value * self.slope + other.value * other.slope;
        rounded(length, if length == 0.0 { 0.0 } else { along / length })
    }

    pub fn atan2(self, other: Self) -> Self {
        rounded(self.value.atan2(other.value), (self / other).atan().slope)
    }

    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        rounded(self.value.mul_add(factor.value, term.value), (self * factor + term).slope)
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
        Self { value: -self.value, slope: -self.slope }
    }
}

macro_rules! binary {
    ($($trait:ident $method:ident $assign_trait:ident $assign:ident |$a:ident, $b:ident| $slope:expr;)*) => {$(
        impl ops::$trait for Dual {
            type Output = Dual;

            fn $method(self, $b: Dual) -> Dual {
                let $a = self;
                rounded(ops::$trait::$method($a.value, $b.value), $slope)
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
    Add add AddAssign add_assign |a, b| a.slope + b.slope;
    Sub sub SubAssign sub_assign |a, b| a.slope - b.slope;
    Mul mul MulAssign mul_assign |a, b| a.slope * b.value + a.value * b.slope;
    Div div DivAssign div_assign |a, b| (a.slope - a.value / b.value * b.slope) / b.value;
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
