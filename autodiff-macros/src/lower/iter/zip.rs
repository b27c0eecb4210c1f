//! `zip`, which asks its first side for an item before it knows that the second has one, unless it
//! [trusts](super::trust) their lengths.

use quote::quote;

use super::drive::Body;
use super::state::NEEDS_POSITIONS;
use super::{End, Iter, Walk};
use crate::ir::{Binary, Label, Operand, Ty};
use crate::lower::library::iterators::Kind;
use crate::lower::{Lowered, Lowerer, Val};

impl Iter {
    /// Whether it is a `zip`, and it matters if its sides are asked for an item once it has none left.
    pub(super) fn ends_observably(&self) -> bool {
        matches!(self.kind, Kind::Zip) && (self.parts[0].is_observable() || self.parts[1].shows_its_pace())
    }

    pub(super) fn has_observable_zip(&self) -> bool {
        self.any(&Self::ends_observably)
    }
}

impl<'l> Lowerer<'l> {
    /// Whether `std` may stop by counting though [`Self::is_trusted`] says no, so that one item more would be a guess.
    fn refuses_overrun(&mut self, zip: &Iter, walk: Walk) -> Lowered<bool> {
        Ok(zip.ends_observably() && self.is_in_doubt(zip, walk)? && self.has_effects(&zip.parts[0])?)
    }

    fn refuse_overrun(&mut self) -> Lowered<Val> {
        Ok(self.plain_op(quote!(__rt::unknown_overrun()), [Operand::UNIT.into()], Ty::UNIT).into())
    }

    /// Comes after a counted loop. Asked for one more item, a `zip` may take one from its first side and throw it away.
    pub(super) fn ask_past_the_end(&mut self, iter: &Iter, walk: Walk) -> Lowered<()> {
        match (&iter.kind, &iter.parts[..]) {
            _ if !iter.has_observable_zip() => Ok(()),
            (Kind::Zip, _) if walk.end == End::Back => Ok(()),
            (Kind::Zip, [first, second]) => {
                let is_trusted = self.is_trusted(iter, walk)?;
                self.either(
                    is_trusted,
                    |_| Ok(()),
                    |this| {
                        let (items, len) = (this.indexed(first)?, this.exact_len(second)?);
                        let is_longer = this.binary(Binary::Gt, &items.len, &len);
                        let overrun = |this: &mut Self| {
                            let is_refused = this.refuses_overrun(iter, walk)?;
                            if is_refused { this.refuse_overrun() } else { this.item_at(&items, End::Front, &len) }?;
                            this.ask_past_the_end(second, Walk::FORWARD)
                        };
                        this.either(is_longer, overrun, |this| this.ask_past_the_end(first, Walk::FORWARD))
                    },
                )
            }
            (Kind::Take, [inner]) => {
                let (count, len) = (self.count_left(iter)?, self.exact_len(inner)?);
                let wants_more = self.binary(Binary::Gt, &count, &len);
                self.when(wants_more, |this| this.ask_past_the_end(inner, walk.below(iter)))
            }
            _ => self.ask_past_the_end(&iter.parts[0], walk.below(iter)),
        }
    }

    pub(super) fn drive_zip(&mut self, zip: &Iter, walk: Walk, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let (first, second) = (&zip.parts[0], &zip.parts[1]);
        if walk.end == End::Back && first.is_counted(End::Back) && second.is_counted(End::Back) {
            return self.until(|this, done| {
                let lens = this.lens_to_even_out(zip, done)?;
                this.run_excess(first, &lens[1])?;
                this.run_excess(second, &lens[0])?;
                this.drive_counted(zip, walk, body)
            });
        }
        if walk.end == End::Back || zip.ends_observably() && !zip.is_flattened() && self.may_count(zip, walk)? {
            return self.drive_by_pulling(zip, walk, body);
        }
        let (is_refused, second) = (self.refuses_overrun(zip, walk)?, self.resumable(second.clone()));
        self.until(|this, done| {
            this.walk(first, Walk::FORWARD, &mut |this, item| {
                this.paired(item, &second, is_refused, done).and_then(|pair| body(this, pair))
            })
        })
    }

    pub(super) fn pull_zip(&mut self, zip: &Iter, walk: Walk, done: Label) -> Lowered<Val> {
        if walk.end == End::Back {
            return self.pull_zip_back(zip, done);
        }
        if zip.ends_observably() {
            self.leave_if_counted_out(zip, walk, done)?;
        }
        let (is_refused, item) = (self.refuses_overrun(zip, walk)?, self.pull(&zip.parts[0], Walk::FORWARD, done)?);
        self.paired(item, &zip.parts[1], is_refused, done)
    }

    /// The first side's `item` with the second's.
    fn paired(&mut self, item: Val, second: &Iter, is_refused: bool, done: Label) -> Lowered<Val> {
        let partner = |this: &mut Self, empty| this.pull(second, Walk::FORWARD, empty);
        let refuse = |this: &mut Self| this.refuse_overrun().map(|_| this.jump(done, Val::UNIT));
        Ok(Val::Tuple(vec![item, if is_refused { self.or_else(partner, refuse) } else { partner(self, done) }?]))
    }

    /// Leaves `done` if the iterator has no items left and `std` trusts it to say so.
    pub(super) fn leave_if_counted_out(&mut self, iter: &Iter, walk: Walk, done: Label) -> Lowered<()> {
        if iter.is_flattened() || !self.may_count(iter, walk)? {
            return Ok(());
        }
        let len = self.most_items(iter)?;
        let is_empty = self.binary(Binary::Eq, &len, &Operand::int(0));
        self.when(is_empty, |this| {
            let is_trusted = this.is_trusted(iter, walk)?;
            this.when(is_trusted, |this| this.leave(done))
        })
    }

    /// Going backwards starts by throwing away the end of the longer side, unless the `zip` knows that it is empty.
    fn lens_to_even_out(&mut self, zip: &Iter, done: Label) -> Lowered<[Operand; 2]> {
        if zip.is_observable() {
            self.leave_if_counted_out(zip, Walk::by_next(End::Back), done)?;
        }
        Ok([self.exact_len(&zip.parts[0])?, self.exact_len(&zip.parts[1])?])
    }

    fn pull_zip_back(&mut self, zip: &Iter, done: Label) -> Lowered<Val> {
        let (first, second, back) = (&zip.parts[0], &zip.parts[1], Walk::by_next(End::Back));
        let lens = self.lens_to_even_out(zip, done)?;
        self.trim(first, &lens[1], done)?;
        self.trim(second, &lens[0], done)?;
        // Both are asked, even if the first has nothing.
        let pair = |this: &mut Self, walk| {
            let item = |this: &mut Self, empty| this.pull(first, walk, empty);
            let ask_second = |this: &mut Self| this.pull(second, walk, done).map(|_| this.jump(done, Val::UNIT));
            let item = if second.shows_its_pace() { this.or_else(item, ask_second) } else { item(this, done) }?;
            Ok(Val::Tuple(vec![item, this.pull(second, walk, done)?]))
        };
        // By random access, a `skip` passes over its items when its first one is made, even if that is made last.
        if !zip.skips_observably() || !self.may_count(zip, back)? {
            return pair(self, back);
        }
        if zip.any(&|part| matches!(part.kind, Kind::Plain(_))) {
            return self.refuse(NEEDS_POSITIONS);
        }
        let len = self.exact_len(first)?;
        let is_first = self.binary(Binary::Eq, &len, &Operand::int(1));
        let from_front = self.short_circuit(true, is_first, |this| this.is_trusted(zip, back))?;
        self.choose(from_front, |this| pair(this, Walk::FORWARD), |this| pair(this, back))
    }
}
