//! Two more costs, which show what a gradient's price depends on.

use autodiff_core::differentiable;
use num_traits::Float;

use crate::control::{EFFORT, Gains, HORIZON, PERIOD, SUPPLY};

/// `tracking_cost` as one function, with every type in the macro's sight.
#[differentiable(reverse, wrt(gains))]
pub fn flat_cost(gains: &[f32; 2], motor: &[f32; 3], target: f32) -> f32 {
    let ([proportional, integral], [torque, friction, drag]) = (*gains, *motor);
    let period: f32 = PERIOD;
    let effort: f32 = EFFORT;
    let supply: f32 = SUPPLY;
    let (mut speed, mut error_sum, mut cost) = (0.0, 0.0, 0.0);
    for _ in 0..HORIZON {
        let error = target - speed;
        error_sum += error;
        let volts = (proportional * error + integral * error_sum).clamp(-supply, supply);
        speed += period * (torque * volts - (friction + drag * speed) * speed);
        cost += error * error + effort * volts * volts;
    }
    cost
}

pub const GRAVITY: f32 = 9.8;

/// How badly the controller would lift an arm from hanging to the angle `target`, if it set the arm's rate.
#[differentiable(reverse, wrt(gains))]
pub fn arm_cost(gains: &Gains, target: f32) -> f32 {
    let (mut angle, mut error_sum, mut cost) = (0.0_f32, 0.0, 0.0);
    for _ in 0..HORIZON {
        let error = target - angle;
        error_sum += error;
        angle += PERIOD * (gains.volts(error, error_sum) - GRAVITY * angle.sin());
        cost += error * error;
    }
    cost
}
