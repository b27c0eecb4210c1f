//! Other ways for the reverse sweep to get what a loop reads, so that it need not be stored.

use super::Transposer;
use crate::ir::*;

impl Transposer<'_> {
    /// Gives each load of an integer that the loop steps by a fixed amount an instruction that needs only `trip` and
    /// values from before the loop. Floats are never treated so, because undoing their arithmetic drifts.
    pub(super) fn invert_induction_variables(&mut self, repeat: &Loop, trip: Var) {
        let (mut defined, mut writes, mut loads) = (VarMap::new(), VarMap::<usize>::new(), Vec::new());
        each_stmt(&repeat.body, &mut |stmt| defined.extend(stmt.bound().map(|var| (var, stmt.inst()))));
        each_inst(&repeat.body, &mut |inst| {
            inst.written().for_each(|place| *writes.or_default(place.root) += 1);
            loads.extend(loaded(inst).map(|var| (var, inst)));
        });
        defined.extend(repeat.kind.index().map(|index| (index, None)));

        for store in always_run(&repeat.body, &repeat.exits) {
            let Some((counter, helper, step)) = as_step(store, &defined) else { continue };
            let is_outer_int = |var: Var| !defined.contains_key(&var) && self.out.vars[var].ty == Ty::Int;
            if !is_outer_int(counter) || writes[&counter] > 1 || !step.var().is_none_or(is_outer_int) {
                continue;
            }
            let first = self.out.vars.add(Name::Prefixed("first_", counter), Ty::Int, Role::Value, repeat.span);
            self.before.push(Inst::new([first], Op::Use, [Arg::Read(counter.into())], repeat.span));
            for (_, load) in loads.iter().filter(|(var, load)| *var == counter && load.position < store.position) {
                let args = vec![first.into(), step.clone().into(), trip.into()];
                self.inverses.insert(load.results[0], Inst { op: Op::Runtime(helper), args, ..(*load).clone() });
            }
        }
    }

    /// Where a loop reads one variable of unknown type twice, has one stored copy serve for both.
    pub(super) fn share_repeated_reads(&mut self, body: &[Stmt]) {
        let (vars, mut first_reads) = (&*self.out.vars, VarMap::new());
        for stmt in body {
            if let Stmt::Inst(inst @ Inst { op: Op::Use, .. }) = stmt
                && let (Some(result), [Arg::Read(place) | Arg::Duplicate(place)]) = (inst.result(), &inst.args[..])
                && let Some(source) = place.as_var().filter(|source| matches!(vars[*source].role, Role::Mutable))
                && matches!(
                    (&vars[result].role, &vars[result].ty),
                    (Role::Value, Ty::Unknown | Ty::Struct | Ty::Derived(_))
                )
                && let first = *first_reads.or_insert(source, result)
                && first != result
                && self.cx.activity.is_active(first)
            {
                self.inverses.insert(result, Inst { args: vec![Arg::Duplicate(first.into())], ..inst.clone() });
            }
            written_in(std::slice::from_ref(stmt)).iter().for_each(|var| _ = first_reads.remove(&var));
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
