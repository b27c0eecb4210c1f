//! The `impl` around a function that has the attribute to itself.
//!
//! An attribute is handed only its own item, and a method's derivatives need its type and that type's generics. So they are
//! read from the source file, at the place that rustc gives for the function's name.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::{ImplItem, ItemImpl};

use super::walk::is_punct;

const MARKER: &str = "__the_marked_function";

/// The `impl` with only its associated types. `None` for a free function, and for a method that a macro has written.
pub fn enclosing_impl(name: &Ident, is_method: bool) -> Option<ItemImpl> {
    let span = proc_macro::is_available().then(|| name.span().unwrap())?;
    let text = std::fs::read_to_string(span.local_file()?).ok()?;
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (above, [line, below @ ..]) = lines.split_at_checked(span.line().checked_sub(1)?)? else { return None };
    if !is_method && !is_indented_under_impl(above, line) {
        return None;
    }
    let (before, from_name) = line.split_at(line.char_indices().nth(span.column().checked_sub(1)?)?.0);
    let after = from_name.strip_prefix(&name.to_string())?;
    let marked = [&above.concat(), before, MARKER, after, &below.concat()].concat();
    let mut block: ItemImpl = syn::parse2(impl_around_marker(marked.parse().ok()?)?).ok()?;
    block.items.retain(|item| matches!(item, ImplItem::Type(_)));
    Some(block)
}

/// Spares free functions the lexing of their file. A method that it misses is refused by rustc.
fn is_indented_under_impl(above: &[&str], line: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_outer = |outer: &&&str| indent(outer) < indent(line) && outer.trim_start().starts_with(char::is_alphabetic);
    above.iter().rev().find(is_outer).is_some_and(|outer| outer.contains("impl") || outer.contains("where"))
}

fn impl_around_marker(code: TokenStream) -> Option<TokenStream> {
    let tokens = Vec::from_iter(code);
    let is_word = |token: &TokenTree, word: &str| matches!(token, TokenTree::Ident(ident) if ident == word);
    tokens.iter().enumerate().find_map(|(end, token)| {
        let TokenTree::Group(group) = token else { return None };
        if !group.stream().into_iter().any(|token| is_word(&token, MARKER)) {
            return impl_around_marker(group.stream());
        }
        // The item starts after the one before it, which tells it from a function that returns `impl Trait`.
        let ends_item = |token: &TokenTree| {
            is_punct(token, ';') || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
        };
        let start = tokens[..end].iter().rposition(ends_item).map_or(0, |last| last + 1);
        let keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(_)) && !is_word(token, "unsafe");
        let first = start + tokens[start..end].iter().position(keyword)?;
        is_word(&tokens[first], "impl").then(|| tokens[first..=end].iter().cloned().collect())
    })
}
