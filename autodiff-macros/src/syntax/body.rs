//! Checks on a whole body, made before it is lowered.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, Ident, Item, Stmt, UseTree};

use super::steering;
use super::types::Types;
use crate::errors::Errors;
use crate::visit::{self, Visit};

/// Each level costs the passes a few kilobytes of rustc's stack.
pub const MAX_NESTING: usize = 200;

/// Whether the body can be lowered at all.
pub fn survey(name: &Ident, body: &Block, errors: &mut Errors) -> bool {
    let mut surveyor = Surveyor { name, errors, depth: 0, is_too_deep: false, well_placed: HashSet::new() };
    surveyor.visit_block(body);
    !surveyor.is_too_deep
}

/// A name that would change its meaning if the item moved from an inner block to the top of `body`.
pub fn rival_of(item: &Item, body: &Block) -> Option<Span> {
    let mut rivals =
        Rivals { declaration: item.to_token_stream().to_string(), names: declared_names(item), found: None };
    rivals.visit_block(body);
    rivals.found
}

struct Surveyor<'a> {
    name: &'a Ident,
    errors: &'a mut Errors,
    depth: usize,
    is_too_deep: bool,
    well_placed: HashSet<*const Attribute>,
}

impl Surveyor<'_> {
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
            let is_lifetime =
                index > 0 && matches!(&tokens[index - 1], TokenTree::Punct(quote) if quote.as_char() == '\'');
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
    let end = tokens.iter().position(|token| matches!(token, TokenTree::Punct(end) if end.as_char() == ';'));
    let item = end.and_then(|end| syn::parse2::<syn::ItemStatic>(tokens[..=end].iter().cloned().collect()).ok());
    item.is_some_and(|item| {
        matches!(item.mutability, syn::StaticMutability::None) && Types::new(&[], None).read(&item.ty).is_fully_known()
    })
}

impl Visit<'_> for Surveyor<'_> {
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

pub fn has_glob(item: &Item) -> bool {
    fn has(tree: &UseTree) -> bool {
        match tree {
            UseTree::Path(path) => has(&path.tree),
            UseTree::Group(group) => group.items.iter().any(has),
            other => matches!(other, UseTree::Glob(_)),
        }
    }
    matches!(item, Item::Use(import) if has(&import.tree))
}

pub fn declared_names(item: &Item) -> Vec<Ident> {
    fn imported(tree: &UseTree) -> Vec<Ident> {
        match tree {
            UseTree::Path(path) => {
                let named = |name: Ident| if name == "self" { path.ident.clone() } else { name };
                imported(&path.tree).into_iter().map(named).collect()
            }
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
        Item::Static(item) => vec![item.ident.clone()],
        Item::Trait(item) => vec![item.ident.clone()],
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
