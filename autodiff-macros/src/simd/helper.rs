//! The vector form of a small function of floats, which lets a loop that calls it be vectorized.
//!
//! It gives the function's value and its slope by each argument at once: both sweeps, run one after the other.

use proc_macro2::{Span, TokenStream};

use crate::ad::partials::Formulas;
use crate::ad::reverse::{self, Settings, Sweeps};
use crate::ad::strong_zeros::{self, Products};
use crate::analysis::activity::Activity;
use crate::analysis::exactness::{self, Boundary};
use crate::ir::*;
use crate::simd::assume;
use crate::simd::vectorize::{VectorCode, vectorize_function};

/// Each caller's loop gets a copy of the code, so a longer function is left to be called.
const MAX_INSTRUCTIONS: usize = 120;

pub struct VectorForm {
    pub vars: Vars,
    pub kind: FloatKind,
    pub items: TokenStream,
    /// Computes `is_valid`: whether the constants and functions that it names are what it takes them for.
    pub test: Block,
    pub is_valid: Operand,
    /// From the arguments to the value and then the slopes.
    pub code: VectorCode,
}

/// `function` takes and gives floats of this `kind`, though they may be spelled in another way.
pub fn vector_form(function: &Function, kind: &FloatKind, settings: Settings) -> Option<VectorForm> {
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
    let mut function = (is_arithmetic && size <= MAX_INSTRUCTIONS).then(|| function.clone())?;
    function.params.iter().for_each(|param| function.vars[param.var].ty = Ty::Float(kind.clone()));
    let (test, is_valid) = assume::whole_function(&mut function, kind)?;

    // Where its result has to be exact, a caller does without it.
    exactness::mark(&mut function, Boundary { outputs: Exactness::NEVER, can_ask: false });
    if exactness::of_helpers(&function.body, &function.vars).is_always() {
        return None;
    }

    // A value that a branch stored would have no vector form.
    let settings = Settings { checkpoint: Checkpoint::Recompute, explain: false, vectorizer: None, ..settings };
    let Sweeps { mut vars, forward, result, reverse, seed, params, .. } =
        reverse::differentiate(&function, &Activity::of(&function), &VarSet::new(), settings);
    let (mut body, span, mut outputs) = (forward, Span::call_site(), vec![result]);
    let mut define = |vars: &mut Vars, var: Var, value: f64| {
        let value = Formulas::new(vars, &mut body, kind.clone(), span).constant(value).operand();
        body.push(Inst::new([var], Op::Use, [value.into()], span).into());
    };
    define(&mut vars, seed, 1.0);
    for param in &params {
        let slope = param.adjoint.unwrap_or_else(|| vars.temporary(Ty::Float(kind.clone()), span));
        vars[slope].role = Role::Mutable;
        define(&mut vars, slope, -0.0);
        outputs.push(slope);
    }
    body.extend(reverse);
    let inputs: Vec<_> = params.iter().map(|param| param.var).collect();
    let mut code = vectorize_function(&body, &inputs, &outputs, kind, &mut vars)?;
    strong_zeros::try_plainly(&mut code.body, &mut vars, code.outputs.iter().copied(), Products::OfVectors);
    Some(VectorForm { vars, kind: kind.clone(), items: function.items, test, is_valid, code })
}
