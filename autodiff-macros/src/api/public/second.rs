//! `hvp` and `grad_and_hvp`, and the one sweep that all second derivatives come from. See the runtime's `SecondOrder`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::jvp;
use crate::emit::run::{Gradients, Run};
use crate::emit::sibling::hygienic;
use crate::emit::types::{Api, argument, borrowed};
use crate::syntax::signature::{Parameter, Passing};

/// It takes the arguments of `jvp`, and a seed on that function's result. `run` is that of the linearized function.
pub(super) fn sweep(api: &Api<'_>, run: &Run<'_>) -> TokenStream {
    let (rt, linear, count) = (&api.rt, run.api, api.signature.params.len());
    // Each parameter's two adjoints, as the linearized function names them.
    let adjoints = |param: &Parameter| {
        let at = usize::from(api.is_free()) + api.position(param);
        [at, at + count].map(|at| linear.local("d_", &linear.signature.params[at]))
    };
    let sums = api.active().map(|param| {
        let ([product, gradient], value) = (adjoints(param), borrowed(param, &param.name));
        // The tangent of a `&mut` argument always has an adjoint.
        let wanted =
            if param.passing == Passing::Exclusive { quote!(<#rt::Gradient as #rt::Wanted>) } else { quote!(W_) };
        quote!(let (mut #product, mut #gradient) = #wanted::sums::<P_, _>(#value);)
    });
    let args = api.linear_arguments(&api.plain(), &quote!(P_), &|param| [argument(param), jvp::fed(api, param)]);
    let memory = hygienic!(arena_.memory(#rt::StrongZeros));
    let memory = if run.is_fused() { quote!(W_::memory(#memory)) } else { memory };
    let (arena, code) = (run.own_arena(), run.code_on(&args, &hygienic!(memory_), Gradients::New));
    let [product, gradient] = [0, 1].map(|which| api.grouped(&|param| adjoints(param)[which].to_token_stream()));
    let (params, pair, seed) = (jvp::declarations(api), api.linear_output(), linear.tangent(&linear.signature.output));
    let gradient_ty = api.grouped_gradients();
    api.private("second").generic(quote!(P_: #rt::Rounding, W_: #rt::Wanted)).define(
        &hygienic!(#params seed_: #seed),
        &quote!(#rt::SecondOrder<#pair, #gradient_ty>),
        hygienic! {
            #(#sums)* #arena
            let memory_ = #memory;
            #code
            #rt::SecondOrder { value: value_, product: #product, gradient: #gradient }
        },
    )
}

/// A call of the sweep, where `wanted` names one of the runtime's `Wanted`.
pub(super) fn call(
    api: &Api<'_>,
    pass: &TokenStream,
    wanted: &str,
    args: &TokenStream,
    seed: &TokenStream,
) -> TokenStream {
    let (rt, wanted) = (&api.rt, format_ident!("{wanted}"));
    api.call_private("second", quote!(#pass, #rt::#wanted), &quote!(#args #seed))
}

pub(super) fn products(api: &Api<'_>) -> TokenStream {
    let (rt, checks, params, ty) = (&api.rt, jvp::checks(api), jvp::declarations(api), api.gradients());
    let args =
        api.followed(&|param| param.name.to_token_stream(), &|param| api.local("dot_", param).into_token_stream());
    let function = |suffix: &str, what: &str, wanted: &str, output: TokenStream, result: TokenStream| {
        let doc = format!(
            "{what} of `{{}}` times the tangents that follow the active parameters.\n\n\
             # Panics\n\nWhere the function does, and if a tangent has the wrong shape."
        );
        let call = call(api, &quote!(()), wanted, &args, &quote!(#rt::on_tangent()));
        let function = api.public(suffix, &doc).must_use().checking(!checks.is_empty()).of_float();
        function.define(&params, &output, hygienic!(#checks let second_ = #call; #result))
    };
    let (product, gradient) = (api.flattened(hygienic!(second_.product)), api.flattened(hygienic!(second_.gradient)));
    let both = function(
        "grad_and_hvp",
        "The gradient, and the Hessian",
        "Gradient",
        quote!((#ty, #ty)),
        quote!((#gradient, #product)),
    );
    let alone = function("hvp", "The Hessian", "Product", ty, product);
    quote!(#alone #both)
}

/// One argument of a rule's second-order `vjp`, with the places that its two gradients are added to.
pub struct SecondArgument {
    pub value: TokenStream,
    pub tangent: TokenStream,
    pub of_value: TokenStream,
    /// A `&mut` parameter must have this one.
    pub of_tangent: Option<TokenStream>,
}

/// A call of that `vjp`, which `owner` has.
pub fn call_for_rule(
    api: &Api<'_>,
    owner: &TokenStream,
    seed: &TokenStream,
    argument: &dyn Fn(&Parameter) -> SecondArgument,
) -> TokenStream {
    let (rt, vjp) = (&api.rt, format_ident!("{}_vjp", api.linearized_name()));
    let args = api.linear_arguments(owner, &quote!(()), &|param| {
        let SecondArgument { value, tangent, of_value, of_tangent } = argument(param);
        let value = if param.is_active { quote!(#value, &mut #of_value) } else { value };
        let of_tangent = match of_tangent {
            Some(gradient) if param.passing == Passing::Exclusive => quote!(&mut #gradient),
            Some(gradient) => quote!(#rt::Some(&mut #gradient)),
            None => quote!(#rt::None),
        };
        [value, quote!(#tangent, #of_tangent)]
    });
    quote!(<#owner>::#vjp(#(#args,)* #seed, #rt::StrongZeros))
}
