//! Runs the pipeline on one function, and puts the code beside it together.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::ad::linearize::{self, Convention};
use crate::emit::checks::name_checks;
use crate::emit::companion::{Api, Audience, Body, LinearBody, Modes, companion, hidden_functions};
use crate::emit::nested::{Nestable, nestables};
use crate::emit::recursion::Recursion;
use crate::emit::vector_form::vector_form;
use crate::errors::Errors;
use crate::ir::{Function, Prim};
use crate::pipeline::{self, Primal, Reversed};
use crate::syntax::body::each_ident;
use crate::syntax::callee::call_of_rule;
use crate::syntax::options::Options;
use crate::syntax::signature::{Owner, Signature};

#[derive(Clone)]
pub struct Source<'a> {
    pub attributes: &'a [syn::Attribute],
    pub visibility: &'a syn::Visibility,
    pub signature: &'a syn::Signature,
    /// `None` for a trait's method with no default.
    pub body: Option<&'a syn::Block>,
    pub audience: Audience,
    /// See [`Signature::precondition`].
    pub precondition: TokenStream,
}

pub fn runtime_path(options: &Options) -> TokenStream {
    let runtime = &options.runtime;
    quote!(#runtime::__private)
}

/// The code to put beside the function.
pub fn compile(source: &Source<'_>, owner: &Owner, options: &Options, errors: &mut Errors) -> TokenStream {
    let mut found = Errors::default();
    let mut signature = Signature::read(source.signature, owner, options, &mut found);
    signature.is_always_inlined = source.attributes.iter().any(is_inline_always);
    signature.precondition = source.precondition.clone();
    let has_signature = found.is_empty();
    errors.extend(found);
    // Even without one, look at the body, so that all the mistakes are reported together.
    let analysed =
        source.body.filter(|_| options.reads_body()).and_then(|body| pipeline::primal(&signature, body, errors));
    let (body, witness) = analysed.unzip();
    if !has_signature {
        return TokenStream::new();
    }
    if let (true, Some(rule), None) = (options.hessian, &options.reverse_rule, &options.forward_rule) {
        let message = "second derivatives through a custom rule come from its forward rule; \
                       add `forward = rule`, with `#[differentiable(reverse)]` on that function";
        errors.push(syn::Error::new_spanned(rule, message));
    }

    if is_named_as_a_step(&signature) && has_derivative(options, body.as_ref()) {
        let message = format!(
            "callers would take `{}` for the float method, whose derivative is zero; rename it",
            signature.name
        );
        errors.at(signature.name.span(), message);
    }

    let api = Api { signature: &signature, rt: runtime_path(options) };
    let primal = body.as_ref().filter(|_| options.reverse && options.reverse_rule.is_none());
    let swept = primal.map(|primal| pipeline::reverse(primal, &signature, options));
    let linear = |is_second_order| source.body.and_then(|_| linearized(&api, body.as_ref(), options, is_second_order));
    let first = options.forward.then(|| linear(false)).flatten();
    let first = first
        .map(|linear| pipeline::forward(linear, body.as_ref().filter(|_| options.forward_rule.is_none()), options));
    let second = options.hessian.then(|| linear(true)).flatten();
    let second = second.map(|linear| pipeline::hessian(&linear, &api.linear_signature(), options));
    let swept = swept.as_ref().map(|reversed| sweeps_body(reversed, &signature, options));
    let has_helper = options.simd && matches!(swept, Some(Body::Sweeps { recursion: Recursion::None, .. }));

    let declared = if options.recursive { Recursion::Sure } else { Recursion::None };
    let missing = || if source.body.is_none() { Body::Required(declared) } else { Body::Failed };
    let modes = Modes {
        audience: source.audience,
        needs_caller: api.takes_closure()
            && (owner.is_trait()
                || options.reverse_rule.is_some()
                || options.forward_rule.is_some()
                || body.as_ref().is_none_or(|primal| primal.reaches_closures())),
        reverse: options.reverse.then(|| match source.body.and(options.reverse_rule.as_ref()) {
            Some(rule) => Body::Rule(rule),
            None => swept.unwrap_or_else(missing),
        }),
        forward: options.forward.then(|| match &first {
            Some(function) => LinearBody::Function(function),
            None if source.body.is_none() => LinearBody::Required,
            None => LinearBody::Failed,
        }),
        second: options
            .hessian
            .then(|| second.as_ref().map_or_else(missing, |second| sweeps_body(second, &signature, options))),
    };
    let rt_name = runtime_name(source);
    let helper = primal.filter(|_| has_helper).and_then(|primal| {
        Some(vector_form(&api, &primal.function, &pipeline::vector_form(primal, &signature, options)?, &rt_name))
    });
    companion(&api, &modes, source.visibility, &rt_name, |visibility| {
        let mut more = name_checks(&api, witness.flatten(), source.audience, visibility);
        if options.hessian && source.audience == Audience::Users {
            more.extend(nested_derivatives(&api, visibility, &rt_name));
        }
        quote!(#more #helper)
    })
}

fn is_inline_always(attribute: &syn::Attribute) -> bool {
    matches!(&attribute.meta, syn::Meta::List(list) if list.path.is_ident("inline") && list.tokens.to_string() == "always")
}

fn is_named_as_a_step(signature: &Signature) -> bool {
    signature.params.first().is_some_and(|param| param.is_receiver)
        && Prim::method(&signature.name.to_string(), signature.params.len()).is_some_and(Prim::is_step)
}

fn has_derivative(options: &Options, body: Option<&Primal>) -> bool {
    !options.reads_body()
        || body.is_some_and(|Primal { function, activity }| {
            function.result.var().is_some_and(|var| activity.is_active(var))
        })
}

fn sweeps_body<'a>(Reversed { sweeps, items }: &'a Reversed, signature: &Signature, options: &Options) -> Body<'a> {
    let recursion = if options.recursive { Recursion::Sure } else { Recursion::of(signature, sweeps) };
    Body::Sweeps { sweeps, items, recursion }
}

fn linearized(api: &Api<'_>, body: Option<&Primal>, options: &Options, is_second_order: bool) -> Option<Function> {
    let settings = linearize::Settings { is_second_order };
    match &options.forward_rule {
        Some(rule) => Some(by_rule(api, rule, settings)),
        None => body.map(|primal| pipeline::linearized(primal, &convention(api), options, settings)),
    }
}

fn by_rule(api: &Api<'_>, rule: &syn::Path, settings: linearize::Settings) -> Function {
    linearize::by_rule(&call_of_rule(api.signature, rule), api.forward_rule_check(rule), &convention(api), settings)
}

fn convention(api: &Api<'_>) -> Convention {
    Convention { takes_plain: api.is_free(), is_fixed: api.signature.owner.is_trait(), output: api.linear_output() }
}

/// Makes `grad`, `value_and_grad` and `jvp` differentiable in their turn.
fn nested_derivatives(api: &Api<'_>, visibility: &TokenStream, rt_name: &syn::Ident) -> TokenStream {
    let derivatives =
        nestables(api, visibility).into_iter().map(|Nestable { signature, reverse_rule, forward_rule, rules }| {
            let api = Api { signature: &signature, rt: api.rt.clone() };
            let linearized = by_rule(&api, &forward_rule, linearize::Settings::default());
            let (reverse, forward) = (Some(Body::Rule(&reverse_rule)), Some(LinearBody::Function(&linearized)));
            let hidden = hidden_functions(
                &api,
                &Modes { audience: Audience::Callers, needs_caller: true, reverse, forward, second: None },
                visibility,
                rt_name,
            );
            let receiver = name_checks(&api, None, Audience::Callers, visibility);
            quote!(#rules #hidden #receiver)
        });
    api.if_gradients_exist(derivatives.collect())
}

/// `rt`, unless the user's code has a use for that name.
fn runtime_name(source: &Source<'_>) -> syn::Ident {
    let mut is_taken = false;
    each_ident(source.body.to_token_stream(), &mut |ident| is_taken |= ident == "rt");
    format_ident!("{}", if is_taken { "__autodiff_rt" } else { "rt" }, span = Span::call_site())
}
