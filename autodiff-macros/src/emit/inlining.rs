//! Which variables get a line of their own.
//!
//! A temporary that is used once waits to be written where it is used, so that the result reads as arithmetic. It gets
//! its `let` after all if an instruction comes that it may not be moved past. A copy of a number that stays as it is
//! goes by the name of the original.

use proc_macro2::TokenStream;
use quote::quote;

use super::expr::Expr;
use super::stmt::Emitter;
use crate::ir::*;

/// Past this many operations, an expression gets a line of its own.
const MAX_INLINED: usize = 12;

#[derive(Default)]
pub struct Inlining {
    pub(super) waiting: Vec<Waiting>,
    body: Body,
    originals: VarMap<Var>,
}

/// The sweep or the closure being written.
#[derive(Default)]
pub struct Body {
    /// How often it names each variable.
    uses: Vec<usize>,
    /// What later code names.
    kept: VarSet,
    /// What its last expression names.
    results: VarSet,
}

/// An expression that has not been written yet.
pub struct Waiting {
    var: Var,
    expr: Expr,
    reach: Reach,
}

/// What an expression touches, with all that has been written into it.
pub struct Reach {
    operations: usize,
    reads_memory: bool,
    /// It is arithmetic on values that never change, and cannot panic.
    is_timeless: bool,
    names: Vec<Var>,
}

impl Inlining {
    pub fn enter(&mut self, block: &[Stmt], vars: &Vars, kept: &[Var], results: &[Var]) -> Body {
        let mut uses = use_counts([block], vars.len());
        kept.iter().chain(results).for_each(|var| uses[var.index()] += 1);
        std::mem::replace(&mut self.body, Body { uses, kept: kept.iter().collect(), results: results.iter().collect() })
    }

    pub fn leave(&mut self, outer: Body) {
        self.body = outer;
    }

    pub fn is_unused(&self, var: Var) -> bool {
        self.body.uses[var.index()] == 0
    }

    pub fn is_waiting(&self, var: Var) -> bool {
        self.waiting.iter().any(|waiting| waiting.var == var)
    }

    pub fn take(&mut self, var: Var) -> Option<Expr> {
        let index = self.waiting.iter().position(|waiting| waiting.var == var)?;
        Some(self.waiting.remove(index).expr)
    }

    /// The variable whose name `var` goes by.
    pub fn original(&self, var: Var) -> Var {
        self.originals.get(&var).copied().unwrap_or(var)
    }

    pub fn alias(&mut self, copy: Var, source: Var) {
        self.originals.insert(copy, self.original(source));
    }

    pub fn forget_alias(&mut self, copy: Var) {
        self.originals.remove(&copy);
    }
}

impl Emitter<'_> {
    /// For each statement, the copy and its source if it only copies a number and neither changes afterwards.
    pub(super) fn needless_copies(&self, block: &[Stmt]) -> Vec<Option<(Var, Var)>> {
        let (mut copies, mut changed) = (vec![None; block.len()], VarSet::new());
        for (index, stmt) in block.iter().enumerate().rev() {
            copies[index] = self.as_copy(stmt).filter(|(a, b)| !changed.contains(a) && !changed.contains(b));
            note_changes(std::slice::from_ref(stmt), &mut changed);
        }
        copies
    }

    fn as_copy(&self, stmt: &Stmt) -> Option<(Var, Var)> {
        let Stmt::Inst(inst @ Inst { op: Op::Use, .. }) = stmt else { return None };
        let source =
            inst.args[0].source()?.as_var().filter(|_| matches!(inst.args[0], Arg::Value(_) | Arg::Read(_)))?;
        let (copy, original) = (inst.result()?, &self.vars[source]);
        let is_number = matches!(original.ty, Ty::Float(_) | Ty::Lanes(_)) && original.role.is_owned();
        let is_alike = self.vars[copy].ty == original.ty && self.is_plain_value(copy);
        let is_generated = !matches!(self.vars[copy].name, Name::Given(_));
        (is_number && is_alike && is_generated && !self.inlining.body.kept.contains(&copy)).then_some((copy, source))
    }

    /// Whether its `let` would do no more than name it.
    fn is_plain_value(&self, var: Var) -> bool {
        let info = &self.vars[var];
        matches!(info.role, Role::Value) && info.annotation.is_none() && !self.number_types.contains_key(&var)
    }

    /// Writes out what may not be an operand of `inst` or wait beyond it. Returns the reach of its expression.
    pub(super) fn take_stock(&mut self, inst: &Inst, tokens: &mut TokenStream) -> Reach {
        // Only the built-in `+=` evaluates its right side before borrowing its left.
        let is_built_in =
            || matches!(self.vars.arg_ty(&inst.args[0]).peeled(), Ty::Float(FloatKind::F32 | FloatKind::F64));
        let is_ordered = matches!(inst.op, Op::Store)
            || matches!(inst.op, Op::Update(_))
                && (is_built_in() || inst.args[0].place().is_some_and(|place| place.path.is_empty()));
        let assigned = is_ordered.then(|| inst.args[1].root()).flatten();
        let needs_names = matches!(
            inst.op,
            Op::Opaque(_)
                | Op::Gather(..)
                | Op::ForwardAgain(..)
                | Op::Lambda(_)
                | Op::LambdaPullback(_)
                | Op::Products(_)
        );
        let writes = inst.written().next().is_some();
        let moved = Vec::from_iter(inst.args.iter().filter(|arg| self.may_move(arg)).filter_map(Arg::root));
        // A place needs its root by name, and a `&mut` or a move must not meet a read of memory in the same expression.
        self.flush(tokens, &|Waiting { var, reach, .. }| {
            needs_names
                || inst.places().any(|place| place.root == *var)
                || (writes && reach.reads_memory && Some(*var) != assigned)
                || (reach.reads_memory && moved.iter().any(|root| reach.names.contains(root)))
                || inst.results.iter().any(|result| reach.names.contains(result))
        });

        let is_steady = |arg: &Arg| match arg {
            Arg::Value(Operand::Var(var)) => matches!(self.vars[*var].role, Role::Value),
            other => other.root().is_none(),
        };
        let is_arithmetic = matches!(inst.op, Op::Math(prim) if prim != Prim::Clamp)
            || matches!(inst.op, Op::Runtime(Helper::Product | Helper::Real));
        let mut reach = Reach {
            operations: 1,
            reads_memory: inst.places().next().is_some(),
            is_timeless: is_arithmetic && inst.args.iter().all(is_steady),
            names: inst.inputs().collect(),
        };
        for part in self.inlining.waiting.iter().filter(|waiting| inst.inputs().any(|var| var == waiting.var)) {
            reach.operations += part.reach.operations;
            reach.reads_memory |= part.reach.reads_memory;
            reach.is_timeless &= part.reach.is_timeless;
            reach.names.extend(&part.reach.names);
        }
        reach
    }

    /// Has the expression wait, or else writes out what must come before it and gives it back.
    pub(super) fn inline_or_order(
        &mut self,
        inst: &Inst,
        reach: Reach,
        expr: Expr,
        tokens: &mut TokenStream,
    ) -> Option<TokenStream> {
        let moves = inst.args.iter().any(|arg| self.may_move(arg));
        if let [var] = inst.results[..]
            && reach.operations <= MAX_INLINED
            && self.can_inline(var, inst, moves)
        {
            self.inlining.waiting.push(Waiting { var, expr, reach });
            return None;
        }
        if moves || !inst.is_pure() {
            self.flush(tokens, &|waiting| !waiting.reach.is_timeless);
        }
        Some(expr.tokens)
    }

    fn may_move(&self, arg: &Arg) -> bool {
        matches!(arg, Arg::Value(_) | Arg::Read(_)) && !self.vars.arg_ty(arg).is_copy()
    }

    fn can_inline(&mut self, var: Var, inst: &Inst, moves: bool) -> bool {
        let (info, Body { uses, kept, results }) = (&self.vars[var], &self.inlining.body);
        let is_free = uses[var.index()] == 1
            && !kept.contains(&var)
            && self.is_plain_value(var)
            && inst.is_pure()
            && (!moves || info.ty == Ty::Record && !matches!(inst.op, Op::Residual(_)))
            && !matches!(inst.op, Op::Products(_))
            && !self.needs_type(var, inst);
        // A name is worth a line if it tells the reader something.
        is_free
            && match info.name {
                Name::Temporary => true,
                Name::Prefixed(..) if info.ty == Ty::Record => matches!(inst.op, Op::Runtime(_)),
                Name::Prefixed(..) => {
                    matches!(info.ty, Ty::Float(_) | Ty::Lanes(_))
                        && (results.contains(&var) || self.names.is_second_of_its_name(self.vars, var))
                }
                _ => matches!(inst.op, Op::Residual(_)),
            }
    }

    pub(super) fn flush_all(&mut self, tokens: &mut TokenStream) {
        self.flush(tokens, &|_| true);
    }

    fn flush(&mut self, tokens: &mut TokenStream, must_go: &dyn Fn(&Waiting) -> bool) {
        let going: Vec<_> = self.inlining.waiting.extract_if(.., |waiting| must_go(waiting)).collect();
        for Waiting { var, expr, .. } in going {
            let (name, value) = (self.name(var), expr.tokens);
            tokens.extend(quote!(let #name = #value;));
        }
    }
}

/// Adds what the block writes or defines. A sweep that runs code again defines its variables a second time.
fn note_changes(block: &[Stmt], changed: &mut VarSet) {
    each_stmt(block, &mut |stmt| {
        changed.extend(stmt.defined());
        match stmt {
            Stmt::Inst(Inst { op: Op::Gather(_, inner, _), .. }) => note_changes(inner, changed),
            Stmt::Inst(Inst { op: Op::Products(run), .. }) => note_changes(&run.work, changed),
            Stmt::Inst(inst) => changed.extend(inst.written().map(|place| place.root)),
            _ => {}
        }
    });
}
