//! Differentiation, from IR to IR.

pub mod linearize;
pub mod partials;
pub mod reverse;
pub mod strong_zeros;
mod terms;

use proc_macro2::{Ident, Span, TokenStream};

use crate::analysis::activity::Activity;
use crate::ir::*;

/// The closure that `made` makes, as a function of what it captures at `position` and then of its own parameters.
fn closure_as_function(made: &Inst, activity: &Activity, position: Position, vars: Vars) -> Function {
    let Op::Lambda(lambda) = &made.op else { unreachable!("it makes a closure") };
    let captured = made.roots().map(|var| Param { var, is_active: activity.is_active_at(var, position) });
    let params = captured.chain(lambda.params.iter().map(|var| Param { var: *var, is_active: true })).collect();
    Function { vars, params, body: lambda.body.clone(), result: lambda.result.clone(), items: TokenStream::new() }
}

/// The variables that a closure with this body captures.
fn free_variables(vars: &Vars, params: &[Var], body: &[Stmt]) -> Vec<Var> {
    let (mut known, mut used) = (bound_in(body), Vec::new());
    known.extend(params);
    each_stmt(body, &mut |stmt| used.extend(stmt.own_uses()));
    used.retain(|var| !matches!(vars[*var].role, Role::Global(_)) && known.insert(*var));
    used
}

/// Code that is run for its effect, or only for rustc to check.
fn opaque(code: TokenStream, form: Form) -> Op {
    Op::Opaque(Opaque { code: Code(code), refusal: None, form })
}

/// The name that stands for `var` in [`Code`].
fn placeholder(var: Var) -> Ident {
    Ident::new(&Placeholder::Var(var).name(), Span::call_site())
}

/// Takes a value's shape. What was in a skipped field need not be `Differentiable`, and then has that of `NoTangent`.
fn shape_op(may_be_skipped: bool) -> Op {
    Op::Runtime(if may_be_skipped { Helper::FieldShape } else { Helper::Shape })
}

/// Takes a copy of a value, and leaves it where it is.
fn copy_of(place: Place, ty: &Ty) -> Arg {
    if ty.is_copy() { Arg::Read(place) } else { Arg::Duplicate(place) }
}
