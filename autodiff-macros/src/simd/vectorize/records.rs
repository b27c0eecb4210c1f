//! Pushing to and popping from tapes and `Vec`s.

use super::builder::{Class, Part, Vectorizer};
use super::*;

/// The runtime transposes tuples of up to this many values.
const MAX_FIELDS: usize = 20;

impl Vectorizer<'_> {
    /// The chunk whose lanes go to or come from `pile`, which a loop in this `order` can do as the scalar loop does.
    /// A tape that the body makes for its inner loops needs none, since its records can be whole vectors.
    fn chunk_for(&mut self, pile: &Place, inst: &Inst, order: Order) -> Widened<Option<Arg>> {
        let is_tape = matches!(inst.op, Op::Runtime(Helper::TapePush | Helper::TapePop));
        let is_known = is_tape || matches!(self.vars.place_ty(pile), Ty::Seq(_, element) if element.is_float());
        if self.mask.is_some() || !is_known {
            return Err(RECORDS);
        }
        self.work.shared += self.weighed(1);
        if is_tape && !self.is_invariant(pile.root) {
            return Ok(None);
        }
        let is_own = self.is_invariant(pile.root) && pile.index_vars().all(|var| self.is_invariant(var));
        let is_in_step = self.depth == 0 && self.order == order;
        if is_own && is_in_step && self.accesses.is_private(pile) { Ok(Some(self.chunk.into())) } else { Err(CARRIES) }
    }

    /// Setting up the tapes of inner loops.
    pub(super) fn storage(&mut self, inst: &Inst) -> Widened<()> {
        use Helper::*;
        match inst.op {
            _ if self.mask.is_some() => return Err(RECORDS),
            _ if inst.written().any(|tape| self.is_invariant(tape.root))
                && matches!(inst.op, Op::Runtime(TapeReserve)) =>
            {
                return Err(CARRIES);
            }
            Op::NewTape { .. }
            | Op::Runtime(TapeReserve | OpenScope | ScopeMemory | StopIfFull | InferredExtent | BoundBy) => {}
            _ => return Err(NOT_NUMBERS),
        }
        if !inst.inputs().all(|var| self.is_uniform(var)) {
            return Err(UNEVEN);
        }
        self.classes.extend(inst.results.iter().map(|var| (*var, Class::Uniform)));
        self.push(Part::Body, inst.clone());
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
        let op = if chunk.is_some() { Op::Method("push") } else { inst.op.clone() };
        chunk.iter().try_for_each(|_| self.transposed(&self.vars[vectors].ty.clone()))?;
        self.effect(Part::Body, op, chunk.into_iter().chain([inst.args[0].clone(), vectors.into()]));
        Ok(())
    }

    pub(super) fn pop_records(&mut self, pile: &Place, inst: &Inst) -> Widened<()> {
        let chunk = self.chunk_for(pile, inst, Order::Descending)?;
        let mut vectors = Vec::new();
        for scalar in &inst.results {
            let ty = self.widened(&self.vars[*scalar].ty).ok_or(RECORDS)?;
            let vector = self.vars.temporary(ty, self.span);
            self.stands_for(vector, *scalar);
            vectors.push(vector);
        }
        if chunk.is_some() && vectors.len() > 1 {
            self.transposed(&Ty::Tuple(vectors.iter().map(|vector| self.vars[*vector].ty.clone()).collect()))?;
        }
        let op = if chunk.is_some() { Op::Method("pop") } else { inst.op.clone() };
        self.push(Part::Body, Inst::new(vectors, op, chunk.into_iter().chain([inst.args[0].clone()]), self.span));
        Ok(())
    }
}
