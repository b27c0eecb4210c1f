//! Tangents of floats, of constants and of references.

use core::ops::{Index, IndexMut};

use super::{Absent, Accumulate, Bare, ByReference, ByValue, Carrier, Differentiable, Infallible, Mismatch, NoTangent};
use super::{Present, Tangent};

macro_rules! float {
    ($($float:ty),*) => {$(
        impl Differentiable for $float {
            type Tangent = Self;
            type Passing = ByValue;
            const IS_SEALED: bool = true;

            #[inline]
            fn tangent_shape(&self) {}

            #[inline]
            fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
                visit((*self).into(), paired.map_or(0.0, |other| (*other).into()));
            }

            #[inline]
            fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
                *self = update((*self).into(), paired.map_or(0.0, |other| (*other).into())) as Self;
            }

            #[inline]
            fn tangent_mismatch(&self, _: &Self) -> Result<(), Mismatch> {
                Ok(())
            }

            #[inline]
            fn duplicated(&self) -> Self {
                *self
            }
        }

        impl Tangent for $float {
            type Shape = ();
            type Presence = Present;
            type Boxing = Bare;
            type Provenance = super::BuiltIn;

            #[inline]
            fn of_shape((): &(), fill: f32) -> Self {
                fill.into()
            }
        }

        impl Accumulate<Self> for $float {
            #[inline]
            fn accumulate(&mut self, other: &Self) {
                *self += other;
            }
        }

        impl Carrier for $float {}
        impl Infallible for $float {}
    )*};
}

float!(f32, f64);

macro_rules! constant {
    ($([$($generics:tt)*] $constant:ty),* $(,)?) => {$(
        impl<$($generics)*> $crate::Differentiable for $constant {
            type Tangent = $crate::NoTangent;
            type Passing = $crate::tangent::ByValue;
            const IS_SEALED: bool = true;

            #[inline]
            fn tangent_shape(&self) {}

            #[inline]
            fn each_number(&self, _: Option<&Self::Tangent>, _: &mut impl FnMut(f64, f64)) {}

            #[inline]
            fn update_numbers(&mut self, _: Option<&Self::Tangent>, _: &mut impl FnMut(f64, f64) -> f64) {}

            #[inline]
            fn tangent_mismatch(&self, _: &$crate::NoTangent) -> Result<(), $crate::tangent::Mismatch> {
                Ok(())
            }

            #[inline]
            fn duplicated(&self) -> Self {
                Clone::clone(self)
            }
        }
    )*};
}
pub(crate) use constant;

constant! {
    [] i8, [] i16, [] i32, [] i64, [] i128, [] isize, [] u8, [] u16, [] u32, [] u64, [] u128, [] usize,
    [] bool, [] char, [] (), [] &str, [] NoTangent, [] core::cmp::Ordering, [] core::ops::Range<usize>,
    [T: ?Sized] core::marker::PhantomData<T>,
}

#[cfg(feature = "alloc")]
constant!([] alloc::string::String);

impl Tangent for NoTangent {
    type Shape = ();
    type Presence = Absent;
    type Boxing = Bare;
    type Provenance = super::Floatless;

    #[inline]
    fn of_shape((): &(), _: f32) -> Self {
        Self
    }
}

impl Infallible for NoTangent {}

// Every element of a constant is a constant.
impl<I> Index<I> for NoTangent {
    type Output = Self;

    #[inline]
    fn index(&self, _: I) -> &Self {
        self
    }
}

impl<I> IndexMut<I> for NoTangent {
    #[inline]
    fn index_mut(&mut self, _: I) -> &mut Self {
        self
    }
}

// There is no impl for `&mut T`: a write through one that the macro did not see made would lose a derivative.
impl<T: Differentiable + ?Sized> Differentiable for &T {
    type Tangent = T::Tangent;
    type Passing = ByReference;
    const IS_SEALED: bool = T::IS_SEALED;

    #[inline]
    fn tangent_shape(&self) -> <T::Tangent as Tangent>::Shape {
        T::tangent_shape(self)
    }

    #[inline]
    fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
        T::each_number(self, paired, visit);
    }

    #[inline]
    fn update_numbers(&mut self, _: Option<&Self::Tangent>, _: &mut impl FnMut(f64, f64) -> f64) {}

    #[inline]
    fn tangent_mismatch(&self, tangent: &T::Tangent) -> Result<(), Mismatch> {
        T::tangent_mismatch(self, tangent)
    }

    #[inline]
    fn duplicated(&self) -> Self {
        self
    }
}
