//! Compares one compiled program with its dual-number twin at a few points.

use std::panic::catch_unwind;
use std::time::Duration;

use super::dual::{self, Dual, Noise, OutOfRange};
use super::random::Random;

/// Long enough for vector loops with and without a remainder, and one too short for them.
pub const LENGTHS: [usize; 4] = [23, 32, 5, 21];
const TOLERANCE: f64 = 1e-7;
const NOISE: f64 = 1e-13;
const NOISY_RUNS: u64 = 24;
const TIME_LIMIT: Duration = Duration::from_secs(30);

pub struct Case {
    pub plain: fn(&[f64]) -> f64,
    pub value_and_grad: fn(&[f64]) -> (f64, Vec<f64>),
    pub dual: fn(&[Dual]) -> Dual,
    /// With `simd = false` values do not depend on rounding choices, so kinks and ties can be compared too.
    pub is_exact: bool,
    /// A reduction may give a tie's slope to any one element.
    pub has_reduction: bool,
}

/// The `main` of a batch: runs the case named by the argument and prints one line.
pub fn main(cases: &[Case]) {
    std::thread::spawn(|| {
        std::thread::sleep(TIME_LIMIT);
        println!("mismatch does not terminate");
        std::process::exit(0);
    });
    let index: usize = std::env::args().nth(1).and_then(|arg| arg.parse().ok()).expect("a case's index");
    match cases[index].compare() {
        Ok(points) => println!("compared {points}"),
        Err(report) => println!("{report}"),
    }
}

impl Case {
    fn compare(&self) -> Result<usize, String> {
        let mut compared = 0;
        for (point, len) in LENGTHS.into_iter().enumerate() {
            let mut random = Random(point as u64);
            let mut x: Vec<f64> = (0..len).map(|_| 1.5 * random.signed()).collect();
            if self.is_exact && !self.has_reduction && point == LENGTHS.len() - 1 {
                x.iter_mut().for_each(|x| *x = (*x * 2.0).round() / 2.0);
            }
            match catch_unwind(|| self.expected(&x)) {
                Ok(Some((value, gradient))) => {
                    self.compare_at(&x, value, &gradient).map_err(|what| format!("mismatch {what}, at {x:?}"))?;
                    compared += 1;
                }
                Err(panic) if !panic.is::<OutOfRange>() => return Err("invalid the program panics".into()),
                _ => {}
            }
        }
        Ok(compared)
    }

    fn compare_at(&self, x: &[f64], value: f64, gradient: &[f64]) -> Result<(), String> {
        let (found, found_gradient) = catch_unwind(|| (self.value_and_grad)(x)).map_err(|_| "the gradient panics")?;
        let is_identical = found.to_bits() == (self.plain)(x).to_bits();
        if !is_within(TOLERANCE * (1.0 + value.abs()), found, value) || (self.is_exact && !is_identical) {
            return Err(format!("the value is {found}, not {value}"));
        }
        let tolerance = TOLERANCE * scale(gradient);
        match (0..x.len()).find(|&i| !is_within(tolerance, found_gradient[i], gradient[i])) {
            Some(i) => Err(format!("slope {i} is {}, not {}", found_gradient[i], gradient[i])),
            None => Ok(()),
        }
    }

    /// The value and gradient, unless they are not finite or rounding could change them.
    fn expected(&self, x: &[f64]) -> Option<(f64, Vec<f64>)> {
        let along = |direction: &dyn Fn(usize) -> f64, noise| {
            dual::start_run(noise);
            let x: Vec<_> = x.iter().enumerate().map(|(i, &value)| Dual { value, slope: direction(i) }).collect();
            (self.dual)(&x)
        };
        let gradient: Vec<_> = (0..x.len()).map(|i| along(&|j| f64::from(i == j), Noise::NONE).slope).collect();
        let oblique = |i: usize| (i as f64 + 1.0).sin();
        let clean = along(&oblique, Noise::NONE);
        let is_stable = (0..NOISY_RUNS).all(|seed| {
            let noise = Noise { value: if self.is_exact { 0.0 } else { NOISE }, slope: NOISE, random: Random(seed) };
            let noisy = along(&oblique, noise);
            is_within(0.01 * TOLERANCE * (1.0 + clean.value.abs()), noisy.value, clean.value)
                && is_within(0.01 * TOLERANCE * scale(&gradient), noisy.slope, clean.slope)
        });
        (is_stable && gradient.iter().all(|slope| slope.is_finite())).then_some((clean.value, gradient))
    }
}

fn scale(gradient: &[f64]) -> f64 {
    gradient.iter().fold(1.0, |largest, slope| slope.abs().max(largest))
}

/// False for a NaN.
fn is_within(tolerance: f64, a: f64, b: f64) -> bool {
    (a - b).abs() <= tolerance
}
