//! Forward mode: from a function to its linearization, which takes a tangent with each value and returns one too.
//!
//! The result is an ordinary [`Function`]. It is printed as `jvp`, and for second derivatives it is handed to reverse
//! mode, so it uses only instructions that reverse mode can differentiate.
//!
//! ```text
//! fn(x, k) { a = x[0]; y = a * k; return y }
//! fn(x, k, dot_x, dot_k) { a = x[0]; dot_a = dot_x[0]; y = a * k; return (y, dot_a * k + dot_k * a) }
//! ```
//!
//! The tangent of a variable `x` is named `dot_x`. It owns its numbers even where `x` borrows them, and every write to
//! `x` is mirrored on it. A variable that no derivative reaches has none, and neither has a float that is known to have
//! the tangent zero.

mod calls;
mod entry;
mod floats;
mod memory;
mod moves;
mod tangents;

use proc_macro2::Span;
use quote::quote_spanned;

pub use self::entry::{Convention, by_rule, linearize};
use self::floats::differential;
pub use self::floats::formula_tangents;
use self::tangents::Tangent;
use super::opaque;
use crate::analysis::activity::Activity;
use crate::analysis::timeline::extent;
use crate::ir::*;
use crate::lean::Each;

/// The options that forward mode answers to.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// Whether reverse mode is going to differentiate the result.
    pub is_second_order: bool,
}

struct Linearizer<'a> {
    activity: &'a Activity,
    settings: Settings,
    out: Builder<'a>,
    tangents: VarMap<Tangent>,
    /// The instruction that makes each closure.
    lambdas: VarMap<Inst>,
    /// The closures that only their linearizations stand for.
    replaced: VarSet,
    /// That of the instruction being linearized.
    position: Position,
}

impl<'a> Linearizer<'a> {
    fn new(activity: &'a Activity, vars: &'a mut Vars, settings: Settings) -> Self {
        let (tangents, lambdas, replaced, position) = Default::default();
        Self { activity, settings, out: Builder::new(vars, Span::call_site()), tangents, lambdas, replaced, position }
    }

    /// Linearizes a whole body. Returns the pair of its result and the result's tangent.
    fn body(&mut self, body: &[Stmt], result: &Operand) -> Operand {
        self.block(body);
        if diverges(body) {
            return Operand::UNIT;
        }
        self.position = Position(u32::MAX);
        self.paired(result)
    }

    fn paired(&mut self, value: &Operand) -> Operand {
        let tangent = self.copy(&value.clone().into(), None);
        let ty = Ty::Tuple([value, &tangent].each(|part| self.out.vars.operand_ty(part)).into());
        self.out.op(Op::Construct(Constructor::Tuple), [value.clone().into(), tangent.into()], ty).into()
    }

    /// The code that `write` adds, apart from the current block's.
    fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.out.code);
        let written = write(self);
        (std::mem::replace(&mut self.out.code, outer), written)
    }

    /// Until a derivative reaches a variable, plain code may reshape it or move it. So its tangent starts, as zero,
    /// after the last write before that.
    fn block(&mut self, block: &[Stmt]) {
        let (mut parts, mut waiting) = (Vec::<Block>::new(), Vec::<(Var, usize)>::new());
        for (index, stmt) in block.iter().enumerate() {
            let statement = std::slice::from_ref(stmt);
            let end = extent(statement).unwrap_or_default().1;
            for (var, after) in waiting.extract_if(.., |(var, _)| self.activity.is_active_at(*var, end)) {
                parts[after].extend(self.nested(|this| this.start_at_zero(var)).0);
            }
            parts.push(self.nested(|this| this.stmt(stmt)).0);

            each_inst(statement, &mut |inst| {
                let is_written = |var: Var| inst.written().any(|place| place.root == var);
                waiting.iter_mut().filter(|(var, _)| is_written(*var)).for_each(|(_, after)| *after = index);
            });
            let is_waiting = |var: &&Var| {
                self.out.vars[**var].role.is_writable()
                    && self.out.vars[**var].ty != Ty::Closure
                    && self.activity.is_active(**var)
                    && !self.tangents.contains_key(var)
            };
            waiting.extend(stmt.defined().iter().filter(is_waiting).map(|var| (*var, index)));
        }
        let is_needed = |stmt: &Stmt| !stmt.defined().iter().any(|var| self.replaced.contains(var));
        self.out.code.extend(parts.into_iter().flatten().filter(is_needed));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Inst(inst) => self.inst(inst),
            Stmt::Declare(var) => {
                self.out.code.push(stmt.clone());
                if self.activity.is_active(*var) {
                    let tangent = self.tangent_var(*var, self.out.vars[*var].role.clone());
                    self.out.code.push(Stmt::Declare(tangent));
                }
            }
            Stmt::If(branch) => {
                let [then, otherwise] =
                    [&branch.then, &branch.otherwise].each(|side| self.nested(|this| this.block(side)).0);
                self.out.code.push(Stmt::branch(branch.condition.clone(), then, otherwise));
            }
            Stmt::Loop(repeat @ Loop { kind: LoopKind::Build { element: Operand::Var(element), .. }, .. })
                if self.activity.is_active(*element) =>
            {
                self.build(repeat);
            }
            Stmt::Loop(repeat) => {
                let body = self.nested(|this| this.block(&repeat.body)).0;
                self.out.code.push(Stmt::Loop(repeat.around(body)));
            }
            Stmt::Labelled(..) | Stmt::Break(_) | Stmt::Hole(_) => unreachable!("jumps and holes are gone"),
        }
    }

    fn inst(&mut self, inst: &Inst) {
        (self.position, self.out.span) = (inst.position, inst.span);
        let flows = self.activity.flows_through(self.out.vars, inst);
        let is_mirrored = inst.written().any(|place| self.tangents.contains_key(&place.root));
        match (&inst.op, inst.result()) {
            (Op::Lambda(_) | Op::Named(_), Some(closure)) => {
                self.lambdas.insert(closure, inst.clone());
                self.out.keep(inst);
            }
            (Op::Call(callee), Some(result)) if flows => self.call(inst, callee, result),
            (op, _) if is_mirrored && op.is_write() => self.write(inst),
            _ if is_mirrored => self.plain_write(inst),
            (_, Some(result)) if flows => self.pure(inst, result),
            _ => self.out.keep(inst),
        }
    }

    fn pure(&mut self, inst: &Inst, result: Var) {
        match &inst.op {
            Op::Overloaded(overload) => return self.overloaded(inst, *overload, result),
            Op::Construct(constructor) => return self.construct(inst, constructor, result),
            _ => self.out.keep(inst),
        }
        match &inst.op {
            Op::Math(_) => self.math(inst, result),
            Op::Use | Op::Same(_) => self.same(&inst.args[0], result),
            Op::Unwrap => self.unwrap(&inst.args[0], result),
            Op::Convert(_) => self.convert(&inst.args[0], result),
            _ => self.unsupported(inst.span),
        }
    }

    fn math(&mut self, inst: &Inst, result: Var) {
        let tangents = inst.args.iter().map(|arg| self.term(arg)).collect();
        match differential(&mut self.out, inst, tangents) {
            Some(term) => self.define(result, term),
            None if self.out.vars[result].role.is_writable() => self.start_at_zero(result),
            None => {}
        }
    }

    /// The rule borrows the operands, so it runs before the operation can move them.
    fn overloaded(&mut self, inst: &Inst, overload: Overload, result: Var) {
        let args: Vec<_> = inst.args.iter().flat_map(|arg| [arg.clone(), self.loan(arg)]).collect();
        let rule = Overload::Tangent { rule: overload.rule_name() };
        let tangent = self.tangent_op(Op::Overloaded(rule), args, &self.out.vars[result].ty.clone());
        self.out.keep(inst);
        self.define(result, tangent.into());
    }

    /// An instruction with no forward rule must never pass for a constant.
    fn unsupported(&mut self, span: Span) {
        let error = quote_spanned!(span=> core::compile_error!(
            "forward mode cannot differentiate this; use `reverse`, or wrap it in `detach(..)` to make it a constant"
        ));
        self.out.effect(opaque(error, Form::Expression), []);
    }
}
