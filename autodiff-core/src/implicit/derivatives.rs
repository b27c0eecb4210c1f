//! The derivatives of a solution, in the convention that `runtime/call.rs` describes.

#![allow(non_snake_case, non_camel_case_types, clippy::type_complexity, clippy::too_many_arguments)]

use core::marker::PhantomData;

use super::series;
use super::single::Equation;
use crate::__private::{NotInWrt, Pure, Unread};
use crate::{Parameters, Tangent};

/// The solution's tangent, and the residual's slope if it is one number.
fn tangent<X: Tangent>(equation: Equation, solution: &X, closure: &Linearized<'_, X>) -> (X, Option<f64>) {
    if solution.parameter_count() != 1 {
        return (series::tangent(solution, |tangent| closure(solution.clone(), tangent).1), None);
    }
    let (tangent, slope) = equation.tangent(solution, |at, tangent| closure(at, tangent).1);
    (tangent, Some(slope))
}

type Plain<X> = fn(X, Equation, fn(X) -> X) -> X;
type Constant = (Unread, NotInWrt);
type Slot<'a, Gradient> = (Unread, Option<&'a mut Gradient>);
type Pullback<'a, X> = dyn FnMut((X, Option<&mut X>), X) + 'a;
type Linearized<'a, X> = dyn Fn(X, &X) -> (X, X) + 'a;
type LinearizedPullback<'a, X> = dyn FnMut((X, Option<&mut X>), (&X, Option<&mut X>), (X, X)) + 'a;

/// `solution`, which solves the closure's equation.
pub fn solved<X>(solution: X, _: Equation, _closure: impl Fn(X) -> X) -> X {
    solution
}

pub enum solved {}

impl solved {
    pub fn __forward<X: Tangent, Modes>(
        _: Plain<X>,
        _: Modes,
        solution: X,
        equation: Equation,
        _: &dyn Fn(X) -> X,
    ) -> (X, impl for<'a> FnOnce(Constant, Constant, Slot<'a, Pullback<'a, X>>, X) + use<X, Modes>, Pure) {
        (
            solution.clone(),
            move |_: Constant, _: Constant, (_, closure): Slot<'_, Pullback<'_, X>>, seed: X| {
                let Some(closure) = closure else { return };
                let mut pull = |at, seed, sum: &mut X| closure((at, Some(sum)), seed);
                match solution.parameter_count() {
                    1 => equation.pull(&solution, &seed, pull),
                    _ => series::pull(seed, |term, next| pull(solution.clone(), term, next)),
                }
            },
            Pure,
        )
    }

    pub fn __jvp__add_differentiable_forward<X: Tangent, Pass>(
        _: Plain<X>,
        solution: X,
        equation: Equation,
        _: &dyn Fn(X) -> X,
        _: NotInWrt,
        _: NotInWrt,
        closure: &Linearized<'_, X>,
        _: PhantomData<Pass>,
    ) -> (X, X) {
        let (tangent, _) = tangent(equation, &solution, closure);
        (solution, tangent)
    }

    /// The solution and its tangent together solve the linearized equation.
    pub fn __jvp__add_differentiable_hessian<X: Tangent, Pass, Modes>(
        _: Modes,
        _: Plain<X>,
        solution: X,
        equation: Equation,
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
        let (tangent, slope) = tangent(equation, &solution, closure);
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
                let mut pull = |at, seeds, sums: &mut (X, X)| {
                    closure((at, Some(&mut sums.0)), (&tangent, Some(&mut sums.1)), seeds);
                };
                match slope {
                    Some(slope) => equation.pull_both((&solution, slope), &seeds, pull),
                    None => series::pull(seeds, |terms, next| pull(solution.clone(), terms, next)),
                }
            },
            Pure,
        )
    }
}
