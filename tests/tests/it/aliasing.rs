//! Values that change between their use and the reverse sweep, and evaluation order.

use std::mem;

use autodiff_core::detach;
use autodiff_tests::exported::{axpy, dot};

use crate::weigh;

fn bump(counter: &mut usize) -> usize {
    *counter += 1;
    *counter
}

programs! { x;
    constant_buffer_overwritten {
        let mut w = vec![1.0; 6];
        let mut s = 0.0;
        for k in 0..3 {
            s += dot(x, &w);
            w[k] += 2.0;
            w.rotate_left(1);
        }
        s
    }
    constant_buffer_overwritten_by_plain_code {
        let mut w = [1.0f64, 5.0, 2.0, 7.0, 3.0, 4.0];
        let mut s = 0.0;
        for _ in 0..2 {
            for i in 0..6 {
                s += x[i] * w[i];
            }
            w.sort_by(f64::total_cmp);
        }
        s
    }
    constant_scalar_overwritten { let mut w = 1.0; let mut s = 0.0; for e in x { s += e * w; w *= 0.5; } s }
    permutation_overwritten {
        let mut p = vec![0, 1, 2];
        let mut s = 1.0;
        for _ in 0..3 {
            s = s * x[p[0]] + x[p[2]];
            p.rotate_left(1);
            p[0] += 1;
        }
        s
    }
    index_with_a_side_effect {
        let mut n = 0;
        let mut v = x.to_vec();
        v[bump(&mut n)] *= x[bump(&mut n)];
        v[bump(&mut n)] = x[bump(&mut n)];
        weigh(&v)
    }
    loop_bound_changes { let mut n = 4; let mut s = 1.0; for i in 0..n { s *= x[i]; n -= 1; } s * x[n] }
    length_changes_in_the_loop {
        let mut v = x.to_vec();
        for i in 0..v.len() {
            v.push(v[i] * v[v.len() - 1]);
        }
        weigh(&v[..9])
    }
    mutable_loop_variable {
        let mut s = 0.0;
        for (mut i, mut e) in x.iter().copied().enumerate() {
            i /= 2;
            e *= x[i];
            s += e * e;
        }
        s + weigh(x)
    }
    array_iterated_by_value {
        let mut a = [x[0], x[1], x[2]];
        let mut s = 0.0;
        for e in a {
            a[2] *= e;
            s += e;
        }
        s * a[2]
    }
    array_iterator_made_earlier {
        let mut a = [x[0], x[1]];
        let it = a.into_iter();
        a[0] *= x[2];
        it.sum::<f64>() * a[0]
    }
    range_made_earlier { let mut n = 2; let r = 0..n; n += 2; r.map(|i| x[i]).sum::<f64>() * x[n] }
    scrutinee_copied { let mut t = (x[0], x[1]); match t { (a, b) => { t.0 = b * b; a * t.0 } } }
    option_copied { let mut a = Some(x[0]); let b = a; if let Some(v) = &mut a { *v *= x[1]; } a.unwrap() * b.unwrap() }
    option_copy_written { let a = Some(x[0]); if let Some(mut v) = a { v *= x[1]; v * a.unwrap() } else { 0.0 } }
    array_copied_into_a_closure { let f = |mut a: [f64; 2]| { a[0] *= a[1]; a[0] }; let a = [x[0], x[1]]; f(a) * a[0] }
    array_copied_by_a_block { let a = [x[0], x[1]]; let b = &mut { a }; b[0] *= x[2]; a[0] * b[0] }
    row_copied {
        let mut m = [[x[0], x[1]], [x[2], x[3]]];
        let row = m[0];
        m[0] = m[1];
        m[1] = row;
        m[1][0] *= row[1];
        weigh(&m[0]) * weigh(&m[1]) * row[0]
    }
    array_rebuilt_from_itself { let mut a = [x[0], x[1]]; for _ in 0..3 { a = [a[1], a[0] * a[1]]; } weigh(&a) }
    from_fn_reads_its_target {
        let mut a = [x[0], x[1], x[2]];
        for _ in 0..2 {
            a = std::array::from_fn(|i| a[(i + 1) % 3] * a[i]);
        }
        weigh(&a)
    }
    tuple_built_in_order { let mut a = x[0]; let t = (a, { a *= x[1]; a }, a); t.0 * t.1.sin() + t.2 }
    argument_read_before_a_write {
        let mut v = x.to_vec();
        let a = v[5].mul_add(v.pop().unwrap(), v[4] * v.pop().unwrap());
        a * v[v.len() - 1]
    }
    right_side_runs_first { let mut a = x[0]; a *= { a += x[1]; x[2] }; a }
    fill_with_an_own_element {
        let mut v = x.to_vec();
        let e = v[2];
        v.fill(e);
        v[0] *= x[1];
        v.resize(8, v[0]);
        weigh(&v)
    }
    insert_an_own_element { let mut v = x.to_vec(); v.insert(0, v[3]); v.push(v[0]); weigh(&v) }
    repeated_rows_are_separate {
        let mut m = vec![x[..2].to_vec(); 3];
        m[1][0] *= x[3];
        m[2].push(x[4]);
        weigh(&m.concat())
    }
    row_taken_and_restored {
        let mut m = vec![x[..3].to_vec(), x[3..].to_vec()];
        let mut row = mem::take(&mut m[0]);
        axpy(x[0], &m[1], &mut row);
        m[0] = row;
        weigh(&m.concat())
    }
    reference_survives_its_index {
        let mut v = x.to_vec();
        let mut i = 1;
        let r = &mut v[i];
        i += 1;
        *r *= x[i];
        weigh(&v)
    }
    reference_follows_the_best { let mut best = &x[0]; for e in x { if e > best { best = e; } } best * best }
    slices_swapped {
        let (mut a, mut b) = (&x[..2], &x[2..]);
        if x[0] > 0.0 {
            mem::swap(&mut a, &mut b);
        }
        weigh(a) * b[0]
    }
    slices_swapped_by_assignment {
        let (mut a, mut b) = (&x[..2], &x[2..]);
        for _ in 0..3 {
            (a, b) = (b, a);
        }
        weigh(a) * b[0]
    }
    array_of_slices { let parts = [&x[..2], &x[1..]]; parts.iter().map(|p| weigh(p)).product() }
    closure_sees_each_iteration { let mut a = x[0]; for e in x { let f = |b: f64| (a * b).sin(); a = f(*e) + f(a); } a }
    lazy_chain_with_a_moved_capture {
        let mut a = x[0];
        let it = x.iter().map(move |e| e * a);
        a *= x[1];
        it.sum::<f64>() * a
    }
    move_closure_made_outside_a_loop {
        let mut n = 0;
        let mut next = move || {
            n += 1;
            x[n]
        };
        let mut s = 0.0;
        for _ in 0..3 {
            s = s * 0.5 + next();
        }
        s * x[n]
    }
    count_runs_the_map { let mut t = 1.0; let n = x.iter().map(|e| t *= e).count(); t * n as f64 }
    zip_then_rev_trims { x.iter().zip(&x[2..]).rev().enumerate().map(|(i, (a, b))| a * b * i as f64).sum() }
    find_resumes {
        let mut it = x.iter();
        let a = it.find(|e| **e > 0.0).unwrap();
        let p = it.position(|e| *e > 0.0).unwrap_or(0);
        a * x[p] + it.sum::<f64>()
    }
    skip_while_resumes {
        let mut it = x.iter().skip_while(|e| **e < 0.0);
        let a = it.next().unwrap();
        a * it.sum::<f64>()
    }
    iterator_shared_by_loops {
        let mut it = x.iter();
        let mut s = 1.0;
        for _ in 0..2 {
            for e in it.by_ref().take(2) {
                s += e;
            }
            s *= s;
        }
        s
    }
    pairs_from_one_iterator {
        let mut it = x.iter();
        let mut s = 0.0;
        while let (Some(a), Some(b)) = (it.next(), it.next()) {
            s += a * b;
        }
        s
    }
    chain_then_rev {
        weigh(&x[..2].iter().chain(x[3..].iter().filter(|e| **e > 0.0)).rev().copied().collect::<Vec<_>>())
    }
    detached_branch_condition { let a = x[0] * x[1]; if detach(a) > 0.0 { a } else { a * a } }
    constant_option_made_active {
        let mut o = None::<f64>;
        for e in x {
            o = o.map(|p| p * e).or(Some(*e));
        }
        o.unwrap()
    }
    constant_vec_made_active_by_a_callee { let mut y = [1.0, 2.0].to_vec(); axpy(x[0], &[3.0, 4.0], &mut y); weigh(&y) }
    collected_constants_made_active {
        let mut y: Vec<f64> = (0..6).map(f64::from).collect();
        y.iter_mut().zip(x).for_each(|(y, x)| *y *= x);
        weigh(&y)
    }
    parsed_constant_made_active { let mut a: f64 = "2.5".parse().unwrap(); let r = &mut a; *r *= x[0]; a }
    integer_arithmetic_beside_floats {
        let t = (x[0], 7);
        let (a, n) = t;
        a * (n / 2) as f64 + x[(n % 3) as usize].powi(n.min(2))
    }
    small_integer_range { (250..=255u8).map(|k| x[usize::from(k - 250)].powi(2)).sum() }
    float_in_an_error {
        let r: Result<f64, usize> = if x[0] > 0.0 { Ok(x[1]) } else { Err(2) };
        match r {
            Ok(v) => v * v,
            Err(i) => x[i],
        }
    }
    binary_search_error {
        let knots = [-1.0f64, 0.0, 1.0];
        let i = match knots.binary_search_by(|k| k.total_cmp(&x[0])) {
            Ok(i) | Err(i) => i,
        };
        x[i] * x[0]
    }
    range_contains { if (0.0..1.0).contains(&x[0]) || !(-1.5..=1.5).contains(&x[1]) { x[2] * x[0] } else { x[1] } }
    untyped_accumulator_method { let mut s = 0.0; for e in x { s += e * e; } let r: f64 = s; r.sqrt() }
    written_to_a_string {
        use std::fmt::Write;
        let mut log = String::new();
        let mut s = 0.0;
        for e in x {
            s += e * e;
            writeln!(log, "{s}").unwrap();
        }
        s
    }
    logged_to_a_vec {
        let mut history = Vec::new();
        let mut s = 0.0;
        for e in x {
            s += e * e;
            history.push(s);
        }
        assert_eq!(history.len(), 6, "{history:?}");
        s
    }
    closure_chosen_by_a_branch {
        let v: Vec<f64> =
            if x[0] > 0.0 { x.iter().map(|e| e.sin()).collect() } else { x.iter().rev().copied().collect() };
        weigh(&v)
    }
    median {
        let mut v = x.to_vec();
        v.sort_unstable_by(f64::total_cmp);
        let n = v.len();
        if n % 2 == 0 { (v[n / 2 - 1] + v[n / 2]) / 2.0 } else { v[n / 2] }
    }
    mutable_slice_pattern {
        let mut v = x.to_vec();
        if let [first, .., last] = &mut v[..] {
            mem::swap(first, last);
            *first *= *last;
        }
        weigh(&v)
    }
    last_row_pushed {
        let mut m = vec![vec![x[0]]];
        for e in x {
            if *e > 0.0 {
                m.push(Vec::new());
            }
            m.last_mut().unwrap().push(*e);
        }
        m.iter().map(|r| weigh(r)).product()
    }
    step_by_resumes {
        let mut it = x.iter().step_by(2);
        it.next();
        let a = it.next_back().unwrap();
        a * it.sum::<f64>()
    }
    key_closure_counts_calls {
        let mut calls = 0usize;
        let m = x
            .iter()
            .max_by_key(|e| {
                calls += 1;
                **e as i32
            })
            .unwrap();
        m * calls as f64
    }
    copied_stateful_closure { let mut a = x[0]; let mut f = move || { a *= x[1]; a }; let mut g = f; f() + f() * g() }
}

#[autodiff_core::differentiable(reverse)]
fn after(values: &[f64], start: usize) -> &[f64] {
    &values[start..]
}

// A borrow keeps its target when the reference that it came through is pointed elsewhere.
programs! { x;
    constant_repointed_while_iterated {
        let (a, b) = ([1.0, 2.0, 3.0], [5.0, 7.0, 11.0]);
        let (mut p, mut s) = (&a[..], 0.0);
        for e in p.iter() { p = &b[..]; s += e * x[0] + p[0] * x[1]; }
        s
    }
    view_repointed_while_iterated {
        let (mut p, mut s) = (&x[..3], 0.0);
        for e in p.iter() { p = &x[3..]; s += e.sin() * p[0]; }
        s
    }
    result_repointed_while_iterated {
        let (mut p, mut s) = (after(x, 3), 0.0);
        for e in p.iter() { p = after(x, 1); s += e.sin() * p.len() as f64; }
        s
    }
    result_repointed_under_an_option {
        let mut p = after(x, 3);
        let last = p.first();
        p = after(x, 1);
        last.unwrap().sin() * p[0]
    }
    references_swapped_under_a_borrow {
        let (a, b) = ([1.0, 2.0], [5.0, 7.0]);
        let (mut p, mut q) = (&a[..], &b[..]);
        let items = p.iter().zip(x);
        mem::swap(&mut p, &mut q);
        items.map(|(w, x)| w * x).sum::<f64>() * p[0] + q[0]
    }
    field_repointed_under_a_borrow {
        let (a, b) = ([1.0, 2.0], [5.0, 7.0]);
        let mut pair = (&a[..], 1.0);
        let first = &pair.0[0];
        pair.0 = &b[..];
        first * x[0] + pair.0[1] * x[1]
    }
}

#[autodiff_core::differentiable(reverse)]
fn couple(left: &mut [f64], right: &mut [f64]) {
    right[0] *= left[left.len() - 1].sin();
    left[0] += right[0];
}

#[autodiff_core::differentiable(reverse)]
fn absorb(into: &mut f64, from: &[f64]) {
    *into *= (from[0] + from[from.len() - 1]).sin();
}

programs! { x;
    both_halves_passed_mutably {
        let mut v = x.to_vec();
        for i in 1..5 {
            let (left, right) = v.split_at_mut(i);
            couple(left, right);
            couple(&mut right[1..], left);
            absorb(&mut right[0], left);
        }
        weigh(&v)
    }
    an_element_and_the_rest_passed {
        let mut v = x.to_vec();
        if let Some((first, rest)) = v[1..].split_first_mut() { absorb(first, rest); }
        weigh(&v)
    }
    one_half_passed_twice {
        let mut v = x.to_vec();
        let (left, _) = v.split_at_mut(3);
        left[0] *= left[1];
        dot(left, left) * dot(&left[1..], &left[..2])
    }
}

#[test]
fn the_halves_of_a_split_are_not_copied() {
    #[autodiff_core::differentiable(reverse)]
    fn distance(left: &mut [f64], right: &mut [f64]) -> f64 {
        right[0] *= left[0];
        right[0] * detach(right.as_ptr().addr().wrapping_sub(left.as_ptr().addr())) as f64
    }
    #[autodiff_core::differentiable(reverse)]
    fn split(mut x: [f64; 4]) -> f64 {
        let (left, right) = x.split_at_mut(3);
        distance(left, right)
    }
    assert_eq!(split::value_and_grad([2.0, 0.0, 0.0, 5.0]), (240.0, [120.0, 0.0, 0.0, 48.0]));
}
