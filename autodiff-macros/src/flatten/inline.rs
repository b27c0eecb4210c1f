//! Puts the code of a [leaf](Leaf) in the place of its call.

use super::expand::{Expander, copy};
use super::leaf::modes;
use super::{Leaf, annotation, is_by_value};
use crate::ir::*;
use crate::syntax::declared::{Declared, Fact};
use crate::syntax::signature::Passing;

impl Expander<'_> {
    /// Returns whether it has.
    pub fn inline(&mut self, call: &Inst) -> bool {
        let Some(callee) = self.inferred.callees.get(&call.position).cloned() else { return false };
        let result = call.results[0];
        let mut args = call.args.clone();
        let suits = self.out.vars[result].checkpoint == Checkpoint::Auto
            && self.types().of(result).scalars().is_some()
            && callee
                .params
                .iter()
                .zip(&args)
                .enumerate()
                .all(|(index, (param, arg))| self.suits(param, arg, call, index));
        let Some(leaf) =
            suits.then(|| (self.leaves)(&callee.source)).flatten().filter(|leaf| self.can_inline(leaf, &callee))
        else {
            return false;
        };
        self.declarations.note(Fact::Inlined(callee.target, leaf.fingerprint));
        (self.budget, self.has_grown) = (self.budget - leaf.size, true);
        let assigned = matches!(call.op, Op::Overloaded(Overload::Assign(_))).then(|| {
            let new = self.op(Op::Use, [args[0].clone()], &callee.params[0].1);
            (self.out.vars[new].role, args[0]) = (Role::Mutable, Arg::Mut(new.into()));
            Arg::Read(new.into())
        });
        let value = self.splice(&leaf, args);
        self.inst(Inst::new([result], Op::Use, [assigned.unwrap_or(value.into())], call.span));
        true
    }

    /// Whether the argument at `index` is just what the parameter takes, or a sequence for a slice.
    fn suits(&self, (passing, param): &(Passing, Concrete), arg: &Arg, call: &Inst, index: usize) -> bool {
        let (mut ty, is_implied) =
            (self.types().arg(arg), index == 0 && matches!(call.op, Op::Call(Callee::Method { .. })));
        let is_passed = match (passing, arg) {
            (Passing::Value, _) => is_by_value(arg) || is_implied,
            (_, Arg::Mut(place)) | (Passing::Shared, Arg::Ref(place)) => {
                self.is_in_bounds(place) || ty.scalars().is_some_and(|count| count > 0)
            }
            _ => index == 0 && matches!(call.op, Op::Overloaded(Overload::Assign(_))),
        };
        if arg.root().is_none() && ty.merge(param).is_err() {
            return false;
        }
        let is_sliced = matches!((&ty, param), (Concrete::Seq(_, own, _), Concrete::Seq(SeqKind::Slice, wanted, _)) if own == wanted);
        is_passed && param.is_settled() && (ty == *param || is_sliced)
    }

    fn can_inline(&mut self, leaf: &Leaf, callee: &Declared) -> bool {
        let params = leaf.function.params.iter().map(|param| leaf.types.of(param.var));
        leaf.size <= self.budget
            && modes(self.options).iter().zip(leaf.modes).all(|(is_needed, has)| has || !is_needed)
            && params.eq(callee.params.iter().map(|(_, ty)| ty))
            && bound_in(&leaf.function.body).iter().all(|var| self.declarations.sees(leaf.types.of(var)))
    }

    /// Returns the result. None of the leaf's tokens or spans may be kept: they are not rustc's.
    fn splice(&mut self, leaf: &Leaf, args: Vec<Arg>) -> Operand {
        let (Function { vars, params, body, result, .. }, span) = (&leaf.function, self.out.span);
        let (mut own, mut borrowed, mut code) = (VarMap::new(), VarMap::<Place>::new(), Block::new());
        for var in params.iter().map(|param| param.var).chain(bound_in(body).iter()) {
            let (ty, VarInfo { name, role, is_plain, .. }) = (leaf.types.of(var), &vars[var]);
            let new = self.inferred.types.add(self.out.vars, ty, span);
            let info = &mut self.out.vars[new];
            (info.role, info.is_plain) = (role.clone(), *is_plain);
            info.annotation = vars[var].annotation.as_ref().and_then(|_| annotation(ty));
            if let Name::Given(name) = name {
                info.name = Name::Given(name.clone());
            }
            own.insert(var, new);
        }
        for (Param { var, .. }, arg) in params.iter().zip(args) {
            let ty = leaf.types.of(*var);
            match arg {
                Arg::Ref(place) | Arg::Mut(place) if !vars.is_value(*var) => {
                    self.check_bounds(&place, ty);
                    borrowed.insert(own[var], place);
                }
                Arg::Ref(place) | Arg::Mut(place) => code.push(Stmt::op([own[var]], Op::Use, [copy(place, ty)], span)),
                value => code.push(Stmt::op([own[var]], Op::Use, [value], span)),
            }
        }
        let mut body = body.clone();
        rename(&mut body, &|var| own[&var]);
        each_inst_mut(&mut body, &mut |inst| {
            (inst.span, inst.position) = (span, Position(0));
            for place in inst.args.iter_mut().filter_map(Arg::place_mut) {
                if let Some(whole) = borrowed.get(&place.root) {
                    *place = Place { root: whole.root, path: [&whole.path[..], &place.path].concat() };
                }
            }
            match (&mut inst.op, inst.results.first().map(|result| self.inferred.types.of(*result))) {
                (Op::Pure(code) | Op::Convert(code), _) => {
                    *code = Code::written(code.means().clone(), &code.for_message())
                }
                (Op::Construct(constructor @ (Constructor::Struct { .. } | Constructor::RepeatArray(_))), Some(ty)) => {
                    respell(constructor, ty)
                }
                _ => {}
            }
        });
        self.block([code, body].concat());
        result.var().map_or(result.clone(), |result| own[&result].into())
    }

    /// Borrowing an element panics if there is none, whether or not the callee reads it.
    fn check_bounds(&mut self, place: &Place, ty: &Concrete) {
        match ty.members().into_iter().find(|(_, ty)| ty.scalars() != Some(0)) {
            _ if self.is_in_bounds(place) => {}
            Some((step, ty)) => self.check_bounds(&place.then(step), ty),
            None => drop(self.op(Op::Use, [Arg::Read(place.clone())], ty)),
        }
    }
}

/// Has it name its type or its length as the caller does.
fn respell(constructor: &mut Constructor, ty: &Concrete) {
    *constructor = match (&*constructor, ty) {
        (Constructor::Struct { members, .. }, _) => super::scalarize::struct_literal(ty, members.clone()),
        (_, Concrete::Seq(_, _, Some(len))) => {
            Constructor::RepeatArray(Code::written(Meaning::Unknown, &len.to_string()))
        }
        _ => unreachable!("a leaf's types are flat"),
    };
}
