//! Several parts of one value as the arguments of one call.

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::check::check_all_modes;

#[derive(Clone, Differentiable)]
struct Layer {
    weights: Vec<f64>,
    biases: [f64; 2],
}

#[derive(Clone, Differentiable)]
enum Either {
    Both(Vec<f64>, Vec<f64>),
}

#[derive(Clone, Differentiable)]
struct Model {
    first: Layer,
    layers: Vec<Layer>,
    boxed: Box<Layer>,
    maybe: Option<Layer>,
    either: Either,
    pair: (Vec<f64>, Vec<f64>),
}

#[differentiable(hessian)]
fn model(x: &[f64]) -> Model {
    let layer = |at: usize| Layer { weights: x[at..at + 2].to_vec(), biases: [x[at + 2], x[0]] };
    Model {
        first: layer(0),
        layers: vec![layer(1), layer(2)],
        boxed: Box::new(layer(3)),
        maybe: Some(layer(1)),
        either: Either::Both(x[..2].to_vec(), x[4..].to_vec()),
        pair: (x[1..3].to_vec(), x[3..5].to_vec()),
    }
}

#[differentiable(hessian)]
fn mix(a: &[f64], b: &[f64]) -> f64 {
    a[0] * b[1].sin() + a[1] * b[0]
}

#[differentiable(hessian)]
fn scale(a: &mut [f64], b: &[f64]) {
    a[0] *= b[1];
}

#[differentiable(hessian)]
fn apply(function: impl Fn(f64) -> f64, a: &[f64]) -> f64 {
    function(a[0])
}

/// Makes a test of each function, whose parameter is the model by that kind of reference.
macro_rules! on_a_model {
    ($($name:ident($m:ident: &$($mutable:ident)? [Model]) $body:block)*) => {$(
        #[test]
        fn $name() {
            #[differentiable(hessian)]
            fn part($m: &$($mutable)? Model) -> f64 $body
            #[differentiable(hessian)]
            fn f(x: &[f64]) -> f64 {
                let $($mutable)? model = model(x);
                part(&$($mutable)? model)
            }
            check_all_modes(f, |x| f::grad(x), |x, v| f::jvp(x, v), |x, v| f::hvp(x, v));
        }
    )*};
}

on_a_model! {
    fields(m: &[Model]) {
        mix(&m.first.weights, &m.first.biases) * mix(&m.pair.0, &m.pair.1[..]) + mix(&m.first.weights, &m.layers[1].biases)
    }
    fields_of_elements(m: &[Model]) {
        m.layers.iter().map(|layer| mix(&layer.weights, &layer.biases)).sum::<f64>() * mix(&m.layers[0].weights, &m.layers[1].weights)
    }
    fields_behind_a_box_or_a_variant(m: &[Model]) {
        let (Some(layer), Either::Both(a, b)) = (&m.maybe, &m.either) else { return 0.0 };
        mix(&m.boxed.weights, &m.boxed.biases) * mix(&layer.weights, &layer.biases) + mix(a, b)
    }
    a_chosen_field(m: &[Model]) {
        mix(&m.first.biases[..], if m.pair.0[0] > 0.0 { &m.first.weights[..] } else { &m.first.biases[..] })
    }
    a_field_and_a_closure_over_another(m: &[Model]) {
        apply(|v| v * m.first.biases[0], &m.first.weights)
    }
    fields_that_are_written(m: &mut [Model]) {
        scale(&mut m.first.weights, &m.first.biases);
        for layer in &mut m.layers {
            scale(&mut layer.weights, &layer.biases);
        }
        scale(&mut m.boxed.weights, &m.boxed.biases);
        mix(&m.first.weights, &m.layers[1].weights) * mix(&m.layers[0].weights, &m.layers[0].biases) * m.boxed.weights[0]
    }
}
