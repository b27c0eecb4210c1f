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
pub struct Timeline(VarMap<Vec<Write>>);

impl Timeline {
    pub fn of(function: &Function) -> Self {
        // What a closure writes, it writes during the call that takes it.
        let mut captured = VarMap::<Vec<Var>>::new();
        each_inst(&function.body, &mut |inst| {
            if let Op::Lambda(_) = inst.op {
                captured.insert(inst.results[0], inst.written().map(|place| place.root).collect());
            }
        });
        Self::of_accesses(function, &|inst| {
            let roots = || inst.written().map(|place| place.root);
            roots().chain(roots().filter_map(|var| captured.get(&var)).flatten().copied()).collect()
        })
    }

    /// The same, for whatever `accessed` counts as a write.
    pub fn of_accesses(function: &Function, accessed: &dyn Fn(&Inst) -> Vec<Var>) -> Self {
        let (mut writes, mut depth_of) = (VarMap::<Vec<Write>>::new(), VarMap::new());
        each_in_loops(&function.body, &mut Vec::new(), &mut |stmt, loops| {
            depth_of.extend(stmt.defined().iter().map(|var| (*var, loops.len())));
            let Stmt::Inst(inst @ Inst { position, .. }) = stmt else { return };
            for var in accessed(inst) {
                let around = loops.get(depth_of.get(&var).copied().unwrap_or(0));
                let (earliest, latest) = around.copied().unwrap_or((*position, *position));
                writes.or_default(var).push(Write { position: *position, earliest, latest });
            }
        });
        Self(writes)
    }

    pub fn writes(&self, var: Var) -> &[Write] {
        self.0.get(&var).map_or(&[], Vec::as_slice)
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

/// The first and last position in some statements.
type Bounds = (Position, Position);

pub fn extent(block: &[Stmt]) -> Option<Bounds> {
    let mut extent = None;
    each_inst(block, &mut |inst| extent = Some((extent.map_or(inst.position, |(first, _)| first), inst.position)));
    extent
}

/// Visits every statement, with the extents of the loops around it, outermost first.
fn each_in_loops(block: &[Stmt], loops: &mut Vec<Bounds>, visit: &mut dyn FnMut(&Stmt, &[Bounds])) {
    let outer = loops.len();
    for stmt in block {
        visit(stmt, loops);
        if let Stmt::Loop(repeat) = stmt {
            loops.push(extent(&repeat.body).unwrap_or_default());
        }
        stmt.blocks().into_iter().for_each(|inner| each_in_loops(inner, loops, visit));
        loops.truncate(outer);
    }
}
