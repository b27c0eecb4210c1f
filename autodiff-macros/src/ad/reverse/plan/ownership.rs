//! Keeps the values that the reverse sweep needs from being moved away, and from borrowing anything.

use std::cmp::Reverse;

use quote::quote;

use super::{Assembled, Planner};
use crate::ad::reverse::explain::Fate;
use crate::ad::reverse::moves::{lies_in, may_move, moved, spare_arguments};
use crate::ir::*;
use crate::lean::sorted_by;

/// Copies a value wherever the user's code moves it before the forward sweep has finished with it.
pub fn keep_alive(forward: &mut Block, vars: &Vars, stored: &VarSet) {
    each_block_mut(forward, &mut |block| measure_before_moves(block, vars));
    let mut replaced = Vec::new();
    find_replaced(forward, vars, Vec::new(), &mut replaced);
    let mut needed_until: VarMap<_> = stored.iter().map(|var| (var, usize::MAX)).collect();
    let mut order = 0;
    each_inst(forward, &mut |inst| {
        order += 1;
        if inst.op.is_shape() || matches!(inst.op, Op::Runtime(Helper::Count)) {
            let until = needed_until.or_default(inst.args[0].root().expect("it takes a place"));
            *until = order.max(*until);
        }
    });
    order = 0;
    each_inst_mut(forward, &mut |inst| {
        order += 1;
        let only_looks = matches!(inst.op, Op::Binary(_) | Op::Pure(_) | Op::Residual(_) | Op::Same(_) | Op::Opaque(_))
            || matches!(inst.op, Op::Overloaded(Overload::Tangent { .. }));
        let position = inst.position;
        let is_needed = |place: &Place| {
            needed_until.get(&place.root).is_some_and(|until| order < *until)
                && may_move(vars, place)
                && !replaced.iter().any(|(at, moved)| *at == position && moved == place)
        };
        // Only the user's own instructions have positions.
        if position > Position(0) && !only_looks {
            spare_arguments(inst, &is_needed);
        }
    });
}

/// Takes the shape of what an assignment overwrites before that is moved away, as in `x = f(x)`.
fn measure_before_moves(block: &mut Block, vars: &Vars) {
    for at in 0..block.len() {
        let shape = block[at].inst().filter(|inst| inst.op.is_shape());
        let Some(measured) = shape.and_then(|inst| inst.args[0].place()).filter(|place| may_move(vars, place)) else {
            continue;
        };
        let any = |index: usize, test: &dyn Fn(&Inst) -> bool| any_inst(&block[index..=index], test);
        let changes = |inst: &Inst| inst.written().any(|place| !place.is_visibly_disjoint(measured));
        let moves = |inst: &Inst| {
            inst.roots().any(|root| root == measured.root)
                && moved(vars, inst).any(|place| !place.is_visibly_disjoint(measured))
        };
        let leaves_alone = |index: &usize| !block[*index].defined().contains(&measured.root) && !any(*index, &changes);
        let first = (0..at).rev().take_while(leaves_alone).filter(|index| any(*index, &moves)).last().unwrap_or(at);
        block[first..=at].rotate_right(1);
    }
}

/// Lists the moves out of places that are assigned before anything else names them. `assigned` are such places at the
/// end of the block.
fn find_replaced(block: &[Stmt], vars: &Vars, mut assigned: Vec<Place>, found: &mut Vec<(Position, Place)>) {
    for stmt in block.iter().rev() {
        match stmt {
            Stmt::Inst(inst) if !assigned.is_empty() => {
                let is_replaced = |place: &Place| assigned.iter().any(|whole| lies_in(place, whole));
                found.extend(moved(vars, inst).filter(is_replaced).map(|place| (inst.position, place)));
            }
            Stmt::If(_) => {
                stmt.blocks().into_iter().for_each(|side| find_replaced(side, vars, assigned.clone(), found))
            }
            Stmt::Loop(repeat) => find_replaced(&repeat.body, vars, Vec::new(), found),
            _ => {}
        }
        if !assigned.is_empty() {
            each_inst(std::slice::from_ref(stmt), &mut |inst| {
                for named in inst.args.iter().filter_map(Arg::source) {
                    assigned.retain(|place| place.is_visibly_disjoint(&named));
                }
            });
        }
        if let Stmt::Inst(inst @ Inst { op: Op::Store, .. }) = stmt {
            assigned.extend(inst.written().filter(|place| may_move(vars, place)).cloned());
        }
    }
}

impl Planner<'_> {
    /// Has a block that the reverse sweep runs again keep its own values, which then are not stored.
    pub(super) fn keep_alive_in(&mut self, body: &mut Assembled) {
        keep_alive(&mut body.forward, self.vars, &self.found.stored);
        bound_in(&body.forward).iter().for_each(|var| _ = self.found.stored.remove(&var));
        let mut pending = body.residuals.clone();
        while let Some(var) = pending.pop() {
            pending.extend(self.report.branches.get(&var).into_iter().flatten());
            self.report.fates.get_mut(&var).into_iter().for_each(|fate| *fate = Fate::Recomputed);
        }
    }

    /// A variable for `var`, which the block at `depth` defines, in a form that borrows nothing.
    pub(super) fn owned_form(&mut self, var: Var, depth: usize) -> Var {
        let owned = self.vars.add(Name::Prefixed("owned_", var), Ty::Record, Role::Value, self.vars[var].span);
        self.describe_as(owned, self.tbr.source(var));
        self.blocks[depth].owned.push((var, owned));
        owned
    }

    /// Moves each value to that form. If it turns out to be a reference, that gets a copy of its target, unless it is a
    /// projection.
    pub(super) fn end_borrows(&self, block: &mut Block, owned: Vec<(Var, Var)>) {
        let is_overwritten = |inst: &Inst| {
            let last_write = |place: &Place| self.cx.memory.timeline.writes(place.root).last();
            inst.places().filter_map(last_write).any(|write| write.position > inst.position)
        };
        // A later value may borrow from an earlier one, so it goes first.
        let placed = owned.into_iter().map(|(var, owned)| (definition(block, var), var, owned)).collect();
        for (_, var, owned) in sorted_by(placed, |(at, ..)| Reverse(*at)) {
            let start = definition(block, var).filter(|_| origins(block, var).into_iter().any(is_overwritten));
            let end = start.map_or(block.len(), |start| last_use(block, self.vars, var, start) + 1);
            let mut keep = Inst::new([owned], Op::Runtime(Helper::Keep), [Arg::from(var)], self.vars[var].span);
            if let Some(origin) = self.origin(var) {
                keep.op = Op::Pure(Code(quote!(__rt::Origin::keep(__arg1, __arg0))));
                keep.args.push(Arg::Ref(origin.into()));
            }
            block.insert(end, keep.into());
        }
    }

    /// Gets `var` back from that form.
    pub(super) fn lend(&mut self, var: Var, owned: Var) -> Stmt {
        let halves = [Arg::Read(Place::from(owned).field(0)), Arg::Ref(Place::from(owned).field(1))];
        let mut lend = Inst::new([var], Op::Runtime(Helper::Lend), halves, self.vars[var].span);
        if let Some((origin, projection)) = self.origin(var).zip(self.cx.memory.projections.get(var)) {
            lend.op = Op::Pure(Code(quote!(__arg2.lend(__arg0, __arg1, __arg3))));
            lend.args.extend([Arg::Read(origin.into()), Arg::Ref(projection.whole.clone())]);
            self.found.rereads.push((projection.whole.root, projection.position));
            self.supply_inputs(&lend);
        }
        lend.into()
    }

    /// Has the shape of each possible projection in the block say where it lies, if its call's pullback knows.
    pub(super) fn note_origins(&self, forward: &mut Block) {
        for stmt in forward {
            if let Stmt::Inst(inst @ Inst { op: Op::Runtime(Helper::Shape), .. }) = stmt
                && let Some(result) = inst.args[0].root().filter(|var| self.shapes.get(var) == inst.results.first())
                && let Some(argument) = self.cx.memory.projections.get(result).map(|projection| projection.argument)
                && let Some(call @ Inst { op: Op::Forward(..), .. }) = self.tbr.source(result)
            {
                inst.op = Op::Pure(Code(quote!(__rt::OriginOf::<#argument, _, _>(__arg1, __arg0).get())));
                inst.args.push(Arg::Ref(call.results[1].into()));
            }
        }
    }

    /// That shape, if `var` can be found again from it.
    pub(super) fn origin(&self, var: Var) -> Option<Var> {
        self.cx.memory.can_find_again(var).then(|| self.shapes[&var])
    }
}

fn definition(block: &[Stmt], var: Var) -> Option<usize> {
    block.iter().position(|stmt| stmt.defined().contains(&var))
}

/// The instructions that make `var`, through copies of parts and through the branches that join in it.
fn origins(block: &[Stmt], var: Var) -> Vec<&Inst> {
    let Some(start) = definition(block, var) else { return Vec::new() };
    if let Stmt::Inst(inst) = &block[start] {
        let copied = inst.roots().filter(|_| matches!(inst.op, Op::Use));
        return copied.flat_map(|whole| origins(&block[..start], whole)).chain([inst]).collect();
    }
    let is_join = |inst: &&Inst| matches!(inst.op, Op::Store) && inst.args[0].root() == Some(var);
    let mut found = Vec::new();
    each_stmt(&block[start..], &mut |stmt| {
        for side in stmt.blocks() {
            let joined = side.iter().filter_map(Stmt::inst).filter(is_join).filter_map(|store| store.args[1].root());
            found.extend(joined.flat_map(|value| origins(side, value)));
        }
    });
    found
}

/// The last statement from `start` on that names `var`, or anything that may borrow from it.
fn last_use(block: &[Stmt], vars: &Vars, var: Var, start: usize) -> usize {
    let (mut borrowers, mut last) = (VarSet::from_iter([var]), start);
    for index in start..block.len() {
        each_stmt(&block[index..=index], &mut |stmt| {
            if stmt.own_uses().iter().any(|used| borrowers.contains(used)) {
                last = index;
            }
            let Stmt::Inst(inst) = stmt else { return };
            let lends =
                |arg: &Arg| !matches!(arg, Arg::Read(_)) && arg.root().is_some_and(|var| borrowers.contains(&var));
            if inst.args.iter().any(lends) && !matches!(inst.op, Op::Runtime(_)) {
                let may_borrow = |var: &Var| !vars[*var].ty.is_fully_known() || vars[*var].ty.holds_reference();
                let made = inst.results.iter().copied().chain(inst.written().map(|place| place.root));
                borrowers.extend(made.filter(|var| may_borrow(var) && vars[*var].ty != Ty::Record));
            }
        });
    }
    last
}
