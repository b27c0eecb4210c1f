//! Everything that is generated for one function.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub use super::forward_fn::Body;
use super::forward_fn::forward_fn;
pub use super::jvp_fn::LinearBody;
use super::jvp_fn::{jvp, linearized_fn};
use super::public_fns::public_fns;
use super::second_order::products;
pub use super::types::Api;
use crate::front::signature::OwnerKind;

/// Generated code is not the user's to fix.
pub fn allowed_lints() -> TokenStream {
    quote! {
        #[allow(unused, non_snake_case, non_camel_case_types, irrefutable_let_patterns, unreachable_pub, private_bounds)]
        #[allow(private_interfaces, unused_qualifications, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
    }
}

/// The code of each mode that was asked for.
pub struct Modes<'a> {
    pub reverse: Option<Body<'a>>,
    pub forward: Option<LinearBody<'a>>,
    /// Reverse mode, on the linearized function.
    pub second: Option<Body<'a>>,
}

/// For a free function, a type of the same name. For a method, its siblings.
pub fn companion(api: &Api<'_>, modes: &Modes<'_>, visibility: &syn::Visibility, rt_name: &Ident) -> TokenStream {
    let (name, allow) = (&api.signature.name, allowed_lints());
    if !api.is_free() {
        return functions(api, modes, &quote!(#allow #visibility), rt_name);
    }
    let (doc, functions) =
        (format!("The derivatives of the function `{name}`."), functions(api, modes, &quote!(pub), rt_name));
    quote! {
        #[doc = #doc]
        #allow
        #[allow(missing_debug_implementations, missing_copy_implementations)]
        #visibility enum #name {}

        #allow
        impl #name { #functions }
    }
}

fn functions(api: &Api<'_>, modes: &Modes<'_>, visibility: &TokenStream, rt_name: &Ident) -> TokenStream {
    let is_required =
        matches!(modes.reverse, Some(Body::Required)) || matches!(modes.forward, Some(LinearBody::Required));
    let (hidden, inline) = (quote!(#[doc(hidden)] #visibility), (!is_required).then(|| quote!(#[inline])));
    let (prefix, signature) = (quote!(#inline #hidden), modes.forward.as_ref().map(|_| api.linear_signature()));
    let linear = signature.as_ref().map(|signature| Api { signature, rt: api.rt.clone() });
    let (first, second) = (linear.as_ref().zip(modes.forward.as_ref()), linear.as_ref().zip(modes.second.as_ref()));

    let mut functions = TokenStream::new();
    functions.extend(modes.reverse.iter().map(|body| forward_fn(api, body, &prefix, rt_name)));
    functions.extend(first.map(|(linear, body)| linearized_fn(linear, body, &prefix, rt_name)));
    functions.extend(second.map(|(linear, body)| forward_fn(linear, body, &prefix, rt_name)));
    // The trait has the rest.
    if api.signature.owner.kind == OwnerKind::TraitImpl {
        return functions;
    }
    functions.extend(modes.reverse.iter().map(|body| public_fns(api, body, visibility)));
    // Only a differentiated caller can say what a closure's derivative is.
    if api.takes_closure() {
        return functions;
    }
    functions.extend(first.map(|_| jvp(api, visibility)));
    if let Some((linear, body)) = second {
        functions.extend(public_fns(linear, body, &hidden));
        functions.extend(api.may_return_float().then(|| api.if_gradients_exist(products(api, visibility))));
    }
    functions
}
