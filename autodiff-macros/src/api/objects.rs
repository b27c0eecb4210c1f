//! What lets a marked trait's methods be differentiated through `dyn`. The runtime's `objects` module has the plan.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{ItemImpl, ItemTrait, ReceiverKind, TraitItem, TraitItemFn, Type, WherePredicate, parse_quote};

use crate::emit::objects::ObjectItems;
use crate::emit::rule_bounds::rule_bounds;
use crate::emit::sibling::allowed_lints;
use crate::emit::types::{Api, generic_names, runtime_path};
use crate::errors::Errors;
use crate::syntax::objects::is_used_as_object;
use crate::syntax::options::Options;
use crate::syntax::signature::{Owner, OwnerKind, Signature};
use crate::syntax::types::{Types, bounds_of, has_lifetime};
use crate::syntax::walk::idents;

/// The code for a trait that is used behind `dyn`.
pub struct Objects<'a> {
    definition: &'a ItemTrait,
    rt: TokenStream,
    items: ObjectItems,
}

impl<'a> Objects<'a> {
    /// `None` unless the trait asks for it, or its crate has a `dyn` of it. Nothing else shows that it may have one.
    pub fn of(definition: &'a ItemTrait, options: &Options, errors: &mut Errors) -> Option<Self> {
        let has_types = definition.items.iter().any(|item| matches!(item, TraitItem::Type(_)));
        let is_simple = !has_types && definition.generics.lifetimes().next().is_none();
        if options.objects && !is_simple {
            let message = "a trait with an associated type or a lifetime has no derivatives through `dyn`; \
                           remove the option `dyn`, and call it through generics";
            errors.at(definition.ident.span(), message);
        }
        let is_wanted = options.objects || could_be_object(definition) && is_used_as_object(&definition.ident);
        (is_simple && is_wanted).then(|| Self { definition, rt: runtime_path(options), items: ObjectItems::default() })
    }

    /// The trait with its own parameters as arguments.
    fn own_trait(&self) -> TokenStream {
        let (name, (_, arguments, _)) = (&self.definition.ident, self.definition.generics.split_for_impl());
        quote!(#name #arguments)
    }

    fn are_static(&self) -> impl Iterator<Item = WherePredicate> {
        self.definition.generics.type_params().map(|syn::TypeParam { ident, .. }| parse_quote!(#ident: 'static))
    }

    /// `owner` is the trait.
    pub fn add(&mut self, method: &TraitItemFn, owner: &Owner, options: &Options) {
        let mut errors = Errors::default();
        let mut signature = Signature::read(&method.sig, owner, options, &mut errors);
        let is_conditional = method.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"));
        if !errors.is_empty() || !is_dispatched(&method.sig) || is_conditional || signature.lender.is_some() {
            return;
        }
        let (_, arguments, _) = owner.generics.split_for_impl();
        let object: Type = parse_quote!(__ErasedObject #arguments);
        let bounds = rule_bounds(&Api::new(&signature, options), &owner.generics, options);
        signature.generics.make_where_clause().predicates.extend(bounds.into_iter().chain(self.are_static()));
        (signature.owner.kind, signature.owner.self_ty) = (OwnerKind::Inherent, Some(object.clone()));
        signature.params[0].referent = object;
        let alias = format_ident!("__rt");
        let api = Api { signature: &signature, rt: alias.to_token_stream(), alias, visibility: quote!(pub) };
        let own_trait = self.own_trait();
        self.items.add(&api, &own_trait, options);
    }

    /// The methods by which a `dyn` of the trait gives the erased object.
    pub fn methods(&self) -> TokenStream {
        erasing_methods(&self.own_trait(), &self.rt, |_| quote!(::core::option::Option::None))
    }

    /// The same in a marked impl, as the trait's macro writes them.
    pub fn overrides() -> TokenStream {
        erasing_methods(
            &quote!($($own_trait)*),
            &quote!($($rt)*),
            |erased| quote!(use $($rt)*::Fallback as _; $($rt)*::Erasing(self, ::core::marker::PhantomData::<#erased>).get()),
        )
    }

    /// What stands beside the trait.
    pub fn beside(self) -> TokenStream {
        let (own, rt, allow, mut generics) =
            (self.own_trait(), &self.rt, allowed_lints(), self.definition.generics.clone());
        let names = generic_names(&generics);
        let params = {
            let mut head =
                syn::parse2::<syn::Generics>(generics.split_for_impl().0.to_token_stream()).unwrap_or_default();
            std::mem::take(&mut head.params).into_iter()
        };
        let (params, bounds) = (quote!(#(#params,)*), generics.make_where_clause().predicates.iter());
        let (bounds, are_static) = (quote!(#(#bounds,)*), self.are_static());
        let (all_bounds, erased) = (quote!(#bounds #(#are_static,)*), quote!(__ErasedTrait<#(#names),*>));
        let concrete = quote!(__Concrete: #own + __rt::Differentiable<Passing = __rt::ByValue> + 'static, #all_bounds);
        let ObjectItems { declared, defined, inherent } = &self.items;
        quote! {
            #rt::if_alloc! {
                #allow
                #[allow(type_alias_bounds, unnameable_types, missing_docs)]
                const _: () = {
                    use #rt as __rt;

                    type P_ = __rt::Exactly<()>;
                    type __ErasedObject<#params> = dyn #erased;

                    pub trait __ErasedTrait<#params>: __rt::Concrete where #bounds {
                        fn __boxed(&self) -> __rt::Box<dyn #own>;
                        fn __copied(&self) -> __rt::Box<dyn #erased>;
                        #declared
                    }

                    impl<__Concrete, #params> #erased for __Concrete where #concrete {
                        fn __boxed(&self) -> __rt::Box<dyn #own> {
                            __rt::Box::new(__rt::Differentiable::duplicated(self))
                        }

                        fn __copied(&self) -> __rt::Box<dyn #erased> {
                            __rt::Box::new(__rt::Differentiable::duplicated(self))
                        }

                        #defined
                    }

                    impl<__Concrete, #params> __rt::Erases<__Concrete> for dyn #erased where #concrete {
                        fn erase(value_: &__Concrete) -> &Self { value_ }
                        fn erase_mut(value_: &mut __Concrete) -> &mut Self { value_ }
                    }

                    impl<#params> dyn #erased where #bounds { #inherent }

                    __rt::objects! { [#params] [#bounds] [#all_bounds] [#own] [#erased] }
                };
            }
        }
    }
}

/// `body` is given the type of the erased object.
fn erasing_methods(own_trait: &TokenStream, rt: &TokenStream, body: fn(&TokenStream) -> TokenStream) -> TokenStream {
    let (erased, allow) = (quote!(<dyn #own_trait as #rt::Object>::Erased), allowed_lints());
    let body = body(&erased);
    quote! {
        #rt::if_alloc! {
            #[doc(hidden)] #[inline] #allow
            fn __erased(&self) -> ::core::option::Option<&#erased> { #body }
            #[doc(hidden)] #[inline] #allow
            fn __erased_mut(&mut self) -> ::core::option::Option<&mut #erased> { #body }
        }
    }
}

/// An object's trait must have arguments that borrow nothing, so its impls ask that of the parameters among them.
pub fn require_static_arguments(block: &mut ItemImpl) {
    let Some(own) = block.trait_.as_ref().and_then(|(path, _)| path.segments.last()) else { return };
    let mut names = Vec::from_iter(block.generics.type_params().map(|param| param.ident.clone()));
    names.retain(|name| idents(&own.arguments).contains(name) && is_used_as_object(&own.ident));
    for name in names {
        block.generics.make_where_clause().predicates.push(parse_quote!(#name: 'static));
    }
}

/// Whether the impl's type surely borrows nothing. An erased pullback could not outlive one that does.
pub fn can_be_erased(block: &ItemImpl) -> bool {
    let (generics, types) = (&block.generics, Types::new(&[&block.generics], None));
    let is_static = |param: &syn::TypeParam| {
        let (name, clause) = (param.ident.to_string(), generics.where_clause.iter().flat_map(|it| &it.predicates));
        let own = clause
            .filter(|it| matches!(it, WherePredicate::Type(it) if idents(&it.bounded_ty) == [param.ident.clone()]));
        types.floats.contains(&name)
            || bounds_of(generics, &name).any(|bound| bound.ident == "Any")
            || idents(&quote!(#param #(#own)*)).iter().any(|word| word == "static")
    };
    generics.lifetimes().next().is_none() && !has_lifetime(&block.self_ty) && generics.type_params().all(is_static)
}

/// Whether a call of the method can go through `dyn`.
fn is_dispatched(signature: &syn::Signature) -> bool {
    let (types, output) = (signature.inputs.iter().skip(1), &signature.output);
    signature.receiver().is_some_and(|receiver| matches!(receiver.kind, ReceiverKind::Reference(..)))
        && signature.generics.where_clause.is_none()
        && generic_names(&signature.generics).is_empty()
        && !idents(&quote!(#(#types)* #output)).iter().any(|word| word == "Self" || word == "impl")
}

/// A `dyn` in the source may be of a namesake.
fn could_be_object(definition: &ItemTrait) -> bool {
    let suits = |item: &TraitItem| match item {
        TraitItem::Fn(TraitItemFn { sig, .. }) => {
            is_dispatched(sig)
                || sig.generics.where_clause.is_some()
                || idents(&sig.inputs.first()).iter().any(|it| it == "self")
        }
        other => !matches!(other, TraitItem::Const(_)),
    };
    definition.items.iter().all(suits)
}
