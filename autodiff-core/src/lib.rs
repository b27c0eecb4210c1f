//! Compile-time automatic differentiation of ordinary Rust.
//!
//! ```
//! use autodiff_core::differentiable;
//!
//! #[differentiable(reverse)]
//! fn rosenbrock(x: &[f64]) -> f64 {
//!     x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
//! }
//!
//! let (value, gradient) = rosenbrock::value_and_grad(&[0.0, 1.0]);
//! assert_eq!((value, gradient), (101.0, vec![-2.0, 200.0]));
//! ```
//!
//! The features are additive: `std` (the default), `alloc`, or neither. `glam`, `nalgebra`, `ndarray` and
//! `num-complex` make those crates' types differentiable.

#![no_std]
#![deny(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod array;
mod check;
#[allow(missing_docs)]
mod drivers;
#[cfg(any(feature = "glam", feature = "nalgebra", feature = "ndarray", feature = "num-complex"))]
mod foreign;
pub mod implicit;
#[allow(missing_docs)]
mod runtime;
pub mod special;
mod tangent;

/// What generated code calls, under the name `rt`.
#[doc(hidden)]
pub mod __private {
    pub use crate::drivers::*;
    pub use crate::runtime::*;

    /// The traits whose methods generated code calls.
    pub mod prelude {
        pub use super::tuple_fields::*;
        pub use super::{ConstantClone as _, Fallback as _, Nesting as _, Opened as _, OwnClone as _};
        #[cfg(any(feature = "glam", feature = "nalgebra", feature = "ndarray", feature = "num-complex"))]
        pub use crate::foreign::*;
        #[cfg(not(feature = "std"))]
        pub use num_traits::Float as _;
    }
}

pub use autodiff_macros::{Differentiable, differentiable};
pub use check::{WorstEntry, check_gradient};
pub use drivers::{Parameters, Workspace, WorkspaceFull};
pub use runtime::Real;
#[cfg(feature = "alloc")]
pub use tangent::ObjectTangent;
pub use tangent::{Differentiable, Jacobian, NoTangent, Tangent};

/// Returns `value`. Inside a `#[differentiable]` body the result is a constant: no derivative flows through it.
///
/// ```
/// use autodiff_core::{detach, differentiable};
///
/// #[differentiable(reverse)]
/// fn straight_through(x: f64) -> f64 {
///     x + detach(x.round() - x)
/// }
///
/// assert_eq!(straight_through::value_and_grad(1.25), (1.0, 1.0));
/// ```
#[inline(always)]
pub const fn detach<T>(value: T) -> T {
    value
}
