//! Which memory the reverse sweep can read again.
//!
//! The reverse sweep undoes writes to active memory as it passes them, so it finds that memory as the forward sweep
//! left it at each point. Any other write *clobbers*: what was there before cannot be read again.

use super::moves::{lies_in, passed_on};
use super::parts::Parts;
use crate::analysis::activity::Activity;
use crate::analysis::timeline::Timeline;
use crate::ir::*;

pub struct Memory {
    pub timeline: Timeline,
    pub parts: Parts,
    /// The first position from which each variable can be read again, if there is one.
    intact_from: Vec<Option<Position>>,
    /// The earliest read of each variable that the reverse sweep repeats.
    first_reread: VarMap<Position>,
    passed_on: VarMap<Vec<Place>>,
}

impl Memory {
    pub fn new(function: &Function, activity: &Activity, unheld: &VarSet) -> Self {
        let (vars, timeline) = (&function.vars, Timeline::of(function));
        // Plain code that names a constant may move it.
        let plain_mentions = Timeline::of_accesses(function, &|inst| match inst.op {
            Op::Opaque(_) => inst.roots().collect(),
            _ => Vec::new(),
        });
        let intact_from = |var: Var| {
            let (info, is_active) = (&vars[var], activity.is_active(var));
            let can_be_kept = match info.role {
                Role::Global(_) => true,
                Role::Shared => !unheld.contains(&var),
                Role::Exclusive => {
                    !unheld.contains(&var) && function.params.iter().any(|p| p.var == var && p.is_active)
                }
                _ => !info.ty.holds_reference() && (is_active || info.ty.is_fully_known()),
            };
            let clobbers = timeline.writes(var).iter().filter(|write| !activity.is_active_at(var, write.position));
            let may_move = info.role.is_owned() && !is_active && !info.ty.is_copy();
            let moves = plain_mentions.writes(var).iter().filter(|_| may_move);
            can_be_kept
                .then(|| clobbers.chain(moves).map(|write| Position(write.latest.0 + 1)).max().unwrap_or_default())
        };
        let intact_from: Vec<_> = vars.iter().map(intact_from).collect();
        // The caller may read a `&mut` argument again, whatever this function does.
        let lent = function.params.iter().filter(|param| param.is_active && vars[param.var].role.is_writable());
        let first_reread = lent.map(|param| (param.var, Position(0))).collect();
        let parts = Parts::of(function, activity, &timeline);
        Self { timeline, parts, intact_from, first_reread, passed_on: passed_on(function, activity) }
    }

    /// Whether it lies in data that the function moves elsewhere, having touched what may be a small part of it.
    pub fn is_passed_on(&self, place: &Place) -> bool {
        self.passed_on.get(&place.root).is_some_and(|moved| moved.iter().any(|whole| lies_in(place, whole)))
    }

    pub fn can_reread(&self, var: Var, position: Position) -> bool {
        self.intact_from.get(var.index()).copied().flatten().is_some_and(|from| from <= position)
    }

    /// Whether reading it again may take a copy of far more than the function has touched.
    pub fn would_copy(&self, place: &Place) -> bool {
        let is_part = self.parts.get(self.parts.resolved(place.root)).is_some();
        self.is_passed_on(place) || (is_part && !self.can_find_again(place.root))
    }

    /// Whether `var` may be a part of something that the reverse sweep has as it was.
    pub fn can_find_again(&self, var: Var) -> bool {
        self.parts.get(var).is_some_and(|part| part.is_steady && self.can_reread(part.whole.root, part.position))
    }

    /// Whether the reverse sweep reads what `var` held before the write at `position`.
    pub fn must_undo(&self, var: Var, position: Position) -> bool {
        let write = self.timeline.write_at(var, position);
        write.zip(self.first_reread.get(&var)).is_some_and(|(write, first)| *first <= write.latest)
    }

    /// Records reads that the reverse sweep repeats. Returns whether that makes more writes need undoing.
    pub fn note_rereads(&mut self, rereads: VarMap<Position>) -> bool {
        let mut has_grown = false;
        for (var, position) in rereads.into_entries() {
            let undone = |memory: &Self| {
                memory.timeline.writes(var).iter().filter(|w| memory.must_undo(var, w.position)).count()
            };
            let before = undone(self);
            let first = self.first_reread.or_insert(var, position);
            *first = position.min(*first);
            has_grown |= undone(self) > before;
        }
        has_grown
    }
}
