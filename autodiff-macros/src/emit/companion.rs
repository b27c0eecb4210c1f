//! Everything that is generated for one function.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub use super::forward_fn::Body;
use super::forward_fn::forward_fn;
use super::public_fns::public_fns;
pub use super::types::Api;
use crate::front::signature::OwnerKind;

/// Generated code is not the user's to fix.
pub fn allowed_lints() -> TokenStream {
    quote! {
        #[allow(unused, non_snake_case, non_camel_case_types, irrefutable_let_patterns, unreachable_pub, private_bounds)]
        #[allow(private_interfaces, unused_qualifications, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
    }
}

/// For a free function, a type of the same name. For a method, its siblings.
pub fn companion(api: &Api<'_>, body: &Body<'_>, visibility: &syn::Visibility, rt_name: &Ident) -> TokenStream {
    let (name, allow) = (&api.signature.name, allowed_lints());
    let inline = (!matches!(body, Body::Required)).then(|| quote!(#[inline]));
    let forward = |visibility: TokenStream| forward_fn(api, body, &quote!(#[doc(hidden)] #inline #visibility), rt_name);
    match api.signature.owner.kind {
        OwnerKind::Free => {
            let (doc, public) =
                (format!("The derivatives of the function `{name}`."), public_fns(api, body, &quote!(pub)));
            let forward = forward(quote!(pub));
            quote! {
                #[doc = #doc]
                #allow
                #[allow(missing_debug_implementations, missing_copy_implementations)]
                #visibility enum #name {}

                #allow
                impl #name {
                    #forward
                    #public
                }
            }
        }
        OwnerKind::TraitImpl => forward(allow),
        OwnerKind::Inherent | OwnerKind::Trait => {
            let public = public_fns(api, body, &quote!(#allow #visibility));
            let forward = forward(quote!(#allow #visibility));
            quote!(#forward #public)
        }
    }
}
