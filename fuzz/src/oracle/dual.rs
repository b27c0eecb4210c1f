//! The types and names that stand in for `f64`, `f32`, `num_traits::Float` and `detach` in a program's twin.

use std::cmp::Ordering;
use std::f64::consts::{LN_2, LN_10};
use std::{iter, ops};

use super::jet::{DOUBLE, Jet, Origin, Precision, SINGLE};

pub use self::Float as Num;

pub mod real {
    pub use super::Float as Real;
}

/// Apart from [`Float`], as in `num_traits`, so that `from` is ambiguous nowhere.
pub trait NumCast: Sized {
    fn from(value: f64) -> Option<Self>;
}

/// Compound assignment in the order of primitive floats: the right side first, with its temporaries kept to the end.
#[macro_export]
macro_rules! update {
    ($place:expr, $operator:tt, $value:expr) => {
        match $value {
            right_side => $place $operator right_side,
        }
    };
}

/// Evaluates an expression in the primitive type that `Self` stands for.
macro_rules! native {
    ($($name:ident = $dual:expr),* => $result:expr) => {
        if Self::IS_SINGLE {
            $(let $name = $dual.jet().exact as f32;)*
            f64::from($result)
        } else {
            $(let $name = $dual.jet().exact;)*
            $result
        }
    };
}

/// Each function with its first and second derivatives.
macro_rules! unary {
    ($($name:ident |$x:ident| $first:expr, $second:expr;)*) => {$(
        fn $name(self) -> Self {
            let $x = self.jet().value;
            Self::result(self.jet().chain([$x.$name(), $first, $second]), native!(x = self => x.$name()))
        }
    )*};
}

pub trait Float:
    Copy
    + NumCast
    + Into<f64>
    + PartialOrd
    + ops::Neg<Output = Self>
    + ops::Add<Output = Self>
    + ops::Sub<Output = Self>
    + ops::Mul<Output = Self>
    + ops::Div<Output = Self>
{
    const IS_SINGLE: bool;
    const PRECISION: Precision = if Self::IS_SINGLE { SINGLE } else { DOUBLE };

    fn new(jet: Jet) -> Self;
    fn jet(self) -> Jet;

    fn result(jet: Jet, exact: f64) -> Self {
        Self::new(jet.rounded(exact, &Self::PRECISION))
    }

    /// Marks a literal that is itself an operand of `max` or `min`.
    fn literal(self) -> Self {
        Self::new(Jet { origin: Origin::Literal, ..self.jet() })
    }

    fn zero() -> Self {
        Self::new(Jet::constant(0.0))
    }

    fn one() -> Self {
        Self::new(Jet::constant(1.0))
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
        exp2 |x| x.exp2() * LN_2, x.exp2() * LN_2 * LN_2;
        exp_m1 |x| x.exp(), x.exp();
        ln |x| x.recip(), -x.powi(-2);
        ln_1p |x| (1.0 + x).recip(), -(1.0 + x).powi(-2);
        log2 |x| (x * LN_2).recip(), -(x * x * LN_2).recip();
        log10 |x| (x * LN_10).recip(), -(x * x * LN_10).recip();
        sqrt |x| 0.5 / x.sqrt(), -0.25 / (x * x.sqrt());
        cbrt |x| x.cbrt() / (3.0 * x), -2.0 * x.cbrt() / (9.0 * x * x);
        recip |x| -x.powi(-2), 2.0 * x.powi(-3);
        abs |x| x.signum(), 0.0;
        signum |_x| 0.0, 0.0;
        floor |_x| 0.0, 0.0;
        round |_x| 0.0, 0.0;
        fract |_x| 1.0, 0.0;
    }

    fn powi(self, n: i32) -> Self {
        let x = self.jet().value;
        let term = |factor: i32, power| if factor == 0 { 0.0 } else { f64::from(factor) * x.powi(power) };
        let jet = self.jet().chain([x.powi(n), term(n, n - 1), term(n * (n - 1), n - 2)]);
        Self::result(jet, native!(x = self => x.powi(n)))
    }

    fn powf(self, exponent: Self) -> Self {
        Self::result((self.ln() * exponent).exp().jet(), native!(x = self, y = exponent => x.powf(y)))
    }

    fn hypot(self, other: Self) -> Self {
        let (a, b) = (self.jet().value, other.jet().value);
        let length = a.hypot(b);
        let (first, second) = ([a, b].map(|x| x / length), [b * b, -a * b, a * a].map(|x| x / length.powi(3)));
        let jet = Jet::chain_both(self.jet(), other.jet(), length, first, second);
        Self::result(if length == 0.0 { Jet::constant(0.0) } else { jet }, native!(a = self, b = other => a.hypot(b)))
    }

    /// For a positive `other`.
    fn atan2(self, other: Self) -> Self {
        Self::result((self / other).atan().jet(), native!(y = self, x = other => y.atan2(x)))
    }

    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self::result((self * factor + term).jet(), native!(a = self, b = factor, c = term => a.mul_add(b, c)))
    }

    fn copysign(self, sign: Self) -> Self {
        let (x, y) = (self.jet().value, sign.jet().value);
        let jet = self.jet().chain([x.copysign(y), x.signum() * y.signum(), 0.0]);
        Self::result(jet, native!(x = self, y = sign => x.copysign(y)))
    }

    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    fn max(self, other: Self) -> Self {
        Self::new(Jet::extremum(self.jet(), other.jet(), true, native!(a = self, b = other => a.max(b))))
    }

    fn min(self, other: Self) -> Self {
        Self::new(Jet::extremum(self.jet(), other.jet(), false, native!(a = self, b = other => a.min(b))))
    }

    fn clamp(self, low: Self, high: Self) -> Self {
        let x = self.jet().value;
        let bound = [(x < low.jet().value, low), (x > high.jet().value, high)].into_iter().find(|(beyond, _)| *beyond);
        let exact = native!(x = self, low = low, high = high => x.clamp(low, high));
        Self::new(Jet { exact, origin: Origin::Other, ..bound.map_or(self, |(_, bound)| bound).jet() })
    }

    fn total_cmp(&self, other: &Self) -> Ordering {
        self.jet().exact.total_cmp(&other.jet().exact)
    }
}

/// Stands in for `as`.
pub trait Cast: Sized {
    fn cast_f64(self) -> Double;

    fn cast_f32(self) -> Single {
        let jet = self.cast_f64().0;
        Single::result(jet, f64::from(jet.exact as f32))
    }

    fn cast_usize(self) -> usize {
        self.cast_f64().0.exact as usize
    }
}

impl Cast for usize {
    fn cast_f64(self) -> Double {
        Double::lit(self as f64)
    }
}

impl<T: Float> Cast for T {
    fn cast_f64(self) -> Double {
        Double(self.jet())
    }
}

pub trait Detach {
    fn detached(self) -> Self;
}

impl<T: Float> Detach for T {
    fn detached(self) -> Self {
        let Jet { exact, value, .. } = self.jet();
        Self::new(Jet { exact, ..Jet::constant(value) })
    }
}

impl<T: Float> Detach for Vec<T> {
    fn detached(self) -> Self {
        self.into_iter().map(T::detached).collect()
    }
}

pub fn detach<T: Detach>(value: T) -> T {
    value.detached()
}

/// Each operator with its first and second derivatives, as [`Jet::chain_both`] takes them.
macro_rules! binary {
    ($dual:ident: $($trait:ident $method:ident $assign_trait:ident $assign:ident
        |$a:ident, $b:ident| $first:expr, $second:expr $(, $then:ident)?;)*) => {$(
        impl ops::$trait for $dual {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0.value, other.0.value);
                let jet = Jet::chain_both(self.0, other.0, ops::$trait::$method($a, $b), $first, $second);
                Self::result(jet$(.$then($a))?, native!(a = self, b = other => ops::$trait::$method(a, b)))
            }
        }

        impl ops::$trait<&$dual> for $dual {
            type Output = Self;

            fn $method(self, other: &Self) -> Self {
                ops::$trait::$method(self, *other)
            }
        }

        impl ops::$trait<&$dual> for &$dual {
            type Output = $dual;

            fn $method(self, other: &$dual) -> $dual {
                ops::$trait::$method(*self, *other)
            }
        }

        impl ops::$assign_trait for $dual {
            fn $assign(&mut self, other: Self) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    )*};
}

macro_rules! dual {
    ($dual:ident, $primitive:ident) => {
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $dual(Jet);

        impl $dual {
            pub const NEG_INFINITY: Self = Self::lit($primitive::NEG_INFINITY);

            pub const fn lit(value: $primitive) -> Self {
                Self(Jet::constant(value as f64))
            }
        }

        impl Float for $dual {
            const IS_SINGLE: bool = size_of::<$primitive>() == 4;

            fn new(jet: Jet) -> Self {
                Self(jet)
            }

            fn jet(self) -> Jet {
                self.0
            }
        }

        impl NumCast for $dual {
            fn from(value: f64) -> Option<Self> {
                Some(Self::lit(value as $primitive))
            }
        }

        /// Programs detach only references to constants.
        impl Detach for &mut $dual {
            fn detached(self) -> Self {
                self
            }
        }

        impl From<$dual> for f64 {
            fn from(dual: $dual) -> Self {
                dual.0.exact
            }
        }

        impl PartialEq for $dual {
            fn eq(&self, other: &Self) -> bool {
                self.0.exact == other.0.exact
            }
        }

        impl PartialOrd for $dual {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.0.exact.partial_cmp(&other.0.exact)
            }
        }

        impl ops::Neg for $dual {
            type Output = Self;

            fn neg(self) -> Self {
                Self(Jet { exact: -self.0.exact, ..self.0.chain([-self.0.value, -1.0, 0.0]) })
            }
        }

        binary! { $dual:
            Add add AddAssign add_assign |a, b| [1.0, 1.0], [0.0; 3], with_either_zero;
            Sub sub SubAssign sub_assign |a, b| [1.0, -1.0], [0.0; 3], with_either_zero;
            Mul mul MulAssign mul_assign |a, b| [b, a], [0.0, 1.0, 0.0];
            Div div DivAssign div_assign |a, b| [1.0 / b, -a / (b * b)], [0.0, -1.0 / (b * b), 2.0 * a / (b * b * b)];
        }

        impl<T: std::borrow::Borrow<Self>> iter::Sum<T> for $dual {
            fn sum<I: Iterator<Item = T>>(items: I) -> Self {
                items.fold(Self::lit(-0.0), |sum, item| sum + *item.borrow())
            }
        }

        impl iter::Product for $dual {
            fn product<I: Iterator<Item = Self>>(items: I) -> Self {
                items.fold(Self::one(), |product, item| product * item)
            }
        }
    };
}

dual!(Double, f64);
dual!(Single, f32);
