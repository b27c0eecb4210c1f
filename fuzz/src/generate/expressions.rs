//! Expression templates. Each can be followed by a method call, and stays in its function's domain.

use super::Table;
use super::topics::sum_types;
use crate::program::Sort;

/// The templates that end the growth of a tree, and the others.
pub fn tables(sort: Sort) -> (Table, Table) {
    match sort {
        Sort::Float => (FLOAT_LEAVES, FLOATS),
        Sort::Bool => (BOOL_LEAVES, BOOLS),
        Sort::Index => (INDEX_LEAVES, INDICES),
        Sort::Slice => (&[(1, "(&@q[..])")], SLICES),
        Sort::Vector => (&[(3, "@q.to_vec()"), (2, "@v.clone()"), (1, "vec![$F, $F]")], VECTORS),
        Sort::Array => (&[(2, "@a"), (1, "[$F, $F, $F]")], ARRAYS),
        Sort::Iterator => (&[(2, "@q.iter().copied()"), (1, "@q.iter().map(|&#f|~ (#f * $F))")], ITERATORS),
        Sort::Option => (&[(3, "@o"), (1, "Some($F)"), (1, "None::<f64>"), (2, "@q.get($U).copied()")], OPTIONS),
        Sort::Result => (sum_types::RESULT_LEAVES, sum_types::RESULT_COMPOUNDS),
        Sort::Enum => (sum_types::SHAPE_LEAVES, sum_types::SHAPE_COMPOUNDS),
        Sort::Struct => (STRUCTS, STRUCTS),
        _ => unreachable!("{sort:?} is not an expression"),
    }
}

/// A number that depends on the place `§`. Order matters to it, so that a wrong permutation shows.
pub fn term(classes: &str, is_whole: bool) -> Option<&'static str> {
    Some(match classes {
        "f" | "fi" => "§.sin()",
        "qa" => "§[0] * §[1] - §[2]",
        "q" | "qv" | "qvw" if is_whole => "§.iter().fold(0.0f64, |a, &b| 0.9 * a + b * b)",
        "q" | "qv" | "qvw" => "§[0] * §[§.len() / 2] - §[§.len() - 1]",
        "n" => "§[0][0] * §[§.len() - 1].iter().copied().sum::<f64>()",
        "g" => "§[0][0] * §[0][2] - §[0][1]",
        "o" => "§.unwrap_or(0.5).sin()",
        "e" => "§.unwrap_or(0.5).sin()",
        "d" => "(match § { Shape::Line(a) | Shape::Count(_, a) => a, Shape::Slab { w, h } => w * h[1], _ => 0.5 })",
        _ => return None,
    })
}

const FLOAT_LEAVES: Table = &[
    (12, "@f"),
    (5, "(@f1 * @f2)"),
    (2, "@f.sin()"),
    (2, "@q[0]"),
    (2, "@q[@q.len() - 1]"),
    (5, "@q[@u % @q.len()]"),
    (3, "(@f * @q[3 % @q.len()])"),
    (2, "@a[1]"),
    (2, "@n[@u % @n.len()][0]"),
    (2, "@g[@u % 2][2]"),
    (4, "@c(@f)"),
    (1, "0.75f64"),
    (1, "(@u as f64)"),
];

const FLOATS: Table = &[
    (6, "($F + $F)"),
    (4, "($F - $F)"),
    (9, "($F * $F)"),
    (2, "($K * $F)"),
    (2, "(-$F)"),
    (3, "($F / (1.5 + $F.cos()))"),
    (3, "$F.sin()"),
    (2, "f64::cos($F)"),
    (3, "$F.tanh()"),
    (1, "$F.atan().asinh()"),
    (1, "$F.sin().tan()"),
    (2, "$F.cos().exp()"),
    (1, "($F.sin().exp2() + $F.sin().exp_m1())"),
    (1, "($F.sin().sinh() * $F.sin().cosh())"),
    (1, "((0.5 * $F.sin()).asin() + (0.5 * $F.sin()).acos())"),
    (1, "((0.5 * $F.sin()).atanh() + (2.5 + $F.sin()).acosh())"),
    (2, "(1.0 + $F.powi(2)).sqrt()"),
    (1, "(0.5 + $F.abs()).ln()"),
    (1, "(2.5 + $F.sin()).log2().log10()"),
    (1, "$F.abs().ln_1p()"),
    (1, "(1.5 + $F.sin()).cbrt().recip()"),
    (1, "(1.5 + $F.sin()).powf($F.cos())"),
    (1, "$F.sin().powi(($U % 4) as i32)"),
    (1, "$F.hypot($F)"),
    (1, "$F.atan2(1.5 + $F.sin())"),
    (1, "$F.mul_add($F, $F)"),
    (2, "$F.abs()"),
    (3, "$F.max($F)"),
    (2, "f64::min($F, $F)"),
    (1, "$F.clamp(-0.5, 1.0)"),
    (1, "($F.floor() * $F.fract() + $F.round())"),
    (6, "(if $B { $F } else { $F })"),
    (1, "(match $U % 3 { 0 => $F, 1 if $B => $F, _ => $F })"),
    (2, "(match $O { Some(#f) => {~ $F } None => $F })"),
    (2, "({ let #f = $F;~ $F * #f })"),
    (2, "({ let mut #F = $F;~ $X #F })"),
    (1, "({ let (#f1, #f2) = $F.sin_cos();~ $F })"),
    (2, "({ let #k1 = $F; let #k2 = #k1.ln(); if #k1 > 0.1 { #k2 } else { $F } })"),
    (1, "({ let #k1 = $F; let #k2 = [#k1.sqrt(), (-#k1).sqrt(), #k1]; #k2[2] })"),
    (1, "(#j: { if $B { break #j $F; } $F })"),
    (1, "(match $S { [#r1, .., #r2] => {~ $F } [#r3] => {~ $F } _ => $F })"),
    (1, "({ let [#f1, _, #f2] = $A;~ $F })"),
    (1, "({ let [#f, #a @ ..] = [$F, $F, $F, $F];~ $F })"),
    (1, "$S.first_chunk::<3>().map_or($F, |&#a|~ $F)"),
    (1, "$S.chunks_exact(3).remainder().iter().sum::<f64>()"),
    (1, "(*(if $B { &@f1 } else { &@f2 }))"),
    (3, "@q[$U % @q.len()]"),
    (2, "$S[0]"),
    (1, "$V[0]"),
    (1, "$A[$U % 3]"),
    (4, "@c($F)"),
    (6, "$I.sum::<f64>()"),
    (1, "$S.iter().sum::<f64>()"),
    (1, "$I.map(|#k| 1.0 + 0.2 * #k.sin()).product::<f64>()"),
    (2, "$I.fold($F, |#f1, #f2|~ 0.5 * #f1 + #f2 * $F.sin())"),
    (1, "$I.flat_map(|#f| {~ [#f, $F] }).sum::<f64>()"),
    (1, "@n.iter().flatten().fold($F, |#k, #r|~ 0.5 * #k + $F)"),
    (1, "$I.fold($F, f64::max)"),
    (1, "$S.iter().copied().fold(f64::NEG_INFINITY, f64::max)"),
    (3, "$O.unwrap_or($F)"),
    (1, "$O.map_or($F, |#f|~ $F)"),
    (1, "$O.unwrap_or_else(|| $F)"),
];

const BOOL_LEAVES: Table =
    &[(4, "(@f > 0.0)"), (3, "($F < $F)"), (1, "($F >= 0.5)"), (3, "(@u % 2 == 0)"), (1, "(@u > 2)"), (2, "@b")];

const BOOLS: Table = &[
    (4, "($F < $F)"),
    (2, "($B && $B)"),
    (2, "($B || $B)"),
    (1, "(!$B)"),
    (1, "$O.is_some()"),
    (1, "$I.any(|#f|~ #f > $F)"),
    (1, "$I.all(|#f|~ $B)"),
];

const INDEX_LEAVES: Table = &[(6, "@u"), (2, "(@u + 1)"), (1, "1usize"), (1, "2usize"), (1, "(@q.len() / 2)")];

const INDICES: Table = &[
    (2, "($U * 3 + $U)"),
    (2, "(if $B { $U } else { $U })"),
    (1, "$I.count()"),
    (1, "$I.position(|#f|~ #f > $F).unwrap_or(0)"),
];

const SLICES: Table = &[
    (2, "(&@q[$U % @q.len()..])"),
    (2, "(&@q[..=$U % @q.len()])"),
    (1, "@q.split_at(@q.len() / 2).1"),
    (3, "(if $B { $S } else { $S })"),
    (2, "@n[$U % @n.len()].as_slice()"),
    (1, "(&@g[$U % 2][1..])"),
];

const VECTORS: Table = &[
    (2, "$S.to_vec()"),
    (2, "vec![$F; 1 + $U % 24]"),
    (1, "vec![0.0f64; @q.len()]"),
    (3, "@q.iter().map(|#r|~ $F).collect::<Vec<f64>>()"),
    (2, "$I.chain(std::iter::once($F)).collect::<Vec<f64>>()"),
    (1, "(if $B { $V } else { $V })"),
    (1, "({ let mut #V = $V;~ $X #V })"),
    (1, "@n.concat()"),
    (1, "@n[$U % @n.len()].clone()"),
];

const ARRAYS: Table = &[
    (2, "[$F, $F, $F]"),
    (1, "[$F; 3]"),
    (2, "({ let #k = $A; #k.map(|#f|~ $F) })"),
    (1, "std::array::from_fn::<f64, 3, _>(|#u|~ $F)"),
    (1, "(if $B { $A } else { $A })"),
    (1, "@g[$U % 2]"),
];

/// `std` leaves open how many items `zip` and `skip` ask of some iterators, so those have no effects here.
const ITERATORS: Table = &[
    (4, "$I.map(|#f|~ #f * $F)"),
    (2, "$I.filter(|&#f|~ $B)"),
    (1, "$I.filter_map(|#f|~ $O)"),
    (2, "$?I.skip($U % 4)"),
    (2, "$I.take($U)"),
    (1, "$I.step_by(1 + $U % 3)"),
    (1, "$I.take_while(|&#f|~ #f < 1.0 + $F)"),
    (1, "$I.skip_while(|&#f|~ $B)"),
    (2, "$I.chain($I)"),
    (3, "$?I.zip($?I).map(|(#f1, #f2)|~ #f1 * #f2 + $F)"),
    (2, "$I.enumerate().map(|(#u, #f)|~ #f * $F)"),
    (1, "$I.scan($F, |#k, #f| {~ *#k = 0.5 * *#k + $F; Some(*#k * #f) })"),
    (2, "$S.iter().rev().cloned()"),
    (1, "$S.iter().cycle().take(9).copied()"),
    (1, "@q1.iter().zip(@q2.iter().skip(1)).rev().map(|(#r1, #r2)|~ #r1 * #r2)"),
    (2, "$S.windows(3).map(|#s|~ #s[0] * #s[2] - $F)"),
    (1, "$S.chunks(3).map(|#s|~ $F)"),
    (1, "$S.chunks_exact(2).map(|#s|~ #s[1] * $F)"),
    (1, "$S.rchunks(4).map(|#s|~ $F)"),
    (2, "(0..@q.len()).map(|#u|~ @q[#u] * $F)"),
    (1, "$?I.zip(@n.iter().flatten()).map(|(#f, #r)|~ #f * #r)"),
    (1, "$V.into_iter()"),
    (1, "$A.into_iter()"),
    (1, "$O.into_iter()"),
    (1, "@n.iter().map(|#s|~ $F)"),
];

const OPTIONS: Table = &[
    (2, "$B.then(|| $F)"),
    (1, "$B.then_some($F)"),
    (2, "(if $B { Some($F) } else { None })"),
    (2, "$O.map(|#f|~ #f * $F)"),
    (1, "$O.and_then(|#f|~ $O)"),
    (1, "$O.filter(|&#f|~ $B)"),
    (1, "$O.or($O)"),
    (1, "$O.zip($O).map(|(#k1, #k2)| #k1 * #k2)"),
    (1, "$I.last()"),
    (1, "$I.nth($U)"),
    (1, "$I.find(|&#f|~ #f > $F)"),
    (1, "$I.reduce(|#f1, #f2|~ #f1.sin() + #f2)"),
    (1, "$I.max_by(|#k1, #k2| #k1.partial_cmp(#k2).unwrap())"),
    (1, "$I.min_by(|#k1, #k2| #k1.total_cmp(#k2))"),
    (1, "$S.last().copied()"),
    (1, "$I.map(|#f|~ $O).sum::<Option<f64>>()"),
    (1, "$S.iter().copied().filter(|&#f|~ $B).next_back()"),
];

const STRUCTS: Table = &[
    (2, "(Model { k: $F, v: $V, pair: Pair { a: $F, b: $A }, n: $U % 9 })"),
    (2, "@p.clone()"),
    (1, "(Model { k: $F, ..@p.clone() })"),
];
