//! Calls of `Iterator`'s methods, and the consumers that the library cannot define because they depend on types.

use quote::{format_ident, quote};
use syn::Type;

use super::indexed::Item;
use super::state::NEEDS_POSITIONS;
use super::{End, Iter, Walk};
use crate::abi;
use crate::ir::{Arg, Binary, Code, Helper, Meaning, Name, Op, Operand, Overload, Prim, Role, SeqKind, Ty};
use crate::lower::View;
use crate::lower::library::iterators::Kind;
use crate::lower::library::{self, Form, Owner, Receiver};
use crate::lower::methods::Method;
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::callee::callee;
use crate::syntax::source::{Declaration, definitions};
use crate::syntax::types::{first_argument, last_segment, type_arguments};

impl Lowerer<'_> {
    pub fn iterator_method(&mut self, mut iter: Iter, method: &Method<'_>, args: Vec<Val>) -> Lowered<Val> {
        let name = method.name.as_str();
        let Some(definition) = library::find(&[Owner::Iterator], name, Form::Arity(args.len() + 1)) else {
            let private = if self.in_library { self.private_method(&iter, name, &args)? } else { None };
            return private.or((name == "into_iter").then_some(Val::Iter(iter))).ok_or_else(|| {
                self.unsupported(format!(
                    "`{name}` is not supported on an iterator over active values; write a `for` loop, or `collect` first"
                ))
            });
        };
        let (receiver, consumes) = (definition.receiver(), !definition.gives_iterator());
        if consumes && receiver != Receiver::Value {
            self.leave_over(iter.clone());
        }
        let dropped = (consumes && receiver == Receiver::Value && !self.in_library).then(|| iter.clone());
        let result = match name {
            "next" | "next_back" | "nth" | "nth_back" => self.nth(iter, name.ends_with("back"), args.first()),
            "peek" => self.peek(iter.referent()),
            "len" => self.exact_len(&iter).map(Val::from),
            "clone" => self.clone_iterator(iter.referent()).map(Val::Iter),
            "remainder" | "into_remainder" => match iter.first_source().item() {
                Some(Item::Part { remainder: Some(remainder), .. }) => self.apply(remainder, Vec::new()),
                _ => self.refuse(NEEDS_POSITIONS),
            },
            "sum" => self.reduction(iter, Prim::Add, method),
            "product" => self.reduction(iter, Prim::Mul, method),
            "collect" => self.collect(iter, method),
            _ => {
                if name == "next_if" {
                    iter = self.resumable(iter);
                } else if consumes && receiver == Receiver::Exclusive {
                    // Any other is a temporary, so it does not matter where it stops.
                    iter = if iter.is_resumable() { iter.borrowed() } else { iter }.then(Kind::ByTryFold, []);
                }
                self.define(definition, [vec![Val::Iter(iter)], args].concat())
            }
        }?;
        dropped.into_iter().for_each(|iter| self.drop_iterator(iter));
        Ok(result)
    }

    /// `next`, `nth` and their mirror images.
    fn nth(&mut self, mut iter: Iter, is_back: bool, count: Option<&Val>) -> Lowered<Val> {
        let (end, mut skipped) = (if is_back { End::Back } else { End::Front }, Operand::int(0));
        if let Some(count) = count {
            skipped = self.known(count, Ty::Int)?;
            self.before_nth(&iter, end, true)?;
        }
        if iter.is_flattened() && !iter.is_resumable() {
            let iter = if is_back { iter.then(Kind::Rev, []) } else { iter };
            return self.library(Owner::Iterator, "__nth_in_one_loop", vec![Val::Iter(iter), skipped.into()]);
        }
        let iter = self.resumable(iter);
        self.as_option(|this, done| this.pull_nth(&iter, Walk::by_next(end), &skipped, done))
    }

    fn peek(&mut self, iter: Iter) -> Lowered<Val> {
        let iter = self.resumable(iter);
        let next =
            self.run(&iter, "peek", Walk::FORWARD, &[], &[])?.ok_or_else(|| self.unsupported(NEEDS_POSITIONS))?;
        let (present, payload) = self.as_maybe(next)?;
        Ok(Val::Maybe { present, payload: payload.map(Box::new) })
    }

    /// `sum` or `product`.
    fn reduction(&mut self, iter: Iter, prim: Prim, method: &Method<'_>) -> Lowered<Val> {
        let spelled = method.turbofish.and_then(|generics| type_arguments(generics).next());
        if let Some(own) = spelled.or(method.expected).filter(|ty| self.is_own_type(ty)) {
            return self.own_reduction(iter, own, method);
        }
        let is_fallible = |ty: &&Type| matches!(self.types.read(ty), Ty::Maybe(_));
        let Some(fallible) = spelled.or(method.expected).filter(is_fallible) else {
            let spelled = spelled.or(method.expected.filter(|ty| self.types.read(ty).is_scalar()));
            return self.total(&iter.then(Kind::ByFold, []), prim, spelled, |_, item| Ok(item));
        };
        let total = self.returning(true, |this| {
            let iter = iter.then(Kind::ByTryFold, []);
            let total = this.total(&iter, prim, last_segment(fallible).and_then(first_argument), Self::try_value)?;
            this.success(total)
        })?;
        self.ascribe(total, fallible)
    }

    fn is_own_type(&self, ty: &Type) -> bool {
        let is_declared = |name| definitions(name).iter().any(|found| matches!(found, Declaration::Type { .. }));
        self.types.read(ty) == Ty::Struct || last_segment(ty).is_some_and(|last| is_declared(&last.ident))
    }

    /// Calls what the attribute makes of the type's own `Sum` or `Product`.
    fn own_reduction(&mut self, iter: Iter, ty: &Type, method: &Method<'_>) -> Lowered<Val> {
        let ty_of_items = Ty::Seq(SeqKind::Vec, Ty::Unknown.into());
        let items = self.pure(quote!(__rt::Vec::new()), [], ty_of_items);
        let (items, mut is_borrowed) = (self.copy(items, Role::Mutable), false);
        self.walk(&iter.then(Kind::ByFold, []), Walk::FORWARD, &mut |this, item| {
            is_borrowed = matches!(item, Val::Ref(_));
            let item = if let Val::Ref(view) = item { this.duplicate(view.place).into() } else { item };
            this.method(Val::Place(View::exclusive(items)), &Method::named("push"), vec![item]).map(drop)
        })?;
        let name = format_ident!("{}", abi::reduction(&method.name, is_borrowed), span = self.span);
        let (path, items) = (syn::parse_quote!(<#ty>::#name), self.load(items.into()));
        self.call(callee(&path, true, self.imports.for_calls(&path)), vec![items.into()])
    }

    /// The sum or product of the `number` in each item.
    fn total(
        &mut self,
        iter: &Iter,
        prim: Prim,
        spelled: Option<&Type>,
        number: fn(&mut Self, Val) -> Lowered<Val>,
    ) -> Lowered<Val> {
        let (start, total) =
            (self.hole(), self.new_var(spelled.map_or(Ty::Unknown, |ty| self.types.read(ty)), Role::Mutable));
        self.vars[total].name = Name::Given(if prim == Prim::Add { "sum" } else { "product" }.to_owned());
        self.vars[total].annotation = spelled.map(Code::new);
        self.walk(iter, Walk::FORWARD, &mut |this, item| {
            let item = number(this, item)?;
            let ty = this.vars[total].ty.unify(this.ty(&item).peeled());
            this.vars[total].ty = if ty.is_scalar() { ty.clone() } else { Ty::Unknown };
            let new = match ty {
                Ty::Float(kind) => {
                    return this.as_float(item, &kind).map(|item| drop(this.update(prim, total.into(), item)));
                }
                Ty::Int => {
                    let (old, item) = (this.load(total.into()), this.scalar(item)?);
                    this.binary(if prim == Prim::Add { Binary::Add } else { Binary::Mul }, &old, &item).into()
                }
                _ => {
                    let (item, code) = (this.arg(item)?, Code::meaning(Meaning::Copy, quote!(__rt::number(__arg0))));
                    let item = this.op(Op::Same(code), [item], Ty::Unknown);
                    if this.in_lambda {
                        let tied = [Arg::Read(total.into()), item.clone().into()];
                        this.pure(quote!(::core::mem::drop([__arg0, __arg1])), tied, Ty::UNIT);
                    }
                    let old = this.load(total.into());
                    this.overloaded(Overload::Prim(prim), vec![old.into(), item.into()])?
                }
            };
            this.operand(new).map(|new| this.store(total.into(), new))
        })?;
        let empty = if prim == Prim::Add { Helper::EmptySum } else { Helper::EmptyProduct };
        self.holes[start].push(crate::ir::Inst::new([total], Op::Runtime(empty), [], self.span).into());
        Ok(self.load(total.into()).into())
    }

    fn collect(&mut self, iter: Iter, method: &Method<'_>) -> Lowered<Val> {
        let spelled = method.turbofish.and_then(|generics| type_arguments(generics).next()).or(method.expected);
        let container = spelled.and_then(last_segment);
        let collection = spelled.filter(|ty| matches!(self.types.read(ty), Ty::Collection(..)));
        let collected = match container.map(|segment| segment.ident.to_string()).as_deref() {
            _ if collection.is_some() => {
                let len = iter.is_counted(End::Front).then(|| self.exact_len(&iter)).transpose()?;
                self.gathered(iter, false)
                    .and_then(|iter| self.collect_into(iter, len, collection.expect("just checked")))
            }
            Some("Option" | "Result") if container.and_then(first_argument).is_some() => {
                self.library(Owner::Iterator, "__collect_all", vec![Val::Iter(iter.then(Kind::ByTryFold, []))])
            }
            Some("Box") => {
                let collected = self.collect(iter, &Method::named("collect"))?;
                self.method(collected, &Method::named("into_boxed_slice"), Vec::new())
            }
            Some(name)
                if name.ends_with("Map")
                    || name.ends_with("Set")
                    || ["String", "BinaryHeap", "LinkedList"].contains(&name) =>
            {
                return Err(self.unsupported(format!(
                    "active values cannot be collected into a `{name}`; use a `Vec`, a `VecDeque` or a map of `std`'s"
                )));
            }
            _ => {
                let ty = spelled.map_or(Ty::Unknown, |ty| self.types.read(ty));
                let ty = Ty::Seq(SeqKind::Vec, Ty::Unknown.into()).unify(&ty);
                let capacity = if iter.is_counted(End::Front) { self.exact_len(&iter)? } else { Operand::int(0) };
                let empty = self.pure(quote!(__rt::Vec::with_capacity(__arg0)), [capacity.into()], ty);
                let iter = self.gathered(iter, true)?;
                self.library(Owner::Iterator, "__collect_into", vec![Val::Iter(iter), empty.into()])
            }
        }?;
        match spelled.filter(|_| method.turbofish.is_some()) {
            Some(ty) => self.ascribe(collected, ty),
            None => Ok(collected),
        }
    }
}
