//! Both sweeps of a loop, and the tape between them.

use proc_macro2::Span;

use super::{Planner, Surroundings};
use crate::ad::reverse::explain::{LoopNote, Method};
use crate::ad::reverse::transpose::{Node, Region, has_reverse};
use crate::ir::*;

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
    pub(super) fn repeat(&mut self, source: &Loop, trip: Var, region: Region<'_>) -> (Block, Block) {
        if !has_reverse(&region) {
            return (vec![Stmt::Loop(source.clone())], Block::new());
        }
        let has_test = region.iter().any(|(node, _)| matches!(node, Node::LoopTest(_)));
        let (outer, outer_tapes, plan) = (self.around(), self.tapes.len(), self.replay_plan(source, &source.body));
        let is_asked = source.steering.snapshots.is_some() || source.steering.checkpoint == Checkpoint::Recompute;
        let (is_replayed, may_repeat) = (outer.is_replayed || plan.is_ok(), outer.may_repeat || is_asked);
        let is_fused = plan.as_ref().map_or(outer.is_fused, |inputs| self.can_fuse(source, inputs));
        let sums = self.fusion.count();
        let mut body = self.region(Surroundings { branches: 0, is_replayed, is_fused, may_repeat }, region);
        body.defers = self.fusion.count() > sums;

        let mut halves = Halves { source, trip, before: Block::new(), after: Block::new() };
        let declined = match plan.and_then(|_| self.worthwhile_replay(source, &body, self.tapes.len() > outer_tapes)) {
            Ok(inputs) if !has_test => return self.replay(halves, &inputs, body, outer_tapes),
            other => other.err().flatten(),
        };

        let commutes = body.residuals.is_empty() && only_accumulates(&body.reverse, VarSet::new());
        self.report.loops.push(LoopNote { span: source.span, method: Method::Tape(body.residuals.clone()), declined });
        if !body.residuals.is_empty() {
            body.reverse.insert(0, self.record(&mut halves, &mut body.forward, body.residuals));
        }
        self.bound_tapes(&mut halves, outer_tapes);
        let order = if commutes { Order::Ascending } else { Order::Descending };
        let reverse = self.reversed(&mut halves, &mut body.forward, None, body.reverse, order);
        (halves.around(with_test(source, body.forward)), vec![reverse])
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
        let (source, trip, span) = (halves.source, halves.trip, halves.source.span);
        let (index, start, end) = match (&source.kind, trips) {
            (LoopKind::Range { index, start, end, .. }, None) if source.exits.is_empty() => {
                let args = [start.clone().into(), (*index).into()];
                body.insert(0, Stmt::op([trip], Op::Runtime(Helper::RangeLen), args, span));
                (*index, start.clone(), end.clone())
            }
            (kind, _) => {
                body.splice(..0, self.index_at(kind, trip, span));
                let trips = trips.unwrap_or_else(|| self.count_trips(halves, forward));
                self.current().residuals.push(trips);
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
        Some(Stmt::op([kind.index()?], op, args, span))
    }

    fn count_trips(&mut self, halves: &mut Halves<'_>, body: &mut Block) -> Var {
        let span = halves.source.span;
        if let LoopKind::Build { result, .. } = halves.source.kind {
            return self.inst(&mut halves.after, Op::Runtime(Helper::Count), [Arg::Ref(result.into())], Ty::Int);
        }
        let trips = self.vars.named("trips", Ty::Int, Role::Mutable, span);
        let zero = Operand::Lit(Lit::Int(0, "usize".to_owned()));
        halves.before.push(Stmt::op([trips], Op::Use, [zero.into()], span));
        body.push(Stmt::op([], Op::Update(Prim::Add), [Arg::Mut(trips.into()), Operand::int(1).into()], span));
        trips
    }
}

impl Halves<'_> {
    /// The forward code, with this as the loop's body.
    pub fn around(self, body: Block) -> Block {
        [self.before, vec![Stmt::Loop(self.source.around(body))], self.after].concat()
    }
}

/// Makes what follows a loop's test conditional again.
fn with_test(source: &Loop, mut body: Block) -> Block {
    if let Some(at) = body.iter().position(|stmt| matches!(stmt, Stmt::Hole(_)))
        && let (Stmt::Hole(side), Some(mut test)) = (body[at].clone(), source.body.last().cloned())
    {
        *test.blocks_mut()[side] = body.split_off(at + 1);
        body[at] = test;
    }
    body
}

/// Whether a reverse loop body only adds to adjoints that it does not read, so that its iterations commute.
/// `local` are made anew for each iteration, besides what the body defines.
pub fn only_accumulates(body: &[Stmt], mut local: VarSet) -> bool {
    let (mut read, mut added, mut overwrites) = (VarSet::new(), VarSet::new(), Vec::new());
    local.extend(bound_in(body).iter());
    each_inst(body, &mut |inst| {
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
