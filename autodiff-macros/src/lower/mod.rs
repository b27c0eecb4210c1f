//! The front end: from a function's syntax to the IR.
//!
//! Lowering is partial evaluation. An expression that names no *tracked* variable, one that a derivative may flow
//! through, stays as the user wrote it. The rest is taken apart into instructions, and whatever cannot be falls back
//! to opaque code with a refusal attached, which is reported only if a derivative would really pass through it.
//!
//! Each layer adds methods to one [`Lowerer`]. Syntax is recursive, so any of them may ask for an expression to be
//! lowered, but each can be read knowing only those above it:
//!
//! | Layer | Has |
//! | --- | --- |
//! | [`build`] | [`Val`], the symbolic value of an expression; emitting IR; joins, slots and loans; what is tracked |
//! | [`names`] | A block's items, and the obligations by which rustc confirms what a name was taken for |
//! | [`places`] | `let`, assignment, patterns and drops |
//! | [`exprs`] | The choice between taking an expression apart and leaving it; operators and control flow |
//! | [`calls`] | Functions by path, the user's methods, and closures |
//! | [`method`], [`library`], [`iter`] | The standard library's methods and iterators |

mod build;
mod calls;
mod exprs;
mod iter;
mod library;
mod methods;
mod names;
mod places;

use std::collections::HashMap;

use proc_macro2::Span;
use quote::quote;

use self::build::join::Join;
use self::build::knowledge::{Knowledge, Site};
use self::build::loan::Loans;
use self::build::scope::Scope;
use self::build::slot::{Choice, ReferenceSlot};
use self::build::value::{Val, View};
use self::calls::lending::Lending;
use self::exprs::control::Target;
use self::names::imports::{Declared, Hoisted};
use self::names::inactive::Question;
use self::names::likely::Likely;
use self::names::witness::Check;
pub use self::names::witness::Witness;
use self::places::drops::Drops;
use crate::analysis::activity::Activity;
use crate::errors::Errors;
use crate::ir::{Block, Code, Function, Name, Op, Operand, Param, Role, Spelling, Stmt, Ty, Var, VarMap, VarSet, Vars};
use crate::syntax::closures::ClosureBound;
use crate::syntax::hygiene::confirm_alike;
use crate::syntax::lending::with_lenses;
use crate::syntax::signature::{Parameter, Signature};
use crate::syntax::types::Types;

/// Why an expression cannot be taken apart.
#[derive(Clone)]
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
    simplify: fn(&mut Function),
    errors: Errors,

    // build
    vars: Vars,
    block: Block,
    holes: Vec<Block>,
    scope: Scope,
    joins: Vec<Join>,
    slots: Vec<ReferenceSlot>,
    choices: VarMap<Choice>,
    loans: Loans,
    /// The status of each [outcome](build::outcome), by the variable that says whether it is a success.
    statuses: VarMap<Var>,
    sites: VarMap<Site>,
    tracked: VarSet,
    /// Never made plain: what is useful to a closure that is passed on, and sequences that a chosen slice points into.
    kept_tracked: VarSet,

    // names
    imports: Declared,
    hoisted: Hoisted,
    likely: Likely,
    checks: Vec<Check>,
    pending: Vec<(Question, Var)>,
    /// The results of the method calls that a derivative flows through.
    active_calls: VarSet,

    // places
    drops: Drops,
    /// Closures left as plain code, since they capture nothing active.
    plain_closures: VarSet,
    /// Likewise, variables that hold a standard iterator over constants.
    plain_iterators: VarSet,
    /// Constants whose types seem to have no derive.
    underived: VarSet,

    // exprs and calls
    targets: Vec<Target>,
    globals: HashMap<String, Var>,
    /// The variable that keeps each name that a macro of the user's is given.
    spelled: HashMap<String, Var>,
    /// Written by `to_bits` and read by `from_bits`, so that the analysis sees the flow between them.
    bits: Var,
    last_method_call: Option<Var>,
    closure_params: VarMap<ClosureBound>,
    /// The parameters of closures that are passed on, where no type says how they are passed.
    untyped_params: VarMap<Site>,
    lending: Lending,

    span: Span,
    /// Set inside the [`library`], whose code is always taken apart and whose errors belong to its caller.
    in_library: bool,
    /// Set inside a closure that is passed on. Its derivative has no signature to infer types from.
    in_lambda: bool,
    /// Set inside a loop with snapshots, which cannot copy a real reference or an iterator that holds one.
    in_snapshots: bool,
    inlining_depth: usize,
    /// Set inside a method of one of the library's adaptors.
    request: Option<iter::Request>,
}

/// Lowers the body to IR without jumps, and reports what it finds that cannot be differentiated. `simplify` is run on
/// the function, and on each closure that becomes a function of its own.
pub fn lower(
    signature: &Signature,
    body: &syn::Block,
    simplify: fn(&mut Function),
    errors: &mut Errors,
) -> (Function, Option<Witness>) {
    let (mut knowledge, output) = (Knowledge::default(), signature.declared_output());
    knowledge.note_lending_calls(body);
    knowledge.note_slice_views(body);
    loop {
        let spelled = places::wrappers::with_derefs(body, &knowledge.derefs);
        let mut lowerer = Lowerer::new(signature, &output, spelled.as_ref().unwrap_or(body), simplify, &mut knowledge);
        if let Some(mut function) = lowerer.attempt(signature) {
            lowerer.likely.mark_borrowers(&mut function);
            simplify(&mut function);
            let witness = lowerer.witness();
            errors.extend(lowerer.errors);
            return (function, witness);
        }
    }
}

impl<'a> Lowerer<'a> {
    fn new(
        signature: &'a Signature,
        output: &'a syn::Type,
        body: &'a syn::Block,
        simplify: fn(&mut Function),
        knowledge: &'a mut Knowledge,
    ) -> Self {
        let span = signature.name.span();
        let mut vars = Vars::default();
        let bits = vars.add(Name::Temporary, Ty::FLOAT, Role::Mutable, span);
        Self {
            body,
            output,
            types: &signature.types,
            knowledge,
            simplify,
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
            likely: Likely::default(),
            spelled: HashMap::new(),
            checks: Vec::new(),
            last_method_call: None,
            closure_params: VarMap::new(),
            untyped_params: VarMap::new(),
            lending: Lending::default(),
            statuses: VarMap::new(),
            targets: Vec::new(),
            joins: Vec::new(),
            slots: Vec::new(),
            choices: VarMap::new(),
            loans: Loans::default(),
            drops: Drops::default(),
            pending: Vec::new(),
            active_calls: VarSet::new(),
            globals: HashMap::new(),
            plain_closures: VarSet::new(),
            plain_iterators: VarSet::new(),
            underived: VarSet::new(),
            bits,
            span,
            in_library: false,
            in_lambda: false,
            in_snapshots: false,
            inlining_depth: 0,
            request: None,
        }
    }

    /// `None` as soon as something is learnt that changes how the body has to be lowered.
    fn attempt(&mut self, signature: &Signature) -> Option<Function> {
        let known = self.knowledge.size();
        let is_settled = |this: &Self| (this.knowledge.size() == known).then_some(());
        self.likely = Likely::new(signature);
        let params: Vec<_> = signature.params.iter().map(|param| self.parameter(param)).collect();
        self.lending.lender = signature.lender.as_ref().map(|(position, _)| params[*position].var);
        self.confirm_type(self.output);
        let patterns: Vec<_> = signature.params.iter().map(|param| &param.pattern).collect();
        self.checks.extend(confirm_alike(&patterns, self.body).into_iter().map(Check::Alone));
        let result = self.returning(true, |this| this.statements(this.body, Some(this.output)));
        let result =
            result.and_then(|result| if signature.pair.is_some() { self.auxiliary(result) } else { Ok(result) });
        let ty = with_lenses(self.output).filter(|_| signature.lender.is_some()).unwrap_or(Ty::Unknown);
        let result = result.and_then(|result| self.lenses(result, &ty, &mut 0)).and_then(|result| self.operand(result));
        let failure = result.clone().err();
        let (result, body) = (self.report(result).unwrap_or(Operand::UNIT), std::mem::take(&mut self.block));
        is_settled(self)?;

        let mut function = self.assemble(params, body, result);
        function.items = std::mem::take(&mut self.hoisted.items);
        self.find_own_methods(&function);
        self.find_plain_lenders(&function);
        is_settled(self)?;

        let activity = Activity::of(&function);
        self.answer_questions(&function, &activity);
        if self.knowledge.failure.is_none() {
            self.knowledge.failure = failure.clone().map(|reason| (reason, self.knowledge.plain.clone()));
        }
        self.find_plain_bindings(&function, &activity);
        is_settled(self)?;
        if failure.is_none() {
            let confirmed = self.confirm_plain_bindings(&function);
            self.report(confirmed);
        }
        Some(function)
    }

    /// The pair as a value that has the derivative of its first part alone.
    fn auxiliary(&mut self, pair: Val) -> Lowered<Val> {
        if matches!(pair, Val::Never) {
            return Ok(pair);
        }
        let mut part = |index| {
            let part = self.field(pair.clone(), &syn::Member::Unnamed(syn::Index::from(index)))?;
            self.operand(part)
        };
        let (float, extra) = (part(0)?, part(1)?);
        let extra = self.plain_op(quote!(__arg0), [extra.into()], Ty::Constant);
        Ok(self.op(Op::Same(Code(quote!(__rt::Aux(__arg0, __arg1)))), [float.into(), extra.into()], Ty::Unknown).into())
    }

    fn parameter(&mut self, param: &Parameter) -> Param {
        let (var, is_active) = (param.declare(self.types, &mut self.vars), param.is_active || param.closure.is_some());
        (self.vars[var].spelling, self.vars[var].is_view) = (Spelling::Users, param.is_view());
        self.confirm_type(&param.ty);
        self.likely.declare(var, &param.referent);
        if param.is_underived {
            self.confirm_underived(&param.referent);
        }
        self.tracked.extend(is_active.then_some(var));
        self.closure_params.extend(param.closure.clone().map(|bound| (var, bound)));
        let val = param.optional.as_ref().map(|optional| self.optional_parameter(var, optional));
        let bound = self.bind_irrefutable(&param.pattern, val.unwrap_or_else(|| self.passed(var)));
        self.report(bound);
        Param { var, is_active }
    }

    fn report<T>(&mut self, lowered: Lowered<T>) -> Option<T> {
        lowered.map_err(|unsupported| self.errors.at(unsupported.span, unsupported.message)).ok()
    }
}
