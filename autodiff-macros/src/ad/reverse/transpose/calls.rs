//! The reverse code of a call.

use super::Transposer;
use super::closures::maker;
use crate::ad::shape_op;
use crate::analysis::exactness;
use crate::ir::*;

/// The adjoints that one pullback is lent.
#[derive(Default)]
pub(super) struct Loans {
    direct: Vec<Place>,
    /// Shared arguments can overlap. The later one's adjoint is collected in a variable of its own, then added.
    apart: Vec<(Place, Var)>,
    /// The closure parameters that several closures capture, each with the cell through which those take turns at its adjoint.
    shared: Vec<(Var, Var)>,
}

impl Transposer<'_> {
    /// Calls the pullback, and returns the forward call that gives it.
    pub(super) fn call(&mut self, inst: &Inst, callee: &Callee) -> Inst {
        let pullback = self.out.vars.record("pullback", inst.span);
        self.out.vars[pullback].exactness = exactness::of_outputs(inst, self.out.vars);
        // The adjoint of a closure parameter takes the place of a pullback.
        let closure = inst.args.first().and_then(Arg::source).filter(|_| matches!(callee, Callee::Closure));
        let called = closure.as_ref().map_or(pullback.into(), |closure| Arg::Mut(self.adjoint(closure)));
        let mut args = vec![called, self.finished(inst.results[0]).into()];
        let (mut modes, mut slots, mut loans) = (Vec::new(), Vec::new(), Loans::default());
        self.share_closure_adjoints(inst, &mut loans);
        for (index, arg) in inst.args.iter().enumerate().skip(usize::from(closure.is_some())) {
            let made = arg.root().and_then(|var| maker(self.cx.function, var));
            let is_intact = |place: &Place| made.is_none() && self.cx.memory.can_reread(place.root, inst.position);
            let is_reread = arg.place().is_some_and(is_intact);
            let (value, adjoint) = if let Some(made) = made {
                self.closure_slot(made, inst, &mut loans)
            } else {
                let value = match closure {
                    Some(_) => Some(self.closure_argument(arg, inst, is_reread)),
                    None => (is_reread || *arg == Operand::NONE.into()).then(|| arg.clone()),
                };
                (value, self.active(inst, index).map(|source| self.lend(source, inst, &mut loans)))
            };
            modes.push(if is_reread { Mode::Again } else { Mode::Once });
            let dispatch = if index == 0 { callee.dispatch() } else { Dispatch::Static };
            slots.push(Slot { has_value: value.is_some(), has_adjoint: adjoint.is_some(), dispatch });
            args.extend(value.into_iter().chain(adjoint.map(Arg::Mut)));
        }
        self.out.code.push(Inst { results: Vec::new(), op: Op::Pullback(slots), args, ..*inst }.into());
        self.out.effect(Op::Runtime(Helper::StopIfFull), [self.watch.into()]);
        loans.apart.into_iter().for_each(|(source, apart)| self.transfer(&source, apart.into()));
        let op = Op::Forward(callee.clone(), Handover { memory: self.memory, modes, lends: inst.lends(self.out.vars) });
        if closure.is_some() {
            inst.clone()
        } else {
            Inst { results: vec![inst.results[0], pullback], op, ..inst.clone() }
        }
    }

    fn share_closure_adjoints(&mut self, call: &Inst, loans: &mut Loans) {
        let mut captured: Vec<_> =
            call.roots().filter_map(|var| maker(self.cx.function, var)).flat_map(Inst::roots).collect();
        captured.retain(|var| self.out.vars[*var].ty == Ty::Closure);
        for (index, var) in captured.iter().enumerate() {
            if captured[..index].iter().filter(|earlier| *earlier == var).count() == 1 {
                let adjoint = Arg::Mut(self.adjoint(&(*var).into()));
                let cell = self.out.op(Op::Runtime(Helper::InTurns), [adjoint], Ty::Record);
                self.out.vars[cell].role = Role::Mutable;
                loans.shared.push((*var, cell));
            }
        }
    }

    /// The adjoint of `source`, to lend to the pullback of `call` beside those in `loans`.
    pub(super) fn lend(&mut self, source: Place, call: &Inst, loans: &mut Loans) -> Place {
        if let Some((_, cell)) = loans.shared.iter().find(|(closure, _)| *closure == source.root) {
            return (*cell).into();
        }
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
}
