//! Passing over items of a [resumable](Lowerer::resumable) iterator, as `nth` and `nth_back` do.

use super::super::join::JoinId;
use super::super::value::Val;
use super::super::{Lowered, Lowerer};
use super::{End, Iter, Pace, Stage, Walk};
use crate::ir::{Binary, LoopKind, Operand, Order, Role, Ty};

impl Lowerer<'_> {
    /// The item that follows `skipped` others. If there is none, this leaves `done`.
    pub(super) fn pull_nth(&mut self, iter: &Iter, walk: Walk, skipped: &Operand, done: JoinId) -> Lowered<Val> {
        match iter {
            _ if skipped.as_int() == Some(0) => return self.pull(iter, walk, done),
            Iter::Borrowed(inner) => return self.pull_nth(inner, walk.stoppable(), skipped, done),
            Iter::Adapted(inner, stage) if walk.end == End::Front => {
                if let Some(item) = self.nth_of_inner(inner, stage, walk.below(stage), skipped, done)? {
                    return Ok(item);
                }
            }
            _ => {}
        }
        self.advance(iter, walk.end, skipped, done)?;
        self.pull(iter, walk, done)
    }

    /// For the stages that hand `nth` on. They settle their counts as if it could not fail halfway.
    fn nth_of_inner(
        &mut self,
        inner: &Iter,
        stage: &Stage,
        below: Walk,
        skipped: &Operand,
        done: JoinId,
    ) -> Lowered<Option<Val>> {
        let one = Operand::int(1);
        Ok(Some(match stage {
            Stage::Enumerate { count } => {
                let (item, first) = (self.pull_nth(inner, below, skipped, done)?, self.value_of(count));
                let index = self.binary(Binary::Add, &first, skipped);
                let following = self.binary(Binary::Add, &index, &one);
                self.set(count, following);
                Val::Tuple(vec![index.into(), item])
            }
            Stage::Take { remaining } => {
                let count = self.value_of(remaining);
                self.leave_if_zero(&count, done)?;
                let last = self.binary(Binary::Sub, &count, &one);
                let passed = self.usize_method("min", skipped, &last);
                let left = self.binary(Binary::Sub, &last, &passed);
                self.set(remaining, left);
                let item = self.pull_nth(inner, below, &passed, done)?;
                let is_wanted = self.binary(Binary::Le, skipped, &last);
                self.leave_unless(is_wanted, done)?;
                item
            }
            Stage::Skip { gap } | Stage::StepBy { gap, .. } => {
                let step = if let Stage::StepBy { step, .. } = stage { step } else { &one };
                let (first, further) = (self.value_of(gap), self.usize_method("saturating_mul", skipped, step));
                let (passed, then) =
                    (self.usize_method("saturating_add", &first, &further), self.binary(Binary::Sub, step, &one));
                self.set(gap, then);
                self.pull_nth(inner, below, &passed, done)?
            }
            _ => return Ok(None),
        }))
    }

    /// Throws away `count` items from one end. If there are fewer, this leaves `done`.
    pub(super) fn advance(&mut self, iter: &Iter, end: End, count: &Operand, done: JoinId) -> Lowered<()> {
        match iter {
            _ if count.as_int() == Some(0) => Ok(()),
            Iter::Cursor { items, next, end: past } => {
                let left = self.remaining(items, *next, *past).len;
                let (gone, has_enough) =
                    (self.usize_method("min", &left, count), self.binary(Binary::Le, count, &left));
                let (bound, inwards) = if end == End::Front { (*next, Binary::Add) } else { (*past, Binary::Sub) };
                let old = self.load(bound.into());
                let new = self.binary(inwards, &old, &gone);
                self.store(bound.into(), new);
                self.leave_unless(has_enough, done)
            }
            Iter::Borrowed(inner) => self.advance(inner, end, count, done),
            Iter::Adapted(inner, stage) => match &**stage {
                Stage::Rev | Stage::Paced(_) => self.advance(inner, Walk::by_next(end).below(stage).end, count, done),
                // `nth_back` empties what is under a `take` even if that has no items.
                Stage::Take { remaining } if end == End::Back => {
                    let (kept, is_asked) = (self.value_of(remaining), self.binary(Binary::Gt, count, &Operand::int(0)));
                    self.when(is_asked, |this| this.trim(inner, &kept, done))?;
                    self.advance_by_pulling(iter, end, count, done)
                }
                _ => self.advance_by_pulling(iter, end, count, done),
            },
            _ => self.advance_by_pulling(iter, end, count, done),
        }
    }

    fn advance_by_pulling(&mut self, iter: &Iter, end: End, count: &Operand, done: JoinId) -> Lowered<()> {
        let index = self.new_var(Ty::Int, Role::Value);
        let kind = LoopKind::Range { index, start: Operand::int(0), end: count.clone(), order: Order::Ascending };
        self.repeat(kind, &mut |this| this.pull(iter, Walk { end, pace: Pace::TryFold }, done).map(drop))
    }

    /// Throws away items from the back until at most `len` are left.
    pub(super) fn trim(&mut self, iter: &Iter, len: &Operand, done: JoinId) -> Lowered<()> {
        let whole = self.exact_len(iter)?;
        let excess = self.usize_method("saturating_sub", &whole, len);
        self.advance(iter, End::Back, &excess, done)
    }
}
