//! Sums the gradient of a logistic regression over its data, in parallel with rayon.

use autodiff_core::special::{sigmoid, softplus};
use autodiff_core::{Differentiable, Parameters, differentiable};
use rayon::prelude::*;

#[derive(Differentiable)]
struct Model {
    weights: [f64; 2],
    bias: f64,
}

/// The features, and the share of positive labels.
type Sample = ([f64; 2], f64);

#[differentiable(reverse)]
fn logit(model: &Model, features: [f64; 2]) -> f64 {
    model.weights[0] * features[0] + model.weights[1] * features[1] + model.bias
}

#[differentiable(reverse, wrt(model))]
fn loss(model: &Model, samples: &[Sample]) -> f64 {
    let cross_entropy = |&(features, label): &Sample| {
        let logit = logit(model, features);
        softplus(logit) - label * logit
    };
    samples.iter().map(cross_entropy).sum()
}

fn parallel_gradient(model: &Model, samples: &[Sample]) -> ModelTangent {
    let add = |mut sum: ModelTangent, part| {
        sum.add_scaled(1.0, &part);
        sum
    };
    samples.par_chunks(256).map(|chunk| loss::grad(model, chunk)).reduce(|| model.zero_tangent(), add)
}

const TRUTH: Model = Model { weights: [1.5, -0.5], bias: 0.25 };

fn fit() -> Model {
    let features = (0..2000).map(f64::from).map(|index| [index.sin(), (0.7 * index).cos()]);
    let samples: Vec<Sample> = features.map(|features| (features, sigmoid(logit(&TRUTH, features)))).collect();
    let mut model = Model { weights: [0.0; 2], bias: 0.0 };
    for _ in 0..60 {
        model.add_scaled(-6.0 / samples.len() as f64, &parallel_gradient(&model, &samples));
    }
    model
}

fn main() {
    let Model { weights, bias } = fit();
    println!("weights {weights:.4?} and bias {bias:.4}; the labels came from {:?} and {}", TRUTH.weights, TRUTH.bias);
}

#[test]
fn recovers_the_model() {
    let mut error = fit();
    error.add_scaled(-1.0, &ModelTangent { weights: TRUTH.weights, bias: TRUTH.bias });
    assert!(error.tangent_norm() < 1e-6, "{}", error.tangent_norm());
}
