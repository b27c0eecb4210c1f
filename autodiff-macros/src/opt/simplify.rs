//! Tidies the IR as lowered, so that less of it needs differentiating and storing.

use crate::analysis::integers;
use crate::ir::*;
use crate::opt::dead_code::{self, Panics};
use crate::opt::hoist;
use crate::opt::idioms;
use crate::opt::numbering;
use crate::opt::parts;

pub fn simplify(function: &mut Function) {
    idioms::order_literals(&mut function.body);
    merge_copies(function);
    integers::learn_integers(function);
    parts::bypass_wholes(&mut function.body, &function.vars);
    idioms::find_updates(&mut function.body, &function.vars);
    idioms::find_selects(&mut function.body, &mut function.vars);
    idioms::find_reciprocals(&mut function.body, &function.vars);
    hoist::hoist_invariants(&mut function.body, &function.vars);
    numbering::reuse_values(function);
    dead_code::remove(&mut function.body, &function.vars, function.result.var(), Panics::Keep);
    number(&mut function.body);
}

/// Where a temporary is only made to be copied into a variable, makes the variable directly.
fn merge_copies(function: &mut Function) {
    let Function { vars, body, result, .. } = function;
    let mut reads = use_counts([&body[..]], vars.len());
    result.var().into_iter().for_each(|var| reads[var.index()] += 1);
    each_inst(body, &mut |inst| inst.written().for_each(|place| reads[place.root.index()] -= 1));

    each_block_mut(body, &mut |block| {
        let mut merged = Block::new();
        for stmt in std::mem::take(block) {
            let Some((copy, source)) = as_copy(&stmt).filter(|(copy, source)| {
                let is_single = reads[source.index()] == 1 && matches!(vars[*source].name, Name::Temporary);
                is_single && (vars[*source].annotation.is_none() || vars[*copy].annotation.is_none())
            }) else {
                merged.push(stmt);
                continue;
            };
            let definition = merged.iter().rposition(|stmt| stmt.defined() == [source]);
            let definition = definition.filter(|index| {
                !matches!(merged[*index], Stmt::Inst(Inst { op: Op::Opaque(Opaque { form: Form::Statement, .. }), .. }))
            });
            match (definition, &vars[source].role, &vars[copy].role) {
                (Some(index), Role::Join, Role::Value) => {
                    vars[copy].role = Role::Join;
                    rename(&mut merged[index..], source, copy);
                    assign_directly(&mut merged, index, vars);
                }
                // A partial may name its operation's result, which must therefore never change.
                (Some(index), Role::Value, role)
                    if index + 1 == merged.len()
                        && matches!(&merged[index], Stmt::Inst(inst) if !(role.is_writable() && matches!(inst.op, Op::Math(_)))) =>
                {
                    rename(&mut merged[index..], source, copy);
                }
                _ => {
                    merged.push(stmt);
                    continue;
                }
            }
            vars[copy].ty = vars[copy].ty.unify(&vars[source].ty);
            vars[copy].annotation = vars[copy].annotation.take().or(vars[source].annotation.clone());
        }
        *block = merged;
    });
}

fn as_copy(stmt: &Stmt) -> Option<(Var, Var)> {
    match stmt {
        Stmt::Inst(inst @ Inst { op: Op::Use, .. }) if matches!(inst.args[0], Arg::Value(_) | Arg::Read(_)) => {
            Some((inst.result()?, inst.args[0].source()?.as_var()?))
        }
        _ => None,
    }
}

/// Renames the definition of a variable and the stores to it.
fn rename(block: &mut [Stmt], from: Var, to: Var) {
    let replace = |var: &mut Var| *var = if *var == from { to } else { *var };
    each_stmt_mut(block, &mut |stmt| match stmt {
        Stmt::Declare(var) => replace(var),
        Stmt::Inst(inst) => {
            inst.results.iter_mut().for_each(replace);
            inst.args.iter_mut().filter_map(Arg::place_mut).for_each(|place| replace(&mut place.root));
        }
        _ => {}
    });
}

/// Turns `declare x; ..; x = value` into a definition, where only one path was left.
fn assign_directly(block: &mut Block, declaration: usize, vars: &mut Vars) {
    let var = block[declaration].defined()[0];
    let store = block[declaration..].iter_mut().find_map(|stmt| match stmt {
        Stmt::Inst(inst @ Inst { op: Op::Store, .. }) if inst.args[0] == Arg::Mut(var.into()) => Some(inst),
        _ => None,
    });
    if let Some(store) = store {
        *store = Inst::new([var], Op::Use, [store.args[1].clone()], store.span);
        vars[var].role = Role::Value;
        block.remove(declaration);
    }
}
