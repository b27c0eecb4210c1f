//! `nalgebra`'s matrices, decompositions and geometry.

mod determinant;
mod fields;
mod formulas;
mod layout;
mod norms;
mod rules;
mod solve;
mod types;

pub use self::fields::*;
pub use self::rules::*;
