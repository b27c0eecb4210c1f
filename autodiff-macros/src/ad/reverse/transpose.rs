//! The reverse code of each instruction.

use super::adjoint::Deriver;
use super::ledger::Term;
use crate::ad::partials::{self, Formulas, Partial};
use crate::analysis::exactness;
use crate::ir::*;

/// The adjoints that one pullback is lent.
#[derive(Default)]
pub struct Loans {
    direct: Vec<Place>,
    /// Shared arguments can overlap. The later one's adjoint is collected in a variable of its own, then added.
    apart: Vec<(Place, Var)>,
}

impl Deriver<'_> {
    /// Writes the instruction's reverse code, and returns what the forward sweep runs in its place.
    pub(super) fn transpose(&mut self, inst: &Inst) -> Inst {
        let flows = self.activity.flows_through(&self.ledger.vars, inst);
        let has_adjoint = inst.result().is_some_and(|result| self.ledger.has_adjoint(result));
        let writes_active = inst.written().any(|place| self.activity.is_active_at(place.root, inst.position));
        match &inst.op {
            Op::Call(callee) if flows && (has_adjoint || inst.written().next().is_some()) => {
                return self.call(inst, callee);
            }
            Op::Store | Op::Update(_) | Op::Push | Op::Pop | Op::Swap | Op::SwapElements if writes_active => {
                self.write(inst)
            }
            _ if writes_active => self.constant_write(inst),
            _ if flows && has_adjoint => self.pure(inst, inst.results[0]),
            _ => {}
        }
        inst.clone()
    }

    /// The place that holds an argument, if a derivative flows to it.
    fn active(&self, inst: &Inst, index: usize) -> Option<Place> {
        inst.args[index]
            .source()
            .filter(|_| self.activity.is_active_arg(&self.ledger.vars, &inst.args[index], inst.position))
    }

    /// Adds an instruction to the forward sweep, just before the current one.
    fn save(&mut self, prefix: &'static str, op: Op, arg: Arg, ty: Ty) -> Var {
        let name = arg.root().map_or(Name::Temporary, |root| Name::Prefixed(prefix, root));
        let saved = self.ledger.vars.add(name, ty, Role::Value, self.ledger.span);
        self.before.push(Inst::new([saved], op, [arg], self.ledger.span));
        saved
    }

    fn pure(&mut self, inst: &Inst, result: Var) {
        let ty = self.ledger.vars[result].ty.peeled().clone();
        match &inst.op {
            Op::Math(_) => self.math(inst, result),
            Op::Use | Op::Same(_) if ty.is_float() => {
                if let (Some(source), Some(total)) = (self.active(inst, 0), self.ledger.total(result)) {
                    self.ledger.give(&source, total);
                }
            }
            Op::Overloaded(overload) => self.overloaded(inst, *overload, result),
            Op::Convert(_) if self.wide_sums.contains_key(&result) => {
                let (sum, adjoint) = (self.wide_sums[&result], self.ledger.finished(result));
                self.ledger.effect(Op::Update(Prim::Add), [Arg::Mut(sum.into()), adjoint.into()]);
            }
            Op::Convert(_) => self.spread(inst, result, Helper::AddConverted),
            Op::Construct(Constructor::RepeatArray(_) | Constructor::RepeatVec) => {
                self.spread(inst, result, Helper::AddEach)
            }
            _ => {
                let adjoint = Place::from(self.ledger.finished(result));
                for index in 0..inst.args.len() {
                    let Some(source) = self.active(inst, index) else { continue };
                    let step = if let Op::Construct(constructor) = &inst.op { constructor.part(index) } else { None };
                    match (&inst.op, step) {
                        (Op::Construct(Constructor::Binding), _) if index == 0 => {}
                        (Op::Unwrap, _) => self.ledger.transfer(&source.then(Step::Payload), adjoint.clone()),
                        (_, Some(step)) => self.ledger.transfer(&source, adjoint.then(step)),
                        (_, None) => self.ledger.transfer(&source, adjoint.clone()),
                    }
                }
            }
        }
    }

    /// Adds the result's adjoint to the first argument's, through a function of the runtime's.
    fn spread(&mut self, inst: &Inst, result: Var, helper: Helper) {
        let adjoint = self.ledger.finished(result);
        if let Some(source) = self.active(inst, 0) {
            let target = self.ledger.place(&source);
            self.ledger.effect(Op::Runtime(helper), [Arg::Mut(target), Arg::Ref(adjoint.into())]);
        }
    }

    fn math(&mut self, inst: &Inst, result: Var) {
        if !self.fold(result)
            && let Some(seed) = self.ledger.total(result)
        {
            self.math_terms(inst, &seed).into_iter().for_each(|(target, term)| self.ledger.give(&target, term));
        }
    }

    /// What each active operand of a float operation gets of its result's adjoint.
    pub(super) fn math_terms(&mut self, inst: &Inst, seed: &Term) -> Vec<(Place, Term)> {
        let (Op::Math(prim), result) = (&inst.op, inst.results[0]) else { return Vec::new() };
        let operands: Vec<_> = inst.args.iter().filter_map(Arg::operand).cloned().collect();
        let changes = |var: Var| matches!(self.ledger.vars[var].role, Role::Mutable);
        assert!(!changes(result) && !inst.roots().any(changes), "a partial names only values that never change");
        let ty = self.ledger.vars[result].ty.clone();
        let term = |index| {
            let target = self.active(inst, index)?;
            let kind = ty.float_kind().cloned().unwrap_or(FloatKind::Inferred);
            let formulas = Formulas::new(&mut self.ledger.vars, &mut self.ledger.code, kind, inst.span);
            let partial = partials::partial(&formulas, *prim, &operands, &result.into(), index);
            Some((target, self.scale(seed, partial, &ty)?))
        };
        (0..operands.len()).filter_map(term).collect()
    }

    pub(super) fn scale(&mut self, seed: &Term, partial: Partial, ty: &Ty) -> Option<Term> {
        let ledger = &mut self.ledger;
        let (prim, factor) = match partial {
            Partial::Zero => return None,
            Partial::One => return Some(seed.clone()),
            Partial::MinusOne => return Some(Term { is_negated: !seed.is_negated, ..seed.clone() }),
            Partial::Where(chosen) => {
                let (value, zero) = (ledger.settle(seed.clone(), ty), ledger.zero(ty));
                return Some(ledger.math(Prim::Select, &[&chosen, &value, &zero], ty).into());
            }
            // A product with a literal zero is how people switch a term off.
            Partial::Times(factor) if factor.as_float() == Some(0.0) => return None,
            Partial::Times(factor) => (Prim::Mul, factor),
            Partial::Over(divisor) => (Prim::Div, divisor),
        };
        let value = ledger.math(partials::scaling(prim, &seed.value, &factor), &[&seed.value, &factor], ty);
        Some(Term { value, is_negated: seed.is_negated })
    }

    fn overloaded(&mut self, inst: &Inst, overload: Overload, result: Var) {
        let ledger = &mut self.ledger;
        let residual = ledger.vars.add(Name::Given("slopes".to_owned()), Ty::Record, Role::Value, inst.span);
        self.before.push(Inst::new([residual], Op::Residual(overload), inst.args.clone(), inst.span));
        let seed = ledger.finished(result);
        let (pull, parts) = match overload {
            Overload::Tangent { .. } => (Helper::PullTangent, 6),
            _ => (Helper::Pull, 3),
        };
        let pulled = ledger.op(Op::Runtime(pull), [residual.into(), seed.into()], Ty::Tuple(vec![Ty::Unknown; parts]));
        for index in 0..inst.args.len() {
            if let Some(target) = self.active(inst, index) {
                self.ledger.transfer(&target, Place::from(pulled).field(index));
            }
        }
    }

    fn write(&mut self, inst: &Inst) {
        let place = inst.args[0].place().expect("the target comes first").clone();
        let ty = self.ledger.vars.place_ty(&place);
        let undoes = self.memory.must_undo(place.root, inst.position);
        let adjoint = ty.may_have_derivative().then(|| self.ledger.place(&place));
        match (&inst.op, adjoint) {
            (Op::Store | Op::Update(_), adjoint) => {
                adjoint.into_iter().for_each(|adjoint| self.assignment(inst, &place, adjoint));
                if undoes && !self.is_first_assignment(&place) {
                    self.restore(place);
                }
            }
            (Op::Push, adjoint) => {
                if let Some(adjoint) = adjoint {
                    let element = ty.after(&Step::Index(Operand::UNIT));
                    let popped = self.ledger.op(Op::Runtime(Helper::Pop), [Arg::Mut(adjoint)], element);
                    self.ledger.vars[popped].is_tangent = true;
                    self.active(inst, 1).into_iter().for_each(|value| self.ledger.transfer(&value, popped.into()));
                }
                if undoes {
                    self.ledger.effect(Op::Pop, [Arg::Mut(place)]);
                }
            }
            (Op::Pop, adjoint) => self.pop(inst, place, adjoint, undoes),
            (_, adjoint) => {
                if adjoint.is_some() {
                    let of_adjoint =
                        |arg: &Arg| arg.place().map_or(arg.clone(), |place| Arg::Mut(self.ledger.place(place)));
                    let args: Vec<_> = inst.args.iter().map(of_adjoint).collect();
                    self.ledger.effect(inst.op.clone(), args);
                }
                self.unswap(inst);
            }
        }
    }

    fn unswap(&mut self, inst: &Inst) {
        let undone: Vec<_> = inst.written().filter(|place| self.memory.must_undo(place.root, inst.position)).collect();
        if inst.written().all(|place| self.memory.can_reread(place.root, inst.position)) && !undone.is_empty() {
            // Swapping back needs both sides as the swap left them.
            self.ledger.code.push(inst.clone().into());
        } else {
            undone.into_iter().for_each(|place| self.restore(place.clone()));
        }
    }

    fn is_first_assignment(&self, place: &Place) -> bool {
        matches!(self.ledger.vars[place.root].role, Role::Join)
    }

    fn assignment(&mut self, inst: &Inst, place: &Place, adjoint: Place) {
        let (ty, value) = (self.ledger.vars.place_ty(&adjoint), self.active(inst, 1));
        match (&inst.op, value) {
            (Op::Update(Prim::Max | Prim::Min), Some(value)) => {
                let args = [Arg::Mut(adjoint), inst.args[1].clone(), self.extrema[&place.root].into()];
                let claimed = self.ledger.op(Op::Runtime(Helper::Claim), args, ty);
                self.ledger.give(&value, Operand::from(claimed).into());
            }
            (Op::Update(prim), Some(value)) => {
                let ty = self.ledger.vars.arg_ty(&inst.args[1]);
                let term = Operand::from(self.ledger.op(Op::Use, [Arg::Read(adjoint)], ty));
                self.ledger.give(&value, Term { is_negated: *prim == Prim::Sub, ..term.into() });
            }
            (Op::Update(_), None) => {}
            (_, value) => {
                value.into_iter().for_each(|value| self.ledger.transfer(&value, adjoint.clone()));
                if self.is_first_assignment(place) {
                    return;
                }
                if ty.is_float() {
                    let zero = self.ledger.zero(&ty);
                    self.ledger.effect(Op::Store, [Arg::Mut(adjoint), zero.into()]);
                } else {
                    let helper = if place.passes_field() { Helper::FieldShape } else { Helper::Shape };
                    let old = self.save("old_shape_", Op::Runtime(helper), Arg::Ref(place.clone()), Ty::Record);
                    self.ledger.effect(Op::Runtime(Helper::Reset), [Arg::Mut(adjoint), Arg::Ref(old.into())]);
                }
            }
        }
    }

    /// Has the reverse sweep put back what the current instruction overwrites.
    fn restore(&mut self, place: Place) {
        let ty = self.ledger.vars.place_ty(&place);
        let (read, ty) =
            if ty.is_copy() { (Arg::Read(place.clone()), ty) } else { (Arg::Duplicate(place.clone()), Ty::Record) };
        let old = self.save("old_", Op::Use, read, ty);
        self.ledger.effect(Op::Store, [Arg::Mut(place), old.into()]);
    }

    fn pop(&mut self, inst: &Inst, place: Place, adjoint: Option<Place>, undoes: bool) {
        let (result, span) = (inst.results[0], inst.span);
        let after = |this: &mut Self, op, arg| {
            let saved = this.ledger.vars.add(Name::Given("popped".to_owned()), Ty::Record, Role::Value, span);
            this.after.push(Inst::new([saved], op, [arg], span));
            saved
        };
        if let Some(adjoint) = adjoint {
            let element = if self.ledger.has_adjoint(result) {
                self.ledger.finished(result)
            } else {
                let shape = after(self, Op::Runtime(Helper::Shape), Arg::Ref(result.into()));
                self.ledger.op(Op::Runtime(Helper::Zero), [Arg::Ref(shape.into())], Ty::Unknown)
            };
            self.ledger.effect(Op::Runtime(Helper::Push), [Arg::Mut(adjoint), element.into()]);
        }
        if undoes {
            let old = after(self, Op::Use, Arg::Duplicate(result.into()));
            self.ledger.effect(Op::Push, [Arg::Mut(place), old.into()]);
        }
    }

    /// Plain code writes part of an active variable. That is right only for a part with no derivative.
    fn constant_write(&mut self, inst: &Inst) {
        for place in inst.written().filter(|place| self.activity.is_active_at(place.root, inst.position)) {
            if self.ledger.vars.place_ty(place).may_have_derivative() {
                let adjoint = self.ledger.place(place);
                self.ledger.effect(Op::Runtime(Helper::ConstantPart), [Arg::Mut(adjoint)]);
            }
            if self.memory.must_undo(place.root, inst.position) {
                self.restore(place.clone());
            }
        }
    }

    fn call(&mut self, inst: &Inst, callee: &Callee) -> Inst {
        let pullback = self.ledger.vars.add(Name::Given("pullback".to_owned()), Ty::Record, Role::Value, inst.span);
        self.ledger.vars[pullback].exactness = exactness::of_outputs(inst, &self.ledger.vars);
        // A closure parameter is run again by its adjoint, which takes the place of a pullback.
        let closure = inst.args.first().and_then(Arg::source).filter(|_| matches!(callee, Callee::Closure));
        let called = closure.as_ref().map_or(pullback.into(), |closure| Arg::Mut(self.ledger.place(closure)));
        let mut args = vec![called, self.ledger.finished(inst.results[0]).into()];
        let (mut modes, mut slots, mut loans) = (Vec::new(), Vec::new(), Loans::default());
        for (index, arg) in inst.args.iter().enumerate().skip(usize::from(closure.is_some())) {
            if let Some(made @ Inst { op: Op::Lambda(lambda), .. }) = arg
                .root()
                .filter(|var| !self.ledger.vars[*var].is_plain)
                .and_then(|var| self.lambdas.get(&var))
                .cloned()
                .as_ref()
            {
                args.push(Arg::Mut(self.lambda_pullback(made, lambda, inst, &mut loans).into()));
                modes.push(Mode::Once);
                slots.push(Slot { has_value: false, has_adjoint: true });
                continue;
            }
            let has_value = arg.place().is_some_and(|place| self.memory.can_reread(place.root, inst.position));
            modes.push(if has_value { Mode::Again } else { Mode::Once });
            let value = if closure.is_some() && !has_value {
                Some(self.kept_argument(arg))
            } else {
                has_value.then(|| arg.clone())
            };
            let has_value = value.is_some();
            args.extend(value);

            let source = self.active(inst, index);
            slots.push(Slot { has_value, has_adjoint: source.is_some() });
            args.extend(source.map(|source| Arg::Mut(self.lend(source, inst, &mut loans))));
        }
        self.ledger
            .code
            .push(Inst { position: inst.position, ..Inst::new([], Op::Pullback(slots), args, inst.span) }.into());
        self.ledger.effect(Op::Runtime(Helper::StopIfFull), [self.watch.into()]);
        loans.apart.into_iter().for_each(|(source, apart)| self.ledger.transfer(&source, apart.into()));
        if closure.is_some() {
            return inst.clone();
        }
        Inst {
            results: vec![inst.results[0], pullback],
            op: Op::Forward(callee.clone(), Handover { memory: self.storage, modes }),
            ..inst.clone()
        }
    }

    /// The adjoint of `source`, to lend to the pullback of `call` beside those in `loans`.
    pub(super) fn lend(&mut self, source: Place, call: &Inst, loans: &mut Loans) -> Place {
        let is_exclusive = call.written().any(|written| !written.is_visibly_disjoint(&source));
        if is_exclusive || loans.direct.iter().all(|other| other.is_visibly_disjoint(&source)) {
            loans.direct.push(source.clone());
            return self.ledger.place(&source);
        }
        let shape = self.save("shape_", Op::Runtime(Helper::Shape), Arg::Ref(source.clone()), Ty::Record);
        let apart = self.ledger.op(Op::Runtime(Helper::Zero), [Arg::Ref(shape.into())], Ty::Unknown);
        self.ledger.vars[apart].role = Role::Mutable;
        loans.apart.push((source, apart));
        apart.into()
    }

    /// A closure's argument as it was, where memory will not have it.
    fn kept_argument(&mut self, arg: &Arg) -> Arg {
        let Some(place) = arg.source() else { return arg.clone() };
        let (op, source) = match self.ledger.vars.place_ty(&place) {
            Ty::Seq(SeqKind::Slice, _) => (Op::Construct(Constructor::ToVec), Arg::Ref(place)),
            _ => (Op::Use, Arg::Duplicate(place)),
        };
        let copy = self.save("kept_", op, source, Ty::Record);
        if matches!(arg, Arg::Ref(_)) { Arg::Ref(copy.into()) } else { copy.into() }
    }
}
