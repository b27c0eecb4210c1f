//! Rewriting plain code to name the IR's variables.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, Ident};

use crate::ir::{Arg, Placeholder, Var};
use crate::lean::Each;
use crate::lower::build::knowledge::Sites;
use crate::lower::names::inactive::check_in_plain_code;
use crate::syntax::exprs::key_token;
use crate::syntax::hygiene::is_same_name;
use crate::syntax::macros::{MacroKind, as_expr, format_captures, macro_arguments, may_declare};
use crate::syntax::walk::regroup;
use crate::visit::{self, VisitMut};

/// The variables that a piece of plain code names, as the IR sees them.
#[derive(Default)]
pub struct Captures {
    pub renamed: Vec<(Ident, Var)>,
    /// Variables that go by another name in generated code, and that a macro has to see under their own.
    pub aliases: Vec<(Ident, Var, bool)>,
    pub args: Vec<Arg>,
    /// Active variables that it must not write.
    pub frozen: Vec<Var>,
    /// The expressions in it that rustc must confirm to be inactive.
    pub inactive: Sites,
}

pub fn placeholder(var: Var, span: Span) -> Ident {
    Ident::new(&Placeholder::Var(var).name(), span)
}

impl Captures {
    pub fn rename(&self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        let mut renamer = Renamer { captures: self, has_statement_macro: false };
        renamer.visit_expr_mut(&mut expr);
        // The label turns a `break` or `continue` hidden in the macro into an error.
        if renamer.has_statement_macro { quote!(('plain_macro: { #expr })) } else { expr.into_token_stream() }
    }

    pub fn rename_pattern(&self, pattern: &syn::Pat) -> TokenStream {
        let mut pattern = pattern.clone();
        Renamer { captures: self, has_statement_macro: false }.visit_pat_mut(&mut pattern);
        pattern.into_token_stream()
    }

    fn variable(&self, name: &Ident) -> Option<Var> {
        self.renamed.iter().find(|(other, _)| is_same_name(other, name)).map(|(_, var)| *var)
    }

    /// Holds a shared borrow of each frozen variable while `code` runs, and declares the aliases.
    pub fn enclose(&self, code: TokenStream) -> TokenStream {
        if self.frozen.is_empty() && self.aliases.is_empty() {
            return code;
        }
        let span = Span::mixed_site();
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for (name, var, is_written) in &self.aliases {
            let (var, mutability) = (placeholder(*var, span), is_written.then(|| quote!(mut)));
            before.extend(quote!(let #mutability #name = #var;));
            after.extend(is_written.then(|| quote!(#var = #name;)));
        }
        let frozen = self.frozen.iter().map(|var| placeholder(*var, span));
        // A call, unlike a block, leaves the code's temporaries alive.
        let (value, code) = (Ident::new("value_", span), quote!(__rt::unchanged((#(&#frozen,)*), #code)));
        if self.aliases.is_empty() { code } else { quote!({ #before let #value = #code; #after #value }) }
    }
}

/// Replaces names by placeholders. It renames inner bindings of the same name too, which changes nothing.
struct Renamer<'a> {
    captures: &'a Captures,
    has_statement_macro: bool,
}

impl Renamer<'_> {
    fn rename(&self, ident: &mut Ident) {
        if let Some(var) = self.captures.variable(ident) {
            *ident = placeholder(var, ident.span());
        }
    }

    /// In a macro that we cannot parse, a name is a variable unless its neighbours say otherwise.
    fn tokens(&self, tokens: TokenStream) -> TokenStream {
        let mut tokens: Vec<_> = tokens.into_iter().collect();
        let punct = |tokens: &[TokenTree], index: usize| match tokens.get(index) {
            Some(TokenTree::Punct(punct)) => punct.as_char(),
            _ => ' ',
        };
        for index in 0..tokens.len() {
            let around =
                [index.wrapping_sub(2), index.wrapping_sub(1), index + 1, index + 2].each(|i| punct(&tokens, i));
            let is_field = around[1] == '.' && around[0] != '.';
            let is_segment = around[..2] == [':', ':'] || around[2..] == [':', ':'];
            let is_macro = around[2] == '!' && around[3] != '=';
            match &mut tokens[index] {
                TokenTree::Ident(ident) if !(is_field || is_segment || is_macro || around[1] == '\'') => {
                    self.rename(ident)
                }
                TokenTree::Group(group) => {
                    tokens[index] = regroup(group, group.delimiter(), self.tokens(group.stream()))
                }
                _ => {}
            }
        }
        tokens.into_iter().collect()
    }

    /// Renames a macro's arguments, and binds the names that its format string captures around it.
    fn macro_call(&mut self, call: &syn::Macro, is_statement: bool) -> Expr {
        let mut call = call.clone();
        let captured: Vec<_> = format_captures(call.tokens.clone());
        let kind = MacroKind::of(&call);
        call.tokens = match macro_arguments(&call).filter(|_| !matches!(kind, MacroKind::Unknown | MacroKind::Matches))
        {
            Some(mut arguments) => {
                for argument in &mut arguments {
                    self.visit_expr_mut(if let Expr::Assign(named) = argument { &mut named.right } else { argument });
                }
                arguments.into_token_stream()
            }
            None => self.tokens(call.tokens),
        };
        let lets = captured.iter().filter_map(|name| {
            let var = placeholder(self.captures.variable(name)?, name.span());
            Some(quote!(let #name = &#var;))
        });
        let lets: TokenStream = lets.collect();
        if is_statement {
            self.has_statement_macro = true;
            return Expr::Verbatim(quote!(#lets #call));
        }
        let label = (kind == MacroKind::Unknown).then(|| quote!('plain_macro:));
        let is_bare = lets.is_empty() && label.is_none();
        Expr::Verbatim(if is_bare { quote!(#call) } else { quote!((#label { #lets #call })) })
    }
}

impl VisitMut for Renamer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let inactive = key_token(expr).filter(|span| self.captures.inactive.has(*span));
        match expr {
            Expr::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => {
                self.rename(&mut path.path.segments[0].ident);
            }
            Expr::Macro(call) => *expr = self.macro_call(&call.mac, false),
            _ => visit::visit_expr_mut(self, expr),
        }
        if let Some(span) = inactive {
            check_in_plain_code(expr, span);
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut syn::Stmt) {
        match stmt {
            syn::Stmt::Macro(call) if may_declare(call) => {
                *stmt = syn::Stmt::Expr(self.macro_call(&call.mac, true), call.semi_token);
            }
            syn::Stmt::Macro(call) => {
                let mut expr = as_expr(&call.mac);
                self.visit_expr_mut(&mut expr);
                *stmt = syn::Stmt::Expr(expr, call.semi_token);
            }
            syn::Stmt::Item(syn::Item::Macro(definition)) => {
                definition.mac.tokens = self.tokens(definition.mac.tokens.clone())
            }
            syn::Stmt::Item(_) => {}
            _ => visit::visit_stmt_mut(self, stmt),
        }
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.rename(&mut pattern.ident);
        visit::visit_pat_ident_mut(self, pattern);
    }

    // `Point { x }` must become `Point { x: renamed }`.
    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }
}
