//! Where each forward value is defined, and which of them the reverse code names.

use super::fold::carries_float;
use super::{Node, Region, Vectorizer};
use crate::ir::*;

pub struct Definition {
    /// For each block around it, outermost first, where that block's enclosing statement ends.
    pub ends: Vec<Position>,
    /// The index of the innermost loop around it, in [`Survey::loops`].
    pub frame: Option<usize>,
    /// The instruction that gives the value in the forward sweep.
    pub source: Option<Inst>,
    /// Another that gives it: a counter from the number of the iteration, or a repeated read from the first.
    inverse: Option<Inst>,
    pub is_loop_index: bool,
}

impl Definition {
    /// What the reverse sweep would run to get the value.
    pub fn inst(&self) -> Option<&Inst> {
        self.inverse.as_ref().or(self.source.as_ref())
    }

    /// How many blocks are around it, not counting the function's.
    pub fn depth(&self) -> usize {
        self.ends.len() - 1
    }
}

pub struct Frame {
    /// How deeply the loop is nested, from 1.
    nesting: u32,
    pub suits_vectors: bool,
}

#[derive(Default)]
pub struct Survey {
    pub definitions: VarMap<Definition>,
    /// The variables in the order that they are defined.
    pub order: Vec<Var>,
    /// The variables that reverse code names, each with the end of the last statement in its block that does.
    pub needs: VarMap<Position>,
    pub loops: Vec<Frame>,
    ends: Vec<Position>,
    frame: Option<usize>,
    inverses: VarMap<Inst>,
    vectorizer: Option<Vectorizer>,
}

impl Survey {
    pub fn of(
        params: &[Param],
        body: &Region,
        inverses: VarMap<Inst>,
        vars: &Vars,
        vectorizer: Option<Vectorizer>,
    ) -> Self {
        let mut survey = Self { ends: vec![Position(0)], inverses, vectorizer, ..Self::default() };
        params.iter().for_each(|param| survey.define(param.var, None, false));
        survey.ends.clear();
        survey.region(body, &[], vars);
        survey
    }

    pub fn nesting(&self, var: Var) -> u32 {
        self.definitions[&var].frame.map_or(0, |frame| self.loops[frame].nesting)
    }

    fn define(&mut self, var: Var, source: Option<Inst>, is_loop_index: bool) {
        let (ends, inverse) = (self.ends.clone(), self.inverses.remove(&var));
        self.definitions.insert(var, Definition { ends, frame: self.frame, source, inverse, is_loop_index });
        self.order.push(var);
    }

    fn need(&mut self, vars: impl IntoIterator<Item = Var>) {
        for var in vars {
            if let Some(end) = self.definitions.get(&var).and_then(|definition| self.ends.get(definition.depth())) {
                self.needs.insert(var, *end);
            }
        }
    }

    fn need_all(&mut self, code: &Block) {
        each_stmt(code, &mut |stmt| self.need(stmt.own_uses()));
    }

    fn region(&mut self, region: &Region, indices: &[Var], vars: &Vars) {
        self.ends.push(Position(0));
        indices.iter().for_each(|index| self.define(*index, None, true));
        for (node, end) in &region.nodes {
            *self.ends.last_mut().expect("just pushed") = *end;
            match node {
                Node::Inst { forward, reverse } => {
                    for var in &forward.results {
                        self.define(*var, Some(forward.clone()), false);
                    }
                    self.need_all(reverse);
                }
                Node::Declare(var) => self.define(*var, None, false),
                Node::If { condition, sides } => {
                    sides.iter().for_each(|side| self.region(side, &[], vars));
                    self.need(condition.var().filter(|_| node.has_reverse()));
                }
                Node::Loop { source, trip, opening, body } => {
                    let nesting = self.frame.map_or(0, |frame| self.loops[frame].nesting) + 1;
                    let is_long = self.vectorizer.is_some_and(|simd| (simd.is_long_range)(source));
                    self.loops.push(Frame { nesting, suits_vectors: is_long && suits_vectors(source, vars) });
                    let outer = self.frame.replace(self.loops.len() - 1);
                    self.region(body, &source.kind.index().into_iter().chain([*trip]).collect::<Vec<_>>(), vars);
                    self.frame = outer;
                    self.need_all(opening);
                    match &source.kind {
                        LoopKind::Build { result, .. } => self.define(*result, None, false),
                        LoopKind::Range { start, end, .. } if node.has_reverse() => {
                            self.need([start, end].into_iter().filter_map(Operand::var));
                        }
                        _ => {}
                    }
                }
                Node::Reverse(code) => self.need_all(code),
                Node::LoopTest(_) | Node::Unreversed(_) => {}
            }
        }
        self.ends.pop();
    }
}

/// A guess that the loop will be vectorized, which is not known until both sweeps are written.
fn suits_vectors(repeat: &Loop, vars: &Vars) -> bool {
    let mut is_arithmetic = true;
    each_stmt(&repeat.body, &mut |stmt| {
        is_arithmetic &= match stmt {
            Stmt::Inst(inst) => !matches!(inst.op, Op::Call(_) | Op::Opaque(_) | Op::Overloaded(_)),
            other => !matches!(other, Stmt::Loop(_)),
        };
    });
    is_arithmetic && !carries_float(repeat, vars)
}
