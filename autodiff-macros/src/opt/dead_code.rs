//! Removes what nothing uses.

use crate::ir::*;

/// Whether an unused instruction may go even if it could panic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Panics {
    Keep,
    /// The same instruction has already run in the forward sweep.
    AlreadyChecked,
}

/// `kept` are the variables that are used after the block.
pub fn remove(block: &mut Block, vars: &Vars, kept: impl IntoIterator<Item = Var>, panics: Panics) {
    let mut reads = use_counts([&block[..]], vars.len());
    kept.into_iter().for_each(|var| reads[var.index()] += 1);
    each_inst(block, &mut |inst| assigned_scalar(vars, inst).into_iter().for_each(|var| reads[var.index()] -= 1));
    Remover { vars, reads, panics }.block(block);
}

/// The local scalar that the instruction writes, if that is all it does.
fn assigned_scalar(vars: &Vars, inst: &Inst) -> Option<Var> {
    let target = inst.written().next()?.as_var()?;
    let is_local = vars[target].ty.is_scalar() && vars[target].role.is_owned() && vars[target].annotation.is_none();
    (is_local && matches!(inst.op, Op::Store | Op::Update(_))).then_some(target)
}

pub fn cannot_panic(vars: &Vars, inst: &Inst) -> bool {
    let is_direct = |arg: &Arg| arg.place().is_none_or(Place::has_only_fields);
    let is_scalar = |arg: &Arg| vars.arg_ty(arg).is_scalar();
    match inst.op {
        Op::Runtime(helper) => inst.is_pure() && (helper != Helper::IsPresent || inst.args.iter().all(is_direct)),
        Op::Residual(_) | Op::IsWaived(_) | Op::Lanes("splat", _) => true,
        Op::Pure(_) => inst.args.is_empty(),
        Op::Math(prim) => prim != Prim::Clamp,
        Op::Len => inst.args.iter().all(is_direct),
        Op::Binary(binary) if binary.comparison().is_none() && !matches!(binary, Binary::And | Binary::Or) => false,
        Op::Use | Op::Not | Op::Binary(_) => inst.args.iter().all(|arg| is_direct(arg) && is_scalar(arg)),
        _ => false,
    }
}

struct Remover<'a> {
    vars: &'a Vars,
    reads: Vec<usize>,
    panics: Panics,
}

impl Remover<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block).into_iter().rev() {
            stmt.blocks_mut().into_iter().for_each(|inner| self.block(inner));
            let is_dead = self.is_dead(&stmt);
            // A store that stays, because it is seen before the last read goes, still needs its variable.
            if let Some(target) = stmt.inst().and_then(|inst| assigned_scalar(self.vars, inst)) {
                self.reads[target.index()] += 1;
            }
            if is_dead {
                stmt.each_own_use(&mut |var| self.reads[var.index()] -= 1);
            } else {
                block.push(stmt);
            }
        }
        block.reverse();
    }

    /// Whether rustc may learn from the instruction what type a variable has that began as a literal.
    fn may_settle_type(&self, inst: &Inst) -> bool {
        let is_open = |var: Var| {
            let info = &self.vars[var];
            info.spelling != Spelling::Generated && matches!(info.ty, Ty::FLOAT | Ty::Int) && info.annotation.is_none()
        };
        inst.results.iter().any(|var| self.vars[*var].annotation.is_some())
            || inst.roots().any(is_open)
                && inst.roots().nth(1).is_some()
                && inst.args.iter().all(|arg| self.vars.arg_ty(arg).is_scalar())
    }

    fn is_dead(&self, stmt: &Stmt) -> bool {
        let is_unread = |var: &Var| self.reads[var.index()] == 0;
        match stmt {
            Stmt::Inst(inst) => match assigned_scalar(self.vars, inst) {
                Some(target) => is_unread(&target) && !(self.panics == Panics::Keep && self.may_settle_type(inst)),
                None if self.panics == Panics::Keep => {
                    inst.results.iter().all(is_unread) && cannot_panic(self.vars, inst) && !self.may_settle_type(inst)
                }
                None => {
                    let is_failure = matches!(&inst.op, Op::Opaque(it) if *it.code.means() == Meaning::Failure);
                    (inst.is_pure() || is_failure) && inst.results.iter().all(is_unread)
                }
            },
            Stmt::Declare(var) => {
                is_unread(var) && self.vars[*var].ty.is_scalar() && self.vars[*var].annotation.is_none()
            }
            Stmt::If(branch) => branch.then.is_empty() && branch.otherwise.is_empty(),
            Stmt::Loop(repeat) => repeat.body.is_empty() && matches!(repeat.kind, LoopKind::Range { .. }),
            _ => false,
        }
    }
}
