//! `num_complex::Complex`, as a pair of reals. The gradient by `z` is `∂/∂re + i ∂/∂im`.
//!
//! `nalgebra`'s rotations of the plane need the type without its rules.

#[cfg(feature = "num-complex")]
mod holomorphic;
#[cfg(feature = "num-complex")]
mod rules;
#[cfg(feature = "num-complex")]
mod slopes;

use num_complex::Complex;

#[cfg(feature = "num-complex")]
pub use self::rules::*;
use crate::Real;

own_tangent!([T: Real] Complex<T> = Complex::default(), [T; 2] { re, im });

autodiff_macros::rules! {
    impl<T> Complex<T> {
        const re: T = self.re;
        const im: T = self.im;
    }
}
