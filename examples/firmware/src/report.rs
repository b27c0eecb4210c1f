//! Checks the gradients, and compares what they cost with the functions and with `by_hand.rs`.

use core::hint::black_box;

use autodiff_core::{Differentiable, Workspace, check_gradient};
use cortex_m_semihosting::hprintln;

use crate::control::{Gains, Motor, Sample, model_error, tracking_cost};
use crate::measure::{Meter, Usage};
use crate::{LONGEST_RUN, by_hand};

/// The most instructions that a gradient may take, in percent of the function's and of the hand-written gradient's.
const LIMITS: (u32, u32) = (300, 120);

/// Returns whether the gradient is within [`LIMITS`].
pub fn on_tracking_cost(meter: &Meter, gains: &Gains, motor: &Motor, target: f32) -> bool {
    for gradient in [tracking_cost::grad(gains, motor, target), by_hand::tracking_cost(gains, motor, target).1] {
        assert_gradient(|gains| tracking_cost(gains, motor, target), gains, &gradient);
    }
    compare(
        "tracking_cost",
        meter.measure(|| keep(tracking_cost(black_box(gains), black_box(motor), black_box(target)))),
        meter.measure(|| keep(tracking_cost::value_and_grad(black_box(gains), black_box(motor), black_box(target)))),
        meter.measure(|| keep(by_hand::tracking_cost(black_box(gains), black_box(motor), black_box(target)))),
    )
}

/// Returns whether the gradient is within [`LIMITS`].
pub fn on_model_error(meter: &Meter, workspace: &mut Workspace<'_>, motor: &Motor, log: &[Sample]) -> bool {
    let mut generated = |motor: &Motor, log: &[Sample]| {
        let mut gradient = motor.zero_tangent();
        (model_error::vjp_in(workspace, motor, &mut gradient, log, 1.0).unwrap(), gradient)
    };
    let mut speeds = [0.0; LONGEST_RUN];
    for (_, gradient) in [generated(motor, log), by_hand::model_error(motor, log, &mut speeds)] {
        assert_gradient(|motor| model_error(motor, log), motor, &gradient);
    }
    compare(
        "model_error",
        meter.measure(|| keep(model_error(black_box(motor), black_box(log)))),
        meter.measure(|| keep(generated(black_box(motor), black_box(log)))),
        meter.measure(|| keep(by_hand::model_error(black_box(motor), black_box(log), black_box(&mut speeds)))),
    )
}

fn keep<T>(result: T) {
    black_box(result);
}

fn assert_gradient<T: Differentiable>(function: impl Fn(&T) -> f32, input: &T, gradient: &T::Tangent) {
    let worst = check_gradient(|input| function(input).into(), input, gradient, 1e-3);
    assert!(worst.error < 1e-2, "entry {} of a gradient is not its finite difference", worst.index);
}

fn compare(name: &str, function: Usage, generated: Usage, by_hand: Usage) -> bool {
    hprintln!("\n{:24} instructions  stack bytes", name);
    for (row, usage) in [("function", function), ("generated gradient", generated), ("hand-written gradient", by_hand)]
    {
        hprintln!("  {:22} {:12} {:12}", row, usage.instructions, usage.stack_bytes);
    }
    let percent_of = |other: Usage| (100 * generated.instructions).div_ceil(other.instructions);
    let percents = (percent_of(function), percent_of(by_hand));
    hprintln!("  {}% of the function, {}% of the hand-written gradient", percents.0, percents.1);
    percents.0 <= LIMITS.0 && percents.1 <= LIMITS.1
}
