//! Iterator sources, adaptors and consumers.

use std::iter;

use crate::weigh;

programs! { x;
    zip_enumerate_rev { x.iter().zip(x.iter().rev()).enumerate().rev().map(|(i, (a, b))| a * b.sin() * i as f64).sum() }
    skip_take_step_by {
        x.iter().skip(1).step_by(2).take(2).product::<f64>() + x.iter().step_by(4).rev().skip(1).sum::<f64>()
    }
    windows { x.windows(3).map(|w| w[0] * w[1] - w[2].sin()).sum() }
    chunks { x.chunks(4).map(weigh).product::<f64>() + x.chunks_exact(4).map(|c| c[3] * c[0]).sum::<f64>() }
    rchunks { x.rchunks(4).map(|c| weigh(c)).product::<f64>() + x.rchunks_exact(4).map(|c| c[3] * c[0]).sum::<f64>() }
    chunks_mut {
        let mut v = x.to_vec();
        for c in v.chunks_mut(4) { c[0] *= c[1]; }
        for c in v.chunks_exact_mut(4) { c.reverse(); }
        for c in v.rchunks_mut(4) { c[1] *= c[0]; }
        v.rchunks_exact_mut(5).for_each(|c| c.swap(0, 1));
        weigh(&v)
    }
    iter_mut {
        let mut v = vec![1.0; 6];
        v.iter_mut().zip(x).for_each(|(v, x)| *v *= x);
        for e in &mut v {
            *e *= *e;
        }
        weigh(&v)
    }
    chain { weigh(&x[3..].iter().chain(&x[..2]).copied().chain(iter::once(x[2] * x[0])).collect::<Vec<_>>()) }
    cycle { x.iter().zip(x[..4].iter().cycle().skip(1)).map(|(a, b)| a * b).sum() }
    filter { x.iter().filter(|e| **e > 0.0).enumerate().skip(1).take(2).map(|(i, e)| e.ln() * i as f64).sum() }
    filter_then_rev { x.iter().filter(|e| **e > 0.0).rev().fold(0.0, |a, e| a * e + 1.0) }
    filter_then_zip { x.iter().cloned().filter(|e| *e > 0.0).zip(x).step_by(2).map(|(a, b)| a * b).sum() }
    filter_map { x.iter().filter_map(|&e| (e > 0.0).then(|| e.sqrt())).sum() }
    while_adaptors {
        let head: f64 = x.iter().take_while(|e| **e > -1.0).product();
        let tail: f64 = x.iter().skip_while(|e| **e > 0.0).sum();
        head * tail + x.iter().map_while(|&e| (e < 1.5).then_some(e * e)).sum::<f64>()
    }
    scan { weigh(&x.iter().scan(1.0, |p, e| { *p *= e; Some(*p) }).collect::<Vec<f64>>()) }
    flat_map { x.iter().flat_map(|a| x[..2].iter().map(move |b| a * b)).map(f64::sin).sum() }
    flat_map_of_arrays { weigh(&x.iter().flat_map(|&e| [e, e * e]).collect::<Vec<_>>()) }
    flatten { let rows = vec![x[..2].to_vec(), x[2..].to_vec()]; rows.iter().flatten().fold(0.0, |a, e| a * e + 1.0) }
    flatten_options { [Some(x[0]), None, Some(x[1])].into_iter().flatten().product() }
    inspect_and_fuse {
        let mut seen = 0.0;
        let sum: f64 = x.iter().fuse().inspect(|e| seen += **e * **e).sum();
        sum * seen
    }
    held_in_a_variable {
        let mut it = x.iter();
        let (a, z) = (it.next().unwrap(), it.next_back().unwrap());
        let n = it.len();
        a * z * it.sum::<f64>() / n as f64
    }
    cloned_iterator { let it = x.iter().map(|e| e * e); it.clone().sum::<f64>() * it.product::<f64>() }
    by_ref { let mut it = x.iter(); let head: f64 = it.by_ref().take(2).product(); head * it.sum::<f64>() }
    by_ref_take_while {
        let mut it = x.iter();
        let head: f64 = it.by_ref().take_while(|e| **e > 0.0).product();
        head + it.map(|e| e * e).sum::<f64>()
    }
    resumed_after_break { let mut it = x.iter(); for e in &mut it { if *e < 0.0 { break; } } it.product() }
    peekable {
        let mut it = x.iter().peekable();
        let mut s = 0.0;
        while let Some(a) = it.next() {
            if let Some(b) = it.peek() {
                s += a * **b;
            }
        }
        s
    }
    nth_twice { let mut it = x.iter(); let a = it.nth(1).unwrap(); a * it.nth(2).unwrap() * it.last().unwrap() }
    folds {
        x.iter().fold(1.0, |a, e| a * e + 0.5)
            + x.iter().rfold(1.0, |a, e| a * e + 0.5) * x.iter().copied().reduce(|a, b| a.sin() + b).unwrap()
    }
    fold_of_a_pair { let (s, q) = x.iter().fold((0.0, 0.0), |(s, q), e| (s + e, q + e * e)); q - s * s }
    fold_into_a_vec { weigh(&x.iter().fold(Vec::new(), |mut v, e| { v.push(e * e); v })) }
    try_fold { x.iter().try_fold(1.0, |a, e| if *e > -1.5 { Some(a * e) } else { None }).unwrap_or(x[0]) }
    extremes { x.iter().copied().fold(f64::NEG_INFINITY, f64::max) * x.iter().cloned().reduce(f64::min).unwrap() }
    extremes_by {
        x.iter().max_by(|a, b| a.total_cmp(b)).unwrap()
            * x.iter().copied().min_by(|a, b| a.partial_cmp(b).unwrap()).unwrap()
    }
    extremes_by_key {
        x.iter().max_by_key(|e| (**e * 2.0) as i32).unwrap() * x.iter().min_by_key(|e| **e as i32).unwrap()
    }
    extreme_indices {
        x[x.iter().map(|e| e.abs() as usize).max().unwrap()] * x[x.iter().map(|e| (e + 3.0) as usize).min().unwrap()]
    }
    argmax { let (i, m) = x.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).unwrap(); m * x[(i + 1) % 6] }
    searches {
        x.iter().find(|e| **e < 0.0).unwrap_or(&1.0) * x.iter().find_map(|e| (*e > 1.0).then(|| e.ln())).unwrap_or(2.0)
    }
    positions { x[x.iter().position(|e| *e < 0.0).unwrap_or(0)] * x[x.iter().rposition(|e| *e > 0.0).unwrap_or(0)] }
    predicates {
        let n = x.iter().filter(|e| **e > 0.0).count();
        if x.iter().any(|e| *e > 1.8) || x.iter().all(|e| *e > -1.5) { x[0] * n as f64 } else { x[1] }
    }
    unzip { let (a, b): (Vec<f64>, Vec<f64>) = x.iter().map(|e| (e * e, e.exp())).unzip(); weigh(&a) * weigh(&b) }
    partition { let (a, b): (Vec<f64>, Vec<f64>) = x.iter().partition(|e| **e > 0.0); weigh(&a) * weigh(&b) }
    collect_options {
        let v: Option<Vec<f64>> = x.iter().map(|e| (*e > -1.5).then_some(e * e)).collect();
        v.map_or(x[0], |v| weigh(&v))
    }
    collect_rows {
        let m: Vec<Vec<f64>> = (0..2).map(|i| (0..3).map(|j| x[i] * x[j + 2]).collect()).collect();
        m.iter().map(|r| weigh(r)).product()
    }
    collect_references {
        let picked: Vec<&f64> = x.iter().filter(|e| **e > 0.0).collect();
        picked.iter().map(|e| **e * **e).sum()
    }
    collect_slices { let rows: Vec<&[f64]> = x.chunks(2).collect(); rows[0][1] * rows[2][0] }
    repeaters {
        iter::repeat(x[0]).take(2).chain(iter::repeat_n(x[1], 3)).product::<f64>()
            + iter::repeat_with(|| x[2] * x[3]).take(2).sum::<f64>()
    }
    successors { iter::successors(Some(x[0]), |p| Some(p.cos() * x[1])).take(4).sum() }
    from_fn { let (mut p, mut n) = (1.0, 0); iter::from_fn(|| { p *= x[n]; n += 1; (n < 5).then_some(p) }).sum() }
    free_zip { iter::zip(x, &x[1..]).map(|(a, b)| a * b).sum() }
    signed_ranges { (-2..=2i32).rev().step_by(2).map(|k| x[(k + 2) as usize].powi(k)).sum() }
    constant_source { "1 4 2".split(' ').map(|s| x[s.parse::<usize>().unwrap()]).product() }
    owned_items {
        let v: Vec<f64> = x.to_vec().into_iter().rev().map(|e| e * x[0]).collect();
        let mut s = 0.0;
        for e in v {
            s = s * e + 1.0;
        }
        s
    }
    skipped_items_still_run {
        let mut t = 1.0;
        let s: f64 = x
            .iter()
            .map(|e| {
                t *= e;
                t
            })
            .skip(2)
            .step_by(2)
            .sum();
        s + t
    }
    zip_pulls_one_extra {
        let mut t = 1.0;
        let s: f64 = x
            .iter()
            .map(|e| {
                t *= e;
                t
            })
            .filter(|e| *e < 99.0)
            .zip(0..2)
            .map(|(e, _)| e)
            .sum();
        s + t
    }
    stateful_map_reversed { let mut t = 1.0; x.iter().map(|e| { t = t * e + 1.0; t }).rev().take(4).sum() }
    clone_after_next {
        let mut it = x.iter();
        it.next();
        let copy = it.clone();
        it.next();
        copy.sum::<f64>() * it.sum::<f64>()
    }
}

programs! { x;
    sum_of_options {
        let root = |v: f64| if v > -1.5 { Some((v + 2.0).sqrt()) } else { None };
        let product: Result<f64, ()> = x.iter().map(|v| root(*v).ok_or(())).product();
        x.iter().map(|v| root(*v)).sum::<Option<f64>>().unwrap_or(x[0]) + product.unwrap_or(x[1])
    }
    peek_after_map {
        let mut calls = 0.0;
        let mut items = x.iter().map(|v| { calls += 1.0; v * calls }).peekable();
        let mut s = 0.0;
        while let Some(v) = items.next() { s += v * items.peek().copied().unwrap_or(2.0); }
        s
    }
    peek_after_filter {
        let mut items = x.iter().filter(|v| **v > 0.0).peekable();
        let first = **items.peek().unwrap();
        let small = items.next_if(|v| **v < 1.0).map_or(1.0, |v| v.sin());
        first * small * items.sum::<f64>()
    }
    remainders {
        let mut chunks = x.chunks_exact(4);
        let first = chunks.next().unwrap();
        let mut v = x.to_vec();
        v.rchunks_exact_mut(4).into_remainder()[1] *= x[5];
        weigh(chunks.remainder()) * first[0] + weigh(&v)
    }
    stepped_flatten {
        let rows = [x[..2].to_vec(), Vec::new(), x[2..].to_vec()];
        let mut items = rows.iter().flatten();
        let first = items.next().unwrap();
        first * items.fold(0.0, |s, v| 0.5 * s + v)
    }
    zipped_with_flat_map {
        x.iter().zip(x.chunks(2).flat_map(|c| [c[1], c[0] * c[1]])).map(|(a, b)| a * b).sum()
    }
    chunks_as_arrays {
        let (head, rest) = x.split_first_chunk::<2>().unwrap();
        let [a, b, c] = *x.last_chunk::<3>().unwrap();
        let (start, end) = rest.split_last_chunk::<1>().unwrap();
        let missing = x.first_chunk::<7>().map_or(2.0, |chunk| chunk[0]);
        weigh(head) * a + b * c * missing + weigh(start) * end[0]
    }
    from_the_back {
        let mut items = x.iter().filter(|v| **v > -1.0);
        let (last, third) = (items.next_back().unwrap(), items.nth_back(1).unwrap());
        last * third.sin() + items.sum::<f64>() * x.iter().rfind(|v| **v > 0.0).unwrap()
    }
    clone_after_filter {
        let positive = x.iter().filter(|v| **v > 0.0);
        positive.clone().product::<f64>() / positive.sum::<f64>()
    }
    try_for_each {
        let mut s = x[5];
        x.iter().try_for_each(|v| { s *= v; (*v > 0.0).then_some(()) }).map_or(s, |()| s * s)
    }
    boxed_slice { let squares: Box<[f64]> = x.iter().map(|v| v * v).collect(); squares[0] * squares[1] }
    as_flattened { weigh([[x[0], x[1]], [x[2], x[0] * x[3]]].as_flattened()) }
    rest_by_value {
        let [first, middle @ .., last] = [x[0], x[1], x[2], x[3]];
        let pair: [f64; 2] = middle;
        first * weigh(&pair) + last
    }
}
