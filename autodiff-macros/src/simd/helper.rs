//! The vector form of a small function of floats, which lets a loop that calls it be vectorized.
//!
//! It gives the function's value and its slope by each argument at once: both sweeps, run one after the other.

use proc_macro2::Span;

use super::specialize;
use super::vectorize::{VectorCode, vectorize_function};
use crate::ad::reverse::{self, Settings, Sweeps};
use crate::ad::strong_zeros::{self, Products};
use crate::analysis::activity::Activity;
use crate::analysis::exactness::{self, Boundary};
use crate::ir::*;
use crate::opt::dead_code::{self, Panics};
use crate::syntax::likely_float::LikelyFloat;
use crate::syntax::signature::Signature;

/// Each caller's loop gets a copy of the code, so a longer function is left to be called.
const MAX_INSTRUCTIONS: usize = 120;

pub struct VectorForm {
    pub vars: Vars,
    pub kind: FloatKind,
    /// Whether the constants and functions that it names are what it takes them for, if it names any.
    pub test: Option<Inst>,
    pub code: VectorCode,
}

pub fn vector_form(function: &Function, signature: &Signature, settings: Settings) -> Option<VectorForm> {
    let kind = LikelyFloat::of_scalar_function(signature)?;
    let mut function = is_small_arithmetic(function).then(|| function.clone())?;
    function.params.iter().for_each(|param| function.vars[param.var].ty = Ty::Float(kind.clone()));
    let test = specialize::whole_function(&mut function, &kind)?;

    // Where its result has to be exact, a caller does without it.
    exactness::mark(&mut function, Boundary { outputs: Exactness::NEVER, can_ask: false });
    if exactness::of_helpers(&function.body, &function.vars).is_always() {
        return None;
    }

    // A value that a branch stored would have no vector form.
    let settings = Settings { checkpoint: Checkpoint::Recompute, explain: false, vectorizer: None, ..settings };
    let Sweeps { mut vars, forward: mut body, result, reverse, seed, params, .. } =
        reverse::differentiate(&function, &Activity::of(&function), &VarSet::new(), settings);
    let (inputs, span) = (Vec::from_iter(params.iter().map(|param| param.var)), Span::call_site());
    let mut start = |var: Option<Var>, value: f64| {
        let var = var.unwrap_or_else(|| vars.temporary(Ty::Float(kind.clone()), span));
        vars[var].role = Role::Mutable;
        body.push(Inst::new([var], Op::Use, [Operand::float(value).into()], span).into());
        var
    };
    start(Some(seed), 1.0);
    let slopes: Vec<_> = params.iter().map(|param| start(param.adjoint, -0.0)).collect();
    body.extend(reverse);

    let mut code = vectorize_function(&body, &inputs, result, &slopes, &kind, &mut vars)?;
    dead_code::remove(&mut code.body, &vars, [code.output], Panics::Keep);
    // One product's own test for zero costs what a shared test for NaN does.
    if code.strong_products > 1 {
        strong_zeros::try_plainly(&mut code.body, &mut vars, [code.output], Products::OfVectors);
    }
    Some(VectorForm { vars, kind, test, code })
}

fn is_small_arithmetic(function: &Function) -> bool {
    let (activity, mut size, mut is_arithmetic) = (Activity::of(function), 0, true);
    each_stmt(&function.body, &mut |stmt| {
        size += 1;
        is_arithmetic &= match stmt {
            Stmt::Inst(inst @ Inst { op: Op::Call(_), .. }) => activity.flows_through(&function.vars, inst),
            // The vector form has no bounds on a float type but `Real`.
            Stmt::Inst(Inst { op: Op::Pure(code), .. }) => *code.means() != Meaning::FromPrimitive,
            Stmt::Inst(Inst { op: Op::Opaque(_) | Op::Lambda(_), .. }) | Stmt::Loop(_) => false,
            _ => true,
        };
    });
    is_arithmetic && size <= MAX_INSTRUCTIONS
}
