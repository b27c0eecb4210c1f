//! Iterators that keep more than a position between one item and the next: peekable and flattened ones.

use super::super::join::JoinId;
use super::super::value::{Val, View};
use super::super::{Lowered, Lowerer};
use super::adapt::NEEDS_POSITIONS;
use super::indexed::Indexed;
use super::{Iter, Source};
use crate::ir::{self, Arg, Binary, Inst, LoopKind, Op, Operand, SeqKind, Ty, Var};

pub const NOT_STEPPABLE: &str = "this flattened iterator can only be consumed whole, because its inner iterators \
                                 cannot be made again for each item; `collect` it first";

impl Lowerer<'_> {
    pub(super) fn peekable(&mut self, iter: Iter) -> Lowered<Iter> {
        let (inner, none) = (self.resumable(iter).into(), self.operand(Val::NONE)?);
        Ok(Source::Peekable {
            inner,
            held: self.state("peeked", none),
            is_held: self.state("has_peeked", Operand::FALSE),
        }
        .into())
    }

    pub(super) fn peek(&mut self, iter: &Iter) -> Lowered<Val> {
        match (&iter.source, &iter.stages[..]) {
            (Source::Cursor { items, next, end }, []) if !items.item.runs_closure() => {
                let remaining = self.remaining(items, *next, *end);
                let has_item = self.binary(Binary::Gt, &remaining.len, &Operand::int(0));
                let first = |this: &mut Self| this.item_at(&remaining.item, &Operand::int(0)).map(Val::some);
                let Val::Maybe { present, payload } = self.choose(has_item, first, |_| Ok(Val::NONE))? else {
                    return Ok(Val::Never);
                };
                Ok(Val::Maybe { present, payload: payload.map(|item| self.reference_to(*item).into()) })
            }
            (Source::Peekable { inner, held, is_held }, []) => {
                self.hold_next(inner, *held, *is_held)?;
                let (present, payload) = self.as_maybe(Val::Ref(View::shared(*held)))?;
                Ok(Val::Maybe { present, payload: payload.map(Box::new) })
            }
            _ => Err(self.unsupported(NEEDS_POSITIONS)),
        }
    }

    pub(super) fn hold_next(&mut self, inner: &Iter, held: Var, is_held: Var) -> Lowered<()> {
        let was_held = self.load(is_held.into());
        let fetch = |this: &mut Self| {
            let item = this.next(inner)?;
            let item = this.operand(item)?;
            this.store(held.into(), item);
            this.store(is_held.into(), Operand::TRUE);
            Ok(())
        };
        self.either(was_held, |_| Ok(()), fetch)
    }

    /// The next item. If there is none, this leaves `done`.
    pub(super) fn pull_flattened(&mut self, rows: &Indexed, row: Var, column: Var, done: JoinId) -> Lowered<Val> {
        self.labelled(|this, found| {
            this.repeat(LoopKind::Forever, &mut |this| {
                let (position, offset) = (this.load(row.into()), this.load(column.into()));
                let has_row = this.binary(Binary::Lt, &position, &rows.len);
                this.leave_unless(has_row, done)?;
                let items = this.row_again(rows, &position)?;
                let has_item = this.binary(Binary::Lt, &offset, &items.len);
                this.when(has_item, |this| {
                    this.step_counter(column, Binary::Add);
                    this.item_at(&items.item, &offset).map(|item| drop(this.jump(found, item)))
                })?;
                this.step_counter(row, Binary::Add);
                this.store(column.into(), Operand::int(0));
                Ok(())
            })?;
            Ok(Val::Never)
        })
    }

    /// One row's items. They are made for each item that is taken, which must be cheap and have no effect.
    fn row_again(&mut self, rows: &Indexed, position: &Operand) -> Lowered<Indexed> {
        let first_own = self.vars.len();
        let (block, row) = self.nested(|this| this.item_at(&rows.item, position).and_then(|row| this.iterate(row)))?;
        let is_harmless = |inst: &Inst| {
            let allocates = inst.args.iter().any(|arg| matches!(arg, Arg::Duplicate(_)))
                || inst.results.iter().any(|var| matches!(self.vars[*var].ty, Ty::Seq(SeqKind::Vec, _)));
            !allocates
                && !matches!(inst.op, Op::Opaque(_) | Op::Call(_))
                && inst.written().all(|place| place.root.index() >= first_own)
        };
        let mut can_repeat = true;
        ir::each_inst(&block, &mut |inst| can_repeat &= is_harmless(inst));
        self.block.extend(block);
        row.as_indexed().filter(|_| can_repeat).cloned().ok_or_else(|| self.unsupported(NOT_STEPPABLE))
    }
}
