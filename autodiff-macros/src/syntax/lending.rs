//! Results that are a `&mut`, or hold some: in a signature, and at the calls that seem to give one.

use proc_macro2::Span;
use syn::{Block, Expr, ExprMethodCall, Ident, ReturnType, Stmt, Type};

use super::exprs::{as_path, bare};
use super::macros::visit_arguments;
use super::members::{Function, functions};
use super::types::{self, first_argument, last_segment};
use crate::ir::Ty;
use crate::visit::{self, Visit};

/// What the `&mut`s in a result point to, in order. One in anything but a tuple, an `Option` or an `Ok` is left out.
pub fn lent_parts(result: &Type) -> Vec<&Type> {
    match types::bare(result) {
        Type::Reference(reference) => Vec::from_iter(reference.mutability.map(|_| &*reference.elem)),
        Type::Tuple(tuple) => tuple.elems.iter().flat_map(lent_parts).collect(),
        other => payload(other).map_or(Vec::new(), lent_parts),
    }
}

/// The result's type with a [`Ty::Lens`] for each of those, if it has any.
pub fn with_lenses(result: &Type) -> Option<Ty> {
    let ty = match types::bare(result) {
        Type::Reference(reference) => reference.mutability.map(|_| Ty::Lens)?,
        Type::Tuple(tuple) => {
            Ty::Tuple(tuple.elems.iter().map(|item| with_lenses(item).unwrap_or(Ty::Unknown)).collect())
        }
        other => Ty::Maybe(with_lenses(payload(other)?)?.into()),
    };
    ty.holds_lens().then_some(ty)
}

fn payload(ty: &Type) -> Option<&Type> {
    last_segment(ty).filter(|last| last.ident == "Option" || last.ident == "Result").and_then(first_argument)
}

/// A call, by its name's span, and what it seems to give.
pub type Hint = (Span, Ty);

/// Where two hints are about one call, the later is the better. `is_standard` says whether `std` has a method of some name.
pub fn lending_calls(body: &Block, is_standard: fn(&str) -> bool) -> Vec<Hint> {
    let mut finder = Finder { is_standard, hints: Vec::new() };
    finder.visit_block(body);
    finder.hints
}

/// Whether the crate has functions of this name, of which none returns a `&mut`.
pub fn is_declared_not_to_lend(name: &Ident) -> bool {
    let namesakes = functions(name);
    !namesakes.is_empty() && !namesakes.iter().any(|function| function.result_has("mut "))
}

fn result_of(signature: &syn::Signature) -> Option<Ty> {
    if let ReturnType::Type(_, ty) = &signature.output { with_lenses(ty) } else { None }
}

struct Finder {
    is_standard: fn(&str) -> bool,
    hints: Vec<Hint>,
}

impl Finder {
    fn declared(&mut self, name: &Ident, arity: usize) {
        let namesakes = Some(functions(name)).filter(|all| all.iter().any(|function| function.result_has("mut ")));
        let namesakes: Vec<_> = namesakes.iter().flatten().filter_map(Function::signature).collect();
        let mut results = namesakes.iter().filter(|signature| signature.inputs.len() == arity).map(result_of);
        if let Some(Some(first)) = results.next()
            && results.all(|other| other.as_ref() == Some(&first))
        {
            self.hints.push((name.span(), first));
        }
    }

    /// `expr` is used as a reference may be. If it `is_for_effect`, nothing but a write through it could matter.
    /// Returns the call that gives it, if that is taken to lend.
    fn used<'a>(&mut self, expr: &'a Expr, is_for_effect: bool) -> Option<&'a ExprMethodCall> {
        let (expr, ty) = match bare(expr) {
            Expr::Try(attempt) => (bare(&attempt.expr), Ty::Maybe(Ty::Lens.into())),
            Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => {
                (bare(&call.receiver), Ty::Maybe(Ty::Lens.into()))
            }
            other => (other, Ty::Lens),
        };
        let Expr::MethodCall(call) = expr else { return None };
        let name = call.method.to_string();
        let lends = (is_for_effect || name.ends_with("_mut"))
            && !(self.is_standard)(&name)
            && !matches!(name.as_str(), "borrow_mut" | "lock" | "write" | "clone");
        (lends && !is_declared_not_to_lend(&call.method)).then(|| {
            self.hints.push((call.method.span(), ty));
            call
        })
    }
}

impl Visit<'_> for Finder {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        if let Stmt::Expr(expr, Some(_)) = stmt {
            let expr = if let Expr::Try(attempt) = expr { &attempt.expr } else { expr };
            let is_last_link = |call: &&ExprMethodCall| {
                let is_exclusive = |arg: &Expr| matches!(arg, Expr::Reference(borrow) if borrow.mutability.is_some());
                !(self.is_standard)(&call.method.to_string()) && !call.args.iter().any(is_exclusive)
            };
            let mut link = if let Expr::MethodCall(call) = expr { Some(call).filter(is_last_link) } else { None };
            while let Some(call) = link {
                link = self.used(&call.receiver, true);
            }
        }
        visit::visit_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let is_optional =
            |call: &ExprMethodCall| ["unwrap", "expect", "map", "is_some"].iter().any(|it| call.method == it);
        let used: Vec<&Expr> = match expr {
            Expr::MethodCall(call) => {
                self.declared(&call.method, call.args.len() + 1);
                call.args.iter().chain(Some(&*call.receiver).filter(|_| !is_optional(call))).collect()
            }
            Expr::Call(call) => {
                let name = as_path(&call.func).and_then(|path| path.segments.last());
                name.into_iter().for_each(|last| self.declared(&last.ident, call.args.len()));
                call.args.iter().collect()
            }
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. }) => vec![expr],
            _ => Vec::new(),
        };
        used.into_iter().for_each(|expr| _ = self.used(expr, false));
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        visit_arguments(&mut call.clone(), &mut |argument| self.visit_expr(argument));
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
