//! The tangent of arithmetic on floats.

use proc_macro2::Span;

use crate::ad::terms::Term;
use crate::ir::*;

/// Adds the tangents of straight-line arithmetic to it. `inputs` pairs each input with its tangent. An output whose
/// tangent is zero gets `None`.
pub fn formula_tangents(
    vars: &mut Vars,
    block: &mut Block,
    inputs: impl IntoIterator<Item = (Var, Var)>,
    outputs: &[Option<Var>],
) -> Vec<Option<Operand>> {
    let mut out = Builder::new(vars, Span::call_site());
    let mut terms: VarMap<_> = inputs.into_iter().map(|(var, tangent)| (var, Operand::from(tangent))).collect();
    each_inst(block, &mut |inst| {
        out.keep(inst);
        if let Op::Math(_) = inst.op {
            let tangents: Vec<_> = inst.args.iter().map(|arg| terms.get(&arg.root()?).cloned()).collect();
            terms.extend(differential(&mut out, inst, tangents).map(|term| (inst.results[0], term)));
        }
    });
    *block = out.code;
    outputs.iter().map(|output| terms.get(output.as_ref()?).cloned()).collect()
}

/// The tangent of the result of `inst` from those of its operands, unless it is zero.
pub fn differential(out: &mut Builder<'_>, inst: &Inst, tangents: Vec<Option<Operand>>) -> Option<Operand> {
    let through = |(index, tangent): (usize, Option<Operand>)| Term::from(tangent?).through(out, inst, index);
    let mut terms: Vec<_> = tangents.into_iter().enumerate().filter_map(through).collect();
    let (ty, first) = (out.vars[inst.results[0]].ty.clone(), terms.first_mut()?);
    *first = Term::from(match ty {
        // rustc cannot negate a value whose type it has not settled yet, but it can multiply one.
        Ty::FLOAT if first.is_negated => out.math(Prim::Mul, &[&first.value, &Operand::float(-1.0)], &ty),
        _ => first.clone().signed(out, &ty),
    });
    Term::sum(out, terms, &ty).map(|sum| sum.value)
}
