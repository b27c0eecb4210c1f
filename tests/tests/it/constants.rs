//! Constant parameters of any type beside the active ones.

use std::collections::HashMap;

use autodiff_core::differentiable;

struct Decay {
    step: f64,
    samples: Vec<(f64, f64)>,
}

#[derive(Clone, Copy)]
enum Activation {
    Leaky(f64),
    Tanh,
}

#[differentiable(reverse, wrt(p))]
fn misfit(p: &[f64; 2], decay: &Decay) -> f64 {
    let ([a, b], Decay { step, samples }) = (*p, decay);
    samples.iter().map(|&(t, y)| (a * (-b * t * step).exp() - y).powi(2)).sum()
}

#[differentiable(reverse, wrt(x))]
fn activate(x: f64, activation: Activation) -> f64 {
    match activation {
        Activation::Leaky(slope) if x < 0.0 => slope * x,
        Activation::Leaky(_) => x,
        Activation::Tanh => x.tanh(),
    }
}

#[differentiable(reverse, wrt(x))]
fn by_name(x: &[f64], names: &HashMap<&str, usize>) -> f64 {
    x[names["mass"]] * names.get("speed").map_or(1.0, |&i| x[i])
}

#[differentiable(reverse, wrt(x))]
fn sampled(x: f64, times: impl IntoIterator<Item = f64>, gain: &dyn Fn(f64) -> f64) -> f64 {
    times.into_iter().map(|t| gain(t) * (t * x).sin()).sum()
}

programs! { x;
    a_struct { misfit(&[x[0], x[1]], &Decay { step: 0.1, samples: vec![(1.0, 2.0), (2.0, 1.0)] }) }
    an_enum { [Activation::Tanh, Activation::Leaky(0.1)].iter().fold(x[0], |h, &a| activate(h, a)) }
    a_map { by_name(x, &HashMap::from([("mass", 1), ("speed", 4)])) }
}

#[test]
fn an_iterator_and_a_trait_object() {
    assert_eq!(sampled::grad(0.0, [1.0, 2.0], &|t| t + 1.0), 8.0);
}
