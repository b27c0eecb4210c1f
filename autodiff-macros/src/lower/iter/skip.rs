//! Passing over items of a [resumable](Lowerer::resumable) iterator, as `nth` and `nth_back` do.

use quote::quote;

use super::{End, Iter, Pace, Stage, State, Walk};
use crate::ir::{Binary, LoopKind, Operand, Order, Role, Ty};
use crate::lower::build::join::JoinId;
use crate::lower::{Lowered, Lowerer, Val};

const ASKS_AGAIN: &str = "`nth`, `skip` or `step_by` after a `step_by` may ask this iterator for more once it has \
                          ended; skip the items before the `step_by`, or `collect` first";

impl Iter {
    /// Whether it may give an item after it has given `None`.
    fn may_resume(&self) -> bool {
        match self {
            Self::Plain(plain) => !plain.is_quiet,
            Self::Generator(_) => true,
            Self::Adapted(inner, stage) => match **stage {
                Stage::MapWhile(_) | Stage::Scan { .. } => true,
                Stage::Fuse { at: None | Some(End::Front), .. } => false,
                _ => inner.may_resume(),
            },
            _ => self.parts().iter().any(Self::may_resume),
        }
    }
}

impl Lowerer<'_> {
    /// Comes before a stage is asked for items, since some of them ask their inner iterator with `nth`.
    pub(super) fn before_passing(&mut self, inner: &Iter, stage: &Stage, end: End) -> Lowered<()> {
        let (count, is_certain) = match (stage, end) {
            (Stage::Skip { gap }, End::Front) => (gap, true),
            (Stage::Take { remaining }, End::Back) => (remaining, false),
            (Stage::StepBy { .. }, _) => return self.before_nth(inner, end, end == End::Back),
            _ => return Ok(()),
        };
        let (block, ()) = self.nested(|this| this.before_nth(inner, end, is_certain))?;
        if block.is_empty() {
            return Ok(());
        }
        let count = self.value_of(count);
        let is_asked = self.binary(Binary::Lt, &Operand::int(0), &count);
        self.when(is_asked, |this| {
            this.block.extend(block);
            Ok(())
        })
    }

    /// The two things that `nth` and `nth_back` do and as many calls of `next` would not: a `step_by` ignores a `None`
    /// that comes first, and a `take` with nothing left empties its inner iterator from the back.
    ///
    /// Unless `is_certain`, whether `std` makes the call depends on types that lowering does not tell apart.
    pub(super) fn before_nth(&mut self, iter: &Iter, end: End, is_certain: bool) -> Lowered<()> {
        let (inner, stage) = match iter {
            Iter::Adapted(inner, stage) if stage.is_silent() => (inner, &**stage),
            Iter::Borrowed(inner) => return self.before_nth(inner, end, is_certain),
            Iter::Chain(sides) => return sides.iter().try_for_each(|side| self.before_nth(side, end, false)),
            _ => return Ok(()),
        };
        match (stage, end) {
            (Stage::StepBy { .. }, End::Front)
                if inner.may_resume() || inner.has_observable_zip() && self.has_effects(inner)? =>
            {
                Err(self.unsupported(ASKS_AGAIN))
            }
            (Stage::Take { remaining }, End::Back) => self.empty_if_spent(inner, remaining, is_certain),
            // It has items only if its inner iterator has.
            (Stage::Skip { .. }, End::Back) => Ok(()),
            _ => {
                let hands_on = matches!(stage, Stage::Enumerate { .. } | Stage::Rev | Stage::Paced(_));
                self.before_nth(inner, Walk::by_next(end).below(stage).end, is_certain && hands_on)
            }
        }
    }

    fn empty_if_spent(&mut self, inner: &Iter, remaining: &State, is_certain: bool) -> Lowered<()> {
        let has_items = matches!(remaining, State::Initial(count) if count.as_int().is_some_and(|count| count > 0));
        if has_items || !inner.is_observable() {
            return Ok(());
        }
        let (count, zero) = (self.value_of(remaining), Operand::int(0));
        let (is_spent, is_refused) = (self.binary(Binary::Eq, &count, &zero), !is_certain && self.has_effects(inner)?);
        self.when(is_spent, |this| {
            let len = this.exact_len(inner)?;
            if is_refused {
                this.plain_op(quote!(__rt::check_spent_take(__arg0)), [len.into()], Ty::UNIT);
                return Ok(());
            }
            let inner = this.resumable(inner.clone());
            this.until(|this, done| this.advance(&inner, End::Back, &len, done))
        })
    }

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
