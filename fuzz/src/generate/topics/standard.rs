//! Queues and maps, macros that a body defines, and iterators that cross a call.

use super::Topic;
use crate::generate::functions::helper;
use crate::program::Sort::{Float, Iterator, Statement, Vector};

/// A `HashMap` is never walked in its own order, which differs between a program and its twin.
pub const COLLECTIONS: Topic = Topic {
    name: "collections",
    state: "",
    helpers: &[
        helper(
            "fn NAME(#k: &std::collections::BTreeMap<usize, f64>, #u: usize, #f: f64) -> f64 {§ match #k.range(..=#u % 9).next_back() { Some((_, #r)) => {~ *#r * $F } None => $F } }",
            "$F",
            &[(Float, "NAME(&$I.enumerate().collect::<std::collections::BTreeMap<_, _>>(), $U, $F)")],
        ),
        helper(
            "fn NAME(#k: &mut std::collections::VecDeque<f64>, #f: f64) -> f64 {§ #k.push_front($F); if $B { return #k[0] * #f; } #k.pop_back().unwrap() * $F }",
            "$F",
            &[(
                Float,
                "({ let mut #k = std::collections::VecDeque::from([$F, $F]); let #f = NAME(&mut #k, $F);~ NAME(&mut #k, $F) * #k[1] + #f })",
            )],
        ),
        helper(
            "fn NAME(#k: &mut std::collections::HashMap<usize, f64>, #u: usize, #f: f64) {§ #k.entry(#u % 3).and_modify(|#k1| *#k1 *= $F).or_insert_with(|| $F); }",
            "",
            &[(
                Float,
                "({ let mut #k = std::collections::HashMap::new(); for #u in 0..4usize {~ NAME(&mut #k, #u, $F); } #k[&0] * #k[&2] })",
            )],
        ),
    ],
    templates: &[
        (
            Statement,
            "{ let mut #k: std::collections::VecDeque<f64> = $I.collect(); #k.push_back($F); for #u in 0..3usize {~ let #f = #k.pop_front().unwrap();~ #k.push_back(#f * $F); $X } @=f = #k[$U % #k.len()]; }",
        ),
        (
            Statement,
            "{ let mut #k = std::collections::VecDeque::<f64>::new(); for #f1 in $I {~ if $B { #k.push_front(#f1); } else { #k.push_back($F); } } while let Some(#f2) = #k.pop_back() {~ $X } }",
        ),
        (
            Statement,
            "{ let mut #k = std::collections::VecDeque::from([$F, $F, $F]); #k.rotate_left($U % 4); #k.insert($U % 4, $F); for #R in #k.iter_mut() {~ $X } @=f = #k[0] * #k[3]; }",
        ),
        (
            Statement,
            "{ let mut #k = std::collections::BTreeMap::<usize, f64>::new(); for #f in $I {~ let #k1 = #k.entry($U % 4).or_insert($F); «*#k1 ¦+=¦ #f»; } for (&#u, #r) in &#k {~ $X } }",
        ),
        (
            Statement,
            "{ let mut #k = std::collections::BTreeMap::from([(1usize, $F), (3, $F)]); #k.insert($U % 5, $F); for #R in #k.values_mut() {~ $X } while let Some((#u, #f)) = #k.pop_first() {~ $X } }",
        ),
        (
            Statement,
            "{ let mut #k: std::collections::HashMap<usize, f64> = $I.enumerate().collect(); if let Some(#R) = #k.get_mut(&($U % 5)) {~ $X } if let Some(#f) = #k.remove(&($U % 5)) {~ $X } @=f = *#k.get(&1).unwrap_or(&$F); }",
        ),
        (
            Float,
            "({ let mut #k = std::collections::HashMap::from([(0usize, $F)]); let #f = #k.insert($U % 2, $F).unwrap_or($F);~ #k[&0] * #f })",
        ),
        (
            Float,
            "({ let mut #k: std::collections::BTreeMap<usize, f64> = $I.enumerate().collect(); #k.retain(|&#u, &mut #f|~ $B); #k.into_values().rev().fold($F, |#f1, #f2|~ 0.5 * #f1 + #f2 * $F) })",
        ),
        (Vector, "({ let mut #k = std::collections::VecDeque::from($V); #k.push_front($F); Vec::from(#k) })"),
    ],
};

pub const LOCAL_MACROS: Topic = Topic {
    name: "local-macros",
    state: "",
    helpers: &[],
    templates: &[
        (Float, "({ macro_rules! twice { (€e:expr) => { €e * 0.5 - €e.sin() }; } twice!($!F - $!F) * twice!(@i) })"),
        (Float, "({ macro_rules! named { (€e:expr) => { @i * €e }; } let @i = $F; named!(@i + $!F) })"),
        (
            Float,
            "({ macro_rules! hiding { (€e:expr) => {{ let @i = $!F; @i.cos() * €e }}; } hiding!(@i * hiding!(@i)) })",
        ),
        (
            Float,
            "({ macro_rules! nested { (€a:expr) => { €a }; (€a:expr, €(€b:expr),+) => { €a + 0.5 * nested!(€(€b),+) }; } nested!($!F, $!F - $!F, $!F) })",
        ),
        (
            Statement,
            "{ macro_rules! assign_sine { (€p:expr, €e:expr) => { let @i = €e; €p = @i.sin(); }; } assign_sine!(@=f, @i + $!F); $X }",
        ),
    ],
};

/// Such an iterator may have no effects, so its closures have no holes.
pub const LISTS: Topic = Topic {
    name: "lists",
    state: "",
    helpers: &[
        helper(
            "fn NAME(#s: &[f64], #f: f64) -> impl DoubleEndedIterator<Item = f64> { let #k = #s[0] * #f; #s.iter().filter(|#k1| **#k1 < 1.1).map(move |#k2| (*#k2 * #k).sin()) }",
            "",
            &[
                (Float, "NAME($S, $F).fold($F, |#f1, #f2|~ 0.5 * #f1 + #f2 * $F)"),
                (Statement, "for #f in NAME(&$V, $F).rev().take($U % 5) {~ $X }"),
            ],
        ),
        helper(
            "fn NAME(#k: impl Iterator<Item = f64>, mut #F: f64) -> f64 {§ for #f in #k {~ $X } #F $D }",
            "$F",
            &[(Float, "NAME(@x.iter().map(|#k| *#k * @i).skip($U % 3), $F)")],
        ),
    ],
    templates: &[
        (Iterator, "$S.chunk_by(|#k1, #k2| #k1 < #k2).map(|#s|~ #s[0] * $F)"),
        (
            Float,
            "({ let mut #k = $V; let #k1 = $U % #k.len(); *#k.select_nth_unstable_by(#k1, |#k2, #k3| #k2.total_cmp(#k3)).1 })",
        ),
    ],
};
