//! `#[cfg]` and `#[cfg_attr]` inside a body, and `cfg_attr` around an inner item's own options, which reach the macro
//! unevaluated.
//!
//! The item is written out twice, once for each value of the first predicate and with the attribute on it again.
//! rustc keeps one of the two and expands it, which settles the next predicate.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Expr, Item, Token};

use super::walk::{idents, is_punct};
use crate::lean::Each;
use crate::visit::{self, Visit, VisitMut};

/// `None` if no body in the item has a predicate. `attribute` is the one being expanded.
pub fn split(item: &TokenStream, attribute: &TokenStream) -> Option<TokenStream> {
    let may_have_one = idents(item).iter().any(|name| name == "cfg" || name == "cfg_attr");
    let item: &Item = &may_have_one.then(|| syn::parse2(item.clone()).ok())??;
    let mut finder = Finder { is_in_body: false, predicate: None };
    finder.visit_item(item);
    let predicate = finder.predicate?;
    let [on, off] = [true, false].each(|holds| {
        let mut item = item.clone();
        Settler { predicate: predicate.to_string(), holds }.visit_item_mut(&mut item);
        item.into_token_stream()
    });
    // Validation refuses an attribute in a place that is not handled here.
    let is_settled = off.to_string() != item.to_token_stream().to_string();
    is_settled.then(|| quote!(#[cfg(#predicate)] #attribute #on #[cfg(not(#predicate))] #attribute #off))
}

/// The predicate, and for `cfg_attr` the attributes that follow it.
fn parts(attribute: &Attribute) -> Option<(TokenStream, Vec<TokenStream>)> {
    let is_conditional = attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr");
    let tokens = Vec::from_iter(attribute.meta.require_list().ok().filter(|_| is_conditional)?.tokens.clone());
    let pieces = tokens.split(|token| is_punct(token, ','));
    let mut pieces = pieces.filter(|piece| !piece.is_empty()).map(|piece| piece.iter().cloned().collect());
    Some((pieces.next()?, pieces.collect()))
}

struct Finder {
    is_in_body: bool,
    predicate: Option<TokenStream>,
}

impl Visit<'_> for Finder {
    fn visit_block(&mut self, block: &Block) {
        let outer = std::mem::replace(&mut self.is_in_body, true);
        visit::visit_block(self, block);
        self.is_in_body = outer;
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        let is_ours =
            || attribute.path().is_ident("cfg_attr") && idents(attribute).iter().any(|name| name == "differentiable");
        if self.predicate.is_none() && (self.is_in_body || is_ours()) {
            self.predicate = parts(attribute).map(|(predicate, _)| predicate);
        }
    }
}

struct Settler {
    predicate: String,
    holds: bool,
}

impl Settler {
    /// Read from the tokens, since `syn` puts the attributes of `a += b` on `a`.
    fn keeps(&self, node: &impl ToTokens) -> bool {
        let leading = |input: ParseStream<'_>| Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?));
        let removes = |attribute: &Attribute| attribute.path().is_ident("cfg") && self.followers(attribute).is_some();
        self.holds
            || !leading.parse2(node.to_token_stream()).is_ok_and(|(attributes, _)| attributes.iter().any(removes))
    }

    fn followers(&self, attribute: &Attribute) -> Option<Vec<TokenStream>> {
        parts(attribute).and_then(|(predicate, rest)| (predicate.to_string() == self.predicate).then_some(rest))
    }

    fn retain<T: ToTokens>(&self, list: &mut Punctuated<T, Token![,]>) {
        *list = std::mem::take(list).into_pairs().filter(|pair| self.keeps(pair.value())).collect();
    }
}

impl VisitMut for Settler {
    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain(|stmt| self.keeps(stmt));
        visit::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Match(cases) => cases.arms.retain(|arm| self.keeps(arm)),
            Expr::Struct(literal) => self.retain(&mut literal.fields),
            Expr::Array(syn::ExprArray { elems: list, .. })
            | Expr::Call(syn::ExprCall { args: list, .. })
            | Expr::MethodCall(syn::ExprMethodCall { args: list, .. }) => self.retain(list),
            _ => {}
        }
        visit::visit_expr_mut(self, expr);
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        for attribute in std::mem::take(attributes) {
            match self.followers(&attribute) {
                Some(followers) if self.holds => attributes.extend(followers.into_iter().flat_map(|follower| {
                    let brackets = Group::new(Delimiter::Bracket, follower);
                    Attribute::parse_outer.parse2(quote!(# #brackets)).unwrap_or_default()
                })),
                Some(_) if attribute.path().is_ident("cfg_attr") => {}
                _ => attributes.push(attribute),
            }
        }
    }
}
