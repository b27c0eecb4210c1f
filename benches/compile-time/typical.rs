//! Twenty typical functions, for timing `cargo check` with and without their attributes.

use std::f64::consts::TAU;

use autodiff_core::differentiable;

#[differentiable(reverse)]
pub fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[differentiable(reverse)]
pub fn normal_log_density(x: f64, mean: f64, deviation: f64) -> f64 {
    let z = (x - mean) / deviation;
    -0.5 * (z * z + TAU.ln()) - deviation.ln()
}

#[differentiable(reverse)]
pub fn huber(error: f64, limit: f64) -> f64 {
    if error.abs() < limit { 0.5 * error * error } else { limit * (error.abs() - 0.5 * limit) }
}

#[differentiable(reverse)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiable(reverse)]
pub fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

#[differentiable(reverse)]
pub fn log_sum_exp(x: &[f64]) -> f64 {
    let peak = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    peak + x.iter().map(|v| (v - peak).exp()).sum::<f64>().ln()
}

#[differentiable(reverse)]
pub fn softmax(x: &[f64]) -> Vec<f64> {
    let normalizer = log_sum_exp(x);
    x.iter().map(|v| (v - normalizer).exp()).collect()
}

#[differentiable(reverse)]
pub fn variance(x: &[f64]) -> f64 {
    let mean = x.iter().sum::<f64>() / x.len() as f64;
    x.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / (x.len() - 1) as f64
}

#[differentiable(reverse)]
pub fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |value, coefficient| value * x + coefficient)
}

#[differentiable(reverse, wrt(weights))]
pub fn logistic_loss(weights: &[f64], features: &[f64], labels: &[bool]) -> f64 {
    let mut loss = 0.0;
    for (row, &label) in features.chunks_exact(weights.len()).zip(labels) {
        let chance = sigmoid(dot(weights, row));
        loss -= if label { chance.ln() } else { (1.0 - chance).ln() };
    }
    loss / labels.len() as f64
}

#[differentiable(reverse)]
pub fn dense_layer(weights: &[f64], biases: &[f64], input: &[f64], output: &mut [f64]) {
    for i in 0..output.len() {
        let mut sum = biases[i];
        for j in 0..input.len() {
            sum += weights[i * input.len() + j] * input[j];
        }
        output[i] = sum.tanh();
    }
}

#[differentiable(reverse, wrt(weights, biases))]
pub fn network_loss(weights: &[f64], biases: &[f64], input: &[f64], label: usize) -> f64 {
    let (mut hidden, mut scores) = ([0.0; 16], [0.0; 4]);
    let (first, second) = weights.split_at(16 * input.len());
    dense_layer(first, &biases[..16], input, &mut hidden);
    dense_layer(second, &biases[16..], &hidden, &mut scores);
    log_sum_exp(&scores) - scores[label]
}

#[differentiable(reverse)]
pub fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[differentiable(reverse)]
pub fn triangle_area(a: [f64; 3], b: [f64; 3], c: [f64; 3]) -> f64 {
    let normal = cross(std::array::from_fn(|i| b[i] - a[i]), std::array::from_fn(|i| c[i] - a[i]));
    0.5 * dot(&normal, &normal).sqrt()
}

#[differentiable(reverse)]
pub fn lennard_jones(positions: &[[f64; 3]]) -> f64 {
    let mut energy = 0.0;
    for (i, a) in positions.iter().enumerate() {
        for b in &positions[..i] {
            let square = (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2);
            let attraction = square.powi(-3);
            energy += 4.0 * attraction * (attraction - 1.0);
        }
    }
    energy
}

#[differentiable(reverse, wrt(angles))]
pub fn arm_tip(angles: &[f64], lengths: &[f64]) -> (f64, f64) {
    let (mut x, mut y, mut heading) = (0.0, 0.0, 0.0f64);
    for (angle, length) in angles.iter().zip(lengths) {
        heading += angle;
        x += length * heading.cos();
        y += length * heading.sin();
    }
    (x, y)
}

#[differentiable(reverse)]
pub fn pendulum(mut angle: f64, damping: f64, steps: usize) -> f64 {
    let mut speed = 0.0;
    for _ in 0..steps {
        speed -= 0.01 * (9.81 * angle.sin() + damping * speed);
        angle += 0.01 * speed;
    }
    angle
}

#[differentiable(reverse)]
pub fn eccentric_anomaly(mean_anomaly: f64, eccentricity: f64) -> f64 {
    let mut anomaly = mean_anomaly;
    loop {
        let step = (anomaly - eccentricity * anomaly.sin() - mean_anomaly) / (1.0 - eccentricity * anomaly.cos());
        anomaly -= step;
        if step.abs() < 1e-12 {
            return anomaly;
        }
    }
}

#[differentiable(reverse)]
pub fn diffuse(start: &[f64], rate: f64, steps: usize) -> Vec<f64> {
    let (mut u, mut next) = (start.to_vec(), start.to_vec());
    for _ in 0..steps {
        for i in 1..u.len() - 1 {
            next[i] = u[i] + rate * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
        }
        u.copy_from_slice(&next);
    }
    u
}

#[differentiable(reverse, wrt(drift, noise))]
pub fn kalman_log_likelihood(drift: f64, noise: f64, observations: &[f64]) -> f64 {
    let (mut mean, mut variance, mut total) = (0.0, 1.0, 0.0);
    for &observation in observations {
        variance += drift;
        let gain = variance / (variance + noise);
        total += normal_log_density(observation, mean, (variance + noise).sqrt());
        mean += gain * (observation - mean);
        variance *= 1.0 - gain;
    }
    total
}
