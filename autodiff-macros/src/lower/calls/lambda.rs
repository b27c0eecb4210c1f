//! Closures that cross a call: parameters that are closures, and closures passed as arguments.
//!
//! An argument becomes a [`Lambda`], a function of its own whose first parameters are the variables that it captures.

use syn::Pat;

use super::closure::Closure;
use crate::analysis::activity::Activity;
use crate::analysis::sealing;
use crate::ir::{self, Arg, Callee, Lambda, Op, Param, Role, Ty, Var, VarSet};
use crate::lower::{Lowered, Lowerer, Val};

impl Lowerer<'_> {
    /// Calls a parameter that is a closure.
    pub fn call_parameter(&mut self, closure: Var, args: Vec<Val>) -> Lowered<Val> {
        let args = self.args(args)?;
        if args.iter().any(|arg| matches!(arg, Arg::Mut(_))) {
            return self.refuse("a closure parameter cannot take `&mut` here; have it return the new value");
        }
        Ok(self.op(Op::Call(Callee::Closure), [Arg::Ref(closure.into())].into_iter().chain(args), Ty::Unknown).into())
    }

    pub fn lambda(&mut self, closure: &Closure, is_borrowed: bool) -> Lowered<Val> {
        if closure.has_effects() {
            return self.refuse("a closure that is passed on cannot change what it captures; return the new value");
        }
        let (closure, first_own) = (self.with_scalars_read(closure), self.vars.len());
        let (mut params, mut args) = (Vec::new(), Vec::new());
        for input in closure.inputs() {
            let annotation = if let Pat::Type(typed) = input { Some(&*typed.ty) } else { None };
            let var = match annotation.map(|ty| self.types.read(ty)) {
                Some(Ty::Ref(target)) => self.new_var(*target, Role::Shared),
                ty => self.new_var(ty.unwrap_or(Ty::Unknown), Role::Value),
            };
            self.vars[var].annotation = annotation.and_then(|ty| self.annotation(ty));
            self.tracked.insert(var);
            params.push(var);
            args.push(self.passed(var));
        }
        let was_in_lambda = std::mem::replace(&mut self.in_lambda, true);
        let lowered = self.nested(|this| this.inline(&closure, args).and_then(|result| this.operand(result)));
        self.in_lambda = was_in_lambda;
        let (body, result) = lowered?;
        let body = self.filled(body);

        let (mut captured, mut seen) = (Vec::new(), VarSet::new());
        let is_captured = |var: &Var| var.index() < first_own && !matches!(self.vars[*var].role, Role::Global(_));
        ir::each_stmt(&body, &mut |stmt| captured.extend(stmt.own_uses().into_iter().filter(is_captured)));
        captured.extend(result.var().filter(is_captured));
        captured.retain(|var| seen.insert(*var));

        let all = captured.iter().chain(&params).map(|&var| Param { var, is_active: self.is_tracked_var(var) });
        let mut function = self.assemble(all.collect(), body, result);
        let activity = Activity::of(&function);
        self.kept_tracked.extend(function.vars.iter().skip(first_own).filter(|var| activity.is_useful(*var)));
        self.note_active_calls(&function, &activity);
        (self.simplify)(&mut function);
        let activity = Activity::of(&function);
        sealing::guard(&mut function, &activity, &mut self.errors);
        self.vars = function.vars;

        let lambda = Lambda { params, body: function.body, result: function.result, is_borrowed };
        let captured = captured.into_iter().map(|var| Arg::Ref(var.into()));
        Ok(self.op(Op::Lambda(lambda.into()), captured, Ty::Closure).into())
    }
}
