//! Closures: those that are passed to a callee, their pullbacks, and runs of products with strong zeros.

use proc_macro2::TokenStream;
use quote::quote;

use super::stmt::Emitter;
use crate::ir::*;

/// The longest tuple that is one of the runtime's `Products`.
const MAX_PRODUCTS: usize = 4;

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
            (self.sweep(&pullback.forward, pullback.kept.clone()), self.sweep(&pullback.reverse, []));
        let seed = self.name(pullback.seed);
        quote!(|#((#values, mut #gradients),)* mut #seed| { #lent #forward #reverse })
    }

    /// Both calls of the closure have to be inlined, for its argument to be a constant.
    pub(super) fn products(&mut self, run: &ProductRun, results: &[Var]) -> TokenStream {
        let (rt, zeros, chain) = (self.rt(), self.zeros.clone(), self.name(run.chain));
        let (function, flag) = match run.test {
            NanTest::Results(_) => (quote!(products), None),
            NanTest::Foreseen(flag) => (quote!(products_with), Some(self.name(flag))),
        };
        let body = self.closure_body(&run.work, results, &mut |this| {
            this.grouped_results(run, results, &mut |this, var| this.operand(&var.into()).tokens)
        });
        let flag = flag.into_iter();
        quote!(#rt::#function(#zeros, #(#flag,)* #[inline(always)] |#chain| #body))
    }

    /// The results, as an expression or a pattern whose type says how to test them.
    pub(super) fn grouped_results(
        &mut self,
        run: &ProductRun,
        results: &[Var],
        write: &mut dyn FnMut(&mut Self, Var) -> TokenStream,
    ) -> TokenStream {
        let (rt, [mut parts, mut vectors, mut untested]) = (self.rt(), Default::default());
        for var in results {
            let group: &mut Vec<_> = match &run.test {
                NanTest::Results(tested) if !tested.contains(var) => &mut untested,
                NanTest::Results(_) if !self.vars[*var].ty.is_float() => &mut vectors,
                _ => &mut parts,
            };
            group.push(write(self, *var));
        }
        parts.extend(if vectors.len() > 1 { vec![quote!([#(#vectors),*])] } else { vectors });
        let untested = (!untested.is_empty()).then(|| in_tuples(&untested));
        parts.extend(untested.map(|untested| quote!(#rt::Untested(#untested))));
        in_tuples(&parts)
    }
}

fn in_tuples(parts: &[TokenStream]) -> TokenStream {
    match parts {
        [only] => only.clone(),
        _ if parts.len() <= MAX_PRODUCTS => quote!((#(#parts),*)),
        _ => in_tuples(&Vec::from_iter(parts.chunks(MAX_PRODUCTS).map(in_tuples))),
    }
}
