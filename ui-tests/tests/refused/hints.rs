//! The source files suggest one item, and rustc finds another.
#![allow(dead_code, unused_imports)]
use autodiff_core::{Differentiable, differentiable};
use num_traits::float::FloatCore;

#[derive(Clone, Copy, Differentiable)]
struct Angle(f64);

impl Angle {
    fn into(self) -> Self {
        Self(self.0.sin())
    }
}

#[differentiable(reverse)]
fn inherent_into(angle: Angle) -> f64 {
    angle.into().0
}

macro_rules! declare {
    ($name:ident, $function:ident) => {
        pub struct $name;

        impl $name {
            pub fn $function(v: f64) -> f64 {
                v * v
            }
        }
    };
}

mod aliased {
    type Maths = f64;
}

declare!(Maths, sin);
declare!(Raw, from);

#[differentiable(reverse)]
fn not_the_alias(v: f64) -> f64 {
    Maths::sin(v)
}

#[differentiable(reverse)]
fn not_a_conversion(v: f64) -> f64 {
    Raw::from(v)
}

mod imported {
    use libm::exp2;
}

use std::convert::identity as exp2;

#[differentiable(reverse)]
fn not_libms(v: f64) -> f64 {
    exp2(v)
}

trait InDegrees {
    fn sin(self) -> Self;
}

#[differentiable(reverse)]
fn not_a_method_of_the_bound<T: FloatCore + InDegrees>(v: T) -> T {
    v.sin()
}

trait Soft {
    fn floor(self) -> Self;
}

#[differentiable(reverse)]
fn not_a_step<T: num_traits::Signed + Soft>(v: T) -> T {
    v.floor()
}

fn main() {}
