//! The floats that carry derivatives.

use core::ops::{AddAssign, SubAssign};

use num_traits::Float;

use crate::runtime::{Bare, Beside, BuiltIn, ByValue, Converted, Fold, Infallible, Number, Present, Scalar, Wide};
use crate::{Differentiable, NoTangent, Tangent};

/// `f32` or `f64`. The functions generated for a `T: num_traits::Float` add this bound.
pub trait Real:
    Float
    + AddAssign
    + SubAssign
    + Default
    + Differentiable<Tangent = Self, Passing = ByValue>
    + Tangent<Shape = (), Presence = Present, Boxing = Bare, Provenance = BuiltIn>
    + Scalar<Value = Self>
    + Converted<Self>
    + Converted<f32>
    + Converted<f64>
    + Converted<NoTangent>
    + Beside<Self>
    + for<'a> Beside<&'a Self>
    + Fold
    + Infallible
    + Number<Owned = Self>
    + 'static
{
    #[doc(hidden)]
    type Wide: Wide<Self>;

    #[doc(hidden)]
    fn narrowed(value: f64) -> Self;

    #[doc(hidden)]
    fn widened(self) -> f64;
}

macro_rules! real {
    ($float:ty, $wide:ident) => {
        impl Real for $float {
            type Wide = crate::runtime::$wide;

            #[inline(always)]
            fn narrowed(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn widened(self) -> f64 {
                self.into()
            }
        }
    };
}

real!(f32, WideF32);
real!(f64, WideF64);
