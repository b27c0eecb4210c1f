//! Hygiene for our own expansions.
//!
//! A procedural macro cannot make a fresh span, so each name that a definition puts into an expansion gets that
//! expansion's mark as a suffix. So does a string that names variables. The marks are erased once names are resolved.

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};

use crate::syntax::macros::format_captures;
use crate::syntax::walk::regroup;

const SEPARATOR: &str = "__expansion_mark_";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark(pub usize);

impl Mark {
    pub fn on(self, name: &Ident) -> Ident {
        respelled(name, &format!("{name}{SEPARATOR}{}", self.0))
    }

    pub fn on_token(self, token: &TokenTree) -> TokenTree {
        match token {
            // A keyword has to stay one.
            TokenTree::Ident(name) if name != "macro_rules" && syn::parse2::<Ident>(token.clone().into()).is_ok() => {
                self.on(name).into()
            }
            TokenTree::Literal(text) if !format_captures(token.clone().into()).is_empty() => {
                rewritten(text, &format!("{text}{SEPARATOR}{}", self.0))
            }
            other => other.clone(),
        }
    }
}

/// A token's text without its marks, and those, the latest last.
pub fn split(token: &dyn ToString) -> (String, Vec<Mark>) {
    let text = token.to_string();
    let mut pieces = text.split(SEPARATOR);
    (pieces.next().unwrap_or_default().to_owned(), pieces.filter_map(|mark| mark.parse().ok().map(Mark)).collect())
}

pub fn unmarked(name: &Ident) -> Ident {
    let (text, marks) = split(name);
    if marks.is_empty() { name.clone() } else { respelled(name, &text) }
}

pub fn erased(tokens: TokenStream) -> TokenStream {
    let erase = |token| match token {
        TokenTree::Group(group) => regroup(&group, group.delimiter(), erased(group.stream())),
        TokenTree::Ident(name) => unmarked(&name).into(),
        TokenTree::Literal(text) if !split(&text).1.is_empty() => rewritten(&text, &split(&text).0),
        other => other,
    };
    tokens.into_iter().map(erase).collect()
}

pub fn respelled(name: &Ident, text: &str) -> Ident {
    text.strip_prefix("r#").map_or_else(|| Ident::new(text, name.span()), |raw| Ident::new_raw(raw, name.span()))
}

fn rewritten(old: &Literal, text: &str) -> TokenTree {
    let mut new = text.parse().unwrap_or_else(|_| old.clone());
    new.set_span(old.span());
    new.into()
}
