//! What a forward half tells its callers about its effects. See the runtime's `effects` module.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::ir::*;
use crate::reverse::Sweeps;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Impure,
    Pure,
    Light,
    Cheap,
}

#[derive(Clone, Copy)]
pub struct Effects {
    pub own: Level,
    /// Whether what its callees do has to be added.
    pub has_callees: bool,
}

impl Effects {
    pub const IMPURE: Self = Self { own: Level::Impure, has_callees: false };

    pub fn of(sweeps: &Sweeps) -> Self {
        let (mut own, mut has_callees) = (Level::Cheap, false);
        each_stmt(&sweeps.forward, &mut |stmt| {
            own = own.min(level(stmt));
            has_callees |= matches!(stmt, Stmt::Inst(Inst { op: Op::Forward(..), .. }));
        });
        Self { own, has_callees: has_callees && own != Level::Impure }
    }

    /// `captured` are the function's generic parameters.
    pub fn ty(self, rt: &TokenStream, captured: &TokenStream) -> TokenStream {
        if self.has_callees { quote!(impl #rt::Effects + use<#captured>) } else { self.value(rt, &[]) }
    }

    pub fn value(self, rt: &TokenStream, call_sites: &[Ident]) -> TokenStream {
        let (own, callees) =
            (format_ident!("{}", format!("{:?}", self.own)), self.has_callees.then(|| all(call_sites)));
        let wrapper = quote!(#rt::IfTheCallsFormACycleAddRecursiveToOneFunction);
        callees.map_or(quote!(#rt::#own), |callees| quote!(#wrapper(move || (#rt::#own, #callees))))
    }
}

fn level(stmt: &Stmt) -> Level {
    let Stmt::Inst(inst) = stmt else { return if let Stmt::Loop(_) = stmt { Level::Light } else { Level::Cheap } };
    match &inst.op {
        Op::Opaque(Opaque { form: Form::Diverges, .. }) => Level::Cheap,
        Op::Opaque(_) | Op::Call(_) | Op::Lambda(_) => Level::Impure,
        Op::NewTape { .. } => Level::Pure,
        Op::Math(prim) | Op::Overloaded(Overload::Prim(prim)) if prim.cost() == Prim::EXPENSIVE => Level::Light,
        Op::Overloaded(Overload::SinCos) | Op::Push => Level::Light,
        Op::Construct(Constructor::Vec | Constructor::RepeatVec | Constructor::ToVec | Constructor::Boxed) => {
            Level::Light
        }
        _ => Level::Cheap,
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
            Op::Pullback(_) | Op::Runtime(Helper::Pull | Helper::PullInto) => has_guards = true,
            Op::Lanes(..) => has_vectors = true,
            _ => {}
        }
    });
    has_guards && !has_vectors
}
