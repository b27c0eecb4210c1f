//! `zip`, which asks its first side for an item before it knows that the second has one, unless it
//! [trusts](super::trust) their lengths.

use quote::quote;

use super::drive::Body;
use super::indexed::Ending;
use super::trust::Trust;
use super::{End, Iter, Pace, Plain, Stage, Walk};
use crate::ir::{Arg, Binary, Operand, Ty, Var};
use crate::lower::build::join::JoinId;
use crate::lower::{Lowered, Lowerer, Val};

/// How a `zip` ends, where a program could tell.
pub struct Overrun {
    /// If this holds, it stops by counting.
    pub trust: Option<Trust>,
    /// If not, `std` still may, so taking an item too many would be a guess.
    pub is_refused: bool,
}

impl Iter {
    pub(super) fn has_observable_zip(&self) -> bool {
        self.any(&|part| matches!(part, Self::Zip(sides) if ends_observably(sides)))
    }

    /// Whether it passes over items that a program could see being made.
    pub(super) fn skips_observably(&self) -> bool {
        self.any(&|part| {
            matches!(part, Self::Adapted(inner, stage)
                if matches!(**stage, Stage::Skip { .. } | Stage::StepBy { .. }) && inner.is_observable())
        })
    }
}

/// Whether it matters if the sides are asked for an item once the `zip` has none left.
fn ends_observably([first, second]: &[Iter; 2]) -> bool {
    first.is_observable() || second.has_observable_zip() || second.skips_observably()
}

impl<'l> Lowerer<'l> {
    pub(super) fn zip(&mut self, iter: Iter, other: Val) -> Lowered<Iter> {
        let mut sides = [iter, self.iterate(other)?];
        if sides.iter().all(|side| side.ending().is_some_and(|ending| ending != Ending::Overflow))
            && let (Some(first), Some(second)) = (self.as_indexed(&sides[0]), self.as_indexed(&sides[1]))
        {
            return Ok(self.paired(first, second).into());
        }
        if ends_observably(&sides) {
            sides.iter_mut().for_each(|side| self.probe(side));
        }
        Ok(Iter::Zip(sides.into()))
    }

    /// Wraps the real iterators that it owns, so that they can be asked how far they are trusted, or let go of.
    pub(super) fn probe(&mut self, iter: &mut Iter) {
        match iter {
            Iter::Plain(Plain { var, is_probed: is_probed @ false, .. }) => {
                (*var, *is_probed) = (self.probed(*var), true);
            }
            Iter::Adapted(inner, stage) => match &mut **stage {
                Stage::Moved(items) => *items = self.probed(*items),
                _ => self.probe(inner),
            },
            Iter::Borrowed(_) => {}
            _ => iter.parts_mut().iter_mut().for_each(|part| self.probe(part)),
        }
    }

    fn probed(&mut self, items: Var) -> Var {
        let probed = self.plain_op(quote!(__rt::Probed::new(__arg0)), [Arg::Read(items.into())], Ty::Unknown);
        self.state("items", probed)
    }

    pub(super) fn overrun(&mut self, sides: &[Iter; 2], pace: Pace) -> Lowered<Option<Overrun>> {
        if !ends_observably(sides) {
            return Ok(None);
        }
        let trust = self.trust_in(sides, Walk { end: End::Front, pace })?;
        let is_refused = trust.as_ref().is_some_and(Trust::is_in_doubt) && self.has_effects(&sides[0])?;
        Ok(Some(Overrun { trust, is_refused }))
    }

    pub(super) fn has_effects(&mut self, iter: &Iter) -> Lowered<bool> {
        let rehearsal = self.rehearse(iter)?;
        Ok(rehearsal.writes || rehearsal.calls || iter.any(&|part| matches!(part, Iter::Borrowed(_))))
    }

    pub(super) fn refuse_overrun(&mut self) -> Lowered<()> {
        self.plain_op(quote!(__rt::unknown_overrun()), [Operand::UNIT.into()], Ty::UNIT);
        Ok(())
    }

    pub(super) fn drive_zip(&mut self, sides: &[Iter; 2], walk: Walk, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let zip = Iter::Zip(sides.clone().into());
        if walk.end == End::Back && sides.iter().all(|side| side.is_counted(End::Back)) {
            return self.until(|this, done| {
                let [first, second] = this.lens_to_even_out(sides, done)?;
                this.run_excess(&sides[0], &second)?;
                this.run_excess(&sides[1], &first)?;
                this.drive_counted(&zip, walk, body)
            });
        }
        let overrun = if walk.end == End::Front { self.overrun(sides, walk.pace)? } else { None };
        let may_count = overrun.as_ref().is_some_and(|overrun| overrun.trust.is_some()) && !zip.is_flattened();
        if walk.end == End::Back || may_count {
            return self.drive_by_pulling(&zip, walk, body);
        }
        let (second, is_refused) =
            (self.resumable(sides[1].clone()), overrun.is_some_and(|overrun| overrun.is_refused));
        self.until(|this, done| {
            this.walk(&sides[0], Walk::FORWARD, &mut |this, item| {
                let pair = Val::Tuple(vec![item, this.partner(&second, is_refused, done)?]);
                body(this, pair)
            })
        })
    }

    pub(super) fn pull_zip(&mut self, sides: &[Iter; 2], walk: Walk, done: JoinId) -> Lowered<Val> {
        if walk.end == End::Back {
            return self.pull_zip_back(sides, done);
        }
        let overrun = self.overrun(sides, walk.pace)?.unwrap_or(Overrun { trust: None, is_refused: false });
        self.leave_if_trusted_and_empty(sides, overrun.trust.as_ref(), done)?;
        let item = self.pull(&sides[0], Walk::FORWARD, done)?;
        Ok(Val::Tuple(vec![item, self.partner(&sides[1], overrun.is_refused, done)?]))
    }

    /// The second side's item, once the first has given one.
    fn partner(&mut self, second: &Iter, is_refused: bool, done: JoinId) -> Lowered<Val> {
        if !is_refused {
            return self.pull(second, Walk::FORWARD, done);
        }
        self.or_else(
            |this, empty| this.pull(second, Walk::FORWARD, empty),
            |this| this.refuse_overrun().map(|()| this.jump(done, Val::UNIT)),
        )
    }

    pub(super) fn leave_if_trusted_and_empty(
        &mut self,
        sides: &[Iter],
        trust: Option<&Trust>,
        done: JoinId,
    ) -> Lowered<()> {
        let Some(trust) = trust.filter(|_| !sides.iter().any(Iter::is_flattened)) else { return Ok(()) };
        let is_empty = sides.iter().try_fold(Operand::FALSE, |any, side| {
            self.short_circuit(false, any, |this| {
                let len = this.most_items(side)?;
                Ok(this.binary(Binary::Eq, &len, &Operand::int(0)))
            })
        })?;
        self.when(is_empty, |this| {
            let is_trusted = this.is_trusted(trust)?;
            this.when(is_trusted, |this| this.leave(done))
        })
    }

    /// Going backwards starts by throwing away the end of the longer side, unless the `zip` knows that it is empty.
    fn lens_to_even_out(&mut self, sides: &[Iter; 2], done: JoinId) -> Lowered<[Operand; 2]> {
        if sides.iter().any(Iter::is_observable) {
            let trust = self.trust_in(sides, Walk::by_next(End::Back))?;
            self.leave_if_trusted_and_empty(sides, trust.as_ref(), done)?;
        }
        Ok([self.exact_len(&sides[0])?, self.exact_len(&sides[1])?])
    }

    fn pull_zip_back(&mut self, sides: &[Iter; 2], done: JoinId) -> Lowered<Val> {
        let [first, second] = self.lens_to_even_out(sides, done)?;
        self.trim(&sides[0], &second, done)?;
        self.trim(&sides[1], &first, done)?;
        // Both are asked, even if the first has nothing.
        let pair = |this: &mut Self, end| {
            let walk = Walk::by_next(end);
            if !sides[1].has_observable_zip() && !sides[1].skips_observably() {
                return Ok(Val::Tuple(vec![this.pull(&sides[0], walk, done)?, this.pull(&sides[1], walk, done)?]));
            }
            let first = this.or_else(
                |this, empty| this.pull(&sides[0], walk, empty),
                |this| this.pull(&sides[1], walk, done).map(|_| this.jump(done, Val::UNIT)),
            )?;
            Ok(Val::Tuple(vec![first, this.pull(&sides[1], walk, done)?]))
        };
        // By random access, a `skip` passes over its items when its first one is made, even if that is made last.
        let trust = sides
            .iter()
            .any(Iter::skips_observably)
            .then(|| self.trust_in(sides, Walk::by_next(End::Back)))
            .transpose()?;
        let Some(trust) = trust.flatten() else { return pair(self, End::Back) };
        if sides.iter().any(|side| side.any(&|part| matches!(part, Iter::Plain(_)))) {
            return Err(self.unsupported(super::resume::NEEDS_POSITIONS));
        }
        let len = self.exact_len(&sides[0])?;
        let is_first = self.binary(Binary::Eq, &len, &Operand::int(1));
        let from_front = self.short_circuit(true, is_first, |this| this.is_trusted(&trust))?;
        self.choose(from_front, |this| pair(this, End::Front), |this| pair(this, End::Back))
    }
}
