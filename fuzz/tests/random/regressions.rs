//! One small program for each fault.

// The programs keep the spelling that found the fault.
#![allow(clippy::style, clippy::complexity, clippy::perf, clippy::suspicious)]

use autodiff_core::differentiable;

#[test]
fn a_result_that_its_rule_reads_is_then_changed() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut root = x.sqrt();
        root -= x;
        root
    }
    assert_eq!(f::value_and_grad(4.0), (-2.0, -0.75));
}

#[test]
fn a_slice_pattern_walks_a_constant() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let table = [1.0, 2.0, 4.0];
        let mut rest = if x > 0.0 { &table[..] } else { &table[1..] };
        let mut sum = 0.0;
        while let [first, tail @ ..] = rest {
            rest = tail;
            sum += *first * x;
        }
        sum
    }
    assert_eq!(f::value_and_grad(2.0), (14.0, 7.0));
}

#[test]
fn a_borrow_outlives_the_reference_that_it_came_from() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let table = [3.0, 5.0];
        let mut rest = &table[..];
        let first = &rest[0];
        rest = &table[1..];
        *first * x + rest[0]
    }
    assert_eq!(f::value_and_grad(2.0), (11.0, 3.0));
}

#[test]
fn a_constant_becomes_active_through_a_methods_reference() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut cached: Option<f64> = None;
        *cached.get_or_insert(3.0) *= x;
        cached.unwrap_or(0.0)
    }
    assert_eq!(f::value_and_grad(2.0), (6.0, 3.0));
}

#[test]
fn nothing_reads_whether_an_option_is_present() {
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        let table = [1.0, 2.0];
        let _unused = table.get(x.len() / 2).copied().is_some();
        x[0]
    }
    assert_eq!(f::value_and_grad(&[2.0]), (2.0, vec![1.0]));
}

#[test]
fn testing_a_pattern_moves_nothing() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut table = [1.0, 2.0];
        let mut sum = x;
        if let Some((first, rest)) = table.split_first_mut() {
            *first += rest[0];
            sum *= x;
        }
        sum * table[0]
    }
    assert_eq!(f::value_and_grad(2.0), (12.0, 12.0));
}

#[test]
fn only_the_length_of_an_active_array_is_used() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let pair = [x, x * x];
        pair.map(|_| 3.0)[1] * x
    }
    assert_eq!(f::value_and_grad(2.0), (6.0, 3.0));
}

#[test]
fn an_active_value_picks_what_a_constant_is_multiplied_by() {
    fn start() -> f64 {
        3.0
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut scale = start();
        scale *= if x > 0.0 { 2.0 } else { 5.0 };
        scale * x
    }
    assert_eq!(f::value_and_grad(2.0), (12.0, 6.0));
}

#[test]
fn a_constant_wins_a_running_maximum() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut largest = x;
        for i in 0..3 {
            largest = largest.max(i as f64);
        }
        largest * x
    }
    assert_eq!(f::value_and_grad(1.0), (2.0, 2.0));
    assert_eq!(f::value_and_grad(3.0), (9.0, 6.0));
}

#[test]
fn a_slice_pattern_walks_one_of_two_slices() {
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        let table = [3.0, 5.0];
        let mut rest = if x[0] > 0.0 { &table[..] } else { x };
        let mut product = x[1];
        while let [first, tail @ ..] = rest {
            rest = tail;
            product *= first;
        }
        product
    }
    assert_eq!(f::value_and_grad(&[1.0, 2.0]), (30.0, vec![0.0, 15.0]));
    assert_eq!(f::value_and_grad(&[-1.0, 2.0]), (-4.0, vec![4.0, -4.0]));
}

#[test]
fn a_constant_of_unknown_type_is_sliced_in_place_of_an_active_slice() {
    fn table() -> [f64; 2] {
        [3.0, 5.0]
    }
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        let mut constants = table();
        constants.swap(0, 1);
        let chosen = if x[0] > 0.0 { x } else { &constants[..] };
        chosen[0] * x[1]
    }
    assert_eq!(f::value_and_grad(&[1.0, 2.0]), (2.0, vec![2.0, 1.0]));
    assert_eq!(f::value_and_grad(&[-1.0, 2.0]), (10.0, vec![0.0, 5.0]));
}

#[test]
fn plain_code_takes_two_parts_of_a_constant() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut table = [2.0, 3.0, 5.0];
        if let [first, .., last] = &mut table[..] {
            std::mem::swap(first, last);
        }
        let (left, right) = table.split_at_mut(1);
        left.swap_with_slice(&mut right[..1]);
        x * (table[0] + 10.0 * table[1])
    }
    assert_eq!(f::value_and_grad(1.0), (53.0, 53.0));
}

#[test]
fn an_active_vec_is_only_counted() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut seen = vec![x];
        seen.push(x * x);
        seen.iter().filter(|value| **value > 1.0).count() as f64 * x
    }
    assert_eq!(f::value_and_grad(3.0), (6.0, 2.0));
}

#[test]
fn a_callee_writes_to_part_of_a_constant_of_unknown_type() {
    fn table() -> [f64; 3] {
        [2.0, 3.0, 5.0]
    }
    #[differentiable(reverse)]
    fn add_scaled(to: &mut [f64], from: &[f64], by: f64) {
        to[0] += by * from[0];
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut values = table();
        let (left, right) = values.split_at_mut(1);
        add_scaled(right, left, x);
        values[1]
    }
    assert_eq!(f::value_and_grad(4.0), (11.0, 2.0));
}

#[test]
fn a_passed_closure_has_bindings_of_unknown_type() {
    #[differentiable(reverse)]
    fn apply(function: impl Fn(f64) -> f64, x: f64) -> f64 {
        function(x)
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        apply(
            |y| {
                let square = y * y;
                apply(|z| z * square, y)
            },
            x,
        )
    }
    assert_eq!(f::value_and_grad(3.0), (27.0, 27.0));
}

#[test]
fn a_slice_pattern_walks_a_returned_slice() {
    #[differentiable(reverse)]
    fn tail(x: &[f64]) -> &[f64] {
        &x[1..]
    }
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        let (mut rest, mut product) = (tail(x), 1.0);
        while let [first, others @ ..] = rest {
            rest = others;
            product *= *first;
        }
        product
    }
    assert_eq!(f::value_and_grad(&[2.0, 3.0, 5.0]), (15.0, vec![0.0, 5.0, 3.0]));
}

#[test]
fn a_method_takes_self_by_value_at_second_order() {
    #[derive(autodiff_core::Differentiable)]
    struct Model {
        weights: Vec<f64>,
    }
    #[differentiable(hessian)]
    impl Model {
        fn scaled(mut self, by: f64) -> Self {
            self.weights[0] *= by;
            self
        }
    }
    #[differentiable(hessian)]
    fn f(x: f64) -> f64 {
        let mut model = Model { weights: vec![x * x] };
        model = model.scaled(x);
        model.weights[0]
    }
    assert_eq!(f::hvp(2.0, 1.0), 12.0);
}

#[test]
fn snapshots_of_a_loop_over_filtered_constants() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let (table, mut y) = ([1.0, -1.0, 2.0], x);
        #[checkpoint(snapshots = 2)]
        for step in table.iter().filter(|step| **step > 0.0) {
            y = y * x + step;
        }
        y
    }
    assert_eq!(f::value_and_grad(2.0), (12.0, 13.0));
}

#[test]
fn only_the_callee_gives_the_type_of_a_passed_closures_sum() {
    #[differentiable(hessian)]
    fn apply(function: impl Fn(f64) -> f64, x: f64) -> f64 {
        function(x)
    }
    #[differentiable(hessian, checkpoint = recompute)]
    fn f(x: f64) -> f64 {
        let weights = [apply(|y| y * y, x), x];
        apply(move |y: f64| weights.iter().map(|weight| y * weight).sum(), x)
    }
    assert_eq!(f::hvp(2.0, 1.0), 14.0);
}

#[test]
fn snapshots_of_a_loop_that_walks_a_constant() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let table = [1.0, 2.0];
        let (mut rest, mut y) = (&table[..], x);
        #[checkpoint(snapshots = 2)]
        for _ in 0..2 {
            y = y * x + rest[0];
            rest = &rest[1..];
        }
        y
    }
    assert_eq!(f::value_and_grad(2.0), (12.0, 13.0));
}

#[test]
fn a_chunk_of_a_constant_starts_where_an_active_value_says() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let table = [2.0, 3.0, 5.0];
        table[usize::from(x > 0.0)..].first_chunk::<2>().map_or(x, |&[a, b]| a * b * x)
    }
    assert_eq!(f::value_and_grad(2.0), (30.0, 15.0));
}

#[differentiable(reverse)]
fn after_first(x: &[f64]) -> &[f64] {
    &x[1..]
}

#[test]
fn a_returned_slice_is_read_before_its_owner_changes() {
    #[differentiable(reverse, checkpoint = recompute)]
    fn f(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        let square = after_first(&v)[0].powi(2);
        v.push(square);
        v[0] * v[2]
    }
    assert_eq!(f::value_and_grad(&[2.0, 3.0]), (18.0, vec![9.0, 12.0]));
}

#[test]
fn snapshots_walk_a_returned_slice() {
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        let mut product = x[0];
        #[checkpoint(snapshots = 2)]
        for factor in after_first(x).iter() {
            product *= factor;
        }
        product
    }
    assert_eq!(f::value_and_grad(&[2.0, 3.0, 5.0]), (30.0, vec![15.0, 10.0, 6.0]));
}

#[test]
fn snapshots_walk_borrowed_constants() {
    struct Schedule {
        rates: Vec<f64>,
    }
    #[differentiable(reverse, wrt(x))]
    fn f(mut x: f64, schedule: &Schedule) -> f64 {
        let table = [1.0, 2.0, 3.0, 5.0];
        let mut rest = table.iter().copied();
        rest.next();
        #[checkpoint(snapshots = 2)]
        for factor in rest {
            x *= factor;
        }
        #[checkpoint(snapshots = 2)]
        for (i, factor) in table.split_at(2).1.iter().enumerate() {
            x *= factor + i as f64;
        }
        #[checkpoint(snapshots = 2)]
        for rate in &schedule.rates {
            x *= x * rate;
        }
        x
    }
    assert_eq!(f::value_and_grad(1.0, &Schedule { rates: vec![0.5] }), (145_800.0, 291_600.0));
}

#[test]
fn a_loop_that_is_run_again_may_give_none() {
    #[differentiable(reverse, checkpoint = recompute)]
    fn f(x: &[f64]) -> f64 {
        let mut total = 0.0;
        for &v in x {
            total += v * x.iter().skip_while(|_| v < 0.0).map(|_| x.get(1).copied()).sum::<Option<f64>>().unwrap_or(v);
        }
        total
    }
    assert_eq!(f::value_and_grad(&[-1.0, 3.0]), (18.0, vec![0.0, 12.0]));
}

#[test]
fn a_zip_with_a_plain_iterator_is_reversed() {
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        let weights = std::collections::VecDeque::from([1.0, 2.0, 3.0]);
        let by_weights = weights.iter().zip(x).rev().fold(0.0, |sum, (w, v)| 10.0 * sum + w * v);
        x.iter().zip(weights.iter().skip(2)).rev().fold(by_weights, |sum, (v, w)| sum + w * v)
    }
    assert_eq!(f::value_and_grad(&[1.0, 1.0]), (24.0, vec![4.0, 20.0]));
}

#[test]
fn a_chosen_slice_may_point_into_an_unused_result() {
    #[differentiable(reverse)]
    fn pair(x: f64) -> (f64, [f64; 2]) {
        (x, [x; 2])
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let (mut unused, mut used) = (pair(x), [x; 2]);
        let chosen = if x < 0.0 { &mut unused.1[..] } else { &mut used[..] };
        chosen[1] = x * x;
        used[1]
    }
    assert_eq!((f::grad(-3.0), f::grad(3.0)), (1.0, 6.0));
}

#[test]
fn a_constant_of_unknown_type_is_returned_early() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut weights = {
            let parts = [0.5, x];
            parts.map(|_| 0.75f64)
        };
        let pair = (weights[0], weights);
        if x < 0.0 {
            return pair.0;
        }
        weights[1] *= pair.0 * x;
        weights[1]
    }
    assert_eq!((f::grad(-1.0), f::grad(1.0)), (0.0, 0.5625));
}

#[test]
fn a_tape_of_vectors_fits_the_measured_bytes_at_any_address() {
    #[differentiable(reverse, ops_per_byte = 0)]
    fn f(x: &[f64]) -> f64 {
        let mut total = 0.0;
        for &rate in x {
            let mut state = rate;
            for k in 0..x.len() {
                state = (state * rate + x[k]).sin();
            }
            total += state * rate;
        }
        total
    }
    let (x, mut measured) = ([0.5; 32], autodiff_core::Workspace::new());
    let value = f::vjp_in(&mut measured, &x, &mut [0.0; 32], 1.0);
    let mut bytes = vec![0; measured.high_water() + 15 + 64];
    for offset in 0..64 {
        let mut workspace = autodiff_core::Workspace::over(&mut bytes[offset..][..measured.high_water() + 15]);
        assert_eq!(f::vjp_in(&mut workspace, &x, &mut [0.0; 32], 1.0), value);
    }
}

#[test]
fn unused_code_reads_a_constant_through_a_mutable_reference() {
    #[differentiable(reverse)]
    fn apply(function: impl Fn(f64) -> f64, at: f64) -> f64 {
        function(at)
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut scale: f64 = 0.5;
        let borrowed = &mut scale;
        let _unused = apply(|a| a * x, *borrowed);
        scale * x
    }
    assert_eq!(f::grad(3.0), 0.5);
}

#[test]
fn only_the_forward_sweep_says_how_long_an_array_is() {
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        let mut total = 0.0;
        for &factor in x {
            let [_first, _, _] = std::array::from_fn::<f64, 3, _>(|_| x.iter().sum());
            let mut power = 1.0;
            for _ in 0..2 {
                power *= factor;
            }
            total += power;
        }
        total
    }
    let mut gradient = [0.0; 2];
    assert_eq!((f::vjp(&[2.0, 3.0], &mut gradient, 1.0), gradient), (13.0, [4.0, 6.0]));
}

#[test]
fn a_chosen_part_of_a_constant_of_unknown_type_is_filled() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let (mut long, mut short) = (Vec::from_iter([1.0; 3]), [2.0; 2]);
        let chosen = if x > 0.0 { &mut long[..] } else { &mut short[..] };
        chosen.fill(x);
        long.iter().sum::<f64>() + short.iter().sum::<f64>()
    }
    assert_eq!([f::value_and_grad(1.0), f::value_and_grad(-1.0)], [(7.0, 3.0), (1.0, 2.0)]);
}

#[test]
fn two_fields_of_a_borrowed_parameter_go_to_one_call() {
    #[differentiable(reverse)]
    fn product(a: &[f64], b: &[f64]) -> f64 {
        a[0] * b[0]
    }
    #[differentiable(reverse)]
    fn f(pair: &([f64; 1], [f64; 1])) -> f64 {
        product(&pair.0, &pair.1)
    }
    assert_eq!(f::grad(&([2.0], [3.0])), ([3.0], [2.0]));
}

#[test]
fn a_slice_returned_from_a_chosen_one_is_let_go_before_a_write() {
    #[differentiable(reverse)]
    fn tail(values: &[f64]) -> &[f64] {
        &values[1..]
    }
    #[differentiable(reverse, checkpoint = recompute)]
    fn f(x: &[f64]) -> f64 {
        let (mut own, mut product) = ([x[0]; 2], [1.0]);
        for round in 0..2 {
            product[0] *= tail(if round == 0 { &x[..] } else { &own[..] })[0].powi(2);
            own[1] += product[0];
        }
        product[0]
    }
    assert_eq!(f::value_and_grad(&[1.0, 2.0]), (100.0, vec![40.0, 260.0]));
}

#[test]
fn plain_code_changes_a_copy_that_only_a_condition_reads() {
    struct Row {
        entries: Vec<f64>,
    }
    #[differentiable(reverse)]
    fn f(values: &mut [f64]) {
        let first = values[0];
        let mut rows = vec![Row { entries: vec![values[1]] }];
        for row in rows.iter_mut() {
            if row.entries.len() < 2 {
                row.entries.push(first * first);
            }
        }
        if rows[0].entries[1] > 0.0 {
            values[0] *= values[1];
        }
    }
    let mut adjoints = [1.0, 0.0];
    f::vjp(&mut [2.0, 3.0], &mut adjoints);
    assert_eq!(adjoints, [3.0, 2.0]);
}

#[test]
fn snapshots_count_the_split_off_rest_of_a_constant() {
    #[differentiable(reverse)]
    fn f(mut x: f64) -> f64 {
        let mut factors = vec![2.0f64; 3];
        if let Some((_, rest)) = factors.split_first_mut() {
            #[checkpoint(snapshots = 5)]
            for _factor in rest.iter() {
                x *= x + 2.0;
            }
        }
        x
    }
    assert_eq!(f::value_and_grad(1.0), (15.0, 32.0));
}

#[test]
fn a_plain_initializer_calls_a_method_of_a_mutable_constant() {
    #[derive(Clone, Copy, autodiff_core::Differentiable)]
    struct Arm(f64, f64);
    #[derive(autodiff_core::Differentiable)]
    struct Table {
        rows: Vec<f64>,
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        #[allow(unused_mut)]
        let mut table = Table { rows: vec![2.0, 3.0] };
        let arm = Arm(table.rows.get(1).copied().map_or(x, |row| row), x);
        if arm.0 < arm.1 { x * table.rows[0] } else { x * table.rows[1] }
    }
    assert_eq!([f::grad(4.0), f::grad(1.0)], [2.0, 3.0]);
}

#[test]
fn plain_code_reads_through_a_mutable_binding_of_a_constant() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut limit = (Some(3.0f64), "name");
        if let (Some(ref mut top), _) = limit {
            let Some(_shown) = Some(format!("{}", *top * x)) else { return *top };
        }
        x * limit.0.unwrap()
    }
    assert_eq!(f::grad(2.0), 3.0);
}

#[test]
fn a_lent_element_that_only_decides_is_mapped() {
    #[differentiable(reverse)]
    fn scaled(values: &mut [f64], by: f64) -> Option<&mut f64> {
        values[1] *= by;
        values.get_mut(1)
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        if scaled(&mut [1.0, 2.0].to_vec(), x).map(|element| *element).unwrap_or(0.0) < 5.0 { x * x } else { x }
    }
    assert_eq!([f::grad(2.0), f::grad(3.0)], [4.0, 1.0]);
}

#[test]
fn a_closure_captures_a_constant_that_was_filled_in_before() {
    #[differentiable(reverse)]
    fn twice(function: impl Fn(f64) -> f64, x: f64) -> f64 {
        function(function(x))
    }
    fn gains() -> [f64; 2] {
        [1.0, 2.0]
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut table = gains();
        table.reverse();
        twice(|v| v * v * table[0], x)
    }
    assert_eq!(f::value_and_grad(1.0), (8.0, 32.0));
}

#[test]
fn a_constant_peekable_is_tested_against_an_active_value() {
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut knots = [1.0f64, 2.0, 4.0].iter().copied().peekable();
        let below = knots.next_if(|&knot| knot < x).unwrap_or(x);
        below * x * knots.next().unwrap()
    }
    assert_eq!([f::grad(3.0), f::grad(0.5)], [2.0, 1.0]);
}

#[test]
fn a_constant_temporary_of_a_derived_type_is_written() {
    #[derive(autodiff_core::Differentiable)]
    struct Total(f64);
    #[differentiable(reverse)]
    fn add(total: &mut Total, x: f64) -> f64 {
        total.0 += x;
        total.0 * x
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        add(&mut Total(1.0), x)
    }
    assert_eq!(f::grad(2.0), 5.0);
}

#[test]
fn a_variant_has_one_field_written_in_a_loop_over_another() {
    #[derive(autodiff_core::Differentiable)]
    enum Sum {
        Open { total: f64, terms: [f64; 2] },
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        let mut sum = Sum::Open { total: 0.0, terms: [x, x * x] };
        let Sum::Open { total, terms } = &mut sum;
        for term in terms.iter() {
            *total += term * x;
        }
        *total
    }
    assert_eq!(f::value_and_grad(2.0), (12.0, 16.0));
}

#[test]
fn a_closure_that_changes_nothing_is_lent_mutably_to_a_plain_call() {
    #[differentiable(reverse)]
    fn apply(function: &mut dyn FnMut(f64) -> f64, x: f64) -> f64 {
        function(x)
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        if apply(&mut |v| v * x, 2.0) > 3.0 { x * x } else { x }
    }
    assert_eq!([f::grad(2.0), f::grad(1.0)], [4.0, 1.0]);
}

#[test]
fn a_temporary_is_borrowed_in_a_block_with_an_import() {
    #[differentiable(reverse, wrt(x))]
    fn per_letter(name: &String, x: f64) -> f64 {
        x * name.capacity().min(2) as f64
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        x + {
            use std::f64::consts::E;
            per_letter(&String::from("ab"), x) * E.floor()
        }
    }
    assert_eq!(f::grad(1.0), 5.0);
}

#[test]
fn snapshots_run_a_call_that_returns_an_iterator() {
    #[differentiable(reverse)]
    fn powers(x: f64) -> impl Iterator<Item = f64> {
        [x, x * x].into_iter()
    }
    #[differentiable(reverse)]
    fn f(mut x: f64) -> f64 {
        #[checkpoint(snapshots = 2)]
        for _ in 0..2 {
            x = powers(x).fold(0.0, |sum, power| sum + power);
        }
        #[checkpoint(recompute)]
        let last = powers(x).fold(0.0, |sum, power| sum + power);
        last
    }
    assert_eq!(f::value_and_grad(1.0), (42.0, 195.0));
}
