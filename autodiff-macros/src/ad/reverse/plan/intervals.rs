//! Interval arithmetic on integers, in terms of what rustc knows at compile time: constants and arrays' lengths.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Planner;
use crate::ir::*;

/// A bound on how far an integer gets from zero, on one side.
pub(super) enum Limit {
    Zero,
    Constant(Extent),
    LengthOf(Place),
    Sum(Box<[Self; 2]>),
    Product(Box<[Self; 2]>),
}

impl Limit {
    fn literal(count: usize) -> Self {
        let literal = Literal::usize_unsuffixed(count);
        if count == 0 { Self::Zero } else { Self::Constant(Extent::AtMost(Code(quote!(#literal)))) }
    }

    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Zero, only) | (only, Self::Zero) => only,
            (a, b) => Self::Sum([a, b].into()),
        }
    }

    /// `None` is no bound, which a zero factor does not need.
    fn times(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        match (a, b) {
            (Some(Self::Zero), _) | (_, Some(Self::Zero)) => Some(Self::Zero),
            (a, b) => Some(Self::Product([a?, b?].into())),
        }
    }
}

impl Planner<'_> {
    /// A bound on the number of integers in `start..end`. A tape panics if it is ever wrong.
    pub(super) fn limit_of_range(&self, start: &Operand, end: &Operand) -> Option<Limit> {
        Some(self.limit(end, Side::Above)?.plus(self.limit(start, Side::Below)?))
    }

    fn limit(&self, value: &Operand, side: Side) -> Option<Limit> {
        let Some(var) = value.var() else {
            return natural(side, || value.as_int().map(Limit::literal));
        };
        if let Some([start, end]) = self.tbr.ranges.get(&var) {
            return self.limit(if side == Side::Above { end } else { start }, side);
        }
        let inst = self.tbr.inst(var);
        let of_parts = inst.and_then(|inst| self.limit_of_result(inst, side));
        of_parts.or_else(|| Some(Limit::Constant(Extent::Named(Code(self.constant(value)?), side))))
    }

    fn limit_of_result(&self, inst: &Inst, side: Side) -> Option<Limit> {
        let part = |index: usize, side: Side| self.limit(&plain_operand(inst.args.get(index)?)?, side);
        let range = || self.limit_of_range(inst.args[0].operand()?, inst.args[1].operand()?);
        let length = || {
            let may_be_array = |ty: &Ty| matches!(ty, Ty::Seq(SeqKind::Array, _) | Ty::Unknown);
            let place = inst.args[0].place().filter(|_| may_be_array(self.vars.arg_ty(&inst.args[0]).peeled()));
            place.cloned().map(Limit::LengthOf)
        };
        // A product or quotient is on this side of zero for two of the four combinations of signs.
        let signs = [(side, Side::Above), (side.opposite(), Side::Below)];
        match (&inst.op, operator(&inst.op)) {
            (Op::Use, _) => part(0, side),
            (Op::Len, _) => natural(side, length),
            (Op::Runtime(Helper::RangeLen), _) => natural(side, range),
            (Op::Runtime(Helper::InclusiveLen), _) => natural(side, || Some(range()?.plus(Limit::literal(1)))),
            (Op::Overloaded(Overload::Prim(Prim::Neg)), _) => part(0, side.opposite()),
            (_, Some(Binary::Add)) => Some(part(0, side)?.plus(part(1, side)?)),
            (_, Some(Binary::Sub)) => Some(part(0, side)?.plus(part(1, side.opposite())?)),
            (_, Some(Binary::Mul)) => {
                let [same, crossed] = signs.map(|(a, b)| Limit::times(part(0, a), part(1, b)));
                Some(same?.plus(crossed?))
            }
            (_, Some(Binary::Div)) => {
                let term = |(a, b)| if let Some(Limit::Zero) = part(1, b) { Some(Limit::Zero) } else { part(0, a) };
                Some(term(signs[0])?.plus(term(signs[1])?))
            }
            (Op::Pure(code), _) => match code.means() {
                Meaning::Negation => part(0, side.opposite()),
                Meaning::Length => natural(side, length),
                Meaning::AtMostFirst => natural(side, || part(0, side)),
                // A length is a bound only if its owner turns out to be an array.
                Meaning::Min => natural(side, || {
                    [0, 1].into_iter().filter_map(|i| part(i, side)).min_by_key(|l| matches!(l, Limit::LengthOf(_)))
                }),
                _ => None,
            },
            _ => None,
        }
    }

    /// The value as a constant expression, if it is arithmetic and casts on literals and named constants.
    fn constant(&self, value: &Operand) -> Option<TokenStream> {
        let var = match value {
            Operand::Var(var) => *var,
            Operand::Lit(Lit::Int(digits, suffix)) => return format!("{digits}{suffix}").parse().ok(),
            Operand::Lit(Lit::Float(digits, suffix)) => return format!("{digits}{suffix}").parse().ok(),
            Operand::Lit(_) => return None,
        };
        if let Role::Global(path) = &self.vars[var].role {
            return Some(quote!(#path));
        }
        let inst = self.tbr.inst(var)?;
        let parts: Vec<_> = inst.args.iter().map(|arg| self.constant(&plain_operand(arg)?)).collect::<Option<_>>()?;
        match (&inst.op, &parts[..]) {
            (Op::Use, [only]) => Some(only.clone()),
            (Op::Pure(code), []) if *code.means() == Meaning::NegativeInteger => Some(quote!(#code)),
            (Op::Pure(code), [source]) if inst.op.is_cast() => Some(code.cast_of(source)),
            (op, [a, b]) => {
                let symbol: TokenStream = operator(op)?.symbol().parse().ok()?;
                Some(quote!((#a #symbol #b)))
            }
            _ => None,
        }
    }
}

/// The limit of a value that is never negative.
fn natural(side: Side, above: impl FnOnce() -> Option<Limit>) -> Option<Limit> {
    if side == Side::Above { above() } else { Some(Limit::Zero) }
}

fn plain_operand(arg: &Arg) -> Option<Operand> {
    arg.operand().cloned().or_else(|| Some(arg.place()?.as_var()?.into()))
}

/// The binary operator that `op` is, whether or not its operands' types are known.
fn operator(op: &Op) -> Option<Binary> {
    match op {
        Op::Binary(binary) => Some(*binary),
        Op::Math(prim) | Op::Overloaded(Overload::Prim(prim)) => Binary::of(*prim),
        _ => None,
    }
}
