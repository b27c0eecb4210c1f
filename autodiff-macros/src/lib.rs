//! The compiler behind `autodiff-core`. Depend on that crate, which re-exports these macros.

#![forbid(unsafe_code)]

mod compile;
mod emit;
mod errors;
mod expand;
mod front;
mod ir;
mod lower;
mod passes;
mod reverse;
mod rules;
mod vectorize;

use proc_macro::TokenStream;

/// Generates the derivatives of a function.
#[proc_macro_attribute]
pub fn differentiable(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::differentiable(options.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn float_rules(_: TokenStream) -> TokenStream {
    emit::float_rules::float_rules().into()
}
