//! To-be-recorded analysis: which forward values the reverse code names, and where each forward value is defined.

use crate::ad::reverse::Context;
use crate::ad::reverse::transpose::{Node, Region, carries_float};
use crate::ir::*;

pub struct Definition {
    /// For each block around it, outermost first, where that block's enclosing statement ends.
    pub ends: Vec<Position>,
    /// The innermost loop around it.
    pub frame: Option<Frame>,
    /// The instruction that gives the value in the forward sweep.
    source: Option<Inst>,
}

impl Definition {
    /// How many blocks are around it, not counting the function's.
    pub fn depth(&self) -> usize {
        self.ends.len() - 1
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    /// What tells the loop from others.
    pub trip: Var,
    /// How deeply it is nested, from 1.
    nesting: u32,
    pub suits_vectors: bool,
}

#[derive(Default)]
pub struct ToBeRecorded {
    pub definitions: VarMap<Definition>,
    /// The variables in the order that they are defined.
    pub order: Vec<Var>,
    /// The variables that reverse code names, each with the end of the last statement in its block that does.
    pub needs: VarMap<Position>,
    /// What counts each loop's iterations, which the reversed loop has too.
    pub indices: VarSet,
    /// The start and end of each counted loop, by its index.
    pub ranges: VarMap<[Operand; 2]>,
    inverses: VarMap<Inst>,
    /// Where the analysis has got to.
    ends: Vec<Position>,
    frame: Option<Frame>,
    /// What has been named ahead of its definition, as a preaccumulated product is.
    awaited: VarSet,
}

impl ToBeRecorded {
    pub fn of(cx: Context<'_>, body: &Region<'_>, inverses: VarMap<Inst>) -> Self {
        let mut found = Self { inverses, ..Self::default() };
        found.region(cx, body, Vec::from_iter(cx.function.params.iter().map(|param| param.var)));
        found
    }

    /// The instruction that gives `var` in the forward sweep.
    pub fn source(&self, var: Var) -> Option<&Inst> {
        self.definitions.get(&var)?.source.as_ref()
    }

    /// What the reverse sweep would run to get `var`.
    pub fn inst(&self, var: Var) -> Option<&Inst> {
        self.inverses.get(&var).or_else(|| self.source(var))
    }

    pub fn is_pullback(&self, var: Var) -> bool {
        self.source(var).is_some_and(|inst| matches!(inst.op, Op::Forward(..)) && inst.results[1] == var)
    }

    pub fn nesting(&self, var: Var) -> u32 {
        self.definitions[&var].frame.map_or(0, |frame| frame.nesting)
    }

    fn define(&mut self, vars: &[Var], source: Option<&Inst>) {
        let definition = || Definition { ends: self.ends.clone(), frame: self.frame, source: source.cloned() };
        self.definitions.extend(vars.iter().map(|var| (*var, definition())));
        self.order.extend(vars);
        for var in vars {
            if self.awaited.contains(var) {
                self.need(*var);
            }
        }
    }

    fn need(&mut self, var: Var) {
        let end = self.definitions.get(&var).and_then(|definition| self.ends.get(definition.depth()));
        self.awaited.extend(end.is_none().then_some(var));
        self.needs.extend(end.map(|end| (var, *end)));
    }

    fn need_all(&mut self, code: &Block) {
        each_stmt(code, &mut |stmt| stmt.each_own_use(&mut |var| self.need(var)));
    }

    /// `given` are defined before the region.
    fn region(&mut self, cx: Context<'_>, region: &Region<'_>, given: Vec<Var>) {
        self.ends.push(Position(0));
        self.define(&given, None);
        for (node, end) in region {
            *self.ends.last_mut().expect("just pushed") = *end;
            match node {
                Node::Inst(forward, reverse) => {
                    self.define(&forward.results, Some(forward));
                    self.need_all(reverse);
                }
                Node::Forward(Stmt::Declare(var)) => self.define(&[*var], None),
                Node::Forward(_) | Node::LoopTest(_) => {}
                Node::Reverse(code) => self.need_all(code),
                Node::If(condition, sides) => {
                    sides.iter().for_each(|side| self.region(cx, side, Vec::new()));
                    condition.var().filter(|_| node.has_reverse()).into_iter().for_each(|var| self.need(var));
                }
                &Node::Loop { source, trip, ref opening, ref body } => {
                    let (outer, indices) = (self.frame, Vec::from_iter(source.kind.index().into_iter().chain([trip])));
                    let nesting = outer.map_or(1, |outer| outer.nesting + 1);
                    self.frame = Some(Frame { trip, nesting, suits_vectors: suits_vectors(cx, source) });
                    self.indices.extend(&indices);
                    self.region(cx, body, indices);
                    self.frame = outer;
                    self.need_all(opening);
                    if let LoopKind::Build { result, .. } = source.kind {
                        self.define(&[result], None);
                    } else if let LoopKind::Range { index, start, end, .. } = &source.kind {
                        self.ranges.insert(*index, [start.clone(), end.clone()]);
                        let bounds = [start.var(), end.var()].into_iter().flatten();
                        bounds.filter(|_| node.has_reverse()).for_each(|var| self.need(var));
                    }
                }
            }
        }
        self.ends.pop();
    }
}

/// A guess that the loop will be vectorized, which is not known until both sweeps are written.
fn suits_vectors(cx: Context<'_>, repeat: &Loop) -> bool {
    let is_in_the_way = |stmt: &Stmt| {
        matches!(stmt, Stmt::Loop(_) | Stmt::Inst(Inst { op: Op::Call(_) | Op::Opaque(_) | Op::Overloaded(_), .. }))
    };
    cx.settings.vectorizer.is_some_and(|simd| (simd.is_long_range)(repeat))
        && !any_stmt(&repeat.body, &is_in_the_way)
        && !carries_float(repeat, &cx.function.vars)
}
