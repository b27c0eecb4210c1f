//! The items that an adaptor asks for and throws away.

#![allow(clippy::infinite_iter, reason = "`std` panics there, and so must a derivative")]

use std::iter;

use autodiff_core::detach;

use autodiff_tests::trace::{Guard, check_panic, check_refusal, of, seen};

fn sliced() -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator {
    [1.0, 2.0, 3.0, 4.0].iter().map(|c| c * seen(*c))
}

fn filtered() -> impl Iterator<Item = f64> {
    sliced().filter(|c| *c > 0.0)
}

traced! { x, of(6);
    take_reversed { x.iter().map(|v| v * seen(detach(*v))).take(3).rev().fold(0.0, |s, v| 0.5 * s + v) }
    skip_and_step_by_reversed {
        x.iter().map(|v| v * seen(detach(*v))).skip(1).step_by(3).enumerate().rev().fold(0.0, |s, (i, v)| 0.5 * s + v * i as f64)
    }
    empty_take_from_the_back { x.iter().map(|v| v * seen(detach(*v))).take(0).nth_back(1).unwrap_or(x[0]) }
    empty_take_under_nth {
        let items = x.iter().map(|v| v * seen(detach(*v)));
        let mut s = items.clone().take(0).nth_back(0).unwrap_or(x[0]) * seen(7.0);
        s += items.clone().take(x.len() - 6).enumerate().rev().nth(1).map_or(x[1], |(_, v)| v) * seen(8.0);
        s += items.clone().take(0).next_back().unwrap_or(x[2]) * seen(9.0);
        let mut spent = items.take(1);
        s * spent.next().unwrap() + spent.nth_back(0).unwrap_or(x[3]) * seen(6.0)
    }
    empty_take_under_an_adaptor {
        let items = x.iter().map(|v| v * seen(detach(*v)));
        let mut s = x[0] + items.clone().take(0).step_by(2).rev().sum::<f64>();
        for v in items.take(0).rev().skip(1) { s += v; }
        s * seen(9.0) + x.iter().map(|v| v * v).take(x.len() - 6).take(2).rev().sum::<f64>()
    }
    nested_takes_reversed {
        let mut s = 0.0;
        for v in x.iter().map(|v| v * seen(detach(*v))).take(x.len() - 2).take(9).rev().step_by(2) { s = 0.5 * s + v; }
        s
    }
    step_by_over_a_fused_iterator {
        let positive = x.iter().map_while(|v| (seen(detach(*v)) * v > 0.0).then_some(v * v));
        positive.clone().fuse().step_by(2).nth(1).unwrap_or(x[0]) + positive.skip(2).step_by(2).sum::<f64>()
    }
    open_ranges_that_stop_in_time {
        let mut s: f64 = (249u8..).zip(x).map(|(k, v)| f64::from(k) * v).sum();
        for (v, k) in x[1..].iter().zip(250u8..) { s += v * v * f64::from(k); }
        for k in 250u8.. { if k == 254 { break; } s *= x[0].cos(); }
        s + (1..).step_by(2).take(3).skip(1).map(|i| x[i] * x[i - 1]).sum::<f64>()
    }
    skip_past_the_end {
        let folded: f64 = x.iter().map(|v| v * seen(detach(*v))).skip(7).take(2).sum();
        folded + x[0] * seen(9.0) + x.iter().map(|v| v * seen(detach(*v))).skip(7).sum::<f64>()
    }
    zip_reversed {
        x.iter().map(|v| v * seen(detach(*v))).zip(&x[..4]).rev().fold(0.0, |s, (a, b)| 0.5 * s + a * b)
    }
    zip_of_a_skip_reversed {
        x.iter().map(|v| v * seen(detach(*v))).skip(1).zip(&x[..3]).rev().fold(0.0, |s, (a, b)| 0.5 * s + a * b)
    }
    zip_in_a_for_loop {
        let mut s = 0.0;
        for (a, b) in x.iter().map(|v| v * seen(detach(*v))).zip(&x[..2]) { s += a * b; }
        for (a, b) in x.iter().map(|v| v * seen(detach(*v))).zip(x[..2].iter().rev()) { s += a * b; }
        for (a, b) in iter::repeat_with(|| x[0] * seen(7.0)).zip(&x[..2]) { s += a * b; }
        s
    }
    zip_in_a_fold {
        let trusted: f64 = x.iter().map(|v| v * seen(detach(*v))).zip(x[..2].iter().rev()).map(|(a, b)| a * b).sum();
        let cycled = x.iter().cycle().map(|v| v * seen(detach(*v)));
        trusted + cycled.zip(&x[..2]).map(|(a, b)| a * b).sum::<f64>()
    }
    last_of_an_empty_zip {
        x.iter().map(|v| v * seen(detach(*v))).zip(x[..0].iter().rev()).last().map_or(x[0], |(a, b)| a * b) * seen(9.0)
    }
    zip_collected {
        let zipped = x.iter().map(|v| v * seen(detach(*v))).zip(1..=2).map(|(a, k)| a * k as f64);
        let mut all: Vec<f64> = zipped.clone().collect();
        all.extend(zipped.filter(|v| *v < 99.0));
        all.iter().product()
    }
    zip_of_a_borrowed_iterator {
        let mut items = x.iter();
        let mut s: f64 = items.by_ref().zip(0..1).map(|(v, _)| v).sum();
        for (v, _) in items.by_ref().zip(0..1) { s *= v; }
        s + items.fold(0.0, |s, v| 0.5 * s + v)
    }
    zip_with_constants_first {
        let mut s: f64 = iter::repeat_with(|| seen(7.0)).zip(x).map(|(c, v)| c * v).sum();
        s += filtered().zip(&x[..2]).map(|(c, v)| c * v).sum::<f64>();
        for (c, v) in sliced().zip(&x[..2]) { s += c * v; }
        for (c, v) in sliced().rev().zip(&x[..2]) { s += c * v; }
        s
    }
    zip_with_constants_second {
        let mut s = 0.0;
        for (v, c) in x.iter().map(|v| v * seen(detach(*v))).zip(sliced()) { s += c * v; }
        for (v, c) in x.iter().map(|v| v * seen(detach(*v))).zip(sliced().rev()) { s += c * v; }
        s + x.iter().map(|v| v * seen(detach(*v))).zip(sliced()).rev().fold(0.0, |s, (v, c)| 0.5 * s + c * v)
    }
    reductions_of_flattened_items {
        let items = x.chunks(2).flat_map(|row| row.iter().filter(|v| seen(detach(**v)) > 0.0));
        let reduced = items.clone().copied().reduce(|a, b| a * seen(8.0) + b).unwrap();
        reduced * items.clone().max_by_key(|v| (**v * seen(9.0)) as i32).unwrap() + items.rev().nth(2).unwrap()
    }
    constants_are_moved_and_dropped_in_turn {
        let mut s = 0.0;
        for (guard, v) in vec![Guard(1.0), Guard(2.0)].into_iter().zip(x) { s += guard.0 * v * seen(8.0); }
        let items = vec![Guard(3.0), Guard(4.0), Guard(5.0)].into_iter().map(|guard| guard.0 * x[0]).take(1);
        s * items.sum::<f64>() * seen(9.0)
    }
}

traced! { x, check_panic;
    item_that_is_thrown_away_panics { (0..7).map(|i| x[i]).take(3).rev().sum() }
    item_under_an_empty_take_panics { (0..7).map(|i| x[i]).take(0).take(1).next_back().unwrap_or(x[0]) }
    count_of_a_repeat { x[0] * iter::repeat(x[1]).skip(1).count() as f64 }
    last_of_a_repeat { x.iter().copied().chain(iter::repeat(x[1])).last().unwrap() }
}

#[cfg(debug_assertions)]
traced! { x, check_panic;
    open_range_overflows { x.iter().zip(250u8..).map(|(v, k)| v * f64::from(k)).sum() }
    open_range_overflows_past_a_zip { let mut s = 0.0; for (k, v) in (250u8..).zip(&x[1..]) { s += v * f64::from(k); } s }
    open_range_overflows_in_a_step { (0u8..).step_by(300).take(2).map(|k| x[0] * f64::from(k)).sum() }
    open_range_overflows_before_a_break { let mut s = 0.0; for k in 250u8.. { s += x[0]; if k == 255 { break; } } s }
    open_range_overflows_unused { x[0] * x.iter().zip(253u8..).count() as f64 }
}

#[test]
fn a_zip_with_an_open_range_is_vectorized() {
    #[autodiff_core::differentiable(reverse, explain)]
    fn weighted(x: &[f64]) -> f64 {
        x.iter().zip(1..).map(|(v, k)| v * v * k as f64).sum()
    }
    assert_eq!(weighted::grad(&[1.0; 3]), [2.0, 4.0, 6.0]);
    assert!(weighted::EXPLAIN.contains("reverse sweep is vectorized"), "{}", weighted::EXPLAIN);
}

traced! { x, |f, reverse, forward| check_refusal("`detach(..)`", f, reverse, forward);
    empty_take_under_a_take { x[0] + x.iter().map(|v| v * seen(detach(*v))).take(0).take(2).rev().sum::<f64>() }
}

traced! { x, |f, reverse, forward| check_refusal("`take` as many", f, reverse, forward);
    zip_of_flattened_arrays { x.iter().flat_map(|v| [v * seen(7.0), *v]).zip(&x[..2]).map(|(a, b)| a * b).sum() }
}
