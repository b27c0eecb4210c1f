//! Turns the scalar body's values into vectors, and its branches into masks.

use std::collections::HashSet;

use quote::quote;

use super::{Part, Vectorizer};
use crate::ir::*;
use crate::passes::dead_code::cannot_panic;

/// How a value changes from one iteration to the next. A value with no class does not.
#[derive(Clone)]
pub enum Class {
    /// An integer that goes up by one.
    Counting(Counting),
    /// Computed lane by lane, from the loop's index, wherever it is needed.
    Lanewise(Inst),
    Vector(Var),
    /// A variable of the body's that has not been assigned yet.
    Unassigned,
}

#[derive(Clone)]
pub struct Counting {
    /// Its value in the first iteration.
    pub first: Operand,
    /// What is added to the loop's index: variables with their signs, and a constant.
    pub terms: Vec<(Var, bool)>,
    pub offset: isize,
    definition: Option<Inst>,
}

impl Class {
    pub fn counting_from(first: Operand) -> Self {
        Self::Counting(Counting { first, terms: Vec::new(), offset: 0, definition: None })
    }
}

impl Vectorizer<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Option<()> {
        block.iter().try_for_each(|stmt| match stmt {
            Stmt::Inst(inst) => self.inst(inst),
            Stmt::Declare(var) => {
                drop(self.classes.insert(*var, Class::Unassigned));
                Some(())
            }
            Stmt::If(branch) => self.branch(branch),
            _ => None,
        })
    }

    fn branch(&mut self, branch: &If) -> Option<()> {
        let (outer, holds) = (self.mask, self.vector(&branch.condition)?);
        for (side, is_then) in
            [(&branch.then, true), (&branch.otherwise, false)].into_iter().filter(|(side, _)| !side.is_empty())
        {
            let taken = if is_then { holds } else { self.mask_op(Op::Not, &[holds]) };
            self.mask = Some(outer.map_or(taken, |outer| self.mask_op(Op::Binary(Binary::And), &[outer, taken])));
            self.block(side)?;
        }
        self.mask = outer;
        Some(())
    }

    fn mask_op(&mut self, op: Op, masks: &[Var]) -> Var {
        self.op(Part::Body, op, masks.iter().map(|mask| Arg::from(*mask)), Ty::Mask(self.kind.clone()))
    }

    pub(super) fn is_invariant(&self, var: Var) -> bool {
        !self.classes.contains_key(&var) && !self.written.contains(&var)
    }

    fn inst(&mut self, inst: &Inst) -> Option<()> {
        let local =
            inst.args.first().and_then(Arg::place).and_then(Place::as_var).filter(|var| self.classes.contains_key(var));
        match (&inst.op, inst.result()) {
            (Op::Store | Op::Update(_), None) if local.is_some() => self.assign_local(local?, inst),
            (Op::CheckIndex, _) => self.check_index(inst),
            (_, None) => self.write(inst),
            (Op::Runtime(Helper::Claim), Some(result)) if self.mask.is_none() => {
                let args = [self.vector(inst.args[1].operand()?)?.into(), inst.args[0].clone(), inst.args[2].clone()];
                let claimed = self.op(Part::Body, Op::Method("claim"), args, self.vector_ty());
                self.define(result, claimed)
            }
            (_, Some(result)) if inst.is_pure() && inst.results.len() == 1 => self.value(result, inst, local),
            _ => None,
        }
    }

    fn define(&mut self, scalar: Var, vector: Var) -> Option<()> {
        if matches!(self.vars[vector].name, Name::Temporary) && !matches!(self.vars[scalar].name, Name::Temporary) {
            self.vars[vector].name = Name::Prefixed("lanes_", scalar);
        }
        self.classes.insert(scalar, Class::Vector(vector));
        Some(())
    }

    fn value(&mut self, result: Var, inst: &Inst, local: Option<Var>) -> Option<()> {
        let inputs: Vec<_> = inst.args.iter().flat_map(Arg::vars).collect();
        // A lane that is masked off may hold anything, so nothing there may panic.
        let is_safe = self.mask.is_none()
            || cannot_panic(self.vars, inst)
            || matches!(&inst.op, Op::Pure(code) if code.0.to_string().starts_with("__arg0 as"));
        if matches!(self.vars[result].role, Role::Mutable) {
            let initial = match &inst.op {
                Op::Use => self.vector(inst.args[0].operand()?)?,
                Op::Pure(_) | Op::Runtime(Helper::Real) if inputs.is_empty() && self.vars[result].ty.is_float() => {
                    let scalar = self.op(Part::Hoisted, inst.op.clone(), inst.args.clone(), self.scalar_ty());
                    self.vector(&scalar.into())?
                }
                _ => return None,
            };
            return {
                drop(self.classes.insert(result, Class::Vector(initial)));
                Some(())
            };
        }
        if inputs.iter().all(|var| self.is_invariant(*var)) {
            return is_safe.then(|| self.hoisted.push(inst.clone().into()));
        }
        if let Some(counting) = self.counting(inst) {
            return {
                drop(self.classes.insert(result, Class::Counting(counting)));
                Some(())
            };
        }
        let has_vector = inputs.iter().any(|var| matches!(self.classes.get(var), Some(Class::Vector(_))));
        let vector = match (&inst.op, &inst.args[..]) {
            (Op::Use, _) if local.is_some() => self.vector(&local?.into())?,
            (Op::Use, [Arg::Read(place)]) if self.is_stream(place) => self.load(place)?,
            (Op::Math(prim), _) => self.math(*prim, inst)?,
            (Op::Use, [Arg::Value(operand)]) if has_vector => self.vector(operand)?,
            (Op::Binary(_) | Op::Not, args) if has_vector => {
                let vectors = args.iter().map(|arg| self.vector(arg.operand()?)).collect::<Option<Vec<_>>>()?;
                let is_supported = !matches!(inst.op, Op::Binary(binary) if binary.comparison().is_some() != matches!(self.vars[vectors[0]].ty, Ty::Lanes(_)) || binary == Binary::Xor);
                is_supported.then(|| self.mask_op(inst.op.clone(), &vectors))?
            }
            _ if is_safe
                && !has_vector
                && inputs.iter().all(|var| !self.written.contains(var))
                && self.vars[result].ty.is_scalar() =>
            {
                self.gathers |= inst.args.iter().any(|arg| arg.place().is_some());
                return {
                    drop(self.classes.insert(result, Class::Lanewise(inst.clone())));
                    Some(())
                };
            }
            _ => return None,
        };
        self.define(result, vector)
    }

    fn counting(&mut self, inst: &Inst) -> Option<Counting> {
        let class = |arg: &Arg| match self.classes.get(&arg.operand()?.var()?)? {
            Class::Counting(counting) => Some(counting.clone()),
            _ => None,
        };
        let (position, other, is_added) = match (&inst.op, &inst.args[..]) {
            (Op::Use, [_]) => return Some(Counting { definition: Some(inst.clone()), ..class(&inst.args[0])? }),
            (Op::Binary(Binary::Add), [a, b]) => {
                if class(a).is_some() {
                    (0, b, true)
                } else {
                    (1, a, true)
                }
            }
            (Op::Binary(Binary::Sub), [_, b]) => (0, b, false),
            (Op::Runtime(Helper::RangeAt), [start, ..]) => (2, start, true),
            _ => return None,
        };
        let (mut counting, other) = (class(&inst.args[position])?, other.operand()?);
        match (other.var(), other.as_int().and_then(|constant| isize::try_from(constant).ok())) {
            (Some(var), _) if self.is_invariant(var) => counting.terms.push((var, is_added)),
            (_, Some(constant)) => {
                counting.offset = counting.offset.checked_add(if is_added { constant } else { -constant })?
            }
            _ => return None,
        }
        let mut args = inst.args.clone();
        args[position] = counting.first.into();
        // Below zero it wraps to an index so large that the vector loop covers nothing.
        let op = if is_added { inst.op.clone() } else { Op::Pure(Code(quote!(__rt::wrapping_sub(__arg0, __arg1)))) };
        Some(Counting {
            first: self.op(Part::Hoisted, op, args, Ty::Int).into(),
            definition: Some(inst.clone()),
            ..counting
        })
    }

    fn math(&mut self, prim: Prim, inst: &Inst) -> Option<Var> {
        use Prim::*;
        if !prim.is_in_float_trait() || prim == AbsSub || (prim == Clamp && self.mask.is_some()) {
            return None;
        }
        self.is_heavy |= matches!(prim, Div | Sqrt | Exp | ExpM1 | Ln | Ln1p | Sin | Cos | Tanh | Atan);
        let vector_operands = if matches!(prim, Powi | PowiSlope | Clamp) { 1 } else { inst.args.len() };
        let widen = |(index, arg): (usize, &Arg)| match index < vector_operands {
            true => self.vector(arg.operand()?).map(Arg::from),
            false => arg.vars().all(|var| self.is_invariant(var)).then(|| arg.clone()),
        };
        let args = inst.args.iter().enumerate().map(widen).collect::<Option<Vec<_>>>()?;
        Some(self.op(Part::Body, inst.op.clone(), args, self.vector_ty()))
    }

    fn assign_local(&mut self, local: Var, inst: &Inst) -> Option<()> {
        let old = if let Class::Vector(old) = self.classes[&local] { Some(old) } else { None };
        let mut new = self.vector(inst.args[1].operand()?)?;
        if let Op::Update(prim) = inst.op {
            new = self.op(Part::Body, Op::Math(prim), [old?.into(), new.into()], self.vector_ty());
        }
        let merged = match old {
            Some(old) => self.where_unmasked(new, old),
            None => new,
        };
        drop(self.classes.insert(local, Class::Vector(merged)));
        Some(())
    }

    /// `new` in the lanes that are running, and `old` in the others.
    pub(super) fn where_unmasked(&mut self, new: Var, old: Var) -> Var {
        let Some(mask) = self.mask else { return new };
        if matches!(self.vars[new].ty, Ty::Lanes(_)) {
            return self.op(Part::Body, Op::Math(Prim::Select), [mask, new, old].map(Arg::from), self.vector_ty());
        }
        let idle = self.mask_op(Op::Not, &[mask]);
        let sides = [[mask, new], [idle, old]].map(|side| self.mask_op(Op::Binary(Binary::And), &side));
        self.mask_op(Op::Binary(Binary::Or), &sides)
    }

    /// A float as lanes, or a `bool` as a mask.
    pub(super) fn vector(&mut self, operand: &Operand) -> Option<Var> {
        let ty = match self.vars.operand_ty(operand) {
            Ty::Float(_) => self.vector_ty(),
            Ty::Bool => Ty::Mask(self.kind.clone()),
            _ => return None,
        };
        match operand.var().and_then(|var| self.classes.get(&var)) {
            Some(Class::Vector(vector)) => Some(*vector),
            Some(Class::Lanewise(_)) => {
                let (lane, code) = self.for_one_lane(operand.var())?;
                let inputs = captured(&code, lane);
                Some(self.op(Part::Body, Op::Gather(lane, code, operand.clone()), inputs, ty))
            }
            Some(_) => None,
            None if operand.var().is_some_and(|var| self.written.contains(&var)) => None,
            None => Some(self.splat(operand, ty)),
        }
    }

    fn splat(&mut self, operand: &Operand, ty: Ty) -> Var {
        if let Some(known) = self.splats.get(operand) {
            return *known;
        }
        let value = match (operand, &self.kind) {
            (Operand::Lit(Lit::Float(..)), FloatKind::Generic(_)) => {
                self.op(Part::Hoisted, Op::Runtime(Helper::Real), [operand.clone().into()], self.scalar_ty()).into()
            }
            _ => operand.clone(),
        };
        let function = if matches!(ty, Ty::Mask(_)) { "splat_mask" } else { "splat" };
        let splat = self.lanes(Part::Hoisted, function, [value.into()], ty);
        self.splats.insert(operand.clone(), splat);
        splat
    }

    /// A lane's number, and the scalar code that computes `wanted` for that lane.
    pub(super) fn for_one_lane(&mut self, wanted: impl IntoIterator<Item = Var>) -> Option<(Var, Block)> {
        let lane = self.vars.add(Name::Given("lane".to_owned()), Ty::Int, Role::Value, self.span);
        let outer = std::mem::take(&mut self.body);
        let start = self.lanes(Part::Body, "start_of", [self.chunk.into()], Ty::Int);
        let steps = self.op(Part::Body, Op::Binary(Binary::Add), [start.into(), lane.into()], Ty::Int);
        let mut code = std::mem::replace(&mut self.body, outer);
        let args = self.bounds.clone().map(Arg::from).into_iter().chain([steps.into()]);
        code.push(Inst::new([self.index], Op::Runtime(Helper::RangeAt), args, self.span).into());
        let mut defined = HashSet::new();
        wanted.into_iter().try_for_each(|var| self.replay(var, &mut defined, &mut code))?;
        Some((lane, code))
    }

    fn replay(&self, var: Var, defined: &mut HashSet<Var>, code: &mut Block) -> Option<()> {
        let definition = match self.classes.get(&var) {
            None => return Some(()),
            Some(Class::Lanewise(inst)) => Some(inst),
            Some(Class::Counting(counting)) => counting.definition.as_ref(),
            Some(Class::Vector(_) | Class::Unassigned) => return None,
        };
        if let Some(inst) = definition.filter(|_| defined.insert(var)) {
            inst.args.iter().flat_map(Arg::vars).try_for_each(|input| self.replay(input, defined, code))?;
            code.push(inst.clone().into());
        }
        Some(())
    }
}

/// The variables that `code` takes from outside it.
fn captured(code: &[Stmt], lane: Var) -> Vec<Arg> {
    let defined: HashSet<_> = code.iter().flat_map(Stmt::defined).copied().chain([lane]).collect();
    code.iter().flat_map(Stmt::own_uses).filter(|var| !defined.contains(var)).map(|var| Arg::Ref(var.into())).collect()
}
