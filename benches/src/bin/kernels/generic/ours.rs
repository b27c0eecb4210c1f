//! The four functions, as a user writes them. Each is generic so that a tape crate can run the same code.

macro_rules! kernels {
    ($($option:tt)*) => {
        use autodiff_core::differentiable;
        use num_traits::Float;

        #[differentiable(reverse, $($option)*)]
        pub fn rosenbrock<T: Float>(x: &[T]) -> T {
            let hundred = T::from(100.0).unwrap();
            let mut sum = T::zero();
            for i in 1..x.len() {
                sum = sum + (hundred * (x[i] - x[i - 1] * x[i - 1]).powi(2) + (T::one() - x[i - 1]).powi(2));
            }
            sum
        }

        #[differentiable(reverse, $($option)*)]
        pub fn log_sum_exp<T: Float>(x: &[T]) -> T {
            let peak = x.iter().fold(T::neg_infinity(), |peak, &v| peak.max(v));
            peak + x.iter().fold(T::zero(), |sum, &v| sum + (v - peak).exp()).ln()
        }

        /// The mean loss of raw scores against labels of ±1.
        #[differentiable(reverse, wrt(scores), $($option)*)]
        pub fn logistic_loss<T: Float>(scores: &[T], labels: &[T]) -> T {
            let mut loss = T::zero();
            for (&score, &label) in scores.iter().zip(labels) {
                loss = loss + (-label * score).exp().ln_1p();
            }
            loss / T::from(scores.len()).unwrap()
        }

        /// Thirty operations on four numbers.
        #[differentiable(reverse, $($option)*)]
        pub fn scalar<T: Float>(a: T, b: T, c: T, d: T) -> T {
            let radius = (a * a + b * b + T::one()).sqrt();
            let phase = c * radius - d;
            let wave = phase.sin() * (-radius * d).exp();
            let ratio = (a * c + b) / (T::one() + d * d);
            let spread = (T::one() + ratio * ratio).ln();
            wave * ratio + spread * (a - b) + phase.cos() * c * d
        }
    };
}

pub mod vector {
    kernels!(simd = true);
}

pub mod scalar {
    kernels!(simd = false);
}
