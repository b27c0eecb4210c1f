//! The passes, in order, for one function.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::ad::guards::{self, Products};
use crate::ad::linearize::{self, Convention};
use crate::ad::reverse::{self, Sweeps};
use crate::analysis::activity::Activity;
use crate::analysis::exactness::{self, Boundary};
use crate::emit::checks::name_checks;
use crate::emit::companion::{Api, Audience, Body, LinearBody, Modes, companion, hidden_functions};
use crate::emit::nested::{Nestable, nestables};
use crate::emit::recursion::Recursion;
use crate::errors::Errors;
use crate::ir::{self, Exactness, Function, Prim, VarSet};
use crate::lower::{Witness, lower};
use crate::simd;
use crate::simd::vectorize::vectorize;
use crate::syntax::body::{each_ident, survey};
use crate::syntax::options::Options;
use crate::syntax::rule::call_of_rule;
use crate::syntax::signature::{Owner, Parameter, Passing, Signature};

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
    let analysed = source.body.filter(|_| options.reads_body()).and_then(|body| analyse(&signature, body, errors));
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
    let swept = body.as_ref().filter(|_| options.reverse && options.reverse_rule.is_none());
    let primal = swept.filter(|_| options.simd);
    let tuned = primal
        .and_then(|(function, activity)| simd::with_vector_loops(function, activity, &api, boundary(options, true)));
    let marked = swept
        .filter(|_| tuned.is_none())
        .map(|(function, activity)| (marked(function, boundary(options, true)), activity));
    let swept = tuned.as_ref().map(|(function, activity)| (function, activity));
    let swept = swept.or(marked.as_ref().map(|(function, activity)| (function, *activity)));
    let swept =
        swept.map(|(function, activity)| Reversed::of(&api, &signature, function, activity, options, Products::All));
    let linear = |is_second_order| source.body.and_then(|_| linearized(&api, body.as_ref(), options, is_second_order));
    let first = options.forward.then(|| linear(false)).flatten().map(|function| {
        let mut function = vectorized(function, options);
        if options.forward_rule.is_none() && body.as_ref().is_some_and(|(primal, _)| linearize::can_run_twice(primal)) {
            linearize::try_without_guards(&mut function);
        }
        function
    });
    let second = options.hessian.then(|| linear(true)).flatten().map(|function| {
        let options = Options { explain: false, ..options.clone() };
        Reversed::of(&api, &api.linear_signature(), &function, &Activity::of(&function), &options, Products::OfVectors)
    });

    let declared = if options.recursive { Recursion::Sure } else { Recursion::None };
    let missing = || if source.body.is_none() { Body::Required(declared) } else { Body::Failed };
    let modes = Modes {
        audience: source.audience,
        needs_caller: api.takes_closure()
            && (owner.is_trait()
                || options.reverse_rule.is_some()
                || options.forward_rule.is_some()
                || body.as_ref().is_none_or(|(function, _)| Activity::reaches_closures(function))),
        reverse: options.reverse.then(|| match source.body.and(options.reverse_rule.as_ref()) {
            Some(rule) => Body::Rule(rule),
            None => swept.as_ref().map_or_else(missing, Reversed::body),
        }),
        forward: options.forward.then(|| match &first {
            Some(function) => LinearBody::Function(function),
            None if source.body.is_none() => LinearBody::Required,
            None => LinearBody::Failed,
        }),
        second: options.hessian.then(|| second.as_ref().map_or_else(missing, Reversed::body)),
    };
    let rt_name = runtime_name(source);
    let helper = primal.filter(|_| swept.as_ref().is_some_and(|swept| swept.recursion == Recursion::None));
    let helper =
        helper.and_then(|(function, _)| simd::helper_form(function, &api, reverse_settings(options), &rt_name));
    let companion = companion(&api, &modes, source.visibility, &rt_name, |visibility| {
        let mut more = name_checks(&api, witness.flatten(), source.audience, visibility);
        if options.hessian && source.audience == Audience::Users {
            more.extend(nested_derivatives(&api, visibility, &rt_name));
        }
        more
    });
    quote!(#companion #helper)
}

fn is_inline_always(attribute: &syn::Attribute) -> bool {
    matches!(&attribute.meta, syn::Meta::List(list) if list.path.is_ident("inline") && list.tokens.to_string() == "always")
}

fn is_named_as_a_step(signature: &Signature) -> bool {
    signature.params.first().is_some_and(|param| param.is_receiver)
        && Prim::method(&signature.name.to_string(), signature.params.len()).is_some_and(Prim::is_step)
}

fn has_derivative(options: &Options, body: Option<&(Function, Activity)>) -> bool {
    !options.reads_body()
        || body.is_some_and(|(function, activity)| function.result.var().is_some_and(|var| activity.is_active(var)))
}

/// Only in reverse mode does a callee say whether it decides by its arguments.
fn boundary(options: &Options, can_ask: bool) -> Boundary {
    Boundary { outputs: if options.simd { Exactness::FOR_CALLER } else { Exactness::ALWAYS }, can_ask }
}

fn marked(function: &Function, boundary: Boundary) -> Function {
    let mut function = function.clone();
    exactness::mark(&mut function, boundary);
    function
}

fn reverse_settings(options: &Options) -> reverse::Settings {
    let Options { checkpoint, ops_per_byte, explain, simd, .. } = *options;
    reverse::Settings { checkpoint, ops_per_byte, explain, simd }
}

/// The body as IR, unless it has mistakes.
fn analyse(
    signature: &Signature,
    body: &syn::Block,
    errors: &mut Errors,
) -> Option<((Function, Activity), Option<Witness>)> {
    let mut found = Errors::default();
    let lowered = survey(&signature.name, body, &mut found).then(|| lower(signature, body, &mut found));
    let analysed = lowered.map(|(mut function, witness)| {
        let activity = Activity::of(&function);
        activity.guard(&mut function, &mut found);
        if let (true, Err(fault)) = (found.is_empty(), ir::verify(&function)) {
            found
                .at(signature.name.span(), format!("internal error in `#[differentiable]`, please report it: {fault}"));
        }
        ((function, activity), witness)
    });
    let is_sound = found.is_empty();
    errors.extend(found);
    analysed.filter(|_| is_sound)
}

struct Reversed {
    sweeps: Sweeps,
    items: TokenStream,
    recursion: Recursion,
}

impl Reversed {
    /// `function` has `signature`, and is the one that `api` describes or its linearization.
    fn of(
        api: &Api<'_>,
        signature: &Signature,
        function: &Function,
        activity: &Activity,
        options: &Options,
        products: Products,
    ) -> Self {
        let is_unheld = |(param, _): &(&Parameter, _)| {
            param.closure.is_some() || (param.passing != Passing::Value && !param.can_be_held())
        };
        let unheld: VarSet =
            signature.params.iter().zip(&function.params).filter(is_unheld).map(|(_, param)| param.var).collect();
        let mut sweeps = reverse::differentiate(function, activity, &unheld, reverse_settings(options));
        reverse::spare_temporaries(&mut sweeps);
        reverse::ask_operators(&mut sweeps);
        let Sweeps { vars, forward, reverse, captured, result, .. } = &mut sweeps;
        guards::try_plainly(forward, vars, captured.iter().copied().chain([*result]), products);
        guards::try_plainly(reverse, vars, [], products);
        let recursion =
            if options.recursive { Recursion::Sure } else { Recursion::of(api.signature, function, &sweeps) };
        Self { sweeps, items: function.items.clone(), recursion }
    }

    fn body(&self) -> Body<'_> {
        Body::Sweeps { sweeps: &self.sweeps, items: &self.items, recursion: self.recursion }
    }
}

fn linearized(
    api: &Api<'_>,
    body: Option<&(Function, Activity)>,
    options: &Options,
    is_second_order: bool,
) -> Option<Function> {
    let settings = linearize::Settings { is_second_order };
    match &options.forward_rule {
        Some(rule) => Some(by_rule(api, rule, settings)),
        None => body.map(|(function, activity)| {
            linearize::linearize(&marked(function, boundary(options, false)), activity, &convention(api), settings)
        }),
    }
}

fn by_rule(api: &Api<'_>, rule: &syn::Path, settings: linearize::Settings) -> Function {
    linearize::by_rule(&call_of_rule(api.signature, rule), api.forward_rule_check(rule), &convention(api), settings)
}

fn convention(api: &Api<'_>) -> Convention {
    Convention { takes_plain: api.is_free(), output: api.linear_output() }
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

fn vectorized(mut function: Function, options: &Options) -> Function {
    if options.simd {
        vectorize(&mut function.body, &mut function.vars, Exactness::ALL);
        guards::try_plainly(&mut function.body, &mut function.vars, function.result.var(), Products::OfVectors);
    }
    function
}

/// `rt`, unless the user's code has a use for that name.
fn runtime_name(source: &Source<'_>) -> syn::Ident {
    let mut is_taken = false;
    each_ident(source.body.to_token_stream(), &mut |ident| is_taken |= ident == "rt");
    format_ident!("{}", if is_taken { "__autodiff_rt" } else { "rt" }, span = Span::call_site())
}
