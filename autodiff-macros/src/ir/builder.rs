//! Writes new code, for the passes that add more than an instruction or two.

use proc_macro2::Span;

use super::*;

pub struct Builder<'a> {
    pub vars: &'a mut Vars,
    pub code: Block,
    pub span: Span,
}

impl<'a> Builder<'a> {
    pub fn new(vars: &'a mut Vars, span: Span) -> Self {
        Self { vars, code: Block::new(), span }
    }

    pub fn named(&mut self, name: &str, ty: Ty, role: Role) -> Var {
        self.vars.named(name, ty, role, self.span)
    }

    pub fn define(&mut self, result: Var, op: Op, args: impl IntoIterator<Item = Arg>) -> Var {
        self.code.push(Inst::new([result], op, args, self.span).into());
        result
    }

    pub fn op(&mut self, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        let result = self.vars.temporary(ty, self.span);
        self.define(result, op, args)
    }

    pub fn effect(&mut self, op: Op, args: impl IntoIterator<Item = Arg>) {
        self.code.push(Stmt::op([], op, args, self.span));
    }

    /// Adds a copy of an instruction.
    pub fn keep(&mut self, inst: &Inst) {
        self.code.push(inst.clone().into());
    }

    pub fn math(&mut self, prim: Prim, operands: &[&Operand], ty: &Ty) -> Operand {
        self.op(Op::Math(prim), operands.iter().map(|operand| Arg::Value((*operand).clone())), ty.clone()).into()
    }

    pub fn constant(&mut self, value: f64, ty: &Ty) -> Operand {
        let (literal, ty) = (Operand::float(value), ty.peeled());
        if ty.is_generic_float() {
            self.op(Op::Runtime(Helper::Real), [literal.into()], ty.clone()).into()
        } else {
            literal
        }
    }

    /// It is negative, since only `-0.0 + x` folds to `x`.
    pub fn zero(&mut self, ty: &Ty) -> Operand {
        self.constant(-0.0, ty)
    }

    /// An integer that is made of integers.
    pub fn int(&mut self, op: Op, operands: &[&Operand]) -> Operand {
        self.op(op, operands.iter().map(|operand| Arg::Value((*operand).clone())), Ty::Int).into()
    }

    pub fn read(&mut self, place: Place) -> Var {
        let ty = self.vars.place_ty(&place).peeled().clone();
        self.op(Op::Use, [Arg::Read(place)], ty)
    }

    pub fn store(&mut self, target: Place, value: Operand) {
        self.effect(Op::Store, [Arg::Mut(target), value.into()]);
    }

    /// What `write` adds, as a block of its own.
    pub fn block(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.code);
        write(self);
        std::mem::replace(&mut self.code, outer)
    }

    pub fn when(&mut self, condition: Var, write: impl FnOnce(&mut Self)) {
        let then = self.block(write);
        self.code.push(Stmt::If(If { condition: condition.into(), then, otherwise: Block::new() }));
    }

    /// `for index in 0..end`
    pub fn count(&mut self, index: Var, end: Operand, write: impl FnOnce(&mut Self)) {
        let body = self.block(write);
        self.code.push(Stmt::Loop(Loop::counted(index, end, body, self.span)));
    }
}
