//! Walks the function backwards, pairing each statement with its reverse code.

use std::collections::HashMap;

use super::counters::leaves;
use super::fold::Foldable;
use super::ledger::Ledger;
use super::memory::Memory;
use super::twins::twin_reads;
use super::{Node, Region, Settings};
use crate::analysis::activity::Activity;
use crate::analysis::timeline::extent;
use crate::ir::*;
use crate::lean::Each;

pub struct Adjoint {
    pub vars: Vars,
    pub body: Region,
    pub result: Var,
    pub seed: Var,
    /// For each parameter, what its gradient is added to.
    pub gradients: Vec<Option<Var>>,
    pub inverses: VarMap<Inst>,
    pub shapes: VarMap<Var>,
    /// The runtime's `Memory`, and what tells the pullback that it has run out.
    pub storage: Var,
    pub watch: Var,
}

pub struct Deriver<'a> {
    pub activity: &'a Activity,
    pub memory: &'a Memory,
    pub settings: Settings,
    pub ledger: Ledger,
    /// Forward instructions to run before and after the current one, for the reverse code to use.
    pub before: Vec<Inst>,
    pub after: Vec<Inst>,
    /// The final value of each running maximum or minimum.
    pub extrema: VarMap<Var>,
    /// The instruction that makes each closure.
    pub lambdas: VarMap<Inst>,
    /// For each load of a counter, and each repeated read, another way to get the value.
    pub inverses: VarMap<Inst>,
    pub foldable: Foldable,
    /// How many loops are around the current statement, and the parts from outside them that they name.
    pub loops: usize,
    pub unbound: VarSet,
    /// For the result of a conversion, the sum that takes its adjoint.
    pub wide_sums: VarMap<Var>,
    pub storage: Var,
    pub watch: Var,
}

pub fn derive(function: &Function, activity: &Activity, memory: &Memory, settings: Settings) -> Adjoint {
    let mut ledger = Ledger::new(function.vars.clone());
    ledger.borrow_adjoints(&memory.parts);
    let [storage, watch] = ["memory", "watch"]
        .each(|name| ledger.vars.add(Name::Given(name.to_owned()), Ty::Record, Role::Value, ledger.span));
    let (before, after, extrema, inverses) = Default::default();
    let mut lambdas = VarMap::new();
    each_inst(&function.body, &mut |inst| {
        lambdas.extend(inst.result().filter(|_| matches!(inst.op, Op::Lambda(_))).map(|var| (var, inst.clone())));
    });
    let mut deriver = Deriver {
        activity,
        memory,
        settings,
        ledger,
        before,
        after,
        extrema,
        lambdas,
        inverses,
        foldable: Foldable::of(function),
        loops: 0,
        unbound: VarSet::new(),
        wide_sums: VarMap::new(),
        storage,
        watch,
    };
    let ledger = &mut deriver.ledger;
    let (span, result_ty) = (ledger.span, function.vars.operand_ty(&function.result));

    let gradients: Vec<_> = function
        .params
        .iter()
        .map(|param| {
            let role =
                if let Role::Exclusive = function.vars[param.var].role { Role::Exclusive } else { Role::Optional };
            param.is_active.then(|| ledger.adjoint_var(param.var, role))
        })
        .collect();
    let is_owned = |var: Var| function.vars[var].role.is_owned();
    let active =
        || function.params.iter().zip(&gradients).filter_map(|(param, gradient)| Some((param.var, (*gradient)?)));
    active().filter(|(var, _)| !is_owned(*var)).for_each(|(var, gradient)| ledger.provide(var, gradient));

    let seed = ledger.vars.add(Name::Given("seed".to_owned()), result_ty.peeled().clone(), Role::Value, span);
    ledger.vars[seed].is_tangent = true;
    let result = ledger.vars.add(Name::Given("result".to_owned()), result_ty, Role::Value, span);
    let params: Vec<_> = function.params.iter().map(|param| param.var).collect();
    let start = |this: &mut Deriver<'_>| {
        if let Some(var) = function.result.var().filter(|var| activity.is_active(*var)) {
            this.ledger.transfer(&var.into(), seed.into());
        }
    };
    let finish = |this: &mut Deriver<'_>| {
        for (var, gradient) in active().filter(|(var, _)| is_owned(*var)) {
            this.hand_over(var, gradient);
        }
    };
    let mut body = deriver.region(&function.body, &params, start, finish);
    let end = Position(extent(&function.body).unwrap_or_default().1.0 + 1);
    let give = Inst { position: end, ..Inst::new([result], Op::Use, [function.result.clone().into()], span) };
    if !diverges(&function.body) {
        body.nodes.push((Node::Inst { forward: give, reverse: Block::new() }, end));
    }
    let Deriver { ledger: Ledger { vars, shapes, .. }, inverses, .. } = deriver;
    Adjoint { vars, body, result, seed, gradients, inverses, shapes, storage, watch }
}

impl Deriver<'_> {
    /// Adds a by-value parameter's adjoint to the caller's gradient.
    fn hand_over(&mut self, param: Var, gradient: Var) {
        if !self.ledger.has_adjoint(param) {
            return;
        }
        let adjoint = self.ledger.finished(param);
        match self.ledger.vars[param].ty {
            Ty::Float(_) => self.ledger.effect(Op::Update(Prim::Add), [Arg::Mut(gradient.into()), adjoint.into()]),
            _ => self.ledger.effect(Op::Runtime(Helper::Add), [Arg::Mut(gradient.into()), Arg::Ref(adjoint.into())]),
        }
    }

    /// `start` and `finish` write the reverse code that runs first and last. `params` are defined before the block.
    fn region(
        &mut self,
        block: &[Stmt],
        params: &[Var],
        start: impl FnOnce(&mut Self),
        finish: impl FnOnce(&mut Self),
    ) -> Region {
        let mut ends = Vec::new();
        for stmt in block {
            let end = extent(std::slice::from_ref(stmt)).map(|(_, last)| last);
            ends.push(end.or(ends.last().copied()).unwrap_or_default());
        }
        let mut shapes = self.shapes(block, params, &ends);
        self.ledger.enter(params.iter().chain(block.iter().flat_map(Stmt::defined)).copied());

        // Built last first.
        let mut nodes = Vec::new();
        // A block that always panics has no reverse sweep.
        let is_reached = !diverges(block);
        if is_reached {
            start(self);
        }
        self.close(&mut nodes, None, ends.last().copied().unwrap_or_default());
        for (index, stmt) in block.iter().enumerate().rev() {
            let end = ends[index];
            nodes.extend(shapes.remove(&Some(index)).into_iter().flatten().map(|shape| (plain(shape), end)));
            let node = if is_reached { self.stmt(stmt) } else { Node::Unreversed(stmt.clone()) };
            self.close(&mut nodes, Some(node), end);
        }
        finish(self);
        self.close(&mut nodes, None, Position(0));
        nodes.extend(shapes.remove(&None).into_iter().flatten().map(|shape| (plain(shape), Position(0))));
        self.ledger.leave();
        nodes.reverse();
        Region { nodes }
    }

    /// Pushes a node, last first, along with what it needs declared and computed around it.
    fn close(&mut self, nodes: &mut Vec<(Node, Position)>, node: Option<Node>, end: Position) {
        let code = std::mem::take(&mut self.ledger.code);
        let code = self.with_parts_bound(code);
        let (before, after) = (std::mem::take(&mut self.before), std::mem::take(&mut self.after));
        let around = |insts: Vec<Inst>| insts.into_iter().rev().map(|inst| plain(Inst { position: end, ..inst }));
        let declarations = Node::Reverse(self.ledger.take_declarations());
        let added = around(after).chain([declarations]).chain(node).chain([Node::Reverse(code)]).chain(around(before));
        nodes.extend(
            added.filter(|node| !matches!(node, Node::Reverse(code) if code.is_empty())).map(|node| (node, end)),
        );
    }

    /// Instructions that note the final shape of each active variable whose type does not give its zero, by the
    /// index of the statement that they follow.
    fn shapes(&mut self, block: &[Stmt], params: &[Var], ends: &[Position]) -> HashMap<Option<usize>, Vec<Inst>> {
        let defined = block
            .iter()
            .enumerate()
            .flat_map(|(index, stmt)| stmt.defined().iter().map(move |var| (Some(index), stmt, *var)));
        let defined = defined.map(|(index, stmt, var)| (index, var, reads_field(stmt)));
        let mut shapes: HashMap<_, Vec<_>> = HashMap::new();
        for (index, var, may_be_skipped) in params.iter().map(|var| (None, *var, false)).chain(defined) {
            let info = &self.ledger.vars[var];
            let is_needed = self.activity.is_active(var) || index.is_some_and(|index| is_call(&block[index]));
            if !is_needed || info.ty.peeled().is_float() || !info.role.is_owned() {
                continue;
            }
            let last_write = self.memory.timeline.writes(var).last();
            let index = index.max(last_write.map(|write| ends.partition_point(|end| *end < write.position)));
            let (span, position) = (info.span, index.map_or(Position(0), |index| ends[index]));
            let shape = self.ledger.vars.add(Name::Prefixed("shape_", var), Ty::Record, Role::Value, span);
            self.ledger.shapes.insert(var, shape);
            let helper = if may_be_skipped { Helper::FieldShape } else { Helper::Shape };
            shapes
                .entry(index)
                .or_default()
                .push(Inst { position, ..Inst::new([shape], Op::Runtime(helper), [Arg::Ref(var.into())], span) });
        }
        shapes
    }

    fn stmt(&mut self, stmt: &Stmt) -> Node {
        match stmt {
            Stmt::Inst(inst) => {
                self.ledger.span = inst.span;
                let forward = self.transpose(inst);
                let code = std::mem::take(&mut self.ledger.code);
                let mut reverse = self.with_parts_bound(code);
                self.unless_part(inst, &mut reverse);
                Node::Inst { forward, reverse }
            }
            Stmt::If(branch) => {
                let sides = [&branch.then, &branch.otherwise].each(|side| self.region(side, &[], |_| {}, |_| {}));
                Node::If { condition: branch.condition.clone(), sides }
            }
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::Declare(var) => Node::Declare(*var),
            Stmt::Labelled(..) | Stmt::Break(_) | Stmt::Hole(_) => unreachable!("jumps and holes are gone"),
        }
    }

    fn repeat(&mut self, repeat: &Loop) -> Node {
        let span = repeat.span;
        let extrema: Vec<_> = repeat.body.iter().filter_map(|stmt| self.running_extremum(stmt)).collect();
        let mut reads = Vec::new();
        for var in &extrema {
            let ty = self.ledger.vars[*var].ty.clone();
            let [first, last] = ["first_", "last_"]
                .each(|prefix| self.ledger.vars.add(Name::Prefixed(prefix, *var), ty.clone(), Role::Value, span));
            self.extrema.insert(*var, last);
            reads.push([first, last].each(|copy| Inst::new([copy], Op::Use, [Arg::Read((*var).into())], span)));
        }

        let start = |this: &mut Self| {
            if let LoopKind::Build { index, result, element: Operand::Var(element), .. } = &repeat.kind
                && this.activity.is_active(*element)
                && this.ledger.has_adjoint(*result)
            {
                let source = this.ledger.place(&Place::from(*result).then(Step::Element((*index).into())));
                this.ledger.transfer(&(*element).into(), source);
            }
        };
        let mut opening = Block::new();
        let wide_sums = self.open_wide_sums(repeat, &mut opening);
        self.loops += 1;
        let outer = std::mem::take(&mut self.unbound);
        let mut body = self.region(&repeat.body, &[], start, |_| {});
        self.loops -= 1;
        self.bind_for_loop(&mut opening);
        self.unbound.extend(outer.iter());
        self.close_wide_sums(wide_sums);
        let trip = self.ledger.vars.add(Name::Given("trip".to_owned()), Ty::Int, Role::Value, span);
        self.invert_counters(repeat, trip);
        let is_active = |var: Option<Var>| var.is_some_and(|var| self.activity.is_active(var));
        let twins = twin_reads(&repeat.body, &self.ledger.vars).into_entries();
        self.inverses.extend(twins.filter(|(_, copy)| is_active(copy.args[0].root())));
        let checkpoint =
            [repeat.steering.checkpoint, self.settings.checkpoint].into_iter().find(|c| *c != Checkpoint::Auto);
        // A loop that is run again from a saved state has to run its test again too.
        if repeat.steering.snapshots.is_none() && checkpoint != Some(Checkpoint::Recompute) {
            flatten_test(repeat, &mut body);
        }

        // The starting value wins a tie, so it claims the adjoint first, and hands it back after the loop.
        for (var, [first, last]) in extrema.into_iter().zip(reads) {
            let (adjoint, ty) = (self.ledger.place(&var.into()), self.ledger.vars[var].ty.clone());
            let args = [Arg::Mut(adjoint.clone()), first.results[0].into(), last.results[0].into()];
            let held = self.ledger.vars.temporary(ty, span);
            opening.push(Inst::new([held], Op::Runtime(Helper::Claim), args, span).into());
            // What is still unclaimed belongs to a constant that won.
            self.ledger.effect(Op::Store, [Arg::Mut(adjoint), held.into()]);
            self.before.push(first);
            self.after.push(last);
        }
        Node::Loop { source: repeat.clone(), trip, opening, body }
    }

    fn running_extremum(&self, stmt: &Stmt) -> Option<Var> {
        let Stmt::Inst(inst @ Inst { op: Op::Update(Prim::Max | Prim::Min), .. }) = stmt else { return None };
        inst.args[0].root().filter(|var| self.activity.is_active_at(*var, inst.position))
    }
}

/// Takes the body of a `while` loop out of its test, so that the test's outcome need not be stored.
fn flatten_test(repeat: &Loop, body: &mut Region) {
    // Only declarations of adjoints follow the last statement's node.
    let Some(at) = body.nodes.iter().rposition(|(node, _)| !matches!(node, Node::Reverse(_))) else { return };
    let (Some(Stmt::If(test)), [before @ .., (Node::If { sides, .. }, _)]) =
        (repeat.body.last(), &mut body.nodes[..=at])
    else {
        return;
    };
    let is_exit =
        |side: usize| leaves([&test.then, &test.otherwise][side], &repeat.exits) && !sides[side].has_reverse();
    let Some(exit) = (0..2).find(|side| is_exit(*side) && !is_exit(1 - side)) else { return };
    // In the iteration that leaves, nothing uses what the test computed, so there is nothing to reverse.
    let is_idle = |node: &Node| !node.has_reverse() || matches!(node, Node::Inst { forward, .. } if forward.is_pure());
    if !before.iter().all(|(node, _)| is_idle(node)) {
        return;
    }
    let (rest, mut test) = (std::mem::take(&mut sides[1 - exit].nodes), test.clone());
    [&mut test.then, &mut test.otherwise][1 - exit].clear();
    let end = before.last().map_or(Position(0), |(_, end)| *end);
    body.nodes.splice(at..=at, [(Node::LoopTest(test), end)].into_iter().chain(rest));
}

fn plain(forward: Inst) -> Node {
    Node::Inst { forward, reverse: Block::new() }
}

/// A call's pullback takes a seed even if its result is unused.
fn is_call(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Inst(Inst { op: Op::Call(_), .. }))
}

/// A field marked `skip` may have a type that is not `Differentiable`.
fn reads_field(stmt: &Stmt) -> bool {
    let Stmt::Inst(inst @ Inst { op: Op::Use | Op::Construct(Constructor::Binding), .. }) = stmt else { return false };
    inst.args.last().and_then(Arg::place).is_some_and(Place::passes_field)
}
