//! Writes to arrays, slices and `Vec`s.

use std::mem;

use crate::weigh;

programs! { x;
    compound_assignment { let mut a = x[0]; a += x[1]; a *= a; a -= x[2]; a /= x[3]; a %= 50.0; a }
    element_reads_itself { let mut v = x.to_vec(); v[0] *= v[0]; v[1] /= v[0]; v[2] -= v[2] * v[1]; weigh(&v) }
    scatter_with_repeats {
        let mut v = [0.0; 3];
        for (i, at) in [0, 2, 0, 1, 2, 2].into_iter().enumerate() {
            v[at] = x[i];
        }
        weigh(&v)
    }
    scatter_add { let mut v = vec![0.0; 4]; for i in 0..6 { v[i * i % 4] += x[i] * x[5 - i]; } weigh(&v) }
    prefix_product { let mut v = x.to_vec(); for i in 1..v.len() { v[i] *= v[i - 1]; } weigh(&v) }
    nested_rows {
        let mut m = vec![vec![0.0; 3]; 2];
        for i in 0..6 {
            m[i / 3][i % 3] = x[i] * m[0][0] + x[i];
        }
        m.swap(0, 1);
        weigh(&m.concat())
    }
    element_reference {
        let mut v = x.to_vec();
        let r = if x[0] > 0.0 { &mut v[1] } else { &mut v[2] };
        *r *= x[3];
        weigh(&v)
    }
    destructuring_assignment {
        let (mut a, mut b) = (x[0], x[1]);
        for _ in 0..3 {
            (a, b) = (b, a * b);
        }
        [a, b] = [b, a];
        a - 2.0 * b
    }
    swap_and_reverse { let mut v = x.to_vec(); v.swap(0, 4); v.swap(2, 2); v[1..].reverse(); weigh(&v) }
    rotate { let mut v = x.to_vec(); v.rotate_left(2); v[1..].rotate_right(1); weigh(&v) }
    fill {
        let mut v = x.to_vec();
        v[..2].fill(x[3] * x[4]);
        let mut t = x[0];
        v[4..].fill_with(|| {
            t *= x[1];
            t
        });
        weigh(&v)
    }
    copy_from_slice {
        let mut v = [0.0; 6];
        v[..3].copy_from_slice(&x[3..]);
        v[3..].clone_from_slice(&x[1..4]);
        weigh(&v)
    }
    copy_within { let mut v = x.to_vec(); v.copy_within(0..3, 1); v.copy_within(3.., 2); weigh(&v) }
    split_at_mut {
        let mut v = x.to_vec();
        let (a, b) = v.split_at_mut(3);
        a[0] *= b[1];
        a.swap_with_slice(b);
        weigh(&v)
    }
    split_ends_mut {
        let mut v = x.to_vec();
        if let Some((first, rest)) = v.split_first_mut() { *first *= rest[0]; }
        if let Some((last, rest)) = v.split_last_mut() { rest[1] *= *last; }
        if let Some((a, b)) = v.split_at_mut_checked(2) { a[1] += b[1]; }
        weigh(v.as_mut_slice())
    }
    ends_mut {
        let mut v = x.to_vec();
        *v.first_mut().unwrap() *= x[2];
        *v.last_mut().unwrap() *= x[1];
        if let Some(e) = v.get_mut(3) {
            *e = e.exp();
        }
        weigh(&v)
    }
    reading_splits {
        let ((a, rest), (z, _)) = (x.split_first().unwrap(), x.split_last().unwrap());
        let (left, right) = rest.split_at(2);
        a * z
            + weigh(left) * weigh(right)
            + x.split_at_checked(9).map_or(1.0, |(l, _)| l[0])
            + weigh(x.get(1..3).unwrap())
    }
    push_and_pop {
        let mut v = Vec::with_capacity(4);
        for e in x {
            v.push(e * e);
        }
        let top = v.pop().unwrap();
        v.push(top * v[0]);
        weigh(&v)
    }
    truncate_and_clear {
        let mut v = x.to_vec();
        v.truncate(4);
        let a = weigh(&v);
        v.clear();
        v.shrink_to_fit();
        v.reserve(2);
        v.push(a);
        weigh(&v)
    }
    resize { let mut v = x.to_vec(); v.resize(3, 0.0); v.resize(5, x[5]); v.resize_with(7, || x[4] * x[3]); weigh(&v) }
    insert_and_remove {
        let mut v = x.to_vec();
        v.insert(1, x[0] * x[5]);
        let a = v.remove(3);
        let b = v.swap_remove(0);
        weigh(&v) + a * b
    }
    extend {
        let mut v = vec![x[0]];
        v.extend(x.iter().map(|e| e * e));
        v.extend(&x[..2]);
        v.extend([x[3], 1.0]);
        v.extend_from_slice(&x[4..]);
        v.extend_from_within(1..3);
        weigh(&v)
    }
    split_off_and_append {
        let mut v = x.to_vec();
        let mut tail = v.split_off(2);
        tail.append(&mut v);
        weigh(&tail) + weigh(&v)
    }
    drain { let mut v = x.to_vec(); let p: f64 = v.drain(1..3).product(); v.drain(..1); p * weigh(&v) }
    retain { let mut v = x.to_vec(); v.retain(|e| *e > -1.0); v.retain_mut(|e| { *e *= x[0]; *e < 1.0 }); weigh(&v) }
    dedup {
        let mut v = vec![x[0], x[0], x[1], x[2], x[2], x[3]];
        v.dedup();
        v.dedup_by(|a, b| a.signum() == b.signum());
        weigh(&v)
    }
    concat_and_repeat { weigh(&[&x[..2], &x[3..]].concat()) * weigh(&x[1..3].repeat(2)) }
    sort {
        let mut v = x.to_vec();
        v.sort_by(|a, b| a.partial_cmp(b).unwrap());
        let up = weigh(&v);
        v.sort_unstable_by(|a, b| b.abs().total_cmp(&a.abs()));
        up * weigh(&v)
    }
    sort_by_path_and_key {
        let mut v = x.to_vec();
        v.sort_by(f64::total_cmp);
        v.sort_by_key(|e| *e > 0.0 && *e < 1.0);
        weigh(&v)
    }
    sort_pairs {
        let mut v: Vec<(usize, f64)> = x.iter().copied().enumerate().collect();
        v.sort_by(|a, b| a.1.total_cmp(&b.1));
        v[0].1 * v[1].0 as f64 + v[5].1
    }
    memory_functions {
        let (mut a, mut b) = (x[0], x[1]);
        mem::swap(&mut a, &mut b);
        let c = mem::replace(&mut a, x[2] * b);
        let d = mem::take(&mut b);
        a * c + d + b
    }
    swapped_buffers {
        let (mut now, mut next) = (x.to_vec(), vec![0.0; 6]);
        for _ in 0..3 { for i in 1..5 { next[i] = now[i - 1] * now[i + 1] + now[i]; } mem::swap(&mut now, &mut next); }
        weigh(&mem::take(&mut now)) + weigh(&now)
    }
    clone_is_independent {
        let mut a = x.to_vec();
        let b = a.clone();
        a[0] *= b[1];
        let mut c = [x[0], x[1]];
        let d = c;
        c[0] *= d[1];
        weigh(&a) * weigh(&b) + c[0] * d[0]
    }
    array_from_fn_and_map { let a: [f64; 3] = std::array::from_fn(|i| x[i] * x[i + 3]); weigh(&a.map(f64::exp)) }
    array_conversions {
        let a: [f64; 3] = x[..3].try_into().unwrap();
        let b = <[f64; 2]>::try_from(&x[4..]).unwrap();
        weigh(&Vec::from(a)) * b[1]
    }
    boxed_value { let mut b = Box::new(x[0]); *b *= x[1]; *b * *b }
    tuple_fields { let mut t = (x[0], (x[1], 2usize)); t.1.0 *= t.0; t.1.1 += 1; t.0 = x[t.1.1]; t.0 * t.1.0 }
    index_changes_after_use {
        let mut v = x.to_vec();
        let mut i = 0;
        while i < 5 {
            v[i + 1] *= v[i];
            i += 2;
        }
        weigh(&v)
    }
    operand_written_by_its_neighbour { let mut a = x[0]; let b = a * { a *= x[1]; a } + a; a * b }
    boxed_slice { let mut b: Box<[f64]> = x.to_vec().into_boxed_slice(); b[0] *= b[1]; weigh(&b) }
    clone_from { let mut a = vec![0.0; 6]; let b = x.to_vec(); a.clone_from(&b); weigh(&a) }
    swapped_slice_variables {
        let (mut a, mut b) = (x.to_vec(), vec![0.0; 6]);
        let (mut from, mut to) = (&mut a, &mut b);
        for _ in 0..3 { for i in 0..6 { to[i] = from[i].sin() * from[5 - i]; } mem::swap(&mut from, &mut to); }
        weigh(from)
    }
}

fn largest_gap(a: f64, others: &[f64]) -> f64 {
    others.iter().map(|other| (a - other).abs()).fold(0.0, f64::max)
}

programs! { x;
    plain_code_only_reads_a_borrowed_constant_buffer {
        let (mut limits, mut sum) = ([0.5f64; 6], 0.0);
        for (v, part) in x.iter().zip(limits.chunks_mut(2)) {
            let gap = largest_gap(v * part[part.len() - 1], &part[..]);
            part[0] = if gap > 0.4 { 2.0 } else { 3.0 };
            sum += v.sin();
        }
        sum * limits[0] + x[3] * limits[2]
    }
}
