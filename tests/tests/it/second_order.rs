//! `hvp` and `hessian`.

use std::ops::{Add, AddAssign, Mul};

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::check::assert_close;

#[derive(Differentiable, Clone, Copy)]
struct Pair(f64, f64);

#[differentiable(hessian)]
impl Add for Pair {
    type Output = Pair;

    fn add(self, other: Pair) -> Pair {
        Pair(self.0 + other.0, self.1 + other.1)
    }
}

#[differentiable(hessian)]
impl Mul<&Pair> for f64 {
    type Output = Pair;

    fn mul(self, pair: &Pair) -> Pair {
        Pair(self * pair.0, self * pair.1)
    }
}

#[differentiable(hessian)]
impl AddAssign<f64> for Pair {
    fn add_assign(&mut self, shift: f64) {
        self.0 += shift * self.1;
    }
}

#[differentiable(hessian)]
impl Pair {
    fn abs(self) -> f64 {
        self.0.hypot(self.1)
    }
}

#[derive(Differentiable)]
struct Model {
    weights: Vec<f64>,
    calls: usize,
    #[differentiable(skip)]
    data: Vec<f64>,
}

#[differentiable(hessian)]
impl Model {
    fn tail(&self) -> &[f64] {
        &self.weights[1..]
    }

    fn score(&mut self) -> f64 {
        self.calls += 1;
        self.weights[0] *= self.weights[1];
        bent_dot(&self.data, &self.weights)
    }
}

#[differentiable(hessian)]
mod helpers {
    pub fn bent_dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| (a * b).sin()).sum()
    }

    pub fn twice(f: impl Fn(f64) -> f64, x: f64) -> f64 {
        f(f(x))
    }

    pub fn power(x: f64, n: u32) -> f64 {
        if n == 0 { 1.0 } else { x * power(x, n - 1) }
    }
}
use helpers::{bent_dot, power, twice};

fn largest(x: &[f64]) -> usize {
    (0..x.len()).max_by(|a, b| x[*a].total_cmp(&x[*b])).unwrap()
}

type Opaque = f64;

/// Every float method, on floats that the macro can see and on ones that it cannot.
macro_rules! methods {
    ($($name:ident $float:ty;)*) => {$(
        curved! { x;
            $name {
                let (a, b, c): ($float, $float, $float) = (0.3 + 0.1 * x[0], 1.7 + 0.2 * x[1], x[2]);
                let (sine, cosine) = c.sin_cos();
                let powers = a.sqrt() + b.cbrt() + a.powf(b) + c.powi(3) + b.powi(-2) + a.recip() + a.hypot(c) + a / b;
                let logs = a.exp() + b.exp2() + c.exp_m1() + a.ln() + a.ln_1p() + b.log(a) + b.log2() + a.log10();
                let angles = sine * cosine + a.tan() + a.asin() + a.acos() * c.atan() + a.atan2(c) + c.to_radians().cos();
                let hyperbolic = c.sinh() + c.cosh() + c.tanh() + c.asinh() + b.acosh() + a.atanh();
                let kinks = c.abs() * a.max(c) + c.clamp(-a, a) * b.copysign(c) + (b % a) * c.mul_add(a, b);
                powers + logs + angles + hyperbolic + kinks
            }
        }
    )*};
}

methods! {
    methods_of_known_floats f64;
    methods_of_unknown_floats Opaque;
}

curved! { x;
    operators_on_a_struct {
        let mut pair = Pair(x[0], x[1]) + x[2] * &Pair(x[3], 2.0);
        pair += x[4];
        pair.abs()
    }
    a_struct_with_a_skipped_field {
        let mut model = Model { weights: x.to_vec(), calls: 0, data: vec![0.5; 6] };
        let first = model.score();
        first * model.score() + bent_dot(model.tail(), x)
    }
    constants_passed_to_active_parameters {
        bent_dot(&[0.5, 2.0, 1.0], x) * power(1.5, 2) + power(x[3], 3) * x[largest(x)]
    }
    a_closure_that_captures {
        twice(|t| (t * x[0]).sin() + x[1] * t, x[2])
    }
    mutation_and_a_running_maximum {
        let mut v = vec![1.0f64];
        for i in 0..x.len() {
            v.push(v[i].sin() * x[i]);
            v.swap(0, i);
        }
        v.pop().unwrap() * v.iter().fold(f64::MIN, |m, v| m.max(v * x[0]))
    }
    arrays_and_options {
        let rows: [[f64; 2]; 3] = std::array::from_fn(|i| [x[i], x[i + 3]].map(|v| v * v));
        let found = rows.iter().find(|row| row[0] > 0.5).map(|row| row[0] * row[1]);
        found.unwrap_or(rows[0][1])
    }
    checkpointed_loops {
        let (mut angle, mut speed) = (x[0], x[1]);
        #[checkpoint(snapshots = 3)]
        for _ in 0..20 {
            speed -= 0.1 * x[2] * angle.sin();
            angle += 0.1 * speed;
        }
        #[checkpoint(recompute)]
        for i in 0..x.len() {
            angle += (angle * x[i]).cos();
        }
        angle
    }
}

#[differentiable(hessian)]
fn saddle(x: f64, y: [f32; 2], n: i32) -> f64 {
    x.powi(n) * f64::from(y[0] * y[1])
}

#[differentiable(hessian)]
fn energy(pair: &Pair) -> f64 {
    pair.0 * pair.0 * pair.1
}

#[differentiable(hessian)]
fn squared_in_place(x: &mut [f64]) -> f64 {
    x[0] *= x[1];
    x[0] * x[0]
}

#[test]
fn a_hessian_has_the_shape_of_the_gradient_twice() {
    assert_eq!(saddle::hessian(2.0, [3.0, 5.0], 2), ((30.0, [20.0, 12.0]), [(20.0, [0.0, 4.0]), (12.0, [4.0, 0.0])]));
    let hessian = energy::hessian(&Pair(2.0, 3.0));
    assert_eq!([hessian.0.0, hessian.0.1, hessian.1.0, hessian.1.1], [6.0, 4.0, 4.0, 0.0]);
    let mut x = [2.0, 3.0];
    assert_eq!((squared_in_place::hessian(&mut x), x), (vec![vec![18.0, 24.0], vec![24.0, 8.0]], [6.0, 3.0]));
}

#[test]
fn one_pass_gives_the_gradient_too() {
    let both = saddle::grad_and_hvp(2.0, 1.0, [3.0, 5.0], [0.0, 1.0], 2);
    assert_eq!(both, ((60.0, [20.0, 12.0]), (42.0, [24.0, 12.0])));
}

#[differentiable(hessian)]
fn stationary(x: f64) -> f64 {
    (1.0 + 0.7 * x * x).ln()
}

#[differentiable(hessian)]
fn zeroth(x: f64, y: f64) -> f64 {
    x.powf(y)
}

#[test]
fn a_tangent_that_is_zero_only_here_still_bends() {
    assert_eq!(stationary::hessian(0.0), 1.4);
    assert_eq!(zeroth::hessian(4.0, 0.0).0, (0.0, 0.25));
    assert_eq!(zeroth::hvp(4.0, 1.0, 0.0, 0.0), (0.0, 0.25));
}

#[differentiable(hessian)]
fn partly_singular(x: &[f64]) -> f64 {
    let unused = (x[1] - 5.0).sqrt() * x[0];
    x.iter().map(|x| x.sqrt()).sum::<f64>() + unused.max(1.0) + bent_dot(&[0.0], &[x[1]]) * zeroth(0.0, 0.5)
}

#[test]
fn unused_and_unmoved_values_poison_nothing() {
    let (mut x, mut v) = (vec![4.0; 20], vec![1.0; 20]);
    (x[2], v[2], x[19], v[19]) = (0.0, 0.0, 0.0, 0.0);
    assert_eq!(partly_singular::hvp(&x, &v), Vec::from_iter(v.iter().map(|v| -v / 32.0)));
}

/// The root of `y + y^3 = x`.
#[differentiable(hessian, reverse = solve_vjp, forward = solve_jvp)]
fn solve(x: f64) -> f64 {
    std::iter::successors(Some(0.0), |y: &f64| Some(y - (y + y.powi(3) - x) / (1.0 + 3.0 * y * y))).nth(50).unwrap()
}

fn solve_vjp(x: f64, dx: &mut f64, seed: f64) -> f64 {
    let (y, slope) = solve_jvp(x, seed);
    *dx += slope;
    y
}

#[differentiable(reverse)]
fn solve_jvp(x: f64, dx: f64) -> (f64, f64) {
    let y = solve(x);
    (y, dx / (1.0 + 3.0 * y * y))
}

#[test]
fn a_differentiable_custom_rule_gives_second_derivatives() {
    assert_close(&[solve::hessian(2.0)], &[-6.0 / 64.0], 1e-14, "the curvature of an implicit function");
}

#[differentiable(hessian)]
fn checked_root(x: f64) -> Result<f64, String> {
    if x < 0.0 { Err(format!("{x} is negative")) } else { Ok(x.sqrt()) }
}

#[derive(Differentiable)]
struct Attempt(Result<f64, String>);

curved! { x;
    errors_are_copied_like_other_values {
        let mut attempts = [Attempt(checked_root(x[0])), Attempt(checked_root(x[1]))];
        let mut last = checked_root(x[2]);
        let mut sum = 0.0;
        for i in 0..x.len() {
            if let (Ok(a), Attempt(Ok(b))) = (&last, &attempts[i % 2]) {
                sum += a * b;
            }
            attempts[i % 2] = Attempt(last);
            last = checked_root(x[i]);
        }
        sum + x[0] * x[1]
    }
}

#[test]
fn a_returned_slice_is_read_before_its_vec_shrinks() {
    #[differentiable(hessian)]
    fn tail(x: &[f64]) -> &[f64] {
        &x[1..]
    }
    #[differentiable(hessian, checkpoint = recompute)]
    fn f(x: &[f64]) -> f64 {
        let mut copy = x.to_vec();
        let second = tail(&copy[..])[0];
        second * copy.pop().unwrap() * copy[0]
    }
    assert_eq!(f::hvp(&[2.0, 3.0], &[0.0, 1.0]), [6.0, 4.0]);
}

#[test]
fn a_plain_function_may_turn_an_active_value_into_an_integer() {
    fn bucket(x: f64) -> usize {
        x as usize
    }
    #[differentiable(hessian)]
    fn f(x: f64) -> f64 {
        let count = bucket(x);
        x * x * count as f64
    }
    assert_eq!((f::grad(3.5), f::jvp(3.5, 1.0).1, f::hessian(3.5)), (21.0, 21.0, 6.0));
}
