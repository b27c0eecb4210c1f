//! Running through an iterator in a loop, after which nothing needs its state.

use super::{End, Iter, Pace, Stage, State, Walk};
use crate::ir::{Binary, LoopKind, Operand, Ty, Var};
use crate::lower::build::join::JoinId;
use crate::lower::{Lowered, Lowerer, Val, View};

pub type Body<'b, 'l> = dyn FnMut(&mut Lowerer<'l>, Val) -> Lowered<()> + 'b;

impl<'l> Lowerer<'l> {
    /// Runs `body` on each item.
    pub(super) fn walk(&mut self, iter: &Iter, walk: Walk, body: &mut Body<'_, 'l>) -> Lowered<()> {
        match iter {
            _ if iter.is_counted(walk.end) => self.drive_counted(iter, walk, body),
            Iter::Chain(sides) => {
                let order = if walk.end == End::Front { [0, 1] } else { [1, 0] };
                order.into_iter().try_for_each(|side| self.walk(&sides[side], walk, body))
            }
            Iter::Zip(sides) => self.drive_zip(sides, walk, body),
            Iter::Adapted(inner, stage) if !self.must_pull(iter, walk.end) => {
                self.until(|this, done| this.drive_stage(inner, (**stage).clone(), walk, done, body))?;
                self.after_end(inner, stage, walk.end);
                Ok(())
            }
            _ => self.drive_by_pulling(iter, walk, body),
        }
    }

    /// Whether the outermost stage needs more of its inner iterator than to be handed each item.
    fn must_pull(&mut self, iter: &Iter, end: End) -> bool {
        let Iter::Adapted(_, stage) = iter else { return true };
        match **stage {
            Stage::Enumerate { .. } | Stage::Skip { .. } | Stage::StepBy { .. } => end == End::Back,
            Stage::Peekable(held) => held.is_some(),
            // If it cannot be stepped through, nothing has been taken from it.
            Stage::Flatten(row) => row.is_some() && self.can_step(iter),
            _ => false,
        }
    }

    pub(super) fn drive_by_pulling(&mut self, iter: &Iter, walk: Walk, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let iter = self.resumable(iter.clone());
        self.labelled(|this, done| {
            this.repeat(LoopKind::Forever, &mut |this| {
                let item = this.pull(&iter, walk, done)?;
                body(this, item)
            })?;
            Ok(Val::Never)
        })
        .map(drop)
    }

    fn drive_stage(
        &mut self,
        inner: &Iter,
        mut stage: Stage,
        walk: Walk,
        done: JoinId,
        body: &mut Body<'_, 'l>,
    ) -> Lowered<()> {
        let below = walk.below(&stage);
        self.before_passing(inner, &stage, walk.end)?;
        match &mut stage {
            Stage::Take { remaining } => return self.drive_take(inner, remaining, walk, done, body),
            Stage::Flatten(_) => {
                return self.walk(inner, below, &mut |this, row| {
                    let row = this.iterate(row)?;
                    this.walk(&row, below, body)
                });
            }
            // The skipped items are asked for with `nth`, which a `zip` tells from `fold`.
            Stage::Skip { gap } if inner.has_observable_zip() && !inner.is_flattened() => {
                let (inner, gap) = (self.resumable(inner.clone()), self.value_of(gap));
                self.advance(&inner, End::Front, &gap, done)?;
                return self.walk(&inner, below, body);
            }
            Stage::TakeWhile { is_live, .. } | Stage::Fuse { is_live, .. } => self.leave_unless_set(is_live, done)?,
            _ => self.hold_state(&mut stage),
        }
        self.walk(inner, below, &mut |this, item| {
            this.until(|this, skip| {
                let item = this.through((inner, &stage), item, walk.end, skip, done)?;
                body(this, item)
            })
        })
    }

    fn drive_take(
        &mut self,
        inner: &Iter,
        remaining: &mut State,
        walk: Walk,
        done: JoinId,
        body: &mut Body<'_, 'l>,
    ) -> Lowered<()> {
        let count = self.value_of(remaining);
        self.leave_if_zero(&count, done)?;
        if walk.end == End::Back && inner.is_counted(End::Back) {
            self.run_excess(inner, &count)?;
            return self.drive_counted(&inner.clone().then(Stage::Take { remaining: remaining.clone() }), walk, body);
        }
        if walk.end == End::Back {
            let inner = self.resumable(inner.clone());
            self.trim(&inner, &count, done)?;
            return self.walk(&inner, walk, body);
        }
        // Over random access, `fold` asks for no item that is not there, so a `skip` past the end passes over none.
        if walk.pace == Pace::Fold && inner.skips_observably() {
            let trust = self.random_access(inner)?;
            self.leave_if_trusted_and_empty(std::slice::from_ref(inner), trust.as_ref(), done)?;
        }
        let remaining = self.variable_of(remaining, "remaining");
        self.walk(inner, walk.stoppable(), &mut |this, item| {
            this.step_counter(remaining, Binary::Sub);
            body(this, item)?;
            let left = this.load(remaining.into());
            this.leave_if_zero(&left, done)
        })
    }

    /// What the stage makes of one item. It leaves `skip` to drop the item, and `done` to end the iterator.
    pub(super) fn through(
        &mut self,
        (inner, stage): (&Iter, &Stage),
        item: Val,
        end: End,
        skip: JoinId,
        done: JoinId,
    ) -> Lowered<Val> {
        let may_drop = inner.has_real_items();
        match stage {
            Stage::Map(function) => return self.hand_over(function, vec![item], may_drop),
            Stage::Generate(function) => return self.apply(function, Vec::new()),
            Stage::Moved(items) => {
                let item = self.plain_next(*items, end);
                return self.plain_payload(item);
            }
            Stage::Copied => return self.copied(item),
            Stage::Enumerate { count } => {
                return Ok(Val::Tuple(vec![self.step_counter(count.variable(), Binary::Add).into(), item]));
            }
            Stage::FilterMap(function) => {
                return self
                    .hand_over(function, vec![item], may_drop)
                    .and_then(|kept| self.payload_or_leave(kept, skip));
            }
            Stage::MapWhile(function) => {
                return self
                    .hand_over(function, vec![item], may_drop)
                    .and_then(|kept| self.payload_or_leave(kept, done));
            }
            Stage::Scan { state, step } => {
                let state = Val::Ref(View { place: state.variable().into(), mutable: true });
                return self
                    .hand_over(step, vec![state, item], may_drop)
                    .and_then(|kept| self.payload_or_leave(kept, done));
            }
            Stage::Inspect(function) => drop(self.apply(function, vec![self.reference_to(item.clone())])?),
            Stage::Filter(test) => self.passes(test, &item).and_then(|holds| self.leave_unless(holds, skip))?,
            Stage::TakeWhile { test, is_live } => {
                let holds = self.passes(test, &item)?;
                self.set(is_live, holds.clone());
                self.leave_unless(holds, done)?;
            }
            Stage::SkipWhile { test, is_skipping } => {
                let was_skipping = self.value_of(is_skipping);
                let skips = self.short_circuit(true, was_skipping, |this| this.passes(test, &item))?;
                self.set(is_skipping, skips.clone());
                self.when(skips, |this| this.leave(skip))?;
            }
            Stage::Skip { gap } => self.skip_gap(gap.variable(), Operand::int(0), skip)?,
            Stage::StepBy { gap, step } => {
                let then = self.binary(Binary::Sub, step, &Operand::int(1));
                self.skip_gap(gap.variable(), then, skip)?;
            }
            Stage::Take { .. } | Stage::Rev | Stage::Fuse { .. } | Stage::Peekable(_) | Stage::Paced(_) => {}
            Stage::Flatten(_) => unreachable!("a row is not an item"),
        }
        Ok(item)
    }

    /// Drops the item while `gap` is positive, and on keeping one sets it to `then`.
    fn skip_gap(&mut self, gap: Var, then: Operand, skip: JoinId) -> Lowered<()> {
        let left = self.load(gap.into());
        let skips = self.binary(Binary::Gt, &left, &Operand::int(0));
        self.when(skips, |this| {
            this.step_counter(gap, Binary::Sub);
            this.leave(skip)
        })?;
        self.store(gap.into(), then);
        Ok(())
    }

    fn passes(&mut self, test: &Val, item: &Val) -> Lowered<Operand> {
        let holds = self.apply(test, vec![self.reference_to(item.clone())])?;
        let holds = self.scalar(holds)?;
        holds.var().into_iter().for_each(|var| self.vars[var].ty = Ty::Bool);
        Ok(holds)
    }

    /// Adds or subtracts one, and gives the old count.
    pub(super) fn step_counter(&mut self, counter: Var, direction: Binary) -> Operand {
        let old = self.load(counter.into());
        let new = self.binary(direction, &old, &Operand::int(1));
        self.store(counter.into(), new);
        old
    }

    /// A block without a value, which `body` may leave.
    pub(super) fn until(&mut self, body: impl FnOnce(&mut Self, JoinId) -> Lowered<()>) -> Lowered<()> {
        self.labelled(|this, exit| body(this, exit).map(|()| Val::UNIT)).map(drop)
    }

    pub(super) fn leave(&mut self, exit: JoinId) -> Lowered<()> {
        self.jump(exit, Val::UNIT);
        Ok(())
    }

    pub(super) fn leave_unless(&mut self, holds: Operand, exit: JoinId) -> Lowered<()> {
        self.either(holds, |_| Ok(()), |this| this.leave(exit))
    }

    pub(super) fn leave_unless_set(&mut self, flag: &State, exit: JoinId) -> Lowered<()> {
        let is_set = self.value_of(flag);
        self.leave_unless(is_set, exit)
    }

    pub(super) fn leave_if_zero(&mut self, count: &Operand, exit: JoinId) -> Lowered<()> {
        let is_positive = self.binary(Binary::Gt, count, &Operand::int(0));
        self.leave_unless(is_positive, exit)
    }

    pub(super) fn payload_or_leave(&mut self, option: Val, exit: JoinId) -> Lowered<Val> {
        let (present, payload) = self.as_maybe(option)?;
        self.leave_unless(present, exit)?;
        Ok(payload.map_or(Val::Never, |payload| self.take(payload)))
    }
}
