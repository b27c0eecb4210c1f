//! `$e:expr` fragments, which arrive as groups with no delimiter.
//!
//! rustc ignores such a group in a macro's output, so `$e * 2.0` would come back as `a + b * 2.0`. Without the group,
//! `syn` writes parentheses wherever precedence needs them.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, Item, Pat, Stmt};

use super::walk::regroup;
use crate::visit::{self, VisitMut};

/// The same item, in tokens that mean the same after a macro has given them back.
pub fn keep_grouped(item: TokenStream) -> TokenStream {
    let Some(Ok(mut parsed)) = has_fragment(item.clone()).then(|| syn::parse2(item.clone())) else { return item };
    Ungrouper.visit_item_mut(&mut parsed);
    parsed.into_token_stream()
}

pub fn ungroup(block: &mut syn::Block) {
    Ungrouper.visit_block_mut(block);
}

fn has_fragment(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::None || has_fragment(group.stream()),
        _ => false,
    })
}

struct Ungrouper;

impl VisitMut for Ungrouper {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit::visit_expr_mut(self, expr);
        match expr {
            Expr::Group(group) if group.attrs.is_empty() => {
                *expr = std::mem::replace(&mut group.expr, Expr::PLACEHOLDER)
            }
            Expr::Macro(call) => call.mac.tokens = parenthesized(call.mac.tokens.clone()),
            _ => {}
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Macro(syn::StmtMacro { mac, .. }) | Stmt::Item(Item::Macro(syn::ItemMacro { mac, .. })) => {
                mac.tokens = parenthesized(mac.tokens.clone());
            }
            other => visit::visit_stmt_mut(self, other),
        }
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        visit::visit_pat_ident_mut(self, binding);
        if let Some((_, inner)) = binding.subpat.as_mut().filter(|(_, inner)| matches!(**inner, Pat::Or(_))) {
            **inner = syn::parse_quote!((#inner));
        }
    }
}

/// Among a macro's tokens, puts parentheses around each compound expression that has an operator beside it.
fn parenthesized(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_operator = |index: usize| match tokens.get(index) {
        Some(TokenTree::Punct(punct)) => {
            let is_arrow =
                |at: usize| tokens.get(at..at + 2).is_some_and(|pair| format!("{}{}", pair[0], pair[1]) == "=>");
            !(matches!(punct.as_char(), ',' | ';' | ':') || is_arrow(index) || index > 0 && is_arrow(index - 1))
        }
        Some(TokenTree::Ident(name)) => name == "as",
        Some(TokenTree::Group(group)) => matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket),
        _ => false,
    };
    let regrouped = |(index, token): (usize, &TokenTree)| {
        let TokenTree::Group(group) = token else { return token.clone() };
        let is_operand = group.delimiter() == Delimiter::None
            && (is_operator(index.wrapping_sub(1)) || is_operator(index + 1))
            && syn::parse2(group.stream()).is_ok_and(|expr| is_compound(&expr));
        let delimiter = if is_operand { Delimiter::Parenthesis } else { group.delimiter() };
        regroup(group, delimiter, parenthesized(group.stream()))
    };
    tokens.iter().enumerate().map(regrouped).collect()
}

fn is_compound(expr: &Expr) -> bool {
    match expr {
        Expr::Group(inner) => is_compound(&inner.expr),
        Expr::Lit(literal) => literal.to_token_stream().to_string().starts_with('-'),
        Expr::Assign(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) | Expr::Range(_) => true,
        Expr::If(_) | Expr::Match(_) | Expr::Reference(_) | Expr::Unary(_) => true,
        _ => false,
    }
}
