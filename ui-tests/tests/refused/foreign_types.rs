use autodiff_core::differentiable;

use std::time::Duration;

type Total = Option<f64>;

#[differentiable(reverse)]
fn sum_of_options(x: &[f64]) -> f64 {
    x.iter().map(|v| Some(*v)).sum::<Total>().unwrap()
}

struct Gain;

impl std::ops::Mul<f64> for Gain {
    type Output = f64;
    fn mul(self, x: f64) -> f64 {
        2.0 * x
    }
}

#[differentiable(reverse)]
fn operator_without_a_rule(x: f64) -> f64 {
    Gain * x
}

#[differentiable(reverse)]
fn conversion_without_a_rule(x: f64) -> f64 {
    let shared: std::rc::Rc<f64> = x.into();
    *shared
}

#[differentiable(reverse)]
fn through_a_duration(x: f64) -> f64 {
    Duration::from_secs_f64(x).as_secs_f64()
}

fn main() {}
