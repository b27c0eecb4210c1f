//! `itertools`' adaptors and macros, against the real ones.

use ::itertools::{Itertools, iproduct, izip};
use autodiff_tests::trace::{check_panic, of, seen};

fn weights() -> impl Iterator<Item = f64> {
    (1..5).map(|i| seen(f64::from(i)))
}

curved! { x;
    pairs { x.iter().tuple_windows().map(|(a, b)| (b - a * a).powi(2)).sum() }
    triples { let mut sum = 0.0; for (i, (a, b, c)) in x.iter().tuple_windows().enumerate() { sum += (a - b * c).sin() * i as f64; } sum }
    windows_by_turbofish { x.iter().copied().tuple_windows::<(_, _, _, _)>().map(|w| w.0 * w.3.sin()).sum() }
    windows_of_what_is_computed { x.iter().map(|v| v.exp()).filter(|v| *v > 0.6).tuple_windows().map(|(a, b, c)| a * b / c).sum::<f64>() + x[0] * x[1] }
    windows_in_a_variable { let all = x.iter().tuple_windows(); all.fold(x[0], |acc, (a, _, c)| (acc * a).sin() + c) }
    a_closed_polygon { x.chunks(2).circular_tuple_windows().map(|(p, q)| p[0] * q[1] - p[1] * q[0].sin()).sum() }
    groups { x.iter().tuples().map(|(a, b, c, d)| a * b * c * d).sum::<f64>() + x.iter().map(|v| v.sin()).tuples().map(|(a, b)| a * b).sum::<f64>() }
    all_pairs { x.iter().enumerate().tuple_combinations().map(|((i, a), (j, b))| (a - b).powi(4) * (i + 2 * j) as f64).sum() }
    one_tuple { let (a, b, c) = x[..3].iter().map(|v| v.sin()).collect_tuple().unwrap(); if let Some((d, _)) = x.iter().collect_tuple() { *d } else { a * b + c } }
    zipped { izip!(x, &x[1..], x.iter().rev(), 1..).map(|(a, b, c, k)| a * b * c.sin() * f64::from(k)).sum() }
    zipped_for_writing { let mut out = vec![0.0; 3]; for (o, a, b) in izip!(&mut out, x, &x[3..]) { *o = a * b; } out[0].sin() * out[2] }
    products { iproduct!(x, 0..2, &x[..2]).map(|(a, k, b)| (a * b + f64::from(k)).sin()).sum::<f64>() + x.iter().cartesian_product(&x[4..]).map(|(a, b)| a * a * b).sum::<f64>() }
    sorted { let all = x.iter().map(|v| v.sin()).sorted_by(|a, b| b.total_cmp(a)).take(3).collect_vec(); all[0] * all[1] + all[2].exp() }
    positions { x[x.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap()].sin() * x[x.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap()] }
}

traced! { x, of(6);
    a_window_makes_each_item_once { x.iter().map(|v| v * seen(1.0)).tuple_windows().take(2).map(|(a, b, c)| a * b * c * seen(2.0)).sum() }
    a_group_that_is_cut_short { x.iter().map(|v| v * seen(1.0)).tuples().map(|(a, b, c, d)| a * b * c * d * seen(2.0)).sum() }
    windows_are_not_trusted { x.iter().map(|v| v * seen(1.0)).zip(x[..3].iter().tuple_windows()).map(|(v, (a, b))| v * a * b).sum() }
    equal_lengths { weights().zip_eq(&x[..4]).map(|(w, v)| w * v * v * seen(0.5)).sum() }
    unequal_lengths_that_are_not_reached { x.iter().zip_eq(weights()).take(2).map(|(v, w)| w * v * v).sum() }
    a_zip_of_three_with_effects { izip!(x.iter().map(|v| v * seen(9.0)), weights(), x).map(|(a, w, b)| a * w * b).sum() }
    a_product_with_effects { x.iter().cartesian_product(&x[..2]).map(|(a, b)| a * b * seen(1.0)).take(7).sum() }
}

traced! { x, check_panic;
    unequal_lengths { x.iter().zip_eq(&x[1..]).map(|(a, b)| a * b).sum() }
}
