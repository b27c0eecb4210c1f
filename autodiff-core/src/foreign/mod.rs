//! Other crates' types, each behind the feature of the crate's name.
//!
//! `rules!` takes `impl` blocks as the crate might have written them, and keeps only derivatives: the value is always the
//! library's. So is that of another rule which a formula calls, even where it overflows. A method of a small type is written
//! out again in differentiable Rust. One of a matrix or an array names a [`kernel`].
//!
//! Generated code imports everything public here, so that is only traits whose names start with `__`.

#![allow(missing_docs)]

/// Says that these types' `floor`, `round` and the like work on each number as a float's do.
#[cfg(any(feature = "glam", feature = "ndarray"))]
macro_rules! steps {
    ($([$($generics:tt)*] $ty:ty),*) => {$(impl<$($generics)*> crate::__private::resolve::Steps for $ty {})*};
}

#[cfg(any(feature = "glam", feature = "nalgebra", feature = "num-complex"))]
#[macro_use]
mod adapters;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
#[cfg_attr(not(all(feature = "nalgebra", feature = "ndarray")), allow(dead_code, unused_macros))]
#[macro_use]
mod kernel;

#[cfg(any(feature = "nalgebra", feature = "num-complex"))]
mod complex;
#[cfg(feature = "glam")]
mod glam;
#[cfg(any(feature = "glam", feature = "num-complex"))]
mod model;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;

#[cfg(any(feature = "nalgebra", feature = "num-complex"))]
pub use self::complex::*;
#[cfg(feature = "glam")]
pub use self::glam::*;
#[cfg(feature = "nalgebra")]
pub use self::nalgebra::*;
#[cfg(feature = "ndarray")]
pub use self::ndarray::*;
