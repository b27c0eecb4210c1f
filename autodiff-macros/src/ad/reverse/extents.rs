//! Bounds on loops that are known at compile time. Where there is no heap they are the lengths of the tapes.

use super::limits::Limit;
use super::loops::{Halves, PendingTape};
use super::plan::{Planner, effect};
use crate::ir::*;

impl Planner<'_> {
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
                let inferred = self.vars.add(Name::Given("extent".to_owned()), Ty::Record, Role::Value, source.span);
                let is_result = matches!(source.kind, LoopKind::Build { .. });
                let bound = effect(Helper::BoundBy, [inferred.into(), Arg::Ref(place)]);
                if is_result { &mut halves.after } else { &mut halves.before }.push(bound);
                Extent::Inferred(inferred)
            }
        }
    }

    /// Makes a loop's index known to lie in its range, for the loops inside it.
    pub(super) fn open_range(&mut self, kind: &LoopKind) {
        if let LoopKind::Range { index, start, end, .. } = kind {
            self.open_ranges.insert(*index, (start.clone(), end.clone()));
        }
    }

    /// Declares the tapes from `first` on.
    pub(super) fn declare_tapes(&mut self, first: usize) -> (Block, Vec<Var>) {
        let tapes = self.tapes.split_off(first);
        let inferred: VarSet = tapes.iter().flat_map(|tape| &tape.loops).flat_map(|(e, _)| e.inferred()).collect();
        let declare = |var: Var| Inst::new([var], Op::Runtime(Helper::InferredExtent), [], self.vars[var].span).into();
        let block = inferred.iter().map(declare).chain(tapes.iter().map(|tape| self.new_tape(tape))).collect();
        (block, tapes.into_iter().map(|tape| tape.var).collect())
    }

    pub(super) fn new_tape(&self, PendingTape { var, loops }: &PendingTape) -> Stmt {
        let is_suspect = |extent: &Extent| !matches!(extent, Extent::AtMost(_) | Extent::OneMoreThan(_));
        let unbounded = (loops.iter().find(|(extent, _)| matches!(extent, Extent::Unbounded)))
            .or(loops.iter().find(|(extent, _)| !extent.inferred().is_empty()));
        let span =
            unbounded.or(loops.iter().find(|(extent, _)| is_suspect(extent))).map_or(self.vars[*var].span, |l| l.1);
        let complaint = format!(
            "the loop at {}:{} stores values for the reverse sweep, with no bound on how many and no heap: \
             put `#[max_iters(N)]` on it, call `vjp_in` with a `Workspace`, or enable the `alloc` feature",
            span.file(),
            span.start().line
        );
        let extents: Vec<_> = loops.iter().map(|(extent, _)| extent.clone()).collect();
        let args = [self.memory].into_iter().chain(extents.iter().flat_map(Extent::inferred)).map(Arg::from);
        Inst::new([*var], Op::NewTape { extents: extents.clone(), complaint }, args, span).into()
    }
}
