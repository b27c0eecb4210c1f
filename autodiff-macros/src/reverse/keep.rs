//! Keeps the values that the reverse sweep needs from being moved away.

use std::collections::{HashMap, HashSet};

use crate::ir::*;

/// Copies a value wherever the user's code moves it before the forward sweep has finished with it.
pub fn keep_alive(forward: &mut Block, vars: &Vars, stored: &HashSet<Var>) {
    let mut needed_until: HashMap<_, _> = stored.iter().map(|var| (*var, usize::MAX)).collect();
    let mut order = 0;
    each_inst(forward, &mut |inst| {
        order += 1;
        if matches!(inst.op, Op::Runtime(Helper::Shape | Helper::FieldShape | Helper::Count)) {
            let until = needed_until.entry(inst.args[0].root().expect("it takes a place")).or_default();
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
            let ty = vars.place_ty(&place);
            let may_move =
                vars[place.root].role.is_owned() && place.has_only_fields() && !ty.is_copy() && ty != Ty::Record;
            if may_move && needed_until.get(&place.root).is_some_and(|until| order < *until) {
                *arg = Arg::Duplicate(place);
            }
        }
    });
}
