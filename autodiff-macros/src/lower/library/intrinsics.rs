//! The few operations that the library's definitions need and Rust has no syntax for.

use quote::quote;
use syn::{Expr, ExprLit, Lit};

use super::Owner;
use crate::ir::{Arg, Binary, Code, Constructor, Form, Op, Opaque, Operand, Prim, Step, Ty};
use crate::lower::{Lowered, Lowerer, Val};

const UNEQUAL: &str = "the source and destination slices differ in length";

/// Whether a value is better moved than copied. References are left to the code that follows where they point.
fn may_be_large(ty: &Ty) -> bool {
    let payload = if let Ty::Maybe(payload) = ty { payload } else { ty };
    !payload.is_copy() && !ty.holds_reference()
}

impl Lowerer<'_> {
    /// `Some(value)` or `Ok(value)`, whichever is expected.
    pub fn success(&mut self, value: Val) -> Lowered<Val> {
        let ty = Ty::Maybe(self.ty(&value).into());
        Ok(self.construct(Constructor::Payload(Code(quote!(__rt::success))), vec![value], ty)?.into())
    }

    /// A number or a flag, whose use shows its type.
    pub fn known(&mut self, val: &Val, ty: Ty) -> Lowered<Operand> {
        let operand = self.scalar(val.clone())?;
        operand.var().into_iter().for_each(|var| self.vars[var].ty = ty.clone());
        Ok(operand)
    }

    /// `Ord::cmp(a, b).is_gt()`, which need not agree with `a > b`.
    fn is_greater(&mut self, a: Val, b: Val) -> Lowered<Operand> {
        if *self.ty(&a).peeled() == Ty::Int && *self.ty(&b).peeled() == Ty::Int {
            let (a, b) = (self.scalar(a)?, self.scalar(b)?);
            return Ok(self.binary(Binary::Gt, &a, &b));
        }
        let args = [self.arg(a)?, self.arg(b)?];
        Ok(self.pure(quote!(::core::cmp::Ord::cmp(__arg0, __arg1).is_gt()), args, Ty::Bool))
    }

    /// Has `std` panic about a `None` or an `Err`, so that the message is its own.
    fn fail(&mut self, failed: Val, message: Option<Val>) -> Lowered<Val> {
        let (failure, first) = match self.autoderef(self.failure_of(failed)) {
            Val::Maybe { .. } => (quote!(__rt::None::<()>), Operand::UNIT.into()),
            real => (quote!((__arg0).as_ref().map(|_| ())), Arg::Ref(self.spill(real)?)),
        };
        let call = if message.is_some() { quote!(expect(__arg1)) } else { quote!(unwrap()) };
        let args: Vec<_> = [first].into_iter().chain(message.map(|message| self.arg(message)).transpose()?).collect();
        let code = Code(quote!({ #failure.#call; ::core::unreachable!() }));
        self.effect(Op::Opaque(Opaque { code, refusal: None, form: Form::Diverges }), args);
        Ok(Val::Never)
    }

    /// `mem::replace`. Whatever may be large is swapped into a variable, since `f` only moves it.
    fn replace(&mut self, target: Val, value: Val) -> Lowered<Val> {
        let (target, value) = (self.read(target), self.read(value));
        let ty = self.ty(&target).after(&Step::Deref).unify(&self.ty(&value));
        let (Val::Ref(view), true) = (&target, may_be_large(&ty) && !value.is_code()) else {
            return self.library(Owner::Mem, "__replace_copy", vec![target, value]);
        };
        let value = self.operand(value)?;
        let held = self.state("replaced", value);
        self.vars[view.place.root].ty.refine(&view.place.path, &ty);
        self.vars[held].ty = ty;
        self.effect(Op::Swap, [Arg::Mut(view.place.clone()), Arg::Mut(held.into())]);
        Ok(self.load(held.into()).into())
    }

    /// An `Option` with its payload moved into a variable, since a pattern would copy it out.
    fn opened(&mut self, option: Val) -> Lowered<Val> {
        let ty = self.ty(&option);
        if !may_be_large(&ty) || !self.is_tracked(&option) {
            return Ok(option);
        }
        let option = self.operand(option)?;
        let option = self.variable(option);
        let (is_some, ty) = (self.is_present(&option.into()), ty.after(&Step::Payload));
        let payload = |this: &mut Self| Ok(Val::some(this.op(Op::Unwrap, [option.into()], ty).into()));
        self.choose(is_some, payload, |_| Ok(Val::NONE))
    }

    /// A string literal that comes last is a message.
    pub fn intrinsic(&mut self, name: &str, args: &[&Expr]) -> Lowered<Val> {
        let (args, message) = match args {
            [args @ .., Expr::Lit(ExprLit { lit: Lit::Str(message), .. })] => (args, message.value()),
            _ => (args, String::new()),
        };
        let vals = args.iter().map(|arg| self.lazy(arg, None)).collect::<Lowered<Vec<_>>>()?;
        if let Some(val) = self.collection_intrinsic(name, &vals, &message)? {
            return Ok(val);
        }
        Ok(match (name, &vals[..]) {
            // A reference that is `&mut` if the place allows.
            ("__borrow", [place]) => self.reference_to(place.clone()),
            // What `Deref` gives of what a reference points to.
            ("__target", [Val::Pointer(reference)]) if matches!(**reference, Val::Ref(_)) => (**reference).clone(),
            ("__target", [_]) => self.library(Owner::Slice, "__all", vals)?,
            // A copy of a place, or of what a reference points to.
            ("__value", [Val::Place(view) | Val::Ref(view)]) => self.duplicate(view.place.clone()).into(),
            ("__value", [other]) => self.read(other.clone()),
            ("__array", [like, sequence]) => {
                let (like, sequence) = (self.operand(like.clone())?, self.view(sequence.clone())?);
                self.array_like(like, &sequence)?
            }
            ("__same_length", [target, source]) => {
                let (target, source) = (self.view(target.clone())?, self.view(source.clone())?);
                let lengths = [self.len(&target.place), self.len(&source.place)];
                self.check(quote!(__arg0 == __arg1), UNEQUAL, lengths.clone().map(Into::into));
                lengths[0].clone().into()
            }
            ("__replace", [target, value]) => self.replace(target.clone(), value.clone())?,
            ("__is_some", [option]) => self.as_maybe(option.clone())?.0.into(),
            ("__opened", [option]) => self.opened(option.clone())?,
            ("__is_greater", [a, b]) => self.is_greater(a.clone(), b.clone())?.into(),
            ("__fail", [failed, message @ ..]) => self.fail(failed.clone(), message.first().cloned())?,
            ("__refuse", []) => return self.refuse(&message),
            ("__check", [holds]) => {
                let holds = self.known(holds, Ty::Bool)?;
                self.check(quote!(__arg0), &message, [holds.into()]);
                Val::UNIT
            }
            ("__index", [index]) => self.known(index, Ty::Int)?.into(),
            ("__flag", [holds]) => self.known(holds, Ty::Bool)?.into(),
            ("__above_zero", [count]) => {
                let count = self.known(count, Ty::Int)?;
                self.check_above_zero(&count, &message);
                count.into()
            }
            // A sub-slice that is known to be in bounds.
            ("__part", [Val::Ref(whole), Val::Operand(start), Val::Operand(len)]) => {
                Val::Ref(self.subslice(whole, start, len))
            }
            ("__default", []) => self.plain_op(quote!(::core::default::Default::default()), [], Ty::Unknown).into(),
            ("__success", [value]) => self.success(value.clone())?,
            // An `Option`'s fallback takes nothing, and a `Result`'s takes the error.
            ("__recover", [failed, fallback @ Val::Closure(closure)]) if closure.arity() == 1 => {
                let (is_tracked, failed) = (self.is_tracked(failed), self.operand(failed.clone())?);
                let error = self.plain_op(quote!(__arg0.err().unwrap()), [failed.into()], Ty::Unknown);
                error.var().into_iter().filter(|_| is_tracked).for_each(|error| self.follow_error(error));
                self.apply(fallback, vec![error.into()])?
            }
            ("__recover", [_, fallback]) => self.apply(fallback, Vec::new())?,
            ("__float", [Val::Function(real), args @ ..]) => self.real_part(real, args, &message, Ty::FLOAT)?,
            ("__integer", [Val::Function(real), args @ ..]) => self.real_part(real, args, &message, Ty::Int)?,
            ("__bessel_order", [order, like]) => {
                let both = [self.integer(order.clone())?.into(), self.scalar(like.clone())?.into()];
                self.pure(quote!(__rt::bessel_order(__arg0, __arg1)), both, Ty::FLOAT).into()
            }
            _ => match Prim::named(&name[2..]) {
                Some(prim) => self.math(prim, vals)?,
                None => self.iterator_intrinsic(name, vals)?,
            },
        })
    }
}
