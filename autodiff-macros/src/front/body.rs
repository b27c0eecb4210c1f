//! Checks on a whole body, made before it is lowered.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, Ident, Item, Stmt, UseTree};

use super::steering;
use crate::errors::Errors;
use crate::visit::{self, Visit};

/// Each level costs the passes a few kilobytes of rustc's stack.
pub const MAX_NESTING: usize = 200;

/// Returns every item declared in the body, at any depth. Both sweeps must see them, so they move to the top.
pub fn survey(name: &Ident, body: &Block, errors: &mut Errors) -> Option<TokenStream> {
    let (items, seen, well_placed) = Default::default();
    let mut surveyor = Surveyor { name, body, errors, items, depth: 0, is_too_deep: false, seen, well_placed };
    surveyor.visit_block(body);
    (!surveyor.is_too_deep).then_some(surveyor.items)
}

struct Surveyor<'a> {
    name: &'a Ident,
    body: &'a Block,
    errors: &'a mut Errors,
    items: TokenStream,
    depth: usize,
    is_too_deep: bool,
    seen: HashSet<String>,
    well_placed: HashSet<*const Attribute>,
}

impl Surveyor<'_> {
    fn check_steering(&mut self, attributes: &[Attribute], is_loop: bool) {
        self.well_placed.extend(attributes.iter().map(std::ptr::from_ref));
        if let Err(mistake) = steering::read(attributes, is_loop) {
            self.errors.push(mistake);
        }
    }

    fn hoist(&mut self, item: &Item, block: &Block) {
        if let Item::Static(item) = item {
            let message = "a `static` in the body would be duplicated along with it; move it out of the function";
            return self.errors.at(item.ident.span(), message);
        }
        if !self.seen.insert(item.to_token_stream().to_string()) {
            return;
        }
        if !std::ptr::eq(block, self.body) {
            // Moving the item up must not change what a name means elsewhere.
            let declaration = item.to_token_stream().to_string();
            let mut rivals = Rivals { declaration, names: declared_names(item), found: None };
            rivals.visit_block(self.body);
            if let Some(span) = rivals.found {
                self.errors.at(span, "an inner block declares an item with this name; rename one of the two");
            }
        }
        item.to_tokens(&mut self.items);
    }
}

impl Visit<'_> for Surveyor<'_> {
    fn visit_block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            match stmt {
                // A macro can name the variables around it, so it stays where it is.
                Stmt::Item(Item::Macro(_)) => {}
                Stmt::Item(item) => self.hoist(item, block),
                other => self.visit_stmt(other),
            }
        }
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

fn declared_names(item: &Item) -> Vec<Ident> {
    fn imported(tree: &UseTree) -> Vec<Ident> {
        match tree {
            UseTree::Path(path) => imported(&path.tree),
            UseTree::Name(name) => vec![name.ident.clone()],
            UseTree::Rename(rename) => vec![rename.rename.clone()],
            UseTree::Group(group) => group.items.iter().flat_map(imported).collect(),
            UseTree::Glob(_) => Vec::new(),
        }
    }
    match item {
        Item::Const(item) => vec![item.ident.clone()],
        Item::Fn(item) => vec![item.sig.ident.clone()],
        Item::Struct(item) => vec![item.ident.clone()],
        Item::Enum(item) => vec![item.ident.clone()],
        Item::Type(item) => vec![item.ident.clone()],
        Item::Mod(item) => vec![item.ident.clone()],
        Item::Use(item) => imported(&item.tree),
        _ => Vec::new(),
    }
}

/// Finds a use of one of `names` outside the blocks that hold `declaration`.
struct Rivals {
    declaration: String,
    names: Vec<Ident>,
    found: Option<Span>,
}

impl Visit<'_> for Rivals {
    fn visit_block(&mut self, block: &Block) {
        let declares =
            |stmt: &Stmt| matches!(stmt, Stmt::Item(item) if item.to_token_stream().to_string() == self.declaration);
        if !block.stmts.iter().any(declares) {
            visit::visit_block(self, block);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let first = path.segments.first().filter(|segment| self.names.contains(&segment.ident));
        self.found = self.found.or(first.map(|segment| segment.ident.span()));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        each_ident(call.tokens.clone(), &mut |ident| {
            self.found = self.found.or(self.names.contains(ident).then(|| ident.span()));
        });
    }
}

pub fn each_ident(tokens: TokenStream, visit: &mut dyn FnMut(&Ident)) {
    for token in tokens {
        match token {
            TokenTree::Ident(ident) => visit(&ident),
            TokenTree::Group(group) => each_ident(group.stream(), visit),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
}
