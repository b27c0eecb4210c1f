//! The derivatives of `grad`, `value_and_grad` and `jvp`, for a differentiated body that calls one of them.
//!
//! Each is treated as a function with a custom rule for either mode, and every rule is a call of the
//! [second order](super::second_order) `vjp`. An inner derivative is finished code by the time that an outer one sees
//! it, so their perturbations have nowhere to mix.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse_quote;

use super::both_sweeps::BothSweeps;
use super::forward_fn::Body;
use super::jvp_fn::Directed;
use super::linear_signature::prefixed;
use super::second_order::SecondArgument;
use super::types::{Api, borrowed, generic_names};
use crate::lean::Each;
use crate::syntax::signature::{OwnerKind, Parameter, Passing, Signature};
use crate::syntax::types::has_lifetime;

/// A generated function, and its rules.
pub struct Nestable {
    pub signature: Signature,
    pub reverse_rule: syn::Path,
    pub forward_rule: syn::Path,
    /// The rules' definitions.
    pub rules: TokenStream,
}

/// A rule runs the function again, on arguments that it may have had to copy.
pub fn nestables(api: &Api<'_>, visibility: &TokenStream) -> Vec<Nestable> {
    let Signature { params, output, owner, .. } = api.signature;
    let is_repeatable = |param: &Parameter| param.passing != Passing::Exclusive && param.can_be_held();
    let has_rules = params.iter().all(is_repeatable) && !has_lifetime(output) && !api.signature.returns_unit();
    if !has_rules || api.takes_closure() || owner.kind == OwnerKind::TraitImpl {
        return Vec::new();
    }
    let mut names = api.names_taken();
    let [tangents, gradients, spares] = ["dot_", "d_", "spare_"]
        .each(|prefix| params.iter().map(|param| prefixed(&mut names, prefix, param)).collect());
    let [seed, value] = ["seed", "value"].each(|name| names.fresh_ident(name));
    let nesting = Nesting { api, visibility, tangents, gradients, spares, seed, value };
    // A gradient that is too long to be a tangent can have no derivative of its own.
    let gradients = [false, true].into_iter().filter(|_| api.may_return_float() && !api.is_grouped());
    gradients.map(|has_value| nesting.gradient(has_value)).chain([nesting.jvp()]).collect()
}

/// The function that gives the effects of what a reverse rule runs again, if the rule is one of these.
pub fn rerun_for(rule: &syn::Path) -> Option<syn::Path> {
    let mut path = rule.clone();
    let last = path.segments.last_mut().filter(|last| last.ident.to_string().ends_with("__reverse_rule"))?;
    last.ident = rerun_of(&last.ident);
    Some(path)
}

fn rerun_of(rule: &Ident) -> Ident {
    format_ident!("{rule}_rerun")
}

struct Nesting<'a> {
    api: &'a Api<'a>,
    visibility: &'a TokenStream,
    tangents: Vec<Ident>,
    gradients: Vec<Ident>,
    spares: Vec<Ident>,
    seed: Ident,
    value: Ident,
}

impl Nesting<'_> {
    fn signature(&self, suffix: &str, mut generics: syn::Generics, output: &TokenStream) -> Signature {
        let (api, mut signature) = (self.api, self.api.signature.clone());
        let copied = signature.params.iter().filter(|param| param.passing == Passing::Value && !param.is_active);
        for Parameter { ty, .. } in copied.filter(|param| !signature.types.read(&param.ty).is_copy()) {
            generics.make_where_clause().predicates.push(parse_quote!(for<'deferred> #ty: ::core::clone::Clone));
        }
        (signature.name, signature.output) = (api.sibling(suffix), parse_quote!(#output));
        (signature.generics, signature.anonymous_generics, signature.precondition) = (generics, 0, TokenStream::new());
        if api.is_free() {
            signature.owner.kind = OwnerKind::Inherent;
        }
        signature
    }

    /// `reverse` and `forward` are the rules' bodies, and the names that follow each active parameter in them.
    fn nestable(
        &self,
        signature: Signature,
        reverse: (&[Ident], TokenStream),
        forward: (&[Ident], TokenStream),
    ) -> Nestable {
        let (api, visibility, seed) =
            (Api { signature: &signature, rt: self.api.rt.clone() }, self.visibility, &self.seed);
        let [vjp, jvp] = ["reverse", "forward"].each(|mode| format_ident!("{}__{mode}_rule", signature.name));
        let with_gradients = signature.params.iter().zip(reverse.0).map(|(param, gradient)| {
            let (declaration, ty) = (api.declaration(param), api.gradient(param));
            if param.is_active { quote!(#declaration, #gradient: &mut #ty) } else { declaration }
        });
        let with_tangents = Directed { api: &api, tangents: forward.0.to_vec() }.declarations();
        let (output, seed_ty, both) = (&signature.output, api.tangent(&signature.output), api.linear_output());
        let (generics, (reverse, forward), rt) = (api.generics(), (reverse.1, forward.1), &api.rt);
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let (inner, rerun, captured) =
            (BothSweeps::new(self.api, &Body::Failed), rerun_of(&vjp), api.captured(&generics));
        let run = inner.call_forward(&quote!(#rt::never::<#rt::Memory<'_, #rt::Own>>()), &|_| quote!(#rt::never()));
        let rules = quote! {
            #[doc(hidden)]
            #[inline(always)]
            #visibility fn #rerun #impl_generics() -> #rt::Rerun<impl #rt::Effects + use<#captured>> #where_clause {
                #rt::Rerun::of(|| #run.2)
            }

            #[doc(hidden)]
            #[inline]
            #visibility fn #vjp #impl_generics(#(#with_gradients,)* #seed: #seed_ty) -> #output #where_clause { #reverse }

            #[doc(hidden)]
            #[inline]
            #visibility fn #jvp #impl_generics(#with_tangents) -> #both #where_clause {
                use #rt::prelude::*;
                #forward
            }
        };
        let names = generic_names(&signature.generics);
        let [reverse_rule, forward_rule] = [vjp, jvp].each(|rule| parse_quote!(Self::#rule::<#(#names),*>));
        Nestable { signature, reverse_rule, forward_rule, rules }
    }

    /// Calls the second order `vjp`. Each closure gives an argument, for the position of a parameter.
    fn second(&self, seed: &TokenStream, argument: impl Fn(usize, &Parameter) -> [TokenStream; 4]) -> TokenStream {
        let (api, rt) = (self.api, &self.api.rt);
        let args = api.second_arguments(&api.plain(), &quote!(()), |index, param| {
            let [value, tangent, of_value, of_tangent] = argument(index, param);
            SecondArgument { value, tangent: quote!(#rt::feed(#tangent)), of_value, of_tangent: Some(of_tangent) }
        });
        let (vjp, turbofish) = (api.second_vjp(), api.with_pass(&quote!(())));
        quote!(Self::#vjp #turbofish(#args, #seed))
    }

    fn zeros(&self, names: &[Ident]) -> TokenStream {
        let zero = |(index, param): (usize, &Parameter)| {
            let (rt, name, value) = (&self.api.rt, &names[index], borrowed(param, &param.name));
            quote!(let mut #name = #rt::Differentiable::zero_tangent(#value);)
        };
        self.api.active().map(zero).collect()
    }

    /// The Hessian is symmetric, so a seed on the gradient serves as a direction.
    fn gradient(&self, has_value: bool) -> Nestable {
        let Self { api, tangents, gradients, spares, seed, value, .. } = self;
        let [direction, gradient, product] =
            [tangents, spares, gradients].each(|names| api.gathered(|index, _| &names[index]));
        let (output, gradient_ty, zeros) = (&api.signature.output, api.gradients(), self.zeros(spares));
        let pulled =
            self.second(&api.second_seed(has_value.then(|| quote!(#value))), |index, Parameter { name, .. }| {
                let (tangent, gradient, spare) = (&tangents[index], &gradients[index], &spares[index]);
                [quote!(#name), quote!(&#tangent), quote!(*#gradient), quote!(#spare)]
            });
        let pushed = self.second(&api.second_seed(None), |index, param @ Parameter { name, .. }| {
            [
                quote!(#name),
                borrowed(param, &tangents[index]),
                gradients[index].to_token_stream(),
                spares[index].to_token_stream(),
            ]
        });
        let (products, paired) =
            (
                self.zeros(gradients),
                |value: TokenStream, gradient: &TokenStream| {
                    if has_value { quote!((#value, #gradient)) } else { gradient.clone() }
                },
            );
        let (pattern, result, tangent) = (
            paired(quote!(#value), &direction),
            paired(quote!(#value.0), &gradient),
            paired(quote!(#value.1), &product),
        );
        let suffix = if has_value { "value_and_grad" } else { "grad" };
        self.nestable(
            self.signature(suffix, api.float_result_generics(), &paired(quote!(#output), &gradient_ty)),
            (gradients, quote!(let #pattern = #seed; #zeros let #value = #pulled; #result)),
            (tangents, quote!(#zeros #products let #value = #pushed; (#result, #tangent))),
        )
    }

    fn jvp(&self) -> Nestable {
        let (Self { api, tangents, gradients, spares, seed, value, .. }, rt) = (self, &self.api.rt);
        let mut signature = self.signature("jvp", api.generics(), &api.linear_output());
        let (mut params, mut followers) = (Vec::new(), Vec::new());
        for (index, param) in signature.params.iter().enumerate() {
            params.push(param.clone());
            followers.push(gradients[index].clone());
            if param.is_active {
                let (ty, referent) = (api.passed_tangent(param), api.gradient(param));
                let tangent = Parameter::constant(tangents[index].clone(), parse_quote!(#ty));
                params.push(Parameter {
                    passing: param.passing,
                    referent: parse_quote!(#referent),
                    is_active: true,
                    ..tangent
                });
                followers.push(spares[index].clone());
            }
        }
        signature.params = params;
        let pulled = self.second(&quote!(#seed), |index, param @ Parameter { name, .. }| {
            let (gradient, spare) = (&gradients[index], &spares[index]);
            [quote!(#name), borrowed(param, &tangents[index]), quote!(*#gradient), quote!(*#spare)]
        });

        // Forward over forward takes one reverse pass for each float of the result. Here `gradients` and `spares` name
        // the outer tangents of the values and of the direction.
        let mut names = api.names_taken();
        let [curved, slopes] = ["curved_", "slope_"].each(|prefix| {
            Vec::from_iter(api.signature.params.iter().map(|param| prefixed(&mut names, prefix, param)))
        });
        let [row, first, second] = ["row", "first", "second"].each(|name| names.fresh_ident(name));
        let again = |param: &Parameter, name: &Ident| match param.passing {
            Passing::Value => quote!(#rt::duplicate(&#name).get()),
            _ => quote!(#name),
        };
        let pushed =
            self.second(&quote!((#rt::zero(&#rt::shape(&#first)), #rt::unit(&#first, #row))), |index, param| {
                let tangent = borrowed(param, &tangents[index]);
                [again(param, &param.name), tangent, curved[index].to_token_stream(), slopes[index].to_token_stream()]
            });
        let along = |directions: &[Ident], gradients: &[Ident]| {
            let terms = api.active().map(|(index, param)| {
                let (direction, gradient) = (borrowed(param, &directions[index]), &gradients[index]);
                quote!(+ #rt::along(#direction, &#gradient))
            });
            quote!(#(#terms)*)
        };
        let (outer, bent, moved) = (along(gradients, &slopes), along(gradients, &curved), along(spares, &slopes));
        let args = api.signature.params.iter().zip(tangents).map(|(param, tangent)| {
            let (value, tangent) =
                (again(param, &param.name), param.is_active.then(|| again(param, tangent)).into_iter());
            quote!(#value, #(#tangent,)*)
        });
        let (name, generics, zeros) =
            (&signature.name, generic_names(&signature.generics), [&curved, &slopes].each(|names| self.zeros(names)));
        let pushed = quote! {
            let #value = Self::#name::<#(#generics),*>(#(#args)*);
            let (mut #first, mut #second) = #rt::Differentiable::zero_tangent(&#value);
            for #row in 0..#rt::float_count(&#first) {
                #(#zeros)*
                #pushed;
                #rt::Grid::set_float(&mut #first, #row, 0.0 #outer);
                #rt::Grid::set_float(&mut #second, #row, 0.0 #bent #moved);
            }
            (#value, (#first, #second))
        };
        self.nestable(signature, (&followers, pulled), (&followers, pushed))
    }
}
