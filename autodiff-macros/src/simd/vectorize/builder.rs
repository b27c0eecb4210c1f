//! The state of one attempt at a vector loop.

use std::collections::HashMap;

use proc_macro2::Span;

use super::accesses::Accesses;
use super::indices::Counting;
use super::rounding::Rounding;
use super::streams::Streams;
use crate::ir::*;
use crate::lean::Each;

/// How a value differs between lanes. A value with no class is the same throughout the loop.
#[derive(Clone)]
pub enum Class {
    /// The same in every lane, but computed in an inner loop.
    Uniform,
    Counting(Counting),
    /// Computed for one lane at a time by this instruction, wherever it is needed.
    Lanewise(Inst),
    Vector(Var),
    /// A variable of the body's that an inner loop assigns, so that its vector is a variable too.
    Carried(Var),
    /// A variable of the body's that has not been assigned yet.
    Unassigned,
}

/// Where an instruction goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Before the number of chunks is known.
    Hoisted,
    Prologue,
    Body,
    Epilogue,
}

/// The work of one iteration, in scalar additions.
#[derive(Default)]
pub struct Work {
    /// What the lanes share.
    pub shared: usize,
    /// What it costs to move values between lanes and scalars.
    pub added: usize,
    /// What is still done for each lane in turn.
    pub lanewise: usize,
}

pub struct Vectorizer<'a> {
    pub vars: &'a mut Vars,
    pub kind: FloatKind,
    pub span: Span,
    pub rounding: &'a Rounding,
    pub accesses: Accesses,
    pub order: Order,
    /// How many iterations the scalar loop has.
    pub trips: Var,
    /// The vector loop's `Chunks`, and its current `Chunk`.
    pub chunks: Var,
    pub chunk: Var,
    /// Which lane lanewise code is running for.
    pub lane: Var,
    /// The lanes that do not repeat an earlier chunk's, if any can.
    pub fresh: Option<Var>,
    /// Which lanes the current statement runs in, if not all.
    pub mask: Option<Var>,
    /// How many inner loops are around the current statement.
    pub depth: usize,

    pub classes: VarMap<Class>,
    pub splats: HashMap<Operand, Var>,
    /// The vector maths that is at hand, by its name and operands. A sweep that runs code again repeats much of it.
    pub computed: HashMap<(&'static str, Vec<Var>), Var>,
    /// The instruction that made each vector.
    pub origins: VarMap<Inst>,
    /// Lanewise values that could panic, and that no vector code has computed yet.
    pub unchecked: VarSet,
    pub streams: Streams,
    /// Upper limits on how many iterations the vector loop may cover, and conditions for it to run at all.
    pub limits: Vec<Var>,
    pub conditions: Vec<Var>,
    /// The reasons for exactness that must not hold.
    pub waived: Exactness,
    pub work: Work,
    pub parts: [Block; 4],
}

impl<'a> Vectorizer<'a> {
    pub fn new(vars: &'a mut Vars, kind: FloatKind, body: &[Stmt], rounding: &'a Rounding, span: Span) -> Self {
        let [trips, chunks, chunk, lane] = ["trips", "chunks", "chunk", "lane"]
            .each(|name| vars.add(Name::Given(name.to_owned()), Ty::Int, Role::Value, span));
        let (classes, splats, computed, origins, unchecked, streams) = Default::default();
        let (limits, conditions, work, parts) = Default::default();
        Self {
            vars,
            kind,
            span,
            rounding,
            accesses: Accesses::of(body),
            order: Order::Ascending,
            trips,
            chunks,
            chunk,
            lane,
            fresh: None,
            mask: None,
            depth: 0,
            classes,
            splats,
            computed,
            origins,
            unchecked,
            streams,
            limits,
            conditions,
            waived: Exactness::NEVER,
            work,
            parts,
        }
    }

    pub fn push(&mut self, part: Part, stmt: impl Into<Stmt>) {
        self.parts[part as usize].push(stmt.into());
    }

    pub fn take(&mut self, part: Part) -> Block {
        std::mem::take(&mut self.parts[part as usize])
    }

    /// What `write` adds to the body, as a block of its own.
    pub fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = self.take(Part::Body);
        let value = write(self);
        (std::mem::replace(&mut self.parts[Part::Body as usize], outer), value)
    }

    pub fn op(&mut self, part: Part, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        let result = self.vars.temporary(ty, self.span);
        let inst = Inst::new([result], op, args, self.span);
        self.origins.insert(result, inst.clone());
        self.push(part, inst);
        result
    }

    pub fn effect(&mut self, part: Part, op: Op, args: impl IntoIterator<Item = Arg>) {
        self.push(part, Inst::new([], op, args, self.span));
    }

    pub fn lanes(&mut self, part: Part, function: &'static str, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        self.op(part, Op::Lanes(function, self.kind.clone()), args, ty)
    }

    /// Arithmetic on vectors, in the body.
    pub fn math(&mut self, prim: Prim, vectors: &[Var]) -> Var {
        self.op(Part::Body, Op::Math(prim), vectors.iter().map(|vector| Arg::from(*vector)), self.vector_ty())
    }

    pub fn logic(&mut self, op: Op, vectors: &[Var]) -> Var {
        self.op(Part::Body, op, vectors.iter().map(|vector| Arg::from(*vector)), Ty::Mask(self.kind.clone()))
    }

    /// Makes `var` a variable named after another.
    pub fn mutable(&mut self, var: Var, prefix: &'static str, of: Var) -> Var {
        (self.vars[var].name, self.vars[var].role) = (Name::Prefixed(prefix, of), Role::Mutable);
        var
    }

    pub fn vector_ty(&self) -> Ty {
        Ty::Lanes(self.kind.clone())
    }

    pub fn scalar_ty(&self) -> Ty {
        Ty::Float(self.kind.clone())
    }

    /// The cost of the current statement in one iteration, on a guess at how often inner loops run.
    pub fn weighed(&self, cost: usize) -> usize {
        const INNER_TRIPS: usize = 8;
        cost * INNER_TRIPS.pow(self.depth.min(3) as u32)
    }

    /// Whether the scalar loop might not reach the current statement in its first iteration.
    pub fn is_conditional(&self) -> bool {
        self.mask.is_some() || self.depth > 0
    }

    pub fn is_invariant(&self, var: Var) -> bool {
        !self.classes.contains_key(&var)
    }

    pub fn is_uniform(&self, var: Var) -> bool {
        matches!(self.classes.get(&var), None | Some(Class::Uniform))
    }

    pub fn is_vector(&self, var: Var) -> bool {
        matches!(self.classes.get(&var), Some(Class::Vector(_) | Class::Carried(_)))
    }

    /// The lanes whose writes to memory count, if not all.
    pub fn writing_lanes(&mut self) -> Option<Var> {
        match (self.mask, self.fresh) {
            (Some(mask), Some(fresh)) => Some(self.logic(Op::Binary(Binary::And), &[mask, fresh])),
            (mask, fresh) => mask.or(fresh),
        }
    }
}
