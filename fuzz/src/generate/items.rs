//! Items that templates share. A program gets each one whose names it mentions.

pub const SHARED: &[(&str, &str)] = &[
    ("Float", "use num_traits::Float;"),
    ("TABLE", "const TABLE: [f64; 7] = [0.3, 1.2, 0.8, 1.4, 0.6, 0.1, 0.9];"),
    (
        "Model Pair",
        "DERIVE struct Pair { a: f64, b: [f64; 3] }
DERIVE struct Model { k: f64, v: Vec<f64>, pair: Pair, n: usize }",
    ),
    (
        "Point",
        "DERIVE struct Point(f64, f64); impl Copy for Point {}
#[differentiable(MODES)] impl std::ops::Add for Point { type Output = Self;
fn add(self, other: Self) -> Self { Self(self.0 + other.0, self.1 + other.1) } }
#[differentiable(MODES)] impl std::ops::Mul<f64> for Point { type Output = Self;
fn mul(self, by: f64) -> Self { Self(self.0 * by, self.1 * by) } }
#[differentiable(MODES)] impl Point { fn dot(self, other: Self) -> f64 { self.0 * other.0 + self.1 * other.1 }
fn squashed(&self) -> Self { Self(self.1.sin(), self.0.tanh()) } }",
    ),
    (
        "Shape",
        "DERIVE enum Shape { Dot, Line(f64), Slab { w: f64, h: [f64; 3] }, Count(usize, f64) } impl Copy for Shape {}",
    ),
    ("Force", "DERIVE struct Force { size: f64, turn: f64 } impl Copy for Force {}"),
    (
        "Load",
        "DERIVE struct Load(f64); impl Copy for Load {}
#[differentiable(MODES)] impl std::ops::AddAssign for Load {
fn add_assign(&mut self, other: Self) { self.0 = 0.5 * self.0 + other.0; } }",
    ),
    (
        "Arm",
        "DERIVE struct Arm(f64, f64); impl Copy for Arm {}
#[differentiable(MODES)] impl Arm { fn cross(self, other: Self) -> f64 { self.0 * other.1 - self.1 * other.0 }
fn moved(&mut self, by: f64) -> Self { self.0 = self.0 + by; self.1 = self.1 * by; *self } }",
    ),
    ("Fault", "#[derive(Clone)] enum Fault { Code(usize), Text(String) }
impl From<usize> for Fault { fn from(code: usize) -> Self { Self::Code(code + 1) } }"),
    ("plain_total", "fn plain_total(values: &[f64]) -> f64 { values.iter().sum() }"),
    // Names that generated code might use for its own variables.
    (
        "t1 t2 v0 v1 d_x seed tape value",
        "const t1: f64 = 0.25; const t2: f64 = 1.5; const v0: f64 = 0.5; const v1: f64 = 1.25; const d_x: f64 = 0.75;
const seed: usize = 2; const tape: usize = 1; const value: usize = 3; const i: usize = 1; const index: usize = 0;",
    ),
    ("linear", "const linear: usize = 1;"),
    ("RATE", "const RATE: f64 = 0.6; mod imperial { use super::*; pub const RATE: f64 = 1.4; }"),
    ("gain", "fn gain(n: usize) -> usize { n % 3 + 1 }"),
    ("rate", "macro_rules! rate { () => { 0.45f64 }; }"),
    ("name_length", "macro_rules! name_length { (€name:ident) => { stringify!(€name).len() + €name }; }"),
    (
        "half",
        "trait RoundedDown { fn half(&self) -> usize; } impl RoundedDown for usize { fn half(&self) -> usize { *self / 2 } }
mod up { pub trait Halve { fn half(self) -> usize; } impl Halve for usize { fn half(self) -> usize { self / 2 + 1 } } }",
    ),
    (
        "bend",
        "#[differentiable(MODES)] fn bend(by: f64) -> f64 { by.sin() }
mod soft { use super::*; #[differentiable(MODES)] pub fn bend(by: f64) -> f64 { by.tanh() * 0.5 } }",
    ),
];
