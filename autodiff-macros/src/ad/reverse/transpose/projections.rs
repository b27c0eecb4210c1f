//! The adjoint of a call's result that may be a [projection](crate::ad::reverse::projections) of an argument.
//!
//! It is an `Option<&mut _>`, bound afresh for each statement or loop that names it. The result's shape variable holds
//! the runtime's `Lens` or `Shape`, which says whether that points into the argument's adjoint or to its own.

use quote::quote;

use super::Transposer;
use crate::ad::placeholder;
use crate::ad::reverse::pullback_position;
use crate::ir::*;

impl Transposer<'_> {
    /// The reverse code so far, with each statement preceded by the adjoints of the projections that it names.
    pub(super) fn take_code(&mut self) -> Block {
        let (code, mut bound) = (std::mem::take(&mut self.out.code), Block::new());
        if self.adjoints.borrowers.is_empty() {
            return code;
        }
        for stmt in code {
            let named: VarSet = stmt.own_uses().iter().filter_map(|var| self.adjoints.borrowers.get(var)).collect();
            named.iter().for_each(|var| self.bind(var, &mut bound));
            bound.push(stmt);
        }
        bound
    }

    /// Has `opening` bind the projections from outside a loop, once for all the code that `body` writes.
    pub(super) fn inside_loop<T>(&mut self, opening: &mut Block, body: impl FnOnce(&mut Self) -> T) -> T {
        self.adjoints.unbound.push(VarSet::new());
        let written = body(self);
        self.adjoints.unbound.pop().unwrap_or_default().iter().for_each(|var| self.bind(var, opening));
        written
    }

    fn bind(&mut self, var: Var, code: &mut Block) {
        let projection = self.cx.memory.projections.get(var).expect("only a projection's adjoint is borrowed");
        if let [.., innermost] = &mut self.adjoints.unbound[projection.loops..] {
            innermost.insert(var);
            return;
        }
        let (whole, borrowed) = (self.adjoint(&projection.whole), self.adjoint(&var.into()).root);
        if let Some(outer) = self.adjoints.borrowers.get(&whole.root) {
            self.bind(*outer, code);
        }
        let (own, shape) = (Arg::Mut(self.finished(var).into()), Arg::Read(self.adjoints.shapes[&var].into()));
        let (name, span) = (placeholder(borrowed), self.out.span);
        // An argument that is not the result's source may be gone by now, so it is not even looked up.
        let within = Op::Pure(Code(quote!(if __arg1.is_part() { #name = __arg1.within(__arg0); })));
        code.push(Stmt::op([borrowed], Op::Pure(Code(quote!(__arg0.own(__arg1)))), [shape.clone(), own], span));
        code.push(Stmt::op([], within, [Arg::Mut(whole), shape, Arg::Read(borrowed.into())], span));
    }

    /// Has the pullback in `code` run only if the call's result is no projection.
    pub(super) fn unless_projection(&mut self, call: &Inst, code: &mut Block) -> Option<()> {
        let result = call.result().filter(|var| self.cx.memory.projections.get(*var).is_some())?;
        let (at, shape) = (pullback_position(code)?, Arg::Read(self.adjoints.shapes[&result].into()));
        let [is_part, seed] = [Ty::Bool, Ty::Record].map(|ty| self.out.vars.temporary(ty, call.span));
        let mut pullback = code[at].inst()?.clone();
        let args = [shape.clone(), std::mem::replace(&mut pullback.args[1], seed.into())];
        let take_seed = Stmt::op([seed], Op::Pure(Code(quote!(__arg0.seed(__arg1)))), args, call.span);
        let test = Stmt::op([is_part], Op::Pure(Code(quote!(__arg0.is_part()))), [shape], call.span);
        code.splice(at..=at, [test, Stmt::branch(is_part, Block::new(), vec![take_seed, pullback.into()])]);
        Some(())
    }
}
