//! `Option`, `Result` and `bool` methods.

use autodiff_core::{Differentiable, differentiable};

#[differentiable(reverse)]
fn root(x: f64) -> Option<f64> {
    (x > 0.0).then(|| x.sqrt())
}

#[differentiable(reverse)]
fn logarithm(x: f64) -> Result<f64, String> {
    if x > 0.0 { Ok(x.ln()) } else { Err(format!("{x} is negative")) }
}

#[differentiable(reverse)]
fn both(a: f64, b: f64) -> Result<f64, String> {
    Ok(logarithm(a)? * root(b).ok_or("no root")?)
}

programs! { x;
    queries {
        let (o, r) = (root(x[0]), logarithm(x[1]));
        let a = if o.is_some() && r.is_err() || o.is_none() && r.is_ok() { x[2] } else { x[3] };
        if o.is_some_and(|v| v > 1.0) || r.is_ok_and(|v| v > 0.0) || root(x[4]).is_none_or(|v| v < 1.0) {
            a * a
        } else {
            a
        }
    }
    unwraps {
        root(x[0].abs()).unwrap() * root(x[1].abs()).expect("positive")
            + root(x[2]).unwrap_or(x[3]) * root(x[4]).unwrap_or_default()
    }
    fallbacks {
        root(x[0]).unwrap_or_else(|| x[1] * x[2]) * logarithm(x[3]).unwrap_or_else(|e| e.len().min(1) as f64 * x[4])
    }
    maps { root(x[0]).map(|v| v * x[1]).map_or(x[2], f64::sin) * root(x[3]).map_or_else(|| x[4], |v| v * x[5]) }
    result_maps { logarithm(x[0]).map(|v| v * x[1]).map_err(|e| e.len()).ok().unwrap_or(x[2]) }
    and_or {
        root(x[0]).and_then(|v| root(v - x[1])).or(root(x[2])).or_else(|| root(x[3]).and(Some(x[4]))).unwrap_or(x[5])
    }
    result_and_then { logarithm(x[0]).and_then(|v| logarithm(v + 2.0)).unwrap_or(x[1]) }
    filter_zip_flatten { root(x[0]).filter(|v| *v > 0.8).zip(Some(root(x[2])).flatten()).map_or(x[1], |(a, b)| a * b) }
    to_result { root(x[0]).ok_or(1).unwrap_or(x[1]) * root(x[2]).ok_or_else(|| 2).unwrap_or(x[3]) }
    references {
        let mut o = root(x[0]);
        if let Some(v) = o.as_mut() {
            *v *= x[1];
        }
        o.as_ref().copied().unwrap_or(x[2]) * x.get(3).cloned().unwrap()
    }
    take_and_replace {
        let mut o = root(x[0]);
        let a = o.replace(x[1]).unwrap_or(x[2]);
        let b = o.take().unwrap();
        a * b + o.unwrap_or(x[3])
    }
    inserts {
        let (mut a, mut b) = (root(x[0]), root(x[1]));
        *a.get_or_insert(x[2]) *= x[3];
        let c = *b.get_or_insert_with(|| x[4]);
        *b.insert(c * x[5]) += 1.0;
        a.unwrap() * b.unwrap()
    }
    previous_item {
        let mut previous = None;
        let mut s = 0.0;
        for &e in x {
            if let Some(p) = previous {
                s += p * e;
            }
            previous = Some(e);
        }
        s
    }
    best_so_far {
        let mut best: Option<(usize, f64)> = None;
        for (i, &e) in x.iter().enumerate() { match best { Some((_, b)) if b >= e => {} _ => best = Some((i, e)) } }
        best.map(|(i, e)| e * e * (i + 1) as f64).unwrap()
    }
    question_mark { match both(x[0], x[2]) { Ok(v) => v, Err(_) => x[1] } }
    pair_of_options {
        match (root(x[0]), root(x[1])) {
            (Some(a), Some(b)) => a * b,
            (Some(a), None) | (None, Some(a)) => a,
            (None, None) => x[2],
        }
    }
    xor { root(x[0]).xor(root(x[1])).unwrap_or(x[2]) }
    as_deref {
        let mut o = Some(x.to_vec());
        if let Some(v) = o.as_deref_mut() {
            v[0] *= v[1];
        }
        o.as_deref().map_or(0.0, |v| v[0] * v[2])
    }
    take_if_and_unzip {
        let mut o = Some(x[0]);
        let (a, b) = o.take_if(|v| *v > 0.0).zip(Some(x[1])).unzip();
        a.unwrap_or(x[2]) * b.unwrap_or(x[3]) + o.unwrap_or(0.0)
    }
    result_or_else { logarithm(x[0]).or_else(|_| logarithm(-x[0])).unwrap() }
}

#[test]
fn patterns_inside_an_error() {
    #[differentiable(reverse)]
    fn scaled(x: f64, by: Result<f64, (u8, u8)>) -> f64 {
        match by {
            Ok(by) => by * x,
            Err((2, n)) => f64::from(n) * x,
            Err((3 | 4, _)) => -x,
            Err(_) => x * x,
        }
    }
    let slopes = [Ok(7.0), Err((2, 9)), Err((4, 0)), Err((5, 0))].map(|by| scaled::grad(3.0, by).0);
    assert_eq!(slopes, [7.0, 9.0, -1.0, 6.0]);
}

#[derive(Differentiable)]
struct Extras {
    gain: Option<f64>,
    bias: Option<Vec<f64>>,
    spares: Vec<Option<f64>>,
    fit: Result<f64, u8>,
    misfit: Result<f64, u8>,
}

#[differentiable(hessian)]
fn if_positive(x: f64) -> Option<f64> {
    if x > 0.0 { Some(x * x) } else { None }
}

#[differentiable(hessian)]
fn extras(x: &[f64]) -> Extras {
    Extras {
        gain: if_positive(x[0].abs()),
        bias: Some(x[2..].to_vec()),
        spares: vec![if_positive(x[3]), None, if_positive(-x[3])],
        fit: Ok(x[4] * x[5]),
        misfit: Err(1),
    }
}

curved! { x;
    iterating_what_a_call_returns {
        let mut product = x[0];
        if_positive(x[1]).into_iter().for_each(|v| product *= v);
        for v in if_positive(-x[1]).iter() {
            product += v.sin();
        }
        product * x.iter().copied().chain(if_positive(x[2].abs())).map(f64::cos).sum::<f64>()
    }
    iterating_optional_fields {
        let extras = extras(x);
        let mut sum = extras.gain.iter().chain(&extras.fit).chain(&extras.misfit).map(|v| v.sin()).sum::<f64>();
        for v in extras.gain.iter().rev() {
            sum += v * x[1];
        }
        sum * extras.bias.iter().flatten().fold(1.0, |state, v| (state * v).cos())
    }
    an_optional_vec_inside_another_loop {
        let extras = extras(x);
        x.iter().map(|a| extras.bias.iter().flatten().map(|b| (a * b).sin()).sum::<f64>()).sum()
    }
    an_optional_field_that_the_loop_replaces {
        let (mut extras, mut sum) = (extras(x), 0.0);
        for a in x {
            let mut gains = extras.gain.iter();
            sum += a * gains.next().map_or(1.0, |gain| gain.cos());
            extras.gain = if_positive(sum);
        }
        sum
    }
    references_to_optional_fields {
        let extras = extras(x);
        [&extras.gain, &extras.spares[0]].into_iter().flatten().map(|v| (v * x[1]).sin()).sum()
    }
    flattening_a_field_of_options { extras(x).spares.iter().flatten().map(|v| (v * x[0]).sin()).sum() }
    writing_through_an_optional_field {
        let mut extras = extras(x);
        extras.gain.iter_mut().for_each(|gain| *gain *= *gain * x[1]);
        for row in extras.bias.iter_mut() {
            row[0] *= row[1];
        }
        extras.gain.unwrap_or(x[2]) * extras.bias.map_or(x[3], |row| row[0])
    }
}
