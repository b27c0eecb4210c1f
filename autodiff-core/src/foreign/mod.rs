//! Other crates' types, each behind the feature of the crate's name.
//!
//! A value is its own tangent. A rule is the operation written out again in differentiable Rust, inside
//! `foreign_rules!`, which keeps only its derivatives. Generated code imports everything public here.

#![allow(missing_docs)]

#[macro_use]
mod adapters;

#[cfg(feature = "num-complex")]
mod complex;
#[cfg(feature = "glam")]
mod glam;

#[cfg(feature = "num-complex")]
pub use self::complex::*;
#[cfg(feature = "glam")]
pub use self::glam::*;
