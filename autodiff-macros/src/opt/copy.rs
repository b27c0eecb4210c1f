//! A second copy of a loop, for a pass that makes another version of it.

use crate::ir::*;

/// The loop with variables of its own. It must have no plain code or closure, which name their variables themselves.
pub fn fresh_copy(repeat: &Loop, vars: &mut Vars) -> Loop {
    let mut copy = [Stmt::Loop(repeat.clone())];
    let mut fresh = VarMap::new();
    each_stmt(&copy, &mut |stmt| {
        let index = if let Stmt::Loop(inner) = stmt { inner.kind.index() } else { None };
        for var in stmt.defined().iter().copied().chain(index) {
            let twin = vars.temporary(Ty::Unknown, vars[var].span);
            vars[twin] = vars[var].clone();
            fresh.insert(var, twin);
        }
    });
    let rename = |var: &mut Var| *var = fresh.get(var).copied().unwrap_or(*var);
    each_stmt_mut(&mut copy, &mut |stmt| {
        stmt.replace_operands(&mut |operand| {
            if let Operand::Var(var) = operand {
                rename(var);
            }
        });
        match stmt {
            Stmt::Inst(inst) => {
                inst.results.iter_mut().for_each(rename);
                inst.args.iter_mut().filter_map(Arg::place_mut).for_each(|place| rename(&mut place.root));
            }
            Stmt::Declare(var) | Stmt::Loop(Loop { kind: LoopKind::Range { index: var, .. }, .. }) => rename(var),
            _ => {}
        }
    });
    let [Stmt::Loop(copy)] = copy else { unreachable!("it was made from a loop") };
    copy
}

/// Whether the loop and those inside it run through whole ranges, as the user has not steered them, and hold only
/// instructions that name every variable as an argument.
pub fn is_plain_nest(repeat: &Loop, vars: &Vars) -> bool {
    let is_plain = |repeat: &Loop| {
        matches!(repeat.kind, LoopKind::Range { .. }) && repeat.exits.is_empty() && repeat.steering.is_silent()
    };
    let mut holds = is_plain(repeat);
    each_stmt(&repeat.body, &mut |stmt| {
        holds &= stmt.defined().iter().all(|var| vars[*var].checkpoint == Checkpoint::Auto);
        holds &= match stmt {
            Stmt::Loop(inner) => is_plain(inner),
            Stmt::Inst(inst) => !matches!(inst.op, Op::Opaque(_) | Op::Lambda(_)),
            _ => true,
        };
    });
    holds
}

/// Gives a range between two literals a variable to start from, and returns its definition. Every copy of the loop
/// then counts in the type that rustc infers for the original, and not in a default that might overflow.
pub fn name_start(repeat: &mut Loop, vars: &mut Vars) -> Option<Stmt> {
    let LoopKind::Range { start: start @ Operand::Lit(_), end: Operand::Lit(_), .. } = &mut repeat.kind else {
        return None;
    };
    let named = vars.add(Name::Given("start".to_owned()), Ty::Int, Role::Value, repeat.span);
    Some(Inst::new([named], Op::Use, [std::mem::replace(start, named.into()).into()], repeat.span).into())
}
