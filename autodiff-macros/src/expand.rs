//! Applies `#[differentiable]` to each kind of item.

use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Item;

use crate::compile::{Source, compile};
use crate::errors::Errors;
use crate::front::options::Options;
use crate::front::signature::Owner;

/// The item as it was, followed by its derivatives and any errors.
pub fn differentiable(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::default().with(options, &mut errors);
    let expanded = catch_unwind(AssertUnwindSafe(|| match syn::parse2(item.clone()) {
        Ok(parsed) => expand(parsed, &options, &mut errors),
        // rustc reports the syntax error itself.
        Err(_) => item.clone(),
    }));
    let expanded = expanded.unwrap_or_else(|_| {
        errors.at(Span::call_site(), "internal error in `#[differentiable]`; please report it with this function");
        item
    });
    let errors = errors.into_tokens();
    quote!(#expanded #errors)
}

fn expand(item: Item, options: &Options, errors: &mut Errors) -> TokenStream {
    match item {
        Item::Fn(function) if !options.skip => {
            let source = Source { visibility: &function.vis, signature: &function.sig, body: Some(&function.block) };
            let companion = compile(&source, &Owner::default(), options, errors);
            quote!(#function #companion)
        }
        other => {
            errors.at(Span::call_site(), "`#[differentiable]` goes on a function");
            other.into_token_stream()
        }
    }
}
