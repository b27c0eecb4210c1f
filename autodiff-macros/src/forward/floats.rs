//! The tangent of arithmetic on floats.
//!
//! # Guards
//! A zero tangent gives a zero product even where the partial is infinite or NaN, so that a constant at a singular
//! point, or an input that the direction leaves alone, poisons nothing. The test also lets the compiler drop all that
//! follows from a seed which it knows to be zero. A chain of products is tested once, at its end, against the tangent
//! that it started from: its *gate*.
//!
//! Reverse mode differentiates the guard as the product that it protects, since the tangent may be zero here and not
//! nearby. It is the partial that is held constant where the tangent is zero.

use proc_macro2::Span;

use super::Settings;
use crate::ir::*;
use crate::rules::{self, Formulas, Partial};

#[derive(Clone)]
pub struct Term {
    pub value: Operand,
    pub gate: Option<Operand>,
}

impl<T: Into<Operand>> From<T> for Term {
    fn from(value: T) -> Self {
        Self { value: value.into(), gate: None }
    }
}

/// The code being written.
pub struct Writer {
    pub vars: Vars,
    pub code: Block,
    pub span: Span,
    pub settings: Settings,
}

/// Adds the tangents of straight-line arithmetic to it. `inputs` pairs each input with its tangent. An output whose
/// tangent is zero gets `None`.
pub fn formula_tangents(
    vars: &mut Vars,
    block: &mut Block,
    inputs: impl IntoIterator<Item = (Var, Var)>,
    outputs: &[Option<Var>],
) -> Vec<Option<Operand>> {
    let mut out = Writer::new(std::mem::take(vars), Settings::default());
    let mut terms: VarMap<_> = inputs.into_iter().map(|(var, tangent)| (var, Term::from(tangent))).collect();
    each_inst(block, &mut |inst| {
        out.keep(inst);
        if let (Op::Math(prim), Some(result)) = (&inst.op, inst.result()) {
            let operands: Vec<_> = inst.args.iter().filter_map(Arg::operand).cloned().collect();
            let tangents: Vec<_> = operands.iter().map(|operand| terms.get(&operand.var()?).cloned()).collect();
            terms.extend(out.differential(*prim, &operands, &tangents, result).map(|term| (result, term)));
        }
    });
    let tangents = outputs.iter().map(|output| Some(out.settle(terms.get(output.as_ref()?)?))).collect();
    (*vars, *block) = (out.vars, out.code);
    tangents
}

impl Writer {
    pub fn new(vars: Vars, settings: Settings) -> Self {
        Self { vars, code: Block::new(), span: Span::call_site(), settings }
    }

    /// Adds one of the function's own instructions.
    pub fn keep(&mut self, inst: &Inst) {
        self.code.push(inst.clone().into());
    }

    pub fn define(&mut self, results: impl IntoIterator<Item = Var>, op: Op, args: impl IntoIterator<Item = Arg>) {
        self.code.push(Inst::new(results, op, args, self.span).into());
    }

    pub fn op(&mut self, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        let result = self.vars.temporary(ty, self.span);
        self.define([result], op, args);
        result
    }

    pub fn effect(&mut self, op: Op, args: impl IntoIterator<Item = Arg>) {
        self.define([], op, args);
    }

    pub fn math<const N: usize>(&mut self, prim: Prim, operands: [&Operand; N], ty: &Ty) -> Operand {
        self.op(Op::Math(prim), operands.map(|operand| Arg::Value(operand.clone())), ty.clone()).into()
    }

    pub fn constant(&mut self, value: f64, ty: &Ty) -> Operand {
        self.formulas(ty).constant(value).operand()
    }

    /// Only `-0.0 + x` folds to `x`.
    pub fn zero(&mut self, ty: &Ty) -> Operand {
        self.constant(-0.0, ty)
    }

    fn formulas(&mut self, ty: &Ty) -> Formulas<'_> {
        let kind = ty.peeled().float_kind().cloned().unwrap_or(FloatKind::Inferred);
        Formulas::new(&mut self.vars, &mut self.code, kind, self.span)
    }

    /// The term as a plain value.
    pub fn settle(&mut self, term: &Term) -> Operand {
        let ty = self.vars.operand_ty(&term.value);
        term.gate.as_ref().map_or(term.value.clone(), |gate| self.math(Prim::IfUsed, [gate, &term.value], &ty))
    }

    /// The tangent of `result = prim(operands)`, unless it is zero.
    pub fn differential(
        &mut self,
        prim: Prim,
        operands: &[Operand],
        tangents: &[Option<Term>],
        result: Var,
    ) -> Option<Term> {
        let (ty, mut terms) = (self.vars[result].ty.clone(), Vec::new());
        for (index, tangent) in tangents.iter().enumerate() {
            let Some(tangent) = tangent else { continue };
            let partial = rules::partial(&self.formulas(&ty), prim, operands, &result.into(), index);
            let is_negated = matches!(partial, Partial::MinusOne);
            terms.extend(self.scale(tangent, partial, is_tame(prim, operands), &ty).map(|term| (term, is_negated)));
        }
        let ((first, is_negated), rest) = terms.split_first()?;
        let shares_gate = rest.iter().all(|(term, _)| term.gate == first.gate);
        let value_of = |this: &mut Self, term: &Term| if shares_gate { term.value.clone() } else { this.settle(term) };
        let mut value = value_of(self, first);
        if *is_negated {
            value = self.negated(&value, &ty);
        }
        for (term, is_negated) in rest {
            let term = value_of(self, term);
            value = self.math(if *is_negated { Prim::Sub } else { Prim::Add }, [&value, &term], &ty);
        }
        Some(Term { value, gate: first.gate.clone().filter(|_| shares_gate) })
    }

    /// rustc cannot negate a value whose type it has not settled yet, but it can multiply one.
    fn negated(&mut self, value: &Operand, ty: &Ty) -> Operand {
        if *ty == Ty::FLOAT {
            self.math(Prim::Mul, [value, &Operand::float(-1.0)], ty)
        } else {
            self.math(Prim::Neg, [value], ty)
        }
    }

    /// The tangent times the partial, apart from the sign of [`Partial::MinusOne`].
    fn scale(&mut self, tangent: &Term, partial: Partial, is_tame: bool, ty: &Ty) -> Option<Term> {
        let (prim, factor) = match partial {
            Partial::Zero => return None,
            // A product with a literal zero is how people switch a term off.
            Partial::Times(factor) if factor.as_float() == Some(0.0) => return None,
            Partial::One | Partial::MinusOne => return Some(tangent.clone()),
            Partial::Where(chosen) => {
                let (value, zero) = (self.settle(tangent), self.zero(ty));
                return Some(self.math(Prim::Select, [&chosen, &value, &zero], ty).into());
            }
            Partial::Times(factor) if self.settings.strong_zero => (Prim::StrongMul, factor),
            Partial::Over(divisor) if self.settings.strong_zero => {
                (Prim::StrongMul, self.math(Prim::Recip, [&divisor], ty))
            }
            Partial::Times(factor) => (Prim::Mul, factor),
            Partial::Over(divisor) => (Prim::Div, divisor),
        };
        let is_harmless = prim == Prim::StrongMul || factor.as_float().is_some_and(f64::is_normal);
        let (value, gate, factor) = match (is_tame, self.settings.is_second_order) {
            _ if is_harmless => (tangent.value.clone(), tangent.gate.clone(), factor),
            (true, true) => (tangent.value.clone(), None, factor),
            (true, false) => (tangent.value.clone(), tangent.gate.clone().or(Some(tangent.value.clone())), factor),
            (false, is_second_order) => {
                let value = self.settle(tangent);
                let factor = if is_second_order { self.frozen_where_zero(&value, &factor, ty) } else { factor };
                (value.clone(), Some(value), factor)
            }
        };
        let product = Term { value: self.math(prim, [&value, &factor], ty), gate };
        // Reverse mode multiplies by what it finds, so it must not find a NaN that is waiting for its guard.
        Some(if self.settings.is_second_order { self.settle(&product).into() } else { product })
    }

    fn frozen_where_zero(&mut self, tangent: &Operand, factor: &Operand, ty: &Ty) -> Operand {
        let zero = self.zero(ty);
        let is_zero = self.op(Op::Binary(Binary::Eq), [tangent.clone().into(), zero.clone().into()], Ty::Bool);
        let frozen = self.math(Prim::SlopedAs, [factor, &zero], ty);
        self.math(Prim::Select, [&is_zero.into(), &frozen, factor], ty)
    }
}

/// Whether the operation's partials are finite wherever its operands are, short of overflow.
fn is_tame(prim: Prim, operands: &[Operand]) -> bool {
    use Prim::*;
    matches!(prim, Mul | MulAdd | Abs | AbsSub | Copysign | Sin | Cos | Tanh | Atan)
        || (prim == Powi && operands[1].as_int().is_some())
}
