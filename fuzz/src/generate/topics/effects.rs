//! Plain code that appends to the trace: calls, and values and temporaries with `Drop`.

use super::Topic;
use crate::generate::functions::helper;
use crate::program::Sort::{self, Bool, Float, Index, Iterator, Slice, Statement};

/// Templates that add an effect to any piece of their sort. They cost no fuel, so they reach the leaves of closures.
pub fn wrappers(sort: Sort) -> Option<&'static [&'static str]> {
    Some(match sort {
        Float => &[
            "({ trace::note($N, 0); $F })",
            "({ trace::note($N, $U); $F })",
            "({ let #k = $F; trace::show($N, #k); #k })",
            "({ let #k = trace::guard($N); $F })",
            "($F * (trace::guard($N).level() as f64))",
        ],
        Bool => &["trace::test($N, $B)", "trace::test($N, $B)", "(trace::guard($N).level() > 0 && $B)"],
        Index => &["trace::note($N, $U)", "trace::note($N, $U)", "(trace::guard($N).level() + $U)"],
        Slice => &["({ trace::note($N, 0); $S })"],
        Statement => &["trace::note($N, $U);", "let #k = trace::guard($N);", "trace::show($N, $F);"],
        _ => return None,
    })
}

pub const EFFECTS: Topic = Topic {
    name: "effects",
    state: "",
    helpers: &[
        helper(
            "#[differentiable(MODES$Q, wrt(#F))] fn NAME(#k1: trace::Guard, mut #F: f64, _: trace::Guard) -> f64 {§ $X $F $D }",
            "$F",
            &[(Float, "NAME(trace::guard($N), $F, trace::guard($N))")],
        ),
        helper(
            "#[differentiable(MODES$Q, wrt(#f))] fn NAME(#k: &trace::Guard, #f: f64) -> f64 {§ $F * (#k.level() as f64) }",
            "$F",
            &[(Float, "NAME(&trace::guard($N), $F)")],
        ),
        helper(
            "fn NAME(#f: f64, #u: usize) -> f64 {§ let #k = trace::guard($N); if $B { return $F; } trace::note($N, #u); $F }",
            "$F",
            &[(Float, "NAME($F, $U)"), (Statement, "for &#f in @q.iter() {~ «@!f ¦+=¦ NAME(#f, $U)»; }")],
        ),
    ],
    templates: &[
        (Statement, "{ let #k1 = trace::guard($N); $X let #k2 = trace::guard($N); $X }"),
        (Statement, "{ let #k = trace::guard($N); if $B { drop(#k); } $X }"),
        (Statement, "{ let mut #k = trace::guard($N); for #u in 0..3usize {~ $X #k = trace::guard($N); } }"),
        (Statement, "{ let #k = trace::guard($N); let #k = trace::guard($N); $X }"),
        (Statement, "{ let _ = trace::guard($N); $X }"),
        (Statement, "{ let #k = &trace::guard($N); $X #k.level(); }"),
        (Statement, "{ let #k; if $B { #k = trace::guard($N); } $X }"),
        (Statement, "{ let mut #k = Some(trace::guard($N)); if $B { #k = None; } $X }"),
        (Statement, "{ let (#k1, #k2) = (trace::guard($N), trace::guard($N)); $X }"),
        (Statement, "match trace::guard($N).level() { 1 => { $X } _ => { $X } }"),
        (Statement, "if trace::guard($N).level() > 1 { $X } else { $X }"),
        (Statement, "if let 1 | 2 = trace::guard($N).level() { $X } else { $X }"),
        (Statement, "#l: for #u in 0..trace::guard($N).level() {~ $X }"),
        (Statement, "for #k in [trace::guard($N), trace::guard($N), trace::guard($N)] { $X if $B { break; } }"),
        (Statement, "{ let mut #u = 0usize; while #u < trace::guard($N).level() {~ #u += 1; $X } }"),
        (Statement, "let Some(#f) = (trace::guard($N).level() > 1).then_some($F) else { return $R; };~"),
        (Statement, "let #c = |#k: f64| { trace::note($N, 0); $F * #k.sin() };~"),
        (Statement, "for (#u, &#f) in @q.iter().enumerate() {~ trace::note($N, #u); «@!f ¦+=¦ #f * $F»; }"),
        (Float, "(#j: { let #k = trace::guard($N); if $B { break #j $F; } $F })"),
        (Float, "({ let #k = trace::guard($N); $F * (trace::guard($N).level() as f64) })"),
        (Float, "({ let (#k, #f) = (trace::guard($N), $F);~ #f * $F })"),
        (
            Float,
            "({ let (#k1, #k2) = (trace::guard($N), $F); let #k3 = move |#k: f64| #k * #k2 * (#k1.level() as f64); #k3($F) * $F })",
        ),
        (Float, "({ let #k = $F; trace::note($N, 0); $F })"),
        (Iterator, "$I.inspect(|_| { trace::note($N, 0); })"),
        (Iterator, "$I.map(|#k| { trace::show($N, #k); #k })"),
        (Iterator, "$I.skip($U % 4).filter(|&#f|~ trace::test($N, $B))"),
    ],
};
