//! Turns the last copy of each tangent into a move.
//!
//! A value may be `Copy`, or a reference, where its tangent is neither. So linearizing copies every tangent that it
//! passes on, and this pass takes back the copies that nothing needs.

use crate::ir::*;

pub fn spend_last_copies(body: &mut Block, vars: &Vars, result: &Operand) {
    let mut live = result.var().into_iter().collect();
    Spender { vars, is_rehearsal: false }.closure(body, &mut live);
}

#[derive(Clone, Copy)]
struct Spender<'a> {
    vars: &'a Vars,
    /// Only finding out what is live.
    is_rehearsal: bool,
}

impl Spender<'_> {
    /// A closure's body, which cannot move what is defined outside it.
    fn closure(self, body: &mut Block, live: &mut VarSet) {
        let own = bound_in(body);
        self.block(body, &own, live);
    }

    /// Takes `live` from the variables that are read after the block to those that are read from its start on.
    fn block(self, block: &mut Block, own: &VarSet, live: &mut VarSet) {
        for stmt in block.iter_mut().rev() {
            stmt.defined().iter().for_each(|var| _ = live.remove(var));
            match stmt {
                Stmt::Inst(inst) => self.inst(inst, own, live),
                Stmt::If(branch) => {
                    let mut otherwise = live.clone();
                    self.block(&mut branch.then, own, live);
                    self.block(&mut branch.otherwise, own, &mut otherwise);
                    live.extend(otherwise.iter());
                }
                Stmt::Loop(Loop { kind: LoopKind::Build { element, .. }, body, .. }) => {
                    let mut inside = element.var().into_iter().collect();
                    self.closure(body, &mut inside);
                    live.extend(inside.iter());
                }
                Stmt::Loop(repeat) => {
                    let mut next_iteration = VarSet::new();
                    Self { is_rehearsal: true, ..self }.block(&mut repeat.body, own, &mut next_iteration);
                    live.extend(next_iteration.iter());
                    if !self.is_rehearsal {
                        self.block(&mut repeat.body, own, &mut live.clone());
                    }
                }
                _ => {}
            }
        }
    }

    fn inst(self, inst: &mut Inst, own: &VarSet, live: &mut VarSet) {
        match (&inst.op, &mut inst.args[..]) {
            (Op::Store, [Arg::Mut(target), value]) if target.path.is_empty() => {
                live.remove(&target.root);
                return live.extend(value.vars());
            }
            (Op::Use, [arg @ Arg::Duplicate(_)]) if !self.is_rehearsal => {
                let is_spent = |var: &Var| self.vars[*var].is_tangent && own.contains(var) && !live.contains(var);
                if let Some(var) = arg.place().and_then(Place::as_var).filter(is_spent) {
                    *arg = if let Role::Mutable = self.vars[var].role { Arg::Read(var.into()) } else { var.into() };
                }
            }
            _ => {}
        }
        live.extend(inst.inputs());
    }
}
