//! `vjp`, `vjp_in`, `value_and_grad` and `grad`. They are `#[inline]`, so that an unused one is never compiled.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::parse_quote;

use super::both_sweeps::{BothSweeps, Gives};
use super::effects::{Level, has_costly_tests};
use super::forward_fn::Body;
use super::types::{Api, MAX_TUPLE, borrowed, generic_names};
use crate::ad::reverse::{Explanation, Sweeps};
use crate::lean::Each;
use crate::syntax::signature::{Parameter, Passing};

pub fn public_fns(api: &Api<'_>, body: &Body<'_>, visibility: &TokenStream) -> TokenStream {
    let effects = body.effects(api);
    let tries_unguarded = matches!(body, Body::Sweeps { sweeps, .. } if has_costly_tests(sweeps))
        && api.may_return_float()
        && effects.own != Level::Impure
        && (1..=MAX_TUPLE).contains(&api.active().count())
        && api.signature.params.iter().all(can_pass_twice);
    let writer = Writer { sweeps: BothSweeps::new(api, body), visibility, tries_unguarded };
    let shared =
        writer.sweeps.definition(visibility, if tries_unguarded { Gives::ValueAndEffects } else { Gives::Value });
    let (vjps, grads) = (writer.vjps(), api.may_return_float().then(|| api.if_gradients_exist(writer.grads())));
    quote!(#shared #vjps #grads)
}

pub fn explanation(api: &Api<'_>, body: &Body<'_>, visibility: &TokenStream) -> TokenStream {
    let Body::Sweeps { sweeps: Sweeps { explanation: Some(Explanation { text, graph }), .. }, .. } = body else {
        return TokenStream::new();
    };
    let [explain, graph_name] = ["EXPLAIN", "GRAPH"].each(|suffix| api.sibling(suffix));
    quote! {
        /// What the reverse sweep stores, recomputes and inverts, and which loops are vectorized, by source line.
        #[allow(non_upper_case_globals)]
        #visibility const #explain: &'static str = #text;

        /// The data flow in Graphviz's language, coloured by what is stored, recomputed and inverted.
        #[allow(non_upper_case_globals)]
        #visibility const #graph_name: &'static str = #graph;
    }
}

struct Writer<'a> {
    sweeps: BothSweeps<'a>,
    visibility: &'a TokenStream,
    /// Whether `grad` first runs without guards, if the callees allow it.
    tries_unguarded: bool,
}

impl Writer<'_> {
    /// `vjp` and `vjp_in`.
    fn vjps(&self) -> TokenStream {
        let (Self { sweeps, visibility, .. }, BothSweeps { api, memory, workspace, .. }) = (self, &self.sweeps);
        let (rt, output, generics, checks) = (&api.rt, &api.signature.output, api.generics(), sweeps.early_checks());
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let (name, name_in) = (api.sibling("vjp"), api.sibling("vjp_in"));
        let doc = format!(
            "Runs `{}`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.\n\n\
             # Panics\n\nWhere the function does, and if a gradient or the seed has the wrong shape.",
            api.signature.name
        );
        let doc_in =
            format!("[`Self::{name}`], with its storage in a workspace.\n\n# Errors\n\nIf the workspace is too small.");
        let own = self.adding(&sweeps.own_memory(&quote!(#rt::StrongZeros)));
        let lent = self.adding(&quote!(#memory));
        let (params, inline) = (sweeps.declarations(None), api.inline());
        let params_in = sweeps.declarations(Some(quote!(#workspace: &mut #rt::Workspace<'_>)));
        quote! {
            #[doc = #doc]
            #inline
            #[track_caller]
            #visibility fn #name #impl_generics(#params) -> #output #where_clause {
                #checks #own
            }

            #[doc = #doc_in]
            #[inline]
            #[track_caller]
            #visibility fn #name_in #impl_generics(#params_in) -> ::core::result::Result<#output, #rt::WorkspaceFull>
            #where_clause
            {
                #checks
                #workspace.__lend(move |#memory| { #lent })
            }
        }
    }

    /// Adds to the caller's gradients, and gives the value. That cannot be taken back, so there is no second try.
    fn adding(&self, memory: &TokenStream) -> TokenStream {
        let (call, part) = (self.sweeps.call(memory, &quote!(true), None), self.value_part());
        quote!(#call #part)
    }

    fn value_part(&self) -> Option<TokenStream> {
        self.tries_unguarded.then(|| quote!(.0))
    }

    fn grads(&self) -> TokenStream {
        let (visibility, api) = (self.visibility, self.sweeps.api);
        let (signature, output, gradient_ty) = (api.signature, &api.signature.output, api.gradients());
        let [generics, mut shared_generics] = [api.float_result_generics(), api.float_result_generics()];
        shared_generics.params.push(parse_quote!(const WANTS_RESULT: bool));
        let ((impl_generics, _, where_clause), (shared_generics, ..)) =
            (generics.split_for_impl(), shared_generics.split_for_impl());
        let (params, args) = (signature.params.iter().map(|param| api.declaration(param)), api.argument_names());
        let (params, names) = (quote!(#(#params),*), generic_names(&signature.generics));
        let (grad, both, shared) = (api.sibling("grad"), api.sibling("value_and_grad"), api.hidden_sibling("grad"));
        let [grad_doc, both_doc] =
            ["The gradient", "The value and the gradient"].each(|what| format!("{what} of `{}`.", signature.name));
        let (attempts, inline) = (self.attempts(), api.inline());
        // It is always inlined so that, in `grad`, work which only the value needs is dead code.
        quote! {
            #[doc(hidden)]
            #[inline(always)]
            #visibility fn #shared #shared_generics(#params) -> (#output, #gradient_ty) #where_clause {
                #attempts
            }

            #[doc = #both_doc]
            #inline
            #[must_use]
            #visibility fn #both #impl_generics(#params) -> (#output, #gradient_ty) #where_clause {
                Self::#shared::<#(#names,)* true>(#args)
            }

            #[doc = #grad_doc]
            #inline
            #[must_use]
            #visibility fn #grad #impl_generics(#params) -> #gradient_ty #where_clause {
                Self::#shared::<#(#names,)* false>(#args).1
            }
        }
    }

    /// Gives the value and a new gradient, first trying without guards where that may pay.
    fn attempts(&self) -> TokenStream {
        let (sweeps, api, rt) = (&self.sweeps, self.sweeps.api, &self.sweeps.api.rt);
        let mut zeros = TokenStream::new();
        for (param, gradient) in sweeps.active() {
            let value = borrowed(param, &param.name);
            zeros.extend(quote!(let mut #gradient = #rt::Differentiable::zero_tangent(#value);));
        }
        let (one, gradient) =
            (quote!(#rt::FloatResult::unit_seed()), api.gathered(|index, _| &sweeps.gradients[index]));
        let call = |guard: TokenStream| sweeps.call(&sweeps.own_memory(&guard), &quote!(WANTS_RESULT), Some(&one));
        let (guarded, part) = (call(quote!(#rt::StrongZeros)), self.value_part());
        let guarded = quote!(#zeros (#guarded #part, #gradient));
        if !self.tries_unguarded {
            return guarded;
        }
        let (spares, unguarded) = (spares(api), call(quote!(#rt::WeakZeros)));
        let first = Ident::new("first_", Span::mixed_site());
        quote! {
            let #first = #rt::if_pure(|| { #spares #zeros #rt::Some((#unguarded, #gradient)) });
            #first.or(|| { #guarded })
        }
    }
}

/// Copies the arguments that a first try would consume, or gives up on it.
fn spares(api: &Api<'_>) -> TokenStream {
    let (rt, mut copies) = (&api.rt, TokenStream::new());
    for Parameter { name, ty, passing, .. } in &api.signature.params {
        if *passing == Passing::Value && !api.signature.types.read(ty).is_copy() {
            copies.extend(quote!(let #name = #rt::Spare(&#name).get()?;));
        }
    }
    if copies.is_empty() { copies } else { quote!(use #rt::Fallback as _; #copies) }
}

/// Whether the argument is still there after one run, given that it is `Copy`. `self` cannot be bound to a copy.
fn can_pass_twice(param: &Parameter) -> bool {
    param.passing == Passing::Shared || (param.passing == Passing::Value && !param.is_receiver)
}
