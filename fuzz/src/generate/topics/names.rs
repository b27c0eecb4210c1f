//! Names that mean different things in different places, and functions that macros write.

use super::Topic;
use crate::generate::functions::helper;
use crate::program::Sort::{Float, Index, Statement};

/// A name is declared before the macro, so that the holes on both sides spell it alike and mean different variables.
pub const MACROS: Topic = Topic {
    name: "macros",
    state: "",
    helpers: &[
        helper(
            "/* Both sides have #f and `table`. */~
macro_rules! make_NAME { (€a:ident, €t:ident, €e:expr) => { MARK fn NAME(#f: f64, €a: f64) -> f64 {§ let €t = [#f, 0.5, €a]; $f $X €e * $F - €e $D } }; }
make_NAME!(#f, table, $F - #f);",
            "$F",
            &[(Float, "NAME($F, $F)")],
        ),
        helper(
            "/* Both sides have #f and `table`. */~
macro_rules! make_NAME { (€a:ident, €t:ident, €e:expr, €b:expr, €n:expr) => { MARK fn NAME(€a: f64, €t: &[f64]) -> f64 {§ let #f = €a.cos(); if !€b && $B { €e.sin() * #f } else { -€e * €t[€n * 2 % €t.len()] + $F } } }; }
make_NAME!(#f, table, #f + $F, $B || #f > 0.3, $U + 1);",
            "$F",
            &[(Float, "NAME($F, $S)")],
        ),
        helper(
            "/* Both sides have #f, #k and `table`. */~
macro_rules! make_NAME { (€name:ident, €u:ident, €e:expr) => { MARK fn €name(#f: f64) -> f64 {§ let €u = 5usize; let #k = 2usize; $F * (trace::note($N, €u * 3 + #k) as f64) * ((2 * €e) as f64) } }; }
make_NAME!(NAME, #k, #k + 1);",
            "$F",
            &[(Float, "NAME($F)")],
        ),
        helper(
            "/* Both sides have #F and `table`. */~
macro_rules! make_NAME { (€a:ident, €t:ident, €l:lifetime, €body:block) => { MARK fn NAME(mut €a: f64, mut #F: f64) -> f64 {§ let €t = [#F, €a]; €l: for _ in 0..3 { 'again: for _ in 0..2 { €body; $X } } €a * #F.sin() } }; }
make_NAME!(#F, table, 'again, { $C if $B { continue 'again; } });",
            "$F",
            &[(Float, "NAME($F, $F)")],
        ),
    ],
    templates: &[],
};

pub const SHADOWS: Topic = Topic {
    name: "shadows",
    state: "",
    helpers: &[helper(
        "fn NAME(#f: f64, NAME: f64) -> f64 {§ NAME * $F }",
        "$F",
        &[
            (Float, "NAME($F, $F)"),
            (Float, "({ let NAME = NAME(@f, 0.5); NAME * NAME.sin() })"),
            (Float, "(NAME($F, $F) + { let NAME = |#k1: f64, #k2: f64| #k1 - #k2; NAME(@f, 0.25) } * NAME($F, $F))"),
        ],
    )],
    templates: &[
        (Float, "({ let @i = @i * $F; $F } + @i)"),
        (Float, "({ let @!i = [@i, $F]; let @i = @i[0] * @i[1]; @i } * $F)"),
        (Float, "({ let #k = |@i: f64| @i * $F; #k($F) * @i })"),
        (Float, "({ let #k1 = |#k: f64| #k * @i; let @i = $F; #k1(@i) })"),
        (Float, "(match $O { Some(@i) if $B => @i * $F, _ => @i })"),
        (Float, "({ let @i = detach(@i) * $K; $F } * @i)"),
        (Statement, "let mut @=i = @i * $F;"),
        (Statement, "let mut @=w = $V;"),
        (Statement, "{ let mut @*i = @i.sin(); $X @=f = @i; }"),
        (Statement, "for #u in 0..3usize {~ «@*i ¦+=¦ $F»; let mut @i = $F; $X }"),
        (Statement, "for @i in $I { $X }"),
        (Float, "({ const RATE: f64 = 1.25; $F * RATE } + $F * RATE)"),
        (Float, "($F * RATE + { use imperial::RATE; $F * RATE })"),
        (Float, "({ use imperial::*; $F * RATE } + $F * RATE)"),
        (
            Float,
            "({ let #k = $F * (gain($U) as f64); fn gain(n: usize) -> usize { n % 2 + 4 } #k } + $F * (gain($U) as f64))",
        ),
        (Float, "({ macro_rules! rate { () => { 1.15f64 }; } $F * rate!() } + $F * rate!())"),
        (Float, "({ let #k = $F * rate!(); macro_rules! rate { () => { 0.85f64 }; } #k + $F * rate!() })"),
        (Float, "({ use up::Halve as _; $F * (5usize.half() as f64) } + $F * (5usize.half() as f64))"),
        (Float, "({ use soft::bend; bend($F) } * bend($F))"),
        (Float, "(($F * t1).sin() * ($F + t2) + d_x * (seed as f64))"),
        (Float, "(v0 * @q[tape % @q.len()] + v1 * $F * (value as f64))"),
        (Float, "(match $U % 3 { linear => $F, _ => $F })"),
        (Index, "({ let #k: usize = $U; let #k = #k + 1; name_length!(#k) })"),
    ],
};
