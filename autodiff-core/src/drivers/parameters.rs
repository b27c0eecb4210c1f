//! What a training loop does with a model and its gradient.

use num_traits::Float;

use super::check_shape;
use crate::Differentiable;

/// Treats a [`Differentiable`] value, or a tangent, as the vector of its floats, in field order.
///
/// The methods that take a tangent panic if it does not have the value's shape.
///
/// ```
/// use autodiff_core::{Differentiable, Parameters};
///
/// #[derive(Differentiable)]
/// struct Line {
///     slope: f64,
///     offset: f32,
/// }
///
/// let mut line = Line { slope: 1.0, offset: 0.0 };
/// let gradient = LineTangent { slope: 3.0, offset: 4.0 };
/// line.add_scaled(-0.5, &gradient);
/// assert_eq!((line.slope, line.offset, gradient.tangent_norm()), (-0.5, -2.0, 5.0));
/// ```
pub trait Parameters: Differentiable {
    /// How many floats it holds.
    fn parameter_count(&self) -> usize {
        let mut count = 0;
        self.each_number(None, &mut |_, _| count += 1);
        count
    }

    /// `self += rate * tangent`
    #[track_caller]
    fn add_scaled(&mut self, rate: f64, tangent: &Self::Tangent) {
        check(self, tangent);
        update(self, Some(tangent), |value, step| value + rate * step);
    }

    /// `self *= factor`
    fn scale_by(&mut self, factor: f64) {
        update(self, None, |value, _| value * factor);
    }

    /// The dot product with a tangent.
    #[track_caller]
    fn tangent_dot(&self, tangent: &Self::Tangent) -> f64 {
        check(self, tangent);
        let mut sum = 0.0;
        self.each_number(Some(tangent), &mut |a, b| sum += a * b);
        sum
    }

    /// The Euclidean norm.
    fn tangent_norm(&self) -> f64 {
        let mut sum = 0.0;
        self.each_number(None, &mut |value, _| sum += value * value);
        Float::sqrt(sum)
    }

    /// Copies the floats into `flat`, which must have [`parameter_count`](Self::parameter_count) entries.
    #[track_caller]
    fn copy_to_flat(&self, flat: &mut [f64]) {
        assert_eq!(flat.len(), self.parameter_count(), "the slice must have one entry for each parameter");
        let mut entries = flat.iter_mut();
        self.each_number(None, &mut |value, _| entries.next().into_iter().for_each(|entry| *entry = value));
    }

    /// Sets the floats from `flat`, which must have [`parameter_count`](Self::parameter_count) entries.
    #[track_caller]
    fn copy_from_flat(&mut self, flat: &[f64]) {
        assert_eq!(flat.len(), self.parameter_count(), "the slice must have one entry for each parameter");
        let mut entries = flat.iter().copied();
        update(self, None, |value, _| entries.next().unwrap_or(value));
    }
}

impl<T: Differentiable + ?Sized> Parameters for T {}

#[track_caller]
fn update<T: Differentiable + ?Sized>(
    value: &mut T,
    paired: Option<&T::Tangent>,
    mut new: impl FnMut(f64, f64) -> f64,
) {
    let mut count = 0;
    value.update_numbers(paired, &mut |number, other| {
        count += 1;
        new(number, other)
    });
    assert!(count == T::parameter_count(value), "numbers behind a shared reference cannot be updated; own them");
}

#[track_caller]
pub(crate) fn check<T: Differentiable + ?Sized>(value: &T, tangent: &T::Tangent) {
    check_shape("the tangent", &value, tangent);
}
