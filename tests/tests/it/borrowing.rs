//! Structs that borrow, and `mut` variables that hold references.

use autodiff_core::{Differentiable, differentiable};

#[derive(Clone, Copy, Differentiable)]
struct Window<'a> {
    samples: &'a [f64],
    stride: usize,
    gain: f64,
}

#[differentiable(hessian)]
impl<'a> Window<'a> {
    fn over(samples: &'a [f64], stride: usize) -> Self {
        Self { samples, stride, gain: 1.0 }
    }

    fn scaled(self, by: f64) -> Self {
        Self { gain: self.gain * by, ..self }
    }

    fn at(&self, index: usize) -> f64 {
        self.gain * self.samples[index * self.stride]
    }

    fn tail(&self) -> &'a [f64] {
        &self.samples[self.stride..]
    }

    fn power(&self) -> f64 {
        let samples = self.samples;
        (0..samples.len() / self.stride).map(|i| self.at(i) * samples[i]).sum::<f64>() * norm(samples)
    }
}

#[differentiable(hessian)]
fn norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}

#[differentiable(hessian)]
#[allow(mismatched_lifetime_syntaxes)]
fn window(samples: &[f64]) -> Window {
    Window::over(samples, 2)
}

#[differentiable(hessian)]
fn overlap(a: Window, b: &Window<'_>) -> f64 {
    a.tail().iter().zip(b.tail()).map(|(a, b)| (a * b).sin()).sum::<f64>() * a.at(0) * b.gain
}

#[derive(Differentiable)]
struct Spring {
    stiffness: f64,
    knots: Vec<f64>,
}

#[differentiable(hessian)]
impl Spring {
    fn knots(&self) -> &[f64] {
        &self.knots
    }

    fn force(&self, at: f64) -> f64 {
        self.stiffness * (at * self.knots[0]).tanh()
    }
}

#[derive(Differentiable)]
struct Stepper<'a> {
    spring: &'a Spring,
    state: [f64; 2],
}

#[differentiable(hessian)]
impl Stepper<'_> {
    fn step(&mut self, time: f64) {
        self.state[1] -= time * self.spring.force(self.state[0]);
        self.state[0] += time * self.state[1];
    }
}

#[derive(Differentiable)]
struct Pair<'a, T> {
    left: &'a [T],
    right: &'a [T],
}

#[differentiable(hessian)]
impl<'a, T: num_traits::Float> Pair<'a, T> {
    fn dot(&self) -> T {
        self.left.iter().zip(self.right).fold(T::zero(), |sum, (a, b)| sum + *a * *b)
    }
}

/// It has no derive, and so is a constant.
struct Fit<'a> {
    points: &'a [(f64, f64)],
}

#[differentiable(hessian)]
impl<'a> Fit<'a> {
    fn residual(&self, index: usize, line: &[f64]) -> f64 {
        (line[0] * self.points[index].0 + line[1]).sin() - self.points[index].1
    }

    fn cost(&self, line: &[f64]) -> f64 {
        (0..self.points.len()).map(|index| self.residual(index, line).powi(2)).sum()
    }
}

curved! { x;
    methods {
        let whole = Window::over(x, 2).scaled(x[1]);
        whole.power() + whole.at(1) * window(&x[2..]).power()
    }
    a_literal_over_a_local {
        let squares: Vec<f64> = x.iter().map(|value| value * value).collect();
        let view = Window { samples: &squares, stride: 1, gain: x[0] };
        (0..3).map(|i| view.at(i) * view.samples[i + 1]).product::<f64>() + view.power()
    }
    made_in_a_loop {
        let whole = window(x);
        x.chunks(3).map(|chunk| overlap(Window::over(chunk, 1), &whole) * overlap(whole, &whole)).sum()
    }
    chosen_or_collected {
        let chosen = if x[0] > x[1] { window(x) } else { Window::over(x, 3) };
        let mut all = vec![chosen];
        all.push(window(&x[1..]).scaled(x[2]));
        all.iter().map(|view| view.at(1).sin() * view.gain).product()
    }
    changed_by_its_methods {
        let spring = Spring { stiffness: x[0], knots: x[1..].to_vec() };
        let mut stepper = Stepper { spring: &spring, state: [x[2], x[3]] };
        let mut total = 0.0;
        for _ in 0..4 {
            total += stepper.state[0] * stepper.state[1];
            stepper.step(0.3 * x[4]);
        }
        total * stepper.state[0]
    }
    generic {
        let (left, right) = x.split_at(3);
        Pair { left, right }.dot().sin()
    }
    a_constant {
        let points = vec![(0.5, 0.1), (1.5, 0.7), (2.0, -0.2)];
        let fit = Fit { points: &points };
        fit.cost(&x[..2]) * fit.cost(&x[2..])
    }
    a_mutable_variable_that_holds_a_result {
        let spring = Spring { stiffness: x[0], knots: x.to_vec() };
        let mut rest = spring.knots();
        let mut total = 0.0;
        while rest.len() > 1 {
            total += rest[0] * rest[1];
            rest = &rest[1..];
        }
        total
    }
}

#[test]
fn the_gradient_by_what_is_borrowed() {
    let gradient = Window { samples: &[1.0, 2.0, 3.0], stride: 2, gain: 5.0 }.at_grad(1);
    assert_eq!((gradient.samples, gradient.gain), (vec![0.0, 0.0, 5.0], 3.0));
}
