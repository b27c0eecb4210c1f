//! The method of an operator's `impl`, as the free function that is differentiated in its place.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{ImplItem, ImplItemFn, ItemImpl, Type, parse_quote};

const OPERATORS: &[&str] = &["Add", "Sub", "Mul", "Div", "Rem", "Neg"];

pub fn is_operator(name: &str) -> bool {
    OPERATORS.contains(&name.trim_end_matches("Assign"))
}

pub fn this(receiver: &Ident) -> Ident {
    Ident::new("this_", receiver.span())
}

pub fn as_free_function(block: &ItemImpl, method: &ImplItemFn) -> syn::ItemFn {
    let (mut signature, body) = (method.sig.clone(), &method.block);
    if let Some(receiver) = method.sig.receiver() {
        let (name, mutability) = (this(&Ident::new("self", receiver.self_token.span)), &receiver.mutability);
        signature.inputs[0] = match &receiver.kind {
            syn::ReceiverKind::Reference(_, _, mutable) => parse_quote!(#name: &#mutable Self),
            _ => parse_quote!(#mutability #name: Self),
        };
    }
    (signature.ident, signature.generics) = (format_ident!("differentiated_operator"), block.generics.clone());
    let function = quote!(#signature #body);
    syn::parse2(replace_self(function.clone(), block, true)).unwrap_or_else(|_| parse_quote!(#function))
}

/// Spells out `Self::Output`, and with `is_free` also `Self` and `self`.
pub fn replace_self(tokens: TokenStream, block: &ItemImpl, is_free: bool) -> TokenStream {
    let (tokens, mut replaced, mut index) = (tokens.into_iter().collect::<Vec<_>>(), TokenStream::new(), 0);
    while let Some(token) = tokens.get(index) {
        let after_colons =
            tokens.get(index + 3).filter(|_| matches!(&tokens[index + 1], TokenTree::Punct(p) if p.as_char() == ':'));
        let is_path = after_colons.is_some() && matches!(&tokens[index + 2], TokenTree::Punct(p) if p.as_char() == ':');
        let associated = block.items.iter().find_map(|item| match (item, after_colons) {
            (ImplItem::Type(alias), Some(TokenTree::Ident(name))) if is_path && alias.ident == *name => Some(&alias.ty),
            _ => None,
        });
        match token {
            TokenTree::Ident(name) if name == "Self" && associated.is_some() => {
                replaced.extend(replace_self(associated.map(as_path).unwrap_or_default(), block, is_free));
                index += 3;
            }
            TokenTree::Ident(name) if name == "Self" && is_free => replaced.extend(as_path(&block.self_ty)),
            TokenTree::Ident(name) if name == "self" && is_free && !is_path => this(name).to_tokens(&mut replaced),
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), replace_self(group.stream(), block, is_free));
                inner.set_span(group.span());
                inner.to_tokens(&mut replaced);
            }
            other => other.to_tokens(&mut replaced),
        }
        index += 1;
    }
    replaced
}

/// The type with a turbofish, which can stand in an expression too.
fn as_path(ty: &Type) -> TokenStream {
    let mut ty = ty.clone();
    if let Type::Path(path) = &mut ty {
        for segment in &mut path.path.segments {
            if let syn::PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                arguments.colon2_token.get_or_insert_default();
            }
        }
    }
    ty.into_token_stream()
}
