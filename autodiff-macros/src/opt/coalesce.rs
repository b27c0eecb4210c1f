//! Where a temporary is only made to be copied into a variable, makes the variable directly.

use crate::ir::*;

pub fn merge_copies(function: &mut Function) {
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
            let renamed = |var| if var == source { copy } else { var };
            match (definition, &vars[source].role, &vars[copy].role) {
                (Some(index), Role::Join, Role::Value) => {
                    vars[copy].role = Role::Join;
                    rename(&mut merged[index..], &renamed);
                    assign_directly(&mut merged, index, vars);
                }
                // A partial may name its operation's result, which must therefore never change.
                (Some(index), Role::Value, role)
                    if index + 1 == merged.len()
                        && matches!(&merged[index], Stmt::Inst(inst) if !(role.is_writable() && matches!(inst.op, Op::Math(_)))) =>
                {
                    rename(&mut merged[index..], &renamed);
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
