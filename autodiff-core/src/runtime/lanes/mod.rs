//! Several loop iterations at once, with the results that the scalar functions give, to rounding.

mod chunks;
mod helpers;
mod maths;
mod records;
mod running;
mod sizes;
mod streams;
mod wide;

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

pub use self::chunks::{Chunk, Chunks, blocks_of, wrapping_add};
pub use self::helpers::*;
pub use self::sizes::Sizes;
pub use self::wide::*;
use crate::Real;

#[derive(Clone, Copy)]
pub struct Lanes<T: Real>(pub(super) T::Wide);

#[derive(Clone, Copy)]
pub struct Mask<T: Real>(T::Wide);

/// Methods that are the register's, under its name for them.
macro_rules! from_register {
    ($($visibility:vis fn $name:ident(self $(, $other:ident)?) -> $result:ident = $method:ident;)*) => {$(
        #[inline(always)]
        $visibility fn $name(self $(, $other: Self)?) -> $result<T> {
            $result(self.0.$method($($other.0)?))
        }
    )*};
}

macro_rules! operators {
    ($type:ident: $($trait:ident::$method:ident($($other:ident)?)),*) => {$(
        impl<T: Real> $trait for $type<T> {
            type Output = Self;

            from_register!(fn $method(self $(, $other)?) -> $type = $method;);
        }
    )*};
}

operators!(Lanes: Add::add(other), Sub::sub(other), Mul::mul(other), Div::div(other), Neg::neg());
operators!(Mask: BitAnd::bitand(other), BitOr::bitor(other), Not::not());

#[allow(clippy::should_implement_trait)]
impl<T: Real> Lanes<T> {
    from_register! {
        pub fn lt(self, other) -> Mask = simd_lt;
        pub fn le(self, other) -> Mask = simd_le;
        pub fn gt(self, other) -> Mask = simd_gt;
        pub fn ge(self, other) -> Mask = simd_ge;
        pub fn eq(self, other) -> Mask = simd_eq;
        pub fn ne(self, other) -> Mask = simd_ne;
        pub fn abs(self) -> Lanes = abs;
        pub fn copysign(self, sign) -> Lanes = copysign;
        pub fn sqrt(self) -> Lanes = sqrt;
        pub fn floor(self) -> Lanes = floor;
        pub fn ceil(self) -> Lanes = ceil;
    }
}

impl<T: Real> Mask<T> {
    #[inline(always)]
    pub fn gather(mut lane: impl FnMut(usize) -> bool) -> Self {
        Lanes::gather(|index| if lane(index) { T::one() } else { T::zero() }).eq(Lanes::splat(T::one()))
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> bool {
        self.0.to_bitmask() >> lane & 1 == 1
    }

    #[inline(always)]
    pub fn select(self, yes: Lanes<T>, no: Lanes<T>) -> Lanes<T> {
        Lanes(self.0.select(yes.0, no.0))
    }

    /// `lanes` where it is set, and zero elsewhere.
    #[inline(always)]
    pub fn keep(self, lanes: Lanes<T>) -> Lanes<T> {
        Lanes(self.0 & lanes.0)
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
        Self(T::Wide::from_array(T::Wide::each(lane)))
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> T {
        self.0.to_array().as_ref()[lane]
    }

    #[inline(always)]
    pub fn splat_mask(set: bool) -> Mask<T> {
        let clear = Mask(T::Wide::splat(T::zero()));
        if set { !clear } else { clear }
    }

    /// The lanes moved up by `by`, with the last lanes of `previous` moved in. Adding this at one address replaces
    /// adding `self` at an overlapping one, which would stall the next load.
    #[inline(always)]
    pub fn shifted(self, previous: Self, by: usize) -> Self {
        Self::gather(|lane| if lane < by { previous.lane(Self::WIDTH + lane - by) } else { self.lane(lane - by) })
    }

    /// The same for a loop that counts down, in which `previous` holds the lanes above.
    #[inline(always)]
    pub fn shifted_down(self, previous: Self, by: usize) -> Self {
        previous.shifted(self, Self::WIDTH - by)
    }

    #[inline(always)]
    pub fn sum(self) -> T {
        self.0.reduce_add()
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
