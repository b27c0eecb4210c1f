//! A linearized function's parameters, and the code that opens their tangents.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::tangents::Tangent;
use super::{Linearizer, Settings, moves};
use crate::ad::{opaque, placeholder};
use crate::analysis::activity::Activity;
use crate::ir::*;
use crate::opt::simplify;

/// What the signature of a [linearized function](crate::abi::Linearized) asks of its body.
pub struct Convention {
    pub takes_plain: bool,
    /// Whether a trait fixes the signature. In second order the pullback then borrows every tangent again.
    pub is_fixed: bool,
    /// The type of the result paired with its tangent.
    pub output: TokenStream,
}

pub fn linearize(function: &Function, activity: &Activity, convention: &Convention, settings: Settings) -> Function {
    let mut vars = function.vars.clone();
    let mut linearizer = Linearizer::new(activity, &mut vars, settings);
    let tangents = function.params.iter().map(|param| linearizer.parameter(param, convention, false)).collect();
    let result = linearizer.body(&function.body, &function.result);
    linearizer.finish(function, tangents, result, convention)
}

/// The linearized function that calls a custom rule. `function` is that call, without its arguments, and `check` is a
/// statement that compiles only if the rule has the right signature.
pub fn by_rule(function: &Function, check: TokenStream, convention: &Convention, settings: Settings) -> Function {
    let [Stmt::Inst(call)] = &function.body[..] else { unreachable!("the body is one call") };
    let (activity, mut vars) = (Activity::of(function), function.vars.clone());
    let mut linearizer = Linearizer::new(&activity, &mut vars, settings);
    linearizer.statement([], check, []);
    let (mut tangents, mut args) = (Vec::new(), Vec::new());
    for param in &function.params {
        let (tangent, role) = (linearizer.parameter(param, convention, true), &function.vars[param.var].role);
        let passed = |var: Var| match role {
            Role::Shared => Arg::Ref(var.into()),
            Role::Exclusive => Arg::Mut(var.into()),
            _ if var == param.var || linearizer.out.vars[var].role.is_owned() => var.into(),
            _ => linearizer.out.op(Op::Use, [Arg::Duplicate(var.into())], Ty::Unknown).into(),
        };
        args.extend([param.var].into_iter().chain(param.is_active.then_some(tangent.var)).map(passed));
        tangents.push(tangent);
    }
    let call = Inst { args, ..call.clone() };
    let takes_closure = function.params.iter().any(|param| function.vars[param.var].ty == Ty::Closure);
    if settings.is_second_order || takes_closure {
        linearizer.out.keep(&call);
    } else {
        linearizer.guarded_rule(&call, &tangents, function.result.var());
    }
    let result = match &function.result {
        pair @ Operand::Var(_) => pair.clone(),
        unit => linearizer.paired(unit),
    };
    linearizer.finish(function, tangents, result, convention)
}

impl Linearizer<'_> {
    /// Declares a parameter's tangent. A rule, and reverse mode, need real zeros for a constant argument.
    fn parameter(&mut self, param: &Param, convention: &Convention, for_rule: bool) -> Param {
        let (&Param { var: primal, is_active }, is_second_order) = (param, self.settings.is_second_order);
        let needs_zeros = for_rule || is_second_order;
        let VarInfo { ty, role, span, .. } = self.out.vars[primal].clone();
        if !is_active {
            let var = self.out.vars.add(Name::Prefixed("dot_", primal), Ty::Constant, Role::Value, span);
            return Param { var, is_active };
        }
        if role.is_owned() && ty.is_float() && !(is_second_order && convention.is_fixed) {
            let var = self.tangent_var(primal, Role::Value);
            let name = placeholder(var);
            self.statement([], quote!(let #name = __rt::given(#name);), [var.into()]);
            self.define(primal, var.into());
            return Param { var, is_active };
        }
        let is_written = matches!(role, Role::Exclusive);
        let var = self.tangent_var(primal, if is_written { Role::Exclusive } else { Role::Shared });
        let (name, spare) = (placeholder(var), proc_macro2::Ident::new("spare_", Span::mixed_site()));
        let args = [Arg::Ref(primal.into()), Arg::Ref(var.into())];
        match role {
            _ if is_written || ty == Ty::Closure => {}
            _ if needs_zeros => {
                let code = quote!(let mut #spare = __rt::None; let #name = #name.or_zero(&mut #spare, __arg0););
                self.statement([], code, args);
            }
            Role::Shared if is_floats(&ty) => {
                let is_given = self.out.vars.add(Name::Prefixed("varies_", primal), Ty::Bool, Role::Value, span);
                let flag = placeholder(is_given);
                let code = quote!(let (#flag, #name) = (#name.0.is_some(), #name.0.unwrap_or(__arg0)););
                self.statement([is_given], code, args);
                self.tangents.insert(primal, Tangent::Flagged { var, is_given });
            }
            _ => {
                self.statement([], quote!(let #name = #name.0;), args);
                self.tangents.insert(primal, Tangent::Optional(var));
            }
        }
        let is_cheap_to_own = if needs_zeros { ty.is_float() } else { ty.is_copy() };
        if role.is_owned() && is_cheap_to_own && self.activity.is_active(primal) {
            let copy = self.copy(&primal.into(), None);
            self.define(primal, copy);
        }
        Param { var, is_active }
    }

    /// Calls a rule, and gives zero if all its tangents are, even where it multiplies them by an infinite slope.
    fn guarded_rule(&mut self, call: &Inst, tangents: &[Param], pair: Option<Var>) {
        let is_moving = self.out.vars.named("is_moving", Ty::Bool, Role::Value, call.span);
        let active = || tangents.iter().filter(|tangent| tangent.is_active).map(|tangent| tangent.var);
        let flag = placeholder(is_moving);
        let all = (0..active().count()).map(|index| quote::format_ident!("__arg{index}"));
        let test = quote!(let #flag = false #(|| __rt::is_nonzero(#all))*;);
        self.statement([is_moving], test, active().map(|var| Arg::Ref(var.into())));
        self.out.keep(call);
        let written: Vec<_> = active().filter(|var| matches!(self.out.vars[*var].role, Role::Exclusive)).collect();
        for tangent in written {
            let clearing = quote!(if !#flag { __rt::set_to_zero(__arg0); });
            self.statement([], clearing, [Arg::Mut(tangent.into()), is_moving.into()]);
        }
        if let Some(pair) = pair {
            let name = placeholder(pair);
            let clearing = quote!(let mut #name = #name; if !#flag { __rt::set_to_zero(&mut #name.1); });
            self.statement([], clearing, [Arg::Ref(pair.into()), is_moving.into()]);
        }
    }

    fn statement<const N: usize>(&mut self, results: [Var; N], code: TokenStream, args: impl IntoIterator<Item = Arg>) {
        self.out.code.push(Stmt::op(results, opaque(code, Form::Statement), args, self.out.span));
    }

    fn finish(self, primal: &Function, tangents: Vec<Param>, result: Operand, convention: &Convention) -> Function {
        let (mut vars, mut body) = (std::mem::take(self.out.vars), self.out.code);
        moves::spend_last_copies(&mut body, &vars, &result);
        // The type steers coercions and inference, which a float that is known by name does not need.
        let is_evident = primal.vars.operand_ty(&primal.result).float_kind().and_then(FloatKind::name).is_some();
        if let Some(pair) = result.var().filter(|_| !is_evident) {
            vars[pair].annotation = Some(Code::new(&convention.output));
        }
        let mut constant = |name: &str| {
            let var = vars.named(name, Ty::Constant, Role::Value, Span::call_site());
            Param { var, is_active: false }
        };
        let (plain, pass) = (convention.takes_plain.then(|| constant("_plain")), constant("_pass"));
        let params = crate::abi::Linearized { plain, values: primal.params.clone(), tangents, pass }.in_order();
        let mut function = Function { vars, params, body, result, items: primal.items.clone() };
        simplify(&mut function);
        function
    }
}

/// Whether the type is visibly nothing but floats in sequences, and so is its own tangent.
fn is_floats(ty: &Ty) -> bool {
    match ty {
        Ty::Seq(_, element) => is_floats(element),
        other => other.is_float(),
    }
}
