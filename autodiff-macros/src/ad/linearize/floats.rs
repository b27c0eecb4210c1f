//! The tangent of arithmetic on floats.

use proc_macro2::Span;

use super::Settings;
use crate::ad::partials::{self, Formulas, Partial};
use crate::ir::*;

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
    let mut terms: VarMap<_> = inputs.into_iter().map(|(var, tangent)| (var, Operand::from(tangent))).collect();
    each_inst(block, &mut |inst| {
        out.keep(inst);
        if let (Op::Math(prim), Some(result)) = (&inst.op, inst.result()) {
            let operands: Vec<_> = inst.args.iter().filter_map(Arg::operand).cloned().collect();
            let tangents: Vec<_> = operands.iter().map(|operand| terms.get(&operand.var()?).cloned()).collect();
            terms.extend(out.differential(*prim, &operands, &tangents, result).map(|term| (result, term)));
        }
    });
    let tangents = outputs.iter().map(|output| terms.get(output.as_ref()?).cloned()).collect();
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

    /// The tangent of `result = prim(operands)`, unless it is zero.
    pub fn differential(
        &mut self,
        prim: Prim,
        operands: &[Operand],
        tangents: &[Option<Operand>],
        result: Var,
    ) -> Option<Operand> {
        let (ty, mut terms) = (self.vars[result].ty.clone(), Vec::new());
        for (index, tangent) in tangents.iter().enumerate() {
            let Some(tangent) = tangent else { continue };
            let partial = partials::partial(&self.formulas(&ty), prim, operands, &result.into(), index);
            let is_negated = matches!(partial, Partial::MinusOne);
            terms.extend(self.scale(tangent, partial, &ty).map(|term| (term, is_negated)));
        }
        let ((first, is_negated), rest) = terms.split_first()?;
        let mut sum = if *is_negated { self.negated(first, &ty) } else { first.clone() };
        for (term, is_negated) in rest {
            sum = self.math(if *is_negated { Prim::Sub } else { Prim::Add }, [&sum, term], &ty);
        }
        Some(sum)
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
    fn scale(&mut self, tangent: &Operand, partial: Partial, ty: &Ty) -> Option<Operand> {
        let (prim, factor) = match partial {
            Partial::Zero => return None,
            // A product with a literal zero is how people switch a term off.
            Partial::Times(factor) if factor.as_float() == Some(0.0) => return None,
            Partial::One | Partial::MinusOne => return Some(tangent.clone()),
            Partial::Where(chosen) => {
                let zero = self.zero(ty);
                return Some(self.math(Prim::Select, [&chosen, tangent, &zero], ty));
            }
            Partial::Times(factor) => (Prim::Mul, factor),
            Partial::Over(divisor) => (Prim::Div, divisor),
        };
        Some(self.math(partials::scaling(prim, tangent, &factor), [tangent, &factor], ty))
    }
}
