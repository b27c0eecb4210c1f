//! The same gradients written by hand, to compare with. Each returns the value too, and stores only what it must.

use num_traits::Float;

use super::variants::GRAVITY;
use crate::control::{EFFORT, Gains, GainsTangent, HORIZON, Motor, MotorTangent, PERIOD, SUPPLY, Sample};

pub fn tracking_cost(gains: &Gains, motor: &Motor, target: f32) -> (f32, GainsTangent) {
    let (mut speed, mut error_sum, mut cost) = (0.0, 0.0, 0.0);
    let tape: [_; HORIZON] = core::array::from_fn(|_| {
        let error = target - speed;
        error_sum += error;
        let volts = gains.volts(error, error_sum);
        let record = (speed, error_sum, volts);
        speed = motor.step(speed, volts);
        cost += error * error + EFFORT * volts * volts;
        record
    });

    let (push, decay, curve) = (PERIOD * motor.torque, 1.0 - PERIOD * motor.friction, 2.0 * PERIOD * motor.drag);
    let (mut d_speed, mut d_error_sum) = (0.0, 0.0);
    let mut gradient = GainsTangent { proportional: 0.0, integral: 0.0 };
    for &(speed, error_sum, volts) in tape.iter().rev() {
        let error = target - speed;
        let mut d_error = error + error;
        if volts.abs() < SUPPLY {
            let d_volts = push * d_speed + 2.0 * EFFORT * volts;
            gradient.proportional += d_volts * error;
            gradient.integral += d_volts * error_sum;
            d_error += d_volts * gains.proportional;
            d_error_sum += d_volts * gains.integral;
        }
        d_speed = d_speed * (decay - curve * speed) - (d_error + d_error_sum);
    }
    (cost, gradient)
}

/// `speeds` must be as long as `log`.
pub fn model_error(motor: &Motor, log: &[Sample], speeds: &mut [f32]) -> (f32, MotorTangent) {
    let speeds = &mut speeds[..log.len()];
    let (mut speed, mut total) = (0.0, 0.0);
    for (sample, before) in log.iter().zip(speeds.iter_mut()) {
        *before = speed;
        speed = motor.step(speed, sample.volts);
        let miss = speed - sample.speed;
        total += miss * miss;
    }

    // The adjoint of the speed is halved, and the constant factors are left to the end.
    let (decay, curve) = (1.0 - PERIOD * motor.friction, 2.0 * PERIOD * motor.drag);
    let (mut d_speed, mut torque, mut friction, mut drag) = (0.0, 0.0, 0.0, 0.0);
    for (sample, &before) in log.iter().zip(speeds.iter()).rev() {
        d_speed += speed - sample.speed;
        speed = before;
        torque += d_speed * sample.volts;
        friction += d_speed * speed;
        drag += d_speed * speed * speed;
        d_speed *= decay - curve * speed;
    }
    let scale = 2.0 * PERIOD;
    (total, MotorTangent { torque: scale * torque, friction: -scale * friction, drag: -scale * drag })
}

pub fn arm_cost(gains: &Gains, target: f32) -> (f32, GainsTangent) {
    let (mut angle, mut error_sum, mut cost) = (0.0_f32, 0.0, 0.0);
    let tape: [_; HORIZON] = core::array::from_fn(|_| {
        let error = target - angle;
        error_sum += error;
        let (volts, (sin, cos)) = (gains.volts(error, error_sum), angle.sin_cos());
        angle += PERIOD * (volts - GRAVITY * sin);
        cost += error * error;
        (error, error_sum, volts, cos)
    });

    let (mut d_angle, mut d_error_sum) = (0.0, 0.0);
    let mut gradient = GainsTangent { proportional: 0.0, integral: 0.0 };
    for &(error, error_sum, volts, cos) in tape.iter().rev() {
        let (d_rate, mut d_error) = (PERIOD * d_angle, error + error);
        if volts.abs() < SUPPLY {
            gradient.proportional += d_rate * error;
            gradient.integral += d_rate * error_sum;
            d_error += d_rate * gains.proportional;
            d_error_sum += d_rate * gains.integral;
        }
        d_angle -= d_rate * GRAVITY * cos + d_error + d_error_sum;
    }
    (cost, gradient)
}
