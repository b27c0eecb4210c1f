//! Closures that are passed to a callee, and their pullbacks.

use proc_macro2::TokenStream;
use quote::quote;

use super::stmt::Emitter;
use crate::ir::{Arg, Lambda, LambdaPullback, Role};

impl Emitter<'_> {
    pub(super) fn lambda(&mut self, lambda: &Lambda) -> TokenStream {
        let params = lambda.params.iter().map(|var| {
            let (name, ty) = (self.name(*var), self.vars[*var].annotation.iter());
            quote!(#name #(: #ty)*)
        });
        let params: Vec<_> = params.collect();
        let body = self.block_with_value(&lambda.body, &lambda.result);
        quote!(|#(#params),*| #body)
    }

    /// `args` starts with the adjoints of what the closure captures.
    pub(super) fn lambda_pullback(&mut self, pullback: &LambdaPullback, args: &[Arg]) -> TokenStream {
        let mut lent = TokenStream::new();
        for (adjoint, outer) in pullback.lent.iter().zip(args.iter().filter_map(Arg::place)) {
            let is_optional = matches!(self.vars[*adjoint].role, Role::Optional);
            let (name, outer) =
                (self.name(*adjoint), if is_optional { self.optional(outer) } else { self.borrow(outer, true).tokens });
            lent.extend(quote!(let mut #name = #outer;));
        }
        let (values, gradients): (Vec<_>, Vec<_>) =
            pullback.params.iter().map(|(value, gradient)| (self.name(*value), self.name(*gradient))).unzip();
        let (forward, reverse) =
            (self.inner_sweep(&pullback.forward, &pullback.kept), self.inner_sweep(&pullback.reverse, &[]));
        let seed = self.name(pullback.seed);
        quote!(|#((#values, mut #gradients),)* mut #seed| { #lent #forward #reverse })
    }
}
