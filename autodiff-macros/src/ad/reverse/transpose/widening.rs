//! Sums in `f64` the adjoint of a number that a loop widens again and again, and narrows it once after the loop.
//!
//! Adding each term in `f32` would lose more than the function's own sum does.

use super::Transposer;
use crate::ir::*;

const WIDE: Ty = Ty::Float(FloatKind::F64);

impl Transposer<'_> {
    /// Gives a sum to each such conversion in the loop that has none from a loop around it. Returns each number with
    /// the sum that stands in for its adjoint.
    pub(super) fn open_wide_sums(&mut self, repeat: &Loop, opening: &mut Block) -> Vec<(Place, Var)> {
        let (varying, mut loads, mut sums) = (varying_in(repeat), VarMap::<Place>::new(), Vec::new());
        let (vars, wide_sums) = (&mut *self.out.vars, &mut self.adjoints.wide_sums);
        each_inst(&repeat.body, &mut |inst| {
            let (Op::Use | Op::Convert(_), &[result]) = (&inst.op, &inst.results[..]) else { return };
            let (Some(place), 1) = (inst.args.first().and_then(Arg::source), inst.args.len()) else { return };
            let source = place.as_var().and_then(|var| loads.get(&var).cloned()).unwrap_or(place);
            let is_steady = !varying.contains(&source.root) && source.index_vars().all(|var| !varying.contains(&var));
            let widens = vars[result].ty == WIDE && *vars.place_ty(&source).peeled() != WIDE;
            match inst.op {
                _ if !is_steady || !vars.is_value(result) || wide_sums.contains_key(&result) => {}
                Op::Use => drop(loads.insert(result, source)),
                _ if widens && self.cx.activity.flows_through(vars, inst) => {
                    let sum = vars.add(Name::Prefixed("d_wide_", source.root), WIDE, Role::Mutable, inst.span);
                    vars[sum].is_tangent = true;
                    opening.push(Stmt::op([sum], Op::Use, [Operand::float(0.0).into()], inst.span));
                    wide_sums.insert(result, sum);
                    sums.push((source, sum));
                }
                _ => {}
            }
        });
        sums
    }

    /// A sum that is still zero may be of an element that is not there, since the loop never read it.
    pub(super) fn close_wide_sums(&mut self, sums: Vec<(Place, Var)>) {
        for (source, sum) in sums {
            let (target, total) = (self.adjoint(&source), self.out.read(sum.into()));
            let is_used = self.out.op(Op::Binary(Binary::Ne), [total.into(), Operand::float(0.0).into()], Ty::Bool);
            let (args, span) = ([Arg::Mut(target), Arg::Ref(total.into())], self.out.vars[sum].span);
            self.out.when(is_used, |out| out.code.push(Stmt::op([], Op::Runtime(Helper::AddConverted), args, span)));
        }
    }
}
