//! Finds where a loop reads one variable of unknown type twice, so that one stored copy can serve for both.

use crate::ir::*;

/// For each later read in a block, an instruction that copies the first.
pub fn twin_reads(body: &[Stmt], vars: &Vars) -> VarMap<Inst> {
    let (mut first_reads, mut twins) = (VarMap::new(), VarMap::new());
    for stmt in body {
        if let Stmt::Inst(inst @ Inst { op: Op::Use, .. }) = stmt
            && let (Some(result), [Arg::Read(place) | Arg::Duplicate(place)]) = (inst.result(), &inst.args[..])
            && let Some(source) = place.as_var().filter(|source| matches!(vars[*source].role, Role::Mutable))
            && matches!((&vars[result].role, &vars[result].ty), (Role::Value, Ty::Unknown | Ty::Struct))
        {
            let first = *first_reads.or_insert(source, result);
            let copy = Inst { args: vec![Arg::Duplicate(first.into())], ..inst.clone() };
            twins.extend((first != result).then_some((result, copy)));
        }
        each_inst(std::slice::from_ref(stmt), &mut |inst| {
            inst.written().for_each(|place| _ = first_reads.remove(&place.root));
        });
    }
    twins
}
