//! Parameters of type `Option<&mut T>`.

use autodiff_core::{Differentiable, differentiable};

#[differentiable(hessian)]
fn cubic(t: f64, slope: Option<&mut f64>) -> f64 {
    if let Some(slope) = slope {
        *slope = *slope * t + 3.0 * t * t;
    }
    t * t * t
}

#[differentiable(hessian)]
fn chain(x: &[f64], mut forces: Option<&mut [f64]>) -> f64 {
    let mut energy = 0.0;
    for i in 1..x.len() {
        energy += cubic(x[i] - x[i - 1], forces.as_deref_mut().map(|forces| &mut forces[i]));
        if let Some(forces) = &mut forces {
            forces[i - 1] *= x[i];
        }
        if let Some(ref mut forces) = forces {
            damp(forces, x[0]);
        }
    }
    if forces.is_some() { energy } else { 2.0 * energy }
}

#[differentiable(hessian)]
fn damp(values: &mut [f64], by: f64) {
    values.iter_mut().for_each(|value| *value = (*value * by).sin());
}

#[differentiable(hessian)]
fn twice(x: &[f64], mut forces: Option<&mut [f64]>) -> f64 {
    chain(&x[..3], forces.as_deref_mut()) * chain(&x[3..], forces)
}

#[derive(Default, Differentiable)]
struct Tally {
    history: Vec<f64>,
    peak: f64,
}

#[derive(Differentiable)]
struct Decay {
    rate: f64,
}

#[differentiable(hessian)]
impl Decay {
    fn run(&self, mut level: f64, mut tally: Option<&mut Tally>, trace: Option<&mut Vec<f64>>) -> f64 {
        for _ in 0..3 {
            level *= self.rate.cos();
            if let Some(tally) = tally.as_mut() {
                tally.history.push(level);
                tally.peak += level * level;
            }
        }
        match trace {
            Some(trace) => trace.push(level * trace.len() as f64 + level.sin()),
            None => level += self.rate,
        }
        level
    }
}

#[differentiable(hessian)]
fn counted(t: f64, calls: Option<&mut usize>, offset: Option<f64>) -> f64 {
    if let Some(calls) = calls {
        *calls += 1;
    }
    t * t + offset.unwrap_or(t)
}

curved! { x;
    a_number {
        let mut slope = 0.5;
        cubic(x[0], Some(&mut slope)) * cubic(x[1], None) + cubic(x[2], Some(&mut slope)) * slope
    }
    a_slice {
        let mut forces = vec![0.1; 6];
        let energy = chain(x, Some(&mut forces)) + chain(x, None);
        energy * forces.iter().sum::<f64>()
    }
    an_empty_slice_is_still_there {
        let mut forces: [f64; 0] = [];
        chain(&x[..1], Some(&mut forces)) + x[0] * x[1]
    }
    passed_on {
        let mut forces = [0.2; 3];
        twice(x, Some(&mut forces[..])) * forces[0] + twice(x, None) * forces[2]
    }
    chosen_at_run_time {
        let (mut slope, mut total) = (1.0, 0.0);
        for (i, value) in x.iter().enumerate() {
            let wanted = if i % 2 == 0 { Some(&mut slope) } else { None };
            total += cubic(*value, wanted);
            total += cubic(*value, (i == 3).then_some(&mut slope));
        }
        total * slope
    }
    an_optional_buffer {
        let mut forces = if x.len() > 3 { Some(vec![0.3; x.len()]) } else { None };
        let energy = chain(x, forces.as_deref_mut());
        energy * forces.map_or(1.0, |forces| forces[2])
    }
    two_halves {
        let mut slopes = [x[0], x[1]];
        let [first, second] = &mut slopes;
        cubic(*first, Some(second)) * slopes[1]
    }
    a_struct_and_a_vector {
        let (mut tally, mut trace) = (Tally::default(), vec![1.0]);
        let decay = Decay { rate: x[0] };
        let level = decay.run(x[1], Some(&mut tally), None) * decay.run(x[2], Some(&mut tally), Some(&mut trace));
        level * tally.peak * tally.history[4] * trace[1] + decay.run(x[3], None, None)
    }
    a_constant {
        let mut calls = 0;
        let total = counted(x[0], Some(&mut calls), None) * counted(x[1], None, Some(x[2]));
        total * calls as f64
    }
}
