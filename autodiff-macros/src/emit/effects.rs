//! What a forward half tells its callers about its effects. See the runtime's `effects` module.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::ir::{Arg, Form, Helper, Op, Prim, each_inst};
use crate::reverse::Sweeps;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effects {
    Impure,
    Pure,
    /// Pure but for what its callees do.
    OfCallees,
}

impl Effects {
    pub fn of(sweeps: &Sweeps) -> Self {
        let (mut is_impure, mut has_calls) = (false, false);
        each_inst(&sweeps.forward, &mut |inst| match &inst.op {
            Op::Opaque(opaque) => is_impure |= opaque.form != Form::Diverges,
            Op::Call(_) | Op::Lambda(_) => is_impure = true,
            Op::Forward(..) => has_calls = true,
            _ => {}
        });
        match (is_impure, has_calls) {
            (true, _) => Self::Impure,
            (false, true) => Self::OfCallees,
            (false, false) => Self::Pure,
        }
    }

    /// `captured` are the function's generic parameters.
    pub fn ty(self, rt: &TokenStream, captured: &TokenStream) -> TokenStream {
        match self {
            Self::OfCallees => quote!(impl #rt::Effects + use<#captured>),
            _ => self.value(rt, &[]),
        }
    }

    pub fn value(self, rt: &TokenStream, call_sites: &[Ident]) -> TokenStream {
        match self {
            Self::Impure => quote!(#rt::Impure),
            Self::Pure => quote!(#rt::Pure),
            Self::OfCallees => all(call_sites),
        }
    }
}

/// Pairs of pairs, balanced so that many calls stay within rustc's recursion limit.
fn all(call_sites: &[Ident]) -> TokenStream {
    if let [only] = call_sites {
        return quote!(#only);
    }
    let (first, second) = call_sites.split_at(call_sites.len() / 2);
    let (first, second) = (all(first), all(second));
    quote!((#first, #second))
}

/// Whether a first try without guards may be faster. A guard that tests the seed costs nothing in `grad`, and those of
/// scalar code count for little beside a vector loop.
pub fn has_costly_guards(sweeps: &Sweeps) -> bool {
    let (mut is_seed, mut has_guards, mut has_vectors) = (HashSet::from([sweeps.seed]), false, false);
    each_inst(&sweeps.reverse, &mut |inst| {
        let starts_with_seed = inst.args.first().and_then(Arg::root).is_some_and(|var| is_seed.contains(&var));
        match inst.op {
            Op::Use if starts_with_seed => is_seed.extend(&inst.results),
            Op::Math(Prim::IfUsed) => has_guards |= !starts_with_seed,
            Op::Pullback(_) | Op::Runtime(Helper::Pull) => has_guards = true,
            Op::Lanes(..) => has_vectors = true,
            _ => {}
        }
    });
    has_guards && !has_vectors
}
