//! Finding a root, and telling a simple one from a multiple one or a jump.

use num_traits::Float;

/// A point and its residual.
type Sample<T> = (T, T);

/// What the search saw around a root.
#[derive(Clone, Copy)]
pub struct Crossing {
    /// The slope of the last secant that agreed with those before it, or else of the first.
    pub slope: f64,
    /// The flattest of those. The slope at a multiple root is far flatter still.
    pub least_slope: f64,
    /// A point just beside the root.
    pub beside: f64,
    pub is_jump: bool,
}

pub fn bisect<T: Float>(low: T, high: T, residual: &(impl Fn(T) -> T + ?Sized)) -> Option<(T, Crossing)> {
    const AGREEMENTS: usize = 3;
    let (zero, eighth) = (T::zero(), T::from(0.125)?);
    let mut ends = [low, high].map(|x| (x, residual(x)));
    if ends[0].1 > ends[1].1 {
        ends.reverse();
    }
    if !(ends[0].1 <= zero && ends[1].1 >= zero && low.is_finite() && high.is_finite()) {
        return None;
    }
    let (bracket, mut agreements) = (ends, 0);
    let [mut slope, mut least_slope, mut last_secant] = [secant(ends); 3];
    // Floats are so dense near zero that an exact root there would take a thousand more halvings.
    let least_width = (high * T::epsilon() - low * T::epsilon()).abs() * T::epsilon();
    while let Some(middle) = middle(ends) {
        if (-ends[0].1).min(ends[1].1) == zero && (ends[1].0 - ends[0].0).abs() <= least_width {
            break;
        }
        let value = Some(residual(middle)).filter(|value| !value.is_nan())?;
        ends[usize::from(value > zero)] = (middle, value);
        let secant = secant(ends);
        agreements = if (secant - last_secant).abs() < eighth * secant.abs() { agreements + 1 } else { 0 };
        if agreements >= AGREEMENTS {
            slope = secant;
            least_slope = if least_slope.abs() < secant.abs() { least_slope } else { secant };
        }
        last_secant = secant;
    }
    let nearer = usize::from(-ends[0].1 > ends[1].1);
    let crossing = Crossing {
        slope: slope.to_f64()?,
        least_slope: least_slope.to_f64()?,
        beside: ends[1 - nearer].0.to_f64()?,
        is_jump: is_jump(bracket, ends, slope, residual)?,
    };
    Some((ends[nearer].0, crossing))
}

fn secant<T: Float>([a, b]: [Sample<T>; 2]) -> T {
    (b.1 - a.1) / (b.0 - a.0)
}

fn rise<T: Float>([a, b]: [Sample<T>; 2]) -> T {
    (b.1 - a.1).abs()
}

fn middle<T: Float>([(a, _), (b, _)]: [Sample<T>; 2]) -> Option<T> {
    let two = T::one() + T::one();
    Some(a / two + b / two).filter(|middle| *middle != a && *middle != b)
}

/// Rounding makes steps in a residual too. But those are small, and have others like them close by.
fn is_jump<T: Float>(
    bracket: [Sample<T>; 2],
    ends: [Sample<T>; 2],
    slope: T,
    residual: &(impl Fn(T) -> T + ?Sized),
) -> Option<bool> {
    let (gap, few, many) = (rise(ends), T::from(16.0)?, T::from(1024.0)?);
    if !gap.is_finite() || gap <= few * (slope * (ends[1].0 - ends[0].0)).abs() {
        return Some(!gap.is_finite());
    }
    // The bracket's ends show how large the residual's terms are, unless it is much steeper out there.
    let size = (-bracket[0].1).min(bracket[1].1).min((slope * (bracket[1].0 - bracket[0].0)).abs());
    if gap <= few * T::epsilon() * size {
        return Some(false);
    }
    let has_another = |side: usize| {
        let (room, reach) = (bracket[side].0 - ends[side].0, (many * gap / slope).abs());
        let reach = reach.min(room.abs() - room.abs() / few).copysign(room);
        // It starts a little way off, since a sign function that is 0 at 0 makes its jump in two steps.
        let span = [reach / many, reach].map(|offset| ends[side].0 + offset);
        few * steepest_step(span.map(|x| (x, residual(x))), residual) >= gap
    };
    Some(few * few * gap > rise(bracket) || !(has_another(0) || has_another(1)))
}

/// The rise between adjacent floats that is found by keeping to the steeper half.
fn steepest_step<T: Float>(mut ends: [Sample<T>; 2], residual: &(impl Fn(T) -> T + ?Sized)) -> T {
    while let Some(middle) = middle(ends) {
        let sample = (middle, residual(middle));
        ends[usize::from(rise([ends[0], sample]) >= rise([sample, ends[1]]))] = sample;
    }
    rise(ends)
}
