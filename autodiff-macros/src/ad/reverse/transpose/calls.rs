//! The reverse code of a call, and the derivatives of the closures that it is passed.

use quote::quote_spanned;

use super::Transposer;
use crate::ad::reverse::{Settings, SweptParam, differentiate, effect, open_scope, uses_memory};
use crate::ad::{closure_as_function, opaque, shape_op};
use crate::analysis::activity::Activity;
use crate::analysis::exactness;
use crate::ir::*;

/// The adjoints that one pullback is lent.
#[derive(Default)]
struct Loans {
    direct: Vec<Place>,
    /// Shared arguments can overlap. The later one's adjoint is collected in a variable of its own, then added.
    apart: Vec<(Place, Var)>,
}

impl Transposer<'_> {
    /// Calls the pullback, and returns the forward call that gives it.
    pub(super) fn call(&mut self, inst: &Inst, callee: &Callee) -> Inst {
        let pullback = self.out.vars.record("pullback", inst.span);
        self.out.vars[pullback].exactness = exactness::of_outputs(inst, self.out.vars);
        // A closure parameter is run again by its adjoint, which takes the place of a pullback.
        let closure = inst.args.first().and_then(Arg::source).filter(|_| matches!(callee, Callee::Closure));
        let called = closure.as_ref().map_or(pullback.into(), |closure| Arg::Mut(self.adjoint(closure)));
        let mut args = vec![called, self.finished(inst.results[0]).into()];
        let (mut modes, mut slots, mut loans) = (Vec::new(), Vec::new(), Loans::default());
        for (index, arg) in inst.args.iter().enumerate().skip(usize::from(closure.is_some())) {
            let made = arg.root().and_then(|var| active_closure(self.cx.function, var));
            let is_intact = |place: &Place| made.is_none() && self.cx.memory.can_reread(place.root, inst.position);
            let is_reread = arg.place().is_some_and(is_intact);
            let (value, adjoint) = if let Some(made) = made {
                (None, Some(self.closure_pullback(made, inst, &mut loans).into()))
            } else {
                let value =
                    if is_reread { Some(arg.clone()) } else { closure.as_ref().map(|_| self.kept_argument(arg)) };
                (value, self.active(inst, index).map(|source| self.lend(source, inst, &mut loans)))
            };
            modes.push(if is_reread { Mode::Again } else { Mode::Once });
            slots.push(Slot { has_value: value.is_some(), has_adjoint: adjoint.is_some() });
            args.extend(value.into_iter().chain(adjoint.map(Arg::Mut)));
        }
        self.out.code.push(Inst { results: Vec::new(), op: Op::Pullback(slots), args, ..*inst }.into());
        self.out.effect(Op::Runtime(Helper::StopIfFull), [self.watch.into()]);
        loans.apart.into_iter().for_each(|(source, apart)| self.transfer(&source, apart.into()));
        let op = Op::Forward(callee.clone(), Handover { memory: self.memory, modes });
        if closure.is_some() {
            inst.clone()
        } else {
            Inst { results: vec![inst.results[0], pullback], op, ..inst.clone() }
        }
    }

    /// The adjoint of `source`, to lend to the pullback of `call` beside those in `loans`.
    fn lend(&mut self, source: Place, call: &Inst, loans: &mut Loans) -> Place {
        let is_exclusive = call.written().any(|written| !written.is_visibly_disjoint(&source));
        if is_exclusive || loans.direct.iter().all(|other| other.is_visibly_disjoint(&source)) {
            loans.direct.push(source.clone());
            return self.adjoint(&source);
        }
        let shape = self.save("shape_", shape_op(false), Arg::Ref(source.clone()), Ty::Record);
        let apart = self.out.op(Op::Runtime(Helper::Zero), [Arg::Ref(shape.into())], Ty::Unknown);
        self.out.vars[apart].role = Role::Mutable;
        loans.apart.push((source, apart));
        apart.into()
    }

    /// A closure's argument as it was, where memory will not have it.
    fn kept_argument(&mut self, arg: &Arg) -> Arg {
        let Some(place) = arg.source() else { return arg.clone() };
        let (op, source) = match self.out.vars.place_ty(&place) {
            Ty::Seq(SeqKind::Slice, _) => (Op::Construct(Constructor::ToVec), Arg::Ref(place)),
            _ => (Op::Use, Arg::Duplicate(place)),
        };
        let copy = self.save("kept_", op, source, Ty::Record);
        if matches!(arg, Arg::Ref(_)) { Arg::Ref(copy.into()) } else { copy.into() }
    }

    /// What the callee's pullback calls once for each call of the closure that `made` makes. It runs the closure's body
    /// again, then its reverse sweep, and adds to the adjoints of the arguments and of what the closure captures.
    fn closure_pullback(&mut self, made: &Inst, call: &Inst, loans: &mut Loans) -> Var {
        let (vars, position) = (std::mem::take(self.out.vars), call.position);
        let is_lost = |var: Var| {
            !matches!(vars[var].role, Role::Value | Role::Join)
                && vars[var].ty != Ty::Closure
                && !self.cx.memory.can_reread(var, position)
        };
        if made.roots().any(is_lost) {
            let error = quote_spanned! {made.span=> ::core::compile_error!(
                "the reverse sweep runs this closure again, but plain code may have changed what it captures; capture a copy"
            )};
            self.out.effect(opaque(error, Form::Expression), []);
        }

        let function = closure_as_function(made, self.cx.activity, position, vars);
        let settings = Settings { explain: false, ..self.cx.settings };
        let mut sweeps = differentiate(&function, &Activity::of(&function), &VarSet::new(), settings);
        let is_storing = uses_memory(&sweeps.forward) || uses_memory(&sweeps.reverse);
        if is_storing {
            sweeps.forward.splice(..0, open_scope(&mut sweeps.vars, self.memory, sweeps.memory));
            sweeps.reverse.insert(0, effect(Helper::StopIfFull, [self.watch.into()]));
        }
        *self.out.vars = sweeps.vars;

        let (outer, own) = sweeps.params.split_at(made.roots().count());
        let active = |param: &SweptParam| Some((param.var, param.adjoint?));
        let (captured, lent): (Vec<_>, _) = outer.iter().filter_map(active).unzip();
        let mut args: Vec<_> = captured.into_iter().map(|var| Arg::Mut(self.lend(var.into(), call, loans))).collect();
        args.extend(made.args.iter().cloned());
        args.extend([self.memory, self.watch].into_iter().filter(|_| is_storing).map(Arg::from));
        let (params, kept, seed) = (own.iter().filter_map(active).collect(), sweeps.captured, sweeps.seed);
        let pullback = LambdaPullback { lent, params, forward: sweeps.forward, kept, reverse: sweeps.reverse, seed };
        let (result, op) = (self.out.vars.temporary(Ty::Closure, made.span), Op::LambdaPullback(pullback.into()));
        self.out.code.push(Inst { position, ..Inst::new([result], op, args, made.span) }.into());
        result
    }
}

/// The instruction that makes `var`, if that is a closure to differentiate.
fn active_closure(function: &Function, var: Var) -> Option<&Inst> {
    let (info, mut found) = (&function.vars[var], None);
    if info.ty == Ty::Closure && !info.is_plain {
        each_inst(&function.body, &mut |inst| found = found.or((inst.result() == Some(var)).then_some(inst)));
    }
    found.filter(|inst| matches!(inst.op, Op::Lambda(_)))
}
