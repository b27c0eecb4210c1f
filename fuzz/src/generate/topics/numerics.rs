//! Code that sits on a kink or a threshold, and code that mixes float widths.

use super::Topic;
use crate::generate::functions::helper;
use crate::program::Sort::{Bool, Float, Index, Statement};

/// Every infinite slope here meets an exactly zero factor, so the answer does not depend on the order of the products.
/// Ties are made of inputs, because a computed value may be computed again with other rounding.
pub const KINKS: Topic = Topic {
    name: "kinks",
    state: "",
    helpers: &[helper(
        "fn NAME(#k1: f64, #k2: f64) -> f64 { ((#k1 - #k2) * (#k1 - #k2)).sqrt() }",
        "",
        &[(Float, "NAME(@f, @f)"), (Statement, "for &#f in @q.iter() {~ «@!f ¦+=¦ NAME(#f, @q[0])»; }")],
    )],
    templates: &[
        (Float, "(@x[1] - detach(@x[1])).abs()"),
        (Float, "(-(@x[2] - detach(@x[2]))).abs()"),
        (Float, "(detach(@x[3]).max(@x[3]) - 2.0 * detach(@x[3]).min(@x[3]))"),
        (Float, "(@x[4].max(detach(@x[4])) - 2.0 * @x[4].min(detach(@x[4])))"),
        (Float, "(0.5f64.max($F) + f64::min(0.0, $F))"),
        (Float, "({ let #k = $F; #k.max(0.0) + (-#k.abs()).exp().ln_1p() })"),
        (Float, "({ let #k = $F; #k.signum() * (1.0 - (-#k.abs()).exp()) })"),
        (Float, "$F.copysign($F)"),
        (Float, "({ let #k = $F.max(0.0); #k * #k.sqrt() })"),
        (Float, "({ let #k = @x[0] - detach(@x[0]); (#k * #k).sqrt() })"),
        (Float, "(1.0 / (1.0 + (900.0 + $F.sin()).exp()))"),
        (Statement, "for &#f in @q.iter() {~ «@!f ¦+=¦ #f.abs() + #f.max(0.0) * 2.0 + 0.5f64.min(#f) * $F»; }"),
        (Statement, "for #k in 1..@q.len() { «@!f ¦+=¦ @q[#k].max(@q[#k - 1]) * 2.0 + @q[#k].min(@q[#k - 1])»; }"),
        (Statement, "for &#f in @q.iter() {~ let #k = #f - @q[0]; «@!f ¦+=¦ (#k * #k).sqrt()»; }"),
    ],
};

/// Each threshold is the very value that is compared with it, as plain code computes it.
pub const THRESHOLDS: Topic = Topic {
    name: "thresholds",
    state: "",
    helpers: &[
        helper(
            "fn NAME(#k: &[f64]) -> f64 { let mut #k1 = -0.0; for &#k2 in #k { #k1 += #k2; } #k1 }",
            "",
            &[(Float, "({ let #k = NAME(&@q[..]); if #k == plain_total(&@q[..]) { #k.sin() } else { #k + 1.0 } })")],
        ),
        helper(
            "#[differentiable(MODES$Q, wrt(#f1))] fn NAME(#f1: f64, #f2: f64) -> f64 {§ if #f1 == #f2 { #f1 * $F.sin() } else { #f1 + 1.0 } }",
            "$F",
            &[(Float, "NAME(@q.iter().sum::<f64>(), detach(plain_total(&@q[..])))")],
        ),
    ],
    templates: &[
        (
            Float,
            "({ let #k = @q.iter().sum::<f64>(); if #k >= detach(@q.iter().sum::<f64>()) { #k.sin() * $F } else { $F } })",
        ),
        (Float, "({ let #k = @q.iter().sum::<f64>(); if #k > plain_total(&@q[..]) { $F } else { #k.sin() * $F } })"),
        (
            Float,
            "({ let #k = @q.iter().map(|#k1| #k1.sin().exp()).sum::<f64>(); if #k == detach(@q.iter().map(|#k1| #k1.sin().exp()).sum::<f64>()) { #k.ln() } else { $F } })",
        ),
        (Float, "({ let #k = @q.iter().sum::<f64>(); assert!(#k == plain_total(&@q[..])); #k.sin() })"),
        (Float, "({ let #k = @q.iter().sum::<f64>(); [#k.sin(), #k + 1.0][usize::from(#k != plain_total(&@q[..]))] })"),
        (Bool, "(@q.iter().sum::<f64>() == plain_total(&@q[..]))"),
        (Index, "(($F.sin().abs() * 4.0) as usize)"),
        (
            Statement,
            "{ let mut #k = 0.0f64; for #k1 in 0..@q.len() { «#k ¦+=¦ @q[#k1] * @q[#k1]»; } if #k == detach(@q.iter().map(|#k2| #k2 * #k2).sum::<f64>()) { «@!f ¦+=¦ #k.sin()»; $X } }",
        ),
        (
            Statement,
            "{ let #k = detach(@q.iter().map(|#k1| #k1.sin().exp()).collect::<Vec<f64>>()); for #k2 in 0..@q.len() { let #f = @q[#k2].sin().exp();~ if #f == #k[#k2] { «@!f ¦+=¦ #f * $F»; } } }",
        ),
        (
            Statement,
            "{ let #k = detach(@q[@q.len() / 2].tanh().exp()); for &#k1 in @q.iter() { let #f = #k1.tanh().exp();~ if #f >= #k { «@!f ¦+=¦ #f»; } } }",
        ),
    ],
};

/// `f32` is the other width: where a whole program is in `f32`, the two names trade places.
pub const WIDTHS: Topic = Topic {
    name: "widths",
    state: "",
    helpers: &[
        helper(
            "fn NAME(#k: f32, #f: f64) -> f32 {§ (#k * 0.35f32).sin() * ($F as f32) }",
            "($F as f32)",
            &[(Float, "(NAME(($F as f32), $F) as f64)")],
        ),
        helper(
            "fn NAME<T: Float + std::ops::AddAssign + std::iter::Sum + std::iter::Product>(#f1: T, #f2: T) -> T {§ #f1 * $F }",
            "$F",
            &[(Float, "(NAME($F, $F) + (NAME(($F as f32), ($F as f32)) as f64))")],
        ),
    ],
    templates: &[
        (Float, "(($F as f32) as f64)"),
        (Float, "((($F as f32).tanh() * ($F as f32) + 0.15f32) as f64)"),
        (Float, "($S.iter().map(|&#k| (#k as f32).sin()).sum::<f32>() as f64)"),
        (Bool, "(($F as f32) < 0.35f32)"),
        (Statement, "{ let #k = ($F as f32); for &#f in @q.iter() {~ «@!f ¦+=¦ (#k as f64) * #f»; } }"),
        (
            Statement,
            "{ let mut #k = 0.0f32; for &#f in @q.iter() {~ «#k ¦+=¦ ((#f * $F) as f32)»; } @=f = (#k as f64); }",
        ),
        (
            Statement,
            "{ let #k: Vec<f32> = @=q.iter().map(|&#k1| (#k1 as f32).cos()).collect(); for #k2 in 0..#k.len() { @q[#k2] = (#k[#k2] as f64) * $F; } }",
        ),
    ],
};
