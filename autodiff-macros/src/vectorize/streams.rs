//! The vector loop's reads and writes of memory.
//!
//! A *stream* is a run of floats that the loop steps through one at a time. Iterations may be reordered only if each
//! variable that the loop writes is either only added to, or only ever touched at one stream.

use quote::quote;

use super::widen::{Class, Counting};
use super::{Part, Vectorizer};
use crate::ir::*;

/// Sums into streams this close together are merged. It is below the narrowest vector's width.
const MAX_SHIFT: isize = 3;

#[derive(Default)]
pub struct Streams {
    all: Vec<Stream>,
    /// Roots that are added to other than through a stream.
    summed: Vec<Var>,
    /// Roots that are pushed to, or that hold a running maximum or minimum: each may be touched only once.
    exclusive: Vec<Var>,
}

struct Stream {
    base: Place,
    index: Counting,
    /// Set once it is read or overwritten.
    view: Option<Var>,
    /// What the body adds to it, if that is all it does.
    terms: Vec<Var>,
}

impl Vectorizer<'_> {
    fn as_stream(&self, place: &Place) -> Option<(Place, Counting)> {
        let (base, Step::Index(index)) = place.split_last()? else { return None };
        let Class::Counting(counting) = self.classes.get(&index.var()?)? else { return None };
        let is_fixed = base.index_vars().all(|var| self.is_invariant(var)) && !self.classes.contains_key(&base.root);
        (is_fixed && self.vars.place_ty(place).is_float()).then(|| (base, counting.clone()))
    }

    pub(super) fn is_stream(&self, place: &Place) -> bool {
        self.as_stream(place).is_some()
    }

    /// The stream's index in `all`. The first use limits the vector loop to what is in bounds.
    fn stream(&mut self, place: &Place) -> Option<usize> {
        let (base, index) = self.as_stream(place)?;
        let is_same = |known: &Stream| {
            known.base == base && (&known.index.terms, known.index.offset) == (&index.terms, index.offset)
        };
        if let Some(known) = self.streams.all.iter().position(is_same) {
            return Some(known);
        }
        // Finding a row can panic, so it must be one that the scalar loop is sure to find.
        if self.mask.is_some() && !base.has_only_fields() && self.streams.all.iter().all(|known| known.base != base) {
            return None;
        }
        let (function, whole) = self.whole(&base, ["room", "room_mut"]);
        let room = self.lanes(Part::Hoisted, function, [whole, index.first.clone().into()], Ty::Int);
        self.limits.push(room.into());
        self.streams.all.push(Stream { base, index, view: None, terms: Vec::new() });
        Some(self.streams.all.len() - 1)
    }

    fn whole(&self, base: &Place, [shared, exclusive]: [&'static str; 2]) -> (&'static str, Arg) {
        if self.written.contains(&base.root) {
            (exclusive, Arg::Mut(base.clone()))
        } else {
            (shared, Arg::Ref(base.clone()))
        }
    }

    /// The stream, cut into vectors.
    fn open(&mut self, part: Part, stream: usize) -> Var {
        let Stream { base, index, .. } = &self.streams.all[stream];
        let (root, first, (function, whole)) =
            (base.root, index.first.clone(), self.whole(base, ["stream", "stream_mut"]));
        let view = self.lanes(part, function, [whole, first.into(), self.chunks.into()], Ty::Record);
        (self.vars[view].name, self.vars[view].role) = (Name::Prefixed("stream_", root), Role::Mutable);
        view
    }

    fn view(&mut self, stream: usize) -> Var {
        let view = self.streams.all[stream].view.unwrap_or_else(|| self.open(Part::Prologue, stream));
        *self.streams.all[stream].view.insert(view)
    }

    pub(super) fn load(&mut self, place: &Place) -> Option<Var> {
        let stream = self.stream(place)?;
        self.add_now(stream);
        let view = self.view(stream);
        Some(self.op(Part::Body, Op::Method("load"), [Arg::Ref(view.into()), self.chunk.into()], self.vector_ty()))
    }

    /// Adds what was being put off, because the stream is about to be read or overwritten.
    fn add_now(&mut self, stream: usize) {
        for term in std::mem::take(&mut self.streams.all[stream].terms) {
            let view = self.view(stream);
            self.effect(Part::Body, Op::Method("add"), [Arg::Mut(view.into()), self.chunk.into(), term.into()]);
        }
    }

    pub(super) fn check_index(&mut self, inst: &Inst) -> Option<()> {
        if inst.args.iter().flat_map(Arg::vars).all(|var| self.is_invariant(var)) {
            return self.mask.is_none().then(|| self.hoisted.push(inst.clone().into()));
        }
        let Class::Counting(index) = self.classes.get(&inst.args[0].root()?)? else { return None };
        let args = [inst.args[1].clone(), index.first.clone().into()];
        inst.args[1].vars().all(|var| self.is_invariant(var)).then(|| {
            let room =
                self.op(Part::Hoisted, Op::Pure(Code(quote!(usize::saturating_sub(__arg0, __arg1)))), args, Ty::Int);
            self.limits.push(room.into());
        })
    }

    pub(super) fn write(&mut self, inst: &Inst) -> Option<()> {
        let [Arg::Mut(place), Arg::Value(value)] = &inst.args[..] else { return None };
        let value = self.vector(value).filter(|value| matches!(self.vars[*value].ty, Ty::Lanes(_)))?;
        let is_fixed =
            place.index_vars().all(|var| self.is_invariant(var)) && (self.mask.is_none() || place.has_only_fields());
        match inst.op {
            Op::Update(prim @ (Prim::Add | Prim::Sub)) => {
                let signed = if prim == Prim::Sub {
                    self.op(Part::Body, Op::Math(Prim::Neg), [value.into()], self.vector_ty())
                } else {
                    value
                };
                let zero = self.vector(&Operand::float(-0.0))?;
                let term = self.where_unmasked(signed, zero);
                if self.is_stream(place) {
                    return self.stream(place).map(|stream| self.streams.all[stream].terms.push(term));
                }
                self.streams.summed.push(place.root);
                if is_fixed {
                    self.reduce(Prim::Add, place, zero, term);
                    Some(())
                } else {
                    self.scatter(place, term)
                }
            }
            Op::Update(prim) if is_fixed && self.mask.is_none() => {
                self.streams.exclusive.push(place.root);
                let current = self.op(Part::Hoisted, Op::Use, [Arg::Read(place.clone())], self.scalar_ty());
                let start = self.vector(&current.into())?;
                self.reduce(prim, place, start, value);
                Some(())
            }
            Op::Store => {
                let stream = self.stream(place)?;
                self.add_now(stream);
                let old = if self.mask.is_some() { self.load(place)? } else { value };
                let (new, view) = (self.where_unmasked(value, old), self.view(stream));
                self.effect(Part::Body, Op::Method("store"), [Arg::Mut(view.into()), self.chunk.into(), new.into()]);
                Some(())
            }
            Op::Push if is_fixed && self.mask.is_none() && matches!(self.vars.place_ty(place), Ty::Seq(..)) => {
                self.streams.exclusive.push(place.root);
                self.effect(Part::Body, Op::Method("append_to"), [value.into(), inst.args[0].clone()]);
                Some(())
            }
            _ => None,
        }
    }

    /// Keeps a running result in each lane, and combines the lanes after the loop.
    fn reduce(&mut self, prim: Prim, place: &Place, start: Var, value: Var) {
        let running = self.running("lanes_", place.root, start);
        self.effect(Part::Body, Op::Update(prim), [Arg::Mut(running.into()), value.into()]);
        let combine = match prim {
            Prim::Max => "largest",
            Prim::Min => "smallest",
            _ => "sum",
        };
        let total = self.op(Part::Epilogue, Op::Method(combine), [Arg::Read(running.into())], self.scalar_ty());
        self.effect(Part::Epilogue, Op::Update(prim), [Arg::Mut(place.clone()), total.into()]);
    }

    fn running(&mut self, prefix: &'static str, of: Var, start: Var) -> Var {
        let running = self.op(Part::Prologue, Op::Use, [start.into()], self.vector_ty());
        (self.vars[running].name, self.vars[running].role) = (Name::Prefixed(prefix, of), Role::Mutable);
        running
    }

    /// Adds each lane where its own index says, one after another, since two may be the same.
    fn scatter(&mut self, place: &Place, term: Var) -> Option<()> {
        self.gathers = true;
        let (lane, mut body) = self.for_one_lane(place.index_vars()).filter(|_| self.mask.is_none())?;
        let value = self.vars.temporary(self.scalar_ty(), self.span);
        body.push(Inst::new([value], Op::Method("lane"), [term.into(), lane.into()], self.span).into());
        body.push(Inst::new([], Op::Update(Prim::Add), [Arg::Mut(place.clone()), value.into()], self.span).into());
        let width = self.lanes(Part::Body, "start_of", [Operand::int(1).into()], Ty::Int);
        let kind = LoopKind::Range { index: lane, start: Operand::int(0), end: width.into(), order: Order::Ascending };
        self.body.push(Stmt::Loop(Loop::new(kind, body, self.span)));
        Some(())
    }

    /// Checks that the iterations are independent, and adds what was put off.
    pub(super) fn finish_streams(&mut self) -> Option<()> {
        let Streams { all, summed, exclusive } = &self.streams;
        let touches = |root: Var| {
            all.iter()
                .map(|stream| &stream.base.root)
                .chain(summed)
                .chain(exclusive)
                .filter(|other| **other == root)
                .count()
        };
        let viewed = all.iter().filter(|stream| stream.view.is_some() && self.written.contains(&stream.base.root));
        if viewed.map(|stream| &stream.base.root).chain(exclusive).any(|root| touches(*root) > 1) {
            return None;
        }
        let mut pending: Vec<_> = (0..all.len()).filter(|stream| !all[*stream].terms.is_empty()).collect();
        pending.sort_by_key(|stream| all[*stream].index.offset);
        while let Some(&lowest) = pending.first() {
            let all = &self.streams.all;
            let is_near = |other: &usize| {
                let (a, b) = (&all[lowest], &all[*other]);
                a.base == b.base && a.index.terms == b.index.terms && b.index.offset - a.index.offset <= MAX_SHIFT
            };
            let neighbours;
            (neighbours, pending) = pending.into_iter().partition(is_near);
            self.add_together(&neighbours)?;
        }
        Some(())
    }

    /// Adds to neighbouring streams with one store. Overlapping stores would stall each load that follows them, so
    /// the lanes that belong further on wait in a register for the next vector.
    fn add_together(&mut self, neighbours: &[usize]) -> Option<()> {
        let (lowest, zero, add) = (neighbours[0], self.vector(&Operand::float(-0.0))?, || Op::Math(Prim::Add));
        let Stream { base, index: Counting { first, offset, .. }, view, .. } = &self.streams.all[lowest];
        let (base, first, offset, view) = (base.clone(), first.clone(), *offset, *view);
        let mut aligned = Vec::new();
        for stream in neighbours {
            let terms = std::mem::take(&mut self.streams.all[*stream].terms).into_iter();
            let sum = terms.reduce(|a, b| self.op(Part::Body, add(), [a.into(), b.into()], self.vector_ty()))?;
            let by = Arg::from(Operand::int((self.streams.all[*stream].index.offset - offset).unsigned_abs()));
            if *stream == lowest {
                aligned.push(sum);
                continue;
            }
            let carry = self.running("carry_", base.root, zero);
            aligned.push(self.op(
                Part::Body,
                Op::Method("shifted"),
                [sum.into(), Arg::Read(carry.into()), by.clone()],
                self.vector_ty(),
            ));
            self.effect(Part::Body, Op::Store, [Arg::Mut(carry.into()), sum.into()]);
            let args = [Arg::Mut(base.clone()), first.clone().into(), self.chunks.into(), Arg::Read(carry.into()), by];
            self.effect(Part::Epilogue, Op::Lanes("add_carry", self.kind.clone()), args);
        }
        let total =
            aligned.into_iter().reduce(|a, b| self.op(Part::Body, add(), [a.into(), b.into()], self.vector_ty()))?;
        // Only one view of a variable can stay open across the loop.
        let is_alone =
            self.streams.all.iter().filter(|stream| stream.base.root == base.root).count() == neighbours.len();
        let part = if is_alone && !self.gathers { Part::Prologue } else { Part::Body };
        let view = view.unwrap_or_else(|| self.open(part, lowest));
        self.effect(Part::Body, Op::Method("add"), [Arg::Mut(view.into()), self.chunk.into(), total.into()]);
        Some(())
    }
}
