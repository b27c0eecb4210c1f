//! Gradients through a `Vec3` with operators, and of the same maths on floats, for counting instructions with callgrind.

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

        pub fn cross(self, other: Self) -> Self {
            let (Self(a, b, c), Self(x, y, z)) = (self, other);
            Self(b * z - c * y, c * x - a * z, a * y - b * x)
        }

        pub fn norm(self) -> f64 {
            self.dot(self).sqrt()
        }
    }
}

#[differentiable(reverse)]
mod with_struct {
    use super::Vec3;

    /// The kinetic energy after one step of a spring between the origin and `anchor`.
    pub fn step(p: [f64; 9], dt: f64) -> f64 {
        let (position, velocity, anchor) = (Vec3(p[0], p[1], p[2]), Vec3(p[3], p[4], p[5]), Vec3(p[6], p[7], p[8]));
        let stretch = position + velocity * dt - anchor;
        let kicked = velocity - stretch * (dt / stretch.norm());
        kicked.dot(kicked)
    }

    /// The same after fifty.
    pub fn rollout(p: [f64; 9], dt: f64) -> f64 {
        let (mut position, mut velocity) = (Vec3(p[0], p[1], p[2]), Vec3(p[3], p[4], p[5]));
        let anchor = Vec3(p[6], p[7], p[8]);
        for _ in 0..50 {
            position = position + velocity * dt;
            let stretch = position - anchor;
            velocity = velocity - stretch * (dt / stretch.norm());
        }
        velocity.dot(velocity)
    }

    /// The energy of stretching and bending a chain.
    pub fn chain(p: &[Vec3]) -> f64 {
        let mut energy = 0.0;
        for i in 2..p.len() {
            let (link, before) = (p[i] - p[i - 1], p[i - 1] - p[i - 2]);
            let (bend, strain) = (link.cross(before), link.norm() - 1.0);
            energy += strain * strain + bend.dot(bend);
        }
        energy
    }
}

#[differentiable(reverse)]
mod with_floats {
    pub fn step(p: [f64; 9], dt: f64) -> f64 {
        let (x, y, z) = (p[0] + p[3] * dt - p[6], p[1] + p[4] * dt - p[7], p[2] + p[5] * dt - p[8]);
        let pull = dt / (x * x + y * y + z * z).sqrt();
        let (u, v, w) = (p[3] - x * pull, p[4] - y * pull, p[5] - z * pull);
        u * u + v * v + w * w
    }

    pub fn rollout(p: [f64; 9], dt: f64) -> f64 {
        let [mut a, mut b, mut c, mut u, mut v, mut w, ..] = p;
        for _ in 0..50 {
            (a, b, c) = (a + u * dt, b + v * dt, c + w * dt);
            let (x, y, z) = (a - p[6], b - p[7], c - p[8]);
            let pull = dt / (x * x + y * y + z * z).sqrt();
            (u, v, w) = (u - x * pull, v - y * pull, w - z * pull);
        }
        u * u + v * v + w * w
    }

    pub fn chain(p: &[[f64; 3]]) -> f64 {
        let mut energy = 0.0;
        for i in 2..p.len() {
            let (a, b, c) = (p[i][0] - p[i - 1][0], p[i][1] - p[i - 1][1], p[i][2] - p[i - 1][2]);
            let (x, y, z) = (p[i - 1][0] - p[i - 2][0], p[i - 1][1] - p[i - 2][1], p[i - 1][2] - p[i - 2][2]);
            let (u, v, w) = (b * z - c * y, c * x - a * z, a * y - b * x);
            let strain = (a * a + b * b + c * c).sqrt() - 1.0;
            energy += strain * strain + (u * u + v * v + w * w);
        }
        energy
    }
}

/// Functions that callgrind can find by name.
macro_rules! counted {
    ($($name:ident = $gradient:path, ($($param:ident: $ty:ty),*) -> $output:ty;)*) => {$(
        #[inline(never)]
        fn $name($($param: $ty),*) -> $output {
            $gradient($($param),*)
        }
    )*};
}

counted! {
    struct_step = with_struct::step::grad, (p: [f64; 9], dt: f64) -> ([f64; 9], f64);
    float_step = with_floats::step::grad, (p: [f64; 9], dt: f64) -> ([f64; 9], f64);
    struct_vjp = with_struct::step::vjp, (p: [f64; 9], d_p: &mut [f64; 9], dt: f64, d_dt: &mut f64, seed: f64) -> f64;
    float_vjp = with_floats::step::vjp, (p: [f64; 9], d_p: &mut [f64; 9], dt: f64, d_dt: &mut f64, seed: f64) -> f64;
    struct_rollout = with_struct::rollout::grad, (p: [f64; 9], dt: f64) -> ([f64; 9], f64);
    float_rollout = with_floats::rollout::grad, (p: [f64; 9], dt: f64) -> ([f64; 9], f64);
    struct_chain = with_struct::chain::grad, (p: &[Vec3]) -> Vec<Vec3Tangent>;
    float_chain = with_floats::chain::grad, (p: &[[f64; 3]]) -> Vec<[f64; 3]>;
}

fn main() {
    let (p, dt) = black_box((samples(9, 1).try_into().expect("nine samples"), 0.1));
    let flat = |(d_p, d_dt): ([f64; 9], f64)| [&d_p[..], &[d_dt]].concat();
    assert_agree("one step", &flat(struct_step(p, dt)), &flat(float_step(p, dt)));
    let (mut by_struct, mut by_floats, seed) = black_box((([0.0; 9], 0.0), ([0.0; 9], 0.0), 0.5));
    black_box(struct_vjp(p, &mut by_struct.0, dt, &mut by_struct.1, seed));
    black_box(float_vjp(p, &mut by_floats.0, dt, &mut by_floats.1, seed));
    assert_agree("one step by `vjp`", &flat(by_struct), &flat(by_floats));
    assert_agree("the rollout", &flat(struct_rollout(p, dt)), &flat(float_rollout(p, dt)));

    let triples: Vec<[f64; 3]> = samples(3 * 64, 2).chunks(3).map(|p| [p[0], p[1], p[2]]).collect();
    let points: Vec<_> = triples.iter().map(|&[x, y, z]| Vec3(x, y, z)).collect();
    let through_struct: Vec<_> = struct_chain(black_box(&points)).iter().flat_map(|d| [d.0, d.1, d.2]).collect();
    assert_agree("the chain", &through_struct, float_chain(black_box(&triples)).as_flattened());
}
