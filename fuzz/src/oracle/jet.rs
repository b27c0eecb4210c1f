//! Second-order dual arithmetic for floats of either width. It shares no code with the compiler under test.

use std::cell::Cell;

use super::random::Random;

#[derive(Clone, Copy, Debug, Default)]
pub struct Jet {
    /// The value as the function computes it. It makes every decision.
    pub exact: f64,
    /// The value as a derivative might compute it. It gives the slopes, and picks the side of a kink.
    pub value: f64,
    pub slope: f64,
    /// The slope in a second direction.
    pub other_slope: f64,
    /// How fast `slope` changes in that direction.
    pub curvature: f64,
    pub origin: Origin,
}

/// What `max` and `min` need to know of an operand to settle a tie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Other,
    Literal,
    Extremum,
    TiedExtremum,
}

/// What a float type's rounding allows.
pub struct Precision {
    /// The relative error that a noisy run adds to an operation.
    pub noise: f64,
    /// Beyond this, terms that cancel in a reverse sweep leave too large an error.
    pub max_magnitude: f64,
    /// How far the noise may move an answer.
    pub stability: f64,
    pub tolerance: f64,
}

pub const DOUBLE: Precision = Precision { noise: 1e-13, max_magnitude: 1e7, stability: 1e-9, tolerance: 1e-7 };
pub const SINGLE: Precision = Precision { noise: 5e-7, max_magnitude: 1e3, stability: 1e-4, tolerance: 3e-3 };

/// Which parts of every result get an error, to find out whether rounding could change the answer.
#[derive(Clone, Copy)]
pub struct Noise {
    pub on_values: bool,
    pub on_slopes: bool,
    pub random: Random,
}

impl Noise {
    pub const NONE: Self = Self { on_values: false, on_slopes: false, random: Random(0) };
}

/// The panic payload of a run that grew too large or too long to judge by.
pub struct OutOfRange;

const MAX_OPERATIONS: u32 = 200_000;

thread_local! {
    static NOISE: Cell<Noise> = const { Cell::new(Noise::NONE) };
    static OPERATIONS: Cell<u32> = const { Cell::new(0) };
}

pub fn start_run(noise: Noise) {
    NOISE.set(noise);
    OPERATIONS.set(0);
}

/// An exact zero wins against infinity and NaN.
fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl Jet {
    pub const fn constant(value: f64) -> Self {
        Self { exact: value, value, slope: 0.0, other_slope: 0.0, curvature: 0.0, origin: Origin::Other }
    }

    /// A function of one operand, from its value and its first and second derivatives.
    pub fn chain(self, [value, first, second]: [f64; 3]) -> Self {
        Self {
            slope: times(first, self.slope),
            other_slope: times(first, self.other_slope),
            curvature: times(first, self.curvature) + times(second, times(self.slope, self.other_slope)),
            ..Self::constant(value)
        }
    }

    /// A function of two, from its derivatives by `a` and `b`, and by `a` twice, both, and `b` twice.
    pub fn chain_both(a: Self, b: Self, value: f64, [by_a, by_b]: [f64; 2], [aa, ab, bb]: [f64; 3]) -> Self {
        let (through_a, through_b) = (a.chain([value, by_a, aa]), b.chain([value, by_b, bb]));
        let mixed = times(ab, times(a.slope, b.other_slope) + times(a.other_slope, b.slope));
        Self {
            slope: through_a.slope + through_b.slope,
            other_slope: through_a.other_slope + through_b.other_slope,
            curvature: through_a.curvature + through_b.curvature + mixed,
            ..Self::constant(value)
        }
    }

    /// Ends an operation, whose result in the function is `exact`.
    pub fn rounded(self, exact: f64, precision: &Precision) -> Self {
        OPERATIONS.set(OPERATIONS.get() + 1);
        let is_large = |part: f64| part.is_finite() && part.abs() > precision.max_magnitude;
        if OPERATIONS.get() > MAX_OPERATIONS || is_large(exact) || is_large(self.slope) {
            std::panic::resume_unwind(Box::new(OutOfRange));
        }
        let mut result = Self { exact, value: exact, origin: Origin::Other, ..self };
        let mut noise = NOISE.get();
        let mut shaken = |part: f64| part * (1.0 + precision.noise * noise.random.signed());
        if noise.on_values {
            result.value = shaken(self.value);
        }
        if noise.on_slopes {
            [result.slope, result.other_slope, result.curvature] =
                [self.slope, self.other_slope, self.curvature].map(shaken);
        }
        NOISE.set(noise);
        result
    }

    /// A sum of zeros in vector lanes may have the other sign.
    pub fn with_either_zero(self, operand: f64) -> Self {
        let mut noise = NOISE.get();
        let is_flipped = self.value == 0.0 && operand == 0.0 && noise.on_values && noise.random.one_in(2);
        NOISE.set(noise);
        if is_flipped { Self { value: -self.value, ..self } } else { self }
    }

    /// `a.max(b)` or `a.min(b)`, whose result in the function is `exact`.
    pub fn extremum(a: Self, b: Self, is_max: bool, exact: f64) -> Self {
        let (a, b) = if a.origin == Origin::Literal { (b, a) } else { (a, b) };
        let a_wins = b.value.is_nan() || !a.value.is_nan() && a.value.total_cmp(&b.value).is_ge() == is_max;
        let winner = if a_wins { a } else { b };
        let is_in_earlier_tie = [a, b].iter().any(|side| side.origin == Origin::TiedExtremum);
        let is_tie = a.value == b.value && (is_in_earlier_tie || (a.slope, a.curvature) != (b.slope, b.curvature));
        // Extrema of extrema may be a reduction, which gives a tie to any one element, so no slope is the right one.
        let is_chained = [a, b].iter().any(|side| matches!(side.origin, Origin::Extremum | Origin::TiedExtremum));
        let is_open = is_tie && is_chained || winner.origin == Origin::TiedExtremum;
        Self {
            exact,
            value: if NOISE.get().on_values { winner.value } else { exact },
            slope: if is_open { f64::NAN } else { winner.slope },
            origin: if is_tie { Origin::TiedExtremum } else { Origin::Extremum },
            ..winner
        }
    }
}
