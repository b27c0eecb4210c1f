//! The front end: from a function's syntax to the IR.
//!
//! Lowering is partial evaluation. An expression that names no *tracked* variable, one that a derivative may flow
//! through, stays as the user wrote it. The rest is taken apart into instructions, and whatever cannot be falls back
//! to opaque code with a refusal attached, which is reported only if a derivative would really pass through it.

mod arrays;
mod build;
mod calls;
mod exprs;
mod iter;
mod libm;
mod library;
mod method;
mod names;
mod places;
mod sequence;

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;

use self::build::join::Join;
use self::build::jumps;
use self::build::loan::Loans;
use self::build::scope::{Knowledge, Scope, Site};
use self::build::slot::{Choice, ReferenceSlot, SlotId};
use self::build::value::{Val, View};
use self::exprs::control::Target;
use self::names::assumed::Assumptions;
use self::names::imports::{Declared, Hoisted};
pub use self::names::witness::Witness;
use self::names::witness::{Check, witness};
use self::places::drops::Drops;
use crate::analysis::activity::Activity;
use crate::errors::Errors;
use crate::ir::{self, Block, Function, Name, Operand, Param, Role, Spelling, Stmt, Ty, Var, VarMap, VarSet, Vars};
use crate::opt::simplify;
use crate::syntax::signature::{Passing, Signature};
use crate::syntax::types::Types;

/// Why an expression cannot be taken apart.
pub struct Unsupported {
    span: Span,
    message: String,
}

type Lowered<T> = Result<T, Unsupported>;

pub struct Lowerer<'a> {
    body: &'a syn::Block,
    output: &'a syn::Type,
    types: &'a Types,
    knowledge: &'a mut Knowledge,
    errors: Errors,

    vars: Vars,
    tracked: VarSet,
    /// Never made plain: what is useful to a closure that is passed on, and sequences that a chosen slice points into.
    kept_tracked: VarSet,
    sites: VarMap<Site>,
    block: Block,
    holes: Vec<Block>,

    scope: Scope,
    imports: Declared,
    hoisted: Hoisted,
    /// The variable that keeps each name that a macro of the user's is given.
    spelled: HashMap<String, Var>,
    checks: Vec<Check>,
    last_method_call: Option<Var>,
    targets: Vec<Target>,
    joins: Vec<Join>,
    slots: Vec<ReferenceSlot>,
    slot_sites: Vec<(SlotId, Site)>,
    choices: VarMap<Choice>,
    loans: Loans,
    drops: Drops,
    assumptions: Assumptions,
    globals: HashMap<String, Var>,
    /// Closures left as plain code, since they capture nothing active.
    plain_closures: VarSet,
    /// Likewise, variables that hold a standard iterator over constants.
    plain_iterators: VarSet,
    /// Written by `to_bits` and read by `from_bits`, so that the analysis sees the flow between them.
    bits: Var,

    span: Span,
    /// Set inside the [`library`], whose code is always taken apart and whose errors belong to its caller.
    in_library: bool,
    /// Set inside a closure that is passed on. Its derivative has no signature to infer types from.
    in_lambda: bool,
    /// Set inside a loop with snapshots, which cannot copy a real reference or an iterator that holds one.
    in_snapshots: bool,
    inlining_depth: usize,
}

/// Lowers the body to IR without jumps, and reports what it finds that cannot be differentiated.
pub fn lower(signature: &Signature, body: &syn::Block, errors: &mut Errors) -> (Function, Option<Witness>) {
    let mut knowledge = Knowledge::default();
    loop {
        let known = knowledge.size();
        let mut lowerer = Lowerer::new(signature, body, &mut knowledge);
        let (params, result) = lowerer.function(signature, body);
        let Lowerer {
            vars,
            block,
            mut holes,
            sites,
            tracked,
            kept_tracked,
            assumptions,
            hoisted,
            mut checks,
            errors: mut found,
            ..
        } = lowerer;
        if knowledge.size() > known {
            continue;
        }
        let mut function = Function { vars, params, body: block, result, items: hoisted.items };
        fill_holes(&mut function.body, &mut holes);
        jumps::eliminate(&mut function);

        ir::number(&mut function.body);
        assumptions.correct(&function, signature.types.read(&signature.output).is_float(), &mut knowledge);
        if knowledge.size() > known {
            continue;
        }
        let activity = Activity::of(&function);
        let is_useful = |var| activity.is_useful(var) || kept_tracked.contains(&var);
        assumptions.doubt(&function, &is_useful, &sites, &mut knowledge, &mut found);
        checks.extend(assumptions.marked_calls(&function, &activity, &mut knowledge));
        knowledge.plain.extend(plain_sites(&function, &activity, &sites, &tracked, &kept_tracked));
        if knowledge.size() == known {
            errors.extend(found);
            simplify(&mut function);
            checks.extend(knowledge.lasting_checks());
            return (function, witness(body, &checks, &hoisted.inner));
        }
    }
}

/// The tracked bindings of unknown type that no derivative gets from to the result. They may have any type at all,
/// so they are lowered again as plain Rust.
fn plain_sites(
    function: &Function,
    activity: &Activity,
    sites: &VarMap<Site>,
    tracked: &VarSet,
    kept: &VarSet,
) -> HashSet<Site> {
    let is_needed = |var: &Var| {
        activity.is_useful(*var) || kept.contains(var) || (tracked.contains(var) && function.vars[*var].ty.is_scalar())
    };
    let needed: HashSet<_> = sites.iter().filter(|(var, _)| is_needed(var)).map(|(_, site)| site).collect();
    sites
        .iter()
        .filter(|(var, site)| tracked.contains(var) && !needed.contains(site))
        .map(|(_, site)| site.clone())
        .collect()
}

fn fill_holes(block: &mut Block, holes: &mut [Block]) {
    fn fill(block: Block, holes: &mut [Block], filled: &mut Block) {
        for mut stmt in block {
            if let Stmt::Hole(hole) = stmt {
                fill(std::mem::take(&mut holes[hole]), holes, filled);
            } else {
                stmt.blocks_mut().into_iter().for_each(|inner| fill(std::mem::take(inner), holes, inner));
                filled.push(stmt);
            }
        }
    }
    fill(std::mem::take(block), holes, block);
}

impl<'a> Lowerer<'a> {
    fn new(signature: &'a Signature, body: &'a syn::Block, knowledge: &'a mut Knowledge) -> Self {
        let span = signature.name.span();
        let mut vars = Vars::default();
        let bits = vars.add(Name::Temporary, Ty::FLOAT, Role::Mutable, span);
        Self {
            body,
            output: &signature.output,
            types: &signature.types,
            knowledge,
            errors: Errors::default(),
            vars,
            tracked: VarSet::new(),
            kept_tracked: VarSet::new(),
            sites: VarMap::new(),
            block: vec![Stmt::Declare(bits)],
            holes: Vec::new(),
            scope: Scope::default(),
            imports: Declared::default(),
            hoisted: Hoisted::default(),
            spelled: HashMap::new(),
            checks: Vec::new(),
            last_method_call: None,
            targets: Vec::new(),
            joins: Vec::new(),
            slots: Vec::new(),
            slot_sites: Vec::new(),
            choices: VarMap::new(),
            loans: Loans::default(),
            drops: Drops::default(),
            assumptions: Assumptions::default(),
            globals: HashMap::new(),
            plain_closures: VarSet::new(),
            plain_iterators: VarSet::new(),
            bits,
            span,
            in_library: false,
            in_lambda: false,
            in_snapshots: false,
            inlining_depth: 0,
        }
    }

    fn function(&mut self, signature: &Signature, body: &syn::Block) -> (Vec<Param>, Operand) {
        let mut params = Vec::new();
        for param in &signature.params {
            let (is_closure, is_active) = (param.closure.is_some(), param.is_active || param.closure.is_some());
            let ty = if is_closure { Ty::Closure } else { self.types.read(&param.referent) };
            let role = match param.passing {
                _ if is_closure => Role::Shared,
                Passing::Value => Role::Value,
                Passing::Shared => Role::Shared,
                Passing::Exclusive => Role::Exclusive,
            };
            let name = if param.is_receiver { "this".to_owned() } else { param.name.to_string() };
            let var = self.vars.add(Name::Given(name), ty, role, param.name.span());
            self.vars[var].spelling = Spelling::Users;
            self.claim_type(&param.ty);
            self.vars[var].is_view = param.is_view();
            self.tracked.extend(is_active.then_some(var));
            params.push(Param { var, is_active });

            let view = View { place: var.into(), mutable: self.vars[var].role.is_writable() };
            let val = if self.vars[var].role.is_owned() { var.into() } else { Val::Ref(view) };
            let bound = self.bind_irrefutable(&param.pattern, val);
            self.report(bound);
        }
        self.claim_type(&signature.output);
        let result = self.returning(true, |this| this.statements(body, Some(&signature.output)));
        let result = result.and_then(|result| {
            let result = self.read(result);
            self.operand(result)
        });
        (params, self.report(result).unwrap_or(Operand::UNIT))
    }

    fn report<T>(&mut self, lowered: Lowered<T>) -> Option<T> {
        lowered.map_err(|unsupported| self.errors.at(unsupported.span, unsupported.message)).ok()
    }
}
