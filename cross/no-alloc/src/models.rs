//! Structs, methods and buffers that are updated in place.

use autodiff_core::{Differentiable, differentiable};
use num_traits::Float;

use crate::bounded::Input;

#[derive(Differentiable)]
pub struct Layer<const IN: usize, const OUT: usize> {
    pub weights: [[f32; IN]; OUT],
    pub biases: [f32; OUT],
}

#[differentiable(reverse)]
impl<const IN: usize, const OUT: usize> Layer<IN, OUT> {
    fn apply(&self, input: &[f32; IN]) -> [f32; OUT] {
        let mut output = self.biases;
        for (value, row) in output.iter_mut().zip(&self.weights) {
            *value = (*value + row.iter().zip(input).map(|(w, x)| w * x).sum::<f32>()).tanh();
        }
        output
    }
}

#[derive(Differentiable)]
pub struct Network {
    pub hidden: Layer<4, 3>,
    pub output: Layer<3, 1>,
}

#[differentiable(reverse)]
impl Network {
    const ROUNDS: usize = 3;

    pub fn fed_back(&self, mut input: Input) -> f32 {
        for round in 0..Self::ROUNDS {
            input[round] = self.output.apply(&self.hidden.apply(&input))[0];
        }
        input.iter().sum()
    }

    #[differentiable(wrt(self))]
    pub fn loss(&self, batch: &[(Input, f32); 2]) -> f32 {
        batch.iter().map(|(input, label)| (self.output.apply(&self.hidden.apply(input))[0] - label).powi(2)).sum()
    }

    /// A batch of any length needs no bound where nothing is stored across it.
    #[differentiable(wrt(self))]
    pub fn activity(&self, batch: &[Input]) -> f32 {
        let mut total: f32 = batch.iter().map(|input| self.first_unit(input)).sum();
        #[checkpoint(recompute)]
        for input in batch {
            total += self.output.apply(&self.hidden.apply(input))[0];
        }
        total
    }

    fn first_unit(&self, input: &Input) -> f32 {
        (self.hidden.weights[0][1] * input[1] + self.hidden.biases[0]).tanh()
    }
}

#[derive(Differentiable)]
struct Filter<const TAPS: usize> {
    taps: [f32; TAPS],
    history: [f32; TAPS],
    head: usize,
}

#[differentiable(reverse)]
impl<const TAPS: usize> Filter<TAPS> {
    fn step(&mut self, sample: f32) -> f32 {
        let mut output = sample;
        for (age, tap) in self.taps.iter().enumerate() {
            output -= tap * self.history[(self.head + age) % TAPS];
        }
        self.head = (self.head + TAPS - 1) % TAPS;
        self.history[self.head] = output;
        output
    }

    fn settle(&mut self) {
        for _ in 1..self.taps.len() {
            self.step(self.taps[0]);
        }
    }
}

#[differentiable(reverse)]
pub fn filter_energy(x: &Input) -> f32 {
    let mut filter = Filter { taps: [x[0], x[1], x[2]], history: [0.0; 3], head: 0 };
    filter.settle();
    let mut energy = 0.0;
    for sample in [1.0, x[3], -0.5, 0.25] {
        energy += filter.step(sample).powi(2);
    }
    energy
}

#[differentiable(reverse)]
pub fn diffuse<const N: usize>(cells: &mut [f32; N], rate: f32) {
    for i in 1..N - 1 {
        cells[i] += rate * (cells[i - 1] - 2.0 * cells[i] + cells[i + 1]) * cells[i];
    }
}

#[differentiable(reverse)]
fn square_in_place(values: &mut [f32]) {
    #[max_iters(4)]
    for value in values.iter_mut() {
        *value *= *value;
    }
}

#[differentiable(reverse)]
pub fn in_place(x: &Input) -> f32 {
    let mut cells = *x;
    for _ in 0..3 {
        diffuse(&mut cells, x[0]);
        square_in_place(&mut cells[1..]);
        cells.rotate_left(1);
    }
    cells.iter().sum()
}

#[differentiable(reverse)]
pub fn shuffled(x: &Input) -> f32 {
    let (mut line, mut y) = (*x, 0.0);
    for _ in 0..3 {
        y += line[0] * line[3];
        line.copy_within(1.., 0);
        line[3] = y;
        line.swap(0, 2);
        line[..2].copy_from_slice(&x[2..]);
    }
    y
}

#[differentiable(reverse)]
fn product<const R: usize, const K: usize, const C: usize>(a: &[[f32; K]; R], b: &[[f32; C]; K]) -> [[f32; C]; R] {
    core::array::from_fn(|i| core::array::from_fn(|j| (0..K).map(|k| a[i][k] * b[k][j]).sum()))
}

#[differentiable(reverse)]
pub fn matrix_power(x: &Input) -> f32 {
    let base = [[x[0], x[1]], [x[2], x[3]]];
    let mut power = base;
    for _ in 0..3 {
        power = product(&power, &base);
    }
    power.iter().flatten().fold(0.0, |largest, v| v.abs().max(largest))
}

#[differentiable(reverse)]
fn integrate<const STEPS: usize>(slope: impl Fn(f32) -> f32, mut y: f32) -> f32 {
    for _ in 0..STEPS {
        y += 0.1 * slope(y + 0.05 * slope(y));
    }
    y
}

#[differentiable(reverse)]
pub fn with_closure(x: &Input) -> f32 {
    integrate::<5>(|y| x.iter().fold(0.0, |sum, c| sum * y + c), x[0])
}

#[differentiable(hessian)]
pub fn second_order(x: &Input) -> f32 {
    x.iter().fold(0.5, |y: f32, v| (y * v).cos() + v * y)
}
