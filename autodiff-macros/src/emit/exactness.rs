//! The local that says which reasons for exactness hold in one call.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::expr::Expr;
use crate::ad::reverse::Sweeps;
use crate::ir::*;

pub(super) fn is_waived(reasons: Exactness) -> Expr {
    let bits = reasons.bits();
    Expr::loose(if reasons.is_always() { quote!(false) } else { quote!(__exactness & #bits == 0) })
}

fn is_read(block: &[Stmt]) -> bool {
    let mut found = false;
    each_inst(block, &mut |inst| {
        found |= match &inst.op {
            Op::IsWaived(reasons) => !reasons.is_always(),
            Op::Lambda(lambda) => is_read(&lambda.body),
            Op::LambdaPullback(pullback) => is_read(&pullback.forward) || is_read(&pullback.reverse),
            _ => false,
        }
    });
    found
}

/// Its definition in a linearized function, if that reads it.
pub fn reasons_of_pass(code: &[&Block], rt: &Ident) -> Option<TokenStream> {
    let (is_needed, caller) = (code.iter().any(|block| is_read(block)), Exactness::FOR_CALLER.bits());
    is_needed.then(|| quote!(let __exactness = if <P_ as #rt::Rounding>::IS_EXACT { #caller } else { 0 };))
}

/// The same in a forward half. `sites` stand for its differentiated calls, and `memory` is what the caller handed in.
pub fn reasons_that_hold(
    sweeps: &Sweeps,
    sites: &[Ident],
    operators: &[Ident],
    memory: &Ident,
    rt: &Ident,
) -> TokenStream {
    let wanted = sweeps.vars.iter().fold(Exactness::NEVER, |all, var| all | sweeps.vars[var].exactness);
    let (mut sites, mut unasked, mut answers) = (sites.iter(), Exactness::NEVER, Vec::new());
    each_inst(&sweeps.forward, &mut |inst| {
        let site = if let Op::Forward(..) = inst.op { sites.next() } else { None };
        let reason =
            inst.result().filter(|_| matches!(inst.op, Op::Forward(..) | Op::Call(_))).map(Exactness::for_call);
        match (reason.filter(|reason| wanted.includes(*reason)), site) {
            (Some(reason), Some(site)) => answers.push((site, reason)),
            (Some(reason), None) if is_awaited(inst, &sweeps.vars, reason) => unasked |= reason,
            _ => {}
        }
    });
    answers.extend(operators.iter().map(|rule| (rule, Exactness::FOR_OPERATORS)));
    let (deciders, bits): (Vec<_>, Vec<_>) = answers.into_iter().map(|(name, reason)| (name, reason.bits())).unzip();
    let (caller, unasked) = (Exactness::FOR_CALLER.bits(), (unasked != Exactness::NEVER).then(|| unasked.bits()));
    let others = unasked.iter();
    let reasons = (is_read(&sweeps.forward) || is_read(&sweeps.reverse)).then(|| quote! {
        let __exactness = (if #memory.is_exact() { #caller } else { 0 }) #(| #others)* #(| #rt::bit_if_deciding(&#deciders, #bits))*;
    });
    quote!(#(let #operators = #rt::RuleOf::UNKNOWN;)* #reasons)
}

/// Whether one of the call's arguments waits for its answer.
fn is_awaited(call: &Inst, vars: &Vars, reason: Exactness) -> bool {
    call.roots().any(|var| vars[var].exactness.includes(reason) && !vars[var].exactness.is_always())
}
