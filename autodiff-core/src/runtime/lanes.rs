//! Several loop iterations at once, with the results that the scalar functions give, to rounding.

use core::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Rem, Sub, SubAssign};

use super::Wide;
use crate::Real;

#[derive(Clone, Copy)]
pub struct Lanes<T: Real>(pub(super) T::Wide);

#[derive(Clone, Copy)]
pub struct Mask<T: Real>(T::Wide);

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        impl<T: Real> $trait for $type<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Lanes: Add add, Sub sub, Mul mul, Div div);
operators!(Mask: BitAnd bitand, BitOr bitor);

impl<T: Real> Rem for Lanes<T> {
    type Output = Self;

    #[inline(always)]
    fn rem(self, other: Self) -> Self {
        Self::gather(|lane| self.lane(lane) % other.lane(lane))
    }
}

impl<T: Real> Neg for Lanes<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<T: Real> AddAssign for Lanes<T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Real> SubAssign for Lanes<T> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<T: Real> Not for Mask<T> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl<T: Real> Mask<T> {
    #[inline(always)]
    pub fn gather(mut lane: impl FnMut(usize) -> bool) -> Self {
        Lanes::gather(|index| if lane(index) { T::one() } else { T::zero() }).eq(Lanes::splat(T::one()))
    }

    #[inline(always)]
    pub fn select(self, yes: Lanes<T>, no: Lanes<T>) -> Lanes<T> {
        Lanes(self.0.select(yes.0, no.0))
    }
}

/// Moving between memory, scalars and lanes.
impl<T: Real> Lanes<T> {
    pub const WIDTH: usize = T::Wide::WIDTH;

    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self(T::Wide::splat(value))
    }

    #[inline(always)]
    pub fn gather(lane: impl FnMut(usize) -> T) -> Self {
        Self(T::Wide::from_fn(lane))
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> T {
        self.0.to_array().as_ref()[lane]
    }

    #[inline(always)]
    pub fn splat_mask(set: bool) -> Mask<T> {
        Mask::gather(|_| set)
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub fn append_to(self, values: &mut alloc::vec::Vec<T>) {
        values.extend_from_slice(self.0.to_array().as_ref());
    }

    /// The lanes moved up by `by`, with the last lanes of `previous` moved in. Adding this at one address replaces
    /// adding `self` at an overlapping one, which would stall the next load.
    #[inline(always)]
    pub fn shifted(self, previous: Self, by: usize) -> Self {
        Self::gather(|lane| if lane < by { previous.lane(Self::WIDTH + lane - by) } else { self.lane(lane - by) })
    }

    #[inline(always)]
    pub fn sum(self) -> T {
        self.reduce(T::add)
    }

    #[inline(always)]
    pub fn largest(self) -> T {
        self.reduce(T::max)
    }

    #[inline(always)]
    pub fn smallest(self) -> T {
        self.reduce(T::min)
    }

    #[inline(always)]
    fn reduce(self, combine: impl Fn(T, T) -> T) -> T {
        let mut lanes = self.0.to_array();
        let (lanes, mut half) = (lanes.as_mut(), Self::WIDTH / 2);
        while half > 0 {
            for lane in 0..half {
                lanes[lane] = combine(lanes[lane], lanes[lane + half]);
            }
            half /= 2;
        }
        lanes[0]
    }

    /// [`claim`](super::claim) for each lane in turn.
    #[inline(always)]
    pub fn claim(self, adjoint: &mut T, extremum: T) -> Self {
        if self.eq(Self::splat(extremum)).0.any() {
            Self::gather(|lane| super::claim(adjoint, self.lane(lane), extremum))
        } else {
            Self::splat(T::zero())
        }
    }
}

/// Comparisons.
#[allow(clippy::should_implement_trait)]
impl<T: Real> Lanes<T> {
    #[inline(always)]
    pub fn lt(self, other: Self) -> Mask<T> {
        Mask(self.0.simd_lt(other.0))
    }

    #[inline(always)]
    pub fn le(self, other: Self) -> Mask<T> {
        Mask(self.0.simd_le(other.0))
    }

    #[inline(always)]
    pub fn gt(self, other: Self) -> Mask<T> {
        other.lt(self)
    }

    #[inline(always)]
    pub fn ge(self, other: Self) -> Mask<T> {
        other.le(self)
    }

    #[inline(always)]
    pub fn eq(self, other: Self) -> Mask<T> {
        Mask(self.0.simd_eq(other.0))
    }

    #[inline(always)]
    pub fn ne(self, other: Self) -> Mask<T> {
        !self.eq(other)
    }
}

macro_rules! lane_by_lane {
    ($($name:ident($($argument:ident),*))*) => {$(
        #[inline(always)]
        pub fn $name(self, $($argument: Self),*) -> Self {
            Self::gather(|lane| self.lane(lane).$name($($argument.lane(lane)),*))
        }
    )*};
}

macro_rules! trusted_where {
    ($($name:ident($x:ident) $trusted:expr;)*) => {$(
        #[inline(always)]
        pub fn $name(self) -> Self {
            let $x = self;
            let (fast, trusted) = (Self(self.0.$name()), $trusted);
            if trusted.0.all() { fast } else { self.mend(fast, trusted, T::$name) }
        }
    )*};
}

/// Maths.
impl<T: Real> Lanes<T> {
    trusted_where! {
        exp(x) x.within(-T::Wide::EXP_LIMIT, T::Wide::EXP_LIMIT);
        exp_m1(x) x.within(-T::Wide::EXP_LIMIT, T::Wide::EXP_LIMIT);
        ln(x) x.within(T::min_positive_value(), T::max_value());
        ln_1p(x) x.within(T::narrowed(-0.999), T::narrowed(1e30));
        sin(x) x.within(-T::Wide::TRIG_LIMIT, T::Wide::TRIG_LIMIT);
        cos(x) x.within(-T::Wide::TRIG_LIMIT, T::Wide::TRIG_LIMIT);
        tanh(x) x.within(T::narrowed(-20.0), T::narrowed(20.0));
        atan(x) x.within(T::min_value(), T::max_value());
    }

    lane_by_lane! {
        exp2() log2() log10() log(base) cbrt() powf(exponent) hypot(other) tan() asin() acos() atan2(other)
        sinh() cosh() asinh() acosh() atanh() round() trunc() fract() signum() copysign(sign) mul_add(a, b)
        to_degrees() to_radians()
    }

    #[inline(always)]
    fn within(self, low: T, high: T) -> Mask<T> {
        self.ge(Self::splat(low)) & self.le(Self::splat(high))
    }

    /// Replaces the lanes of `fast` outside `trusted` by the scalar function's results.
    #[cold]
    #[inline(never)]
    fn mend(self, fast: Self, trusted: Mask<T>, scalar: fn(T) -> T) -> Self {
        let flags = trusted.select(Self::splat(T::one()), Self::splat(T::zero()));
        Self::gather(|lane| if flags.lane(lane) == T::one() { fast.lane(lane) } else { scalar(self.lane(lane)) })
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    pub fn floor(self) -> Self {
        Self(self.0.floor())
    }

    #[inline(always)]
    pub fn ceil(self) -> Self {
        Self(self.0.ceil())
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        Self::splat(T::one()) / self
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        (self.lt(other) | self.ne(self)).select(other, self)
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        (self.gt(other) | self.ne(self)).select(other, self)
    }

    /// The bounds are scalars, checked as the scalar function checks them.
    #[inline(always)]
    pub fn clamp(self, low: T, high: T) -> Self {
        assert!(low <= high, "min > max, or either was NaN. min = {low:?}, max = {high:?}");
        let (low, high) = (Self::splat(low), Self::splat(high));
        self.lt(low).select(low, self.gt(high).select(high, self))
    }

    #[inline(always)]
    pub fn powi(self, n: i32) -> Self {
        let (mut power, mut base, mut bits) = (Self::splat(T::one()), self, n.unsigned_abs());
        while bits != 0 {
            if bits & 1 == 1 {
                power = power * base;
            }
            base = base * base;
            bits >>= 1;
        }
        if n < 0 { power.recip() } else { power }
    }

    #[inline(always)]
    pub fn powi_slope(self, n: i32) -> Self {
        match n {
            0 | i32::MIN => Self::gather(|lane| super::powi_slope(self.lane(lane), n)),
            _ => Self::splat(T::narrowed(n.into())) * self.powi(n - 1),
        }
    }

    /// [`if_used`](super::if_used), with `self` as the adjoint.
    #[inline(always)]
    pub fn if_used(self, term: Self) -> Self {
        Self(term.0 & self.ne(Self::splat(T::zero())).0)
    }

    #[inline(always)]
    pub fn strong_mul(self, other: Self) -> Self {
        self.if_used(other.if_used(self * other))
    }
}
