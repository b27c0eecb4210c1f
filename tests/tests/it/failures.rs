//! Errors that are not `Clone`, and the macros and methods of `anyhow`.

use anyhow::{Context, anyhow, bail, ensure};
use autodiff_core::differentiable;
use autodiff_tests::trace::{of, seen};

#[derive(Debug)]
struct Negative(Box<str>);

type Checked<T> = Result<T, Negative>;

#[differentiable(hessian)]
fn root(v: f64) -> Result<f64, Negative> {
    if v < 0.0 { Err(Negative("below zero".into())) } else { Ok((v + 1.0).sqrt()) }
}

#[differentiable(hessian)]
fn roots(v: &[f64]) -> Result<Vec<f64>, Negative> {
    v.iter().map(|v| root(*v)).collect()
}

curved! { x;
    collected { roots(&x[..2]).map_or(x[2].sin(), |all| all[0] * all[1]) * roots(x).map_or(x[0], |all| all[5]) }
    summed { x[..2].iter().map(|v| root(*v)).sum::<Result<f64, Negative>>().unwrap_or(x[0]).sin() }
    mapped { root(x[0]).map(|v| v * x[1]).unwrap_or(x[2]).sin() + match root(x[3]).map(f64::exp) { Ok(v) => v, Err(_) => x[3].cos() } }
    chained { root(x[0]).and_then(|v| root(v * x[1])).or_else(|_| root(x[2] * x[2])).map_err(|error| error.0).unwrap().sin() }
    kept_and_borrowed {
        let all: Vec<_> = x.iter().map(|v| root(*v)).collect();
        all.iter().map(|each| match each { Ok(v) => v * v * v, Err(_) => x[0].sin() }).sum()
    }
    kept_and_consumed {
        let (all, mut total): (Vec<_>, _) = (x.iter().map(|v| root(*v)).collect(), x[0]);
        for each in all { if let Ok(v) = each { total = (total * v).sin(); } }
        total * total
    }
    kept_and_flattened { let all: Vec<Checked<f64>> = x.iter().map(|v| root(*v)).collect(); all.into_iter().rev().flatten().fold(x[0], |acc, v| (acc * v).sin()) }
    kept_and_filtered { let all: Vec<_> = x.iter().map(|v| root(*v)).collect(); all.into_iter().filter_map(Result::ok).product::<f64>() + x[0] * x[0] }
    kept_and_collected { let all: Vec<_> = x[..2].iter().map(|v| root(*v)).collect(); all.into_iter().collect::<Result<Vec<_>, _>>().map_or(x[0].sin(), |v| v[0] * v[1]) }
    mapped_and_kept { let doubled = root(x[0]).map(|v| v * x[1]); doubled.unwrap_or(x[2]).sin() }
    assigned_again {
        let (mut last, mut total) = (root(x[0]), x[1]);
        for v in x {
            if let Ok(value) = &last { total = (total * value).sin(); }
            last = root(v * total);
        }
        total * last.unwrap_or(2.0)
    }
    retried { let (mut found, mut k) = (root(x[0]), 0.0); while found.is_err() { k += 1.0; found = root(x[0] + k); } found.unwrap().sin() }
    matched_in_pairs { match (root(x[0]), root(x[1])) { (Ok(a), Ok(b)) => a * b, (Ok(a), Err(_)) | (Err(_), Ok(a)) => a.sin(), _ => x[2] * x[2] } }
    pushed_and_popped {
        let (mut all, mut total) = (Vec::new(), x[2]);
        for v in x { all.push(root(*v)); }
        while let Some(each) = all.pop() { if let Ok(v) = each { total = (total * v).sin(); } }
        total * total
    }
    errors_are_kept {
        let (mut errors, mut total) = (Vec::new(), x[0]);
        for v in x { match root(*v) { Ok(v) => total = (total * v).sin(), Err(error) => errors.push(error) } }
        total * total * (1 + errors.len()) as f64
    }
    folded { x[..2].iter().fold(Ok(x[2]), |acc: Checked<f64>, v| acc.and_then(|a| root(a * v))).unwrap_or(x[1]).sin() }
    found { x.iter().map(|v| root(*v)).find(|each| each.is_ok()).map_or(x[0], |each| each.unwrap()).sin() }
}

#[differentiable(reverse, forward)]
fn ratio(a: f64, b: f64) -> anyhow::Result<f64> {
    ensure!(a * seen(1.0) > -0.5, "{a:.2} is too small, {}", seen(2.0));
    if b > 0.5 {
        bail!("{:.2} is too large", b * seen(3.0));
    }
    let b = b * 2.0;
    ensure!(b > a - 1.0);
    Ok(a / (2.0 + b * b))
}

#[differentiable(reverse, forward)]
fn total(x: &[f64], digits: &str) -> anyhow::Result<f64> {
    let first = *x.first().context("no numbers")?;
    let count: usize = digits.parse().with_context(|| format!("beside {first}"))?;
    let positive = x.iter().copied().find(|v| *v > 0.0).ok_or_else(|| anyhow!("none after {first:.1}"))?;
    let terms = x.windows(2).take(count).map(|pair| {
        ensure!(pair[0] != pair[1], "a tie");
        ratio(pair[0], pair[1]).with_context(|| format!("at {:.2}", pair[0] * seen(4.0)))
    });
    Ok(terms.collect::<anyhow::Result<Vec<f64>>>()?.iter().sum::<f64>() * positive)
}

fn note(error: anyhow::Error) {
    seen(format!("{error:#}").bytes().map(f64::from).sum());
}

traced! { x, of(6);
    checks_run_once_and_give_the_same_messages {
        let mut sum = x[0];
        for i in 0..5 {
            match ratio(x[i], x[i + 1]) { Ok(v) => sum += v.sin(), Err(error) => note(error) }
        }
        sum
    }
    contexts_are_added_to_failures {
        let mut sum = x[0];
        for (start, digits) in [(0, "1"), (1, "2"), (2, "1"), (3, "one"), (4, "1"), (6, "1")] {
            match total(&x[start..], digits) { Ok(v) => sum += v.sin(), Err(error) => note(error) }
        }
        sum
    }
}

mod namesakes {
    use super::{of, seen};

    macro_rules! ensure {
        ($holds:expr) => {
            assert!($holds)
        };
    }

    traced! { x, of(2);
        an_ensure_that_panics { let n = 2.0; ensure!(seen(n) > 0.0); ensure!(x[0].is_finite()); x[0] * x[1] }
    }
}

curved! { x;
    a_sum_of_results_is_computed_again {
        #[checkpoint(recompute)]
        let Ok(sum) = (0..9).map(|i| x.get(i % 4).copied().ok_or(i)).sum::<Result<f64, usize>>() else { return x[0] };
        sum.sin()
    }
}
