//! The iterators that a counted loop can run through, closures and all.

use super::drive::Body;
use super::indexed::{Indexed, Item};
use super::zip::Overrun;
use super::{End, Iter, Stage, Walk};
use crate::ir::{self, Binary, LoopKind, Op, Operand, Order, Role, Stmt, Ty};
use crate::lower::{Lowered, Lowerer};

/// An item past the last one, which a `zip` takes from its first side and throws away, if all of `when` hold.
struct Extra {
    when: Vec<Operand>,
    item: Item,
    position: Operand,
    is_refused: bool,
}

impl Iter {
    /// Whether a walk from this end reaches each item by its position alone, and runs no closure on the way there.
    pub(super) fn is_counted(&self, end: End) -> bool {
        match self {
            Self::Indexed(_) | Self::Cursor { .. } => true,
            Self::Zip(sides) => {
                sides.iter().all(|side| side.is_counted(end)) && (end == End::Front || !self.is_observable())
            }
            Self::Adapted(inner, stage) => {
                let keeps_positions = match **stage {
                    Stage::Map(_) | Stage::Generate(_) | Stage::Moved(_) | Stage::Copied | Stage::Rev => true,
                    Stage::Enumerate { .. } | Stage::Peekable(None) | Stage::Paced(_) => true,
                    Stage::Take { .. } => end == End::Front || !inner.is_observable(),
                    _ => false,
                };
                keeps_positions && inner.is_counted(Walk::by_next(end).below(stage).end)
            }
            _ => false,
        }
    }
}

impl<'l> Lowerer<'l> {
    pub(super) fn drive_counted(&mut self, iter: &Iter, walk: Walk, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let (items, extras) = self.counted(iter, walk)?;
        let items = if walk.end == End::Back { items.reversed() } else { items };
        self.counted_loop(items, body)?;
        extras.into_iter().try_for_each(|Extra { when, item, position, is_refused }| {
            let is_taken = when.iter().fold(Operand::TRUE, |all, one| self.binary(Binary::And, &all, one));
            self.when(is_taken, |this| {
                if is_refused { this.refuse_overrun() } else { this.item_at(&item, &position).map(drop) }
            })
        })
    }

    fn counted_loop(&mut self, mut items: Indexed, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let checks = items.item.take_checks();
        if checks.is_empty() {
            return self.unchecked_loop(items, body);
        }
        let check = |this: &mut Self, position: &Operand| {
            checks.iter().try_for_each(|check| this.item_at(check, position).map(drop))
        };
        let (before, first_inner_label) = (self.hole(), self.joins.len());
        let (index, mut each_time) = (self.new_var(Ty::Int, Role::Value), before);
        let kind = LoopKind::Range { index, start: Operand::int(0), end: items.len.clone(), order: Order::Ascending };
        self.repeat(kind, &mut |this| {
            each_time = this.hole();
            let item = this.item_at(&items.item, &index.into())?;
            body(this, item)
        })?;
        // A check in the loop keeps it scalar. If nothing can stop the loop or watch it, the last item's check will do.
        let mut is_watched = false;
        ir::each_stmt(&self.block[self.block.len() - 1..], &mut |stmt| match stmt {
            Stmt::Break(label) => is_watched |= (label.0 as usize) < first_inner_label,
            Stmt::Inst(inst) => is_watched |= matches!(inst.op, Op::Opaque(_)),
            _ => {}
        });
        if is_watched {
            return self.fill(each_time, |this| check(this, &index.into()));
        }
        self.fill(before, |this| {
            let has_items = this.binary(Binary::Lt, &Operand::int(0), &items.len);
            this.when(has_items, |this| {
                let last = this.binary(Binary::Sub, &items.len, &Operand::int(1));
                check(this, &last)
            })
        })
    }

    fn unchecked_loop(&mut self, items: Indexed, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let (start, end, item) = items.item.over_range().unwrap_or((Operand::int(0), items.len, items.item));
        let index = self.new_var(Ty::Int, Role::Value);
        self.repeat(LoopKind::Range { index, start, end, order: Order::Ascending }, &mut |this| {
            let item = this.item_at(&item, &index.into())?;
            body(this, item)
        })
    }

    /// Makes the items from position `len` on, last first, as `take` and `zip` do before they go backwards.
    pub(super) fn run_excess(&mut self, iter: &Iter, len: &Operand) -> Lowered<()> {
        if !iter.is_observable() {
            return Ok(());
        }
        let (items, _) = self.counted(iter, Walk::by_next(End::Back))?;
        let len = self.usize_method("saturating_sub", &items.len, len);
        self.counted_loop(Indexed { len, ..items.reversed() }, &mut |_, _| Ok(()))
    }

    /// The items by position, if a walk from the front runs their closures and no others.
    pub(super) fn by_position(&mut self, iter: &Iter) -> Option<Indexed> {
        let is_exact = iter.is_counted(End::Front) && !iter.has_observable_zip();
        is_exact.then(|| self.counted(iter, Walk::FORWARD).ok()).flatten().map(|(items, _)| items)
    }

    /// The items from the front, whichever way the walk goes, and what asking for one more would do.
    fn counted(&mut self, iter: &Iter, walk: Walk) -> Lowered<(Indexed, Vec<Extra>)> {
        let (inner, stage) = match iter {
            Iter::Zip(sides) => return self.counted_zip(sides, walk),
            Iter::Adapted(inner, stage) => (inner, &**stage),
            source => return Ok((self.as_indexed(source).expect("it is counted"), Vec::new())),
        };
        let (items, mut extras) = self.counted(inner, walk.below(stage))?;
        let items = match stage {
            Stage::Map(function) => items.wrap(|item| Item::Map(item, function.clone().into(), inner.has_real_items())),
            Stage::Generate(function) => items.wrap(|_| Item::Generated(function.clone().into())),
            Stage::Moved(real) => items.wrap(|_| Item::Moved(*real, walk.end)),
            Stage::Copied => items.wrap(Item::Copied),
            Stage::Rev => items.reversed(),
            Stage::Enumerate { count } => items.enumerated(self.value_of(count)),
            Stage::Take { remaining } => {
                let count = self.value_of(remaining);
                self.only_if(&mut extras, Binary::Gt, &count, &items.len);
                self.taken(items, &count)
            }
            _ => items,
        };
        Ok((items, extras))
    }

    fn counted_zip(&mut self, sides: &[Iter; 2], walk: Walk) -> Lowered<(Indexed, Vec<Extra>)> {
        let (first, mut of_first) = self.counted(&sides[0], Walk::by_next(walk.end))?;
        let (second, mut of_second) = self.counted(&sides[1], Walk::by_next(walk.end))?;
        let mut extras = Vec::new();
        if let Some(Overrun { trust, is_refused }) =
            if walk.end == End::Front { self.overrun(sides, walk.pace)? } else { None }
            && let is_trusted = trust.map_or(Ok(Operand::FALSE), |trust| self.is_trusted(&trust))?
            && is_trusted != Operand::TRUE
        {
            let (item, position) = (first.item.clone(), second.len.clone());
            of_second.insert(0, Extra { when: Vec::new(), item, position, is_refused });
            self.only_if(&mut of_second, Binary::Gt, &first.len, &second.len);
            self.only_if(&mut of_first, Binary::Le, &first.len, &second.len);
            extras = of_first.into_iter().chain(of_second).collect();
            let asks = self.not(is_trusted);
            extras.iter_mut().for_each(|extra: &mut Extra| extra.when.push(asks.clone()));
        }
        Ok((self.paired(first, second), extras))
    }

    fn only_if(&mut self, extras: &mut [Extra], comparison: Binary, a: &Operand, b: &Operand) {
        if !extras.is_empty() {
            let holds = self.binary(comparison, a, b);
            extras.iter_mut().for_each(|extra| extra.when.push(holds.clone()));
        }
    }
}
