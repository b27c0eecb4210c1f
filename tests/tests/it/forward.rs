//! `jvp`: its signature, custom rules, and what it promises.

use autodiff_core::{Differentiable, NoTangent, differentiable};
use autodiff_tests::check::{assert_close, panic_message, sample};

#[differentiable(forward)]
fn ripple(x: f64, n: i32, scale: f32) -> f64 {
    x.sin().powi(n) * f64::from(scale)
}

#[test]
fn each_active_parameter_is_followed_by_its_tangent() {
    let (value, slope) = ripple::jvp(0.5, 1.0, 2, 3.0, -1.0);
    assert_close(&[value, slope], &[ripple(0.5, 2, 3.0), 3.0 * 1f64.sin() - 0.5f64.sin().powi(2)], 1e-14, "jvp");
}

#[differentiable(forward)]
fn accumulate(history: &mut Vec<f64>, rate: f64) {
    let last = history[history.len() - 1];
    history[0] *= rate;
    history.push(last * rate);
}

#[test]
fn a_mutable_parameter_and_its_tangent_change_together() {
    let (mut history, mut tangent) = (vec![2.0, 3.0], vec![1.0, 10.0]);
    let (): () = accumulate::jvp(&mut history, &mut tangent, 4.0, 100.0);
    assert_eq!((history, tangent), (vec![8.0, 3.0, 12.0], vec![204.0, 10.0, 340.0]));
}

#[derive(Differentiable)]
struct Spring {
    stiffness: f64,
    rest: [f64; 2],
    turns: u32,
}

#[differentiable(forward)]
impl Spring {
    fn pull(&self, at: f64) -> Option<(f64, u32)> {
        (at > self.rest[1]).then(|| (self.stiffness * (at - self.rest[1]), self.turns))
    }
}

#[test]
fn a_method_takes_its_receivers_tangent_first() {
    let spring = Spring { stiffness: 2.0, rest: [0.0, 1.0], turns: 7 };
    let tangent = SpringTangent { stiffness: 1.0, rest: [5.0, 0.25], turns: NoTangent };
    assert_eq!(spring.pull_jvp(&tangent, 4.0, 1.0), (Some((6.0, 7)), Some((4.5, NoTangent))));
    assert_eq!(spring.pull_jvp(&tangent, 0.0, 1.0), (None, None));
}

#[differentiable(forward)]
fn dot<T: num_traits::Float>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::zero(), |sum, (a, b)| sum + *a * *b)
}

#[differentiable(forward, wrt(weights))]
fn projected(data: &[f32], weights: &[f32]) -> f32 {
    dot(data, weights) * dot(&weights[1..], data)
}

#[test]
fn a_constant_needs_no_tangent_at_any_length() {
    for len in [1, 7, 8, 33] {
        let [data, weights, step] = [0, 1, 2].map(|seed| Vec::from_iter(sample(len, seed).iter().map(|v| *v as f32)));
        let expected = dot(&data, &step) * dot(&weights[1..], &data) + dot(&data, &weights) * dot(&step[1..], &data);
        assert_close(&[projected::jvp(&data, &weights, &step).1.into()], &[expected.into()], 1e-5, "jvp");
    }
}

#[derive(Differentiable)]
struct Table {
    knots: Vec<f64>,
}

#[differentiable(forward)]
impl Table {
    fn at(&self, x: f64) -> f64 {
        let index = x as usize;
        self.knots[index] + (self.knots[index + 1] - self.knots[index]) * x.fract()
    }
}

#[differentiable(forward, wrt(x))]
fn looked_up(table: &Table, x: &[f64]) -> f64 {
    x.iter().map(|x| table.at(*x)).sum::<f64>() + dot(&table.knots, x)
}

#[test]
fn it_allocates_nothing_even_for_constant_arguments() {
    let (table, mut result) = (Table { knots: vec![0.0, 1.0, 4.0] }, (0.0, 0.0));
    assert_eq!(crate::allocation::allocations(|| result = looked_up::jvp(&table, &[0.5, 1.5], &[1.0, 10.0])), 0);
    assert_eq!(result, (4.5, 41.0));
}

fn steep(x: f64, dx: f64, out: &mut [f64], d_out: &mut [f64]) -> (f64, f64) {
    (out[0], d_out[0]) = (x, 100.0 * dx);
    (x.round(), 7.0 * dx)
}

#[differentiable(forward = steep)]
fn rounded(x: f64, out: &mut [f64]) -> f64 {
    out[0] = x;
    f64::from_bits(x.round().to_bits())
}

#[differentiable(forward)]
fn calls_rule(x: f64) -> f64 {
    let mut out = [0.0];
    rounded(2.0 * x, &mut out) + out[0] + rounded(3.0, &mut out)
}

#[test]
fn a_custom_rule_replaces_the_body() {
    assert_eq!(calls_rule::jvp(1.25, 1.0), (8.5, 214.0));
}

#[differentiable(forward)]
fn singular(x: &[f64]) -> f64 {
    let unused = (x[0] - 5.0).sqrt();
    x.iter().map(|x| x.sqrt()).sum::<f64>() + unused.max(1.0) + root(0.0, x[1])
}

#[differentiable(forward)]
fn root(radicand: f64, offset: f64) -> f64 {
    radicand.sqrt() + offset
}

#[test]
fn a_singular_point_poisons_only_the_directions_that_move_it() {
    let x: Vec<f64> = (0..20).map(|i| if i % 3 == 0 { 0.0 } else { 4.0 }).collect();
    let along = |index: usize| singular::jvp(&x, &Vec::from_iter((0..20).map(|i| f64::from(i == index)))).1;
    assert_eq!([along(1), along(2), along(3)], [1.25, 0.25, f64::INFINITY]);
}

#[differentiable(forward)]
fn switched(x: f64, weight: f64) -> f64 {
    weight * x.sqrt()
}

#[test]
fn a_zero_slope_holds_against_an_infinite_tangent() {
    assert_eq!(switched::jvp(0.0, 1.0, 0.0, 0.0), (0.0, 0.0));
}

#[test]
fn a_tangent_of_the_wrong_length_panics() {
    let message = panic_message(|| singular::jvp(&[1.0; 3], &[1.0; 2]));
    assert_eq!(message, "the tangent of `x` has length 2, but the value has length 3");
}
