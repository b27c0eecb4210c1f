//! The comparison. Double precision has room for differences at the extremes of single precision.

use autodiff_core::{Parameters, Tangent};
use autodiff_tests::check::sample;

/// Of the steepest slope of the same output. Where the library's own formula cancels, differences are no better.
const TOLERANCE: f64 = 3e-4;

type Numbers = Vec<f64>;
type Plain = Box<dyn Fn(&[f64]) -> Numbers>;
type Directed = Box<dyn Fn(&[f64], &[f64]) -> (Numbers, Numbers)>;

/// A function and its derivatives, on plain numbers.
pub struct Flat {
    inputs: usize,
    plain: Plain,
    pull: Directed,
    push: Directed,
}

/// Where a function's slopes are not compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Limit {
    /// Where the library's value has overflowed or cancelled, if the slopes or their differences are lost with it.
    NeedsValue,
}

fn flat(value: &impl Tangent) -> Numbers {
    let mut numbers = vec![0.0; value.parameter_count()];
    value.copy_to_flat(&mut numbers);
    numbers
}

fn shaped<X: Tangent + Default>(numbers: &[f64]) -> X {
    let mut value = X::default();
    value.copy_from_flat(numbers);
    value
}

impl Flat {
    pub fn new<X: Tangent + Default + 'static, Y: Tangent + Default + 'static>(
        plain: fn(X) -> Y,
        vjp: fn(X, &mut X, Y) -> Y,
        jvp: fn(X, X) -> (Y, Y),
    ) -> Self {
        let pull = move |x: &[f64], seed: &[f64]| {
            let mut gradient = X::default().zero_tangent();
            (flat(&vjp(shaped(x), &mut gradient, shaped(seed))), flat(&gradient))
        };
        let push = move |x: &[f64], dot: &[f64]| {
            let (value, tangent) = jvp(shaped(x), shaped(dot));
            (flat(&value), flat(&tangent))
        };
        let plain = Box::new(move |x: &[f64]| flat(&plain(shaped(x))));
        Self { inputs: X::default().parameter_count(), plain, pull: Box::new(pull), push: Box::new(push) }
    }

    /// The values are the library's, and a zero seed or tangent gives zero whatever they are.
    fn check_values(&self, x: &[f64]) {
        let bits = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|y| (!y.is_nan()).then(|| y.to_bits())));
        let real = (self.plain)(x);
        for (value, zeros) in [(self.pull)(x, &vec![0.0; real.len()]), (self.push)(x, &vec![0.0; x.len()])] {
            assert!(bits(&value) == bits(&real), "at {x:?} the value is {value:?}, not {real:?}");
            assert!(zeros.iter().all(|zero| *zero == 0.0), "at {x:?} zeros become {zeros:?}");
        }
    }

    /// Each output's slope on the side of `step`, where differences settle on one. `None` if the function jumps there.
    fn differences(&self, x: &[f64], input: usize, step: f64) -> Option<Vec<Option<f64>>> {
        let [real, a, b, c] = [0.0, 1.0, 2.0, 4.0].map(|count| {
            let mut moved = x.to_vec();
            moved[input] = if count == 0.0 { x[input] } else { x[input] + count * step };
            (self.plain)(&moved)
        });
        let slope = |(output, y): (usize, &f64)| {
            let [a, b, c] = [&a, &b, &c].map(|moved| (moved[output] - y) / step);
            let (fine, coarse) = (2.0 * a - 0.5 * b, b - 0.25 * c);
            let is_settled = (fine - coarse).abs() + 8.0 * f64::EPSILON * (y / step).abs() < 1e-6 * fine.abs();
            let is_flat = [a, b, c] == [0.0; 3] && *y == 0.0;
            let is_jump = (a * step).abs() > 1e-3 * y.abs() && (c - a).abs() < 0.01 * a.abs();
            (!is_jump).then_some((is_settled || is_flat).then_some(fine))
        };
        real.iter().enumerate().map(slope).collect()
    }

    /// For each output, its slope on each side that the value belongs to. It has none unless all of those are known.
    fn one_sided_slopes(&self, x: &[f64], input: usize) -> Vec<Numbers> {
        let size = x.iter().fold(0.0, |size: f64, x| size.max(x.abs()));
        let steps = [size.min(1.0), size].map(|scale| (scale.log2().round() - 17.0).exp2());
        let by_step = steps
            .into_iter()
            .filter(|step| *step > 1e-12 * size)
            .map(|step| Vec::from_iter([step, -step].into_iter().filter_map(|step| self.differences(x, input, step))));
        let by_step = Vec::from_iter(by_step);
        let known = |output: usize| by_step.iter().find_map(|sides| sides.iter().map(|side| side[output]).collect());
        (0..(self.plain)(x).len()).map(|output| known(output).unwrap_or_default()).collect()
    }

    /// `expected` is by input and then output. Gives how many slopes that are not zero it compared.
    fn check_slopes(&self, x: &[f64], expected: &[Vec<Numbers>]) -> usize {
        let unit = |length: usize, one: usize| Vec::from_iter((0..length).map(|index| f64::from(index == one)));
        let columns = Vec::from_iter((0..x.len()).map(|input| (self.push)(x, &unit(x.len(), input)).1));
        let mut compared = 0;
        for output in 0..columns[0].len() {
            let row = (self.pull)(x, &unit(columns[0].len(), output)).1;
            let steepest = expected.iter().flat_map(|by| &by[output]).fold(0.0, |most: f64, y| most.max(y.abs()));
            for input in (0..x.len()).filter(|_| (1e-36..1e36).contains(&steepest)) {
                let (sides, found) = (&expected[input][output], [row[input], columns[input][output]]);
                let is_near = |side: &f64| found.iter().all(|y| (y - side).abs() <= TOLERANCE * steepest);
                assert!(
                    sides.is_empty() || sides.iter().any(is_near),
                    "at {x:?} output {output} has the slopes {found:?} by input {input}, not one of {sides:?}"
                );
                compared += usize::from(sides.iter().any(|side| *side != 0.0));
            }
        }
        compared
    }
}

/// Points of every size that single precision has. Some have a zero of either sign, which is where branch cuts are.
fn points(length: usize) -> Vec<Numbers> {
    let mut points = Vec::new();
    for exponent in [0, 3, -3, 8, -12, -22, 22, -40, 40, -70, 70, -110, 110] {
        for seed in 0..(24 / length).max(2) {
            let scaled = |x: f64| f64::from((x * f64::from(exponent).exp2()) as f32);
            let point = Vec::from_iter(sample(length, seed).into_iter().map(scaled));
            for zero in [0.0, -0.0].into_iter().filter(|_| length > 1) {
                points.push(point.clone());
                points.last_mut().unwrap()[seed % length] = zero;
            }
            points.push(point);
        }
    }
    points
}

pub fn compare(single: &Flat, double: &Flat, limit: Option<Limit>) {
    let (length, mut compared) = (single.inputs, 0);
    for special in [0.0, -0.0, 1.0, -1.0, 1e-320, 1e-200, 1e200, f64::INFINITY, f64::NAN] {
        for (seed, every) in [(0, 1), (0, 2), (1, 2), (2, 3), (0, length), (length - 1, length)] {
            let mut x = sample(length, seed);
            x.iter_mut().skip(seed % every).step_by(every).for_each(|x| *x = special);
            [single, double].iter().for_each(|function| function.check_values(&x));
        }
    }
    for x in points(length) {
        [single, double].iter().for_each(|function| function.check_values(&x));
        let (rough, real) = ((single.plain)(&x), (double.plain)(&x));
        let size: f64 = real.iter().map(|y| y.abs()).sum();
        if limit != Some(Limit::NeedsValue) || rough.iter().zip(&real).all(|(a, b)| (a - b).abs() <= 1e-5 * size) {
            let expected = Vec::from_iter((0..length).map(|input| double.one_sided_slopes(&x, input)));
            compared += single.check_slopes(&x, &expected).min(double.check_slopes(&x, &expected));
        }
    }
    assert!(compared >= 20, "only {compared} slopes were compared");
}
