//! Operands, places and guards are evaluated in the function's order, and as often.

use std::ops::AddAssign;

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::trace::{of, seen};

#[derive(Clone, Copy, Differentiable)]
struct Charge {
    size: f64,
}

#[differentiable(reverse, forward)]
impl AddAssign for Charge {
    fn add_assign(&mut self, other: Self) {
        self.size += other.size;
    }
}

#[differentiable(hessian)]
impl Charge {
    fn times(self, other: Self) -> f64 {
        self.size * other.size.sin()
    }

    fn grow(&mut self, by: f64) -> Self {
        self.size *= by;
        *self
    }

    #[differentiable(wrt(v))]
    fn force(&self, v: f64) -> f64 {
        self.size * v.sin()
    }

    fn doubled(&self) -> f64 {
        2.0 * self.size
    }
}

#[derive(Differentiable)]
struct Bins {
    totals: [f64; 2],
}

fn next(cursor: &mut usize) -> usize {
    *cursor += 1;
    *cursor - 1
}

struct Ticket(u32);

impl Ticket {
    fn first(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }
}

traced! { x, of(4);
    an_overloaded_update_finds_its_place_first {
        let (mut all, mut at) = ([Charge { size: x[2] }, Charge { size: x[3] }], 0);
        all[next(&mut at)] += Charge { size: x[next(&mut at)] };
        all[0].size * all[1].size.sin()
    }
    a_primitive_update_finds_its_place_last {
        let (mut bins, mut at) = (Bins { totals: [x[2], x[3]] }, 0);
        bins.totals[next(&mut at)] += x[next(&mut at)];
        bins.totals[0] * bins.totals[1].sin()
    }
    an_update_by_a_reference_is_overloaded {
        let (mut totals, mut at) = ([x[2], x[3]], 0);
        totals[next(&mut at)] += &x[next(&mut at)];
        totals[0] * totals[1].sin()
    }
    a_copied_receiver_is_read_before_its_arguments { let mut q = Charge { size: x[0] }; q.times(q.grow(x[1])) + q.size }
    a_borrowed_receiver_is_not_copied { let mut q = Charge { size: x[0] }; q.grow(q.doubled()); q.size * x[1] }
    a_constant_receiver_is_read_before_its_arguments {
        let mut limit = 0.5_f64;
        limit.max({ limit = 9.0; x[0] }) * limit
    }
    a_guard_is_tried_for_each_alternative {
        match (x[0], x[1]) { (v, _) | (_, v) if v * seen(1.0) > 0.0 => v * x[2], _ => x[3] }
    }
    nested_alternatives_are_tried_in_order {
        match [(x[0], x[1]), (x[2], x[3])] { [(a, _) | (_, a), (b, _) | (_, b)] if a * b * seen(1.0) < -0.5 => a * b.sin(), _ => x[0] }
    }
    alternatives_of_constants {
        let pair = (Some(-2), Some(3));
        match pair { (Some(k), _) | (_, Some(k)) if k > 0 => f64::from(k) * x[0], _ => x[1] }
    }
    a_guard_runs_again_without_bindings { match 1 { 1 | 1..=2 if seen(1.0) > 9.0 * x[0].cos().abs() + 9.0 => x[0], _ => x[1] } }
    a_method_with_a_readers_name_writes {
        let (mut ticket, mut y) = (Ticket(1), x[0]);
        for v in x { y = y.sin() * f64::from(ticket.0) + v; ticket.first(); }
        y
    }
    an_unused_use_settles_a_literals_type {
        let step = 0.1;
        let _coarse = (x[0] as f32).max(step);
        (step as f64 - 0.1) * 1e9 * x[1]
    }
    a_later_use_settles_an_integers_type {
        let (large, small) = (1 << 31, 200);
        let (_wide, _narrow): (u32, u8) = (large, small);
        x[0] * (large as f64 * 1e-9) + x[1] * (!small) as f64
    }
    a_later_use_settles_a_counters_type { let mut y = 0.0; for i in 0..3 { let _byte: u8 = i; y += x[0] * x[1] * (!i) as f64; } y }
    a_call_settles_a_large_literals_type { let n = 5_000_000_000; seen(f64::from(u64::count_ones(n))); x[0] * x[1] / (n as f64) * 1e9 }
    a_fold_that_fails_keeps_its_errors_type {
        x.iter().copied().try_fold(x[0], |a, b| if b > 1.5 { Err(2_usize) } else { Ok(a * b) }).unwrap_or(x[1].sin())
    }
    a_value_that_is_always_there_keeps_its_errors_type { let found = Some(x[0]).ok_or(2_usize); found.unwrap_or(0.5).sin() }
}

#[differentiable(reverse)]
fn bounded(x: &[f64]) -> Result<f64, usize> {
    let mut y = x[0];
    #[checkpoint(snapshots = 2)]
    for v in x {
        y = y.sin() * v;
        if y > 9.0 {
            return Err(3);
        }
    }
    Ok(y)
}

programs! { x;
    an_error_leaves_a_loop_with_snapshots { bounded(x).unwrap_or(0.0) }
}

curved! { x;
    a_constant_temporary_is_a_receiver { Charge { size: 0.5 }.force(x[0]) * Charge { size: 2.0 }.grow(x[1]).size }
}

struct Meter;

impl From<&Meter> for f64 {
    fn from(_: &Meter) -> f64 {
        seen(1.0)
    }
}

traced! { x, of(2);
    a_users_conversion_of_a_constant_runs_once {
        let meter = Meter;
        let first: f64 = (&meter).into();
        x[0] * f64::from(&meter) * x[1] * first
    }
}

traced! { x, of(2);
    a_plain_closure_takes_a_length {
        let weight = |count: f64| count * seen(count);
        x[0] * x[1] * weight({ seen(x.len() as f64); 0.5 })
    }
}

curved! { x;
    a_mapped_result_is_assigned {
        let mut checked = Ok::<f64, usize>(x[0]);
        checked = checked.map(|v| v * x[1].sin());
        checked.unwrap_or(0.5)
    }
    a_collected_result_is_recomputed {
        #[checkpoint(recompute)]
        let squares = x.iter().map(|v| Ok::<f64, usize>(v * v)).collect::<Result<Vec<f64>, usize>>();
        squares.map(|all| all[0] * all[1]).unwrap_or(0.5)
    }
}

#[differentiable(reverse, forward, wrt(x))]
fn stepped(clock: &mut f64, x: f64) -> f64 {
    *clock += 0.5;
    *clock * x.sin()
}

traced! { x, of(2);
    a_condition_copies_its_receiver_first {
        let mut charge = Charge { size: x[0] };
        let is_large = seen(charge.times(charge.grow(3.0))) > 0.0;
        if is_large { charge.size * x[1] } else { x[1] }
    }
    a_detached_literal_is_lent { stepped(autodiff_core::detach(&mut 0.25), x[0]) * x[1] }
}

#[derive(Clone, Copy, Differentiable)]
struct Dial {
    level: f64,
    turns: u32,
    #[differentiable(skip)]
    offset: f64,
}

#[differentiable(reverse, forward)]
impl Dial {
    fn turn(&mut self) -> u32 {
        self.turns += 1;
        self.offset += 1.0;
        self.turns
    }

    fn count(&self) -> u32 {
        self.turns
    }

    fn scaled(self, by: u32) -> f64 {
        self.level * f64::from(self.turns + 10 * by)
    }
}

impl Dial {
    fn is_behind(self, turns: impl Into<u64>) -> bool {
        u64::from(self.turns) < turns.into()
    }

    fn is_unset(self, _: u32, _: &mut u32) -> bool {
        self.offset == 0.0
    }
}

#[derive(Clone, Copy)]
struct Tally(u32);

impl Tally {
    fn next(&mut self, _: bool) -> u32 {
        self.0 += 1;
        self.0
    }

    fn is_at(self, count: u32) -> bool {
        self.0 == count
    }

    fn put(&mut self, count: u32) {
        self.0 += count;
    }
}

traced! { x, of(2);
    a_receiver_is_copied_before_its_integers_change {
        let mut dial = Dial { level: x[0], turns: 0, offset: 0.0 };
        if dial.is_behind(dial.turn()) { dial.level * x[1] } else { x[1].sin() }
    }
    a_receiver_is_copied_before_its_skipped_fields_change {
        let (mut dial, mut spare) = (Dial { level: x[0], turns: 0, offset: 0.0 }, 0);
        if dial.is_unset(dial.turn(), &mut spare) { dial.level * x[1] } else { x[1].sin() }
    }
    a_receiver_is_copied_in_each_iteration {
        let (mut dial, mut y) = (Dial { level: x[0], turns: 0, offset: 0.0 }, x[1]);
        for _ in 0..3 { y = y.sin() * dial.scaled(dial.turn()) + dial.scaled(dial.count()); }
        y
    }
    a_constant_receiver_is_copied {
        let mut tally = Tally(0);
        if tally.is_at(tally.next(x[0] > 0.0)) { x[0] } else { x[0] * x[1] }
    }
    a_receiver_that_is_written_is_not_copied {
        let mut tally = Tally(1);
        tally.put(tally.0 + u32::from(tally.is_at(u32::from(x[0] < 99.0))));
        x[0] * x[1] * f64::from(tally.0)
    }
    an_option_is_copied_before_its_default_empties_it {
        let mut held = Some(x[0]);
        held.unwrap_or({ held = None; x[1].sin() }) * held.unwrap_or(x[1])
    }
    an_integer_is_copied_before_its_exponent_changes_it {
        let mut base = 2_u32;
        x[0] * x[1] * f64::from(base.pow({ base = 3; 2 + u32::from(x[0] > 99.0) }) + base)
    }
}

#[differentiable(reverse, forward)]
impl Dial {
    fn applied(self, by: u32, f: impl Fn(f64) -> f64) -> f64 {
        f(self.level) * f64::from(self.turns + 10 * by)
    }
}

traced! { x, of(2);
    a_receiver_is_copied_beside_a_closure {
        let mut dial = Dial { level: x[0], turns: 0, offset: 0.0 };
        dial.applied(dial.turn(), |v| v * x[1])
    }
    a_receiver_is_copied_out_of_its_box {
        let mut tally = Box::new(Tally(0));
        if tally.is_at(tally.next(x[0] > 0.0)) { x[0] } else { x[0] * x[1] }
    }
    an_active_receiver_is_copied_out_of_its_box {
        let mut dial = Box::new(Dial { level: x[0], turns: 0, offset: 0.0 });
        dial.scaled(dial.turn()) * x[1]
    }
}

fn lent(tally: &mut Tally) -> &mut Tally {
    tally
}

traced! { x, of(2);
    a_receiver_behind_a_guard_is_read_by_its_arguments {
        let cell = std::cell::RefCell::new(Tally(1));
        let mut tally = cell.borrow_mut();
        tally.put(2);
        if tally.is_at(u32::from(tally.is_at(u32::from(x[0] > 99.0))) + 3) { x[0] * x[1] } else { x[0] }
    }
    a_field_behind_a_plain_borrow_is_apart_from_another {
        let mut both = (Tally(1), Tally(0));
        let pair = std::convert::identity(&mut both);
        if pair.0.is_at(lent(&mut pair.1).next(x[0] > 0.0)) { x[0] * x[1] } else { x[0] }
    }
}
