//! Keeps a trait method's derivatives from being taken for those of a method that overrides or shadows it.
//!
//! Each check is a constant in the derivative, so rustc refuses only where that derivative is really used.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{ImplItem, ItemImpl};

use crate::emit::companion::allowed_lints;
use crate::emit::names::receiver_method;
use crate::emit::types::{generic_names, respan, without_lifetimes};
use crate::front::signature::Signature;
use crate::ir::Ty;

/// The hidden function of a marked trait whose result's type lists the methods of an impl, if that is marked too.
pub fn unmarked(rt: &TokenStream) -> TokenStream {
    let allow = allowed_lints();
    quote!(#[doc(hidden)] #allow fn __overrides() -> impl #rt::resolve::Overrides where Self: ::core::marker::Sized {})
}

/// The same function in a marked impl.
pub fn marked(block: &ItemImpl, rt: &TokenStream) -> TokenStream {
    // A macro might define any method.
    if block.items.iter().any(|item| matches!(item, ImplItem::Macro(_))) {
        return TokenStream::new();
    }
    let names = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method.sig.ident.to_string()),
        _ => None,
    });
    let allow = allowed_lints();
    quote! {
        #allow
        fn __overrides() -> impl #rt::resolve::Overrides where Self: ::core::marker::Sized {
            struct Methods;
            impl #rt::resolve::Overrides for Methods {
                const METHODS: #rt::Option<&'static [&'static str]> = #rt::Some(&[#(#names),*]);
            }
            Methods
        }
    }
}

/// For the derivatives of a trait's default method.
pub fn is_inherited(own_trait: &TokenStream, method: &Ident, rt: &TokenStream) -> TokenStream {
    let name = method.to_string();
    refuse_unless(method, &quote!(#rt::resolve::inherits(&<Self as #own_trait>::__overrides, #name)), "impl", rt)
}

/// For the derivatives of a method in an impl of a trait. A call finds an inherent method of that name first, and if
/// that is not marked, it finds these derivatives all the same. The second part goes beside the impl.
pub fn is_unshadowed(block: &ItemImpl, signature: &Signature, rt: &TokenStream) -> (TokenStream, TokenStream) {
    let (name, sibling) = (&signature.name, receiver_method(&signature.name.to_string(), Span::call_site()));
    // The methods of standard types are found by other means.
    let Some((own_trait, _)) = block.trait_.as_ref().filter(|_| signature.types.self_ty == Ty::Struct) else {
        return Default::default();
    };
    if block.generics.params.len() > block.generics.lifetimes().count() {
        let is_same = |name: &Ident, generics: &[Ident]| quote!(#rt::resolve::gives_something(&|| #rt::resolve::Pair(Self::#name, <Self as #own_trait>::#name::<#(#generics),*>).get()));
        let has_receiver = signature.params.first().is_some_and(|param| param.is_receiver);
        if !has_receiver
            || signature.anonymous_generics > 0
            || signature.params.iter().any(|param| param.closure.is_some())
        {
            return Default::default();
        }
        let (is_own, is_unmarked) = (is_same(name, &generic_names(&signature.generics)), is_same(&sibling, &[]));
        return (refuse_unless(name, &quote!(#is_own || !#is_unmarked), "inherent_method", rt), TokenStream::new());
    }
    // In a module of its own the type has only its inherent items, and the constants that stand in for missing ones.
    let (this, mut hasher) = (without_lifetimes(&block.self_ty), DefaultHasher::new());
    quote!(#own_trait #this #name).to_string().hash(&mut hasher);
    let module = format_ident!("__inherent_{:x}", hasher.finish());
    let beside = quote! {
        #[no_implicit_prelude]
        #[allow(dead_code, non_upper_case_globals, clippy::all, clippy::pedantic, clippy::nursery)]
        mod #module {
            pub(super) struct Key;
            pub(super) trait Names { type This: ?::core::marker::Sized; }
            trait Missing { const #name: u8 = 0; const #sibling: u8 = 0; }
            impl<T: ?::core::marker::Sized> Missing for T {}
            type This = <Key as Names>::This;
            pub(super) const IS_SAFE: bool = ::core::mem::size_of_val(&This::#name) != 0 || ::core::mem::size_of_val(&This::#sibling) == 0;
        }
        impl #module::Names for #module::Key { type This = #this; }
    };
    (refuse_unless(name, &quote!(#module::IS_SAFE), "inherent_method", rt), beside)
}

fn refuse_unless(method: &Ident, holds: &TokenStream, unmarked: &str, rt: &TokenStream) -> TokenStream {
    let span = Span::call_site().located_at(method.span());
    let (rt, advice) = (respan(rt, span), format_ident!("add_differentiable_to_the_{unmarked}", span = span));
    quote_spanned!(span=> const { #rt::resolve::#advice(#holds) };)
}
