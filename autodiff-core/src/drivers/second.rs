//! Second derivatives, all from one reverse sweep over the linearized function.
//!
//! With the seed 1 on the result's tangent, the adjoint of the values is the Hessian times the direction, and the
//! adjoint of the direction is the gradient.

use core::borrow::Borrow;

use super::passes::unit;
use super::{FloatResult, float_count};
use crate::runtime::{Direction, Fusing, Memory, Rounding, Source, hollow, shape, strong_mul, zero};
use crate::tangent::Accumulate;
use crate::{Differentiable, Tangent};

/// What the sweep gives. Only the parts that were [wanted](Wanted) mean anything.
pub struct SecondOrder<Pair, G> {
    /// The result and its tangent.
    pub value: Pair,
    pub product: G,
    pub gradient: G,
}

impl<R, D, G> SecondOrder<(R, D), G> {
    /// What `value_and_grad` gives, and the tangent of that.
    #[inline(always)]
    pub fn with_tangent(self) -> ((R, G), (D, G)) {
        ((self.value.0, self.gradient), (self.value.1, self.product))
    }
}

pub trait Wanted {
    const GRADIENT: bool;
    /// The source for a function with fused loops, which need not add up a value that nobody wants.
    type Source<S: Source>: Source;

    #[inline(always)]
    fn memory<S: Source>(memory: Memory<'_, S>) -> Memory<'_, Self::Source<S>> {
        memory.with_source()
    }

    /// The zeros of one argument's product and gradient. A Hessian's passes start from the zero that folds away.
    #[inline(always)]
    fn sums<P: Rounding, T: Differentiable + ?Sized>(argument: &T) -> (T::Tangent, T::Tangent) {
        let product = if P::HAS_CONSTANT_SEEDS { zero(&shape(argument)) } else { argument.zero_tangent() };
        (product, if Self::GRADIENT { argument.zero_tangent() } else { hollow(&shape(argument)) })
    }

    #[inline(always)]
    fn gradient<D>(sum: &mut D) -> Option<&mut D> {
        Self::GRADIENT.then_some(sum)
    }
}

macro_rules! wanted {
    ($($name:ident: $gradient:literal, $source:ty;)*) => {$(
        pub enum $name {}

        impl Wanted for $name {
            const GRADIENT: bool = $gradient;
            type Source<S: Source> = $source;
        }
    )*};
}

wanted! {
    Product: false, Fusing<S, false>;
    Gradient: true, Fusing<S, false>;
    Everything: true, S;
}

/// The seed that picks out the tangent of a float result.
#[inline(always)]
pub fn on_tangent<T: FloatResult>() -> (T, T) {
    (T::seed(false), T::seed(true))
}

/// Adds a new gradient to a caller's adjoint, if that is wanted.
#[inline]
pub fn add_gradient<D: Accumulate<D> + ?Sized>(adjoint: Option<&mut D>, gradient: impl Borrow<D>) {
    adjoint.into_iter().for_each(|sum| sum.accumulate(gradient.borrow()));
}

impl<D: ?Sized> Direction<'_, D> {
    /// A copy of the tangent of `value`, which is zeros for a constant.
    #[inline]
    pub fn copied<T: Differentiable<Tangent: Accumulate<D>> + ?Sized>(self, value: &T) -> T::Tangent {
        let mut copy = zero(&shape(value));
        self.0.into_iter().for_each(|tangent| copy.accumulate(tangent));
        copy
    }
}

/// The `value` of a `jvp` with its tangent, given the tangents of its values and of its direction. That takes a sweep for
/// each float of the result.
#[inline]
pub fn jvp_of_jvp<R: Differentiable<Tangent = D>, D: Tangent, G: Tangent, Pair>(
    value: (R, D),
    (of_values, of_direction): (G, G),
    mut sweep: impl FnMut((D, D)) -> SecondOrder<Pair, G>,
) -> ((R, D), (D, D)) {
    let (mut first, mut second) = (value.1.zero_tangent(), value.1.zero_tangent());
    for row in 0..float_count(&first) {
        let SecondOrder { product, gradient, .. } = sweep((zero(&shape(&first)), unit(&first, row)));
        first.set_float(row, along(&of_values, &gradient));
        second.set_float(row, along(&of_values, &product) + along(&of_direction, &gradient));
    }
    (value, (first, second))
}

/// A gradient times a direction. Where either is zero, the other may be anything.
fn along<G: Tangent>(direction: &G, gradient: &G) -> f64 {
    let mut sum = 0.0;
    direction.each_number(Some(gradient), &mut |step, slope| sum += strong_mul(step, slope));
    sum
}
