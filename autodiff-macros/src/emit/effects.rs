//! What a forward half tells its callers about its effects. See the runtime's `effects` module.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::spill::large_arrays;
use crate::ad::reverse::Sweeps;
use crate::analysis::exactness::decides_by_arguments;
use crate::ir::*;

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
    /// Whether what its callees do, or the spilling of an array, has to be added.
    pub has_callees: bool,
    /// Whether it decides nothing by its arguments itself.
    is_smooth: bool,
    /// Whether it has operators, or callees besides those that are added, which may.
    has_deciders: bool,
}

/// The variables whose types go into a function's effects.
#[derive(Default)]
pub struct Witnesses {
    /// Those that add to its effects, and those that only say whether they decide.
    pub call_sites: Vec<Ident>,
    pub other_sites: Vec<Ident>,
    pub operators: Vec<Ident>,
    /// What stands for all the call sites, in a function that holds several pullbacks.
    pub several: Option<Ident>,
}

impl Witnesses {
    pub fn callees(&self) -> TokenStream {
        self.several.as_ref().map_or_else(|| all(&self.call_sites), |several| quote!(#several))
    }
}

impl Effects {
    pub const IMPURE: Self = Self { own: Level::Impure, has_callees: false, is_smooth: false, has_deciders: false };

    pub fn of(sweeps: &Sweeps) -> Self {
        let (mut own, mut has_callees) = (Level::Cheap, !large_arrays(sweeps).is_empty());
        each_stmt(&sweeps.forward, &mut |stmt| {
            own = own.min(level(stmt));
            has_callees |= matches!(stmt, Stmt::Inst(Inst { op: Op::Forward(..), .. }));
        });
        let is_smooth = !decides_by_arguments(&sweeps.vars, sweeps.params.iter().map(|param| param.var));
        let is_pure = own != Level::Impure;
        let has_deciders = is_smooth && (!sweeps.operators.is_empty() || (has_callees && !is_pure));
        Self { own, has_callees: has_callees && is_pure, is_smooth, has_deciders }
    }

    /// Whether their type depends on some that only rustc knows.
    pub fn is_opaque(self) -> bool {
        self.has_callees || self.has_deciders
    }

    /// `captured` are the function's generic parameters.
    pub fn ty(self, rt: &TokenStream, captured: &TokenStream) -> TokenStream {
        match self.name(rt) {
            _ if self.is_opaque() => quote!(impl #rt::Effects + use<#captured>),
            own if self.is_smooth => quote!(#rt::Smooth<#own>),
            own => own,
        }
    }

    pub fn value(self, rt: &TokenStream, witnesses: &Witnesses) -> TokenStream {
        let (own, callees) = (self.name(rt), if self.has_callees { witnesses.callees() } else { quote!(()) });
        let others = all(&[&witnesses.other_sites[..], &witnesses.operators].concat());
        let value = match (self.is_smooth, self.has_callees) {
            (true, _) => quote!(#rt::Smooth(#own, #callees, #others)),
            (false, true) => quote!((#own, #callees)),
            (false, false) => own,
        };
        if self.is_opaque() { quote!(#rt::of_calls(#value, || #rt::never())) } else { value }
    }

    fn name(self, rt: &TokenStream) -> TokenStream {
        let own = format_ident!("{}", format!("{:?}", self.own));
        quote!(#rt::#own)
    }
}

fn level(stmt: &Stmt) -> Level {
    let Stmt::Inst(inst) = stmt else { return if let Stmt::Loop(_) = stmt { Level::Light } else { Level::Cheap } };
    match &inst.op {
        Op::Opaque(Opaque { form: Form::Diverges, .. }) => Level::Cheap,
        Op::Opaque(_) | Op::Call(_) | Op::Lambda(_) | Op::Named(_) => Level::Impure,
        Op::NewTape { .. } => Level::Pure,
        Op::Math(prim) | Op::Overloaded(Overload::Prim(prim)) if prim.cost() == Prim::EXPENSIVE => Level::Light,
        Op::Overloaded(Overload::SinCos) | Op::Push | Op::Insert => Level::Light,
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

/// Whether neither sweep has a loop.
pub fn is_straight(sweeps: &Sweeps) -> bool {
    let mut has_loop = false;
    for sweep in [&sweeps.forward, &sweeps.reverse] {
        each_stmt(sweep, &mut |stmt| has_loop |= matches!(stmt, Stmt::Loop(_)));
    }
    !has_loop
}

/// Whether a first try with weak zeros may be faster. It ends in a test of its own, which is worth a few of theirs, and
/// those of scalar code count for little beside a vector loop.
pub fn has_costly_tests(sweeps: &Sweeps) -> bool {
    const FEW: usize = 2;
    let (mut tests, mut repeats, mut has_vectors) = (0, false, false);
    each_stmt(&sweeps.reverse, &mut |stmt| match stmt {
        Stmt::Inst(Inst { op: Op::Products(_) | Op::Runtime(Helper::Product), .. }) => tests += 1,
        Stmt::Inst(Inst { op: Op::Pullback(_) | Op::Runtime(Helper::Pull | Helper::PullInto), .. }) => tests += FEW + 1,
        Stmt::Inst(Inst { op: Op::Lanes(..), .. }) => has_vectors = true,
        Stmt::Loop(_) => repeats = true,
        _ => {}
    });
    tests > if repeats { 0 } else { FEW } && !has_vectors
}
