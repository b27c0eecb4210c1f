//! Gets each forward value to the reverse code that needs it, and assembles the two sweeps.
//!
//! The values that are not computed again are *residuals*. A block's go into one record when the block ends. A loop
//! pushes its record on a tape, a branch leaves its record in a variable that is a residual of an enclosing block, and
//! the function's own are captured by the pullback. The reverse sweep binds them to the same variables again.

mod branches;
mod calls;
mod checkpoints;
mod fusion;
mod inputs;
mod intervals;
mod loops;
mod min_cut;
mod ownership;
mod policy;
mod tapes;
mod to_be_recorded;

use proc_macro2::Span;

use self::calls::CalledAgain;
use self::fusion::Fusion;
use self::policy::Policy;
use self::tapes::PendingTape;
use self::to_be_recorded::ToBeRecorded;
use super::explain::{Fate, Report};
use super::transpose::{Node, Region, Transposed};
use super::{Context, Sweeps, effect};
use crate::ir::*;
use crate::opt::dead_code::{self, Panics};
use crate::opt::numbering;

/// Writes the sweeps' code. Returns the forward reads that the reverse sweep repeats, and what was decided.
pub fn assemble(cx: Context<'_>, transposed: Transposed<'_>, sweeps: &mut Sweeps) -> (Vec<(Var, Position)>, Report) {
    let Sweeps { vars, forward, reverse, captured, memory, .. } = sweeps;
    let Transposed { body, inverses, shapes, watch } = transposed;
    let (known, tbr) = (vars.clone(), &ToBeRecorded::of(cx, &body, inverses));
    let (policy, fusion) = (&Policy::new(cx, &known, tbr), Fusion::new(vars));
    let (memory, (blocks, tapes, found, report)) = (*memory, Default::default());
    let mut planner = Planner { cx, vars, tbr, policy, fusion, shapes, memory, watch, blocks, tapes, found, report };

    let body = planner.region(Surroundings::default(), body);
    let (declarations, tapes) = planner.declare_tapes(0);
    (*forward, *reverse, *captured) = ([declarations, body.forward].concat(), body.reverse, body.residuals);
    captured.extend(tapes.into_iter().chain(planner.finish_fusion(forward, reverse)));
    if planner.pullbacks_in(captured) > 1 {
        sweeps.pullbacks = captured.iter().copied().filter(|var| planner.pullbacks_in(&[*var]) > 0).collect();
    }
    let Planner { found, report, fusion, .. } = planner;
    sweeps.params.iter_mut().for_each(|param| param.is_reread = found.provided.contains(&param.var));
    sweeps.is_fused = fusion.is_used();

    captured.extend(sweeps.returned.iter().flat_map(Place::index_vars));
    dead_code::remove(forward, vars, captured.iter().copied().chain([sweeps.result]), Panics::Keep);
    ownership::keep_alive(forward, vars, &found.stored);
    numbering::reuse_in(reverse, vars);
    dead_code::remove(reverse, vars, fusion.checked, Panics::AlreadyChecked);
    if any_inst(reverse, &|inst| inst.roots().any(|var| var == watch)) {
        forward.insert(0, Stmt::op([watch], Op::Runtime(Helper::Watch), [memory.into()], Span::call_site()));
        captured.push(watch);
    }
    (found.rereads, report)
}

struct Planner<'a> {
    cx: Context<'a>,
    vars: &'a mut Vars,
    tbr: &'a ToBeRecorded,
    policy: &'a Policy<'a>,
    fusion: Fusion,
    shapes: VarMap<Var>,
    /// The runtime's `Memory`, and what tells the pullback that it has run out.
    memory: Var,
    watch: Var,
    blocks: Vec<OpenBlock>,
    tapes: Vec<PendingTape>,
    found: Found,
    report: Report,
}

/// What the reverse code so far has asked for.
#[derive(Default)]
struct Found {
    /// The forward variables that it can name, and those of them that are stored.
    provided: VarSet,
    stored: VarSet,
    rereads: Vec<(Var, Position)>,
    /// How many pullbacks each wrapper or branch's record has room for.
    pullbacks: VarMap<usize>,
}

#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// How many branches lie between a block and the function's or loop's own.
    branches: usize,
    /// Whether it is inside a loop that the reverse sweep may run again.
    is_replayed: bool,
    /// Whether the outermost loop around it is [fused](fusion), and no other is run again without being so.
    is_fused: bool,
    /// Whether it is inside a loop that the user has declared safe to repeat.
    may_repeat: bool,
}

#[derive(Default)]
struct OpenBlock {
    around: Surroundings,
    /// The last forward position that the reverse sweep has not undone yet.
    horizon: Position,
    /// To run before its forward code.
    declarations: Block,
    /// To run before the reverse code of the current node.
    recomputed: Block,
    residuals: Vec<Var>,
    /// Each value that may be a reference, with the form in which it is stored.
    owned: Vec<(Var, Var)>,
    called_again: Vec<CalledAgain>,
}

struct Assembled {
    forward: Block,
    reverse: Block,
    residuals: Vec<Var>,
    /// Whether its forward code leaves sums to its reverse code.
    defers: bool,
}

impl Planner<'_> {
    fn region(&mut self, around: Surroundings, region: Region<'_>) -> Assembled {
        self.blocks.push(OpenBlock { around, ..OpenBlock::default() });
        let (mut forward, mut reverse) = (Vec::new(), Block::new());
        for (node, end) in region.into_iter().rev() {
            self.current().horizon = end;
            let (ahead, back) = self.node(node);
            reverse.append(&mut self.current().recomputed);
            reverse.extend(back);
            forward.push(ahead);
        }
        let OpenBlock { residuals, owned, called_again, declarations, .. } = self.blocks.pop().expect("just pushed");
        let mut forward = declarations.into_iter().chain(forward.into_iter().rev().flatten()).collect();
        self.end_borrows(&mut forward, owned);
        self.note_origins(&mut forward);
        self.wrap_calls(&mut forward, called_again);
        Assembled { forward, reverse, residuals, defers: false }
    }

    fn current(&mut self) -> &mut OpenBlock {
        self.blocks.last_mut().expect("a block is open")
    }

    fn around(&self) -> Surroundings {
        self.blocks[self.blocks.len() - 1].around
    }

    /// How far the reverse sweep has come in the block that defines `var`.
    fn horizon(&self, var: Var) -> Position {
        self.blocks[self.tbr.definitions[&var].depth()].horizon
    }

    /// The node's forward and reverse code.
    fn node(&mut self, node: Node<'_>) -> (Block, Block) {
        match node {
            Node::Inst(forward, reverse) => self
                .replay_call(&forward, &reverse)
                .unwrap_or_else(|| (self.with_rerun_check(forward), self.supplied(reverse))),
            Node::Forward(stmt) => (vec![stmt.clone()], Block::new()),
            Node::Reverse(code) => (Block::new(), self.supplied(code)),
            Node::If(condition, sides) => self.branch(condition, sides),
            Node::LoopTest(side) => (vec![Stmt::Hole(side)], Block::new()),
            Node::Loop { source, trip, opening, body } => {
                let (mut reverse, (forward, reversed)) = (self.supplied(opening), self.repeat(source, trip, body));
                reverse.extend(reversed);
                (forward, reverse)
            }
        }
    }

    fn supplied(&mut self, code: Block) -> Block {
        each_inst(&code, &mut |inst| self.supply_inputs(inst));
        code
    }

    fn supply_inputs(&mut self, inst: &Inst) {
        // Reverse code has a position only where it reads memory as some forward instruction saw it.
        if inst.position > Position(0) {
            self.found.rereads.extend(inst.places().map(|place| (place.root, inst.position)));
        }
        inst.inputs().for_each(|var| self.supply(var));
    }

    fn supply_operand(&mut self, operand: &Operand) {
        operand.var().into_iter().for_each(|var| self.supply(var));
    }

    /// Makes a forward variable available to the reverse code of the current node.
    fn supply(&mut self, var: Var) {
        let Some(depth) = self.tbr.definitions.get(&var).map(|definition| definition.depth()) else { return };
        if !self.found.provided.insert(var) || !self.policy.is_value(var) {
            return;
        }
        if let Some(inst) = self.policy.recomputation(var, self.horizon(var)) {
            let is_counter = matches!(inst.op, Op::Runtime(Helper::SteppedUp | Helper::SteppedDown));
            self.note(var, if is_counter { Fate::Inverted } else { Fate::Recomputed });
            if let Op::Forward(..) = inst.op {
                return self.call_again(var, inst, depth);
            }
            self.supply_inputs(&inst);
            return self.blocks[depth].recomputed.push(inst.into());
        }
        self.note(var, Fate::Stored);
        self.found.stored.insert(var);
        let owned = self.policy.may_be_reference(var).then(|| self.owned_form(var, depth));
        let (lend, block) = (owned.map(|owned| self.lend(var, owned)), &mut self.blocks[depth]);
        block.residuals.push(owned.unwrap_or(var));
        block.recomputed.extend(lend);
    }

    /// Says that reverse code defines `var` itself.
    fn made_again(&mut self, var: Var) {
        self.found.provided.insert(var);
        self.note(var, Fate::Recomputed);
    }

    fn note(&mut self, var: Var, fate: Fate) {
        self.describe_as(var, self.tbr.source(var));
        self.report.fates.insert(var, fate);
    }

    fn describe_as(&mut self, var: Var, source: Option<&Inst>) {
        self.report.sources.extend(source.filter(|_| self.cx.settings.explain).map(|source| (var, source.clone())));
    }

    fn inst(&mut self, block: &mut Block, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        self.vars.define(block, op, args, ty, Span::call_site())
    }

    fn stop_if_full(&self) -> Stmt {
        effect(Helper::StopIfFull, [self.watch.into()])
    }

    /// Ends a forward block by making its record.
    fn pack(&mut self, block: &mut Block, record: &[Var]) -> Arg {
        let (tuple, fields) = (Op::Construct(Constructor::Tuple), record.iter().copied().map(Arg::from));
        Arg::from(if let [only] = record { *only } else { self.inst(block, tuple, fields, Ty::Record) })
    }
}

/// Binds the variables of the record that `helper` gets from `source`.
fn unpack(record: Vec<Var>, helper: Helper, source: Arg) -> Stmt {
    Stmt::op(record, Op::Runtime(helper), [source], Span::call_site())
}
