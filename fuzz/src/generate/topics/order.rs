//! Code whose meaning depends on the order of evaluation, or on where an iterator was left.

use super::Topic;
use crate::program::Sort::{Float, Statement};

pub const OPERANDS: Topic = Topic {
    name: "operands",
    state: "",
    helpers: &[],
    templates: &[
        (Float, "({ let mut #k = $F; #k * { #k = #k.sin() + $F; #k } - #k })"),
        (Float, "({ let mut #k = $F; #k.mul_add({ #k = #k * $F; #k }, { #k = #k.cos(); #k }) })"),
        (Float, "({ let mut #k = $F; let #k1 = [#k, { #k = $F; #k.sin() }, #k]; #k1[0] * #k1[1] - #k1[2] })"),
        (Float, "({ let mut #k = $F; let #k1 = (#k, std::mem::replace(&mut #k, $F), #k); #k1.0 * #k1.1 - #k1.2 })"),
        (Float, "({ let mut #k = $F; if #k COPIED < { #k = $F; #k } { #k * $F } else { #k } })"),
        (
            Float,
            "({ let mut #k = $F; let #k1 = Force { turn: { #k = #k * $F; #k }, size: { #k = #k.sin(); #k } }; #k1.size - 2.0 * #k1.turn })",
        ),
        (Float, "({ let mut #k = $A; #k[0] * { #k[0] = $F; #k[1] } + #k[{ #k[2] = #k[0] * $F; 2 }] })"),
        (Float, "({ let mut #k = $V; #k.push($F); #k.push(#k[0] * $F); #k.pop().unwrap() - 2.0 * #k.pop().unwrap() })"),
        (Float, "({ let mut #k = Arm($F, $F); #k.cross(#k.moved($F)) })"),
        (Float, "({ let mut #k = Arm($F, $F); Arm::cross(#k.moved($F), #k) + #k.0 * #k.moved($F).1 })"),
        (
            Float,
            "({ let mut #k = 0usize; @q[trace::advance($N, &mut #k) % @q.len()] - $F * @q[trace::advance($N, &mut #k) % @q.len()] })",
        ),
        (
            Float,
            "({ let mut #k = $U; (#k as f64).sin() * { #k += 1; $F } + @q[#k % @q.len()] * { #k += 2; (#k as f64).cos() } })",
        ),
        (
            Float,
            "({ let (mut #k, mut #k1) = (0usize, [Load($F), Load($F)]); #k1[trace::advance($N, &mut #k)] += Load($A[trace::advance($N, &mut #k)]); #k1[0].0 * #k1[1].0.sin() })",
        ),
        (
            Float,
            "({ let (mut #k, mut #k1) = (0usize, [Load($F), Load($F)]); #k1[#k] += { #k += 1; Load($F) }; #k1[0].0 - #k1[1].0.sin() })",
        ),
        (Statement, "{ let mut #k = 0usize; @=a[trace::advance($N, &mut #k)] = $A[trace::advance($N, &mut #k)]; }"),
        (Statement, "{ let (mut #k, #k1) = ($U, @=q.len()); «@q[#k % #k1] ¦+=¦ { #k += 1; $F }»; }"),
        (Statement, "{ let (mut #k, #k1) = ($U, @=q.len()); @q[{ #k += 1; #k % #k1 }] = @q[#k % #k1] * $F; }"),
        (Statement, "{ let mut #k = 0usize; @=g[trace::advance($N, &mut #k)][trace::advance($N, &mut #k)] = $F; }"),
        (Statement, "{ let mut #k = 0usize; (#k, @=a[#k], @a[2]) = (1, $F, @a[#k]); }"),
        (Statement, "{ let mut #k = 0usize; @=a.swap(trace::advance($N, &mut #k), trace::advance($N, &mut #k) + 1); }"),
        (Statement, "(@=f1, @f1) = ($F, @f1 * $F);"),
        (Statement, "@*f = f64::min(@f, { $X $F }) + @f;"),
        (Statement, "«@*q[0] ¦*=¦ { $X $F.cos() }»;"),
        (Statement, "if @*f > 0.0 && { $X $B } || { $X @f < 0.5 } { $X }"),
    ],
};

/// A guard is in brackets so that what the pattern binds is not in scope in later arms.
pub const OR_PATTERNS: Topic = Topic {
    name: "or-patterns",
    state: "",
    helpers: &[],
    templates: &[
        (Float, "(match ($F, $F) { (#f, _) | (_, #f) if (~#f > 0.0) => #f * $F, _ => $F })"),
        (Float, "(match ($F, $F) { (#f1, #f2) | (#f2, #f1) if (~#f1 > #f2 && $B) => #f1 * #f2.sin(), _ => $F })"),
        (Float, "(match $A { [#f, _, _] | [_, #f, _] | [_, _, #f] if (~#f > $F) => #f * $F, [.., #k] => #k })"),
        (Float, "(match $S { [#r, ..] | [.., #r] if (~*#r < 0.0) => *#r * $F, _ => $F })"),
        (Float, "(match ($O, $O) { (Some(#f), _) | (_, Some(#f)) if (~$B) => #f * $F, (None, None) => $F, _ => $F })"),
        (
            Float,
            "(match (($F, $F), [$F, $F]) { ((#k1, _) | (_, #k1), [#k2, _] | [_, #k2]) if #k1 * #k2 > 0.1 => #k1 - #k2.sin(), _ => $F })",
        ),
        (
            Float,
            "(match ($U, $U, $F) { (#k, _, #k1) | (_, #k, #k1) if #k % 2 == 1 => #k1 * @q[#k % @q.len()], _ => $F })",
        ),
        (
            Float,
            "({ let mut #k = 0usize; match ($F, $F) { (#k1, _) | (_, #k1) if { #k += 1; #k > 1 } => #k1 * (#k as f64), _ => $F } })",
        ),
        (
            Float,
            "(match ($U % 3, $F) { (#k @ (0 | 1), #k1) if #k1 > 0.0 => #k1 * (#k as f64), (1 | 2, #k1) if trace::test($N, $B) => #k1.sin(), _ => $F })",
        ),
        (Statement, "match &mut @!a { [#R, _, _] | [_, _, #R] if *#R > 0.0 => {~ *#R = $F; $X } _ => { $X } }"),
        (
            Statement,
            "for #k in @q.windows(2) { match *#k { [#f, _] | [_, #f] if #f > 0.0 => {~ «@!f ¦+=¦ #f * $F»; } _ => {} } }",
        ),
    ],
};

pub const RESUMED: Topic = Topic {
    name: "resumed",
    state: "",
    helpers: &[],
    templates: &[
        (
            Float,
            "({ let mut #k = $I; let #k1 = #k.by_ref().take($U).sum::<f64>(); #k1 * #k.fold(0.5f64, |#k2, #k3| 0.5 * #k2 + #k3) })",
        ),
        (
            Float,
            "({ let mut #k = $S.iter(); let #k1: f64 = (&mut #k).take(2).sum(); #k1 * #k.map(|#r|~ *#r * $F).sum::<f64>() })",
        ),
        (
            Float,
            "({ let mut #k = $I; let #k1 = #k.by_ref().take_while(|&#f|~ $B).sum::<f64>(); #k1 - #k.next().unwrap_or($F) })",
        ),
        (
            Float,
            "({ let mut #k = $I; let #k1 = #k.find(|&#f|~ $B).unwrap_or($F); #k1 * #k.nth(1).unwrap_or($F) + #k.last().unwrap_or(0.5) })",
        ),
        (
            Float,
            "({ let mut #k = $I; let #k1 = #k.any(|#f|~ $B); #k.next().unwrap_or($F) * if #k1 { 1.0 } else { -2.0 } })",
        ),
        (
            Float,
            "({ let mut #k = $I; let #k1 = #k.position(|#f|~ $B).unwrap_or(1); #k.sum::<f64>() * (#k1 as f64).cos() })",
        ),
        (
            Float,
            "({ let mut #k = $S.iter(); let #k1 = #k.rposition(|#r|~ $B).unwrap_or(1); #k.map(|#k2| #k2 * #k2).sum::<f64>() + (#k1 as f64) })",
        ),
        (
            Float,
            "({ let mut #k = $S.iter().copied(); let #k1 = #k.rfind(|&#f|~ $B).unwrap_or($F); #k1 * #k.next_back().unwrap_or(0.5) - #k.next().unwrap_or(0.5) })",
        ),
        (
            Float,
            "({ let mut #k = $I.peekable(); let #k1 = #k.next_if(|&#f|~ $B).unwrap_or($F); #k1 * #k.next().unwrap_or(0.5) })",
        ),
        (
            Float,
            "({ let mut #k = $I; let #k1 = #k.try_fold(0.5f64, |#k2, #f|~ $B.then_some(0.5 * #k2 + #f)); #k1.unwrap_or(0.5) + #k.next().unwrap_or($F) })",
        ),
        (Statement, "{ let mut #k = $I; for _ in 0..7 { «@!f ¦+=¦ #k.next().unwrap_or($K) * @f.cos()»; } }"),
        (
            Statement,
            "{ let mut #k = $I.take_while(|&#f|~ $B); for #u in 0..7usize {~ «@!f ¦+=¦ #k.next().unwrap_or(0.5) * $F»; } }",
        ),
        (
            Statement,
            "{ let mut #k = $I.map_while(|#f|~ $B.then_some(#f)); for #u in 0..7usize {~ «@!f ¦+=¦ #k.next().unwrap_or(0.5) * $F»; } }",
        ),
        (
            Statement,
            "{ let mut #k = $I.map_while(|#f|~ $B.then_some(#f)).fuse(); for #u in 0..7usize {~ «@!f ¦+=¦ #k.next().unwrap_or(0.5) * $F»; } }",
        ),
        (
            Statement,
            "{ let mut #k = $I.map_while(|#f|~ $B.then_some(#f)).chain($I); for #u in 0..7usize {~ «@!f ¦+=¦ #k.next().unwrap_or(0.5) * $F»; } }",
        ),
        (
            Statement,
            "{ let mut #k = $I; for #f in #k.by_ref() {~ $X if $B { break; } } «@!f ¦+=¦ #k.next().unwrap_or($F)»; }",
        ),
        (
            Statement,
            "{ let mut #k = $I; for (#r, #f) in $S.iter().zip(#k.by_ref()) {~ $X } «@!f ¦+=¦ #k.sum::<f64>()»; }",
        ),
        (
            Statement,
            "for (#r, #f1) in $S.iter().zip($S.iter().map(|&#k| { trace::note($N, 0); #k * $F })) {~ «@!f ¦+=¦ *#r * #f1 * $F»; }",
        ),
        (
            Statement,
            "for (#f1, #r) in $S.iter().copied().filter(|&#k| trace::test($N, #k > -0.5)).zip($S.iter()) {~ $X }",
        ),
        (
            Statement,
            "{ let mut #k = $F; for (#f1, #r) in std::iter::repeat_with(|| { #k = #k.cos(); #k }).zip($S.iter()) {~ «@!f ¦+=¦ #f1 * *#r»; } «@f ¦+=¦ #k»; }",
        ),
    ],
};
