//! Bounds on loops that are known at compile time. Where there is no heap they are the lengths of the tapes.

use std::collections::BTreeSet;

use proc_macro2::TokenTree;
use quote::quote;

use super::loops::{Halves, PendingTape};
use super::plan::{Planner, effect};
use crate::ir::*;

/// What limits an integer.
enum Limit {
    Constant(Extent),
    LengthOf(Place),
}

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
            (None, LoopKind::Range { start, end, .. }) => self.limit(end).filter(|_| self.is_natural(start)),
            (None, LoopKind::Build { result, .. }) => Some(Limit::LengthOf((*result).into())),
        };
        let extent = match limit {
            None => Extent::Unbounded,
            Some(Limit::Constant(extent)) => extent,
            Some(Limit::LengthOf(place)) => {
                let inferred = self.vars.add(Name::Given("extent".to_owned()), Ty::Record, Role::Value, source.span);
                let is_result = matches!(source.kind, LoopKind::Build { .. });
                let bound = effect(Helper::BoundBy, [inferred.into(), Arg::Ref(place)]);
                if is_result { &mut halves.after } else { &mut halves.before }.push(bound);
                Extent::Inferred(inferred)
            }
        };
        self.tapes[first..].iter_mut().for_each(|tape| tape.loops.insert(0, (extent.clone(), source.span)));
    }

    fn definition_of(&self, operand: &Operand) -> Option<&Inst> {
        self.policy.survey.definitions.get(&operand.var()?)?.inst()
    }

    /// A bound on a value that is taken to be a length or an index. A tape panics if that is ever wrong.
    fn limit(&self, value: &Operand) -> Option<Limit> {
        if let Some(count) = value.as_int().map(proc_macro2::Literal::usize_unsuffixed) {
            return Some(Limit::Constant(Extent::AtMost(Code(quote!(#count)))));
        }
        if let Some(end) = self.open_ranges.get(&value.var()?) {
            return self.limit(end);
        }
        let global = |var: Var| match &self.vars[var].role {
            Role::Global(path) => match &path.clone().into_iter().collect::<Vec<_>>()[..] {
                [TokenTree::Ident(_)] => Some(Limit::Constant(Extent::Named(Code(path.clone())))),
                _ => None,
            },
            _ => None,
        };
        let Some(inst) = self.definition_of(value) else { return global(value.var()?) };
        let operand = |index: usize| self.limit(inst.args.get(index)?.operand()?);
        let is_natural = |index: usize| inst.args[index].operand().is_some_and(|operand| self.is_natural(operand));
        match &inst.op {
            Op::Len => {
                inst.args[0].place().map(|place| Limit::LengthOf(place.clone())).filter(|_| self.may_be_array(inst))
            }
            Op::Use => operand(0).or_else(|| global(inst.args[0].place()?.as_var()?)),
            Op::Binary(Binary::Sub | Binary::Div) if is_natural(1) => operand(0),
            Op::Runtime(Helper::RangeLen) if is_natural(0) => operand(1),
            Op::Runtime(Helper::InclusiveLen) if is_natural(0) => match (operand(1)?, inst.args[0].operand()?.as_int())
            {
                (limit, Some(1..)) => Some(limit),
                (Limit::Constant(Extent::AtMost(count)), _) => Some(Limit::Constant(Extent::OneMoreThan(count))),
                (Limit::Constant(Extent::Named(count)), _) => Some(Limit::Constant(Extent::OneMoreThan(count))),
                _ => None,
            },
            Op::Pure(Code(code)) if code.to_string().starts_with("usize :: min") => operand(0).or_else(|| operand(1)),
            Op::Pure(Code(code)) if code.to_string().starts_with("usize :: saturating_sub") => operand(0),
            _ => None,
        }
    }

    fn may_be_array(&self, len: &Inst) -> bool {
        matches!(self.vars.arg_ty(&len.args[0]).peeled(), Ty::Seq(SeqKind::Array, _) | Ty::Unknown)
    }

    /// Whether the value is a literal, which has no sign, a length, or an index or a sum that starts from such.
    fn is_natural(&self, value: &Operand) -> bool {
        let Some(inst) = self.definition_of(value) else {
            return value.var().is_none_or(|var| self.open_ranges.contains_key(&var));
        };
        let operands_are = || inst.args.iter().all(|arg| arg.operand().is_some_and(|operand| self.is_natural(operand)));
        matches!(inst.op, Op::Len) || (matches!(inst.op, Op::Use | Op::Binary(Binary::Add)) && operands_are())
    }

    /// Makes a loop's index known as a natural number below its end, for the loops inside it.
    pub(super) fn open_range(&mut self, kind: &LoopKind) {
        if let LoopKind::Range { index, start, end, .. } = kind
            && self.is_natural(start)
        {
            self.open_ranges.insert(*index, end.clone());
        }
    }

    /// Declares the tapes from `first` on.
    pub(super) fn declare_tapes(&mut self, first: usize) -> (Block, Vec<Var>) {
        let tapes = self.tapes.split_off(first);
        let inferred: BTreeSet<_> =
            tapes.iter().flat_map(|tape| &tape.loops).filter_map(|(e, _)| e.inferred()).collect();
        let declare = |var: Var| Inst::new([var], Op::Runtime(Helper::InferredExtent), [], self.vars[var].span).into();
        let block = inferred.into_iter().map(declare).chain(tapes.iter().map(|tape| self.new_tape(tape))).collect();
        (block, tapes.into_iter().map(|tape| tape.var).collect())
    }

    pub(super) fn new_tape(&self, PendingTape { var, loops }: &PendingTape) -> Stmt {
        let is_suspect = |extent: &Extent| matches!(extent, Extent::Unbounded | Extent::Inferred(_));
        let unbounded = loops.iter().find(|(extent, _)| matches!(extent, Extent::Unbounded));
        let span =
            unbounded.or(loops.iter().find(|(extent, _)| is_suspect(extent))).map_or(self.vars[*var].span, |l| l.1);
        let complaint = format!(
            "the loop at {}:{} stores values for the reverse sweep, with no bound on how many and no heap: \
             put `#[max_iters(N)]` on it, call `vjp_in` with a `Workspace`, or enable the `alloc` feature",
            span.file(),
            span.start().line
        );
        let extents: Vec<_> = loops.iter().map(|(extent, _)| extent.clone()).collect();
        let args = [self.memory].into_iter().chain(extents.iter().filter_map(Extent::inferred)).map(Arg::from);
        Inst::new([*var], Op::NewTape { extents: extents.clone(), complaint }, args, span).into()
    }
}
