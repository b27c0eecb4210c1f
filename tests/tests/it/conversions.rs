//! `From` and `Into`, the user's own and through generics.

use autodiff_core::{Differentiable, differentiable};
use num_traits::Float;

#[derive(Clone, Copy, Differentiable)]
struct Decibels(f64);

#[derive(Clone, Copy, Differentiable)]
struct Gain<T>(T);

#[derive(Differentiable)]
struct Taps(Vec<f64>);

#[differentiable(hessian)]
impl From<Decibels> for Gain<f64> {
    fn from(level: Decibels) -> Self {
        Gain(10f64.powf(level.0 / 20.0))
    }
}

#[differentiable(hessian)]
impl From<&Decibels> for f64 {
    fn from(level: &Decibels) -> f64 {
        level.0.powi(3)
    }
}

#[differentiable(hessian)]
impl<T: Float> From<(T, T)> for Gain<T> {
    fn from((re, im): (T, T)) -> Self {
        Self(re.hypot(im))
    }
}

impl From<Vec<f64>> for Taps {
    #[differentiable(hessian)]
    fn from(mut taps: Vec<f64>) -> Self {
        taps.push(taps[0] * taps[1]);
        Self(taps)
    }
}

#[differentiable(hessian)]
impl From<&[f64]> for Taps {
    fn from(taps: &[f64]) -> Self {
        Self(taps.iter().map(|tap| tap.sin()).collect())
    }
}

#[differentiable(hessian)]
impl Into<[f64; 2]> for Decibels {
    fn into(self) -> [f64; 2] {
        [self.0.cos(), self.0 * self.0]
    }
}

#[differentiable(hessian)]
impl From<u8> for Decibels {
    fn from(steps: u8) -> Self {
        Self(1.5 * f64::from(steps))
    }
}

#[differentiable(hessian)]
impl Default for Decibels {
    fn default() -> Self {
        Self(3.0)
    }
}

#[derive(Differentiable)]
struct Unit(f64);

#[differentiable(hessian)]
impl Unit {
    fn from(raw: f64) -> f64 {
        raw.tanh()
    }
}

#[differentiable(hessian)]
fn amplified(gain: impl Into<Gain<f64>>, sample: impl Into<f64>) -> f64 {
    gain.into().0 * sample.into().sin()
}

#[differentiable(hessian)]
fn twice<L: Copy>(level: L) -> f64
where
    Gain<f64>: From<L>,
{
    Gain::from(level).0 * amplified(level, 1u8)
}

#[differentiable(hessian)]
fn scaled<T: Float>(factor: impl Into<T>, v: T) -> T {
    factor.into() * v
}

#[differentiable(hessian)]
fn squared<T: Float>(v: T) -> T {
    scaled(v, v)
}

curved! { x;
    by_path { Gain::<f64>::from(Decibels(x[0])).0 * f64::from(&Decibels(x[1])) }
    by_method {
        let gain: Gain<f64> = Decibels(x[0] * x[1]).into();
        let pair: [f64; 2] = Decibels(x[2]).into();
        gain.0 * pair[0] + pair[1]
    }
    generic_impl { Gain::from((x[0], x[1])).0 * x[2] }
    of_sequences { Taps::from(x.to_vec()).0[6] * Taps::from(&x[1..]).0[1] }
    inferred_from_a_later_use {
        let mut gains: Vec<Gain<f64>> = Vec::new();
        for pair in x.windows(2) {
            gains.push((pair[0], pair[1]).into());
        }
        gains.iter().map(|gain| gain.0 * gain.0.ln()).sum()
    }
    as_a_function { x.iter().map(|&v| Decibels(v)).map(Gain::<f64>::from).map(|gain| gain.0.powi(2)).sum() }
    through_generics {
        amplified(Decibels(x[0]), x[1]) * amplified(Gain(x[2]), 2) + amplified((x[3], x[4]), 0.5f32) * twice(Decibels(x[5]))
    }
    of_a_float_parameter { squared(x[0]) * x[1] }
    of_constants { amplified(Decibels::from(2), x[0]) * Decibels::default().0 }
    standard_ones {
        let (pair, same): ([f64; 2], Gain<f64>) = ((x[0], x[1]).into(), Gain(x[2]).into());
        pair[0] * pair[1].exp() * same.0
    }
    inherent_namesake { Unit::from(x[0] * x[1]) }
}

/// The other standard traits that make a value.
mod reductions {
    use std::iter::{Product, Sum};

    use super::*;

    #[differentiable(hessian)]
    impl Sum for Decibels {
        fn sum<I: Iterator<Item = Self>>(levels: I) -> Self {
            Self(10.0 * levels.map(|level| 10f64.powf(level.0 / 10.0)).sum::<f64>().log10())
        }
    }

    impl<'a> Sum<&'a Decibels> for Decibels {
        #[differentiable(hessian)]
        fn sum<I: Iterator<Item = &'a Self>>(levels: I) -> Self {
            Self(levels.copied().sum::<Self>().0 - 1.0)
        }
    }

    #[differentiable(hessian)]
    impl<T: Float> Product<T> for Gain<T> {
        fn product<I: Iterator<Item = T>>(mut factors: I) -> Self {
            let mut gain = Self(factors.next().unwrap_or(T::one()));
            for factor in factors {
                gain.0 = gain.0 * factor.cos();
            }
            gain
        }
    }

    curved! { x;
        of_values { x.iter().map(|&v| Decibels(v)).sum::<Decibels>().0 * x[0] }
        of_references {
            let levels = [Decibels(x[0]), Decibels(x[1] * x[2])];
            let total: Decibels = levels.iter().sum();
            total.0 * x[3]
        }
        of_another_type { x.iter().copied().product::<Gain<f64>>().0 }
    }
}
