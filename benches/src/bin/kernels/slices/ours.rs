//! Ten loops over slices, as a user writes them: five by index, then five with iterators.

macro_rules! kernels {
    ($($option:tt)*) => {
        use autodiff_core::differentiable;

        /// The Allen-Cahn energy of a field on a line.
        #[differentiable(reverse, $($option)*)]
        pub fn stencil(u: &[f64]) -> f64 {
            let mut energy = 0.0;
            for i in 1..u.len() - 1 {
                let (curvature, well) = (u[i - 1] - 2.0 * u[i] + u[i + 1], u[i] * u[i] - 1.0);
                energy += 0.5 * curvature * curvature + 0.25 * well * well;
            }
            energy
        }

        /// The squared length of a matrix-vector product.
        #[differentiable(reverse, wrt(x), $($option)*)]
        pub fn matrix_vector(x: &[f64], matrix: &[f64]) -> f64 {
            let n = x.len();
            let mut sum = 0.0;
            for i in 0..matrix.len() / n {
                let mut dot = 0.0;
                for j in 0..n {
                    dot += matrix[i * n + j] * x[j];
                }
                sum += dot * dot;
            }
            sum
        }

        /// A softened potential between all pairs of points on a line.
        #[differentiable(reverse, $($option)*)]
        pub fn pairs(x: &[f64]) -> f64 {
            let mut energy = 0.0;
            for i in 0..x.len() {
                for j in 0..i {
                    let gap = x[i] - x[j];
                    energy += 1.0 / (1.0 + gap * gap);
                }
            }
            energy
        }

        /// The negative log-likelihood of Poisson counts, each with the log-rate of its group.
        #[differentiable(reverse, wrt(log_rates), $($option)*)]
        pub fn gather(log_rates: &[f64], groups: &[usize], counts: &[f64]) -> f64 {
            let mut loss = 0.0;
            for i in 0..groups.len() {
                let log_rate = log_rates[groups[i]];
                loss += log_rate.exp() - counts[i] * log_rate;
            }
            loss
        }

        /// The sum of a polynomial over many points, by Horner's rule.
        #[differentiable(reverse, wrt(x), $($option)*)]
        pub fn horner(x: &[f64], coefficients: &[f64]) -> f64 {
            let mut sum = 0.0;
            for i in 0..x.len() {
                let mut value = 0.0;
                for j in 0..coefficients.len() {
                    value = value * x[i] + coefficients[j];
                }
                sum += value;
            }
            sum
        }

        #[differentiable(reverse, $($option)*)]
        fn softplus(v: f64) -> f64 {
            v.exp().ln_1p()
        }

        #[differentiable(reverse, $($option)*)]
        pub fn helper(x: &[f64]) -> f64 {
            x.iter().map(|&v| softplus(v)).sum()
        }

        #[differentiable(reverse, wrt(x), $($option)*)]
        pub fn huber(x: &[f64], targets: &[f64]) -> f64 {
            let errors = x.iter().zip(targets).map(|(v, target)| (v - target).abs());
            errors.map(|error| if error < 1.0 { 0.5 * error * error } else { error - 0.5 }).sum()
        }

        #[differentiable(reverse, wrt(x), $($option)*)]
        pub fn cosine(x: &[f64], y: &[f64]) -> f64 {
            let (mut dot, mut x_square, mut y_square) = (0.0, 0.0, 0.0);
            for (a, b) in x.iter().zip(y) {
                dot += a * b;
                x_square += a * a;
                y_square += b * b;
            }
            dot / (x_square * y_square).sqrt()
        }

        /// The length of a graph with unit spacing.
        #[differentiable(reverse, $($option)*)]
        pub fn arc_length(heights: &[f64]) -> f64 {
            heights.windows(2).map(|pair| (1.0 + (pair[1] - pair[0]).powi(2)).sqrt()).sum()
        }

        /// Compound growth at rates given in percent.
        #[differentiable(reverse, $($option)*)]
        pub fn product(rates: &[f64]) -> f64 {
            rates.iter().map(|rate| 1.0 + 0.01 * rate).product()
        }
    };
}

pub mod vector {
    kernels!(simd = true);
}

pub mod scalar {
    kernels!(simd = false);
}
