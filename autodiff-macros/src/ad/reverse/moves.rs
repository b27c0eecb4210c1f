//! Which data the function only passes on. Reading it again in the reverse sweep would take a copy of all of it.

use crate::analysis::activity::Activity;
use crate::ir::*;

/// The places that the instruction may move out of.
pub fn moved<'a>(vars: &'a Vars, inst: &'a Inst) -> impl Iterator<Item = Place> + 'a {
    let consumes = matches!(
        inst.op,
        Op::Use | Op::Store | Op::Push | Op::Insert | Op::Construct(_) | Op::Call(_) | Op::Forward(..)
    );
    let taken = inst.args.iter().filter(move |arg| consumes && matches!(arg, Arg::Value(_) | Arg::Read(_)));
    taken.filter_map(Arg::source).filter(|place| may_move(vars, place))
}

pub fn may_move(vars: &Vars, place: &Place) -> bool {
    let ty = vars.place_ty(place);
    can_move_from(vars, place) && !ty.is_copy() && ty != Ty::Record
}

pub fn can_move_from(vars: &Vars, place: &Place) -> bool {
    vars[place.root].role.is_owned() && place.has_only_fields()
}

/// Has `inst` take a copy of each argument that it would move and that `is_needed` elsewhere. A receiver is left alone.
pub fn spare_arguments(inst: &mut Inst, is_needed: &dyn Fn(&Place) -> bool) {
    let has_receiver = matches!(inst.op, Op::Call(Callee::Method { .. }) | Op::Forward(Callee::Method { .. }, _));
    for arg in inst.args.iter_mut().skip(has_receiver.into()).filter(|arg| matches!(arg, Arg::Value(_) | Arg::Read(_)))
    {
        arg.source().filter(is_needed).into_iter().for_each(|place| *arg = Arg::Duplicate(place));
    }
}

/// Whether `part` is `whole` or lies in it.
pub fn lies_in(part: &Place, whole: &Place) -> bool {
    part.root == whole.root && part.path.starts_with(&whole.path)
}

/// The active places that are moved, less those whose copy costs no more than what the function does to them anyway:
/// it makes them, or has a loop over their length.
pub fn passed_on(function: &Function, activity: &Activity) -> VarMap<Vec<Place>> {
    let (vars, mut passed) = (&function.vars, VarMap::<Vec<Place>>::new());
    let (mut made, mut measured) = (VarSet::new(), VarMap::<Vec<&Place>>::new());
    let mut note = |place: Place| {
        if activity.is_active(place.root) && !passed.get(&place.root).is_some_and(|known| known.contains(&place)) {
            passed.or_default(place.root).push(place);
        }
    };
    function.result.var().map(Place::from).filter(|place| may_move(vars, place)).into_iter().for_each(&mut note);
    each_inst(&function.body, &mut |inst| {
        moved(vars, inst).for_each(&mut note);
        match (&inst.op, inst.result()) {
            (_, Some(count)) if vars[count].ty == Ty::Int => {
                let mut places = Vec::from_iter(inst.places().filter(|_| matches!(inst.op, Op::Len | Op::Pure(_))));
                for place in inst.inputs().filter_map(|input| measured.get(&input)).flatten() {
                    places.extend(Some(*place).filter(|place| !places.contains(place)));
                }
                measured.insert(count, places);
            }
            (Op::Construct(_) | Op::Pure(_), Some(var)) if matches!(vars[var].ty, Ty::Seq(..)) => _ = made.insert(var),
            (Op::Store, _) => inst.written().filter_map(Place::as_var).for_each(|var| _ = made.remove(&var)),
            _ => {}
        }
    });
    made.iter().for_each(|var| _ = passed.remove(&var));
    each_stmt(&function.body, &mut |stmt| {
        let Stmt::Loop(Loop { kind: LoopKind::Range { end: Operand::Var(end), .. }, body, .. }) = stmt else { return };
        for sequence in measured.get(end).into_iter().flatten() {
            let Some(places) = passed.get_mut(&sequence.root) else { continue };
            let is_moved_inside = any_inst(body, &|inst| moved(vars, inst).any(|place| lies_in(sequence, &place)));
            places.retain(|place| is_moved_inside || !lies_in(sequence, place));
        }
    });
    passed
}
