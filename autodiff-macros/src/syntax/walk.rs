//! Searches of syntax and of tokens.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, Ident, Pat, Type};

use crate::visit::{self, Visit, VisitMut};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Pat(&'a Pat),
    Type(&'a Type),
    Macro(&'a syn::Macro),
}

impl<'a> Node<'a> {
    /// Shows `enter` this node and those inside it, outermost first. It says whether to look inside each.
    pub fn walk(self, enter: &mut dyn FnMut(Self) -> bool) {
        if enter(self) {
            match self {
                Self::Expr(expr) => visit::visit_expr(&mut Walker(enter), expr),
                Self::Pat(pattern) => visit::visit_pat(&mut Walker(enter), pattern),
                Self::Type(ty) => visit::visit_type(&mut Walker(enter), ty),
                Self::Macro(_) => {}
            }
        }
    }

    pub fn walk_block(block: &'a syn::Block, enter: &mut dyn FnMut(Self) -> bool) {
        visit::visit_block(&mut Walker(enter), block);
    }

    pub fn any(self, test: &dyn Fn(Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| {
            found = found || test(node);
            !found
        });
        found
    }
}

struct Walker<'a, 'f>(&'f mut dyn FnMut(Node<'a>) -> bool);

impl<'a> Visit<'a> for Walker<'a, '_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        Node::Expr(expr).walk(self.0);
    }

    fn visit_pat(&mut self, pattern: &'a Pat) {
        Node::Pat(pattern).walk(self.0);
    }

    fn visit_type(&mut self, ty: &'a Type) {
        Node::Type(ty).walk(self.0);
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        Node::Macro(call).walk(self.0);
    }
}

/// Shows `rewrite` each part of a type, innermost first.
pub fn rewrite_type(ty: &mut Type, rewrite: &mut dyn FnMut(&mut Type)) {
    struct Rewriter<'f>(&'f mut dyn FnMut(&mut Type));
    impl VisitMut for Rewriter<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit::visit_type_mut(self, ty);
            self.0(ty);
        }
    }
    Rewriter(rewrite).visit_type_mut(ty);
}

/// Every token but the groups, at any depth.
pub fn leaves(code: &dyn ToTokens) -> Vec<TokenTree> {
    let (mut leaves, mut groups) = (Vec::new(), vec![code.to_token_stream().into_iter()]);
    while let Some(innermost) = groups.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) => groups.push(group.stream().into_iter()),
            Some(leaf) => leaves.push(leaf),
            None => drop(groups.pop()),
        }
    }
    leaves
}

pub fn idents(code: &dyn ToTokens) -> Vec<Ident> {
    let as_ident = |leaf| if let TokenTree::Ident(name) = leaf { Some(name) } else { None };
    leaves(code).into_iter().filter_map(as_ident).collect()
}

pub fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// A group in the place of `old`.
pub fn regroup(old: &Group, delimiter: Delimiter, tokens: TokenStream) -> TokenTree {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(old.span());
    group.into()
}
