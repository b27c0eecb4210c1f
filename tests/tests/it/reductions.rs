//! Accumulators in the shapes that the compiler treats specially, and their near misses.

use autodiff_tests::exported::{axpy, cube, dot, squares};

use crate::weigh;

programs! { x;
    maximum_used_in_a_later_loop { let mut m = x[0] * 0.5; for e in x { m = m.max(*e); } let mut s = 0.0; for e in x { s += (e - m).exp(); } m * s }
    maximum_scaled_afterwards { let mut m = x[0] - 1.0; for e in x { m = m.max(*e); } m *= x[1]; m }
    maximum_continued_by_a_second_loop { let mut m = f64::MIN; for e in &x[..3] { m = m.max(*e); } for e in &x[3..] { m = m.max(*e); } m * m }
    maximum_over_nested_loops { let mut m = f64::MIN; for i in 0..6 { for j in 0..i { m = m.max(x[i] * x[j]); } } m }
    maximum_per_row { x.chunks(3).map(|row| row.iter().fold(x[0] * 0.3, |m, e| m.max(*e)).powi(3)).sum() }
    maximum_then_minimum { let mut m = x[0] * 0.9; for e in x { m = m.max(*e); } for e in x { m = m.min(e * e + 1.0); } m }
    maximum_under_a_condition { let mut m = -5.0f64; for e in x { if *e < 1.0 { m = m.max(e * x[0]); } } m }
    maximum_with_a_break { let mut m = -5.0f64; for e in x { m = m.max(*e); if *e < 0.0 { break; } } m }
    maximum_of_a_buffer_then_overwritten { let mut v = x.to_vec(); let m = v.iter().copied().fold(f64::MIN, f64::max); for e in &mut v { *e /= m; } weigh(&v) }
    maximum_beside_a_recurrence { let (mut m, mut p) = (f64::MIN, 1.0); for e in x { p *= e; m = m.max(p); } m + p }
    range_of_values { let (mut lo, mut hi) = (f64::MAX, f64::MIN); for &e in x { lo = lo.min(e); hi = hi.max(e); } (x[0] - lo) / (hi - lo) }
    maximum_by_comparison { let mut m = x[0]; for &e in &x[1..] { if e > m { m = e; } } m * m }
    maximum_in_an_element { let mut m = [f64::MIN; 2]; for i in 0..6 { m[i % 2] = m[i % 2].max(x[i]); } m[0] * m[1] }
    maximum_over_no_items { let mut m = x[0]; for e in &x[6..] { m = m.max(*e); } m * m }
    online_log_sum_exp { let (mut m, mut s) = (x[0], 1.0); for &e in &x[1..] { let n = m.max(e); s = s * (m - n).exp() + (e - n).exp(); m = n; } m + s.ln() }
    sum_seeded_by_an_active_value { let a = x[0] * x[1]; let s = x.iter().fold(a, |s, e| s + e * a); s * a }
    sum_read_between_loops { let mut s = 0.0; for e in x { s += e; } let mean = s / 6.0; for e in x { s += (e - mean).powi(2); } s * mean }
    sum_squared_each_round { let mut s = x[0]; for _ in 0..2 { for e in x { s += 0.1 * e; } s = s * s; } s }
    sum_of_itself { let mut s = x[0]; for e in x { s += s * e; s -= 0.5 * s; } s }
    alternating_sum { let mut s = 0.0; for e in x { s = e * e - s; } s }
    sum_into_an_element_that_is_read { let mut v = x.to_vec(); for i in 0..6 { v[2] += v[i] * v[i]; } v[2] }
    division_by_an_own_element { let mut v = x.to_vec(); for i in 0..6 { v[i] /= v[2]; } weigh(&v) }
    difference_undone { let mut v = x.to_vec(); let a = v[0] * v[1]; for i in 0..6 { v[i] += a; } let b = v[0] * v[1]; for i in 0..6 { v[i] -= b; } weigh(&v) }
    common_expression_across_a_write { let mut v = x.to_vec(); let a = v[0].sin(); v[0] *= v[1]; let b = v[0].sin(); axpy(b, x, &mut v); a * b * v[0].sin() }
    common_expression_across_a_branch { let mut a = x[0]; let b = a.exp(); if x[1] > 0.0 { a *= x[2]; } b * a.exp() }
    invariant_changed_late_in_the_loop { let (mut a, mut s) = (x[0], 0.0); for e in x { s += a.sin() * e; if *e > 1.0 { a *= e; } } s }
    scratch_reused { let mut t = [0.0; 3]; let mut s = 0.0; for k in 0..3 { for j in 0..3 { t[j] = x[j + k] * x[k]; } s += dot(&t, &t); } s }
    scratch_of_changing_length { let mut t = Vec::new(); let mut s = 0.0; for k in 1..5 { t.clear(); t.extend(x[..k].iter().map(|e| e * s + 1.0)); s = weigh(&t); } s }
    vec_replaced_in_a_branch { let mut v = x.to_vec(); for k in 0..3 { if x[k] > 0.0 { v = squares(&v[1..]); } v[0] = v[0].sin(); } weigh(&v) }
    vec_moved_out_of_a_loop { let mut v = x.to_vec(); let w = loop { v[0] *= v[1]; v.pop(); if v.len() < 4 { break v; } }; weigh(&w) }
    matrix_product { let mut c = [0.0; 4]; for i in 0..2 { for k in 0..3 { for j in 0..2 { c[i * 2 + j] += x[i * 3 + k] * x[k * 2 + j]; } } } weigh(&c) }
    convolution { let mut y = vec![0.0; 11]; for i in 0..6 { for j in 0..6 { y[i + j] += x[i] * x[j]; } } weigh(&y) }
    back_substitution { let mut y = x.to_vec(); for i in (0..6).rev() { for j in i + 1..6 { y[i] -= 0.3 * x[j - i] * y[j]; } y[i] /= 3.0 + x[i]; } weigh(&y) }
    call_under_a_mask { x.iter().map(|&e| if e > 0.0 { cube(e.ln()) } else { e }).sum() }
    mixed_precision_sum { let mut s = 0.0f64; for (i, e) in x.iter().enumerate() { s += e * f64::from(i as f32 * 0.5); } s }
    range_in_a_variable { let head = ..x.len() / 2; let tail = 2..5; weigh(&x[head]) * x[tail].iter().sum::<f64>() }
    range_from_a_function { fn middle() -> std::ops::Range<usize> { 1..4 } let mut v = x.to_vec(); v[middle()].reverse(); weigh(&v) * weigh(&x[middle()]) }
}
