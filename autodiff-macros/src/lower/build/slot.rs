//! References whose target is decided at run time.
//!
//! Such a reference is a tag that says which of a few places it points to, plus variables for those places' indices.
//! `rest = &rest[1..]` thus updates an offset and a length, and no reference exists in the IR.

use std::ops::Range;

use super::knowledge::Site;
use crate::ir::*;
use crate::lower::{Lowered, Lowerer, Val, View};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SlotId(usize);

pub struct ReferenceSlot {
    declarations: usize,
    first_inner: usize,
    mutable: bool,
    tag: Var,
    /// Every index in these is a mutable variable of the slot's.
    alternatives: Vec<Place>,
    /// The binding that it stands for, unless it only merges values.
    site: Option<Site>,
}

/// What a reference read from a slot points to. A variable that is never defined stands for it as a place's root.
#[derive(Clone)]
pub struct Choice {
    tag: Operand,
    alternatives: Vec<Place>,
}

impl Lowerer<'_> {
    pub fn new_slot(&mut self, declarations: usize, first_inner: usize, mutable: bool, site: Option<Site>) -> SlotId {
        let tag = self.counter(declarations, "which");
        self.slots.push(ReferenceSlot { declarations, first_inner, mutable, tag, alternatives: Vec::new(), site });
        SlotId(self.slots.len() - 1)
    }

    /// Asks for a real reference in place of the slot. A `&mut` cannot be one, so that is refused for `reason`.
    pub fn materialize(&mut self, slot: SlotId, reason: &str) {
        match self.slots[slot.0] {
            ReferenceSlot { mutable: true, .. } => self.errors.at(self.span, reason),
            ReferenceSlot { site, .. } => self.knowledge.materialized.0.extend(site),
        }
    }

    fn counter(&mut self, hole: usize, name: &str) -> Var {
        let var = self.vars.add(Name::Given(name.to_owned()), Ty::Int, Role::Mutable, self.span);
        self.holes[hole].push(Inst::new([var], Op::Use, [Operand::int(0).into()], self.span).into());
        var
    }

    fn unset_lens(&mut self, hole: usize) -> Var {
        let var = self.vars.named("lens", Ty::Lens, Role::Mutable, self.span);
        self.holes[hole].push(
            Inst::new([var], Op::Pure(quote::quote!(::core::default::Default::default()).into()), [], self.span).into(),
        );
        var
    }

    pub fn is_declared_before(&self, view: &View, first_inner: usize) -> bool {
        self.alternatives(&view.place).iter().all(|place| {
            (place.root.index() < first_inner || matches!(self.vars[place.root].role, Role::Global(_)))
                && !self.is_sliced_by_rustc(place)
        })
    }

    /// Whether an index on the way is a range value or a key, which a slot's counters cannot hold.
    pub fn is_sliced_by_rustc(&self, place: &Place) -> bool {
        place.index_vars().any(|index| matches!(self.vars[index].ty, Ty::Constant | Ty::Key))
    }

    pub fn is_mutable_slot(&self, slot: SlotId) -> bool {
        self.slots[slot.0].mutable
    }

    /// The variables that it may point into.
    pub fn slot_roots(&self, slot: SlotId) -> impl Iterator<Item = Var> {
        self.slots[slot.0].alternatives.iter().map(|place| place.root)
    }

    pub fn slot_accepts(&self, slot: SlotId, view: &View) -> bool {
        self.is_declared_before(view, self.slots[slot.0].first_inner)
    }

    /// The total number of alternatives in these slots. A loop whose body adds one is lowered again.
    pub fn slot_alternatives(&self, slots: Range<usize>) -> usize {
        self.slots[slots].iter().map(|slot| slot.alternatives.len()).sum()
    }

    pub fn write_slot(&mut self, slot: SlotId, view: &View) -> Lowered<()> {
        self.for_alternatives(&view.place, &mut |this, place| {
            let place = this.folded(&place);
            let place = this.as_range(place);
            let index = this.alternative_for(slot, &place)?;
            let template = this.slots[slot.0].alternatives[index].clone();
            for (counter, value) in template.index_vars().zip(place.path.iter().flat_map(Step::operands)) {
                this.store(counter.into(), value.clone());
            }
            this.store(this.slots[slot.0].tag.into(), Operand::int(index));
            Ok(())
        })
    }

    /// A part of a sub-slice as a part of the whole, so that walking along a slice stays in one alternative.
    fn folded(&mut self, place: &Place) -> Place {
        let step = |view: View, step: &Step| match step {
            Step::Range { start, len } => self.subslice(&view, start, len),
            Step::Index(index) if self.vars.operand_ty(index) == Ty::Int => self.element(&view, index),
            other => view.then(other.clone()),
        };
        place.path.iter().fold(View::shared(place.root), step).place
    }

    /// A whole slice as a sub-slice of itself, so that both fit one alternative.
    fn as_range(&mut self, place: Place) -> Place {
        match self.vars.place_ty(&place) {
            Ty::Seq(SeqKind::Slice, _) if !matches!(place.path.last(), Some(Step::Range { .. })) => {
                let len = self.len(&place);
                place.then(Step::Range { start: Operand::int(0), len })
            }
            _ => place,
        }
    }

    fn alternative_for(&mut self, slot: SlotId, place: &Place) -> Lowered<usize> {
        const MAX_ALTERNATIVES: usize = 16;
        let blank = |place: &Place| {
            let mut blank = place.clone();
            blank.path.iter_mut().flat_map(Step::operands_mut).for_each(|operand| *operand = Operand::UNIT);
            blank
        };
        let ReferenceSlot { declarations, ref alternatives, .. } = self.slots[slot.0];
        if let Some(index) = alternatives.iter().position(|known| blank(known) == blank(place)) {
            return Ok(index);
        }
        let index = alternatives.len();
        if index == MAX_ALTERNATIVES {
            return self.refuse("this reference points to too many kinds of place; keep an index instead");
        }
        let mut template = place.clone();
        for step in &mut template.path {
            for (operand, name) in step.operands_mut().into_iter().zip(["offset", "len"]) {
                let is_lens = self.vars.operand_ty(operand) == Ty::Lens;
                *operand =
                    if is_lens { self.unset_lens(declarations) } else { self.counter(declarations, name) }.into();
            }
        }
        self.slots[slot.0].alternatives.push(template);
        Ok(index)
    }

    pub fn read_slot(&mut self, slot: SlotId) -> Val {
        let ReferenceSlot { mutable, tag, .. } = self.slots[slot.0];
        let mut alternatives = self.slots[slot.0].alternatives.clone();
        for operand in alternatives.iter_mut().flat_map(|place| &mut place.path).flat_map(Step::operands_mut) {
            *operand = self.load(operand.var().expect("a slot's indices are variables").into());
        }
        let place = match alternatives.as_slice() {
            [] => return Val::Never,
            [only] => only.clone(),
            several => {
                let ty = several.iter().fold(Ty::Unknown, |ty, place| ty.unify(&self.vars.place_ty(place)));
                let root = self.new_var(ty, if mutable { Role::Exclusive } else { Role::Shared });
                if mutable || several.iter().any(|place| self.tracked.contains(&place.root)) {
                    self.tracked.insert(root);
                }
                let tag = self.load(tag.into());
                self.choices.insert(root, Choice { tag, alternatives });
                root.into()
            }
        };
        Val::Ref(View { place, mutable })
    }

    pub fn alternatives(&self, place: &Place) -> Vec<Place> {
        let Some(choice) = self.choices.get(&place.root) else { return vec![place.clone()] };
        let extend = |base: &Place| Place { root: base.root, path: [&base.path[..], &place.path].concat() };
        choice.alternatives.iter().map(extend).collect()
    }

    /// What says which of its [alternatives](Self::alternatives) the place is, if it has several.
    pub fn choice_tag(&self, place: &Place) -> Option<Operand> {
        self.choices.get(&place.root).map(|choice| choice.tag.clone())
    }

    pub fn may_overlap(&self, a: &Place, b: &Place) -> bool {
        self.alternatives(a).iter().any(|a| self.alternatives(b).iter().any(|b| !a.is_visibly_disjoint(b)))
    }

    /// Emits an instruction once for each place that its run-time-chosen reference may point to.
    pub fn emit_for_alternatives(&mut self, inst: Inst) {
        let is_choice = |arg: &Arg| arg.place().is_some_and(|place| self.choices.contains_key(&place.root));
        let Some(position) = inst.args.iter().position(is_choice) else { return self.block.push(inst.into()) };
        let declarations = self.hole();
        let merged: Vec<_> =
            inst.results.iter().map(|var| self.declare(declarations, self.vars[*var].ty.clone())).collect();
        let chosen = inst.args[position].place().cloned().expect("the argument is a place");
        let emitted = self.for_alternatives(&chosen, &mut |this, place| {
            let mut copy = inst.clone();
            copy.args[position].place_mut().into_iter().for_each(|slot| *slot = place.clone());
            copy.results = merged.iter().map(|var| this.new_var(this.vars[*var].ty.clone(), Role::Value)).collect();
            let results = copy.results.clone();
            this.emit_as_it_is(copy);
            merged.iter().zip(results).for_each(|(merged, result)| this.store((*merged).into(), result.into()));
            Ok(())
        });
        self.report(emitted);
        for (result, merged) in inst.results.iter().zip(merged) {
            self.emit(Inst::new([*result], Op::Use, [Arg::Read(merged.into())], inst.span));
        }
    }

    /// Runs `body` on the place that `place` turns out to be.
    fn for_alternatives(&mut self, place: &Place, body: &mut Visitor<'_, Self>) -> Lowered<()> {
        let tag = self.choice_tag(place).unwrap_or(Operand::int(0));
        self.dispatch(&tag, 0, &self.alternatives(place), body)
    }

    fn dispatch(&mut self, tag: &Operand, index: usize, places: &[Place], body: &mut Visitor<'_, Self>) -> Lowered<()> {
        if index + 1 == places.len() {
            return body(self, places[index].clone());
        }
        let condition = self.binary(Binary::Eq, tag, &Operand::int(index));
        let (then, ()) = self.nested(|this| body(this, places[index].clone()))?;
        let (otherwise, ()) = self.nested(|this| this.dispatch(tag, index + 1, places, body))?;
        self.block.push(Stmt::If(If { condition, then, otherwise }));
        Ok(())
    }
}

type Visitor<'a, Lowerer> = dyn FnMut(&mut Lowerer, Place) -> Lowered<()> + 'a;
