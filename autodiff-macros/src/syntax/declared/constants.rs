//! The types of constants, and the values of those that are simple arithmetic.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, LN_2, PI, SQRT_2, TAU};

use quote::quote;
use syn::{BinOp, Expr};

use super::items::Kind;
use super::scopes::{Found, Namespace};
use super::{Context, Declarations, Fact, names};
use crate::ir::{Code, Concrete, FloatKind, Lit};
use crate::syntax::exprs::{as_path, bare};

const STANDARD: &[(&str, f64)] = &[
    ("E", E),
    ("FRAC_PI_2", FRAC_PI_2),
    ("FRAC_PI_4", FRAC_PI_4),
    ("LN_2", LN_2),
    ("PI", PI),
    ("SQRT_2", SQRT_2),
    ("TAU", TAU),
];

/// An `f32` is held exactly. No integer is negative.
#[derive(Clone, Copy)]
enum Number {
    Int(u32),
    Float(f64),
}

impl Declarations {
    /// The type of the constant at a path in the function, and its value.
    pub fn constant(&mut self, path: &Code) -> Option<(Concrete, Option<Lit>)> {
        let (ty, value) = self.constant_at(&syn::parse2(quote!(#path)).ok()?, &self.own.clone())?;
        Some((ty.clone(), value.and_then(|value| literal(value, &ty))))
    }

    /// The length in an array expression of the function's.
    pub fn length(&mut self, len: &Code) -> Option<usize> {
        self.count(&syn::parse2(quote!(#len)).ok()?, &self.own.clone())
    }

    pub(super) fn count(&mut self, len: &Expr, context: &Context) -> Option<usize> {
        let Number::Int(len) = self.evaluate(len, &Concrete::USIZE, context)? else { return None };
        usize::try_from(len).ok()
    }

    fn constant_at(&mut self, path: &syn::Path, context: &Context) -> Option<(Concrete, Option<Number>)> {
        let path = names(path)?;
        let (ty, value) = match self.find(&path, Namespace::Values, context) {
            Found::Item(within, Kind::Constant(text)) => {
                let (item, context) = (syn::parse_str::<syn::ItemConst>(&text).ok()?, Context::elsewhere(&within));
                let ty = Some(self.read(&item.ty, &context)).filter(Concrete::is_settled)?;
                (ty.clone(), self.deeper(|this| this.evaluate(&item.expr, &ty, &context)))
            }
            Found::Foreign(path) => {
                let [_, float, module, name] = &path[..] else { return None };
                let ty = Concrete::Float(FloatKind::named(float).filter(|_| module == "consts")?);
                let (_, value) = STANDARD.iter().find(|(standard, _)| standard == name)?;
                (ty.clone(), rounded(*value, &ty))
            }
            _ => return None,
        };
        if context.is_own {
            self.note(Fact::Constant(path.join("::"), ty.clone(), value.and_then(|value| literal(value, &ty))));
        }
        Some((ty, value))
    }

    fn evaluate(&mut self, expr: &Expr, ty: &Concrete, context: &Context) -> Option<Number> {
        match bare(expr) {
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(int), .. }) if !matches!(ty, Concrete::Float(_)) => {
                int.base10_parse().ok().map(Number::Int)
            }
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Float(float), .. }) => match ty {
                Concrete::Float(FloatKind::F32) => rounded(float.base10_parse::<f32>().ok()?.into(), ty),
                _ => rounded(float.base10_parse().ok()?, ty),
            },
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
                match self.evaluate(expr, ty, context)? {
                    Number::Float(value) => Some(Number::Float(-value)),
                    Number::Int(_) => None,
                }
            }
            Expr::Binary(binary) => {
                match (self.evaluate(&binary.left, ty, context)?, self.evaluate(&binary.right, ty, context)?) {
                    (Number::Int(a), Number::Int(b)) => integers(&binary.op, a, b).map(Number::Int),
                    // Rounding twice gives what `f32`'s own operation does, since `f64` has over twice the digits.
                    (Number::Float(a), Number::Float(b)) => rounded(floats(&binary.op, a, b)?, ty),
                    _ => None,
                }
            }
            Expr::Cast(cast) => match self.constant_at(as_path(&cast.expr)?, context)?.1? {
                Number::Int(value) if matches!(ty, Concrete::Float(_)) => rounded(value.into(), ty),
                value @ Number::Int(_) => (*ty == Concrete::USIZE).then_some(value),
                Number::Float(value) => rounded(value, ty),
            },
            other => self.constant_at(as_path(other)?, context)?.1,
        }
    }
}

fn integers(operator: &BinOp, a: u32, b: u32) -> Option<u32> {
    match operator {
        BinOp::Add(_) => a.checked_add(b),
        BinOp::Sub(_) => a.checked_sub(b),
        BinOp::Mul(_) => a.checked_mul(b),
        BinOp::Div(_) => a.checked_div(b),
        BinOp::Rem(_) => a.checked_rem(b),
        _ => None,
    }
}

fn floats(operator: &BinOp, a: f64, b: f64) -> Option<f64> {
    match operator {
        BinOp::Add(_) => Some(a + b),
        BinOp::Sub(_) => Some(a - b),
        BinOp::Mul(_) => Some(a * b),
        BinOp::Div(_) => Some(a / b),
        _ => None,
    }
}

fn rounded(value: f64, ty: &Concrete) -> Option<Number> {
    let Concrete::Float(kind) = ty else { return None };
    Some(if *kind == FloatKind::F32 { (value as f32).into() } else { value })
        .filter(|it| it.is_finite())
        .map(Number::Float)
}

fn literal(value: Number, ty: &Concrete) -> Option<Lit> {
    let suffix = ty.suffix()?.to_owned();
    Some(match value {
        Number::Int(value) => Lit::Int(value.into(), suffix),
        Number::Float(value) if suffix == "f32" => Lit::Float(format!("{:?}", value as f32), suffix),
        Number::Float(value) => Lit::Float(format!("{value:?}"), suffix),
    })
}
