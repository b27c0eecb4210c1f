//! Which memory the reverse sweep can read again.
//!
//! The reverse sweep undoes writes to active memory as it passes them, so it finds that memory as the forward sweep
//! left it at each point. Any other write *clobbers*: what was there before cannot be read again.

use super::moves::{lies_in, passed_on};
use super::projections::Projections;
use crate::analysis::activity::Activity;
use crate::analysis::timeline::Timeline;
use crate::ir::*;

pub struct Memory {
    pub timeline: Timeline,
    pub projections: Projections,
    /// The first position from which each variable can be read again, if there is one.
    intact_from: VarMap<Position>,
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
                _ => !info.ty.holds_reference() && !info.borrows && (is_active || info.ty.is_fully_known()),
            };
            let clobbers = timeline.writes(var).iter().filter(|write| !activity.is_active_at(var, write.position));
            let may_move = info.role.is_owned() && !is_active && !info.ty.is_copy();
            let moves = plain_mentions.writes(var).iter().filter(|_| may_move);
            let from = clobbers.chain(moves).map(|write| Position(write.latest.0 + 1)).max().unwrap_or_default();
            can_be_kept.then_some((var, from))
        };
        let intact_from = vars.iter().filter_map(intact_from).collect();
        // The caller may read a `&mut` argument again, whatever this function does.
        let lent = function.params.iter().filter(|param| param.is_active && vars[param.var].role.is_writable());
        let lent = lent.filter(|param| !vars[param.var].is_disposable && vars[param.var].ty != Ty::Closure);
        let first_reread =
            lent.filter(|param| !unheld.contains(&param.var)).map(|param| (param.var, Position(0))).collect();
        let projections = Projections::of(function, activity, &timeline);
        Self { timeline, projections, intact_from, first_reread, passed_on: passed_on(function, activity) }
    }

    /// Whether it lies in data that the function moves elsewhere, having touched what may be a small part of it.
    pub fn is_passed_on(&self, place: &Place) -> bool {
        self.passed_on.get(&place.root).is_some_and(|moved| moved.iter().any(|whole| lies_in(place, whole)))
    }

    pub fn can_reread(&self, var: Var, position: Position) -> bool {
        self.intact_from.get(&var).is_some_and(|from| *from <= position)
    }

    /// Whether reading it again may take a copy of far more than the function has touched.
    pub fn would_copy(&self, place: &Place) -> bool {
        let is_projection = self.projections.get(self.projections.resolved(place.root)).is_some();
        self.is_passed_on(place) || (is_projection && !self.can_find_again(place.root))
    }

    /// Whether `var` may be a projection of something that the reverse sweep has as it was.
    pub fn can_find_again(&self, var: Var) -> bool {
        self.projections.get(var).is_some_and(|of| of.is_steady && self.can_reread(of.whole.root, of.position))
    }

    /// Whether the reverse sweep reads what `var` held before the write at `position`.
    pub fn must_undo(&self, var: Var, position: Position) -> bool {
        let write = self.timeline.write_at(var, position);
        write.zip(self.first_reread.get(&var)).is_some_and(|(write, first)| *first <= write.latest)
    }

    /// Records reads that the reverse sweep repeats. Returns whether that makes more writes need undoing.
    pub fn note_rereads(&mut self, rereads: Vec<(Var, Position)>) -> bool {
        let mut has_grown = false;
        for (var, position) in rereads {
            let known = self.first_reread.get(&var).copied().unwrap_or(Position(u32::MAX));
            if position < known {
                has_grown |= self.timeline.writes(var).iter().any(|write| (position..known).contains(&write.latest));
                self.first_reread.insert(var, position);
            }
        }
        has_grown
    }
}
