//! `#[checkpoint(..)]` and `#[max_iters(..)]` inside a body.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Expr};

use super::walk::{idents, is_punct, regroup};
use crate::ir::{Checkpoint, Code, Steering};

const NAMES: [&str; 2] = ["checkpoint", "max_iters"];

pub fn is_steering(attribute: &Attribute) -> bool {
    NAMES.iter().any(|name| attribute.path().is_ident(name))
}

/// `is_loop` is false for a `let`.
pub fn read(attributes: &[Attribute], is_loop: bool) -> syn::Result<Steering> {
    let mut steering = Steering::default();
    for attribute in attributes.iter().filter(|attribute| is_steering(attribute)) {
        let mistake = |message: &str| syn::Error::new_spanned(attribute, message);
        let is_chosen = steering.checkpoint != Checkpoint::Auto || steering.snapshots.is_some();
        if attribute.path().is_ident("max_iters") {
            let count: Expr =
                attribute.parse_args().map_err(|_| mistake("give a constant count: `#[max_iters(100)]`"))?;
            steering.max_iters = Some(Code::new(count));
        } else if is_chosen {
            return Err(mistake("a statement takes one `#[checkpoint(..)]`; remove one"));
        } else {
            match attribute.parse_args() {
                Ok(syn::Meta::Path(name)) if name.is_ident("store") => steering.checkpoint = Checkpoint::Store,
                Ok(syn::Meta::Path(name)) if name.is_ident("recompute") => steering.checkpoint = Checkpoint::Recompute,
                Ok(syn::Meta::NameValue(pair)) if pair.path.is_ident("snapshots") => {
                    if pair.value.to_token_stream().to_string() == "0" {
                        return Err(mistake("the loop's first state needs a snapshot; write `snapshots = 1` or more"));
                    }
                    steering.snapshots = Some(Code::new(&pair.value));
                }
                _ => return Err(mistake("write `#[checkpoint(store)]`, `(recompute)` or `(snapshots = N)`")),
            }
        }
        if !is_loop && (steering.snapshots.is_some() || steering.max_iters.is_some()) {
            return Err(mistake("this goes on a `for`, a `while` or a `loop`; move it to the loop"));
        }
    }
    Ok(steering)
}

/// rustc does not know the attributes. Those in an item that has yet to be expanded stay, for its own expansion.
pub fn strip(tokens: TokenStream) -> TokenStream {
    let (mut kept, mut is_unexpanded) = (Vec::new(), false);
    for token in tokens {
        let TokenTree::Group(group) = &token else {
            kept.push(token);
            continue;
        };
        let follows_pound = kept.last().is_some_and(|last| is_punct(last, '#'));
        let name = if follows_pound { attribute_name(group) } else { String::new() };
        is_unexpanded |= name == "differentiable";
        if NAMES.contains(&name.as_str()) {
            kept.pop();
        } else if group.delimiter() == Delimiter::Brace && std::mem::take(&mut is_unexpanded) {
            kept.push(token);
        } else {
            kept.push(regroup(group, group.delimiter(), strip(group.stream())));
        }
    }
    kept.into_iter().collect()
}

/// Whether [`strip`] has anything to do.
pub fn is_in(tokens: TokenStream) -> bool {
    idents(&tokens).iter().any(|ident| NAMES.iter().any(|name| ident == name))
}

fn attribute_name(brackets: &Group) -> String {
    let path = brackets.stream().into_iter().take_while(|token| !matches!(token, TokenTree::Group(_)));
    path.last().map(|name| name.to_string()).unwrap_or_default()
}
