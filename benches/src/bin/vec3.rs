//! One gradient through a `Vec3` with operators, or through three floats, for counting instructions with callgrind.

use std::hint::black_box;
use std::ops::{Add, Mul, Sub};

use autodiff_bench::{assert_agree, samples};
use autodiff_core::{Differentiable, differentiable};

#[derive(Clone, Copy, Differentiable)]
struct Vec3(f64, f64, f64);

#[differentiable(reverse)]
mod operators {
    use super::{Add, Mul, Sub, Vec3};

    impl Add for Vec3 {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
        }
    }

    impl Sub for Vec3 {
        type Output = Self;

        fn sub(self, other: Self) -> Self {
            Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
        }
    }

    impl Mul<f64> for Vec3 {
        type Output = Self;

        fn mul(self, by: f64) -> Self {
            Self(self.0 * by, self.1 * by, self.2 * by)
        }
    }

    impl Vec3 {
        pub fn dot(self, other: Self) -> f64 {
            self.0 * other.0 + self.1 * other.1 + self.2 * other.2
        }
    }
}

/// The kinetic energy after one step of a spring between the origin and `anchor`.
#[differentiable(reverse)]
fn with_struct(p: [f64; 9], dt: f64) -> f64 {
    let (position, velocity, anchor) = (Vec3(p[0], p[1], p[2]), Vec3(p[3], p[4], p[5]), Vec3(p[6], p[7], p[8]));
    let stretch = position + velocity * dt - anchor;
    let kicked = velocity - stretch * (dt / stretch.dot(stretch).sqrt());
    kicked.dot(kicked)
}

#[differentiable(reverse)]
fn with_floats(p: [f64; 9], dt: f64) -> f64 {
    let (x, y, z) = (p[0] + p[3] * dt - p[6], p[1] + p[4] * dt - p[7], p[2] + p[5] * dt - p[8]);
    let pull = dt / (x * x + y * y + z * z).sqrt();
    let (u, v, w) = (p[3] - x * pull, p[4] - y * pull, p[5] - z * pull);
    u * u + v * v + w * w
}

#[inline(never)]
fn struct_gradient(p: [f64; 9], dt: f64) -> ([f64; 9], f64) {
    with_struct::grad(p, dt)
}

#[inline(never)]
fn float_gradient(p: [f64; 9], dt: f64) -> ([f64; 9], f64) {
    with_floats::grad(p, dt)
}

fn main() {
    let p = samples(9, 1).try_into().expect("nine samples");
    let (a, b) = (struct_gradient(black_box(p), black_box(0.1)), float_gradient(black_box(p), black_box(0.1)));
    assert_agree("the gradients", &[&a.0[..], &[a.1]].concat(), &[&b.0[..], &[b.1]].concat());
}
