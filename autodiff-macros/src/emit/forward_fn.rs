//! The hidden function that runs the forward sweep and returns the pullback.
//!
//! ```text
//! fn __forward<'w, S, Hold0, Hold1>(_: fn(&[f64], f64) -> f64, modes: (Memory<'w, S>, Hold0, Hold1), x: &[f64], k: f64)
//!     -> (f64, impl FnOnce((Option<&[f64]>, Option<&mut [f64]>), (Unread, Option<&mut f64>), f64), Pure)
//! ```
//!
//! The runtime's `call` module describes the convention.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericParam, parse_quote};

use super::companion::{Audience, Modes};
use super::effects::{Effects, Witnesses};
use super::exactness::{reasons_of_pass, reasons_that_hold};
use super::names::Names;
use super::passing::Passes;
use super::recursion::Recursion;
use super::stmt::Emitter;
use super::types::{Api, borrowed, generic_names};
use crate::abi::{forward_function, forward_method};
use crate::ad::reverse::Sweeps;
use crate::lean::Each;
use crate::syntax::signature::{OwnerKind, Parameter, Passing};

pub enum Body<'a> {
    Sweeps {
        sweeps: &'a Sweeps,
        items: &'a TokenStream,
        recursion: Recursion,
    },
    Rule(&'a syn::Path),
    /// A trait's method with no default.
    Required(Recursion),
    /// An error has been reported. The function still exists, so that its callers add none.
    Failed,
}

/// How the pullback gets at a parameter's value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Unread,
    Held,
    /// A constant `&mut`, which the pullback only puts back as it was.
    Restored,
}

/// The names that one parameter goes by.
struct Local<'a> {
    param: &'a Parameter,
    access: Access,
    mode: Ident,
    index: syn::Index,
    value: Ident,
    gradient: Ident,
    held: Ident,
}

/// The parts of the function that depend on its body.
struct Code {
    forward: TokenStream,
    result: TokenStream,
    reverse: TokenStream,
    seed: Ident,
    witnesses: Witnesses,
    lens: Option<TokenStream>,
}

impl Body<'_> {
    pub(super) fn effects(&self, api: &Api<'_>) -> Effects {
        // An impl may not differ from its trait, and the guards in a linearized function are part of its value.
        let is_fixed = api.signature.owner.is_trait();
        match self {
            Self::Sweeps { sweeps, recursion, .. }
                if *recursion != Recursion::Sure && !is_fixed && !api.is_linearized() =>
            {
                Effects::of(sweeps)
            }
            _ => Effects::IMPURE,
        }
    }
}

/// `prefix` is the attributes and visibility.
pub fn forward_fn(
    api: &Api<'_>,
    body: &Body<'_>,
    wanted: &Modes<'_>,
    prefix: &TokenStream,
    rt_name: &Ident,
) -> TokenStream {
    let (signature, rt, effects) = (api.signature, &api.rt, body.effects(api));
    // A linearized function only calls the closures' linearizations.
    let needs_caller = wanted.needs_caller && !api.is_linearized();
    let passes = Passes::of(api, body);
    let (locals, code) = match body {
        Body::Sweeps { sweeps, items, .. } => swept(api, sweeps, items, effects, passes.as_ref(), rt_name),
        Body::Rule(rule) => ruled(api, rule),
        Body::Required(_) | Body::Failed => stub(api),
    };
    let recursion = match body {
        Body::Sweeps { recursion, .. } | Body::Required(recursion) => *recursion,
        Body::Rule(_) | Body::Failed => Recursion::None,
    };
    let is_erased = recursion != Recursion::None;
    let (modes, output) = (Ident::new("modes_", Span::mixed_site()), &signature.output);

    let mut generics = api.generics();
    api.remove_closure_types(&mut generics);
    generics.params.insert(0, parse_quote!('storage));
    generics.params.push(parse_quote!(StorageSource: #rt::Source));
    let memory_ty = quote!(#rt::Memory<'storage, StorageSource>);
    for local in &locals {
        let (mode, bound) = (&local.mode, mode_bound(api, local, is_erased));
        generics.params.push(parse_quote!(#mode: #bound));
    }
    let all_generics = || signature.owner.generics.params.iter().chain(&generics.params);
    let captured = api.captured(&generics);
    let lifetimes: Vec<_> = signature.owner.generics.lifetimes().map(|param| &param.lifetime).collect();
    let outlives = all_generics()
        .filter(|_| is_erased)
        .filter_map(|param| if let GenericParam::Type(param) = param { Some(&param.ident) } else { None });
    let outlives: Vec<syn::WherePredicate> = outlives.map(|name| parse_quote!(#name: 'static)).collect();
    generics.make_where_clause().predicates.extend(outlives);
    if is_erased && signature.owner.kind == OwnerKind::Inherent {
        let outlives = lifetimes.iter().map(|lifetime| -> syn::WherePredicate { parse_quote!(#lifetime: 'storage) });
        generics.make_where_clause().predicates.extend(outlives);
    }

    let (slots, seed_ty): (Vec<_>, _) =
        (locals.iter().map(|local| slot_type(api, local, needs_caller)).collect(), api.tangent(output));
    let captures = quote!(use<'storage, #captured>);
    let pullback_ty = quote!(impl ::core::ops::FnOnce(#(#slots,)* #seed_ty) + #captures);
    let pullback_ty = passes.as_ref().map_or(pullback_ty.clone(), |passes| passes.ty(api, &pullback_ty, &captures));
    let effects_ty = effects.ty(rt, &captured);

    let (receiver, rest) = locals.split_at(usize::from(locals.first().is_some_and(|local| local.param.is_receiver)));
    let (receiver, rebind): (TokenStream, TokenStream) = receiver.iter().map(|local| receiver_of(api, local)).unzip();
    let mode_types = locals.iter().map(|local| &local.mode);
    let (name, plain) = match signature.owner.kind {
        OwnerKind::Free => {
            let witness = api.witness_type();
            (format_ident!("__forward"), Some(quote!(_: #witness,)))
        }
        _ if receiver.is_empty() => (forward_function(&signature.name.to_string(), Span::call_site()), None),
        _ => (forward_method(&signature.name.to_string(), Span::call_site()), None),
    };
    let declarations = rest.iter().map(|Local { value, param, .. }| {
        let ty = api.passed_type(param);
        quote!(#value: #ty)
    });
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let by_path = (!receiver.is_empty() && signature.owner.kind != OwnerKind::TraitImpl).then(|| {
        let (generics, types, output) = api.without_self(&generics);
        let (values, (impl_generics, ..)) = (locals.iter().map(|local| &local.value), generics.split_for_impl());
        let (this, args) = (borrowed_receiver(&locals[0]), rest.iter().map(|local| &local.value));
        let (wrapper, names) = (forward_function(&signature.name.to_string(), Span::call_site()), generic_names(&generics));
        let mode_types = mode_types.clone();
        quote! {
            #prefix fn #wrapper #impl_generics(#modes: (#memory_ty, #(#mode_types,)*), #(#values: #types),*) -> (#output, #pullback_ty, #effects_ty)
            #where_clause
            {
                Self::#name::<#(#names),*>(#this, #modes, #(#args),*)
            }
        }
    });
    let head = quote! {
        fn #name #impl_generics(#receiver #plain #modes: (#memory_ty, #(#mode_types,)*), #(#declarations),*) -> (#output, #pullback_ty, #effects_ty)
        #where_clause
    };
    if let Body::Required(_) = body {
        return quote!(#prefix #head; #by_path);
    }

    // A method that is only ever differentiated is not dead code.
    let mention = (signature.owner.kind != OwnerKind::Free
        && wanted.audience != Audience::Callers
        && signature.anonymous_generics == 0
        && !api.takes_closure())
    .then(|| {
        let (name, generics) = (&signature.name, generic_names(&signature.generics));
        quote!(let _ = Self::#name::<#(#generics),*>;)
    });
    let precondition = &signature.precondition;
    let Code { forward, result, reverse, seed, witnesses, lens } = code;
    let (effects, call_sites) =
        (recursion.effects(rt, effects, &witnesses), witnesses.call_sites.iter().chain(&witnesses.other_sites));
    let (mut on_entry, mut on_exit, mut on_return) = (TokenStream::new(), TokenStream::new(), TokenStream::new());
    for Local { param, access, mode, index, value, held, .. } in &locals {
        let (referent, or) =
            (&param.referent, if param.passing == Passing::Shared { quote!(or) } else { quote!(or_mut) });
        let mutability = (param.passing == Passing::Exclusive).then(|| quote!(mut));
        match access {
            Access::Unread => {}
            Access::Held => {
                on_exit.extend(quote!(let #mutability #held = #rt_name::Hold::hold(&#modes.#index, &*#value);));
                on_return.extend(quote!(let #value = #rt_name::Held::#or(&#mutability #held, #value);));
            }
            Access::Restored => on_entry
                .extend(quote!(let #held = <#mode as #rt_name::Restore<#referent>>::original(&#modes.#index, #value);)),
        }
    }
    let restores = locals.iter().filter(|local| local.access == Access::Restored).map(
        |Local { param, mode, value, held, .. }| {
            let referent = &param.referent;
            quote!(<#mode as #rt_name::Restore<#referent>>::restore(#held, #value);)
        },
    );
    let patterns = locals.iter().map(|Local { param, access, value, gradient, .. }| {
        let value = if *access == Access::Unread { quote!(_) } else { quote!(#value) };
        if param.is_active || param.closure.is_some() { quote!((#value, mut #gradient)) } else { quote!((#value, _)) }
    });
    let pullback = quote!(move |#(#patterns: #slots,)* mut #seed: #seed_ty| { #on_return #reverse #(#restores)* });
    let pullback = recursion.pullback(api, &pullback, &quote!(#modes.0), &slots, &seed_ty);
    let pullback = passes.map_or(pullback.clone(), |passes| passes.value(api, &pullback, lens));
    quote! {
        #by_path

        #prefix #head {
            use #rt as #rt_name;
            use #rt_name::prelude::*;
            #(let #call_sites = #rt_name::CallSite::UNKNOWN;)*
            #precondition #mention #rebind #on_entry #forward #on_exit
            (#result, #pullback, #effects)
        }
    }
}

/// A receiver is always borrowed, since the caller cannot know whether the method would have consumed it.
fn receiver_of(api: &Api<'_>, Local { param, value, .. }: &Local<'_>) -> (TokenStream, TokenStream) {
    let (rt, this) = (&api.rt, &param.name);
    match param.passing {
        Passing::Value => (quote!(&#this,), quote!(let #value = #rt::duplicate(#this).get();)),
        _ => {
            let declaration = api.declaration(param);
            (quote!(#declaration,), quote!(let #value = #this;))
        }
    }
}

fn borrowed_receiver(Local { param, value, .. }: &Local<'_>) -> TokenStream {
    if param.passing == Passing::Value { quote!(&#value) } else { quote!(#value) }
}

fn mode_bound(api: &Api<'_>, local: &Local<'_>, is_erased: bool) -> TokenStream {
    let (rt, referent) = (&api.rt, &local.param.referent);
    let kind = if local.param.is_active { quote!(Active) } else { quote!(Constant) };
    let outlives = |name: TokenStream| is_erased.then(|| quote!(, #name: 'static));
    let (held, original) = (outlives(quote!(Held)), outlives(quote!(Original)));
    match local.access {
        Access::Unread => quote!(::core::marker::Sized),
        Access::Held => quote!(#rt::Hold<#referent, #rt::#kind #held>),
        Access::Restored => quote!(#rt::Restore<#referent #original>),
    }
}

fn slot_type(api: &Api<'_>, Local { param, access, .. }: &Local<'_>, needs_caller: bool) -> TokenStream {
    let (rt, referent, gradient) = (&api.rt, &param.referent, api.gradient(param));
    if let Some(adjoint) = api.closure_adjoint(param) {
        let value = if needs_caller { quote!(Closure) } else { quote!(Unread) };
        return quote!((#rt::#value, #rt::Option<&mut #adjoint>));
    }
    let value = match (access, param.passing) {
        (Access::Unread, _) => quote!(#rt::Unread),
        (_, Passing::Exclusive) => quote!(#rt::Option<&mut #referent>),
        _ => quote!(#rt::Option<&#referent>),
    };
    match (param.is_active, param.passing) {
        (false, _) => quote!((#value, #rt::NotInWrt)),
        (true, Passing::Exclusive) => quote!((#value, &mut #gradient)),
        (true, _) => quote!((#value, #rt::Option<&mut #gradient>)),
    }
}

/// `name` gives a parameter's name, its gradient's, and whether the pullback reads it.
fn locals<'a>(
    api: &Api<'a>,
    names: &mut Names,
    mut name: impl FnMut(&mut Names, usize) -> (Ident, Ident, bool),
) -> Vec<Local<'a>> {
    // Every impl of a trait's method must have the same signature.
    let is_fixed = api.signature.owner.is_trait();
    let local = |(index, param): (usize, &'a Parameter)| {
        let (value, gradient, is_read) = name(names, index);
        let access = match param.passing {
            _ if !param.can_be_held() || param.closure.is_some() => Access::Unread,
            Passing::Exclusive if param.is_active => Access::Held,
            Passing::Exclusive => Access::Restored,
            Passing::Shared if is_read || is_fixed => Access::Held,
            Passing::Shared | Passing::Value => Access::Unread,
        };
        let held = names.fresh_ident(&format!("held_{}", value.to_string().trim_start_matches("r#")));
        Local { param, access, mode: format_ident!("Mode{index}"), index: (index + 1).into(), value, gradient, held }
    };
    api.signature.params.iter().enumerate().map(local).collect()
}

fn swept<'a>(
    api: &Api<'a>,
    sweeps: &Sweeps,
    items: &TokenStream,
    effects: Effects,
    passes: Option<&Passes<'_>>,
    rt_name: &Ident,
) -> (Vec<Local<'a>>, Code) {
    let mut emitter = Emitter::new(&sweeps.vars, rt_name.clone());
    let (modes, memory) = (emitter.names.fresh_ident("modes"), emitter.name(sweeps.memory));
    emitter.generic_names = super::extent::generic_names(api.signature);
    let locals = locals(api, &mut emitter.names, |names, index| {
        let param = &sweeps.params[index];
        let value = names.of(&sweeps.vars, param.var);
        (
            value.clone(),
            param.adjoint.map_or(value, |adjoint| names.of(&sweeps.vars, adjoint)),
            param.is_reread && !sweeps.vars[param.var].role.is_owned(),
        )
    });
    emitter.call_sites = (!api.is_linearized()).then(Vec::new);
    let mut forward = emitter.share_lengths(sweeps);
    forward.extend(emitter.sweep(&sweeps.forward, sweeps.captured.iter().copied().chain([sweeps.result])));
    let sites = emitter.call_sites.take().unwrap_or_default();
    let operators: Vec<_> = sweeps.operators.iter().map(|operator| emitter.name(*operator)).collect();
    let reasons = match api.is_linearized() {
        true => reasons_of_pass(&[&sweeps.forward, &sweeps.reverse], rt_name),
        false => Some(reasons_that_hold(sweeps, &sites, &operators, &memory, rt_name)),
    };
    let (call_sites, other_sites) = if effects.has_callees { (sites, Vec::new()) } else { (Vec::new(), sites) };
    let mut witnesses = Witnesses { call_sites, other_sites, operators, several: None };
    let [spilling, reloading] = emitter.spill(sweeps, &mut witnesses);
    forward.extend(spilling);
    if !api.is_linearized() {
        emitter.zeros = quote!(StorageSource::ZEROS);
    }
    let (tapes, reverse) = (emitter.take_tapes(sweeps), emitter.sweep(&sweeps.reverse, []));
    let reverse = quote!(#tapes #reloading #reverse);
    let result = if crate::ir::diverges(&sweeps.forward) {
        quote!(::core::unreachable!())
    } else {
        quote::ToTokens::into_token_stream(emitter.name(sweeps.result))
    };
    let lens = passes.and_then(|passes| passes.lens(api, sweeps, &mut emitter));
    let float = super::vector_form::float_by_size(api, &sweeps.vars);
    let (accessors, seed) = (constant_accessors(&emitter, rt_name), emitter.name(sweeps.seed));
    (
        locals,
        Code {
            forward: quote!(#items #float #accessors let #memory = #modes.0; #reasons #forward),
            result,
            reverse,
            seed,
            witnesses,
            lens,
        },
    )
}

/// Every field of a constant is a constant.
pub(super) fn constant_accessors(emitter: &Emitter<'_>, rt: &Ident) -> Option<TokenStream> {
    let accessors = emitter.accessors.iter().map(|name| {
        let (mutability, name) = (name.starts_with('d').then(|| quote!(mut)), Ident::new(name, Span::call_site()));
        quote!(fn #name(&#mutability self) -> &#mutability Self { self })
    });
    (!emitter.accessors.is_empty()).then(|| {
        quote! {
            trait ConstantFields { #(#accessors)* }
            impl ConstantFields for #rt::NoTangent {}
        }
    })
}

fn plain_locals<'a>(api: &Api<'a>, names: &mut Names) -> Vec<Local<'a>> {
    names.fresh_ident("modes");
    locals(api, names, |names, index| {
        let param = &api.signature.params[index];
        let name = if param.is_receiver { "this".to_owned() } else { param.name.to_string() };
        (names.fresh_ident(&name), names.fresh_ident(&format!("d_{}", name.trim_start_matches("r#"))), true)
    })
}

fn stub<'a>(api: &Api<'a>) -> (Vec<Local<'a>>, Code) {
    let mut names = Names::default();
    let locals = plain_locals(api, &mut names);
    let (forward, reverse) = (TokenStream::new(), TokenStream::new());
    let (result, seed) = (quote!(::core::unreachable!()), names.fresh_ident("seed"));
    (locals, Code { forward, result, reverse, seed, witnesses: Witnesses::default(), lens: None })
}

/// The forward sweep calls the function, and the pullback calls the rule on the arguments as they were.
fn ruled<'a>(api: &Api<'a>, rule: &syn::Path) -> (Vec<Local<'a>>, Code) {
    let (mut names, signature, rt) = (Names::default(), api.signature, &api.rt);
    let (locals, seed, result) =
        (plain_locals(api, &mut names), names.fresh_ident("seed"), names.fresh_ident("result"));
    let is_used = names.fresh_ident("is_used");
    let [mut forward, mut before, mut args, mut types]: [TokenStream; 4] = Default::default();
    for Local { param, access, value, gradient, .. } in &locals {
        let (copy, spare) = (names.fresh_ident("original"), names.fresh_ident("spare"));
        let (ty, borrowed) = (&param.ty, borrowed(param, value));
        let kind = if param.is_active { quote!(#rt::Active) } else { quote!(#rt::Constant) };
        let (owned, referent) = (quote!(#rt::Owned::<#kind>), &param.referent);
        let lent = quote!(::core::borrow::BorrowMut::<#referent>::borrow_mut(&mut #copy));
        let argument = match (param.passing, access) {
            (Passing::Shared, Access::Held) => quote!(#value),
            (passing, _) => {
                forward.extend(quote!(let mut #copy = #owned::owned_copy(#borrowed);));
                if (passing, *access) == (Passing::Exclusive, Access::Held) {
                    before.extend(quote!(#owned::overwrite_with(#value, #owned::owned_copy(&*#lent));));
                }
                if passing == Passing::Value { quote!(#copy) } else { lent }
            }
        };
        args.extend(quote!(#argument,));
        types.extend(quote!(#ty,));
        if param.is_active {
            let gradient_ty = api.gradient(param);
            if param.passing != Passing::Exclusive {
                // The rule always takes a gradient, even where the caller has no use for it.
                let of = if param.passing == Passing::Value { quote!(&#copy) } else { quote!(&*#argument) };
                before.extend(quote! {
                    let mut #spare = #rt::None;
                    let #gradient = match #gradient {
                        #rt::Some(#gradient) if #is_used => #gradient,
                        _ => ::core::borrow::BorrowMut::<#gradient_ty>::borrow_mut(#spare.insert(#rt::Differentiable::zero_tangent(#of))),
                    };
                });
            }
            args.extend(quote!(#gradient,));
            types.extend(quote!(&mut #gradient_ty,));
        }
    }
    let (output, plain, values) = (&signature.output, api.plain(), locals.iter().map(|local| &local.value));
    let (seed_arg, seed_ty) = (!signature.returns_unit()).then(|| (seed.clone(), api.tangent(output))).unzip();
    forward.extend(quote!(let #result = #plain(#(#values),*);));
    let checked = names.fresh_ident("rule");
    let check = quote_spanned!(rule.span()=> let #checked: fn(#types #seed_ty) -> #output = #rule;);
    let active = || locals.iter().filter(|local| local.param.is_active);
    let written = active().filter(|local| local.param.passing == Passing::Exclusive);
    let written: Vec<_> = written.map(|local| &local.gradient).collect();
    let (gradients, [guard, is_suspect]) =
        (active().map(|local| &local.gradient), ["guard", "is_suspect"].each(|name| names.fresh_ident(name)));
    // Even where nothing is used, only the rule can give a written argument's gradient its earlier shape.
    let writes = !written.is_empty();
    let reverse = quote! {
        #check
        let #is_used = #rt::is_nonzero(&#seed) #(|| #rt::is_nonzero(&*#written))*;
        if #is_used || #writes {
            #before
            let #guard = #rt::zeros_of::<StorageSource>();
            let #is_suspect = #rt::is_suspect(#guard, &#seed) #(|| #rt::is_suspect(#guard, &*#written))*;
            #checked(#args #seed_arg);
            #(if !#is_used { #rt::set_to_zero(#written); })*
            if #is_suspect { #(#rt::spoil(#gradients);)* }
        }
    };
    (locals, Code { forward, result: quote!(#result), reverse, seed, witnesses: Witnesses::default(), lens: None })
}
