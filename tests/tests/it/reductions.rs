//! Accumulators in the shapes that the compiler treats specially, and their near misses.

use autodiff_core::differentiable;
use autodiff_tests::exported::{axpy, cube, dot, squares};

use crate::weigh;

programs! { x;
    maximum_used_in_a_later_loop {
        let mut m = x[0] * 0.5;
        for e in x {
            m = m.max(*e);
        }
        let mut s = 0.0;
        for e in x {
            s += (e - m).exp();
        }
        m * s
    }
    maximum_scaled_afterwards { let mut m = x[0] - 1.0; for e in x { m = m.max(*e); } m *= x[1]; m }
    maximum_continued_by_a_second_loop {
        let mut m = f64::MIN;
        for e in &x[..3] {
            m = m.max(*e);
        }
        for e in &x[3..] {
            m = m.max(*e);
        }
        m * m
    }
    maximum_over_nested_loops { let mut m = f64::MIN; for i in 0..6 { for j in 0..i { m = m.max(x[i] * x[j]); } } m }
    maximum_per_row { x.chunks(3).map(|row| row.iter().fold(x[0] * 0.3, |m, e| m.max(*e)).powi(3)).sum() }
    maximum_then_minimum {
        let mut m = x[0] * 0.9;
        for e in x {
            m = m.max(*e);
        }
        for e in x {
            m = m.min(e * e + 1.0);
        }
        m
    }
    maximum_under_a_condition { let mut m = -5.0f64; for e in x { if *e < 1.0 { m = m.max(e * x[0]); } } m }
    maximum_with_a_break { let mut m = -5.0f64; for e in x { m = m.max(*e); if *e < 0.0 { break; } } m }
    maximum_of_a_buffer_then_overwritten {
        let mut v = x.to_vec();
        let m = v.iter().copied().fold(f64::MIN, f64::max);
        for e in &mut v {
            *e /= m;
        }
        weigh(&v)
    }
    maximum_beside_a_recurrence { let (mut m, mut p) = (f64::MIN, 1.0); for e in x { p *= e; m = m.max(p); } m + p }
    range_of_values {
        let (mut lo, mut hi) = (f64::MAX, f64::MIN);
        for &e in x {
            lo = lo.min(e);
            hi = hi.max(e);
        }
        (x[0] - lo) / (hi - lo)
    }
    maximum_by_comparison { let mut m = x[0]; for &e in &x[1..] { if e > m { m = e; } } m * m }
    maximum_in_an_element { let mut m = [f64::MIN; 2]; for i in 0..6 { m[i % 2] = m[i % 2].max(x[i]); } m[0] * m[1] }
    maximum_over_no_items { let mut m = x[0]; for e in &x[6..] { m = m.max(*e); } m * m }
    online_log_sum_exp {
        let (mut m, mut s) = (x[0], 1.0);
        for &e in &x[1..] {
            let n = m.max(e);
            s = s * (m - n).exp() + (e - n).exp();
            m = n;
        }
        m + s.ln()
    }
    sum_seeded_by_an_active_value { let a = x[0] * x[1]; let s = x.iter().fold(a, |s, e| s + e * a); s * a }
    sum_read_between_loops {
        let mut s = 0.0;
        for e in x {
            s += e;
        }
        let mean = s / 6.0;
        for e in x {
            s += (e - mean).powi(2);
        }
        s * mean
    }
    sum_squared_each_round { let mut s = x[0]; for _ in 0..2 { for e in x { s += 0.1 * e; } s = s * s; } s }
    sum_of_itself { let mut s = x[0]; for e in x { s += s * e; s -= 0.5 * s; } s }
    alternating_sum { let mut s = 0.0; for e in x { s = e * e - s; } s }
    sum_into_an_element_that_is_read { let mut v = x.to_vec(); for i in 0..6 { v[2] += v[i] * v[i]; } v[2] }
    division_by_an_own_element { let mut v = x.to_vec(); for i in 0..6 { v[i] /= v[2]; } weigh(&v) }
    difference_undone {
        let mut v = x.to_vec();
        let a = v[0] * v[1];
        for i in 0..6 {
            v[i] += a;
        }
        let b = v[0] * v[1];
        for i in 0..6 {
            v[i] -= b;
        }
        weigh(&v)
    }
    common_expression_across_a_write {
        let mut v = x.to_vec();
        let a = v[0].sin();
        v[0] *= v[1];
        let b = v[0].sin();
        axpy(b, x, &mut v);
        a * b * v[0].sin()
    }
    common_expression_across_a_branch { let mut a = x[0]; let b = a.exp(); if x[1] > 0.0 { a *= x[2]; } b * a.exp() }
    invariant_changed_late_in_the_loop {
        let (mut a, mut s) = (x[0], 0.0);
        for e in x {
            s += a.sin() * e;
            if *e > 1.0 {
                a *= e;
            }
        }
        s
    }
    scratch_reused {
        let mut t = [0.0; 3];
        let mut s = 0.0;
        for k in 0..3 {
            for j in 0..3 {
                t[j] = x[j + k] * x[k];
            }
            s += dot(&t, &t);
        }
        s
    }
    scratch_of_changing_length {
        let mut t = Vec::new();
        let mut s = 0.0;
        for k in 1..5 {
            t.clear();
            t.extend(x[..k].iter().map(|e| e * s + 1.0));
            s = weigh(&t);
        }
        s
    }
    vec_replaced_in_a_branch {
        let mut v = x.to_vec();
        for k in 0..3 {
            if x[k] > 0.0 {
                v = squares(&v[1..]);
            }
            v[0] = v[0].sin();
        }
        weigh(&v)
    }
    vec_moved_out_of_a_loop {
        let mut v = x.to_vec();
        let w = loop {
            v[0] *= v[1];
            v.pop();
            if v.len() < 4 {
                break v;
            }
        };
        weigh(&w)
    }
    matrix_product {
        let mut c = [0.0; 4];
        for i in 0..2 {
            for k in 0..3 {
                for j in 0..2 {
                    c[i * 2 + j] += x[i * 3 + k] * x[k * 2 + j];
                }
            }
        }
        weigh(&c)
    }
    convolution { let mut y = vec![0.0; 11]; for i in 0..6 { for j in 0..6 { y[i + j] += x[i] * x[j]; } } weigh(&y) }
    back_substitution {
        let mut y = x.to_vec();
        for i in (0..6).rev() {
            for j in i + 1..6 {
                y[i] -= 0.3 * x[j - i] * y[j];
            }
            y[i] /= 3.0 + x[i];
        }
        weigh(&y)
    }
    call_under_a_mask { x.iter().map(|&e| if e > 0.0 { cube(e.ln()) } else { e }).sum() }
    mixed_precision_sum {
        let mut s = 0.0f64;
        for (i, e) in x.iter().enumerate() {
            s += e * f64::from(i as f32 * 0.5);
        }
        s
    }
    range_in_a_variable { let head = ..x.len() / 2; let tail = 2..5; weigh(&x[head]) * x[tail].iter().sum::<f64>() }
    range_from_a_function {
        fn middle() -> std::ops::Range<usize> {
            1..4
        }
        let mut v = x.to_vec();
        v[middle()].reverse();
        weigh(&v) * weigh(&x[middle()])
    }
    seed_is_its_own_slope { x.iter().fold(x[0].exp(), |s, e| s + e) }
    seed_then_one_update { let mut s = x[0].exp(); s += x[1]; let mut r = x[2].abs().sqrt(); r -= x[3]; s * r }
    seed_is_a_quotient {
        let mut q = x[0] / x[1];
        for e in x {
            q = q.max(*e);
        }
        let mut t = x[2].tan();
        t *= x[3];
        q + t
    }
    seed_inside_a_loop { let mut total = 0.0; for e in x { let mut s = e.exp(); s += x[0]; total += s * s; } total }
    seed_passed_to_a_callee { let mut v = [x[0].exp(), x[1].recip()]; axpy(x[2], x, &mut v); weigh(&v) }
    seed_shared_with_a_later_expression { let mut a = x[0].sin(); a *= x[1]; a + x[0].sin() * x[0].cos() }
    seed_is_an_index { let mut i = x.len() / 2; let a = x[i] * x[x.len() / 2 - 1]; i += 1; a * x[i] * x[x.len() / 2] }
    seed_is_a_condition {
        let mut up = x[0] > 0.0;
        let a = if up { x[1].sin() } else { x[2].exp() };
        up = !up;
        if up { a * a } else { a }
    }
    seed_is_a_call {
        let mut v = squares(x);
        let a = dot(&v, x);
        v[0] = a;
        let mut c = cube(x[1]);
        c *= c;
        weigh(&v) + c
    }
    seed_is_a_constant_factor { let mut w = (x.len() as f64).sqrt(); let a = x[0] * w; w += 1.0; a * x[1] * w }
    seed_is_a_selection { let mut a = if x[0] > 0.0 { x[1] } else { x[2] }; let b = a * a; a += x[3]; a * b }
    seed_is_a_load { let mut a = x[0]; let b = a.sin(); a += x[1]; b * a * x[0] }
    exponent_changes { let (mut n, mut s) = (1, 0.0); for e in x { s += e.powi(n); n += 1; } s }
    slice_bounds_change {
        let (mut lo, mut hi, mut s) = (0, 6, 0.0);
        while lo < hi {
            let w = &x[lo..hi];
            lo += 1;
            hi -= 1;
            s += weigh(w) * w[0];
        }
        s
    }
    call_argument_is_a_temporary {
        (1..4).map(|k| dot(&vec![k as f64; k], x) * dot(&[x[k], 2.0], &squares(&x[k..]))).sum()
    }
    callee_writes_a_constant_that_was_read {
        let mut w = [1.0, 2.0];
        let a = dot(&w, x);
        axpy(2.0, &[1.0, 1.0], &mut w);
        a * dot(&w, x)
    }
    constant_vec_moved_after_use {
        let w = vec![1.0, 2.0];
        let a = w[0] * x[0] + dot(&w, x);
        let total: f64 = w.into_iter().sum();
        a * total
    }
    constant_vec_dropped_each_round {
        let mut s = 0.0;
        for k in 1..4 {
            let w: Vec<f64> = (0..k).map(|j| f64::from(j + k)).collect();
            for (w, e) in w.iter().zip(x) {
                s += w * e * e;
            }
        }
        s
    }
    constant_struct_field_changes {
        struct Rate {
            value: f64,
        }
        impl Rate {
            fn halve(&mut self) {
                self.value *= 0.5;
            }
        }
        let mut rate = Rate { value: 1.0 };
        let mut s = 0.0;
        for e in x {
            s += rate.value * e * e;
            rate.halve();
        }
        s
    }
    constant_cell_changes {
        let rate = std::cell::Cell::new(1.0);
        let mut s = 0.0;
        for e in x {
            s += rate.get() * e * e;
            rate.set(rate.get() * 0.5);
        }
        s
    }
    constant_behind_a_refcell {
        let w = std::cell::RefCell::new(vec![1.0; 6]);
        let mut s = 0.0;
        for i in 0..6 {
            s += w.borrow()[0] * x[i];
            w.borrow_mut()[0] += 1.0;
        }
        s
    }
    constant_changed_by_a_closure {
        let mut w = 1.0;
        let mut next = || {
            w *= 2.0;
            w
        };
        let a = x[0] * next();
        a * x[1] * next()
    }
    constant_changed_through_a_reference {
        let mut w = [1.0, 2.0];
        let r = &mut w;
        let a = r[0] * x[0];
        r[0] = 5.0;
        let b = r[0] * x[1];
        r.swap(0, 1);
        a * b * w[0]
    }
    constant_changed_by_iter_mut {
        let mut w = vec![1.0; 6];
        let mut s = 0.0;
        for _ in 0..2 {
            for (w, e) in w.iter_mut().zip(x) {
                s += *w * e * e;
                *w += 1.0;
            }
        }
        s
    }
    constant_queue_drives_the_order {
        let mut queue = std::collections::VecDeque::from([0usize]);
        let mut s = 1.0;
        while let Some(i) = queue.pop_front() {
            s = s * x[i] + 1.0;
            if 2 * i + 2 < 6 {
                queue.extend([2 * i + 1, 2 * i + 2]);
            }
        }
        s
    }
    mask_changes {
        let mut on = vec![true; 6];
        let mut s = 0.0;
        for k in 0..3 {
            for i in 0..6 {
                if on[i] {
                    s += x[i] * x[k];
                }
            }
            on[2 * k] = false;
        }
        s
    }
}

#[test]
fn a_long_product_pops_vectors_across_the_blocks_of_its_tape() {
    #[differentiable(reverse)]
    fn product(x: &[f64]) -> f64 {
        x.iter().product()
    }
    let x: Vec<f64> = (0..30_000).map(|i| [2.0, 0.125, 4.0][i % 3]).collect();
    assert_eq!(product::value_and_grad(&x), (1.0, x.iter().map(|factor| factor.recip()).collect()));
}

programs! { x;
    pairs_within_a_cutoff {
        let mut energy = 0.0;
        for i in 0..x.len() {
            energy += x[i] * x[i];
            for j in 0..i {
                let r2 = (x[i] - x[j]).powi(2) + 0.5;
                if r2 < 1.0 {
                    energy += 1.0 / (r2 * r2);
                }
            }
        }
        0.5 * energy
    }
    an_inner_sum_beside_one_that_is_read {
        let (mut all, mut squares) = (0.0, 0.0);
        for i in 0..x.len() {
            let mut row = 0.0;
            for j in 0..x.len() {
                all += (x[i] * x[j]).sin();
                row += x[j] * x[j];
            }
            squares += row * row;
        }
        all + squares
    }
    a_nest_of_three {
        let mut sum = 0.0;
        for i in 0..x.len() {
            for j in i..x.len() {
                for k in 0..j {
                    sum += (x[i] * x[j] * x[k]).sin();
                }
            }
        }
        sum
    }
}
