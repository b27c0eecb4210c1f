//! Repeating a step until only rounding changes its result. Each number is judged against its own size.

use num_traits::Float;

use crate::{Parameters, Tangent};

/// When to give up.
#[derive(Clone, Copy)]
pub enum Patience {
    Steps(usize),
    /// Once the changes stop shrinking. They may grow at first, so there is a free allowance.
    WhileConverging,
}

const FREE_STEPS: usize = 100_000;

/// `None` if patience runs out or `step` gives it. A number that is NaN before and after a step counts as settled.
pub fn settle<X: Tangent>(mut value: X, patience: Patience, mut step: impl FnMut(X) -> Option<X>) -> Option<X> {
    let (epsilon, _) = precision(&value);
    let (mut peak, mut window, mut earlier) = (value.zero_tangent(), Window::new(&value), None::<Unrest>);
    let limit = if let Patience::Steps(limit) = patience { limit } else { usize::MAX };
    for count in 1..=limit {
        let mut change = value.clone();
        value = step(value)?;
        crate::drivers::parameters::check(&change, &value);
        change.update_numbers(Some(&value), &mut distance);
        if all(&change, &value, |change, number| change == 0.0 || change <= epsilon * number.abs()) {
            return Some(value);
        }
        peak.update_numbers(Some(&value), &mut |peak, number| peak.max(number.abs()));
        window.add(&change);
        if window.steps >= count / 5 + 4 {
            let unrest = core::mem::replace(&mut window, Window::new(&value)).unrest(&value, &peak, epsilon);
            if let Some(earlier) = earlier.replace(unrest) {
                // A small number's swings may grow for a while before they die away, which looks like noise at first.
                if unrest.is_noise(&earlier, epsilon) && (unrest.coarse == 0.0 || count > (limit / 8).min(2000)) {
                    return Some(value);
                }
                if matches!(patience, Patience::WhileConverging) && count > FREE_STEPS && !unrest.is_below(&earlier) {
                    return None;
                }
            }
        }
        // A number that tends to zero never settles against its own size, so in the end it is held to its peak.
        if count == limit {
            change.update_numbers(Some(&value), &mut |change, number| change - epsilon * number.abs());
            return all(&change, &peak, |excess, peak| excess <= epsilon * epsilon * peak).then_some(value);
        }
    }
    None
}

fn distance(from: f64, to: f64) -> f64 {
    match (from.is_nan(), to.is_nan()) {
        (true, true) => 0.0,
        (false, false) => (to - from).abs(),
        _ => f64::INFINITY,
    }
}

pub fn all<X: Tangent>(a: &X, b: &X, holds: impl Fn(f64, f64) -> bool) -> bool {
    let mut all = true;
    a.each_number(Some(b), &mut |a, b| all &= holds(a, b));
    all
}

/// A run of steps. A step's own rounding may keep it from settling, which only shows over several.
struct Window<X> {
    start: X,
    /// How far each number has gone, back and forth.
    path: X,
    steps: usize,
}

/// How much the numbers moved in a step of one window, on average.
#[derive(Clone, Copy)]
struct Unrest {
    /// The largest move relative to the number, of those that are small enough to be its own rounding.
    fine: f64,
    /// The sum of the other moves.
    coarse: f64,
    /// How much of that the rounding of larger numbers can explain.
    explained: f64,
    is_drifting: bool,
}

impl<X: Tangent> Window<X> {
    fn new(start: &X) -> Self {
        Self { start: start.clone(), path: start.zero_tangent(), steps: 0 }
    }

    fn add(&mut self, change: &X) {
        self.path.add_scaled(1.0, change);
        self.steps += 1;
    }

    fn unrest(self, value: &X, peak: &X, epsilon: f64) -> Unrest {
        let (Self { start: mut net, mut path, steps }, noise) = (self, Float::cbrt(epsilon * epsilon));
        net.update_numbers(Some(value), &mut distance);
        net.update_numbers(Some(value), &mut |net, number| net - epsilon * steps as f64 * number.abs());
        let is_drifting = !all(&net, &path, |net, path| path == 0.0 || net <= 0.5 * path);

        let (mut fine, mut coarse, mut explained) = (0.0, 0.0, 0.0);
        path.update_numbers(Some(value), &mut |path, number| {
            let mean = path / steps as f64;
            if mean > 0.0 && mean <= noise * number.abs() {
                (fine, explained) = ((mean / number.abs()).max(fine), explained + 1024.0 * mean);
                return 0.0;
            }
            coarse += mean;
            path
        });
        path.each_number(Some(peak), &mut |path, peak| {
            explained += if path > 0.0 { 16.0 * epsilon * peak } else { 0.0 }
        });
        Unrest { fine, coarse, explained, is_drifting }
    }
}

impl Unrest {
    /// Whether the moves are small, have stopped shrinking and lead nowhere.
    fn is_noise(&self, earlier: &Self, epsilon: f64) -> bool {
        let is_fine_stuck = self.fine <= epsilon || self.fine >= earlier.fine;
        let is_coarse_stuck = self.coarse == 0.0 || (earlier.coarse..=self.explained).contains(&self.coarse);
        is_fine_stuck && is_coarse_stuck && !self.is_drifting
    }

    /// Asking for a whole percent bounds the number of steps.
    fn is_below(&self, earlier: &Self) -> bool {
        let [now, before] =
            if earlier.coarse > 0.0 { [self.coarse, earlier.coarse] } else { [self.fine, earlier.fine] };
        now < 0.99 * before
    }
}

/// The epsilon and the least normal number of the value's coarsest float.
pub fn precision(value: &impl Tangent) -> (f64, f64) {
    let (mut probe, mut is_single) = (value.clone(), false);
    probe.update_numbers(None, &mut |_, _| 1.0 + f64::EPSILON);
    probe.each_number(None, &mut |number, _| is_single |= number == 1.0);
    if is_single { (f32::EPSILON.into(), f32::MIN_POSITIVE.into()) } else { (f64::EPSILON, f64::MIN_POSITIVE) }
}
