//! `Peekable`. Items that run no closure are looked at where they are, and any other is kept in a variable.

use super::resume::NEEDS_POSITIONS;
use super::{End, Held, Iter, Stage, Walk};
use crate::ir::{Binary, Operand};
use crate::lower::build::join::JoinId;
use crate::lower::{Lowered, Lowerer, Val, View};

impl Lowerer<'_> {
    pub(super) fn peek(&mut self, iter: &Iter) -> Lowered<Val> {
        let (present, payload) = match iter {
            Iter::Cursor { items, next, end } => {
                let remaining = self.remaining(items, *next, *end);
                let has_item = self.binary(Binary::Gt, &remaining.len, &Operand::int(0));
                let first = |this: &mut Self| this.item_at(&remaining.item, &Operand::int(0)).map(Val::some);
                let Val::Maybe { present, payload } = self.choose(has_item, first, |_| Ok(Val::NONE))? else {
                    return Ok(Val::Never);
                };
                (present, payload.map(|item| self.reference_to(*item)))
            }
            Iter::Adapted(inner, stage) => {
                let Stage::Peekable(Some(held)) = **stage else { return Err(self.unsupported(NEEDS_POSITIONS)) };
                self.hold_next(inner, held, Walk::FORWARD)?;
                self.as_maybe(Val::Ref(View::shared(held.item)))?
            }
            _ => return Err(self.unsupported(NEEDS_POSITIONS)),
        };
        Ok(Val::Maybe { present, payload: payload.map(Box::new) })
    }

    pub(super) fn hold_next(&mut self, inner: &Iter, held: Held, walk: Walk) -> Lowered<()> {
        let was_held = self.load(held.is_held.into());
        let fetch = |this: &mut Self| {
            let item = this.as_option(|this, done| this.pull(inner, walk, done))?;
            this.hold(held, item)
        };
        self.either(was_held, |_| Ok(()), fetch)
    }

    pub(super) fn hold(&mut self, held: Held, option: Val) -> Lowered<()> {
        let option = self.operand(option)?;
        self.store(held.item.into(), option);
        self.store(held.is_held.into(), Operand::TRUE);
        Ok(())
    }

    /// The item that was peeked at comes last, and a `None` that was peeked at hides the rest.
    pub(super) fn pull_back_peekable(&mut self, inner: &Iter, held: Held, done: JoinId) -> Lowered<Val> {
        let (was_held, has_item) = (self.load(held.is_held.into()), self.is_present(&held.item.into()));
        self.when(was_held.clone(), |this| this.leave_unless(has_item, done))?;
        self.or_else(
            |this, empty| this.pull(inner, Walk::by_next(End::Back), empty),
            |this| {
                this.leave_unless(was_held, done)?;
                let item = this.duplicate(held.item.into());
                this.hold(held, Val::NONE)?;
                this.payload_or_leave(item.into(), done)
            },
        )
    }
}
