//! Runs the pipeline on one function, and puts the code beside it together.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::companion::{Audience, Modes, placed, siblings};
use super::public::jvp::rule_check;
use crate::ad::linearize::{self, Convention};
use crate::emit::checks::{receiver_check, witness_fn};
use crate::emit::facts::{inlinable, inlining_tests};
use crate::emit::forward_half::Body;
use crate::emit::linearized_fn::LinearBody;
use crate::emit::recursion::Recursion;
use crate::emit::rule_bounds::rule_bounds;
use crate::emit::types::{Api, runtime_path};
use crate::emit::vector_form::vector_form;
use crate::errors::Errors;
use crate::ir::{Function, Prim};
use crate::pipeline::{self, Primal, Reversed};
use crate::syntax::body::each_ident;
use crate::syntax::callee::call_of_rule;
use crate::syntax::declared;
use crate::syntax::options::Options;
use crate::syntax::pointers::{is_pointer, is_stored};
use crate::syntax::recovery::is_broken;
use crate::syntax::signature::{Owner, OwnerKind, Signature};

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

/// The code to put beside the function.
pub fn compile(source: &Source<'_>, owner: &Owner, options: &Options, errors: &mut Errors) -> TokenStream {
    let mut found = Errors::default();
    let mut signature = Signature::read(source.signature, owner, options, &mut found);
    if signature.lists.is_returned && signature.types.is_constant(&signature.output) {
        return TokenStream::new();
    }
    if let (Some(body), OwnerKind::Free | OwnerKind::Inherent, None) = (source.body, owner.kind, &options.wrt) {
        for param in signature.params.iter_mut().filter(|param| is_pointer(&param.ty) && is_stored(&param.name, body)) {
            param.closure = None;
        }
    }
    signature.is_always_inlined = source.attributes.iter().any(is_inline_always);
    signature.precondition = source.precondition.clone();
    // An impl's method may not ask for more than the trait's, so an impl carries its own bounds.
    let scopes =
        [&signature.generics].into_iter().chain((owner.kind != OwnerKind::TraitImpl).then_some(&owner.generics));
    let bounds = Vec::from_iter(scopes.flat_map(|scope| rule_bounds(&Api::new(&signature, options), scope, options)));
    signature.generics.make_where_clause().predicates.extend(bounds);
    let has_signature = found.is_empty();
    errors.extend(found);
    // Even without one, look at the body, so that all the mistakes are reported together.
    // The traits for other crates' types have no unmarked impls, and use no names of a user's.
    let is_foreign = source.audience == Audience::Callers && owner.is_trait();
    let declared = declared::Source::at(source.signature.fn_token.span).filter(|_| !is_foreign);
    let analysed = source
        .body
        .filter(|body| options.reads_body() && !is_broken(body))
        .and_then(|body| pipeline::primal(&signature, body, options, declared.as_ref(), errors));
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

    let (path, alias) = (runtime_path(options), runtime_name(source, owner, options));
    let rt = if owner.is_trait() { path.clone() } else { alias.to_token_stream() };
    let visibility = if owner.kind == OwnerKind::Free { quote!(pub) } else { source.visibility.to_token_stream() };
    let (facts, leaf) = body.as_ref().map_or((&[][..], None), |primal| (&primal.facts[..], primal.leaf.as_ref()));
    let tests = inlining_tests(facts, &rt);
    signature.precondition.extend(tests.clone());
    let api = Api { signature: &signature, rt, alias, visibility };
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

    let recursion = if options.recursive { Recursion::Sure } else { Recursion::None };
    let is_required = is_foreign && source.body.is_none();
    let missing = || if is_required { Body::Required } else { Body::Missing(recursion) };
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
            None if is_required => LinearBody::Required,
            None => LinearBody::Written(api.missing_result(&api.linear_signature().output)),
        }),
        second: options
            .hessian
            .then(|| second.as_ref().map_or_else(missing, |second| sweeps_body(second, &signature, options))),
    };
    let helper = primal.filter(|_| has_helper).and_then(|primal| {
        Some(vector_form(&api, &primal.function, &pipeline::vector_form(primal, &signature, options)?))
    });
    let witness = (!is_foreign).then(|| witness_fn(&api, witness.flatten(), facts));
    let (siblings, receiver) = (siblings(&api, &modes), receiver_check(&api, is_foreign));
    let is_operator =
        source.audience == Audience::Rules && declared.as_ref().is_some_and(declared::Source::is_operator);
    let leaf = leaf.filter(|_| is_operator || declared.as_ref().is_some_and(|it| signature.name == it.name()));
    let beside = |owner: &TokenStream| {
        leaf.iter().map(|it| inlinable(&api, owner, is_operator, it.fingerprint, &tests)).collect()
    };
    placed(&api, &path, source.visibility, quote!(#siblings #witness #receiver #helper), &beside)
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
        || body.is_some_and(|Primal { function, activity, .. }| {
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
        Some(rule) => {
            let call = call_of_rule(api.signature, rule);
            Some(linearize::by_rule(&call, rule_check(api, rule), &convention(api), settings))
        }
        None => body.map(|primal| pipeline::linearized(primal, &convention(api), options, settings)),
    }
}

fn convention(api: &Api<'_>) -> Convention {
    let (result, tangent) =
        (api.replace_lent(&api.signature.output, &|_| quote!(_)), api.tangent(&api.signature.output));
    Convention {
        takes_plain: api.is_free(),
        is_fixed: api.signature.owner.is_trait(),
        output: quote!((#result, #tangent)),
    }
}

/// `rt`, unless the user's code has a use for that name.
fn runtime_name(
    Source { signature, body, .. }: &Source<'_>,
    Owner { generics, self_ty, .. }: &Owner,
    options: &Options,
) -> syn::Ident {
    let (mut is_taken, bounds, Options { reverse_rule, forward_rule, .. }) = (false, &generics.where_clause, options);
    each_ident(quote!(#signature #body #generics #bounds #self_ty #reverse_rule #forward_rule), &mut |ident| {
        is_taken |= ident == "rt"
    });
    format_ident!("{}", if is_taken { "__autodiff_rt" } else { "rt" })
}
