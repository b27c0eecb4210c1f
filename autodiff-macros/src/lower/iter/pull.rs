//! Taking single items from a [resumable](Lowerer::resumable) iterator, and passing over them as `nth` does.

use quote::quote;

use super::{End, Iter, Pace, Walk};
use crate::ir::{Arg, Binary, Label, LoopKind, Operand, Ty, Var};
use crate::lower::library::iterators::{Kind, Property};
use crate::lower::{Lowered, Lowerer, Val};

const NOT_FROM_THE_BACK: &str =
    "this flattened iterator can only be stepped through from the front; `collect` it first";

const ASKS_AGAIN: &str = "`nth`, `skip` or `step_by` after a `step_by` may ask this iterator for more once it has \
                          ended; skip the items before the `step_by`, or `collect` first";

impl Lowerer<'_> {
    pub(super) fn as_option(&mut self, item: impl FnOnce(&mut Self, Label) -> Lowered<Val>) -> Lowered<Val> {
        self.or_else(|this, done| item(this, done).map(Val::some), |_| Ok(Val::NONE))
    }

    /// What `item` gives or, if it leaves its block, what `otherwise` does.
    pub(super) fn or_else(
        &mut self,
        item: impl FnOnce(&mut Self, Label) -> Lowered<Val>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<Val>,
    ) -> Lowered<Val> {
        self.labelled(|this, found| {
            this.labelled(|this, empty| item(this, empty).map(|item| this.jump(found, item)))?;
            otherwise(this)
        })
    }

    /// The item at one end. If there is none, this leaves `done`.
    pub(super) fn pull(&mut self, iter: &Iter, walk: Walk, done: Label) -> Lowered<Val> {
        match iter.kind {
            Kind::Plain(plain) => return self.plain_next(plain.var, walk.end, Some(done)),
            Kind::Zip => return self.pull_zip(iter, walk, done),
            _ if iter.is(Property::Flattens) && walk.end == End::Back => {
                return self.refuse(NOT_FROM_THE_BACK);
            }
            _ => self.before_passing(iter, walk.end)?,
        }
        if let Some(item) = self.run(iter, "next", walk, &[done], &[])? {
            return Ok(item);
        }
        self.run(iter, "start", walk, &[done], &[])?;
        let attempt = |this: &mut Self, skip| {
            let item = this.pull(&iter.parts[0], walk.below(iter), done)?;
            this.pass(iter, item, walk, &[done, skip])
        };
        if !iter.is(Property::Skips) {
            return attempt(self, done);
        }
        self.labelled(|this, found| {
            this.repeat(LoopKind::Forever, &mut |this| {
                this.until(|this, skip| attempt(this, skip).map(|item| drop(this.jump(found, item))))
            })?;
            Ok(Val::Never)
        })
    }

    /// A real iterator's item. Without a block to leave, it is known to have one.
    pub(super) fn plain_next(&mut self, items: Var, end: End, done: Option<Label>) -> Lowered<Val> {
        let code = match end {
            End::Front => quote!(::core::iter::Iterator::next(__arg0)),
            End::Back => quote!(::core::iter::DoubleEndedIterator::next_back(__arg0)),
        };
        let option = self.plain_op(code, [Arg::Mut(items.into())], Ty::Unknown);
        let option = self.spill(option.into())?;
        if let Some(done) = done {
            let has_item = self.is_present(&option);
            self.leave_unless(has_item, done)?;
        }
        Ok(self.plain_op(quote!(__rt::saved(__arg0)), [Arg::Read(option)], Ty::Unknown).into())
    }

    /// The item that follows `skipped` others. If there is none, this leaves `done`.
    pub(super) fn pull_nth(&mut self, iter: &Iter, walk: Walk, skipped: &Operand, done: Label) -> Lowered<Val> {
        if skipped.as_int() != Some(0)
            && let Some(item) = self.run(iter, "nth", walk, &[done], &[skipped.clone().into()])?
        {
            return Ok(item);
        }
        self.advance(iter, walk.end, skipped, done)?;
        self.pull(iter, walk, done)
    }

    /// Throws away `count` items from one end. If there are fewer, this leaves `done`.
    pub(super) fn advance(&mut self, iter: &Iter, end: End, count: &Operand, done: Label) -> Lowered<()> {
        let walk = Walk { end, pace: Pace::TryFold };
        if count.as_int() == Some(0) || self.run(iter, "advance", walk, &[done], &[count.clone().into()])?.is_some() {
            return Ok(());
        }
        self.count(Operand::int(0), count.clone(), &mut |this, _| this.pull(iter, walk, done).map(drop))
    }

    /// Throws away items from the back until at most `len` are left.
    pub(super) fn trim(&mut self, iter: &Iter, len: &Operand, done: Label) -> Lowered<()> {
        let whole = self.exact_len(iter)?;
        let excess = self.usize_method("saturating_sub", &whole, len);
        self.advance(iter, End::Back, &excess, done)
    }

    /// Comes before an adaptor is asked for items, since some of them ask their inner iterator with `nth`.
    pub(super) fn before_passing(&mut self, iter: &Iter, end: End) -> Lowered<()> {
        let is_certain = match (&iter.kind, end) {
            (Kind::Skip, End::Front) => true,
            (Kind::Take, End::Back) => false,
            (Kind::StepBy, _) => return self.before_nth(&iter.parts[0], end, end == End::Back),
            _ => return Ok(()),
        };
        let (block, ()) = self.nested(|this| this.before_nth(&iter.parts[0], end, is_certain))?;
        if block.is_empty() {
            return Ok(());
        }
        let count = self.count_left(iter)?;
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
        let is_certain = match (&iter.kind, end, &iter.parts[..]) {
            (Kind::StepBy, End::Front, [inner])
                if inner.may_resume() || inner.has_observable_zip() && self.has_effects(inner)? =>
            {
                return self.refuse(ASKS_AGAIN);
            }
            (Kind::Take, End::Back, _) => return self.empty_if_spent(iter, is_certain),
            // A `skip` has items only if its inner iterator has.
            (Kind::Skip, End::Back, _) | (Kind::Zip, ..) => return Ok(()),
            (Kind::Borrowed | Kind::Enumerate | Kind::Rev | Kind::ByFold | Kind::ByTryFold, ..) => is_certain,
            _ if iter.is(Property::Silent) => false,
            _ => return Ok(()),
        };
        iter.parts.iter().try_for_each(|part| self.before_nth(part, Walk::by_next(end).below(iter).end, is_certain))
    }

    fn empty_if_spent(&mut self, take: &Iter, is_certain: bool) -> Lowered<()> {
        let (inner, count) = (&take.parts[0], self.count_left(take)?);
        if count.as_int().is_some_and(|count| count > 0) || !inner.is_observable() {
            return Ok(());
        }
        let is_spent = self.binary(Binary::Eq, &count, &Operand::int(0));
        let is_refused = !is_certain && self.has_effects(inner)?;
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
}
