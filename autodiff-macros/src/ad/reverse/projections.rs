//! Finds the calls whose result may be a *projection*: a reference to a part of an argument, as a getter gives.
//!
//! Such a result has no adjoint and no copy of its own. See the runtime's `passing` module.

use crate::analysis::activity::Activity;
use crate::analysis::timeline::{Timeline, extent};
use crate::ir::*;

/// A call's result that is used only in ways that would suit a projection.
pub struct Projection {
    /// The argument that it may be a part of, and which one that is.
    pub whole: Place,
    pub argument: usize,
    pub position: Position,
    /// How many loops are around the call.
    pub loops: usize,
    /// Whether the argument stays as it is while the result is in scope, so that it can give the value again.
    pub is_steady: bool,
}

#[derive(Default)]
pub struct Projections {
    results: VarMap<Projection>,
    /// Other names for them.
    aliases: VarMap<Var>,
}

impl Projections {
    pub fn of(function: &Function, activity: &Activity, timeline: &Timeline) -> Self {
        let mut finder = Finder { function, activity, timeline, found: Self::default() };
        finder.block(&function.body, 0);
        finder.found
    }

    pub fn get(&self, var: Var) -> Option<&Projection> {
        self.results.get(&var)
    }

    pub fn results(&self) -> impl Iterator<Item = Var> {
        self.results.keys()
    }

    pub fn resolved(&self, var: Var) -> Var {
        self.aliases.get(&var).copied().unwrap_or(var)
    }

    /// The variable, and each that it may be a part of.
    fn lineage(&self, var: Var) -> impl Iterator<Item = Var> {
        std::iter::successors(Some(self.resolved(var)), |var| Some(self.resolved(self.get(*var)?.whole.root)))
    }
}

struct Finder<'a> {
    function: &'a Function,
    activity: &'a Activity,
    timeline: &'a Timeline,
    found: Projections,
}

impl Finder<'_> {
    fn block(&mut self, block: &[Stmt], loops: usize) {
        for (index, stmt) in block.iter().enumerate() {
            if let Stmt::Inst(call @ Inst { op: Op::Call(callee), .. }) = stmt
                && !matches!(callee, Callee::Closure | Callee::Linearized(_))
            {
                self.call(call, &block[index + 1..], loops);
            }
            let inner = loops + usize::from(matches!(stmt, Stmt::Loop(_)));
            stmt.blocks().into_iter().for_each(|block| self.block(block, inner));
        }
    }

    /// `rest` is the scope of the result.
    fn call(&mut self, call: &Inst, rest: &[Stmt], loops: usize) -> Option<()> {
        let (vars, result) = (&self.function.vars, call.result().filter(|var| self.activity.is_active(*var))?);
        let is_active = |arg: &Arg| self.activity.is_active_arg(vars, arg, call.position);
        let argument = call.args.iter().position(is_active)?;
        let (whole, info) = (call.args[argument].source()?, &vars[result]);
        let is_lent = matches!(call.args[argument], Arg::Ref(_) | Arg::Mut(_));
        let is_writable = !vars.is_value(result);
        if !(is_lent || self.found.get(self.found.resolved(whole.root)).is_some())
            || matches!(vars.place_ty(&whole).peeled(), Ty::Float(_) | Ty::Closure)
            || !matches!(info.ty, Ty::Unknown | Ty::Struct | Ty::Ref(_))
            || info.annotation.is_some()
            || info.checkpoint != Checkpoint::Auto
            || (is_writable && !matches!(info.name, Name::Temporary))
            || self.function.result.var() == Some(result)
        {
            return None;
        }
        let (names, is_indexed) = self.names(result, rest)?;
        let is_alone = call.args.iter().filter(|arg| is_active(arg)).count() == 1;
        if !(is_indexed || is_alone) || self.is_borrowed_twice(&names, whole.root, rest) {
            return None;
        }
        let end = extent(rest).map_or(call.position, |(_, last)| last);
        let is_steady = is_lent && !self.timeline.is_written_between(whole.root, Position(call.position.0 + 1), end);
        self.found.results.insert(result, Projection { whole, argument, position: call.position, loops, is_steady });
        self.found.aliases.extend(names.iter().filter(|name| *name != result).map(|name| (name, result)));
        Some(())
    }

    /// The result and its other names, if nothing needs all of its adjoint at once, and whether it is indexed.
    fn names(&self, result: Var, rest: &[Stmt]) -> Option<(VarSet, bool)> {
        let (vars, mut names) = (&self.function.vars, VarSet::from_iter([result]));
        let (mut suits, mut is_indexed) = (true, false);
        each_stmt(rest, &mut |stmt| {
            let Stmt::Inst(inst) = stmt else {
                return stmt.each_own_use(&mut |var| suits &= !names.contains(&var));
            };
            for (index, arg) in inst.args.iter().enumerate() {
                suits &= !arg.vars().skip(1).any(|var| names.contains(&var));
                let Some(place) = arg.root().filter(|root| names.contains(root)).and_then(|_| arg.source()) else {
                    continue;
                };
                is_indexed |= place.index_vars().next().is_some();
                suits &= match (&inst.op, arg) {
                    (Op::Call(Callee::Method { .. }), Arg::Mut(_)) => index == 0,
                    (Op::Lambda(_) | Op::Call(Callee::Closure), _) | (_, Arg::Mut(_)) => false,
                    (Op::Use, Arg::Value(_) | Arg::Read(_)) if place.path.is_empty() => {
                        let copy = inst.results[0];
                        names.insert(copy);
                        [copy, result].iter().all(|var| vars.is_value(*var))
                            && vars[copy].annotation.is_none()
                            && vars[copy].ty == vars[result].ty
                            && self.function.result.var() != Some(copy)
                    }
                    (op, _) => !place.path.is_empty() || matches!(op, Op::Call(_)) || !op.carries_derivative(),
                };
            }
        });
        suits.then_some((names, is_indexed))
    }

    /// A projection's adjoint is borrowed for a whole call or loop, in which nothing else may use the adjoint that it is in.
    fn is_borrowed_twice(&self, names: &VarSet, whole: Var, code: &[Stmt]) -> bool {
        let outermost = self.found.lineage(whole).last();
        let is_in_whole = |var: Var| self.found.lineage(var).last() == outermost;
        let names_any = |stmt: &Stmt, test: &dyn Fn(Var) -> bool| {
            any_inst(std::slice::from_ref(stmt), &|inst| inst.op.carries_derivative() && inst.roots().any(test))
        };
        code.iter().any(|stmt| match stmt {
            Stmt::If(_) => stmt.blocks().into_iter().any(|side| self.is_borrowed_twice(names, whole, side)),
            _ => names_any(stmt, &|var| names.contains(&var)) && names_any(stmt, &is_in_whole),
        })
    }
}

/// The place that the function returns a reference to, if it lies in a parameter and only numbers lead to it.
pub fn returned_place(function: &Function) -> Option<Place> {
    let (vars, mut source) = (&function.vars, Arg::from(function.result.clone()));
    loop {
        let place = source.source()?;
        if let Some(param) = function.params.iter().find(|param| param.var == place.root) {
            let is_number = |var: Var| vars[var].ty == Ty::Int && vars.is_value(var);
            let is_plain =
                |step: &Step| matches!(step, Step::Field(_) | Step::Index(_) | Step::Range { .. } | Step::Deref);
            let suits = param.is_active
                && matches!(vars[param.var].role, Role::Shared)
                && place.index_vars().all(is_number)
                && place.path.iter().all(is_plain)
                && !function.params.iter().any(|param| matches!(vars[param.var].role, Role::Exclusive));
            return suits.then_some(place);
        }
        let var = place.as_var().filter(|var| vars.is_value(*var) && !matches!(source, Arg::Ref(_)))?;
        let copy = function.body.iter().find(|stmt| stmt.defined() == [var])?.inst();
        source = copy.filter(|inst| matches!(inst.op, Op::Use))?.args[0].clone();
    }
}
