//! Solves a three-joint arm's inverse kinematics, through the program's own vector type.

use std::ops::{AddAssign, Mul, Sub};

use autodiff_core::{Differentiable, Parameters, differentiable};

#[derive(Clone, Copy, Debug, Differentiable)]
struct Vec2 {
    x: f64,
    y: f64,
}

#[differentiable(reverse)]
impl Vec2 {
    fn direction(angle: f64) -> Self {
        Self { x: angle.cos(), y: angle.sin() }
    }

    fn length_squared(self) -> f64 {
        self.x * self.x + self.y * self.y
    }
}

#[differentiable(reverse)]
impl AddAssign for Vec2 {
    fn add_assign(&mut self, other: Self) {
        self.x += other.x;
        self.y += other.y;
    }
}

#[differentiable(reverse)]
impl Sub for Vec2 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

#[differentiable(reverse)]
impl Mul<f64> for Vec2 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

const LINKS: [f64; 3] = [1.0, 0.8, 0.5];
const TARGET: Vec2 = Vec2 { x: 0.6, y: 1.5 };

#[differentiable(reverse)]
fn hand(joints: &[f64; 3]) -> Vec2 {
    let (mut position, mut heading) = (Vec2 { x: 0.0, y: 0.0 }, 0.0);
    for (joint, length) in joints.iter().zip(LINKS) {
        heading += joint;
        position += Vec2::direction(heading) * length;
    }
    position
}

#[differentiable(reverse)]
fn miss(joints: &[f64; 3]) -> f64 {
    (hand(joints) - TARGET).length_squared()
}

fn solve() -> [f64; 3] {
    let mut joints = [0.1; 3];
    for _ in 0..500 {
        joints.add_scaled(-0.1, &miss::grad(&joints));
    }
    joints
}

fn main() {
    let joints = solve();
    println!("joints {joints:.3?} put the hand at {:.4?}", hand(&joints));
}

#[test]
fn reaches_the_target() {
    assert!(miss(&solve()).sqrt() < 1e-6);
}
