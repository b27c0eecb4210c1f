//! Runs innermost counted loops several iterations at a time, in either sweep.
//!
//! The vector loop goes first and the scalar loop finishes what is left. The vector loop stops short of any
//! iteration that would index out of bounds, so such a panic still comes from the scalar loop. A loop that this
//! module does not fully understand is left as it is.

mod streams;
mod widen;

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use quote::quote;

use self::streams::Streams;
use self::widen::Class;
use crate::ir::*;

/// Constant trip counts below this stay scalar: the widest vector would not fit.
const MIN_TRIPS: usize = 8;

/// What became of one loop.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub span: Span,
    /// Why it stays scalar, to follow "not vectorized: ". `None` if it is vectorized.
    pub obstacle: Option<Obstacle>,
}

pub type Obstacle = &'static str;

/// Returns a verdict for each loop in the block, inner loops first.
pub fn vectorize(block: &mut Block, vars: &mut Vars) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    rewrite(block, &mut |stmt, block| {
        let Stmt::Loop(mut repeat) = stmt else { return block.push(stmt) };
        let outcome = Vectorizer::new(&repeat, vars).and_then(|vectorizer| vectorizer.run(&repeat.body));
        verdicts.push(Verdict { span: repeat.span, obstacle: outcome.as_ref().err().copied() });
        if let (Ok((ahead, resume)), LoopKind::Range { start, .. }) = (outcome, &mut repeat.kind) {
            block.extend(ahead);
            *start = resume;
        }
        block.push(Stmt::Loop(repeat));
    });
    verdicts
}

struct Vectorizer<'a> {
    vars: &'a mut Vars,
    kind: FloatKind,
    span: Span,
    index: Var,
    bounds: [Operand; 2],
    /// The roots that the body writes.
    written: HashSet<Var>,
    classes: HashMap<Var, Class>,
    splats: HashMap<Operand, Var>,
    streams: Streams,
    /// Which lanes the current statement runs in, if not all.
    mask: Option<Var>,
    /// The vector loop's counter, and where it stops.
    chunk: Var,
    chunks: Var,
    /// Upper limits on how many iterations the vector loop may cover.
    limits: Vec<Operand>,
    /// Code for before `chunks` is known, for after it, for the loop's body, and for after the loop.
    hoisted: Block,
    prologue: Block,
    body: Block,
    epilogue: Block,
    /// Whether it goes to memory lane by lane, and whether it has arithmetic dear enough to pay for that.
    gathers: bool,
    is_heavy: bool,
}

#[derive(Clone, Copy)]
enum Part {
    Hoisted,
    Prologue,
    Body,
    Epilogue,
}

impl<'a> Vectorizer<'a> {
    fn new(repeat: &Loop, vars: &'a mut Vars) -> Result<Self, Obstacle> {
        let LoopKind::Range { index, start, end, order } = &repeat.kind else {
            return Err("it does not count through a range");
        };
        if *order == Order::Descending {
            return Err("each iteration depends on the next");
        }
        let is_short = end.as_int().is_some_and(|end| end < start.as_int().unwrap_or(0) + MIN_TRIPS);
        if is_short || !repeat.exits.is_empty() {
            return Err(if is_short { "it is shorter than a vector" } else { "it can stop early" });
        }
        let (mut kinds, mut written) = (HashSet::new(), HashSet::new());
        each_inst(&repeat.body, &mut |inst| {
            let types = inst
                .args
                .iter()
                .map(|arg| vars.arg_ty(arg))
                .chain(inst.results.iter().map(|var| vars[*var].ty.clone()));
            kinds.extend(types.filter_map(|ty| ty.peeled().float_kind().cloned()));
            written.extend(inst.written().map(|place| place.root));
        });
        kinds.remove(&FloatKind::Inferred);
        let kind =
            kinds.iter().next().filter(|_| kinds.len() == 1).ok_or("its floats are not all of one known type")?.clone();
        let [chunk, chunks] =
            ["chunk", "chunks"].map(|name| vars.add(Name::Given(name.to_owned()), Ty::Int, Role::Value, repeat.span));
        let (splats, streams, limits, hoisted, prologue, body, epilogue) = Default::default();
        Ok(Self {
            classes: HashMap::from([(*index, Class::counting_from(start.clone()))]),
            bounds: [start.clone(), end.clone()],
            span: repeat.span,
            index: *index,
            mask: None,
            gathers: false,
            is_heavy: false,
            vars,
            kind,
            written,
            splats,
            streams,
            chunk,
            chunks,
            limits,
            hoisted,
            prologue,
            body,
            epilogue,
        })
    }

    /// The code to run before the scalar loop, and where that loop then starts.
    fn run(mut self, body: &[Stmt]) -> Result<(Block, Operand), Obstacle> {
        self.block(body).ok_or("it has a step with no vector form")?;
        self.finish_streams().ok_or("an iteration may read what another writes")?;
        if self.body.is_empty() || (self.gathers && !self.is_heavy) {
            return Err("it has too little arithmetic to gain from it");
        }
        let ([start, end], span) = (self.bounds.clone().map(Arg::from), self.span);
        let hoisted = std::mem::take(&mut self.hoisted);
        let trips = self.op(Part::Hoisted, Op::Runtime(Helper::RangeLen), [start.clone(), end.clone()], Ty::Int);
        let is_worthwhile = self.lanes(Part::Hoisted, "fill", [trips.into()], Ty::Bool);
        let done = self.vars.add(Name::Given("vectorized".to_owned()), Ty::Int, Role::Mutable, span);
        self.hoisted.push(Inst::new([done], Op::Use, [Operand::int(0).into()], span).into());
        let mut ahead = std::mem::replace(&mut self.hoisted, hoisted);

        let min = || Op::Pure(Code(quote!(usize::min(__arg0, __arg1))));
        let limits = std::mem::take(&mut self.limits).into_iter();
        let count =
            limits.fold(trips, |count, limit| self.op(Part::Hoisted, min(), [count.into(), limit.into()], Ty::Int));
        self.hoisted
            .push(Inst::new([self.chunks], Op::Lanes("chunks_in", self.kind.clone()), [count.into()], span).into());
        let covered = self.lanes(Part::Epilogue, "start_of", [self.chunks.into()], Ty::Int);
        self.effect(Part::Epilogue, Op::Store, [Arg::Mut(done.into()), covered.into()]);

        let kind = LoopKind::Range {
            index: self.chunk,
            start: Operand::int(0),
            end: self.chunks.into(),
            order: Order::Ascending,
        };
        let vector_loop = Stmt::Loop(Loop::new(kind, self.body, span));
        let then = [self.hoisted, self.prologue, vec![vector_loop], self.epilogue].concat();
        ahead.push(Stmt::If(If { condition: is_worthwhile.into(), then, otherwise: Block::new() }));
        let resume = self.vars.temporary(Ty::Int, span);
        ahead
            .push(Inst::new([resume], Op::Runtime(Helper::RangeAt), [start, end, Arg::Read(done.into())], span).into());
        Ok((ahead, resume.into()))
    }

    fn part(&mut self, part: Part) -> &mut Block {
        match part {
            Part::Hoisted => &mut self.hoisted,
            Part::Prologue => &mut self.prologue,
            Part::Body => &mut self.body,
            Part::Epilogue => &mut self.epilogue,
        }
    }

    fn op(&mut self, part: Part, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        let result = self.vars.temporary(ty, self.span);
        let inst = Inst::new([result], op, args, self.span);
        self.part(part).push(inst.into());
        result
    }

    fn effect(&mut self, part: Part, op: Op, args: impl IntoIterator<Item = Arg>) {
        let inst = Inst::new([], op, args, self.span);
        self.part(part).push(inst.into());
    }

    fn lanes(&mut self, part: Part, function: &'static str, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        self.op(part, Op::Lanes(function, self.kind.clone()), args, ty)
    }

    fn vector_ty(&self) -> Ty {
        Ty::Lanes(self.kind.clone())
    }

    fn scalar_ty(&self) -> Ty {
        Ty::Float(self.kind.clone())
    }
}
