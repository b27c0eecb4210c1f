//! Preaccumulation: multiplies a chain of partials out in the forward sweep, so that only the products are stored.
//!
//! It pays in a loop that carries a float from one iteration to the next, since such a loop has to store something.
//! The products are ordinary forward values, so the policy may still choose to compute them again.

use super::Transposer;
use crate::ad::partials::Partial;
use crate::ad::terms::Term;
use crate::ir::*;
use crate::lean::insert_by;

#[derive(Default)]
pub struct Chains<'a> {
    /// The arithmetic that could be preaccumulated, by result.
    insts: VarMap<&'a Inst>,
    /// What changes from one iteration of its loop to the next.
    varying: VarSet,
    uses: Vec<usize>,
}

impl<'a> Chains<'a> {
    pub fn of(Function { vars, body, .. }: &'a Function) -> Self {
        let mut chains = Self { uses: use_counts([&body[..]], vars.len()), ..Self::default() };
        each_stmt(body, &mut |stmt| match stmt {
            Stmt::Loop(repeat) if repeat.steering.checkpoint == Checkpoint::Auto && carries_float(repeat, vars) => {
                chains.collect(&repeat.body, vars);
            }
            _ => {}
        });
        chains
    }

    fn collect(&mut self, block: &'a [Stmt], vars: &Vars) {
        let is_free = |var: &Var| vars.is_value(*var) && vars[*var].checkpoint == Checkpoint::Auto;
        for stmt in block {
            self.varying.extend(stmt.defined());
            match stmt {
                Stmt::Inst(inst @ Inst { op: Op::Math(prim), .. }) if !may_leave_unused(*prim) => {
                    self.insts.extend(inst.result().filter(is_free).map(|result| (result, inst)));
                }
                Stmt::If(_) => stmt.blocks().into_iter().for_each(|side| self.collect(side, vars)),
                _ => {}
            }
        }
    }

    /// The arithmetic that reaches everything else only through `result`, last first.
    fn take(&mut self, result: Var, is_here: impl Fn(Var) -> bool) -> Vec<&'a Inst> {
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
        chain.iter().flat_map(|inst| inst.roots()).for_each(|input| self.uses[input.index()] += 1);
        chain
    }
}

/// These pass an adjoint on or drop it, which is cheaper than a product.
fn may_leave_unused(prim: Prim) -> bool {
    matches!(prim, Prim::Max | Prim::Min | Prim::Clamp | Prim::Select) || prim.is_generated()
}

pub fn carries_float(repeat: &Loop, vars: &Vars) -> bool {
    let (local, mut read, mut written) = (bound_in(&repeat.body), VarSet::new(), VarSet::new());
    each_inst(&repeat.body, &mut |inst| {
        for (arg, place) in inst.args.iter().filter_map(|arg| Some((arg, arg.place()?))) {
            if vars.place_ty(place).is_float() && place.index_vars().next().is_none() {
                if let Arg::Mut(_) = arg { &mut written } else { &mut read }.insert(place.root);
            }
        }
    });
    read.iter().any(|var| written.contains(&var) && !local.contains(&var))
}

impl Transposer<'_> {
    /// Reverses the whole chain that ends in `result`, if its products are fewer than the values that it would need.
    pub(super) fn preaccumulate(&mut self, result: Var) -> bool {
        let chain = self.chains.take(result, |var| self.adjoints.is_local(self.out.vars, var));
        if chain.len() < 2 || self.cx.settings.checkpoint == Checkpoint::Recompute {
            return false;
        }
        let (start, ty) = (self.out.code.len(), self.out.vars[result].ty.clone());
        let (slopes, code) = (self.slopes(&chain, &ty), self.out.code.split_off(start));

        let products: VarSet = slopes.iter().filter_map(|(_, slope)| slope.value.var()).collect();
        let mut needed = products.clone();
        each_inst(&code, &mut |inst| needed.extend(inst.roots()));
        if products.len() >= needed.iter().filter(|var| self.chains.varying.contains(var)).count() {
            return false;
        }
        each_inst(&code, &mut |inst| self.after.push(inst.clone()));
        let Some(seed) = self.total(result) else { return true };
        for (input, slope) in slopes {
            let partial = if slope.value.as_float() == Some(1.0) { Partial::One } else { Partial::Times(slope.value) };
            if let Some(term) = seed.times(&mut self.out, partial, &ty) {
                self.accumulate(&input.into(), term.negated_if(slope.is_negated));
            }
        }
        true
    }

    /// The derivative of the chain's result by each of its active inputs.
    fn slopes(&mut self, chain: &[&Inst], ty: &Ty) -> Vec<(Var, Term)> {
        let mut terms = VarMap::from_iter([(chain[0].results[0], vec![self.out.constant(1.0, ty).into()])]);
        for inst in chain {
            if let Some(seed) = Term::sum(&mut self.out, terms.remove(&inst.results[0]).unwrap_or_default(), ty) {
                self.math_terms(inst, &seed).into_iter().for_each(|(to, term)| terms.or_default(to.root).push(term));
            }
        }
        terms.into_entries().filter_map(|(input, own)| Some((input, Term::sum(&mut self.out, own, ty)?))).collect()
    }
}
