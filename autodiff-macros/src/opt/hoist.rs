//! Moves float arithmetic that is the same in every iteration out of its loop.
//!
//! rustc would do that for the forward sweep, but only after we had stored the value for each iteration and
//! differentiated it there.

use crate::ir::*;
use crate::opt::dead_code::cannot_panic;

pub fn hoist_invariants(body: &mut Block, vars: &Vars) {
    rewrite(body, &mut |mut stmt, block| {
        if let Stmt::Loop(repeat @ Loop { kind: LoopKind::Range { .. }, .. }) = &mut stmt
            && repeat.steering.is_silent()
        {
            let mut varying = written_in(&repeat.body);
            varying.extend(repeat.kind.index());
            block.extend(repeat.body.extract_if(.., |stmt| {
                let is_invariant = can_move(stmt, vars) && stmt.own_uses().iter().all(|var| !varying.contains(var));
                varying.extend(stmt.defined().iter().filter(|_| !is_invariant));
                is_invariant
            }));
        }
        block.push(stmt);
    });
}

fn can_move(stmt: &Stmt, vars: &Vars) -> bool {
    let Stmt::Inst(inst) = stmt else { return false };
    let is_plain_float = |var: Var| {
        let info = &vars[var];
        info.ty.is_float() && matches!(info.role, Role::Value) && info.checkpoint == Checkpoint::Auto
    };
    let is_arithmetic = match &inst.op {
        Op::Math(_) | Op::Use | Op::Runtime(Helper::Real) => cannot_panic(vars, inst),
        op => op.is_cast() && inst.args[0].operand().is_some(),
    };
    is_arithmetic && inst.result().is_some_and(is_plain_float)
}
