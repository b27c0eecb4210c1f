//! Keeps the values that the reverse sweep needs from being moved away, and from borrowing anything.

use super::moves::{lies_in, may_move, moved};
use crate::analysis::timeline::Timeline;
use crate::ir::*;

/// Copies a value wherever the user's code moves it before the forward sweep has finished with it.
pub fn keep_alive(forward: &mut Block, vars: &Vars, stored: &VarSet) {
    each_block_mut(forward, &mut |block| measure_before_moves(block, vars));
    let mut replaced = Vec::new();
    find_replaced(forward, vars, Vec::new(), &mut replaced);
    let mut needed_until: VarMap<_> = stored.iter().map(|var| (var, usize::MAX)).collect();
    let mut order = 0;
    each_inst(forward, &mut |inst| {
        order += 1;
        if matches!(inst.op, Op::Runtime(Helper::Shape | Helper::FieldShape | Helper::Count)) {
            let until = needed_until.or_default(inst.args[0].root().expect("it takes a place"));
            *until = order.max(*until);
        }
    });
    order = 0;
    each_inst_mut(forward, &mut |inst| {
        order += 1;
        let is_users = inst.position > Position(0);
        let is_receiver = |index| {
            index == 0 && matches!(inst.op, Op::Call(Callee::Method { .. }) | Op::Forward(Callee::Method { .. }, _))
        };
        let consumes = !matches!(
            inst.op,
            Op::Binary(_)
                | Op::Pure(_)
                | Op::Residual(_)
                | Op::Same(_)
                | Op::Opaque(_)
                | Op::Overloaded(Overload::Tangent { .. })
        );
        for (index, arg) in inst.args.iter_mut().enumerate().filter(|_| is_users && consumes) {
            let Some(place) =
                arg.source().filter(|_| matches!(arg, Arg::Value(_) | Arg::Read(_)) && !is_receiver(index))
            else {
                continue;
            };
            if may_move(vars, &place)
                && needed_until.get(&place.root).is_some_and(|until| order < *until)
                && !replaced.iter().any(|(position, moved)| *position == inst.position && *moved == place)
            {
                *arg = Arg::Duplicate(place);
            }
        }
    });
}

/// Takes the shape of what an assignment overwrites before that is moved away, as in `x = f(x)`.
fn measure_before_moves(block: &mut Block, vars: &Vars) {
    for at in 0..block.len() {
        let Stmt::Inst(Inst { op: Op::Runtime(Helper::Shape | Helper::FieldShape), args, .. }) = &block[at] else {
            continue;
        };
        let Some(measured) = args[0].place().filter(|place| may_move(vars, place)) else { continue };
        let mut first = at;
        for index in (0..at).rev() {
            let (mut changes, mut moves) = (block[index].defined().contains(&measured.root), false);
            each_inst(&block[index..=index], &mut |inst| {
                changes |= inst.written().any(|place| !place.is_visibly_disjoint(measured));
                moves |= inst.roots().any(|root| root == measured.root)
                    && moved(vars, inst).any(|place| !place.is_visibly_disjoint(measured));
            });
            if changes {
                break;
            }
            first = if moves { index } else { first };
        }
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

/// Moves `var`, which `block` defines, to `owned`. If it turns out to be a reference, that gets a copy of its target,
/// unless its `origin` is a lens.
pub fn end_borrow(block: &mut Block, vars: &Vars, timeline: &Timeline, (var, owned): (Var, Var), origin: Option<Var>) {
    let is_overwritten = |inst: &Inst| {
        let is_written_later = |root| timeline.writes(root).last().is_some_and(|write| write.position > inst.position);
        inst.places().any(|place| is_written_later(place.root))
    };
    let start = definition(block, var).filter(|_| origins(block, var).into_iter().any(is_overwritten));
    let end = start.map_or(block.len(), |start| last_use(block, vars, var, start) + 1);
    let mut keep = Inst::new([owned], Op::Runtime(Helper::Keep), [Arg::from(var)], vars[var].span);
    if let Some(origin) = origin {
        keep.op = Op::Pure(Code(quote::quote!(__rt::Origin::keep(__arg1, __arg0))));
        keep.args.push(Arg::Ref(origin.into()));
    }
    block.insert(end, keep.into());
}

fn definition(block: &[Stmt], var: Var) -> Option<usize> {
    block.iter().position(|stmt| stmt.defined().contains(&var))
}

/// The instructions that make `var`, through copies of parts and through the branches that join in it.
fn origins(block: &[Stmt], var: Var) -> Vec<&Inst> {
    let Some(start) = definition(block, var) else { return Vec::new() };
    match &block[start] {
        Stmt::Inst(inst) => {
            let copied = inst.args.iter().filter_map(Arg::root).filter(|_| matches!(inst.op, Op::Use));
            copied.flat_map(|whole| origins(&block[..start], whole)).chain([inst]).collect()
        }
        _ => {
            let mut found = Vec::new();
            each_stmt(&block[start..], &mut |stmt| {
                for branch in stmt.blocks() {
                    let joined = branch.iter().filter_map(|stmt| match stmt {
                        Stmt::Inst(Inst { op: Op::Store, args, .. }) if args[0].root() == Some(var) => args[1].root(),
                        _ => None,
                    });
                    found.extend(joined.flat_map(|value| origins(branch, value)));
                }
            });
            found
        }
    }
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
