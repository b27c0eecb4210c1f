//! Lowering, whose result is the input of the first pass.

use super::{Step, step};

fn lowered(function: &str) -> Step {
    step("input", "reverse", function)
}

#[test]
fn a_chain_becomes_one_counted_loop() {
    lowered("fn dot(a: &[f64], b: &[f64]) -> f64 { a.iter().zip(b).map(|(p, q)| p * q).sum() }")
        .has("for ", 1)
        .has("update.add &mut sum", 1)
        .lacks("opaque");
}

#[test]
fn an_early_return_needs_no_flag() {
    lowered("fn root(x: f64) -> f64 { if x < 0.0 { return x.exp(); } x.sqrt() }").has("} else {", 1).lacks("done");
}

#[test]
fn constant_arithmetic_in_an_active_loop_can_be_repeated() {
    let function = "fn weighted(x: &[f64], order: &[usize], rows: &[Vec<u8>], width: usize) -> f64 {
        let mut sum = 0.0;
        for i in (0..order.len() - 1).step_by(width) {
            let j = usize::min(order[i] * 2 + 1, rows[i].len()) % width.pow(2);
            let weight = match i % 3 { 0 => 1.0, _ => (-(j as f64) / f64::from(rows[i][j])).exp() };
            if i.is_multiple_of(2) && !rows[j].is_empty() && weight.is_finite() {
                sum += weight * x.windows(width).map(|w| w[j]).sum::<f64>();
            }
        }
        sum
    }";
    lowered(function).has("for ", 2).lacks("opaque").lacks("call");
}
