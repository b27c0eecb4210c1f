//! Fits a logistic growth curve to the population of the United States, by gradient descent.

use autodiff_core::differentiable;

/// Millions of residents at each census from 1790 to 1940 (U.S. Census Bureau).
const POPULATION: [f64; 16] =
    [3.93, 5.31, 7.24, 9.64, 12.87, 17.07, 23.19, 31.44, 38.56, 50.19, 62.98, 76.21, 92.23, 106.02, 123.20, 132.16];

/// The parameters are the logarithm of the ceiling, the growth rate, and the midpoint. Time is in centuries since 1790.
#[differentiable(reverse)]
fn predict([log_ceiling, rate, midpoint]: [f64; 3], time: f64) -> f64 {
    log_ceiling.exp() / (1.0 + (rate * (midpoint - time)).exp())
}

/// The mean squared error of the logarithm, so that each census counts alike.
#[differentiable(reverse, wrt(parameters))]
fn loss(parameters: [f64; 3], population: &[f64]) -> f64 {
    let errors =
        population.iter().enumerate().map(|(decade, seen)| (predict(parameters, decade as f64 / 10.0) / seen).ln());
    errors.map(|error| error * error).sum::<f64>() / population.len() as f64
}

fn fit() -> [f64; 3] {
    let (mut parameters, mut velocity) = ([5.0, 2.0, 1.0], [0.0; 3]);
    for _ in 0..5000 {
        let gradient = loss::grad(parameters, &POPULATION);
        for i in 0..3 {
            velocity[i] = 0.95 * velocity[i] - 0.05 * gradient[i];
            parameters[i] += velocity[i];
        }
    }
    parameters
}

fn main() {
    let parameters @ [log_ceiling, rate, midpoint] = fit();
    println!(
        "ceiling {:.0} million, growth {rate:.2}% a year, midpoint {:.0}",
        log_ceiling.exp(),
        1790.0 + 100.0 * midpoint
    );
    println!("typical error {:.1}%\n\nyear  census  fitted", 100.0 * loss(parameters, &POPULATION).sqrt());
    for (decade, seen) in POPULATION.iter().enumerate() {
        println!("{}  {seen:6.1}  {:6.1}", 1790 + 10 * decade, predict(parameters, decade as f64 / 10.0));
    }
}

#[test]
fn fits_within_two_percent() {
    assert!(loss(fit(), &POPULATION).sqrt() < 0.02);
}
