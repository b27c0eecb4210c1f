//! Keeps a trait method's derivatives from being taken for those of a method that overrides or shadows it.
//!
//! Each check is a constant in the derivative, so rustc refuses only where that derivative is really used.

use std::sync::atomic::{AtomicUsize, Ordering};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{ImplItem, ItemImpl, ItemTrait, TraitItemFn};

use super::objects::can_be_erased;
use crate::abi::receiver_method;
use crate::emit::sibling::allowed_lints;
use crate::emit::types::{generic_names, respan, without_lifetimes};
use crate::ir::{Prim, Ty};
use crate::syntax::body::each_ident;
use crate::syntax::members::owners_of_unmarked;
use crate::syntax::signature::Signature;
use crate::syntax::types::last_segment;

/// The hidden function of a marked trait whose result's type lists the methods of an impl, if that is marked too.
pub fn unmarked(rt: &TokenStream) -> TokenStream {
    let allow = allowed_lints();
    quote!(#[doc(hidden)] #allow fn __overrides() -> impl #rt::resolve::Overrides where Self: ::core::marker::Sized {})
}

/// The same function in a marked impl, with the tests of its defaults. What those need is added to `beside`.
pub fn marked(block: &ItemImpl, rt: &TokenStream, beside: &mut TokenStream) -> TokenStream {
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
    let (this, module) = concrete_type(block).map(|this| (this, unique_name("inherent"))).unzip();
    beside.extend(this.map(|this| quote!(#defaults! { #module, #this })));
    let erasing = can_be_erased(block).then(|| quote!(#defaults! { dyn [#rt] [#own_trait] }));
    quote! {
        #defaults! { (#rt) #own_trait, #module }
        #erasing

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
    /// The checks for the derivatives that a trait has for a method. Without a default, they always fail.
    pub fn precondition(&mut self, own_trait: &TokenStream, method: &TraitItemFn, rt: &TokenStream) -> TokenStream {
        let (signature, name) = (&method.sig, method.sig.ident.to_string());
        let has_default = method.default.is_some();
        let inherits = quote!(#rt::resolve::inherits(&<Self as #own_trait>::__overrides, #name) && #has_default);
        let mut checks = refuse_unless(&signature.ident, &inherits, "impl", rt);
        let mut is_generic = signature.generics.params.len() > signature.generics.lifetimes().count();
        each_ident(signature.inputs.to_token_stream(), &mut |word| is_generic |= word == "impl");
        let is_conditional = signature.generics.where_clause.is_some()
            || method.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"));
        if has_default && signature.receiver().is_some() {
            let test = shadow_test(&signature.ident);
            checks.extend(quote!(<Self as #own_trait>::#test::<()>();));
            self.0.push((signature.ident.clone(), !is_generic && !is_conditional));
        }
        checks
    }

    /// The trait's hidden tests, which pass, and a macro with the trait's name by which a marked impl writes real ones.
    /// Only the trait knows the names, and only the impl the type. An import of the trait brings the macro along.
    /// It writes the impl's `erasing` methods too.
    pub fn into_tests(self, definition: &ItemTrait, erasing: Option<TokenStream>) -> (TokenStream, TokenStream) {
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
            let check = refuse_unless(name, &quote!($module::#name), "inherent_method", &rt);
            quote!($(#head { #imports #check })?)
        });
        let (name, visibility, unique) = (&definition.ident, &definition.vis, unique_name("defaults"));
        let unnameable = Vec::from_iter(self.0.iter().filter(|(_, is_nameable)| !is_nameable).map(|(name, _)| name));
        let module = (!unnameable.is_empty()).then(|| inherent_tests(&quote!($module), &quote!($this), &unnameable));
        let export = matches!(visibility, syn::Visibility::Public(_)).then(|| quote!(#[macro_export]));
        let beside = quote! {
            #[doc(hidden)]
            #[allow(unused_macros, non_local_definitions)]
            #export
            macro_rules! #unique {
                (dyn [$($rt:tt)*] [$($own_trait:tt)*]) => { #erasing };
                (($rt:path) $own_trait:path, $($module:ident)?) => { #(#tests)* };
                ({ $($marked:tt)* } $unmarked:tt) => { $($marked)* };
            ($module:ident, $this:ty) => { #module };
            }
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
fn unique_name(stem: &str) -> Ident {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    format_ident!("__{stem}_{}", MADE.fetch_add(1, Ordering::Relaxed))
}

/// In an impl, refuses an inherent method called `name` unless that is marked.
fn is_not_inherent(own_trait: &TokenStream, name: &Ident, generics: &[Ident], rt: &TokenStream) -> TokenStream {
    let sibling = receiver_method(&name.to_string(), Span::call_site());
    let (is_own, is_unmarked) =
        (is_the_traits(own_trait, name, generics, rt), is_the_traits(own_trait, &sibling, &[], rt));
    // A caller tells a float's own method from this one by itself.
    let floats = [quote!(f32), quote!(f64)].into_iter().filter(|_| Prim::named(&name.to_string()).is_some());
    let is_float = floats.map(|float| {
        let pair = quote!(#rt::resolve::Pair(#rt::PhantomData::<Self>, #rt::PhantomData::<#float>));
        quote!(#rt::resolve::gives_something(&|| #pair.get()))
    });
    refuse_unless(name, &quote!(#is_own || !#is_unmarked #(|| #is_float)*), "inherent_method", rt)
}

/// The same where the derivatives are inherent themselves, so that no other method of that name can be marked.
pub fn is_not_inherent_at_all(own_trait: &syn::Path, name: &Ident, rt: &TokenStream) -> TokenStream {
    refuse_unless(name, &is_the_traits(&own_trait.to_token_stream(), name, &[], rt), "inherent_method", rt)
}

fn is_the_traits(own_trait: &TokenStream, name: &Ident, generics: &[Ident], rt: &TokenStream) -> TokenStream {
    let pair = quote!(#rt::resolve::Pair(Self::#name, <Self as #own_trait>::#name::<#(#generics),*>));
    quote!(#rt::resolve::gives_something(&|| #pair.get()))
}

/// For the derivatives of a method in an impl of a trait. A call finds an inherent method of that name first, and if
/// that is not marked, it finds these derivatives all the same. The surest test needs a module `beside` the impl.
pub fn is_unshadowed(
    block: &ItemImpl,
    signature: &Signature,
    rt: &TokenStream,
    beside: Option<&mut TokenStream>,
) -> TokenStream {
    // The methods of standard types are found by other means.
    let Some((own_trait, _)) = block.trait_.as_ref().filter(|_| signature.types.self_ty == Ty::Struct) else {
        return TokenStream::new();
    };
    if let Some((this, beside)) = concrete_type(block).zip(beside) {
        let (module, name) = (unique_name("inherent"), &signature.name);
        beside.extend(inherent_tests(&quote!(#module), &quote!(#this), &[name]));
        return refuse_unless(name, &quote!(#module::#name), "inherent_method", rt);
    }
    let has_receiver = signature.params.first().is_some_and(|param| param.is_receiver);
    // The test below misses one that only some of the impl's types have.
    let is_own = |owner: &String| last_segment(&block.self_ty).is_some_and(|last| last.ident == owner);
    if has_receiver && owners_of_unmarked(&signature.name).iter().any(is_own) {
        return refuse_unless(&signature.name, &quote!(false), "inherent_method", rt);
    }
    if !has_receiver || signature.anonymous_generics > 0 || signature.params.iter().any(|param| param.closure.is_some())
    {
        return TokenStream::new();
    }
    is_not_inherent(&own_trait.to_token_stream(), &signature.name, &generic_names(&signature.generics), rt)
}

/// A module with a `bool` for each name, which says that the type has no unmarked inherent item of that name. In a
/// module of its own it has only those items, and the constants that stand in for missing ones.
fn inherent_tests(module: &TokenStream, this: &TokenStream, names: &[&Ident]) -> TokenStream {
    let siblings = Vec::from_iter(names.iter().map(|name| receiver_method(&name.to_string(), Span::call_site())));
    quote! {
        #[no_implicit_prelude]
        #[allow(dead_code, non_upper_case_globals, clippy::all, clippy::pedantic, clippy::nursery)]
        mod #module {
            pub(super) struct Key;
            pub(super) trait Names { type This: ?::core::marker::Sized; }
            trait Missing { #(const #names: u8 = 0; const #siblings: u8 = 0;)* }
            impl<T: ?::core::marker::Sized> Missing for T {}
            type This = <Key as Names>::This;
            #(pub(super) const #names: bool = ::core::mem::size_of_val(&This::#names) != 0 || ::core::mem::size_of_val(&This::#siblings) == 0;)*
        }
        impl #module::Names for #module::Key { type This = #this; }
    }
}

fn refuse_unless(method: &Ident, holds: &TokenStream, unmarked: &str, rt: &TokenStream) -> TokenStream {
    let span = Span::call_site().located_at(method.span());
    let (rt, advice) = (respan(rt, span), format_ident!("add_differentiable_to_the_{unmarked}", span = span));
    quote_spanned!(span=> const { #rt::resolve::#advice(#holds) };)
}
