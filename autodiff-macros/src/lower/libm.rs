//! Calls of the `libm` crate's functions, in both precisions.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ExprPath;

use super::{Lowered, Lowerer, Val};
use crate::ir::{Arg, Operand, Prim, Ty};

#[derive(Clone, Copy)]
pub enum Libm {
    /// It gives the operation's bits: IEEE 754 fixes them, or the operation is a call of this very function.
    Same(Prim),
    /// It has the operation's slopes. Its value may differ in rounding, or at extremes, zeros and NaN.
    Like(Prim),
    Bessel(Prim, f64),
    BesselOfOrder(Prim),
    Step,
    Exp10,
    Fdim,
    Frexp,
    Ldexp,
    LgammaWithSign,
    Modf,
    NextAfter,
    RemainderWithQuotient,
    SinCos,
}

impl Libm {
    pub fn named(name: &str, arity: usize) -> Option<Self> {
        let of_f32 = || name.strip_suffix('f').map_or(name.replace("f_", "_"), str::to_owned);
        Self::of_f64(name, arity).or_else(|| Self::of_f64(&of_f32(), arity))
    }

    fn of_f64(name: &str, arity: usize) -> Option<Self> {
        Some(match (name, arity) {
            ("fabs", 1) => Self::Same(Prim::Abs),
            ("log", 1) => Self::Like(Prim::Ln),
            ("log1p", 1) => Self::Like(Prim::Ln1p),
            ("expm1", 1) => Self::Like(Prim::ExpM1),
            ("pow", 2) => Self::Like(Prim::Powf),
            ("fma", 3) => Self::Same(Prim::MulAdd),
            ("fmod", 2) => Self::Same(Prim::Rem),
            ("remainder", 2) => Self::Same(Prim::Remainder),
            ("erf", 1) => Self::Same(Prim::Erf),
            ("erfc", 1) => Self::Same(Prim::Erfc),
            ("lgamma", 1) => Self::Same(Prim::Lgamma),
            ("tgamma", 1) => Self::Same(Prim::Tgamma),
            ("fmax" | "fmaximum" | "fmaximum_num", 2) => Self::Like(Prim::Max),
            ("fmin" | "fminimum" | "fminimum_num", 2) => Self::Like(Prim::Min),
            ("j0", 1) => Self::Bessel(Prim::BesselJ, 0.0),
            ("j1", 1) => Self::Bessel(Prim::BesselJ, 1.0),
            ("y0", 1) => Self::Bessel(Prim::BesselY, 0.0),
            ("y1", 1) => Self::Bessel(Prim::BesselY, 1.0),
            ("jn", 2) => Self::BesselOfOrder(Prim::BesselJ),
            ("yn", 2) => Self::BesselOfOrder(Prim::BesselY),
            ("rint" | "roundeven", 1) => Self::Step,
            ("exp10", 1) => Self::Exp10,
            ("fdim", 2) => Self::Fdim,
            ("frexp", 1) => Self::Frexp,
            ("ldexp" | "scalbn", 2) => Self::Ldexp,
            ("lgamma_r", 1) => Self::LgammaWithSign,
            ("modf", 1) => Self::Modf,
            ("nextafter", 2) => Self::NextAfter,
            ("remquo", 2) => Self::RemainderWithQuotient,
            ("sincos", 1) => Self::SinCos,
            ("sqrt" | "copysign" | "floor" | "ceil" | "round" | "trunc", _) => Self::Same(Prim::method(name, arity)?),
            _ => Self::Like(Prim::method(name, arity)?),
        })
    }
}

impl Lowerer<'_> {
    pub(super) fn libm_call(&mut self, function: Libm, path: &ExprPath, args: Vec<Val>) -> Lowered<Val> {
        let args = args.into_iter().map(|arg| self.scalar(arg)).collect::<Lowered<Vec<_>>>()?;
        let (arg, number) = (|index: usize| Val::from(args[index].clone()), |value| Val::from(Operand::float(value)));
        let all: Vec<_> = (0..args.len()).map(arg).collect();
        let ty = Some(self.ty(&all[0])).filter(Ty::is_float).unwrap_or(Ty::FLOAT);
        // A part of the real function's result, as a constant.
        let real = |this: &mut Self, part: TokenStream, ty: &Ty| {
            let names = (0..args.len()).map(|index| format_ident!("__arg{index}"));
            Val::from(this.pure(quote!(#path(#(#names),*) #part), args.iter().cloned().map(Arg::from), ty.clone()))
        };
        let sloped_as = |this: &mut Self, part: TokenStream, model: Lowered<Val>| {
            let value = real(this, part, &ty);
            this.math(Prim::SlopedAs, vec![value, model?])
        };
        let with_integer =
            |this: &mut Self, first: Lowered<Val>| Ok(Val::Tuple(vec![first?, real(this, quote!(.1), &Ty::Int)]));
        let model = match function {
            Libm::Same(prim) => return self.math(prim, all),
            Libm::Exp10 => self.math(Prim::Powf, vec![number(10.0), arg(0)]),
            Libm::Step => return Ok(real(self, quote!(), &ty)),
            Libm::Bessel(prim, order) => return self.math(prim, vec![arg(0), number(order)]),
            Libm::BesselOfOrder(prim) => {
                let both = [self.integer(arg(0))?.into(), args[1].clone().into()];
                let order = self.pure(quote!(__rt::bessel_order(__arg0, __arg1)), both, Ty::FLOAT);
                return self.math(prim, vec![arg(1), order.into()]);
            }
            Libm::SinCos => {
                let (sine, cosine) = (self.math(Prim::Sin, all.clone()), self.math(Prim::Cos, all));
                return Ok(Val::Tuple(vec![sloped_as(self, quote!(.0), sine)?, sloped_as(self, quote!(.1), cosine)?]));
            }
            Libm::LgammaWithSign | Libm::RemainderWithQuotient => {
                let first = self.math(if args.len() == 1 { Prim::Lgamma } else { Prim::Remainder }, all);
                return with_integer(self, first);
            }
            Libm::Modf => {
                let fraction = sloped_as(self, quote!(.0), Ok(arg(0)))?;
                return Ok(Val::Tuple(vec![fraction, real(self, quote!(.1), &ty)]));
            }
            Libm::Frexp => {
                let scale = real(self, quote!(.0 / __arg0), &ty);
                let model = self.math(Prim::Mul, vec![arg(0), scale]);
                let mantissa = sloped_as(self, quote!(.0), model);
                return with_integer(self, mantissa);
            }
            Libm::Like(prim) => self.math(prim, all),
            Libm::NextAfter => Ok(arg(0)),
            Libm::Fdim => {
                let difference = self.math(Prim::Sub, all)?;
                self.math(Prim::Max, vec![difference, number(0.0)])
            }
            Libm::Ldexp => {
                let exponent = self.integer(arg(1))?;
                let scale = self.pure(quote!(#path(1.0, __arg0)), [exponent.into()], ty.clone());
                self.math(Prim::Mul, vec![arg(0), scale.into()])
            }
        };
        sloped_as(self, quote!(), model)
    }
}
