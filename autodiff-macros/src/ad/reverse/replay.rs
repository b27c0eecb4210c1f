//! Running forward code again in the reverse sweep, so that what it stores is needed only for a moment.
//!
//! The forward sweep runs the code as the user wrote it. The reverse sweep puts back the state that the code started
//! from, runs the version that stores, and reverses that at once. The code keeps its own variables, which then shadow
//! the ones outside.

use proc_macro2::Span;
use quote::quote;

use super::explain::{LoopNote, Method};
use super::inputs::{Inputs, Licence, Obstacle, blind_target};
use super::loops::{Halves, PendingTape, has_storage, only_accumulates, unpack};
use super::plan::{Assembled, Planner, effect};
use crate::ir::*;
use crate::opt::dead_code::{self, Panics};

impl Planner<'_> {
    /// The inputs of `body`, if the policy would have this loop run again. The error has a reason if the user asked.
    pub(super) fn replay_plan(&self, source: &Loop, body: &[Stmt]) -> Result<Inputs, Option<Obstacle>> {
        let (steering, own) = (&source.steering, Vec::from_iter(source.kind.index()));
        let checkpoint = self.policy.checkpoint(steering.checkpoint);
        if steering.snapshots.is_some() {
            return self.inputs(body, &own, Licence::CopyAnything).map_err(Some);
        } else if steering.checkpoint == Checkpoint::Recompute {
            return self.inputs(body, &own, Licence::Repeat).map_err(Some);
        }
        // Each level of loops that is run again costs one more pass, and one level already keeps storage small.
        let is_nested = self.is_replayed && checkpoint == Checkpoint::Auto && has_loop(body);
        let mut is_to_store = checkpoint == Checkpoint::Store;
        each_inst(body, &mut |inst| {
            is_to_store |= inst.results.iter().any(|var| self.vars[*var].checkpoint == Checkpoint::Store);
        });
        if is_to_store || is_nested {
            return Err(None);
        }
        let inputs = self.inputs(body, &own, Licence::Proven).map_err(|_| None)?;
        let is_constant = |var: &Var| !self.policy.activity.is_active(*var);
        let is_independent =
            inputs.state.iter().all(is_constant) && source.exits.is_empty() && !has_fragile_output(body, &inputs);
        if is_independent || (checkpoint == Checkpoint::Recompute && !inputs.state.is_empty()) {
            Ok(inputs)
        } else {
            Err(None)
        }
    }

    /// The same, now that the body is planned, and only if that saves anything.
    pub(super) fn worthwhile_replay(
        &self,
        source: &Loop,
        body: &Assembled,
        inner_tapes: usize,
    ) -> Result<Inputs, Option<Obstacle>> {
        let inputs = self.replay_plan(source, &body.forward)?;
        // A copy of the state for each iteration pays only if it stands in for more than a few scalars.
        let has_bulk = inner_tapes > 0 || uses_memory(&body.forward);
        let is_asked = self.policy.checkpoint(source.steering.checkpoint) == Checkpoint::Recompute;
        let is_cheap =
            self.runs_forwards(&inputs, body) || inputs.state.is_empty() || source.steering.snapshots.is_some();
        let saves_storage = has_storage(body, inner_tapes) && (is_cheap || (has_bulk && is_asked));
        if saves_storage || self.can_fuse(source, &inputs) { Ok(inputs) } else { Err(None) }
    }

    /// Whether the iterations can be reversed in their own order, so that a constant state carries on as it did.
    fn runs_forwards(&self, inputs: &Inputs, body: &Assembled) -> bool {
        let is_constant = |var: &Var| !self.policy.activity.is_active(*var) && self.vars[*var].role.is_owned();
        let mut local: VarSet = self.tapes.iter().map(|tape| tape.var).collect();
        each_stmt(&body.forward, &mut |stmt| local.extend(stmt.defined()));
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
        let mut plain = if is_fragile { storing.clone() } else { source.body.clone() };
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
                let (tape, mut saving) = (self.tape(&mut halves), Block::new());
                let copies: Vec<_> = inputs.state.iter().map(|var| self.copy(&mut saving, *var)).collect();
                let record = self.pack(&mut saving, &copies);
                saving.push(effect(Helper::TapePush, [Arg::Mut(tape.into()), record]));
                plain.splice(..0, saving);
                let popped = unpack(copies.clone(), Helper::TapePop, Arg::Mut(tape.into()));
                step.splice(..0, [vec![popped], self.restore(inputs, &copies)].concat());
                self.bound_tapes(&mut halves, outer_tapes);
                Method::Replay(inputs.state.clone())
            }
        };
        self.note_loop(LoopNote { span: source.span, method, declined: None });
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
        let (snapshots, args) = (self.named("snapshots", Ty::Record, span), [tape, limit].into_iter().chain(known));
        halves.before.push(Inst::new([snapshots], Op::Runtime(schedule), args.map(Arg::from), span).into());
        self.current().stored.push(snapshots);
        let own = || Arg::Mut(snapshots.into());

        let (mut begin, mut then) = (Block::new(), Block::new());
        let is_due = self.inst(&mut begin, Op::Runtime(Helper::BeginStep), [own()], Ty::Bool);
        let copies: Vec<_> = inputs.state.iter().map(|var| Arg::from(self.copy(&mut then, *var))).collect();
        let state = self.inst(&mut then, Op::Construct(Constructor::Tuple), copies, Ty::Record);
        then.push(effect(Helper::SaveSnapshot, [own(), state.into()]));
        begin.push(Stmt::If(If { condition: is_due.into(), then, otherwise: Block::new() }));
        forward.splice(..0, begin.clone());

        let mut start = Block::new();
        let from = self.inst(&mut start, Op::Runtime(Helper::Rewind), [own(), halves.trip.into()], Ty::Int);
        let latest = self.vars.add(Name::Given("latest".to_owned()), Ty::Record, Role::Shared, span);
        start.push(Inst::new([latest], Op::Runtime(Helper::LatestSnapshot), [own()], span).into());
        let copy =
            |field| self.inst(&mut start, Op::Use, [Arg::Duplicate(Place::from(latest).field(field))], Ty::Record);
        let copies: Vec<_> = (0..inputs.state.len()).map(copy).collect();
        start.extend(self.restore(inputs, &copies));

        let passed = self.vars.add(Name::Given("passed".to_owned()), Ty::Int, Role::Value, span);
        let body = begin.into_iter().chain(self.index_at(&halves.source.kind, passed, span)).chain(advance).collect();
        let kind =
            LoopKind::Range { index: passed, start: from.into(), end: halves.trip.into(), order: Order::Ascending };
        start.push(Stmt::Loop(Loop::new(kind, body, span)));
        step.splice(..0, start);
        self.inst(&mut halves.after, Op::Runtime(Helper::StepsTaken), [Arg::Ref(snapshots.into())], Ty::Int)
    }

    /// Makes a call again where its pullback is needed. Returns the plain call, and the new reverse code.
    pub(super) fn replay_call(&mut self, forward: &Inst, reverse: &Block) -> Option<(Inst, Block)> {
        let Op::Forward(callee, _) = &forward.op else { return None };
        if self.vars[forward.results[0]].checkpoint != Checkpoint::Recompute || self.is_replayed {
            return None;
        }
        // A closure is written out in the one call that takes it.
        if forward.roots().any(|var| self.vars[var].ty == Ty::Closure && self.vars[var].role.is_owned()) {
            return None;
        }
        let inputs = self.inputs(&[forward.clone().into()], &[], Licence::Repeat).ok()?;
        let at = reverse.iter().position(|stmt| matches!(stmt, Stmt::Inst(Inst { op: Op::Pullback(_), .. })))?;
        if !inputs.state.is_empty() || !inputs.copied.is_empty() {
            return None;
        }
        let mut again = forward.clone();
        let is_receiver = |index| index == 0 && matches!(callee, Callee::Method { .. });
        for (index, arg) in again.args.iter_mut().enumerate() {
            let may_move = matches!(arg, Arg::Value(_) | Arg::Read(_)) && !self.vars.arg_ty(arg).is_copy();
            *arg = arg.source().filter(|_| may_move && !is_receiver(index)).map_or(arg.clone(), Arg::Duplicate);
        }
        self.provide(&inputs, &mut Block::new());
        self.made_again(forward.results[1]);
        let mut code = self.in_scope(vec![again.into()]);
        code.extend([self.stop_if_full(), reverse[at].clone()]);
        let plain = Inst { results: vec![forward.results[0]], op: Op::Call(callee.clone()), ..forward.clone() };
        let mut reverse = self.supplied(reverse.clone());
        reverse[at] = scope(code);
        Some((plain, reverse))
    }

    /// Gives the code storage that is taken back when its block ends.
    fn in_scope(&mut self, code: Block) -> Block {
        if uses_memory(&code) { [open_scope(&mut self.vars, self.memory, self.memory), code].concat() } else { code }
    }

    /// The code without its outputs, and without what neither its state nor `kept` need.
    fn repeated(&mut self, mut code: Block, inputs: &Inputs, mut kept: Vec<Var>, is_fragile: bool) -> Block {
        rewrite(&mut code, &mut |stmt, block| {
            if !matches!(&stmt, Stmt::Inst(inst) if blind_target(inst).is_some_and(|var| inputs.outputs.contains(&var)))
            {
                block.push(stmt);
            }
        });
        if is_fragile {
            // Only an `Option` that an output would have got is left out, since nothing gives a `None` its type.
            let is_kept = |var: &&Var| !matches!(self.vars[**var].ty, Ty::Maybe(_));
            each_stmt(&code, &mut |stmt| kept.extend(stmt.defined().iter().filter(is_kept)));
        }
        kept.extend(&inputs.state);
        dead_code::remove(&mut code, &self.vars, kept, Panics::AlreadyChecked);
        code
    }

    /// Arranges for the inputs that do not change. Returns the reverse code that binds the copied ones.
    fn provide(&mut self, inputs: &Inputs, before: &mut Block) -> Block {
        for var in &inputs.supplied {
            self.reread(*var, inputs.position);
            self.supply(*var);
        }
        self.keep_copies(&inputs.copied, before)
    }

    fn keep_copies(&mut self, vars: &[Var], before: &mut Block) -> Block {
        let mut bindings = Block::new();
        for var in vars {
            let copy = self.copy(before, *var);
            self.current().stored.push(copy);
            bindings.extend(self.rebind(*var, copy));
        }
        bindings
    }

    fn copy(&mut self, block: &mut Block, var: Var) -> Var {
        let (info, place) = (&self.vars[var], Place::from(var));
        let (op, arg, ty) = match &info.ty {
            Ty::Seq(SeqKind::Slice, _) => (Op::Construct(Constructor::ToVec), Arg::Ref(place), Ty::Record),
            ty if ty.is_copy() => (Op::Use, Arg::Read(place), ty.clone()),
            _ if self.policy.is_storable(&self.vars, var) => (Op::Use, Arg::Duplicate(place), Ty::Record),
            _ => (Op::Pure(Code(quote!(__rt::snapshot_of(__arg0)))), Arg::Ref(place), Ty::Record),
        };
        let span = info.span;
        let copy = self.vars.add(Name::Prefixed("saved_", var), ty, Role::Value, span);
        block.push(Inst::new([copy], op, [arg], span).into());
        copy
    }

    /// Puts the state back. Memory whose writes are undone is overwritten, so that it ends as it was before the loop.
    fn restore(&mut self, inputs: &Inputs, copies: &[Var]) -> Block {
        let mut code = Block::new();
        for (var, copy) in inputs.state.iter().copied().zip(copies.iter().copied()) {
            let memory = self.policy.memory;
            let write = memory.timeline.writes(var).iter().find(|write| write.position >= inputs.position);
            if write.is_some_and(|write| memory.must_undo(var, write.position)) {
                self.supply(var);
                let is_slice = matches!(self.vars[var].ty, Ty::Seq(SeqKind::Slice, _));
                let op = if is_slice { Op::Runtime(Helper::Overwrite) } else { Op::Store };
                code.push(Inst::new([], op, [Arg::Mut(var.into()), copy.into()], self.vars[var].span).into());
            } else {
                code.extend(self.rebind(var, copy));
            }
        }
        code
    }

    fn rebind(&mut self, var: Var, copy: Var) -> Block {
        let span = self.vars[var].span;
        let bind = |var: Var, arg: Arg| Stmt::from(Inst::new([var], Op::Use, [arg], span));
        if self.vars[var].role.is_owned() {
            return vec![bind(var, copy.into())];
        }
        let lent = self.vars.add(Name::Prefixed("lent_", var), Ty::Record, Role::Mutable, span);
        vec![bind(lent, copy.into()), bind(var, Arg::Mut(lent.into()))]
    }
}

/// Defines `inner` as a memory whose storage is taken back at the end of the block.
pub fn open_scope(vars: &mut Vars, outer: Var, inner: Var) -> Block {
    let (span, scope) =
        (Span::call_site(), vars.add(Name::Given("scope".to_owned()), Ty::Record, Role::Value, Span::call_site()));
    vec![
        Inst::new([scope], Op::Runtime(Helper::OpenScope), [outer.into()], span).into(),
        Inst::new([inner], Op::Runtime(Helper::ScopeMemory), [Arg::Ref(scope.into())], span).into(),
    ]
}

fn scope(then: Block) -> Stmt {
    Stmt::If(If { condition: Operand::TRUE, then, otherwise: Block::new() })
}

/// Whether the code makes a tape, or calls something that might.
pub fn uses_memory(code: &[Stmt]) -> bool {
    let mut found = false;
    each_inst(code, &mut |inst| {
        found |= matches!(
            inst.op,
            Op::Forward(..)
                | Op::ForwardAgain(..)
                | Op::NewTape { .. }
                | Op::Runtime(Helper::OpenScope | Helper::StopIfFull | Helper::Defers)
        );
    });
    found
}

fn has_loop(code: &[Stmt]) -> bool {
    let mut found = false;
    each_stmt(code, &mut |stmt| found |= matches!(stmt, Stmt::Loop(_)));
    found
}

fn has_choice(source: &Loop) -> bool {
    let mut found = !source.exits.is_empty();
    each_stmt(&source.body, &mut |stmt| found |= matches!(stmt, Stmt::If(branch) if !branch.is_scope()));
    found
}

/// Whether a last bit's difference could misplace an adjoint: a running extremum is found again by equality, and a
/// `Vec`'s adjoint by counting pushes.
fn has_fragile_output(body: &[Stmt], inputs: &Inputs) -> bool {
    let writes_output = |inst: &Inst| blind_target(inst).is_some_and(|var| inputs.outputs.contains(&var));
    let mut found = false;
    each_stmt(body, &mut |stmt| match stmt {
        Stmt::Inst(inst) => found |= matches!(inst.op, Op::Update(Prim::Max | Prim::Min)) && writes_output(inst),
        Stmt::If(_) => each_inst(std::slice::from_ref(stmt), &mut |inst| {
            found |= matches!(inst.op, Op::Push) && writes_output(inst);
        }),
        _ => {}
    });
    found
}
