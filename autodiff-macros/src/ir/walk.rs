//! Traversals that every pass shares. They take `dyn` closures, so that each is compiled once.

use super::*;

impl Stmt {
    /// Far quicker than finding that [`Self::blocks`] is empty.
    fn has_blocks(&self) -> bool {
        matches!(self, Self::If(_) | Self::Loop(_) | Self::Labelled(..))
    }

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
            Self::Declare(var) | Self::Loop(Loop { kind: LoopKind::Build { result: var, .. }, .. }) => {
                std::slice::from_ref(var)
            }
            _ => &[],
        }
    }

    /// Those, and a loop's index.
    pub fn bound(&self) -> impl Iterator<Item = Var> {
        let index = if let Self::Loop(repeat) = self { repeat.kind.index() } else { None };
        self.defined().iter().copied().chain(index)
    }

    /// The variables that it names outside its blocks.
    pub fn own_uses(&self) -> Vec<Var> {
        let mut uses = Vec::new();
        self.each_own_use(&mut |var| uses.push(var));
        uses
    }

    pub fn each_own_use(&self, visit: &mut dyn FnMut(Var)) {
        match self {
            Self::Inst(inst) => {
                for var in inst.inputs() {
                    visit(var);
                }
            }
            Self::If(branch) => branch.condition.var().into_iter().for_each(visit),
            Self::Loop(repeat) => {
                let operands = match &repeat.kind {
                    LoopKind::Forever => [None, None],
                    LoopKind::Range { start, end, .. } => [start.var(), end.var()],
                    LoopKind::Build { element, like, .. } => [element.var(), like.as_ref().and_then(Operand::var)],
                };
                operands.iter().flatten().chain(&repeat.exits).for_each(|var| visit(*var));
            }
            _ => {}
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
                        place.path.iter_mut().flat_map(Step::operands_mut).for_each(&mut *replace);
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
            Self::Inst(inst) => matches!(&inst.op, Op::Opaque(opaque) if opaque.form == Form::Diverges),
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
        if stmt.has_blocks() {
            stmt.blocks().into_iter().for_each(|inner| each_stmt(inner, visit));
        }
    }
}

pub fn each_stmt_mut(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Stmt)) {
    for stmt in block {
        visit(stmt);
        if stmt.has_blocks() {
            stmt.blocks_mut().into_iter().for_each(|inner| each_stmt_mut(inner, visit));
        }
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

pub fn any_stmt(block: &[Stmt], test: &dyn Fn(&Stmt) -> bool) -> bool {
    let is_within = |stmt: &Stmt| stmt.has_blocks() && stmt.blocks().into_iter().any(|inner| any_stmt(inner, test));
    block.iter().any(|stmt| test(stmt) || is_within(stmt))
}

pub fn any_inst(block: &[Stmt], test: &dyn Fn(&Inst) -> bool) -> bool {
    any_stmt(block, &|stmt| matches!(stmt, Stmt::Inst(inst) if test(inst)))
}

/// The variables that the statements write some part of.
pub fn written_in(block: &[Stmt]) -> VarSet {
    let mut written = VarSet::new();
    each_inst(block, &mut |inst| written.extend(inst.written().map(|place| place.root)));
    written
}

/// The variables that the statements define, at any depth.
pub fn bound_in(block: &[Stmt]) -> VarSet {
    let mut bound = VarSet::new();
    each_stmt(block, &mut |stmt| bound.extend(stmt.bound()));
    bound
}

/// The variables that may differ from one iteration to the next.
pub fn varying_in(repeat: &Loop) -> VarSet {
    bound_in(&repeat.body).iter().chain(written_in(&repeat.body).iter()).chain(repeat.kind.index()).collect()
}

/// Renames variables where they are defined and used, but not inside plain code or closures.
pub fn rename(block: &mut [Stmt], new: &dyn Fn(Var) -> Var) {
    let rename = |var: &mut Var| *var = new(*var);
    each_stmt_mut(block, &mut |stmt| {
        stmt.replace_operands(&mut |operand| operand.var().into_iter().for_each(|var| *operand = new(var).into()));
        match stmt {
            Stmt::Inst(inst) => {
                inst.results.iter_mut().for_each(rename);
                inst.args.iter_mut().filter_map(Arg::place_mut).for_each(|place| rename(&mut place.root));
            }
            Stmt::Declare(var) => rename(var),
            Stmt::Loop(Loop { kind, exits, .. }) => {
                exits.iter_mut().for_each(rename);
                if let LoopKind::Range { index, .. } | LoopKind::Build { index, .. } = kind {
                    rename(index);
                }
                if let LoopKind::Build { result, like, .. } = kind {
                    rename(result);
                    if let Some(Operand::Var(like)) = like {
                        rename(like);
                    }
                }
            }
            _ => {}
        }
    });
}

/// Visits every block, innermost first.
pub fn each_block_mut(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    for stmt in block.iter_mut() {
        if stmt.has_blocks() {
            stmt.blocks_mut().into_iter().for_each(|inner| each_block_mut(inner, visit));
        }
    }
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
        each_stmt(block, &mut |stmt| stmt.each_own_use(&mut |var| counts[var.index()] += 1));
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
