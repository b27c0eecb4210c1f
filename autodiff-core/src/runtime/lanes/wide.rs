//! The SIMD registers of this build, and the constants of the maths on them.

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

// Short of AVX-512 a vector is two registers, which gives the processor two chains of operations to overlap.
#[cfg(not(target_feature = "avx2"))]
pub use wide::{f32x4 as HalfF32, f32x8 as WideF32, f64x2 as HalfF64, f64x4 as WideF64};
#[cfg(target_feature = "avx2")]
pub use wide::{f32x8 as HalfF32, f32x16 as WideF32, f64x4 as HalfF64, f64x8 as WideF64};

/// Whether the target has SIMD registers. Without them, vector loops are dead code.
pub const SIMD: bool = cfg!(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"));

/// Whether a vector `mul_add` is one instruction, which rounds once.
pub const FMA: bool = cfg!(any(target_feature = "fma", all(target_arch = "aarch64", target_feature = "neon")));

/// What `exp` and `ln` need to know of a float type.
pub struct Exponential<T: 'static> {
    /// Adding this rounds to an integer, and leaves it in the lowest bits with the exponent's bias added.
    pub rounder: T,
    /// ln 2 in two parts, the first so short that its multiples are exact.
    pub ln_2: [T; 2],
    /// The polynomial that meets (e^r - 1 - r) / r² at the Chebyshev nodes of ±ln 2 / 2, lowest power first.
    pub series: &'static [T],
    /// The same for (2 atanh(s) / s - 2) / s² as a function of s², up to s = 3 - √8.
    pub atanh_series: &'static [T],
    /// Up to this magnitude e^x is a normal number.
    pub normal_within: T,
    /// Beyond this magnitude e^x is zero or infinite.
    pub saturated_beyond: T,
}

const EXPONENTIAL_F32: Exponential<f32> = Exponential {
    rounder: (3 << 22) as f32 + 127.0,
    ln_2: [0.691_406_25, 0.001_740_930_6],
    series: &[0.5, 0.166_665_78, 0.041_666_556, 0.008_363_179, 0.001_392_618_4],
    atanh_series: &[0.666_666_87, 0.399_887_7, 0.295_804],
    normal_within: 87.0,
    saturated_beyond: 104.0,
};

const EXPONENTIAL_F64: Exponential<f64> = Exponential {
    rounder: (3_u64 << 51) as f64 + 1023.0,
    ln_2: [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10],
    series: &[
        0.500_000_000_000_000_1,
        0.166_666_666_666_666_69,
        0.041_666_666_666_624_13,
        0.008_333_333_333_330_062,
        0.001_388_888_891_721_371_7,
        0.000_198_412_698_630_536_18,
        2.480_152_129_595_437_6e-5,
        2.755_726_845_999_706_4e-6,
        2.762_008_844_540_974_6e-7,
        2.510_038_549_551_032e-8,
    ],
    atanh_series: &[
        0.666_666_666_666_667,
        0.399_999_999_998_992_4,
        0.285_714_286_260_958_9,
        0.222_222_111_151_441_6,
        0.181_828_905_566_956_02,
        0.153_316_740_301_678_6,
        0.146_170_375_487_916_5,
    ],
    normal_within: 708.0,
    saturated_beyond: 746.0,
};

/// A register of `T`s. A mask has the same type, with all bits of a lane set or clear.
pub trait Wide<T: Copy + 'static>:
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
    /// An `R` for each lane.
    type Each<R: Copy>: Copy + AsRef<[R]> + AsMut<[R]>;

    const WIDTH: usize = size_of::<Self>() / size_of::<T>();
    const EXPONENTIAL: Exponential<T>;
    /// `sin` and `cos` are accurate up to this magnitude.
    const TRIG_LIMIT: T;

    fn splat(value: T) -> Self;
    fn each<R: Copy>(lane: impl FnMut(usize) -> R) -> Self::Each<R>;
    fn from_array(lanes: Self::Each<T>) -> Self;
    fn arrays(values: &[T]) -> &[Self::Each<T>];
    fn arrays_mut(values: &mut [T]) -> &mut [Self::Each<T>];
    fn to_array(self) -> Self::Each<T>;

    fn simd_lt(self, other: Self) -> Self;
    fn simd_le(self, other: Self) -> Self;
    fn simd_gt(self, other: Self) -> Self;
    fn simd_ge(self, other: Self) -> Self;
    fn simd_eq(self, other: Self) -> Self;
    fn simd_ne(self, other: Self) -> Self;
    fn select(self, yes: Self, no: Self) -> Self;
    fn any(self) -> bool;
    fn all(self) -> bool;
    fn to_bitmask(self) -> u32;
    fn reduce_add(self) -> T;
    /// Never wrong where it has a NaN, or only finite lanes.
    fn may_have_nan(self) -> bool;

    fn abs(self) -> Self;
    /// Given a NaN, these may give either operand.
    fn fast_min(self, other: Self) -> Self;
    fn fast_max(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sin_cos(self) -> (Self, Self);
    fn atan(self) -> Self;

    /// Moves the lowest bits of each lane into its exponent.
    fn into_exponent(self) -> Self;
    /// The integer below the binary logarithm of a positive normal number.
    fn exponent(self) -> Self;
}

macro_rules! forward_to_wide {
    ($($result:ty: $($name:ident($($argument:ident),*))*;)*) => {$($(
        #[inline(always)]
        fn $name(self, $($argument: Self),*) -> $result {
            Self::$name(self, $($argument),*)
        }
    )*)*};
}

macro_rules! wide {
    ($wide:ident, $half:ident, $float:ty, $exponential:ident, $trig_limit:literal) => {
        impl Wide<$float> for $wide {
            type Each<R: Copy> = [R; size_of::<Self>() / size_of::<$float>()];

            const EXPONENTIAL: Exponential<$float> = $exponential;
            const TRIG_LIMIT: $float = $trig_limit;

            #[inline(always)]
            fn splat(value: $float) -> Self {
                Self::splat(value)
            }

            #[inline(always)]
            fn from_array(lanes: Self::Each<$float>) -> Self {
                Self::from_array(lanes)
            }

            #[inline(always)]
            fn arrays(values: &[$float]) -> &[Self::Each<$float>] {
                values.as_chunks().0
            }

            #[inline(always)]
            fn arrays_mut(values: &mut [$float]) -> &mut [Self::Each<$float>] {
                values.as_chunks_mut().0
            }

            #[inline(always)]
            fn each<R: Copy>(mut lane: impl FnMut(usize) -> R) -> Self::Each<R> {
                // `array::from_fn` is not always inlined, and then its lanes go through memory one at a time.
                let mut lanes = [lane(0); Self::WIDTH];
                for (index, value) in lanes.iter_mut().enumerate().skip(1) {
                    *value = lane(index);
                }
                lanes
            }

            #[inline(always)]
            fn into_exponent(self) -> Self {
                Self::from_bits(self.to_bits() << (<$float>::MANTISSA_DIGITS - 1))
            }

            #[inline(always)]
            fn exponent(self) -> Self {
                const DIGITS: u32 = <$float>::MANTISSA_DIGITS - 1;
                let whole = Self::splat((1_u64 << DIGITS) as $float);
                let bias = Self::splat((<$float>::MAX_EXP - 1) as $float);
                (Self::from_bits(self.to_bits() >> DIGITS) | whole) - (whole + bias)
            }

            #[inline(always)]
            fn may_have_nan(self) -> bool {
                if cfg!(target_feature = "avx512f") {
                    return self.is_nan().any();
                }
                let lanes = self.to_array();
                let halves = lanes.as_chunks().0;
                ($half::from_array(halves[0]) + $half::from_array(halves[1])).is_nan().any()
            }

            forward_to_wide! {
                Self: simd_lt(other) simd_le(other) simd_gt(other) simd_ge(other) simd_eq(other) simd_ne(other);
                Self: select(yes, no) fast_min(other) fast_max(other) copysign(sign) mul_add(factor, term);
                Self: abs() sqrt() floor() ceil() atan();
                (Self, Self): sin_cos();
                Self::Each<$float>: to_array();
                $float: reduce_add();
                bool: any() all();
                u32: to_bitmask();
            }
        }
    };
}

wide!(WideF32, HalfF32, f32, EXPONENTIAL_F32, 1e2);
wide!(WideF64, HalfF64, f64, EXPONENTIAL_F64, 1e6);
