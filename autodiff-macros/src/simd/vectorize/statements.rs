//! Turns branches into masks, keeps inner loops as loops, and follows the body's own variables.

use super::builder::{Class, Part, Vectorizer};
use super::*;
use crate::lean::Each;

impl Vectorizer<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Widened<()> {
        block.iter().try_for_each(|stmt| match stmt {
            Stmt::Inst(inst) => self.inst(inst),
            Stmt::Declare(var) => {
                self.classes.insert(*var, Class::Unassigned);
                Ok(())
            }
            Stmt::If(branch) if branch.is_scope() => self.block(&branch.then),
            Stmt::If(branch) => self.branch(branch),
            Stmt::Loop(repeat) => self.inner_loop(repeat),
            Stmt::Labelled(..) | Stmt::Break(_) | Stmt::Hole(_) => unreachable!("jumps and holes are gone"),
        })
    }

    fn branch(&mut self, branch: &If) -> Widened<()> {
        let (outer, holds) = (self.mask, self.vector(&branch.condition)?);
        for (side, is_then) in [(&branch.then, true), (&branch.otherwise, false)] {
            if !side.is_empty() {
                let taken = if is_then { holds } else { self.logic(Op::Not, &[holds]) };
                self.mask = Some(outer.map_or(taken, |outer| self.logic(Op::Binary(Binary::And), &[outer, taken])));
                self.block(side)?;
            }
        }
        self.mask = outer;
        Ok(())
    }

    fn inner_loop(&mut self, repeat: &Loop) -> Widened<()> {
        let LoopKind::Range { index, start, end, .. } = &repeat.kind else { return Err(UNEVEN) };
        let is_even = [start, end].into_iter().filter_map(Operand::var).all(|var| self.is_uniform(var));
        if !is_even || self.mask.is_some() || !repeat.exits.is_empty() {
            return Err(UNEVEN);
        }
        for var in written_in(&repeat.body).iter() {
            match self.classes.get(&var) {
                Some(Class::Vector(vector)) => {
                    let carried = self.op(Part::Body, Op::Use, [(*vector).into()], self.vars[*vector].ty.clone());
                    let carried = self.mutable(carried, "lanes_", var);
                    self.classes.insert(var, Class::Carried(carried));
                }
                Some(Class::Unassigned) => return Err(UNEVEN),
                _ => {}
            }
        }
        let outer = (self.classes.clone(), self.computed.clone());
        self.classes.insert(*index, Class::Uniform);
        self.depth += 1;
        let (body, outcome) = self.nested(|this| this.block(&repeat.body));
        self.depth -= 1;
        (self.classes, self.computed) = outer;
        self.push(Part::Body, Stmt::Loop(Loop::new(repeat.kind.clone(), body, repeat.span)));
        outcome
    }

    fn inst(&mut self, inst: &Inst) -> Widened<()> {
        let target = inst.written().next();
        match (&inst.op, target, &inst.results[..]) {
            (Op::Store | Op::Update(_), Some(place), _) if !self.is_invariant(place.root) => {
                self.assign_local(place.as_var().ok_or(NOT_NUMBERS)?, inst)
            }
            (Op::Store, Some(place), _) => self.store(place, inst),
            (Op::Update(prim @ (Prim::Add | Prim::Sub)), Some(place), _) => self.add(*prim, place, inst),
            (Op::Update(prim), Some(place), _) => self.extremum(*prim, place, inst),
            (Op::Runtime(Helper::Claim), Some(place), [result]) => self.claim(place, *result, inst),
            (Op::Push | Op::Runtime(Helper::TapePush), Some(pile), _) => self.push_records(pile, inst),
            (Op::Pop | Op::Runtime(Helper::Pop | Helper::TapePop), Some(pile), _) => self.pop_records(pile, inst),
            (Op::CheckIndex | Op::Runtime(Helper::CheckRange), ..) => self.check(inst),
            (_, _, [result]) if inst.is_pure() && self.vars[*result].role.is_writable() => self.local(*result, inst),
            (_, _, [result]) if inst.is_pure() => self.value(*result, inst),
            (Op::Call(_) | Op::Forward(..) | Op::Pullback(_) | Op::Opaque(_), ..) => Err(CALLS),
            (Op::NewTape { .. } | Op::Runtime(_), ..) => self.storage(inst),
            _ => Err(NOT_NUMBERS),
        }
    }

    /// Starts one of the body's variables.
    fn local(&mut self, local: Var, inst: &Inst) -> Widened<()> {
        let first = self.vars.temporary(self.vars[local].ty.clone(), inst.span);
        self.vars[first].exactness = self.vars[local].exactness;
        if self.rounding.exact.contains(&local) && matches!(inst.op, Op::Math(_)) {
            return Err(MUST_REPEAT);
        }
        let initial = match (&inst.op, &inst.args[..]) {
            (Op::Use, [Arg::Value(operand)]) => operand.clone(),
            _ => self.value(first, &Inst { results: vec![first], ..inst.clone() }).map(|()| first)?.into(),
        };
        let vector = self.vector(&initial)?;
        self.classes.insert(local, Class::Vector(vector));
        Ok(())
    }

    fn assign_local(&mut self, local: Var, inst: &Inst) -> Widened<()> {
        let old = match self.classes[&local] {
            Class::Unassigned => None,
            _ => Some(self.vector(&local.into())?),
        };
        let mut new = self.assigned(inst)?;
        if let (Op::Update(prim), Some(old)) = (&inst.op, old)
            && !(*prim == Prim::Add && self.is_splat(old, -0.0))
        {
            self.work.shared += self.weighed(1);
            let fused = if self.is_exact(local) { None } else { self.with_product(*prim, old, new) };
            if fused.is_some() {
                self.round(local);
            }
            new = fused.unwrap_or_else(|| self.math(*prim, &[old, new]));
        }
        let merged = old.map_or(new, |old| self.blend(self.mask, new, old));
        if let Class::Carried(carried) = self.classes[&local] {
            self.effect(Part::Body, Op::Store, [Arg::Mut(carried.into()), merged.into()]);
        } else {
            self.classes.insert(local, Class::Vector(merged));
        }
        Ok(())
    }

    /// The vector that a write or a push takes.
    pub(super) fn assigned(&mut self, inst: &Inst) -> Widened<Var> {
        self.vector(inst.args[1].operand().ok_or(NOT_NUMBERS)?)
    }

    /// `new` in the lanes of `mask`, and `old` in the others.
    pub(super) fn blend(&mut self, mask: Option<Var>, new: Var, old: Var) -> Var {
        let Some(mask) = mask else { return new };
        if matches!(self.vars[new].ty, Ty::Lanes(_)) {
            return self.math(Prim::Select, &[mask, new, old]);
        }
        let idle = self.logic(Op::Not, &[mask]);
        let sides = [[mask, new], [idle, old]].each(|side| self.logic(Op::Binary(Binary::And), &side));
        self.logic(Op::Binary(Binary::Or), &sides)
    }
}
