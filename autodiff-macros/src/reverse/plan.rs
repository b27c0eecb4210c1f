//! Gets each forward value to the reverse code that needs it, and assembles the two sweeps.
//!
//! A block's stored values go into one record when the block ends. A loop pushes its record on a tape, a branch leaves
//! its record in an `Option` that the enclosing block stores in turn, and the function's own are captured by the
//! pullback. The reverse sweep binds them to the same variables again.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use quote::quote;

use super::adjoint::Adjoint;
use super::memory::Memory;
use super::policy::{Definition, Policy};
use super::{Node, Region, Sweeps, SweptParam};
use crate::ir::*;
use crate::passes::activity::Activity;
use crate::passes::dead_code::{self, Panics};

/// Returns the sweeps, and the earliest forward read of each variable that they repeat.
pub fn assemble(
    function: &Function,
    activity: &Activity,
    memory: &Memory,
    adjoint: Adjoint,
) -> (Sweeps, HashMap<Var, Position>) {
    let Adjoint { vars, mut body, result, seed, gradients } = adjoint;
    let (definitions, named, horizons, free) = Default::default();
    let policy = Policy { activity, memory, definitions, named, horizons, free, chain: 0 };
    let (blocks, provided, rereads, tapes) = Default::default();
    let mut planner = Planner { vars, policy, blocks, provided, rereads, tapes };
    for param in &function.params {
        planner
            .policy
            .definitions
            .insert(param.var, Definition { depth: 0, frame: 0, inst: None, is_loop_index: false });
    }
    planner.survey(&mut body, 0, 0);

    let Assembled { forward, mut reverse, mut stored } = planner.region(body);
    let Planner { mut vars, provided, rereads, tapes, .. } = planner;
    let new_tape = |tape: &Var| Inst::new([*tape], Op::Runtime(Helper::NewTape), [], vars[*tape].span).into();
    let mut forward: Block = tapes.iter().map(new_tape).chain(forward).collect();
    stored.extend(tapes);

    dead_code::remove(&mut forward, &vars, stored.iter().copied().chain([result]), Panics::Keep);
    keep_alive(&mut forward, &vars, &provided);
    crate::passes::numbering::reuse_in(&mut reverse, &mut vars);
    dead_code::remove(&mut reverse, &vars, [], Panics::AlreadyChecked);

    let swept = |(param, adjoint): (&Param, Option<Var>)| SweptParam {
        var: param.var,
        adjoint,
        is_reread: provided.contains_key(&param.var),
    };
    let params = function.params.iter().zip(gradients).map(swept).collect();
    (Sweeps { vars, forward, result, captured: stored, reverse, seed, params }, rereads)
}

#[derive(Default)]
struct OpenBlock {
    /// To run before the reverse code of the current node.
    recomputed: Block,
    stored: Vec<Var>,
}

struct Assembled {
    forward: Block,
    reverse: Block,
    stored: Vec<Var>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Provision {
    Stored,
    Otherwise,
}

struct Planner<'a> {
    vars: Vars,
    policy: Policy<'a>,
    blocks: Vec<OpenBlock>,
    provided: HashMap<Var, Provision>,
    rereads: HashMap<Var, Position>,
    tapes: Vec<Var>,
}

impl Planner<'_> {
    fn survey(&mut self, region: &mut Region, depth: usize, frame: usize) {
        let define = |this: &mut Self, var, inst| {
            this.policy.definitions.insert(var, Definition { depth, frame, inst, is_loop_index: false });
        };
        for (node, _) in &mut region.nodes {
            match node {
                Node::Inst { forward, reverse } => {
                    forward.results.iter().for_each(|var| define(self, *var, Some(forward.clone())));
                    each_stmt(reverse, &mut |stmt| self.policy.named.extend(stmt.own_uses()));
                }
                Node::Declare(var) => define(self, *var, None),
                Node::If { sides, .. } => sides.iter_mut().for_each(|side| self.survey(side, depth + 1, frame)),
                Node::Loop { header, body, .. } => {
                    if let LoopKind::Build { result, .. } = header.kind {
                        define(self, result, None);
                    }
                    let index = Definition { depth: depth + 1, frame: depth + 1, inst: None, is_loop_index: true };
                    self.policy.definitions.extend(header.kind.index().map(|var| (var, index)));
                    self.survey(body, depth + 1, depth + 1);
                }
                Node::Reverse(_) => {}
            }
        }
    }

    fn region(&mut self, region: Region) -> Assembled {
        self.blocks.push(OpenBlock::default());
        self.policy.horizons.push(Position(0));
        let (mut forward, mut reverse) = (Vec::new(), Block::new());
        for (node, end) in region.nodes.into_iter().rev() {
            *self.policy.horizons.last_mut().expect("just pushed") = end;
            let (ahead, back) = self.node(node);
            reverse.append(&mut self.current().recomputed);
            reverse.extend(back);
            forward.push(ahead);
        }
        self.policy.horizons.pop();
        let stored = self.blocks.pop().expect("just pushed").stored;
        let mut forward: Block = forward.into_iter().rev().flatten().collect();
        for var in stored.iter().filter(|var| self.policy.may_be_reference(&self.vars, **var)) {
            forward.push(Inst::new([*var], Op::Runtime(Helper::Keep), [Arg::from(*var)], self.vars[*var].span).into());
        }
        Assembled { forward, reverse, stored }
    }

    fn current(&mut self) -> &mut OpenBlock {
        self.blocks.last_mut().expect("a block is open")
    }

    /// The node's forward and reverse code.
    fn node(&mut self, node: Node) -> (Block, Block) {
        match node {
            Node::Inst { forward, reverse } => (vec![forward.into()], self.supplied(reverse)),
            Node::Declare(var) => (vec![Stmt::Declare(var)], Block::new()),
            Node::Reverse(code) => (Block::new(), self.supplied(code)),
            Node::If { condition, sides } => self.branch(condition, sides),
            Node::Loop { header, opening, body } => {
                let mut reverse = self.supplied(opening);
                let (forward, reversed) = self.repeat(header, body);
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
            for place in inst.args.iter().filter_map(Arg::place) {
                self.rereads
                    .entry(place.root)
                    .and_modify(|first| *first = inst.position.min(*first))
                    .or_insert(inst.position);
            }
        }
        inst.args.iter().flat_map(Arg::vars).for_each(|var| self.supply(var));
    }

    /// Makes a forward variable available to the reverse code of the current node.
    fn supply(&mut self, var: Var) {
        let Some(definition) = self.policy.definitions.get(&var).filter(|_| !self.provided.contains_key(&var)) else {
            return;
        };
        let (depth, is_given) = (definition.depth, definition.is_loop_index || !self.vars[var].role.is_owned());
        self.provided.insert(var, Provision::Otherwise);
        if is_given {
            return;
        }
        if let Some(inst) = self.policy.recomputation(&self.vars, var) {
            self.supply_inputs(&inst);
            self.blocks[depth].recomputed.push(inst.into());
        } else {
            self.provided.insert(var, Provision::Stored);
            self.blocks[depth].stored.push(var);
        }
    }

    fn supply_operand(&mut self, operand: &Operand) {
        operand.var().into_iter().for_each(|var| self.supply(var));
    }

    fn inst(&mut self, block: &mut Block, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        let result = self.vars.temporary(ty, Span::call_site());
        block.push(Inst::new([result], op, args, Span::call_site()).into());
        result
    }

    fn named(&mut self, name: &str, ty: Ty, span: Span) -> Var {
        self.vars.add(Name::Given(name.to_owned()), ty, Role::Mutable, span)
    }

    /// Ends the forward block by making its record.
    fn pack(&mut self, block: &mut Assembled) -> Arg {
        match block.stored[..] {
            [only] => only.into(),
            _ => self
                .inst(
                    &mut block.forward,
                    Op::Construct(Constructor::Tuple),
                    block.stored.iter().map(|var| Arg::from(*var)),
                    Ty::Record,
                )
                .into(),
        }
    }

    /// Starts the reverse block by unpacking the record that `helper` gets from `source`.
    fn unpack(&mut self, block: &mut Assembled, helper: Helper, source: Arg) {
        let opening = Inst::new(block.stored.clone(), Op::Runtime(helper), [source], Span::call_site());
        block.reverse.insert(0, opening.into());
    }

    fn branch(&mut self, condition: Operand, sides: [Region; 2]) -> (Block, Block) {
        let mut forward = Block::new();
        let [then, otherwise] = sides.map(|side| {
            let mut side = self.region(side);
            if !side.stored.is_empty() {
                let saved = self.named("saved", Ty::Record, Span::call_site());
                forward.push(Inst::new([saved], Op::Pure(Code(quote!(__rt::None))), [], Span::call_site()).into());
                let record = self.pack(&mut side);
                let some = self.inst(
                    &mut side.forward,
                    Op::Construct(Constructor::Payload(Code(quote!(__rt::Some)))),
                    [record],
                    Ty::Record,
                );
                side.forward
                    .push(Inst::new([], Op::Store, [Arg::Mut(saved.into()), some.into()], Span::call_site()).into());
                self.unpack(&mut side, Helper::Saved, saved.into());
                self.current().stored.push(saved);
            }
            side
        });
        forward.push(Stmt::If(If { condition: condition.clone(), then: then.forward, otherwise: otherwise.forward }));
        if then.reverse.is_empty() && otherwise.reverse.is_empty() {
            return (forward, Block::new());
        }
        self.supply_operand(&condition);
        (forward, vec![Stmt::If(If { condition, then: then.reverse, otherwise: otherwise.reverse })])
    }

    fn repeat(&mut self, header: Loop, body: Region) -> (Block, Block) {
        let (mut body, span) = (self.region(body), header.span);
        if body.reverse.is_empty() {
            return (vec![Stmt::Loop(Loop { body: body.forward, ..header })], Block::new());
        }
        let (mut before, mut after) = (Block::new(), Block::new());
        let order = if body.stored.is_empty() && only_accumulates(&body.reverse) {
            Order::Ascending
        } else {
            Order::Descending
        };
        if !body.stored.is_empty() {
            self.tape(&header, &mut body, &mut before);
        }
        let (index, start, end) = match &header.kind {
            LoopKind::Range { index, start, end, .. } if header.exits.is_empty() => {
                (*index, start.clone(), end.clone())
            }
            LoopKind::Build { index, result, .. } => {
                let count = self.inst(&mut after, Op::Runtime(Helper::Count), [Arg::Ref((*result).into())], Ty::Int);
                self.current().stored.push(count);
                (*index, Operand::int(0), count.into())
            }
            kind => {
                let (trip, trips) =
                    (self.vars.temporary(Ty::Int, span), self.count_trips(&mut before, &mut body.forward, span));
                if let LoopKind::Range { index, start, end, .. } = kind {
                    [start, end].into_iter().for_each(|bound| self.supply_operand(bound));
                    let args = [start.clone().into(), end.clone().into(), trip.into()];
                    body.reverse.insert(0, Inst::new([*index], Op::Runtime(Helper::RangeAt), args, span).into());
                }
                (trip, Operand::int(0), trips.into())
            }
        };
        [&start, &end].into_iter().for_each(|bound| self.supply_operand(bound));
        before.push(Stmt::Loop(Loop { body: body.forward, ..header }));
        before.extend(after);
        let kind = LoopKind::Range { index, start, end, order };
        (before, vec![Stmt::Loop(Loop::new(kind, body.reverse, span))])
    }

    fn tape(&mut self, header: &Loop, body: &mut Assembled, before: &mut Block) {
        let tape = self.named("tape", Ty::Record, header.span);
        self.tapes.push(tape);
        if let (LoopKind::Range { start, end, .. }, []) = (&header.kind, &header.exits[..]) {
            let trips =
                self.inst(before, Op::Runtime(Helper::RangeLen), [start.clone().into(), end.clone().into()], Ty::Int);
            before.push(
                Inst::new([], Op::Runtime(Helper::TapeReserve), [Arg::Mut(tape.into()), trips.into()], header.span)
                    .into(),
            );
        }
        let record = self.pack(body);
        body.forward
            .push(Inst::new([], Op::Runtime(Helper::TapePush), [Arg::Mut(tape.into()), record], header.span).into());
        self.unpack(body, Helper::TapePop, Arg::Mut(tape.into()));
    }

    fn count_trips(&mut self, before: &mut Block, body: &mut Block, span: Span) -> Var {
        let trips = self.named("trips", Ty::Int, span);
        before.push(Inst::new([trips], Op::Use, [Operand::Lit(Lit::Int(0, "usize".to_owned())).into()], span).into());
        body.insert(
            0,
            Inst::new([], Op::Update(Prim::Add), [Arg::Mut(trips.into()), Operand::int(1).into()], span).into(),
        );
        self.current().stored.push(trips);
        trips
    }
}

/// Whether a reverse loop body only adds to adjoints that it does not read, so that its iterations commute.
fn only_accumulates(body: &[Stmt]) -> bool {
    let (mut local, mut read, mut added, mut overwrites) = (HashSet::new(), HashSet::new(), HashSet::new(), Vec::new());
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
    added.intersection(&read).chain(&overwrites).all(|var| local.contains(var))
}

/// Copies a value wherever the user's code moves it before the forward sweep has finished with it.
fn keep_alive(forward: &mut Block, vars: &Vars, provided: &HashMap<Var, Provision>) {
    let mut needed_until: HashMap<_, _> =
        provided.iter().filter(|(_, how)| **how == Provision::Stored).map(|(var, _)| (*var, usize::MAX)).collect();
    let mut order = 0;
    each_inst(forward, &mut |inst| {
        order += 1;
        if matches!(inst.op, Op::Runtime(Helper::Shape | Helper::FieldShape | Helper::Count)) {
            let until = needed_until.entry(inst.args[0].root().expect("it takes a place")).or_default();
            *until = order.max(*until);
        }
    });
    order = 0;
    each_inst_mut(forward, &mut |inst| {
        order += 1;
        let is_users = inst.position > Position(0);
        let is_receiver = |index| {
            index == 0 && matches!(inst.op, Op::Call(Callee::Method { .. }) | Op::Forward(Callee::Method { .. }, _))
        };
        let consumes = !matches!(inst.op, Op::Binary(_) | Op::Pure(_) | Op::Residual(_) | Op::Same(_) | Op::Opaque(_));
        for (index, arg) in inst.args.iter_mut().enumerate().filter(|_| is_users && consumes) {
            let Some(place) =
                arg.source().filter(|_| matches!(arg, Arg::Value(_) | Arg::Read(_)) && !is_receiver(index))
            else {
                continue;
            };
            let ty = vars.place_ty(&place);
            let may_move =
                vars[place.root].role.is_owned() && place.has_only_fields() && !ty.is_copy() && ty != Ty::Record;
            if may_move && needed_until.get(&place.root).is_some_and(|until| order < *until) {
                *arg = Arg::Duplicate(place);
            }
        }
    });
}
