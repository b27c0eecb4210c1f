//! Writes out the iterations of a short loop of arithmetic, so that its indices become constants.

use super::arithmetic_size;
use super::expand::Expander;
use crate::ir::*;

/// A longer loop fills a vector.
const MAX_TRIPS: usize = 7;
/// In operations, for the whole of one loop.
const MAX_UNROLLED: usize = 400;

impl Expander<'_> {
    pub fn repeat(&mut self, mut repeat: Loop) {
        if let LoopKind::Range { index, start, end, .. } = &mut repeat.kind {
            (*start, *end) = (self.value(start), self.value(end));
            // With the index, its type may have come from a use that is gone.
            if let (Operand::Lit(Lit::Int(_, own)), Operand::Lit(_), Some(suffix)) =
                (start, end, self.types().of(*index).suffix())
            {
                suffix.clone_into(own);
            }
        }
        let (before, budget) = (self.out.code.len(), self.budget);
        if self.unroll(&repeat).is_some() {
            self.has_grown = true;
            return;
        }
        self.out.code.truncate(before);
        self.budget = budget;
        repeat.body = self.nested(repeat.body);
        self.out.code.push(Stmt::Loop(repeat));
    }

    fn unroll(&mut self, repeat: &Loop) -> Option<()> {
        let (index, range, element) = match &repeat.kind {
            _ if !repeat.exits.is_empty() || !repeat.steering.is_silent() => return None,
            LoopKind::Range { index, start, end, order: Order::Ascending } => {
                (*index, start.as_int()?..end.as_int()?, None)
            }
            LoopKind::Build { index, result, element, .. } => {
                let Concrete::Seq(SeqKind::Array, _, Some(len @ 1..)) = self.types().of(*result) else { return None };
                (*index, 0..*len, Some((*result, element)))
            }
            _ => return None,
        };
        let is_steered = |var: Var| self.out.vars[var].checkpoint != Checkpoint::Auto;
        let is_plain = |inst: &Inst| matches!(inst.op, Op::Opaque(_) | Op::Lambda(_) | Op::Named(_));
        let is_used = use_counts([&repeat.body[..]], self.out.vars.len())[index.index()] > 0 || element.is_some();
        let is_typed = self.types().of(index).is_settled() || !is_used;
        if range.len() > MAX_TRIPS
            || !is_typed
            || bound_in(&repeat.body).iter().any(is_steered)
            || any_inst(&repeat.body, &is_plain)
        {
            return None;
        }
        let (budget, mut size, mut elements) = (self.budget, 0, Vec::new());
        // A loop that never runs is still looked at, since only arithmetic can be left out.
        for trip in range.start..range.end.max(range.start + 1) {
            let mut body = vec![Stmt::op([index], Op::Use, [Operand::int(trip).into()], repeat.span)];
            body.splice(usize::from(is_used).., repeat.body.iter().cloned());
            let fresh = self.with_fresh_variables(&mut body);
            let body = self.without_extrema(body);
            let body = self.nested(body);
            let own = arithmetic_size(&body, self.types())?;
            (size + own * range.end.saturating_sub(trip) <= MAX_UNROLLED.min(budget)).then_some(())?;
            size += own;
            self.out.code.extend(body.into_iter().filter(|_| !range.is_empty()));
            elements.extend(
                element.map(|(_, it)| it.var().and_then(|var| fresh.get(&var)).map_or(it.clone(), |var| (*var).into())),
            );
        }
        if let Some((result, _)) = element {
            self.inst(Inst::new(
                [result],
                Op::Construct(Constructor::Array),
                elements.into_iter().map(Arg::from),
                repeat.span,
            ));
        }
        self.budget = budget.saturating_sub(size);
        Some(())
    }

    /// A running maximum or minimum belongs to its loop.
    fn without_extrema(&mut self, body: Block) -> Block {
        let spelled_out = |stmt| {
            let Stmt::Inst(Inst { op: Op::Update(prim @ (Prim::Max | Prim::Min)), args, span, .. }) = &stmt else {
                return vec![stmt];
            };
            let target = args[0].source().expect("it is a place");
            let ty = self.types().place(&target, true);
            let [old, new] = [(); 2].map(|()| self.inferred.types.add(self.out.vars, &ty, *span));
            vec![
                Stmt::op([old], Op::Use, [Arg::Read(target)], *span),
                Stmt::op([new], Op::Math(*prim), [old.into(), args[1].clone()], *span),
                Stmt::op([], Op::Store, [args[0].clone(), new.into()], *span),
            ]
        };
        body.into_iter().flat_map(spelled_out).collect()
    }

    fn with_fresh_variables(&mut self, block: &mut Block) -> VarMap<Var> {
        let mut fresh = VarMap::new();
        for var in bound_in(block).iter() {
            let (ty, info) = (self.types().of(var).clone(), self.out.vars[var].clone());
            let new = self.inferred.types.add(self.out.vars, &ty, info.span);
            self.out.vars[new] = info;
            fresh.insert(var, new);
        }
        rename(block, &|var| fresh.get(&var).copied().unwrap_or(var));
        fresh
    }
}
