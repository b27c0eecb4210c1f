//! The calls of `as_ref` whose results are used as slices are, so that they cannot be an `Option`'s.

use proc_macro2::{Ident, Span};
use syn::{Block, Expr, Local, Pat, Type};

use super::exprs::{as_path, bare};
use super::types;
use crate::visit::{self, Visit};

/// `is_of_slices` says whether a slice has a method of some name, and an `Option` has none.
pub fn views_as_slices(body: &Block, is_of_slices: fn(&str) -> bool) -> Vec<Span> {
    let mut finder = Finder { is_of_slices, bound: Vec::new(), found: Vec::new() };
    finder.visit_block(body);
    finder.found
}

struct Finder {
    is_of_slices: fn(&str) -> bool,
    /// Each variable so far, with the call that it holds the result of.
    bound: Vec<(Ident, Option<Span>)>,
    found: Vec<Span>,
}

impl Finder {
    fn view(&self, expr: &Expr) -> Option<Span> {
        match bare(expr) {
            Expr::MethodCall(call) => (call.method == "as_ref" && call.args.is_empty()).then(|| call.method.span()),
            other => self.bound.iter().rfind(|(name, _)| as_path(other).is_some_and(|path| path.is_ident(name)))?.1,
        }
    }
}

impl Visit<'_> for Finder {
    fn visit_local(&mut self, local: &Local) {
        visit::visit_local(self, local);
        let view = local.init.as_ref().and_then(|init| self.view(&init.expr));
        match &local.pat {
            Pat::Ident(binding) => self.bound.push((binding.ident.clone(), view)),
            Pat::Type(typed) if matches!(types::bare(&typed.ty), Type::Reference(_)) => self.found.extend(view),
            Pat::Slice(_) => self.found.extend(view),
            _ => {}
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let used = match expr {
            // Hardly anyone iterates over a borrowed `Option` that way.
            Expr::MethodCall(call) if call.method == "iter" || (self.is_of_slices)(&call.method.to_string()) => {
                Some(&call.receiver)
            }
            Expr::Index(element) => Some(&element.expr),
            Expr::Match(cases) if cases.arms.iter().any(|arm| matches!(arm.pat, Pat::Slice(_))) => Some(&cases.expr),
            _ => None,
        };
        self.found.extend(used.and_then(|expr| self.view(expr)));
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
