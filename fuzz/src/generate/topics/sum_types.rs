//! A derived enum, and `Result`s whose errors are constants.

use super::Topic;
use crate::generate::Table;
use crate::generate::functions::helper;
use crate::program::Sort::{Bool, Enum, Float, Index, Option, Result, Statement};

pub const SHAPE_LEAVES: Table = &[
    (5, "@d"),
    (1, "Shape::Dot"),
    (2, "Shape::Line($F)"),
    (2, "(Shape::Slab { w: $F, h: $A })"),
    (2, "Shape::Count($U % 9, $F)"),
];

pub const SHAPE_COMPOUNDS: Table = &[
    (3, "(if $B { $H } else { $H })"),
    (1, "(match $H { Shape::Line(#f) => {~ Shape::Count(2, #f * $F) } #k => #k })"),
    (1, "$O.map_or(Shape::Dot, |#f|~ Shape::Line(#f * $F))"),
    (1, "[$H, $H][$U % 2]"),
];

pub const ENUMS: Topic = Topic {
    name: "enums",
    state: "$d",
    helpers: &[
        helper(
            "impl Shape { fn NAME(&self, #f: f64) -> f64 {§ match self { Self::Dot => #f, Self::Line(#r1) => {~ *#r1 * $F } Self::Slab { w: #r2, h: #s } => {~ $F } Self::Count(#k, #r3) => {~ *#r3 * (*#k as f64) } } } }",
            "$F",
            &[(Float, "$H.NAME($F)")],
        ),
        helper(
            "impl Shape { fn NAME(&mut self, #f: f64) {§ match self { Self::Line(#R1) | Self::Slab { w: #R1, .. } => {~ $X } _ => *self = Self::Line(#f * $F), } } }",
            "",
            &[(Statement, "@!d.NAME($F);")],
        ),
        helper(
            "fn NAME(mut #D: Shape, mut #F: f64) -> Shape {§ $Y $H }",
            "$H",
            &[(Enum, "NAME($H, $F)"), (Statement, "let mut #D = NAME($H, $F);~")],
        ),
    ],
    templates: &[
        (
            Float,
            "(match $H { Shape::Dot => $F, Shape::Line(#f1) => {~ #f1 * $F } Shape::Slab { w: #f2, h: #a } => {~ $F } Shape::Count(#u, #f3) => {~ $F } })",
        ),
        (Float, "(match &$H { Shape::Count(0..=3, #r) | Shape::Line(#r) => {~ *#r * $F } _ => $F })"),
        (
            Float,
            "(match ($H, $H) { (Shape::Line(#f1), Shape::Count(_, #f2)) => #f1 * #f2, (_, Shape::Slab { h: [_, #f3, ..], .. }) => #f3, _ => $F })",
        ),
        (Bool, "matches!($!H, Shape::Dot | Shape::Slab { .. })"),
        (Index, "(if let Shape::Count(#k, _) = $H { #k } else { $U })"),
        (Statement, "@=d = $H;"),
        (Statement, "for #u in 0..3usize {~ $X @*d = $H; }"),
        (Statement, "if let Shape::Slab { w: #R, h: #S } = &mut @!d {~ $X }"),
        (Statement, "match @!d { Shape::Line(ref mut #R) | Shape::Count(_, ref mut #R) => {~ $X } _ => { $X } }"),
        (Statement, "if let Shape::Line(#f) = std::mem::replace(&mut @!d, $H) {~ $X }"),
        (Statement, "let (Shape::Line(#f) | Shape::Count(_, #f)) = $H else { return $R; };~"),
        (
            Statement,
            "{ let mut #k = vec![$H, $H]; #k.push($H); for #k1 in &#k { if let Shape::Line(#r) | Shape::Slab { w: #r, .. } = #k1 {~ $X } } }",
        ),
    ],
};

pub const RESULT_LEAVES: Table = &[
    (4, "@e"),
    (2, "Ok::<f64, usize>($F)"),
    (1, "Err::<f64, usize>($U % 9)"),
    (3, "(if $B { Ok::<f64, usize>($F) } else { Err($U % 9) })"),
];

pub const RESULT_COMPOUNDS: Table = &[
    (2, "$O.ok_or($U % 9)"),
    (1, "$O.ok_or_else(|| $U % 9)"),
    (2, "$E.map(|#f|~ #f * $F)"),
    (1, "$E.map_err(|#k| #k % 5 + 1)"),
    (2, "$E.and_then(|#f|~ $E)"),
    (1, "$E.or_else(|#u|~ $E)"),
    (1, "$E.and($E)"),
    (1, "$E.or($E)"),
    (1, "$I.try_fold($F, |#f1, #f2|~ $E.map(|#k| 0.5 * #f1 + #k * #f2))"),
    (1, "$I.map(|#f|~ $E).sum::<Result<f64, usize>>()"),
    (1, "$S.iter().map(|#r|~ $E).collect::<Result<Vec<f64>, usize>>().map(|#s|~ #s[0] * $F)"),
];

/// No parameter is a `Result`, because copying such an argument is documented to panic on an `Err`.
pub const RESULTS: Topic = Topic {
    name: "results",
    state: "$e",
    helpers: &[
        helper(
            "fn NAME(mut #F: f64, #s: &[f64]) -> Result<f64, usize> {§ let #f = $E?;~ $Y Ok(#f * #F) }",
            "$E",
            &[(Result, "NAME($F, $S)"), (Float, "NAME($F, $S).unwrap_or($F)")],
        ),
        helper(
            "fn NAME(#S: &mut [f64], #f: f64) -> Result<f64, usize> {§ let #k = $E; for #R in #S.iter_mut() { *#R = *#R * #k?; if *#R > 1.0 { return Err(3); } } $E }",
            "$E",
            &[(Statement, "let mut #E = NAME(&mut @!q[..], $F);~")],
        ),
        helper(
            "fn NAME(#f1: f64) -> Result<f64, Fault> {§ let #f2 = $E.map(|#k| #k * #f1)?;~ if $B { return Err(Fault::Text(1.to_string())); } Ok($F) }",
            "Ok($F)",
            &[(Float, "(match NAME($F) { Ok(#k) => #k, Err(Fault::Code(#u)) => {~ $F } Err(Fault::Text(_)) => $F })")],
        ),
    ],
    templates: &[
        (Float, "$E.unwrap_or($F)"),
        (Float, "$E.unwrap_or_else(|#u|~ $F)"),
        (Float, "$E.map_or($F, |#f|~ #f * $F)"),
        (Float, "(match $E { Ok(#f) => {~ #f * $F } Err(#u) => {~ $F } })"),
        (Bool, "$E.is_ok()"),
        (Option, "$E.ok()"),
        (Statement, "@=e = $E;"),
        (Statement, "if let Ok(#R) = &mut @!e {~ $X }"),
        (Statement, "if let Ok(#f) = $E {~ $X }"),
        (Statement, "let Ok(#f) = $E else { return $R; };~"),
        (Statement, "let #f = $E?;~"),
        (Statement, "for &#f in @q.iter() {~ «@!f ¦+=¦ #f * $E?»; }"),
    ],
};
