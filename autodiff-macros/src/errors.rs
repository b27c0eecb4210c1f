//! Collects a function's errors so that one compile reports them all.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    /// A closure is lowered at each call, so one mistake can be found several times.
    pub fn push(&mut self, error: syn::Error) {
        let key = |error: &syn::Error| (error.span().start(), error.span().end(), error.to_string());
        if !self.0.iter().any(|known| key(known) == key(&error)) {
            self.0.push(error);
        }
    }

    pub fn extend(&mut self, other: Self) {
        other.0.into_iter().for_each(|error| self.push(error));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_tokens(self) -> TokenStream {
        // In edition 2015, the `::` that `syn` starts with leads to the user's crate.
        self.0.into_iter().flatten().flat_map(|error| error.into_compile_error().into_iter().skip(2)).collect()
    }
}
