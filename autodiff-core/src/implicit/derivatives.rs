//! The derivatives of a fixed point `x = step(x)`, in the convention that `runtime/call.rs` describes.
//!
//! With `J` the Jacobian of `step` by `x`, they need `(1 - J)⁻¹ = 1 + J + J² + ..`. A closure's pullback also adds to the
//! gradients of what it captures, so calling it on each term of that series is all that reverse mode has to do.

#![allow(non_snake_case, non_camel_case_types, clippy::type_complexity, clippy::too_many_arguments)]

use core::marker::PhantomData;

use super::iteration::settle;
use crate::__private::{NotInWrt, Pure, Unread, spoil};
use crate::{Parameters, Tangent};

/// The step is `keep * x + scale * closure(x)`.
#[derive(Clone, Copy)]
pub struct Scheme {
    keep: f64,
    scale: f64,
    max_steps: usize,
}

impl Scheme {
    /// A good guess takes fewer steps than a derivative, which starts from zero.
    const EXTRA_STEPS: usize = 10_000;

    pub fn of_fixed_point(max_steps: usize) -> Self {
        Self { keep: 0.0, scale: 1.0, max_steps: max_steps.saturating_add(Self::EXTRA_STEPS) }
    }

    /// Newton's step. An error in `slope` changes only how fast the derivatives converge.
    pub fn of_root(slope: f64) -> Self {
        Self { keep: 1.0, scale: -1.0 / slope, max_steps: Self::EXTRA_STEPS }
    }

    fn tangent<X: Tangent>(self, solution: &X, closure: &Linearized<'_, X>) -> X {
        let step = |tangent: X| {
            let (_, mut next) = closure(solution.clone(), &tangent);
            next.scale_by(self.scale);
            next.add_scaled(self.keep, &tangent);
            next
        };
        settle(solution.zero_tangent(), self.max_steps, step).unwrap_or_else(|| nan(solution))
    }

    /// `closure(seed, sum)` is its pullback, which adds to `sum`.
    fn pull<X: Tangent>(self, seed: X, mut closure: impl FnMut(X, &mut X)) {
        let mut term = seed;
        let sum = settle(term.zero_tangent(), self.max_steps, |mut sum| {
            sum.add_scaled(1.0, &term);
            let mut scaled = term.clone();
            scaled.scale_by(self.scale);
            term.scale_by(self.keep);
            closure(scaled, &mut term);
            sum
        });
        if sum.is_none() {
            closure(nan(&term), &mut term);
        }
    }
}

type Constant = (Unread, NotInWrt);
type Slot<'a, Gradient> = (Unread, Option<&'a mut Gradient>);
type Pullback<'a, X> = dyn FnMut((X, Option<&mut X>), X) + 'a;
type Linearized<'a, X> = dyn Fn(X, &X) -> (X, X) + 'a;
type LinearizedPullback<'a, X> = dyn FnMut((X, Option<&mut X>), (&X, Option<&mut X>), (X, X)) + 'a;

/// `solution`, which is a fixed point of the scheme's step.
pub fn solved<X>(solution: X, _: Scheme, _closure: impl Fn(X) -> X) -> X {
    solution
}

pub enum solved {}

impl solved {
    pub fn __forward<X: Tangent, Modes>(
        (): (),
        _: Modes,
        solution: X,
        scheme: Scheme,
        _: &dyn Fn(X) -> X,
    ) -> (X, impl for<'a> FnOnce(Constant, Constant, Slot<'a, Pullback<'a, X>>, X) + use<X, Modes>, Pure) {
        (
            solution.clone(),
            move |_: Constant, _: Constant, (_, closure): Slot<'_, Pullback<'_, X>>, seed: X| {
                let Some(closure) = closure else { return };
                scheme.pull(seed, |term, next| closure((solution.clone(), Some(next)), term));
            },
            Pure,
        )
    }

    pub fn __jvp__add_differentiable_forward_or_detach_the_call<X: Tangent, Pass>(
        (): (),
        solution: X,
        scheme: Scheme,
        _: &dyn Fn(X) -> X,
        _: NotInWrt,
        _: NotInWrt,
        closure: &Linearized<'_, X>,
        _: PhantomData<Pass>,
    ) -> (X, X) {
        let tangent = scheme.tangent(&solution, closure);
        (solution, tangent)
    }

    /// The solution and its tangent together are a fixed point of the linearized step.
    pub fn __jvp__add_differentiable_hessian_or_detach_the_call<X: Tangent, Pass, Modes>(
        _: Modes,
        (): (),
        solution: X,
        scheme: Scheme,
        _: &dyn Fn(X) -> X,
        _: NotInWrt,
        _: NotInWrt,
        closure: &Linearized<'_, X>,
        _: PhantomData<Pass>,
    ) -> (
        (X, X),
        impl for<'a, 'b> FnOnce(
            Constant,
            Constant,
            Constant,
            Slot<'a, Pullback<'a, X>>,
            Constant,
            Constant,
            Slot<'b, LinearizedPullback<'b, X>>,
            Constant,
            (X, X),
        ) + use<X, Pass, Modes>,
        Pure,
    ) {
        let tangent = scheme.tangent(&solution, closure);
        (
            (solution.clone(), tangent.clone()),
            move |_,
                  _,
                  _,
                  _: Slot<'_, Pullback<'_, X>>,
                  _,
                  _,
                  (_, closure): Slot<'_, LinearizedPullback<'_, X>>,
                  _,
                  seeds| {
                let Some(closure) = closure else { return };
                scheme.pull(seeds, |terms, next: &mut (X, X)| {
                    closure((solution.clone(), Some(&mut next.0)), (&tangent, Some(&mut next.1)), terms);
                });
            },
            Pure,
        )
    }
}

fn nan<X: Tangent>(like: &X) -> X {
    let mut filled = like.clone();
    spoil(&mut filled);
    filled
}
