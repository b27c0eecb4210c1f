//! The functions that users call. Each is a few lines around a hidden function or one of the runtime's drivers.

mod jacobian;
pub mod jvp;
pub mod nested;
mod reverse;
pub mod second;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::companion::{Audience, Modes};
use crate::emit::run::Run;
use crate::emit::types::Api;
use crate::ir::{Prim, Ty};

pub fn functions(api: &Api<'_>, modes: &Modes<'_>) -> TokenStream {
    let (signature, linear) = (api.signature, api.linear_signature());
    let linear = api.of(&linear);
    let first = modes.reverse.as_ref().map(|body| Run { api, body });
    let second = modes.second.as_ref().map(|body| Run { api: &linear, body });
    let for_rules = |run: &Option<Run<'_>>| run.iter().map(reverse::for_rules).collect::<TokenStream>();
    match modes.audience {
        _ if signature.is_for_callers_only() => return TokenStream::new(),
        Audience::Callers => return TokenStream::new(),
        Audience::Rules => return [for_rules(&first), for_rules(&second)].into_iter().collect(),
        Audience::Users => {}
    }
    let mut functions: TokenStream = first.iter().map(reverse::explanation).collect();
    if modes.needs_caller {
        functions.extend(advice(
            api,
            &["grad", "value_and_grad", "vjp", "jvp"],
            "MakeTheClosureInsideADifferentiableFunction",
        ));
        return functions;
    }
    if api.active().next().is_none() && signature.params.iter().any(|param| param.is_underived) {
        functions.extend(advice(
            api,
            &["grad", "value_and_grad", "vjp", "jvp"],
            "DeriveDifferentiableForAParametersType",
        ));
        return functions;
    }
    let has_gradient = api.may_return_float() || api.fallible_float().is_some();
    let no_gradient = match signature.types.read(&signature.output) {
        _ if first.is_none() => Some("AddReverseToTheFunctionsModes"),
        Ty::Tuple(parts) if parts.len() == 2 && parts[0].is_float() && !parts[1].is_float() => {
            Some("AddAuxToTheFunctionsOptions")
        }
        _ => (!has_gradient).then_some("CallJacobianOrVjpSinceTheResultIsNoFloat"),
    };
    functions.extend(no_gradient.map(|name| advice(api, &["grad", "value_and_grad"], name)));
    functions.extend(modes.forward.is_none().then(|| advice(api, &["jvp"], "AddForwardToTheFunctionsModes")));
    functions.extend(first.iter().map(reverse::functions));
    functions.extend(modes.forward.iter().map(|_| jvp::jvp(api)));
    if api.takes_closure() {
        return functions;
    }
    // A method with the name of a float's is also reached through a rule.
    if !api.is_free() && Prim::method(&signature.name.to_string(), signature.params.len()).is_some() {
        functions.extend(for_rules(&second));
    }
    let has_one_result = signature.pair.is_none();
    let mut whole = TokenStream::from_iter(
        has_one_result.then(|| jacobian::jacobians(api, first.is_some(), modes.forward.is_some())),
    );
    if let Some(run) = &second {
        whole.extend(
            [second::sweep(api, run)]
                .into_iter()
                .chain((has_one_result && api.active().next().is_some()).then(|| nested::derivatives(api))),
        );
        whole.extend(
            api.may_return_float().then(|| [second::products(api), jacobian::hessian(api)]).into_iter().flatten(),
        );
    }
    functions.extend(api.if_gradients_exist(whole));
    functions
}

/// Constants in the place of a free function's derivatives that do not exist. rustc shows their type, which is the advice.
fn advice(api: &Api<'_>, names: &[&str], advice: &str) -> TokenStream {
    let (rt, advice, names) =
        (&api.rt, format_ident!("{advice}"), names.iter().filter(|_| api.is_free()).map(|name| api.sibling(name)));
    quote!(#(#[doc(hidden)] pub const #names: #rt::#advice = #rt::#advice;)*)
}
