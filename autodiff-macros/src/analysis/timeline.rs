//! When each variable is written, allowing for loops.

use crate::ir::*;

#[derive(Clone, Copy)]
pub struct Write {
    pub position: Position,
    /// The instructions that can run both before and after the write: those of the outermost loop around it that
    /// the variable outlives.
    pub earliest: Position,
    pub latest: Position,
}

/// The writes to each variable, in source order.
pub struct Timeline(Vec<Vec<Write>>);

impl Timeline {
    pub fn of(function: &Function) -> Self {
        Self::of_accesses(function, &|inst| inst.written().map(|place| place.root).collect())
    }

    /// The same, for whatever `accessed` counts as a write.
    pub fn of_accesses(function: &Function, accessed: &dyn Fn(&Inst) -> Vec<Var>) -> Self {
        let count = function.vars.len();
        let mut walker =
            Walker { writes: vec![Vec::new(); count], depth_of: vec![0; count], loops: Vec::new(), accessed };
        walker.block(&function.body);
        Self(walker.writes)
    }

    pub fn writes(&self, var: Var) -> &[Write] {
        self.0.get(var.index()).map_or(&[], Vec::as_slice)
    }

    pub fn write_at(&self, var: Var, position: Position) -> Option<&Write> {
        self.first_from(var, position).filter(|write| write.position == position)
    }

    pub fn is_written_between(&self, var: Var, first: Position, last: Position) -> bool {
        self.first_from(var, first).is_some_and(|write| write.position <= last)
    }

    fn first_from(&self, var: Var, position: Position) -> Option<&Write> {
        let writes = self.writes(var);
        writes.get(writes.partition_point(|write| write.position < position))
    }
}

/// The first and last position in the statements.
pub fn extent(block: &[Stmt]) -> Option<(Position, Position)> {
    let mut extent = None;
    each_inst(block, &mut |inst| extent = Some((extent.map_or(inst.position, |(first, _)| first), inst.position)));
    extent
}

struct Walker<'a> {
    writes: Vec<Vec<Write>>,
    depth_of: Vec<usize>,
    loops: Vec<(Position, Position)>,
    accessed: &'a dyn Fn(&Inst) -> Vec<Var>,
}

impl Walker<'_> {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            stmt.defined().iter().for_each(|var| self.depth_of[var.index()] = self.loops.len());
            match stmt {
                Stmt::Inst(inst) => {
                    for var in (self.accessed)(inst) {
                        let around = self.loops.get(self.depth_of[var.index()]);
                        let (earliest, latest) = around.copied().unwrap_or((inst.position, inst.position));
                        self.writes[var.index()].push(Write { position: inst.position, earliest, latest });
                    }
                }
                Stmt::Loop(repeat) => {
                    self.loops.push(extent(&repeat.body).unwrap_or_default());
                    self.block(&repeat.body);
                    self.loops.pop();
                }
                other => other.blocks().into_iter().for_each(|inner| self.block(inner)),
            }
        }
    }
}
