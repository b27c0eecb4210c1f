//! Repeating a step until only rounding changes its result.

use num_traits::Float;

use crate::{Parameters, Tangent};

/// `None` if `limit` steps are not enough, or if a number stops being finite.
pub fn settle<X: Tangent>(mut value: X, limit: usize, mut step: impl FnMut(X) -> X) -> Option<X> {
    let (epsilon, mut peak) = (epsilon(&value), value.zero_tangent());
    let (mut earlier, mut earlier_size, mut next_look) = (value.clone(), f64::INFINITY, 0);
    for count in 0..limit {
        let mut change = value.clone();
        value = step(value);
        change.add_scaled(-1.0, &value);
        let size = Some(magnitude(&change)).filter(|size| size.is_finite())?;

        // A number that tends to zero is measured against the largest that it has been.
        peak.update_numbers(Some(&value), &mut |peak, number| peak.max(number.abs()));
        change.update_numbers(Some(&value), &mut |change, number| change.abs() - epsilon * number.abs());
        let mut is_settled = true;
        change.each_number(Some(&peak), &mut |excess, peak| is_settled &= excess <= epsilon * epsilon * peak);

        // A step's own rounding may keep it from settling. Its changes then stop shrinking, and lead nowhere.
        if count == next_look {
            let noise = (Float::cbrt(epsilon * epsilon) * magnitude(&value)).max(16.0 * epsilon * magnitude(&peak));
            earlier.add_scaled(-1.0, &value);
            is_settled |= size >= earlier_size && size.max(magnitude(&earlier)) <= noise;
            (earlier, earlier_size, next_look) = (value.clone(), size, count + count / 4 + 4);
        }
        if is_settled {
            return Some(value);
        }
    }
    None
}

fn magnitude(value: &impl Tangent) -> f64 {
    let mut sum = 0.0;
    value.each_number(None, &mut |number, _| sum += number.abs());
    sum
}

/// That of the value's coarsest float.
fn epsilon(value: &impl Tangent) -> f64 {
    let (mut probe, mut is_single) = (value.clone(), false);
    probe.update_numbers(None, &mut |_, _| 1.0 + f64::EPSILON);
    probe.each_number(None, &mut |number, _| is_single |= number == 1.0);
    if is_single { f32::EPSILON.into() } else { f64::EPSILON }
}
