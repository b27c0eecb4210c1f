//! Walks the function backwards, pairing each statement with its reverse code.

mod adjoints;
mod calls;
mod closures;
mod insts;
mod inverses;
mod preaccumulation;
mod projections;
mod widening;

use proc_macro2::Span;

use self::adjoints::Adjoints;
use self::inverses::leaves;
use self::preaccumulation::Chains;
pub use self::preaccumulation::carries_float;
use super::projections::returned_place;
use super::{Context, Sweeps, SweptParam};
use crate::ad::shape_op;
use crate::analysis::timeline::extent;
use crate::ir::*;
use crate::lean::Each;

pub struct Transposed<'a> {
    pub body: Region<'a>,
    /// For each load of an induction variable, and each repeated read, another way to get the value.
    pub inverses: VarMap<Inst>,
    /// The variable that holds each one's shape.
    pub shapes: VarMap<Var>,
    /// What tells the pullback that its memory has run out.
    pub watch: Var,
}

/// A block's nodes, each with the last forward position up to its end.
pub type Region<'a> = Vec<(Node<'a>, Position)>;

/// A forward statement together with its part of the reverse sweep.
#[allow(clippy::large_enum_variant, reason = "most nodes are instructions")]
pub enum Node<'a> {
    /// An instruction, and its reverse code.
    Inst(Inst, Block),
    /// A declaration, or a statement on a path that always panics.
    Forward(&'a Stmt),
    /// Reverse code that belongs to no instruction.
    Reverse(Block),
    If(&'a Operand, [Region<'a>; 2]),
    /// `opening` runs before the reversed loop, in which `trip` is the number of the iteration.
    Loop {
        source: &'a Loop,
        trip: Var,
        opening: Block,
        body: Region<'a>,
    },
    /// Stands for the branch that ends a `while` loop's body. The nodes after it are its side of this index.
    LoopTest(usize),
}

impl Node<'_> {
    pub fn has_reverse(&self) -> bool {
        match self {
            Self::Inst(_, reverse) | Self::Reverse(reverse) => !reverse.is_empty(),
            Self::If(_, sides) => sides.iter().any(has_reverse),
            Self::Loop { opening, body, .. } => !opening.is_empty() || has_reverse(body),
            Self::Forward(_) | Self::LoopTest(_) => false,
        }
    }
}

pub fn has_reverse(region: &Region<'_>) -> bool {
    region.iter().any(|(node, _)| node.has_reverse())
}

struct Transposer<'a> {
    cx: Context<'a>,
    /// Writes the reverse code of the current node.
    out: Builder<'a>,
    adjoints: Adjoints,
    /// Forward instructions to run before and after the current one, for the reverse code to use.
    before: Vec<Inst>,
    after: Vec<Inst>,
    inverses: VarMap<Inst>,
    /// What the forward sweep runs in place of each closure that records its calls: a new tape, and the closure.
    recorders: VarMap<[Inst; 2]>,
    chains: Chains<'a>,
    twins: VarMap<Var>,
    /// The runtime's `Memory`.
    memory: Var,
    watch: Var,
}

/// The sweeps have no code yet.
pub fn transpose(cx: Context<'_>) -> (Sweeps, Transposed<'_>) {
    let (function, mut vars, span) = (cx.function, cx.function.vars.clone(), Span::call_site());
    let adjoints = Adjoints::new(&mut vars, &cx.memory.projections);
    let [memory, watch] = ["memory", "watch"].each(|name| vars.record(name, span));
    let (out, chains) = (Builder::new(&mut vars, span), Chains::of(function));
    let (before, after, inverses, recorders, twins) = Default::default();
    let mut this = Transposer { cx, out, adjoints, before, after, inverses, recorders, chains, twins, memory, watch };

    let params: Vec<_> = function.params.iter().map(|param| this.parameter(param)).collect();
    let ty = function.vars.operand_ty(&function.result);
    let seed = this.out.named("seed", ty.peeled().clone(), Role::Value);
    let result = this.out.named("result", ty, Role::Value);
    this.out.vars[seed].is_tangent = true;
    let start = |this: &mut Transposer<'_>| {
        if let Some(var) = function.result.var().filter(|var| cx.activity.is_active(*var)) {
            this.transfer(&var.into(), seed.into());
        }
    };
    let mut body = this.region(&function.body, &params, start);
    if !diverges(&function.body) {
        let end = Position(extent(&function.body).unwrap_or_default().1.0 + 1);
        body.push(plain(Inst::new([result], Op::Use, [function.result.clone().into()], span), end));
    }

    let transposed = Transposed { body, inverses: this.inverses, shapes: this.adjoints.shapes, watch };
    let (forward, reverse, captured, pullbacks, operators, is_fused, explanation) = Default::default();
    let returned = returned_place(function);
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
        operators,
        explanation,
    };
    (sweeps, transposed)
}

impl Transposer<'_> {
    /// `start` writes the reverse code that runs first. `params` are defined before the block.
    fn region<'s>(&mut self, block: &'s [Stmt], params: &[SweptParam], start: impl FnOnce(&mut Self)) -> Region<'s> {
        // `ends[n]` is the last position in the first `n` statements.
        let mut ends = vec![Position(0)];
        for stmt in block {
            ends.push(extent(std::slice::from_ref(stmt)).map_or(ends[ends.len() - 1], |(_, last)| last));
        }
        let mut shapes = self.shapes(block, params, &ends);
        let mut shapes = |count: usize| std::mem::take(&mut shapes[count]).into_iter();
        self.adjoints.enter(params.iter().map(|param| &param.var).chain(block.iter().flat_map(Stmt::defined)));

        self.twins.extend(insts::twins(block));

        // A block that always panics has no reverse sweep.
        let (mut last_first, is_reached) = (Region::new(), !diverges(block));
        if is_reached {
            start(self);
        }
        self.close(&mut last_first, None, ends[block.len()]);
        for (index, stmt) in block.iter().enumerate().rev() {
            last_first.extend(shapes(index + 1));
            let node = if is_reached { self.stmt(stmt) } else { Node::Forward(stmt) };
            self.close(&mut last_first, Some(node), ends[index + 1]);
        }
        params.iter().for_each(|param| self.hand_over(param));
        self.close(&mut last_first, None, Position(0));
        last_first.extend(shapes(0));
        self.adjoints.leave();
        last_first.reverse();
        last_first
    }

    /// Pushes a node, last first, along with what it needs declared and computed around it.
    fn close<'s>(&mut self, nodes: &mut Region<'s>, node: Option<Node<'s>>, end: Position) {
        let reverse = |code: Block| (!code.is_empty()).then_some((Node::Reverse(code), end));
        let code = self.take_code();
        nodes.extend(self.after.drain(..).rev().map(|inst| plain(inst, end)));
        nodes.extend(reverse(self.adjoints.take_declarations()));
        nodes.extend(node.map(|node| (node, end)));
        nodes.extend(reverse(code));
        nodes.extend(self.before.drain(..).rev().map(|inst| plain(inst, end)));
    }

    /// Instructions that note the final shape of each active variable whose type does not give its zero, by the
    /// number of statements before them.
    fn shapes<'s>(&mut self, block: &[Stmt], params: &[SweptParam], ends: &[Position]) -> Vec<Region<'s>> {
        let defined =
            (1..).zip(block).flat_map(|(at, stmt)| stmt.defined().iter().map(move |var| (at, *var, stmt.inst())));
        let mut shapes: Vec<_> = ends.iter().map(|_| Region::new()).collect();
        for (at, var, source) in params.iter().map(|param| (0, param.var, None)).chain(defined) {
            // A call's pullback takes a seed even if its result is unused.
            let is_needed =
                self.cx.activity.is_active(var) || source.is_some_and(|inst| matches!(inst.op, Op::Call(_)));
            let info = &self.out.vars[var];
            if is_needed && !info.ty.peeled().is_float() && info.ty != Ty::Closure && info.role.is_owned() {
                let (span, last_write) = (info.span, self.cx.memory.timeline.writes(var).last());
                let at = last_write.map_or(at, |write| ends.partition_point(|end| *end < write.position).max(at));
                let shape = self.out.vars.add(Name::Prefixed("shape_", var), Ty::Record, Role::Value, span);
                self.adjoints.shapes.insert(var, shape);
                let op = shape_op(source.is_some_and(reads_field));
                shapes[at].push(plain(Inst::new([shape], op, [Arg::Ref(var.into())], span), ends[at]));
            }
        }
        shapes
    }

    fn stmt<'s>(&mut self, stmt: &'s Stmt) -> Node<'s> {
        match stmt {
            Stmt::Inst(inst) => {
                self.out.span = inst.span;
                let (forward, mut reverse) = (self.inst(inst), self.take_code());
                self.unless_projection(inst, &mut reverse);
                Node::Inst(forward, reverse)
            }
            Stmt::If(If { condition, then, otherwise }) => {
                Node::If(condition, [then, otherwise].each(|side| self.region(side, &[], |_| {})))
            }
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::Declare(_) => Node::Forward(stmt),
            Stmt::Labelled(..) | Stmt::Break(_) | Stmt::Hole(_) => unreachable!("jumps and holes are gone"),
        }
    }

    fn repeat<'s>(&mut self, repeat: &'s Loop) -> Node<'s> {
        let (span, activity, mut extrema, mut opening) = (repeat.span, self.cx.activity, Vec::new(), Block::new());
        for inst in repeat.body.iter().filter_map(Stmt::inst) {
            if let (Op::Update(Prim::Max | Prim::Min), Some(var)) = (&inst.op, inst.roots().next())
                && activity.is_active_at(var, inst.position)
            {
                let ty = self.out.vars[var].ty.clone();
                let [first, last] = ["first_", "last_"]
                    .each(|prefix| self.out.vars.add(Name::Prefixed(prefix, var), ty.clone(), Role::Value, span));
                self.adjoints.extrema.insert(var, last);
                extrema.push((var, first, last));
            }
        }

        let start = |this: &mut Self| {
            if let LoopKind::Build { index, result, element: Operand::Var(element), .. } = repeat.kind
                && activity.is_active(element)
                && this.has_adjoint(result)
            {
                let source = this.adjoint(&Place::from(result).then(Step::Element(index.into())));
                this.transfer(&element.into(), source);
            }
        };
        let wide_sums = self.open_wide_sums(repeat, &mut opening);
        let mut body = self.inside_loop(&mut opening, |this| this.region(&repeat.body, &[], start));
        self.close_wide_sums(wide_sums);
        let trip = self.out.vars.named("trip", Ty::Int, Role::Value, span);
        self.invert_induction_variables(repeat, trip);
        self.share_repeated_reads(&repeat.body);
        // A loop that is run again from a saved state has to run its test again too.
        if repeat.steering.snapshots.is_none()
            && self.cx.checkpoint(repeat.steering.checkpoint) != Checkpoint::Recompute
        {
            flatten_test(repeat, &mut body);
        }

        // The starting value wins a tie, so it claims the adjoint first, and hands it back after the loop.
        for (var, first, last) in extrema {
            let (adjoint, ty) = (self.adjoint(&var.into()), self.out.vars[var].ty.clone());
            let args = [Arg::Mut(adjoint.clone()), first.into(), last.into()];
            let held = self.out.vars.define(&mut opening, Op::Runtime(Helper::Claim), args, ty, span);
            // What is still unclaimed belongs to a constant that won.
            self.out.store(adjoint, held.into());
            self.before.push(Inst::new([first], Op::Use, [Arg::Read(var.into())], span));
            self.after.push(Inst::new([last], Op::Use, [Arg::Read(var.into())], span));
        }
        Node::Loop { source: repeat, trip, opening, body }
    }
}

/// Takes the body of a `while` loop out of its test, so that the test's outcome need not be stored.
fn flatten_test(repeat: &Loop, body: &mut Region<'_>) -> Option<()> {
    // Only declarations of adjoints follow the last statement's node.
    let at = body.iter().rposition(|(node, _)| !matches!(node, Node::Reverse(_)))?;
    let (Stmt::If(test), [before @ .., (Node::If(_, sides), _)]) = (repeat.body.last()?, &mut body[..=at]) else {
        return None;
    };
    let is_exit =
        |side: usize| leaves([&test.then, &test.otherwise][side], &repeat.exits) && !has_reverse(&sides[side]);
    // In the iteration that leaves, nothing uses what the test computed, so there is nothing to reverse.
    let is_idle = |node: &Node<'_>| !node.has_reverse() || matches!(node, Node::Inst(forward, _) if forward.is_pure());
    let stays =
        (0..2).find(|side| !is_exit(*side) && is_exit(1 - side) && before.iter().all(|(node, _)| is_idle(node)))?;
    let (rest, end) = (std::mem::take(&mut sides[stays]), before.last().map_or(Position(0), |(_, end)| *end));
    body.splice(at..=at, [(Node::LoopTest(stays), end)].into_iter().chain(rest));
    Some(())
}

/// A forward instruction with no reverse code.
fn plain<'s>(forward: Inst, position: Position) -> (Node<'s>, Position) {
    (Node::Inst(Inst { position, ..forward }, Block::new()), position)
}

/// A field marked `skip` may have a type that is not `Differentiable`.
fn reads_field(inst: &Inst) -> bool {
    matches!(inst.op, Op::Use | Op::Construct(Constructor::Binding))
        && inst.args.last().and_then(Arg::place).is_some_and(Place::passes_field)
}
