//! Method calls: deciding whose method a name is, when the receiver's type may be unknown.

mod arrays;
mod clones;
mod collections;
mod conversions;
mod numbers;
mod sequence;

use proc_macro2::Span;
use quote::{format_ident, quote};
use syn::{AngleBracketedGenericArguments, Expr, ExprMethodCall, Type, parse_quote};

pub use self::numbers::LOST_IN_BITS;
use super::exprs::opaque::PLAIN_CODE;
use super::library::{self, Definition, Form, Mark, Owner, SEQUENCE};
use super::{Lowered, Lowerer, Val};
use crate::ir::{Code, Meaning, Op, Prim, SeqKind, Ty};
use crate::lower::build::knowledge::{Knowledge, Site};
use crate::syntax::exprs::{bare, is_place, last_name};
use crate::syntax::slices::views_as_slices;
use crate::syntax::tuples::pattern_len;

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
        "contains" | "contains_key" | "starts_with" | "ends_with" | "is_sorted" | "is_sorted_by"
        | "is_sorted_by_key" => Ty::Bool,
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

impl Knowledge {
    pub fn note_slice_views(&mut self, body: &syn::Block) {
        let is_of_slices = |name: &str| {
            (name == "len" || library::named(SEQUENCE, name).is_some())
                && library::named(&[Owner::Option], name).is_none()
        };
        self.slice_views.0.extend(views_as_slices(body, is_of_slices).into_iter().map(Site::from));
    }
}

impl Lowerer<'_> {
    pub fn method_call(&mut self, call: &ExprMethodCall, expected: Option<&Type>) -> Lowered<Val> {
        self.find_own_method(call);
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
        let field = self.collected_field(call);
        let expected = expected.or(field.as_ref());
        let method = Method { name: call.method.to_string(), turbofish: call.turbofish.as_ref(), expected };
        if sounds_mutating(&method.name) {
            self.promote_collections_under(call);
        }
        if let (Some(kind), Expr::Call(conversion)) = (self.generic_conversion(call), &*call.receiver) {
            let (function, source) = (&conversion.func, self.expr(&conversion.args[0])?);
            let source = self.operand(source)?;
            let is_from_primitive = matches!(&**function, Expr::Path(path) if last_name(&path.path) != "from");
            let meaning = if is_from_primitive { Meaning::FromPrimitive } else { Meaning::Unknown };
            let code = Code::meaning(meaning, quote!(#function(__arg0).unwrap()));
            return self.convert(code, source.into(), Ty::Float(kind));
        }
        if method.name == "capacity" && call.args.is_empty() {
            self.refuse_capacity(&call.receiver)?;
        }
        if let Some(ty) = observation(&method.name)
            .filter(|_| !self.guess_ty(&call.receiver).peeled().is_float() || !call.args.is_empty())
        {
            // It runs as written, and rustc checks that it gives a constant.
            self.withdraw_obligations(&call.method);
            if self.names_changing_parameter(&call.receiver) && !is_place(&call.receiver) {
                let (receiver, name) = (&call.receiver, syn::Ident::new("observed_", Span::mixed_site()));
                let call = ExprMethodCall { receiver: parse_quote!(#name), ..call.clone() };
                return self.expr(&parse_quote!({ let #name = #receiver; #call }));
            }
            return self.opaque(&parse_quote!(__rt::constant(#call)), self.refusal(PLAIN_CODE), ty);
        }
        if let Some(lowered) = self.array_method(call).or_else(|| self.entry_call(call)) {
            return lowered;
        }
        if self.is_iterator_method(call) {
            return self.iterator_method_call(call, &method);
        }
        let is_options = library::named(&[Owner::Option], &method.name).is_some()
            && method.name != "map"
            && library::named(SEQUENCE, &method.name).is_none();
        let receiver = if is_options { self.fallible(&call.receiver) } else { self.lazy(&call.receiver, None) }?;
        let is_sequence = self.may_be_sequence(&receiver);
        let find = |form| library::find(SEQUENCE, &method.name, form).filter(|_| is_sequence);
        if (method.name.starts_with("sort") || method.name.starts_with("select_nth"))
            && find(Form::Arity(call.args.len() + 1)).is_some()
        {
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
        let spelled = || call.turbofish.as_ref().and_then(|generics| generics.args.first()).map(|len| quote!(#len));
        if let Some(definition) = find(Form::Length)
            && let Some(len) = spelled().or_else(|| pattern_len(call, self.body).map(|len| quote!(#len)))
        {
            let like = self.pure(quote!([(); #len]), [], Ty::Seq(SeqKind::Array, Ty::UNIT.into()));
            return self.sequence_method(receiver, definition, &[like.into()]);
        }
        // A float is passed by value, so it is read before the arguments can change it.
        let takes_value = Prim::method(&method.name, call.args.len() + 1).is_some()
            && call.args.iter().any(|arg| self.may_write(arg, &receiver));
        let receiver = if takes_value { self.read(receiver) } else { receiver };
        if let ("extend", Some(items), true) = (method.name.as_str(), call.args.first(), is_sequence) {
            let items = Val::Iter(self.iterator(items, false)?);
            return self.method(receiver, &method, vec![items]);
        }
        self.method_in_order(receiver, call, &|this, receiver, args| {
            let result = this.method(receiver, &method, args)?;
            let users = result.root().filter(|_| this.is_users_call(&result) && !this.in_library);
            users.into_iter().for_each(|var| this.withdraw_method(&call.method, var));
            Ok(result)
        })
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

    fn may_be_sequence(&self, val: &Val) -> bool {
        match self.ty(val).peeled() {
            Ty::Seq(..) => true,
            Ty::Unknown => self.is_tracked(val) && !val.is_code(),
            _ => false,
        }
    }

    pub fn method(&mut self, receiver: Val, method: &Method<'_>, args: Vec<Val>) -> Lowered<Val> {
        let name = method.name.as_str();
        let target = self.autoderef(receiver.clone());
        if matches!(target, Val::Never) || args.iter().any(|arg| matches!(arg, Val::Never)) {
            return Ok(Val::Never);
        }
        if let Val::Iter(iter) = target {
            let iter = if let Val::Pointer(_) = receiver { iter.borrowed() } else { iter };
            return self.iterator_method(iter, method, args);
        }
        if let Some(elements) = self.listed(&target).filter(|_| name == "len") {
            return Ok(self.listed_len(&elements).into());
        }
        if let Some(definition) = self.collection_method(&target, name, &args) {
            return self.call_collection_method(target, definition, &args);
        }
        // None of the methods below is a collection's.
        let ty = Some(self.ty(&target)).filter(|ty| ty.collection_kind().is_none()).unwrap_or(Ty::Struct);
        let is_known = !matches!(ty, Ty::Unknown | Ty::Struct | Ty::Constant);
        let is_standard = is_known || (ty == Ty::Unknown && (self.in_library || self.is_tracked(&target)));
        match (name, &args[..]) {
            ("clone", []) if is_standard || ty == Ty::Struct => return self.clone_of(target),
            ("into" | "try_into" | "to_f64" | "to_f32" | "as_", []) => return self.conversion(receiver, method),
            _ if ty == Ty::Struct || ty == Ty::Constant => {}
            ("as_ref" | "as_mut", []) if matches!(ty, Ty::Seq(..)) => {
                return self.method(receiver, &Method::named(&format!("{name}_slice").replace("_ref", "")), args);
            }
            ("as_ref", []) if ty == Ty::Unknown && !self.in_library && self.knowledge.slice_views.has(self.span) => {
                return self.call_method(target, name, None, args);
            }
            ("into_boxed_slice" | "into_vec", []) if is_standard => {
                let (name, source) = (format_ident!("{name}", span = self.span), self.arg(receiver)?);
                return Ok(self.op(Op::Same(Code(quote!(__arg0.#name()))), [source], Ty::Unknown).into());
            }
            // A `bool`'s takes a function.
            ("then", [next]) if self.is_tracked(next) && !next.is_code() && *self.ty(next).peeled() != Ty::Closure => {}
            ("then" | "then_some", [value]) => return self.library(Owner::Bool, name, vec![target, value.clone()]),
            ("map", [function]) if !matches!(target, Val::Maybe { .. }) => {
                // This way an error is moved, and need not be `Clone`.
                let is_fallible = method.expected.is_some_and(|ty| matches!(self.types.read(ty), Ty::Maybe(_)))
                    || target.var().is_some_and(|var| self.likely.is_result(var));
                if is_fallible && self.is_tracked(&target) {
                    return self.library(Owner::Option, "__map_value", vec![target, function.clone()]);
                }
                return self.map(target, function);
            }
            _ => {}
        }
        if let Some(result) = self.number_method(&target, name, &args)? {
            return Ok(result);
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
            return self.refuse(&message);
        }
        let generics = method.turbofish.map(|generics| Code(generics.args.iter().map(|arg| quote!(#arg,)).collect()));
        self.call_method(target, name, generics, args)
    }
}
