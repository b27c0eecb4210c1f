//! Runs a small linearized function with plain products, and again with strong zeros only if its tangent has a NaN.
//!
//! Tests for zero cost scalar tangents most where the optimizer packs them into vectors, and a branch for each run of
//! arithmetic would keep it from that. The body becomes a closure, and its argument says how to multiply:
//!
//! ```text
//! retried(pass, |chain| (a * b, chain.mul(dot_a, b) + chain.mul(dot_b, a)))
//! ```

use proc_macro2::Span;

use super::calls::free_variables;
use crate::ir::*;

/// Whether running the function twice cannot be noticed, and needs no copy of an argument.
pub fn can_run_twice(function: &Function) -> bool {
    let Function { vars, params, body, .. } = function;
    let is_left_alone = |param: &Param| match &vars[param.var] {
        VarInfo { role: Role::Value, ty, .. } => ty.is_copy(),
        other => matches!(other.role, Role::Shared),
    };
    let mut holds = params.iter().all(is_left_alone) && !diverges(body);
    each_inst(body, &mut |inst| {
        // A value of an unknown type may do something when it is dropped.
        holds &= (inst.op.is_repeatable() || matches!(inst.op, Op::Store | Op::Update(_) | Op::CheckIndex))
            && inst.results.iter().all(|var| vars[*var].ty.is_fully_known() || vars[*var].ty == Ty::Record);
    });
    holds
}

/// `linear` is the linearization of such a function. One with vector loops is left to the tests in those.
pub fn try_weak_zeros(linear: &mut Function) {
    let Function { vars, params, body, result, .. } = linear;
    let method = |op: &Op| match op {
        Op::Math(Prim::StrongMul) => Some("mul"),
        Op::Math(Prim::StrongDiv) => Some("div"),
        _ => None,
    };
    let (mut has_products, mut has_vectors) = (false, false);
    each_inst(body, &mut |inst| {
        has_products |= method(&inst.op).is_some();
        has_vectors |= matches!(inst.op, Op::Lanes(..));
    });
    if !has_products || has_vectors {
        return;
    }

    let span = Span::call_site();
    let chain = vars.add(Name::Given("chain".to_owned()), Ty::Record, Role::Value, span);
    each_inst_mut(body, &mut |inst| {
        if let Some(method) = method(&inst.op) {
            inst.op = Op::Method(method);
            inst.args.insert(0, Arg::Ref(chain.into()));
        }
    });
    let captured = free_variables(vars, &[chain], body).into_iter().map(|var| Arg::Ref(var.into()));
    let [closure, pair] = [Ty::Closure, vars.operand_ty(result)].map(|ty| vars.temporary(ty, span));
    let (body_result, pass) = (std::mem::replace(result, pair.into()), params[params.len() - 1].var);
    let lambda = Lambda { params: vec![chain], body: std::mem::take(body), result: body_result, is_borrowed: false };
    *body = vec![
        Inst::new([closure], Op::Lambda(lambda.into()), captured, span).into(),
        Inst::new([pair], Op::Runtime(Helper::Retried), [pass.into(), closure.into()], span).into(),
    ];
}
