//! What a pullback's type says about the data that its function passes on. See the runtime's `passing` module.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::forward_half::Body;
use super::stmt::Emitter;
use super::types::Api;
use crate::ad::reverse::Sweeps;
use crate::ir::Place;
use crate::syntax::types::{bare, has_lifetime};

pub struct Passes<'a> {
    /// A bit for each parameter whose gradient may come hollow.
    taken: u64,
    /// The parameter that the result is a part of, the place in it, and the part's type.
    part: Option<(usize, &'a Place, &'a Type)>,
    /// For a nested derivative, a call of what it runs again.
    rerun: Option<TokenStream>,
}

impl<'a> Passes<'a> {
    /// `None` if there is nothing to say, or if a trait fixes the pullback's type.
    pub fn of(api: &Api<'a>, body: &Body<'a>) -> Option<Self> {
        let sweeps = match body {
            Body::Sweeps { sweeps, .. } => *sweeps,
            Body::Rerun(rerun) => return Some(Self { taken: 0, part: None, rerun: Some(rerun.inner.clone()) }),
            Body::Rule(_) | Body::Written(_) | Body::Required | Body::Missing(_) => return None,
        };
        let (signature, params) = (api.signature, sweeps.params.iter().zip(0..u64::BITS));
        let taken = params.map(|(param, index)| u64::from(param.is_taken) << index).sum();
        let part = sweeps.returned.as_ref().and_then(|place| {
            let Type::Reference(output) = bare(&signature.output) else { return None };
            let index = sweeps.params.iter().position(|param| param.var == place.root)?;
            let ty = signature.types.read(&output.elem);
            let suits = ty.may_have_derivative() && !ty.is_float() && !has_lifetime(&output.elem);
            (suits && signature.params[index].can_be_held()).then_some((index, place, &*output.elem))
        });
        (!signature.owner.is_trait() && (taken != 0 || part.is_some())).then_some(Self { taken, part, rerun: None })
    }

    /// `captures` says what an `impl Trait` in it may depend on.
    pub fn ty(&self, api: &Api<'_>, pullback: &TokenStream, captures: &TokenStream) -> TokenStream {
        let (rt, taken) = (&api.rt, self.taken);
        if self.rerun.is_some() {
            return quote!(#rt::Rerunning<#pullback, impl #rt::Effects + #captures>);
        }
        let lens = self.part.map_or(quote!(()), |(index, _, part)| {
            let (whole, rest) = (&api.signature.params[index].referent, quote!(+ ::core::marker::Copy + #captures));
            let [d_whole, d_part] = [api.gradient_of(whole), api.gradient_of(part)];
            quote! {
                #rt::Lens<
                    #index, #whole, #part, #d_whole, #d_part,
                    impl (#rt::Fn(&(#whole)) -> &(#part)) #rest,
                    impl (#rt::Fn(&mut #d_whole) -> #rt::Option<&mut #d_part>) #rest,
                >
            }
        });
        quote!(#rt::Described<#taken, #pullback, #lens>)
    }

    /// The pullback with its description. `lens` is what [`Self::lens`] gave.
    pub fn value(&self, api: &Api<'_>, pullback: &TokenStream, lens: Option<TokenStream>) -> TokenStream {
        let (rt, lens) = (&api.rt, lens.unwrap_or(quote!(())));
        self.rerun
            .as_ref()
            .map_or(quote!(#rt::Described(#pullback, #lens)), |inner| quote!(#rt::rerunning(#pullback, || #inner)))
    }

    pub fn lens(&self, api: &Api<'_>, sweeps: &Sweeps, emitter: &mut Emitter<'_>) -> Option<TokenStream> {
        let (index, place, part) = self.part?;
        let (rt, whole, gradient) = (&api.rt, &api.signature.params[index].referent, sweeps.params[index].adjoint);
        let [d_whole, d_part] = [api.gradient_of(whole), api.gradient_of(part)];
        let adjoint = place.with_root(gradient.expect("the parameter is active"));
        let [name, d_name] = [place.root, adjoint.root].map(|var| emitter.name(var));
        let (value, adjoint) = (emitter.borrow(place, false).tokens, emitter.borrow(&adjoint, true).tokens);
        Some(quote! {
            #rt::Lens::<#index, #whole, #part, #d_whole, #d_part, _, _>::new(
                move |#name| #value,
                move |#d_name| #rt::Sink::sink(#adjoint),
            )
        })
    }
}
