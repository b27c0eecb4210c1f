//! Functions whose obvious formulas overflow or cancel. They have derivatives in every mode.
//!
//! `libm`'s functions need nothing from here: call them by path, as in `libm::erf(x)`.
//!
//! ```
//! use autodiff_core::special::{logsumexp, sigmoid, softplus};
//!
//! assert_eq!(logsumexp::grad(&[1000.0, 1000.0]), [0.5, 0.5]);
//! assert_eq!(softplus::value_and_grad(1000.0), (1000.0, 1.0));
//! assert_eq!(sigmoid::value_and_grad(0.0), (0.5, 0.25));
//! ```

use num_traits::Float;

use crate::{detach, differentiable};

/// `1 / (1 + exp(-x))`
#[differentiable(hessian, crate = crate)]
#[inline]
pub fn sigmoid<T: Float>(x: T) -> T {
    let is_negative = x < T::zero();
    let decay = (if is_negative { x } else { -x }).exp();
    (if is_negative { decay } else { T::one() }) / (T::one() + decay)
}

/// `ln(1 + exp(x))`
#[differentiable(hessian, crate = crate)]
#[inline]
pub fn softplus<T: Float>(x: T) -> T {
    let is_negative = x < T::zero();
    (if is_negative { T::zero() } else { x }) + (if is_negative { x } else { -x }).exp().ln_1p()
}

/// `ln(Σ exp(xᵢ))`, which is `-∞` for no terms. Where it is infinite, its gradient has NaN in it.
///
/// Like any function of a slice, it has second derivatives only with the `alloc` feature.
#[cfg_attr(feature = "alloc", differentiable(hessian, crate = crate))]
#[cfg_attr(not(feature = "alloc"), differentiable(reverse, forward, crate = crate))]
#[inline]
pub fn logsumexp<T: Float>(terms: &[T]) -> T {
    let largest: T = detach(terms.iter().copied().fold(T::neg_infinity(), T::max));
    let shift = if largest.is_finite() { largest } else { T::zero() };
    let mut sum = T::zero();
    for &term in terms {
        sum = sum + (term - shift).exp();
    }
    shift + sum.ln()
}
