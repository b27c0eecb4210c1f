//! Expands the `macro_rules!` whose definitions can be seen: those in the body, in a marked `mod` around it, and
//! [elsewhere] in the crate.
//!
//! Only the derivatives get the expanded body. A call that cannot be expanded for certain as rustc would expand it
//! stays a call, and is then like that of any other macro.

mod elsewhere;
mod marks;
mod reach;
mod renaming;
mod rules;
mod tokens;

use std::rc::Rc;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Block, Expr, Ident, Item, ItemMacro, Pat, Stmt, Token, Type};

use self::marks::{Mark, unmarked};
use self::rules::{Fragments, Rules};
use super::fragments::ungroup;
use super::macros::{MacroKind, visit_arguments};
use super::walk::{idents, is_punct, leaves};
use crate::errors::Errors;
use crate::visit::{self, VisitMut};

/// rustc's own limit, unless a crate raises it.
const MAX_DEPTH: usize = 128;

/// The body with those macros expanded, if it has any. `outer` are the definitions before the function.
pub fn expanded(params: &[&Pat], body: &Block, outer: &[ItemMacro], errors: &mut Errors) -> Option<Block> {
    let is_wanted = |name: &Ident| name == "macro_rules" || outer.iter().any(|it| it.ident.as_ref() == Some(name));
    let has_own = idents(body).iter().any(is_wanted);
    if !has_own && !leaves(body).windows(2).any(may_call_unknown) {
        return None;
    }
    let (mut body, mut expander) = (body.clone(), Expander::default());
    outer.iter().for_each(|definition| expander.define(definition, None));
    expander.visit_block_mut(&mut body);
    if !has_own && expander.confirmations.is_empty() {
        return None;
    }
    let confirmations = expander.confirmations.iter().map(|(_, item)| Stmt::Item(Item::Verbatim(item.clone())));
    body.stmts.splice(..0, confirmations);
    ungroup(&mut body);
    renaming::separate(params, &mut body, &expander.origins, errors);
    Definitions { are_kept: expander.has_unknown_calls }.visit_block_mut(&mut body);
    syn::parse2(marks::erased(body.into_token_stream())).ok()
}

fn may_call_unknown(pair: &[TokenTree]) -> bool {
    matches!(pair, [TokenTree::Ident(_), mark] if is_punct(mark, '!'))
}

/// Updates the definitions that are in scope in a `mod`, after one of its items.
pub fn note_item(item: &Item, definitions: &mut Vec<ItemMacro>) {
    match item {
        Item::Macro(definition) if definition.ident.is_some() => definitions.push(definition.clone()),
        // It may define any of them again.
        Item::Mod(module) if idents(module).iter().any(|word| word == "macro_use") => definitions.clear(),
        _ => {}
    }
}

/// Which of the body's definitions it is. Its name carries this, as a mark.
type DefinitionId = Mark;

#[derive(Clone)]
struct Definition {
    name: Ident,
    /// `None` outside the body.
    id: Option<DefinitionId>,
    /// `None` if they cannot be read, or depend on a `cfg`.
    rules: Option<Rc<Rules>>,
}

#[derive(Default)]
struct Expander {
    in_scope: Vec<Definition>,
    definitions: usize,
    /// For each expansion's mark, the definition that it came from.
    origins: Vec<Option<DefinitionId>>,
    fragments: Fragments,
    depth: usize,
    /// Whether a call is left that might lead to one of the body's macros.
    has_unknown_calls: bool,
    /// For each macro that is defined elsewhere, the item by which rustc confirms that.
    confirmations: Vec<(Ident, TokenStream)>,
}

impl Expander {
    fn define(&mut self, definition: &ItemMacro, id: Option<DefinitionId>) {
        let is_conditional = idents(definition).iter().any(|word| word == "cfg" || word == "cfg_attr");
        let rules = Rules::read(definition.mac.tokens.clone()).filter(|_| !is_conditional).map(Rc::new);
        self.in_scope.extend(definition.ident.as_ref().map(|name| Definition { name: unmarked(name), id, rules }));
    }

    fn defined_elsewhere(&mut self, call: &syn::Macro) -> Option<Definition> {
        let name = call.path.get_ident().filter(|_| MacroKind::of(call) == MacroKind::Unknown)?;
        let found = elsewhere::find(name)?;
        if self.confirmations.iter().all(|(known, _)| known != name) {
            self.confirmations.push((name.clone(), found.confirmation));
        }
        Some(Definition { name: name.clone(), id: None, rules: Rules::read(found.rules).map(Rc::new) })
    }

    /// The call's expansion, with the calls in that expanded by `visit`.
    fn expand<T>(
        &mut self,
        call: &mut syn::Macro,
        parse: fn(ParseStream<'_>) -> syn::Result<T>,
        visit: fn(&mut Self, &mut T),
    ) -> Option<T> {
        call.path.segments.iter_mut().for_each(|segment| segment.ident = unmarked(&segment.ident));
        let definition = self.in_scope.iter().rfind(|definition| call.path.is_ident(&definition.name)).cloned();
        let definition = definition.or_else(|| self.defined_elsewhere(call));
        let (is_local, mark) = (definition.is_some(), Mark(self.origins.len()));
        let expansion = definition.filter(|_| self.depth < MAX_DEPTH).and_then(|Definition { id, rules, .. }| {
            self.origins.push(id);
            parse.parse2(rules.as_ref()?.expand(call.tokens.clone(), mark, &mut self.fragments)?).ok()
        });
        let Some(mut expansion) = expansion else {
            let is_standard = !is_local && visit_arguments(call, &mut |argument| self.visit_expr_mut(argument));
            self.has_unknown_calls |= !is_standard;
            return None;
        };
        self.depth += 1;
        visit(self, &mut expansion);
        self.depth -= 1;
        Some(expansion)
    }

    fn statements(&mut self, stmts: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(stmts) {
            let (call, semicolon) = match &mut stmt {
                Stmt::Macro(call) => (&mut call.mac, call.semi_token),
                Stmt::Expr(Expr::Macro(call), semicolon) => (&mut call.mac, *semicolon),
                other => {
                    self.visit_stmt_mut(other);
                    stmts.push(stmt);
                    continue;
                }
            };
            let Some(mut expansion) = self.expand(call, Block::parse_within, Self::statements) else {
                stmts.push(stmt);
                continue;
            };
            match expansion.last_mut() {
                Some(Stmt::Expr(_, last)) => *last = last.or(semicolon),
                Some(Stmt::Macro(last)) => last.semi_token = last.semi_token.or(semicolon),
                _ => {}
            }
            stmts.append(&mut expansion);
        }
    }
}

impl VisitMut for Expander {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = self.in_scope.len();
        self.statements(&mut block.stmts);
        self.in_scope.truncate(outer);
        // What a call in braces left in the middle of the block.
        let others = block.stmts.len().saturating_sub(1);
        for stmt in &mut block.stmts[..others] {
            if let Stmt::Expr(_, semicolon) = stmt {
                semicolon.get_or_insert_default();
            }
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Macro(definition) if definition.ident.is_some() => {
                let id = Mark(self.definitions);
                self.definitions += 1;
                self.define(definition, Some(id));
                definition.ident = definition.ident.as_ref().map(|name| id.on(&unmarked(name)));
            }
            Item::Fn(_) | Item::Const(_) => visit::visit_item_mut(self, item),
            other => self.has_unknown_calls |= other.to_token_stream().to_string().contains('!'),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Expr::Macro(call) = expr else { return visit::visit_expr_mut(self, expr) };
        // rustc ignores a semicolon here.
        let parse = |input: ParseStream<'_>| Ok((input.parse()?, input.parse::<Option<Token![;]>>()?).0);
        if let Some(expansion) = self.expand(&mut call.mac, parse, Self::visit_expr_mut) {
            *expr = Expr::Group(syn::ExprGroup {
                attrs: Vec::new(),
                group_token: Default::default(),
                expr: expansion.into(),
            });
        }
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        let Pat::Macro(call) = pattern else { return visit::visit_pat_mut(self, pattern) };
        if let Some(expansion) = self.expand(&mut call.mac, Pat::parse_multi_with_leading_vert, Self::visit_pat_mut) {
            *pattern = if let Pat::Or(_) = expansion { syn::parse_quote!((#expansion)) } else { expansion };
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        let Type::Macro(call) = ty else { return visit::visit_type_mut(self, ty) };
        if let Some(expansion) = self.expand(&mut call.mac, |input| input.parse(), Self::visit_type_mut) {
            *ty = expansion;
        }
    }
}

/// Removes the definitions, unless they are kept for the calls that are left.
struct Definitions {
    are_kept: bool,
}

impl VisitMut for Definitions {
    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain(|stmt| self.are_kept || !matches!(stmt, Stmt::Item(Item::Macro(it)) if it.ident.is_some()));
        visit::visit_block_mut(self, block);
    }
}
