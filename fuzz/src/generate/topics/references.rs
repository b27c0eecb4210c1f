//! References that leave a function, or that are inside a parameter.

use super::Topic;
use crate::generate::functions::helper;
use crate::program::Sort::{Float, Slice, Statement};

pub const LENDING: Topic = Topic {
    name: "lending",
    state: "",
    helpers: &[
        helper(
            "fn NAME(lent: &mut [f64], #f: f64) -> &mut f64 {§ { let #S = &mut *lent;~ $X } let #k = $U % lent.len(); if $B { &mut lent[#k] } else { &mut lent[0] } }",
            "&mut lent[0]",
            &[
                (Statement, "*NAME(&mut @!q[..], $F) = $F;"),
                (Statement, "{ let #R = NAME(&mut @!q[..], $F);~ «*#R ¦*=¦ $F»; $X }"),
                (Statement, "std::mem::swap(NAME(&mut @!q[..], $F), &mut @!f);"),
                (Float, "(*NAME(&mut $V, $F))"),
            ],
        ),
        helper(
            "fn NAME(#W: &mut Vec<f64>, #u: usize) -> &mut [f64] {§ #W.push($F); let #k = #u % #W.len(); «#W[#k] ¦*=¦ $F»; &mut #W[#k..] }",
            "",
            &[
                (Statement, "{ let #S = NAME(&mut @!v, $U);~ $X }"),
                (Statement, "for #R in NAME(&mut @!v, $U) {~ *#R = $F; }"),
                (Statement, "NAME(&mut @!v, $U).reverse();"),
            ],
        ),
        helper(
            "fn NAME(#S: &mut [f64], #f: f64) -> Option<&mut f64> {§ $Y if $B { return None; } let #k = $U; #S.get_mut(#k) }",
            "None",
            &[
                (Statement, "if let Some(#R) = NAME(&mut @!q[..], $F) {~ *#R = $F; $X }"),
                (Float, "NAME(&mut $V, $F).map(|#k| *#k).unwrap_or($F)"),
            ],
        ),
        helper(
            "MARK impl Force { fn NAME(&mut self, #f1: f64) -> &mut Self {§ self.size = (self.size * self.turn).sin() + #f1 * $F; self }
fn larger_NAME(&mut self) -> &mut f64 { if self.size > self.turn { &mut self.size } else { &mut self.turn } }
fn both_NAME(&mut self, #f2: f64) -> (&mut f64, &mut f64) {§ self.NAME($F); (&mut self.turn, &mut self.size) }
fn checked_NAME(&mut self, #f3: f64) -> Result<&mut Self, usize> {§ if $B { return Err($U); } Ok(self.NAME(#f3)) } }",
            "",
            &[
                (Float, "(Force { size: $F, turn: $F }).NAME($F).NAME($F).size"),
                (Float, "({ let mut #k = Force { size: $F, turn: $F }; for &#f in $S.iter() {~ *#k.NAME($F).larger_NAME() = #f.sin(); } #k.size * #k.turn })"),
                (Float, "({ let mut #k1 = Force { size: $F, turn: $F }; let (#k2, #k3) = #k1.both_NAME($F); *#k2 *= *#k3 + $F; #k1.turn })"),
                (Float, "({ let mut #k1 = Force { size: $F, turn: $F }; match #k1.checked_NAME($F) { Ok(#k2) => #k2.turn = $F, Err(#k3) => #k1.size += (#k3 as f64) } #k1.size * #k1.turn })"),
            ],
        ),
        helper(
            "fn NAME(#f: f64, #k: Option<&mut f64>) -> f64 {§ if let Some(#R) = #k {~ *#R = #f * $F; $X } $F }",
            "$F",
            &[
                (Float, "NAME($F, None)"),
                (Statement, "let #f = NAME($F, Some(&mut @!f));~"),
                (Statement, "{ let #k = $U; NAME($F, @!q.get_mut(#k)); }"),
                (Statement, "NAME($F, @!o.as_mut());"),
            ],
        ),
        helper(
            "fn NAME(#s: &[f64], mut #k: Option<&mut [f64]>) -> f64 {§ for &#f in #s.iter().take(3) {~ if let Some(#S) = #k.as_deref_mut() {~ $X } } $F }",
            "$F",
            &[
                (Float, "NAME($S, None)"),
                (Statement, "let #f = NAME($S, Some(&mut @!q[..]));~"),
                (Statement, "{ let #k = if $B { Some(&mut @!q[..]) } else { None }; NAME($S, #k); }"),
            ],
        ),
    ],
    templates: &[
        (Statement, "for #R in [&mut @!f, &mut @!q[0]] {~ *#R = $F; $X }"),
        (Statement, "for (#S, #f) in [(&mut @!q1[..], $F), (&mut @!q2[..], $F)] {~ $X }"),
    ],
};

/// `index` may run more than once, so it has no effects.
pub const VIEWS: Topic = Topic {
    name: "views",
    state: "",
    helpers: &[
        helper(
            "DERIVE struct Window_NAME<'a> { samples: &'a [f64], gain: f64 }
MARK impl<'a> Window_NAME<'a> { fn over_NAME(#s: &'a [f64]) -> Self {§ Self { samples: #s, gain: $F } }
fn NAME(&self, #u: usize) -> f64 {§ self.gain * self.samples[#u % self.samples.len()] + $F }
fn tail_NAME(&self) -> &'a [f64] { &self.samples[self.samples.len() / 2..] }
fn tune_NAME(&mut self, #f: f64) {§ self.gain = (self.NAME(1) * #f).sin(); } }",
            "",
            &[
                (Float, "Window_NAME::over_NAME($S).NAME($U)"),
                (Float, "(Window_NAME { samples: &$V, gain: $F }).NAME($U)"),
                (Slice, "Window_NAME::over_NAME($S).tail_NAME()"),
                (Float, "({ let mut #k = Window_NAME::over_NAME(&@q[..]); for &#f in $S.iter() {~ #k.tune_NAME($F); } #k.NAME($U) })"),
            ],
        ),
        helper(
            "DERIVE struct Ring_NAME { values: Vec<f64>, head: usize }
MARK impl std::ops::Index<usize> for Ring_NAME { type Output = f64;
fn index(&self, age: usize) -> &f64 { &self.values[(self.head + age) % self.values.len()] } }
MARK impl std::ops::IndexMut<usize> for Ring_NAME {
fn index_mut(&mut self, age: usize) -> &mut f64 { let at = (self.head + age) % self.values.len(); &mut self.values[at] } }
MARK fn NAME(#k: &mut Ring_NAME, #f: f64) {§ #k.head += $U; #k[$U] = #k[$U].sin() * $F; }",
            "",
            &[
                (Float, "(Ring_NAME { values: $V, head: $U })[$U]"),
                (Float, "({ let mut #k = Ring_NAME { values: $V, head: 1 }; for &#f in $S.iter() {~ NAME(&mut #k, $F); #k[1] += #f; } #k[0] * #k[$U] })"),
            ],
        ),
        helper(
            "DERIVE struct Samples_NAME(Vec<f64>);
MARK impl std::ops::Deref for Samples_NAME { type Target = Vec<f64>; fn deref(&self) -> &Vec<f64> { &self.0 } }
MARK impl std::ops::DerefMut for Samples_NAME { fn deref_mut(&mut self) -> &mut Vec<f64> { &mut self.0 } }
MARK fn NAME(#k: &mut Samples_NAME, #f: f64) -> f64 {§ #k.push($F); { let #W = &mut **#k;~ $X } #k[0] = #k[#k.len() - 1] * #f; $F }",
            "$F",
            &[
                (Float, "NAME(&mut Samples_NAME($V), $F)"),
                (Float, "({ let mut #k = Samples_NAME($V); for &#f in $S.iter().take(3) {~ NAME(&mut #k, $F); } #k.iter().sum::<f64>() })"),
            ],
        ),
        helper(
            "struct Noise_NAME { state: usize }
impl Noise_NAME { fn draw_NAME(&mut self) -> f64 { self.state = (self.state * 7 + 3) % 11; (self.state as f64) / 8.0 } }
MARK fn NAME(#k: &mut Noise_NAME, mut #F: f64) -> f64 {§ #F *= #k.draw_NAME(); $Y #F * #k.draw_NAME() }",
            "$F",
            &[
                (Float, "NAME(&mut Noise_NAME { state: $U }, $F)"),
                (Float, "({ let mut #k = Noise_NAME { state: $U }; NAME(&mut #k, $F) * #k.draw_NAME() + NAME(&mut #k, $F) })"),
            ],
        ),
    ],
    templates: &[],
};
