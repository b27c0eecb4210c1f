//! Everything that is generated for one function.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::both_sweeps::{BothSweeps, Gives};
pub use super::forward_fn::Body;
use super::forward_fn::forward_fn;
use super::jacobian::Matrices;
pub use super::jvp_fn::LinearBody;
use super::jvp_fn::{jvp, linearized_fn};
use super::public_fns::{explanation, public_fns};
use super::second_order::products;
pub use super::types::Api;
use crate::syntax::signature::OwnerKind;

/// Generated code is not the user's to fix.
pub fn allowed_lints() -> TokenStream {
    quote! {
        #[allow(unused, non_snake_case, non_camel_case_types, irrefutable_let_patterns, unreachable_pub, private_bounds)]
        #[allow(private_interfaces, unused_qualifications, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
    }
}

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
    /// Whether a derivative may pass through a closure parameter. Only a differentiated caller can say what that is.
    pub needs_caller: bool,
    pub reverse: Option<Body<'a>>,
    pub forward: Option<LinearBody<'a>>,
    /// Reverse mode, on the linearized function.
    pub second: Option<Body<'a>>,
}

/// For a free function, a type of the same name. For a method, its siblings. `more` adds to them, given their visibility.
pub fn companion(
    api: &Api<'_>,
    modes: &Modes<'_>,
    visibility: &syn::Visibility,
    rt_name: &Ident,
    more: impl FnOnce(&TokenStream) -> TokenStream,
) -> TokenStream {
    let (name, allow) = (&api.signature.name, allowed_lints());
    let own = if api.is_free() { quote!(pub) } else { quote!(#allow #visibility) };
    // A trait's public functions serve all its impls.
    let public = (api.signature.owner.kind != OwnerKind::TraitImpl).then(|| public_functions(api, modes, &own));
    let (hidden, more) = (hidden_functions(api, modes, &own, rt_name), more(&own));
    if !api.is_free() {
        return quote!(#hidden #public #more);
    }
    let (doc, rt) = (format!("The derivatives of the function `{name}`."), &api.rt);
    // What a caller in reverse mode finds instead of a function. Its type is the advice.
    let advice = modes.reverse.is_none().then(|| {
        quote! {
            #[doc(hidden)]
            #[allow(non_upper_case_globals)]
            pub const __forward: #rt::AddReverseToTheFunctionsModes = #rt::AddReverseToTheFunctionsModes;
        }
    });
    quote! {
        #[doc = #doc]
        #allow
        #[allow(missing_debug_implementations, missing_copy_implementations)]
        #visibility enum #name {}

        #allow
        impl #name { #advice #hidden #public #more }
    }
}

/// What differentiated callers use.
pub fn hidden_functions(api: &Api<'_>, modes: &Modes<'_>, visibility: &TokenStream, rt_name: &Ident) -> TokenStream {
    let is_required =
        matches!(modes.reverse, Some(Body::Required(_))) || matches!(modes.forward, Some(LinearBody::Required));
    let inline = (!is_required).then(|| api.inline());
    let prefix = quote!(#[doc(hidden)] #inline #visibility);
    let mut functions: TokenStream =
        modes.reverse.iter().map(|body| forward_fn(api, body, modes, &prefix, rt_name)).collect();
    if let Some(body) = &modes.forward {
        let linear = Api { signature: &api.linear_signature(), rt: api.rt.clone() };
        functions.extend(linearized_fn(&linear, body, &prefix, rt_name));
        functions.extend(modes.second.iter().map(|body| forward_fn(&linear, body, modes, &prefix, rt_name)));
    }
    functions
}

fn public_functions(api: &Api<'_>, modes: &Modes<'_>, visibility: &TokenStream) -> TokenStream {
    let second = modes.second.iter().map(|body| {
        let linear = Api { signature: &api.linear_signature(), rt: api.rt.clone() };
        BothSweeps::new(&linear, body).standalone(&linear.sibling("vjp"), visibility, Gives::Value, false)
    });
    match modes.audience {
        Audience::Callers => return TokenStream::new(),
        Audience::Rules => {
            let vjp =
                |body| BothSweeps::new(api, body).standalone(&api.sibling("vjp"), visibility, Gives::Nothing, true);
            return modes.reverse.iter().map(vjp).chain(second).collect();
        }
        Audience::Users => {}
    }
    let rt = &api.rt;
    let mut functions: TokenStream = modes.reverse.iter().map(|body| explanation(api, body, visibility)).collect();
    if modes.needs_caller {
        let (advice, names) =
            (quote!(#rt::MakeTheClosureInsideADifferentiableFunction), ["grad", "value_and_grad", "vjp", "jvp"]);
        let names = names.into_iter().filter(|_| api.is_free()).map(|name| api.sibling(name));
        functions
            .extend(quote!(#(#[doc(hidden)] #[allow(non_upper_case_globals)] pub const #names: #advice = #advice;)*));
        return functions;
    }
    functions.extend(modes.reverse.iter().map(|body| public_fns(api, body, visibility)));
    functions.extend(modes.forward.iter().map(|_| jvp(api, visibility)));
    if api.takes_closure() {
        return functions;
    }
    let matrices = Matrices::new(api, visibility);
    let mut whole: TokenStream =
        matrices.iter().map(|matrices| matrices.jacobians(modes.reverse.is_some(), modes.forward.is_some())).collect();
    functions.extend(second);
    if let Some(body) = modes.second.as_ref().filter(|_| api.may_return_float()) {
        let linear = Api { signature: &api.linear_signature(), rt: api.rt.clone() };
        // It gives no result, so it need not compute one.
        whole.extend(BothSweeps::new(&linear, body).standalone(
            &linear.sibling("pull"),
            visibility,
            Gives::Nothing,
            false,
        ));
        whole.extend(products(api, visibility));
        whole.extend(matrices.iter().map(Matrices::hessian));
    }
    functions.extend(api.if_gradients_exist(whole));
    functions
}
