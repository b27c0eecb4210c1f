//! The compiler behind `autodiff-core`. Depend on that crate, which re-exports these macros.

#![forbid(unsafe_code)]

mod abi;
mod ad;
mod analysis;
mod api;
mod emit;
mod errors;
mod flatten;
mod ir;
mod lean;
mod lower;
mod opt;
#[cfg(test)]
#[path = "../tests/passes/mod.rs"]
mod passes;
mod pipeline;
mod simd;
mod syntax;
mod visit;

use proc_macro::TokenStream;

/// Generates the derivatives of a function, or of every function in an `impl`, a trait or an inline `mod`.
///
/// | Option | Meaning |
/// | --- | --- |
/// | `reverse` | Generates `grad`, `value_and_grad`, `vjp` and `jacobian`. |
/// | `forward` | Generates `jvp` and `jacobian`. |
/// | `hessian` | Both modes, and `hvp` and `hessian`. Other differentiated bodies may then call `grad` and `jvp`. |
/// | `reverse = rule`, `forward = rule` | Uses `rule`, which has the signature of `vjp` or `jvp`, instead of the body. |
/// | `wrt(a, b)` | The active parameters. By default, all but integers, `bool`s and strings. |
/// | `checkpoint = policy` | How the reverse sweep gets forward values: `auto` (the default), `store` or `recompute`. |
/// | `ops_per_byte = N` | How many arithmetic operations `auto` will repeat to save storing one byte. |
/// | `explain` | Generates `EXPLAIN` and `GRAPH`, which show what is stored, recomputed and vectorized. |
/// | `simd = false` | Scalar loops in source order, so that the value is bit-identical to the function's. |
/// | `recursive` | Needed on one function of a mutually recursive cycle. |
/// | `skip` | Leaves out one function of an annotated `impl` or `mod`. |
/// | `crate = path` | Locates a renamed `autodiff-core`. |
#[proc_macro_attribute]
pub fn differentiable(options: TokenStream, item: TokenStream) -> TokenStream {
    syntax::source::start_expansion();
    api::differentiable(options.into(), item.into()).into()
}

/// Makes a struct or enum `Model` differentiable, with the tangent type `ModelTangent`.
///
/// Integer and `bool` fields need no mark. `#[differentiable(skip)]` makes any other field a constant.
#[proc_macro_derive(Differentiable, attributes(differentiable))]
pub fn derive_differentiable(item: TokenStream) -> TokenStream {
    syntax::source::start_expansion();
    api::derive::derive(syntax::fragments::keep_grouped(item.into())).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn float_rules(_: TokenStream) -> TokenStream {
    emit::float_rules::float_rules().into()
}

#[doc(hidden)]
#[proc_macro]
pub fn rules(items: TokenStream) -> TokenStream {
    api::rules(items.into()).into()
}
