//! Taking one item from a [resumable](Lowerer::resumable) iterator.

use quote::quote;

use super::super::join::JoinId;
use super::super::value::{Val, View};
use super::super::{Lowered, Lowerer};
use super::resume::NEEDS_POSITIONS;
use super::{End, Held, Iter, Pace, Stage, Walk};
use crate::ir::{Arg, Binary, LoopKind, Operand, Order, Role, Ty, Var};

impl Lowerer<'_> {
    /// The item that follows `skipped` others, as an `Option`.
    pub(super) fn item_after(&mut self, iter: &Iter, end: End, skipped: &Operand) -> Lowered<Val> {
        self.as_option(|this, done| {
            this.advance(iter, end, skipped, done)?;
            this.pull(iter, Walk::by_next(end), done)
        })
    }

    fn as_option(&mut self, item: impl FnOnce(&mut Self, JoinId) -> Lowered<Val>) -> Lowered<Val> {
        self.or_else(|this, done| item(this, done).map(Val::some), |_| Ok(Val::NONE))
    }

    /// What `item` gives or, if it leaves its block, what `otherwise` does.
    pub(super) fn or_else(
        &mut self,
        item: impl FnOnce(&mut Self, JoinId) -> Lowered<Val>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<Val>,
    ) -> Lowered<Val> {
        self.labelled(|this, found| {
            this.labelled(|this, empty| item(this, empty).map(|item| this.jump(found, item)))?;
            otherwise(this)
        })
    }

    /// The item at one end. If there is none, this leaves `done`.
    pub(super) fn pull(&mut self, iter: &Iter, walk: Walk, done: JoinId) -> Lowered<Val> {
        match iter {
            Iter::Indexed(_) => unreachable!("a resumable iterator has a cursor"),
            Iter::Cursor { items, next, end } => {
                let (first, past) = (self.load((*next).into()), self.load((*end).into()));
                let has_item = self.binary(Binary::Lt, &first, &past);
                self.leave_unless(has_item, done)?;
                let position = if walk.end == End::Front {
                    let following = self.binary(Binary::Add, &first, &Operand::int(1));
                    self.store((*next).into(), following);
                    first
                } else {
                    let last = self.binary(Binary::Sub, &past, &Operand::int(1));
                    self.store((*end).into(), last.clone());
                    last
                };
                self.item_at(&items.item, &position)
            }
            Iter::FlatCursor { rows, row, column } => self.pull_by_row(rows, *row, *column, walk.end, done),
            Iter::Plain(plain) => {
                let item = self.plain_next(plain.var, walk.end);
                self.leave_if_none(&item, done)?;
                self.plain_payload(item)
            }
            Iter::Generator(next) => {
                let item = self.apply(next, Vec::new())?;
                self.payload_or_leave(item, done)
            }
            Iter::Borrowed(inner) => self.pull(inner, walk.stoppable(), done),
            Iter::Chain(sides) => {
                let [near, far] = if walk.end == End::Front { [&sides[0], &sides[1]] } else { [&sides[1], &sides[0]] };
                self.or_else(|this, empty| this.pull(near, walk, empty), |this| this.pull(far, walk, done))
            }
            Iter::Zip(sides) => self.pull_zip(sides, walk, done),
            Iter::Adapted(inner, stage) if walk.end == End::Back => self.pull_back(inner, stage, walk, done),
            Iter::Adapted(inner, stage) => self.pull_front(inner, stage, walk, done),
        }
    }

    fn pull_front(&mut self, inner: &Iter, stage: &Stage, walk: Walk, done: JoinId) -> Lowered<Val> {
        let below = walk.below(stage);
        match stage {
            Stage::Take { remaining } => {
                let count = self.value_of(remaining);
                self.leave_if_zero(&count, done)?;
                // Only `next` counts a request that fails.
                let early = (walk.pace != Pace::Next).then(|| self.pull(inner, below, done)).transpose()?;
                self.step_counter(remaining.variable(), Binary::Sub);
                early.map_or_else(|| self.pull(inner, below, done), Ok)
            }
            Stage::Skip { gap } | Stage::StepBy { gap, .. } => {
                let (count, mut then) = (self.value_of(gap), Operand::int(0));
                if let Stage::StepBy { step, .. } = stage {
                    then = self.binary(Binary::Sub, step, &Operand::int(1));
                }
                self.set(gap, then);
                self.advance(inner, End::Front, &count, done)?;
                self.pull(inner, below, done)
            }
            Stage::Peekable(Some(held)) => {
                self.hold_next(inner, *held, below)?;
                self.store(held.is_held.into(), Operand::FALSE);
                let item = self.duplicate(held.item.into());
                self.payload_or_leave(item.into(), done)
            }
            _ => self.pull_either(inner, stage, walk, done),
        }
    }

    fn pull_back(&mut self, inner: &Iter, stage: &Stage, walk: Walk, done: JoinId) -> Lowered<Val> {
        match stage {
            Stage::Take { remaining } => {
                let count = self.value_of(remaining);
                self.leave_if_zero(&count, done)?;
                self.step_counter(remaining.variable(), Binary::Sub);
                self.trim(inner, &count, done)?;
            }
            Stage::Skip { gap } => {
                let (len, gap) = (self.exact_len(inner)?, self.value_of(gap));
                let has_item = self.binary(Binary::Gt, &len, &gap);
                self.leave_unless(has_item, done)?;
            }
            Stage::StepBy { gap, step } => {
                // The items after the last one that is kept.
                let (len, gap) = (self.exact_len(inner)?, self.value_of(gap));
                let to_first = self.binary(Binary::Add, &gap, &Operand::int(1));
                let is_empty = self.binary(Binary::Lt, &len, &to_first);
                self.when(is_empty, |this| this.advance(inner, End::Back, &to_first, done))?;
                let after_first = self.binary(Binary::Sub, &len, &to_first);
                let trailing = self.binary(Binary::Rem, &after_first, step);
                self.advance(inner, End::Back, &trailing, done)?;
            }
            Stage::Enumerate { count } => {
                let item = self.pull(inner, walk, done)?;
                let (first, before) = (self.value_of(count), self.exact_len(inner)?);
                return Ok(Val::Tuple(vec![self.binary(Binary::Add, &first, &before).into(), item]));
            }
            Stage::Peekable(Some(held)) => return self.pull_back_peekable(inner, *held, done),
            _ => return self.pull_either(inner, stage, walk, done),
        }
        self.pull(inner, walk, done)
    }

    /// The stages that treat both ends alike.
    fn pull_either(&mut self, inner: &Iter, stage: &Stage, walk: Walk, done: JoinId) -> Lowered<Val> {
        let below = walk.below(stage);
        if let Stage::TakeWhile { is_live, .. } | Stage::Fuse { is_live, .. } = stage {
            self.leave_unless_set(is_live, done)?;
        }
        match stage {
            Stage::Flatten(row) => self.pull_from_row(inner, row.expect("it is resumable"), below, done),
            Stage::Fuse { is_live, at } if at.is_none_or(|end| end == walk.end) => self.or_else(
                |this, empty| this.pull(inner, below, empty),
                |this| {
                    this.set(is_live, Operand::FALSE);
                    Ok(this.jump(done, Val::UNIT))
                },
            ),
            Stage::Filter(_) | Stage::FilterMap(_) | Stage::SkipWhile { .. } => self.labelled(|this, found| {
                this.repeat(LoopKind::Forever, &mut |this| {
                    this.until(|this, skip| {
                        let item = this.pull(inner, below, done)?;
                        this.through(stage, item, walk.end, skip, done).map(|item| drop(this.jump(found, item)))
                    })
                })?;
                Ok(Val::Never)
            }),
            _ => {
                let item = self.pull(inner, below, done)?;
                self.through(stage, item, walk.end, done, done)
            }
        }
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
        self.repeat(kind, &mut |this| this.pull(iter, Walk::by_next(end), done).map(drop))
    }

    /// Throws away items from the back until at most `len` are left.
    pub(super) fn trim(&mut self, iter: &Iter, len: &Operand, done: JoinId) -> Lowered<()> {
        let whole = self.exact_len(iter)?;
        let excess = self.usize_method("saturating_sub", &whole, len);
        self.advance(iter, End::Back, &excess, done)
    }

    pub(super) fn plain_next(&mut self, items: Var, end: End) -> Operand {
        let code = match end {
            End::Front => quote!(::core::iter::Iterator::next(__arg0)),
            End::Back => quote!(::core::iter::DoubleEndedIterator::next_back(__arg0)),
        };
        self.plain_op(code, [Arg::Mut(items.into())], Ty::Unknown)
    }

    fn leave_if_none(&mut self, option: &Operand, exit: JoinId) -> Lowered<()> {
        let place = self.spill(option.clone().into())?;
        let has_item = self.is_present(&place);
        self.leave_unless(has_item, exit)
    }

    pub(super) fn plain_payload(&mut self, option: Operand) -> Lowered<Val> {
        let place = self.spill(option.into())?;
        Ok(self.plain_op(quote!(__rt::saved(__arg0)), [Arg::Read(place)], Ty::Unknown).into())
    }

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

    fn hold_next(&mut self, inner: &Iter, held: Held, walk: Walk) -> Lowered<()> {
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
    fn pull_back_peekable(&mut self, inner: &Iter, held: Held, done: JoinId) -> Lowered<Val> {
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
