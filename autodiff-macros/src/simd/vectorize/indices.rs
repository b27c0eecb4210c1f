//! Values that have no vector form: integers that count up along the lanes, and whatever is computed lane by lane.

use super::builder::{Class, Part, Vectorizer};
use super::*;
use crate::lean::sorted_by;

/// An integer that goes up by one from each iteration to the next.
#[derive(Clone)]
pub struct Counting {
    /// Its value in the lowest iteration.
    pub first: Operand,
    /// What is added to the loop's index: variables with their signs, and a constant.
    pub terms: Vec<(Var, bool)>,
    pub offset: isize,
    /// How to compute it for one lane.
    definition: Inst,
}

impl Counting {
    /// How far `other` is ahead, if that is a constant.
    pub fn distance_to(&self, other: &Self) -> Option<isize> {
        other.offset.checked_sub(self.offset).filter(|_| self.terms == other.terms)
    }
}

impl Vectorizer<'_> {
    pub(super) fn count_through(&mut self, index: Var, [start, end]: &[Operand; 2]) {
        let args = [start.clone().into(), end.clone().into(), self.of_lane("position", self.chunk, Ty::Int).into()];
        let definition = Inst::new([index], Op::Runtime(Helper::RangeAt), args, self.span);
        let counting = Counting { first: start.clone(), terms: Vec::new(), offset: 0, definition };
        self.classes.insert(index, Class::Counting(counting));
    }

    /// The lanewise value that a method of `whole` gives for each lane.
    pub(super) fn of_lane(&mut self, method: &'static str, whole: Var, ty: Ty) -> Var {
        let scalar = self.vars.temporary(ty, self.span);
        let definition = Inst::new([scalar], Op::Method(method), [whole.into(), self.lane.into()], self.span);
        self.classes.insert(scalar, Class::Lanewise(definition));
        scalar
    }

    fn as_counting(&self, arg: &Arg) -> Option<&Counting> {
        match self.classes.get(&arg.operand()?.var()?)? {
            Class::Counting(counting) => Some(counting),
            _ => None,
        }
    }

    pub(super) fn counting(&mut self, inst: &Inst) -> Option<Counting> {
        let nothing = Arg::from(Operand::int(0));
        let (position, other, is_added) = match (&inst.op, &inst.args[..]) {
            (op, [_]) if matches!(op, Op::Use) || op.is_index_cast() => (0, &nothing, true),
            (Op::Binary(Binary::Add), [a, b]) if self.as_counting(a).is_some() => (0, b, true),
            (Op::Binary(Binary::Add), [a, _]) => (1, a, true),
            (Op::Binary(Binary::Sub), [_, b]) => (0, b, false),
            (Op::Runtime(Helper::RangeAt), [start, end, _]) if end.vars().all(|var| self.is_uniform(var)) => {
                (2, start, true)
            }
            _ => return None,
        };
        let (mut counting, other) = (self.as_counting(&inst.args[position])?.clone(), other.operand()?);
        match (other.var(), other.as_int().and_then(|constant| isize::try_from(constant).ok())) {
            (Some(var), _) if self.is_uniform(var) => counting.terms.push((var, is_added)),
            (_, Some(constant)) => {
                counting.offset = counting.offset.checked_add(if is_added { constant } else { -constant })?;
            }
            _ => return None,
        }
        counting.terms = sorted_by(counting.terms, |term| *term);

        // Where the scalar loop might not compute it, it wraps, to an index so large that the vector loop covers nothing.
        let mut definition = inst.clone();
        if matches!(inst.op, Op::Binary(_)) && self.is_conditional() {
            definition.op = Op::Runtime(if is_added { Helper::WrappingAdd } else { Helper::WrappingSub });
        }
        let mut args = inst.args.clone();
        args[position] = counting.first.into();
        let is_invariant = args.iter().flat_map(Arg::vars).all(|var| self.is_invariant(var));
        let first =
            self.op(if is_invariant { Part::Hoisted } else { Part::Body }, definition.op.clone(), args, Ty::Int);
        if !is_invariant {
            self.classes.insert(first, Class::Uniform);
        }
        Some(Counting { first: first.into(), definition, ..counting })
    }

    pub(super) fn lanewise(&mut self, result: Var, inst: &Inst) -> Widened<()> {
        let (ty, mut definition, mut extracted) = (self.vars[result].ty.clone(), inst.clone(), 0);
        ty.is_scalar().then_some(()).ok_or(NOT_NUMBERS)?;
        for arg in &mut definition.args {
            if let Some(input) = arg.root().filter(|root| self.is_vector(*root)) {
                let ty = Some(self.vars[input].ty.clone()).filter(Ty::is_scalar).ok_or(NOT_NUMBERS)?;
                let vector = self.vector(&input.into())?;
                (*arg, extracted) = (self.of_lane("lane", vector, ty).into(), extracted + 1);
            }
        }
        // A lane that is masked off may hold anything. So may a repeated one, if it has read what it wrote before.
        let (may_panic, may_be_stale) = (!self.cannot_panic(inst), self.fresh.is_some() && extracted > 0);
        if (may_panic && self.mask.is_some()) || (may_be_stale && (may_panic || !ty.is_float())) {
            return Err(MAY_PANIC);
        }
        let loads = inst.places().filter(|place| !place.has_only_fields()).count();
        self.work.added += self.weighed(loads + extracted);
        self.work.lanewise += self.weighed(if matches!(inst.op, Op::Math(_)) { 10 } else { 1 });
        self.unchecked.extend(may_panic.then_some(result));
        self.classes.insert(result, Class::Lanewise(definition));
        if ty.is_float() {
            let vector = self.gather(result, self.vector_ty())?;
            self.stands_for(vector, result);
        }
        Ok(())
    }

    /// A test that panics if it fails.
    pub(super) fn check(&mut self, inst: &Inst) -> Widened<()> {
        let all = |test: &dyn Fn(Var) -> bool| inst.inputs().all(test);
        let is_fixed = |arg: &Arg| arg.vars().all(|var| self.is_invariant(var));
        let first = self.as_counting(&inst.args[0]).map(|index| Arg::from(index.first.clone()));
        match first.filter(|first| matches!(inst.op, Op::CheckIndex) && is_fixed(first) && is_fixed(&inst.args[1])) {
            Some(first) => {
                let room = self.op(Part::Hoisted, Op::Runtime(Helper::Room), [inst.args[1].clone(), first], Ty::Int);
                self.limits.push(room);
            }
            None if self.mask.is_some() => return Err(MAY_PANIC),
            None if self.depth == 0 && all(&|var| self.is_invariant(var)) => self.push(Part::Hoisted, inst.clone()),
            None if all(&|var| self.is_uniform(var)) => self.push(Part::Body, inst.clone()),
            None => {
                self.work.lanewise += self.weighed(1);
                self.each_lane(inst)?;
            }
        }
        Ok(())
    }

    /// Runs the instruction for one lane after another.
    pub(super) fn each_lane(&mut self, inst: &Inst) -> Widened<()> {
        let mut body = Block::new();
        inst.inputs().try_for_each(|var| self.replay(var, &mut body))?;
        body.push(inst.clone().into());
        let width = self.lanes(Part::Body, "width", [], Ty::Int);
        self.push(Part::Body, Stmt::Loop(Loop::counted(self.lane, width.into(), body, self.span)));
        Ok(())
    }

    pub(super) fn gather(&mut self, scalar: Var, ty: Ty) -> Widened<Var> {
        let mut code = Block::new();
        self.replay(scalar, &mut code)?;
        let inputs = code.iter().flat_map(Stmt::own_uses).filter(|var| self.is_uniform(*var) && *var != self.lane);
        let inputs: Vec<_> = inputs.map(|var| Arg::Ref(var.into())).collect();
        self.work.added += self.weighed(1);
        Ok(self.op(Part::Body, Op::Gather(self.lane, code, scalar.into()), inputs, ty))
    }

    /// Adds to `code` what it lacks to compute the scalar for one lane.
    fn replay(&mut self, scalar: Var, code: &mut Block) -> Widened<()> {
        let definition = match self.classes.get(&scalar) {
            None | Some(Class::Uniform) => return Ok(()),
            _ if code.iter().any(|stmt| stmt.defined() == [scalar]) => return Ok(()),
            Some(Class::Lanewise(definition) | Class::Counting(Counting { definition, .. })) => definition.clone(),
            Some(_) => return Err(NOT_NUMBERS),
        };
        definition.inputs().try_for_each(|input| self.replay(input, code))?;
        self.unchecked.remove(&scalar);
        code.push(definition.into());
        Ok(())
    }
}
