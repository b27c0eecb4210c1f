//! Stepping through a flattened iterator, which has to keep its row from one item to the next.
//!
//! A row that is cheap to make, with no effect, is made again from its position. Any other is kept in a variable, so
//! it has to be a sequence or an `Option`, and not an iterator.

use super::indexed::{Indexed, Yield};
use super::{End, Held, Iter, Stage, Walk};
use crate::ir::{self, Arg, Binary, Inst, LoopKind, Op, Operand, SeqKind, Step, Ty, Var};
use crate::lower::build::join::JoinId;
use crate::lower::{Lowered, Lowerer, Val, View};

const NOT_STEPPABLE: &str = "this flattened iterator can only be consumed whole, because its inner iterators \
                             cannot be made again for each item; `collect` it first";

const NOT_FROM_THE_BACK: &str =
    "this flattened iterator can only be stepped through from the front; `collect` it first";

impl Lowerer<'_> {
    pub(super) fn resumable_flatten(&mut self, outer: Iter) -> Iter {
        let column = self.state("column", Operand::int(0));
        let rows = self.by_position(&outer);
        match rows.filter(|rows| self.discarding(|this| this.row_again(rows, &Operand::int(0))).is_ok()) {
            Some(rows) => Iter::FlatCursor { rows, row: self.state("row", Operand::int(0)), column },
            None => self.resumable(outer).then(Stage::Flatten(Some((self.nothing_held("row"), column)))),
        }
    }

    pub(super) fn can_step(&mut self, iter: &Iter) -> bool {
        self.discarding(|this| this.until(|this, done| this.pull(iter, Walk::FORWARD, done).map(drop))).is_ok()
    }

    pub(super) fn pull_by_row(
        &mut self,
        rows: &Indexed,
        row: Var,
        column: Var,
        end: End,
        done: JoinId,
    ) -> Lowered<Val> {
        let items = |this: &mut Self| {
            let position = this.load(row.into());
            let has_row = this.binary(Binary::Lt, &position, &rows.len);
            this.leave_unless(has_row, done)?;
            this.row_again(rows, &position)
        };
        self.pull_from_rows(column, end, &items, &|this| drop(this.step_counter(row, Binary::Add)))
    }

    pub(super) fn pull_from_row(&mut self, outer: &Iter, row: (Held, Var), walk: Walk, done: JoinId) -> Lowered<Val> {
        let (held, column) = row;
        let fetch = |this: &mut Self| {
            let row = this.pull(outer, walk, done)?;
            if row.is_code() || (!this.is_tracked(&row) && !matches!(this.ty(&row).peeled(), Ty::Seq(..))) {
                return Err(this.unsupported(NOT_STEPPABLE));
            }
            this.hold(held, Val::some(row))
        };
        let items = |this: &mut Self| {
            let has_row = this.load(held.is_held.into());
            this.either(has_row, |_| Ok(()), fetch)?;
            this.held_row(held)
        };
        self.pull_from_rows(column, walk.end, &items, &|this| this.store(held.is_held.into(), Operand::FALSE))
    }

    fn pull_from_rows(
        &mut self,
        column: Var,
        end: End,
        current_row: &dyn Fn(&mut Self) -> Lowered<Indexed>,
        finish_row: &dyn Fn(&mut Self),
    ) -> Lowered<Val> {
        if end == End::Back {
            return Err(self.unsupported(NOT_FROM_THE_BACK));
        }
        self.labelled(|this, found| {
            this.repeat(LoopKind::Forever, &mut |this| {
                let (items, offset) = (current_row(this)?, this.load(column.into()));
                let has_item = this.binary(Binary::Lt, &offset, &items.len);
                this.when(has_item, |this| {
                    this.step_counter(column, Binary::Add);
                    this.item_at(&items.item, &offset).map(|item| drop(this.jump(found, item)))
                })?;
                finish_row(this);
                this.store(column.into(), Operand::int(0));
                Ok(())
            })?;
            Ok(Val::Never)
        })
    }

    fn held_row(&mut self, held: Held) -> Lowered<Indexed> {
        let row = View::shared(held.item).then(Step::Payload);
        if let Ty::Ref(_) | Ty::Maybe(_) = self.vars.place_ty(&row.place) {
            // Its items must not point into the variable, which a later row replaces.
            let copy = self.duplicate(row.place);
            let items = self.iterate(copy.into())?;
            return self.as_indexed(&items).ok_or_else(|| self.unsupported(NOT_STEPPABLE));
        }
        Ok(self.elements(row, Yield::Value))
    }

    /// One row's items. They are made for each item that is taken, which must be cheap and have no effect.
    fn row_again(&mut self, rows: &Indexed, position: &Operand) -> Lowered<Indexed> {
        let first_own = self.vars.len();
        let (block, row) = self.nested(|this| {
            let row = this.item_at(&rows.item, position).and_then(|row| this.iterate(row))?;
            Ok(this.by_position(&row))
        })?;
        let is_harmless = |inst: &Inst| {
            let allocates = inst.args.iter().any(|arg| matches!(arg, Arg::Duplicate(_)))
                || inst.results.iter().any(|var| matches!(self.vars[*var].ty, Ty::Seq(SeqKind::Vec, _)));
            !allocates
                && !matches!(inst.op, Op::Opaque(_) | Op::Call(_))
                && inst.written().all(|place| place.root.index() >= first_own)
        };
        let mut can_repeat = true;
        ir::each_inst(&block, &mut |inst| can_repeat &= is_harmless(inst));
        // A closure of the row's own would lose what it has changed.
        let row = row.filter(|row| can_repeat && !self.changes_itself(row, first_own));
        self.block.extend(block);
        row.ok_or_else(|| self.unsupported(NOT_STEPPABLE))
    }

    /// Whether making an item writes a variable that was made along with the row, from `first_own` on.
    fn changes_itself(&mut self, row: &Indexed, first_own: usize) -> bool {
        let own = first_own..self.vars.len();
        let Ok((block, _)) = self.discarding(|this| this.item_at(&row.item, &Operand::int(0))) else { return true };
        let mut changes = false;
        ir::each_inst(&block, &mut |inst| changes |= inst.written().any(|place| own.contains(&place.root.index())));
        changes
    }
}
