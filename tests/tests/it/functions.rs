//! Functions as values: names, pointers and closures that cross a differentiated call.

use autodiff_core::{Differentiable, differentiable};

#[differentiable(hessian)]
fn midpoint_rule<F: Fn(f64) -> f64>(integrand: F, from: f64, to: f64) -> f64 {
    let width = (to - from) / 3.0;
    (0..3).map(|i| integrand(from + (i as f64 + 0.5) * width)).sum::<f64>() * width
}

#[differentiable(hessian)]
fn bump(t: f64) -> f64 {
    (-t * t).exp()
}

#[differentiable(hessian)]
fn ripple<T: num_traits::Float>(t: T) -> T {
    t * t.sin()
}

#[differentiable(hessian)]
fn combine(values: &[f64], with: fn(f64, f64) -> f64) -> f64 {
    values[1..].iter().fold(values[0], |all, value| with(all, *value))
}

#[differentiable(hessian)]
fn blend(a: f64, b: f64) -> f64 {
    a.sin() + a * b
}

#[differentiable(hessian)]
fn at_ends(function: &dyn Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    function(from) * function(to)
}

#[differentiable(hessian)]
fn euler(rate: impl Fn(f64, &[f64], &mut [f64]), state: &mut [f64], step: f64) {
    let mut slope = vec![0.0; state.len()];
    for i in 0..3 {
        rate(i as f64 * step, state, &mut slope);
        for (value, slope) in state.iter_mut().zip(&slope) {
            *value += step * slope;
        }
    }
}

#[differentiable(hessian)]
fn pendulum(time: f64, state: &[f64], slope: &mut [f64]) {
    slope[0] = state[1];
    slope[1] = time.cos() - state[0].sin();
}

#[differentiable(hessian)]
fn damped(state: &[f64], slope: &mut [f64], drag: f64) {
    slope[0] = state[1];
    slope[1] = 0.5 * slope[1] - state[0] - drag * state[1] * state[1];
}

#[derive(Differentiable)]
struct Disc {
    radius: f64,
}

#[differentiable(hessian)]
impl Disc {
    fn area(&self) -> f64 {
        3.0 * self.radius * self.radius
    }

    fn profile(t: f64) -> f64 {
        (1.0 + t * t).sqrt()
    }

    fn height(&self, t: f64) -> f64 {
        (self.radius * t).cos()
    }

    fn grow(&mut self, by: f64) -> f64 {
        self.radius *= 1.0 + by;
        self.radius
    }

    fn along(&self, function: impl Fn(f64) -> f64) -> f64 {
        function(self.radius) + function(0.5 * self.radius)
    }
}

#[differentiable(hessian)]
fn measure(disc: &Disc, by: impl Fn(&Disc) -> f64) -> f64 {
    by(disc).sin()
}

#[allow(non_upper_case_globals)]
const half: f64 = 0.5;

mod by_name {
    use super::*;

    curved! { x;
        marked_function { midpoint_rule(bump, x[0], x[1]) }
        borrowed_function { at_ends(&bump, x[0], x[1]) * midpoint_rule(&bump, x[2], 1.0) }
        generic_function { midpoint_rule(ripple, x[0], x[1]) * midpoint_rule(super::ripple::<f64>, x[2], x[3]) }
        float_methods { midpoint_rule(f64::tanh, x[0], x[1]) * midpoint_rule(libm::cos, x[2], x[3]) }
        associated_functions { midpoint_rule(Disc::profile, x[0], x[1]) * measure(&Disc { radius: x[2] }, Disc::area) }
        bound_to_a_variable { let shape = bump; midpoint_rule(shape, x[0], x[1]) * shape(x[2]) }
        pointers { combine(x, blend) + combine(x, f64::hypot) + combine(x, |a, b| a * b.cos()) }
        with_an_out_parameter { let mut y = [x[0], x[1]]; euler(pendulum, &mut y, x[2]); y[0] * y[1] }
        a_constant_in_lower_case { blend(x[0], half) * blend(half, x[1]) }
    }
}

#[differentiable(hessian)]
fn shifted(function: impl Fn(f64) -> f64, by: f64) -> f64 {
    midpoint_rule(|t| function(t + by) * by, 0.0, by)
}

#[differentiable(hessian)]
fn handed_on<F: Fn(f64) -> f64>(function: &F, to: f64) -> f64 {
    let doubled = |t| 2.0 * function(t);
    at_ends(function, 0.3, to) + shifted(&function, to) * shifted(doubled, 0.2) + at_ends(&doubled, to, 1.0)
}

#[differentiable(hessian)]
fn over_a_square(function: &dyn Fn(f64, f64) -> f64, side: f64) -> f64 {
    midpoint_rule(|a| midpoint_rule(|b| function(a, b), 0.0, side), 0.0, side)
}

#[differentiable(hessian)]
fn delayed(rate: impl Fn(f64, &[f64], &mut [f64]), state: &mut [f64], delay: f64) {
    euler(|t, y, slope| rate(t - delay, y, slope), state, 0.3);
}

mod passed_on {
    use super::*;

    curved! { x;
        wrapped { shifted(|t| (t * x[0]).sin(), x[1]) }
        wrapped_name { shifted(bump, x[1]) }
        by_reference { handed_on(&|t: f64| (t * x[0]).sin(), x[1]) }
        nested { over_a_square(&|a, b| (a * x[0] + b * x[1]).sin(), x[2]) }
        to_a_method_of_a_constant { let disc = Disc { radius: 2.0 }; disc.along(|t| (t * x[0]).sin()) }
        reads_a_mutable_variable {
            let mut disc = Disc { radius: x[0] };
            disc.grow(x[1]);
            let first = midpoint_rule(|t| disc.height(t), 0.0, x[2]);
            first * disc.grow(x[3])
        }
    }
}

#[differentiable(hessian)]
fn twice(step: impl Fn(&mut f64), mut value: f64) -> f64 {
    step(&mut value);
    let middle = value;
    step(&mut value);
    middle * value
}

mod out_parameters {
    use super::*;

    curved! { x;
        with_types {
            let mut y = [x[0], x[1]];
            let rate = |t: f64, y: &[f64], dy: &mut [f64]| {
                dy[0] = x[2] * y[1] * t.cos();
                dy[1] = dy[1] * dy[0] - y[0] * y[0];
            };
            euler(&rate, &mut y, 0.2);
            euler(rate, &mut y, x[3]);
            y[0] * y[1]
        }
        without_types {
            let mut y = vec![x[0], x[1]];
            euler(|_, y, dy| { dy[0] = x[2] * y[1]; dy[1] = -y[0].sin(); }, &mut y, 0.2);
            y[0] * y[1]
        }
        written_by_a_method {
            let mut y = x.to_vec();
            euler(|t, y, dy| for (d, v) in dy.iter_mut().zip(y) { *d = v * v * t - x[0] }, &mut y, 0.2);
            y[0] * y[5]
        }
        only_handed_on { let mut y = [x[0], x[1]]; euler(|_, y, dy| damped(y, dy, x[2]), &mut y, 0.4); y[0] * y[1] }
        through_a_wrapper { let mut y = [x[0], x[1]]; delayed(pendulum, &mut y, x[2]); y[0] * y[1] }
        a_float { twice(|v| *v *= v.sin() + x[0], x[1]) }
    }
}

#[differentiable(hessian)]
fn visit(values: &[f64], mut visitor: impl FnMut(f64)) {
    for value in values {
        visitor(value.sin());
    }
    visitor(0.5);
}

#[differentiable(hessian)]
fn iterate<F: FnMut(f64) -> f64>(mut step: F, start: f64) -> f64 {
    let unused = step(start);
    let first = step(start * start);
    if unused > 100.0 { first } else { step(first) }
}

#[differentiable(hessian)]
fn visit_twice(values: &[f64], visitor: &mut dyn FnMut(f64)) {
    visit(values, &mut *visitor);
    visit(&values[1..], |value| visitor(value * values[0]));
}

#[differentiable(hessian)]
fn finally(value: f64, finish: impl FnOnce(f64) -> f64) -> f64 {
    finish(value * value)
}

mod changing {
    use super::*;

    curved! { x;
        a_total { let mut total = 1.0; visit(x, |value| total = total * value + x[0]); total }
        a_vector {
            let mut seen: Vec<f64> = Vec::new();
            visit(x, |value| seen.push(value * seen.last().map_or(x[1], |last| last.cos())));
            seen.iter().map(|value| value * value).sum()
        }
        an_array_that_is_read_before_and_after {
            let mut bins = [x[0], x[1]];
            let before = bins[0] * bins[1];
            let mut turn = 0;
            visit(x, |value| { bins[turn % 2] *= value + bins[1 - turn % 2]; turn += 1; });
            bins[0] *= bins[1];
            before * bins[0]
        }
        a_counter { let mut calls = 0; let y = iterate(|v| { calls += 1; (v * x[0]).sin() * calls as f64 }, x[1]); y * calls as f64 }
        its_own_state { let mut memory = x[0]; iterate(move |v| { memory = (memory * v).cos(); memory }, x[1]) }
        through_a_method { let mut disc = Disc { radius: x[0] }; iterate(|v| disc.grow(v.sin()), x[1]) * disc.radius }
        in_a_loop {
            let mut total = x[0];
            let mut add = |value: f64| total = (total * value).sin() + value;
            for i in 0..3 {
                visit(&x[i..], &mut add);
            }
            total
        }
        passed_on { let mut total = x[0]; visit_twice(x, &mut |value| total = total.cos() * value); total }
        one_that_changes_nothing { iterate(|v| (v * x[0]).sin(), x[1]) * iterate(bump, x[2]) }
        called_once { let mut total = x[0]; finally(x[1], |v| { total *= v; v.sin() }) * total }
    }
}

#[test]
fn a_closure_that_changes_a_constant_runs_once_for_each_call() {
    #[differentiable(reverse, forward, wrt(x))]
    fn logged(x: f64, log: &mut Vec<usize>) -> f64 {
        iterate(
            |v| {
                log.push(log.len());
                v * x
            },
            x,
        )
    }
    let mut log = Vec::new();
    assert_eq!(logged::value_and_grad(2.0, &mut log), (16.0, 32.0));
    assert_eq!(logged::jvp(2.0, 1.0, &mut log), (16.0, 32.0));
    assert_eq!(log, [0, 1, 2, 3, 4, 5]);
}

#[test]
fn the_public_functions_take_a_closure_that_changes_if_nothing_active_comes_back() {
    #[differentiable(reverse, forward)]
    fn noisy(x: f64, mut noise: impl FnMut() -> f64, report: &mut dyn FnMut(f64), done: impl FnOnce(usize)) -> f64 {
        let y = x * noise() + x * x * noise();
        report(y);
        done(2);
        y
    }
    let (mut state, mut reports, mut count) = (0.0, Vec::new(), 0);
    let mut noise = || {
        state += 1.0;
        state
    };
    assert_eq!(noisy::grad(3.0, &mut noise, &mut |y| reports.push(y), |n| count += n), 13.0);
    assert_eq!(noisy::jvp(3.0, 1.0, noise, &mut |y| reports.push(y), |n| count += n), (45.0, 27.0));
    assert_eq!((reports, count), (vec![21.0, 45.0], 4));
}
