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

use super::builder::{Part, Vectorizer};
use super::*;
use crate::lean::Each;
use crate::opt::aggregates::without_unused_aggregates;
use crate::opt::copy::name_start;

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
    let bounds = [start, end.clone()];
    let kind = float_kind(&repeat.body, vars).ok_or(NO_FLOAT_TYPE)?;
    let body = without_unused_aggregates(&repeat.body, vars);
    let attempt = |vars: &mut Vars, overlaps| {
        let mut vectorizer = Vectorizer::new(vars, kind.clone(), &body, rounding, repeat.span);
        vectorizer.order = *order;
        vectorizer.widen(*index, &bounds, &body, overlaps)?;
        // An overlapping last vector rules out carries, and stores that overlap cost more than a scalar tail.
        let carries = |inst: &Inst| matches!(inst.op, Op::Method("shifted" | "shifted_down"));
        let Vectorizer { work, parts, .. } = &vectorizer;
        let is_heavy = work.shared >= HEAVY + work.lanewise * 4 && !any_inst(&parts[Part::Body as usize], &carries);
        Ok((vectorizer.frame(*index, &bounds), is_heavy))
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

impl Vectorizer<'_> {
    fn widen(&mut self, index: Var, bounds: &[Operand; 2], body: &[Stmt], overlaps: bool) -> Widened<()> {
        self.count_through(index, bounds);
        let (mask, chunk) = (Ty::Mask(self.kind.clone()), Arg::from(self.chunk));
        self.fresh = overlaps.then(|| self.op(Part::Body, Op::Method("fresh"), [chunk], mask));
        self.block(body)?;
        self.finish_sums();
        self.finish_streams()?;
        match self.work.shared > self.work.added {
            _ if !self.unchecked.is_empty() => Err(MAY_PANIC),
            true => Ok(()),
            false => Err(NO_GAIN),
        }
    }

    fn frame(self, index: Var, [start, end]: &[Operand; 2]) -> (Block, LoopKind) {
        let Self { kind, order, chunks, chunk, mut conditions, parts: [hoisted, prologue, body, epilogue], .. } = self;
        let (mut out, ascends) = (Builder::new(self.vars, self.span), order == Order::Ascending);
        let fills =
            |out: &mut Builder<'_>, trips: Var| out.op(Op::Lanes("fill", kind.clone()), [trips.into()], Ty::Bool);
        let trips = out.define(self.trips, Op::Runtime(Helper::RangeLen), [start.clone().into(), end.clone().into()]);
        let (is_long, done) = (fills(&mut out, trips), out.named("vectorized", Ty::Int, Role::Mutable));
        out.define(done, Op::Use, [Operand::int(0).into()]);
        out.when(is_long, |out| {
            out.code = hoisted;
            // How many iterations stay in bounds. A descending loop starts at the far end, so for it all must.
            let least =
                |count: Var, limit: Var| out.op(Op::Runtime(Helper::Least), [count.into(), limit.into()], Ty::Int);
            let count = self.limits.into_iter().fold(trips, least);
            if count != trips && ascends {
                conditions.push(fills(out, count));
            } else if count != trips {
                conditions.push(out.op(Op::Binary(Binary::Eq), [count.into(), trips.into()], Ty::Bool));
            }
            conditions
                .extend((self.waived != Exactness::NEVER).then(|| out.op(Op::IsWaived(self.waived), [], Ty::Bool)));
            let run = |out: &mut Builder<'_>| {
                let [descends, overlaps] = [!ascends, self.fresh.is_some()].each(|flag| Operand::Lit(Lit::Bool(flag)));
                out.define(chunks, Op::Lanes("chunks", kind.clone()), [count.into(), descends.into(), overlaps.into()]);
                out.code.extend(prologue);
                let (number, end) =
                    (out.named("number", Ty::Int, Role::Value), out.int(Op::Method("count"), &[&chunks.into()]));
                out.count(number, end, |out| {
                    out.define(chunk, Op::Method("chunk"), [chunks.into(), number.into()]);
                    out.code.extend(body);
                });
                out.code.extend(epilogue);
                let covered = out.int(Op::Method("covered"), &[&chunks.into()]);
                out.store(done.into(), covered);
            };
            match conditions.into_iter().reduce(|a, b| out.op(Op::Binary(Binary::And), [a.into(), b.into()], Ty::Bool))
            {
                Some(condition) => out.when(condition, run),
                None => run(out),
            }
        });
        let done = out.read(done.into()).into();
        let steps = if ascends { done } else { out.int(Op::Binary(Binary::Sub), &[&trips.into(), &done]) };
        let reached = out.int(Op::Runtime(Helper::RangeAt), &[start, end, &steps]);
        let (start, end) = if ascends { (reached, end.clone()) } else { (start.clone(), reached) };
        (out.code, LoopKind::Range { index, start, end, order })
    }
}
