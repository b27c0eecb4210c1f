//! `vjp`, `vjp_in`, `value_and_grad` and `grad`. They share one copy of the call of both sweeps, which rustc checks once.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse_quote;

use crate::ad::reverse::{Explanation, Sweeps};
use crate::emit::effects::{Level, has_costly_tests, is_straight};
use crate::emit::forward_half::Body;
use crate::emit::run::{Gradients, Run};
use crate::emit::sibling::{MAX_TUPLE, hygienic};
use crate::emit::types::{Api, borrowed};
use crate::lean::Each;
use crate::syntax::signature::{Parameter, Passing};
use crate::syntax::types::replace_first_argument;

/// What runs both sweeps for the public functions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    /// `vjp` itself, in a function so small that it needs no memory.
    Vjp,
    Shared,
    /// The shared function also gives the effects. `grad` first tries with weak zeros, if those allow it.
    WithFirstTry,
}

struct Writer<'a> {
    api: &'a Api<'a>,
    run: &'a Run<'a>,
    base: Base,
}

pub fn functions(run @ Run { api, body }: &Run<'_>) -> TokenStream {
    let effects = body.effects(api);
    let sweeps = if let Body::Sweeps { sweeps, .. } = body { Some(*sweeps) } else { None };
    // `self` cannot be bound to a copy.
    let can_pass_twice =
        |param: &Parameter| param.passing == Passing::Shared || (param.passing == Passing::Value && !param.is_receiver);
    let base = if sweeps.is_some_and(has_costly_tests)
        && api.may_return_float()
        && effects.own != Level::Impure
        && (1..=MAX_TUPLE).contains(&api.active().count())
        && api.signature.params.iter().all(can_pass_twice)
    {
        Base::WithFirstTry
    } else if api.signature.pair.is_none()
        && effects.own >= Level::Light
        && !effects.has_callees
        && sweeps.is_some_and(is_straight)
        && !run.fits_new()
    {
        Base::Vjp
    } else {
        Base::Shared
    };
    let writer = Writer { api, run, base };
    let (shared, vjps) = ((base != Base::Vjp).then(|| writer.shared()), writer.vjps());
    let grads =
        (api.may_return_float() || api.fallible_float().is_some()).then(|| api.if_gradients_exist(writer.grads()));
    quote!(#shared #vjps #grads)
}

pub fn explanation(Run { api, body }: &Run<'_>) -> TokenStream {
    let Body::Sweeps { sweeps: Sweeps { explanation: Some(Explanation { text, graph }), .. }, .. } = body else {
        return TokenStream::new();
    };
    let ([explain, graph_name], visibility) =
        (["EXPLAIN", "GRAPH"].each(|suffix| api.sibling(suffix)), &api.visibility);
    quote! {
        /// What the reverse sweep stores, recomputes and inverts, and which loops are vectorized, by source line.
        #[allow(dead_code, non_upper_case_globals)]
        #visibility const #explain: &'static str = #text;

        /// The data flow in Graphviz's language, coloured by what is stored, recomputed and inverted.
        #[allow(dead_code, non_upper_case_globals)]
        #visibility const #graph_name: &'static str = #graph;
    }
}

/// A `vjp` that only rules call, which gives no result. Its last argument is its caller's kind of zeros.
pub fn for_rules(run @ Run { api, .. }: &Run<'_>) -> TokenStream {
    let (rt, params, arena, checks) = (&api.rt, run.declarations(None), run.own_arena(), run.early_checks());
    let fusing = run.is_fused().then(|| quote!(.fusing::<false>()));
    let code = run.code(&hygienic!(arena_.memory(zeros_) #fusing), Gradients::Given);
    let function = api.hidden(api.sibling("vjp")).checking(true);
    function.define(&hygienic!(#params zeros_: impl #rt::ZeroKind), &quote!(), quote!(#checks #arena #code))
}

impl Writer<'_> {
    /// Its caller makes the early checks.
    fn shared(&self) -> TokenStream {
        let (Self { api, run, .. }, rt, output) = (self, &self.api.rt, &self.api.signature.output);
        let (wants_result, memory, value) = match run.delivers() {
            true => (
                quote!(const RESULT_: bool),
                hygienic!(memory_.fusing::<RESULT_>()),
                hygienic!(memory_.delivered(value_)),
            ),
            false => (quote!(), hygienic!(memory_), hygienic!(value_)),
        };
        let (output, value) = if self.base == Base::WithFirstTry {
            let captured = api.captured(&api.generics());
            let more = run.delivers().then(|| quote!(RESULT_,));
            let effects = run.body.effects(api).ty(rt, &quote!(#captured S_, #more));
            (quote!((#output, #effects)), hygienic!((#value, effects_)))
        } else {
            (quote!(#output), value)
        };
        let (params, code) = (run.declarations(None), run.code(&memory, Gradients::GivenOrNew));
        let is_new = run.fits_new().then(|| hygienic!(is_new_: bool));
        let function = api
            .private("run")
            .always_inlined()
            .checking(run.has_late_checks())
            .generic(quote!(S_: #rt::Source, #wants_result));
        function.define(&hygienic!(#params memory_: #rt::Memory<S_>, #is_new), &output, quote!(#code #value))
    }

    /// The arguments of a `vjp`. Gradients that are `new` are variables, and their seed is one.
    fn arguments(&self, is_new: bool) -> TokenStream {
        let (api, rt) = (self.api, &self.api.rt);
        let one = if api.fallible_float().is_some() { quote!(#rt::seed_to_come()) } else { quote!(#rt::one()) };
        let (borrow, seed) = if is_new { (quote!(&mut), one) } else { (quote!(), hygienic!(seed_)) };
        let args = api.followed(&|param| param.name.to_token_stream(), &|param| {
            let gradient = api.local("d_", param);
            quote!(#borrow #gradient)
        });
        if api.signature.returns_unit() { args } else { quote!(#args #seed,) }
    }

    fn call_shared(&self, memory: &TokenStream, wants_result: &TokenStream, is_new: bool) -> TokenStream {
        let (args, flag) = (self.arguments(is_new), self.run.fits_new().then_some(is_new));
        let wants_result = self.run.delivers().then_some(wants_result);
        self.api.call_private("run", quote!(_, #wants_result), &quote!(#args #memory, #flag))
    }

    fn value_part(&self) -> Option<TokenStream> {
        (self.base == Base::WithFirstTry).then(|| quote!(.0))
    }

    /// They add to the caller's gradients. That cannot be taken back, so there is no second try.
    fn vjps(&self) -> TokenStream {
        let (Self { api, run, .. }, rt, output) = (self, &self.api.rt, &self.api.signature.declared_output());
        let (checks, strong) = (run.early_checks(), quote!(#rt::StrongZeros));
        let part = TokenStream::from_iter(self.value_part().into_iter().chain(api.as_declared()));
        let (workspace, own, lent) = if self.base == Base::Vjp {
            let (arena, code) = (run.own_arena(), run.code(&hygienic!(memory_), Gradients::Given));
            let call = api.call_public("vjp", &self.arguments(false));
            let own = hygienic!(#checks #arena let memory_ = arena_.memory(#strong); #code value_);
            (quote!(_), own, quote!(#rt::Ok(#call)))
        } else {
            let [own, lent] = [run.own_memory(&strong), hygienic!(memory_)]
                .each(|memory| self.call_shared(&memory, &quote!(true), false));
            (
                hygienic!(workspace_),
                quote!(#checks #own #part),
                hygienic!(#checks workspace_.__lend(move |memory_| #lent #part)),
            )
        };
        let can_panic = !checks.is_empty() || run.has_late_checks();
        let doc = "Runs `{}`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.\n\n\
                   # Panics\n\nWhere the function does, and if a gradient or the seed has the wrong shape.";
        let vjp =
            api.public("vjp", doc).inlined_alike().checking(can_panic).define(&run.declarations(None), output, own);
        let doc = format!(
            "[`Self::{}`], with its storage in a workspace.\n\n# Errors\n\nIf the workspace is too small.",
            api.sibling("vjp")
        );
        let params = run.declarations(Some(quote!(#workspace: &mut #rt::Workspace)));
        let vjp_in = api.public("vjp_in", &doc).checking(can_panic).define(
            &params,
            &quote!(#rt::Result<#output, #rt::WorkspaceFull>),
            lent,
        );
        quote!(#vjp #vjp_in)
    }

    fn grads(&self) -> TokenStream {
        let (api, output, gradient) = (self.api, &self.api.signature.output, self.api.gradients());
        let (params, pair) = (api.each(|param| api.declaration(param)), quote!((#output, #gradient)));
        let [both, alone] = [quote!(true), quote!(false)].each(|wants_result| match self.base {
            Base::WithFirstTry => api.call_private("grad", wants_result, &api.each(|param| param.name.clone())),
            _ => self.attempt(&wants_result, false),
        });
        // It is always inlined so that, in `grad`, work which only the value needs is dead code.
        let shared = (self.base == Base::WithFirstTry).then(|| {
            api.private("grad").always_inlined().of_float().generic(quote!(const RESULT_: bool)).define(
                &params,
                &pair,
                self.attempts(),
            )
        });
        let Some(float) = api.fallible_float() else {
            let function = |suffix, doc| api.public(suffix, doc).inlined_alike().must_use().of_float();
            let (declared, both) = match api.as_declared() {
                Some(cast) => (
                    api.signature.declared_output(),
                    hygienic!(let (value_, gradient_) = { #both }; (value_ #cast, gradient_)),
                ),
                None => (output.clone(), both),
            };
            let pair = quote!((#declared, #gradient));
            let both = function("value_and_grad", "The value and the gradient of `{}`.").define(&params, &pair, both);
            let alone = function("grad", "The gradient of `{}`.").define(&params, &gradient, quote!(#alone.1));
            return quote!(#shared #both #alone);
        };
        let function = |suffix, what: &str, ty: TokenStream, code: TokenStream, item: TokenStream| {
            let (doc, mut wrapped) = (format!("{what} of `{{}}`, unless it fails."), output.clone());
            replace_first_argument(&mut wrapped, parse_quote!(#ty));
            let body = hygienic!(let (value_, gradient_) = { #code }; value_.map(|value_| #item));
            api.public(suffix, &doc).inlined_alike().must_use().define(&params, &wrapped, body)
        };
        let both = function(
            "value_and_grad",
            "The value and the gradient",
            quote!((#float, #gradient)),
            both,
            hygienic!((value_, gradient_)),
        );
        let alone = function("grad", "The gradient", gradient, alone, hygienic!(gradient_));
        quote!(#both #alone)
    }

    /// Statements, and then a pair of what the base gives and a new gradient.
    fn attempt(&self, wants_result: &TokenStream, is_first_try: bool) -> TokenStream {
        let (api, rt) = (self.api, &self.api.rt);
        let variables =
            api.gathered(&|param| [quote!(mut), api.local("d_", param).into_token_stream()].into_iter().collect());
        let zeros = api.gathered(&|param| {
            let value = borrowed(param, &param.name);
            quote!(#rt::zeros(#value))
        });
        let (kind, part) =
            if is_first_try { (quote!(#rt::WeakZeros), None) } else { (quote!(#rt::StrongZeros), self.value_part()) };
        let call = match self.base {
            Base::Vjp => api.call_public("vjp", &self.arguments(true)),
            _ => self.call_shared(&self.run.own_memory(&kind), wants_result, true),
        };
        let gradient = api.gathered_locals("d_");
        quote!(let #variables = #zeros; (#call #part, #gradient))
    }

    /// The first try works on copies of the arguments that it would consume, or is given up.
    fn attempts(&self) -> TokenStream {
        let (api, rt, wants_result) = (self.api, &self.api.rt, quote!(RESULT_));
        let consumed =
            api.signature.params.iter().filter(|param| param.passing == Passing::Value && !api.is_copy(param));
        let names = Vec::from_iter(consumed.map(|param| &param.name));
        let (imports, [first, second]) = (
            (!names.is_empty()).then(|| api.imports()),
            [true, false].each(|is_first| self.attempt(&wants_result, is_first)),
        );
        hygienic! {
            #imports
            let first_ = #rt::if_pure(|| { #(let #names = #rt::Spare(&#names).get()?;)* #rt::Some({ #first }) });
            first_.or(|| { #second })
        }
    }
}
