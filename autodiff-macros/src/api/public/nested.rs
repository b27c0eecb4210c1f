//! The derivatives of `grad`, `value_and_grad` and `jvp`, for a differentiated body that calls one of them.
//!
//! Each is a call of the [second-order sweep](super::second). An inner derivative is finished code by the time that an
//! outer one sees it, so their perturbations have nowhere to mix.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Generics, parse_quote};

use super::{jvp, second};
use crate::emit::checks::receiver_check;
use crate::emit::custom_rule::Rerun;
use crate::emit::forward_half::{Body, Duties, forward_half};
use crate::emit::linearized_fn::{LinearBody, linearized_fn};
use crate::emit::sibling::hygienic;
use crate::emit::types::{Api, borrowed};
use crate::syntax::signature::{OwnerKind, Parameter, Passing, Signature};
use crate::syntax::types::has_lifetime;

/// The sweep runs the function again, on arguments that may have had to be copied.
pub(super) fn derivatives(api: &Api<'_>) -> TokenStream {
    let Signature { params, output, .. } = api.signature;
    let is_repeatable = |param: &Parameter| param.passing != Passing::Exclusive && param.can_be_held();
    let may_borrow = has_lifetime(output) || api.signature.owner.borrowing_type().is_some();
    if !params.iter().all(is_repeatable) || may_borrow || api.signature.returns_unit() {
        return TokenStream::new();
    }
    // A gradient that is too long to be a tangent can have no derivative of its own.
    let gradients = [false, true].into_iter().filter(|_| api.may_return_float() && !api.is_grouped());
    gradients.map(|has_value| of_gradient(api, has_value)).chain([of_jvp(api)]).collect()
}

/// The Hessian is symmetric, so a seed on the gradient serves as a direction.
fn of_gradient(inner: &Api<'_>, has_value: bool) -> TokenStream {
    let (rt, output, gradient) = (&inner.rt, &inner.signature.output, inner.gradients());
    let direction = inner.gathered_locals("dot_");
    let (suffix, output, pattern, seed, result) = match has_value {
        true => (
            "value_and_grad",
            quote!((#output, #gradient)),
            hygienic!((on_value_, #direction)),
            hygienic!((on_value_, #rt::one())),
            hygienic!(second_.with_tangent()),
        ),
        false => {
            ("grad", gradient, direction, quote!(#rt::on_tangent()), hygienic!((second_.gradient, second_.product)))
        }
    };
    let signature = signature(inner, suffix, inner.float_result_generics(), &output);
    let api = &inner.of(&signature);
    let dot = |param: &Parameter| jvp::passed(param, &api.local("dot_", param));
    let pulled = second::call(inner, &quote!(()), "Product", &api.followed(&|param| api.as_passed(param), &dot), &seed);
    let args = api.followed(&|param| api.value_name(param).into_token_stream(), &dot);
    let pushed = second::call(inner, &quote!(()), "Everything", &args, &quote!(#rt::on_tangent()));
    let (terms, additions) = (api.gathered_locals("term_"), additions(api));
    let pullback = hygienic!(let #pattern = seed_; let #terms = #pulled.product; #additions);
    entries(inner, api, pullback, hygienic!(let second_ = #pushed; #result))
}

fn of_jvp(inner: &Api<'_>) -> TokenStream {
    let (rt, mut signature) = (&inner.rt, signature(inner, "jvp", inner.generics(), &inner.linear_output()));
    signature.params.clear();
    for param in &inner.signature.params {
        let (ty, referent) = (jvp::passed_tangent(inner, param), inner.gradient(param));
        let constant = Parameter::constant(inner.local("along_", param), parse_quote!(#ty));
        let direction =
            Parameter { passing: param.passing, referent: parse_quote!(#referent), is_active: true, ..constant };
        signature.params.extend([param.clone()].into_iter().chain(param.is_active.then_some(direction)));
    }
    let api = &inner.of(&signature);
    // The active parameters alternate between values and directions.
    let halves = |prefix: &str| {
        let locals = Vec::from_iter(api.active().map(|param| api.local(prefix, param)));
        let rank = |param: &Parameter| inner.active().take_while(|other| !std::ptr::eq(*other, param)).count();
        [0, 1].map(|half| inner.grouped(&|param| locals[2 * rank(param) + half].to_token_stream()))
    };
    let sweep = |args: &TokenStream| second::call(inner, &quote!(()), "Gradient", args, &hygienic!(seed_));
    let ([product, gradient], additions, pulled) =
        (halves("term_"), additions(api), sweep(&api.each(|param| api.as_passed(param))));
    let pullback = quote!(let #rt::SecondOrder { product: #product, gradient: #gradient, .. } = #pulled; #additions);

    let args = api.each(|param| match api.value_name(param) {
        value if param.passing == Passing::Value && !api.is_copy(param) => quote!(#rt::duplicate(&#value).get()),
        value => quote!(#value),
    });
    let (value, pushed, [of_values, of_direction]) = (inner.call_public("jvp", &args), sweep(&args), halves("dot_"));
    let pushed = hygienic! {
        let value_ = #value;
        #rt::jvp_of_jvp(value_, (#of_values, #of_direction), |seed_| #pushed)
    };
    entries(inner, api, pullback, pushed)
}

/// Adds each `term_x_` to the caller's adjoint.
fn additions(api: &Api<'_>) -> TokenStream {
    let (rt, [adjoints, terms]) =
        (&api.rt, ["d_", "term_"].map(|prefix| api.active().map(move |param| api.local(prefix, param))));
    quote!(#(#rt::add_gradient(#adjoints, #terms);)*)
}

fn signature(api: &Api<'_>, suffix: &str, mut generics: Generics, output: &TokenStream) -> Signature {
    let mut signature = api.signature.clone();
    signature.owner.implemented = None;
    let copied = |param: &&Parameter| param.passing == Passing::Value && !param.is_active && !api.is_copy(param);
    for Parameter { ty, .. } in signature.params.iter().filter(copied) {
        generics.make_where_clause().predicates.push(parse_quote!(for<'deferred> #ty: ::core::clone::Clone));
    }
    (signature.name, signature.output) = (api.sibling(suffix), parse_quote!(#output));
    (signature.generics, signature.anonymous_generics, signature.precondition) = (generics, 0, TokenStream::new());
    if api.is_free() {
        signature.owner.kind = OwnerKind::Inherent;
    }
    signature
}

/// The hidden functions of `api`, a derivative of `inner`. In `pushed`, each `dot_x_` is a tangent that it owns.
fn entries(inner: &Api<'_>, api: &Api<'_>, pullback: TokenStream, pushed: TokenStream) -> TokenStream {
    let (rt, never) =
        (&api.rt, Vec::from_iter(inner.signature.params.iter().map(|_| &api.rt).map(|rt| quote!(#rt::never()))));
    let modes =
        inner.each(|param| if param.passing == Passing::Shared { quote!(#rt::Again) } else { quote!(#rt::Once) });
    let inner = inner.call_forward_half(&quote!((#rt::never::<#rt::Memory<#rt::Own>>(), #modes)), &never);
    let reverse = forward_half(api, &Body::Rerun(Rerun { inner, pullback }), Duties::default());
    let (tangents, linear) = (api.gathered_locals("dot_"), api.linear_signature());
    let copies = api.gathered(&|param| {
        let (tangent, value) = (api.local("dot_", param), borrowed(param, &api.value_name(param)));
        quote!(#tangent.copied(#value))
    });
    let forward = linearized_fn(&api.of(&linear), &LinearBody::Written(quote!(let #tangents = #copies; #pushed)));
    [reverse, forward, receiver_check(api, false)].into_iter().collect()
}
