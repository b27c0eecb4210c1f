//! Lists of `&mut`s that are written out, and `..` in patterns and assignments.

use autodiff_core::{Differentiable, differentiable};

#[derive(Differentiable)]
struct Layer {
    weights: Vec<f64>,
    bias: f64,
}

#[differentiable(hessian)]
impl Layer {
    fn decay(&mut self, rate: f64) {
        self.weights.iter_mut().for_each(|weight| *weight *= rate);
        self.bias += rate.sin() * self.weights[0];
    }
}

#[derive(Differentiable)]
struct Network {
    first: Layer,
    second: Layer,
}

#[differentiable(hessian)]
impl Network {
    fn decay(&mut self, mut rate: f64) {
        for layer in [&mut self.first, &mut self.second] {
            layer.decay(rate);
            rate *= layer.bias;
        }
    }
}

#[differentiable(hessian)]
fn triple(x: f64) -> (f64, f64, f64) {
    (x.sin(), x.cos(), x * x)
}

curved! { x;
    numbers {
        let (mut a, mut b, mut c) = (x[0], x[1], 0.5);
        for value in [&mut a, &mut b, &mut c] {
            *value = (*value * x[2]).sin();
        }
        for value in vec![&mut c, &mut a] {
            *value *= x[3];
        }
        let [first, second] = [&mut a, &mut b];
        *first *= *second;
        a * b + c * a
    }
    constants_at_first {
        let (mut a, mut b) = (0.5, 0.25);
        for value in [&mut a, &mut b] {
            *value *= x[2];
        }
        a * b.sin()
    }
    constants_beside_active_values {
        let (mut few, mut many, mut total) = ([0.5; 2], vec![0.25; 3], 0.0);
        for (values, by) in [(&mut few[..], x[0]), (&mut many[..], x[1])] {
            values[0] += 1.0;
            total += (values[0] * by).sin();
        }
        total * few[0] * many[0]
    }
    fields {
        let layer = |bias| Layer { weights: x.to_vec(), bias };
        let mut network = Network { first: layer(x[0]), second: layer(x[1]) };
        network.decay(x[2]);
        network.first.weights[1] * network.second.bias * network.second.weights[3]
    }
    adapted {
        let (mut a, mut b) = (x[0], x[1]);
        for (i, (value, by)) in [&mut a, &mut b].into_iter().rev().zip(&x[2..]).enumerate() {
            *value *= by + i as f64;
        }
        [&mut a, &mut b].iter_mut().for_each(|value| **value = value.sin() * x[4]);
        a * b
    }
    in_tuples {
        let (mut short, mut long) = (x[..2].to_vec(), x.to_vec());
        for (values, by, extra) in [(&mut short, x[3], vec![x[0]]), (&mut long, x[4], vec![1.0, x[5]])] {
            values[1] *= by;
            values.extend(extra);
        }
        short.iter().product::<f64>() + long.iter().product::<f64>()
    }
    named_and_indexed {
        let (mut short, mut long) = ([x[0], x[1]], x.to_vec());
        let mut rows = [&mut short[..], &mut long[2..]];
        for (i, value) in x.iter().enumerate() {
            rows[i % rows.len()][1] *= value + rows[0][0];
        }
        for row in &mut rows {
            row[0] *= row[1];
        }
        let sum: f64 = rows.iter().map(|row| row[0].sin()).sum();
        sum * short[0] * long[3]
    }
    the_rest_of_a_result {
        let (.., last) = triple(x[0]);
        let (mut first, mut other);
        (first, ..) = triple(x[1]);
        (.., other) = triple(x[2]);
        let product = first * other;
        [first, .., other] = [x[3], x[0], x[1], x[4]];
        last * product + first * other.sin()
    }
}

#[test]
#[should_panic(expected = "out of bounds")]
fn an_index_beyond_the_list() {
    #[differentiable(reverse)]
    fn scaled(mut a: f64, mut b: f64, which: usize) -> f64 {
        *[&mut a, &mut b][which] *= 2.0;
        a * b
    }
    let _ = scaled::grad(1.0, 2.0, 2);
}
