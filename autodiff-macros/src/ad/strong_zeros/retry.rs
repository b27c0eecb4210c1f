//! Runs a small linearized function with plain products, and again with strong zeros only if its tangent has a NaN.
//!
//! Tests for zero cost scalar tangents most where the optimizer packs them into vectors, and a branch for each run of
//! arithmetic would keep it from that. The body becomes a closure, and its argument says how to multiply:
//!
//! ```text
//! retried(pass, |chain| (a * b, chain.mul(dot_a, b) + chain.mul(dot_b, a)))
//! ```

use proc_macro2::Span;

use super::{chain_method, multiply_with};
use crate::ad::free_variables;
use crate::ir::*;

/// Whether running the function twice cannot be noticed, and needs no copy of an argument.
pub fn can_run_twice(function: &Function) -> bool {
    let Function { vars, params, body, .. } = function;
    let is_left_alone = |param: &Param| match &vars[param.var] {
        VarInfo { role: Role::Value, ty, .. } => ty.is_copy(),
        other => matches!(other.role, Role::Shared),
    };
    // A value of an unknown type may do something when it is dropped.
    let is_unnoticed = |inst: &Inst| {
        (inst.op.is_repeatable() || matches!(inst.op, Op::Store | Op::Update(_) | Op::CheckIndex))
            && inst.results.iter().all(|var| vars[*var].ty.is_fully_known() || vars[*var].ty == Ty::Record)
    };
    params.iter().all(is_left_alone) && !diverges(body) && !any_inst(body, &|inst| !is_unnoticed(inst))
}

/// `linear` is the linearization of such a function. One with vector loops is left to the tests in those.
pub fn try_weak_zeros(linear: &mut Function) {
    let Function { vars, params, body, result, .. } = linear;
    let has = |is_wanted: fn(&Op) -> bool| any_inst(body, &|inst| is_wanted(&inst.op));
    if !has(|op| chain_method(op).is_some()) || has(|op| matches!(op, Op::Lanes(..))) {
        return;
    }
    let span = Span::call_site();
    let chain = vars.record("chain", span);
    each_inst_mut(body, &mut |inst| multiply_with(chain, inst));
    let captured = free_variables(vars, &[chain], body).into_iter().map(|var| Arg::Ref(var.into()));
    let [closure, pair] = [Ty::Closure, vars.operand_ty(result)].map(|ty| vars.temporary(ty, span));
    let (body_result, pass) = (std::mem::replace(result, pair.into()), params[params.len() - 1].var);
    let lambda = Lambda::new(vec![chain], std::mem::take(body), body_result);
    *body = vec![
        Inst::new([closure], Op::Lambda(lambda.into()), captured, span).into(),
        Inst::new([pair], Op::Runtime(Helper::Retried), [pass.into(), closure.into()], span).into(),
    ];
}
