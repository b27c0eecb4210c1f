//! Which values a derivative flows through: those that are *varied* by an active parameter and *useful* to a result.

use crate::analysis::timeline::{Timeline, extent};
use crate::ir::*;

#[derive(Default)]
pub struct Activity {
    /// Where each variable first depends on an active parameter. It is taken to do so from then on.
    varied_from: VarMap<Position>,
    useful: VarSet,
}

/// One step that a derivative can take.
struct Edge {
    position: Position,
    inputs: Vec<Var>,
    /// Each with the first position at which it holds what flowed.
    outputs: Vec<(Var, Position)>,
    /// It is a call that gives a lens. Only a derivative does that, so its outputs count as active in any case.
    lends: bool,
}

impl Activity {
    /// The function must be [numbered](number).
    pub fn of(function: &Function) -> Self {
        Self::cut_at(function, |var| function.vars[var].is_plain)
    }

    /// What would be active if the calls that give lenses were plain ones.
    pub fn without_lenses(function: &Function) -> Self {
        let edges = edges(function).into_iter().map(|edge| Edge { lends: false, ..edge });
        Self::along(edges.collect(), function, &|var| function.vars[var].is_plain)
    }

    /// Nothing flows through the variables for which `is_cut` holds.
    pub fn cut_at(function: &Function, is_cut: impl Fn(Var) -> bool) -> Self {
        Self::along(edges(function), function, &is_cut)
    }

    fn along(edges: Vec<Edge>, function: &Function, is_cut: &dyn Fn(Var) -> bool) -> Self {
        let (Function { vars, params, .. }, mut activity) = (function, Self::default());
        let (mut readers, mut writers) = (vec![Vec::new(); vars.len()], vec![Vec::new(); vars.len()]);
        for edge in &edges {
            edge.inputs.iter().for_each(|var| readers[var.index()].push(edge));
            edge.outputs.iter().for_each(|(var, _)| writers[var.index()].push(edge));
        }

        let is_sink = |var: Var| is_cut(var) || is_constant_param(function, var);
        let sources = params.iter().map(|param| param.var).chain(vars.iter().filter(|var| vars[*var].is_tainted));
        let mut pending: Vec<_> = sources.map(|var| (var, Position(0))).collect();
        pending.extend(edges.iter().filter(|edge| edge.lends).flat_map(|edge| &edge.outputs));
        while let Some((var, from)) = pending.pop() {
            if !activity.is_varied_at(var, from) && !is_sink(var) {
                let known = activity.varied_from.insert(var, from);
                let reached = |edge: &&&Edge| edge.position >= from && known.is_none_or(|known| edge.position < known);
                pending.extend(readers[var.index()].iter().filter(reached).flat_map(|edge| &edge.outputs));
            }
        }

        let outputs = params.iter().map(|param| param.var).filter(|var| vars[*var].role.is_writable());
        let lent = edges.iter().filter(|edge| edge.lends).flat_map(|edge| &edge.outputs).map(|(var, _)| *var);
        let mut pending: Vec<_> = outputs.chain(function.result.var()).chain(lent).collect();
        while let Some(var) = pending.pop() {
            if vars[var].ty.may_have_derivative() && !is_cut(var) && activity.useful.insert(var) {
                pending.extend(writers[var.index()].iter().flat_map(|edge| &edge.inputs));
            }
        }
        activity
    }

    pub fn is_useful(&self, var: Var) -> bool {
        self.useful.contains(&var)
    }

    pub(super) fn is_varied_at(&self, var: Var, position: Position) -> bool {
        self.varied_from.get(&var).is_some_and(|from| *from <= position)
    }

    pub fn is_active_at(&self, var: Var, position: Position) -> bool {
        self.is_varied_at(var, position) && self.is_useful(var)
    }

    pub fn is_active(&self, var: Var) -> bool {
        self.is_active_at(var, Position(u32::MAX))
    }

    pub fn is_active_arg(&self, vars: &Vars, arg: &Arg, position: Position) -> bool {
        carrier(vars, arg).is_some_and(|root| self.is_active_at(root, position))
    }

    pub(super) fn has_varied_input(&self, vars: &Vars, inst: &Inst) -> bool {
        inst.op.carries_derivative()
            && inst.args.iter().filter_map(|arg| carrier(vars, arg)).any(|root| self.is_varied_at(root, inst.position))
    }

    /// Whether a derivative flows through the instruction.
    pub fn flows_through(&self, vars: &Vars, inst: &Inst) -> bool {
        self.has_varied_input(vars, inst) && outputs(vars, inst).any(|var| self.is_useful(var))
    }

    /// Whether a closure parameter may be given a value that depends on the other active parameters.
    pub fn reaches_closures(function: &Function) -> bool {
        let is_closure =
            |var: Var| function.params.iter().any(|p| p.var == var && function.vars[var].ty == Ty::Closure);
        let activity = Self::cut_at(function, |var| function.vars[var].is_plain || is_closure(var));
        let (vars, mut given, mut used) = (&function.vars, VarSet::new(), VarSet::new());
        let is_handed_on = |inst: &Inst| inst.roots().any(is_closure) && !matches!(inst.op, Op::Call(Callee::Closure));
        // One that can change may give back in one call what it was given in another.
        each_inst(&function.body, &mut |inst| {
            if let Some(closure) = inst.written().map(|place| place.root).find(|var| is_closure(*var)) {
                given.extend(activity.has_varied_input(vars, inst).then_some(closure));
                used.extend(outputs(vars, inst).any(|var| activity.is_useful(var)).then_some(closure));
            }
        });
        given.iter().any(|closure| used.contains(&closure))
            || any_inst(&function.body, &|inst| {
                is_handed_on(inst) || inst.roots().any(is_closure) && activity.flows_through(vars, inst)
            })
    }
}

pub(super) fn is_constant_param(function: &Function, var: Var) -> bool {
    function.params.iter().any(|param| param.var == var && !param.is_active)
}

/// The variable whose derivative the argument carries, if it can carry one.
fn carrier(vars: &Vars, arg: &Arg) -> Option<Var> {
    arg.root().filter(|_| vars.arg_ty(arg).may_have_derivative())
}

fn outputs<'a>(vars: &'a Vars, inst: &'a Inst) -> impl Iterator<Item = Var> + 'a {
    let written = inst.args.iter().filter(|arg| matches!(arg, Arg::Mut(_))).filter_map(|arg| carrier(vars, arg));
    let written = written.filter(|var| !matches!(&inst.op, Op::Lambda(lambda) if !lambda.state.contains(var)));
    inst.results.iter().copied().filter(|var| vars[*var].ty.may_have_derivative()).chain(written)
}

fn edges(function: &Function) -> Vec<Edge> {
    let (vars, timeline, mut edges) = (&function.vars, Timeline::of(function), Vec::new());
    each_stmt(&function.body, &mut |stmt| match stmt {
        Stmt::Inst(inst) if inst.op.carries_derivative() => {
            let from = |var| timeline.write_at(var, inst.position).map_or(inst.position, |write| write.earliest);
            // What a call gives a closure reaches the closure's state.
            let closure = inst.result().filter(|_| matches!(inst.op, Op::Lambda(_)));
            let inputs = inst.args.iter().filter_map(|arg| carrier(vars, arg)).chain(closure).collect();
            let outputs = outputs(vars, inst).map(|var| (var, from(var))).collect();
            let lends = inst.lends(vars);
            edges.push(Edge { position: inst.position, inputs, outputs, lends });
        }
        Stmt::Loop(Loop { kind: LoopKind::Build { result, element, .. }, body, .. }) => {
            let position = extent(body).unwrap_or_default().1;
            edges.push(Edge {
                position,
                inputs: Vec::from_iter(element.var()),
                outputs: vec![(*result, position)],
                lends: false,
            });
        }
        _ => {}
    });
    edges
}
