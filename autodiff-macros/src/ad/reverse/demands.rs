//! Tells each callee whether its outputs have to be exact, and asks operators whether their operands do.

use super::Sweeps;
use crate::ir::*;

/// A call's reasons are those of its pullback's variable, which it keeps where it is made again.
pub fn tell_callees(sweep: &mut Block, vars: &mut Vars) {
    rewrite(sweep, &mut |mut stmt, block| {
        if let Stmt::Inst(Inst { op, results, span, .. }) = &mut stmt {
            let pullback = if let Op::Forward(..) = op { results.get(1) } else { results.last() };
            // The memory already says what the function's own caller asks for, and a linearized callee has its pass.
            if let Op::Forward(callee, handover) | Op::ForwardAgain(callee, handover) = op
                && !matches!(callee, Callee::Linearized(_))
                && let Some(reasons) = pullback.map(|pullback| vars[*pullback].exactness & Exactness::OWN)
                && reasons != Exactness::NEVER
            {
                let [is_waived, memory] = [Ty::Bool, Ty::Record].map(|ty| vars.temporary(ty, *span));
                let args = [std::mem::replace(&mut handover.memory, memory).into(), is_waived.into()];
                block.push(Stmt::op([is_waived], Op::IsWaived(reasons), [], *span));
                block.push(Stmt::op([memory], Op::Runtime(Helper::ExactUnless), args, *span));
            }
        }
        block.push(stmt);
    });
}

/// Gives each operation on unknown types a variable whose type says whether it is built in, if any value waits for that.
/// The operation's rule may be made in either sweep, so the variable is defined ahead of both.
pub fn ask_operators(sweeps: &mut Sweeps) {
    let Sweeps { vars, forward, reverse, operators, .. } = sweeps;
    if !vars.iter().any(|var| vars[var].exactness.includes(Exactness::FOR_OPERATORS)) {
        return;
    }
    for sweep in [forward, reverse] {
        rewrite(sweep, &mut |stmt, block| {
            let Stmt::Inst(rule @ Inst { op: Op::Residual(_), .. }) = &stmt else { return block.push(stmt) };
            let witness = vars.record("operator", rule.span);
            let args = [witness.into(), Arg::Ref(rule.results[0].into())];
            let typing = Inst::new([], Op::Runtime(Helper::RuleIs), args, rule.span);
            operators.push(witness);
            block.extend([stmt, typing.into()]);
        });
    }
}
