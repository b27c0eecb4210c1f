//! `Option<&mut T>`, as a parameter and as an argument.

use quote::quote;
use syn::{Expr, Type};

use crate::ir::{Arg, Callee, Operand, Role, Step, Ty, Var};
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::{as_path, bare, standard_variant};
use crate::syntax::mentions::Mentions;
use crate::syntax::signature::Optional;
use crate::syntax::types;

impl Lowerer<'_> {
    /// What the body sees of such a parameter, whose slice is `var`.
    pub fn optional_parameter(&mut self, var: Var, Optional { target, flag }: &Optional) -> Val {
        let (present, all) = (self.pure(quote!(#flag), [], Ty::Bool), View::exclusive(var));
        let view = if let Type::Slice(_) = types::bare(target) { all } else { all.then(Step::Index(Operand::int(0))) };
        Val::Maybe { present, payload: Some(Val::Ref(view).into()) }
    }

    /// Notes the variables that the plain value `made` optionally borrows, in case a callee writes derivatives to them.
    pub fn note_optional_borrow(&mut self, expr: &Expr, made: Var) {
        if self.is_optional_borrow(expr) {
            let is_local = |var: &Var| matches!(self.vars[*var].role, Role::Mutable) && !self.underived.contains(var);
            let lenders = self.scope.written(expr).iter().filter_map(Val::root).filter(is_local).collect();
            self.loans.optional.insert(made, lenders);
        }
    }

    pub fn names_optional_borrow(&self, expr: &Expr) -> bool {
        let mentioned = self.scope.mentioned(&Mentions::of(expr));
        mentioned.iter().any(|(val, _)| matches!(val, Val::Maybe { .. }) && self.holds_exclusive_view(val))
    }

    fn is_optional_borrow(&self, expr: &Expr) -> bool {
        let is_borrow = |arg: Option<&Expr>| match arg.map(bare) {
            Some(Expr::Reference(borrow)) => borrow.mutability.is_some(),
            Some(Expr::MethodCall(call)) => call.method == "as_mut_slice",
            _ => false,
        };
        let ends_in_one = |block: &syn::Block| matches!(block.stmts.last(), Some(syn::Stmt::Expr(last, None)) if self.is_optional_borrow(last));
        match bare(expr) {
            Expr::Call(call) => {
                as_path(&call.func).is_some_and(|path| standard_variant(path) == "Some") && is_borrow(call.args.first())
            }
            Expr::MethodCall(call) => match call.method.to_string().as_str() {
                "then_some" => is_borrow(call.args.first()),
                "as_mut" => matches!(self.guess_ty(&call.receiver), Ty::Maybe(_)),
                name => matches!(name, "as_deref_mut" | "get_mut" | "first_mut" | "last_mut"),
            },
            Expr::If(branch) => {
                ends_in_one(&branch.then_branch)
                    || branch.else_branch.iter().any(|(_, other)| self.is_optional_borrow(other))
            }
            Expr::Block(block) => ends_in_one(&block.block),
            _ => false,
        }
    }

    /// Makes the call once for each outcome, if an argument may be either `None` or a `&mut` to an active value.
    pub(super) fn call_either_way(&mut self, callee: &Callee, args: &[Val]) -> Option<Lowered<Val>> {
        let (index, present, payload) = args.iter().enumerate().find_map(|(index, arg)| match arg {
            Val::Maybe { present: present @ Operand::Var(_), payload: Some(payload) }
                if self.holds_exclusive_view(arg) =>
            {
                Some((index, present.clone(), (**payload).clone()))
            }
            _ => None,
        })?;
        let with =
            |this: &mut Self, arg| this.call(callee.clone(), [&args[..index], &[arg], &args[index + 1..]].concat());
        let result = self.choose(present, |this| with(this, Val::some(payload)), |this| with(this, Val::NONE));
        Some(result.inspect(|result| self.active_calls.extend(result.root())))
    }

    /// The argument for `None`, or for `Some` of a `&mut` to an active value.
    pub(super) fn optional_arg(&self, val: &Val) -> Option<Arg> {
        let Val::Maybe { present, payload } = val else { return None };
        match payload.as_deref() {
            None => Some(Operand::NONE.into()),
            Some(Val::Ref(view)) if *present == Operand::TRUE && self.holds_exclusive_view(val) => {
                Some(Arg::Mut(view.place.then(Step::InSome)))
            }
            _ => None,
        }
    }
}
