#![allow(dead_code)]
use autodiff_core::*;

// add: #[derive(Differentiable)]
struct State {
    position: f64,
    speed: f64,
}

#[differentiable(reverse)]
fn fall(g: f64) -> f64 {
    let mut state = State { position: 0.0, speed: g }; // cause
    for _ in 0..10 {
        state.speed += 0.1 * g;
        state.position += 0.1 * state.speed;
    }
    state.position
}

fn main() {}
