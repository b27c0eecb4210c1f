//! The float methods on vectors. A lane's result never depends on the other lanes.

use core::f64::consts::{LOG2_E, SQRT_2};

use super::super::powi_slope;
use super::{Exponential, FMA, Lanes, Mask, Wide};
use crate::Real;

impl<T: Real> Lanes<T> {
    const EXPONENTIAL: Exponential<T> = T::Wide::EXPONENTIAL;

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::splat(T::narrowed(value))
    }

    /// `self + a * b`, in one instruction where the target has it.
    #[inline(always)]
    pub fn plus_product(self, a: Self, b: Self) -> Self {
        if FMA { Self(a.0.mul_add(b.0, self.0)) } else { self + a * b }
    }

    /// Rounds once on every target, as the scalar method does.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        if FMA {
            term.plus_product(self, factor)
        } else {
            Self::gather(|lane| self.lane(lane).mul_add(factor.lane(lane), term.lane(lane)))
        }
    }

    /// The integer `k` and the small `p` for which e^self = 2^k (1 + p).
    #[inline(always)]
    fn split_exponential(self) -> (Self, Self) {
        let Exponential { rounder, ln_2: [high, low], series, .. } = Self::EXPONENTIAL;
        let k = Self::splat(rounder).plus_product(self, Self::of(LOG2_E)) - Self::splat(rounder);
        let r = self.plus_product(k, Self::splat(-high)).plus_product(k, Self::splat(-low));
        (k, r.plus_product(r.polynomial(series), r * r))
    }

    /// Terms go in pairs, which halves the chain of operations that wait for each other.
    #[inline(always)]
    fn polynomial(self, coefficients: &[T]) -> Self {
        let (pairs, odd_one) = coefficients.as_chunks();
        let mut sum = odd_one.first().map(|highest| Self::splat(*highest));
        for [even, odd] in pairs.iter().rev() {
            let pair = Self::splat(*even).plus_product(self, Self::splat(*odd));
            sum = Some(if let Some(higher) = sum { pair.plus_product(higher, self * self) } else { pair });
        }
        sum.unwrap_or(Self::of(0.0))
    }

    /// 2 to the nearest integer power, which must give a normal number.
    #[inline(always)]
    fn power_of_two(self) -> Self {
        Self((self + Self::splat(Self::EXPONENTIAL.rounder)).0.into_exponent())
    }

    #[inline(always)]
    pub fn exp(self) -> Self {
        let Exponential { rounder, normal_within, saturated_beyond, .. } = Self::EXPONENTIAL;
        let (k, p) = self.split_exponential();
        let near_one = Self::of(1.0) + p;
        if self.abs().le(Self::splat(normal_within)).0.all() {
            return near_one * k.power_of_two();
        }
        // Two factors reach the subnormal numbers. Saturated lanes skip them, since underflowing is slow.
        let is_between = !self.abs().gt(Self::splat(saturated_beyond));
        let k = is_between.keep(k);
        let half = Self::splat(rounder).plus_product(k, Self::of(0.5)) - Self::splat(rounder);
        let saturated = self.gt(Self::of(0.0)).keep(Self::splat(T::infinity()));
        is_between.select(near_one * half.power_of_two() * (k - half).power_of_two(), saturated)
    }

    /// Right only where e^self is a normal number.
    #[inline(always)]
    fn normal_exp_m1(self) -> Self {
        let (k, p) = self.split_exponential();
        (k.power_of_two() - Self::of(1.0)).plus_product(k.power_of_two(), p)
    }

    #[inline(always)]
    pub fn exp_m1(self) -> Self {
        let trusted = self.abs().le(Self::splat(Self::EXPONENTIAL.normal_within));
        self.mended(self.normal_exp_m1().copysign(self), trusted, T::exp_m1)
    }

    /// It takes the exponential that its slope takes, so a loop that needs both works that out once.
    #[inline(always)]
    pub fn tanh(self) -> Self {
        let below_one = (Self::of(-2.0) * self.abs()).normal_exp_m1();
        self.abs().gt(Self::of(20.0)).select(Self::of(1.0), below_one / (below_one + Self::of(2.0))).copysign(self)
    }

    /// The `k` for which self / 2^k is nearest to one, and whether 2^-k is a normal number.
    #[inline(always)]
    fn nearest_exponent(self) -> (Self, Mask<T>) {
        let least = T::min_positive_value() * T::narrowed(4.0);
        (Self((self * Self::of(SQRT_2)).0.exponent()), self.within(least, least.recip()))
    }

    /// ln(2^k (1 + f)) for a small `f`, by ln(1 + f) = 2 atanh(f / (2 + f)).
    #[inline(always)]
    fn joined_logarithm(k: Self, f: Self) -> Self {
        let Exponential { ln_2: [high, low], atanh_series, .. } = Self::EXPONENTIAL;
        let s = f / (Self::of(2.0) + f);
        let excess = (-f).plus_product(s * s, (s * s).polynomial(atanh_series));
        ((k * Self::splat(low)).plus_product(s, excess) + f).plus_product(k, Self::splat(high))
    }

    #[inline(always)]
    pub fn ln(self) -> Self {
        let (k, trusted) = self.nearest_exponent();
        self.mended(Self::joined_logarithm(k, self * (-k).power_of_two() - Self::of(1.0)), trusted, T::ln)
    }

    #[inline(always)]
    pub fn ln_1p(self) -> Self {
        let (k, trusted) = (self + Self::of(1.0)).nearest_exponent();
        let scale = (-k).power_of_two();
        let fast = Self::joined_logarithm(k, (scale - Self::of(1.0)).plus_product(self, scale));
        self.mended(fast.copysign(self), trusted, T::ln_1p)
    }

    #[inline(always)]
    pub fn atan(self) -> Self {
        self.mended(Self(self.0.atan()), self.within(T::min_value(), T::max_value()), T::atan)
    }

    #[inline(always)]
    pub fn sin_cos(self) -> (Self, Self) {
        let ((sine, cosine), trusted) = (self.0.sin_cos(), self.abs().le(Self::splat(T::Wide::TRIG_LIMIT)));
        (self.mended(Self(sine), trusted, T::sin), self.mended(Self(cosine), trusted, T::cos))
    }

    #[inline(always)]
    fn within(self, low: T, high: T) -> Mask<T> {
        self.ge(Self::splat(low)) & self.le(Self::splat(high))
    }

    /// `fast`, with the scalar function's results in the lanes outside `trusted`.
    #[inline(always)]
    fn mended(self, fast: Self, trusted: Mask<T>, scalar: impl Fn(T) -> T) -> Self {
        // It is not given `fast`, so that an unused result costs only the test.
        #[cold]
        #[inline(never)]
        fn slowly<T: Real>(x: Lanes<T>, trusted: Mask<T>, scalar: impl Fn(T) -> T) -> Lanes<T> {
            Lanes::gather(|lane| if trusted.lane(lane) { T::zero() } else { scalar(x.lane(lane)) })
        }
        if trusted.0.all() { fast } else { trusted.select(fast, slowly(self, trusted, scalar)) }
    }

    #[inline(always)]
    pub fn signum(self) -> Self {
        self.eq(self).select(Self::of(1.0).copysign(self), self)
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        Self::of(1.0) / self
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
        let (mut power, mut base, mut bits) = (Self::of(1.0), self, n.unsigned_abs());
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
    pub fn powi_slope(self, n: i32, order: i32) -> Self {
        match (n, order) {
            (0 | i32::MIN, _) | (_, 2..) => Self::gather(|lane| powi_slope(self.lane(lane), n, order)),
            _ => Self::of(n.into()) * self.powi(n - 1),
        }
    }

    #[inline(always)]
    pub fn strong_mul(self, other: Self) -> Self {
        (self.ne(Self::of(0.0)) & other.ne(Self::of(0.0))).keep(self * other)
    }

    #[inline(always)]
    pub fn strong_div(self, divisor: Self) -> Self {
        (self.ne(Self::of(0.0)) & divisor.abs().ne(Self::splat(T::infinity()))).keep(self / divisor)
    }

    /// It rounds as [`Self::plus_product`] does, so that a lane's result does not depend on which of them runs.
    #[inline(always)]
    pub fn plus_strong_product(self, a: Self, b: Self) -> Self {
        (a.ne(Self::of(0.0)) & b.ne(Self::of(0.0))).select(self.plus_product(a, b), self)
    }
}
