//! Types with a marked `Deref` and `DerefMut`.

use autodiff_core::{Differentiable, differentiable};

use self::private::{Row, Samples, Tagged};

mod private {
    use std::ops::{Deref, DerefMut};

    use super::*;

    #[derive(Clone, Differentiable)]
    pub struct Samples(Vec<f64>);

    #[differentiable(hessian)]
    impl Samples {
        pub fn new(values: &[f64]) -> Self {
            Self(values.to_vec())
        }

        pub fn energy(&self) -> f64 {
            self.iter().map(|value| value * value).sum::<f64>() * self[0]
        }

        /// It hides the slice's.
        pub fn reverse(&mut self) {
            self[1] *= -2.0;
        }
    }

    #[differentiable(hessian)]
    impl Deref for Samples {
        type Target = Vec<f64>;

        fn deref(&self) -> &Self::Target {
            &self.0
        }
    }

    #[differentiable(hessian)]
    impl DerefMut for Samples {
        fn deref_mut(&mut self) -> &mut Self::Target {
            &mut self.0
        }
    }

    #[derive(Differentiable)]
    pub struct Row<T> {
        pub cells: Vec<T>,
    }

    #[differentiable(hessian)]
    impl<T> Deref for Row<T> {
        type Target = [T];

        fn deref(&self) -> &[T] {
            &self.cells
        }
    }

    #[derive(Differentiable)]
    pub struct Tagged {
        pub spring: Spring,
        pub weight: f64,
    }

    #[differentiable(hessian)]
    impl Deref for Tagged {
        type Target = Spring;

        fn deref(&self) -> &Spring {
            &self.spring
        }
    }

    #[differentiable(hessian)]
    impl DerefMut for Tagged {
        fn deref_mut(&mut self) -> &mut Spring {
            &mut self.spring
        }
    }
}

#[derive(Differentiable)]
pub struct Spring {
    stiffness: f64,
    history: Samples,
}

#[differentiable(hessian)]
impl Spring {
    fn stretch(&mut self, by: f64) -> f64 {
        self.history.push(by * self.stiffness);
        self.history.energy()
    }
}

#[derive(Clone, Copy, Differentiable)]
struct Meters(f64);

#[differentiable(hessian)]
impl std::ops::Deref for Meters {
    type Target = f64;

    fn deref(&self) -> &f64 {
        &self.0
    }
}

#[differentiable(hessian)]
fn area(sides: &[Meters], scale: &Meters) -> f64 {
    let mut total = 0.0;
    for side in sides {
        total += side.powi(2) * **scale;
    }
    total * sides[0].sin()
}

#[differentiable(hessian)]
fn product(values: &[f64]) -> f64 {
    values.iter().product()
}

#[differentiable(hessian)]
fn damp(values: &mut [f64], by: f64) {
    values.iter_mut().for_each(|value| *value = (*value * by).sin());
}

#[differentiable(hessian)]
fn smooth(samples: &mut Samples, weights: &Row<f64>) {
    for i in 1..samples.len() {
        samples[i] += weights[i % weights.len()] * samples[i - 1];
    }
    samples.swap(0, 2);
    damp(samples, product(weights));
}

curved! { x;
    elements_and_methods {
        let mut samples = Samples::new(x);
        samples[0] *= x[1];
        samples.push(x[2] * x[3]);
        samples.reverse();
        for value in samples.iter_mut() {
            *value *= x[4];
        }
        samples.energy() * samples[2..].iter().sum::<f64>() + samples.clone().energy()
    }
    parameters_and_arguments {
        let (mut samples, weights) = (Samples::new(x), Row { cells: x[1..4].to_vec() });
        smooth(&mut samples, &weights);
        let sums = vec![samples.iter().sum::<f64>(); weights.len()];
        product(&sums) + product(&samples) + product(&*weights) * (*samples)[1]
    }
    fields {
        let mut tagged = Tagged { spring: Spring { stiffness: x[0], history: Samples::new(&x[1..3]) }, weight: x[3] };
        tagged.stiffness *= tagged.weight;
        tagged.history[1] += x[4];
        tagged.stretch(x[5]) * tagged.stiffness
    }
    a_number {
        let mut scale = Meters(x[0]);
        scale.0 *= *scale;
        area(&[Meters(x[1]), Meters(x[2])], &scale) * scale.cos()
    }
    constant_at_first {
        let mut samples = Samples::new(&[0.5, 1.5]);
        samples[0] *= x[0];
        samples.push(x[1]);
        samples.energy()
    }
}
