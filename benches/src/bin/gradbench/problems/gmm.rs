//! The log-posterior of a Gaussian mixture with a Wishart prior.

use std::f64::consts::{LN_2, PI, TAU};

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use super::lse::log_sum_exp;
use crate::input::{Result, Table, require, unknown};
use crate::timer::Timer;

#[derive(Clone, Copy, Deserialize)]
struct Prior {
    m: u32,
    gamma: f64,
}

impl Prior {
    /// The logarithm of the density's constant factor in `d` dimensions.
    fn log_normalizer(self, d: usize) -> f64 {
        let freedom = d + self.m as usize + 1;
        let log_gammas: f64 = (0..d).map(|j| log_gamma_of_half(freedom - j)).sum();
        (freedom * d) as f64 * (self.gamma.ln() - 0.5 * LN_2) - (d * (d - 1)) as f64 / 4.0 * PI.ln() - log_gammas
    }
}

/// ln Γ(n / 2).
fn log_gamma_of_half(n: usize) -> f64 {
    let start = if n % 2 == 1 { 0.5 * PI.ln() } else { 0.0 };
    start + (2 - n % 2..n).step_by(2).map(|twice| (twice as f64 / 2.0).ln()).sum::<f64>()
}

/// How many points are scored together.
const BATCH: usize = 64;

/// Each component's triangular factor, row after row. `q` has the logarithms of the diagonals, and `l` the columns
/// below them.
#[differentiable(reverse)]
fn factors(q: &[f64], l: &[f64], k: usize) -> Vec<f64> {
    let (d, below) = (q.len() / k, l.len() / k);
    let mut factors = Vec::with_capacity(q.len() + l.len());
    for c in 0..k {
        for row in 0..d {
            factors.extend((0..row).map(|column| l[c * below + column * (2 * d - 3 - column) / 2 + row - 1]));
            factors.push(q[c * d + row].exp());
        }
    }
    factors
}

/// A row for each coordinate, padded with zeros.
fn transposed(points: &[f64], d: usize) -> Vec<[f64; BATCH]> {
    let mut rows = vec![[0.0; BATCH]; d];
    for (p, point) in (0..BATCH).zip(points.chunks_exact(d)) {
        rows.iter_mut().zip(point).for_each(|(row, x)| row[p] = *x);
    }
    rows
}

/// The log-likelihood of the first `count` points of a batch, but for a constant. `peaks` are the components' highest
/// scores, and `centres` their means times their factors.
#[differentiable(reverse, wrt(peaks, centres, factors))]
fn log_likelihood(peaks: &[f64], centres: &[f64], factors: &[f64], batch: &[[f64; BATCH]], count: usize) -> f64 {
    let d = batch.len();
    let (mut scores, mut highest) = (vec![[0.0; BATCH]; peaks.len()], [f64::NEG_INFINITY; BATCH]);
    for c in 0..peaks.len() {
        let mut squares = [0.0; BATCH];
        for row in 0..d {
            let (start, mut whitened) = ((c * d * (d + 1) + row * (row + 1)) / 2, [0.0; BATCH]);
            for (entry, xs) in factors[start..=start + row].iter().zip(batch) {
                for p in 0..BATCH {
                    whitened[p] += entry * xs[p];
                }
            }
            for p in 0..BATCH {
                squares[p] += (whitened[p] - centres[c * d + row]).powi(2);
            }
        }
        for p in 0..BATCH {
            let score = peaks[c] - 0.5 * squares[p];
            (scores[c][p], highest[p]) = (score, highest[p].max(score));
        }
    }
    let mut sums = [0.0; BATCH];
    for score in &scores {
        for p in 0..count {
            sums[p] += (score[p] - highest[p]).exp();
        }
    }
    (0..count).map(|p| highest[p] + sums[p].ln()).sum()
}

#[differentiable(reverse, wrt(alpha, mu, q, l))]
fn log_posterior(alpha: &[f64], mu: &[f64], q: &[f64], l: &[f64], points: &[f64], prior: Prior) -> f64 {
    let (k, d) = (alpha.len(), mu.len() / alpha.len());
    let n = points.len() / d;
    let factors: Vec<f64> = factors(q, l, k);
    let log_determinants: Vec<f64> = q.chunks_exact(d).map(|logs| logs.iter().sum()).collect();
    let peaks: Vec<f64> = alpha.iter().zip(&log_determinants).map(|(weight, volume)| weight + volume).collect();
    // Q (x - mu) is Q x - Q mu, whose second term is the same for every point.
    let mut centres = Vec::with_capacity(k * d);
    for (factor, mean) in factors.chunks_exact(d * (d + 1) / 2).zip(mu.chunks_exact(d)) {
        for row in 0..d {
            let entries = &factor[row * (row + 1) / 2..][..=row];
            centres.push(entries.iter().zip(mean).map(|(entry, x)| entry * x).sum::<f64>());
        }
    }

    let squares: f64 = factors.iter().map(|entry| entry * entry).sum();
    let log_prior = k as f64 * prior.log_normalizer(d) + f64::from(prior.m) * log_determinants.iter().sum::<f64>()
        - 0.5 * prior.gamma * prior.gamma * squares;
    let mut total: f64 = log_prior - n as f64 * (0.5 * d as f64 * TAU.ln() + log_sum_exp(alpha));
    #[checkpoint(recompute)]
    for batch in points.chunks(BATCH * d) {
        let likelihood: f64 = log_likelihood(&peaks, &centres, &factors, &transposed(batch, d), batch.len() / d);
        total += likelihood;
    }
    total
}

#[derive(Deserialize)]
struct Input {
    d: usize,
    k: usize,
    n: usize,
    x: Table,
    alpha: Vec<f64>,
    mu: Table,
    q: Table,
    l: Table,
    #[serde(flatten)]
    prior: Prior,
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { d, k, n, x, alpha, mu, q, l, prior } = from_value(input)?;
    require(d > 0 && k > 0 && alpha.len() == k, "`d` and `k` must be positive, and `alpha` must have `k` entries")?;
    x.require_shape("x", n, d)?;
    mu.require_shape("mu", k, d)?;
    q.require_shape("q", k, d)?;
    l.require_shape("l", k, d * (d - 1) / 2)?;
    match function {
        "objective" => {
            Ok(json!(timer.run(|| log_posterior(&alpha, &mu.entries, &q.entries, &l.entries, &x.entries, prior))))
        }
        "jacobian" => {
            let inputs = [&alpha, &mu.entries, &q.entries, &l.entries];
            let [d_alpha, d_mu, d_q, d_l] =
                timer.gradients(inputs.map(Vec::len), |workspace, [d_alpha, d_mu, d_q, d_l]| {
                    let [alpha, mu, q, l] = inputs;
                    log_posterior::vjp_in(workspace, alpha, d_alpha, mu, d_mu, q, d_q, l, d_l, &x.entries, prior, 1.0)
                })?;
            Ok(json!({ "alpha": d_alpha, "mu": mu.shape(&d_mu), "q": q.shape(&d_q), "l": l.shape(&d_l) }))
        }
        _ => unknown(function),
    }
}
