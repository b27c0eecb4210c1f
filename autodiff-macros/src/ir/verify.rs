//! Checks the IR's invariants, so that a fault in a pass is a compile error and never a wrong derivative.

use super::{Function, LoopKind, Role, Stmt, Var, Vars};

pub fn verify(function: &Function) -> Result<(), String> {
    let vars = &function.vars;
    let mut verifier =
        Verifier { vars, in_scope: vars.iter().map(|var| matches!(vars[var].role, Role::Global(_))).collect() };
    function.params.iter().for_each(|param| verifier.in_scope[param.var.index()] = true);
    verifier.block(&function.body, function.result.var()).map_err(|fault| format!("{fault} in:\n{function}"))
}

struct Verifier<'a> {
    vars: &'a Vars,
    in_scope: Vec<bool>,
}

impl Verifier<'_> {
    fn block(&mut self, block: &[Stmt], result: Option<Var>) -> Result<(), String> {
        for stmt in block {
            self.stmt(stmt)?;
            stmt.defined().iter().for_each(|var| self.in_scope[var.index()] = true);
        }
        result.map_or(Ok(()), |result| self.require(result))?;
        block.iter().flat_map(Stmt::defined).for_each(|var| self.in_scope[var.index()] = false);
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), String> {
        let element = match stmt {
            Stmt::Loop(super::Loop { kind: LoopKind::Build { element, .. }, .. }) => element.var(),
            _ => None,
        };
        stmt.own_uses().into_iter().filter(|var| Some(*var) != element).try_for_each(|var| self.require(var))?;
        match stmt {
            Stmt::Inst(inst) => match inst.written().find(|place| !self.vars[place.root].role.is_writable()) {
                Some(place) => Err(format!("v{} is written but not mutable", place.root.index())),
                None => Ok(()),
            },
            Stmt::Loop(repeat) => {
                let index = repeat.kind.index();
                index.iter().for_each(|index| self.in_scope[index.index()] = true);
                self.block(&repeat.body, element)?;
                index.iter().for_each(|index| self.in_scope[index.index()] = false);
                Ok(())
            }
            Stmt::If(_) | Stmt::Declare(_) => stmt.blocks().into_iter().try_for_each(|block| self.block(block, None)),
            Stmt::Labelled(..) | Stmt::Break(_) | Stmt::Hole(_) => Err("a front-end statement is left".to_owned()),
        }
    }

    fn require(&self, var: Var) -> Result<(), String> {
        if self.in_scope[var.index()] { Ok(()) } else { Err(format!("v{} is not in scope", var.index())) }
    }
}
