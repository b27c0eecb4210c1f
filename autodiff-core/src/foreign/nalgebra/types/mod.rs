//! Tangents. A matrix's is an owned matrix, and a rotation's is the same numbers without the constraint.

mod geometry;
mod matrix;

pub use self::matrix::*;
use crate::Real;

/// `f32` or `f64`, as both crates name them.
pub trait Element: Real + nalgebra::RealField {}

impl<T: Real + nalgebra::RealField> Element for T {}

/// The rows and columns of the table of operators. A `Unit` has the kind of what it wraps.
pub mod kind {
    pub enum Matrix {}
    pub enum Point {}
    pub enum Translation {}
    pub enum Rotation {}
    pub enum Quaternion {}
    pub enum Complex {}
    pub struct Isometry<Rotation>(Rotation);
}
