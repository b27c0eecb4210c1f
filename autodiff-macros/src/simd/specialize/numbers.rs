//! Which open values to take for indices, and whether guards on memory would prove every type.

use super::loads::is_open;
use crate::ir::*;

/// The open variables that are to be `usize`s. The others are to be floats. Fails if some value's type would not
/// follow from the places that the code reads and writes.
pub fn indices(code: &[Stmt], vars: &Vars, locals: &VarSet) -> Option<VarSet> {
    let mut facts = Facts { vars, locals, groups: Vec::new(), integers: VarSet::new(), proven: VarSet::new() };
    each_inst(code, &mut |inst| facts.inst(inst));
    let Facts { groups, mut integers, mut proven, .. } = facts;
    let is_known = |var: &Var| !is_open(&vars[*var].ty);
    for var in groups.iter().flatten().copied().filter(is_known) {
        // An `Int` may be any integer, so it proves nothing.
        if vars[var].ty.peeled().is_float() {
            proven.insert(var)
        } else {
            integers.insert(var)
        };
    }
    [&mut integers, &mut proven].into_iter().for_each(|set| spread(set, &groups));

    let open = || locals.iter().filter(|var| !is_known(var));
    let is_used = |var: &Var| groups.iter().flatten().any(|other| other == var);
    let is_sound = open().filter(is_used).all(|var| proven.contains(&var))
        && integers.iter().all(|var| matches!(vars[var].ty.peeled(), Ty::Unknown | Ty::Int | Ty::Bool));
    let is_beside_bool =
        |group: &Vec<Var>| group.iter().any(|var| vars[*var].ty == Ty::Bool) && !group.iter().all(is_known);
    (is_sound && !groups.iter().any(is_beside_bool)).then(|| open().filter(|var| integers.contains(var)).collect())
}

fn spread(set: &mut VarSet, groups: &[Vec<Var>]) {
    loop {
        let size = set.len();
        for group in groups.iter().chain(groups.iter().rev()) {
            if group.iter().any(|var| set.contains(var)) {
                set.extend(group);
            }
        }
        if set.len() == size {
            return;
        }
    }
}

struct Facts<'a> {
    vars: &'a Vars,
    locals: &'a VarSet,
    /// Variables that have one type, if any of them is a number.
    groups: Vec<Vec<Var>>,
    integers: VarSet,
    /// Those whose type a guard settles.
    proven: VarSet,
}

impl Facts<'_> {
    fn inst(&mut self, inst: &Inst) {
        self.integers.extend(inst.places().flat_map(Place::index_vars));
        let is_memory = |arg: &Arg| arg.place().is_some_and(|place| !self.locals.contains(&place.root));
        let alike = match &inst.op {
            Op::Math(Prim::Select) => &inst.args[1..],
            Op::Math(Prim::Powi) | Op::Overloaded(Overload::Prim(Prim::Powi)) => &inst.args[..1],
            Op::Use
            | Op::Store
            | Op::Update(_)
            | Op::Push
            | Op::Math(_)
            | Op::Overloaded(_)
            | Op::Binary(_)
            | Op::Call(_) => &inst.args[..],
            _ => &[],
        };
        let result = inst.result().filter(|_| !matches!(inst.op, Op::Binary(binary) if binary.comparison().is_some()));
        let group: Vec<_> = alike.iter().filter(|arg| !is_memory(arg)).filter_map(Arg::root).chain(result).collect();

        let is_integer = |arg: &Arg| *self.vars.arg_ty(arg).peeled() == Ty::Int;
        if alike.iter().any(is_integer) {
            self.integers.extend(&group);
        }
        if matches!(inst.op, Op::Call(_)) || alike.iter().any(|arg| is_memory(arg) && !is_integer(arg)) {
            self.proven.extend(&group);
        }
        // People cast counts. A float of another type would stop the vectorizer anyway.
        if matches!(inst.op, Op::Convert(_)) {
            self.integers.extend(inst.args[0].root().filter(|var| self.vars[*var].ty == Ty::Unknown));
        }
        self.groups.push(group);
    }
}
