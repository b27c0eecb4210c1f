//! Finds the values of unknown type that are copied to a declared integer, and so are integers themselves.
//!
//! A copy of an unknown value may be a move. It can be neither shared nor repeated, so each would be stored.

use crate::ir::*;

pub fn learn_integers(Function { vars, params, body, .. }: &mut Function) {
    let mut copies = Vec::new();
    each_inst(body, &mut |inst| copies.extend(inst.result().zip(inst.copied())));
    let mut learned = VarSet::new();
    for (copy, source) in copies.into_iter().rev() {
        let is_integer = learned.contains(&copy) || (vars[copy].ty == Ty::Int && vars[copy].annotation.is_some());
        let has_gradient = params.iter().any(|param| param.var == source && param.is_active);
        if is_integer && !has_gradient && vars[source].ty == Ty::Unknown && vars.is_value(source) {
            vars[source].ty = Ty::Int;
            learned.insert(source);
        }
    }
}
