//! Finds the definition of a macro in the crate's source, outside the marked item.
//!
//! The source shows that the crate has no rival definition, and that this one is [in scope](super::reach) or exported.
//! rustc then confirms that the call is of one of the crate's.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;

use super::reach::is_in_scope;
use crate::ir::for_import;
use crate::syntax::lexing::lex;
use crate::syntax::source::{file_of, files_of_crate, imports};
use crate::syntax::walk::{idents, is_punct, leaves, regroup};

/// A plain call can hold these, and a body cannot.
const UNEXPANDED: &[&str] = &["static", "thread_local", "unsafe", "async", "impl", "extern", "cfg", "cfg_attr"];

pub struct Found {
    /// Every token is at the call.
    pub rules: TokenStream,
    /// An item that compiles only if the call is of this definition.
    pub confirmation: TokenStream,
}

struct Definition {
    /// `None` where a macro writes it, under a name that it is given.
    name: Option<Ident>,
    rules: Group,
    is_exported: bool,
    /// It is at the top of its file, with no `cfg`.
    is_certain: bool,
}

pub fn find(name: &Ident) -> Option<Found> {
    let (path, text) = file_of(name.span())?;
    let definition = earlier_in_file(name, &text).or_else(|| {
        let texts = files_of_crate(&path).into_iter().filter_map(|file| std::fs::read_to_string(file).ok());
        let texts = Vec::from_iter(texts);
        let mut all = Vec::from_iter(texts.iter().flat_map(|text| candidates(name, text)));
        all.retain(|definition| definition.name.is_some() || texts.iter().any(|text| may_pass_on(name, text)));
        all.pop().filter(|only| all.is_empty() && only.name.is_some())
    })?;
    let is_imported = imports(name).iter().any(|path| path.len() > 1 && *name == path[path.len() - 1]);
    let is_the_calls = if is_imported { definition.is_exported } else { is_in_scope(name, &path, &text) };
    if !is_the_calls || idents(&definition.rules).iter().any(|word| UNEXPANDED.iter().any(|it| word == it)) {
        return None;
    }
    let own = for_import(name);
    let check = match is_imported {
        // A name from a glob is ambiguous if an outer scope has another macro by it.
        true => quote!(mod exported { pub(crate) use crate::#own; } use exported::*; use #own as _;),
        // Such a module sees no macro but a `macro_rules!` that comes before it in its own crate.
        false => quote!(#[no_implicit_prelude] mod defined_in_this_crate { use #own as _; }),
    };
    let confirmation = quote!(#[allow(unused_imports)] #[deny(macro_expanded_macro_exports_accessed_by_absolute_paths)] const _: () = { #check };);
    Some(Found { rules: respanned(definition.rules.stream(), name.span()), confirmation })
}

/// The file's only definition, if that hides those of the other files where the call is.
fn earlier_in_file(name: &Ident, text: &str) -> Option<Definition> {
    let (mut all, head) = (candidates(name, text), format!("macro_rules! {name} "));
    let is_earlier = || text.lines().take(name.span().start().line).any(|line| line.starts_with(&head));
    all.pop().filter(|only| all.is_empty() && only.is_certain && !text.contains("macro_use") && is_earlier())
}

/// Whether a file has the name anywhere but in a call or a definition, so that a macro could define it again.
fn may_pass_on(name: &Ident, text: &str) -> bool {
    let tokens = if text.contains(&name.to_string()) { leaves(&lex(text)) } else { Vec::new() };
    let is_name = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == name);
    let is_given =
        |four: &[TokenTree]| is_name(&four[2]) && four[0].to_string() != "macro_rules" && !is_punct(&four[3], '!');
    tokens.windows(4).any(is_given) || tokens.last().is_some_and(is_name)
}

/// The definitions in a file that may have this name.
fn candidates(name: &Ident, text: &str) -> Vec<Definition> {
    let mut found = Vec::new();
    if text.contains("macro_rules") && (text.contains(&name.to_string()) || text.contains("macro_rules! $")) {
        read(lex(text).unwrap_or_default(), true, &mut found);
    }
    found.retain(|definition| definition.name.as_ref().is_none_or(|own| own == name));
    found
}

fn read(code: TokenStream, is_top: bool, found: &mut Vec<Definition>) {
    let tokens = Vec::from_iter(code);
    for (at, token) in tokens.iter().enumerate() {
        let (name, rules) = match (token, &tokens[at + 1..]) {
            (TokenTree::Group(group), _) => {
                read(group.stream(), false, found);
                continue;
            }
            (TokenTree::Ident(word), _) if word != "macro_rules" => continue,
            (TokenTree::Ident(_), [_, TokenTree::Ident(name), TokenTree::Group(rules), ..]) => (Some(name), rules),
            (TokenTree::Ident(_), [_, _, _, TokenTree::Group(rules), ..]) => (None, rules),
            _ => continue,
        };
        let is_attribute = |token: &&TokenTree| {
            is_punct(token, '#') || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket)
        };
        let attributes = idents(&TokenStream::from_iter(tokens[..at].iter().rev().take_while(is_attribute).cloned()));
        let has = |prefix: &str| attributes.iter().any(|word| word.to_string().starts_with(prefix));
        let (is_exported, is_certain) = (has("macro_export"), is_top && !has("cfg"));
        found.push(Definition { name: name.cloned(), rules: rules.clone(), is_exported, is_certain });
    }
}

fn respanned(code: TokenStream, span: Span) -> TokenStream {
    let each = |token: TokenTree| {
        let mut token = match &token {
            TokenTree::Group(group) => regroup(group, group.delimiter(), respanned(group.stream(), span)),
            _ => token,
        };
        token.set_span(span);
        token
    };
    code.into_iter().map(each).collect()
}
