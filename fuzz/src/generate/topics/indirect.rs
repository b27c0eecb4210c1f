//! Calls whose target is a value: closure parameters, functions by name, and trait objects.

use super::Topic;
use crate::generate::functions::helper;
use crate::program::Sort::{Float, Statement, Vector};

/// The adjoint of a closure that changes nothing runs it again, so such a closure has no effects.
pub const CLOSURES: Topic = Topic {
    name: "closures",
    state: "",
    helpers: &[
        helper(
            "MARK fn inner_NAME(#c1: &dyn Fn(f64) -> f64, mut #F1: f64) -> f64 {§ $X #c1($F) * #c1(#F1) }
MARK fn NAME<C: Fn(f64) -> f64>(#k: C, #f2: f64) -> f64 { let #k1 = #f2.sin(); inner_NAME(&|v| #k(v * #k1) + #f2, #k1) * both_NAME(&#k, |v| #k(v) * #k1, #f2) }
MARK fn both_NAME(a: &impl Fn(f64) -> f64, b: impl Fn(f64) -> f64, v: f64) -> f64 { a(b(v).sin()) + b(v) }",
            "$F",
            &[
                (Float, "NAME(|#f| {~ $?F * #f.sin() }, $F)"),
                (Float, "inner_NAME(&|#f| {~ $?F + #f.cos() }, $F)"),
                (Float, "NAME(bend, $F)"),
                (Float, "NAME(f64::tanh, $F)"),
                (Float, "({ let #k: fn(f64) -> f64 = if $B { bend } else { f64::cos }; #k($F) * NAME(#k, $F) })"),
                (Statement, "for #u in 0..2usize {~ @=f = NAME(|#f| {~ $?F * #f.sin() }, $F).sin(); }"),
            ],
        ),
        helper(
            "fn NAME(#c: fn(f64) -> f64, #s: &[f64]) -> Vec<f64> {§ #s.iter().map(|&#f|~ #c(#f * $F)).collect() }",
            "$V",
            &[(Vector, "NAME(bend, $S)"), (Vector, "NAME(f64::sin, $S)"), (Vector, "NAME(|v| v.cos() * v, $S)")],
        ),
        helper(
            "fn NAME(#k: impl Fn(f64, &[f64], &mut [f64]), #S: &mut [f64], #f: f64) {§ let mut #V = vec![$K; #S.len()];
for #k1 in 0..2 { #k(#f, #S, &mut #V); for #k2 in 0..#S.len() { #S[#k2] += #V[#k2].sin() * #f; } } }",
            "",
            &[
                (Statement, "NAME(|#f, #s, #S| {~ #S[0] = $?F; #S[#s.len() / 2] *= $?F; }, &mut @!q[..], $F);"),
                (Statement, "NAME(|#f, #s, #k| {~ for #k1 in 0..#s.len() { #k[#k1] = #s[#k1] * $?F; } }, &mut @!q[..], $F);"),
            ],
        ),
    ],
    templates: &[],
};

pub const STATEFUL: Topic = Topic {
    name: "stateful",
    state: "",
    helpers: &[
        helper(
            "fn NAME(mut #k: impl FnMut(f64) -> f64, mut #F: f64) -> f64 {§ for #u in 0..2usize {~ #F = #k(#F.sin()); $X } #k($F) * #F }",
            "$F",
            &[
                (Float, "({ let mut #k1 = $F; let #k2 = $F; NAME(|#f| {~ #k1 = #k1.sin() * #f; $F }, #k2) * #k1 })"),
                (Statement, "{ let #k = $F; let #k1 = NAME(|#f2| {~ $?C $?F }, #k); «@=f ¦+=¦ #k1.sin()»; }"),
                (Statement, "{ let (#k, mut #k2) = ($F, 0); let #k1 = NAME(|#f2| {~ #k2 += 1; $C $F }, #k); «@=f ¦+=¦ #k1.sin()»; }"),
            ],
        ),
        helper(
            "MARK fn inner_NAME(#k1: &mut dyn FnMut(f64, &mut [f64]), #f1: f64) -> f64 {§ let mut #k2 = $A; #k1(#f1, &mut #k2); #k1(#k2[1], &mut #k2[1..]); #k2[0] * #k2[2] + #k2[1] }
MARK fn NAME(mut #k3: impl FnMut(f64, &mut [f64]), #k4: f64) -> f64 { let mut #k5 = #k4.cos();
inner_NAME(&mut |v, out| { #k5 *= v.sin(); #k3(#k5, out) }, #k4) + inner_NAME(&mut #k3, #k5) }",
            "$F",
            &[
                (Statement, "{ let (#k, mut #k2) = ($F, 0); let #k1 = NAME(|#f2, #S| {~ #k2 += 1; $C }, #k); «@=f ¦+=¦ #k1.sin()»; }"),
                (Statement, "{ let #k = $F; let #k1 = inner_NAME(&mut |#f2, #S| {~ #S[0] *= $?F; $?C }, #k); «@=f ¦+=¦ #k1.sin()»; }"),
            ],
        ),
    ],
    templates: &[],
};

pub const OBJECTS: Topic = Topic {
    name: "objects",
    state: "",
    helpers: &[helper(
        "#[differentiable(MODES, dyn)] trait Part_NAME { fn at_NAME(&self, #f1: f64) -> f64 {§ #f1.sin() * $F } fn step_NAME(&mut self, by: f64); }
MARK impl Part_NAME for Force { fn at_NAME(&self, #f2: f64) -> f64 {§ self.size * $F - self.turn * #f2 }
fn step_NAME(&mut self, #f3: f64) {§ self.size = (self.size * self.turn).sin() + #f3 * $F; } }
DERIVE struct Rack_NAME(Vec<f64>);
MARK impl Part_NAME for Rack_NAME { fn step_NAME(&mut self, #f4: f64) {§ self.0[0] = self.0[self.0.len() / 2] * #f4.sin() + $F; } }
DERIVE struct Pile_NAME(Vec<f64>, f64);
MARK impl Part_NAME for Pile_NAME { fn at_NAME(&self, by: f64) -> f64 { self.0.iter().map(|&v| (v * by).sin()).sum::<f64>() * self.1 }
fn step_NAME(&mut self, by: f64) { self.0.push(self.1 * by); self.1 = self.0[0].cos(); } }
MARK fn NAME(#k: &dyn Part_NAME, mut #F: f64) -> f64 {§ $X #k.at_NAME($F) * #k.at_NAME(#F) }",
        "$F",
        &[
            (Float, "NAME(&Force { size: $F, turn: $F }, $F)"),
            (Float, "NAME(&Pile_NAME($V, $F), $F)"),
            (
                Float,
                "({ let #k: Box<dyn Part_NAME> = if $B { Box::new(Pile_NAME($V, $F)) } else { Box::new(Force { size: $F, turn: $F }) }; NAME(&*#k, $F) * #k.at_NAME($F) })",
            ),
            (
                Float,
                "({ let mut #k: Vec<Box<dyn Part_NAME>> = vec![Box::new(Rack_NAME($V)), Box::new(Force { size: $F, turn: $F }), Box::new(Pile_NAME($V, $F))];
for #k1 in #k.iter_mut() { #k1.step_NAME($F); } #k[$U % 3].step_NAME($F); #k.iter().map(|#k2| #k2.at_NAME($F)).sum::<f64>() })",
            ),
        ],
    )],
    templates: &[],
};
