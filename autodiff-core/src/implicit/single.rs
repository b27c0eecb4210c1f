//! The derivatives of a root or a fixed point of one number, which need only a division by the residual's slope.

use super::bisection::Crossing;
use super::filled;
use super::iteration::precision;
use crate::Tangent;

/// What the closure is. A fixed point's residual is `closure(x) - x`.
#[derive(Clone, Copy)]
pub enum Equation {
    Root(Crossing),
    FixedPoint,
}

fn number(value: &impl Tangent) -> f64 {
    let mut only = 0.0;
    value.each_number(None, &mut |number, _| only = number);
    only
}

impl Equation {
    /// The residual's slope, roughly.
    fn estimate(self) -> f64 {
        match self {
            Self::Root(Crossing { slope, .. }) if slope.is_normal() => slope,
            Self::Root(_) => 1.0,
            Self::FixedPoint => -1.0,
        }
    }

    /// The residual's slope, given the closure's. It is NaN where the solution has no derivative.
    fn slope(self, of_closure: f64) -> f64 {
        match self {
            Self::Root(Crossing { is_jump: false, least_slope, .. }) if of_closure / least_slope > 0.25 => of_closure,
            Self::FixedPoint if of_closure.abs() < 1.0 => of_closure - 1.0,
            _ => f64::NAN,
        }
    }

    /// Where to differentiate the closure. At a multiple root itself all its slopes may be zero, which would hide the NaN.
    fn points<X: Tangent>(self, solution: &X, slope: f64) -> impl Iterator<Item = X> {
        let beside = match self {
            Self::Root(crossing) if slope.is_nan() => Some(filled(solution, crossing.beside)),
            _ => None,
        };
        [solution.clone()].into_iter().chain(beside)
    }

    /// About `-amount / slope`, but such that neither it nor its product with the slope underflows or overflows.
    fn probe<X: Tangent>(self, like: &X, amount: f64) -> X {
        let ((epsilon, tiny), estimate) = (precision(like), self.estimate());
        let (least, most) = (tiny / epsilon * estimate.abs().max(1.0), epsilon / tiny * estimate.abs().min(1.0));
        filled(like, -amount.abs().max(least).min(most).copysign(amount) / estimate)
    }

    /// The solution's tangent and the residual's slope. `closure(x, dx)` is the closure's tangent.
    pub fn tangent<X: Tangent>(self, solution: &X, closure: impl Fn(X, &X) -> X) -> (X, f64) {
        let driven = |at: X| number(&closure(at, &solution.zero_tangent()));
        let drive = driven(solution.clone());
        let probe = self.probe(solution, if drive == 0.0 { 1.0 } else { drive });
        let slope = self.slope((number(&closure(solution.clone(), &probe)) - drive) / number(&probe));
        let is_still = match self {
            _ if !slope.is_nan() => drive == 0.0,
            // What places a jump may only decide a branch, and then it has no tangent to see.
            Self::Root(Crossing { is_jump: true, .. }) => false,
            _ => self.points(solution, slope).all(|at| driven(at) == 0.0),
        };
        (filled(solution, if is_still { 0.0 } else { -drive / slope }), slope)
    }

    /// `closure(x, seed, sum)` is the pullback, which adds to `sum` and to the gradients of what the closure captures.
    /// So the probe that finds the slope is a part of the whole seed, and a second call gives the rest.
    pub fn pull<X: Tangent>(self, solution: &X, seed: &X, mut closure: impl FnMut(X, X, &mut X)) {
        let (seed, mut sum) = (number(seed), solution.zero_tangent());
        if seed == 0.0 {
            return;
        }
        let probe = self.probe(solution, 0.25 * seed);
        closure(solution.clone(), probe.clone(), &mut sum);
        let slope = self.slope(number(&sum) / number(&probe));
        let rest = filled(solution, -seed / slope - number(&probe));
        for at in self.points(solution, slope) {
            closure(at, rest.clone(), &mut sum);
        }
    }

    /// [`pull`](Self::pull), for the solution and its tangent. The second depends on the first, so it comes first here.
    pub fn pull_both<X: Tangent>(
        self,
        (solution, slope): (&X, f64),
        seeds: &(X, X),
        mut closure: impl FnMut(X, (X, X), &mut (X, X)),
    ) {
        let zero = || solution.zero_tangent();
        let mut sums = (seeds.0.clone(), zero());
        if number(&seeds.1) != 0.0 {
            for at in self.points(solution, slope) {
                closure(at, (zero(), filled(solution, -number(&seeds.1) / slope)), &mut sums);
            }
        }
        let seed = number(&sums.0);
        if seed != 0.0 {
            for at in self.points(solution, slope) {
                closure(at, (filled(solution, -seed / slope), zero()), &mut sums);
            }
        }
    }
}
