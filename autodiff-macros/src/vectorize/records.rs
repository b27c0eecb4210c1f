//! Pushing to and popping from tapes and `Vec`s.

use super::builder::{Class, Part, Vectorizer};
use super::*;

/// The runtime transposes tuples of up to this many values.
const MAX_FIELDS: usize = 12;

impl Vectorizer<'_> {
    /// The chunk whose lanes go to or come from `pile`, which a loop in this `order` can do as the scalar loop does.
    fn chunk_for(&mut self, pile: &Place, inst: &Inst, order: Order) -> Widened<Arg> {
        let is_tape = matches!(inst.op, Op::Runtime(Helper::TapePush | Helper::TapePop));
        let is_known = is_tape || matches!(self.vars.place_ty(pile), Ty::Seq(_, element) if element.is_float());
        if self.mask.is_some() || !is_known {
            return Err(RECORDS);
        }
        // A tape that lasts for one chunk is filled and emptied by inner loops, with a vector for each record.
        if is_tape && !self.is_invariant(pile.root) {
            return Ok(self.op(Part::Body, Op::Method("whole"), [self.chunk.into()], Ty::Int).into());
        }
        let is_own = self.is_invariant(pile.root) && pile.index_vars().all(|var| self.is_invariant(var));
        if !is_own || self.depth > 0 || self.order != order || !self.accesses.is_private(pile) {
            return Err(CARRIES);
        }
        self.work.shared += self.weighed(1);
        Ok(self.chunk.into())
    }

    /// Setting up the tapes of inner loops.
    pub(super) fn storage(&mut self, inst: &Inst) -> Widened<()> {
        let mut inst = inst.clone();
        match inst.op {
            _ if self.mask.is_some() => return Err(RECORDS),
            Op::NewTape { .. } => {
                let have_tapes = self.lanes(Part::Hoisted, "have_tapes", [], Ty::Bool);
                self.conditions.push(have_tapes);
            }
            Op::Runtime(Helper::TapeReserve) if inst.written().any(|tape| self.is_invariant(tape.root)) => {
                return Err(CARRIES);
            }
            Op::Runtime(Helper::TapeReserve) if inst.args[1].vars().all(|var| self.is_uniform(var)) => {
                let args = [inst.args[1].clone(), self.lanes(Part::Body, "width", [], Ty::Int).into()];
                inst.args[1] = self.op(Part::Body, Op::Method("saturating_mul"), args, Ty::Int).into();
            }
            Op::Runtime(Helper::TapeReserve) => return Err(UNEVEN),
            Op::Runtime(Helper::OpenScope | Helper::ScopeMemory | Helper::StopIfFull | Helper::InferredExtent) => {}
            Op::Runtime(Helper::BoundBy) if inst.args.iter().flat_map(Arg::vars).all(|var| self.is_uniform(var)) => {}
            _ => return Err(NOT_NUMBERS),
        }
        self.classes.extend(inst.results.iter().map(|var| (*var, Class::Uniform)));
        self.push(Part::Body, inst);
        Ok(())
    }

    /// Transposing a record costs something for each of its values.
    fn transposed(&mut self, ty: &Ty) -> Widened<()> {
        let Ty::Tuple(fields) = ty else { return Ok(()) };
        self.work.added += self.weighed(fields.len());
        fields.iter().try_for_each(|field| self.transposed(field))?;
        if (1..=MAX_FIELDS).contains(&fields.len()) { Ok(()) } else { Err(RECORDS) }
    }

    pub(super) fn push_records(&mut self, pile: &Place, inst: &Inst) -> Widened<()> {
        let chunk = self.chunk_for(pile, inst, Order::Ascending)?;
        let vectors = self.assigned(inst).map_err(|_| RECORDS)?;
        self.transposed(&self.vars[vectors].ty.clone())?;
        self.effect(Part::Body, Op::Method("push"), [chunk, inst.args[0].clone(), vectors.into()]);
        Ok(())
    }

    pub(super) fn pop_records(&mut self, pile: &Place, inst: &Inst) -> Widened<()> {
        let args = [self.chunk_for(pile, inst, Order::Descending)?, inst.args[0].clone()];
        let mut vectors = Vec::new();
        for scalar in &inst.results {
            let ty = self.widened(&self.vars[*scalar].ty).ok_or(RECORDS)?;
            let vector = self.vars.temporary(ty, self.span);
            let class = self.named(vector, *scalar);
            self.classes.insert(*scalar, class);
            vectors.push(vector);
        }
        if vectors.len() > 1 {
            self.transposed(&Ty::Tuple(vectors.iter().map(|vector| self.vars[*vector].ty.clone()).collect()))?;
        }
        self.push(Part::Body, Inst::new(vectors, Op::Method("pop"), args, self.span));
        Ok(())
    }
}
