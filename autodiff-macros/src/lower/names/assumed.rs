//! Methods, operators, functions and macros that are taken, by their names alone, to give no derivative.
//!
//! They may be the user's own, so rustc checks what they give. The check has to outlive their
//! operands' becoming plain, which they do just because nothing seems to flow from them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Expr;

use super::witness::{Check, Claim};
use crate::analysis::activity::Activity;
use crate::errors::Errors;
use crate::ir::*;
use crate::lower::build::scope::{Knowledge, Site};
use crate::lower::exprs::guess::INTEGER_METHODS;
use crate::lower::method::observation;
use crate::lower::{Lowerer, Val};
use crate::syntax::exprs::is_compound_assignment;

/// What one attempt at lowering has assumed, with the variable that holds each result.
#[derive(Default)]
pub struct Assumptions {
    integers: Vec<(Site, Var)>,
    operators: Vec<(Site, Var)>,
    steps: Vec<(Site, Var)>,
    /// Calls of the user's methods.
    pub calls: Vec<(Site, Var)>,
    /// Those of them in closures that are passed on, if a derivative flows through them.
    pub flowing_in_closures: VarSet,
    /// Calls whose arguments may write their receivers.
    pub overtaken: Vec<(Site, Var)>,
    /// The parts of `Err`s.
    pub errors: Vec<Var>,
}

impl Lowerer<'_> {
    /// Notes a call that may be the user's method, on a value that may be active.
    pub fn doubt_method(&mut self, call: &syn::ExprMethodCall, result: &Val) {
        let is_step = Prim::method(&call.method.to_string(), call.args.len() + 1).is_some_and(Prim::is_step);
        if is_step
            && !self.in_library
            && !self.guess_ty(&call.receiver).peeled().is_scalar()
            && self.needs_lowering(&call.receiver)
        {
            self.assumptions.steps.extend(result.root().map(|var| (Site::of(&call.method), var)));
        }
        if self.in_library || matches!(result, Val::Never) || result.is_code() || self.ty(result).may_have_derivative()
        {
            return;
        }
        let may_be_own =
            observation(&call.method.to_string()).is_some() || *self.guess_ty(&call.receiver).peeled() == Ty::Unknown;
        if may_be_own && self.needs_lowering(&call.receiver) {
            let (site, integer) = (Site::at(call.method.span()), result.root().filter(|_| self.ty(result) == Ty::Int));
            self.assumptions.integers.extend(integer.map(|var| (site.clone(), var)));
            self.knowledge.doubted.insert(site);
        }
    }

    /// Notes that the current operator, which only integers have, was applied to a value that may be active.
    pub fn doubt_operator(&mut self, result: &Operand) {
        self.assumptions.operators.extend(result.var().map(|var| (Site::at(self.span), var)));
    }

    /// Notes the same of the current function or macro.
    pub fn doubt_here(&mut self) {
        self.knowledge.doubted.insert(Site::at(self.span));
    }

    pub fn is_doubted(&self) -> bool {
        !self.knowledge.doubted.is_empty() && self.knowledge.doubted.contains(&Site::at(self.span))
    }

    pub fn is_own_method(&self, name: &syn::Ident) -> bool {
        !self.knowledge.own_methods.is_empty() && self.knowledge.own_methods.contains(&Site::at(name.span()))
    }
}

impl Assumptions {
    /// Finds each method, such as `len`, whose result is used as a float, and so is the user's own.
    pub fn correct(&self, function: &Function, returns_float: bool, knowledge: &mut Knowledge) {
        if !self.integers.is_empty() {
            let floats = used_as_floats(function, returns_float);
            for (site, _) in self.integers.iter().filter(|(_, var)| floats.contains(var)) {
                knowledge.own_methods.insert(site.clone());
                knowledge.doubted.remove(site);
            }
        }
    }

    /// A result that is taken to have no derivative needs checking only if it may reach the function's.
    pub fn doubt(
        &self,
        function: &Function,
        is_useful: &dyn Fn(Var) -> bool,
        sites: &VarMap<Site>,
        knowledge: &mut Knowledge,
        errors: &mut Errors,
    ) {
        let useful = |all: &[(Site, Var)]| {
            Vec::from_iter(all.iter().filter(|(_, var)| is_useful(*var)).map(|(site, _)| site.clone()))
        };
        knowledge.doubted.extend(useful(&self.operators));
        knowledge.steps.extend(useful(&self.steps));
        for var in self.errors.iter().filter(|var| is_useful(**var)) {
            match sites.get(var) {
                Some(site) => drop(knowledge.read_errors.insert(site.clone())),
                None => errors.at(
                    function.vars[*var].span,
                    "the result depends on an `Err`, which has no derivative; match on it",
                ),
            }
        }
    }

    /// The checks on the calls of methods that a derivative flows through.
    pub fn marked_calls(&self, function: &Function, activity: &Activity, knowledge: &mut Knowledge) -> Vec<Check> {
        let mut flowing = flowing_calls(function, activity);
        flowing.extend(self.flowing_in_closures.iter());
        let sites = |all: &[(Site, Var)]| {
            Vec::from_iter(all.iter().filter(|(_, var)| flowing.contains(var)).map(|(site, _)| site.clone()))
        };
        knowledge.overtaken.extend(sites(&self.overtaken));
        each_inst(&function.body, &mut |inst| {
            let is_method = matches!(inst.op, Op::Call(Callee::Method { .. }));
            let own = self.overtaken.iter().filter(|(_, var)| is_method && inst.result() == Some(*var));
            knowledge.watched.extend(own.filter(|(_, var)| !flowing.contains(var)).map(|(site, _)| site.clone()));
        });
        sites(&self.calls).into_iter().map(|site| Check::At(site, Claim::MarkedMethod)).collect()
    }
}

/// The results of the method calls that a derivative flows through.
pub fn flowing_calls(function: &Function, activity: &Activity) -> VarSet {
    let mut flowing = VarSet::new();
    each_inst(&function.body, &mut |inst| {
        if matches!(inst.op, Op::Call(Callee::Method { .. })) && activity.flows_through(&function.vars, inst) {
            flowing.extend(inst.result());
        }
    });
    flowing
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
                floats.extend(
                    whole(&inst.args[1])
                        .filter(|var| vars[*var].ty == Ty::Int && vars.arg_ty(&inst.args[0]) != Ty::Int),
                );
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

/// Adds the check to a doubted expression in plain code.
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
