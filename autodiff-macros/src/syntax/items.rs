//! The items that a body declares.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{Block, Ident, Item, Stmt, UseTree};

use super::walk::idents;
use crate::visit::{self, Visit};

/// What a `use` brings into scope: names, and `None` for a glob.
fn imported(tree: &UseTree) -> Vec<Option<&Ident>> {
    match tree {
        UseTree::Path(path) => {
            let named = |name| if name == "self" { &path.ident } else { name };
            imported(&path.tree).into_iter().map(|name| name.map(named)).collect()
        }
        UseTree::Name(name) => vec![Some(&name.ident)],
        UseTree::Rename(rename) => vec![Some(&rename.rename)],
        UseTree::Group(group) => group.items.iter().flat_map(imported).collect(),
        UseTree::Glob(_) => vec![None],
    }
}

pub fn has_glob(item: &Item) -> bool {
    matches!(item, Item::Use(import) if imported(&import.tree).contains(&None))
}

pub fn declares(item: &Item, name: &Ident) -> bool {
    match item {
        Item::Const(item) => item.ident == *name,
        Item::Fn(item) => item.sig.ident == *name,
        Item::Struct(item) => item.ident == *name,
        Item::Enum(item) => item.ident == *name,
        Item::Type(item) => item.ident == *name,
        Item::Static(item) => item.ident == *name,
        Item::Trait(item) => item.ident == *name,
        Item::Mod(item) => item.ident == *name,
        Item::Use(item) => imported(&item.tree).contains(&Some(name)),
        _ => false,
    }
}

/// A name that would change its meaning if the item moved from an inner block to the top of `body`.
pub fn rival_of(item: &Item, body: &Block) -> Option<Span> {
    let mut rivals = Rivals { item, text: item.to_token_stream().to_string(), found: None };
    rivals.visit_block(body);
    rivals.found
}

/// Finds a use of the item's names outside the blocks that declare it.
struct Rivals<'a> {
    item: &'a Item,
    text: String,
    found: Option<Span>,
}

impl Visit<'_> for Rivals<'_> {
    fn visit_block(&mut self, block: &Block) {
        let is_copy = |stmt: &Stmt| matches!(stmt, Stmt::Item(item) if item.to_token_stream().to_string() == self.text);
        if !block.stmts.iter().any(is_copy) {
            visit::visit_block(self, block);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let first = path.segments.first().filter(|segment| declares(self.item, &segment.ident));
        self.found = self.found.or(first.map(|segment| segment.ident.span()));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.found = self.found.or(idents(&call.tokens).iter().find(|name| declares(self.item, name)).map(Ident::span));
    }
}
