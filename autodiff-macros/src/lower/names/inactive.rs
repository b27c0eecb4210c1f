//! Methods, operators, functions and macros that are taken, by their names alone, to give no derivative.
//!
//! They may be the user's own, so rustc checks what they give. The check has to outlive their
//! operands' becoming plain, which they do just because nothing seems to flow from them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Expr;

use super::witness::{Check, Obligation};
use crate::analysis::activity::Activity;
use crate::ir::*;
use crate::lower::build::knowledge::Site;
use crate::lower::exprs::guess::INTEGER_METHODS;
use crate::lower::methods::observation;
use crate::lower::{Lowerer, Val};
use crate::syntax::exprs::is_compound_assignment;

/// What has to be asked about a variable once the whole function is there to be analysed.
pub enum Question {
    /// A method such as `len` gave it. If it is used as a float, that was the user's own.
    Integer(Site),
    /// An operator that only integers have gave it, from an operand that may be active.
    Inactive(Site),
    /// A method such as `floor` gave it.
    Step(Site),
    /// The user's method gave it. If a derivative flows through the call, rustc has to confirm this.
    Active(Site, Obligation),
    /// It is a part of an `Err` that an active value may have gone into.
    ReadError,
    /// A call that returns `impl Iterator` gave it. It is a `Vec` only if the call is differentiated.
    Listed(Site),
    /// The initializer of this plain binding gave it, as one piece of plain code.
    Initializer(Site),
}

impl Lowerer<'_> {
    pub fn ask(&mut self, question: Question, about: Option<Var>) {
        self.pending.extend(about.map(|var| (question, var)));
    }

    /// Notes a call that may be the user's method, on a value that may be active.
    pub fn doubt_method(&mut self, call: &syn::ExprMethodCall, result: &Val) {
        let name = call.method.to_string();
        let is_step = Prim::method(&name, call.args.len() + 1).is_some_and(Prim::is_step);
        let is_constant = !matches!(result, Val::Never) && !result.is_code() && !self.ty(result).may_have_derivative();
        if self.in_library || !(is_step || is_constant) || !self.needs_lowering(&call.receiver) {
            return;
        }
        let receiver = self.guess_ty(&call.receiver);
        if is_step && !receiver.peeled().is_scalar() {
            self.ask(Question::Step((&call.method).into()), result.root());
        }
        if is_constant && (observation(&name).is_some() || *receiver.peeled() == Ty::Unknown) {
            let (site, integer) = (call.method.span().into(), result.root().filter(|_| self.ty(result) == Ty::Int));
            self.ask(Question::Integer(site), integer);
            self.knowledge.inactive.add(site);
        }
    }

    pub fn is_own_method(&self, name: &syn::Ident) -> bool {
        self.knowledge.own_methods.has(name.span())
    }

    /// Follows a part of an `Err` that an active value may have gone into, to see whether the result depends on it.
    pub fn follow_error(&mut self, part: Var) {
        if !self.vars[part].is_plain {
            self.tracked.insert(part);
            self.pending.push((Question::ReadError, part));
        }
    }

    /// Answers [`Question::Integer`], which has to come before the activity analysis.
    pub fn find_own_methods(&mut self, function: &Function) {
        let (returns_float, mut floats) = (self.types.read(self.output).is_float(), None);
        for (question, var) in &self.pending {
            if let Question::Integer(site) = question
                && floats.get_or_insert_with(|| used_as_floats(function, returns_float)).contains(var)
            {
                self.knowledge.own_methods.add(*site);
                self.knowledge.inactive.0.remove(site);
            }
        }
    }

    /// A result that is taken to have no derivative needs checking only if it may reach the function's.
    pub fn answer_questions(&mut self, function: &Function, activity: &Activity) {
        self.note_active_calls(function, activity);
        for (question, var) in std::mem::take(&mut self.pending) {
            match (question, self.sites.get(&var)) {
                (Question::Active(site, obligation), _) if self.active_calls.contains(&var) => {
                    self.checks.push(Check::At(site, obligation))
                }
                (Question::Listed(site), _) if !activity.is_active(var) && !self.kept_tracked.contains(&var) => {
                    self.knowledge.plain.add(site)
                }
                (Question::Initializer(site), _) => {
                    let leaks = |inst: &Inst| inst.results == [var] && activity.flows_through(&function.vars, inst);
                    self.knowledge.taken_apart.0.extend(any_inst(&function.body, &leaks).then_some(site));
                }
                _ if !activity.is_useful(var) && !self.kept_tracked.contains(&var) => {}
                (Question::Inactive(site), _) => self.knowledge.inactive.add(site),
                (Question::Step(site), _) => self.knowledge.steps.add(site),
                (Question::ReadError, Some(site)) => self.knowledge.read_errors.add(*site),
                (Question::ReadError, None) => {
                    let message = "the result depends on an `Err`, which has no derivative; match on it";
                    self.errors.at(function.vars[var].span, message);
                }
                (Question::Integer(_) | Question::Active(..) | Question::Listed(_), _) => {}
            }
        }
    }

    pub fn note_active_calls(&mut self, function: &Function, activity: &Activity) {
        each_inst(&function.body, &mut |inst| {
            if matches!(inst.op, Op::Call(Callee::Method { .. })) && activity.flows_through(&function.vars, inst) {
                self.active_calls.extend(inst.result());
            }
        });
    }
}

/// The variables that no one would use so if they were integers. A mistake either way is a compile error.
fn used_as_floats(function: &Function, returns_float: bool) -> VarSet {
    let (vars, mut insts, mut origins) = (&function.vars, Vec::new(), VarMap::new());
    each_inst(&function.body, &mut |inst| {
        insts.push(inst);
        // What a copy or a length was taken of.
        if let (Op::Use | Op::Pure(_), Some(result), [source]) = (&inst.op, inst.result(), &inst.args[..])
            && let Some(source) = source.source()
        {
            let copied = source.as_var().and_then(|var| origins.get(&var)).cloned();
            origins.insert(result, copied.unwrap_or(source));
        }
    });
    let origin = |arg: &Arg| whole(arg).and_then(|var| origins.get(&var).cloned()).or(arg.source());
    let mut floats: VarSet = vars.iter().filter(|var| vars[*var].ty.is_float()).collect();
    floats.extend(function.result.var().filter(|_| returns_float));
    for inst in insts.into_iter().rev() {
        let is_float =
            |arg: &Arg| vars.arg_ty(arg).peeled().is_float() || whole(arg).is_some_and(|var| floats.contains(&var));
        let gives_float = inst.result().is_some_and(|var| floats.contains(&var));
        let is_floats_own =
            |name: &str| Prim::method(name, inst.args.len()).is_some() && !INTEGER_METHODS.contains(&name);
        let count = match &inst.op {
            Op::Use | Op::Same(_) if gives_float => 1,
            Op::Binary(_) | Op::Store | Op::Update(_) if gives_float || inst.args.iter().any(is_float) => 2,
            Op::Math(Prim::Powi) => 1,
            Op::Math(_) => inst.args.len(),
            Op::Call(Callee::Method { name, .. }) if is_floats_own(name) => 1,
            Op::Overloaded(Overload::Prim(prim)) if is_floats_own(prim.name()) => 1,
            // As in `v / v.len()`.
            Op::Overloaded(Overload::Prim(Prim::Div)) if origin(&inst.args[0]) == origin(&inst.args[1]) => {
                let is_divisor = |var: &Var| vars[*var].ty == Ty::Int && vars.arg_ty(&inst.args[0]) != Ty::Int;
                floats.extend(whole(&inst.args[1]).filter(is_divisor));
                0
            }
            Op::Overloaded(Overload::Prim(prim)) if gives_float && prim.symbol().is_some() => inst.args.len(),
            _ => 0,
        };
        floats.extend(inst.args[..count].iter().filter_map(whole));
    }
    floats
}

fn whole(arg: &Arg) -> Option<Var> {
    arg.source()?.as_var()
}

/// Adds the check to such an expression in plain code.
pub fn check_in_plain_code(expr: &mut Expr, span: Span) {
    let constant = |expr: &Expr| Expr::Verbatim(quote_spanned!(span=> __rt::constant(#expr)));
    match expr {
        Expr::Binary(binary) if is_compound_assignment(&binary.op) => *binary.right = constant(&binary.right),
        Expr::Binary(_) | Expr::Unary(_) => *expr = constant(expr),
        Expr::MethodCall(_) | Expr::Call(_) | Expr::Verbatim(_) => {
            *expr = Expr::Verbatim(no_derivative(&expr.to_token_stream(), span))
        }
        _ => {}
    }
}

/// The value of a method, which compiles unless it has a derivative.
pub fn no_derivative(value: &TokenStream, span: Span) -> TokenStream {
    // With the hygiene of `__rt`, an error points here and not at the attribute.
    quote_spanned!(Span::call_site().located_at(span)=> __rt::NoFloat(#value).get())
}
