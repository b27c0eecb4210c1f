//! Calls in a loop that the reverse sweep makes again, if rustc finds that the callee allows it.
//!
//! The policy treats such a call as any other value that it can recompute. Its pullback still goes on the tape, but in
//! a wrapper that takes no room where the callee's effects say that it can be run again.

use quote::{quote, quote_spanned};

use super::Planner;
use crate::ad::reverse::explain::Fate;
use crate::ad::reverse::moves::moved;
use crate::ir::*;
use crate::lean::Each;

/// What the forward sweep has to do for a call that may be made again.
pub struct CalledAgain {
    /// The wrapper, and what it holds.
    kept: Var,
    result: Option<Var>,
    pullback: Var,
    effects: Var,
    is_thrifty: bool,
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
        let [kept, effects] = ["call", "effects"].each(|name| self.vars.record(name, call.span));
        // Whatever uses the result comes after the call, so it has asked first.
        let owned = (wanted == result).then(|| self.owned_form(result, depth));
        self.found.stored.extend(owned.map(|_| result));
        self.made_again(pullback);
        self.describe_as(kept, Some(&Inst { results: vec![result, kept], ..call.clone() }));

        let lend = owned.map(|owned| self.lend(result, owned));
        let (mut code, mut source) = (Block::new(), kept);
        if let Some(origin) = owned.and(self.origin(result)) {
            let both = [kept.into(), Arg::Ref(origin.into())];
            source = self.inst(&mut code, Op::Construct(Constructor::Tuple), both, Ty::Record);
        }
        let (results, args) = (owned.into_iter().chain([pullback]), [source.into()].into_iter().chain(call.args));
        let again = Inst::new(results, Op::ForwardAgain(callee, handover), args, call.span);
        let (is_thrifty, block) = (self.policy.is_thrifty(wanted), &mut self.blocks[depth]);
        block.recomputed.extend(code.into_iter().chain([again.into()]).chain(lend));
        block.residuals.push(kept);
        self.found.pullbacks.insert(kept, 1);
        block.called_again.push(CalledAgain { kept, result: owned, pullback, effects, is_thrifty, consumed });
    }

    /// Has `call` take the state that a loop moves through it from wrappers, which hold it only if it is `Copy`.
    fn spare_consumed(&mut self, call: &mut Inst, depth: usize) -> Vec<(Var, Var)> {
        let mut consumed = Vec::new();
        for arg in &mut call.args {
            let Arg::Duplicate(place) = arg else { continue };
            let Some(var) = place.as_var().filter(|var| !self.found.provided.contains(var)) else { continue };
            let is_here = self.tbr.definitions.get(&var).is_some_and(|at| at.depth() == depth);
            let is_state = |inst: &Inst| {
                matches!(inst.op, Op::Use)
                    && moved(self.vars, inst).any(|from| matches!(self.vars[from.root].role, Role::Mutable))
            };
            if is_here && self.tbr.source(var).is_some_and(is_state) && !self.tbr.needs.contains_key(&var) {
                let wrapper = self.vars.add(Name::Prefixed("consumed_", var), Ty::Record, Role::Value, call.span);
                self.describe_as(wrapper, self.tbr.source(var));
                self.note(wrapper, Fate::Stored);
                self.blocks[depth].residuals.push(wrapper);
                consumed.push((var, wrapper));
                *place = Place::from(wrapper).then(Step::Deref);
            }
        }
        consumed
    }

    /// The instruction and, if it may call a `grad` or a `jvp`, a check that the rule for that may run its function again.
    pub(super) fn with_rerun_check(&self, inst: Inst) -> Block {
        let (Op::Forward(Callee::Associated { name, .. } | Callee::Method { name, .. }, _), false) =
            (&inst.op, self.around().may_repeat)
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
        let room = |var: &Var| self.found.pullbacks.get(var).copied().unwrap_or(self.tbr.is_pullback(*var).into());
        record.iter().map(room).sum()
    }

    /// Ends a forward block by wrapping up what its calls gave.
    pub(super) fn wrap_calls(&mut self, forward: &mut Block, calls: Vec<CalledAgain>) {
        for CalledAgain { kept, result, pullback, mut effects, is_thrifty, consumed } in calls {
            if let Some(Stmt::Inst(call)) = forward.iter_mut().find(|stmt| stmt.defined().get(1) == Some(&pullback)) {
                call.results.push(effects);
            }
            for (var, wrapper) in consumed {
                let at = forward.iter().position(|stmt| stmt.defined() == [var]).expect("it is defined in this block");
                let wrap = Op::Pure(Code(quote!(__rt::Consumed(__arg0).get())));
                forward.insert(at + 1, Stmt::op([wrapper], wrap, [Arg::Ref(var.into())], self.vars[var].span));
                let (limit, args) = (Code(quote!(__arg0.limit(__arg1))), [Arg::Read(wrapper.into()), effects.into()]);
                effects = self.inst(forward, Op::Pure(limit), args, Ty::Record);
            }
            let content = self.pack(forward, &Vec::from_iter(result.into_iter().chain([pullback])));
            let unless = if is_thrifty { quote!(unless_light) } else { quote!(unless_cheap) };
            let wrap = Op::Pure(Code(quote!(__rt::#unless(__arg0, __arg1))));
            forward.push(Stmt::op([kept], wrap, [effects.into(), content], self.vars[kept].span));
        }
    }
}
