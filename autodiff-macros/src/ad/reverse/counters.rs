//! Integers that a loop steps by a fixed amount. The reverse sweep gets them back from the number of the iteration.
//!
//! Floats are never treated so, because undoing their arithmetic drifts.

use super::adjoint::Deriver;
use crate::ir::*;

impl Deriver<'_> {
    /// Gives each load of a counter an instruction that needs only `trip` and values from before the loop.
    pub(super) fn invert_counters(&mut self, repeat: &Loop, trip: Var) {
        let (mut defined, mut writes, mut loads) = (VarMap::new(), VarMap::<usize>::new(), Vec::new());
        each_stmt(&repeat.body, &mut |stmt| {
            let inst = if let Stmt::Inst(inst) = stmt { Some(inst) } else { None };
            let index = if let Stmt::Loop(inner) = stmt { inner.kind.index() } else { None };
            defined.extend(stmt.defined().iter().copied().chain(index).map(|var| (var, inst)));
            inst.into_iter().flat_map(Inst::written).for_each(|place| *writes.or_default(place.root) += 1);
            loads.extend(inst.and_then(|inst| Some((loaded(inst)?, inst))));
        });
        defined.extend(repeat.kind.index().map(|index| (index, None)));

        for store in always_run(&repeat.body, &repeat.exits) {
            let Some((counter, helper, step)) = as_step(store, &defined) else { continue };
            let is_fixed = |step: Var| !defined.contains_key(&step) && self.ledger.vars[step].ty == Ty::Int;
            let is_counter = self.ledger.vars[counter].ty == Ty::Int && !defined.contains_key(&counter);
            if !is_counter || writes[&counter] > 1 || !step.var().is_none_or(is_fixed) {
                continue;
            }
            let first = self.ledger.vars.add(Name::Prefixed("first_", counter), Ty::Int, Role::Value, repeat.span);
            self.before.push(Inst::new([first], Op::Use, [Arg::Read(counter.into())], repeat.span));
            for (_, load) in loads.iter().filter(|(var, load)| *var == counter && load.position < store.position) {
                let args = vec![first.into(), step.clone().into(), trip.into()];
                self.inverses.insert(load.results[0], Inst { op: Op::Runtime(helper), args, ..(*load).clone() });
            }
        }
    }
}

fn loaded(inst: &Inst) -> Option<Var> {
    if let (Op::Use, [Arg::Read(place)]) = (&inst.op, &inst.args[..]) { place.as_var() } else { None }
}

/// Recognises `counter = counter + step` and `counter = counter - step`.
fn as_step<'a>(store: &Inst, defined: &VarMap<Option<&'a Inst>>) -> Option<(Var, Helper, &'a Operand)> {
    let (Op::Store, [Arg::Mut(place), new]) = (&store.op, &store.args[..]) else { return None };
    let definition = |arg: &Arg| *defined.get(&arg.operand()?.var()?)?;
    let sum = definition(new)?;
    let helper = match sum.op {
        Op::Binary(Binary::Add) => Helper::SteppedUp,
        Op::Binary(Binary::Sub) => Helper::SteppedDown,
        _ => return None,
    };
    let counter = place.as_var().filter(|counter| definition(&sum.args[0]).and_then(loaded) == Some(*counter))?;
    Some((counter, helper, sum.args[1].operand()?))
}

/// The instructions that run once in every iteration after which the loop goes on.
fn always_run<'a>(block: &'a [Stmt], exits: &[Var]) -> Vec<&'a Inst> {
    let inside = |stmt: &'a Stmt| match stmt {
        Stmt::Inst(inst) => vec![inst],
        Stmt::If(branch) if branch.is_scope() || leaves(&branch.otherwise, exits) => always_run(&branch.then, exits),
        Stmt::If(branch) if leaves(&branch.then, exits) => always_run(&branch.otherwise, exits),
        _ => Vec::new(),
    };
    block.iter().flat_map(inside).collect()
}

/// Whether the block ends by setting one of a loop's exit flags.
pub fn leaves(block: &[Stmt], exits: &[Var]) -> bool {
    let Some(Stmt::Inst(Inst { op: Op::Store, args, .. })) = block.last() else { return false };
    exits.iter().any(|exit| args[..] == [Arg::Mut((*exit).into()), Operand::TRUE.into()])
}
