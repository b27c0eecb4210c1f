//! The code for a call's result that may be a [part](super::parts) of an argument.
//!
//! Its adjoint is an `Option<&mut _>`, bound afresh for each statement or loop that names it. Its shape's variable
//! holds the runtime's `Lens` or `Shape`, which says whether that points into the argument's adjoint or to its own.

use quote::{format_ident, quote};

use super::adjoint::Deriver;
use super::plan::Planner;
use crate::ir::*;

impl Deriver<'_> {
    /// The code, with each statement preceded by the adjoints of the parts that it names. Those of parts from outside
    /// the current loop are left to [`Self::bind_for_loop`].
    pub(super) fn with_parts_bound(&mut self, code: Block) -> Block {
        if self.ledger.borrowed.is_empty() {
            return code;
        }
        let mut bound = Block::new();
        for stmt in code {
            let mut parts = VarSet::new();
            stmt.each_own_use(&mut |var| parts.extend(self.ledger.borrowed.get(&var)));
            parts.iter().for_each(|part| self.bind(part, &mut bound));
            bound.push(stmt);
        }
        bound
    }

    /// Binds the parts that the loop which has just been reversed names.
    pub(super) fn bind_for_loop(&mut self, opening: &mut Block) {
        std::mem::take(&mut self.unbound).iter().for_each(|part| self.bind(part, opening));
    }

    fn bind(&mut self, var: Var, code: &mut Block) {
        let part = self.memory.parts.get(var).expect("only a part's adjoint is borrowed");
        if part.loops < self.loops {
            self.unbound.insert(var);
            return;
        }
        let (whole, borrowed) = (self.ledger.place(&part.whole), self.ledger.place(&var.into()).root);
        if let Some(outer) = self.ledger.borrowed.get(&whole.root) {
            self.bind(*outer, code);
        }
        let (own, shape, span) =
            (self.ledger.finished(var), Arg::Read(self.ledger.shapes[&var].into()), self.ledger.span);
        let name = format_ident!("{}", Placeholder::Var(borrowed).name());
        // An argument that is not the result's source may be gone by now, so it is not even looked up.
        let within = Op::Pure(Code(quote!(if __arg1.is_part() { #name = __arg1.within(__arg0); })));
        code.push(Inst::new([borrowed], method("own"), [shape.clone(), Arg::Mut(own.into())], span).into());
        code.push(Inst::new([], within, [Arg::Mut(whole), shape, Arg::Read(borrowed.into())], span).into());
    }

    /// Has the pullback in `code` run only if the call's result is no part.
    pub(super) fn unless_part(&mut self, call: &Inst, code: &mut Block) {
        let Some(result) = call.result().filter(|var| self.memory.parts.get(*var).is_some()) else { return };
        let is_pullback = |stmt: &Stmt| matches!(stmt, Stmt::Inst(Inst { op: Op::Pullback(_), .. }));
        let Some(at) = code.iter().position(is_pullback) else { return };
        let (shape, vars) = (Arg::Read(self.ledger.shapes[&result].into()), &mut self.ledger.vars);
        let [is_part, seed] = [Ty::Bool, Ty::Record].map(|ty| vars.temporary(ty, call.span));
        let Stmt::Inst(mut pullback) = code.remove(at) else { unreachable!("it was just found") };
        let own = std::mem::replace(&mut pullback.args[1], seed.into());
        let otherwise =
            vec![Inst::new([seed], method("seed"), [shape.clone(), own], call.span).into(), pullback.into()];
        let test = Inst::new([is_part], Op::Pure(Code(quote!(__arg0.is_part()))), [shape], call.span);
        code.splice(at..at, [test.into(), Stmt::If(If { condition: is_part.into(), then: Block::new(), otherwise })]);
    }
}

fn method(name: &str) -> Op {
    let name = format_ident!("{name}");
    Op::Pure(Code(quote!(__arg0.#name(__arg1))))
}

impl Planner<'_> {
    /// Has the shape of each possible part in the block be a lens, if its call's pullback has one.
    pub(super) fn take_lenses(&self, forward: &mut Block) {
        let mut calls = VarMap::new();
        for stmt in forward {
            let Stmt::Inst(inst) = stmt else { continue };
            if let Op::Forward(..) = inst.op {
                calls.extend(
                    self.policy
                        .memory
                        .parts
                        .get(inst.results[0])
                        .map(|part| (inst.results[0], (part.argument, inst.results[1]))),
                );
            } else if let (Op::Runtime(Helper::Shape), Some(result)) = (&inst.op, inst.args.first().and_then(Arg::root))
                && let Some((argument, pullback)) = calls.get(&result)
                && self.shapes.get(&result) == inst.results.first()
            {
                inst.op = Op::Pure(Code(quote!(__rt::OriginOf::<#argument, _, _>(__arg1, __arg0).get())));
                inst.args.push(Arg::Ref((*pullback).into()));
            }
        }
    }

    /// The lens or shape of `var`, if a lens can give its value again.
    pub(super) fn origin(&self, var: Var) -> Option<Var> {
        self.policy.memory.can_find_again(var).then(|| self.shapes[&var])
    }
}
