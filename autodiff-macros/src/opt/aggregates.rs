//! Scalar replacement of aggregates: reads a float that was put in an array or a tuple from the variable that it came from.
//!
//! Where that leaves the whole unused, it needs no adjoint, and equal arithmetic on copies of it can be shared.

use crate::ir::*;

pub fn forward_floats(body: &mut Block, vars: &Vars) {
    let is_fixed = |var: &Var| matches!(vars[*var].role, Role::Value) && vars[*var].checkpoint == Checkpoint::Auto;
    let is_named_float = |var: &Var| matches!(&vars[*var].ty, Ty::Float(kind) if *kind != FloatKind::Inferred);
    let mut wholes: VarMap<Vec<(Step, Var)>> = VarMap::new();
    each_inst_mut(body, &mut |inst| {
        let Some(result) = inst.result().filter(is_fixed) else { return };
        match (&inst.op, &inst.args[..]) {
            (Op::Construct(constructor @ (Constructor::Array | Constructor::Tuple)), args) => {
                let mut parts = Vec::new();
                for (index, arg) in args.iter().enumerate() {
                    let part = arg.operand().and_then(Operand::var).filter(is_fixed).filter(is_named_float);
                    parts.extend(constructor.part(index).zip(part));
                }
                wholes.insert(result, parts);
            }
            (Op::Use, [source @ (Arg::Value(_) | Arg::Read(_) | Arg::Duplicate(_))]) => {
                let Some(Place { root, path }) = source.source() else { return };
                let Some(parts) = wholes.get(&root) else { return };
                if path.is_empty() {
                    wholes.insert(result, parts.clone());
                } else if let Some((_, part)) = parts.iter().find(|(step, _)| path == std::slice::from_ref(step))
                    && vars[*part].ty == vars[result].ty
                {
                    inst.args[0] = (*part).into();
                }
            }
            _ => {}
        }
    });
}

/// The block without the arrays and tuples that [`forward_floats`] left unused. Some other copy of it has to keep them,
/// since they may be what settles a type.
pub fn without_unused_aggregates(block: &[Stmt], vars: &Vars) -> Block {
    fn prune(block: &mut Block, vars: &Vars, uses: &mut [usize]) {
        for mut stmt in std::mem::take(block).into_iter().rev() {
            stmt.blocks_mut().into_iter().for_each(|inner| prune(inner, vars, uses));
            if let Stmt::Inst(inst) = &stmt
                && let (Op::Use | Op::Construct(Constructor::Array | Constructor::Tuple), &[whole]) =
                    (&inst.op, &inst.results[..])
                && uses[whole.index()] == 0
                && matches!(vars[whole].ty, Ty::Seq(SeqKind::Array, _) | Ty::Tuple(_))
                && vars[whole].ty.is_copy()
                && inst.places().all(Place::has_only_fields)
            {
                inst.inputs().for_each(|var| uses[var.index()] -= 1);
            } else {
                block.push(stmt);
            }
        }
        block.reverse();
    }
    let mut pruned = block.to_vec();
    prune(&mut pruned, vars, &mut use_counts([block], vars.len()));
    pruned
}
