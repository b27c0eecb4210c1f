//! The tangents of loads, writes and constructors.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Linearizer, differential};
use crate::ad::{copy_of, opaque};
use crate::analysis::timeline::extent;
use crate::ir::*;

impl Linearizer<'_> {
    /// `result` has the value of `source`.
    pub(super) fn same(&mut self, source: &Arg, result: Var) {
        let is_float = |ty: Ty| ty.peeled().is_float();
        let term = if is_float(self.out.vars.arg_ty(source)) { self.term(source) } else { None };
        let term = term.unwrap_or_else(|| self.copy(source, Some(&result.into())));
        self.define(result, term);
    }

    pub(super) fn unwrap(&mut self, option: &Arg, result: Var) {
        let Some(option) = option.source() else { return };
        self.same(&Arg::Read(option.then(Step::Payload)), result);
    }

    pub(super) fn convert(&mut self, source: &Arg, result: Var) {
        let source = source.source().map_or(Operand::UNIT.into(), |place| self.loan(&Arg::Ref(place)));
        let (args, ty) = ([source, self.shape(&result.into(), false)], self.out.vars[result].ty.clone());
        let tangent = self.tangent_op(Op::Convert(Code(quote!(__rt::converted(__arg0, __arg1)))), args, &ty);
        self.define(result, tangent.into());
    }

    pub(super) fn construct(&mut self, inst: &Inst, constructor: &Constructor, result: Var) {
        let (whole, ty) = (Place::from(result), self.out.vars[result].ty.clone());
        let is_repeated = matches!(constructor, Constructor::RepeatArray(_) | Constructor::RepeatVec);
        let repeated = is_repeated.then(|| self.copy(&inst.args[0], None));
        self.out.keep(inst);
        let homes = (0..inst.args.len()).map_while(|index| Some(whole.then(constructor.part(index)?)));
        let tangent = match (constructor, repeated) {
            (Constructor::RepeatArray(_), Some(element)) if !self.out.vars.operand_ty(&element).is_copy() => {
                let element = Place::from(self.variable(element, &Ty::Unknown));
                return self.map_elements(result, |_| element);
            }
            (_, Some(element)) => {
                let args = [element.into()].into_iter().chain(inst.args[1..].iter().cloned());
                self.tangent_op(inst.op.clone(), args, &ty)
            }
            (Constructor::Binding, _) => self.fitted(&inst.args[1], &whole),
            (Constructor::ToVec, _) => self.fitted(&inst.args[0], &whole),
            (Constructor::Tuple | Constructor::Array | Constructor::Vec | Constructor::Boxed, _) => {
                let parts = inst.args.iter().zip(homes).map(|(arg, home)| self.copy(arg, Some(&home)).into());
                let parts: Vec<Arg> = parts.collect();
                self.tangent_op(inst.op.clone(), parts, &ty)
            }
            // The tangent's type has no name here, so it starts as zero and is filled in.
            _ => {
                let has_rest = matches!(constructor, Constructor::Struct { has_rest: true, .. });
                let base = inst.args.last().filter(|_| has_rest).cloned().unwrap_or(Operand::UNIT.into());
                let (start, tangent) = (self.fitted(&base, &whole), self.tangent_var(result, Role::Mutable));
                self.out.define(tangent, Op::Use, [start.into()]);
                for (arg, home) in inst.args.iter().zip(homes) {
                    if has_rest || self.active(arg).is_some() {
                        self.assign(&home, arg);
                    }
                }
                return;
            }
        };
        self.define(result, tangent.into());
    }

    /// Builds pairs of elements and their tangents, and then takes them apart.
    pub(super) fn build(&mut self, repeat: &Loop) {
        let LoopKind::Build { index, result, element, like } = repeat.kind.clone() else { return };
        let (body, pair) = self.nested(|this| {
            this.block(&repeat.body);
            this.position = extent(&repeat.body).map_or(Position(u32::MAX), |(_, last)| last);
            this.paired(&element)
        });
        self.out.span = repeat.span;
        let (ty, pair_ty) = (self.out.vars[result].ty.clone(), self.out.vars.operand_ty(&pair).into());
        let pairs_ty = if let Ty::Seq(..) = ty { Ty::Seq(SeqKind::Array, pair_ty) } else { Ty::Maybe(pair_ty) };
        let pairs = self.out.vars.add(Name::Prefixed("paired_", result), pairs_ty, Role::Value, repeat.span);
        let kind = LoopKind::Build { index, result: pairs, element: pair, like };
        self.out.code.push(Stmt::Loop(Loop { kind, ..repeat.around(body) }));

        let half = |side: usize| move |index: Var| Place::from(pairs).then(Step::Element(index.into())).field(side);
        self.fill(result, Helper::Outline, pairs, half(0));
        self.map_elements(result, half(1));
    }

    /// Makes the tangent of `primal`, an array or an `Option`, from copies of the places that `source` gives.
    fn map_elements(&mut self, primal: Var, source: impl FnOnce(Var) -> Place) {
        let role = if self.out.vars[primal].role.is_writable() { Role::Mutable } else { Role::Value };
        let tangent = self.tangent_var(primal, role);
        self.fill(tangent, Helper::TangentOutline, primal, source);
    }

    /// Defines `result` with an element for each one of `like`.
    fn fill(&mut self, result: Var, outline: Helper, like: Var, source: impl FnOnce(Var) -> Place) {
        let like = Some(self.out.op(Op::Runtime(outline), [Arg::Ref(like.into())], Ty::Record).into());
        let index = self.out.vars.temporary(Ty::Int, self.out.span);
        let place = source(index);
        let ty = self.out.vars.place_ty(&place);
        let read = copy_of(place, &ty);
        let (body, element) = self.nested(|this| this.out.op(Op::Use, [read], ty).into());
        let kind = LoopKind::Build { index, result, element, like };
        self.out.code.push(Stmt::Loop(Loop::new(kind, body, self.out.span)));
    }

    pub(super) fn write(&mut self, inst: &Inst) {
        let place = inst.args[0].place().expect("the target comes first").clone();
        let ty = self.out.vars.place_ty(&place);
        let targets: Option<Vec<_>> = inst.written().map(|place| self.mirror(place)).collect();
        // An integer has no tangent to write, but a `Vec` of them has one to keep as long as itself.
        let Some(targets) = targets.filter(|_| !matches!(ty.peeled(), Ty::Int | Ty::Bool)) else {
            return self.plain_write(inst);
        };
        let target = Arg::Mut(targets[0].clone());
        let element = match inst.op {
            Op::Update(prim @ (Prim::Max | Prim::Min)) => return self.running_extremum(prim, place, &inst.args[1]),
            // The push may move the element.
            Op::Push | Op::Insert => {
                let element = self.copy(&inst.args[1], None);
                let is_coerced = inst.args[1].root().is_some_and(|var| self.out.vars[var].is_coercible);
                let may_differ = is_coerced || self.may_be_skipped(&place);
                let at = inst.args.get(2);
                let function = if at.is_some() { quote!(conform_entry) } else { quote!(conform_item) };
                Some(if may_differ { self.conformed(element, &place, function, at) } else { element }.into())
            }
            _ => None,
        };
        self.out.keep(inst);
        match inst.op {
            Op::Store => self.assign(&place, &inst.args[1]),
            Op::Update(_) if self.active(&inst.args[1]).is_none() => {}
            Op::Update(_) => {
                let value = self.copy(&inst.args[1], None);
                self.out.effect(inst.op.clone(), [target, value.into()]);
            }
            Op::Push | Op::Insert => {
                self.out.effect(inst.op.clone(), [target].into_iter().chain(element).chain(inst.args.get(2).cloned()));
            }
            Op::Pop | Op::Remove => {
                let result = inst.results[0];
                let (popped, ty) = (
                    self.tangent_op(
                        inst.op.clone(),
                        [target].into_iter().chain(inst.args.get(1).cloned()),
                        &Ty::Unknown,
                    ),
                    self.out.vars[result].ty.clone(),
                );
                let tangent = if self.may_be_skipped(&place) {
                    let args = [Arg::Ref(popped.into()), self.shape(&result.into(), true)];
                    self.tangent_op(Op::Same(Code(quote!(__rt::fitted(__arg0, __arg1)))), args, &ty)
                } else {
                    self.tangent_op(Op::Use, [popped.into()], &ty)
                };
                self.define(result, tangent.into());
            }
            _ => {
                let indices = inst.args[targets.len()..].iter().cloned();
                self.out.effect(inst.op.clone(), targets.into_iter().map(Arg::Mut).chain(indices));
            }
        }
    }

    /// Spells `place = prim(place, value)` out again, since its tangent depends on which of the two wins.
    fn running_extremum(&mut self, prim: Prim, place: Place, value: &Arg) {
        let (ty, current) = (self.out.vars.place_ty(&place), Arg::Read(place.clone()));
        let old = self.out.op(Op::Use, [current.clone()], ty.clone());
        let candidate = self.out.op(Op::Use, [value.clone()], ty.clone());
        let new = self.out.vars.temporary(ty.clone(), self.out.span);
        let choice = Inst::new([new], Op::Math(prim), [old.into(), candidate.into()], self.out.span);
        self.out.keep(&choice);
        let tangents = vec![self.term(&current), self.term(value)];
        let tangent = differential(&mut self.out, &choice, tangents).unwrap_or_else(|| self.out.zero(&ty));
        self.out.store(place.clone(), new.into());
        self.store(&place, tangent);
    }

    /// Mirrors the store of `value` in `place`, which has been made.
    fn assign(&mut self, place: &Place, value: &Arg) {
        let tangent = self.copy(value, Some(place));
        self.store(place, tangent);
    }

    fn store(&mut self, place: &Place, tangent: Operand) {
        let tangent =
            if self.may_be_skipped(place) { self.conformed(tangent, place, quote!(conform), None) } else { tangent };
        let target = self.mirror(place).expect("only a variable with a tangent is mirrored");
        self.out.store(target, tangent);
    }

    /// What the runtime's `function` leaves of a tangent that is written to the tangent of `target`.
    fn conformed(&mut self, tangent: Operand, target: &Place, function: TokenStream, at: Option<&Arg>) -> Operand {
        let Some(field) = self.mirror(target) else { return tangent };
        let field = self.out.op(Op::Runtime(Helper::TypeOf), [Arg::Ref(field)], Ty::Record);
        // Reverse mode takes `Same` to leave its argument where it is.
        let is_kept = |var: &Var| self.settings.is_second_order && !self.out.vars[*var].ty.is_copy();
        let tangent = tangent.var().filter(is_kept).map_or(tangent.into(), |var| Arg::Duplicate(var.into()));
        let third = at.map(|_| quote!(__arg2));
        let conform = Op::Same(Code(quote!(__rt::#function(__arg0, __arg1, #third))));
        self.tangent_op(conform, [tangent, Arg::Ref(field.into())].into_iter().chain(at.cloned()), &Ty::Unknown).into()
    }

    /// Whether the place's tangent may be `NoTangent` whatever the place holds.
    fn may_be_skipped(&self, place: &Place) -> bool {
        let mut ty = self.out.vars[place.root].ty.clone();
        place.path.iter().any(|step| {
            let is_users = matches!(step, Step::Field(_) | Step::Variant(..)) && !matches!(ty.peeled(), Ty::Tuple(_));
            ty = ty.after(step);
            is_users
        })
    }

    /// Plain code writes a variable that has a tangent. Once a derivative has reached the variable, that is right only
    /// for a part with none. Before then the tangent is zero, and has only to keep the variable's shape.
    pub(super) fn plain_write(&mut self, inst: &Inst) {
        self.out.keep(inst);
        for place in inst.written() {
            let Some(mirrored) = self.mirror(place) else { continue };
            if !self.activity.is_active_at(place.root, inst.position) {
                let (whole, ty) = (Place::from(place.root), self.out.vars.place_ty(place));
                if !matches!(ty.peeled(), Ty::Int | Ty::Bool) {
                    let zero = self.zero_like(&whole);
                    self.store(&whole, zero);
                }
            } else if self.out.vars.place_ty(place).may_have_derivative() {
                self.out.effect(opaque(quote!(__rt::constant_tangent(__arg0)), Form::Expression), [Arg::Ref(mirrored)]);
            }
        }
    }
}
