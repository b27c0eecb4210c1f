//! Generics as people bound them, and float functions under other names.

use std::iter::Sum;
use std::ops::{Add, Mul};

use autodiff_core::differentiable;
use libm::{cbrt, log1p as ln_1p};
use num_traits::float::FloatCore;
use num_traits::real::Real;
use num_traits::{Float, FromPrimitive, Num, NumCast, Signed, ToPrimitive};

#[differentiable(hessian)]
fn softsign<T: FloatCore>(v: T, limit: T) -> T {
    let half = T::from(0.5).unwrap();
    (v * (half + v.abs()).recip()).powi(3).clamp(-limit, limit).min(v.fract() + T::one()) + v.floor()
}

#[differentiable(hessian)]
fn chord<T: Real>(radius: T, angle: T) -> T {
    let half = angle.to_radians() / (T::one() + T::one());
    T::sin(half).mul_add(radius, radius.hypot(angle).ln()) + square(Real::exp(half))
}

#[differentiable(hessian)]
fn square<T: Num + Copy>(v: T) -> T {
    v * v
}

#[differentiable(hessian)]
fn taxicab<T: Signed + Copy>(a: [T; 2]) -> T {
    a[0].abs() * a[1].signum() - a[1].abs() * a[0]
}

#[differentiable(hessian)]
fn mean<T: Num + Copy + Sum + FromPrimitive>(values: &[T]) -> T {
    values.iter().map(|&v| v * v).sum::<T>() / T::from_usize(values.len()).unwrap()
}

#[differentiable(hessian)]
fn through_f64<T: NumCast + FromPrimitive, U: ToPrimitive>(a: T, b: U) -> (T, T) {
    let (a, b) = (a.to_f64().unwrap(), b.to_f64().unwrap());
    (T::from(a.sin() * b).unwrap(), T::from_f64(a * a).unwrap())
}

trait Scalar: Float + std::fmt::Debug {}

impl Scalar for f64 {}

trait Vector<S = f64>: Copy + Add<Output = Self> + Mul<S, Output = Self> {}

impl Vector for f64 {}

#[differentiable(hessian)]
fn logistic<S: Scalar>(v: S) -> S {
    (S::one() + (-v).exp()).recip()
}

#[differentiable(hessian)]
fn blend<V: Vector>(a: V, b: V, t: f64) -> V {
    a * (1.0 - t) + b * t
}

#[differentiable(hessian)]
trait Lerp<F> {
    fn lerp(&self, other: &Self, t: F) -> Self;
}

#[differentiable(hessian)]
impl<T: Copy + Add<Output = T> + Mul<F, Output = T>, F: Float> Lerp<F> for T {
    fn lerp(&self, other: &Self, t: F) -> Self {
        *self * (F::one() - t) + *other * t
    }
}

/// The error is a constant, so its type needs no derive.
#[differentiable(hessian)]
fn positive<E: From<&'static str>>(v: f64) -> Result<f64, E> {
    if v > -9.0 { Ok(v * v) } else { Err(E::from("too small")) }
}

#[differentiable(hessian)]
fn labelled(v: f64, path: impl Into<std::path::PathBuf> + Copy) -> f64 {
    v * v * autodiff_core::detach(path.into().as_os_str().len() as f64)
}

type Precision = f64;

#[cfg(target_pointer_width = "16")]
type Chosen = f32;
#[cfg(not(target_pointer_width = "16"))]
type Chosen = f64;

curved! { x;
    float_core { softsign(x[0], x[1] + 2.0) * softsign(x[2] * 3.0, 0.2) }
    real_number { chord(x[0], x[1]) * x[2] }
    signed { taxicab([x[0], x[1]]) * taxicab([x[2], -x[3]]) * taxicab([2, -3]) as f64 }
    sum_and_from_primitive { mean(x) * mean(&[1, 2, 3]) as f64 }
    casts { through_f64(x[0], x[1]).0 * through_f64(x[2], 3u8).1 + through_f64(4, x[3] * 0.0).1 as f64 }
    supertraits { logistic(x[0] * x[1]) * blend(x[2], x[3], x[4]) }
    operators_in_a_blanket_impl { x[0].lerp(&x[1], x[2]).powi(2) }
    generic_error { positive::<Box<dyn std::error::Error>>(x[0]).unwrap() * x[1] }
    conversion_with_no_derivative { labelled(x[0], "four") }
    alias_paths {
        let (sin, cos) = Precision::sin_cos(x[0]);
        Precision::hypot(sin, x[1]) * <Precision>::powi(cos, 3) + x.iter().copied().map(Precision::tanh).fold(0.0, Precision::max)
    }
    alias_chosen_by_cfg { Chosen::mul_add(x[0], Chosen::exp(x[1]), 1.0) * Chosen::sqrt(2.0) }
    libm_by_name { cbrt(x[0] + 4.0) * ln_1p(x[1] * x[1]) + x.iter().copied().map(cbrt).sum::<f64>() }
    libm_renamed { use libm as maths; maths::sinh(x[0] * x[1]) }
}

/// A trait whose parameter is a float only in its impls. Marking leaves those as general as they were.
mod floats_in_impls {
    use super::*;

    #[differentiable(hessian)]
    trait Metric<T>: Copy {
        fn length(self) -> T;
        fn stretched(self, by: T) -> Self;
    }

    type Triple<T> = [T; 3];

    #[differentiable(hessian)]
    impl<T: Float> Metric<T> for Triple<T> {
        fn length(self) -> T {
            self.iter().fold(T::zero(), |sum, &v| sum + v * v).sqrt()
        }

        fn stretched(self, by: T) -> Triple<T> {
            [self[0] * by, self[1], self[2] / by]
        }
    }

    #[differentiable(hessian)]
    impl<T: Float> Metric<T> for (T, Triple<T>) {
        fn length(self) -> T {
            self.0.hypot(self.1.length())
        }

        fn stretched(self, by: T) -> (T, Triple<T>) {
            (self.0 + by, self.1.stretched(by))
        }
    }

    fn unmarked<T: Float>(v: T) -> T {
        [v; 3].length()
    }

    #[differentiable(hessian)]
    fn strain<T, V: Metric<T>>(vector: V, by: T) -> T {
        vector.stretched(by).length()
    }

    curved! { x;
        through_the_trait { strain([x[0], x[1], x[2]], x[3] + 3.0) * strain((x[4], [x[0]; 3]), 2.0) * unmarked(1.0) }
    }
}
