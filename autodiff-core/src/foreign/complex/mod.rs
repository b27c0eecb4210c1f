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

accessors! {
    __Re d_re r_re re { [T] Complex<T> => T }
    __Im d_im r_im im { [T] Complex<T> => T }
}
