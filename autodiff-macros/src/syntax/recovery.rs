//! Items whose bodies are being edited. Their derivatives are still declared, so that callers and editors can see them.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::{Block, Expr, Item, Stmt};

use super::walk::{is_punct, regroup};
use crate::visit::{self, VisitMut};

/// The item, in which each body that does not parse is one verbatim statement.
pub fn parse_around_bodies(item: TokenStream) -> Option<Item> {
    let mut broken = Vec::new();
    let mut item = syn::parse2(blanked(item, &mut broken)).ok()?;
    Restorer(broken.into_iter()).visit_item_mut(&mut item);
    Some(item)
}

pub fn is_broken(body: &Block) -> bool {
    matches!(body.stmts[..], [Stmt::Expr(Expr::Verbatim(_), None)])
}

fn blanked(code: TokenStream, broken: &mut Vec<TokenStream>) -> TokenStream {
    let mut is_in_signature = false;
    let each = |token: TokenTree| match &token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let inside = match std::mem::take(&mut is_in_signature) {
                false => blanked(group.stream(), broken),
                true if syn::parse2::<Block>(quote!(#group)).is_ok() => return token,
                true => {
                    broken.push(group.stream());
                    quote!(__broken_body)
                }
            };
            regroup(group, Delimiter::Brace, inside)
        }
        other => {
            is_in_signature &= !is_punct(other, ';');
            is_in_signature |= matches!(other, TokenTree::Ident(word) if word == "fn");
            token
        }
    };
    code.into_iter().map(each).collect()
}

struct Restorer(std::vec::IntoIter<TokenStream>);

impl VisitMut for Restorer {
    fn visit_block_mut(&mut self, block: &mut Block) {
        match &mut block.stmts[..] {
            [Stmt::Expr(only, None)] if matches!(&*only, Expr::Path(name) if name.path.is_ident("__broken_body")) => {
                *only = Expr::Verbatim(self.0.next().unwrap_or_default());
            }
            _ => visit::visit_block_mut(self, block),
        }
    }
}
