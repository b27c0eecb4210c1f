//! What plain code makes is dropped where the function drops it.

use std::cell::RefCell;

use autodiff_core::differentiable;
use autodiff_tests::trace::{Guard, of, seen};

struct Meter(Guard);

fn meter(number: f64) -> Meter {
    seen(number);
    Meter(Guard(number))
}

impl Meter {
    fn read(&self) -> f64 {
        seen(self.0.0 + 0.5)
    }

    fn level(&self) -> Option<f64> {
        Some(self.read())
    }
}

struct Unit;

impl Drop for Unit {
    fn drop(&mut self) {
        seen(-99.0);
    }
}

macro_rules! guard {
    ($number:expr) => {
        Guard($number)
    };
}

#[differentiable(reverse, forward)]
fn noisy(v: f64) -> f64 {
    v * seen(7.0)
}

traced! { x, of(4);
    temporaries_outlive_later_operands {
        let y = x[0] * meter(1.0).read() + x[1] * meter(2.0).read();
        y * seen(3.0)
    }
    a_temporary_outlives_a_marked_call { let y = meter(1.0).read() * noisy(x[0]); y * seen(3.0) }
    temporaries_in_the_result { x[0] * meter(1.0).read() + x[1] * meter(2.0).read() }
    temporaries_of_an_update {
        let mut y = x[0];
        y += meter(1.0).read() * x[1] * seen(2.0);
        y * seen(3.0)
    }
    a_condition_drops_its_temporaries_first {
        if meter(1.0).read() * x[0] < 9.0 * seen(2.0) { x[1] * seen(3.0) } else { x[2] }
    }
    a_scrutinee_lasts_through_the_arms {
        let y = match meter(1.0).level() { Some(level) => level * x[0] * seen(2.0), None => x[1] };
        y * seen(3.0)
    }
    a_failed_test_drops_its_scrutinee_first {
        let y = if let None = meter(1.0).level() { x[0] } else { x[1] * seen(2.0) };
        y * seen(3.0)
    }
    a_chain_of_tests_keeps_its_scrutinees {
        if let Some(a) = Some(x[0]) && meter(1.0).read() > 0.0 && let Some(b) = meter(2.0).level() { a * b * seen(3.0) } else { x[1] }
    }
    a_guard_in_a_pair { let pair = (Guard(1.0), x[0].sin()); let (_, y) = pair; y * seen(2.0) }
    a_guard_that_a_closure_takes {
        let held = meter(1.0);
        let y = { let scaled = move |v: f64| v * held.read(); scaled(x[0]) };
        y * seen(2.0)
    }
    a_loop_keeps_each_scrutinee { let (mut y, mut n) = (x[0], 0); while let Some(level) = meter(1.0).level() { y *= level * seen(2.0); n += 1; if n == 2 { break; } } y }
    an_ignored_item { let mut y = x[0]; for _ in vec![Guard(1.0), Guard(2.0)] { y *= x[1] * seen(3.0); } y * seen(4.0) }
    a_statement_that_moves { let guard = Guard(1.0); let y = x[0] * seen(2.0); #[allow(path_statements)] { guard; } y * seen(3.0) }
    a_pair_that_is_used_twice { let pair = (meter(1.0), meter(2.0)); x[0] * pair.0.read() + x[1] * pair.1.read() }
    a_guard_looks_before_its_arm_takes {
        let found = Some(meter(1.0));
        let y = match found { Some(one) if one.read() > 0.0 => x[0] * one.read(), _ => x[1] };
        y * seen(2.0)
    }
    a_closure_leaves_its_block { let scaled = { let by = seen(1.0); let w = x[1]; move |v: f64| v * w * by }; scaled(x[0]) * scaled(x[2]) }
    temporaries_of_each_call_of_a_closure { x.iter().map(|v| v * meter(1.0).read() * seen(2.0)).sum() }
    a_field_of_a_temporary { let y = x[0] * meter(1.0).0.0 * seen(2.0); y * seen(3.0) }
    a_labelled_block {
        let y = 'pick: { let _guard = Guard(1.0); if x[0] > 0.0 { break 'pick x[1] * seen(2.0); } x[2] };
        y * seen(3.0)
    }
    a_branch_beside_an_early_return {
        let mut y = x[1];
        if x[0] > -9.0 { let _guard = Guard(1.0); y *= x[2]; } else { return y; }
        y * seen(2.0)
    }
    a_guard_from_a_macro { let y = { let _guard = guard!(1.0); x[0] * seen(2.0) }; y * seen(3.0) }
    a_unit_struct { let y = { let _guard = Unit; x[0] * seen(2.0) }; y * seen(3.0) }
    guards_in_a_tuple { let y = { let (_a, _b) = (Guard(1.0), Guard(2.0)); x[0] * seen(3.0) }; y * seen(4.0) }
    a_guard_that_is_assigned_later { let y = { let _guard; _guard = Guard(1.0); x[0] * seen(2.0) }; y * seen(3.0) }
    a_guard_bound_by_the_last_arm {
        let y = match Some(Guard(1.0)) { None => x[1], Some(guard) => guard.0 * x[0] };
        y * seen(2.0)
    }
    a_borrow_in_the_head_of_a_loop {
        let (weights, mut y) = (RefCell::new(vec![0.5, 1.5]), x[0]);
        for weight in weights.borrow().iter() { y = y.sin() * weight; }
        weights.borrow_mut().push(2.0);
        y * weights.borrow()[2]
    }
}

traced! { x, of(2);
    an_iterator_ends_with_its_block {
        let guards = vec![Guard(1.0), Guard(2.0)];
        let first = { let mut scaled = guards.into_iter().map(|guard| guard.0 * x[0]); scaled.next().unwrap() };
        first * x[1] * seen(0.0)
    }
    a_closure_drops_its_argument {
        let scaled = |guard: Guard, v: f64| guard.0 * v;
        let first = scaled(Guard(2.0), x[0]);
        first * x[1] * seen(0.0)
    }
}

traced! { x, of(2);
    an_unused_variable_drops_its_temporaries {
        x[1] * { let _unused = x[0] * Guard(2.0).clone().0; seen(0.0); x[0] }
    }
}

traced! { x, of(2);
    a_temporary_outlives_the_rest_of_its_tuple {
        let pair = (x[0] * Guard(2.0).clone().0, x[1] * seen(0.0));
        pair.0 * pair.1 * seen(1.0)
    }
}

traced! { x, of(2);
    a_detached_temporary_outlives_its_expression {
        let mut level = x[0];
        level *= x[1];
        let scaled = level * autodiff_core::detach(0.0 * level + Guard(2.0).clone().0) * seen(0.0);
        scaled * seen(1.0)
    }
}

#[derive(autodiff_core::Differentiable)]
struct Window {
    gain: f64,
    len: usize,
}

fn counted(len: usize) -> usize {
    len + usize::from(seen(8.0) < 0.0)
}

traced! { x, of(4);
    a_temporary_in_a_borrowed_range_lasts_to_the_end_of_its_let {
        let window = Window { gain: x[0], len: 2 };
        let part = &x[..usize::from(meter(1.0).level().is_some()) + counted(window.len)];
        part[2] * window.gain
    }
}
