//! Calls in a loop that the reverse sweep makes again, if rustc finds that the callee allows it.
//!
//! The policy treats such a call as any other value that it can recompute. Its pullback still goes on the tape, but in
//! a wrapper that takes no room where the callee's effects say that it can be run again.

use quote::{format_ident, quote, quote_spanned};

use super::explain::Fate;
use super::moves::moved;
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
    /// The arguments that are kept only if they are `Copy`, each with what keeps it.
    consumed: Vec<(Var, Var)>,
}

impl Planner<'_> {
    /// Has the reverse sweep get `wanted`, which is the result of `call` or its pullback, by making the call again.
    pub(super) fn call_again(&mut self, wanted: Var, mut call: Inst, depth: usize) {
        let consumed = self.spare_consumed(&mut call, depth);
        self.supply_inputs(&call);
        let (Op::Forward(callee, handover), &[result, pullback]) = (call.op.clone(), &call.results[..]) else {
            unreachable!("only a differentiated call has a pullback")
        };
        let [kept, effects] = ["call", "effects"]
            .each(|name| self.vars.add(Name::Given(name.to_owned()), Ty::Record, Role::Value, call.span));
        // Whatever uses the result comes after the call, so it has asked first.
        let owned = (wanted == result).then(|| self.owned_form(result));
        self.made_again(pullback);
        self.describe_as(kept, &Inst { results: vec![result, kept], ..call.clone() });

        let lend = owned.map(|owned| self.lend(result, owned));
        let (mut code, mut source) = (Block::new(), kept);
        if let Some(origin) = owned.and(self.origin(result)) {
            let both = [kept.into(), Arg::Ref(origin.into())];
            source = self.inst(&mut code, Op::Construct(Constructor::Tuple), both, Ty::Record);
        }
        let (results, args) = (owned.into_iter().chain([pullback]), [source.into()].into_iter().chain(call.args));
        let again = Inst::new(results, Op::ForwardAgain(callee, handover), args, call.span);
        let repetition = self.policy.repetition(&self.vars, wanted);
        let block = &mut self.blocks[depth];
        block.recomputed.extend(code.into_iter().chain([again.into()]).chain(lend));
        block.stored.push(kept);
        self.pullbacks.insert(kept, 1);
        block.called_again.push(CalledAgain { kept, result: owned, pullback, effects, repetition, consumed });
        block.owned.extend(owned.map(|owned| (result, owned)));
    }

    /// Has `call` take the state that a loop moves through it from wrappers, which hold it only if it is `Copy`.
    fn spare_consumed(&mut self, call: &mut Inst, depth: usize) -> Vec<(Var, Var)> {
        let mut consumed = Vec::new();
        for arg in &mut call.args {
            let Arg::Duplicate(place) = arg else { continue };
            let Some(var) = place.as_var().filter(|var| !self.provided.contains(var)) else { continue };
            let Some(definition) = self.policy.survey.definitions.get(&var).filter(|at| at.depth() == depth) else {
                continue;
            };
            let is_state = |inst: &Inst| {
                matches!(inst.op, Op::Use)
                    && moved(&self.vars, inst).any(|from| matches!(self.vars[from.root].role, Role::Mutable))
            };
            if definition.source.as_ref().is_some_and(is_state) && !self.policy.survey.needs.contains_key(&var) {
                let source = definition.source.clone();
                let wrapper = self.vars.add(Name::Prefixed("consumed_", var), Ty::Record, Role::Value, call.span);
                source.into_iter().for_each(|source| self.describe_as(wrapper, &source));
                self.note(wrapper, Fate::Stored);
                self.blocks[depth].stored.push(wrapper);
                consumed.push((var, wrapper));
                *place = Place::from(wrapper).then(Step::Deref);
            }
        }
        consumed
    }

    /// The instruction and, if it may call a `grad` or a `jvp`, a check that the rule for that may run its function again.
    pub(super) fn with_rerun_check(&self, inst: Inst) -> Block {
        let (Op::Forward(Callee::Associated { name, .. } | Callee::Method { name, .. }, _), false) =
            (&inst.op, self.may_repeat)
        else {
            return vec![inst.into()];
        };
        let is_nested =
            |suffix: &&str| name.strip_suffix(suffix).is_some_and(|stem| stem.is_empty() || stem.ends_with('_'));
        let is_checked = crate::abi::NESTABLE.iter().any(is_nested)
            && self.vars[inst.results[0]].checkpoint != Checkpoint::Recompute;
        // rustc reports a constant where it is written, so it is written at the call.
        let code = Op::Pure(Code(quote_spanned!(inst.span=> {
            fn runs_once<E: __rt::Effects>(_: __rt::Rerun<E>) {
                const { __rt::refuse_rerun::<E>() }
            }
            runs_once(__rt::RerunOf(__arg0).get())
        })));
        let check = is_checked.then(|| Inst::new([], code, [Arg::Ref(inst.results[1].into())], inst.span));
        [inst].into_iter().chain(check).map(Stmt::from).collect()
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
        for CalledAgain { kept, result, pullback, mut effects, repetition, consumed } in calls {
            for stmt in forward.iter_mut() {
                if let Stmt::Inst(call) = stmt
                    && call.results.get(1) == Some(&pullback)
                {
                    call.results.push(effects);
                }
            }
            for (var, wrapper) in consumed {
                let at = forward.iter().position(|stmt| stmt.defined() == [var]).expect("it is defined in this block");
                let wrap = Op::Pure(Code(quote!(__rt::Consumed(__arg0).get())));
                forward.insert(at + 1, Inst::new([wrapper], wrap, [Arg::Ref(var.into())], self.vars[var].span).into());
                let (limit, args) = (Code(quote!(__arg0.limit(__arg1))), [Arg::Read(wrapper.into()), effects.into()]);
                effects = self.inst(forward, Op::Pure(limit), args, Ty::Record);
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
