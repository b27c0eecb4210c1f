//! Gets each forward value to the reverse code that needs it, and assembles the two sweeps.
//!
//! A block's stored values go into one record when the block ends. A loop pushes its record on a tape, a branch leaves
//! its record in a variable that an enclosing block stores in turn, and the function's own are captured by the
//! pullback. The reverse sweep binds them to the same variables again.

use std::cmp::Reverse;

use proc_macro2::Span;

use super::adjoint::Adjoint;
use super::calls::CalledAgain;
use super::explain::{Fate, LoopNote, Report};
use super::fusion::Fusion;
use super::keep::{end_borrow, keep_alive};
use super::loops::PendingTape;
use super::memory::Memory;
use super::parts::returned_place;
use super::policy::Policy;
use super::survey::Survey;
use super::{Node, Region, Settings, Sweeps, SweptParam};
use crate::analysis::activity::Activity;
use crate::ir::*;
use crate::lean::sorted_by;
use crate::opt::dead_code::{self, Panics};

pub struct Plan {
    pub sweeps: Sweeps,
    /// The earliest forward read of each variable that the reverse sweep repeats.
    pub rereads: VarMap<Position>,
    pub report: Report,
}

pub fn assemble(
    function: &Function,
    activity: &Activity,
    memory: &Memory,
    adjoint: Adjoint,
    settings: Settings,
) -> Plan {
    let Adjoint { mut vars, body, result, seed, gradients, inverses, shapes, storage, watch } = adjoint;
    let policy = Policy::new(
        &vars,
        activity,
        memory,
        Survey::of(&function.params, &body, inverses, &vars, settings.vectorizer),
        settings,
    );
    let (blocks, provided, stored, rereads, tapes, loop_tests, open_ranges, report) = Default::default();
    let (params, fusion) = (function.params.iter().map(|param| param.var).collect(), Fusion::new(function, &mut vars));
    let mut planner = Planner {
        vars,
        policy,
        fusion,
        params,
        shapes,
        memory: storage,
        watch,
        blocks,
        provided,
        stored,
        rereads,
        tapes,
        loop_tests,
        open_ranges,
        pullbacks: VarMap::new(),
        is_replayed: false,
        may_repeat: false,
        report,
    };

    let Assembled { forward, mut reverse, stored: mut captured } = planner.region(body);
    let (declarations, tapes) = planner.declare_tapes(0);
    let mut forward = [declarations, forward].concat();
    captured.extend(tapes.into_iter().chain(planner.finish_fusion(&mut forward, &mut reverse)));
    let has_several = planner.pullbacks_in(&captured) > 1;
    let pullbacks = captured.iter().copied().filter(|var| has_several && planner.pullbacks_in(&[*var]) > 0).collect();
    let Planner { mut vars, provided, stored, rereads, report, fusion, .. } = planner;

    let returned = returned_place(function);
    captured.extend(returned.iter().flat_map(Place::index_vars));
    dead_code::remove(&mut forward, &vars, captured.iter().copied().chain([result]), Panics::Keep);
    keep_alive(&mut forward, &vars, &stored);
    crate::opt::numbering::reuse_in(&mut reverse, &mut vars);
    dead_code::remove(&mut reverse, &vars, fusion.checked.iter().copied(), Panics::AlreadyChecked);
    if use_counts([&reverse[..]], vars.len())[watch.index()] > 0 {
        forward.insert(0, Inst::new([watch], Op::Runtime(Helper::Watch), [storage.into()], Span::call_site()).into());
        captured.push(watch);
    }

    let swept = |(param, adjoint): (&Param, Option<Var>)| SweptParam {
        var: param.var,
        adjoint,
        is_reread: provided.contains(&param.var),
        is_taken: false,
    };
    let params = function.params.iter().zip(gradients).map(swept).collect();
    let (memory, is_fused) = (storage, fusion.is_used());
    let sweeps = Sweeps {
        vars,
        memory,
        forward,
        result,
        captured,
        pullbacks,
        reverse,
        seed,
        returned,
        params,
        is_fused,
        operators: Vec::new(),
        explanation: None,
    };
    Plan { sweeps, rereads, report }
}

#[derive(Default)]
pub struct OpenBlock {
    /// The last forward position that the reverse sweep has not undone yet.
    horizon: Position,
    /// To run before the reverse code of the current node.
    pub recomputed: Block,
    pub stored: Vec<Var>,
    /// Each value that may be a reference, with the form in which it is stored.
    pub owned: Vec<(Var, Var)>,
    pub called_again: Vec<CalledAgain>,
    /// How many branches lie between it and the function's or loop's own block.
    pub branches: usize,
    /// To run before its forward code.
    pub declarations: Block,
}

pub struct Assembled {
    pub forward: Block,
    pub reverse: Block,
    pub stored: Vec<Var>,
}

pub struct Planner<'a> {
    pub vars: Vars,
    pub policy: Policy<'a>,
    pub fusion: Fusion<'a>,
    pub params: VarSet,
    /// The variable that holds each one's shape.
    pub shapes: VarMap<Var>,
    /// The runtime's `Memory`, and what tells the pullback that it has run out.
    pub memory: Var,
    watch: Var,
    pub blocks: Vec<OpenBlock>,
    /// The forward variables that reverse code can name, and those of them that are stored.
    pub provided: VarSet,
    stored: VarSet,
    rereads: VarMap<Position>,
    pub tapes: Vec<PendingTape>,
    /// The branches that the holes in forward code stand for.
    pub loop_tests: Vec<If>,
    /// The index of each counted loop, with its end.
    pub open_ranges: VarMap<(Operand, Operand)>,
    /// How many pullbacks each wrapper or branch's record has room for.
    pub pullbacks: VarMap<usize>,
    /// Whether the current code is inside a loop that the reverse sweep may run again.
    pub is_replayed: bool,
    /// Whether it is inside a loop that the user has declared safe to repeat.
    pub may_repeat: bool,
    pub report: Report,
}

impl Planner<'_> {
    pub(super) fn region(&mut self, region: Region) -> Assembled {
        self.region_in(0, region)
    }

    /// A region that is inside this many branches.
    pub(super) fn region_in(&mut self, branches: usize, region: Region) -> Assembled {
        self.blocks.push(OpenBlock { branches, ..OpenBlock::default() });
        let (mut forward, mut reverse) = (Vec::new(), Block::new());
        for (node, end) in region.nodes.into_iter().rev() {
            self.current().horizon = end;
            let (ahead, back) = self.node(node);
            reverse.append(&mut self.current().recomputed);
            reverse.extend(back);
            forward.push(ahead);
        }
        let OpenBlock { stored, owned, called_again, declarations, .. } = self.blocks.pop().expect("just pushed");
        let mut forward: Block = declarations.into_iter().chain(forward.into_iter().rev().flatten()).collect();
        // A later value may borrow from an earlier one, so it goes first.
        let place = |pair: &(Var, Var)| (forward.iter().position(|stmt| stmt.defined().contains(&pair.0)), *pair);
        for (_, pair) in sorted_by(owned.iter().map(place).collect(), |(place, _)| Reverse(*place)) {
            end_borrow(&mut forward, &self.vars, &self.policy.memory.timeline, pair, self.origin(pair.0));
        }
        self.take_lenses(&mut forward);
        self.wrap_calls(&mut forward, called_again);
        Assembled { forward, reverse, stored }
    }

    pub(super) fn current(&mut self) -> &mut OpenBlock {
        self.blocks.last_mut().expect("a block is open")
    }

    /// How far the reverse sweep has come in the block that defines `var`.
    pub(super) fn horizon(&self, var: Var) -> Position {
        self.blocks[self.policy.survey.definitions[&var].depth()].horizon
    }

    /// The node's forward and reverse code.
    fn node(&mut self, node: Node) -> (Block, Block) {
        match node {
            Node::Inst { forward, reverse } => match self.replay_call(&forward, &reverse) {
                Some((plain, reverse)) => (vec![plain.into()], reverse),
                None => (self.with_rerun_check(forward), self.supplied(reverse)),
            },
            Node::Declare(var) => (vec![Stmt::Declare(var)], Block::new()),
            Node::Unreversed(stmt) => (vec![stmt], Block::new()),
            Node::Reverse(code) => (Block::new(), self.supplied(code)),
            Node::If { condition, sides } => self.branch(condition, sides),
            Node::LoopTest(test) => {
                self.loop_tests.push(test);
                (vec![Stmt::Hole(0)], Block::new())
            }
            Node::Loop { source, trip, opening, body } => {
                let mut reverse = self.supplied(opening);
                self.open_range(&source.kind);
                let (forward, reversed) = self.repeat(&source, trip, body);
                reverse.extend(reversed);
                (forward, reverse)
            }
        }
    }

    pub(super) fn supplied(&mut self, code: Block) -> Block {
        each_inst(&code, &mut |inst| self.supply_inputs(inst));
        code
    }

    pub(super) fn supply_inputs(&mut self, inst: &Inst) {
        // Reverse code has a position only where it reads memory as some forward instruction saw it.
        if inst.position > Position(0) {
            inst.places().for_each(|place| self.reread(place.root, inst.position));
        }
        inst.inputs().for_each(|var| self.supply(var));
    }

    pub(super) fn reread(&mut self, var: Var, position: Position) {
        let first = self.rereads.or_insert(var, position);
        *first = position.min(*first);
    }

    /// Makes a forward variable available to the reverse code of the current node.
    pub(super) fn supply(&mut self, var: Var) {
        let Some(definition) = self.policy.survey.definitions.get(&var).filter(|_| !self.provided.contains(&var))
        else {
            return;
        };
        let (depth, is_given) = (definition.depth(), definition.is_loop_index || !self.vars[var].role.is_owned());
        self.provided.insert(var);
        if is_given {
            return;
        }
        if let Some(inst) = self.policy.recomputation(&self.vars, var, self.horizon(var)) {
            let is_counter = matches!(inst.op, Op::Runtime(Helper::SteppedUp | Helper::SteppedDown));
            self.note(var, if is_counter { Fate::Inverted } else { Fate::Recomputed });
            if let Op::Forward(..) = inst.op {
                return self.call_again(var, inst, depth);
            }
            self.supply_inputs(&inst);
            self.blocks[depth].recomputed.push(inst.into());
        } else if self.policy.may_be_reference(&self.vars, var) {
            self.note(var, Fate::Stored);
            let owned = self.owned_form(var);
            let (lend, block) = (self.lend(var, owned), &mut self.blocks[depth]);
            block.owned.push((var, owned));
            block.stored.push(owned);
            block.recomputed.push(lend);
        } else {
            self.note(var, Fate::Stored);
            self.stored.insert(var);
            self.blocks[depth].stored.push(var);
        }
    }

    /// A variable for `var` in a form that borrows nothing.
    pub(super) fn owned_form(&mut self, var: Var) -> Var {
        self.stored.insert(var);
        let owned = self.vars.add(Name::Prefixed("owned_", var), Ty::Record, Role::Value, self.vars[var].span);
        if let Some(source) = self.report.sources.get(&var).cloned() {
            self.describe_as(owned, &source);
        }
        owned
    }

    /// Gets `var` back from that form.
    pub(super) fn lend(&mut self, var: Var, owned: Var) -> Stmt {
        let halves = [Arg::Read(Place::from(owned).field(0)), Arg::Ref(Place::from(owned).field(1))];
        let mut lend = Inst::new([var], Op::Runtime(Helper::Lend), halves, self.vars[var].span);
        if let Some((origin, part)) = self.origin(var).zip(self.policy.memory.parts.get(var)) {
            lend.op = Op::Pure(Code(quote::quote!(__arg2.lend(__arg0, __arg1, __arg3))));
            lend.args.extend([Arg::Read(origin.into()), Arg::Ref(part.whole.clone())]);
            self.reread(part.whole.root, part.position);
            lend.inputs().for_each(|input| self.supply(input));
        }
        lend.into()
    }

    pub(super) fn describe_as(&mut self, var: Var, source: &Inst) {
        self.report.sources.extend(self.policy.settings.explain.then(|| (var, source.clone())));
    }

    pub(super) fn supply_operand(&mut self, operand: &Operand) {
        operand.var().into_iter().for_each(|var| self.supply(var));
    }

    /// Says that reverse code defines `var` itself.
    pub(super) fn made_again(&mut self, var: Var) {
        self.provided.insert(var);
        self.note(var, Fate::Recomputed);
    }

    /// Has a block that the reverse sweep runs again keep its own values, which then are not stored.
    pub(super) fn keep_alive_in(&mut self, body: &mut Assembled) {
        keep_alive(&mut body.forward, &self.vars, &self.stored);
        each_stmt(&body.forward, &mut |stmt| stmt.defined().iter().for_each(|var| _ = self.stored.remove(var)));
        let mut pending = body.stored.clone();
        while let Some(var) = pending.pop() {
            pending.extend(self.report.branches.get(&var).into_iter().flatten());
            if let Some(fate) = self.report.fates.get_mut(&var) {
                *fate = Fate::Recomputed;
            }
        }
    }

    pub(super) fn note(&mut self, var: Var, fate: Fate) {
        if self.policy.settings.explain {
            let source = self.policy.survey.definitions.get(&var).and_then(|definition| definition.source.clone());
            self.report.sources.extend(source.map(|inst| (var, inst)));
            self.report.fates.insert(var, fate);
        }
    }

    pub(super) fn note_loop(&mut self, note: LoopNote) {
        self.report.loops.push(note);
    }

    pub(super) fn inst(&mut self, block: &mut Block, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        let result = self.vars.temporary(ty, Span::call_site());
        block.push(Inst::new([result], op, args, Span::call_site()).into());
        result
    }

    pub(super) fn named(&mut self, name: &str, ty: Ty, span: Span) -> Var {
        self.vars.add(Name::Given(name.to_owned()), ty, Role::Mutable, span)
    }

    pub(super) fn stop_if_full(&self) -> Stmt {
        effect(Helper::StopIfFull, [self.watch.into()])
    }

    /// Ends a forward block by making its record.
    pub(super) fn pack(&mut self, block: &mut Block, record: &[Var]) -> Arg {
        match record {
            [only] => (*only).into(),
            _ => self
                .inst(block, Op::Construct(Constructor::Tuple), record.iter().copied().map(Arg::from), Ty::Record)
                .into(),
        }
    }
}

/// A call of the runtime's that gives nothing.
pub fn effect(helper: Helper, args: impl IntoIterator<Item = Arg>) -> Stmt {
    Inst::new([], Op::Runtime(helper), args, Span::call_site()).into()
}
