//! Stepping through a flattened iterator, which has to keep its row from one item to the next.

use super::indexed::{Indexed, Yield};
use super::{End, Iter, Walk};
use crate::ir::{self, Arg, Inst, Op, Operand, SeqKind, Step, Ty};
use crate::lower::library::iterators::Kind;
use crate::lower::{Lowered, Lowerer, Val, View};

const NOT_STEPPABLE: &str = "this flattened iterator can only be consumed whole, because its inner iterators \
                             cannot be made again for each item; `collect` it first";

impl Lowerer<'_> {
    /// A row that is cheap to make, with no effect, is made again from its position. Any other is kept in a variable.
    pub(super) fn steppable(&mut self, rows: Iter) -> Iter {
        let (indexed, zero) = (self.by_position(&rows), || Val::from(Operand::int(0)));
        match indexed.filter(|rows| self.discarding(|this| this.row_again(rows, &Operand::int(0))).is_ok()) {
            Some(rows) => Iter::from(rows).then(Kind::RowCursor, [zero(), zero()]),
            None => rows.then(Kind::HeldRow, [self.nothing_held(), Operand::FALSE.into(), zero()]),
        }
    }

    pub(super) fn can_step(&mut self, iter: &Iter) -> bool {
        self.discarding(|this| this.drive_by_pulling(iter, Walk::FORWARD, &mut |_, _| Ok(()))).is_ok()
    }

    /// The items by position, if a walk from the front runs their closures and no others.
    fn by_position(&mut self, iter: &Iter) -> Option<Indexed> {
        (iter.is_counted(End::Front) && !iter.has_observable_zip()).then(|| self.indexed(iter).ok()).flatten()
    }

    /// The row, if a variable can hold it.
    pub(super) fn storable(&self, row: &Val) -> Lowered<Val> {
        match !row.is_code() && (self.is_tracked(row) || matches!(self.ty(row).peeled(), Ty::Seq(..))) {
            true => Ok(row.clone()),
            false => self.refuse(NOT_STEPPABLE),
        }
    }

    /// The items of the row that this `Option` holds.
    pub(super) fn items_of(&mut self, held: &View) -> Lowered<Iter> {
        let row = View::shared(held.place.then(Step::Payload));
        if !matches!(self.vars.place_ty(&row.place), Ty::Ref(_) | Ty::Maybe(_)) {
            return Ok(self.elements(row, Yield::Value));
        }
        // Its items must not point into the variable, which a later row replaces.
        let copy = self.duplicate(row.place);
        let items = self.iterate(copy.into())?;
        if items.ending().is_some() { Ok(items) } else { self.refuse(NOT_STEPPABLE) }
    }

    /// One row's items. They are made for each item that is taken, which must be cheap and have no effect.
    pub(super) fn row_again(&mut self, rows: &Indexed, position: &Operand) -> Lowered<Iter> {
        let first_own = self.vars.len();
        let (block, row) = self.nested(|this| {
            let row = this.item_at(rows, End::Front, position).and_then(|row| this.iterate(row))?;
            Ok(this.by_position(&row))
        })?;
        let is_harmless = |inst: &Inst| {
            let allocates = inst.args.iter().any(|arg| matches!(arg, Arg::Duplicate(_)))
                || inst.results.iter().any(|var| matches!(self.vars[*var].ty, Ty::Seq(SeqKind::Vec, _)));
            !allocates
                && !matches!(inst.op, Op::Opaque(_) | Op::Call(_))
                && inst.written().all(|place| place.root.index() >= first_own)
        };
        let can_repeat = !ir::any_inst(&block, &|inst| !is_harmless(inst));
        // A closure of the row's own would lose what it has changed.
        let row = row.filter(|row| can_repeat && !self.changes_itself(row, first_own));
        self.block.extend(block);
        row.map(Iter::from).ok_or_else(|| self.unsupported(NOT_STEPPABLE))
    }

    /// Whether making an item writes a variable that was made along with the row, from `first_own` on.
    fn changes_itself(&mut self, row: &Indexed, first_own: usize) -> bool {
        let own = first_own..self.vars.len();
        let made = self.discarding(|this| this.item_at(row, End::Front, &Operand::int(0)));
        !made.is_ok_and(|(block, _)| ir::written_in(&block).iter().all(|var| !own.contains(&var.index())))
    }
}
