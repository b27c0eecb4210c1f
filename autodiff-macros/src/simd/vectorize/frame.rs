//! The code around a vector loop's body.
//!
//! ```text
//! let mut vectorized = 0;
//! if Lanes::fill(trips) {
//!     hoisted
//!     if conditions {
//!         let chunks = Lanes::chunks(min(trips, limits), ..);
//!         prologue
//!         for number in 0..chunks.count() { let chunk = chunks.chunk(number); body }
//!         epilogue
//!         vectorized = chunks.covered();
//!     }
//! }
//! ```

use std::collections::HashSet;

use quote::quote;

use super::builder::{Class, Part, Vectorizer};
use super::indices::Counting;
use super::*;
use crate::opt::copy::name_start;
use crate::opt::parts::without_unused_wholes;

/// Constant trip counts below this stay scalar: the widest vector would not fit.
pub const MIN_TRIPS: usize = 8;

/// From this much work in an iteration, masking every write costs less than finishing the loop in scalars.
const HEAVY: usize = 40;

/// The code to run before the scalar loop, and what is then left for that loop.
pub fn vector_loop(repeat: &Loop, vars: &mut Vars, rounding: &Rounding) -> Widened<(Block, LoopKind)> {
    let LoopKind::Range { index, start, end, order } = &repeat.kind else { return Err(NOT_COUNTED) };
    if !is_long_range(repeat) {
        return Err(if repeat.exits.is_empty() { TOO_SHORT } else { STOPS_EARLY });
    }
    let named = name_start(&mut repeat.around(Block::new()), vars);
    let start = named.as_ref().map_or(start.clone(), |named| named.defined()[0].into());
    let range = Range { index: *index, bounds: [start, end.clone()], order: *order };
    let kind = float_kind(&repeat.body, vars).ok_or(NO_FLOAT_TYPE)?;
    let body = without_unused_wholes(&repeat.body, vars);
    let attempt = |vars: &mut Vars, overlaps| {
        let mut vectorizer = Vectorizer::new(vars, kind.clone(), &body, rounding, repeat.span);
        vectorizer.widen(&range, &body, overlaps)?;
        let work = &vectorizer.work;
        let mut is_heavy = work.shared >= HEAVY + work.lanewise * 4;
        // An overlapping last vector rules out carries, and stores that overlap cost more than a scalar tail.
        each_inst(&vectorizer.parts[Part::Body as usize], &mut |inst| {
            is_heavy &= !matches!(inst.op, Op::Method("shifted" | "shifted_down"))
        });
        Ok((vectorizer.frame(&range), is_heavy))
    };
    let (plain, is_heavy) = attempt(vars, false)?;
    let overlapping: Option<Widened<_>> = is_heavy.then(|| attempt(vars, true));
    let (ahead, rest) = overlapping.and_then(Result::ok).map_or(plain, |(framed, _)| framed);
    Ok((named.into_iter().chain(ahead).collect(), rest))
}

/// Whether the loop runs through a whole range, which is not visibly shorter than a vector.
pub fn is_long_range(repeat: &Loop) -> bool {
    let LoopKind::Range { start, end, .. } = &repeat.kind else { return false };
    repeat.exits.is_empty() && end.as_int().is_none_or(|end| end >= start.as_int().unwrap_or(0) + MIN_TRIPS)
}

/// The one float type that the block names.
pub fn float_kind(block: &[Stmt], vars: &Vars) -> Option<FloatKind> {
    let mut kinds = HashSet::new();
    each_inst(block, &mut |inst| {
        let results = inst.results.iter().map(|var| vars[*var].ty.clone());
        let types = inst.args.iter().map(|arg| vars.arg_ty(arg)).chain(results);
        kinds.extend(types.filter_map(|ty| ty.peeled().float_kind().cloned()));
    });
    kinds.remove(&FloatKind::Inferred);
    kinds.iter().next().filter(|_| kinds.len() == 1).cloned()
}

struct Range {
    index: Var,
    bounds: [Operand; 2],
    order: Order,
}

impl Vectorizer<'_> {
    fn widen(&mut self, range: &Range, body: &[Stmt], overlaps: bool) -> Widened<()> {
        self.order = range.order;
        let counting = Counting::of_loop(range.index, &range.bounds, self.span);
        self.classes.insert(range.index, Class::Counting(counting));
        let (mask, chunk) = (Ty::Mask(self.kind.clone()), Arg::from(self.chunk));
        self.fresh = overlaps.then(|| self.op(Part::Body, Op::Method("fresh"), [chunk], mask));
        self.block(body)?;
        self.finish_sums()?;
        self.finish_streams()?;
        match self.work.shared > self.work.added {
            _ if !self.unchecked.is_empty() => Err(MAY_PANIC),
            true => Ok(()),
            false => Err(NO_GAIN),
        }
    }

    fn frame(mut self, range: &Range) -> (Block, LoopKind) {
        let ([start, end], span) = (range.bounds.clone(), self.span);
        let hoisted = self.take(Part::Hoisted);
        let (trips, bounds) = (Operand::from(self.trips), range.bounds.clone().map(Arg::from));
        self.push(Part::Hoisted, Inst::new([self.trips], Op::Runtime(Helper::RangeLen), bounds, span));
        let fills = self.lanes(Part::Hoisted, "fill", [trips.clone().into()], Ty::Bool);
        let done = self.vars.add(Name::Given("vectorized".to_owned()), Ty::Int, Role::Mutable, span);
        self.push(Part::Hoisted, Inst::new([done], Op::Use, [Operand::int(0).into()], span));
        let outer = std::mem::replace(&mut self.parts[Part::Hoisted as usize], hoisted);

        let count = self.count(trips.clone());
        if self.waived != Exactness::NEVER {
            let is_waived = self.op(Part::Hoisted, Op::IsWaived(self.waived), [], Ty::Bool);
            self.conditions.push(is_waived);
        }
        let conditions = std::mem::take(&mut self.conditions).into_iter();
        let condition =
            conditions.reduce(|a, b| self.op(Part::Hoisted, Op::Binary(Binary::And), [a.into(), b.into()], Ty::Bool));
        let run = self.run(count, done);
        let mut then = self.take(Part::Hoisted);
        match condition {
            Some(condition) => then.push(when(condition, run)),
            None => then.extend(run),
        }

        self.parts[Part::Hoisted as usize] = outer;
        self.push(Part::Hoisted, when(fills, then));
        let done = Operand::from(self.op(Part::Hoisted, Op::Use, [Arg::Read(done.into())], Ty::Int));
        let steps =
            if range.order == Order::Ascending { done } else { self.int(Op::Binary(Binary::Sub), [trips, done]) };
        let reached = self.int(Op::Runtime(Helper::RangeAt), [start.clone(), end.clone(), steps]);
        let (start, end) = if range.order == Order::Ascending { (reached, end) } else { (start, reached) };
        (self.take(Part::Hoisted), LoopKind::Range { index: range.index, start, end, order: range.order })
    }

    fn int(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) -> Operand {
        self.op(Part::Hoisted, op, operands.into_iter().map(Arg::from), Ty::Int).into()
    }

    /// How many iterations stay in bounds. A descending loop starts at the far end, so for it all must.
    fn count(&mut self, trips: Operand) -> Operand {
        let mut count = trips.clone();
        for limit in std::mem::take(&mut self.limits) {
            count = self.int(Op::Pure(Code(quote!(usize::min(__arg0, __arg1)))), [count, limit.into()]);
        }
        if count != trips {
            let suffices = match self.order {
                Order::Ascending => self.lanes(Part::Hoisted, "fill", [count.clone().into()], Ty::Bool),
                Order::Descending => {
                    self.op(Part::Hoisted, Op::Binary(Binary::Eq), [count.clone().into(), trips.into()], Ty::Bool)
                }
            };
            self.conditions.push(suffices);
        }
        count
    }

    fn run(&mut self, count: Operand, done: Var) -> Block {
        let (span, flag) = (self.span, |flag| Arg::from(Operand::Lit(Lit::Bool(flag))));
        let args = [count.into(), flag(self.order == Order::Descending), flag(self.fresh.is_some())];
        let cut = Inst::new([self.chunks], Op::Lanes("chunks", self.kind.clone()), args, span);

        let number = self.vars.add(Name::Given("number".to_owned()), Ty::Int, Role::Value, span);
        let end = self.op(Part::Prologue, Op::Method("count"), [self.chunks.into()], Ty::Int).into();
        let chunk = Inst::new([self.chunk], Op::Method("chunk"), [self.chunks.into(), number.into()], span);
        let kind = LoopKind::Range { index: number, start: Operand::int(0), end, order: Order::Ascending };
        let vector_loop = Loop::new(kind, [vec![chunk.into()], self.take(Part::Body)].concat(), span);

        let covered = self.op(Part::Epilogue, Op::Method("covered"), [self.chunks.into()], Ty::Int);
        self.effect(Part::Epilogue, Op::Store, [Arg::Mut(done.into()), covered.into()]);
        [vec![cut.into()], self.take(Part::Prologue), vec![Stmt::Loop(vector_loop)], self.take(Part::Epilogue)].concat()
    }
}

fn when(condition: Var, then: Block) -> Stmt {
    Stmt::If(If { condition: condition.into(), then, otherwise: Block::new() })
}
