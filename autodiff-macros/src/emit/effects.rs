//! What a forward half tells its callers about its effects. See the runtime's `effects` module.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::stow::large_arrays;
use crate::ir::*;
use crate::reverse::{Claims, Sweeps};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Impure,
    Pure,
    Light,
    Cheap,
}

#[derive(Clone, Copy)]
pub struct Effects<'a> {
    pub own: Level,
    /// Whether what its callees do, or the stowing of an array, has to be added.
    pub has_callees: bool,
    /// Set if it may be dense. See the runtime's `density` module.
    pub density: Option<&'a Claims>,
}

/// The variables whose types go into a function's effects.
#[derive(Default)]
pub struct Witnesses {
    pub call_sites: Vec<Ident>,
    /// What stands for all the call sites, in a function that holds several pullbacks.
    pub several: Option<Ident>,
    pub inside: Vec<Ident>,
    pub arguments: Vec<Ident>,
}

impl Witnesses {
    pub fn callees(&self) -> TokenStream {
        self.several.as_ref().map_or_else(|| all(&self.call_sites), |several| quote!(#several))
    }
}

impl<'a> Effects<'a> {
    pub const IMPURE: Self = Self { own: Level::Impure, has_callees: false, density: None };

    pub fn of(sweeps: &'a Sweeps) -> Self {
        let (mut own, mut has_callees) = (Level::Cheap, !large_arrays(sweeps).is_empty());
        each_stmt(&sweeps.forward, &mut |stmt| {
            own = own.min(level(stmt));
            has_callees |= matches!(stmt, Stmt::Inst(Inst { op: Op::Forward(..), .. }));
        });
        if own == Level::Impure { Self::IMPURE } else { Self { own, has_callees, density: sweeps.density.as_ref() } }
    }

    /// Whether their type depends on some that only rustc knows.
    fn is_opaque(self) -> bool {
        let has_claims =
            |claims: &Claims| !claims.inside.is_empty() || claims.arguments.iter().any(|all| !all.is_empty());
        self.has_callees || self.density.is_some_and(has_claims)
    }

    /// `captured` are the function's generic parameters.
    pub fn ty(self, rt: &TokenStream, captured: &TokenStream) -> TokenStream {
        match self.parts(rt, &Witnesses::default()) {
            _ if self.is_opaque() => quote!(impl #rt::Effects + use<#captured>),
            parts if self.density.is_some() => quote!(#rt::Dense<#parts>),
            own => own,
        }
    }

    pub fn value(self, rt: &TokenStream, witnesses: &Witnesses) -> TokenStream {
        let parts = self.parts(rt, witnesses);
        let value = if self.density.is_some() { quote!(#rt::Dense(#parts)) } else { parts };
        if self.has_callees { quote!(#rt::of_calls(#value, || ::core::unreachable!())) } else { value }
    }

    fn parts(self, rt: &TokenStream, witnesses @ Witnesses { inside, arguments, .. }: &Witnesses) -> TokenStream {
        let (own, callees) = (format_ident!("{}", format!("{:?}", self.own)), witnesses.callees());
        match self.density {
            Some(claims) => {
                let (inside, arguments) =
                    (all(inside), claims.arguments.as_ref().map_or(quote!(#rt::Unproven), |_| all(arguments)));
                quote!(#rt::#own, #callees, #inside, #arguments)
            }
            None if self.has_callees => quote!((#rt::#own, #callees)),
            None => quote!(#rt::#own),
        }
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

/// Pairs of pairs, balanced so that many stay within rustc's recursion limit.
fn all(witnesses: &[Ident]) -> TokenStream {
    match witnesses {
        [] => return quote!(()),
        [only] => return quote!(#only),
        _ => {}
    }
    let (first, second) = witnesses.split_at(witnesses.len() / 2);
    let (first, second) = (all(first), all(second));
    quote!((#first, #second))
}

/// Whether a first try without guards may be faster. A guard that tests the seed costs nothing in `grad`, and those of
/// scalar code count for little beside a vector loop.
pub fn has_costly_guards(sweeps: &Sweeps) -> bool {
    let (mut is_seed, mut has_guards, mut has_vectors) = (VarSet::from_iter([sweeps.seed]), false, false);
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
