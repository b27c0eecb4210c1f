//! Sums in `f64` the adjoint of a number that a loop widens again and again, and narrows it once after the loop.
//!
//! Adding each term in `f32` would lose more than the function's own sum does.

use super::adjoint::Deriver;
use crate::ir::*;

/// A number that is the same throughout a loop, and the sum that stands in for its adjoint there.
pub struct WideSum {
    source: Place,
    sum: Var,
}

impl Deriver<'_> {
    /// Gives a sum to each such conversion in the loop that has none from a loop around it.
    pub(super) fn open_wide_sums(&mut self, repeat: &Loop, opening: &mut Block) -> Vec<WideSum> {
        let mut varying: VarSet = repeat.kind.index().into_iter().collect();
        each_stmt(&repeat.body, &mut |stmt| {
            varying.extend(stmt.defined());
            match stmt {
                Stmt::Loop(inner) => varying.extend(inner.kind.index()),
                Stmt::Inst(inst) => varying.extend(inst.written().map(|place| place.root)),
                _ => {}
            }
        });
        let (wide, mut loads, mut sums) = (Ty::Float(FloatKind::F64), VarMap::<Place>::new(), Vec::new());
        each_inst(&repeat.body, &mut |inst| {
            let (Some(result), [arg], vars) = (inst.result(), &inst.args[..], &mut self.ledger.vars) else { return };
            let Some(place) = arg.source() else { return };
            let source = place.as_var().and_then(|var| loads.get(&var).cloned()).unwrap_or(place);
            let is_steady = !varying.contains(&source.root) && source.index_vars().all(|var| !varying.contains(&var));
            match inst.op {
                _ if !is_steady
                    || !matches!(vars[result].role, Role::Value)
                    || self.wide_sums.contains_key(&result) => {}
                Op::Use => drop(loads.insert(result, source)),
                Op::Convert(_)
                    if vars[result].ty == wide
                        && *vars.place_ty(&source).peeled() != wide
                        && self.activity.flows_through(vars, inst) =>
                {
                    let sum = vars.add(Name::Prefixed("d_wide_", source.root), wide.clone(), Role::Mutable, inst.span);
                    vars[sum].is_tangent = true;
                    opening.push(Inst::new([sum], Op::Use, [Operand::float(0.0).into()], inst.span).into());
                    self.wide_sums.insert(result, sum);
                    sums.push(WideSum { source, sum });
                }
                _ => {}
            }
        });
        sums
    }

    /// A sum that is still zero may be of an element that is not there, since the loop never read it.
    pub(super) fn close_wide_sums(&mut self, sums: Vec<WideSum>) {
        for WideSum { source, sum } in sums {
            let (ledger, zero) = (&mut self.ledger, Operand::float(0.0));
            let (target, total) =
                (ledger.place(&source), ledger.op(Op::Use, [Arg::Read(sum.into())], ledger.vars[sum].ty.clone()));
            let condition = ledger.op(Op::Binary(Binary::Ne), [total.into(), zero.into()], Ty::Bool).into();
            let args = [Arg::Mut(target), Arg::Ref(total.into())];
            let then = vec![Inst::new([], Op::Runtime(Helper::AddConverted), args, ledger.vars[sum].span).into()];
            ledger.code.push(Stmt::If(If { condition, then, otherwise: Block::new() }));
        }
    }
}
