//! The values that must come out the same in every sweep, to the last bit.
//!
//! The reverse sweep finds the winner of a running maximum or minimum by computing the candidates again and comparing
//! them with it. One sweep may do that in vectors and the other not, so on the way to a candidate no sum is reordered,
//! no product is fused and no vector function stands in for a scalar one.

use std::collections::{HashMap, HashSet};

use crate::ir::*;

pub fn values(block: &[Stmt]) -> HashSet<Var> {
    let mut flow = Flow::default();
    flow.block(block);
    let mut exact = HashSet::new();
    while let Some(var) = flow.candidates.pop() {
        if exact.insert(var) {
            flow.candidates.extend(flow.sources.remove(&var).unwrap_or_default());
        }
    }
    exact
}

#[derive(Default)]
struct Flow {
    sources: HashMap<Var, Vec<Var>>,
    candidates: Vec<Var>,
    /// The conditions of the branches around the current statement.
    conditions: Vec<Var>,
}

impl Flow {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            let outer = self.conditions.len();
            match stmt {
                Stmt::Inst(inst) => self.inst(inst),
                Stmt::If(branch) => self.conditions.extend(branch.condition.var()),
                _ => {}
            }
            stmt.blocks().into_iter().for_each(|inner| self.block(inner));
            self.conditions.truncate(outer);
        }
    }

    fn inst(&mut self, inst: &Inst) {
        if matches!(inst.op, Op::Update(Prim::Max | Prim::Min) | Op::Runtime(Helper::Claim)) {
            self.candidates.extend(inst.args[1].root());
        }
        // A buffer is read again as it was, and not computed again.
        let assigned = inst.written().filter(|place| place.has_only_fields()).map(|place| place.root);
        let outputs: Vec<_> = match inst.op {
            Op::Store | Op::Update(_) => assigned.collect(),
            _ if inst.is_pure() => inst.results.clone(),
            _ => Vec::new(),
        };
        for output in outputs {
            let inputs = inst.args.iter().flat_map(Arg::vars).chain(self.conditions.iter().copied());
            self.sources.entry(output).or_default().extend(inputs);
        }
    }
}
