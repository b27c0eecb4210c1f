//! Differentiated bodies that call derivatives.

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::check::{assert_close, check_gradient, finite_differences, sample};

#[differentiable(hessian)]
fn potential(at: &[f64], depth: f64, power: i32) -> f64 {
    depth * at.iter().map(|q| q.powi(power)).sum::<f64>() + (at[0] * at[1]).sin()
}

#[differentiable(hessian)]
fn swirl(at: [f64; 2]) -> [f64; 2] {
    [at[0] * at[1].cos(), at[0].exp() * at[1]]
}

#[derive(Differentiable)]
struct Well {
    depth: f64,
}

#[differentiable(hessian)]
impl Well {
    fn energy(&self, at: f64) -> f64 {
        self.depth * self.depth * at.cos()
    }
}

/// Makes a test of each body, with either mode outside.
macro_rules! nested {
    ($x:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable(reverse, forward)]
            fn program($x: &[f64]) -> f64 { $($body)* }
            check_gradient(program, |x, dx, seed| program::vjp(x, dx, seed));
            let (x, v) = (sample(6, 1), sample(6, 2));
            let expected = finite_differences(program, &x).iter().zip(&v).map(|(slope, step)| slope * step).sum();
            assert_close(&<[f64; 2]>::from(program::jvp(&x, &v)), &[program(&x), expected], 1e-6, "jvp");
        }
    )*};
}

nested! { x;
    a_trajectory_whose_forces_are_a_gradient {
        let (mut at, mut speed) = (vec![x[0], x[1]], [x[2], x[3]]);
        for _ in 0..5 {
            let (force, _) = potential::grad(&at, x[4], 4);
            for i in 0..2 {
                speed[i] -= 0.02 * force[i];
                at[i] += 0.02 * speed[i];
            }
        }
        at[0] * speed[1]
    }
    a_value_with_its_gradient {
        let (value, (force, by_depth)) = potential::value_and_grad(&x[..3], x[3], 3);
        value * force[1] + by_depth * potential::grad(&x[4..], 2.0, 2).0[0]
    }
    a_directional_derivative {
        let (value, slope) = potential::jvp(&x[..2], &x[2..4], x[4], x[5], 3);
        value.sin() * slope + potential::jvp(x, &[1.0, 0.0, 0.0, 0.0, 0.0, 0.0], 1.0, 0.0, 2).1
    }
    a_directional_derivative_of_an_array {
        let (value, slope) = swirl::jvp([x[0], x[1]], [x[2], x[3]]);
        value[0] * slope[1] + value[1] + slope[0]
    }
    a_methods_gradient {
        let well = Well { depth: x[0] };
        let (by_well, by_position) = well.energy_grad(x[1]);
        by_well.depth * by_position + Well::energy_value_and_grad(&well, x[2]).0
    }
}

#[differentiable(hessian)]
fn sum(x: f64, y: f64) -> f64 {
    x + y
}

/// Siskind and Pearlmutter's example: the inner derivative is 1, and must not pick up the outer perturbation.
#[differentiable(reverse, forward)]
fn confusable(x: f64) -> f64 {
    x * sum::jvp(x, 0.0, 1.0, 1.0).1 + 10.0 * x * sum::grad(x, 1.0).1
}

#[test]
fn inner_and_outer_perturbations_stay_apart() {
    assert_eq!((confusable::jvp(1.0, 1.0).1, confusable::grad(1.0)), (11.0, 11.0));
}
