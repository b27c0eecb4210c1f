//! Moves reverse code into a branch, where all that it passes on comes from there.
//!
//! In `let r2 = ..; if r2 < cutoff { energy += .. }` the adjoint of `r2` is zero unless the branch is taken. Zeros are
//! [strong](crate::ad::strong_zeros), so nothing is lost by leaving out what follows from it.

use crate::ir::*;

pub fn sink_into_branches(reverse: &mut Block, vars: &Vars) {
    each_stmt_mut(reverse, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            sink(&mut repeat.body, vars);
        }
    });
}

fn sink(block: &mut Block, vars: &Vars) -> Option<()> {
    let at = block.iter().rposition(|stmt| stmt.inst().is_none())?;
    let ([before @ .., Stmt::If(branch)], after) = block.split_at(at + 1) else { return None };
    let side = [&branch.otherwise, &branch.then].into_iter().position(Vec::is_empty).filter(|_| !branch.is_scope())?;
    // Costly maths pays for a vector loop, which a branch around a scatter would rule out.
    let is_costly = |inst: &Inst| match inst.op {
        Op::Math(prim) => prim.cost() >= Prim::EXPENSIVE,
        _ => matches!(inst.op, Op::Elementwise(_)),
    };
    let mut zeros = zeros_after(before, vars);
    let is_idle = after.iter().filter_map(Stmt::inst).all(|inst| does_nothing_with(&mut zeros, inst));
    if is_idle && !any_inst(block, &is_costly) {
        let after = block.split_off(at + 1);
        block[at].blocks_mut()[side].extend(after);
    }
    Some(())
}

/// The adjoints that the code declares and leaves at zero.
fn zeros_after(code: &[Stmt], vars: &Vars) -> VarSet {
    let written = written_in(code);
    let declared =
        code.iter().filter_map(Stmt::inst).filter(|inst| matches!(inst.op, Op::Use) && is_zero(&inst.args[0]));
    declared.filter_map(Inst::result).filter(|var| vars[*var].is_tangent && !written.contains(var)).collect()
}

fn is_zero(arg: &Arg) -> bool {
    arg.operand().and_then(Operand::as_float) == Some(0.0)
}

/// Whether the instruction changes nothing while these variables are zero. Adds its result to them, if that is zero too.
fn does_nothing_with(zeros: &mut VarSet, inst: &Inst) -> bool {
    let is_nothing =
        |arg: &Arg| is_zero(arg) || arg.source().and_then(|it| it.as_var()).is_some_and(|it| zeros.contains(&it));
    let gives_zero = match (&inst.op, &inst.args[..]) {
        (Op::Update(Prim::Add | Prim::Sub), [_, term]) => return is_nothing(term),
        (Op::Store, both) => return both.iter().all(is_nothing),
        (Op::Use | Op::Math(Prim::Add | Prim::Sub | Prim::Neg), all) | (Op::Math(Prim::Select), [_, all @ ..]) => {
            all.iter().all(is_nothing)
        }
        (Op::Math(Prim::StrongMul | Prim::StrongDiv), [adjoint, _]) => is_nothing(adjoint),
        (Op::Math(Prim::Mul | Prim::Div), [adjoint, factor]) => {
            is_nothing(adjoint) && factor.operand().and_then(Operand::as_float).is_some_and(f64::is_normal)
        }
        _ => false,
    };
    for result in &inst.results {
        _ = if gives_zero { zeros.insert(*result) } else { zeros.remove(result) };
    }
    inst.is_pure()
}
