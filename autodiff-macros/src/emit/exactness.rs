//! The local that says which reasons for exactness hold in one call of a forward half.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::ad::reverse::Sweeps;
use crate::ir::*;

/// Its definition. `sites` stand for the forward sweep's differentiated calls, and `memory` is what the caller handed in.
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
    let (holding, caller, unasked) = (Exactness::holding(), Exactness::FOR_CALLER.bits(), unasked.bits());
    quote! {
        #(let #operators = #rt::RuleOf::UNKNOWN;)*
        let #holding = (if #memory.is_exact() { #caller } else { 0 }) | #unasked #(| #rt::bit_if_deciding(&#deciders, #bits))*;
    }
}

/// Whether one of the call's arguments waits for its answer.
fn is_awaited(call: &Inst, vars: &Vars, reason: Exactness) -> bool {
    call.roots().any(|var| vars[var].exactness.includes(reason) && !vars[var].exactness.is_always())
}
