//! Compares one compiled program with its dual-number twin at a few points.

use std::panic::catch_unwind;
use std::time::Duration;

use super::dual::{self, Dual, Noise, OutOfRange};
use super::random::Random;

/// Long enough for vector loops with and without a remainder, one too short for them, and one for unrolled ones.
pub const LENGTHS: [usize; 5] = [23, 32, 5, 73, 21];
const TOLERANCE: f64 = 1e-7;
const NOISE: f64 = 1e-13;
const NOISY_RUNS: u64 = 24;
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// The `max_iters` of a loop whose length the generator does not know. A point that exceeds it is skipped.
pub const LARGE_LIMIT: usize = 100;
/// Fixed tapes are on the stack, and unoptimized code copies them.
const STACK_BYTES: usize = 1 << 30;
const SEED: f64 = -2.0;

pub struct Case {
    pub subject: Subject,
    pub dual: fn(&[Dual]) -> Dual,
}

type Directional<R> = Option<fn(&[f64], &[f64]) -> R>;

/// A program as the macro compiled it.
pub struct Subject {
    pub plain: fn(&[f64]) -> f64,
    pub vjp: fn(&[f64], &mut [f64], f64) -> f64,
    pub jvp: Directional<(f64, f64)>,
    pub hvp: Directional<Vec<f64>>,
    /// With `simd = false` values do not depend on rounding choices, so kinks and ties can be compared too.
    pub is_exact: bool,
    /// A reduction may give a tie's slope to any one element.
    pub has_reduction: bool,
}

struct Expected {
    value: f64,
    gradient: Vec<f64>,
    /// The Hessian times [`direction`], unless rounding could change it.
    curvature: Option<Vec<f64>>,
}

fn direction(index: usize) -> f64 {
    (index as f64 + 1.0).sin()
}

/// Makes a `vjp` of `value_and_grad`.
pub fn add_scaled((value, gradient): (f64, Vec<f64>), sum: &mut [f64], seed: f64) -> f64 {
    sum.iter_mut().zip(gradient).for_each(|(sum, slope)| *sum += seed * slope);
    value
}

/// The `main` of a batch: runs the case named by the argument and prints one line.
pub fn main(cases: &[Case]) {
    std::thread::spawn(|| {
        std::thread::sleep(TIME_LIMIT);
        println!("mismatch does not terminate");
        std::process::exit(0);
    });
    let index: usize = std::env::args().nth(1).and_then(|arg| arg.parse().ok()).expect("a case's index");
    std::thread::scope(|scope| {
        let report =
            || println!("{}", cases[index].compare().map_or_else(|why| why, |points| format!("compared {points}")));
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, report).expect("a thread starts");
    });
}

impl Case {
    fn compare(&self) -> Result<usize, String> {
        let mut compared = 0;
        for (point, len) in LENGTHS.into_iter().enumerate() {
            let mut random = Random(point as u64);
            let mut x: Vec<f64> = (0..len).map(|_| 1.5 * random.signed()).collect();
            if self.subject.is_exact && !self.subject.has_reduction && point == LENGTHS.len() - 1 {
                x.iter_mut().for_each(|x| *x = (*x * 2.0).round() / 2.0);
            }
            match catch_unwind(|| self.expected(&x)) {
                Ok(Some(expected)) => match catch_unwind(|| self.subject.compare(&x, &expected)) {
                    Ok(Ok(())) => compared += 1,
                    Ok(Err(what)) => return Err(format!("mismatch {what}, at {x:?}")),
                    Err(panic)
                        if panic.downcast_ref::<String>().is_some_and(|message| exceeds_large_limit(message)) => {}
                    Err(_) => return Err("mismatch a derivative panics".into()),
                },
                Err(panic) if !panic.is::<OutOfRange>() => return Err("invalid the program panics".into()),
                _ => {}
            }
        }
        Ok(compared)
    }

    /// `None` if the value or the gradient is not finite, or rounding could change it.
    fn expected(&self, x: &[f64]) -> Option<Expected> {
        let along = |slope: &dyn Fn(usize) -> f64, noise| {
            dual::start_run(noise);
            let input = |(i, &value)| Dual { value, slope: slope(i), other_slope: direction(i), curvature: 0.0 };
            (self.dual)(&x.iter().enumerate().map(input).collect::<Vec<_>>())
        };
        let partials = (0..x.len()).map(|i| along(&|j| f64::from(i == j), Noise::NONE));
        let (gradient, curvature): (Vec<_>, Vec<_>) = partials.map(|y| (y.slope, y.curvature)).unzip();
        let clean = along(&direction, Noise::NONE);
        let value_noise = if self.subject.is_exact { 0.0 } else { NOISE };
        let noisy = |seed| along(&direction, Noise { value: value_noise, slope: NOISE, random: Random(seed) });
        let noisy: Vec<_> = (0..NOISY_RUNS).map(noisy).collect();
        let is_stable = |part: fn(&Dual) -> f64, size: &[f64]| {
            size.iter().all(|size| size.is_finite())
                && noisy.iter().all(|noisy| is_within(0.01 * TOLERANCE * scale(size), part(noisy), part(&clean)))
        };
        let curvature = is_stable(|y| y.curvature, &curvature).then_some(curvature);
        (is_stable(|y| y.value, &[clean.value]) && is_stable(|y| y.slope, &gradient)).then_some(Expected {
            value: clean.value,
            gradient,
            curvature,
        })
    }
}

impl Subject {
    fn compare(&self, x: &[f64], expected: &Expected) -> Result<(), String> {
        let mut sum = vec![1.0; x.len()];
        self.compare_value("vjp", x, (self.vjp)(x, &mut sum, SEED), expected)?;
        let gradient: Vec<_> = sum.iter().map(|sum| (sum - 1.0) / SEED).collect();
        compare_all("the gradient", &gradient, &expected.gradient)?;

        let v: Vec<_> = (0..x.len()).map(direction).collect();
        if let Some(jvp) = self.jvp {
            let (value, slope) = jvp(x, &v);
            self.compare_value("jvp", x, value, expected)?;
            // Against the reverse sweep, this is `<seed, jvp(v)> = <vjp(seed), v>`.
            for (source, gradient) in [("the oracle", &expected.gradient), ("vjp", &gradient)] {
                let product: f64 = gradient.iter().zip(&v).map(|(slope, v)| slope * v).sum();
                if !is_within(TOLERANCE * scale(gradient), slope, product) {
                    return Err(format!("jvp gives {slope}, but {source} gives {product}"));
                }
            }
        }
        match (self.hvp, &expected.curvature) {
            (Some(hvp), Some(curvature)) => compare_all("hvp", &hvp(x, &v), curvature),
            _ => Ok(()),
        }
    }

    fn compare_value(&self, function: &str, x: &[f64], found: f64, expected: &Expected) -> Result<(), String> {
        let is_identical = found.to_bits() == (self.plain)(x).to_bits();
        match is_within(TOLERANCE * scale(&[expected.value]), found, expected.value) && (is_identical || !self.is_exact)
        {
            true => Ok(()),
            false => Err(format!("the value from {function} is {found}, not {}", expected.value)),
        }
    }
}

fn compare_all(what: &str, found: &[f64], expected: &[f64]) -> Result<(), String> {
    match (0..expected.len()).find(|&i| !is_within(TOLERANCE * scale(expected), found[i], expected[i])) {
        Some(i) => Err(format!("element {i} of {what} is {}, not {}", found[i], expected[i])),
        None => Ok(()),
    }
}

fn exceeds_large_limit(message: &str) -> bool {
    message.contains(&format!("max_iters({LARGE_LIMIT})"))
}

fn scale(gradient: &[f64]) -> f64 {
    gradient.iter().fold(1.0, |largest, slope| slope.abs().max(largest))
}

/// False for a NaN.
fn is_within(tolerance: f64, a: f64, b: f64) -> bool {
    (a - b).abs() <= tolerance
}
