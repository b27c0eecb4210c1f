//! The derivatives of a solution, in the convention that `runtime/call.rs` describes.

#![allow(non_snake_case, non_camel_case_types, clippy::type_complexity, clippy::too_many_arguments)]

use core::marker::PhantomData;

use super::series;
use super::single::Equation;
use crate::__private::{ClosureValue, NotInWrt, Pure, Unchanging, Unread};
use crate::{Parameters, Tangent};

/// The solution's tangent, and the residual's slope if it is one number.
fn tangent<X: Tangent>(equation: Equation, solution: &X, closure: &Linearized<'_, X>) -> (X, Option<f64>) {
    if solution.parameter_count() != 1 {
        return (series::tangent(solution, |tangent| closure((solution.clone(), tangent)).1), None);
    }
    let (tangent, slope) = equation.tangent(solution, |at, tangent| closure((at, tangent)).1);
    (tangent, Some(slope))
}

type Plain<X> = fn(X, Equation, fn(X) -> X) -> X;
type Constant = (Unread, NotInWrt);
type Slot<'a, F, Adjoint> = (ClosureValue<'a, Unchanging, F>, Option<&'a mut Adjoint>);
type Linearized<'a, X> = dyn Fn((X, &X)) -> (X, X) + 'a;
type ClosureSlot<'a, X> = Slot<'a, dyn Fn(X) -> X + 'a, dyn FnMut((X,), (Option<&mut X>,), X) + 'a>;
type LinearizedSlot<'a, X> =
    Slot<'a, Linearized<'a, X>, dyn FnMut((X, &X), (Option<&mut X>, Option<&mut X>), (X, X)) + 'a>;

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
    ) -> (X, impl for<'a> FnOnce(Constant, Constant, ClosureSlot<'a, X>, X) + use<X, Modes>, Pure) {
        (
            solution.clone(),
            move |_: Constant, _: Constant, (_, closure): ClosureSlot<'_, X>, seed: X| {
                let Some(closure) = closure else { return };
                let mut pull = |at, seed, sum: &mut X| closure((at,), (Some(sum),), seed);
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
        closure: &mut Linearized<'_, X>,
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
        closure: &mut Linearized<'_, X>,
        _: PhantomData<Pass>,
    ) -> (
        (X, X),
        impl for<'a, 'b> FnOnce(
            Constant,
            Constant,
            Constant,
            ClosureSlot<'a, X>,
            Constant,
            Constant,
            LinearizedSlot<'b, X>,
            Constant,
            (X, X),
        ) + use<X, Pass, Modes>,
        Pure,
    ) {
        let (tangent, slope) = tangent(equation, &solution, closure);
        (
            (solution.clone(), tangent.clone()),
            move |_, _, _, _: ClosureSlot<'_, X>, _, _, (_, closure): LinearizedSlot<'_, X>, _, seeds| {
                let Some(closure) = closure else { return };
                let mut pull = |at, seeds, sums: &mut (X, X)| {
                    closure((at, &tangent), (Some(&mut sums.0), Some(&mut sums.1)), seeds);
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
