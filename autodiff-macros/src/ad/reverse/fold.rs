//! Vertex elimination: multiplies a chain of partials out in the forward sweep, so that only the products are stored.
//!
//! It pays in a loop that carries a float from one iteration to the next, since such a loop has to store something.
//! The products are ordinary forward values, so the policy may still choose to compute them again.

use super::adjoint::Deriver;
use super::ledger::Term;
use crate::ad::partials::Partial;
use crate::ir::*;
use crate::lean::insert_by;

/// The arithmetic that could be folded, by result.
#[derive(Default)]
pub struct Foldable {
    insts: VarMap<Inst>,
    /// What changes from one iteration of its loop to the next.
    varying: VarSet,
    uses: Vec<usize>,
}

impl Foldable {
    pub fn of(function: &Function) -> Self {
        let mut foldable = Self { uses: use_counts([&function.body[..]], function.vars.len()), ..Self::default() };
        each_stmt(&function.body, &mut |stmt| match stmt {
            Stmt::Loop(repeat)
                if repeat.steering.checkpoint == Checkpoint::Auto && carries_float(repeat, &function.vars) =>
            {
                foldable.collect(&repeat.body, &function.vars);
            }
            _ => {}
        });
        foldable
    }

    fn collect(&mut self, block: &[Stmt], vars: &Vars) {
        for stmt in block {
            self.varying.extend(stmt.defined());
            match stmt {
                Stmt::Inst(inst @ Inst { op: Op::Math(prim), .. }) if !may_leave_unused(*prim) => {
                    let info = &vars[inst.results[0]];
                    if matches!(info.role, Role::Value) && info.checkpoint == Checkpoint::Auto {
                        self.insts.insert(inst.results[0], inst.clone());
                    }
                }
                Stmt::If(branch) => {
                    [&branch.then, &branch.otherwise].into_iter().for_each(|side| self.collect(side, vars))
                }
                _ => {}
            }
        }
    }

    /// The arithmetic that reaches everything else only through `result`, last first.
    fn take_chain(&mut self, result: Var, is_here: impl Fn(Var) -> bool) -> Vec<Inst> {
        let (mut chain, mut pending) = (Vec::new(), Vec::from_iter(self.insts.remove(&result)));
        while let Some(inst) = pending.pop() {
            for input in inst.roots() {
                self.uses[input.index()] -= 1;
                if self.uses[input.index()] == 0
                    && is_here(input)
                    && let Some(source) = self.insts.remove(&input)
                {
                    insert_by(&mut pending, source, |inst| inst.position);
                }
            }
            chain.push(inst);
        }
        // A use inside this chain keeps its operand out of any other.
        chain.iter().flat_map(|inst| &inst.args).filter_map(Arg::root).for_each(|input| self.uses[input.index()] += 1);
        chain
    }
}

/// These pass an adjoint on or drop it, which is cheaper than a product.
fn may_leave_unused(prim: Prim) -> bool {
    matches!(prim, Prim::Max | Prim::Min | Prim::Clamp | Prim::Select) || prim.is_generated()
}

pub fn carries_float(repeat: &Loop, vars: &Vars) -> bool {
    let (mut local, mut read, mut written) = (VarSet::new(), VarSet::new(), VarSet::new());
    each_stmt(&repeat.body, &mut |stmt| {
        local.extend(stmt.defined().iter().copied());
        let Stmt::Inst(inst) = stmt else { return };
        for (arg, place) in inst.args.iter().filter_map(|arg| Some((arg, arg.place()?))) {
            if vars.place_ty(place).is_float() && place.index_vars().next().is_none() {
                if let Arg::Mut(_) = arg { &mut written } else { &mut read }.insert(place.root);
            }
        }
    });
    read.iter().any(|var| written.contains(&var) && !local.contains(&var))
}

impl Deriver<'_> {
    /// Reverses the whole chain that ends in `result`, if its products are fewer than the values that it would need.
    pub(super) fn fold(&mut self, result: Var) -> bool {
        let chain = self.foldable.take_chain(result, |var| self.ledger.is_local(var));
        if chain.len() < 2 || self.settings.checkpoint == Checkpoint::Recompute {
            return false;
        }
        let (outer, ty) = (std::mem::take(&mut self.ledger.code), self.ledger.vars[result].ty.clone());
        let slopes = self.slopes(&chain, &ty);
        let code = std::mem::replace(&mut self.ledger.code, outer);

        let mut needed = VarSet::new();
        each_inst(&code, &mut |inst| needed.extend(inst.roots()));
        needed.extend(slopes.iter().filter_map(|(_, slope)| slope.value.var()));
        let needed = needed.iter().filter(|var| self.foldable.varying.contains(var));
        let products: VarSet = slopes.iter().filter_map(|(_, slope)| slope.value.var()).collect();
        if products.len() >= needed.count() {
            return false;
        }
        each_inst(&code, &mut |inst| self.after.push(inst.clone()));
        let Some(seed) = self.ledger.total(result) else { return true };
        for (input, slope) in slopes {
            let partial = if slope.value.as_float() == Some(1.0) { Partial::One } else { Partial::Times(slope.value) };
            if let Some(term) = self.scale(&seed, partial, &ty) {
                self.ledger.give(&input.into(), Term { is_negated: term.is_negated != slope.is_negated, ..term });
            }
        }
        true
    }

    /// The derivative of the chain's result by each of its active inputs.
    fn slopes(&mut self, chain: &[Inst], ty: &Ty) -> Vec<(Var, Term)> {
        let seed = Term::from(self.ledger.constant(1.0, ty));
        let mut terms = VarMap::from_iter([(chain[0].results[0], vec![seed])]);
        for inst in chain {
            let Some(seed) = terms.remove(&inst.results[0]).and_then(|own| self.ledger.sum_all(own, ty)) else {
                continue;
            };
            for (target, term) in self.math_terms(inst, &seed) {
                terms.or_default(target.root).push(term);
            }
        }
        terms.into_entries().filter_map(|(input, own)| Some((input, self.ledger.sum_all(own, ty)?))).collect()
    }
}
