//! Samples the posterior of a Poisson rate with nuts-rs.

use std::collections::HashMap;
use std::error::Error;
use std::fmt;

use autodiff_core::differentiable;
use nuts_rs::rand::rngs::StdRng;
use nuts_rs::rand::{Rng, SeedableRng};
use nuts_rs::{Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings};

const COUNTS: [f64; 8] = [3.0, 5.0, 2.0, 4.0, 6.0, 3.0, 4.0, 7.0];

/// The density of the rate's logarithm, with a unit exponential prior on the rate.
#[differentiable(reverse, wrt(position))]
fn log_density(position: &[f64], counts: &[f64]) -> f64 {
    let (log_rate, rate) = (position[0], position[0].exp());
    log_rate - rate + counts.iter().map(|count| count * log_rate - rate - libm::lgamma(count + 1.0)).sum::<f64>()
}

struct Posterior;

impl CpuLogpFunc for Posterior {
    type LogpError = NoError;
    type ExpandedVector = Vec<f64>;
    type FlowParameters = ();

    fn dim(&self) -> usize {
        1
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, NoError> {
        // `vjp` adds to the gradient.
        gradient.fill(0.0);
        Ok(log_density::vjp(position, gradient, &COUNTS, 1.0))
    }

    fn expand_vector<R: Rng + ?Sized>(&mut self, _: &mut R, position: &[f64]) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}

impl HasDims for Posterior {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), self.dim() as u64)])
    }
}

/// nuts-rs asks every density for an error type.
#[derive(Debug)]
enum NoError {}

impl fmt::Display for NoError {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

impl Error for NoError {}

impl LogpError for NoError {
    fn is_recoverable(&self) -> bool {
        match *self {}
    }
}

/// The mean of the rate, and the mean number of gradients that a draw took.
fn sample() -> Result<[f64; 2], Box<dyn Error>> {
    const DRAWS: u64 = 2000;
    let settings = DiagNutsSettings::default();
    let mut chain = settings.new_chain(0, CpuMath::new(Posterior), &mut StdRng::seed_from_u64(1))?;
    chain.set_position(&[0.0])?;
    let mut sums = [0.0; 2];
    for index in 0..settings.num_tune + DRAWS {
        let (draw, progress) = chain.draw()?;
        if index >= settings.num_tune {
            sums = [sums[0] + draw[0].exp(), sums[1] + progress.num_steps as f64];
        }
    }
    Ok(sums.map(|sum| sum / DRAWS as f64))
}

/// The posterior is a gamma distribution.
fn exact_mean() -> f64 {
    (1.0 + COUNTS.iter().sum::<f64>()) / (1 + COUNTS.len()) as f64
}

fn main() -> Result<(), Box<dyn Error>> {
    let [mean, steps] = sample()?;
    println!("mean rate {mean:.3} (exactly {:.3}), {steps:.1} gradients a draw", exact_mean());
    Ok(())
}

/// A wrong gradient would leave the mean right, but make the steps short.
#[test]
fn finds_the_mean_in_few_steps() {
    let [mean, steps] = sample().unwrap();
    assert!((mean - exact_mean()).abs() < 0.1 && steps < 5.0, "{mean} in {steps} steps");
}
