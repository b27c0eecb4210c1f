//! The `impl` around a function that has the attribute to itself.
//!
//! An attribute is handed only its own item, and a method's derivatives need its type and that type's generics. So they are
//! read from the source file, at the place that rustc gives for the function's name.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::{ImplItem, ItemImpl};

use super::lexing::{MARKER, lex_marking};
use super::source::file_of;
use super::walk::is_punct;

/// The `impl` with only its associated types. `None` for a free function, and for a method that a macro has written.
pub fn enclosing_impl(name: &Ident) -> Option<ItemImpl> {
    let (_, text) = file_of(name.span()).filter(|(_, text)| text.contains("impl"))?;
    let mut block: ItemImpl =
        syn::parse2(impl_around_marker(lex_marking(&text, name.span(), &name.to_string())?)?).ok()?;
    block.items.retain(|item| matches!(item, ImplItem::Type(_)));
    Some(block)
}

fn impl_around_marker(code: TokenStream) -> Option<TokenStream> {
    let tokens = Vec::from_iter(code);
    let is_word = |token: &TokenTree, word: &str| matches!(token, TokenTree::Ident(ident) if ident == word);
    let (end, body) = tokens.iter().enumerate().find_map(|(at, token)| match token {
        TokenTree::Group(group) if group.to_string().contains(MARKER) => Some((at, group.stream())),
        _ => None,
    })?;
    if !body.clone().into_iter().any(|token| is_word(&token, MARKER)) {
        return impl_around_marker(body);
    }
    // The item starts after the one before it, which tells it from a function that returns `impl Trait`.
    let ends_item = |token: &TokenTree| {
        is_punct(token, ';') || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
    };
    let start = tokens[..end].iter().rposition(ends_item).map_or(0, |last| last + 1);
    let is_keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(_)) && !is_word(token, "unsafe");
    let first = start + tokens[start..end].iter().position(is_keyword)?;
    is_word(&tokens[first], "impl").then(|| tokens[first..=end].iter().cloned().collect())
}
