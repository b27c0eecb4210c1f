//! Finds the shape of a hanging chain of springs by Newton's method, with the Hessian from the macro.

use autodiff_core::differentiable;

const KNOTS: usize = 5;
const ENDS: [[f64; 2]; 2] = [[0.0, 0.0], [7.0, 1.0]];

/// The energy of the springs and of gravity. `knots` holds each knot's two coordinates.
#[differentiable(hessian)]
fn energy(knots: &[f64; 2 * KNOTS]) -> f64 {
    let (mut total, mut last) = (0.0, ENDS[0]);
    for knot in knots.chunks_exact(2) {
        total += spring(last, [knot[0], knot[1]]) + 9.81 * knot[1];
        last = [knot[0], knot[1]];
    }
    total + spring(last, ENDS[1])
}

#[differentiable(hessian)]
fn spring(from: [f64; 2], to: [f64; 2]) -> f64 {
    40.0 * ((to[0] - from[0]).hypot(to[1] - from[1]) - 1.0).powi(2)
}

/// Solves a positive definite system, by Gaussian elimination.
fn solve<const N: usize>(mut matrix: [[f64; N]; N], mut right: [f64; N]) -> [f64; N] {
    for pivot in 0..N {
        for row in (0..N).filter(|row| *row != pivot) {
            let factor = matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = std::array::from_fn(|column| matrix[row][column] - factor * matrix[pivot][column]);
            right[row] -= factor * right[pivot];
        }
    }
    std::array::from_fn(|row| right[row] / matrix[row][row])
}

/// Starts from a straight chain. Returns the knots, and the largest force on one before each step.
fn hang() -> ([f64; 2 * KNOTS], Vec<f64>) {
    let mut knots = std::array::from_fn(|i| ENDS[1][i % 2] * (i / 2 + 1) as f64 / (KNOTS + 1) as f64);
    let mut forces = Vec::new();
    while forces.len() < 50 && forces.last().is_none_or(|force| *force > 1e-10) {
        let gradient = energy::grad(&knots);
        forces.push(gradient.iter().fold(0.0, |largest, force| force.abs().max(largest)));
        let step = solve(energy::hessian(&knots), gradient);
        knots = std::array::from_fn(|i| knots[i] - step[i]);
    }
    (knots, forces)
}

fn main() {
    let (knots, forces) = hang();
    println!("step  largest force");
    forces.iter().enumerate().for_each(|(step, force)| println!("{step:4}  {force:13.2e}"));
    println!("\nenergy {:.4}, with the knots at", energy(&knots));
    knots.chunks_exact(2).for_each(|knot| println!("{:7.3} {:7.3}", knot[0], knot[1]));
}

/// Only the true Hessian converges this fast.
#[test]
fn converges_quadratically() {
    let (_, forces) = hang();
    let [.., earlier, later, _] = forces[..] else { panic!("{forces:?}") };
    assert!(forces.len() <= 9 && earlier < 0.1 && later < earlier * earlier, "{forces:?}");
}
