//! Tapes, and the bounds on loops that are known at compile time. Where there is no heap those are the tapes' lengths.

use proc_macro2::Span;

use super::intervals::Limit;
use super::loops::Halves;
use super::{Planner, unpack};
use crate::ad::reverse::effect;
use crate::ir::*;

/// A tape that has yet to be declared.
pub struct PendingTape {
    pub var: Var,
    /// The loops that it gets records from, outermost first.
    pub loops: Vec<(Extent, Span)>,
}

impl Planner<'_> {
    /// Ends `forward` by pushing a record of each iteration on a new tape. Returns the statement that pops one.
    pub(super) fn record(&mut self, halves: &mut Halves<'_>, forward: &mut Block, record: Vec<Var>) -> Stmt {
        let tape = self.vars.named("tape", Ty::Record, Role::Mutable, halves.source.span);
        self.tapes.push(PendingTape { var: tape, loops: Vec::new() });
        if let Some(trips) = self.known_trips(halves) {
            halves.before.push(effect(Helper::TapeReserve, [Arg::Mut(tape.into()), trips.into()]));
        }
        let packed = self.pack(forward, &record);
        forward.push(effect(Helper::TapePush, [Arg::Mut(tape.into()), packed]));
        unpack(record, Helper::TapePop, Arg::Mut(tape.into()))
    }

    /// Notes that the tapes from `first` on get records from each iteration of this loop.
    pub(super) fn bound_tapes(&mut self, halves: &mut Halves<'_>, first: usize) {
        if self.tapes.len() == first {
            return;
        }
        let source = halves.source;
        let limit = match (&source.steering.max_iters, &source.kind) {
            (Some(count), LoopKind::Forever) => Some(Limit::Constant(Extent::OneMoreThan(count.clone()))),
            (Some(count), _) => Some(Limit::Constant(Extent::AtMost(count.clone()))),
            (None, LoopKind::Forever) => None,
            (None, LoopKind::Range { start, end, .. }) => self.limit_of_range(start, end),
            (None, LoopKind::Build { result, .. }) => Some(Limit::LengthOf((*result).into())),
        };
        let extent = limit.map_or(Extent::Unbounded, |limit| self.extent(limit, halves));
        self.tapes[first..].iter_mut().for_each(|tape| tape.loops.insert(0, (extent.clone(), source.span)));
    }

    /// Adds the statements from which rustc infers the lengths in `limit`.
    fn extent(&mut self, limit: Limit, halves: &mut Halves<'_>) -> Extent {
        match limit {
            Limit::Zero => Extent::AtMost(Code(quote::quote!(0))),
            Limit::Constant(extent) => extent,
            Limit::Sum(terms) => Extent::Sum(terms.map(|term| self.extent(term, halves)).into()),
            Limit::Product(factors) => Extent::Product(factors.map(|factor| self.extent(factor, halves)).into()),
            Limit::LengthOf(place) => {
                let source = halves.source;
                let inferred = self.vars.record("extent", source.span);
                let is_result = matches!(source.kind, LoopKind::Build { .. });
                let bound = effect(Helper::BoundBy, [inferred.into(), Arg::Ref(place)]);
                if is_result { &mut halves.after } else { &mut halves.before }.push(bound);
                Extent::Inferred(inferred)
            }
        }
    }

    /// Declares the tapes from `first` on.
    pub(super) fn declare_tapes(&mut self, first: usize) -> (Block, Vec<Var>) {
        let tapes = self.tapes.split_off(first);
        let inferred: VarSet = tapes.iter().flat_map(|tape| &tape.loops).flat_map(|(e, _)| e.inferred()).collect();
        let declare = |var: Var| Stmt::op([var], Op::Runtime(Helper::InferredExtent), [], self.vars[var].span);
        let block = inferred.iter().map(declare).chain(tapes.iter().map(|tape| self.new_tape(tape))).collect();
        (block, tapes.into_iter().map(|tape| tape.var).collect())
    }

    pub(super) fn new_tape(&self, PendingTape { var, loops }: &PendingTape) -> Stmt {
        // The error points at the loop that is likeliest to have no bound.
        let doubt = |(extent, _): &&(Extent, Span)| match extent {
            Extent::AtMost(_) | Extent::OneMoreThan(_) => None,
            _ => Some((matches!(extent, Extent::Unbounded), !extent.inferred().is_empty())),
        };
        let likeliest = loops.iter().rev().max_by_key(doubt).filter(|likeliest| doubt(likeliest).is_some());
        let span = likeliest.map_or(self.vars[*var].span, |(_, span)| *span);
        let complaint = format!(
            "the loop at {}:{} stores values for the reverse sweep, with no bound on how many and no heap: \
             put `#[max_iters(N)]` on it, call `vjp_in` with a `Workspace`, or enable the `alloc` feature",
            span.file(),
            span.start().line
        );
        let extents: Vec<_> = loops.iter().map(|(extent, _)| extent.clone()).collect();
        let args = [self.memory].into_iter().chain(extents.iter().flat_map(Extent::inferred)).map(Arg::from);
        Stmt::op([*var], Op::NewTape { extents: extents.clone(), complaint }, args, span)
    }
}
