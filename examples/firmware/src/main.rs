//! A speed controller that tunes itself. After each run it fits its model of the motor to what it logged, and then
//! improves its gains on that model. There is no heap.

#![no_std]
#![no_main]

mod control;
#[cfg(feature = "report")]
mod report;

use autodiff_core::{Differentiable, Workspace};
use cortex_m as _; // Semihosting needs its critical section.
use cortex_m_semihosting::{debug, hprintln};

use crate::control::{Gains, HORIZON, Motor, Sample, model_error, tracking_cost};

/// Stands in for the hardware. The tuner sees only its logs.
const REAL_MOTOR: Motor = Motor { torque: 6.0, friction: 1.5, drag: 0.2 };
const TARGET: f32 = 10.0;
const FIRST_GAINS: Gains = Gains { proportional: 0.1, integral: 0.01 };
const LONGEST_RUN: usize = 100;

/// Drives the real motor from rest, for as many periods as `log` holds.
fn run(gains: &Gains, log: &mut [Sample]) {
    let (mut speed, mut error_sum) = (0.0, 0.0);
    for sample in log {
        error_sum += TARGET - speed;
        let volts = gains.volts(TARGET - speed, error_sum);
        speed = REAL_MOTOR.step(speed, volts);
        *sample = Sample { volts, speed };
    }
}

/// A step of Rprop, which needs no learning rate: it grows while the slope keeps its sign, and halves when it flips.
#[derive(Clone, Copy)]
struct Step(f32);

impl Step {
    const FIRST: Self = Self(0.02);

    /// Steps are relative, so `value` stays positive.
    fn descend(&mut self, value: &mut f32, slope: f32) {
        self.0 = (self.0 * if self.0 * slope < 0.0 { 1.2 } else { -0.5 }).clamp(-0.2, 0.2);
        *value *= 1.0 + self.0;
    }
}

fn fit(model: &mut Motor, log: &[Sample], workspace: &mut Workspace<'_>) {
    let mut steps = [Step::FIRST; 3];
    for _ in 0..100 {
        let mut slopes = model.zero_tangent();
        model_error::vjp_in(workspace, model, &mut slopes, log, 1.0).expect("the workspace fits the longest run");
        steps[0].descend(&mut model.torque, slopes.torque);
        steps[1].descend(&mut model.friction, slopes.friction);
        steps[2].descend(&mut model.drag, slopes.drag);
    }
}

fn tune(gains: &mut Gains, model: &Motor) {
    let mut steps = [Step::FIRST; 2];
    for _ in 0..10 {
        let slopes = tracking_cost::grad(gains, model, TARGET);
        steps[0].descend(&mut gains.proportional, slopes.proportional);
        steps[1].descend(&mut gains.integral, slopes.integral);
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut model = Motor { torque: 3.0, friction: 1.0, drag: 0.5 };
    let mut gains = FIRST_GAINS;
    let (mut log, mut bytes) = ([Sample::default(); LONGEST_RUN], [0; 10 * LONGEST_RUN]);
    let mut workspace = Workspace::over(&mut bytes);

    let untuned = tracking_cost(&gains, &REAL_MOTOR, TARGET);
    for periods in (HORIZON..=LONGEST_RUN).step_by(10) {
        run(&gains, &mut log[..periods]);
        fit(&mut model, &log[..periods], &mut workspace);
        tune(&mut gains, &model);
    }
    let tuned = tracking_cost(&gains, &REAL_MOTOR, TARGET);
    hprintln!("cost on the real motor: {} untuned, {} tuned", untuned as u32, tuned as u32);
    hprintln!("the workspace held {} bytes", workspace.high_water());
    assert!(tuned < 0.3 * untuned && (model.torque / REAL_MOTOR.torque - 1.0).abs() < 0.05);

    #[cfg(feature = "report")]
    assert!(report::report(&mut workspace, &REAL_MOTOR, &log), "a gradient takes too many instructions");
    exit(debug::EXIT_SUCCESS)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    hprintln!("{}", info);
    exit(debug::EXIT_FAILURE)
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}
