//! The chain rule on floats, which both modes share.

use super::partials::{self, Formulas, Partial};
use crate::ir::*;

/// One term of a tangent or an adjoint. Its sign is kept apart, so that a sum can subtract it.
#[derive(Clone)]
pub struct Term {
    pub value: Operand,
    pub is_negated: bool,
}

impl<T: Into<Operand>> From<T> for Term {
    fn from(value: T) -> Self {
        Self { value: value.into(), is_negated: false }
    }
}

impl Term {
    pub fn negated_if(self, is_negated: bool) -> Self {
        Self { is_negated: self.is_negated != is_negated, ..self }
    }

    /// This times the partial of `inst`, which is arithmetic on floats, by its operand at `index`. `None` is zero.
    pub fn through(&self, out: &mut Builder<'_>, inst: &Inst, index: usize) -> Option<Self> {
        let (Op::Math(prim), result) = (&inst.op, inst.results[0]) else { unreachable!("only floats have partials") };
        let operands: Vec<_> = inst.args.iter().filter_map(Arg::operand).cloned().collect();
        let ty = out.vars[result].ty.clone();
        let kind = ty.peeled().float_kind().cloned().unwrap_or(FloatKind::Inferred);
        let formulas = Formulas::new(out.vars, &mut out.code, kind, inst.span);
        let partial = partials::partial(&formulas, *prim, &operands, &result.into(), index);
        self.times(out, partial, &ty)
    }

    pub fn times(&self, out: &mut Builder<'_>, partial: Partial, ty: &Ty) -> Option<Self> {
        let (plain, strong, factor) = match partial {
            Partial::Zero => return None,
            Partial::One => return Some(self.clone()),
            Partial::MinusOne => return Some(self.clone().negated_if(true)),
            Partial::Where(chosen) => {
                let (value, zero) = (self.clone().signed(out, ty), out.zero(ty));
                return Some(out.math(Prim::Select, &[&chosen, &value, &zero], ty).into());
            }
            // A product with a literal zero is how people switch a term off.
            Partial::Times(factor) if factor.as_float() == Some(0.0) => return None,
            Partial::Times(factor) if self.value.as_float() == Some(1.0) => {
                return Some(Self { value: factor, ..*self });
            }
            Partial::Times(factor) => (Prim::Mul, Prim::StrongMul, factor),
            Partial::Over(divisor) => (Prim::Div, Prim::StrongDiv, divisor),
        };
        // The strong form gives zero where either factor is zero, whatever the other is. So a value that nothing uses
        // contributes nothing, and neither does an infinite slope behind a flat one.
        let prim = if is_ordinary(&self.value) || is_ordinary(&factor) { plain } else { strong };
        Some(Self { value: out.math(prim, &[&self.value, &factor], ty), ..*self })
    }

    /// The term as a plain value.
    pub fn signed(self, out: &mut Builder<'_>, ty: &Ty) -> Operand {
        if self.is_negated { out.math(Prim::Neg, &[&self.value], ty) } else { self.value }
    }

    pub fn sum(out: &mut Builder<'_>, terms: Vec<Self>, ty: &Ty) -> Option<Self> {
        terms.into_iter().reduce(|a, b| {
            let (a, b) = if a.is_negated && !b.is_negated { (b, a) } else { (a, b) };
            let prim = if a.is_negated == b.is_negated { Prim::Add } else { Prim::Sub };
            Self { value: out.math(prim, &[&a.value, &b.value], ty), ..a }
        })
    }
}

/// Whether it is a literal that is normal in `f32`, and so in either type.
fn is_ordinary(operand: &Operand) -> bool {
    operand.as_float().is_some_and(|literal| (literal as f32).is_normal())
}
