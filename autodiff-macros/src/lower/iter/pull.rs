//! Taking one item from a [resumable](Lowerer::resumable) iterator.

use quote::quote;

use super::{End, Iter, Pace, Stage, Walk};
use crate::ir::{Arg, Binary, LoopKind, Operand, Ty, Var};
use crate::lower::build::join::JoinId;
use crate::lower::{Lowered, Lowerer, Val};

impl Lowerer<'_> {
    /// The item that follows `skipped` others, as an `Option`.
    pub(super) fn item_after(&mut self, iter: &Iter, end: End, skipped: &Operand) -> Lowered<Val> {
        self.as_option(|this, done| this.pull_nth(iter, Walk::by_next(end), skipped, done))
    }

    pub(super) fn as_option(&mut self, item: impl FnOnce(&mut Self, JoinId) -> Lowered<Val>) -> Lowered<Val> {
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
            Iter::Adapted(inner, stage) => {
                self.before_passing(inner, stage, walk.end)?;
                match walk.end {
                    End::Front => self.pull_front(inner, stage, walk, done),
                    End::Back => self.pull_back(inner, stage, walk, done),
                }
            }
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
                self.pull_nth(inner, below, &count, done)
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
                    this.after_end(inner, stage, walk.end);
                    Ok(this.jump(done, Val::UNIT))
                },
            ),
            Stage::Filter(_) | Stage::FilterMap(_) | Stage::SkipWhile { .. } => self.labelled(|this, found| {
                this.repeat(LoopKind::Forever, &mut |this| {
                    this.until(|this, skip| {
                        let item = this.pull(inner, below, done)?;
                        this.through((inner, stage), item, walk.end, skip, done)
                            .map(|item| drop(this.jump(found, item)))
                    })
                })?;
                Ok(Val::Never)
            }),
            _ => {
                let item = self.pull(inner, below, done)?;
                self.through((inner, stage), item, walk.end, done, done)
            }
        }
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
}
