//! Finding a root, and estimating the slope there.

use num_traits::Float;

/// The root, and the slope of the last secant that agreed with those before it. That is NaN if none did.
pub fn bisect<T: Float>(low: T, high: T, residual: &(impl Fn(T) -> T + ?Sized)) -> Option<(T, f64)> {
    const AGREEMENTS: usize = 3;
    let (zero, two, eighth) = (T::zero(), T::from(2.0)?, T::from(0.125)?);
    let mut ends = [low, high].map(|x| (x, residual(x)));
    if ends[0].1 > ends[1].1 {
        ends.reverse();
    }
    if !(ends[0].1 <= zero && ends[1].1 >= zero && low.is_finite() && high.is_finite()) {
        return None;
    }
    let (mut slope, mut last_secant, mut agreements) = (T::nan(), T::nan(), 0);
    loop {
        let [(below, under), (above, over)] = ends;
        let middle = below / two + above / two;
        // An exact zero is common, and ends the search as soon as the slope is known.
        if middle == below || middle == above || (agreements >= AGREEMENTS && under.abs().min(over) == zero) {
            return Some((if -under <= over { below } else { above }, slope.to_f64()?));
        }
        let secant = (over - under) / (above - below);
        agreements = if (secant - last_secant).abs() < eighth * secant.abs() { agreements + 1 } else { 0 };
        slope = if agreements >= AGREEMENTS { secant } else { slope };
        last_secant = secant;
        let value = Some(residual(middle)).filter(|value| !value.is_nan())?;
        ends[usize::from(value > zero)] = (middle, value);
    }
}
