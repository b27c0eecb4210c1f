//! Names the type of a float such as `let mut sum = 0.0`, where arithmetic ties it to one whose type is known.

use crate::ir::*;

/// `result` is the type that the function is declared to return.
pub fn settle_float_kinds(function: &mut Function, result: &Ty) {
    let Function { vars, body, .. } = function;
    let mut groups = vec![(Vec::from_iter(function.result.var()), result.float_kind().cloned())];
    each_inst(body, &mut |inst| {
        if matches!(inst.op, Op::Math(_) | Op::Use | Op::Store | Op::Update(_)) {
            let whole = inst.args.iter().filter_map(|arg| arg.source()?.as_var()).chain(inst.result());
            let mut kinds = inst.args.iter().filter_map(|arg| vars.arg_ty(arg).float_kind().cloned());
            groups.push((whole.collect(), kinds.find(|kind| *kind != FloatKind::Inferred)));
        }
    });
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (members, kind) in groups.iter().chain(groups.iter().rev()) {
            let kinds = members.iter().filter_map(|var| vars[*var].ty.float_kind()).chain(kind);
            let Some(kind) = kinds.into_iter().find(|kind| **kind != FloatKind::Inferred).cloned() else { continue };
            for var in members {
                if vars[*var].ty == Ty::FLOAT {
                    (vars[*var].ty, has_changed) = (Ty::Float(kind.clone()), true);
                }
            }
        }
    }
}
