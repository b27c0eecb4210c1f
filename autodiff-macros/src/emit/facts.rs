//! Code by which rustc confirms what was read in the crate's source, and the callee's side of that for inlining.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::names::{accessor, ident};
use super::place::member_tokens;
use super::types::{Api, without_lifetimes};
use crate::ir::{Concrete, Lit, Prim};
use crate::syntax::declared::{Declared, Fact, Target};
use crate::syntax::signature::Passing;

/// Statements for the witness, in which `__rt` is the runtime.
pub fn confirmations(facts: &[Fact]) -> TokenStream {
    facts.iter().map(confirmation).collect()
}

fn confirmation(fact: &Fact) -> TokenStream {
    match fact {
        Fact::Constant(path, ty, value) => {
            let (path, ty) = (tokens(path), spelled(ty));
            let holds = value.iter().map(|value| match value {
                Lit::Float(digits, _) => {
                    let digits = tokens(digits);
                    quote!(#ty::to_bits(#path) == #ty::to_bits(#digits))
                }
                Lit::Int(value, _) => quote!(#path as u128 == #value),
                _ => unreachable!("only numbers are evaluated"),
            });
            quote!(let _: #ty = #path; #(const _: () = ::core::assert!(#holds);)*)
        }
        Fact::Type(path, ty @ Concrete::Struct(it)) if *path == it.name => structure(ty, it),
        Fact::Type(path, ty) => {
            let (path, ty) = (tokens(path), spelled(ty));
            quote!(let _: __rt::PhantomData<#ty> = __rt::PhantomData::<#path>;)
        }
        Fact::Signature(callee) => signature(callee),
        Fact::Inlined(..) => TokenStream::new(),
    }
}

fn structure(ty: &Concrete, it: &crate::ir::Struct) -> TokenStream {
    let (name, [value, tangent]) =
        (spelled(ty), ["value_", "tangent_"].map(|name| Ident::new(name, Span::mixed_site())));
    let members = Vec::from_iter(it.fields.iter().map(|(member, _)| member_tokens(member, Span::call_site())));
    let fields =
        it.fields.iter().zip(&members).filter(|((_, ty), _)| *ty != Concrete::Other).map(|((member, ty), field)| {
            let (has_tangent, reader) = (
                it.is_derived && ty.is_settled() && ty.ty().may_have_derivative(),
                accessor(None, member, false, Span::call_site()),
            );
            let ty = spelled(ty);
            let is_active =
                has_tangent.then(|| quote!(let _: &<#ty as __rt::Differentiable>::Tangent = #tangent.#reader();));
            quote!(let _: __rt::PhantomData<#ty> = __rt::type_of(&#value.#field); #is_active)
        });
    let fields = Vec::from_iter(fields);
    let is_flat = ty.scalars().map(|_| {
        quote!(let #name { #(#members: _),* } = #value; const _: () = ::core::assert!(!::core::mem::needs_drop::<#name>());)
    });
    let tangent = it.is_derived.then(|| quote!(#tangent: &<#name as __rt::Differentiable>::Tangent));
    quote!(let _ = |#value: &#name, #tangent| { #(#fields)* #is_flat };)
}

fn signature(Declared { target, params, result, .. }: &Declared) -> TokenStream {
    let argument = |(passing, ty): &(Passing, Concrete)| {
        let (is_known, ty) = (*ty != Concrete::Other, spelled(ty));
        match passing {
            _ if !is_known => quote!(__rt::never()),
            Passing::Value => quote!(__rt::never::<#ty>()),
            Passing::Shared => quote!(__rt::never::<&#ty>()),
            Passing::Exclusive => quote!(__rt::never::<&mut #ty>()),
        }
    };
    let (args, result) = (Vec::from_iter(params.iter().map(argument)), spelled(result));
    let call = match target {
        Target::Free(path) => {
            let path = tokens(path);
            quote!(#path(#(#args),*))
        }
        Target::Inherent(owner, name) => {
            let (owner, name) = (spelled(owner), ident(name, Span::call_site()));
            quote!(#owner::#name(#(#args),*))
        }
        Target::Operator(name, _) => {
            match (Prim::named(name).and_then(Prim::symbol).map(|it| tokens(&it.to_string())), &args[..]) {
                (Some(symbol), [left, right]) => quote!(#left #symbol #right),
                (Some(symbol), [only]) => quote!(#symbol #only),
                _ => return TokenStream::new(),
            }
        }
    };
    quote!(let _: #result = #call;)
}

/// Statements for each hidden function. They compile only if each callee has the code that was inlined for it.
pub fn inlining_tests(facts: &[Fact], rt: &TokenStream) -> TokenStream {
    let test = |fact: &Fact| {
        let Fact::Inlined(target, fingerprint) = fact else { return None };
        let (mut operands, mut before) = (Vec::new(), None);
        match target {
            Target::Free(path) => {
                let path = tokens(path);
                before = Some(quote!(#rt::resolve::owner_of::<#path, _>(#rt::resolve::tested_callee(), &#path);));
                operands.push(path);
            }
            Target::Inherent(owner, _) => operands.push(spelled(owner)),
            Target::Operator(_, types) => operands.extend(types.iter().map(spelled)),
        }
        let (owner, other) = (&operands[0], operands.get(1).cloned().unwrap_or(quote!(())));
        Some(quote!(#before <#owner as #rt::Inlined<#fingerprint, #other>>::test_callees();))
    };
    facts.iter().filter_map(test).collect()
}

/// The `impl` that those look for, in a function that callers may inline. `owner` has its derivatives.
pub fn inlinable(
    api: &Api<'_>,
    owner: &TokenStream,
    is_operator: bool,
    fingerprint: u64,
    tests: &TokenStream,
) -> TokenStream {
    let operand = |index: usize| {
        api.signature.params.get(index).filter(|_| is_operator).map(|it| without_lifetimes(&it.referent))
    };
    let owner = operand(0).map_or(owner.clone(), |ty| quote!(#ty));
    let (rt, other) = (&api.rt, operand(1).map_or(quote!(()), |ty| quote!(#ty)));
    let method = (!tests.is_empty()).then(|| quote!(#[inline] fn test_callees() { #tests }));
    quote!(impl #rt::Inlined<#fingerprint, #other> for #owner { #method })
}

fn spelled(ty: &Concrete) -> TokenStream {
    tokens(&ty.spelled())
}

fn tokens(text: &str) -> TokenStream {
    text.parse().expect("it was made from tokens")
}
