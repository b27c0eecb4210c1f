//! Prints what the reverse sweep of a small simulation stores. With the argument `graph`, prints Graphviz instead.

use autodiff_core::differentiable;

#[differentiable(reverse, explain)]
fn swing(mut angle: f64, pushes: &[f64]) -> f64 {
    let (mut speed, mut step) = (0.0, 0);
    while angle > 0.0 {
        speed += pushes[step] * pushes[step] - angle.sin();
        angle += 0.1 * speed;
        step += 1;
    }
    speed + pushes.iter().map(|push| push.exp()).sum::<f64>()
}

fn main() {
    print!("{}", if std::env::args().any(|argument| argument == "graph") { swing::GRAPH } else { swing::EXPLAIN });
}

#[test]
fn the_manual_shows_this_explanation() {
    assert!(include_str!("../../../docs/checkpointing.md").contains(swing::EXPLAIN), "{}", swing::EXPLAIN);
}
