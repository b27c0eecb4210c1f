//! `vjp`, `vjp_in`, `value_and_grad` and `grad`. They are `#[inline]`, so that an unused one is never compiled.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Type;

use super::effects::{Level, has_costly_guards};
use super::forward_fn::Body;
use super::names::{Names, forward_function};
use super::recursion::Recursion;
use super::types::{Api, argument, borrowed};
use crate::front::signature::{OwnerKind, Parameter, Passing};
use crate::front::types::bare;
use crate::ir::{Inst, Op, Stmt, each_stmt};
use crate::reverse::{Explanation, Sweeps};

pub fn public_fns(api: &Api<'_>, body: &Body<'_>, visibility: &TokenStream) -> TokenStream {
    let writer = writer(api, body, visibility, true);
    let ([vjp, vjp_in], grads) =
        (writer.vjp(false), api.may_return_float().then(|| api.if_gradients_exist(writer.grads())));
    quote!(#vjp #vjp_in #grads)
}

/// For a function that only generated code calls.
pub fn vjp_alone(api: &Api<'_>, body: &Body<'_>, visibility: &TokenStream) -> TokenStream {
    let [vjp, _] = writer(api, body, visibility, true).vjp(false);
    vjp
}

/// An operator's `vjp`, which first takes the guard of the reverse sweep that calls it.
pub fn vjp_for_rule(api: &Api<'_>, body: &Body<'_>, visibility: &TokenStream) -> TokenStream {
    let [vjp, _] = writer(api, body, visibility, true).vjp(true);
    vjp
}

/// `vjp` under the name `pull`. It gives no result, so it need not compute one.
pub fn pull(api: &Api<'_>, body: &Body<'_>, visibility: &TokenStream) -> TokenStream {
    let [pull, _] = writer(api, body, visibility, false).vjp(false);
    pull
}

fn writer<'a>(api: &'a Api<'a>, body: &Body<'_>, visibility: &'a TokenStream, gives_result: bool) -> Writer<'a> {
    let mut names = Names::default();
    let params = &api.signature.params;
    params.iter().for_each(|param| drop(names.fresh(&param.name.to_string())));
    let gradient =
        |param: &Parameter| names.fresh_ident(&format!("d_{}", param.name.to_string().trim_start_matches("r#")));
    let gradients = params.iter().map(gradient).collect();
    let [seed, value, pullback, effects, memory, workspace] =
        ["seed", "value", "pullback", "effects", "memory", "workspace"].map(|name| names.fresh_ident(name));
    let is_fused = matches!(body, Body::Sweeps { sweeps, .. } if sweeps.is_fused && (!gives_result || sweeps.vars[sweeps.result].ty.is_float()))
        && matches!(api.signature.owner.kind, OwnerKind::Free | OwnerKind::Inherent);
    let own_memory = own_memory(&api.rt, &memory, stack_bytes(body));
    let tries_unguarded = matches!(body, Body::Sweeps { sweeps, .. } if has_costly_guards(sweeps))
        && body.effects(api).own != Level::Impure
        && params.iter().all(can_pass_twice);
    Writer {
        api,
        visibility,
        gradients,
        seed,
        value,
        pullback,
        effects,
        memory,
        workspace,
        own_memory,
        is_fused,
        gives_result,
        tries_unguarded,
    }
}

/// Defines `memory` for a function that is given no workspace: `bytes` of the stack, and then the heap.
pub fn own_memory(rt: &TokenStream, memory: &Ident, bytes: usize) -> TokenStream {
    let words = bytes / 16;
    let [stack, arena] = ["stack_space", "storage_arena"].map(|name| Ident::new(name, Span::mixed_site()));
    quote! {
        let mut #stack = #rt::stack_space::<#words>();
        let #arena = #rt::Arena::growing(::core::convert::AsMut::as_mut(&mut #stack));
        let #memory = #rt::Memory::<#rt::Own>::of(&#arena);
    }
}

/// Space that is never written costs nothing but the probing of its pages.
pub fn stack_bytes(body: &Body<'_>) -> usize {
    let Body::Sweeps { sweeps, .. } = body else { return if let Body::Required(_) = body { 16 << 10 } else { 0 } };
    let mut bytes = if matches!(body, Body::Sweeps { recursion: Recursion::Sure, .. }) { 16 << 10 } else { 0 };
    let mut note = |stmt: &Stmt| match stmt {
        Stmt::Loop(repeat) if repeat.steering.max_iters.is_some() => bytes = 64 << 10,
        Stmt::Inst(Inst { op: Op::Forward(..) | Op::NewTape { .. }, .. }) => bytes = bytes.max(16 << 10),
        _ => {}
    };
    [&sweeps.forward, &sweeps.reverse].into_iter().for_each(|sweep| each_stmt(sweep, &mut note));
    bytes
}

pub fn explanation(api: &Api<'_>, body: &Body<'_>, visibility: &TokenStream) -> TokenStream {
    let Body::Sweeps { sweeps: Sweeps { explanation: Some(Explanation { text, graph }), .. }, .. } = body else {
        return TokenStream::new();
    };
    let [explain, graph_name] = ["EXPLAIN", "GRAPH"].map(|suffix| api.sibling(suffix));
    quote! {
        /// What the reverse sweep stores, recomputes and inverts, and which loops are vectorized, by source line.
        #[allow(non_upper_case_globals)]
        #visibility const #explain: &'static str = #text;

        /// The data flow in Graphviz's language, coloured by what is stored, recomputed and inverted.
        #[allow(non_upper_case_globals)]
        #visibility const #graph_name: &'static str = #graph;
    }
}

struct Writer<'a> {
    api: &'a Api<'a>,
    visibility: &'a TokenStream,
    gradients: Vec<Ident>,
    seed: Ident,
    value: Ident,
    pullback: Ident,
    effects: Ident,
    memory: Ident,
    workspace: Ident,
    own_memory: TokenStream,
    /// Whether the pullback delivers the result. A trait's method may be overridden by one that does not.
    is_fused: bool,
    gives_result: bool,
    tries_unguarded: bool,
}

impl Writer<'_> {
    fn params(&self) -> impl Iterator<Item = (&Parameter, &Ident)> {
        self.api.signature.params.iter().zip(&self.gradients)
    }

    fn active(&self) -> impl Iterator<Item = (&Parameter, &Ident)> {
        self.params().filter(|(param, _)| param.is_active)
    }

    fn forward(&self, wants_result: bool) -> TokenStream {
        let (Self { value, pullback, effects, memory, .. }, signature, rt) = (self, self.api.signature, &self.api.rt);
        let memory = if self.is_fused { quote!(#memory.fusing::<#wants_result>()) } else { quote!(#memory) };
        let modes =
            self.params().map(|(param, _)| if is_handed_again(param) { quote!(#rt::Again) } else { quote!(#rt::Once) });
        let (name, args, generics) = (&signature.name, signature.params.iter().map(argument), self.api.turbofish());
        let inferred = signature.params.iter().map(|_| quote!(_));
        let turbofish = quote!(::<#(#generics,)* _, #(#inferred),*>);
        let (function, plain) = match signature.owner.kind {
            OwnerKind::Free => (format_ident!("__forward"), Some(self.api.witness())),
            _ => (forward_function(&name.to_string(), Span::call_site()), None),
        };
        let plain = plain.into_iter();
        quote!(let (#value, #pullback, #effects) = Self::#function #turbofish(#(#plain,)* (#memory, #(#modes,)*), #(#args),*);)
    }

    /// Runs the pullback. It undoes the writes to `&mut` arguments, so their final values are put back afterwards.
    fn reverse(
        &self,
        seed: TokenStream,
        gradient_of: impl Fn(&Ident) -> TokenStream,
        check: &TokenStream,
    ) -> TokenStream {
        let (Self { pullback, memory, value, .. }, rt) = (self, &self.api.rt);
        let slots = self.params().map(|(param @ Parameter { name, .. }, gradient)| {
            if let Some(closure) = &param.closure {
                let arguments = closure.inputs.iter().map(|_| quote!(_));
                return quote!((#rt::Unread, #rt::Some(&mut |#(#arguments,)* _| {})));
            }
            let value = match param.passing {
                _ if !is_handed_again(param) => quote!(()),
                Passing::Exclusive => quote!(&mut *#name),
                _ => quote!(#name),
            };
            let gradient = param.is_active.then(|| gradient_of(gradient)).map_or(quote!(()), |gradient| {
                if param.is_direction { gradient } else { quote!(#rt::Some(#gradient)) }
            });
            quote!(#rt::slot(#value, #gradient))
        });
        let written = self.active().map(|(param, _)| param).filter(|param| param.passing == Passing::Exclusive);
        let final_value = |(index, Parameter { name, referent, .. }): (usize, &Parameter)| {
            let kept = format_ident!("final_{index}", span = Span::mixed_site());
            if let Type::Slice(_) = bare(referent) {
                let complaint = format!(
                    "the final value of the slice `{name}` has to be kept during the reverse sweep, and there is no heap: \
                     take an array, call `vjp_in` with a `Workspace`, or enable the `alloc` feature"
                );
                (
                    quote!(let #kept = #rt::tape!(#memory, #complaint, #rt::Unbounded).holding(#name);),
                    quote!(#kept.put_back(#name);),
                )
            } else {
                let owned = quote!(#rt::Owned::<#rt::Active>);
                (quote!(let #kept = #owned::owned_copy(&*#name);), quote!(#owned::overwrite_with(#name, #kept);))
            }
        };
        let (keep, put_back): (TokenStream, TokenStream) = written.enumerate().map(final_value).unzip();
        let delivery = (self.is_fused && self.gives_result).then(|| quote!(let #value = #memory.delivered(#value);));
        quote!(#keep #check #pullback(#(#slots,)* #seed); #put_back #delivery)
    }

    /// `vjp` and `vjp_in`.
    fn vjp(&self, takes_guard: bool) -> [TokenStream; 2] {
        let (Self { api, visibility, seed, value, .. }, signature, rt) = (self, self.api.signature, &self.api.rt);
        let params = self.params().map(|(param, gradient)| {
            let (declaration, ty) = (api.declaration(param), api.gradient(param));
            let ty = if param.is_direction { quote!(#rt::Option<&mut #ty>) } else { quote!(&mut #ty) };
            (declaration, param.is_active.then(|| quote!(#gradient: #ty,)))
        });
        // The gradient of a `&mut` argument has the shape of its final value, which only a slice is sure to keep.
        let is_checked_late =
            |param: &Parameter| param.passing == Passing::Exclusive && !matches!(bare(&param.referent), Type::Slice(_));
        let check = |late: bool| -> TokenStream {
            let checked = self.active().filter(|(param, _)| !param.is_direction && is_checked_late(param) == late);
            checked
                .map(|(param, gradient)| {
                    let (what, value) = (format!("the gradient of `{}`", param.name), borrowed(param, &param.name));
                    quote!(#rt::check_shape(#what, #value, &*#gradient);)
                })
                .collect()
        };
        let (output, seed_ty) = (&signature.output, api.tangent(&signature.output));
        let (seed_param, seed_check, seed) = match signature.returns_unit() {
            true => (None, None, quote!(#rt::NoTangent)),
            false => (
                Some(quote!(#seed: #seed_ty)),
                Some(quote!(#rt::check_shape("the seed", &#value, &#seed);)),
                quote!(#seed),
            ),
        };
        let (early, late, forward) = (check(false), check(true), self.forward(self.gives_result));
        let (Self { memory, workspace, own_memory, .. }, name_in) = (self, api.sibling("vjp_in"));
        let [reverse, reverse_in] = [quote!(), quote!(#memory.check()?;)]
            .map(|check| self.reverse(seed.clone(), |gradient| quote!(#gradient), &check));
        let (params, has_receiver): (Vec<_>, _) =
            (params.collect(), signature.params.first().is_some_and(|param| param.is_receiver));
        let (receiver, rest) = params.split_at(usize::from(has_receiver));
        let (receiver, receivers_gradient): (Vec<_>, Vec<_>) = receiver.iter().cloned().unzip();
        let rest: Vec<_> = rest.iter().map(|(declaration, gradient)| quote!(#declaration, #gradient)).collect();
        let doc_in = format!(
            "[`Self::{}`], with its storage in a workspace.\n\n# Errors\n\nIf the workspace is too small.",
            api.sibling("vjp")
        );
        let (name, generics) = (api.sibling(if self.gives_result { "vjp" } else { "pull" }), api.generics());
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let doc = format!(
            "Runs `{}`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.\n\n\
             # Panics\n\nWhere the function does, and if a gradient or the seed has the wrong shape.",
            signature.name
        );
        let (returns, result) = self.gives_result.then(|| (quote!(-> #output), value)).unzip();
        let guard = Ident::new("guard_", Span::mixed_site());
        let (guard, guarded) = takes_guard
            .then(|| (quote!(#guard: impl #rt::Guard,), quote!(let #memory = #memory.with_guard(#guard);)))
            .unzip();
        let own = quote! {
            #[doc = #doc]
            #[inline]
            #[track_caller]
            #visibility fn #name #impl_generics(#guard #(#receiver, #receivers_gradient)* #(#rest)* #seed_param) #returns #where_clause {
                #early #own_memory #guarded #forward #late #seed_check #reverse
                #result
            }
        };
        let lent = quote! {
            #[doc = #doc_in]
            #[inline]
            #[track_caller]
            #visibility fn #name_in #impl_generics(
                #(#receiver,)* #workspace: &mut #rt::Workspace<'_>, #(#receivers_gradient)* #(#rest)* #seed_param
            ) -> ::core::result::Result<#output, #rt::WorkspaceFull> #where_clause {
                #early
                #workspace.__lend(move |#memory| {
                    #forward #late #seed_check #reverse_in
                    #memory.check().map(|()| #value)
                })
            }
        };
        [own, lent]
    }

    fn grads(&self) -> TokenStream {
        let (Self { api, visibility, value, own_memory, .. }, signature, rt) = (self, self.api.signature, &self.api.rt);
        let (output, seed_ty) = (&signature.output, api.tangent(&signature.output));
        let generics = api.float_result_generics();
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let (gradient_ty, gradient) = (api.gradients(), api.gathered(|index, _| &self.gradients[index]));
        let zeros = |late: bool| -> TokenStream {
            let made = self.active().filter(|(param, _)| (param.passing == Passing::Exclusive) == late);
            made.map(|(param, gradient)| {
                let value = borrowed(param, &param.name);
                quote!(let mut #gradient = #rt::Differentiable::zero_tangent(#value);)
            })
            .collect()
        };
        let (early, late) = (zeros(false), zeros(true));
        let reverse = self.reverse(
            quote!(<#seed_ty as #rt::FloatResult>::unit_seed()),
            |gradient| quote!(&mut #gradient),
            &quote!(),
        );
        let [both, alone] = [true, false].map(|wants_result| {
            let forward = self.forward(wants_result);
            self.attempts(
                &quote!(#early #own_memory),
                &quote!(#forward #late #reverse),
                wants_result.then_some(value),
                &gradient,
            )
        });
        let params: Vec<_> = signature.params.iter().map(|param| api.declaration(param)).collect();
        let (grad, value_and_grad) = (api.sibling("grad"), api.sibling("value_and_grad"));
        let [grad_doc, both_doc] =
            ["The gradient", "The value and the gradient"].map(|what| format!("{what} of `{}`.", signature.name));
        // `grad` repeats the body instead of calling the other, so that work which only the value needs is dead code.
        quote! {
            #[doc = #both_doc]
            #[inline]
            #[must_use]
            #visibility fn #value_and_grad #impl_generics(#(#params),*) -> (#output, #gradient_ty) #where_clause {
                #both
            }

            #[doc = #grad_doc]
            #[inline]
            #[must_use]
            #visibility fn #grad #impl_generics(#(#params),*) -> #gradient_ty #where_clause {
                #alone
            }
        }
    }

    /// Runs the sweeps, first without guards where that may pay. Gives the gradient, after `value` if there is one.
    fn attempts(
        &self,
        setup: &TokenStream,
        sweeps: &TokenStream,
        value: Option<&Ident>,
        gradient: &TokenStream,
    ) -> TokenStream {
        let (Self { api, effects, memory, .. }, rt) = (self, &self.api.rt);
        let result = value.map_or(gradient.clone(), |value| quote!((#value, #gradient)));
        if !self.tries_unguarded {
            return quote!(#setup #sweeps #result);
        }
        let owned =
            api.signature.params.iter().filter(|param| param.passing == Passing::Value).map(|param| &param.name);
        let [first, guarded, taken] = ["first_", "guarded_", "taken_"].map(|name| Ident::new(name, Span::mixed_site()));
        let part = value.map(|_| quote!(.1));
        quote! {
            let #first = #rt::if_pure(|| {
                use #rt::Fallback as _;
                #(let #owned = #rt::Spare(&#owned).get()?;)*
                #setup
                let #memory = #memory.with_guard(#rt::Unguarded);
                #sweeps
                #rt::Some((#result, #effects))
            });
            let #guarded = || { #setup #sweeps #result };
            match #first {
                #rt::Some(#taken) if !#rt::is_suspect(#rt::Unguarded, &#taken #part) => #taken,
                #rt::Some(_) => #rt::rarely(#guarded),
                #rt::None => #guarded(),
            }
        }
    }
}

fn is_handed_again(param: &Parameter) -> bool {
    param.passing == Passing::Shared || (param.passing == Passing::Exclusive && param.is_active)
}

/// Whether the argument is still there after one run, given that it is `Copy`. `self` cannot be bound to a copy.
fn can_pass_twice(param: &Parameter) -> bool {
    param.passing == Passing::Shared || (param.passing == Passing::Value && !param.is_receiver)
}
