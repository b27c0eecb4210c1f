//! The reverse code of each instruction.

use super::Transposer;
use crate::ad::partials::Partial;
use crate::ad::terms::Term;
use crate::ad::{copy_of, shape_op};
use crate::ir::*;

impl Transposer<'_> {
    /// Writes the instruction's reverse code, and returns what the forward sweep runs in its place.
    pub(super) fn inst(&mut self, inst: &Inst) -> Inst {
        let flows = self.cx.activity.flows_through(self.out.vars, inst);
        let has_adjoint = inst.result().is_some_and(|result| self.has_adjoint(result));
        let writes_active = inst.written().any(|place| self.cx.activity.is_active_at(place.root, inst.position));
        match &inst.op {
            Op::Call(callee) if flows && (has_adjoint || inst.written().next().is_some()) => {
                return self.call(inst, callee);
            }
            Op::Lambda(_) => return self.recorder(inst),
            op if writes_active && op.is_write() => self.write(inst),
            _ if writes_active => self.constant_write(inst),
            _ if flows && has_adjoint => self.pure(inst, inst.results[0]),
            _ => {}
        }
        inst.clone()
    }

    /// The place that holds an argument, if a derivative flows to it.
    pub(super) fn active(&self, inst: &Inst, index: usize) -> Option<Place> {
        let arg = &inst.args[index];
        arg.source().filter(|_| self.cx.activity.is_active_arg(self.out.vars, arg, inst.position))
    }

    /// Adds an instruction to the forward sweep, just before the current one.
    pub(super) fn save(&mut self, prefix: &'static str, op: Op, arg: Arg, ty: Ty) -> Var {
        let name = arg.root().map_or(Name::Temporary, |root| Name::Prefixed(prefix, root));
        let saved = self.out.vars.add(name, ty, Role::Value, self.out.span);
        self.before.push(Inst::new([saved], op, [arg], self.out.span));
        saved
    }

    fn pure(&mut self, inst: &Inst, result: Var) {
        let ty = self.out.vars[result].ty.peeled().clone();
        match &inst.op {
            Op::Math(_) => self.math(inst, result),
            Op::Use | Op::Same(_) if ty.is_float() => {
                if let (Some(source), Some(total)) = (self.active(inst, 0), self.total(result)) {
                    self.accumulate(&source, total);
                }
            }
            Op::Overloaded(overload) => self.overloaded(inst, *overload, result),
            Op::Convert(_) if self.adjoints.wide_sums.contains_key(&result) => {
                let (sum, adjoint) = (self.adjoints.wide_sums[&result], self.finished(result));
                self.out.effect(Op::Update(Prim::Add), [Arg::Mut(sum.into()), adjoint.into()]);
            }
            Op::Convert(_) => self.spread(inst, result, Helper::AddConverted),
            Op::Construct(Constructor::RepeatArray(_) | Constructor::RepeatVec) => {
                self.spread(inst, result, Helper::AddEach)
            }
            _ => {
                let adjoint = Place::from(self.finished(result));
                for index in 0..inst.args.len() {
                    let Some(source) = self.active(inst, index) else { continue };
                    let step = if let Op::Construct(constructor) = &inst.op { constructor.part(index) } else { None };
                    match (&inst.op, step) {
                        (Op::Construct(Constructor::Binding), _) if index == 0 => {}
                        (Op::Unwrap, _) => self.transfer(&source.then(Step::Payload), adjoint.clone()),
                        (_, Some(step)) => self.transfer(&source, adjoint.then(step)),
                        (_, None) => self.transfer(&source, adjoint.clone()),
                    }
                }
            }
        }
    }

    /// Adds the result's adjoint to the first argument's, through a function of the runtime's.
    fn spread(&mut self, inst: &Inst, result: Var, helper: Helper) {
        let adjoint = self.finished(result);
        if let Some(source) = self.active(inst, 0) {
            let target = self.adjoint(&source);
            self.out.effect(Op::Runtime(helper), [Arg::Mut(target), Arg::Ref(adjoint.into())]);
        }
    }

    fn math(&mut self, inst: &Inst, result: Var) {
        if !self.preaccumulate(result)
            && let Some(seed) = self.total(result)
        {
            let terms = self.twin_terms(inst, &seed).unwrap_or_else(|| self.math_terms(inst, &seed));
            terms.into_iter().for_each(|(target, term)| self.accumulate(&target, term));
        }
    }

    /// The term of a sine or a cosine whose [twin](twins) the function computes anyway.
    fn twin_terms(&mut self, inst: &Inst, seed: &Term) -> Option<Vec<(Place, Term)>> {
        let (twin, angle) = (*self.twins.get(&inst.results[0])?, self.active(inst, 0)?);
        let ty = self.out.vars[inst.results[0]].ty.clone();
        let term = seed.times(&mut self.out, Partial::Times(twin.into()), &ty)?;
        Some(vec![(angle, term.negated_if(matches!(inst.op, Op::Math(Prim::Cos))))])
    }

    /// What each active operand of a float operation gets of its result's adjoint.
    pub(super) fn math_terms(&mut self, inst: &Inst, seed: &Term) -> Vec<(Place, Term)> {
        let changes = |var: Var| matches!(self.out.vars[var].role, Role::Mutable);
        assert!(!inst.roots().chain(inst.result()).any(changes), "a partial names only values that never change");
        let term = |index| Some((self.active(inst, index)?, seed.through(&mut self.out, inst, index)?));
        (0..inst.args.len()).filter_map(term).collect()
    }

    fn overloaded(&mut self, inst: &Inst, overload: Overload, result: Var) {
        let residual = self.out.vars.record("slopes", inst.span);
        self.before.push(Inst::new([residual], Op::Residual(overload), inst.args.clone(), inst.span));
        let seed = self.finished(result);
        let (pull, parts) = match overload {
            Overload::Tangent { .. } => (Helper::PullTangent, 6),
            _ => (Helper::Pull, 3),
        };
        let pulled =
            self.out.op(Op::Runtime(pull), [residual.into(), seed.into()], Ty::Tuple(vec![Ty::Unknown; parts]));
        for index in 0..inst.args.len() {
            if let Some(target) = self.active(inst, index) {
                self.transfer(&target, Place::from(pulled).field(index));
            }
        }
    }

    /// Reverses a write to the adjoint, and then undoes it if the reverse sweep reads what it overwrote.
    fn write(&mut self, inst: &Inst) {
        let place = inst.args[0].place().expect("the target comes first").clone();
        let ty = self.out.vars.place_ty(&place);
        let adjoint = ty.may_have_derivative().then(|| self.adjoint(&place));
        // Where in a collection, if it is not the end of a `Vec`.
        let at = inst.args.last().filter(|_| matches!(inst.op, Op::Insert | Op::Remove)).cloned();
        let (push, pop) = if at.is_some() { (Helper::Put, Helper::TakeOut) } else { (Helper::Push, Helper::Pop) };
        let there = |args: Vec<Arg>| args.into_iter().chain(at.clone());
        match (&inst.op, adjoint) {
            (Op::Store | Op::Update(_), Some(adjoint)) => self.assignment(inst, &place, adjoint),
            (Op::Push | Op::Insert, Some(adjoint)) => {
                let popped = self.out.op(
                    Op::Runtime(pop),
                    there(vec![Arg::Mut(adjoint)]),
                    ty.after(&Step::Index(Operand::UNIT)),
                );
                self.out.vars[popped].is_tangent = true;
                self.active(inst, 1).into_iter().for_each(|value| self.transfer(&value, popped.into()));
            }
            (Op::Pop | Op::Remove, Some(adjoint)) => {
                let element = if self.has_adjoint(inst.results[0]) {
                    self.finished(inst.results[0])
                } else {
                    let shape = self.save_popped(shape_op(false), Arg::Ref(inst.results[0].into()));
                    self.out.op(Op::Runtime(Helper::Zero), [Arg::Ref(shape.into())], Ty::Unknown)
                };
                self.out.effect(Op::Runtime(push), there(vec![Arg::Mut(adjoint), element.into()]));
            }
            (swap, Some(_)) => {
                let of_adjoint = |arg: &Arg| arg.place().map_or(arg.clone(), |place| Arg::Mut(self.adjoint(place)));
                let args: Vec<_> = inst.args.iter().map(of_adjoint).collect();
                self.out.effect(swap.clone(), args);
            }
            (_, None) => {}
        }
        match inst.op {
            Op::Swap | Op::SwapElements => self.unswap(inst),
            _ if !self.cx.memory.must_undo(place.root, inst.position) => {}
            Op::Push => self.out.effect(Op::Pop, [Arg::Mut(place)]),
            Op::Insert => self.out.effect(Op::Remove, there(vec![Arg::Mut(place)])),
            Op::Pop | Op::Remove => {
                let old = self.save_popped(Op::Use, Arg::Duplicate(inst.results[0].into()));
                self.out
                    .effect(if at.is_some() { Op::Insert } else { Op::Push }, there(vec![Arg::Mut(place), old.into()]));
            }
            _ if self.is_first_assignment(&place) => {}
            _ => self.restore(place),
        }
    }

    fn save_popped(&mut self, op: Op, arg: Arg) -> Var {
        let saved = self.out.named("popped", Ty::Record, Role::Value);
        self.after.push(Inst::new([saved], op, [arg], self.out.span));
        saved
    }

    fn unswap(&mut self, inst: &Inst) {
        let undone: Vec<_> =
            inst.written().filter(|place| self.cx.memory.must_undo(place.root, inst.position)).collect();
        if inst.written().all(|place| self.cx.memory.can_reread(place.root, inst.position)) && !undone.is_empty() {
            // Swapping back needs both sides as the swap left them.
            self.out.keep(inst);
        } else {
            undone.into_iter().for_each(|place| self.restore(place.clone()));
        }
    }

    fn is_first_assignment(&self, place: &Place) -> bool {
        matches!(self.out.vars[place.root].role, Role::Join)
    }

    fn assignment(&mut self, inst: &Inst, place: &Place, adjoint: Place) {
        let (ty, value) = (self.out.vars.place_ty(&adjoint), self.active(inst, 1));
        match (&inst.op, value) {
            (Op::Update(Prim::Max | Prim::Min), Some(value)) => {
                let args = [Arg::Mut(adjoint), inst.args[1].clone(), self.adjoints.extrema[&place.root].into()];
                let claimed = self.out.op(Op::Runtime(Helper::Claim), args, ty);
                self.accumulate(&value, claimed.into());
            }
            (Op::Update(prim), Some(value)) => {
                let ty = self.out.vars.arg_ty(&inst.args[1]);
                let term = Term::from(self.out.op(Op::Use, [Arg::Read(adjoint)], ty));
                self.accumulate(&value, term.negated_if(*prim == Prim::Sub));
            }
            (Op::Update(_), None) => {}
            (_, value) => {
                value.into_iter().for_each(|value| self.transfer(&value, adjoint.clone()));
                if self.is_first_assignment(place) {
                    return;
                }
                if ty.is_float() {
                    let zero = self.out.zero(&ty);
                    self.out.store(adjoint, zero);
                } else {
                    let old =
                        self.save("old_shape_", shape_op(place.passes_field()), Arg::Ref(place.clone()), Ty::Record);
                    self.out.effect(Op::Runtime(Helper::Reset), [Arg::Mut(adjoint), Arg::Ref(old.into())]);
                }
            }
        }
    }

    /// Has the reverse sweep put back what the current instruction overwrites.
    fn restore(&mut self, place: Place) {
        let ty = self.out.vars.place_ty(&place);
        let old = self.save("old_", Op::Use, copy_of(place.clone(), &ty), if ty.is_copy() { ty } else { Ty::Record });
        self.out.store(place, old.into());
    }

    /// Plain code writes part of an active variable. That is right only for a part with no derivative.
    fn constant_write(&mut self, inst: &Inst) {
        for place in inst.written().filter(|place| self.cx.activity.is_active_at(place.root, inst.position)) {
            if self.out.vars.place_ty(place).may_have_derivative() {
                let adjoint = self.adjoint(place);
                self.out.effect(Op::Runtime(Helper::ConstantPart), [Arg::Mut(adjoint)]);
            }
            if self.cx.memory.must_undo(place.root, inst.position) {
                self.restore(place.clone());
            }
        }
    }
}

/// Each sine and cosine of one angle in a block, both ways round. Either is the other's slope, but for the sign.
pub(super) fn twins(block: &[Stmt]) -> Vec<(Var, Var)> {
    let of = |wanted: Prim| {
        let insts =
            block.iter().filter_map(Stmt::inst).filter(move |inst| matches!(inst.op, Op::Math(prim) if prim == wanted));
        insts.filter_map(|inst| inst.args[0].root().zip(inst.result()))
    };
    let cosines = VarMap::from_iter(of(Prim::Cos));
    let pairs = of(Prim::Sin).filter_map(|(angle, sine)| Some((sine, *cosines.get(&angle)?)));
    pairs.flat_map(|(sine, cosine)| [(sine, cosine), (cosine, sine)]).collect()
}
