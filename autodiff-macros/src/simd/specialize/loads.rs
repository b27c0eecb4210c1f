//! Gives each read of an open type an instruction of its own, so that only the code's own variables need retyping.

use proc_macro2::Span;

use crate::ir::*;

/// Whether it is for rustc to say which number the type is, or whether it is one.
pub fn is_open(ty: &Ty) -> bool {
    matches!(ty.peeled(), Ty::Unknown | Ty::Float(FloatKind::Inferred))
}

/// Returns the variables that the code defines.
pub fn separate(code: &mut Block, vars: &mut Vars) -> VarSet {
    let mut separator = Separator { locals: bound_in(code), out: Builder::new(vars, Span::call_site()) };
    rewrite(code, &mut |mut stmt, block| {
        if let Stmt::Inst(inst) = &mut stmt {
            separator.out.span = inst.span;
            separator.inst(inst);
        }
        block.extend(separator.out.code.drain(..).chain([stmt]));
    });
    separator.locals
}

struct Separator<'a> {
    locals: VarSet,
    out: Builder<'a>,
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
            let source = source.source().map_or(source, |place| Arg::Read(self.place(place)));
            (inst.op, inst.args) = (Op::Use, vec![source]);
            return;
        }
        if matches!(inst.op, Op::Len | Op::Pure(_) | Op::Runtime(_)) {
            return;
        }
        for index in 0..inst.args.len() {
            inst.args[index] = match inst.args[index].clone() {
                Arg::Mut(place) => Arg::Mut(self.place(place)),
                Arg::Value(Operand::Var(var)) if self.is_outer_and_open(var) => self.load(var.into()).into(),
                // A callee that takes a reference is not a function of floats.
                arg @ Arg::Ref(_) if matches!(inst.op, Op::Call(_)) => arg,
                Arg::Read(place) | Arg::Duplicate(place) | Arg::Ref(place) => self.load(place).into(),
                other => other,
            };
        }
    }

    fn is_outer_and_open(&self, var: Var) -> bool {
        !self.locals.contains(&var) && (is_open(&self.out.vars[var].ty) || self.out.vars[var].ty.holds_reference())
    }

    fn place(&mut self, mut place: Place) -> Place {
        if self.locals.contains(&place.root) && place.path == [Step::Deref] {
            place.path.clear();
        }
        for step in &mut place.path {
            if let Step::Index(Operand::Var(index)) = step
                && self.is_outer_and_open(*index)
            {
                *index = self.load((*index).into());
            }
        }
        place
    }

    fn load(&mut self, place: Place) -> Var {
        let place = self.place(place);
        let loaded = self.out.read(place);
        self.locals.insert(loaded);
        loaded
    }
}
