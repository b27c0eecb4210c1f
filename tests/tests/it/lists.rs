//! Functions that take or return `impl Iterator`.

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::trace::{of, seen};

#[differentiable(hessian)]
fn steps(x: &[f64]) -> impl DoubleEndedIterator<Item = f64> + Clone + '_ {
    x.windows(2).map(|pair| (pair[1] - pair[0]).sin())
}

#[differentiable(hessian)]
fn powers<T: num_traits::Float>(base: T, count: usize) -> impl Iterator<Item = T> {
    std::iter::successors(Some(base), move |last| Some(*last * base)).take(count)
}

#[differentiable(hessian)]
fn running(x: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    let mut total = 0.0;
    steps(x)
        .map(move |step| {
            total += step * step;
            total
        })
        .enumerate()
}

#[differentiable(hessian)]
fn scaled<T: num_traits::Float>(x: &[T], by: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    x.iter().zip(by).map(|(v, by)| *v * by)
}

fn rising(x: &[f64]) -> impl Iterator<Item = usize> {
    (1..).take_while(|i| *i < x.len()).filter(|i| x[*i] * seen(1.0) > x[i - 1])
}

#[differentiable(hessian)]
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), v| (sum + v, count + 1));
    sum / f64::from(count)
}

#[differentiable(hessian)]
fn spread<T: num_traits::Float, I>(mut values: I, floor: T) -> T
where
    I: Iterator<Item = T>,
{
    let first = values.next().unwrap_or(floor);
    values.fold(floor, |sum, v| sum + (v - first).powi(2))
}

#[differentiable(hessian)]
fn norm(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(|v| v * v)).sqrt()
}

#[derive(Differentiable)]
struct Track {
    heights: Vec<f64>,
}

#[differentiable(hessian)]
impl Track {
    fn iter(&self) -> impl Iterator<Item = f64> {
        self.heights.iter().copied().skip(1)
    }

    fn positions(&self) -> impl Iterator<Item = usize> {
        0..self.heights.len()
    }

    fn energies(&self, mass: f64) -> impl Iterator<Item = f64> {
        self.iter().filter(|height| *height > -0.5).map(move |height| mass * height * height)
    }
}

curved! { x;
    summed { steps(x).sum::<f64>() * steps(&x[2..]).map(|step| step * x[0]).fold(1.0, |acc, v| acc * v + 1.0) }
    stepped_through { let mut all = steps(x); let (first, last) = (all.next().unwrap(), all.next_back().unwrap()); first * last + all.clone().product::<f64>() * all.last().unwrap() }
    zipped { powers(x[0], 4).zip(&x[1..]).map(|(power, c)| power * c).sum() }
    lent_and_then_changed { let mut y = x.to_vec(); let sum: f64 = scaled(&y, steps(x)).sum(); y[0] = sum * sum; steps(&y).sum::<f64>() * sum }
    handed_on { let mut sum = 0.0; for (i, total) in running(x).skip(1) { sum += total.sin() * i as f64; } sum }
    of_methods { let track = Track { heights: x.to_vec() }; track.energies(x[0]).sum::<f64>() + track.positions().map(|i| x[i].sin()).sum::<f64>() + Track::iter(&track).product::<f64>() }
    passed_on { mean(x.iter().map(|v| v.exp())) * spread(steps(x), x[0]) }
    sequences_are_passed_on { norm([x[0], x[2]]) * norm(x.iter().copied().step_by(2)) + norm(vec![x[0] * x[1], 1.0]) }
    passed_on_to_decide { if mean(x.iter().copied()) > 0.2 { x[0] * x[1] } else { x[0].sin() } }
    only_decided_by { if steps(x).any(|step| step > 0.5) { x[0] * x[1] } else { x[0].sin() * steps(x).count() as f64 } }
}

traced! { x, of(6);
    one_of_constants_stays_lazy { let mut sum = x[0]; for i in rising(x).take(2) { sum += x[i] * seen(2.0); } sum }
    effects_of_the_caller_keep_their_order { steps(x).map(|step| step * seen(1.0)).take(3).map(|step| step * seen(2.0)).sum() }
}
