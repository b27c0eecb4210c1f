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

/// The triangular factors column by column, with the `k` components' entries side by side. That makes a column of all
/// of them one long run. `q` has the logarithms of the diagonals, and `l` the columns below them.
#[differentiable(reverse)]
fn factors(q: &[f64], l: &[f64], k: usize) -> Vec<f64> {
    let (d, below) = (q.len() / k, l.len() / k);
    let mut factors = Vec::with_capacity(q.len() + l.len());
    let mut next = 0;
    for column in 0..d {
        factors.extend((0..k).map(|c| q[c * d + column].exp()));
        for _ in column + 1..d {
            factors.extend((0..k).map(|c| l[c * below + next]));
            next += 1;
        }
    }
    factors
}

/// Where a column of the factors starts, in rows of `k` entries.
fn column_start(column: usize, d: usize) -> usize {
    column * (2 * d + 1 - column) / 2
}

#[differentiable(reverse, wrt(alpha, mu, q, l))]
fn log_posterior(alpha: &[f64], mu: &[f64], q: &[f64], l: &[f64], points: &[f64], prior: Prior) -> f64 {
    let (k, d) = (alpha.len(), mu.len() / alpha.len());
    let n = points.len() / d;
    let factors: Vec<f64> = factors(q, l, k);
    let log_determinants: Vec<f64> = q.chunks_exact(d).map(|logs| logs.iter().sum()).collect();
    let peaks: Vec<f64> = alpha.iter().zip(&log_determinants).map(|(weight, volume)| weight + volume).collect();
    // Q (x - mu) is Q x - Q mu, whose second term is the same for every point.
    let mut whitened_origin = vec![0.0; d * k];
    for column in 0..d {
        for row in column..d {
            let entries = &factors[(column_start(column, d) + row - column) * k..][..k];
            for c in 0..k {
                whitened_origin[row * k + c] -= entries[c] * mu[c * d + column];
            }
        }
    }

    let squares: f64 = factors.iter().map(|entry| entry * entry).sum();
    let log_prior = k as f64 * prior.log_normalizer(d) + f64::from(prior.m) * log_determinants.iter().sum::<f64>()
        - 0.5 * prior.gamma * prior.gamma * squares;
    let mut total: f64 = log_prior - n as f64 * (0.5 * d as f64 * TAU.ln() + log_sum_exp(alpha));
    #[checkpoint(recompute)]
    for point in points.chunks_exact(d) {
        let mut whitened = whitened_origin.clone();
        for (column, x) in point.iter().enumerate() {
            for (sum, entry) in whitened[column * k..].iter_mut().zip(&factors[column_start(column, d) * k..]) {
                *sum += entry * x;
            }
        }
        let mut scores = peaks.clone();
        for row in whitened.chunks_exact(k) {
            for (score, offset) in scores.iter_mut().zip(row) {
                *score -= 0.5 * offset * offset;
            }
        }
        let likelihood: f64 = log_sum_exp(&scores);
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
