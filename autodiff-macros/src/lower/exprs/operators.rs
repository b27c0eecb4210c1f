//! Arithmetic, comparisons and casts.

use proc_macro2::TokenStream;
use quote::quote;
use syn::BinOp;

use super::opaque::PLAIN_CODE;
use crate::ir::{Arg, Binary, Code, FloatKind, Lit, Meaning, Op, Operand, Overload, Prim, Stmt, Ty};
use crate::lower::names::inactive::Question;
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::exprs::is_compound_assignment;

impl Lowerer<'_> {
    pub fn binary_expr(&mut self, expr: &syn::ExprBinary) -> Lowered<Val> {
        if is_compound_assignment(&expr.op) {
            return self.compound_assign(expr);
        }
        if matches!(expr.op, BinOp::And(_) | BinOp::Or(_)) {
            let (is_and, left) = (matches!(expr.op, BinOp::And(_)), self.condition(&expr.left)?);
            return self.short_circuit(is_and, left, |this| this.condition(&expr.right)).map(Val::from);
        }
        let operator = operator(&expr.op).ok_or_else(|| self.unsupported(PLAIN_CODE))?;
        if operator.comparison().is_none() {
            let (left, right) = (self.expr(&expr.left)?, self.expr(&expr.right)?);
            return self.arithmetic(operator, left, right);
        }
        // A comparison borrows its operands, so reading one early could move it.
        let left = self.lazy(&expr.left, None)?;
        let left = if self.ty(&left).is_copy() || self.may_write(&expr.right, &left) { self.read(left) } else { left };
        let right = self.lazy(&expr.right, None)?;
        let args = if self.ty(&left).peeled().is_scalar() && self.ty(&right).peeled().is_scalar() {
            [self.scalar(left)?.into(), self.scalar(right)?.into()]
        } else {
            [self.inspected(left)?, self.inspected(right)?]
        };
        Ok(self.op(Op::Binary(operator), args, Ty::Bool).into())
    }

    /// `left && right` or `left || right`. A right side that cannot panic is just evaluated, which needs no branch.
    pub fn short_circuit(
        &mut self,
        is_and: bool,
        left: Operand,
        right: impl FnOnce(&mut Self) -> Lowered<Operand>,
    ) -> Lowered<Operand> {
        if left == Operand::TRUE || left == Operand::FALSE {
            return if (left == Operand::TRUE) == is_and { right(self) } else { Ok(left) };
        }
        let (mut block, right) = self.nested(right)?;
        if block.iter().all(|stmt| self.cannot_panic(stmt)) {
            self.block.append(&mut block);
            return Ok(self.binary(if is_and { Binary::And } else { Binary::Or }, &left, &right));
        }
        let evaluate = |this: &mut Self| {
            this.block.append(&mut block);
            Ok(right.into())
        };
        let decided = |_: &mut Self| Ok(Operand::Lit(Lit::Bool(!is_and)).into());
        let joined = if is_and { self.choose(left, evaluate, decided)? } else { self.choose(left, decided, evaluate)? };
        self.operand(joined)
    }

    fn cannot_panic(&self, stmt: &Stmt) -> bool {
        let Stmt::Inst(inst) = stmt else { return false };
        let is_scalar =
            |arg: &Arg| self.vars.arg_ty(arg).is_scalar() && arg.place().is_none_or(|place| place.path.is_empty());
        inst.args.iter().all(is_scalar)
            && match inst.op {
                Op::Binary(binary) => binary.comparison().is_some() || matches!(binary, Binary::And | Binary::Or),
                Op::Math(prim) => prim.is_cheap(),
                Op::Use | Op::Not => true,
                _ => false,
            }
    }

    pub fn arithmetic(&mut self, operator: Binary, left: Val, right: Val) -> Lowered<Val> {
        let (left_ty, right_ty) = (self.ty(&left).peeled().clone(), self.ty(&right).peeled().clone());
        match prim_of(operator) {
            Some(prim) if left_ty.is_float() && right_ty.is_float() => self.math(prim, vec![left, right]),
            _ if self.in_library && left_ty == Ty::Int && right_ty == Ty::Int => {
                let (left, right) = (self.scalar(left)?, self.scalar(right)?);
                Ok(self.binary(operator, &left, &right).into())
            }
            _ if left_ty.is_scalar() && right_ty.is_scalar() => {
                let args = [self.scalar(left)?.into(), self.scalar(right)?.into()];
                Ok(self.op(Op::Binary(operator), args, left_ty).into())
            }
            Some(prim) => self.overloaded(Overload::Prim(prim), vec![left, right]),
            None => Ok(self.integer_operator(Op::Binary(operator), vec![left, right], Ty::Unknown)?.into()),
        }
    }

    /// An operator that has no derivative. Where an operand might have one, rustc checks that it does not.
    pub fn integer_operator(&mut self, op: Op, operands: Vec<Val>, ty: Ty) -> Lowered<Operand> {
        let checked = |this: &mut Self, arg: Arg, ty| this.pure(quote!(__rt::constant(__arg0)), [arg], ty);
        let (mut args, is_checked) = (Vec::new(), operands.iter().any(|operand| self.is_tracked(operand)));
        for operand in operands {
            let (is_tracked, arg) = (self.is_tracked(&operand), self.arg(operand)?);
            args.push(if is_tracked { checked(self, arg, Ty::Unknown).into() } else { arg });
        }
        let result = self.op(op, args, ty.clone());
        if is_checked {
            self.ask(Question::Inactive(self.span.into()), result.var());
        }
        Ok(if self.knowledge.inactive.has(self.span) { checked(self, result.into(), ty) } else { result })
    }

    /// An operation whose first operand is known to be a float.
    pub fn math(&mut self, prim: Prim, operands: Vec<Val>) -> Lowered<Val> {
        let operands = operands.into_iter().map(|val| self.scalar(val)).collect::<Lowered<Vec<_>>>()?;
        let floats = if prim == Prim::Powi { &operands[..1] } else { &operands[..] };
        let ty = floats.iter().fold(Ty::FLOAT, |ty, operand| ty.unify(&self.vars.operand_ty(operand)));
        // The method's signature settles the types of its other operands.
        for (index, operand) in operands.iter().enumerate() {
            if let Some(var) = operand.var().filter(|var| self.vars[*var].ty == Ty::Unknown) {
                self.vars[var].ty = if index < floats.len() { ty.clone() } else { Ty::Int };
            }
        }
        Ok(self.op(Op::Math(prim), operands.into_iter().map(Arg::from), ty).into())
    }

    pub fn overloaded(&mut self, overload: Overload, operands: Vec<Val>) -> Lowered<Val> {
        let args = self.args(operands)?.into_iter().map(shared);
        Ok(self.op(Op::Overloaded(overload), args, Ty::Unknown).into())
    }

    pub fn negate(&mut self, val: Val) -> Lowered<Val> {
        match self.ty(&val).peeled() {
            Ty::Float(_) => self.math(Prim::Neg, vec![val]),
            Ty::Int => {
                let operand = self.scalar(val)?;
                // `-128i8` is a literal, but `128i8` is not.
                let (code, args) = match &operand {
                    Operand::Lit(Lit::Int(value, suffix)) => {
                        let literal: TokenStream = format!("(-{value}{suffix})").parse().unwrap_or_default();
                        (Code::meaning(Meaning::NegativeInteger, literal), None)
                    }
                    _ => (Code::meaning(Meaning::Negation, quote!(-__arg0)), Some(operand.into())),
                };
                Ok(self.pure(code, args, Ty::Int).into())
            }
            _ => self.overloaded(Overload::Prim(Prim::Neg), vec![val]),
        }
    }

    pub fn complement(&mut self, val: Val) -> Lowered<Val> {
        let ty = self.ty(&val).peeled().clone();
        if ty.is_scalar() {
            let operand = self.scalar(val)?;
            return Ok(self.op(Op::Not, [operand.into()], ty).into());
        }
        Ok(self.integer_operator(Op::Not, vec![val], Ty::Unknown)?.into())
    }

    pub fn cast(&mut self, cast: &syn::ExprCast) -> Lowered<Val> {
        let (target, ty) = (&cast.ty, self.types.read(&cast.ty));
        if !matches!(crate::syntax::types::bare(target), syn::Type::Path(_) | syn::Type::Infer(_)) {
            return self.refuse("an active value cannot be cast to a pointer; use it through a reference");
        }
        let val = self.expr(&cast.expr)?;
        let source = self.operand(val)?;
        self.convert(Code::meaning(Meaning::Cast, quote!(__arg0 as #target)), source.into(), ty)
    }

    /// A conversion, as the user wrote it in `code`, to a value of type `ty`.
    pub fn convert(&mut self, code: Code, source: Arg, ty: Ty) -> Lowered<Val> {
        let carries = ty.may_have_derivative() && self.vars.arg_ty(&source).may_have_derivative();
        Ok(self.op(if carries { Op::Convert(code) } else { Op::Pure(code) }, [source], ty).into())
    }

    /// The same through a trait. For a constant of a type that may be the user's, that is plain code, which runs once.
    pub fn convert_by_trait(&mut self, code: TokenStream, source: Arg, ty: Ty) -> Lowered<Val> {
        let is_constant = source.root().is_some_and(|root| !self.is_tracked_var(root));
        if is_constant && !self.in_library && !self.vars.arg_ty(&source).is_fully_known() {
            return Ok(self.refusing_op(code, vec![source], ty, PLAIN_CODE).into());
        }
        self.convert(code.into(), source, ty)
    }

    /// A value of unknown type that is being added to a float, and so is one or a reference to one.
    pub fn as_float(&mut self, val: Val, kind: &FloatKind) -> Lowered<Operand> {
        if self.ty(&val).peeled().is_float() {
            return self.scalar(val);
        }
        let (code, source) = (Code::meaning(Meaning::Copy, quote!(__rt::number(__arg0))), shared(self.arg(val)?));
        Ok(self.op(Op::Same(code), [source], Ty::Float(kind.clone())))
    }
}

pub fn shared(arg: Arg) -> Arg {
    if let Arg::Mut(place) = arg { Arg::Ref(place) } else { arg }
}

/// The operator of `a op b` or `a op= b`.
pub fn operator(op: &BinOp) -> Option<Binary> {
    use BinOp::*;
    Some(match op {
        Add(_) | AddAssign(_) => Binary::Add,
        Sub(_) | SubAssign(_) => Binary::Sub,
        Mul(_) | MulAssign(_) => Binary::Mul,
        Div(_) | DivAssign(_) => Binary::Div,
        Rem(_) | RemAssign(_) => Binary::Rem,
        BitAnd(_) | BitAndAssign(_) => Binary::And,
        BitOr(_) | BitOrAssign(_) => Binary::Or,
        BitXor(_) | BitXorAssign(_) => Binary::Xor,
        Shl(_) | ShlAssign(_) => Binary::Shl,
        Shr(_) | ShrAssign(_) => Binary::Shr,
        Eq(_) => Binary::Eq,
        Ne(_) => Binary::Ne,
        Lt(_) => Binary::Lt,
        Le(_) => Binary::Le,
        Gt(_) => Binary::Gt,
        Ge(_) => Binary::Ge,
        _ => return None,
    })
}

pub fn prim_of(operator: Binary) -> Option<Prim> {
    Prim::ALL.iter().copied().find(|prim| prim.symbol().is_some_and(|symbol| operator.symbol() == symbol.to_string()))
}

/// The operator whose trait has a method of this name.
pub fn named(name: &str) -> Option<Binary> {
    let arithmetic = [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div, Binary::Rem];
    arithmetic.into_iter().find(|operator| prim_of(*operator).is_some_and(|prim| prim.name() == name))
}
