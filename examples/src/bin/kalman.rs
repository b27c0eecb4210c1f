//! Tracks a turning vehicle from ranges and bearings, with an extended Kalman filter. The Jacobians come from the
//! macro, and nothing here touches the heap.

use std::array::from_fn;

use autodiff_core::differentiable;

/// Position east and north, heading, speed and turn rate.
type State = [f64; 5];
type Matrix<const ROWS: usize, const COLUMNS: usize> = [[f64; COLUMNS]; ROWS];

const STEP: f64 = 0.1;
const BEACON: [f64; 2] = [-20.0, 5.0];
/// The standard deviations of each step's disturbance, and of a range and a bearing.
const DISTURBANCE: State = [0.01, 0.01, 0.002, 0.01, 0.002];
const NOISE: [f64; 2] = [0.3, 0.01];

#[differentiable(forward)]
fn advance(&[east, north, heading, speed, turn]: &[f64; 5]) -> [f64; 5] {
    let (sine, cosine) = (heading + 0.5 * STEP * turn).sin_cos();
    [east + STEP * speed * cosine, north + STEP * speed * sine, heading + STEP * turn, speed, turn]
}

/// Two rows and five columns, so `jacobian` picks reverse mode.
#[differentiable(forward, reverse, wrt(state))]
fn observe(state: &[f64; 5], beacon: [f64; 2]) -> [f64; 2] {
    let (east, north) = (state[0] - beacon[0], state[1] - beacon[1]);
    [east.hypot(north), north.atan2(east)]
}

struct Filter {
    state: State,
    covariance: Matrix<5, 5>,
}

impl Filter {
    fn predict(&mut self) {
        let (state, motion) = advance::value_and_jacobian(&self.state);
        let spread = times_transposed(&times_transposed(&motion, &self.covariance), &motion);
        *self = Self { state, covariance: plus_variances(spread, DISTURBANCE) };
    }

    fn update(&mut self, measured: [f64; 2]) {
        let (expected, sensor) = observe::value_and_jacobian(&self.state, BEACON);
        let shared = times_transposed(&self.covariance, &sensor);
        let [[a, b], [c, d]] =
            plus_variances(times_transposed(&times_transposed(&sensor, &self.covariance), &sensor), NOISE);
        let inverse = [[d, -b], [-c, a]].map(|row| row.map(|entry| entry / (a * d - b * c)));
        let gain = times_transposed(&shared, &inverse);
        let learned = times_transposed(&gain, &shared);
        for i in 0..5 {
            self.state[i] += (0..2).map(|k| gain[i][k] * (measured[k] - expected[k])).sum::<f64>();
            self.covariance[i] = from_fn(|j| self.covariance[i][j] - 0.5 * (learned[i][j] + learned[j][i]));
        }
    }
}

fn times_transposed<const M: usize, const K: usize, const N: usize>(
    a: &Matrix<M, K>,
    b: &Matrix<N, K>,
) -> Matrix<M, N> {
    a.map(|left| b.map(|right| (0..K).map(|k| left[k] * right[k]).sum()))
}

fn plus_variances<const N: usize>(mut matrix: Matrix<N, N>, deviations: [f64; N]) -> Matrix<N, N> {
    (0..N).for_each(|i| matrix[i][i] += deviations[i] * deviations[i]);
    matrix
}

/// Filters a simulated drive, and reports the true and the estimated state after each step.
fn track(steps: usize, mut report: impl FnMut(usize, &State, &State)) {
    let mut truth = [0.0, 0.0, 0.3, 4.0, 0.25];
    let covariance = plus_variances(Matrix::default(), [2.0, 2.0, 0.5, 2.0, 0.3]);
    let (mut filter, mut seed) = (Filter { state: [1.0, -1.0, 0.0, 3.0, 0.0], covariance }, 1u32);
    // Uniform, with unit variance.
    let mut random = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (f64::from(seed) / f64::from(u32::MAX) - 0.5) * 12f64.sqrt()
    };
    for step in 1..=steps {
        truth = advance(&truth);
        let exact = observe(&truth, BEACON);
        filter.predict();
        filter.update(from_fn(|k| exact[k] + NOISE[k] * random()));
        report(step, &truth, &filter.state);
    }
}

fn miss(truth: &State, estimate: &State) -> f64 {
    (truth[0] - estimate[0]).hypot(truth[1] - estimate[1])
}

fn main() {
    println!("time  position error  speed  turn rate");
    track(100, |step, truth, estimate| {
        if step % 10 == 0 {
            println!(
                "{:4.0}  {:14.2}  {:5.2}  {:9.3}",
                step as f64 * STEP,
                miss(truth, estimate),
                estimate[3],
                estimate[4]
            );
        }
    });
}

#[test]
fn finds_the_speed_and_the_turn_rate_that_it_never_measures() {
    track(100, |step, truth, estimate| {
        let errors = [miss(truth, estimate), truth[3] - estimate[3], truth[4] - estimate[4]];
        assert!(step < 60 || (errors[0] < 0.25 && errors[1].abs() < 0.1 && errors[2].abs() < 0.02), "{errors:?}");
    });
}
