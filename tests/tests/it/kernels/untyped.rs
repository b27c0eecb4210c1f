//! Loops over fields, aliases, constants and helpers, whose types only rustc knows.

use std::ops::{Add, Mul};

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::check::{assert_close, finite_differences, panic_message, sample};
use num_traits::Float;

/// Checks `value_and_grad` against finite differences of `f`, at lengths on both sides of every vector's width.
#[track_caller]
fn check(f: impl Fn(&[f64]) -> f64, value_and_grad: impl Fn(&[f64]) -> (f64, Vec<f64>)) {
    for len in [0, 1, 3, 4, 7, 8, 9, 15, 16, 21, 35] {
        let (x, what) = (sample(len, 3), format!("at length {len}"));
        let (value, gradient) = value_and_grad(&x);
        assert_close(&[value], &[f(&x)], 1e-12, &what);
        assert_close(&gradient, &finite_differences(&f, &x), 1e-5, &what);
    }
}

/// A sum in source order loses every one of these ones, and a sum in lanes keeps most.
fn lopsided<T: Float>() -> Vec<T> {
    let huge = T::from(1e3).unwrap() / T::epsilon();
    [vec![huge], vec![T::from(100).unwrap(); 63]].concat()
}

#[track_caller]
fn assert_vectorized<T: Float + std::fmt::Debug>(plain: T, swept: T) {
    assert_eq!(swept > plain, autodiff_core::__private::SIMD, "{plain:?} against {swept:?}");
}

#[derive(Differentiable)]
struct Layer {
    weights: Vec<f64>,
    scale: f64,
    inputs: usize,
    #[differentiable(skip)]
    mask: Vec<f64>,
}

impl Layer {
    fn new(weights: &[f64]) -> Self {
        let scale = weights.first().map_or(1.0, |first| first * 0.5);
        Self { weights: weights.to_vec(), scale, inputs: weights.len() / 2, mask: sample(weights.len(), 5) }
    }

    fn flat(gradient: LayerTangent) -> Vec<f64> {
        let mut flat = gradient.weights;
        flat.iter_mut().take(1).for_each(|first| *first += 0.5 * gradient.scale);
        flat
    }
}

#[differentiable(reverse)]
impl Layer {
    fn total(&self) -> f64 {
        self.weights.iter().sum()
    }

    fn masked(&self) -> f64 {
        let mut sum = 0.0;
        for i in 0..self.weights.len() {
            sum += (self.weights[i] * self.scale).sin() * self.mask[i] / self.inputs as f64;
        }
        if self.inputs == 0 { 0.0 } else { sum }
    }

    fn rows(&self) -> f64 {
        let mut sum = 0.0;
        for row in 0..2 {
            let mut dot = 0.0;
            for i in 0..self.inputs {
                dot += self.weights[row * self.inputs + i] * self.weights[i];
            }
            sum += dot * dot;
        }
        sum
    }

    fn peak(&self) -> f64 {
        self.weights.iter().fold(self.scale, |peak, w| peak.max(w.exp() * self.scale))
    }

    fn relax(&mut self) {
        for i in 0..self.weights.len() {
            self.weights[i] = (self.weights[i] * self.scale).tanh() + self.mask[i];
        }
    }
}

#[test]
fn loops_over_fields() {
    let methods: [(fn(&Layer) -> f64, fn(&Layer) -> (f64, LayerTangent)); 3] = [
        (Layer::masked, Layer::masked_value_and_grad),
        (Layer::rows, Layer::rows_value_and_grad),
        (Layer::peak, Layer::peak_value_and_grad),
    ];
    for (plain, swept) in methods {
        let flat = |(value, gradient)| (value, Layer::flat(gradient));
        check(|x| plain(&Layer::new(x)), |x| flat(swept(&Layer::new(x))));
    }
    let layer = Layer::new(&lopsided());
    assert_vectorized(layer.total(), layer.total_value_and_grad().0);
}

#[test]
fn a_field_written_in_place() {
    #[differentiable(reverse)]
    fn relaxed(mut layer: Layer) -> f64 {
        layer.relax();
        layer.relax();
        layer.rows()
    }
    let flat = |(value, gradient)| (value, Layer::flat(gradient));
    check(|x| relaxed(Layer::new(x)), |x| flat(relaxed::value_and_grad(Layer::new(x))));
}

#[test]
fn a_short_field_still_panics() {
    let layer = Layer { mask: vec![1.0; 17], ..Layer::new(&[1.0; 20]) };
    assert_eq!(panic_message(|| layer.masked_grad()), panic_message(|| layer.masked()));
}

#[test]
fn aliases_and_constants() {
    type Single = f32;
    type Double = f64;
    const GAIN: Double = 1.5;
    const SHIFT: usize = 1;

    #[differentiable(reverse)]
    fn single(x: &[Single]) -> Single {
        x.iter().map(|v| v * 1.0).sum()
    }
    #[differentiable(reverse)]
    fn double(x: &[Double]) -> Double {
        let mut sum = 0.0;
        for i in SHIFT..x.len() {
            sum += if x[i] > 0.0 { GAIN * x[i - SHIFT].powi(3) } else { i as Double * x[i] };
        }
        sum
    }
    #[differentiable(reverse)]
    fn gained(x: &[f64]) -> f64 {
        x.iter().map(|v| GAIN * v).sum()
    }
    check(double, double::value_and_grad);
    assert_vectorized(single(&lopsided()), single::value_and_grad(&lopsided()).0);
    assert_vectorized(gained(&lopsided()), gained::value_and_grad(&lopsided()).0);
}

#[test]
fn a_generic_struct() {
    #[derive(Differentiable)]
    struct Samples<T>(Vec<T>);

    #[differentiable(reverse)]
    fn total<T: Float>(samples: &Samples<T>) -> T {
        samples.0.iter().fold(T::zero(), |sum, &v| sum + v.abs())
    }
    let samples = Samples(lopsided::<f32>());
    let (value, gradient) = total::value_and_grad(&samples);
    assert_vectorized(total(&samples), value);
    assert_eq!(gradient.0, [1.0; 64]);
}

#[derive(Clone, Copy, Default, Differentiable)]
struct Pair(f64, f64);

#[differentiable(reverse)]
mod operators {
    use super::{Add, Mul, Pair};

    impl Add for Pair {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self(self.0 + other.0, self.1 + other.1)
        }
    }

    impl Mul<f64> for Pair {
        type Output = Self;

        fn mul(self, by: f64) -> Self {
            Self(self.0 * by, self.1 * by * by)
        }
    }
}

#[test]
fn a_failed_guard_leaves_the_loop_as_written() {
    #[derive(Differentiable)]
    struct Narrow(Vec<f32>, f32);

    #[differentiable(reverse)]
    fn pairs(x: &[f64]) -> f64 {
        let mut all = vec![Default::default(); x.len()];
        let mut sum = Pair(0.0, 0.0);
        for i in 0..x.len() {
            all[i] = Pair(1.0, 2.0) * x[i];
        }
        for i in 0..x.len() {
            sum = sum + all[i] * x[i];
        }
        sum.0 * sum.1
    }
    #[differentiable(reverse)]
    fn narrow(values: &Narrow) -> f64 {
        let mut sum = 0.0;
        for v in &values.0 {
            sum += v * values.1;
        }
        f64::from(sum * values.1)
    }
    check(pairs, pairs::value_and_grad);
    let (value, gradient) = narrow::value_and_grad(&Narrow(vec![0.5; 20], 3.0));
    assert_eq!((value, gradient.0, gradient.1), (90.0, vec![9.0; 20], 60.0));
}

#[differentiable(reverse)]
fn sigmoid<T: Float>(v: T) -> T {
    (T::one() + (-v).exp()).recip()
}

#[differentiable(reverse)]
fn ramp(v: f64) -> f64 {
    if v <= 0.0 {
        return 0.0;
    }
    v.sqrt() * v.sqrt()
}

#[differentiable(reverse, wrt(v, gate))]
fn gated(v: f64, gate: f64, floor: f64) -> f64 {
    const LEAK: f64 = 0.1;
    (v * sigmoid(gate)).max(LEAK * v) + floor
}

#[test]
fn loops_that_call_helpers() {
    #[differentiable(reverse)]
    fn nested(x: &[f64]) -> f64 {
        x.windows(2).map(|w| gated(w[0], ramp(w[1]), 0.25).powi(2)).sum()
    }
    #[differentiable(reverse)]
    fn in_place(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        for _ in 0..2 {
            for i in 0..v.len() {
                v[i] = sigmoid(v[i] * x[i]);
            }
        }
        v.iter().map(|&v| sigmoid(v)).fold(0.0, f64::max)
    }
    #[differentiable(reverse)]
    fn ramps(x: &[f64]) -> f64 {
        x.iter().map(|&v| gated(ramp(v), 50.0, 0.0)).sum()
    }
    check(nested, nested::value_and_grad);
    check(in_place, in_place::value_and_grad);
    assert_vectorized(ramps(&lopsided()), ramps::value_and_grad(&lopsided()).0);
}

#[test]
fn a_generic_helper_with_bounds_of_its_own_calls_another() {
    trait Single {}
    impl Single for f32 {}

    #[differentiable(reverse)]
    fn size<T: Float + Single>(v: T) -> T {
        v.abs()
    }
    #[differentiable(reverse)]
    fn doubled<T: Float + Single>(v: T) -> T {
        size(v) + v
    }
    #[differentiable(reverse)]
    fn total(x: &[f32]) -> f32 {
        x.iter().map(|&v| doubled(v)).sum()
    }
    let (value, gradient) = total::value_and_grad(&lopsided());
    assert_vectorized(total(&lopsided()), value);
    assert_eq!(gradient, [2.0; 64]);
}

#[test]
fn an_argument_that_a_helper_leaves_unused_gets_nothing() {
    #[differentiable(reverse)]
    fn roots(x: &[f64]) -> f64 {
        x.iter().map(|&v| ramp(v).sqrt()).sum()
    }
    let x: Vec<_> = (0..19).map(|i| if i % 3 == 0 { -1.0 } else { 4.0 }).collect();
    let expected: Vec<_> = x.iter().map(|v| if *v < 0.0 { 0.0 } else { 0.25 }).collect();
    assert_eq!(roots::grad(&x), expected);
}

#[test]
fn helpers_with_no_vector_form_are_called() {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static CALLS: AtomicUsize = AtomicUsize::new(0);

    #[differentiable(reverse)]
    fn counted(v: f64) -> f64 {
        CALLS.fetch_add(1, Ordering::Relaxed);
        v * v
    }
    #[differentiable(reverse)]
    fn halved(v: f64) -> f64 {
        if v.abs() < 0.3 { v } else { halved(0.5 * v).sin() }
    }
    #[differentiable(reverse)]
    fn both(x: &[f64]) -> f64 {
        x.iter().map(|&v| counted(v)).sum::<f64>() * x.iter().map(|&v| halved(v)).sum::<f64>()
    }
    _ = both::grad(&sample(20, 0));
    assert_eq!(CALLS.load(Ordering::Relaxed), 20);
    check(both, both::value_and_grad);
}

#[test]
fn a_range_of_literals_counts_in_its_own_type() {
    type Double = f64;

    #[differentiable(reverse)]
    fn typed(x: &[f64]) -> f64 {
        (50_000..50_020).map(|i| x[i] * (i * i) as f64).sum()
    }
    #[differentiable(reverse)]
    fn aliased(x: &[Double]) -> Double {
        (50_000..50_020).map(|i| x[i] * (i * i) as f64).sum()
    }
    let x = vec![1.0; 50_020];
    for (value, gradient) in [typed::value_and_grad(&x), aliased::value_and_grad(&x)] {
        assert_eq!((value, gradient[50_000]), (typed(&x), 2.5e9));
    }
}

#[test]
fn recurrences_over_fields() {
    #[differentiable(reverse)]
    fn filtered(layer: &Layer) -> f64 {
        let (mut state, mut scratch) = (layer.scale, 0.5);
        for w in &layer.weights {
            scratch = state * layer.scale + w * scratch;
            state = (state + scratch).sin() * 0.5;
            scratch = scratch.cos();
        }
        state
    }
    let flat = |(value, gradient)| (value, Layer::flat(gradient));
    check(|x| filtered(&Layer::new(x)), |x| flat(filtered::value_and_grad(&Layer::new(x))));
}

#[test]
fn a_field_of_a_local_written_in_place() {
    #[differentiable(reverse)]
    fn squashed(mut layer: Layer) -> f64 {
        for i in 0..layer.weights.len() {
            layer.weights[i] = (layer.weights[i] * layer.scale).sin();
        }
        layer.rows()
    }
    let flat = |(value, gradient)| (value, Layer::flat(gradient));
    check(|x| squashed(Layer::new(x)), |x| flat(squashed::value_and_grad(Layer::new(x))));
}

#[test]
fn a_variable_that_starts_as_a_result_and_then_changes() {
    #[differentiable(reverse)]
    fn decayed(layer: &Layer) -> f64 {
        let mut sum = 0.0;
        for i in 0..layer.weights.len() {
            let mut level = (layer.scale * layer.weights[i]).exp();
            let mut bend = (layer.scale - layer.weights[i]).tanh();
            level = (level + bend).sin();
            bend = bend * level - layer.scale;
            sum += level * bend;
        }
        sum
    }
    let flat = |(value, gradient)| (value, Layer::flat(gradient));
    check(|x| decayed(&Layer::new(x)), |x| flat(decayed::value_and_grad(&Layer::new(x))));
}
