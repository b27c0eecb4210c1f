//! Traversals that every pass shares. They take `dyn` closures, so that each is compiled once.

use super::{Arg, Block, Inst, LoopKind, Op, Operand, Position, Stmt, Var};

impl Stmt {
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If(branch) => vec![&branch.then, &branch.otherwise],
            Self::Loop(repeat) => vec![&repeat.body],
            Self::Labelled(_, body) => vec![body],
            Self::Inst(_) | Self::Declare(_) | Self::Break(_) | Self::Hole(_) => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::If(branch) => vec![&mut branch.then, &mut branch.otherwise],
            Self::Loop(repeat) => vec![&mut repeat.body],
            Self::Labelled(_, body) => vec![body],
            Self::Inst(_) | Self::Declare(_) | Self::Break(_) | Self::Hole(_) => Vec::new(),
        }
    }

    /// The variables that it brings into the scope it is in.
    pub fn defined(&self) -> &[Var] {
        match self {
            Self::Inst(inst) => &inst.results,
            Self::Declare(var) | Self::Loop(super::Loop { kind: LoopKind::Build { result: var, .. }, .. }) => {
                std::slice::from_ref(var)
            }
            _ => &[],
        }
    }

    /// The variables that it names outside its blocks.
    pub fn own_uses(&self) -> Vec<Var> {
        let vars = |operands: &[&Operand]| operands.iter().filter_map(|operand| operand.var()).collect::<Vec<_>>();
        match self {
            Self::Inst(inst) => inst.inputs().collect(),
            Self::If(branch) => vars(&[&branch.condition]),
            Self::Loop(repeat) => {
                let mut used = match &repeat.kind {
                    LoopKind::Forever => Vec::new(),
                    LoopKind::Range { start, end, .. } => vars(&[start, end]),
                    LoopKind::Build { element, like, .. } => vars(&[element, like.as_ref().unwrap_or(&Operand::UNIT)]),
                };
                used.extend(&repeat.exits);
                used
            }
            _ => Vec::new(),
        }
    }

    /// Replaces the operands that it names outside its blocks. Opaque code names its variables itself, and keeps them.
    pub fn replace_operands(&mut self, replace: &mut dyn FnMut(&mut Operand)) {
        match self {
            Self::Inst(Inst { op: Op::Opaque(_), .. }) => {}
            Self::Inst(inst) => {
                for arg in &mut inst.args {
                    if let Arg::Value(operand) = arg {
                        replace(operand);
                    } else if let Some(place) = arg.place_mut() {
                        place.path.iter_mut().flat_map(super::Step::operands_mut).for_each(&mut *replace);
                    }
                }
            }
            Self::If(branch) => replace(&mut branch.condition),
            Self::Loop(repeat) => match &mut repeat.kind {
                LoopKind::Forever => {}
                LoopKind::Range { start, end, .. } => [start, end].into_iter().for_each(replace),
                LoopKind::Build { element, .. } => replace(element),
            },
            _ => {}
        }
    }

    pub fn diverges(&self) -> bool {
        match self {
            Self::Inst(inst) => matches!(&inst.op, Op::Opaque(opaque) if opaque.form == super::Form::Diverges),
            Self::If(branch) => diverges(&branch.then) && (branch.is_scope() || diverges(&branch.otherwise)),
            _ => false,
        }
    }
}

/// Whether the block always panics.
pub fn diverges(block: &[Stmt]) -> bool {
    block.last().is_some_and(Stmt::diverges)
}

impl LoopKind {
    pub fn index(&self) -> Option<Var> {
        match self {
            Self::Forever => None,
            Self::Range { index, .. } | Self::Build { index, .. } => Some(*index),
        }
    }
}

/// Visits every statement, parents first.
pub fn each_stmt<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks().into_iter().for_each(|inner| each_stmt(inner, visit));
    }
}

pub fn each_stmt_mut(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks_mut().into_iter().for_each(|inner| each_stmt_mut(inner, visit));
    }
}

pub fn each_inst<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Inst)) {
    each_stmt(block, &mut |stmt| {
        if let Stmt::Inst(inst) = stmt {
            visit(inst);
        }
    });
}

pub fn each_inst_mut(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Inst)) {
    each_stmt_mut(block, &mut |stmt| {
        if let Stmt::Inst(inst) = stmt {
            visit(inst);
        }
    });
}

/// Visits every block, innermost first.
pub fn each_block_mut(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| each_block_mut(inner, visit));
    visit(block);
}

/// Replaces each statement, innermost first, by those that `rewrite` pushes.
pub fn rewrite(block: &mut Block, rewrite: &mut dyn FnMut(Stmt, &mut Block)) {
    each_block_mut(block, &mut |block| {
        for stmt in std::mem::take(block) {
            rewrite(stmt, block);
        }
    });
}

/// How often each variable is named, other than where it is defined.
pub fn use_counts<'a>(blocks: impl IntoIterator<Item = &'a [Stmt]>, vars: usize) -> Vec<usize> {
    let mut counts = vec![0; vars];
    for block in blocks {
        each_stmt(block, &mut |stmt| stmt.own_uses().into_iter().for_each(|var| counts[var.index()] += 1));
    }
    counts
}

/// Gives the instructions positions in source order, from 1.
pub fn number(block: &mut [Stmt]) {
    let mut next = 0;
    each_inst_mut(block, &mut |inst| {
        next += 1;
        inst.position = Position(next);
    });
}

/// Hides all of an iterator but `next`. Otherwise each `any` or `collect` on it compiles all of its adapters again.
pub fn stepwise<T>(mut items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || items.next())
}
