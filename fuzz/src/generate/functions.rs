//! Helper functions and methods, each with the ways to call it.

use crate::program::Sort::{self, Array, Float, Option, Slice, Statement, Struct, Vector};

/// The variables that `f` may start with.
pub const STATE: &[&str] = &["$f", "$v", "$v", "$v", "$a", "$a", "$n", "$o"];

pub struct Helper {
    pub definition: &'static str,
    /// The template of an early return's value.
    pub result: &'static str,
    pub calls: &'static [(Sort, &'static str)],
}

pub const fn helper(definition: &'static str, result: &'static str, calls: &'static [(Sort, &'static str)]) -> Helper {
    Helper { definition, result, calls }
}

pub const HELPERS: &[Helper] = &[
    helper("fn NAME(mut #F: f64, #f: f64) -> f64 {§ $Y $F $D }", "$F", &[(Float, "NAME($F, $F)")]),
    helper(
        "fn NAME(#f1: f64, #f2: f64) -> f64 {§ if #f1 > #f2 { return #f1.tanh() * #f2; } $F }",
        "$F",
        &[(Float, "NAME($F, $F)"), (Statement, "for &#f in @q.iter() {~ «@!f ¦+=¦ NAME(#f, $F)»; }")],
    ),
    helper("fn NAME(#r: &f64, #u: usize) -> f64 {§ $f $Y $F $D }", "$F", &[(Float, "NAME(&$F, $U)")]),
    helper(
        "fn NAME(#s1: &[f64], #s2: &[f64]) -> f64 {§ $f $Y $F $D }",
        "$F",
        &[(Float, "NAME($S, $S)"), (Float, "NAME(&@q[..], &@q[..])"), (Float, "NAME(&$V, &$A)")],
    ),
    helper(
        "fn NAME(#S: &mut [f64], #s: &[f64], #f: f64) {§ $Y }",
        "",
        &[
            (Statement, "NAME(&mut @!q[..], $S, $F);"),
            (Statement, "if @!q.len() > 2 { let (#k1, #k2) = @q.split_at_mut(2); NAME(#k2, #k1, $F); }"),
        ],
    ),
    helper(
        "fn NAME(#R: &mut f64, #W: &mut Vec<f64>) -> f64 {§ $Y $F }",
        "$F",
        &[(Statement, "let #f = NAME(&mut @!f, &mut @!v);~"), (Statement, "NAME(&mut @!q[0], &mut @!v);")],
    ),
    helper("fn NAME(#S: &mut [f64; 3], #R: &mut f64) {§ $Y }", "", &[(Statement, "NAME(&mut @!a, &mut @!f);")]),
    helper(
        "fn NAME(#c: impl Fn(f64) -> f64, mut #F: f64) -> f64 {§ $Y #c($F) * #c(#F) }",
        "$F",
        &[
            (Float, "({ let #k1 = $F; NAME(|#k| { let #k2 = #k * #k1; #k2.sin() + #k }, $F) })"),
            (Float, "({ let #k1 = $A; NAME(move |#k: f64| #k1.iter().map(|#k2| (#k * #k2).sin()).sum(), $F) })"),
        ],
    ),
    helper("fn NAME(#M: &mut Vec<Vec<f64>>, #f: f64) {§ $Y }", "", &[(Statement, "NAME(&mut @!n, $F);")]),
    helper(
        "fn NAME(mut #A: [f64; 3], #f: f64) -> (f64, [f64; 3]) {§ $Y ($F, #A) }",
        "($F, $A)",
        &[(Float, "NAME($A, $F).0"), (Array, "NAME($A, $F).1"), (Statement, "let mut #T = NAME($A, $F);~")],
    ),
    helper(
        "fn NAME(mut #V: Vec<f64>, #s: &[f64]) -> Vec<f64> {§ $Y #V }",
        "$V",
        &[(Vector, "NAME($V, $S)"), (Statement, "@!w = NAME(@w, $S);"), (Float, "NAME($V, $S)[0]")],
    ),
    helper(
        "fn NAME(#o: Option<f64>, mut #F: f64) -> Option<f64> {§ $Y let #f = $O?;~ Some(#f * #F) }",
        "$O",
        &[(Option, "NAME($O, $F)"), (Float, "NAME($O, $F).unwrap_or($F)")],
    ),
    helper(
        "fn NAME<'a>(#k: &'a [f64], #u: usize) -> &'a [f64] { &#k[#u % #k.len()..] }",
        "",
        &[(Slice, "NAME($S, $U)"), (Float, "NAME($S, $U)[0]")],
    ),
    helper(
        "fn NAME(#u: usize, mut #F: f64, #s: &[f64]) -> f64 {§ if #u == 0 { return $F; } $Y NAME(#u - 1, $F, $S).sin() * #F }",
        "$F",
        &[(Float, "NAME($U % 4, $F, $S)")],
    ),
    helper(
        "fn NAME(#S: &mut [f64], #f: f64) {§ $Y let #k = #S.len() / 2; if #k > 0 { NAME(&mut #S[..#k], #f.sin()); NAME(&mut #S[#k..], #f); } }",
        "",
        &[(Statement, "NAME(&mut @!q[..], $F);")],
    ),
];

pub const METHODS: &[Helper] = &[
    helper("impl Model { fn NAME(&#z, #f: f64) -> f64 {§ $f $Y $F $D } }", "$F", &[(Float, "@p.NAME($F)")]),
    helper("impl Model { fn NAME(&mut #Z, #s: &[f64]) {§ $Y } }", "", &[(Statement, "@!p.NAME($S);")]),
    helper(
        "impl Model { fn NAME(&mut #Z, #f: f64) -> f64 {§ $Y $F } }",
        "$F",
        &[(Statement, "let #f = @!p.NAME($F);~"), (Statement, "@=p.k = @p.NAME($F);")],
    ),
    helper(
        "impl Model { fn NAME(mut #Z, #f: f64) -> Self {§ $Y #Z } }",
        "$P",
        &[(Struct, "$P.NAME($F)"), (Statement, "@!m = @m.NAME($F);"), (Float, "$P.NAME($F).pair.a")],
    ),
    helper(
        "impl Model { fn NAME(#f: f64, #s: &[f64]) -> Model {§ let mut #P = $P;~ $Y #P } }",
        "$P",
        &[(Struct, "Model::NAME($F, $S)"), (Float, "Model::NAME($F, $S).v[0]")],
    ),
    helper("fn NAME(#Y: &mut Model, #y: &Model) {§ $Y }", "", &[(Statement, "NAME(&mut @!m, &$P);")]),
];
