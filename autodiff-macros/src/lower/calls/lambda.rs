//! Closures that cross a call: parameters that are closures, and closures passed as arguments.
//!
//! An argument becomes a [`Lambda`], a function of its own whose first parameters are the variables that it captures.

use proc_macro2::Span;
use quote::format_ident;
use syn::{Pat, Type, parse_quote};

use super::closure::Closure;
use crate::analysis::activity::Activity;
use crate::analysis::sealing;
use crate::ir::Borrow;
use crate::ir::{self, Arg, Block, Callee, Function, Lambda, Name, Op, Operand, Param, Role, Ty, Var, VarSet};
use crate::lower::build::knowledge::Site;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::closures::{ClosureBound, is_exclusive};
use crate::syntax::mentions::{Access, Mentions};
use crate::syntax::types::bare;
use crate::syntax::walk::idents;
use crate::visit::Visit;

pub const UNRECORDED_CALL: &str = "this closure may change what it captures, so it cannot be called here; \
                                   call it in a `let` first, or make the parameter an `Fn`";

impl Lowerer<'_> {
    /// Calls a parameter that is a closure.
    pub fn call_parameter(&mut self, closure: Var, args: Vec<Val>) -> Lowered<Val> {
        let (bound, mut passed) = (self.closure_params[&closure].clone(), vec![self.closure_parameter(closure)]);
        for (input, arg) in bound.inputs.iter().zip(args) {
            passed.push(match self.arg(arg)? {
                Arg::Mut(place) if !is_exclusive(input) => Arg::Ref(place),
                Arg::Value(Operand::Var(var)) if is_exclusive(input) => {
                    self.promote(var);
                    var.into()
                }
                arg => arg,
            });
        }
        let ty = Some(self.types.read(&bound.output)).filter(Ty::is_scalar);
        self.emit_call(Callee::Closure, passed, ty.unwrap_or(Ty::Unknown))
    }

    /// Such a parameter as an argument.
    pub(super) fn closure_parameter(&self, closure: Var) -> Arg {
        View { place: closure.into(), mutable: self.vars[closure].role.is_writable() }.into_arg()
    }

    /// The closure parameter that `val` is, or refers to.
    fn parameter_in(&self, val: &Val) -> Option<Var> {
        match val {
            Val::Ref(view) | Val::Place(view) => view.place.as_var().filter(|var| self.vars[*var].ty == Ty::Closure),
            Val::Pointer(target) => self.parameter_in(target),
            _ => None,
        }
    }

    /// Whether calling `val` may change what a closure parameter captures.
    pub fn is_changing_parameter(&self, val: &Val) -> bool {
        let is_changing = |var: Var| self.closure_params.get(&var).is_some_and(ClosureBound::may_change);
        match val {
            Val::Slot(slot) => self.slot_roots(*slot).any(is_changing),
            other => self.parameter_in(other).is_some_and(is_changing),
        }
    }

    /// Such code cannot be left as it is, because each call has to be recorded.
    pub fn names_changing_parameter(&self, expr: &syn::Expr) -> bool {
        !self.closure_params.is_empty()
            && self.scope.mentioned(&Mentions::of(expr)).iter().any(|(val, _)| self.is_changing_parameter(val))
    }

    /// The name to look for in the crate's source.
    pub(super) fn name_of(&self, callee: &Callee) -> Option<syn::Ident> {
        match callee {
            Callee::Free { path, .. } => idents(path).pop(),
            Callee::Associated { name, .. } | Callee::Method { name, .. } => {
                Some(format_ident!("{name}", span = self.span))
            }
            _ => None,
        }
    }

    /// A closure that only reads a `&mut` parameter does not show that it is one. The callee's source may.
    pub(super) fn note_exclusive_inputs(&mut self, callee: &Callee, args: &[Val]) {
        for (position, arg) in args.iter().enumerate() {
            let Val::Closure(closure) = (if let Val::Pointer(target) = arg { target } else { arg }) else { continue };
            let bounds =
                self.name_of(callee).map_or(Vec::new(), |name| ClosureBound::declared(&name, position, args.len()));
            for (index, input) in closure.inputs().enumerate() {
                if let Pat::Ident(binding) = input
                    && !bounds.is_empty()
                    && bounds.iter().all(|bound| bound.inputs.get(index).is_some_and(is_exclusive))
                    && !is_written(&binding.ident, &closure.mentions())
                {
                    self.knowledge.exclusive.add(&binding.ident);
                }
            }
        }
    }

    /// Wraps each closure parameter in a closure if another argument may call it too. Closures can share its adjoint.
    pub(super) fn wrap_shared_parameters(&mut self, mut args: Vec<Val>) -> Lowered<Vec<Val>> {
        let is_closure = |arg: &Val| matches!(arg, Val::Closure(_));
        let has_closure = args.iter().any(|arg| is_closure(arg) || matches!(arg, Val::Pointer(to) if is_closure(to)));
        let parameters: Vec<_> = args.iter().map(|arg| self.parameter_in(arg)).collect();
        for (arg, parameter) in args.iter_mut().zip(&parameters) {
            let is_shared = has_closure || parameters.iter().filter(|other| *other == parameter).count() > 1;
            let bound = parameter.and_then(|var| self.closure_params.get(&var).cloned());
            let Some(bound) = bound.filter(|bound| is_shared && !bound.may_change()) else { continue };
            let span = Span::mixed_site().located_at(self.span);
            let names: Vec<_> = (0..bound.inputs.len()).map(|at| format_ident!("operand_{at}_", span = span)).collect();
            let (callee, types) = (format_ident!("callee_", span = span), &bound.inputs);
            let wrapper = self.with_own_names(|this| {
                this.scope.bind(&callee, arg.clone());
                this.closure(&parse_quote!(|#(#names: #types),*| #callee(#(#names),*)))
            })?;
            *arg = Val::Pointer(wrapper.into());
        }
        Ok(args)
    }

    pub fn lambda(&mut self, closure: &Closure, is_borrowed: bool) -> Lowered<Arg> {
        let (closure, first_own) = (self.with_scalars_read(closure), self.vars.len());
        let mentions = closure.mentions();
        let params: Vec<_> = closure.inputs().map(|input| self.lambda_parameter(input, &mentions)).collect();
        let args = params.iter().map(|var| self.passed(*var)).collect();
        let was_in_lambda = std::mem::replace(&mut self.in_lambda, true);
        let lowered = self.nested(|this| this.inline(&closure, args).and_then(|result| this.operand(result)));
        self.in_lambda = was_in_lambda;
        let (body, result) = lowered?;
        let mut body = self.filled(body);

        let (mut captured, mut seen) = (Vec::new(), VarSet::new());
        let is_captured = |var: &Var| var.index() < first_own && !matches!(self.vars[*var].role, Role::Global(_));
        ir::each_stmt(&body, &mut |stmt| captured.extend(stmt.own_uses().into_iter().filter(is_captured)));
        captured.extend(result.var().filter(is_captured));
        captured.retain(|var| seen.insert(*var));
        self.share_receivers(&mut body, &result, &seen, &mentions);

        let all = captured.iter().chain(&params).map(|&var| Param { var, is_active: self.is_tracked_var(var) });
        let mut function = self.assemble(all.collect(), body, result);
        let activity = Activity::of(&function);
        self.kept_tracked.extend(function.vars.iter().skip(first_own).filter(|var| activity.is_useful(*var)));
        self.note_active_calls(&function, &activity);
        (self.simplify)(&mut function);
        let activity = Activity::of(&function);
        sealing::guard(&mut function, &activity, &mut self.errors);
        params.iter().filter(|var| self.untyped_params.contains_key(var)).for_each(|var| forward(&mut function, *var));
        self.vars = function.vars;

        let written = ir::written_in(&function.body);
        let state: Vec<_> =
            captured.iter().copied().filter(|var| written.contains(var) && self.is_tracked_var(*var)).collect();
        let is_changing = captured.iter().any(|var| written.contains(var));
        let made = self.new_var(Ty::Closure, if is_changing { Role::Mutable } else { Role::Value });
        // The call is yet to come, and whatever it gives the closure may end up in its state.
        self.vars[made].is_tainted = !state.is_empty();
        let borrow = match is_borrowed {
            true if is_changing || closure.is_lent_mutably => Borrow::Exclusive,
            true => Borrow::Shared,
            false => Borrow::None,
        };
        let lambda = Lambda { borrow, state, ..Lambda::new(params, function.body, function.result) };
        let args =
            captured.into_iter().map(|var| View { place: var.into(), mutable: written.contains(&var) }.into_arg());
        let inst = ir::Inst::new([made], Op::Lambda(lambda.into()), args, self.span);
        // Unlike other instructions, it does not mix its arguments.
        self.tracked.extend(inst.roots().any(|var| self.is_tracked_var(var)).then_some(made));
        self.drops.note(&inst);
        self.block.push(inst.into());
        Ok(if is_changing { Arg::Mut(made.into()) } else { made.into() })
    }

    fn lambda_parameter(&mut self, input: &Pat, body: &Mentions) -> Var {
        let annotation = if let Pat::Type(typed) = input { Some(&*typed.ty) } else { None };
        let var = match (input, annotation.map(bare)) {
            (_, Some(ty @ Type::Reference(reference))) => {
                let role = if is_exclusive(ty) { Role::Exclusive } else { Role::Shared };
                self.new_var(self.types.read(&reference.elem), role)
            }
            (Pat::Ident(binding), None) if binding.mutability.is_none() => {
                let (name, site) = (&binding.ident, Site::from(&binding.ident));
                if is_written(name, body) || self.knowledge.exclusive.has(site) {
                    self.new_var(Ty::Unknown, Role::Exclusive)
                } else {
                    let var = self.new_var(Ty::Unknown, Role::Value);
                    self.untyped_params.insert(var, site);
                    var
                }
            }
            (_, ty) => self.new_var(ty.map_or(Ty::Unknown, |ty| self.types.read(ty)), Role::Value),
        };
        self.vars[var].annotation = annotation.and_then(|ty| self.annotation(ty));
        self.vars[var].is_disposable = true;
        self.tracked.insert(var);
        var
    }

    /// A `mut` variable is lent mutably to any method, in case that writes it, and the closure would then not be `Fn`. So
    /// a method is taken only to read if it is called for its result, and other code accounts for the `mut`. Should it
    /// write after all, rustc refuses.
    fn share_receivers(&self, body: &mut Block, result: &Operand, captured: &VarSet, own: &Mentions) {
        let (uses, mut everywhere) = (ir::use_counts([&body[..]], self.vars.len()), Mentions::default());
        everywhere.visit_block(self.body);
        let writes = |mentions: &Mentions, var: Var| {
            let is_its = |name: &syn::Ident| match &self.vars[var].name {
                Name::Given(given) => name == given || name == "self" && given == "this",
                _ => false,
            };
            mentions.names.iter().filter(|(name, access)| *access >= Access::MaybeWrite && is_its(name)).count()
        };
        ir::each_inst_mut(body, &mut |inst| {
            if let (Op::Call(Callee::Method { .. }), Some(Arg::Mut(receiver))) = (&inst.op, inst.args.first())
                && captured.contains(&receiver.root)
                && inst.results.iter().any(|var| uses[var.index()] > 0 || result.var() == Some(*var))
                && writes(&everywhere, receiver.root) > writes(own, receiver.root)
            {
                inst.args[0] = Arg::Ref(receiver.clone());
            }
        });
    }
}

fn is_written(param: &syn::Ident, body: &Mentions) -> bool {
    !body.bound.contains(param) && body.names.contains(&(param.clone(), Access::Write))
}

/// Makes a parameter of unknown type a [forwarded](ir::VarInfo::is_forwarded) one, if all that the closure does with it is
/// to hand it to a function that may be called for its effect.
fn forward(function: &mut Function, param: Var) {
    let Function { vars, body, result, .. } = function;
    let uses = ir::use_counts([&body[..]], vars.len());
    if vars[param].ty != Ty::Unknown || uses[param.index()] != 1 || result.var() == Some(param) {
        return;
    }
    for stmt in body {
        let ir::Stmt::Inst(call @ ir::Inst { op: Op::Call(_), .. }) = stmt else { continue };
        let is_whole = |arg: &Arg| arg.source().is_some_and(|place| place.as_var() == Some(param));
        let is_forwarded = match (&call.op, call.args.iter().position(is_whole)) {
            (Op::Call(Callee::Closure), _) | (_, None) => None,
            (Op::Call(Callee::Method { .. }), Some(0)) => (result.var() != call.result()).then_some(0),
            (_, Some(index)) => (!matches!(call.args[index], Arg::Ref(_))).then_some(index),
        };
        if let Some(index) = is_forwarded.filter(|_| uses[call.results[0].index()] == 0) {
            call.args[index] = Arg::Mut(param.into());
            (vars[param].role, vars[param].is_forwarded) = (Role::Exclusive, true);
        }
    }
}
