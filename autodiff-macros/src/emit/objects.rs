//! The hidden functions of one method of a trait object. The runtime's `objects` module has the plan.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Generics, parse_quote};

use super::forward_half::{Access, Body, Duties, forward_half, slot_types};
use super::linearized_fn::{LinearBody, linearized_fn};
use super::sibling::hygienic;
use super::types::{Api, borrowed};
use crate::abi::{forward_method, hidden_jvp, receiver_method};
use crate::syntax::options::Options;
use crate::syntax::signature::{Parameter, Passing};

/// Items for the erased trait, for its one impl, and for its object.
#[derive(Default)]
pub struct ObjectItems {
    pub declared: TokenStream,
    pub defined: TokenStream,
    pub inherent: TokenStream,
}

/// One hidden function, of the method or of its linearization.
struct Erasure<'a> {
    api: &'a Api<'a>,
    /// The trait that has the method, with its arguments.
    own_trait: &'a TokenStream,
    /// The position of the receiver's tangent among the parameters, if it has one there.
    own_tangent: Option<usize>,
}

impl ObjectItems {
    /// `api` has the signature of a method of the erased object.
    pub fn add(&mut self, api: &Api<'_>, own_trait: &TokenStream, options: &Options) {
        let (linear, rt, params) = (api.linear_signature(), &api.rt, &api.signature.params);
        let own_tangent = params[0].is_active.then_some(params.len());
        let (plain, linear) =
            (Erasure { api, own_trait, own_tangent: None }, Erasure { api: &api.of(&linear), own_trait, own_tangent });
        if options.reverse {
            plain.forward_half(self);
        }
        if options.forward {
            linear.linearized(self);
        }
        if options.hessian {
            linear.forward_half(self);
        }
        let (name, receiver) =
            (receiver_method(&api.signature.name.to_string(), Span::call_site()), api.declaration(&params[0]));
        self.inherent.extend(quote! {
            pub fn #name(#receiver) -> #rt::resolve::Takes<Self, #rt::OfObject> { #rt::resolve::takes() }
        });
    }
}

impl Erasure<'_> {
    fn params(&self) -> &[Parameter] {
        &self.api.signature.params
    }

    /// Adds a method to the erased trait. `extra` is a parameter that follows the receiver. Returns the method's name.
    fn declare(
        &self,
        items: &mut ObjectItems,
        suffix: &str,
        extra: Option<TokenStream>,
        output: &TokenStream,
        body: &TokenStream,
    ) -> Ident {
        let (api, mut generics): (_, Generics) = (self.api, self.api.generics());
        // The pass has one type here, under the name of the parameter.
        generics.params.retain(|param| matches!(param, GenericParam::Lifetime(_)));
        generics.params.extend(extra.iter().map(|_| -> GenericParam { parse_quote!('m_) }));
        let (name, (generics, _, bounds)) =
            (format_ident!("__{}_{suffix}", api.signature.name), generics.split_for_impl());
        let rest = self.params()[1..].iter().map(|param| {
            let (name, ty) = (&param.name, api.passed_type(param));
            quote!(#name: #ty)
        });
        let receiver = api.declaration(&self.params()[0]);
        let head = quote!(fn #name #generics(#receiver, #extra #(#rest),*) -> #output #bounds);
        items.declared.extend(quote!(#head;));
        items.defined.extend(quote!(#head { #body }));
        name
    }

    /// What the object's hidden function passes to the erased method, after the receiver.
    fn arguments(&self, has_directions: bool) -> Vec<TokenStream> {
        let rt = &self.api.rt;
        let argument = |(index, param @ Parameter { name, .. }): (usize, &Parameter)| match param {
            _ if self.api.is_linearized() && index + 1 == self.params().len() => quote!(#rt::PhantomData),
            Parameter { is_direction: true, .. } if !has_directions => quote!(#rt::direction(#name)),
            _ => quote!(#name),
        };
        self.params().iter().enumerate().skip(1).map(argument).collect()
    }

    /// In the erased method, the statements around the call of the real one, and its arguments after the receiver. They
    /// keep the receiver's own tangent in `tangent_`.
    fn call_parts(&self) -> ([TokenStream; 2], Vec<TokenStream>) {
        let (rt, this) = (&self.api.rt, &self.params()[0].name);
        let mut args = Vec::from_iter(self.params()[1..].iter().map(|param| param.name.to_token_stream()));
        let Some(position) = self.own_tangent else { return (Default::default(), args) };
        let Parameter { name, is_direction, .. } = &self.params()[position];
        let (before, after, own) = match is_direction {
            true => (
                hygienic!(let tangent_ = #name.0.map(|numbers_| #rt::unflattened(#this, numbers_));),
                quote!(),
                hygienic!(#rt::Direction(tangent_.as_ref())),
            ),
            false => (
                hygienic!(let mut tangent_ = #rt::unflattened(&*#this, #name);),
                hygienic!(#name.set_numbers(#rt::flattened(&tangent_));),
                hygienic!(&mut tangent_),
            ),
        };
        args[position - 1] = own;
        ([before, after], args)
    }

    fn linearized(&self, items: &mut ObjectItems) {
        let (api, own_trait, this) = (self.api, self.own_trait, &self.params()[0]);
        let (real, receiver) = (hidden_jvp(&api.signature.name.to_string(), true, Span::call_site()), &this.name);
        let ([before, after], args) = self.call_parts();
        let body = hygienic!(#before let pair_ = <Self as #own_trait>::#real(#receiver, #(#args),*); #after pair_);
        let name = self.declare(items, "pair", None, &api.signature.output.to_token_stream(), &body);
        let (this, args) = (api.value_name(this), self.arguments(true));
        items.inherent.extend(linearized_fn(api, &LinearBody::Written(quote!(#this.#name(#(#args),*)))));
    }

    /// The object's own forward half holds what its caller will not hand over again, so the real one has to hold nothing.
    fn forward_half(&self, items: &mut ObjectItems) {
        let (api, rt, own_trait, this) = (self.api, &self.api.rt, self.own_trait, &self.params()[0]);
        let (slots, output, seed) = (slot_types(api), &api.signature.output, api.tangent(&api.signature.output));
        let pullback = quote!(dyn #rt::FnMut(#(#slots,)* #seed) + 'm_);
        let (real, receiver) = (forward_method(&api.signature.name.to_string(), Span::call_site()), &this.name);
        let modes = api
            .each(|param| if Access::of(param, true) == Access::Held { quote!(#rt::Again) } else { quote!(#rt::Once) });
        let (([before, after], args), reverse) = (self.call_parts(), self.real_pullback());
        let names = Vec::from_iter(self.params().iter().map(|param| api.local("slot_", param)));
        let body = hygienic! {
            #before
            let (result_, pullback_, _) = <Self as #own_trait>::#real(#receiver, (memory_, #modes), #(#args),*);
            #after
            let make_ = move || {
                let mut pullback_ = #rt::Some(pullback_);
                move |#(#names: #slots,)* seed_: #seed| { #reverse }
            };
            (result_, memory_.place::<_, #pullback>(make_, |pullback_| pullback_))
        };
        let memory = hygienic!(memory_: #rt::Memory<'m_, #rt::Lent>,);
        let name = self.declare(items, "halves", Some(memory), &quote!((#output, #rt::Spilled<'m_, #pullback>)), &body);

        let (own, args, zeros) = (api.value_name(this), self.arguments(false), self.zero_directions());
        let handed = api.each(|param| self.handed(param));
        let code = [
            hygienic!(#zeros let (result_, mut erased_) = #own.#name(memory_.erased(), #(#args),*);),
            hygienic!(result_),
            hygienic!(erased_.content()(#handed seed_);),
        ];
        let duties = Duties { needs_caller: true, mentions_method: false };
        items.inherent.extend(forward_half(api, &Body::Written(code), duties));
    }

    /// A tangent that is to be held has to be there, even for a constant.
    fn zero_directions(&self) -> TokenStream {
        let (api, count) = (self.api, self.params().len() / 2);
        let pairs = self.params().iter().zip(&self.params()[count..]).filter(|(_, tangent)| tangent.is_direction);
        let zero = |(param, Parameter { name, .. }): (&Parameter, &Parameter)| {
            let value = borrowed(param, &api.value_name(param));
            hygienic!(let mut spare_ = ::core::option::Option::None; let #name = #name.or_zero(&mut spare_, #value);)
        };
        pairs.map(zero).collect()
    }

    /// The slot that the object's pullback passes on.
    fn handed(&self, param: &Parameter) -> TokenStream {
        let (rt, value, gradient) = (&self.api.rt, self.api.value_name(param), self.api.local("d_", param));
        let value = match Access::of(param, true) {
            Access::Held => quote!(#rt::Some(#value)),
            Access::Remade => quote!((#rt::PhantomData, #rt::Some(#value))),
            Access::Unread if param.closure.is_some() => quote!(#rt::changing()),
            Access::Unread => quote!(#rt::Unread),
            Access::Restored => quote!(#rt::None),
        };
        if param.is_active || param.closure.is_some() {
            quote!((#value, #gradient))
        } else {
            quote!((#value, #rt::NotInWrt))
        }
    }

    /// Calls the real pullback, with the receiver and its tangents in their own types.
    fn real_pullback(&self) -> TokenStream {
        let (api, rt, this) = (self.api, &self.api.rt, &self.params()[0]);
        let mut slots = Vec::from_iter(self.params().iter().map(|param| api.local("slot_", param).into_token_stream()));
        let (is_written, slot) = (this.passing == Passing::Exclusive, slots[0].clone());
        let mut before = match is_written {
            true => hygienic!(let this_ = #slot.0.map(|object_| #rt::concrete_mut::<Self>(object_));),
            false => hygienic!(let this_ = #slot.0.map(|object_| #rt::concrete::<Self>(object_));),
        };
        slots[0] = hygienic!((this_, #rt::NotInWrt));
        let mut after = TokenStream::new();
        for position in this.is_active.then_some(0).into_iter().chain(self.own_tangent) {
            let param = &self.params()[position];
            let (slot, own, value) =
                (api.local("slot_", param), api.local("own_d_", param), hygienic!(#rt::saved(this_.as_deref())));
            let again = match (position, is_written) {
                (0, _) => hygienic!(this_),
                (_, true) => hygienic!(#rt::Some(&mut tangent_)),
                (_, false) => hygienic!(tangent_.as_ref()),
            };
            if is_written {
                before.extend(quote!(let mut #own = #rt::unflattened(#value, #slot.1);));
                slots[position] = quote!((#again, &mut #own));
                after.extend(quote!(#slot.1.set_numbers(#rt::flattened(&#own));));
                after.extend(
                    (position > 0).then(|| hygienic!(#rt::saved(#slot.0).set_numbers(#rt::flattened(&tangent_));)),
                );
            } else {
                before.extend(quote!(let mut #own = #slot.1.is_some().then(|| #rt::zeros(#value));));
                slots[position] = quote!((#again, #own.as_mut()));
                after.extend(hygienic! {
                    if let (#rt::Some(sum_), #rt::Some(own_)) = (#slot.1, #own) { sum_.add_numbers(&#rt::flattened(&own_)); }
                });
            }
        }
        hygienic!(#before #rt::take_once(&mut pullback_)(#(#slots,)* seed_); #after)
    }
}
