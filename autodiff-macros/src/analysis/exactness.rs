//! Finds the values that decide something, so that no sum is reordered, no product fused and no vector function used
//! on the way to them.
//!
//! To decide is to go into a comparison, an index, an integer, a function with jumps or plain code. `max`, `min`, `abs`
//! and `clamp` are continuous, so they decide nothing. A value that goes into a call decides if the callee says so, and
//! one that goes into the result if the caller does.

use crate::analysis::activity::Activity;
use crate::ir::*;

/// What can be learnt of the code on the other side of a call.
#[derive(Clone, Copy)]
pub struct Boundary {
    /// What holds for the result and for `&mut` parameters.
    pub outputs: Exactness,
    /// Whether callees and operators say if they decide. Otherwise they are taken to.
    pub can_ask: bool,
}

/// Sets the exactness of every variable.
pub fn mark(function: &mut Function, boundary: Boundary) {
    let activity = Activity::of(function);
    let (vars, activity) = (&function.vars, Some(&activity).filter(|_| boundary.can_ask));
    let mut flow = Flow { vars, activity, helpers: VarMap::new(), sources: VarMap::new(), demands: Vec::new() };
    flow.block(&function.body);
    let written =
        function.params.iter().map(|param| param.var).filter(|var| matches!(vars[*var].role, Role::Exclusive));
    flow.demands.extend(written.chain(function.result.var()).map(|var| (var, boundary.outputs)));

    let Flow { sources, mut demands, .. } = flow;
    while let Some((var, demand)) = demands.pop() {
        let info = &mut function.vars[var];
        if info.ty.may_have_derivative() && !info.exactness.includes(demand) {
            info.exactness |= demand;
            demands.extend(sources.get(&var).into_iter().flatten().map(|source| (*source, info.exactness)));
        }
    }
}

/// Whether the marked function decides by a parameter, whatever its callees and operators do.
pub fn decides_by_arguments(vars: &Vars, params: impl IntoIterator<Item = Var>) -> bool {
    params.into_iter().any(|param| vars[param].exactness.is_always())
}

/// When the vector forms of helpers may not stand in for the calls in this code.
pub fn of_helpers(block: &[Stmt], vars: &Vars) -> Exactness {
    helper_results(block).into_iter().fold(Exactness::NEVER, |all, var| all | vars[var].exactness)
}

fn helper_results(block: &[Stmt]) -> Vec<Var> {
    let mut results = Vec::new();
    each_inst(block, &mut |inst| results.extend(inst.result().filter(|_| matches!(inst.op, Op::Elementwise(_)))));
    results
}

/// When a callee has to give exact outputs.
pub fn of_outputs(call: &Inst, vars: &Vars) -> Exactness {
    let outputs = call.written().map(|place| place.root).chain(call.result());
    outputs.fold(Exactness::NEVER, |all, var| all | vars[var].exactness)
}

struct Flow<'a> {
    vars: &'a Vars,
    /// `None` where no callee or operator can be asked.
    activity: Option<&'a Activity>,
    /// What each use of a helper's vector form asks of its arguments, by its result.
    helpers: VarMap<Exactness>,
    sources: VarMap<Vec<Var>>,
    demands: Vec<(Var, Exactness)>,
}

impl Flow<'_> {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Inst(inst) => self.inst(inst),
                Stmt::If(versions) if self.vars.is_version_test(&versions.condition) => self.pair_helpers(versions),
                Stmt::Loop(Loop { kind: LoopKind::Build { result, element, .. }, .. }) => {
                    self.sources.or_default(*result).extend(element.var());
                }
                _ => stmt.each_own_use(&mut |var| self.demands.push((var, Exactness::ALWAYS))),
            }
            stmt.blocks().into_iter().for_each(|inner| self.block(inner));
        }
    }

    /// The second version calls the same helpers in the same order, and there they can be asked.
    fn pair_helpers(&mut self, versions: &If) {
        let (forms, mut calls) = (helper_results(&versions.then), Vec::new());
        each_inst(&versions.otherwise, &mut |inst| {
            calls.extend(matches!(inst.op, Op::Call(_)).then(|| self.demand(inst, 0)))
        });
        if forms.len() != calls.len() {
            // A split product has copied some.
            calls = vec![calls.into_iter().fold(Exactness::NEVER, |all, call| all | call); forms.len()];
        }
        self.helpers.extend(forms.into_iter().zip(calls));
    }

    fn inst(&mut self, inst: &Inst) {
        if inst.op.is_length() || inst.result().is_some_and(|result| self.vars.is_version_test(&result.into())) {
            return;
        }
        if let Op::Lambda(lambda) = &inst.op {
            let outer = self.activity.take();
            self.block(&lambda.body);
            self.activity = outer;
            let written = lambda.params.iter().copied().filter(|param| self.vars[*param].role.is_writable());
            self.demands.extend(written.chain(lambda.result.var()).map(|output| (output, Exactness::ALWAYS)));
        }
        let indices = inst.places().flat_map(Place::index_vars);
        self.demands.extend(indices.map(|index| (index, Exactness::ALWAYS)));
        let holds_floats = |arg: &Arg| self.vars.arg_ty(arg).may_have_derivative();
        for (index, arg) in inst.args.iter().enumerate().filter(|(_, arg)| holds_floats(arg)) {
            let Some(input) = arg.root() else { continue };
            self.demands.push((input, self.demand(inst, index)));
            let written = inst.args.iter().filter(|arg| matches!(arg, Arg::Mut(_)) && holds_floats(arg));
            for output in written.filter_map(Arg::root).chain(inst.results.iter().copied()) {
                self.sources.or_default(output).push(input);
            }
        }
    }

    /// What the instruction itself asks of an argument, whatever becomes of its result.
    fn demand(&self, inst: &Inst, index: usize) -> Exactness {
        let can_ask = || self.activity.is_some_and(|activity| activity.flows_through(self.vars, inst));
        match &inst.op {
            Op::Math(prim) | Op::Overloaded(Overload::Prim(prim) | Overload::Assign(prim)) if prim.jumps(index) => {
                Exactness::ALWAYS
            }
            Op::Overloaded(_) if can_ask() => Exactness::FOR_OPERATORS,
            Op::Call(callee) if can_ask() && !matches!(callee, Callee::Closure) => Exactness::for_call(inst.results[0]),
            Op::Elementwise(_) => self.helpers.get(&inst.results[0]).copied().unwrap_or(Exactness::ALWAYS),
            Op::Convert(_) if self.vars[inst.results[0]].ty.is_float() => Exactness::NEVER,
            Op::Use | Op::Same(_) | Op::Unwrap | Op::Construct(_) | Op::Math(_) | Op::Runtime(_) => Exactness::NEVER,
            op if op.is_write() => Exactness::NEVER,
            _ => Exactness::ALWAYS,
        }
    }
}
