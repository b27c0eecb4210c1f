//! Checks on a whole body, made before it is lowered.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, Ident, Item};

use super::steering;
use super::types::Types;
use super::walk::{idents, is_punct};
use crate::errors::Errors;
use crate::visit::{self, Visit};

/// Each level costs the passes a few kilobytes of rustc's stack.
pub const MAX_NESTING: usize = 200;

/// Whether the body can be lowered at all.
pub fn validate(name: &Ident, body: &Block, errors: &mut Errors) -> bool {
    let mut validator = Validator { name, errors, depth: 0, is_too_deep: false, well_placed: HashSet::new() };
    validator.visit_block(body);
    !validator.is_too_deep
}

struct Validator<'a> {
    name: &'a Ident,
    errors: &'a mut Errors,
    depth: usize,
    is_too_deep: bool,
    well_placed: HashSet<*const Attribute>,
}

impl Validator<'_> {
    fn check_steering(&mut self, attributes: &[Attribute], is_loop: bool) {
        self.well_placed.extend(attributes.iter().map(std::ptr::from_ref));
        if let Err(mistake) = steering::read(attributes, is_loop) {
            self.errors.push(mistake);
        }
    }

    /// Each derivative has its own copy of the body, and so would have its own variable.
    fn refuse_statics(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let is_lifetime = index > 0 && is_punct(&tokens[index - 1], '\'');
            match token {
                TokenTree::Group(group) => self.refuse_statics(group.stream()),
                TokenTree::Ident(word) if word == "static" && !is_lifetime && !is_table(&tokens[index..]) => {
                    let message =
                        "a `static` in the body would be duplicated along with it; move it out of the function";
                    self.errors.at(tokens.get(index + 1).map_or(word.span(), TokenTree::span), message);
                }
                _ => {}
            }
        }
    }
}

/// Whether the tokens start with a `static` of numbers that cannot change, whose copies are all alike.
fn is_table(tokens: &[TokenTree]) -> bool {
    let end = tokens.iter().position(|token| is_punct(token, ';'));
    let item = end.and_then(|end| syn::parse2::<syn::ItemStatic>(tokens[..=end].iter().cloned().collect()).ok());
    item.is_some_and(|item| {
        matches!(item.mutability, syn::StaticMutability::None) && Types::new(&[], None).read(&item.ty).is_fully_known()
    })
}

impl Visit<'_> for Validator<'_> {
    fn visit_item(&mut self, item: &Item) {
        self.refuse_statics(item.to_token_stream());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.refuse_statics(call.tokens.clone());
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if self.depth < MAX_NESTING {
            self.depth += 1;
            match expr {
                Expr::Loop(syn::ExprLoop { attrs, .. })
                | Expr::While(syn::ExprWhile { attrs, .. })
                | Expr::ForLoop(syn::ExprForLoop { attrs, .. }) => self.check_steering(attrs, true),
                _ => {}
            }
            visit::visit_expr(self, expr);
            self.depth -= 1;
        } else if !std::mem::replace(&mut self.is_too_deep, true) {
            let message = format!("expressions nest more than {MAX_NESTING} deep here; name some parts with `let`");
            self.errors.at(self.name.span(), message);
        }
    }

    fn visit_local(&mut self, local: &syn::Local) {
        self.check_steering(&local.attrs, false);
        visit::visit_local(self, local);
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        if steering::is_steering(attribute) && !self.well_placed.contains(&std::ptr::from_ref(attribute)) {
            self.errors.push(syn::Error::new_spanned(attribute, "this goes on a `let` or a loop; move it to one"));
        }
        if attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr") {
            let message = "`#[cfg]` is not supported in this position; put it on the whole statement";
            self.errors.at(attribute.path().span(), message);
        }
    }
}

pub fn each_ident(tokens: TokenStream, visit: &mut dyn FnMut(&Ident)) {
    idents(&tokens).iter().for_each(visit);
}
