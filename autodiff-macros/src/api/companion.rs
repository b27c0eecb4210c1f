//! Everything that is generated for one function.

use proc_macro2::TokenStream;
use quote::quote;

use super::public;
use crate::abi;
use crate::emit::forward_half::{Body, Duties, forward_half};
use crate::emit::linearized_fn::{LinearBody, linearized_fn};
use crate::emit::sibling::allowed_lints;
use crate::emit::types::Api;
use crate::syntax::signature::OwnerKind;
use crate::syntax::source::{ModuleRival, rival_of_definition};

/// Who calls a function's derivatives, and so which of them it needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Users,
    /// The runtime's rule for an operator.
    Rules,
    /// Only differentiated code.
    Callers,
}

/// The code of each mode that was asked for.
pub struct Modes<'a> {
    pub audience: Audience,
    /// See [`Duties::needs_caller`].
    pub needs_caller: bool,
    pub reverse: Option<Body<'a>>,
    pub forward: Option<LinearBody<'a>>,
    /// Reverse mode, on the linearized function.
    pub second: Option<Body<'a>>,
}

/// The hidden and the public functions.
pub fn siblings(api: &Api<'_>, modes: &Modes<'_>) -> TokenStream {
    let duties = Duties { needs_caller: modes.needs_caller, mentions_method: modes.audience != Audience::Callers };
    let (rt, mut functions) = (&api.rt, TokenStream::new());
    match &modes.reverse {
        Some(body) => functions.extend(forward_half(api, body, duties)),
        // What a caller in reverse mode finds instead of a function. Its type is the advice.
        None if api.is_free() => functions.extend(quote! {
            #[doc(hidden)]
            pub const __forward: #rt::AddReverseToTheFunctionsModes = #rt::AddReverseToTheFunctionsModes;
        }),
        None => {}
    }
    if let Some(body) = &modes.forward {
        let linear = api.linear_signature();
        functions.extend(linearized_fn(&api.of(&linear), body));
        functions.extend(modes.second.iter().map(|body| forward_half(&api.of(&linear), body, duties)));
    }
    // A trait's public functions serve all its impls.
    functions.extend((api.signature.owner.kind != OwnerKind::TraitImpl).then(|| public::functions(api, modes)));
    functions
}

/// The siblings in their place: as they are in a trait or an impl of one, and otherwise in an `impl` of their own, which
/// sees the runtime at `path` by a short name. A free function gets a type of the same name for that. `beside` gives
/// other items for that type.
pub fn placed(
    api: &Api<'_>,
    path: &TokenStream,
    visibility: &syn::Visibility,
    siblings: TokenStream,
    beside: &dyn Fn(&TokenStream) -> TokenStream,
) -> TokenStream {
    let (name, owner, alias, allow) = (&api.signature.name, &api.signature.owner, &api.alias, allowed_lints());
    if owner.is_trait() {
        return siblings;
    }
    let ((generics, _, bounds), doc) =
        (owner.generics.split_for_impl(), format!("The derivatives of the function `{name}`."));
    let rival = api.is_free().then(|| rival_of_definition(name, visibility)).flatten();
    let own = if rival.is_some() { abi::keyed_companion(name) } else { name.clone() };
    let ty = owner.self_ty.as_ref().map_or(quote!(#own), |ty| quote!(#ty));
    let beside = beside(&ty);
    let companion = api.is_free().then(|| {
        let alias = match rival {
            Some(ModuleRival::Around) => Some(quote!(#allow type #name = #own;)),
            Some(ModuleRival::AroundGlob) => Some(quote!(#[doc = #doc] #allow #visibility type #name = #own;)),
            Some(ModuleRival::Crate) => Some(quote!(#allow pub(crate) type #name = #own;)),
            _ => None,
        };
        let (visibility, key) = (rival.map_or(quote!(#visibility), |_| quote!(pub)), abi::key(&name.to_string()));
        let keyed = rival.map(|_| quote!(impl #path::HasCompanion<#own> for #path::FunctionKey<#key> { type Companion = #own; }));
        quote! {
            #[doc = #doc]
            #[allow(unused, nonstandard_style, unreachable_pub, missing_debug_implementations, missing_copy_implementations)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
            #visibility enum #own {}

            #keyed
            #alias
        }
    });
    quote! {
        #companion

        #allow
        const _: () = {
            use #path as #alias;
            impl #generics #ty #bounds { #siblings } #beside
        };
    }
}
