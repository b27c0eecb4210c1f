//! The passes, in order, for one function. Each entry point takes IR, or the function's syntax, and gives IR.
//!
//! A new pass joins one of two lists beside its module: `opt::simplify` for a function, `reverse::optimize` for sweeps.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use proc_macro2::TokenStream;

use crate::ad::linearize::{self, Convention};
use crate::ad::reverse::{self, Sweeps};
use crate::ad::strong_zeros::{self, Products};
use crate::analysis::activity::Activity;
use crate::analysis::exactness::{self, Boundary};
use crate::analysis::sealing;
use crate::errors::Errors;
use crate::flatten::{Leaf, flatten};
use crate::ir::{Exactness, Function, Inst, Program, Routine, VarSet, any_inst};
use crate::lower::{Witness, lower};
use crate::opt::simplify;
use crate::simd;
use crate::simd::vectorize::vectorize;
use crate::syntax::body::validate;
use crate::syntax::closures::ClosureBound;
use crate::syntax::coercions;
use crate::syntax::declared::{self, Fact, Source};
use crate::syntax::expansion;
use crate::syntax::lists;
use crate::syntax::options::Options;
use crate::syntax::signature::{Parameter, Passing, Signature};

/// The function itself, which every mode starts from.
pub struct Primal {
    pub function: Function,
    pub activity: Activity,
    /// What it takes the crate's declarations to be.
    pub facts: Vec<Fact>,
    /// The function as callers inline it, if they may.
    pub leaf: Option<Rc<Leaf>>,
}

impl Primal {
    pub fn reaches_closures(&self) -> bool {
        Activity::reaches_closures(&self.function)
    }
}

pub struct Reversed {
    pub sweeps: Sweeps,
    /// The items declared in the body, which both sweeps can see.
    pub items: TokenStream,
}

/// The body as IR, unless it has mistakes.
pub fn primal(
    signature: &Signature,
    body: &syn::Block,
    options: &Options,
    source: Option<&Source>,
    errors: &mut Errors,
) -> Option<(Primal, Option<Witness>)> {
    let (mut found, params) = (Errors::default(), Vec::from_iter(signature.params.iter().map(|param| &param.pattern)));
    let expanded = expansion::expanded(&params, body, &options.macros, &mut found);
    let body = expanded.as_ref().unwrap_or(body);
    let passing = lists::with_passed_marked(body);
    let body = passing.as_ref().unwrap_or(body);
    let listing = signature.lists.any().then(|| signature.lists.body(body));
    let body = listing.as_ref().unwrap_or(body);
    let marked = coercions::marked(body);
    let body = marked.as_ref().unwrap_or(body);
    let lowered = validate(&signature.name, body, &mut found).then(|| lower(signature, body, simplify, &mut found));
    let analysed = lowered.map(|(function, witness)| (guarded(function.clone(), &mut found), function, witness));
    let is_sound = found.is_empty();
    errors.extend(found);
    let (lowered, function, witness) = analysed.filter(|_| is_sound)?;
    Some((flattened(&function, signature, options, source).unwrap_or(lowered), witness))
}

fn guarded(mut function: Function, errors: &mut Errors) -> Primal {
    let activity = Activity::of(&function);
    function.pass("sealing", |function| sealing::guard(function, &activity, errors));
    Primal { function, activity, facts: Vec::new(), leaf: None }
}

/// `None` where that gains nothing, or shows a mistake that rustc reports better at a call.
fn flattened(function: &Function, signature: &Signature, options: &Options, source: Option<&Source>) -> Option<Primal> {
    let flat = flatten(function, signature, options, source, &leaf)?;
    let inlinable = source.filter(|source| source.inlinable_options().is_some());
    let (leaf, mut errors) = (inlinable.and_then(|source| Leaf::of(&flat, source.name(), options)), Errors::default());
    let primal = (flat.is_gain || leaf.is_some()).then(|| guarded(flat.function, &mut errors))?;
    let Primal { function: Function { vars, body, .. }, activity, .. } = &primal;
    // Lowering has counted on such a call's derivative, so it may not become a plain one.
    let is_stranded = |inst: &Inst| inst.needs_derivative(vars) && !activity.flows_through(vars, inst);
    (errors.is_empty() && !any_inst(body, &is_stranded)).then(|| Primal {
        facts: flat.facts,
        leaf: leaf.map(Rc::new),
        ..primal
    })
}

/// Another function of the crate's, as its own attribute finds it.
fn leaf(source: &Source) -> Option<Rc<Leaf>> {
    thread_local! {
        /// A function that is being looked at is no leaf to those that it calls.
        static LEAVES: RefCell<Vec<(Source, Option<Rc<Leaf>>)>> = RefCell::default();
        static REVISION: Cell<usize> = const { Cell::new(0) };
    }
    let revision = declared::revision();
    if REVISION.replace(revision) != revision {
        LEAVES.take();
    }
    let known =
        LEAVES.with_borrow(|leaves| leaves.iter().find(|(known, _)| known == source).map(|(_, leaf)| leaf.clone()));
    known.unwrap_or_else(|| {
        let index = LEAVES.with_borrow(Vec::len);
        LEAVES.with_borrow_mut(|leaves| leaves.push((source.clone(), None)));
        let leaf = source.with_syntax(|signature, body, options| {
            primal(signature, body, options, Some(source), &mut Errors::default())?.0.leaf
        });
        LEAVES.with_borrow_mut(|leaves| leaves[index].1.clone_from(&leaf));
        leaf
    })
}

/// Reverse mode.
pub fn reverse(primal: &Primal, signature: &Signature, options: &Options) -> Reversed {
    let (Primal { function, activity, .. }, boundary) = (primal, boundary(options, true));
    match options.simd.then(|| simd::with_vector_loops(function, activity, signature, boundary)).flatten() {
        Some((function, activity)) => {
            sweeps(&function.made_by("versioning"), &activity, signature, options, Products::All)
        }
        None => sweeps(&marked(function, boundary), activity, signature, options, Products::All),
    }
}

/// What callers' vector loops use in place of both sweeps, if it is a small function of floats.
pub fn vector_form(primal: &Primal, signature: &Signature, options: &Options) -> Option<simd::VectorForm> {
    simd::vector_form(&primal.function, signature, reverse_settings(options))
}

/// The function that computes tangents beside values, which [`forward`] and [`hessian`] go on from.
pub fn linearized(
    primal: &Primal,
    convention: &Convention,
    options: &Options,
    settings: linearize::Settings,
) -> Function {
    linearize::linearize(&marked(&primal.function, boundary(options, false)), &primal.activity, convention, settings)
        .made_by("linearize")
}

/// Forward mode. There is no `primal` if `linear` comes from a rule.
pub fn forward(mut linear: Function, primal: Option<&Primal>, options: &Options) -> Function {
    if options.simd {
        linear.pass("vectorize", |f| drop(vectorize(&mut f.body, &mut f.vars, Exactness::ALL)));
        linear.pass("strong_zeros", |f| {
            strong_zeros::try_plainly(&mut f.body, &mut f.vars, f.result.var(), Products::OfVectors)
        });
    }
    if primal.is_some_and(|primal| strong_zeros::can_run_twice(&primal.function)) {
        linear.pass("retry", strong_zeros::try_weak_zeros);
    }
    linear
}

/// Reverse mode over forward mode. `signature` is that of `linear`.
pub fn hessian(linear: &Function, signature: &Signature, options: &Options) -> Reversed {
    let options = Options { explain: false, ..options.clone() };
    sweeps(linear, &Activity::of(linear), signature, &options, Products::OfVectors)
}

fn sweeps(
    function: &Function,
    activity: &Activity,
    signature: &Signature,
    options: &Options,
    products: Products,
) -> Reversed {
    let is_unheld = |(param, _): &(&Parameter, _)| {
        param.closure.as_ref().map_or(param.passing != Passing::Value && !param.can_be_held(), ClosureBound::may_change)
    };
    let unheld: VarSet =
        signature.params.iter().zip(&function.params).filter(is_unheld).map(|(_, param)| param.var).collect();
    let mut sweeps = reverse::differentiate(function, activity, &unheld, reverse_settings(options)).made_by("reverse");
    reverse::optimize(&mut sweeps, products);
    Reversed { sweeps, items: function.items.clone() }
}

/// Only in reverse mode does a callee say whether it decides by its arguments.
fn boundary(options: &Options, can_ask: bool) -> Boundary {
    Boundary { outputs: if options.simd { Exactness::FOR_CALLER } else { Exactness::ALWAYS }, can_ask }
}

fn marked(function: &Function, boundary: Boundary) -> Function {
    let mut function = function.clone();
    function.pass("exactness", |function| exactness::mark(function, boundary));
    function
}

fn reverse_settings(options: &Options) -> reverse::Settings {
    let Options { checkpoint, ops_per_byte, explain, simd, .. } = *options;
    reverse::Settings { checkpoint, ops_per_byte, explain, vectorizer: simd.then_some(simd::VECTORIZER) }
}

impl Program for Sweeps {
    fn routines(&self) -> Vec<Routine<'_>> {
        let Self { vars, forward, reverse, captured, .. } = self;
        let shared = || self.operators.iter().copied().chain([self.memory]);
        let reread = self.params.iter().filter(|param| param.is_reread).map(|param| param.var);
        let adjoints = self.params.iter().filter_map(|param| param.adjoint).chain([self.seed]);
        let inputs = self.params.iter().map(|param| param.var).chain(shared()).collect();
        let kept = captured.iter().copied();
        vec![
            Routine { vars, inputs, body: forward, outputs: kept.clone().chain([self.result]).collect() },
            Routine {
                vars,
                inputs: kept.chain(reread).chain(adjoints).chain(shared()).collect(),
                body: reverse,
                outputs: Vec::new(),
            },
        ]
    }
}
