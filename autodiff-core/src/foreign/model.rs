//! Giving the library's value the slopes of our formula, in the convention that `runtime/call.rs` describes.
//!
//! It is written by hand because a custom rule would keep copies of both.

#![allow(non_snake_case, non_camel_case_types, clippy::type_complexity, clippy::too_many_arguments)]

use core::marker::PhantomData;

use crate::__private::{Cheap, Direction, NotInWrt, Unread};
use crate::{Real, Tangent};

type Constant = (Unread, NotInWrt);
type Slot<'a, X> = (Unread, Option<&'a mut X>);

/// The constant `value`, which is differentiated as if it were `_model`.
#[inline(always)]
pub fn with_slopes_of<X>(value: X, _model: X) -> X {
    value
}

pub enum with_slopes_of {}

impl with_slopes_of {
    #[inline(always)]
    pub fn __forward<X: Tangent, Modes>(
        _: fn(X, X) -> X,
        _: Modes,
        value: X,
        _: X,
    ) -> (X, impl FnOnce(Constant, Slot<'_, X>, X) + use<X, Modes>, Cheap) {
        (value, |_: Constant, model: Slot<'_, X>, seed: X| pass(model, &seed), Cheap)
    }

    #[inline(always)]
    pub fn __jvp__add_differentiable_forward<X: Tangent, Pass>(
        _: fn(X, X) -> X,
        value: X,
        _: X,
        _: NotInWrt,
        dot: Direction<'_, X>,
        _: PhantomData<Pass>,
    ) -> (X, X) {
        with_tangent(value, dot)
    }

    #[inline(always)]
    pub fn __jvp__add_differentiable_hessian<X: Tangent, Pass, Modes>(
        _: Modes,
        _: fn(X, X) -> X,
        value: X,
        _: X,
        _: NotInWrt,
        dot: Direction<'_, X>,
        _: PhantomData<Pass>,
    ) -> (
        (X, X),
        impl FnOnce(Constant, Constant, Slot<'_, X>, Constant, Slot<'_, X>, Constant, (X, X)) + use<X, Pass, Modes>,
        Cheap,
    ) {
        let pullback = |_, _, model: Slot<'_, X>, _, dot: Slot<'_, X>, _, seeds: (X, X)| {
            pass(model, &seeds.0);
            pass(dot, &seeds.1);
        };
        (with_tangent(value, dot), pullback, Cheap)
    }
}

#[inline(always)]
fn pass<X: Tangent>((_, sum): Slot<'_, X>, seed: &X) {
    if let Some(sum) = sum {
        sum.accumulate(seed);
    }
}

#[inline(always)]
fn with_tangent<X: Tangent>(value: X, dot: Direction<'_, X>) -> (X, X) {
    let tangent = dot.0.map_or_else(|| value.zero_tangent(), X::clone);
    (value, tangent)
}

/// A power of two that brings `size` near enough to 1 to be squared safely. It is 1 for a size that is there already.
#[inline(always)]
pub fn gauge<T: Real>(size: T) -> T {
    const EXPONENT: u64 = 0x7ff << 52;
    if size >= T::epsilon() && size <= T::epsilon().recip() {
        return T::one();
    }
    let least = T::min_positive_value() / T::epsilon();
    T::narrowed(f64::from_bits(size.max(least).min(least.recip()).widened().to_bits() & EXPONENT)).recip()
}
