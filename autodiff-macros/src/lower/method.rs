//! Method calls: deciding whose method a name is, when the receiver's type may be unknown.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{AngleBracketedGenericArguments, Expr, ExprMethodCall, Type, parse_quote};

use super::exprs::guess::{INTEGER_METHODS, NUMBER_TESTS};
use super::exprs::opaque::PLAIN_CODE;
use super::exprs::operators;
use super::library::{self, Definition, Form, Mark, Owner, SEQUENCE};
use super::names::inactive::no_derivative;
use super::{Lowered, Lowerer, Val};
use crate::ir::{Arg, Code, Meaning, Op, Operand, Overload, Place, Prim, SeqKind, Step, Ty};
use crate::syntax::exprs::bare;

pub const LOST_IN_BITS: &str = "a derivative would be lost on the way through a float's bits; \
                                use float arithmetic, or wrap the round trip in `detach(..)`";

const CAPACITY: &str = "a derivative does not keep the capacity of a `Vec` of active values; \
                        keep the limit in a variable of its own";

pub struct Method<'a> {
    pub name: String,
    pub turbofish: Option<&'a AngleBracketedGenericArguments>,
    pub expected: Option<&'a Type>,
}

impl Method<'_> {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), turbofish: None, expected: None }
    }
}

/// The result type of a standard method that only looks at its receiver.
pub fn observation(name: &str) -> Option<Ty> {
    Some(match name {
        "is_nan" | "is_finite" | "is_infinite" | "is_normal" | "is_subnormal" | "is_sign_positive"
        | "is_sign_negative" => Ty::Bool,
        "contains" | "starts_with" | "ends_with" | "is_sorted" | "is_sorted_by" | "is_sorted_by_key" => Ty::Bool,
        "partition_point" | "capacity" | "nrows" | "ncols" | "ndim" | "len_of" => Ty::Int,
        "dim" | "raw_dim" => Ty::Constant,
        "total_cmp" | "partial_cmp" | "cmp" | "to_string" | "binary_search_by" | "binary_search_by_key" => Ty::Constant,
        "to_usize" | "to_isize" | "to_i32" | "to_i64" | "to_u32" | "to_u64" => Ty::Constant,
        _ => return None,
    })
}

/// Whether a method that the library does not define is named like those that take `&mut self`.
fn sounds_mutating(name: &str) -> bool {
    let verb = name.split('_').next().unwrap_or(name);
    let writes =
        |name| library::named(&[Owner::Slice, Owner::Vec, Owner::Option], name).is_some_and(|known| known.writes());
    name.contains("_mut") || writes(name) || writes(verb) || matches!(verb, "copy" | "rotate")
}

impl Lowerer<'_> {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall, expected: Option<&Type>) -> Lowered<Val> {
        if self.is_own_method(&call.method) {
            let receiver = self.lazy(&call.receiver, None)?;
            return self.method_in_order(receiver, call, &|this, receiver, args| {
                let result = this.call_method(receiver, &call.method.to_string(), None, args)?;
                result.root().into_iter().for_each(|var| this.withdraw_method(&call.method, var));
                Ok(result)
            });
        }
        let result = self.method_by_name(call, expected)?;
        self.doubt_method(call, &result);
        Ok(result)
    }

    fn method_by_name(&mut self, call: &ExprMethodCall, expected: Option<&Type>) -> Lowered<Val> {
        let method = Method { name: call.method.to_string(), turbofish: call.turbofish.as_ref(), expected };
        let whole = || Expr::MethodCall(call.clone());
        if let (Some(kind), Expr::Call(conversion)) = (self.generic_conversion(call), &*call.receiver) {
            let (function, source) = (&conversion.func, self.expr(&conversion.args[0])?);
            let source = self.operand(source)?;
            let is_from_primitive =
                matches!(&**function, Expr::Path(path) if crate::syntax::exprs::last_name(&path.path) != "from");
            let meaning = if is_from_primitive { Meaning::FromPrimitive } else { Meaning::Unknown };
            return self.convert(
                Code::meaning(meaning, quote!(#function(__arg0).unwrap())),
                source.into(),
                Ty::Float(kind),
            );
        }
        if method.name == "capacity" && call.args.is_empty() {
            self.refuse_capacity(&call.receiver)?;
        }
        if let Some(ty) = observation(&method.name)
            .filter(|_| !self.guess_ty(&call.receiver).peeled().is_float() || !call.args.is_empty())
        {
            // It runs as written, and rustc checks that it gives a constant.
            self.withdraw_obligations(&call.method);
            let checked = whole();
            return self.opaque(&parse_quote!(__rt::constant(#checked)), self.refusal(PLAIN_CODE), ty);
        }
        if let Some(lowered) = self.array_method(call) {
            return lowered;
        }
        if self.is_iterator_method(call) {
            return self.iterator_method_call(call, &method);
        }
        let receiver = self.lazy(&call.receiver, None)?;
        let is_sequence = self.may_be_sequence(&receiver);
        let find = |form| library::find(SEQUENCE, &method.name, form).filter(|_| is_sequence);
        if method.name.starts_with("sort") && find(Form::Arity(call.args.len() + 1)).is_some() {
            return self.sort(receiver, call);
        }
        if let Some(Expr::Range(range)) = call.args.first().map(bare)
            && let Some(definition) = find(Form::Range(call.args.len() + 1))
        {
            let view = self.view(receiver)?;
            let (start, end, _) = self.range_bounds(&view, range)?;
            let args = [vec![start.into(), end.into()], self.exprs(call.args.iter().skip(1))?].concat();
            return self.sequence_method(Val::Place(view), definition, &args);
        }
        if let (Some(generics), Some(definition)) = (&call.turbofish, find(Form::Length)) {
            let len = &generics.args[0];
            let like = self.pure(quote!([(); #len]), [], Ty::Seq(SeqKind::Array, Ty::UNIT.into()));
            return self.sequence_method(receiver, definition, &[like.into()]);
        }
        // A float is passed by value, so it is read before the arguments can change it.
        let takes_value = Prim::method(&method.name, call.args.len() + 1).is_some()
            && call.args.iter().any(|arg| self.may_write(arg, &receiver));
        let receiver = if takes_value { self.read(receiver) } else { receiver };
        match (method.name.as_str(), call.args.first()) {
            ("extend", Some(items)) if is_sequence => {
                let items = Val::Iter(self.iterator(items, false)?);
                self.method(receiver, &method, vec![items])
            }
            _ => self.method_in_order(receiver, call, &|this, receiver, args| {
                this.written_method(receiver, &call.method, &method, args)
            }),
        }
    }

    /// A derivative moves and grows a `Vec` in its own ways, so a decision by its capacity could go another way.
    fn refuse_capacity(&mut self, receiver: &Expr) -> Lowered<()> {
        if !matches!(bare(receiver), Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)) {
            return Ok(());
        }
        // The call evaluates the receiver, so this only looks at its type.
        let checkpoint = self.checkpoint();
        let val = self.lazy(receiver, None)?;
        let (is_tracked, ty) = (self.is_tracked(&val), self.ty(&val));
        self.rollback(&checkpoint);
        match ty.peeled() {
            Ty::Seq(..) if is_tracked => self.errors.at(self.span, CAPACITY),
            Ty::Unknown if is_tracked => {
                let check = parse_quote!(__rt::refuse_vec_capacity(|| &#receiver));
                self.opaque(&check, None, Ty::UNIT)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Like [`Self::method`], for a call that the user wrote with this `name`.
    pub(super) fn written_method(
        &mut self,
        receiver: Val,
        name: &syn::Ident,
        method: &Method<'_>,
        args: Vec<Val>,
    ) -> Lowered<Val> {
        let result = self.method(receiver, method, args)?;
        if let (true, Some(var)) = (self.is_users_call(&result) && !self.in_library, result.root()) {
            self.withdraw_method(name, var);
        }
        Ok(result)
    }

    fn may_be_sequence(&self, val: &Val) -> bool {
        match self.ty(val).peeled() {
            Ty::Seq(..) => true,
            Ty::Unknown => self.is_tracked(val) && !val.is_code(),
            _ => false,
        }
    }

    pub(super) fn method(&mut self, receiver: Val, method: &Method<'_>, args: Vec<Val>) -> Lowered<Val> {
        let name = method.name.as_str();
        let target = self.autoderef(receiver.clone());
        if matches!(target, Val::Never) || args.iter().any(|arg| matches!(arg, Val::Never)) {
            return Ok(Val::Never);
        }
        if let Val::Iter(iter) = target {
            let iter = if let Val::Pointer(_) = receiver { iter.borrowed() } else { iter };
            return self.iterator_method(iter, method, args);
        }
        let ty = self.ty(&target);
        let is_known = !matches!(ty, Ty::Unknown | Ty::Struct | Ty::Constant);
        let is_standard = is_known || (ty == Ty::Unknown && (self.in_library || self.is_tracked(&target)));
        let lowered = match (name, args.len()) {
            ("clone", 0) if is_standard || ty == Ty::Struct => Some(self.clone_of(target.clone())),
            ("into" | "try_into" | "to_f64" | "to_f32" | "as_", 0) => Some(self.conversion(receiver, method)),
            _ if ty == Ty::Struct || ty == Ty::Constant => self.float_named(&target, name, &args),
            ("as_ref" | "as_mut", 0) if matches!(ty, Ty::Seq(..)) => {
                Some(self.method(receiver, &Method::named(&format!("{name}_slice").replace("_ref", "")), Vec::new()))
            }
            ("into_boxed_slice" | "into_vec", 0) if is_standard => {
                let (name, source) = (format_ident!("{name}", span = self.span), self.arg(receiver)?);
                Some(Ok(self.op(Op::Same(Code(quote!(__arg0.#name()))), [source], Ty::Unknown).into()))
            }
            ("neg", 0) if ty.is_float() => Some(self.negate(target.clone())),
            (_, 1) if ty.is_float() && operators::named(name).is_some() => {
                operators::named(name).map(|operator| self.arithmetic(operator, target.clone(), args[0].clone()))
            }
            ("then" | "then_some", 1) => Some(self.library(Owner::Bool, name, vec![target.clone(), args[0].clone()])),
            ("map", 1) if !matches!(target, Val::Maybe { .. }) => Some(self.map(target.clone(), &args[0])),
            _ => self.number_method(&target, &ty, name, &args),
        };
        if let Some(lowered) = lowered {
            return lowered;
        }
        let takes_active = args.iter().any(|arg| self.is_tracked(arg));
        let find = |owners| library::find(owners, name, Form::Arity(args.len() + 1));
        let is_lowered = |method: &Definition| method.has_body() || method.is(Mark::Primitive);
        let may_be_sequence = is_standard && !matches!(ty, Ty::Maybe(_)) && !ty.is_scalar();
        if let Some(definition) = find(SEQUENCE).filter(|method| may_be_sequence && is_lowered(method)) {
            return self.sequence_method(target, definition, &args);
        }
        // The argument of an `Option`'s `expect` goes nowhere, and is never active.
        let may_be_option =
            is_standard && !matches!(ty, Ty::Seq(..)) || takes_active && ty == Ty::Unknown && name != "expect";
        if let Some(definition) = find(&[Owner::Option]).filter(|method| may_be_option && is_lowered(method)) {
            return self.option_method(target, definition, &args);
        }
        if takes_active && sounds_mutating(name) {
            let root = self.view(target.clone())?.place.root;
            self.promote(root);
        }
        if is_known
            && (takes_active || self.is_tracked(&target))
            && !matches!(ty, Ty::Float(_) | Ty::Seq(SeqKind::Array, _))
            && let Some(known) = library::named(SEQUENCE, name)
            && (known.is(Mark::Refused) || known.form() == Form::Length)
        {
            let message = match known.form() == Form::Length {
                true => format!("the length of this chunk is unknown; write it, as in `{name}::<3>()`"),
                false => format!("`{name}` is not supported on active values; write it as a loop"),
            };
            // Left as plain code, a write would only be a borrow error.
            if matches!(&target, Val::Place(view) if view.mutable) {
                self.errors.at(self.span, &message);
            }
            return Err(self.unsupported(message));
        }
        let generics = method.turbofish.map(|generics| Code(generics.args.iter().map(|arg| quote!(#arg,)).collect()));
        self.call_method(target, name, generics, args)
    }

    pub(super) fn clone_of(&mut self, target: Val) -> Lowered<Val> {
        Ok(match target {
            // Cloning a `&[T]` gives the reference.
            Val::Place(view) if matches!(self.vars.place_ty(&view.place), Ty::Seq(SeqKind::Slice, _)) => Val::Ref(view),
            Val::Place(view) if self.vars.place_ty(&view.place).is_fully_known() => self.duplicate(view.place).into(),
            Val::Place(view) => self.checked_clone(view.place, "clone").into(),
            Val::Operand(Operand::Var(var)) if !self.vars[var].ty.is_fully_known() => {
                self.checked_clone(var.into(), "clone").into()
            }
            Val::Operand(Operand::Var(var)) => self.duplicate(var.into()).into(),
            Val::Tuple(items) => Val::Tuple(items.into_iter().map(|item| self.clone_of(item)).collect::<Lowered<_>>()?),
            other => other,
        })
    }

    /// What the user's `clone` or `to_owned` gives, which has the original's derivative unless it changes a float.
    pub(super) fn checked_clone(&mut self, place: Place, method: &str) -> Operand {
        let (method, copy) =
            (format_ident!("{method}", span = self.span), syn::Ident::new("copy_", Span::mixed_site()));
        let source = syn::Ident::new("source_", Span::mixed_site());
        let code = quote_spanned! {Span::call_site().located_at(self.span)=>
            match __arg0 {
                #source => match (*#source).#method() { #copy => { __rt::Cloned(#source, &#copy).check(); #copy } }
            }
        };
        let ty = self.vars.place_ty(&place);
        self.op(Op::Same(Code::meaning(Meaning::Copy, code)), [Arg::Ref(place)], ty)
    }

    /// Checks, as [`Self::checked_clone`] does, the `elements` that are about to be copied in some other way.
    pub(super) fn check_clones(&mut self, source: Arg, elements: TokenStream) {
        let is_active = source.root().is_some_and(|root| self.is_tracked_var(root));
        if is_active && !self.in_library && !self.vars.arg_ty(&source).is_fully_known() {
            self.pure(
                quote_spanned!(Span::call_site().located_at(self.span)=> __rt::Elements(#elements).check()),
                [source],
                Ty::UNIT,
            );
        }
    }

    fn conversion(&mut self, receiver: Val, method: &Method<'_>) -> Lowered<Val> {
        let name = format_ident!("{}", method.name, span = self.span);
        let ty = match method.name.as_str() {
            "into" => method.expected.map_or(Ty::Unknown, |ty| self.types.read(ty)),
            _ => Ty::Unknown,
        };
        let source = match receiver {
            Val::Place(view) if matches!(view.place.path.last(), Some(Step::Range { .. })) => Arg::Read(view.place),
            other => self.arg(other)?,
        };
        self.convert_by_trait(quote!(__arg0.#name()), source, ty)
    }

    fn number_method(&mut self, target: &Val, ty: &Ty, name: &str, args: &[Val]) -> Option<Lowered<Val>> {
        let operands = || [std::slice::from_ref(target), args].concat();
        let method = format_ident!("{name}", span = self.span);
        match (ty, Prim::method(name, args.len() + 1)) {
            (Ty::Float(_), Some(prim)) => Some(self.math(prim, operands())),
            (Ty::Float(_), None) if name == "sin_cos" => {
                let angle = self.scalar(target.clone()).map(Val::from);
                Some(angle.and_then(|x| {
                    Ok(Val::Tuple(vec![self.math(Prim::Sin, vec![x.clone()])?, self.math(Prim::Cos, vec![x])?]))
                }))
            }
            (Ty::Float(_), None) if observation(name).is_some() => {
                let observed = self.pure_method(&method, operands(), observation(name)?);
                Some(if NUMBER_TESTS.contains(&name) {
                    observed
                } else {
                    observed.and_then(|value| self.checked(value))
                })
            }
            (Ty::Float(_) | Ty::Unknown, None)
                if name == "to_bits" || name.starts_with("to_") && name.ends_with("e_bytes") =>
            {
                Some(self.bits_of(&method, target.clone()))
            }
            // The library's integers are `usize`s, though rustc may not know that yet.
            (Ty::Int, _) if self.in_library && args.len() == 1 => Some(self.integer(target.clone()).and_then(|a| {
                let b = self.integer(args[0].clone())?;
                Ok(if name == "saturating_sub" && b.as_int() == Some(0) { a } else { self.usize_method(name, &a, &b) }
                    .into())
            })),
            (Ty::Int, _) if NUMBER_TESTS.contains(&name) => Some(self.pure_method(&method, operands(), Ty::Bool)),
            (Ty::Int, _) if INTEGER_METHODS.contains(&name) => Some(self.pure_method(&method, operands(), Ty::Int)),
            // With a float's name and other arguments, as a matrix's `max()`, it is no integer's either.
            (Ty::Unknown, None) if INTEGER_METHODS.contains(&name) && name != "pow" && !Prim::is_named(name) => {
                let is_tracked = operands().iter().any(|operand| self.is_tracked(operand));
                let integer = self.pure_method(&method, operands(), Ty::Int);
                Some(if is_tracked { integer.and_then(|integer| self.checked(integer)) } else { integer })
            }
            (Ty::Unknown, _) => self.float_named(target, name, args),
            _ => None,
        }
    }

    /// A method that floats have, on a receiver that may be a float, an integer or the user's type.
    fn float_named(&mut self, target: &Val, name: &str, args: &[Val]) -> Option<Lowered<Val>> {
        let overload = match Prim::method(name, args.len() + 1) {
            Some(prim) => Overload::Prim(prim),
            None if name == "sin_cos" && args.is_empty() => Overload::SinCos,
            None => return None,
        };
        if self.ty(target) != Ty::Unknown {
            return None;
        }
        let receiver = match target {
            Val::Place(view) => Ok(Arg::Read(view.place.clone())),
            other => self.arg(other.clone()),
        };
        let args =
            std::iter::once(receiver).chain(args.iter().map(|arg| self.arg(arg.clone()))).collect::<Lowered<Vec<_>>>();
        let ty = if overload == Overload::SinCos { Ty::Tuple(vec![Ty::Unknown; 2]) } else { Ty::Unknown };
        Some(args.map(|args| self.op(Op::Overloaded(overload), args, ty).into()))
    }

    fn pure_method(&mut self, method: &syn::Ident, operands: Vec<Val>, ty: Ty) -> Lowered<Val> {
        let mut operands = operands.into_iter();
        let receiver = operands.next().map(|receiver| self.scalar(receiver).map(Arg::from));
        let args =
            receiver.into_iter().chain(operands.map(|operand| self.arg(operand))).collect::<Lowered<Vec<_>>>()?;
        let rest = (1..args.len()).map(|index| format_ident!("__arg{index}"));
        Ok(self.pure(quote!(__arg0.#method(#(#rest),*)), args, ty).into())
    }

    /// Has rustc check that the method was not a user's with a standard one's name, whose derivative would be lost.
    fn checked(&mut self, result: Val) -> Lowered<Val> {
        let (ty, result) = (self.ty(&result), self.operand(result)?);
        Ok(self.pure(no_derivative(&quote!(__arg0), self.span), [result.into()], ty).into())
    }

    fn bits_of(&mut self, method: &syn::Ident, float: Val) -> Lowered<Val> {
        let float = self.scalar(float)?;
        let (code, refusal) = (Code(quote!(__arg0.#method())), self.refusal(LOST_IN_BITS));
        let opaque = crate::ir::Opaque { code, refusal, form: crate::ir::Form::Expression };
        Ok(self.op(Op::Opaque(opaque), [float.into(), Arg::Mut(self.bits.into())], Ty::Constant).into())
    }
}
