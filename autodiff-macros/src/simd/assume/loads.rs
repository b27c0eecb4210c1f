//! Gives each read of an open type an instruction of its own, so that only the code's own variables need retyping.

use crate::ir::*;

/// Whether it is for rustc to say which number the type is, or whether it is one.
pub fn is_open(ty: &Ty) -> bool {
    matches!(ty.peeled(), Ty::Unknown | Ty::Float(FloatKind::Inferred))
}

/// Returns the variables that the code defines.
pub fn separate(code: &mut Block, vars: &mut Vars) -> VarSet {
    let mut locals = VarSet::new();
    each_stmt(code, &mut |stmt| {
        locals.extend(stmt.defined().iter().copied().chain(if let Stmt::Loop(inner) = stmt {
            inner.kind.index()
        } else {
            None
        }));
    });
    rewrite(code, &mut |mut stmt, block| {
        if let Stmt::Inst(inst) = &mut stmt {
            Separator { vars, locals: &mut locals, block }.inst(inst);
        }
        block.push(stmt);
    });
    locals
}

struct Separator<'a> {
    vars: &'a mut Vars,
    locals: &'a mut VarSet,
    block: &'a mut Block,
}

impl Separator<'_> {
    fn inst(&mut self, inst: &mut Inst) {
        // If these turn out to be of numbers, they are all plain copies.
        let copied = match &inst.op {
            Op::Use | Op::Construct(Constructor::Binding) => inst.args.last(),
            Op::Same(code) if *code.means() == Meaning::Copy => inst.args.last(),
            _ => None,
        };
        if let Some(source) = copied.cloned() {
            let source = source.source().map_or(source, |place| Arg::Read(self.place(place, inst)));
            (inst.op, inst.args) = (Op::Use, vec![source]);
            return;
        }
        if matches!(inst.op, Op::Len | Op::Pure(_) | Op::Runtime(_)) {
            return;
        }
        for index in 0..inst.args.len() {
            inst.args[index] = match inst.args[index].clone() {
                Arg::Mut(place) => Arg::Mut(self.place(place, inst)),
                Arg::Value(Operand::Var(var)) if self.is_outer_and_open(var) => self.load(var.into(), inst).into(),
                // A callee that takes a reference is not a function of floats.
                arg @ Arg::Ref(_) if matches!(inst.op, Op::Call(_)) => arg,
                Arg::Read(place) | Arg::Duplicate(place) | Arg::Ref(place) => {
                    let place = self.place(place, inst);
                    self.load(place, inst).into()
                }
                other => other,
            };
        }
    }

    fn is_outer_and_open(&self, var: Var) -> bool {
        !self.locals.contains(&var) && (is_open(&self.vars[var].ty) || self.vars[var].ty.holds_reference())
    }

    fn place(&mut self, mut place: Place, user: &Inst) -> Place {
        if self.locals.contains(&place.root) && place.path == [Step::Deref] {
            place.path.clear();
        }
        for step in &mut place.path {
            if let Step::Index(Operand::Var(index)) = step
                && self.is_outer_and_open(*index)
            {
                *index = self.load((*index).into(), user);
            }
        }
        place
    }

    fn load(&mut self, place: Place, user: &Inst) -> Var {
        let loaded = self.vars.temporary(self.vars.place_ty(&place).peeled().clone(), user.span);
        self.locals.insert(loaded);
        self.block.push(Inst::new([loaded], Op::Use, [Arg::Read(place)], user.span).into());
        loaded
    }
}
