//! Checking a gradient against finite differences.

use core::fmt;

use num_traits::Float;

use crate::{Differentiable, Parameters};

/// The entry of a gradient that is furthest from its finite difference.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WorstEntry {
    /// Its position among the input's floats, in field order.
    pub index: usize,
    /// What the gradient says.
    pub gradient: f64,
    /// What the central difference says.
    pub difference: f64,
    /// The distance between them, relative where either exceeds 1. It is infinite if either is not finite.
    pub error: f64,
}

impl fmt::Display for WorstEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, gradient, difference, error } = self;
        write!(f, "entry {index} is {gradient}, and its finite difference is {difference} (error {error:.1e})")
    }
}

/// Compares `gradient` with central differences of `function` at `input`.
///
/// `step` is relative for entries above 1. About `1e-6` suits `f64`, and `1e-2` suits `f32`.
///
/// ```
/// use autodiff_core::check_gradient;
///
/// let worst = check_gradient(|&[a, b]: &[f64; 2]| a * b, &[2.0, 3.0], &[3.0, 2.5], 1e-6);
/// assert_eq!(worst.index, 1);
/// assert!(worst.error > 0.1);
/// ```
///
/// # Panics
///
/// If `gradient` does not have the shape of `input`.
#[track_caller]
pub fn check_gradient<T: Differentiable>(
    mut function: impl FnMut(&T) -> f64,
    input: &T,
    gradient: &T::Tangent,
    step: f64,
) -> WorstEntry {
    crate::drivers::parameters::check(input, gradient);
    let mut worst = WorstEntry::default();
    for index in 0..input.parameter_count() {
        // The entry is read back, because an `f32` rounds the step.
        let [(low, below), (high, above)] = [-step, step].map(|step| {
            let (mut moved, mut position) = (input.duplicated(), 0..);
            let shift = |value: f64| value + step * Float::max(Float::abs(value), 1.0);
            moved.update_numbers(None, &mut |value, _| {
                if position.next() == Some(index) { shift(value) } else { value }
            });
            (entry(&moved, index), function(&moved))
        });
        let (gradient, difference) = (entry(gradient, index), (above - below) / (high - low));
        let error = Float::abs(gradient - difference) / Float::abs(gradient).max(Float::abs(difference)).max(1.0);
        let error = if error.is_nan() { f64::INFINITY } else { error };
        if index == 0 || error > worst.error {
            worst = WorstEntry { index, gradient, difference, error };
        }
    }
    worst
}

fn entry(numbers: &impl Differentiable, index: usize) -> f64 {
    let (mut found, mut position) = (0.0, 0..);
    numbers.each_number(None, &mut |value, _| found = if position.next() == Some(index) { value } else { found });
    found
}
