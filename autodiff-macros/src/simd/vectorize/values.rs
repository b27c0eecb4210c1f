//! Turns the scalar body's values into vectors.

use super::accesses::is_always_there;
use super::builder::{Class, Part, Vectorizer};
use super::*;
use crate::lean::Each;
use crate::opt::dead_code::cannot_panic;

/// What a scalar `exp` or the like costs, in additions.
const TRANSCENDENTAL: usize = 20;

impl Vectorizer<'_> {
    pub(super) fn value(&mut self, result: Var, inst: &Inst) -> Widened<()> {
        let inputs: Vec<_> = inst.inputs().collect();
        let changes = |place: &Place| match inst.op.is_length() {
            true => self.accesses.resizes(place),
            false => self.accesses.changes(place),
        };
        let changing = inst.args.iter().filter_map(Arg::source).find(changes);
        if changing.is_none() && inputs.iter().all(|var| self.is_uniform(*var)) {
            return self.uniform(result, inst, inputs.iter().all(|var| self.is_invariant(*var)));
        }
        if let Some(counting) = self.counting(inst) {
            self.classes.insert(result, Class::Counting(counting));
        } else if let Some(vector) = self.vector_form(result, inst)? {
            self.stands_for(vector, result);
        } else if let Some(place) = changing {
            return Err(if place.has_only_fields() { CARRIES } else { MAY_COLLIDE });
        } else {
            self.lanewise(result, inst)?;
        }
        Ok(())
    }

    pub(super) fn stands_for(&mut self, vector: Var, scalar: Var) {
        if matches!(self.vars[vector].name, Name::Temporary) && !matches!(self.vars[scalar].name, Name::Temporary) {
            self.vars[vector].name = Name::Prefixed("lanes_", scalar);
        }
        self.classes.insert(scalar, Class::Vector(vector));
    }

    fn uniform(&mut self, result: Var, inst: &Inst, is_invariant: bool) -> Widened<()> {
        // Running it once for all lanes would have to copy what it makes.
        let ty = self.vars[result].ty.clone();
        if !ty.is_copy() && !matches!((&inst.op, &ty), (Op::Runtime(_), Ty::Record)) {
            return Err(NOT_NUMBERS);
        }
        if is_invariant && (!self.is_conditional() || self.cannot_panic(inst)) {
            self.classes.remove(&result);
            self.push(Part::Hoisted, inst.clone());
        } else if self.mask.is_none() || self.cannot_panic(inst) {
            self.classes.insert(result, Class::Uniform);
            self.push(Part::Body, inst.clone());
        } else {
            return Err(MAY_PANIC);
        }
        Ok(())
    }

    pub(super) fn cannot_panic(&self, inst: &Inst) -> bool {
        let is_there = inst.places().all(is_always_there);
        match &inst.op {
            op if op.is_cast() => is_there,
            Op::Use | Op::Len | Op::Elementwise(_) => is_there,
            op if op.is_index_cast() => true,
            _ => cannot_panic(self.vars, inst),
        }
    }

    /// The instruction on whole vectors, if it has such a form.
    fn vector_form(&mut self, result: Var, inst: &Inst) -> Widened<Option<Var>> {
        let has_vector = inst.roots().any(|var| self.is_vector(var));
        let is_copy = matches!(inst.op, Op::Use) || (matches!(inst.op, Op::Same(_)) && self.vars[result].ty.is_float());
        Ok(Some(match (&inst.op, &inst.args[..]) {
            (_, [Arg::Read(place) | Arg::Duplicate(place)]) if is_copy && self.is_stream(place) => self.load(place)?,
            (_, [source @ (Arg::Value(_) | Arg::Read(_) | Arg::Duplicate(_))]) if is_copy && has_vector => {
                self.part_of_vector(&source.source().ok_or(NOT_NUMBERS)?)?
            }
            (Op::Math(prim), _) => return self.vector_math(*prim, result, inst),
            (Op::Binary(binary), args) if has_vector && *binary != Binary::Xor => {
                let vectors = self.vectors(args)?;
                if binary.comparison().is_some() != matches!(self.vars[vectors[0]].ty, Ty::Lanes(_)) {
                    return Ok(None);
                }
                self.logic(inst.op.clone(), &vectors)
            }
            (Op::Not, args) if has_vector => {
                let vectors = self.vectors(args)?;
                self.logic(Op::Not, &vectors)
            }
            (Op::Construct(Constructor::Tuple) | Op::Elementwise(_), args) => {
                let vectors = self.vectors(args)?;
                let ty = match self.vars[result].ty.clone() {
                    Ty::Record => Ty::Tuple(vectors.iter().map(|vector| self.vars[*vector].ty.clone()).collect()),
                    known => self.widened(&known).ok_or(NOT_NUMBERS)?,
                };
                self.work.shared +=
                    self.weighed(if matches!(inst.op, Op::Elementwise(_)) { TRANSCENDENTAL * 2 } else { 0 });
                self.op(Part::Body, inst.op.clone(), vectors.into_iter().map(Arg::from), ty)
            }
            _ => return Ok(None),
        }))
    }

    /// The type that has one `scalar` for each lane.
    pub(super) fn widened(&self, scalar: &Ty) -> Option<Ty> {
        match scalar {
            Ty::Float(_) => Some(self.vector_ty()),
            Ty::Bool => Some(Ty::Mask(self.kind.clone())),
            Ty::Tuple(items) => items.iter().map(|item| self.widened(item)).collect::<Option<_>>().map(Ty::Tuple),
            _ => None,
        }
    }

    fn part_of_vector(&mut self, place: &Place) -> Widened<Var> {
        if place.path.is_empty() {
            return self.vector(&place.root.into());
        }
        let Some(Class::Vector(tuple)) = self.classes.get(&place.root) else { return Err(NOT_NUMBERS) };
        let field = place.with_root(*tuple);
        let ty = Some(self.vars.place_ty(&field)).filter(Ty::is_copy).ok_or(NOT_NUMBERS)?;
        Ok(self.op(Part::Body, Op::Use, [Arg::Read(field)], ty))
    }

    fn vector_math(&mut self, prim: Prim, result: Var, inst: &Inst) -> Widened<Option<Var>> {
        use Prim::*;
        let is_square = prim == Powi && inst.args[1].operand().and_then(Operand::as_int) == Some(2);
        let cost = match prim {
            Add | Sub | Mul | Neg | Abs | Copysign | Signum | Max | Min | Clamp | Floor | Ceil | MulAdd => 1,
            Select | StrongMul => 1,
            SlopedAs => return self.vectors(&inst.args[..1]).map(|value| Some(value[0])),
            Div | StrongDiv | Recip | Sqrt => 4,
            _ if is_square => 2,
            _ if self.is_exact(result) => return Ok(None),
            Powi | PowiSlope => 2,
            Exp | ExpM1 | Ln | Ln1p | Sin | Cos | Tanh | Atan => TRANSCENDENTAL,
            _ => return Ok(None),
        };
        let (floats, scalars) =
            inst.args.split_at(if matches!(prim, Powi | PowiSlope | Clamp) { 1 } else { prim.arity() });
        if !scalars.iter().flat_map(Arg::vars).all(|var| self.is_uniform(var)) || (prim == Clamp && self.mask.is_some())
        {
            return Ok(None);
        }
        let (vectors, ty) = (self.vectors(floats)?, self.vector_ty());
        if let (Mul | StrongMul, &[a, b]) = (prim, &vectors[..])
            && (self.is_splat(a, 1.0) || self.is_splat(b, 1.0))
        {
            return Ok(Some(if self.is_splat(a, 1.0) { b } else { a }));
        }
        if cost == TRANSCENDENTAL || (matches!(prim, Powi | PowiSlope) && !is_square) {
            self.round(result);
        }
        if self.rounding.fusable.contains(&result)
            && !self.decides(result)
            && let Some(fused) = self.fused(prim, vectors[0], vectors[1])
        {
            self.round(result);
            self.work.shared += self.weighed(cost);
            return Ok(Some(fused));
        }
        let (name, op, made_ty) = match prim {
            Sin | Cos => ("sin_cos", Op::Method("sin_cos"), Ty::Tuple(vec![ty.clone(); 2])),
            _ => (prim.name(), inst.op.clone(), ty.clone()),
        };
        let key = (name, vectors.clone());
        let made = self.computed.get(&key).copied().filter(|_| scalars.is_empty()).unwrap_or_else(|| {
            self.work.shared += self.weighed(cost);
            self.op(Part::Body, op, vectors.into_iter().map(Arg::from).chain(scalars.iter().cloned()), made_ty)
        });
        self.computed.insert(key, made);
        let part = matches!(prim, Sin | Cos).then(|| Place::from(made).field(usize::from(prim == Cos)));
        Ok(Some(part.map_or(made, |part| self.op(Part::Body, Op::Use, [Arg::Read(part)], ty))))
    }

    /// The sum or difference in one step with a product on either side.
    fn fused(&mut self, prim: Prim, left: Var, right: Var) -> Option<Var> {
        match (prim, self.factors(left), self.factors(right)) {
            // Equal products must cancel exactly, since a caller may take a root of what is left.
            (Prim::Sub, Some(_), Some(_)) => None,
            _ if left == right => None,
            (Prim::Sub, Some(_), None) => {
                let negated = self.math(Prim::Neg, &[right]);
                self.with_product(Prim::Add, negated, left)
            }
            (_, Some(_), None) => self.with_product(prim, right, left),
            _ => self.with_product(prim, left, right),
        }
    }

    /// `base` plus or minus `term` in one step, if that is a product.
    pub(super) fn with_product(&mut self, prim: Prim, base: Var, term: Var) -> Option<Var> {
        let [a, b] = self.factors(term).filter(|_| matches!(prim, Prim::Add | Prim::Sub))?;
        let name = if self.is_strong(term) { "plus_strong_product" } else { "plus_product" };
        let a = if prim == Prim::Sub { self.math(Prim::Neg, &[a]) } else { a };
        Some(self.op(Part::Body, Op::Method(name), [base, a, b].each(Arg::from), self.vector_ty()))
    }

    /// What the vector is the product of, if it is one.
    pub(super) fn factors(&self, vector: Var) -> Option<[Var; 2]> {
        let product =
            self.origins.get(&vector).filter(|inst| matches!(inst.op, Op::Math(Prim::Mul | Prim::StrongMul)))?;
        Some([product.args[0].root()?, product.args[1].root()?])
    }

    pub(super) fn is_strong(&self, product: Var) -> bool {
        self.origins.get(&product).is_some_and(|inst| matches!(inst.op, Op::Math(Prim::StrongMul)))
    }

    fn vectors(&mut self, args: &[Arg]) -> Widened<Vec<Var>> {
        let vector = |arg: &Arg| match arg {
            Arg::Value(operand) => self.vector(operand),
            Arg::Read(place) if place.path.is_empty() => self.vector(&place.root.into()),
            _ => Err(NOT_NUMBERS),
        };
        args.iter().map(vector).collect()
    }

    /// A float as lanes, a `bool` as a mask, or a tuple of them as a tuple of those.
    pub(super) fn vector(&mut self, operand: &Operand) -> Widened<Var> {
        let class = operand.var().and_then(|var| self.classes.get(&var));
        if let Some(Class::Vector(vector)) = class {
            return Ok(*vector);
        }
        let ty = self.vars.operand_ty(operand);
        let ty = self.widened(&ty).filter(|_| ty.is_scalar()).ok_or(NOT_NUMBERS)?;
        match class {
            Some(Class::Carried(carried)) => Ok(self.op(Part::Body, Op::Use, [Arg::Read((*carried).into())], ty)),
            Some(Class::Uniform) => Ok(self.splat(Part::Body, operand, ty)),
            Some(_) => self.gather(operand.var().ok_or(NOT_NUMBERS)?, ty),
            None if operand.var().is_some_and(|var| self.accesses.changes(&var.into())) => Err(CARRIES),
            None => Ok(self.invariant(operand, ty)),
        }
    }

    fn invariant(&mut self, operand: &Operand, ty: Ty) -> Var {
        let splat = self.splats.get(operand).copied().unwrap_or_else(|| self.splat(Part::Hoisted, operand, ty));
        self.splats.insert(operand.clone(), splat);
        splat
    }

    pub(super) fn constant(&mut self, literal: f64) -> Var {
        self.invariant(&Operand::float(literal), self.vector_ty())
    }

    pub(super) fn is_splat(&self, vector: Var, literal: f64) -> bool {
        self.splats.get(&Operand::float(literal)) == Some(&vector)
    }

    fn splat(&mut self, part: Part, operand: &Operand, ty: Ty) -> Var {
        let value = match (operand, &self.kind) {
            (Operand::Lit(Lit::Float(..)), FloatKind::Generic(_)) => {
                self.op(part, Op::Runtime(Helper::Real), [operand.clone().into()], self.scalar_ty()).into()
            }
            _ => operand.clone(),
        };
        self.lanes(part, if matches!(ty, Ty::Mask(_)) { "splat_mask" } else { "splat" }, [value.into()], ty)
    }
}
