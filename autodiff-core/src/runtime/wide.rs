//! The SIMD registers of this build, and the inputs on which `wide`'s maths can be trusted.

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

#[cfg(not(target_feature = "avx512f"))]
pub use wide::{f32x8 as WideF32, f64x4 as WideF64};
#[cfg(target_feature = "avx512f")]
pub use wide::{f32x16 as WideF32, f64x8 as WideF64};

/// Whether the target has SIMD registers. Without them, vector loops are dead code.
pub const SIMD: bool = cfg!(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"));

/// A register of `T`s. A mask has the same type, with all bits of a lane set or clear.
pub trait Wide<T>:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
{
    type Array: Copy + AsRef<[T]> + AsMut<[T]>;

    const WIDTH: usize;
    /// `exp` and `exp_m1` are accurate up to this magnitude.
    const EXP_LIMIT: T;
    /// `sin` and `cos` are accurate up to this magnitude.
    const TRIG_LIMIT: T;

    fn splat(value: T) -> Self;
    fn from_fn(lane: impl FnMut(usize) -> T) -> Self;
    fn from_array(lanes: Self::Array) -> Self;
    fn arrays(values: &[T]) -> &[Self::Array];
    fn arrays_mut(values: &mut [T]) -> &mut [Self::Array];
    fn to_array(self) -> Self::Array;

    fn simd_lt(self, other: Self) -> Self;
    fn simd_le(self, other: Self) -> Self;
    fn simd_eq(self, other: Self) -> Self;
    fn select(self, yes: Self, no: Self) -> Self;
    fn any(self) -> bool;
    fn all(self) -> bool;

    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn exp(self) -> Self;
    fn exp_m1(self) -> Self;
    fn ln(self) -> Self;
    fn ln_1p(self) -> Self;
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    fn tanh(self) -> Self;
    fn atan(self) -> Self;
}

macro_rules! forward_to_wide {
    ($($name:ident($($argument:ident),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self),*) -> $result {
            Self::$name(self, $($argument),*)
        }
    )*};
}

macro_rules! wide {
    ($wide:ident, $float:ty, $exp_limit:literal, $trig_limit:literal) => {
        impl Wide<$float> for $wide {
            type Array = [$float; size_of::<Self>() / size_of::<$float>()];

            const WIDTH: usize = size_of::<Self>() / size_of::<$float>();
            const EXP_LIMIT: $float = $exp_limit;
            const TRIG_LIMIT: $float = $trig_limit;

            #[inline(always)]
            fn splat(value: $float) -> Self {
                Self::splat(value)
            }

            #[inline(always)]
            fn from_fn(mut lane: impl FnMut(usize) -> $float) -> Self {
                let mut lanes = [0.0; Self::WIDTH];
                for (index, value) in lanes.iter_mut().enumerate() {
                    *value = lane(index);
                }
                Self::from_array(lanes)
            }

            #[inline(always)]
            fn from_array(lanes: Self::Array) -> Self {
                Self::from_array(lanes)
            }

            #[inline(always)]
            fn arrays(values: &[$float]) -> &[Self::Array] {
                values.as_chunks().0
            }

            #[inline(always)]
            fn arrays_mut(values: &mut [$float]) -> &mut [Self::Array] {
                values.as_chunks_mut().0
            }

            forward_to_wide! {
                to_array() -> Self::Array;
                simd_lt(other) -> Self;
                simd_le(other) -> Self;
                simd_eq(other) -> Self;
                select(yes, no) -> Self;
                any() -> bool;
                all() -> bool;
                abs() -> Self;
                sqrt() -> Self;
                floor() -> Self;
                ceil() -> Self;
                exp() -> Self;
                exp_m1() -> Self;
                ln() -> Self;
                ln_1p() -> Self;
                sin() -> Self;
                cos() -> Self;
                tanh() -> Self;
                atan() -> Self;
            }
        }
    };
}

wide!(WideF32, f32, 87.0, 1e2);
wide!(WideF64, f64, 700.0, 1e6);
