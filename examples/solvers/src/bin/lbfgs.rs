//! Minimizes Rosenbrock's function with argmin's L-BFGS.

use argmin::core::{CostFunction, Error, Executor, Gradient, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use autodiff_core::differentiable;

#[differentiable(reverse)]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

struct Problem;

impl CostFunction for Problem {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> Result<f64, Error> {
        Ok(rosenbrock(x))
    }
}

impl Gradient for Problem {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, x: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(rosenbrock::grad(x))
    }
}

/// The minimum, and the number of iterations.
fn minimize(start: Vec<f64>) -> Result<(Vec<f64>, u64), Error> {
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), 7);
    let mut state = Executor::new(Problem, solver).configure(|state| state.param(start).max_iters(1000)).run()?.state;
    Ok((state.take_best_param().ok_or(Error::msg("no step was taken"))?, state.get_iter()))
}

fn main() -> Result<(), Error> {
    let (minimum, iterations) = minimize(vec![0.0; 10])?;
    println!("{minimum:.6?} after {iterations} iterations");
    Ok(())
}

#[test]
fn finds_the_minimum() {
    let (minimum, _) = minimize(vec![0.0; 10]).unwrap();
    assert!(minimum.iter().all(|x| (x - 1.0).abs() < 1e-6), "{minimum:?}");
}
