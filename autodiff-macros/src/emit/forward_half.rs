//! The hidden function that runs the forward sweep and returns the pullback, as [`abi`](crate::abi) describes it.
//!
//! ```text
//! fn __forward<'m_, S_, M0_, M1_>(_: fn(&[f64], f64) -> f64, modes: (Memory<'m_, S_>, M0_, M1_), x: &[f64], k: f64)
//!     -> (f64, impl FnOnce((Option<&[f64]>, Option<&mut [f64]>), Slot<f64>, f64), Pure)
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Generics, WherePredicate, parse_quote};

use super::custom_rule::{self, Rerun};
use super::effects::{Effects, Witnesses};
use super::exactness::{reasons_of_pass, reasons_that_hold};
use super::passing::Passes;
use super::recursion::Recursion;
use super::sibling::{Entry, hygienic};
use super::stmt::Emitter;
use super::types::{Api, generic_names};
use crate::abi::{self, forward_function, forward_method};
use crate::ad::reverse::Sweeps;
use crate::syntax::signature::{OwnerKind, Parameter, Passing};

pub enum Body<'a> {
    Sweeps {
        sweeps: &'a Sweeps,
        items: &'a TokenStream,
        recursion: Recursion,
    },
    Rule(&'a syn::Path),
    Rerun(Rerun),
    /// The forward sweep, its result and the reverse sweep, as tokens.
    Written([TokenStream; 3]),
    /// Only the declaration, in a trait whose every impl has the function.
    Required,
    /// It is never run: an error has been reported, or its precondition fails. It exists so that its callers add no errors.
    Missing(Recursion),
}

/// How the pullback gets at a parameter's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Unread,
    Held,
    /// A constant `&mut`, which the pullback only puts back as it was.
    Restored,
    /// A closure, which the caller makes again.
    Remade,
}

impl Access {
    pub(super) fn of(param: &Parameter, is_read: bool) -> Self {
        match param.passing {
            _ if is_read && param.closure.as_ref().is_some_and(|closure| !closure.may_change()) => Self::Remade,
            _ if !param.can_be_held() || param.closure.is_some() => Self::Unread,
            Passing::Exclusive if param.is_active => Self::Held,
            Passing::Exclusive => Self::Restored,
            Passing::Shared if is_read => Self::Held,
            Passing::Shared | Passing::Value => Self::Unread,
        }
    }
}

/// The names that one parameter goes by.
struct Local<'a> {
    param: &'a Parameter,
    access: Access,
    mode_ty: Ident,
    value: Ident,
    gradient: Ident,
    /// The caller's mode for it, and then what that holds.
    held: Ident,
}

/// The parts of the function that depend on its body.
struct Code<'a> {
    locals: Vec<Local<'a>>,
    /// The names of the memory, the seed and the pullback.
    names: [TokenStream; 3],
    forward: TokenStream,
    result: TokenStream,
    reverse: TokenStream,
    witnesses: Witnesses,
    lens: Option<TokenStream>,
}

impl Body<'_> {
    pub fn effects(&self, api: &Api<'_>) -> Effects {
        // An impl may not differ from its trait, and the strong zeros in a linearized function are part of its value.
        let is_fixed = api.signature.owner.is_trait() || api.is_linearized();
        match self {
            Self::Sweeps { sweeps, recursion, .. } if *recursion != Recursion::Sure && !is_fixed => Effects::of(sweeps),
            _ => Effects::IMPURE,
        }
    }

    pub(super) fn recursion(&self) -> Recursion {
        match self {
            Self::Sweeps { recursion, .. } | Self::Missing(recursion) => *recursion,
            Self::Rule(_) | Self::Rerun(_) | Self::Written(_) | Self::Required => Recursion::None,
        }
    }
}

/// What the rest of the companion asks of a forward half.
#[derive(Clone, Copy, Default)]
pub struct Duties {
    /// A derivative may pass through a closure parameter. Only a differentiated caller can say what that is.
    pub needs_caller: bool,
    /// A method that is only ever differentiated must not count as dead code.
    pub mentions_method: bool,
}

pub fn forward_half(api: &Api<'_>, body: &Body<'_>, duties: Duties) -> TokenStream {
    let (signature, rt, effects, recursion) = (api.signature, &api.rt, body.effects(api), body.recursion());
    let passes = Passes::of(api, body);
    let Code { locals, names: [memory, seed, pullback], forward, result, reverse, witnesses, lens } = match body {
        Body::Sweeps { sweeps, items, .. } => swept(api, sweeps, items, effects, passes.as_ref()),
        Body::Rule(rule) => unswept(api, custom_rule::reverse_rule(api, rule)),
        Body::Rerun(rerun) => unswept(api, rerun.code(api)),
        Body::Written(code) => unswept(api, code.clone()),
        Body::Required | Body::Missing(_) => unswept(api, [quote!(), api.missing_result(&signature.output), quote!()]),
    };
    let generics = generics(api, &locals, recursion != Recursion::None);
    let slots = Vec::from_iter(locals.iter().map(|local| slot_type(api, local, duties.needs_caller)));
    let (seed_ty, captured) = (api.tangent(&signature.output), api.captured(&generics));
    let captures = quote!(use<'m_, #captured>);
    let pullback_ty = quote!(impl #rt::FnOnce(#(#slots,)* #seed_ty) + #captures);
    let pullback_ty = passes.as_ref().map_or(pullback_ty.clone(), |passes| passes.ty(api, &pullback_ty, &captures));
    let effects_ty = effects.ty(rt, &captured);

    let [mut on_entry, mut on_exit, mut on_return, mut restores]: [TokenStream; 4] = Default::default();
    for Local { param: param @ Parameter { referent, passing, .. }, access, mode_ty, value, held, gradient } in &locals
    {
        on_return.extend(api.open_optional_slot(param, (*access != Access::Unread).then_some(value), gradient));
        let (or, mutability) =
            if *passing == Passing::Shared { (quote!(or), None) } else { (quote!(or_mut), Some(quote!(mut))) };
        match access {
            Access::Unread => {}
            Access::Remade => on_return.extend(quote!(let #value = #rt::saved(#value.1);)),
            Access::Held => {
                on_exit.extend(quote!(let #mutability #held = #rt::Hold::hold(&#held, &*#value);));
                on_return.extend(quote!(let #value = #rt::Held::#or(&#mutability #held, #value);));
            }
            Access::Restored => {
                on_entry.extend(quote!(let #held = <#mode_ty as #rt::Restore<#referent>>::original(&#held, #value);));
                restores.extend(quote!(<#mode_ty as #rt::Restore<#referent>>::restore(#held, #value);));
            }
        }
    }
    let patterns = locals.iter().map(|Local { param, access, value, gradient, .. }| {
        let value = if *access == Access::Unread { quote!(_) } else { quote!(#value) };
        if param.is_active || param.closure.is_some() { quote!((#value, mut #gradient)) } else { quote!((#value, _)) }
    });
    let closure = quote!(move |#(#patterns: #slots,)* #seed: #seed_ty| { #on_return #reverse #restores });
    let closure = recursion.pullback(api, &closure, &memory, &slots, &seed_ty);
    // An erased pullback gets its type from the place where it stands.
    let (binding, pullback) =
        if recursion == Recursion::None { (quote!(let #pullback = #closure;), pullback) } else { (quote!(), closure) };
    let pullback = passes.map_or(pullback.clone(), |passes| passes.value(api, &pullback, lens));

    let can_be_named =
        !api.is_free() && signature.anonymous_generics == 0 && signature.lists.taken.is_empty() && !api.takes_closure();
    let mention = (duties.mentions_method && can_be_named).then(|| api.plain()).into_iter();
    let (sites, effects) =
        (witnesses.call_sites.iter().chain(&witnesses.other_sites), recursion.effects(rt, effects, &witnesses));
    let code = quote! {
        #(let #sites = #rt::CallSite::UNKNOWN;)* #(let _ = #mention;)*
        #on_entry #forward #on_exit #binding
        (#result, #pullback, #effects)
    };
    let modes = locals
        .iter()
        .map(|Local { access, held, .. }| if *access == Access::Unread { quote!(_) } else { quote!(#held) });
    let (mode_types, name, span) =
        (locals.iter().map(|local| &local.mode_ty), signature.name.to_string(), Span::call_site());
    Entry {
        by_path: if api.is_free() { abi::forward_half(span) } else { forward_function(&name, span) },
        by_method: forward_method(&name, span),
        modes: Some([quote!((#memory, #(#modes,)*)), quote!((#rt::Memory<'m_, S_>, #(#mode_types,)*))]),
        values: locals.iter().map(|local| local.value.clone()).collect(),
        beside: Some(quote!(#pullback_ty, #effects_ty)),
        body: (!matches!(body, Body::Required)).then_some(code),
        generics,
    }
    .define(api)
}

/// An erased pullback is kept behind `dyn`, so all that it holds must outlive the memory.
fn generics(api: &Api<'_>, locals: &[Local<'_>], is_erased: bool) -> Generics {
    let (mut generics, rt, owner) = (api.generics(), &api.rt, &api.signature.owner);
    api.remove_closure_types(&mut generics);
    generics.params.insert(0, parse_quote!('m_));
    generics.params.push(parse_quote!(S_: #rt::Source));
    for Local { param: Parameter { referent, is_active, passing, .. }, access, mode_ty, .. } in locals {
        let kind = if *is_active { quote!(Active) } else { quote!(Constant) };
        let outlives = |name: TokenStream| is_erased.then(|| quote!(, #name: 'static));
        let (held, original) = (outlives(quote!(Held)), outlives(quote!(Original)));
        generics.params.push(match access {
            Access::Unread if *is_active && *passing == Passing::Exclusive => {
                parse_quote!(#mode_ty: #rt::NeedsNoUndoing)
            }
            Access::Unread | Access::Remade => parse_quote!(#mode_ty),
            Access::Held => parse_quote!(#mode_ty: #rt::Hold<#referent, #rt::#kind #held>),
            Access::Restored => parse_quote!(#mode_ty: #rt::Restore<#referent #original>),
        });
    }
    if is_erased {
        let types = owner.generics.type_params().chain(generics.type_params()).map(|param| &param.ident);
        let mut outlives: Vec<WherePredicate> = types.map(|name| parse_quote!(#name: 'static)).collect();
        for syn::LifetimeParam { lifetime, .. } in
            owner.generics.lifetimes().filter(|_| owner.kind == OwnerKind::Inherent)
        {
            outlives.push(parse_quote!(#lifetime: 'm_));
        }
        generics.make_where_clause().predicates.extend(outlives);
    }
    generics
}

/// The slots of a trait's method, which do not depend on its body.
pub(super) fn slot_types(api: &Api<'_>) -> Vec<TokenStream> {
    unswept(api, Default::default()).locals.iter().map(|local| slot_type(api, local, true)).collect()
}

fn slot_type(api: &Api<'_>, Local { param, access, .. }: &Local<'_>, needs_caller: bool) -> TokenStream {
    let (rt, referent, gradient) = (&api.rt, &param.referent, api.gradient(param));
    if let Some(closure) = &param.closure {
        return api.closure_slot(closure, needs_caller || *access == Access::Remade);
    }
    if let Some(slot) = api.optional_slot_type(param, *access != Access::Unread) {
        return slot;
    }
    let value = match (access, param.passing) {
        (Access::Unread, _) if !param.is_active => return quote!(#rt::NoSlot),
        (Access::Unread, Passing::Exclusive) => quote!(#rt::Unread),
        (Access::Unread, _) => return quote!(#rt::Slot<#gradient>),
        (_, Passing::Exclusive) => quote!(#rt::Option<&mut #referent>),
        _ => quote!(#rt::Option<&#referent>),
    };
    match (param.is_active, param.passing) {
        (false, _) => quote!((#value, #rt::NotInWrt)),
        (true, Passing::Exclusive) => quote!((#value, &mut #gradient)),
        (true, _) => quote!((#value, #rt::Option<&mut #gradient>)),
    }
}

/// The code of a body that is written as tokens, in terms of [`Api::value_name`], `d_x_` and `seed_`.
fn unswept<'a>(api: &Api<'a>, [forward, result, reverse]: [TokenStream; 3]) -> Code<'a> {
    let local = |(index, param): (usize, &'a Parameter)| Local {
        param,
        access: Access::of(param, true),
        mode_ty: format_ident!("M{index}_"),
        value: api.value_name(param),
        gradient: api.local("d_", param),
        held: api.local("held_", param),
    };
    let (locals, names) = (
        api.signature.params.iter().enumerate().map(local).collect(),
        [hygienic!(memory_), hygienic!(seed_), hygienic!(pullback_)],
    );
    Code { locals, names, forward, result, reverse, witnesses: Witnesses::default(), lens: None }
}

fn swept<'a>(
    api: &Api<'a>,
    sweeps: &Sweeps,
    items: &TokenStream,
    effects: Effects,
    passes: Option<&Passes<'_>>,
) -> Code<'a> {
    let (mut emitter, rt) = (Emitter::new(&sweeps.vars, api.alias.clone()), &api.alias);
    let (memory, pullback) = (emitter.name(sweeps.memory), emitter.names.fresh_ident("pullback"));
    emitter.generic_names = super::extent::generic_names(api.signature);
    let mut locals = Vec::new();
    for (index, (param, swept)) in api.signature.params.iter().zip(&sweeps.params).enumerate() {
        // Every impl of a trait's method must have the same signature.
        let is_read = (swept.is_reread && !sweeps.vars[swept.var].role.is_owned()) || api.signature.owner.is_trait();
        let (value, gradient) = (emitter.name(swept.var), emitter.name(swept.adjoint.unwrap_or(swept.var)));
        let held = emitter.names.fresh_ident(&format!("held_{}", value.to_string().trim_start_matches("r#")));
        locals.push(Local {
            param,
            access: Access::of(param, is_read),
            mode_ty: format_ident!("M{index}_"),
            value,
            gradient,
            held,
        });
    }
    emitter.call_sites = (!api.is_linearized()).then(Vec::new);
    let mut forward = emitter.share_lengths(sweeps);
    forward.extend(emitter.sweep(&sweeps.forward, sweeps.captured.iter().copied().chain([sweeps.result])));
    let sites = emitter.call_sites.take().unwrap_or_default();
    let operators: Vec<_> = sweeps.operators.iter().map(|operator| emitter.name(*operator)).collect();
    let reasons = match api.is_linearized() {
        true => reasons_of_pass(&[&sweeps.forward, &sweeps.reverse], rt),
        false => Some(reasons_that_hold(sweeps, &sites, &operators, &memory, rt)),
    };
    let (call_sites, other_sites) = if effects.has_callees { (sites, Vec::new()) } else { (Vec::new(), sites) };
    let mut witnesses = Witnesses { call_sites, other_sites, operators, several: None };
    let [spilling, reloading] = emitter.spill(sweeps, &mut witnesses);
    if !api.is_linearized() {
        emitter.zeros = quote!(S_::ZEROS);
    }
    let (tapes, reverse) = (emitter.take_tapes(sweeps), emitter.sweep(&sweeps.reverse, []));
    let result = emitter.result(&sweeps.forward, Some(sweeps.result));
    let lens = passes.and_then(|passes| passes.lens(api, sweeps, &mut emitter));
    let (float, accessors) = (super::vector_form::float_by_size(api, &sweeps.vars), emitter.constant_accessors());
    let seed = emitter.name(sweeps.seed);
    Code {
        locals,
        names: [memory.into_token_stream(), quote!(mut #seed), pullback.into_token_stream()],
        forward: quote!(#items #float #accessors #reasons #forward #spilling),
        reverse: quote!(#tapes #reloading #reverse),
        result,
        witnesses,
        lens,
    }
}

impl Api<'_> {
    /// A call of the forward half from a sibling. `modes` is the tuple that starts with the memory.
    pub fn call_forward_half(&self, modes: &TokenStream, args: &[TokenStream]) -> TokenStream {
        let (span, own) = (Span::call_site(), self.turbofish());
        let inferred = (0..=args.len()).map(|_| quote!(_));
        let turbofish =
            (!generic_names(&self.signature.generics).is_empty()).then(|| quote!(::<#(#own,)* #(#inferred),*>));
        let (name, plain) = match self.is_free() {
            true => (abi::forward_half(span), Some(self.plain()).into_iter()),
            false => (self.by_path(forward_function(&self.signature.name.to_string(), span)), None.into_iter()),
        };
        quote!(Self::#name #turbofish(#(#plain,)* #modes, #(#args),*))
    }
}
