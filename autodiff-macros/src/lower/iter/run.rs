//! Running an iterator: all of it in a loop, or one item.

use quote::quote;

use super::super::join::JoinId;
use super::super::value::{Val, View};
use super::super::{Lowered, Lowerer};
use super::indexed::{Indexed, Item};
use super::{Iter, Source, Stage};
use crate::ir::{Arg, Binary, LoopKind, Operand, Order, Role, Ty, Var};

type Body<'b, 'l> = dyn FnMut(&mut Lowerer<'l>, Val) -> Lowered<()> + 'b;

impl<'l> Lowerer<'l> {
    /// Runs `body` on each item.
    pub(in super::super) fn drive(&mut self, iter: &Iter, body: &mut Body<'_, 'l>) -> Lowered<()> {
        if iter.stages.is_empty() {
            return self.drive_source(&iter.source, body);
        }
        let mut iter = iter.clone();
        iter.stages.iter_mut().for_each(|stage| self.prepare_zip(stage));
        self.labelled(|this, done| {
            this.stop_if_taken(&iter.stages, done)?;
            this.drive_source(&iter.source, &mut |this, item| {
                this.labelled(|this, skip| {
                    let item = this.through(&iter.stages, item, skip, done)?;
                    body(this, item).map(|()| Val::UNIT)
                })?;
                this.stop_if_taken(&iter.stages, done)
            })?;
            Ok(Val::UNIT)
        })
        .map(drop)
    }

    fn prepare_zip(&mut self, stage: &mut Stage) {
        if let Stage::Zip(other) = stage {
            *other = self.resumable(other.clone());
        }
    }

    fn drive_source(&mut self, source: &Source, body: &mut Body<'_, 'l>) -> Lowered<()> {
        match source {
            Source::Indexed(items) => {
                let whole = || (Operand::int(0), items.len.clone(), items.item.clone());
                let (start, end, item) = items.item.over_range().unwrap_or_else(whole);
                let index = self.new_var(Ty::Int, Role::Value);
                self.repeat(LoopKind::Range { index, start, end, order: Order::Ascending }, &mut |this| {
                    let item = this.item_at(&item, &index.into())?;
                    body(this, item)
                })
            }
            Source::Cursor { items, next, end } => {
                let remaining = self.remaining(items, *next, *end);
                self.drive_source(&Source::Indexed(remaining), body)
            }
            Source::Chain { first, second } => self.drive(first, body).and_then(|()| self.drive(second, body)),
            Source::Flatten(outer) => self.drive(outer, &mut |this, inner| {
                let inner = this.iterate(inner)?;
                this.drive(&inner, body)
            }),
            Source::Plain(_)
            | Source::Generator(_)
            | Source::Borrowed(_)
            | Source::BackCursor { .. }
            | Source::FlatCursor { .. }
            | Source::Peekable { .. } => self
                .labelled(|this, done| {
                    this.repeat(LoopKind::Forever, &mut |this| {
                        let item = this.pull_source(source, done)?;
                        body(this, item)
                    })?;
                    Ok(Val::Never)
                })
                .map(drop),
        }
    }

    pub(super) fn remaining(&mut self, items: &Indexed, next: Var, end: Var) -> Indexed {
        let (next, end) = (self.load(next.into()), self.load(end.into()));
        let len = self.binary(Binary::Sub, &end, &next);
        items.clone().strided(next, Operand::int(1), len)
    }

    /// The same iterator, with its position in variables so that it can be pulled from.
    pub(in super::super) fn resumable(&mut self, mut iter: Iter) -> Iter {
        iter.source = match iter.source {
            Source::Indexed(items) => {
                let (next, end) = (self.state("next", Operand::int(0)), self.state("end", items.len.clone()));
                Source::Cursor { items, next, end }
            }
            Source::Chain { first, second } => {
                Source::Chain { first: self.resumable(*first).into(), second: self.resumable(*second).into() }
            }
            Source::Flatten(outer) => match outer.as_indexed().cloned() {
                Some(rows) => {
                    let (row, column) = (self.state("row", Operand::int(0)), self.state("column", Operand::int(0)));
                    Source::FlatCursor { rows, row, column }
                }
                None => Source::Flatten(outer),
            },
            other => other,
        };
        iter.stages.iter_mut().for_each(|stage| self.prepare_zip(stage));
        iter
    }

    /// The next item of a [resumable](Self::resumable) iterator, as an `Option`.
    pub(super) fn next(&mut self, iter: &Iter) -> Lowered<Val> {
        self.labelled(|this, result| {
            this.labelled(|this, done| this.pull(iter, done).map(|item| this.jump(result, Val::some(item))))?;
            Ok(Val::NONE)
        })
    }

    pub(super) fn next_back(&mut self, iter: &Iter) -> Lowered<Val> {
        match iter.source.clone() {
            Source::Cursor { items, next, end }
                if iter.stages.iter().all(Stage::ignores_order) && !items.item.drops_effects(false) =>
            {
                self.next(&Iter { source: Source::BackCursor { items, next, end }, stages: iter.stages.clone() })
            }
            _ => Err(self.unsupported(super::adapt::NEEDS_POSITIONS)),
        }
    }

    /// The next item. If there is none, this leaves `done`.
    fn pull(&mut self, iter: &Iter, done: JoinId) -> Lowered<Val> {
        self.stop_if_taken(&iter.stages, done)?;
        let skips = |stage: &Stage| {
            matches!(stage, Stage::Filter(_) | Stage::FilterMap(_) | Stage::SkipWhile { .. } | Stage::Skip { .. })
        };
        if !iter.stages.iter().any(skips) {
            let item = self.pull_source(&iter.source, done)?;
            return self.through(&iter.stages, item, done, done);
        }
        self.labelled(|this, found| {
            this.repeat(LoopKind::Forever, &mut |this| {
                this.labelled(|this, skip| {
                    let item = this.pull_source(&iter.source, done)?;
                    this.through(&iter.stages, item, skip, done).map(|item| this.jump(found, item))
                })?;
                this.stop_if_taken(&iter.stages, done)
            })?;
            Ok(Val::Never)
        })
    }

    fn pull_source(&mut self, source: &Source, done: JoinId) -> Lowered<Val> {
        match source {
            Source::Cursor { items, next, end } => {
                let (position, end) = (self.load((*next).into()), self.load((*end).into()));
                let has_item = self.binary(Binary::Lt, &position, &end);
                self.leave_unless(has_item, done)?;
                let following = self.binary(Binary::Add, &position, &Operand::int(1));
                self.store((*next).into(), following);
                self.item_at(&items.item, &position)
            }
            Source::BackCursor { items, next, end } => {
                let (first, past) = (self.load((*next).into()), self.load((*end).into()));
                let has_item = self.binary(Binary::Lt, &first, &past);
                self.leave_unless(has_item, done)?;
                let last = self.binary(Binary::Sub, &past, &Operand::int(1));
                self.store((*end).into(), last.clone());
                self.item_at(&items.item, &last)
            }
            Source::Plain(iterator) => {
                let item = self.plain_op(
                    quote!(::core::iter::Iterator::next(__arg0)),
                    [Arg::Mut((*iterator).into())],
                    Ty::Unknown,
                );
                let place = self.spill(item.into())?;
                let has_item = self.is_present(&place);
                self.leave_unless(has_item, done)?;
                Ok(self.plain_op(quote!(__rt::saved(__arg0)), [Arg::Read(place)], Ty::Unknown).into())
            }
            Source::Generator(next) => {
                let item = self.apply(next, Vec::new())?;
                self.payload_or_leave(item, done)
            }
            Source::Borrowed(iter) => self.pull(iter, done),
            Source::Chain { first, second } => self.labelled(|this, found| {
                this.labelled(|this, exhausted| this.pull(first, exhausted).map(|item| this.jump(found, item)))?;
                this.pull(second, done)
            }),
            Source::FlatCursor { rows, row, column } => self.pull_flattened(rows, *row, *column, done),
            Source::Peekable { inner, held, is_held } => {
                self.hold_next(inner, *held, *is_held)?;
                self.store((*is_held).into(), Operand::FALSE);
                let item = self.duplicate((*held).into());
                self.payload_or_leave(item.into(), done)
            }
            Source::Indexed(_) | Source::Flatten(_) => Err(self.unsupported(super::resume::NOT_STEPPABLE)),
        }
    }

    pub(super) fn leave_unless(&mut self, holds: Operand, exit: JoinId) -> Lowered<()> {
        self.either(
            holds,
            |_| Ok(()),
            |this| {
                let _: () = drop(this.jump(exit, Val::UNIT));
                Ok(())
            },
        )
    }

    fn payload_or_leave(&mut self, option: Val, exit: JoinId) -> Lowered<Val> {
        let (present, payload) = self.as_maybe(option)?;
        self.leave_unless(present, exit)?;
        Ok(payload.map_or(Val::Never, |payload| self.take(payload)))
    }

    /// `take` stops without asking for another item.
    fn stop_if_taken(&mut self, stages: &[Stage], done: JoinId) -> Lowered<()> {
        for stage in stages {
            if let Stage::Take { remaining } = stage {
                let remaining = self.load((*remaining).into());
                let wants_more = self.binary(Binary::Gt, &remaining, &Operand::int(0));
                self.leave_unless(wants_more, done)?;
            }
        }
        Ok(())
    }

    fn through(&mut self, stages: &[Stage], item: Val, skip: JoinId, done: JoinId) -> Lowered<Val> {
        stages.iter().try_fold(item, |item, stage| self.stage(stage, item, skip, done))
    }

    fn stage(&mut self, stage: &Stage, item: Val, skip: JoinId, done: JoinId) -> Lowered<Val> {
        match stage {
            Stage::Map(function) => return self.apply(function, vec![item]),
            Stage::Copied => return self.copied(item),
            Stage::Zip(other) => return Ok(Val::Tuple(vec![item, self.pull(other, done)?])),
            Stage::Enumerate { count } => {
                return Ok(Val::Tuple(vec![self.step_counter(*count, Binary::Add).into(), item]));
            }
            Stage::FilterMap(function) => {
                return self.apply(function, vec![item]).and_then(|kept| self.payload_or_leave(kept, skip));
            }
            Stage::MapWhile(function) => {
                return self.apply(function, vec![item]).and_then(|kept| self.payload_or_leave(kept, done));
            }
            Stage::Scan { state, step } => {
                return self.apply(step, vec![*state.clone(), item]).and_then(|kept| self.payload_or_leave(kept, done));
            }
            Stage::Inspect(function) => drop(self.apply(function, vec![self.reference_to(item.clone())])?),
            Stage::Filter(test) => self.passes(test, &item).and_then(|holds| self.leave_unless(holds, skip))?,
            Stage::TakeWhile(test) => self.passes(test, &item).and_then(|holds| self.leave_unless(holds, done))?,
            Stage::Take { remaining } => drop(self.step_counter(*remaining, Binary::Sub)),
            Stage::SkipWhile { test, is_skipping } => {
                let was_skipping = self.load((*is_skipping).into());
                let skips = self.short_circuit(true, was_skipping, |this| this.passes(test, &item))?;
                self.store((*is_skipping).into(), skips.clone());
                self.when(skips, |this| {
                    let _: () = drop(this.jump(skip, Val::UNIT));
                    Ok(())
                })?;
            }
            Stage::Skip { gap, then } => {
                let left = self.load((*gap).into());
                let skips = self.binary(Binary::Gt, &left, &Operand::int(0));
                self.when(skips, |this| {
                    this.step_counter(*gap, Binary::Sub);
                    let _: () = drop(this.jump(skip, Val::UNIT));
                    Ok(())
                })?;
                self.store((*gap).into(), then.clone());
            }
        }
        Ok(item)
    }

    fn passes(&mut self, test: &Val, item: &Val) -> Lowered<Operand> {
        let holds = self.apply(test, vec![self.reference_to(item.clone())])?;
        let holds = self.scalar(holds)?;
        holds.var().into_iter().for_each(|var| self.vars[var].ty = Ty::Bool);
        Ok(holds)
    }

    /// Adds or subtracts one, and gives the old count.
    pub(super) fn step_counter(&mut self, counter: Var, direction: Binary) -> Operand {
        let old = self.load(counter.into());
        let new = self.binary(direction, &old, &Operand::int(1));
        self.store(counter.into(), new);
        old
    }

    /// `IntoIterator::into_iter`
    pub(super) fn iterate(&mut self, val: Val) -> Lowered<Iter> {
        use super::indexed::Yield;
        let val = self.read(val);
        let by_reference = matches!(self.ty(&val), Ty::Ref(_));
        let ty = self.ty(&val).peeled().clone();
        if !self.is_tracked(&val)
            && !matches!(ty, Ty::Seq(..))
            && !matches!(val, Val::Maybe { .. } | Val::Ref(View { mutable: true, .. }))
        {
            return self.plain_iterator(val);
        }
        match self.autoderef(val.clone()) {
            Val::Iter(iter) => Ok(if by_reference { Source::Borrowed(iter.into()).into() } else { iter }),
            _ if matches!(ty, Ty::Maybe(_)) => {
                let (present, payload) = self.as_maybe(val)?;
                let len = self.pure(quote!(usize::from(__arg0)), [present.into()], Ty::Int);
                Ok(Indexed { len, item: Item::Repeat(payload.unwrap_or(Val::Never).into()) }.into())
            }
            Val::Place(view) if ty == Ty::Unknown && !self.tracked.contains(&view.place.root) => {
                self.plain_iterator(val)
            }
            sequence => {
                let view = self.view(sequence)?;
                let view = self.lend_elements(view);
                let yields = match ty {
                    _ if by_reference => Yield::Reference,
                    Ty::Unknown => Yield::AsBound,
                    _ => Yield::Value,
                };
                Ok(Indexed { len: self.len(&view.place), item: Item::Element(view, yields) }.into())
            }
        }
    }

    pub(super) fn plain_iterator(&mut self, val: Val) -> Lowered<Iter> {
        let source = self.operand(val)?;
        let iterator =
            self.plain_op(quote!(::core::iter::IntoIterator::into_iter(__arg0)), [source.into()], Ty::Unknown);
        Ok(Source::Plain(self.state("items", iterator)).into())
    }
}
