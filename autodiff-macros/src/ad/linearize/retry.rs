//! Runs a small linearized function without guards, and again with them only if its tangent has a NaN.
//!
//! Guards cost scalar tangents most where the optimizer packs them into vectors, and a branch for each run of arithmetic
//! would keep it from that.

use quote::quote;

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
pub fn try_without_guards(linear: &mut Function) {
    let Function { vars, body, result, .. } = linear;
    let (mut unguarded, mut has_guards, mut has_vectors) = (body.clone(), false, false);
    each_inst_mut(&mut unguarded, &mut |inst| {
        let function = match inst.op {
            Op::Math(Prim::StrongMul) => quote!(tried_mul),
            Op::Math(Prim::StrongDiv) => quote!(tried_div),
            _ => return has_vectors |= matches!(inst.op, Op::Lanes(..)),
        };
        (inst.op, has_guards) = (Op::Pure(Code(quote!(__rt::#function::<__Pass, _>(__arg0, __arg1)))), true);
    });
    let Some(pair) = result.var().filter(|_| has_guards && !has_vectors) else { return };

    let VarInfo { ty, span, .. } = vars[pair].clone();
    let (tried, is_spoilt) =
        (vars.add(Name::Given("tried".to_owned()), ty, Role::Mutable, span), vars.temporary(Ty::Bool, span));
    let attempt = |condition: Operand, mut then: Block| {
        then.push(Inst::new([], Op::Store, [Arg::Mut(tried.into()), pair.into()], span).into());
        Stmt::If(If { condition, then, otherwise: Block::new() })
    };
    let test = Op::Pure(Code(quote!(__rt::is_spoilt(__arg0))));
    *body = vec![
        Stmt::Declare(tried),
        attempt(Operand::TRUE, unguarded),
        Inst::new([is_spoilt], test, [Arg::Ref(Place::from(tried).field(1))], span).into(),
        attempt(is_spoilt.into(), std::mem::take(body)),
    ];
    *result = tried.into();
}
