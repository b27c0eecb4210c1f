//! Trains a small neural network, held in derived structs, to tell a disc from the ring around it.

use autodiff_core::{Differentiable, Parameters, differentiable};

#[derive(Differentiable)]
struct Layer {
    weights: Vec<Vec<f64>>,
    biases: Vec<f64>,
}

#[derive(Differentiable)]
struct Network {
    hidden: Layer,
    output: Layer,
}

#[differentiable(reverse)]
impl Layer {
    #[differentiable(skip)]
    fn new(inputs: usize, outputs: usize) -> Self {
        let row = |i: usize| (0..inputs).map(|j| ((7 * i * i + 3 * j + 1) as f64).sin()).collect();
        Self { weights: (0..outputs).map(row).collect(), biases: vec![0.0; outputs] }
    }

    fn apply(&self, input: &[f64]) -> Vec<f64> {
        let rows = self.weights.iter().zip(&self.biases);
        rows.map(|(row, bias)| bias + row.iter().zip(input).map(|(w, x)| w * x).sum::<f64>()).collect()
    }
}

#[differentiable(reverse)]
impl Network {
    fn score(&self, point: &[f64; 2]) -> f64 {
        let features: Vec<f64> = self.hidden.apply(point).iter().map(|z| z.tanh()).collect();
        self.output.apply(&features)[0]
    }

    #[differentiable(wrt(self))]
    fn loss(&self, data: &[([f64; 2], f64)]) -> f64 {
        data.iter().map(|(point, label)| (-label * self.score(point)).exp().ln_1p()).sum::<f64>() / data.len() as f64
    }
}

/// Points on a spiral that fills the unit disc evenly, labelled 1 in its inner half.
fn dataset(count: usize, twist: f64) -> Vec<([f64; 2], f64)> {
    let point = |i: usize| {
        let (area, (sin, cos)) = ((i as f64 + 0.5) / count as f64, (2.4 * i as f64 + twist).sin_cos());
        ([area.sqrt() * cos, area.sqrt() * sin], if area < 0.5 { 1.0 } else { -1.0 })
    };
    (0..count).map(point).collect()
}

/// The accuracy on points that it was not trained on.
fn train() -> f64 {
    let (training, test) = (dataset(100, 0.0), dataset(500, 1.0));
    let mut network = Network { hidden: Layer::new(2, 8), output: Layer::new(8, 1) };
    let mut velocity = network.zero_tangent();
    for _ in 0..500 {
        velocity.scale_by(0.9);
        velocity.add_scaled(1.0, &network.loss_grad(&training));
        network.add_scaled(-0.5, &velocity);
    }
    test.iter().filter(|(point, label)| network.score(point) * label > 0.0).count() as f64 / test.len() as f64
}

fn main() {
    println!("accuracy on unseen points: {:.1}%", 100.0 * train());
}

#[test]
fn reaches_95_percent() {
    assert!(train() >= 0.95);
}
