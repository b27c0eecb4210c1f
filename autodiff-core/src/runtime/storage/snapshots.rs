//! Which states of a loop to save, so that its steps can be reversed from only a few of them.
//!
//! With a known number of steps this is Griewank and Walther's binomial schedule (2000), which repeats the fewest.
//! Otherwise the forward sweep follows Wang, Moin and Iaccarino (2009), and the reverse sweep is binomial from there.
//! Besides the `limit` saved states there is the working one, with which the last step is handed to the reverse sweep.

use super::{Extent, Records, Source, Tape};
use crate::runtime::saved;

pub struct Snapshot<State> {
    step: usize,
    /// How many times this slot has been moved on. One that a later snapshot outranks can be given up.
    level: usize,
    state: State,
}

pub struct Snapshots<'w, S: Source, E: Extent, State> {
    tape: Tape<'w, S, E, Snapshot<State>>,
    limit: usize,
    /// How many steps have begun.
    begun: usize,
    /// The step that is to be reversed next, once that is known.
    last: Option<usize>,
    /// The next step whose starting state is to be saved.
    due: usize,
}

impl<'w, S: Source, E: Extent, State> Snapshots<'w, S, E, State> {
    #[inline]
    pub fn online(mut tape: Tape<'w, S, E, Snapshot<State>>, limit: usize) -> Self {
        assert!(limit > 0, "the loop's first state needs a snapshot; write `snapshots = 1` or more");
        tape.reserve(limit.saturating_add(1));
        Self { tape, limit, begun: 0, last: None, due: 0 }
    }

    #[inline]
    pub fn binomial(tape: Tape<'w, S, E, Snapshot<State>>, limit: usize, steps: usize) -> Self {
        Self { last: Some(steps.saturating_sub(1)), ..Self::online(tape, limit.min(steps.max(1))) }
    }

    /// Begins a step. If it returns `true`, the state must be [saved](Self::save).
    #[inline(always)]
    pub fn begin(&mut self) -> bool {
        self.begun += 1;
        self.begun > self.due
    }

    #[inline]
    pub fn steps(&self) -> usize {
        self.begun
    }

    #[inline]
    pub fn save(&mut self, state: State) {
        let step = self.begun - 1;
        let level = if self.tape.0.latest_run().len() > self.limit { self.make_room() } else { 0 };
        self.tape.push(Snapshot { step, level, state });
        self.plan_from(step);
    }

    /// Gives up one snapshot, never the first. Returns the level of the one that takes its place.
    fn make_room(&mut self) -> usize {
        let later = &mut self.tape.0.latest_run()[1..];
        match later.windows(2).rposition(|pair| pair[0].level < pair[1].level) {
            Some(outranked) => {
                later[outranked..].rotate_left(1);
                self.tape.pop();
                0
            }
            None => self.tape.pop().level + 1,
        }
    }

    /// Goes back to the latest snapshot from which step `last` can be reached, and returns its step.
    #[inline]
    pub fn rewind(&mut self, last: usize) -> usize {
        while self.latest_snapshot().step > last {
            self.tape.pop();
        }
        let from = self.latest_snapshot().step;
        (self.begun, self.last) = (from, Some(last));
        self.plan_from(from);
        from
    }

    #[inline(always)]
    pub fn latest(&mut self) -> &State {
        &self.latest_snapshot().state
    }

    #[inline(always)]
    fn latest_snapshot(&mut self) -> &Snapshot<State> {
        saved(self.tape.0.latest_run().last())
    }

    #[inline]
    fn plan_from(&mut self, step: usize) {
        let free = self.limit.saturating_sub(self.tape.0.latest_run().len());
        self.due = step + self.last.map_or(1, |last| stride(last.saturating_sub(step) + 1, free + 1));
    }
}

/// How far to go before the next snapshot, to reverse `steps` with `slots` of them, counting the one at the start.
fn stride(steps: usize, slots: usize) -> usize {
    // `reach` is C(slots + r, r): the most steps that can be reversed if none is advanced over more than r times.
    let (steps, slots) = (steps as u64, slots as u64);
    let (mut r, mut shorter, mut reach) = (0, 0, 1);
    loop {
        r += 1;
        match (slots + r).checked_mul(reach).map(|product| product / r) {
            Some(further) if further < steps => (shorter, reach) = (reach, further),
            _ => return reach.min(steps - (reach - shorter)).max(1) as usize,
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "a loop with `snapshots` uses this `{Self}`, so the reverse sweep needs a copy of it",
    note = "derive `Clone` for it, use the variable that it borrows from instead, or remove `snapshots`"
)]
pub trait Repeatable: Clone {}

#[diagnostic::do_not_recommend]
impl<T: Clone> Repeatable for T {}

/// Copies a constant of a type that the macro does not know.
#[inline]
pub fn snapshot_of<T: Repeatable>(constant: &T) -> T {
    constant.clone()
}
