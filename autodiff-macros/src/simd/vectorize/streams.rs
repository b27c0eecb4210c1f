//! The vector loop's reads and writes of neighbouring floats.
//!
//! A *stream* is a run of floats that the loop steps through one at a time. The vector loop keeps the body's order of
//! reads and writes, so it differs from the scalar loop only where two streams lie less than a vector apart.

use super::accesses::{are_aligned, is_always_there, may_overlap};
use super::builder::{Class, Part, Vectorizer};
use super::indices::Counting;
use super::*;
use crate::lean::{Each, insert_once};

/// Streams that are known to be closer than this meet within the narrowest vector.
pub const NARROWEST: isize = 4;

#[derive(Default)]
pub struct Streams {
    pub all: Vec<Stream>,
    /// The reads and writes whose order matters.
    touches: Vec<Touch>,
}

pub struct Stream {
    pub base: Place,
    pub index: Counting,
    /// Whether it is the same throughout the loop, and keeps it to what is in bounds.
    pub is_fixed: bool,
    view: Option<Var>,
    /// What the body adds to it, where that can wait until the body's end.
    pub terms: Vec<Var>,
    /// The variable in which inner loops collect such terms.
    pub collected: Option<Var>,
}

#[derive(Clone, Copy)]
struct Touch {
    stream: usize,
    writes: bool,
    is_in_inner_loop: bool,
}

impl Vectorizer<'_> {
    fn as_stream(&self, place: &Place) -> Option<(Place, Counting)> {
        let (base, Step::Index(index)) = place.split_last()? else { return None };
        let Class::Counting(counting) = self.classes.get(&index.var()?)? else { return None };
        let is_shared = base.index_vars().all(|var| self.is_uniform(var)) && self.is_invariant(base.root);
        let is_contiguous = self.vars.place_ty(&base).collection_kind().is_none();
        (is_shared && is_contiguous && self.vars.place_ty(place).is_float()).then(|| (base, counting.clone()))
    }

    pub(super) fn is_stream(&self, place: &Place) -> bool {
        self.as_stream(place).is_some()
    }

    /// The stream's index in `all`.
    pub(super) fn stream(&mut self, place: &Place) -> Widened<usize> {
        let (base, index) = self.as_stream(place).ok_or(if place.has_only_fields() { CARRIES } else { MAY_COLLIDE })?;
        let in_base = || self.streams.all.iter().enumerate().filter(|(_, known)| known.is_fixed && known.base == base);
        if let Some((known, _)) = in_base().find(|(_, known)| known.index.distance_to(&index) == Some(0)) {
            return Ok(known);
        }
        // Finding a row can panic, so only one that the scalar loop is sure to find is found ahead.
        let is_found = !self.is_conditional() || is_always_there(&base) || in_base().next().is_some();
        let is_fixed = is_found && base.index_vars().chain(index.first.var()).all(|var| self.is_invariant(var));
        if is_fixed && self.mask.is_none() {
            // Here a short slice means a panic, so one test will do. Cutting the loop short costs more.
            let (function, whole) = self.whole(Part::Hoisted, &base, ["fits", "fits_mut"]);
            let args = [whole, index.first.clone().into(), self.trips.into()];
            let fits = self.lanes(Part::Hoisted, function, args, Ty::Bool);
            self.conditions.push(fits);
        } else if is_fixed {
            let (function, whole) = self.whole(Part::Hoisted, &base, ["room", "room_mut"]);
            let room = self.lanes(Part::Hoisted, function, [whole, index.first.clone().into()], Ty::Int);
            self.limits.push(room);
        } else if self.mask.is_some() {
            return Err(MAY_PANIC);
        }
        self.streams.all.push(Stream { base, index, is_fixed, view: None, terms: Vec::new(), collected: None });
        Ok(self.streams.all.len() - 1)
    }

    /// A tangent's fields are reached mutably even to read them.
    fn is_borrowed_mutably(&self, base: &Place) -> bool {
        self.accesses.changes(base)
            || (self.vars[base.root].is_tangent && matches!(base.path.last(), Some(Step::Downcast(_))))
    }

    /// The whole sequence, as the first or the second function takes it.
    pub(super) fn whole(
        &mut self,
        part: Part,
        base: &Place,
        [shared, exclusive]: [&'static str; 2],
    ) -> (&'static str, Arg) {
        match base.split_last() {
            _ if !self.is_borrowed_mutably(base) => (shared, Arg::Ref(base.clone())),
            Some((unknown, Step::Downcast(_))) => {
                let downcast = self.lanes(part, "downcast", [Arg::Mut(unknown)], Ty::Record);
                (exclusive, self.op(part, Op::Method("get"), [downcast.into()], Ty::Record).into())
            }
            _ => (exclusive, Arg::Mut(base.clone())),
        }
    }

    /// The stream's view, for use in the next statement. [`Self::finish_streams`] decides where it is opened.
    pub(super) fn view(&mut self, stream: usize) -> Var {
        let Stream { base, view, .. } = &mut self.streams.all[stream];
        let name = Name::Prefixed("stream_", base.root);
        let view = *view.get_or_insert_with(|| self.vars.add(name, Ty::Record, Role::Mutable, self.span));
        self.push(Part::Body, Stmt::Hole(stream));
        view
    }

    fn open(&mut self, part: Part, stream: usize) {
        let Stream { base, index, view, .. } = &self.streams.all[stream];
        let (base, first, view) = (base.clone(), index.first.clone(), *view);
        let (function, whole) = self.whole(part, &base, ["stream", "stream_mut"]);
        let args = [whole, first.into(), self.chunks.into()];
        self.push(part, Inst::new(view, Op::Lanes(function, self.kind.clone()), args, self.span));
    }

    /// The stream at `place`, for a read or write that must keep its order.
    pub(super) fn touch(&mut self, place: &Place, writes: bool) -> Widened<usize> {
        let stream = self.stream(place)?;
        if self.accesses.changes(place) {
            self.streams.touches.push(Touch { stream, writes, is_in_inner_loop: self.depth > 0 });
        }
        Ok(stream)
    }

    pub(super) fn load(&mut self, place: &Place) -> Widened<Var> {
        let stream = self.touch(place, false)?;
        let view = self.view(stream);
        Ok(self.op(Part::Body, Op::Method("load"), [Arg::Ref(view.into()), self.chunk.into()], self.vector_ty()))
    }

    pub(super) fn store(&mut self, place: &Place, inst: &Inst) -> Widened<()> {
        let stream = self.touch(place, true)?;
        let (new, mask) = (self.assigned(inst)?, self.writing_lanes());
        let old = if mask.is_some() { self.load(place)? } else { new };
        let merged = self.blend(mask, new, old);
        self.write("store", stream, merged);
        Ok(())
    }

    pub(super) fn write(&mut self, method: &'static str, stream: usize, vector: Var) {
        let view = self.view(stream);
        self.work.shared += self.weighed(1);
        self.effect(Part::Body, Op::Method(method), [Arg::Mut(view.into()), self.chunk.into(), vector.into()]);
    }

    pub(super) fn finish_streams(&mut self) -> Widened<()> {
        self.keep_apart()?;
        // A view stays open across the loop unless something else there borrows the same variable.
        let (mut body, mut named) = (self.take(Part::Body), VarSet::new());
        each_stmt(&body, &mut |stmt| named.extend(stmt.own_uses()));
        let is_held = |stream: &Stream| {
            let others =
                || self.streams.all.iter().filter(|other| other.view.is_some() && other.base.root == stream.base.root);
            let is_contested = self.accesses.changes(&stream.base.root.into())
                || others().any(|other| self.is_borrowed_mutably(&other.base));
            let is_alone = others().count() == 1 && !named.contains(&stream.base.root);
            stream.is_fixed && stream.view.is_some() && (is_alone || !is_contested)
        };
        let held: Vec<_> = self.streams.all.iter().map(is_held).collect();
        (0..held.len()).filter(|stream| held[*stream]).for_each(|stream| self.open(Part::Prologue, stream));
        rewrite(&mut body, &mut |stmt, block| match stmt {
            Stmt::Hole(stream) if held[stream] => {}
            Stmt::Hole(stream) => block.extend(self.nested(|this| this.open(Part::Body, stream)).0),
            other => block.push(other),
        });
        self.parts[Part::Body as usize] = body;
        Ok(())
    }

    /// Makes sure that no lane touches early what an earlier iteration touches later in the body.
    fn keep_apart(&mut self) -> Widened<()> {
        let (touches, mut pairs) = (&self.streams.touches, Vec::new());
        for (position, early) in touches.iter().enumerate() {
            for late in touches[position..].iter().filter(|late| early.writes || late.writes) {
                let is_unordered = early.is_in_inner_loop || late.is_in_inner_loop;
                if self.order == Order::Ascending || is_unordered {
                    pairs.push([early.stream, late.stream]);
                }
                if self.order == Order::Descending || is_unordered {
                    insert_once(&mut pairs, [late.stream, early.stream]);
                }
            }
        }
        for pair in pairs {
            let [low, high] = pair.each(|stream| &self.streams.all[stream]);
            match low.index.distance_to(&high.index) {
                _ if !may_overlap(&low.base, &high.base) => {}
                _ if !(low.is_fixed && high.is_fixed && are_aligned(&low.base, &high.base)) => return Err(MAY_COLLIDE),
                Some(..=0) => {}
                Some(1..NARROWEST) if low.base == high.base => return Err(CARRIES),
                _ => {
                    let firsts = [low, high].each(|stream| Arg::from(stream.index.first.clone()));
                    let is_clear = self.lanes(Part::Hoisted, "is_clear", firsts, Ty::Bool);
                    self.conditions.push(is_clear);
                }
            }
        }
        Ok(())
    }
}
