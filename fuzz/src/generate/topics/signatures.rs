//! Helpers that are called through something more than a plain signature.

use super::Topic;
use crate::generate::functions::helper;
use crate::program::Sort::{Array, Float, Statement, Vector};

/// In a definition with `T: Float`, the usual templates are respelled.
pub const GENERICS: Topic = Topic {
    name: "generics",
    state: "",
    helpers: &[
        helper(
            "fn NAME<T: Float + std::ops::AddAssign + std::iter::Sum + std::iter::Product>(mut #F: T, #s: &[T]) -> T {§ $Y $F $D }",
            "$F",
            &[(Float, "NAME($F, $S)"), (Float, "NAME::<f64>($F, &$V)")],
        ),
        helper(
            "fn NAME<T, const N: usize>(mut #L: [T; N], #f: T) -> [T; N] where T: Float + std::ops::AddAssign + std::iter::Sum + std::iter::Product {§ $Y #L }",
            "[$F; N]",
            &[(Array, "NAME($A, $F)"), (Float, "NAME([$F; 9], $F)[4]")],
        ),
        helper(
            "fn NAME<T: Float + std::ops::AddAssign + std::iter::Sum + std::iter::Product>(#W: &mut Vec<T>, #f: T) {§ $Y }",
            "",
            &[(Statement, "NAME(&mut @!v, $F);")],
        ),
    ],
    templates: &[],
};

/// Rules may run more than once, so they have no effects. Each gives its function's value to the bit.
/// They have no `let` or loop, which would get attributes outside a marked function.
pub const RULES: Topic = Topic {
    name: "rules",
    state: "",
    helpers: &[
        helper(
            "#[differentiable(RULES(NAME))] fn NAME(a: f64, b: f64) -> f64 { (a * b).sin() + a }
fn vjp_NAME(a: f64, da: &mut f64, b: f64, db: &mut f64, by: f64) -> f64 { *da += by * ((a * b).cos() * b + 1.0); *db += by * (a * b).cos() * a; NAME(a, b) }
FORWARD_RULE fn jvp_NAME(a: f64, da: f64, b: f64, db: f64) -> (f64, f64) { (NAME(a, b), (a * b).cos() * (da * b + a * db) + da) }",
            "",
            &[(Float, "NAME($F, $F)"), (Float, "NAME(@f, @f)"), (Statement, "for &#f in @q.iter() {~ @!f = NAME(#f, @f); }")],
        ),
        helper(
            "#[differentiable(RULES(NAME))] fn NAME(a: f64) -> f64 { a.sqrt() }
fn vjp_NAME(a: f64, da: &mut f64, by: f64) -> f64 { *da += by * 0.5 / a.sqrt(); a.sqrt() }
FORWARD_RULE fn jvp_NAME(a: f64, da: f64) -> (f64, f64) { (a.sqrt(), da * 0.5 / a.sqrt()) }",
            "",
            &[
                (Float, "NAME(1.5 + $F.sin())"),
                (Float, "({ let #k1 = $F; let #k2 = NAME(#k1); if #k1 > 0.1 { #k2 } else { $F } })"),
                (Float, "[NAME(-$K - $F.abs()), $F][1]"),
            ],
        ),
        helper(
            "#[differentiable(RULES(NAME))] fn NAME(s: &[f64], n: usize) -> f64 { s[n % s.len()] * s[0] }
fn vjp_NAME(s: &[f64], ds: &mut [f64], n: usize, by: f64) -> f64 { ds[0] += by * s[n % s.len()]; ds[n % s.len()] += by * s[0]; NAME(s, n) }
FORWARD_RULE fn jvp_NAME(s: &[f64], ds: &[f64], n: usize) -> (f64, f64) { (NAME(s, n), ds[n % s.len()] * s[0] + s[n % s.len()] * ds[0]) }",
            "",
            &[(Float, "NAME($S, $U)"), (Statement, "@=q[0] = NAME(&@q[..], $U);")],
        ),
        helper(
            "#[differentiable(RULES(NAME))] fn NAME(s: &mut [f64], a: f64) { s[0] = s[0].sin() * a; }
fn vjp_NAME(s: &mut [f64], ds: &mut [f64], a: f64, da: &mut f64) { *da += ds[0] * s[0].sin(); ds[0] *= s[0].cos() * a; NAME(s, a); }
FORWARD_RULE fn jvp_NAME(s: &mut [f64], ds: &mut [f64], a: f64, da: f64) { ds[0] = ds[0] * s[0].cos() * a + s[0].sin() * da; s[0] = s[0].sin() * a; }",
            "",
            &[(Statement, "NAME(&mut @!q[..], $F);"), (Statement, "for #k in @!q.chunks_mut(3) { NAME(#k, $F); }")],
        ),
        helper(
            "#[differentiable(RULES(NAME), wrt(a))] fn NAME(a: f64, c: f64) -> [f64; 3] { [a * c, a * a, c] }
fn vjp_NAME(a: f64, da: &mut f64, c: f64, by: [f64; 3]) -> [f64; 3] { *da += by[0] * c + by[1] * 2.0 * a; NAME(a, c) }
FORWARD_RULE fn jvp_NAME(a: f64, da: f64, c: f64) -> ([f64; 3], [f64; 3]) { ([a * c, a * a, c], [da * c, 2.0 * a * da, 0.0]) }",
            "",
            &[(Array, "NAME($F, $K)"), (Float, "NAME($F, detach($!F))[$U % 3]")],
        ),
    ],
    templates: &[],
};

pub const TRAITS: Topic = Topic {
    name: "traits",
    state: "",
    helpers: &[
        helper(
            "MARK trait Curve_NAME { fn at_NAME(&self, #f1: f64) -> f64 {§ #f1 * $F } }
MARK impl Curve_NAME for f64 {}
MARK impl Curve_NAME for Force { fn at_NAME(&self, #f2: f64) -> f64 {§ self.size * $F - self.turn * #f2 } }
MARK fn NAME<C: Curve_NAME>(#k: &C, #f3: f64) -> f64 {§ #k.at_NAME($F) * #f3 }",
            "$F",
            &[
                (Float, "(NAME(&$F, $F) + NAME(&Force { size: $F, turn: $F }, $F))"),
                (Float, "((Force { size: $F, turn: $F }).at_NAME($F) * $F.at_NAME($F))"),
                (Float, "Curve_NAME::at_NAME(&Force { size: $F, turn: $F }, $F)"),
            ],
        ),
        helper(
            "MARK trait Curve_NAME { fn at_NAME(&self, by: f64) -> f64; fn NAME(&self, #s: &[f64]) -> f64 {§ #s.iter().map(|&#f1|~ self.at_NAME(#f1 * $F)).sum::<f64>() } }
MARK impl Curve_NAME for Force { fn at_NAME(&self, #f2: f64) -> f64 {§ (self.size * #f2).sin() + self.turn * $F } }",
            "$F",
            &[(Float, "(Force { size: $F, turn: $F }).NAME($S)"), (Float, "Force::NAME(&Force { size: $F, turn: $F }, $S)")],
        ),
        helper(
            "MARK trait Filter_NAME { fn step_NAME(&mut self, by: f64); }
MARK impl Filter_NAME for Force { fn step_NAME(&mut self, #f1: f64) {§ self.size = (self.size * self.turn).sin() + #f1 * $F; } }
MARK fn NAME(#k: &mut impl Filter_NAME, #s: &[f64]) {§ for &#f2 in #s {~ #k.step_NAME($F); } }",
            "",
            &[
                (Float, "({ let mut #k = Force { size: $F, turn: $F }; NAME(&mut #k, $S); #k.size })"),
                (Float, "({ let mut #k = Force { size: $F, turn: $F }; #k.step_NAME($F); #k.step_NAME(#k.size); #k.size })"),
            ],
        ),
    ],
    templates: &[],
};

pub const WRT: Topic = Topic {
    name: "wrt",
    state: "",
    helpers: &[
        helper(
            "#[differentiable(MODES$Q, wrt(#F))] fn NAME(#f: f64, mut #F: f64) -> f64 {§ $Y #f * $F $D }",
            "$F",
            &[(Float, "NAME($K, $F)"), (Float, "NAME(detach($!F), $F)"), (Float, "NAME((@q.len() as f64).sin(), $F)")],
        ),
        helper(
            "#[differentiable(MODES$Q, wrt(#f, #S))] fn NAME(#S: &mut [f64], #s: &[f64], #f: f64) {§ $Y }",
            "",
            &[(Statement, "NAME(&mut @!q[..], &TABLE, $F);"), (Statement, "NAME(&mut @!q[..], &detach($!V), $F);")],
        ),
        helper(
            "#[differentiable(MODES$Q, wrt(#s))] fn NAME(#k: &mut f64, #s: &[f64]) -> Vec<f64> {§ *#k += 0.5; let #f = *#k;~ *#k *= 0.5; #s.iter().map(|&#k1| #k1 * #f + $F).collect() }",
            "$V",
            &[
                (Vector, "NAME(detach(&mut 0.25), $S)"),
                (Float, "({ let mut #k = 0.5f64; NAME(detach(&mut #k), $S)[0] * #k + NAME(detach(&mut #k), $S)[0] * #k })"),
            ],
        ),
        helper(
            "MARK impl Force { #[differentiable(wrt(self))] fn NAME(&self, #f: f64) -> f64 {§ self.size * $F + self.turn.sin() }
#[differentiable(wrt(#f1))] fn by_NAME(&self, #f1: f64) -> f64 {§ self.size * $F + #f1.sin() } }",
            "$F",
            &[
                (Float, "(Force { size: $F, turn: $F }).NAME(detach($!F))"),
                (Float, "(Force { size: $K, turn: $K }).by_NAME($F)"),
            ],
        ),
    ],
    templates: &[],
};
