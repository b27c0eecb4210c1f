//! Where a temporary is only made to be copied into a variable, makes the variable directly.

use crate::ir::*;

pub fn merge_copies(function: &mut Function) {
    let Function { vars, body, result, .. } = function;
    let mut reads = use_counts([&body[..]], vars.len());
    result.var().into_iter().for_each(|var| reads[var.index()] += 1);
    each_inst(body, &mut |inst| inst.written().for_each(|place| reads[place.root.index()] -= 1));

    rewrite(body, &mut |stmt, block| {
        let copy = stmt.inst().and_then(|inst| inst.result().zip(inst.copied()));
        if !copy.is_some_and(|(copy, source)| reads[source.index()] == 1 && define_directly(block, copy, source, vars))
        {
            block.push(stmt);
        }
    });
}

/// Has `block` define `copy` in place of `source`, if it can.
fn define_directly(block: &mut Block, copy: Var, source: Var, vars: &mut Vars) -> bool {
    let has_own_type = vars[source].annotation.is_some() || vars[source].is_coercible;
    let is_declared_alike = vars[source].annotation == vars[copy].annotation && !vars[source].is_coercible;
    let has_two_types = has_own_type && vars[copy].annotation.is_some() && !is_declared_alike;
    if !matches!(vars[source].name, Name::Temporary) || has_two_types {
        return false;
    }
    let Some(index) = block.iter().rposition(|stmt| stmt.defined() == [source]) else { return false };
    let (is_last, renamed) = (index + 1 == block.len(), |var| if var == source { copy } else { var });
    match (block[index].inst().map(|inst| &inst.op), &vars[source].role, &vars[copy].role) {
        (Some(Op::Opaque(Opaque { form: Form::Statement, .. })), ..) => return false,
        (_, Role::Join, Role::Value) => {
            vars[copy].role = Role::Join;
            rename(&mut block[index..], &renamed);
            assign_directly(block, index, vars);
        }
        // A partial may name its operation's result, which must therefore never change.
        (Some(Op::Math(_)), _, role) if role.is_writable() => return false,
        (Some(_), Role::Value, _) if is_last => rename(&mut block[index..], &renamed),
        _ => return false,
    }
    vars[copy].ty = vars[copy].ty.unify(&vars[source].ty);
    vars[copy].annotation = vars[copy].annotation.take().or(vars[source].annotation.clone());
    vars[copy].is_coercible |= vars[source].is_coercible;
    true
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
