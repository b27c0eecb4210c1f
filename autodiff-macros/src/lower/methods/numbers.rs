//! The methods of floats and integers.

use quote::{format_ident, quote};

use super::observation;
use crate::ir::{Arg, Code, Form, Op, Opaque, Overload, Prim, Ty};
use crate::lower::exprs::guess::{INTEGER_METHODS, NUMBER_TESTS};
use crate::lower::exprs::operators;
use crate::lower::names::inactive::no_derivative;
use crate::lower::{Lowered, Lowerer, Val};

pub const LOST_IN_BITS: &str = "a derivative would be lost on the way through a float's bits; \
                                use float arithmetic, or wrap the round trip in `detach(..)`";

impl Lowerer<'_> {
    /// `None` if the call is not taken for one.
    pub(super) fn number_method(&mut self, target: &Val, name: &str, args: &[Val]) -> Lowered<Option<Val>> {
        let (ty, prim, method) =
            (self.ty(target), Prim::method(name, args.len() + 1), format_ident!("{name}", span = self.span));
        let operands = || [std::slice::from_ref(target), args].concat();
        let is_bits = name == "to_bits" || name.starts_with("to_") && name.ends_with("e_bytes");
        match (ty, prim, args) {
            (Ty::Float(_), Some(prim), _) => self.math(prim, operands()),
            (Ty::Float(_), _, []) if name == "neg" => self.negate(target.clone()),
            (Ty::Float(_), _, [other]) if operators::named(name).is_some() => {
                self.arithmetic(operators::named(name).expect("just checked"), target.clone(), other.clone())
            }
            (Ty::Float(_), ..) if name == "sin_cos" => {
                let angle = Val::from(self.scalar(target.clone())?);
                Ok(Val::Tuple(vec![self.math(Prim::Sin, vec![angle.clone()])?, self.math(Prim::Cos, vec![angle])?]))
            }
            (Ty::Float(_), ..) if observation(name).is_some() => {
                let ty = observation(name).expect("just checked");
                self.constant_method(&method, target, args, ty, !NUMBER_TESTS.contains(&name))
            }
            (Ty::Float(_) | Ty::Unknown, ..) if is_bits => {
                let (float, code) = (self.scalar(target.clone())?, Code(quote!(__arg0.#method())));
                let opaque = Opaque { code, refusal: self.refusal(LOST_IN_BITS), form: Form::Expression };
                Ok(self.op(Op::Opaque(opaque), [float.into(), Arg::Mut(self.bits.into())], Ty::Constant).into())
            }

            // The library's integers are `usize`s, though rustc may not know that yet.
            (Ty::Int, _, [other]) if self.in_library => {
                let (a, b) = (self.integer(target.clone())?, self.integer(other.clone())?);
                let is_idle = name == "saturating_sub" && b.as_int() == Some(0);
                Ok(if is_idle { a } else { self.usize_method(name, &a, &b) }.into())
            }
            (Ty::Int, ..) if NUMBER_TESTS.contains(&name) => {
                self.constant_method(&method, target, args, Ty::Bool, false)
            }
            (Ty::Int, ..) if INTEGER_METHODS.contains(&name) => {
                self.constant_method(&method, target, args, Ty::Int, false)
            }

            (Ty::Unknown, ..) if self.types.has_own_float_method(name, args.len() + 1) && !self.in_library => {
                return Ok(None);
            }
            (Ty::Unknown, Some(prim), _) => self.float_named(Overload::Prim(prim), target, args, Ty::Unknown),
            (Ty::Unknown, _, []) if name == "sin_cos" => {
                self.float_named(Overload::SinCos, target, args, Ty::Tuple(vec![Ty::Unknown; 2]))
            }
            // With a float's name and other arguments, as a matrix's `max()`, it is no integer's either.
            (Ty::Unknown, ..) if INTEGER_METHODS.contains(&name) && name != "pow" && Prim::named(name).is_none() => {
                let is_tracked = operands().iter().any(|operand| self.is_tracked(operand));
                self.constant_method(&method, target, args, Ty::Int, is_tracked)
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    /// A method that floats have, on a receiver that may be a float, an integer or the user's type.
    fn float_named(&mut self, overload: Overload, target: &Val, args: &[Val], ty: Ty) -> Lowered<Val> {
        let receiver = match target {
            Val::Place(view) => Arg::Read(view.place.clone()),
            other => self.arg(other.clone())?,
        };
        let args = [vec![receiver], self.args(args.to_vec())?].concat();
        Ok(self.op(Op::Overloaded(overload), args, ty).into())
    }

    /// If it `may_be_users`, whose derivative would be lost, rustc checks that it gives a constant.
    fn constant_method(
        &mut self,
        method: &syn::Ident,
        target: &Val,
        args: &[Val],
        ty: Ty,
        may_be_users: bool,
    ) -> Lowered<Val> {
        let args = [vec![self.scalar(target.clone())?.into()], self.args(args.to_vec())?].concat();
        let rest = (1..args.len()).map(|index| format_ident!("__arg{index}"));
        let result = self.pure(quote!(__arg0.#method(#(#rest),*)), args, ty.clone());
        let checked =
            may_be_users.then(|| self.pure(no_derivative(&quote!(__arg0), self.span), [result.clone().into()], ty));
        Ok(checked.unwrap_or(result).into())
    }
}
