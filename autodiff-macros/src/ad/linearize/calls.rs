//! Calls of linearized functions, and closures that cross them.
//!
//! The tangent of a closure is its linearization: a closure that takes the arguments, then a reference to each one's
//! tangent, and returns the result with its tangent.

use quote::quote;

use super::tangents::Tangent;
use super::{Linearizer, moves};
use crate::ad::{closure_as_function, free_variables};
use crate::analysis::activity::Activity;
use crate::analysis::exactness;
use crate::ir::*;
use crate::opt::simplify;

impl Linearizer<'_> {
    pub(super) fn call(&mut self, inst: &Inst, callee: &Callee, result: Var) {
        let (callee, args) = match callee {
            Callee::Closure => (Callee::Closure, self.closure_args(&inst.args)),
            _ => (Callee::Linearized(callee.clone().into()), self.function_args(callee, inst)),
        };
        let ty = self.out.vars[result].ty.clone();
        let pair = Place::from(self.out.op(Op::Call(callee), args, Ty::Tuple(vec![ty.clone(), Ty::Unknown])));
        self.out.define(result, Op::Use, [Arg::Read(pair.field(0))]);
        if self.activity.is_active(result) {
            let tangent = self.tangent_op(Op::Use, [Arg::Read(pair.field(1))], &ty);
            self.define(result, tangent.into());
        }
    }

    fn function_args(&mut self, callee: &Callee, call: &Inst) -> Vec<Arg> {
        let (values, is_exact) = (&call.args, exactness::of_outputs(call, self.out.vars).is_always());
        let pass = if is_exact { quote!(<P_ as __rt::Rounding>::Exact) } else { quote!(P_) };
        let plain = match callee {
            Callee::Free { path, generics, imports } => {
                let generics = generics.iter();
                Some(imports.around(quote!(#path #(::<#generics>)*)))
            }
            _ => None,
        };
        let tangent = |this: &mut Self, arg: &Arg| match arg.root().and_then(|var| this.lambdas.get(&var)).cloned() {
            Some(made) => this.closure_tangent(&made),
            None if *arg == Operand::NONE.into() => arg.clone(),
            None => this.loan(arg),
        };
        let tangents: Vec<Arg> = values.iter().map(|arg| tangent(self, arg)).collect();
        let values = values.iter().map(|arg| self.unless_changing(arg)).collect();
        let mut constant = |code| Arg::from(self.out.op(Op::Pure(Code(code)), [], Ty::Constant));
        let (plain, pass) = (plain.map(&mut constant), constant(quote!(::core::marker::PhantomData::<#pass>)));
        crate::abi::Linearized { plain, values, tangents, pass }.in_order()
    }

    fn closure_args(&mut self, args: &[Arg]) -> Vec<Arg> {
        let tangent = |arg: &Arg| if let Arg::Mut(_) = arg { self.loan(arg) } else { Arg::Ref(self.exact_place(arg)) };
        let tangents: Vec<_> = args[1..].iter().map(tangent).collect();
        [self.loan(&args[0])].into_iter().chain(args[1..].iter().cloned()).chain(tangents).collect()
    }

    /// A place that is sure to hold the argument's tangent, and not `NoTangent` or an `Option` in its stead.
    fn exact_place(&mut self, arg: &Arg) -> Place {
        let is_exact =
            |place: &Place| matches!(self.tangents[&place.root], Tangent::Stored(_)) && !place.passes_field();
        self.active(arg).filter(is_exact).and_then(|place| self.mirror(&place)).unwrap_or_else(|| {
            let (copy, ty) = (self.copy(arg, None), self.out.vars.arg_ty(arg));
            self.variable(copy, &ty).into()
        })
    }

    /// Only one closure can change a variable, and that is the linearization. The callee never calls the other.
    fn unless_changing(&mut self, arg: &Arg) -> Arg {
        let (Arg::Mut(_), Some(made)) = (arg, arg.root().and_then(|var| self.lambdas.get(&var))) else {
            return arg.clone();
        };
        let Op::Lambda(lambda) = &made.op else { unreachable!("a function captures nothing") };
        let params = lambda.params.clone();
        self.replaced.insert(made.results[0]);
        let (body, never) = self.nested(|this| this.out.op(Op::Pure(Code(quote!(__rt::never()))), [], Ty::Unknown));
        let uncalled = self.out.op(Op::Lambda(Lambda::new(params, body, never.into()).into()), [], Ty::Closure);
        self.out.vars[uncalled].is_plain = true;
        uncalled.into()
    }

    /// The tangent of the closure that `made` makes.
    fn closure_tangent(&mut self, made: &Inst) -> Arg {
        let tangent = match &made.op {
            Op::Lambda(lambda) => self.lambda(made, lambda),
            Op::Named(named) => {
                let linearized = Named { callee: Callee::Linearized(named.callee.clone().into()), ..(**named).clone() };
                self.out.op(Op::Named(linearized.into()), [], Ty::Closure)
            }
            _ => unreachable!("only closures are listed"),
        };
        self.out.vars[made.results[0]].is_plain = true;
        self.out.vars[tangent].is_tangent = true;
        if self.out.vars.is_value(tangent) { tangent.into() } else { Arg::Mut(tangent.into()) }
    }

    fn lambda(&mut self, made: &Inst, lambda: &Lambda) -> Var {
        let mut function = closure_as_function(made, self.activity, self.position, std::mem::take(self.out.vars));
        let activity = Activity::of(&function);
        let mut inner = Linearizer::new(&activity, &mut function.vars, self.settings);
        (inner.tangents, inner.out.span) = (self.tangents.clone(), made.span);
        let tangents: Vec<_> = lambda.params.iter().map(|var| inner.lambda_parameter(*var)).collect();
        let result = inner.body(&function.body, &function.result);
        let (own_params, mut body) = ([&lambda.params[..], &tangents].concat(), inner.out.code);
        moves::spend_last_copies(&mut body, &function.vars, &result);

        let captured = free_variables(&function.vars, &own_params, &body);
        let params = captured.iter().chain(&own_params).map(|var| Param { var: *var, is_active: true }).collect();
        let mut linear = Function { params, body, result, ..function };
        simplify(&mut linear);
        *self.out.vars = linear.vars;

        let (written, vars) = (written_in(&linear.body), &*self.out.vars);
        let is_state = |var: &Var| written.contains(var) && lambda.state.contains(&vars.original(*var));
        let state: Vec<_> = captured.iter().copied().filter(is_state).collect();
        let args = captured.iter().map(|var| if written.contains(var) { Arg::Mut } else { Arg::Ref }((*var).into()));
        let (is_tainted, role) = (!state.is_empty(), vars[made.results[0]].role.clone());
        let lambda = Lambda { state, ..Lambda::new(own_params, linear.body, linear.result) };
        let tangent = self.out.op(Op::Lambda(lambda.into()), args, Ty::Closure);
        (self.out.vars[tangent].role, self.out.vars[tangent].is_tainted) = (role, is_tainted);
        tangent
    }

    fn lambda_parameter(&mut self, param: Var) -> Var {
        let VarInfo { ref role, is_forwarded, .. } = self.out.vars[param];
        let tangent = self.tangent_var(param, if role.is_writable() { Role::Exclusive } else { Role::Shared });
        (self.out.vars[tangent].is_forwarded, self.out.vars[tangent].is_disposable) = (is_forwarded, true);
        tangent
    }
}
