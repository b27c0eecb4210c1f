//! The derivative of a closure that is passed to a callee.
//!
//! The callee's pullback calls it once for each call of the closure. It runs the closure's body again, then its
//! reverse sweep, and adds to the adjoints of the arguments and of what the closure captures.

use quote::quote_spanned;

use super::Settings;
use super::adjoint::Deriver;
use super::plan::effect;
use super::replay::{open_scope, uses_memory};
use super::transpose::Loans;
use crate::analysis::activity::Activity;
use crate::ir::*;

impl Deriver<'_> {
    /// `made` is the instruction that makes the closure.
    pub(super) fn lambda_pullback(&mut self, made: &Inst, lambda: &Lambda, call: &Inst, loans: &mut Loans) -> Var {
        let position = call.position;
        let captured: Vec<_> = made.roots().collect();
        let vars = &self.ledger.vars;
        let is_lost = |var: &Var| {
            !matches!(vars[*var].role, Role::Value | Role::Join)
                && vars[*var].ty != Ty::Closure
                && !self.memory.can_reread(*var, position)
        };
        if captured.iter().any(is_lost) {
            let error = quote_spanned! {made.span=> ::core::compile_error!(
                "the reverse sweep runs this closure again, but plain code may have changed what it captures; capture a copy"
            )};
            self.ledger.effect(Op::Opaque(Opaque { code: Code(error), refusal: None, form: Form::Expression }), []);
        }

        let outer =
            captured.iter().map(|var| Param { var: *var, is_active: self.activity.is_active_at(*var, position) });
        let params = outer.chain(lambda.params.iter().map(|var| Param { var: *var, is_active: true })).collect();
        let (vars, body) = (std::mem::take(&mut self.ledger.vars), lambda.body.clone());
        let function = Function { vars, params, body, result: lambda.result.clone(), items: Default::default() };
        let settings = Settings { explain: false, ..self.settings };
        let mut sweeps = super::differentiate(&function, &Activity::of(&function), &VarSet::new(), settings);
        let is_storing = uses_memory(&sweeps.forward) || uses_memory(&sweeps.reverse);
        if is_storing {
            sweeps.forward.splice(..0, open_scope(&mut sweeps.vars, self.storage, sweeps.memory));
            sweeps.reverse.insert(0, effect(Helper::StopIfFull, [self.watch.into()]));
        }
        self.ledger.vars = sweeps.vars;

        let (outer, own) = sweeps.params.split_at(captured.len());
        let lent: Vec<_> = outer.iter().filter_map(|param| Some((param.var, param.adjoint?))).collect();
        let mut args: Vec<_> = lent.iter().map(|(var, _)| Arg::Mut(self.lend((*var).into(), call, loans))).collect();
        args.extend(made.args.iter().cloned());
        args.extend([self.storage, self.watch].into_iter().filter(|_| is_storing).map(Arg::from));
        let pullback = LambdaPullback {
            lent: lent.into_iter().map(|(_, adjoint)| adjoint).collect(),
            params: own.iter().filter_map(|param| Some((param.var, param.adjoint?))).collect(),
            forward: sweeps.forward,
            kept: sweeps.captured,
            reverse: sweeps.reverse,
            seed: sweeps.seed,
        };
        let result = self.ledger.vars.temporary(Ty::Closure, made.span);
        self.ledger.code.push(
            Inst { position, ..Inst::new([result], Op::LambdaPullback(pullback.into()), args, made.span) }.into(),
        );
        result
    }
}
