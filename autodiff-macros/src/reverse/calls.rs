//! Calls in a loop that the reverse sweep makes again, if rustc finds that the callee allows it.
//!
//! The policy treats such a call as any other value that it can recompute. Its pullback still goes on the tape, but in
//! a wrapper that takes no room where the callee's effects say that it can be run again.

use quote::{format_ident, quote};

use super::plan::Planner;
use super::policy::Repetition;
use crate::ir::*;
use crate::lean::Each;

/// What the forward sweep has to do for a call that may be made again.
pub struct CalledAgain {
    /// The wrapper, and what it holds.
    kept: Var,
    result: Option<Var>,
    pullback: Var,
    effects: Var,
    repetition: Repetition,
}

impl Planner<'_> {
    /// Has the reverse sweep get `wanted`, which is the result of `call` or its pullback, by making the call again.
    pub(super) fn call_again(&mut self, wanted: Var, call: Inst, depth: usize) {
        let (Op::Forward(callee, handover), &[result, pullback]) = (call.op.clone(), &call.results[..]) else {
            unreachable!("only a differentiated call has a pullback")
        };
        let [kept, effects] = ["call", "effects"]
            .each(|name| self.vars.add(Name::Given(name.to_owned()), Ty::Record, Role::Value, call.span));
        // Whatever uses the result comes after the call, so it has asked first.
        let owned = (wanted == result).then(|| self.owned_form(result));
        self.made_again(pullback);
        self.describe_as(kept, &Inst { results: vec![result, kept], ..call.clone() });

        let (results, args) = (owned.into_iter().chain([pullback]), [kept.into()].into_iter().chain(call.args));
        let again = Inst::new(results, Op::ForwardAgain(callee, handover), args, call.span);
        let (repetition, lend) =
            (self.policy.repetition(&self.vars, wanted), owned.map(|owned| self.lend(result, owned)));
        let block = &mut self.blocks[depth];
        block.recomputed.extend([again.into()].into_iter().chain(lend));
        block.stored.push(kept);
        self.pullbacks.insert(kept, 1);
        block.called_again.push(CalledAgain { kept, result: owned, pullback, effects, repetition });
        block.owned.extend(owned.map(|owned| (result, owned)));
    }

    /// How many pullbacks a record has room for.
    pub(super) fn pullbacks_in(&self, record: &[Var]) -> usize {
        let is_pullback = |var: &Var| {
            let source = self.policy.survey.definitions.get(var).and_then(|definition| definition.source.as_ref());
            source.is_some_and(|inst| matches!(inst.op, Op::Forward(..)) && inst.results[1] == *var)
        };
        record.iter().map(|var| self.pullbacks.get(var).copied().unwrap_or(usize::from(is_pullback(var)))).sum()
    }

    /// Ends a forward block by wrapping up what its calls gave.
    pub(super) fn wrap_calls(&mut self, forward: &mut Block, calls: Vec<CalledAgain>) {
        for CalledAgain { kept, result, pullback, effects, repetition } in calls {
            for stmt in forward.iter_mut() {
                if let Stmt::Inst(call) = stmt
                    && call.results.get(1) == Some(&pullback)
                {
                    call.results.push(effects);
                }
            }
            let content = self.pack(forward, &Vec::from_iter(result.into_iter().chain([pullback])));
            let unless = format_ident!(
                "{}",
                match repetition {
                    Repetition::IfCheap => "unless_cheap",
                    Repetition::IfLight => "unless_light",
                }
            );
            let wrap = Op::Pure(Code(quote!(__rt::#unless(__arg0, __arg1))));
            forward.push(Inst::new([kept], wrap, [effects.into(), content], self.vars[kept].span).into());
        }
    }
}
