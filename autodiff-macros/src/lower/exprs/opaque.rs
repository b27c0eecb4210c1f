//! Leaving code as the user wrote it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Expr, Ident};

use super::captures::{Captures, placeholder};
use crate::ir::*;
use crate::lower::calls::lambda::UNRECORDED_CALL;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::outermost_calls;
use crate::syntax::hygiene::is_same_name;
use crate::syntax::macros::MacroKind;
use crate::syntax::mentions::{Access, Mentions};

pub const PLAIN_CODE: &str = "a derivative would flow through this code, which cannot be differentiated; \
                              rewrite it with supported operations, or wrap it in `detach(..)` to make it a constant";

impl Lowerer<'_> {
    /// Whether the expression has to be taken apart, because a derivative or a jump may be in it.
    pub fn needs_lowering(&self, expr: &Expr) -> bool {
        let mentions = Mentions::of(expr);
        mentions.jumps || self.scope.mentioned(&mentions).iter().any(|(val, _)| self.is_tracked(val))
    }

    /// Whether the expression may write an active variable, or jump.
    pub fn has_tracked_effects(&self, expr: &Expr) -> bool {
        let is_writable = |val: &Val| match val {
            Val::Place(view) | Val::Ref(view) => view.mutable && self.is_tracked(val),
            other => matches!(other, Val::Slot(_) | Val::Iter(_) | Val::Closure(_)),
        };
        let mentions = Mentions::of(expr);
        let writes = |(val, access): (&Val, Access)| {
            val.is_code()
                || self.is_changing_parameter(val)
                || ((access >= Access::MaybeWrite || matches!(val, Val::Ref(_))) && val.any(&is_writable))
        };
        mentions.jumps || self.scope.mentioned(&mentions).into_iter().any(writes)
    }

    /// Emits `expr` unchanged. With a `refusal`, a derivative that would flow through it is an error.
    pub fn opaque(&mut self, expr: &Expr, refusal: Option<Refusal>, ty: Ty) -> Lowered<Val> {
        if ty == Ty::Constant && matches!(expr, Expr::Macro(_)) {
            self.expose_calls(expr);
        }
        let mentions = Mentions::of(expr);
        let captures = self.capture(&mentions, refusal.is_some())?;
        let diverges = matches!(expr, Expr::Macro(call) if MacroKind::of(&call.mac) == MacroKind::Diverges);
        let code = captures.rename(expr);
        if diverges {
            // rustc checks that it is not a macro of the user's that returns.
            let checked = quote!(match (#code) {});
            let code = match captures.aliases.is_empty() {
                true => checked,
                false => {
                    let enclosed = captures.enclose(checked);
                    quote!(match ::core::convert::identity::<::core::convert::Infallible>(#enclosed) {})
                }
            };
            self.effect(unread(code, None, Form::Diverges), captures.args);
            return Ok(Val::Never);
        }
        let value = self.op(unread(captures.enclose(code), refusal, Form::Expression), captures.args, ty);
        self.loans.holders.extend(value.var().filter(|_| mentions.splits_sequence));
        if let Some(var) = value.var() {
            self.note_plain_value(expr, var);
            self.note_optional_borrow(expr, var);
            self.likely.note_made(var, expr);
        }
        Ok(value.into())
    }

    /// Calls a constant variable, with constant arguments that had to be taken apart.
    pub fn plain_call(&mut self, function: Val, args: Vec<Val>) -> Lowered<Val> {
        let mut captures = Captures::default();
        self.drops.plain_pieces += 1;
        let callee = placeholder(self.capture_one(function, true, &mut captures)?, self.span);
        let mut passed = Vec::new();
        for arg in args {
            passed.push(Ident::new(&Placeholder::Arg(captures.args.len()).name(), self.span));
            captures.args.push(self.arg(arg)?);
        }
        let value = self.refusing_op(quote!(#callee(#(#passed),*)), captures.args, Ty::Unknown, PLAIN_CODE);
        value.var().into_iter().for_each(|var| self.drops.note_plain(var));
        Ok(value.into())
    }

    /// Code that only looks at its operands may still have a call in it that hides one in a cell. This shows what each
    /// such call is given, in an instruction that does nothing.
    pub(super) fn expose_calls(&mut self, expr: &Expr) {
        for call in outermost_calls(expr) {
            let vals = self.scope.mentioned(&Mentions::of(&call)).into_iter().map(|(val, _)| val.clone());
            let (active, constant): (Vec<_>, Vec<_>) = vals.partition(|val| self.is_tracked(val));
            if !active.is_empty() && constant.iter().any(|val| !self.ty(val).is_fully_known()) {
                let roots =
                    active.iter().chain(&constant).filter_map(Val::root).filter(|var| !self.choices.contains_key(var));
                let args: Vec<_> = roots.map(|var| Arg::Ref(var.into())).collect();
                self.plain_statement(Vec::new(), TokenStream::new(), args, self.refusal(PLAIN_CODE));
            }
        }
    }

    pub fn refusal(&self, message: &str) -> Option<Refusal> {
        Some(Refusal { span: self.span, message: message.to_owned() })
    }

    /// Generated code that runs once and through which no derivative flows.
    pub fn plain_op(&mut self, code: TokenStream, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Operand {
        self.op(unread(code, None, Form::Expression), args, ty)
    }

    /// The same, where a derivative that would flow through it is an error with this `message`.
    pub fn refusing_op(&mut self, code: TokenStream, args: Vec<Arg>, ty: Ty, message: &str) -> Operand {
        self.op(unread(code, self.refusal(message), Form::Expression), args, ty)
    }

    pub fn plain_statement(&mut self, results: Vec<Var>, code: TokenStream, args: Vec<Arg>, refusal: Option<Refusal>) {
        self.emit(Inst::new(results, unread(code, refusal, Form::Statement), args, self.span));
    }

    /// Gives each mentioned name a variable. Unless `may_write_active`, a write to an active one will not compile.
    pub fn capture(&mut self, mentions: &Mentions, may_write_active: bool) -> Lowered<Captures> {
        // Each binding, with the strongest of its uses and every way in which it is named.
        let mut named: Vec<(Ident, Access, Vec<Ident>)> = Vec::new();
        for (name, access) in &mentions.names {
            let Some(declared) = self.scope.get(name).map(|binding| binding.name.clone()) else { continue };
            if !is_same_name(name, &declared) {
                if mentions.bound.iter().any(|own| is_same_name(own, name)) {
                    continue;
                }
                self.confirm_variable(name, &declared);
            }
            match named.iter_mut().find(|(known, ..)| is_same_name(known, &declared)) {
                Some((_, strongest, uses)) => {
                    *strongest = *access.max(strongest);
                    uses.push(name.clone());
                }
                None => named.push((declared, *access, vec![name.clone()])),
            }
        }
        self.drops.plain_pieces += 1;
        let mut captures = Captures { inactive: self.knowledge.inactive.clone(), ..Captures::default() };
        let mut borrows = Vec::new();
        for (name, access, uses) in named {
            let Some(val) = self.scope.val(&name).cloned() else { continue };
            // Nothing can be written through a shared reference, so this assigns the variable.
            if let (Val::Slot(slot), Access::Write) = (&val, access)
                && !self.is_mutable_slot(*slot)
            {
                self.materialize(*slot, PLAIN_CODE);
            }
            self.take_apart_borrower(&val);
            let val = self.resolve_slot(val);
            let writes = match &val {
                _ if self.is_tracked(&val) => may_write_active && access == Access::Write,
                Val::Ref(view) => {
                    borrows.push(view.clone());
                    access.may_write_through(&self.vars.place_ty(&view.place))
                }
                _ => access >= Access::MaybeWrite || (access == Access::Asked && !self.ty(&val).is_fully_known()),
            };
            if !writes && self.is_changing_parameter(&val) {
                self.errors.at(uses[0].span(), UNRECORDED_CALL);
            }
            let is_read_through = access == Access::Deref && val.var().is_some() && !mentions.bound.contains(&name);
            let var = self.capture_one(val, writes, &mut captures)?;
            if is_read_through {
                captures.args.last_mut().and_then(Arg::place_mut).into_iter().for_each(|it| it.path.push(Step::Deref));
            }
            if mentions.shown.contains(&name) && !self.keep_name(var, &name) && self.vars[var].ty.is_copy() {
                captures.aliases.push((name, var, writes && matches!(self.vars[var].role, Role::Mutable)));
            } else {
                captures.renamed.extend(uses.into_iter().map(|name| (name, var)));
            }
        }
        self.check_disjoint(&borrows);
        if mentions.writes_bits {
            captures.args.push(Arg::Mut(self.bits.into()));
        } else if mentions.reads_bits {
            captures.args.push(Arg::Ref(self.bits.into()));
        }
        Ok(captures)
    }

    fn capture_one(&mut self, val: Val, writes: bool, captures: &mut Captures) -> Lowered<Var> {
        let access = |view: &View| View { place: view.place.clone(), mutable: view.mutable && writes };
        let is_local = |var: Var| matches!(self.vars[var].role, Role::Value | Role::Mutable);
        let var = match val {
            Val::Place(view) if view.place.as_var().is_some_and(is_local) => {
                let var = view.place.root;
                if view.mutable && !writes && self.tracked.contains(&var) {
                    captures.frozen.push(var);
                }
                captures.args.push(access(&view).into_arg());
                return Ok(var);
            }
            Val::Ref(view) => {
                let view = access(&view);
                let places = self.alternatives(&view.place).into_iter();
                captures.args.extend(places.map(|place| View { place, mutable: view.mutable }.into_arg()));
                let ty = self.ty(&Val::Ref(view.clone()));
                let code = Code::meaning(Meaning::Alias, quote!(__arg0));
                self.op(Op::Opaque(Opaque { code, refusal: None, form: Form::Expression }), [view.into_arg()], ty)
            }
            other => self.operand(other)?,
        };
        let var = self.variable(var);
        captures.args.push(Arg::Ref(Place::from(var)));
        Ok(var)
    }

    /// Whether generated code calls the variable by `name`, which only one variable can have.
    fn keep_name(&mut self, var: Var, name: &Ident) -> bool {
        let is_kept = name == "self" || *self.spelled.entry(name.unraw().to_string()).or_insert(var) == var;
        if is_kept && name != "self" {
            (self.vars[var].name, self.vars[var].spelling) = (Name::Given(name.to_string()), Spelling::Exact);
        }
        is_kept
    }
}

fn unread(code: TokenStream, refusal: Option<Refusal>, form: Form) -> Op {
    Op::Opaque(Opaque { code: Code(code), refusal, form })
}
