//! The loss of a recurrent network with diagonal weights, which predicts each character of a text from those before.

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, Table, require, unknown};
use crate::timer::Timer;

#[differentiable(reverse)]
fn sigmoid(v: f64) -> f64 {
    1.0 / (1.0 + (-v).exp())
}

/// One layer's step. `layer` has the weights of the four gates and then their biases, and `signal` becomes its output.
#[differentiable(reverse)]
fn step(layer: &[f64], state: &mut [f64], signal: &mut [f64]) {
    let b = signal.len();
    let (weights, biases) = layer.split_at(4 * b);
    let (hidden, cell) = state.split_at_mut(b);
    for e in 0..b {
        let forget = sigmoid(signal[e] * weights[e] + biases[e]);
        let input = sigmoid(hidden[e] * weights[b + e] + biases[b + e]);
        let output = sigmoid(signal[e] * weights[2 * b + e] + biases[2 * b + e]);
        let change = (hidden[e] * weights[3 * b + e] + biases[3 * b + e]).tanh();
        cell[e] = cell[e] * forget + input * change;
        hidden[e] = output * cell[e].tanh();
        signal[e] = hidden[e];
    }
}

#[differentiable(reverse, wrt(layers, extra))]
fn loss(layers: &[f64], extra: &[f64], start: &[f64], sequence: &[f64]) -> f64 {
    let b = extra.len() / 3;
    let (w_in, w_out, b_out) = (&extra[..b], &extra[b..2 * b], &extra[2 * b..]);
    let (mut states, mut signal) = (start.to_vec(), vec![0.0; b]);
    let mut total = 0.0;
    for (current, next) in sequence.chunks_exact(b).zip(sequence[b..].chunks_exact(b)) {
        for e in 0..b {
            signal[e] = current[e] * w_in[e];
        }
        for (layer, state) in layers.chunks_exact(8 * b).zip(states.chunks_exact_mut(2 * b)) {
            step(layer, state, &mut signal);
        }
        let (mut partition, mut matched, mut ones) = (2.0, 0.0, 0.0);
        for e in 0..b {
            let score = signal[e] * w_out[e] + b_out[e];
            partition += score.exp();
            matched += next[e] * score;
            ones += next[e];
        }
        total += matched - ones * partition.ln();
    }
    -total / (sequence.len() - b) as f64
}

#[derive(Deserialize)]
struct Input {
    main_params: Table,
    extra_params: Table,
    state: Table,
    sequence: Table,
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { main_params, extra_params, state, sequence } = from_value(input)?;
    let (layers, b) = (main_params.rows / 2, sequence.columns);
    require(sequence.rows >= 2 && b > 0, "`sequence` must have at least two rows and one column")?;
    main_params.require_shape("main_params", 2 * layers, 4 * b)?;
    extra_params.require_shape("extra_params", 3, b)?;
    state.require_shape("state", 2 * layers, b)?;
    let [layers, extra, start, sequence] = [main_params, extra_params, state, sequence].map(|table| table.entries);
    match function {
        "objective" => Ok(json!(timer.run(|| loss(&layers, &extra, &start, &sequence)))),
        "jacobian" => {
            let gradients = timer.gradients([layers.len(), extra.len()], |workspace, [d_layers, d_extra]| {
                loss::vjp_in(workspace, &layers, d_layers, &extra, d_extra, &start, &sequence, 1.0)
            })?;
            Ok(json!(gradients.concat()))
        }
        _ => unknown(function),
    }
}
