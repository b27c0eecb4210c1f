//! The borrows that a view cannot stand in for.
//!
//! A view names a place, and looks it up again at each use. That is wrong if the way there leads through a reference
//! that is meanwhile pointed elsewhere, and rustc rejects it if plain code is handed two parts of one sequence.
//! Lowering notices both, and starts again with real references for that variable.

use syn::{Expr, Pat};

use super::knowledge::Site;
use crate::ir::{Inst, Name, Op, Operand, Place, Role, Step, Ty, Var, VarMap, VarSet};
use crate::lower::{Lowerer, Val, View};
use crate::syntax::mentions::Mentions;
use crate::syntax::patterns::bindings;

#[derive(Default)]
pub struct Loans {
    /// Borrows of mutable variables that may still be used.
    live: Vec<Place>,
    /// Those assigned to a variable, which outlast the expression that made them.
    lasting: Vec<Place>,
    /// Variables in which plain code may have put a `&mut` to part of a sequence.
    pub holders: VarSet,
    /// Plain values that may be `Some` of a `&mut`, each with the variables that it borrows.
    pub optional: VarMap<Vec<Var>>,
    /// Plain iterators and pattern bindings that borrow a local, each with the variable whose promotion ends that.
    pub borrowers: VarMap<Var>,
    /// The sub-slices and elements that are known to lie on one side of a split.
    sides: Vec<(Place, Side)>,
}

#[derive(Clone, Copy)]
struct Side {
    split: usize,
    is_first: bool,
}

impl Loans {
    pub fn count(&self) -> usize {
        self.live.len()
    }

    /// Notes the two parts in what `split_at_mut` or a relative gave.
    pub fn note_split(&mut self, result: &Val) {
        match result.parts() {
            [Val::Ref(first), Val::Ref(second)] => {
                let side = |is_first| Side { split: self.sides.len(), is_first };
                self.sides.extend([(first.place.clone(), side(true)), (second.place.clone(), side(false))]);
            }
            parts => parts.iter().for_each(|part| self.note_split(part)),
        }
    }

    pub fn note_part(&mut self, whole: &Place, part: &Place) {
        let inherited: Vec<_> = self.sides_of(whole).map(|side| (part.clone(), side)).collect();
        self.sides.extend(inherited);
    }

    fn sides_of(&self, place: &Place) -> impl Iterator<Item = Side> {
        self.sides.iter().filter(move |(known, _)| known == place).map(|(_, side)| *side)
    }

    /// Whether the two are parts of one sequence, from opposite sides of a split.
    pub fn are_split(&self, a: &Place, b: &Place) -> bool {
        self.sides_of(a).any(|a| self.sides_of(b).any(|b| a.split == b.split && a.is_first != b.is_first))
    }

    /// Ends the loans made since there were `count`, unless `val` may hold them.
    pub fn end_unless_in(&mut self, val: &Val, count: usize) {
        if !val.any(&|part| matches!(part, Val::Place(_) | Val::Ref(_) | Val::Slot(_) | Val::Iter(_) | Val::Closure(_)))
        {
            self.live.truncate(count);
        }
    }
}

impl Lowerer<'_> {
    /// A borrow of `view`, which goes on meaning the same place whatever is assigned to its variable.
    pub fn lend(&mut self, view: View) -> View {
        let root = view.place.root;
        // A variable never holds a `&mut` to an active value.
        let can_move = self.vars[root].role.is_writable() && !(view.mutable && self.tracked.contains(&root));
        let Some(site) = self.sites.get(&root).filter(|_| can_move && !view.place.path.is_empty()).cloned() else {
            return view;
        };
        if !self.knowledge.repointed.has(site) {
            self.loans.live.push(view.place.clone());
            return view;
        }
        let (ty, mutable) = (self.ty(&Val::Ref(view.clone())), view.mutable);
        let reference = self.new_var(ty, if mutable { Role::Mutable } else { Role::Value });
        self.emit(Inst::new([reference], Op::Use, [view.into_arg()], self.span));
        // An active value written through the reference reaches the variable.
        self.sites.extend(mutable.then_some((reference, site)));
        View { place: Place::from(reference).then(Step::Deref), mutable }
    }

    /// The same for a sequence, which may be a whole variable that is itself the reference.
    pub fn lend_elements(&mut self, sequence: View) -> View {
        let root = sequence.place.root;
        if self.vars.place_ty(&sequence.place) != Ty::Unknown {
            return self.lend(sequence);
        }
        if !self.sites.get(&root).is_some_and(|site| self.knowledge.repointed.has(*site)) {
            self.lend(sequence.then(Step::Deref));
            return sequence;
        }
        let len = self.len(&sequence.place);
        let elements = self.subslice(&sequence, &Operand::int(0), &len);
        self.lend(elements)
    }

    /// A snapshot cannot hold a real borrow, so one that its loop names must become a position or a slot.
    pub fn take_apart_borrower(&mut self, named: &Val) {
        if let Some(cause) = named.root().filter(|_| self.in_snapshots).and_then(|var| self.loans.borrowers.get(&var)) {
            self.promote(*cause);
        }
    }

    pub fn lend_to_variable(&mut self, view: &View) {
        self.loans.lasting.extend(self.alternatives(&view.place));
    }

    pub fn check_loans(&mut self, inst: &Inst) {
        if matches!(inst.op, Op::Opaque(_) | Op::Use) && inst.roots().any(|root| self.loans.holders.contains(&root)) {
            self.loans.holders.extend(&inst.results);
        }
        if !matches!(inst.op, Op::Store | Op::Swap | Op::Opaque(_)) {
            return;
        }
        for written in inst.written() {
            if self.loans.live.iter().chain(&self.loans.lasting).any(|loan| self.may_repoint(written, loan)) {
                self.knowledge.repointed.0.extend(self.sites.get(&written.root).cloned());
            }
        }
    }

    /// Whether `loan` may lie behind a reference that is in `written`.
    fn may_repoint(&self, written: &Place, loan: &Place) -> bool {
        let may_be_reference = |depth| {
            let way = Place { root: loan.root, path: loan.path[..depth].to_vec() };
            matches!(self.vars.place_ty(&way), Ty::Unknown | Ty::Ref(_))
        };
        let members = written.path.iter().zip(&loan.path).map_while(|steps| match steps {
            (Step::Field(a), Step::Field(b)) | (Step::Variant(_, a), Step::Variant(_, b)) => Some(a != b),
            (Step::Payload, Step::Payload) => Some(false),
            _ => None,
        });
        let is_apart = written.root != loan.root || members.into_iter().any(|differs| differs);
        !is_apart && (written.path.len()..loan.path.len()).any(may_be_reference)
    }

    /// For any variable, a parameter too.
    fn owner_site(&self, var: Var) -> Site {
        Site::new(if let Name::Given(name) = &self.vars[var].name { name } else { "" }, self.vars[var].span)
    }

    /// Notes the constants that one piece of plain code is about to borrow twice.
    pub fn check_disjoint(&mut self, borrows: &[View]) {
        for (index, a) in borrows.iter().enumerate() {
            if borrows[..index].iter().any(|b| (a.mutable || b.mutable) && self.may_overlap(&a.place, &b.place)) {
                for place in self.alternatives(&a.place) {
                    self.knowledge.split_by_rustc.add(self.owner_site(place.root));
                }
            }
        }
    }

    /// Whether `val` is part of a constant that only rustc may split into several `&mut`s.
    pub fn is_split_by_rustc(&self, val: &Val) -> bool {
        let (Val::Place(view) | Val::Ref(view)) = val else { return false };
        view.mutable && self.knowledge.split_by_rustc.has(self.owner_site(view.place.root))
    }

    pub fn promote_lenders(&mut self, expr: &Expr) {
        self.scope.written(expr).iter().filter_map(Val::root).for_each(|root| self.promote(root));
    }

    /// An active value that is written through one of the bindings reaches the sequence that `source` splits.
    pub fn promote_split(&mut self, patterns: &[&Pat], source: &Expr) {
        let mut names = patterns.iter().flat_map(|pattern| bindings(pattern));
        if names.any(|binding| binding.mutability.is_none() && self.is_promoted(&binding.ident))
            && let Mentions { splits_sequence, borrows_range, .. } = Mentions::of(source)
            && (splits_sequence || borrows_range)
        {
            self.promote_lenders(source);
        }
    }
}
