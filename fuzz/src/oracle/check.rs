//! Compares one compiled program with its plain function and its dual-number twin at a few points.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::dual::{Double, Float, Single};
use super::jet::{self, DOUBLE, Jet, Noise, OutOfRange, Precision, SINGLE};
use super::random::Random;
use super::trace::{self, Event};

/// Long enough for vector loops with and without a remainder, one too short for them, and one for unrolled ones.
pub const LENGTHS: [usize; 5] = [23, 32, 5, 73, 21];
const NOISY_RUNS: u64 = 24;
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The `max_iters` of a loop whose length the generator does not know. A point that exceeds it is skipped.
pub const LARGE_LIMIT: usize = 100;
/// Fixed tapes are on the stack, and unoptimized code copies them.
const STACK_BYTES: usize = 1 << 30;
const SEED: f64 = -2.0;

/// The float type of a program's `f`.
pub trait Primitive: Copy + Into<f64> {
    type Dual: Float;

    fn nearest(value: f64) -> Self;
}

impl Primitive for f64 {
    type Dual = Double;

    fn nearest(value: f64) -> Self {
        value
    }
}

impl Primitive for f32 {
    type Dual = Single;

    fn nearest(value: f64) -> Self {
        value as Self
    }
}

pub enum Case {
    Double(Subject<f64>),
    Single(Subject<f32>),
}

type Vjp<T> = fn(&[T], &mut [T], T) -> T;
type Directional<T, R> = Option<fn(&[T], &[T]) -> R>;

/// A program as the macro compiled it, and its twin.
pub struct Subject<T: Primitive> {
    pub plain: fn(&[T]) -> T,
    pub twin: fn(&[T::Dual]) -> T::Dual,
    pub vjp: Option<Vjp<T>>,
    pub jvp: Directional<T, (T, T)>,
    pub hvp: Directional<T, Vec<T>>,
    /// With `simd = false`, every value is the function's to the bit.
    pub is_exact: bool,
    /// Some of the arithmetic is in `f32`.
    pub is_coarse: bool,
}

/// What the twin gives at a point. A part is absent if it is not finite, or if rounding could change it.
struct Expected {
    exact: f64,
    events: Vec<Event>,
    has_stable_value: bool,
    gradient: Option<Vec<f64>>,
    /// The Hessian times [`direction`].
    curvature: Option<Vec<f64>>,
}

/// Both widths hold it exactly.
fn direction(index: usize) -> f64 {
    f64::from((index as f32 + 1.0).sin())
}

/// Makes a `vjp` of `value_and_grad`.
pub fn add_scaled<T: Primitive>((value, gradient): (T, Vec<T>), sum: &mut [T], seed: T) -> T {
    for (sum, slope) in sum.iter_mut().zip(gradient) {
        *sum = T::nearest((*sum).into() + seed.into() * slope.into());
    }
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
        let report = || println!("{}", cases[index].check().map_or_else(|why| why, |n| format!("compared {n}")));
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, report).expect("a thread starts");
    });
}

impl Case {
    /// The number of points at which the gradient was compared, or what went wrong.
    pub fn check(&self) -> Result<usize, String> {
        match self {
            Self::Double(subject) => subject.check(),
            Self::Single(subject) => subject.check(),
        }
    }
}

impl<T: Primitive> Subject<T> {
    fn precision(&self) -> Precision {
        if self.is_coarse { SINGLE } else { DOUBLE }
    }

    fn check(&self) -> Result<usize, String> {
        let mut compared = 0;
        for (point, len) in LENGTHS.into_iter().enumerate() {
            let mut random = Random(point as u64);
            // The last point lands on kinks and ties.
            let place = |x: f64| if point == LENGTHS.len() - 1 { (x * 2.0).round() / 2.0 } else { x };
            let x: Vec<T> = (0..len).map(|_| T::nearest(place(1.5 * random.signed()))).collect();
            let expected = match catch_unwind(AssertUnwindSafe(|| self.expected(&x))) {
                Ok(expected) => expected,
                Err(panic) if panic.is::<OutOfRange>() => continue,
                Err(_) => return Err("invalid the program panics".into()),
            };
            match catch_unwind(AssertUnwindSafe(|| self.compare(&x, &expected))) {
                Ok(Ok(())) => compared += usize::from(expected.gradient.is_some()),
                Ok(Err(what)) => return Err(format!("mismatch {what}, at point {point}")),
                Err(panic) if panic.downcast_ref::<String>().is_some_and(|message| exceeds_large_limit(message)) => {}
                Err(_) => return Err("mismatch a derivative panics".into()),
            }
        }
        Ok(compared)
    }

    fn expected(&self, x: &[T]) -> Expected {
        let along = |slope: &dyn Fn(usize) -> f64, noise| {
            jet::start_run(noise);
            let input = |(i, &x): (usize, &T)| {
                T::Dual::new(Jet { slope: slope(i), other_slope: direction(i), ..Jet::constant(x.into()) })
            };
            traced(|| (self.twin)(&x.iter().enumerate().map(input).collect::<Vec<_>>()).jet())
        };
        let partials = (0..x.len()).map(|i| along(&|j| f64::from(i == j), Noise::NONE).0);
        let (gradient, curvature): (Vec<_>, Vec<_>) = partials.map(|y| (y.slope, y.curvature)).unzip();
        let (clean, events) = along(&direction, Noise::NONE);
        let noise = |seed| Noise { on_values: !self.is_exact, on_slopes: true, random: Random(seed) };
        let noisy: Vec<_> = (0..NOISY_RUNS).map(|seed| along(&direction, noise(seed)).0).collect();
        let is_stable = |part: fn(&Jet) -> f64, size: &[f64]| {
            let allowed = self.precision().stability * scale(size);
            size.iter().all(|size| size.is_finite())
                && noisy.iter().all(|noisy| is_within(allowed, part(noisy), part(&clean)))
        };
        let has_stable_value = is_stable(|y| y.value, &[clean.value]);
        let gradient = (has_stable_value && is_stable(|y| y.slope, &gradient)).then_some(gradient);
        let curvature = (gradient.is_some() && is_stable(|y| y.curvature, &curvature)).then_some(curvature);
        Expected { exact: clean.exact, events, has_stable_value, gradient, curvature }
    }

    fn compare(&self, x: &[T], expected: &Expected) -> Result<(), String> {
        // The attribute rewrites `f` too, and the twin has never been through it.
        let (value, events) = traced(|| (self.plain)(x).into());
        if !is_identical(value + 0.0, expected.exact + 0.0) {
            return Err(format!("f itself gives {value}, but its twin {}", expected.exact));
        }
        if let Some(difference) = trace::first_difference(&events, &expected.events, true) {
            return Err(format!("in f itself, {difference}"));
        }
        let Some(vjp) = self.vjp else { return Ok(()) };
        let tolerance = self.precision().tolerance;
        let compare_sweep = |function: &str, found: f64, found_events: Vec<Event>| {
            if let Some(difference) = trace::first_difference(&found_events, &events, self.is_exact) {
                return Err(format!("in {function}, {difference}"));
            }
            let is_close = !expected.has_stable_value || is_within(tolerance * scale(&[value]), found, value);
            match if self.is_exact { is_identical(found, value) } else { is_close } {
                true => Ok(()),
                false => Err(format!("the value from {function} is {found}, not {value}")),
            }
        };

        let mut sum = vec![T::nearest(1.0); x.len()];
        let (found, found_events) = traced(|| vjp(x, &mut sum, T::nearest(SEED)));
        compare_sweep("vjp", found.into(), found_events)?;
        let gradient: Vec<_> = sum.iter().map(|&sum| (sum.into() - 1.0) / SEED).collect();
        if let Some(expected) = &expected.gradient {
            compare_all("the gradient", tolerance, &gradient, expected)?;
        }

        let v: Vec<_> = (0..x.len()).map(|i| T::nearest(direction(i))).collect();
        if let Some(jvp) = self.jvp {
            let ((found, slope), found_events) = traced(|| jvp(x, &v));
            compare_sweep("jvp", found.into(), found_events)?;
            let slope: f64 = slope.into();
            // Against the reverse sweep, this is `<seed, jvp(v)> = <vjp(seed), v>`.
            for (source, gradient) in expected.gradient.iter().flat_map(|g| [("the oracle", g), ("vjp", &gradient)]) {
                let product: f64 = gradient.iter().enumerate().map(|(i, slope)| slope * direction(i)).sum();
                if !is_within(tolerance * scale(gradient), slope, product) {
                    return Err(format!("jvp gives {slope}, but {source} gives {product}"));
                }
            }
        }
        // A second derivative may run the body more than once, so its events are not compared.
        if let (Some(hvp), Some(curvature)) = (self.hvp, &expected.curvature) {
            let found: Vec<f64> = hvp(x, &v).into_iter().map(T::into).collect();
            compare_all("hvp", tolerance, &found, curvature)?;
        }
        Ok(())
    }
}

fn traced<R>(run: impl FnOnce() -> R) -> (R, Vec<Event>) {
    trace::take();
    (run(), trace::take())
}

fn compare_all(what: &str, tolerance: f64, found: &[f64], expected: &[f64]) -> Result<(), String> {
    match (0..expected.len()).find(|&i| !is_within(tolerance * scale(expected), found[i], expected[i])) {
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

fn is_identical(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// False for a NaN.
fn is_within(tolerance: f64, a: f64, b: f64) -> bool {
    (a - b).abs() <= tolerance
}
