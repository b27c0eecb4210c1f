//! Careful scalar gradients. Like `vjp`, each returns the value and adds to `gradient`.

pub fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
    let (mut sum, mut carried) = (0.0, 0.0);
    for (pair, slope) in x.windows(2).zip(&mut *gradient) {
        let (valley, offset) = (pair[1] - pair[0] * pair[0], 1.0 - pair[0]);
        sum += 100.0 * valley * valley + offset * offset;
        *slope += carried - 400.0 * valley * pair[0] - 2.0 * offset;
        carried = 200.0 * valley;
    }
    gradient[x.len() - 1] += carried;
    sum
}

/// `weights` is scratch space, so that each exponential is computed once.
pub fn log_sum_exp(x: &[f64], gradient: &mut [f64], weights: &mut [f64]) -> f64 {
    let peak = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut sum = 0.0;
    for (v, weight) in x.iter().zip(&mut *weights) {
        *weight = (v - peak).exp();
        sum += *weight;
    }
    let scale = sum.recip();
    gradient.iter_mut().zip(weights).for_each(|(slope, weight)| *slope += *weight * scale);
    peak + sum.ln()
}

pub fn logistic_loss(scores: &[f64], labels: &[f64], gradient: &mut [f64]) -> f64 {
    let (mut loss, scale) = (0.0, (scores.len() as f64).recip());
    for ((score, label), slope) in scores.iter().zip(labels).zip(gradient) {
        let odds = (-label * score).exp();
        loss += odds.ln_1p();
        *slope -= scale * label * odds / (1.0 + odds);
    }
    loss * scale
}

#[inline]
pub fn scalar([a, b, c, d]: [f64; 4], gradient: &mut [f64]) -> f64 {
    let radius = (a * a + b * b + 1.0).sqrt();
    let (sin, cos) = (c * radius - d).sin_cos();
    let decay = (-radius * d).exp();
    let (wave, divisor) = (sin * decay, 1.0 + d * d);
    let ratio = (a * c + b) / divisor;
    let square = 1.0 + ratio * ratio;
    let spread = square.ln();

    let d_numerator = (wave + (a - b) * 2.0 * ratio / square) / divisor;
    let d_exponent = ratio * wave;
    let d_phase = ratio * decay * cos - sin * c * d;
    let d_square_radius = (d_phase * c - d_exponent * d) / radius;
    gradient[0] += spread + d_numerator * c + d_square_radius * a;
    gradient[1] += d_numerator - spread + d_square_radius * b;
    gradient[2] += cos * d + d_numerator * a + d_phase * radius;
    gradient[3] += cos * c - 2.0 * d * ratio * d_numerator - d_exponent * radius - d_phase;
    wave * ratio + spread * (a - b) + cos * c * d
}
