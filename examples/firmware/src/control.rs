//! A motor's speed controller, and the two costs whose gradients tune it.

use autodiff_core::{Differentiable, differentiable};

/// The control period, in seconds.
pub const PERIOD: f32 = 0.02;
/// How many periods the tuner looks ahead. A constant, so the gradient keeps its values in an array.
pub const HORIZON: usize = 50;
/// The most that the driver can put out, in volts.
pub const SUPPLY: f32 = 12.0;
/// What a squared volt costs, against a squared speed error.
pub const EFFORT: f32 = 0.002;

/// A motor that turns a fan.
#[derive(Clone, Copy, Debug, Differentiable)]
pub struct Motor {
    pub torque: f32,
    pub friction: f32,
    pub drag: f32,
}

#[differentiable(reverse)]
impl Motor {
    /// The speed one period later.
    pub fn step(&self, speed: f32, volts: f32) -> f32 {
        speed + PERIOD * (self.torque * volts - (self.friction + self.drag * speed) * speed)
    }
}

#[derive(Clone, Copy, Debug, Differentiable)]
pub struct Gains {
    pub proportional: f32,
    pub integral: f32,
}

#[differentiable(reverse)]
impl Gains {
    pub fn volts(&self, error: f32, error_sum: f32) -> f32 {
        (self.proportional * error + self.integral * error_sum).clamp(-SUPPLY, SUPPLY)
    }
}

/// How badly the controller would bring `motor` from rest to `target`.
#[differentiable(reverse, wrt(gains))]
pub fn tracking_cost(gains: &Gains, motor: &Motor, target: f32) -> f32 {
    let (mut speed, mut error_sum, mut cost) = (0.0, 0.0, 0.0);
    for _ in 0..HORIZON {
        let error = target - speed;
        error_sum += error;
        let volts = gains.volts(error, error_sum);
        speed = motor.step(speed, volts);
        cost += error * error + EFFORT * volts * volts;
    }
    cost
}

/// The voltage during one period, and the speed that was measured at its end.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub volts: f32,
    pub speed: f32,
}

/// How far `motor` strays from a run that began at rest. A log has any length, so the gradient needs a workspace.
#[differentiable(reverse, wrt(motor))]
pub fn model_error(motor: &Motor, log: &[Sample]) -> f32 {
    let (mut speed, mut total) = (0.0, 0.0);
    for sample in log {
        speed = motor.step(speed, sample.volts);
        let miss = speed - sample.speed;
        total += miss * miss;
    }
    total
}
