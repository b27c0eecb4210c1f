//! A second copy of a loop, for a pass that makes another version of it.

use crate::ir::*;

/// The loop with variables of its own. It must have no plain code or closure, which name their variables themselves.
pub fn fresh_copy(repeat: &Loop, vars: &mut Vars) -> Loop {
    let mut copy = [Stmt::Loop(repeat.clone())];
    let mut fresh = VarMap::new();
    for var in bound_in(&copy).iter() {
        let new = vars.temporary(Ty::Unknown, vars[var].span);
        vars[new] = vars[var].clone();
        fresh.insert(var, new);
    }
    rename(&mut copy, &|var| fresh.get(&var).copied().unwrap_or(var));
    let [Stmt::Loop(copy)] = copy else { unreachable!("it was made from a loop") };
    copy
}

/// Whether the loop and those inside it run through whole ranges, as the user has not steered them, and hold only
/// instructions that name every variable as an argument.
pub fn is_plain_nest(repeat: &Loop, vars: &Vars) -> bool {
    let is_plain = |repeat: &Loop| {
        matches!(repeat.kind, LoopKind::Range { .. }) && repeat.exits.is_empty() && repeat.steering.is_silent()
    };
    let is_in_the_way = |stmt: &Stmt| match stmt {
        _ if stmt.defined().iter().any(|var| vars[*var].checkpoint != Checkpoint::Auto) => true,
        Stmt::Loop(inner) => !is_plain(inner),
        other => matches!(other, Stmt::Inst(Inst { op: Op::Opaque(_) | Op::Lambda(_), .. })),
    };
    is_plain(repeat) && !any_stmt(&repeat.body, &is_in_the_way)
}

/// Gives a range between two literals a variable to start from, and returns its definition. Every copy of the loop
/// then counts in the type that rustc infers for the original, and not in a default that might overflow.
pub fn name_start(repeat: &mut Loop, vars: &mut Vars) -> Option<Stmt> {
    let LoopKind::Range { start: start @ Operand::Lit(_), end: Operand::Lit(_), .. } = &mut repeat.kind else {
        return None;
    };
    let named = vars.named("start", Ty::Int, Role::Value, repeat.span);
    Some(Inst::new([named], Op::Use, [std::mem::replace(start, named.into()).into()], repeat.span).into())
}
