//! `jvp`, and the parameters that it shares with `hvp`: the function's own, each active one followed by its tangent.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::emit::sibling::hygienic;
use crate::emit::types::{Api, argument, borrowed};
use crate::syntax::signature::{Parameter, Passing};

pub(super) fn jvp(api: &Api<'_>) -> TokenStream {
    let (rt, checks) = (&api.rt, checks(api));
    let call = api.call_linearized(&quote!(()), &|param| match &param.closure {
        Some(closure) => api.constant_closure(&param.name, closure),
        None => [argument(param), fed(api, param)],
    });
    let result = if api.signature.returns_unit() { quote!(#call;) } else { quote!(#rt::without_negative_zeros(#call)) };
    let result =
        api.as_declared().map_or(result.clone(), |cast| hygienic!(let both_ = #result; (both_.0 #cast, both_.1)));
    let doc = "Runs `{}`, and gives its derivative along the tangents that follow the active parameters.\n\n\
               # Panics\n\nWhere the function does, and if a tangent has the wrong shape.";
    let function = api.public("jvp", doc).inlined_alike().checking(!checks.is_empty());
    function.define(&declarations(api), &output(api), quote!(#checks #result))
}

pub(super) fn declarations(api: &Api<'_>) -> TokenStream {
    api.followed(&|param| api.declaration(param), &|param| {
        let (tangent, ty) = (api.local("dot_", param), passed_tangent(api, param));
        quote!(#tangent: #ty)
    })
}

pub(super) fn checks(api: &Api<'_>) -> TokenStream {
    let check = |param: &Parameter| {
        let (value, tangent) = (borrowed(param, &param.name), borrowed(param, &api.local("dot_", param)));
        api.check_shape(&format!("the tangent of `{}`", param.name), &param.referent, &value, &tangent)
    };
    api.active().map(check).collect()
}

/// A parameter's tangent, as the linearized function takes it.
pub(super) fn fed(api: &Api<'_>, param: &Parameter) -> TokenStream {
    let (rt, tangent) = (&api.rt, api.local("dot_", param));
    let borrowed = borrowed(param, &tangent);
    if param.passing == Passing::Exclusive { quote!(#tangent) } else { quote!(#rt::direction(#borrowed)) }
}

/// A tangent is passed the way its parameter is.
pub(super) fn passed_tangent(api: &Api<'_>, param: &Parameter) -> TokenStream {
    passed(param, &api.gradient(param))
}

/// An owned value or its type, as the argument that `param` takes.
pub fn passed(param: &Parameter, owned: &dyn quote::ToTokens) -> TokenStream {
    match param.passing {
        Passing::Value => quote!(#owned),
        Passing::Shared => quote!(&#owned),
        Passing::Exclusive => quote!(&mut #owned),
    }
}

fn output(api: &Api<'_>) -> TokenStream {
    let (value, tangent) = (api.signature.declared_output(), api.tangent(&api.signature.output));
    if api.signature.returns_unit() { quote!(()) } else { quote!((#value, #tangent)) }
}

/// A statement that compiles only if `rule` has the signature of `jvp`, and otherwise shows that signature.
pub fn rule_check(api: &Api<'_>, rule: &syn::Path) -> TokenStream {
    let (types, output) =
        (api.followed(&|Parameter { ty, .. }| quote!(#ty), &|param| passed_tangent(api, param)), output(api));
    quote_spanned!(rule.span()=> let _: fn(#types) -> #output = #rule;)
}
