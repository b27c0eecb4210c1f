//! Standard traits that a type implements, and generics that are bounded by something other than `Float`.

use super::Topic;
use crate::generate::functions::helper;
use crate::program::Sort::{Float, Statement, Vector};

/// A conversion may run more than once, so it has no effects.
pub const CONVERSIONS: Topic = Topic {
    name: "conversions",
    state: "",
    helpers: &[
        helper(
            "DERIVE struct Gauge_NAME(f64, [f64; 3]);
MARK impl From<(f64, f64)> for Gauge_NAME { fn from((a, b): (f64, f64)) -> Self { Self(a.sin() * b, [a, b, a * b]) } }
MARK impl From<Force> for Gauge_NAME { fn from(force: Force) -> Self { (force.turn, force.size.tanh()).into() } }
MARK impl From<&Gauge_NAME> for Force { fn from(gauge: &Gauge_NAME) -> Self { Force { size: gauge.0, turn: gauge.1[2] } } }
MARK fn NAME(#k1: impl Into<Gauge_NAME>, #f: f64) -> f64 {§ let #k2: Gauge_NAME = #k1.into(); #k2.0 * $F + #k2.1[2] }",
            "$F",
            &[
                (Float, "Gauge_NAME::from(($F, $F)).1[$U % 3]"),
                (Float, "NAME(($F, $F), $F)"),
                (Float, "NAME(Force { size: $F, turn: $F }, $F)"),
                (Float, "NAME(Gauge_NAME($F, $A), $F)"),
                (Float, "Force::from(&Gauge_NAME($F, $A)).turn"),
                (Float, "({ let #k: Gauge_NAME = ($F, $F).into(); #k.0 })"),
                (Vector, "$S.iter().map(|&#f|~ Gauge_NAME::from((#f, $F)).0).collect::<Vec<f64>>()"),
            ],
        ),
        helper(
            "DERIVE struct Total_NAME(f64);
MARK impl std::iter::Sum for Total_NAME { fn sum<I: Iterator<Item = Self>>(terms: I) -> Self { terms.fold(Self(0.5), |a, b| Self(a.0.sin() + b.0)) } }
MARK fn NAME(#s: &[f64]) -> Total_NAME {§ #s.iter().map(|&#f|~ Total_NAME(#f * $F)).sum() }",
            "$F",
            &[(Float, "NAME($S).0"), (Float, "$S.iter().map(|&#f|~ Total_NAME($F)).sum::<Total_NAME>().0")],
        ),
    ],
    templates: &[],
};

pub const BOUNDS: Topic = Topic {
    name: "bounds",
    state: "",
    helpers: &[
        helper(
            "fn NAME<V: Copy + std::ops::Add<Output = V> + std::ops::Mul<f64, Output = V>>(first: V, step: V, weights: &[f64]) -> V {
let mut total = first; for &weight in weights { total = total * weight.sin() + step * weight; } total }",
            "",
            &[(Float, "NAME($F, $F, $S)"), (Float, "NAME(Point($F, $F), Point($F, $F), $S).1")],
        ),
        helper(
            "fn NAME<T: num_traits::Num + Copy + std::iter::Sum>(values: &[T], shift: T) -> T {
values.iter().map(|&v| (v - shift) * v).sum::<T>() / (T::one() + shift * shift) }",
            "",
            &[(Float, "NAME($S, $F)"), (Statement, "@=f = NAME(&@q[..], @f).sin();")],
        ),
        helper(
            "fn NAME<T: num_traits::real::Real>(mut values: [T; 3], scale: T) -> T {
for at in 0..3 { values[at] = if values[at] > scale { values[(at + 1) % 3].sin() } else { T::atan(values[at]) * scale.abs() }; }
values[0].mul_add(values[1], values[2].powi(2)).max(scale) }",
            "",
            &[(Float, "NAME($A, $F)")],
        ),
        helper(
            "trait Plain_NAME { fn NAME(&self, by: f64) -> f64; fn push_NAME(&mut self, by: f64); }
MARK impl Plain_NAME for Force { fn NAME(&self, #f1: f64) -> f64 {§ self.size * $F + #f1.sin() }
fn push_NAME(&mut self, #f2: f64) {§ self.turn = self.NAME(#f2).sin() * $F; } }",
            "$F",
            &[
                (Float, "(Force { size: $F, turn: $F }).NAME($F)"),
                (Float, "({ let mut #k = Force { size: $F, turn: $F }; #k.push_NAME($F); #k.turn })"),
            ],
        ),
        helper(
            "MARK trait Against_NAME<Other> { fn NAME(&self, other: Other) -> f64; }
MARK impl Against_NAME<[f64; 3]> for Force { fn NAME(&self, other: [f64; 3]) -> f64 {§ self.size * other[1] + $F } }
MARK impl Against_NAME<Force> for Force { fn NAME(&self, other: Force) -> f64 {§ self.NAME([other.size, other.turn, $F]) * $F } }",
            "$F",
            &[
                (Float, "(Force { size: $F, turn: $F }).NAME($A)"),
                (Float, "(Force { size: $F, turn: $F }).NAME(Force { size: $F, turn: $F })"),
            ],
        ),
    ],
    templates: &[],
};
