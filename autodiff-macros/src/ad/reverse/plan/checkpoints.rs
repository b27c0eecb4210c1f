//! Checkpointing: the reverse sweep *replays* forward code, so that its residuals are needed only for a moment.
//!
//! The forward sweep runs the code as the user wrote it. The reverse sweep puts back the state that the code started
//! from, runs the version that stores, and reverses that at once. The code keeps its own variables, which then shadow
//! the ones outside.

use quote::quote;

use super::inputs::{Inputs, Licence, Obstacle};
use super::loops::{Halves, only_accumulates};
use super::tapes::PendingTape;
use super::{Assembled, Planner};
use crate::ad::reverse::explain::{LoopNote, Method};
use crate::ad::reverse::moves::spare_arguments;
use crate::ad::reverse::{effect, open_scope, pullback_position, uses_memory};
use crate::ir::*;
use crate::opt::dead_code::{self, Panics};

impl Planner<'_> {
    /// The inputs of `body`, if the policy would have this loop run again. The error has a reason if the user asked.
    pub(super) fn replay_plan(&self, source: &Loop, body: &[Stmt]) -> Result<Inputs, Option<Obstacle>> {
        let (steering, own) = (&source.steering, source.kind.index());
        let checkpoint = self.cx.checkpoint(steering.checkpoint);
        if steering.snapshots.is_some() {
            return self.inputs(body, own, Licence::CopyAnything).map_err(Some);
        } else if steering.checkpoint == Checkpoint::Recompute {
            return self.inputs(body, own, Licence::Repeat).map_err(Some);
        }
        // Each level of loops that is run again costs one more pass, and one level already keeps storage small.
        let has_loop = any_stmt(body, &|stmt| matches!(stmt, Stmt::Loop(_)));
        let is_nested = self.around().is_replayed && checkpoint == Checkpoint::Auto && has_loop;
        let is_marked = |inst: &Inst| inst.results.iter().any(|var| self.vars[*var].checkpoint == Checkpoint::Store);
        if checkpoint == Checkpoint::Store || is_nested || any_inst(body, &is_marked) {
            return Err(None);
        }
        let inputs = self.inputs(body, own, Licence::Proven).map_err(|_| None)?;
        let is_constant = |var: &Var| !self.cx.activity.is_active(*var);
        let is_independent =
            inputs.state.iter().all(is_constant) && source.exits.is_empty() && !has_fragile_output(body, &inputs);
        let is_asked = checkpoint == Checkpoint::Recompute && !inputs.state.is_empty();
        if is_independent || is_asked { Ok(inputs) } else { Err(None) }
    }

    /// The same, now that the body is planned, and only if that saves anything.
    pub(super) fn worthwhile_replay(
        &self,
        source: &Loop,
        body: &Assembled,
        has_tapes: bool,
    ) -> Result<Inputs, Option<Obstacle>> {
        let inputs = self.replay_plan(source, &body.forward)?;
        // A copy of the state for each iteration pays only if it stands in for more than a few scalars.
        let has_bulk = has_tapes || uses_memory(&body.forward);
        let is_asked = self.cx.checkpoint(source.steering.checkpoint) == Checkpoint::Recompute;
        let is_cheap =
            self.runs_forwards(&inputs, body) || inputs.state.is_empty() || source.steering.snapshots.is_some();
        let saves_storage = (has_tapes || !body.residuals.is_empty()) && (is_cheap || (has_bulk && is_asked));
        if saves_storage || self.can_fuse(source, &inputs) { Ok(inputs) } else { Err(None) }
    }

    /// Whether the iterations can be reversed in their own order, so that a constant state carries on as it did.
    fn runs_forwards(&self, inputs: &Inputs, body: &Assembled) -> bool {
        let is_constant = |var: &Var| !self.cx.activity.is_active(*var) && self.vars[*var].role.is_owned();
        let local = self.tapes.iter().map(|tape| tape.var).chain(bound_in(&body.forward).iter()).collect();
        inputs.state.iter().all(is_constant) && only_accumulates(&body.reverse, local)
    }

    pub(super) fn replay(
        &mut self,
        mut halves: Halves<'_>,
        inputs: &Inputs,
        mut body: Assembled,
        outer_tapes: usize,
    ) -> (Block, Block) {
        let (source, runs_forwards) = (halves.source, self.runs_forwards(inputs, &body));
        let is_fused = self.can_fuse(source, inputs);
        self.keep_alive_in(&mut body);
        let (tapes, _) = self.declare_tapes(outer_tapes);
        let mut storing = self.in_scope([tapes, body.forward].concat());
        // Rounding must not send the two runs down different paths, so where it could they are the same code.
        let is_fragile = has_fragile_output(&source.body, inputs) || (!inputs.state.is_empty() && has_choice(source));
        let is_fragile = is_fragile || any_inst(&source.body, &|inst| inst.needs_derivative(self.vars));
        // The source would add the terms that an inner loop leaves to the reverse sweep.
        let mut plain = if is_fragile || body.defers && !is_fused { storing.clone() } else { source.body.clone() };
        let mut kept = if is_fused { self.fuse(source, inputs, &mut storing) } else { Vec::new() };
        each_stmt(&body.reverse, &mut |stmt| kept.extend(stmt.own_uses()));
        let mut step = self.repeated(storing, inputs, kept, is_fragile);
        step.extend(uses_memory(&step).then(|| self.stop_if_full()));
        let is_made = |step: &Block, var: Var| step.iter().any(|stmt| stmt.defined() == [var]);
        body.reverse
            .retain(|stmt| !matches!(stmt.defined(), [var] if self.vars[*var].ty.is_scalar() && is_made(&step, *var)));
        step.extend(body.reverse);

        let mut reverse = self.provide(inputs, &mut halves.before);
        let (mut trips, mut order) = (None, Order::Descending);
        let method = match &source.steering.snapshots {
            _ if runs_forwards || inputs.state.is_empty() => {
                reverse.extend(self.keep_copies(&inputs.state, &mut halves.before));
                order = if runs_forwards { Order::Ascending } else { order };
                if is_fused { Method::Fused } else { Method::Replay(Vec::new()) }
            }
            Some(limit) => {
                let advance = self.repeated(plain.clone(), inputs, Vec::new(), is_fragile);
                trips = Some(self.snapshots(&mut halves, inputs, limit, [&mut plain, &mut step], advance));
                Method::Snapshots(limit.clone(), inputs.state.clone())
            }
            None => {
                let mut saving = Block::new();
                let copies: Vec<_> = inputs.state.iter().map(|var| self.copy(&mut saving, *var)).collect();
                let popped = self.record(&mut halves, &mut saving, copies.clone());
                plain.splice(..0, saving);
                step.splice(..0, [vec![popped], self.restore(inputs, &copies)].concat());
                self.bound_tapes(&mut halves, outer_tapes);
                Method::Replay(inputs.state.clone())
            }
        };
        self.report.loops.push(LoopNote { span: source.span, method, declined: None });
        reverse.push(self.reversed(&mut halves, &mut plain, trips, step, order));
        let reverse = if reverse.len() == 1 { reverse } else { vec![scope(reverse)] };
        if is_fused {
            let forward = self.unless_deferred(vec![Stmt::Loop(source.around(plain))]);
            return ([halves.before, forward].concat(), reverse);
        }
        (halves.around(plain), reverse)
    }

    /// Has `forward` save states when the schedule says so, and `step` start by advancing from the latest of them.
    /// Returns the number of iterations.
    fn snapshots(
        &mut self,
        halves: &mut Halves<'_>,
        inputs: &Inputs,
        limit: &Code,
        [forward, step]: [&mut Block; 2],
        advance: Block,
    ) -> Var {
        let (span, tape) = (halves.source.span, self.vars.temporary(Ty::Record, halves.source.span));
        let slots = PendingTape { var: tape, loops: vec![(Extent::OneMoreThan(limit.clone()), span)] };
        halves.before.push(self.new_tape(&slots));
        let limit = self.inst(&mut halves.before, Op::Pure(limit.clone()), [], Ty::Int);
        let known = self.known_trips(halves);
        let schedule = if known.is_some() { Helper::Binomial } else { Helper::Online };
        let snapshots = self.vars.named("snapshots", Ty::Record, Role::Mutable, span);
        let args = [tape, limit].into_iter().chain(known);
        halves.before.push(Stmt::op([snapshots], Op::Runtime(schedule), args.map(Arg::from), span));
        self.current().residuals.push(snapshots);
        let own = || Arg::Mut(snapshots.into());

        let (mut begin, mut then) = (Block::new(), Block::new());
        let is_due = self.inst(&mut begin, Op::Runtime(Helper::BeginStep), [own()], Ty::Bool);
        let copies: Vec<_> = inputs.state.iter().map(|var| Arg::from(self.copy(&mut then, *var))).collect();
        let state = self.inst(&mut then, Op::Construct(Constructor::Tuple), copies, Ty::Record);
        then.push(effect(Helper::SaveSnapshot, [own(), state.into()]));
        begin.push(Stmt::branch(is_due, then, Block::new()));
        forward.splice(..0, begin.clone());

        let mut start = Block::new();
        let from = self.inst(&mut start, Op::Runtime(Helper::Rewind), [own(), halves.trip.into()], Ty::Int);
        let latest = self.vars.named("latest", Ty::Record, Role::Shared, span);
        start.push(Stmt::op([latest], Op::Runtime(Helper::LatestSnapshot), [own()], span));
        let copy =
            |field| self.inst(&mut start, Op::Use, [Arg::Duplicate(Place::from(latest).field(field))], Ty::Record);
        let copies: Vec<_> = (0..inputs.state.len()).map(copy).collect();
        start.extend(self.restore(inputs, &copies));

        let passed = self.vars.named("passed", Ty::Int, Role::Value, span);
        let body = begin.into_iter().chain(self.index_at(&halves.source.kind, passed, span)).chain(advance).collect();
        let kind =
            LoopKind::Range { index: passed, start: from.into(), end: halves.trip.into(), order: Order::Ascending };
        start.push(Stmt::Loop(Loop::new(kind, body, span)));
        step.splice(..0, start);
        self.inst(&mut halves.after, Op::Runtime(Helper::StepsTaken), [Arg::Ref(snapshots.into())], Ty::Int)
    }

    /// The forward and reverse code of a call that is made again where its pullback is needed, if it is one.
    pub(super) fn replay_call(&mut self, forward: &Inst, reverse: &Block) -> Option<(Block, Block)> {
        let Op::Forward(callee, _) = &forward.op else { return None };
        // A closure is written out in the one call that takes it.
        let has_closure = forward.roots().any(|var| self.vars[var].ty == Ty::Closure && self.vars[var].role.is_owned());
        if self.vars[forward.results[0]].checkpoint != Checkpoint::Recompute || self.around().is_replayed || has_closure
        {
            return None;
        }
        if forward.needs_derivative(self.vars) {
            return None;
        }
        let is_at_hand = |inputs: &Inputs| inputs.state.is_empty() && inputs.copied.is_empty();
        let inputs = self.inputs(&[forward.clone().into()], None, Licence::Repeat).ok().filter(is_at_hand)?;
        let (at, mut again) = (pullback_position(reverse)?, forward.clone());
        spare_arguments(&mut again, &|place| !self.vars.place_ty(place).is_copy());
        self.provide(&inputs, &mut Block::new());
        self.made_again(forward.results[1]);
        let code = [self.in_scope(vec![again.into()]), vec![self.stop_if_full(), reverse[at].clone()]].concat();
        let plain = Inst { results: vec![forward.results[0]], op: Op::Call(callee.clone()), ..forward.clone() };
        let mut reverse = self.supplied(reverse.clone());
        reverse[at] = scope(code);
        Some((vec![plain.into()], reverse))
    }

    /// Gives the code storage that is taken back when its block ends.
    fn in_scope(&mut self, code: Block) -> Block {
        if uses_memory(&code) { [open_scope(self.vars, self.memory, self.memory), code].concat() } else { code }
    }

    /// The code without its outputs, and without what neither its state nor `kept` need.
    fn repeated(&mut self, mut code: Block, inputs: &Inputs, mut kept: Vec<Var>, is_fragile: bool) -> Block {
        let is_output = |stmt: &Stmt| stmt.inst().is_some_and(|inst| inputs.is_output_of(inst));
        each_block_mut(&mut code, &mut |block| block.retain(|stmt| !is_output(stmt)));
        if is_fragile {
            // Only an `Option` that an output would have got is left out, since nothing gives a `None` its type.
            let is_kept = |var: &&Var| !matches!(self.vars[**var].ty, Ty::Maybe(_));
            each_stmt(&code, &mut |stmt| kept.extend(stmt.defined().iter().filter(is_kept)));
        }
        kept.extend(&inputs.state);
        dead_code::remove(&mut code, self.vars, kept, Panics::AlreadyChecked);
        code
    }

    /// Arranges for the inputs that do not change. Returns the reverse code that binds the copied ones.
    fn provide(&mut self, inputs: &Inputs, before: &mut Block) -> Block {
        for var in &inputs.supplied {
            self.found.rereads.push((*var, inputs.position));
            self.supply(*var);
        }
        self.keep_copies(&inputs.copied, before)
    }

    fn keep_copies(&mut self, vars: &[Var], before: &mut Block) -> Block {
        let mut bindings = Block::new();
        for var in vars {
            let copy = self.copy(before, *var);
            self.current().residuals.push(copy);
            bindings.extend(self.rebind(*var, copy));
        }
        bindings
    }

    /// Whether it is an active `&mut` whose target nothing spells, as a closure's parameter may be.
    fn may_be_slice(&self, var: Var) -> bool {
        let info = &self.vars[var];
        info.ty == Ty::Unknown && matches!(info.role, Role::Exclusive) && self.cx.activity.is_active(var)
    }

    fn copy(&mut self, block: &mut Block, var: Var) -> Var {
        let (info, place) = (&self.vars[var], Place::from(var));
        let (op, arg, ty) = match &info.ty {
            Ty::Seq(SeqKind::Slice, _) => (Op::Construct(Constructor::ToVec), Arg::Ref(place), Ty::Record),
            ty if ty.is_copy() => (Op::Use, Arg::Read(place), ty.clone()),
            _ if self.may_be_slice(var) => (Op::Runtime(Helper::OwnedCopy), Arg::Ref(place), Ty::Record),
            _ if self.policy.is_storable(var) => (Op::Use, Arg::Duplicate(place), Ty::Record),
            _ => (Op::Pure(Code(quote!(__rt::snapshot_of(__arg0)))), Arg::Ref(place), Ty::Record),
        };
        let span = info.span;
        let copy = self.vars.add(Name::Prefixed("saved_", var), ty, Role::Value, span);
        block.push(Stmt::op([copy], op, [arg], span));
        copy
    }

    /// Puts the state back. Memory whose writes are undone is overwritten, so that it ends as it was before the loop.
    fn restore(&mut self, inputs: &Inputs, copies: &[Var]) -> Block {
        let mut code = Block::new();
        for (var, copy) in inputs.state.iter().copied().zip(copies.iter().copied()) {
            let memory = self.cx.memory;
            let write = memory.timeline.writes(var).iter().find(|write| write.position >= inputs.position);
            if write.is_some_and(|write| memory.must_undo(var, write.position)) {
                self.supply(var);
                let is_slice = matches!(self.vars[var].ty, Ty::Seq(SeqKind::Slice, _));
                let op = match is_slice {
                    true => Op::Runtime(Helper::Overwrite),
                    false if self.may_be_slice(var) => Op::Runtime(Helper::OverwriteWith),
                    false => Op::Store,
                };
                code.push(Stmt::op([], op, [Arg::Mut(var.into()), copy.into()], self.vars[var].span));
            } else {
                code.extend(self.rebind(var, copy));
            }
        }
        code
    }

    fn rebind(&mut self, var: Var, copy: Var) -> Block {
        let span = self.vars[var].span;
        let bind = |var: Var, arg: Arg| Stmt::op([var], Op::Use, [arg], span);
        if self.vars[var].role.is_owned() {
            return vec![bind(var, copy.into())];
        }
        let lent = self.vars.add(Name::Prefixed("lent_", var), Ty::Record, Role::Mutable, span);
        vec![bind(lent, copy.into()), bind(var, Arg::Mut(lent.into()))]
    }
}

fn scope(then: Block) -> Stmt {
    Stmt::branch(Operand::TRUE, then, Block::new())
}

fn has_choice(source: &Loop) -> bool {
    !source.exits.is_empty() || any_stmt(&source.body, &|stmt| matches!(stmt, Stmt::If(branch) if !branch.is_scope()))
}

/// Whether a last bit's difference could misplace an adjoint: a running extremum is found again by equality, and a
/// `Vec`'s adjoint by counting pushes.
fn has_fragile_output(body: &[Stmt], inputs: &Inputs) -> bool {
    let pushes = |inst: &Inst| matches!(inst.op, Op::Push) && inputs.is_output_of(inst);
    any_stmt(body, &|stmt| match stmt {
        Stmt::Inst(inst) => matches!(inst.op, Op::Update(Prim::Max | Prim::Min)) && inputs.is_output_of(inst),
        _ => matches!(stmt, Stmt::If(_)) && any_inst(std::slice::from_ref(stmt), &pushes),
    })
}
