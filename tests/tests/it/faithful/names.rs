//! A derivative belongs to the item that rustc calls. Most refusals are in the UI tests; those here need a run.

use std::ops::{Index, IndexMut};

use autodiff_core::{Differentiable, detach, differentiable};
use autodiff_tests::trace::{check_refusal, of, seen};
use num_traits::Signed;

#[derive(Differentiable)]
struct Walker {
    position: f64,
    generation: u32,
}

impl Clone for Walker {
    fn clone(&self) -> Self {
        Self { position: self.position, generation: self.generation + 1 }
    }
}

#[derive(Differentiable)]
struct Splitting {
    weight: f64,
}

impl Clone for Splitting {
    fn clone(&self) -> Self {
        Self { weight: 0.5 * self.weight }
    }
}

#[differentiable(reverse, forward)]
trait Filter {
    fn feed(&mut self, input: f64);

    fn gain(&self, input: f64) -> f64 {
        input.sin()
    }
}

#[derive(Differentiable)]
struct Lag(f64);

#[differentiable(reverse, forward)]
impl Filter for Lag {
    fn feed(&mut self, input: f64) {
        self.0 = 0.8 * self.0 + input * input;
    }
}

#[derive(Differentiable)]
struct Clip<T>(T);

#[differentiable(reverse, forward)]
impl<T: Filter> Filter for Clip<T> {
    fn feed(&mut self, input: f64) {
        self.0.feed(input.tanh());
    }

    fn gain(&self, input: f64) -> f64 {
        input.cos()
    }
}

#[differentiable(reverse, forward)]
impl Lag {
    fn feed(&mut self, input: f64) {
        self.0 *= input;
    }
}

#[differentiable(reverse, forward)]
fn run(filter: &mut impl Filter, input: f64) -> f64 {
    filter.feed(input);
    filter.gain(input)
}

#[differentiable(reverse, forward)]
trait Spread {
    fn spread(&self) -> f64;
}

#[differentiable(reverse, forward)]
impl Spread for Vec<f64> {
    fn spread(&self) -> f64 {
        self[0] * self[1]
    }
}

/// Other modules call the slice's method of this name on a `Vec`.
#[differentiable(reverse, forward)]
trait Turn {
    fn rotate_left(&mut self, quarters: usize);
}

#[differentiable(reverse, forward)]
impl Turn for Vec<f64> {
    fn rotate_left(&mut self, quarters: usize) {
        for _ in 0..quarters {
            (self[0], self[1]) = (-self[1], self[0]);
        }
    }
}

#[differentiable(reverse, forward)]
fn turned(x: &[f64]) -> f64 {
    let mut point: Vec<f64> = x.to_vec();
    point.rotate_left(1);
    point[0] * point[1]
}

#[test]
fn an_extension_trait_hides_a_slice_method_only_where_it_is_in_scope() {
    assert_eq!(turned::grad(&[2.0, 3.0]), [-3.0, -2.0]);
}

mod library {
    use autodiff_core::differentiable;

    #[differentiable(reverse, forward)]
    pub fn bump(v: f64) -> f64 {
        v * v
    }

    #[differentiable(reverse, forward)]
    pub fn dip(v: f64) -> f64 {
        -v * v
    }

    #[differentiable(reverse, forward)]
    pub fn twice(step: impl Fn(f64) -> f64, v: f64) -> f64 {
        step(step(v))
    }
}

#[allow(unused_imports)]
use library::*;

fn bump(v: f64) -> f64 {
    (-v * v).exp()
}

/// Its caller's loop runs only its vector form.
#[differentiable(reverse, forward)]
fn tall_bump(v: f64) -> f64 {
    3.0 * bump(v)
}

fn twice(step: impl Fn(f64) -> f64, v: f64) -> f64 {
    2.0 * step(v)
}

#[derive(Differentiable)]
struct Buffers {
    front: [f64; 2],
    back: [f64; 2],
}

#[differentiable(reverse, forward)]
impl Index<usize> for Buffers {
    type Output = f64;

    fn index(&self, at: usize) -> &f64 {
        &self.front[at]
    }
}

impl IndexMut<usize> for Buffers {
    fn index_mut(&mut self, at: usize) -> &mut f64 {
        &mut self.back[at]
    }
}

#[derive(Debug)]
enum Fault {
    TooLarge(f64),
    Code(u8),
}

#[differentiable(reverse, forward)]
fn checked(v: f64) -> Result<f64, Fault> {
    if v > 0.8 {
        Err(Fault::TooLarge(v))
    } else if v < -0.8 {
        Err(Fault::Code(3))
    } else {
        Ok(v.sin())
    }
}

traced! { x, of(4);
    a_clone_is_the_users_own { let child = Walker { position: x[0], generation: 1 }.clone(); child.position * f64::from(child.generation) }
    a_marked_inherent_method_comes_first { let mut lag = Lag(x[0]); lag.feed(x[1]); lag.0 }
    a_generic_caller_finds_the_traits_method { let mut lag = Lag(x[0]); run(&mut lag, x[1]) * lag.0 }
    a_marked_override { let mut clip = Clip(Lag(x[0])); run(&mut clip, x[1]) * clip.0.0 }
    a_marked_extension_by_its_path { let all = x.to_vec(); Vec::spread(&all) * all.spread() }
    signed_means_the_same { x.iter().map(|v| v.abs() * v.signum() * x[0]).sum::<f64>() + Signed::abs(&2.0) }
    an_imported_function { dip(x[0]) * library::bump(x[1]) }
    a_constant_part_of_an_error {
        match checked(x[0] * x[1]) {
            Ok(v) => v,
            Err(Fault::Code(code)) => f64::from(code) * x[2],
            Err(Fault::TooLarge(v)) => { seen(detach(v)); x[3] }
        }
    }
    an_error_is_only_reported { checked(x[0] * x[1]).unwrap_or_else(|fault| { assert!(!format!("{fault:?}").is_empty()); 2.0 }) * x[2] }
}

traced! { x, |f, reverse, forward| check_refusal("`#[differentiable]`", f, reverse, forward);
    a_clone_that_changes_a_number { let parent = Splitting { weight: x[0] }; parent.clone().weight * parent.weight }
    a_clone_that_halves_a_zero { let parent = Splitting { weight: x[0] - detach(x[0]) }; parent.clone().weight }
    clones_of_elements { let all = [Splitting { weight: x[0] }]; all.to_vec()[0].weight }
    clones_by_an_adaptor { let all = [Splitting { weight: x[0] }]; all.iter().cloned().map(|one| one.weight).sum() }
    clones_in_a_new_vec { vec![Splitting { weight: x[0] }; 3][0].weight }
    a_function_that_shadows_an_import { bump(x[0]) }
    one_in_a_vector_loop { let many = [x[0]; 64]; let mut sum = 0.0; for i in 0..64 { sum += bump(many[i]); } sum }
    one_in_a_helper_of_a_vector_loop { let many = [x[0]; 64]; let mut sum = 0.0; for i in 0..64 { sum += tall_bump(many[i]); } sum }
    one_that_takes_a_closure { twice(|v| v * x[1], x[0]) }
    another_element_for_writing {
        let mut buffers = Buffers { front: [x[0]; 2], back: [0.0; 2] };
        buffers[0] = x[1];
        buffers.back[0]
    }
}

#[differentiable(hessian)]
trait Wave {
    fn height(&self, at: f64) -> f64 {
        sine(at) * at
    }
}

#[differentiable(hessian)]
fn sine(at: f64) -> f64 {
    at.sin()
}

#[differentiable(hessian)]
impl Wave for Lag {}

curved! { x;
    an_inherited_default_has_second_derivatives { Lag(x[0]).height(x[1]) * x[0] }
}
