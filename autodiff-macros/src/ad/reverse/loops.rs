//! Both sweeps of a loop, and the tape between them.

use proc_macro2::Span;

use super::explain::{LoopNote, Method};
use super::plan::{Assembled, Planner, effect};
use super::{Node, Region};
use crate::ir::*;

/// A tape that has yet to be declared.
pub struct PendingTape {
    pub var: Var,
    /// The loops that it gets records from, outermost first.
    pub loops: Vec<(Extent, Span)>,
}

/// A loop's part of both sweeps, while it is put together.
pub struct Halves<'a> {
    pub source: &'a Loop,
    /// The number of the iteration, from 0, in reverse code.
    pub trip: Var,
    /// The forward code around the loop.
    pub before: Block,
    pub after: Block,
}

impl Planner<'_> {
    pub(super) fn repeat(&mut self, source: &Loop, trip: Var, region: Region) -> (Block, Block) {
        if !region.has_reverse() {
            return (vec![Stmt::Loop(source.clone())], Block::new());
        }
        let test = region.nodes.iter().position(|(node, _)| matches!(node, Node::LoopTest(_)));
        let (outer_tapes, outer_is_replayed) = (self.tapes.len(), self.is_replayed);
        let plan = self.replay_plan(source, &source.body);
        self.is_replayed |= plan.is_ok();
        let outer_may_repeat = self.may_repeat;
        self.may_repeat |= source.steering.snapshots.is_some() || source.steering.checkpoint == Checkpoint::Recompute;
        let mut body = self.region(region);
        (self.is_replayed, self.may_repeat) = (outer_is_replayed, outer_may_repeat);

        let mut halves = Halves { source, trip, before: Block::new(), after: Block::new() };
        let inner_tapes = self.tapes.len() - outer_tapes;
        let declined = match plan.and_then(|_| self.worthwhile_replay(source, &body, inner_tapes)) {
            Ok(plan) if test.is_none() => return self.replay(halves, &plan, body, outer_tapes),
            other => other.err().flatten(),
        };

        let commutes = body.stored.is_empty() && only_accumulates(&body.reverse, VarSet::new());
        let mut records = std::mem::take(&mut body.stored);
        self.note_loop(LoopNote { span: source.span, method: Method::Tape(records.clone()), declined });
        if !records.is_empty() {
            let tape = self.tape(&mut halves);
            let record = self.pack(&mut body.forward, &records);
            body.forward.push(effect(Helper::TapePush, [Arg::Mut(tape.into()), record]));
            body.reverse.insert(0, unpack(std::mem::take(&mut records), Helper::TapePop, Arg::Mut(tape.into())));
        }
        self.bound_tapes(&mut halves, outer_tapes);
        let order = if commutes { Order::Ascending } else { Order::Descending };
        let reverse = self.reversed(&mut halves, &mut body.forward, None, body.reverse, order);
        (halves.around(self.with_test(body.forward)), vec![reverse])
    }

    /// Makes what follows a loop's test conditional again.
    fn with_test(&mut self, mut body: Block) -> Block {
        let Some(test) = body.iter().position(|stmt| matches!(stmt, Stmt::Hole(_))) else { return body };
        let (rest, mut branch) = (body.split_off(test + 1), self.loop_tests.pop().expect("the hole stands for it"));
        *(if branch.then.is_empty() { &mut branch.then } else { &mut branch.otherwise }) = rest;
        body[test] = Stmt::If(branch);
        body
    }

    /// A tape for one record from each iteration.
    pub(super) fn tape(&mut self, halves: &mut Halves<'_>) -> Var {
        let tape = self.named("tape", Ty::Record, halves.source.span);
        self.tapes.push(PendingTape { var: tape, loops: Vec::new() });
        if let Some(trips) = self.known_trips(halves) {
            halves.before.push(effect(Helper::TapeReserve, [Arg::Mut(tape.into()), trips.into()]));
        }
        tape
    }

    /// The number of iterations, if it is known before the first.
    pub(super) fn known_trips(&mut self, halves: &mut Halves<'_>) -> Option<Var> {
        let (LoopKind::Range { start, end, .. }, []) = (&halves.source.kind, &halves.source.exits[..]) else {
            return None;
        };
        let bounds = [start.clone().into(), end.clone().into()];
        Some(self.inst(&mut halves.before, Op::Runtime(Helper::RangeLen), bounds, Ty::Int))
    }

    /// The loop that visits the iterations again. `trips` is their number, if something counts them already.
    pub(super) fn reversed(
        &mut self,
        halves: &mut Halves<'_>,
        forward: &mut Block,
        trips: Option<Var>,
        mut body: Block,
        order: Order,
    ) -> Stmt {
        let (Halves { source, trip, .. }, span) = (&*halves, halves.source.span);
        let (source, trip) = (*source, *trip);
        let (index, start, end) = match (&source.kind, trips) {
            (LoopKind::Range { index, start, end, .. }, None) if source.exits.is_empty() => {
                let args = [start.clone().into(), (*index).into()];
                body.insert(0, Inst::new([trip], Op::Runtime(Helper::RangeLen), args, span).into());
                (*index, start.clone(), end.clone())
            }
            (kind, _) => {
                body.splice(..0, self.index_at(kind, trip, span));
                let trips = trips.unwrap_or_else(|| self.count_trips(halves, forward));
                self.current().stored.push(trips);
                (trip, Operand::int(0), trips.into())
            }
        };
        [&start, &end].into_iter().for_each(|bound| self.supply_operand(bound));
        Stmt::Loop(Loop::new(LoopKind::Range { index, start, end, order }, body, span))
    }

    /// Defines the loop's own index from the number of an iteration.
    pub(super) fn index_at(&mut self, kind: &LoopKind, trip: Var, span: Span) -> Option<Stmt> {
        let (op, args) = match kind {
            LoopKind::Range { start, end, .. } => {
                [start, end].into_iter().for_each(|bound| self.supply_operand(bound));
                (Op::Runtime(Helper::RangeAt), vec![start.clone().into(), end.clone().into(), trip.into()])
            }
            _ => (Op::Use, vec![trip.into()]),
        };
        Some(Inst::new([kind.index()?], op, args, span).into())
    }

    fn count_trips(&mut self, halves: &mut Halves<'_>, body: &mut Block) -> Var {
        let span = halves.source.span;
        if let LoopKind::Build { result, .. } = halves.source.kind {
            return self.inst(&mut halves.after, Op::Runtime(Helper::Count), [Arg::Ref(result.into())], Ty::Int);
        }
        let (trips, zero) = (self.named("trips", Ty::Int, span), Operand::Lit(Lit::Int(0, "usize".to_owned())));
        halves.before.push(Inst::new([trips], Op::Use, [zero.into()], span).into());
        body.push(Inst::new([], Op::Update(Prim::Add), [Arg::Mut(trips.into()), Operand::int(1).into()], span).into());
        trips
    }
}

impl Halves<'_> {
    /// The forward code, with this as the loop's body.
    pub fn around(self, body: Block) -> Block {
        [self.before, vec![Stmt::Loop(self.source.around(body))], self.after].concat()
    }
}

/// Binds the variables of the record that `helper` gets from `source`.
pub fn unpack(record: Vec<Var>, helper: Helper, source: Arg) -> Stmt {
    Inst::new(record, Op::Runtime(helper), [source], Span::call_site()).into()
}

pub fn has_storage(body: &Assembled, inner_tapes: usize) -> bool {
    !body.stored.is_empty() || inner_tapes > 0
}

/// Whether a reverse loop body only adds to adjoints that it does not read, so that its iterations commute.
/// `local` are made anew for each iteration, besides what the body defines.
pub fn only_accumulates(body: &[Stmt], mut local: VarSet) -> bool {
    let (mut read, mut added, mut overwrites) = (VarSet::new(), VarSet::new(), Vec::new());
    each_stmt(body, &mut |stmt| {
        local.extend(stmt.defined().iter().copied());
        let Stmt::Inst(inst) = stmt else { return };
        let adds = matches!(inst.op, Op::Update(_) | Op::Runtime(Helper::Add | Helper::AddConverted | Helper::Claim));
        for arg in &inst.args {
            match arg {
                Arg::Mut(place) if adds => drop(added.insert(place.root)),
                Arg::Mut(place) => overwrites.push(place.root),
                other => read.extend(other.root()),
            }
        }
    });
    added.iter().filter(|var| read.contains(var)).chain(overwrites).all(|var| local.contains(&var))
}
