//! The one table of partial derivatives.
//!
//! Each row is written so that nothing overflows or cancels before the slope itself does. It uses only operations that
//! have rows, so the table gives derivatives of every order. The runtime's rules are generated from it too.

use std::cell::RefCell;
use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10, LOG2_E, LOG10_E, PI};
use std::ops;

use proc_macro2::Span;

use crate::ir::{Arg, Binary, Block, FloatKind, Helper, Op, Operand, Prim, Ty, Vars};

/// What multiplies the derivative of one operand.
#[derive(Clone, Debug)]
pub enum Partial {
    Zero,
    One,
    MinusOne,
    Times(Operand),
    /// Dividing, where the reciprocal would cost an extra operation.
    Over(Operand),
    /// One where the condition holds, and elsewhere the operand is unused.
    Where(Operand),
}

/// The partial derivative of `result = prim(operands)` by the operand at `index`. Its arithmetic goes into `formulas`.
pub fn partial(formulas: &Formulas<'_>, prim: Prim, operands: &[Operand], result: &Operand, index: usize) -> Partial {
    use Prim::*;
    let operand = |index: usize| formulas.term(operands[index].clone());
    let (x, y, k) = (operand(0), formulas.term(result.clone()), |value| formulas.constant(value));
    let times = |t: Formula<'_, '_>| Partial::Times(t.operand());
    let over = |t: Formula<'_, '_>| Partial::Over(t.operand());
    let chosen = |condition: Formula<'_, '_>| Partial::Where(condition.operand());
    let powi_slope =
        |order| Partial::Times(formulas.primal(PowiSlope, &[x.operand(), operands[1].clone(), Operand::int(order)]));
    match (prim, index) {
        (Add, _) | (Sub | Rem | RemEuclid | Remainder | Fract | NextUp | NextDown, 0) | (MulAdd, 2) => Partial::One,
        (Sub | Neg, _) => Partial::MinusOne,
        (Mul | MulAdd | StrongMul, _) => times(operand(1 - index)),
        (Div | StrongDiv, 0) => over(operand(1)),
        (Div, _) => times(-y / operand(1)),
        (StrongDiv, _) => times((-y).with(StrongDiv, operand(1))),
        (Rem | RemEuclid | Remainder, _) => times(((y - x) / operand(1)).apply(Round)),
        (Recip, _) => times(-y * y),
        (Midpoint, _) => times(k(0.5)),
        (ToDegrees, _) => times(k(180.0 / PI)),
        (ToRadians, _) => times(k(PI / 180.0)),

        (Abs, _) => times(x.apply(Signum)),
        (Copysign, 0) => times(x.apply(Signum) * y.apply(Signum)),
        (AbsSub, _) => times(x.counts_above(operand(1)).select(k([1.0, -1.0][index]), k(0.0))),
        (Max | Min, _) => {
            // A literal counts as the second operand, whichever side it is on.
            let first = usize::from(operands[0].var().is_none());
            let (a, b) = (operand(first), operand(1 - first));
            let wins = if prim == Max { a.counts_above(b) | b.is_nan() } else { !(a.counts_above(b) | a.is_nan()) };
            chosen(if index == first { wins } else { !wins })
        }
        (Clamp, 0) => chosen(!(x.is(Binary::Lt, operand(1)) | x.is(Binary::Gt, operand(2)))),
        (Clamp, 1) => chosen(x.is(Binary::Lt, operand(1))),
        (Clamp, _) => chosen(x.is(Binary::Gt, operand(2))),
        (Select, 1) => chosen(x),
        (Select, 2) => chosen(!x),
        (SlopedAs, 1) => Partial::One,

        // `abs` turns the root of -0.0 into the right-hand slope.
        (Sqrt, _) => times(k(0.5) / y.apply(Abs)),
        (Cbrt, _) => over(k(3.0) * y * y),
        (Hypot | Atan2, _) => {
            // The point is divided by its larger coordinate, so that its square neither overflows nor underflows.
            let scale = x.apply(Abs).with(Max, operand(1).apply(Abs));
            let (a, b, is_origin) = (x / scale, operand(1) / scale, scale.is(Binary::Eq, k(0.0)));
            let square = a * a + b * b;
            if prim == Hypot {
                return times(is_origin.select(k(0.0), [a, b][index] / square.apply(Sqrt)));
            }
            let opposite = if index == 0 { b } else { -a };
            times(is_origin.select(k(0.0), opposite / square / scale))
        }
        (Powi, 0) => match operands[1].as_int() {
            Some(0) => Partial::Zero,
            Some(1) => Partial::One,
            Some(2) => times(k(2.0) * x),
            Some(n) => times(k(n as f64) * x.with(Powi, formulas.term(Operand::int(n - 1)))),
            None => powi_slope(1),
        },
        (PowiSlope, 0) => powi_slope(operands[2].as_int().expect("the order is a literal") + 1),
        (Powf, 0) => {
            // At a zero exponent the formula stays wherever it can, since its slope in the exponent is not zero.
            let exponent = operand(1);
            let slope = exponent * x.with(Powf, exponent - k(1.0));
            times((exponent.is(Binary::Eq, k(0.0)) & slope.is_nan()).select(k(0.0), slope))
        }
        (Powf, _) => times(y.is(Binary::Eq, k(0.0)).select(k(0.0), y * x.apply(Ln))),

        (Exp, _) => times(y),
        (Exp2, _) => times(k(LN_2) * y),
        (ExpM1, _) => times(x.apply(Exp)),
        (Ln, _) => over(x),
        (Ln1p, _) => over(k(1.0) + x),
        (Log2, _) => times(k(LOG2_E) / x),
        (Log10, _) => times(k(LOG10_E) / x),
        (Log, 0) if operands[1].as_float() == Some(10.0) => times(k(1.0 / LN_10) / x),
        (Log, 0) => times(operand(1).apply(Ln).apply(Recip) / x),
        (Log, _) => times(-y / operand(1).apply(Ln) / operand(1)),

        (Sin, _) => times(x.apply(Cos)),
        (Cos, _) => times(-x.apply(Sin)),
        (Tan, _) => times(k(1.0) + y * y),
        (Asin, _) => over(((k(1.0) - x) * (k(1.0) + x)).apply(Sqrt)),
        (Acos, _) => over(-((k(1.0) - x) * (k(1.0) + x)).apply(Sqrt)),
        (Atan, _) => {
            let is_huge = x.apply(Abs).is(Binary::Gt, k(1e9));
            times(is_huge.select(x.apply(Recip) / x, (k(1.0) + x * x).apply(Recip)))
        }
        (Sinh, _) => times(x.apply(Cosh)),
        (Cosh, _) => times(x.apply(Sinh)),
        (Tanh, _) => {
            // `1 - y * y` cancels to zero long before the slope underflows.
            let decay = (k(-2.0) * x.apply(Abs)).apply(Exp);
            let sum = k(1.0) + decay;
            times(k(4.0) * decay / (sum * sum))
        }
        (Asinh, _) => over(x.apply(Abs).is(Binary::Gt, k(1e9)).select(x.apply(Abs), (k(1.0) + x * x).apply(Sqrt))),
        (Acosh, _) => over((x - k(1.0)).apply(Sqrt) * (x + k(1.0)).apply(Sqrt)),
        (Atanh, _) => over((k(1.0) - x) * (k(1.0) + x)),

        (Erf, _) => times(k(FRAC_2_SQRT_PI) * (-x * x).apply(Exp)),
        (Erfc, _) => times(k(-FRAC_2_SQRT_PI) * (-x * x).apply(Exp)),
        (Lgamma, _) => times(x.with(Polygamma, k(0.0))),
        (Tgamma, _) => times(y * x.with(Polygamma, k(0.0))),
        (Polygamma, 0) => times(x.with(Polygamma, operand(1) + k(1.0))),
        (BesselJ | BesselY, 0) => {
            times(k(0.5) * (x.with(prim, operand(1) - k(1.0)) - x.with(prim, operand(1) + k(1.0))))
        }

        (Floor | Ceil | Round | RoundTiesEven | Trunc | Signum | DivEuclid, _) => Partial::Zero,
        (Polygamma | BesselJ | BesselY, _) => Partial::Zero,
        (Copysign | Powi | Select | SlopedAs | PowiSlope | Fract | NextUp | NextDown, _) => Partial::Zero,
    }
}

/// Turns arithmetic on [`Formula`]s into instructions.
pub struct Formulas<'v> {
    kind: FloatKind,
    span: Span,
    state: RefCell<(&'v mut Vars, &'v mut Block)>,
    operands: RefCell<Vec<Operand>>,
}

impl<'v> Formulas<'v> {
    pub fn new(vars: &'v mut Vars, block: &'v mut Block, kind: FloatKind, span: Span) -> Self {
        Self { kind, span, state: RefCell::new((vars, block)), operands: RefCell::default() }
    }

    pub fn term(&self, operand: Operand) -> Formula<'_, 'v> {
        let mut operands = self.operands.borrow_mut();
        operands.push(operand);
        Formula { formulas: self, index: operands.len() - 1 }
    }

    pub fn constant(&self, value: f64) -> Formula<'_, 'v> {
        let literal = self.term(Operand::float(value));
        match self.kind {
            FloatKind::Generic(_) => self.apply(Op::Runtime(Helper::Real), self.float(), &[literal]),
            _ => literal,
        }
    }

    pub fn primal(&self, prim: Prim, operands: &[Operand]) -> Operand {
        let terms: Vec<_> = operands.iter().map(|operand| self.term(operand.clone())).collect();
        self.apply(Op::Math(prim), self.float(), &terms).operand()
    }

    fn float(&self) -> Ty {
        Ty::Float(self.kind.clone())
    }

    fn apply(&self, op: Op, ty: Ty, terms: &[Formula<'_, 'v>]) -> Formula<'_, 'v> {
        let (vars, block) = &mut *self.state.borrow_mut();
        let args = terms.iter().map(|term| Arg::from(term.operand()));
        self.term(vars.define(block, op, args, ty, self.span).into())
    }
}

/// A float or a condition in a formula.
#[derive(Clone, Copy)]
pub struct Formula<'f, 'v> {
    formulas: &'f Formulas<'v>,
    index: usize,
}

impl Formula<'_, '_> {
    pub fn operand(self) -> Operand {
        self.formulas.operands.borrow()[self.index].clone()
    }

    fn apply(self, prim: Prim) -> Self {
        self.formulas.apply(Op::Math(prim), self.formulas.float(), &[self])
    }

    pub fn with(self, prim: Prim, other: Self) -> Self {
        self.formulas.apply(Op::Math(prim), self.formulas.float(), &[self, other])
    }

    pub fn is(self, comparison: Binary, other: Self) -> Self {
        self.formulas.apply(Op::Binary(comparison), Ty::Bool, &[self, other])
    }

    /// `>=`, except that -0.0 is below 0.0. So a tie takes the side that `abs` takes at the difference.
    fn counts_above(self, other: Self) -> Self {
        let (at_least, one) = (self.is(Binary::Ge, other), self.formulas.constant(1.0));
        if other.operand().as_float().is_some_and(|literal| literal != 0.0) {
            return at_least;
        }
        at_least & one.with(Prim::Copysign, self).is(Binary::Ge, one.with(Prim::Copysign, other))
    }

    fn is_nan(self) -> Self {
        self.is(Binary::Ne, self)
    }

    pub fn select(self, yes: Self, no: Self) -> Self {
        self.formulas.apply(Op::Math(Prim::Select), self.formulas.float(), &[self, yes, no])
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $by:ident $op:expr;)*) => {$(
        impl ops::$trait for Formula<'_, '_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.$by($op, other)
            }
        }
    )*};
}

operators! {
    Add add with Prim::Add;
    Sub sub with Prim::Sub;
    Mul mul with Prim::Mul;
    Div div with Prim::Div;
    BitAnd bitand is Binary::And;
    BitOr bitor is Binary::Or;
}

impl ops::Neg for Formula<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Prim::Neg)
    }
}

impl ops::Not for Formula<'_, '_> {
    type Output = Self;

    fn not(self) -> Self {
        self.formulas.apply(Op::Not, Ty::Bool, &[self])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Stmt;

    /// Plain code in a row would be a constant to the next order, which would then be wrong.
    #[test]
    fn every_partial_can_be_differentiated_again() {
        let (mut vars, mut block, span) = (Vars::default(), Block::new(), Span::call_site());
        let [a, b, c] = [(); 3].map(|()| Operand::from(vars.temporary(Ty::FLOAT, span)));
        let formulas = Formulas::new(&mut vars, &mut block, FloatKind::Generic("T".to_owned()), span);
        for &prim in Prim::ALL {
            let operands = [a.clone(), b.clone(), if prim == Prim::PowiSlope { Operand::int(1) } else { c.clone() }];
            for index in 0..prim.arity() {
                partial(&formulas, prim, &operands[..prim.arity()], &c, index);
            }
        }
        let has_row = |op: &Op| matches!(op, Op::Math(_) | Op::Binary(_) | Op::Not | Op::Runtime(Helper::Real));
        assert!(block.iter().all(|stmt| matches!(stmt, Stmt::Inst(inst) if has_row(&inst.op))));
    }
}
