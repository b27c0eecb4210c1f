//! Reports each way that a derivative could be lost, and has rustc check those that depend on types.
//!
//! A cell, a lock or a `&mut` inside a constant is a way back in for a value that is handed to plain code beside it.
//! So each such constant has to be *sealed*.

use crate::analysis::activity::{Activity, is_constant_param};
use crate::errors::Errors;
use crate::ir::*;

struct Sealer<'a> {
    function: &'a Function,
    activity: &'a Activity,
    /// What is varied if plain variables pass it on. They carry no derivative, but their values can still be hidden.
    exposed: &'a Activity,
    /// For each variable, those that it may share memory with.
    made_from: Vec<Vec<Var>>,
    /// What plain code makes a useful value from.
    read_back: VarSet,
    /// References whose targets are checked instead.
    aliases: VarSet,
    uses: Vec<usize>,
    closures: VarMap<&'a Inst>,
}

pub fn guard(function: &mut Function, activity: &Activity, errors: &mut Errors) {
    let vars = &function.vars;
    let is_lost = |place: &Place| is_constant_param(function, place.root) && vars.place_ty(place).may_have_derivative();
    each_inst(&function.body, &mut |inst| match &inst.op {
        _ if !activity.flows_through(vars, inst) => {}
        Op::Opaque(Opaque { refusal: Some(refusal), .. }) => errors.at(refusal.span, &refusal.message),
        op if inst.written().any(is_lost) && !matches!(op, Op::Call(_)) => {
            let message = "an active value is written to a parameter that is not active, so its derivative would be lost; \
                           add the parameter to `wrt(..)`, or wrap the value in `detach(..)`";
            errors.at(inst.span, message);
        }
        _ => {}
    });
    function.body = with_checks(function, activity, &Activity::cut_at(function, |_| false));
}

fn with_checks(function: &Function, activity: &Activity, exposed: &Activity) -> Block {
    let Function { vars, body, .. } = function;
    let (mut made_from, mut read_back, mut closures) = (vec![Vec::new(); vars.len()], VarSet::new(), VarMap::new());
    let mut aliases = VarSet::new();
    each_inst(body, &mut |inst| {
        // Nothing can be written through a copied number, or through a shared borrow of a type with no cell.
        let is_read_only = |arg: &&Arg| match arg {
            Arg::Ref(place) => vars[place.root].ty.is_fully_known(),
            Arg::Mut(_) => false,
            copied => vars.arg_ty(copied).is_scalar(),
        };
        let sources = || inst.args.iter().filter(|arg| !is_read_only(arg)).filter_map(Arg::root);
        inst.results.iter().for_each(|var| made_from[var.index()].extend(sources()));
        if matches!(&inst.op, Op::Opaque(opaque) if *opaque.code.means() == Meaning::Alias) {
            aliases.extend(inst.result());
        }
        match inst.op {
            Op::Opaque(_) | Op::Call(_) if inst.results.iter().any(|var| activity.is_useful(*var)) => {
                read_back.extend(sources());
            }
            Op::Lambda(_) => closures.extend(inst.result().map(|var| (var, inst))),
            _ => {}
        }
    });
    let uses = use_counts([&body[..]], vars.len());
    let sealer = Sealer { function, activity, exposed, made_from, read_back, aliases, uses, closures };
    let mut checked = body.clone();
    rewrite(&mut checked, &mut |stmt, block| {
        block.extend(stmt.inst().into_iter().flat_map(|inst| sealer.checks(inst)).map(Stmt::from));
        block.push(stmt);
    });
    checked
}

impl Sealer<'_> {
    fn checks(&self, inst: &Inst) -> Vec<Inst> {
        let vars = &self.function.vars;
        let only_looks = inst.result().is_some_and(|var| vars[var].ty == Ty::Constant);
        let may_keep = matches!(inst.op, Op::Opaque(_) | Op::Call(_) | Op::Store) && !only_looks;
        if !may_keep || !self.exposed.has_varied_input(vars, inst) || self.activity.flows_through(vars, inst) {
            return Vec::new();
        }
        // A variable that is assigned whole may have no value yet.
        let is_assigned = matches!(inst.op, Op::Store) && inst.written().any(|place| place.path.is_empty());
        let captured = inst.roots().filter_map(|var| self.closures.get(&var)).flat_map(|made| &made.args);
        let places = inst.args[usize::from(is_assigned)..].iter().chain(captured).filter_map(Arg::source);
        let is_for_effect = inst.results.iter().all(|var| self.is_ignored(*var));
        let check = |place: Place| {
            let is_carrier = is_for_effect && self.any_source(place.root, &|var| self.read_back.contains(&var));
            // A store runs no code that could take a lock.
            let depth = (!matches!(inst.op, Op::Store)).then(|| Operand::Lit(Lit::Bool(is_carrier)).into());
            let args = [Arg::Ref(place)].into_iter().chain(depth);
            Inst { position: inst.position, ..Inst::new([], Op::Runtime(Helper::Sealed), args, inst.span) }
        };
        places.filter(|place| self.is_suspect(place, inst)).map(check).collect()
    }

    fn is_suspect(&self, place: &Place, inst: &Inst) -> bool {
        let vars = &self.function.vars;
        let reaches_result = |var: Var| {
            let can_hold = !vars[var].ty.is_fully_known() || vars[var].role.is_writable();
            can_hold && (self.activity.is_useful(var) || is_constant_param(self.function, var))
        };
        !self.exposed.is_varied_at(place.root, Position(inst.position.0 - 1))
            && !self.aliases.contains(&place.root)
            && !vars.place_ty(place).is_fully_known()
            && vars.place_ty(place).may_have_derivative()
            && !matches!(vars[place.root].role, Role::Global(_))
            && self.any_source(place.root, &reaches_result)
    }

    /// Whether nothing is done with the value, but perhaps to `unwrap` it.
    fn is_ignored(&self, var: Var) -> bool {
        let Function { vars, result, .. } = self.function;
        let dependent = || vars.iter().find(|other| self.made_from[other.index()].contains(&var));
        match self.uses[var.index()] {
            _ if result.var() == Some(var) => false,
            1 => dependent().is_some_and(|next| !vars[next].ty.is_scalar() && self.is_ignored(next)),
            uses => uses == 0,
        }
    }

    fn any_source(&self, var: Var, test: &dyn Fn(Var) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![var], VarSet::new());
        while let Some(var) = pending.pop() {
            if test(var) {
                return true;
            }
            pending.extend(self.made_from[var.index()].iter().filter(|source| seen.insert(**source)));
        }
        false
    }
}
