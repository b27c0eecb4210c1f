//! Running through an iterator in a loop, after which nothing needs its state.

use super::indexed::Indexed;
use super::{End, Iter, Walk};
use crate::ir::{self, Binary, Label, LoopKind, Op, Operand, Stmt};
use crate::lower::library::iterators::{Kind, Property};
use crate::lower::{Lowered, Lowerer, Val};

pub type Body<'b, 'l> = dyn FnMut(&mut Lowerer<'l>, Val) -> Lowered<()> + 'b;

impl<'l> Lowerer<'l> {
    /// Runs `body` on each item.
    pub(super) fn walk(&mut self, iter: &Iter, walk: Walk, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let must_pull = iter.method("next", walk.end).is_some() && iter.method("start", walk.end).is_none();
        match (&iter.kind, &iter.parts[..]) {
            _ if iter.is_counted(walk.end) => self.drive_counted(iter, walk, body),
            (Kind::Zip, _) => self.drive_zip(iter, walk, body),
            (Kind::Chain, [first, second]) => {
                let sides = if walk.end == End::Front { [first, second] } else { [second, first] };
                sides.into_iter().try_for_each(|side| self.walk(side, walk, body))
            }
            // If it cannot be stepped through, nothing has been taken from it.
            (Kind::Flatten | Kind::HeldRow, [rows]) if matches!(iter.kind, Kind::Flatten) || !self.can_step(iter) => {
                self.walk(rows, walk, &mut |this, row| this.iterate(row).and_then(|row| this.walk(&row, walk, body)))
            }
            (_, [_]) if !must_pull && !iter.is(Property::Flattens) => {
                self.until(|this, done| this.drive_adaptor(iter.clone(), walk, done, body))?;
                self.run(iter, "finish", walk, &[], &[]).map(drop)
            }
            _ => self.drive_by_pulling(iter, walk, body),
        }
    }

    fn drive_adaptor(&mut self, mut iter: Iter, walk: Walk, done: Label, body: &mut Body<'_, 'l>) -> Lowered<()> {
        self.before_passing(&iter, walk.end)?;
        if let Some(Val::Iter(instead)) = self.run(&iter, "start", walk, &[done], &[])? {
            return self.walk(&instead, walk.below(&iter), body);
        }
        self.give_variables(&mut iter);
        self.walk(&iter.parts[0], walk.below(&iter), &mut |this, item| {
            this.until(|this, skip| this.pass(&iter, item, walk, &[done, skip]).and_then(|item| body(this, item)))?;
            this.run(&iter, "after", walk, &[done], &[]).map(drop)
        })
    }

    pub(super) fn drive_by_pulling(&mut self, iter: &Iter, walk: Walk, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let iter = self.resumable(iter.clone());
        self.labelled(|this, done| {
            this.repeat(LoopKind::Forever, &mut |this| this.pull(&iter, walk, done).and_then(|item| body(this, item)))?;
            Ok(Val::Never)
        })
        .map(drop)
    }

    pub(super) fn drive_counted(&mut self, iter: &Iter, walk: Walk, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let in_order = if walk.end == End::Back { iter.clone().then(Kind::Rev, []) } else { iter.clone() };
        let items = self.indexed(&in_order)?;
        self.counted_loop(items, body)?;
        self.ask_past_the_end(iter, walk)
    }

    fn counted_loop(&mut self, mut items: Indexed, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let checks = items.take_checks();
        let (start, end) = items.take_range().unwrap_or((Operand::int(0), items.len.clone()));
        let (before, first_inner_label, mut each_time) = (self.hole(), self.joins.len(), None);
        self.count(start, end, &mut |this, index| {
            each_time = Some((this.hole(), index.clone()));
            this.item_at(&items, End::Front, &index).and_then(|item| body(this, item))
        })?;
        let Some((each_time, index)) = each_time.filter(|_| !checks.is_empty()) else { return Ok(()) };
        let check = |this: &mut Self, position: &Operand| {
            checks.iter().try_for_each(|check| this.item_at(check, End::Front, position).map(drop))
        };
        // A check in the loop keeps it scalar. If nothing can stop the loop or watch it, the last item's check will do.
        let is_watched = ir::any_stmt(&self.block[self.block.len() - 1..], &|stmt| match stmt {
            Stmt::Break(label) => (label.0 as usize) < first_inner_label,
            other => matches!(other, Stmt::Inst(inst) if matches!(inst.op, Op::Opaque(_))),
        });
        if is_watched {
            return self.fill(each_time, |this| check(this, &index));
        }
        self.fill(before, |this| {
            let has_items = this.binary(Binary::Lt, &Operand::int(0), &items.len);
            this.when(has_items, |this| {
                let last = this.binary(Binary::Sub, &items.len, &Operand::int(1));
                check(this, &last)
            })
        })
    }

    /// Makes the items from position `len` on, last first, as `take` and `zip` do before they go backwards.
    pub(super) fn run_excess(&mut self, iter: &Iter, len: &Operand) -> Lowered<()> {
        if !iter.is_observable() {
            return Ok(());
        }
        let reversed = self.indexed(&iter.clone().then(Kind::Rev, []))?;
        let len = self.usize_method("saturating_sub", &reversed.len, len);
        self.counted_loop(Indexed { len, ..reversed }, &mut |_, _| Ok(()))
    }

    /// What is left to run through once items are thrown away from the back until there are at most `len`.
    pub(super) fn trimmed(&mut self, iter: &Iter, len: &Operand, done: Label) -> Lowered<Iter> {
        if iter.is_counted(End::Back) {
            self.run_excess(iter, len)?;
            return self.indexed(&iter.clone().then(Kind::Take, [len.clone().into()])).map(Iter::from);
        }
        let rest = self.resumable(iter.clone());
        self.trim(&rest, len, done).map(|()| rest)
    }

    /// A block without a value, which `body` may leave.
    pub(super) fn until(&mut self, body: impl FnOnce(&mut Self, Label) -> Lowered<()>) -> Lowered<()> {
        self.labelled(|this, exit| body(this, exit).map(|()| Val::UNIT)).map(drop)
    }

    pub(super) fn leave(&mut self, exit: Label) -> Lowered<()> {
        self.jump(exit, Val::UNIT);
        Ok(())
    }

    pub(super) fn leave_unless(&mut self, holds: Operand, exit: Label) -> Lowered<()> {
        self.either(holds, |_| Ok(()), |this| this.leave(exit))
    }

    pub(super) fn payload_or_leave(&mut self, option: Val, exit: Label) -> Lowered<Val> {
        let (present, payload) = self.as_maybe(option)?;
        self.leave_unless(present, exit)?;
        Ok(payload.map_or(Val::Never, |payload| self.take(payload)))
    }
}
