//! Keeps a trait method's derivatives from being taken for those of a method that overrides or shadows it.
//!
//! Each check is a constant in the derivative, so rustc refuses only where that derivative is really used.

use std::sync::atomic::{AtomicUsize, Ordering};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{ImplItem, ItemImpl, ItemTrait, TraitItemFn};

use crate::abi::receiver_method;
use crate::emit::sibling::allowed_lints;
use crate::emit::types::{generic_names, respan, without_lifetimes};
use crate::ir::Ty;
use crate::syntax::body::each_ident;
use crate::syntax::signature::Signature;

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
    let (allow, own_trait) = (allowed_lints(), block.trait_.as_ref().map(|(path, _)| path));
    let mut defaults = own_trait.cloned();
    defaults.iter_mut().flat_map(|path| &mut path.segments).for_each(|segment| segment.arguments = Default::default());
    let this = concrete_type(block).into_iter();
    quote! {
        #defaults! { (#rt) #own_trait #(, #this)* }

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

/// The impl's type, if a module can name it without its generic parameters.
fn concrete_type(block: &ItemImpl) -> Option<syn::Type> {
    (block.generics.params.len() == block.generics.lifetimes().count()).then(|| without_lifetimes(&block.self_ty))
}

/// The default methods of a trait, and whether any impl can name each without knowing its signature.
#[derive(Default)]
pub struct Defaults(Vec<(Ident, bool)>);

impl Defaults {
    /// The checks for the derivatives of a trait's method, in case it is a default.
    pub fn precondition(&mut self, own_trait: &TokenStream, method: &TraitItemFn, rt: &TokenStream) -> TokenStream {
        let (signature, name) = (&method.sig, method.sig.ident.to_string());
        let inherits = quote!(#rt::resolve::inherits(&<Self as #own_trait>::__overrides, #name));
        let mut checks = refuse_unless(&signature.ident, &inherits, "impl", rt);
        let mut is_generic = signature.generics.params.len() > signature.generics.lifetimes().count();
        each_ident(signature.inputs.to_token_stream(), &mut |word| is_generic |= word == "impl");
        let is_conditional = signature.generics.where_clause.is_some()
            || method.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"));
        if method.default.is_some() && signature.receiver().is_some() {
            let test = shadow_test(&signature.ident);
            checks.extend(quote!(<Self as #own_trait>::#test::<()>();));
            self.0.push((signature.ident.clone(), !is_generic && !is_conditional));
        }
        checks
    }

    /// The trait's hidden tests, which pass, and a macro with the trait's name by which a marked impl writes real ones.
    /// Only the trait knows the names, and only the impl the type. An import of the trait brings the macro along.
    pub fn into_tests(self, definition: &ItemTrait) -> (TokenStream, TokenStream) {
        let (allow, rt) = (allowed_lints(), quote!(__rt));
        // A constant in a generic function is evaluated only if that is used.
        let head = |name: &Ident| {
            let test = shadow_test(name);
            quote!(#[doc(hidden)] #[inline(always)] #allow fn #test<__Used>() where Self: ::core::marker::Sized)
        };
        let tests = self.0.iter().map(|(name, is_nameable)| {
            let (head, imports) = (head(name), quote!(use $rt as __rt; use __rt::prelude::*;));
            if *is_nameable {
                let check = is_not_inherent(&quote!($own_trait), name, &[], &rt);
                return quote!(#head { #imports #check });
            }
            let check = lacks_inherent(&quote!($this), name, &rt);
            quote!($(#head { #imports #check })?)
        });
        let (name, visibility, unique) = (&definition.ident, &definition.vis, unique_name());
        let export = matches!(visibility, syn::Visibility::Public(_)).then(|| quote!(#[macro_export]));
        let beside = quote! {
            #[doc(hidden)]
            #[allow(unused_macros, non_local_definitions)]
            #export
            macro_rules! #unique { (($rt:path) $own_trait:path $(, $this:ty)?) => { #(#tests)* }; }
            #[doc(hidden)]
            #[allow(unused_imports, unreachable_pub, clippy::all, clippy::pedantic, clippy::nursery)]
            #visibility use #unique as #name;
        };
        (self.0.iter().map(|(name, _)| head(name)).map(|head| quote!(#head {})).collect(), beside)
    }
}

fn shadow_test(method: &Ident) -> Ident {
    format_ident!("__{}_is_unshadowed", method, span = Span::call_site())
}

/// A name that no other item of the crate has, as an exported macro needs.
fn unique_name() -> Ident {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    format_ident!("__defaults_{}", MADE.fetch_add(1, Ordering::Relaxed))
}

/// In an impl, refuses an inherent method called `name` unless that is marked.
fn is_not_inherent(own_trait: &TokenStream, name: &Ident, generics: &[Ident], rt: &TokenStream) -> TokenStream {
    let is_same = |name: &Ident, generics: &[Ident]| {
        let pair = quote!(#rt::resolve::Pair(Self::#name, <Self as #own_trait>::#name::<#(#generics),*>));
        quote!(#rt::resolve::gives_something(&|| #pair.get()))
    };
    let (is_own, is_unmarked) =
        (is_same(name, generics), is_same(&receiver_method(&name.to_string(), Span::call_site()), &[]));
    refuse_unless(name, &quote!(#is_own || !#is_unmarked), "inherent_method", rt)
}

/// For the derivatives of a method in an impl of a trait. A call finds an inherent method of that name first, and if
/// that is not marked, it finds these derivatives all the same.
pub fn is_unshadowed(block: &ItemImpl, signature: &Signature, rt: &TokenStream) -> TokenStream {
    // The methods of standard types are found by other means.
    let Some((own_trait, _)) = block.trait_.as_ref().filter(|_| signature.types.self_ty == Ty::Struct) else {
        return TokenStream::new();
    };
    if let Some(this) = concrete_type(block) {
        return lacks_inherent(&this.to_token_stream(), &signature.name, rt);
    }
    let has_receiver = signature.params.first().is_some_and(|param| param.is_receiver);
    if !has_receiver || signature.anonymous_generics > 0 || signature.params.iter().any(|param| param.closure.is_some())
    {
        return TokenStream::new();
    }
    is_not_inherent(&own_trait.to_token_stream(), &signature.name, &generic_names(&signature.generics), rt)
}

/// The same test for a concrete type. In a module of its own the type has only its inherent items, and the
/// constants that stand in for missing ones.
fn lacks_inherent(this: &TokenStream, name: &Ident, rt: &TokenStream) -> TokenStream {
    let (module, sibling) = (format_ident!("__inherent"), receiver_method(&name.to_string(), Span::call_site()));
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
    let check = refuse_unless(name, &quote!(#module::IS_SAFE), "inherent_method", rt);
    quote!({ #beside #check })
}

fn refuse_unless(method: &Ident, holds: &TokenStream, unmarked: &str, rt: &TokenStream) -> TokenStream {
    let span = Span::call_site().located_at(method.span());
    let (rt, advice) = (respan(rt, span), format_ident!("add_differentiable_to_the_{unmarked}", span = span));
    quote_spanned!(span=> const { #rt::resolve::#advice(#holds) };)
}
