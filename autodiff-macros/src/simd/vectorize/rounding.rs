//! Where a vector loop may round differently from the scalar code.

use super::builder::Vectorizer;
use crate::ir::*;

#[derive(Default)]
pub struct Rounding {
    /// The reasons that count for a value to be as the function has it.
    pub reasons: Exactness,
    /// The values that must come out the same in every sweep, to the last bit.
    ///
    /// The reverse sweep finds the winner of a running maximum or minimum by computing the candidates again and
    /// comparing them with it. One sweep may do that in vectors and the other not, so on the way to a candidate no sum
    /// is reordered, no product is fused and no vector function stands in for a scalar one.
    pub exact: VarSet,
    /// The additions that may take in a product unrounded.
    ///
    /// That can turn an exact zero into a tiny number of either sign. So they are those that reach no test, kink or
    /// pole, and no buffer of the user's.
    pub fusable: VarSet,
}

impl Rounding {
    pub fn of(block: &[Stmt], vars: &Vars, reasons: Exactness) -> Self {
        let mut flow = Flow::default();
        flow.block(block, vars);
        let watched = flow.behind(&flow.watched);
        Self {
            reasons,
            exact: flow.behind(&flow.candidates),
            fusable: flow.additions.iter().filter(|sum| !watched.contains(sum)).collect(),
        }
    }
}

impl Vectorizer<'_> {
    fn exactness(&self, var: Var) -> Exactness {
        self.vars[var].exactness & self.rounding.reasons
    }

    /// Whether the value is sure to decide something.
    pub(super) fn decides(&self, var: Var) -> bool {
        self.exactness(var).is_always()
    }

    /// Whether it is sure to have to be as the scalar code has it.
    pub(super) fn is_exact(&self, var: Var) -> bool {
        self.rounding.exact.contains(&var) || self.decides(var)
    }

    /// Notes that the value is rounded in another way, so that the loop runs only where that does not matter.
    pub(super) fn round(&mut self, var: Var) {
        self.waived |= self.exactness(var);
    }
}

#[derive(Default)]
struct Flow {
    sources: VarMap<Vec<Var>>,
    candidates: Vec<Var>,
    /// The values whose last bit could change more than the last bits of what is made from them.
    watched: Vec<Var>,
    additions: VarSet,
    /// The conditions of the branches around the current statement.
    conditions: Vec<Var>,
}

impl Flow {
    /// The values, and all that goes into them.
    fn behind(&self, values: &[Var]) -> VarSet {
        let (mut found, mut pending) = (VarSet::new(), values.to_vec());
        while let Some(var) = pending.pop() {
            if found.insert(var) {
                pending.extend(self.sources.get(&var).into_iter().flatten());
            }
        }
        found
    }

    fn block(&mut self, block: &[Stmt], vars: &Vars) {
        for stmt in block {
            let outer = self.conditions.len();
            match stmt {
                Stmt::Inst(inst) => self.inst(inst, vars),
                Stmt::If(branch) => self.conditions.extend(branch.condition.var()),
                _ => {}
            }
            stmt.blocks().into_iter().for_each(|inner| self.block(inner, vars));
            self.conditions.truncate(outer);
        }
    }

    fn inst(&mut self, inst: &Inst, vars: &Vars) {
        if matches!(inst.op, Op::Update(Prim::Max | Prim::Min) | Op::Runtime(Helper::Claim)) {
            self.candidates.extend(inst.args[1].root());
        }
        self.additions.extend(inst.result().filter(|_| matches!(inst.op, Op::Math(Prim::Add | Prim::Sub))));
        self.watched.extend(inst.args[smooth_args(inst, vars)..].iter().filter_map(Arg::root));
        // A buffer is read again as it was, and not computed again.
        let assigned = inst.written().filter(|place| place.has_only_fields()).map(|place| place.root);
        let outputs: Vec<_> = match inst.op {
            Op::Store | Op::Update(_) => assigned.collect(),
            _ if inst.is_pure() => inst.results.clone(),
            _ => Vec::new(),
        };
        for output in outputs {
            let inputs = inst.inputs().chain(self.conditions.iter().copied());
            self.sources.or_default(output).extend(inputs);
        }
    }
}

/// How many of the first arguments can be off by a rounding error with no worse effect.
fn smooth_args(inst: &Inst, vars: &Vars) -> usize {
    use Prim::*;
    let is_followed = |place: &Place| vars[place.root].is_tangent || place.has_only_fields();
    match inst.op {
        Op::Store | Op::Update(Add | Sub) if inst.written().all(is_followed) => inst.args.len(),
        Op::Math(Add | Sub | Mul | Neg | StrongMul | Select | Exp | Sin | Cos | Tanh)
        | Op::Use
        | Op::Construct(Constructor::Tuple)
        | Op::Runtime(Helper::TapePush | Helper::KeepForLater | Helper::Deliver) => inst.args.len(),
        Op::Math(Powi) if inst.args[1].operand().and_then(Operand::as_int).is_some() => 1,
        Op::Math(Div | StrongDiv) => 1,
        _ => 0,
    }
}
