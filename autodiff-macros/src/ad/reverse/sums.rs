//! Adds up the terms that straight-line code gives one adjoint, so that it is updated once.
//!
//! A run of [strong products](crate::ad::strong_zeros) then has one result to hold and to test, in place of many.

use super::Sweeps;
use crate::ir::*;

pub fn merge_updates(Sweeps { vars, reverse, .. }: &mut Sweeps) {
    each_block_mut(reverse, &mut |block| merge_in(block, vars));
}

/// `target += term`, or `-=`, on a local float.
#[derive(Clone, Copy)]
struct Update {
    prim: Prim,
    target: Var,
    term: Var,
}

fn merge_in(block: &mut Block, vars: &mut Vars) {
    // The updates that could still be put off, each with its index in `kept`.
    let (mut kept, mut open) = (Vec::<Option<Stmt>>::new(), Vec::<(Update, usize)>::new());
    for mut stmt in std::mem::take(block) {
        match (as_update(&stmt, vars), &mut stmt) {
            (Some(mut update), Stmt::Inst(inst)) => {
                if let Some(at) = open.iter().position(|(first, _)| first.target == update.target) {
                    let (first, index) = open.swap_remove(at);
                    let sum = vars.temporary(vars[update.target].ty.clone(), inst.span);
                    let prim = if first.prim == update.prim { Prim::Add } else { Prim::Sub };
                    kept[index] = None;
                    kept.push(Some(Stmt::op(
                        [sum],
                        Op::Math(prim),
                        [first.term.into(), update.term.into()],
                        inst.span,
                    )));
                    update = Update { term: sum, ..first };
                    (inst.op, inst.args[1]) = (Op::Update(first.prim), sum.into());
                }
                open.push((update, kept.len()));
            }
            // A sweep that runs code again defines its variables a second time.
            (_, Stmt::Inst(inst)) => open.retain(|(it, _)| {
                !inst.inputs().any(|var| var == it.target)
                    && !inst.results.iter().any(|var| [it.term, it.target].contains(var))
            }),
            _ => open.clear(),
        }
        kept.push(Some(stmt));
    }
    block.extend(kept.into_iter().flatten());
}

fn as_update(stmt: &Stmt, vars: &Vars) -> Option<Update> {
    let Stmt::Inst(Inst { op: Op::Update(prim @ (Prim::Add | Prim::Sub)), args, .. }) = stmt else { return None };
    let (target, term) = (args[0].place()?.as_var()?, args[1].operand()?.var()?);
    let is_adjoint =
        vars[target].is_tangent && matches!(vars[target].role, Role::Mutable) && vars[target].ty.is_float();
    (is_adjoint && vars.is_value(term) && vars[term].ty.is_float()).then_some(Update { prim: *prim, target, term })
}
