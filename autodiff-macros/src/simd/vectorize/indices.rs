//! Values that have no vector form: integers that count up along the lanes, and whatever is computed lane by lane.

use proc_macro2::Span;
use quote::quote;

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
    /// For the loop's own index, it lacks its last argument, the lane's position.
    definition: Inst,
    is_loop_index: bool,
}

impl Counting {
    pub fn of_loop(index: Var, bounds: &[Operand; 2], span: Span) -> Self {
        let definition = Inst::new([index], Op::Runtime(Helper::RangeAt), bounds.clone().map(Arg::from), span);
        Self { first: bounds[0].clone(), terms: Vec::new(), offset: 0, definition, is_loop_index: true }
    }

    /// How far `other` is ahead, if that is a constant.
    pub fn distance_to(&self, other: &Self) -> Option<isize> {
        other.offset.checked_sub(self.offset).filter(|_| self.terms == other.terms)
    }
}

/// A scalar that is computed for one lane at a time, wherever it is needed.
#[derive(Clone)]
pub struct Lanewise {
    definition: Inst,
    /// The inputs that it takes out of vectors.
    vectors: VarMap<Var>,
}

impl Vectorizer<'_> {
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
        let wrapping = if is_added { quote!(__rt::wrapping_add) } else { quote!(__rt::wrapping_sub) };
        let mut definition = inst.clone();
        if matches!(inst.op, Op::Binary(_)) && self.is_conditional() {
            definition.op = Op::Pure(Code(quote!(#wrapping(__arg0, __arg1))));
        }
        let mut args = inst.args.clone();
        args[position] = counting.first.into();
        let is_invariant = args.iter().flat_map(Arg::vars).all(|var| self.is_invariant(var));
        let first =
            self.op(if is_invariant { Part::Hoisted } else { Part::Body }, definition.op.clone(), args, Ty::Int);
        if !is_invariant {
            self.classes.insert(first, Class::Uniform);
        }
        Some(Counting { first: first.into(), definition, is_loop_index: false, ..counting })
    }

    pub(super) fn lanewise(&mut self, result: Var, inst: &Inst) -> Widened<()> {
        if !self.vars[result].ty.is_scalar() {
            return Err(NOT_NUMBERS);
        }
        let lanewise = self.for_each_lane(inst)?;
        let loads = inst.places().filter(|place| !place.has_only_fields()).count();
        self.work.added += self.weighed(loads + lanewise.vectors.len());
        self.work.lanewise += self.weighed(if matches!(inst.op, Op::Math(_)) { 10 } else { 1 });
        if !self.cannot_panic(inst) {
            self.unchecked.insert(result);
        }
        self.classes.insert(result, Class::Lanewise(lanewise));
        if self.vars[result].ty.is_float() {
            let vector = self.gather(&result.into(), self.vector_ty())?;
            let class = self.named(vector, result);
            self.classes.insert(result, class);
        }
        Ok(())
    }

    fn for_each_lane(&mut self, inst: &Inst) -> Widened<Lanewise> {
        let mut vectors = VarMap::new();
        for input in inst.inputs() {
            if let Some(Class::Vector(_) | Class::Carried(_)) = self.classes.get(&input) {
                let is_scalar = self.vars[input].ty.is_scalar();
                vectors.insert(input, if is_scalar { self.vector(&input.into())? } else { return Err(NOT_NUMBERS) });
            }
        }
        // A lane that is masked off may hold anything. So may a repeated one, if it has read what it wrote before.
        let is_wild = self.mask.is_some() || (self.fresh.is_some() && !vectors.is_empty());
        let is_index = inst.result().is_some_and(|result| !self.vars[result].ty.is_float());
        if (is_wild && !self.cannot_panic(inst)) || (self.fresh.is_some() && is_index && !vectors.is_empty()) {
            return Err(MAY_PANIC);
        }
        Ok(Lanewise { definition: inst.clone(), vectors })
    }

    /// A test that panics if it fails.
    pub(super) fn check(&mut self, inst: &Inst) -> Widened<()> {
        let all = |test: &dyn Fn(Var) -> bool| inst.inputs().all(test);
        let is_fixed = |arg: &Arg| arg.vars().all(|var| self.is_invariant(var));
        let first = self.as_counting(&inst.args[0]).map(|index| Arg::from(index.first.clone()));
        match first.filter(|first| matches!(inst.op, Op::CheckIndex) && is_fixed(first) && is_fixed(&inst.args[1])) {
            Some(first) => {
                let room = Op::Pure(Code(quote!(usize::saturating_sub(__arg0, __arg1))));
                let room = self.op(Part::Hoisted, room, [inst.args[1].clone(), first], Ty::Int);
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
        let (lane, body) = self.in_one_lane(|this, replay| {
            inst.inputs().try_for_each(|var| this.replay(var, replay))?;
            this.push(Part::Body, inst.clone());
            Ok(())
        })?;
        let width = self.lanes(Part::Body, "width", [], Ty::Int);
        let kind = LoopKind::Range { index: lane, start: Operand::int(0), end: width.into(), order: Order::Ascending };
        self.push(Part::Body, Stmt::Loop(Loop::new(kind, body, self.span)));
        Ok(())
    }

    pub(super) fn gather(&mut self, operand: &Operand, ty: Ty) -> Widened<Var> {
        let (lane, code) = self.in_one_lane(|this, replay| this.replay(operand.var().ok_or(NOT_NUMBERS)?, replay))?;
        let defined: VarSet = code.iter().flat_map(Stmt::defined).copied().chain([lane]).collect();
        let inputs = code.iter().flat_map(Stmt::own_uses).filter(|var| !defined.contains(var));
        let inputs: Vec<_> = inputs.map(|var| Arg::Ref(var.into())).collect();
        self.work.added += self.weighed(1);
        Ok(self.op(Part::Body, Op::Gather(lane, code, operand.clone()), inputs, ty))
    }

    /// A lane's number, and the scalar code that `write` makes for it.
    fn in_one_lane(&mut self, write: impl FnOnce(&mut Self, &mut Replay) -> Widened<()>) -> Widened<(Var, Block)> {
        let lane = self.vars.add(Name::Given("lane".to_owned()), Ty::Int, Role::Value, self.span);
        let (code, outcome) = self.nested(|this| write(this, &mut Replay { lane, defined: VarSet::new() }));
        outcome.map(|()| (lane, code))
    }

    fn replay(&mut self, var: Var, replay: &mut Replay) -> Widened<()> {
        if self.is_uniform(var) || !replay.defined.insert(var) {
            return Ok(());
        }
        let Lanewise { mut definition, vectors } = match self.classes[&var].clone() {
            Class::Lanewise(lanewise) => lanewise,
            Class::Counting(Counting { mut definition, is_loop_index, .. }) => {
                let args = [self.chunk.into(), replay.lane.into()];
                let position = is_loop_index.then(|| self.op(Part::Body, Op::Method("position"), args, Ty::Int));
                definition.args.extend(position.map(Arg::from));
                Lanewise { definition, vectors: VarMap::new() }
            }
            Class::Vector(vector) => {
                let definition = Inst::new([var], Op::Method("lane"), [vector.into(), replay.lane.into()], self.span);
                Lanewise { definition, vectors: VarMap::new() }
            }
            Class::Uniform | Class::Carried(_) | Class::Unassigned => return Err(NOT_NUMBERS),
        };
        for arg in &mut definition.args {
            match arg.root().and_then(|root| Some((root, *vectors.get(&root)?))) {
                Some((scalar, vector)) => {
                    let (args, ty) = ([vector.into(), replay.lane.into()], self.vars[scalar].ty.clone());
                    *arg = self.op(Part::Body, Op::Method("lane"), args, ty).into();
                }
                None => arg.vars().try_for_each(|input| self.replay(input, replay))?,
            }
        }
        self.unchecked.remove(&var);
        self.push(Part::Body, definition);
        Ok(())
    }
}

struct Replay {
    lane: Var,
    defined: VarSet,
}
