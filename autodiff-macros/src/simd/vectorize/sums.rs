//! Adding to memory outside the loop, and running maxima and minima.

use super::accesses::is_always_there;
use super::builder::{Class, Part, Vectorizer};
use super::streams::{NARROWEST, Stream};
use super::*;
use crate::lean::{Each, sorted_by};

/// What a scalar reduction waits for the step before, in additions.
const LATENCY: usize = 3;

/// What adding to memory lane by lane costs beyond what the scalar loop pays.
const SCATTER: usize = 3;

impl Vectorizer<'_> {
    pub(super) fn add(&mut self, prim: Prim, place: &Place, inst: &Inst) -> Widened<()> {
        if !self.vars.place_ty(place).is_float() {
            return Err(NOT_NUMBERS);
        }
        let value = self.assigned(inst)?;
        let signed = if prim == Prim::Sub { self.math(Prim::Neg, &[value]) } else { value };
        // Only `-0.0` leaves every sum as it is.
        let (mask, nothing) = (self.writing_lanes(), self.constant(-0.0));
        let term = self.blend(mask, signed, nothing);
        if !self.accesses.is_sum(place) || (self.decides(place.root) && self.is_stream(place)) {
            return self.touch(place, true).map(|stream| self.write("add", stream, term));
        }
        if self.decides(place.root) {
            return Err(DECIDES);
        }
        self.round(place.root);
        if self.is_stream(place) {
            let stream = self.stream(place)?;
            match self.origins.get(&value).map(|origin| &origin.op) {
                Some(Op::Method("claim")) => self.write("add_if_any", stream, term),
                _ if self.depth == 0 => self.streams.all[stream].terms.push(term),
                _ if self.streams.all[stream].is_fixed => self.collect(stream, term),
                _ => self.write("add", stream, term),
            }
            return Ok(());
        }
        if self.rounding.exact.contains(&place.root) && place.has_only_fields() {
            return Err(MUST_REPEAT);
        }
        if self.is_fixed(place) {
            let factors = self.factors(term).filter(|_| !self.is_strong(term));
            let (step, args) = factors.map_or(("add", vec![term]), |factors| ("add_product", factors.into()));
            self.reduce(Prim::Add, place, nothing, (step, args));
            return Ok(());
        }
        if self.mask.is_some() {
            return Err(MAY_PANIC);
        }
        if place.index_vars().all(|var| self.is_uniform(var)) {
            let total = self.op(Part::Body, Op::Method("sum"), [term.into()], self.scalar_ty());
            self.effect(Part::Body, Op::Update(Prim::Add), [Arg::Mut(place.clone()), total.into()]);
            return Ok(());
        }
        // Two lanes may add to one element, so they take turns.
        let scalar = self.of_lane("lane", term, self.scalar_ty());
        self.work.added += self.weighed(SCATTER);
        self.each_lane(&Inst::new([], Op::Update(Prim::Add), [Arg::Mut(place.clone()), scalar.into()], self.span))
    }

    /// Keeps an inner loop's terms in a register, where adding each to memory would wait for the one before.
    fn collect(&mut self, stream: usize, term: Var) {
        let (ty, Stream { base, collected, .. }) = (self.vector_ty(), &mut self.streams.all[stream]);
        let name = Name::Prefixed("terms_", base.root);
        let collected = *collected.get_or_insert_with(|| self.vars.add(name, ty.clone(), Role::Mutable, self.span));
        let old = self.op(Part::Body, Op::Use, [Arg::Read(collected.into())], ty);
        let new = self.math(Prim::Add, &[old, term]);
        self.work.shared += self.weighed(1);
        self.effect(Part::Body, Op::Store, [Arg::Mut(collected.into()), new.into()]);
    }

    /// Whether it is one float throughout the loop, which can be reached before and after it.
    fn is_fixed(&self, place: &Place) -> bool {
        place.index_vars().all(|var| self.is_invariant(var)) && (!self.is_conditional() || is_always_there(place))
    }

    pub(super) fn extremum(&mut self, prim: Prim, place: &Place, inst: &Inst) -> Widened<()> {
        if !self.is_fixed(place) || !self.accesses.is_private(place) {
            return Err(CARRIES);
        }
        let current = self.op(Part::Hoisted, Op::Use, [Arg::Read(place.clone())], self.scalar_ty());
        let (start, value, mask) = (self.vector(&current.into())?, self.assigned(inst)?, self.writing_lanes());
        let candidates = self.blend(mask, value, start);
        self.reduce(prim, place, start, (if prim == Prim::Max { "raise" } else { "lower" }, vec![candidates]));
        Ok(())
    }

    pub(super) fn claim(&mut self, adjoint: &Place, result: Var, inst: &Inst) -> Widened<()> {
        let is_shared = inst.args[2].vars().chain([adjoint.root]).all(|var| self.is_invariant(var));
        if !is_shared || self.depth > 0 || !self.is_fixed(adjoint) || !self.accesses.is_private(adjoint) {
            return Err(CARRIES);
        }
        let mut candidates = self.assigned(inst)?;
        if let Some(mask) = self.writing_lanes() {
            let zero = self.constant(0.0);
            let nan = self.op(Part::Hoisted, Op::Math(Prim::Div), [zero.into(), zero.into()], self.vector_ty());
            candidates = self.blend(Some(mask), candidates, nan);
        }
        self.work.shared += LATENCY;
        let args = [candidates.into(), inst.args[0].clone(), inst.args[2].clone()];
        let claimed = self.op(Part::Body, Op::Method("claim"), args, self.vector_ty());
        self.classes.insert(result, Class::Vector(claimed));
        Ok(())
    }

    /// Keeps a running result in each lane, and combines the lanes after the loop.
    fn reduce(&mut self, prim: Prim, place: &Place, start: Var, (step, vectors): (&'static str, Vec<Var>)) {
        let running = self.op(Part::Prologue, Op::Method("running"), [start.into()], Ty::Record);
        let running = self.mutable(running, "lanes_", place.root);
        self.work.shared += self.weighed(LATENCY);
        let args = [Arg::Mut(running.into())].into_iter().chain(vectors.into_iter().map(Arg::from));
        self.effect(Part::Body, Op::Method(step), args);
        let combine = match prim {
            Prim::Max => "largest",
            Prim::Min => "smallest",
            _ => "sum",
        };
        let total = self.op(Part::Epilogue, Op::Method(combine), [Arg::Read(running.into())], self.scalar_ty());
        self.effect(Part::Epilogue, Op::Update(prim), [Arg::Mut(place.clone()), total.into()]);
    }

    /// Adds the terms that were put off.
    pub(super) fn finish_sums(&mut self) {
        for stream in 0..self.streams.all.len() {
            let Some(collected) = self.streams.all[stream].collected else { continue };
            let nothing = self.constant(-0.0);
            self.parts[Part::Body as usize]
                .insert(0, Inst::new([collected], Op::Use, [nothing.into()], self.span).into());
            let total = self.op(Part::Body, Op::Use, [Arg::Read(collected.into())], self.vector_ty());
            self.streams.all[stream].terms.push(total);
        }
        let all = &self.streams.all;
        let used = (0..all.len()).filter(|stream| !all[*stream].terms.is_empty());
        let by_offset =
            sorted_by(used.map(|stream| (all[stream].index.offset, stream)).collect(), |(offset, _)| *offset);
        let mut pending: Vec<_> = by_offset.iter().map(|(_, stream)| *stream).collect();
        if self.order == Order::Descending {
            pending.reverse();
        }
        let reach = if self.fresh.is_none() { NARROWEST } else { 0 };
        while let Some(&hindmost) = pending.first() {
            let is_near = |other: &usize| {
                let (a, b) = (&self.streams.all[hindmost], &self.streams.all[*other]);
                a.base == b.base && a.index.distance_to(&b.index).is_some_and(|distance| distance.abs() <= reach)
            };
            let neighbours;
            (neighbours, pending) = pending.into_iter().partition(is_near);
            self.add_together(&neighbours);
        }
    }

    /// Adds to neighbouring streams with one store. Overlapping stores would stall each load that follows them, so
    /// the lanes that belong further on wait in a register for the next vector.
    fn add_together(&mut self, neighbours: &[usize]) {
        let hindmost = &self.streams.all[neighbours[0]];
        let (base, index, mut aligned) = (hindmost.base.clone(), hindmost.index.clone(), Vec::new());
        let shift = if self.order == Order::Ascending { "shifted" } else { "shifted_down" };
        for stream in neighbours {
            let terms = std::mem::take(&mut self.streams.all[*stream].terms);
            let sum = self.total(&terms);
            let distance = (self.streams.all[*stream].index.offset - index.offset).unsigned_abs();
            if distance == 0 {
                aligned.push(sum);
                continue;
            }
            let (by, nothing) = (Arg::from(Operand::int(distance)), self.constant(-0.0));
            let carry = self.op(Part::Prologue, Op::Use, [nothing.into()], self.vector_ty());
            let carry = Place::from(self.mutable(carry, "carry_", base.root));
            let args = [sum.into(), Arg::Read(carry.clone()), by.clone()];
            aligned.push(self.op(Part::Body, Op::Method(shift), args, self.vector_ty()));
            self.effect(Part::Body, Op::Store, [Arg::Mut(carry.clone()), sum.into()]);
            let (function, whole) = self.whole(Part::Epilogue, &base, ["add_carry"; 2]);
            let args = [whole, index.first.clone().into(), self.chunks.into(), Arg::Read(carry), by];
            self.effect(Part::Epilogue, Op::Lanes(function, self.kind.clone()), args);
        }
        let total = self.total(&aligned);
        self.write("add", neighbours[0], total);
    }

    /// Adds by halves, so that few additions wait for each other.
    fn total(&mut self, terms: &[Var]) -> Var {
        if let [only] = terms {
            return *only;
        }
        let (early, late) = terms.split_at(terms.len().div_ceil(2));
        let halves = [early, late].each(|half| self.total(half));
        self.math(Prim::Add, &halves)
    }
}
