//! Methods of slices, arrays, `Vec`s and `Option`s.

use quote::quote;
use syn::{ExprMethodCall, parse_quote};

use super::Method;
use crate::ir::*;
use crate::lower::exprs::opaque::PLAIN_CODE;
use crate::lower::library::{Definition, Mark, Owner, Receiver};
use crate::lower::names::inactive::no_derivative;
use crate::lower::{Lowered, Lowerer, Val, View};

impl Lowerer<'_> {
    /// The receiver of a method that `writes` to it, or only reads it.
    pub fn receiver_for(&mut self, view: View, writes: bool) -> Lowered<View> {
        if writes && !view.mutable {
            self.promote(view.place.root);
            return self.unseen_reference(&view.place);
        }
        Ok(View { mutable: writes, ..view })
    }

    pub(super) fn sequence_method(&mut self, target: Val, method: Definition, args: &[Val]) -> Lowered<Val> {
        let view = self.view(target).and_then(|view| self.receiver_for(view, method.writes()))?;
        if method.is(Mark::Primitive) {
            return self.primitive_method(view, method.name, args);
        }
        let lends = method.lends() || method.gives_iterator() && method.owner == Owner::Slice;
        let receiver = if lends { self.lend_elements(view) } else { view };
        let args = [&[Val::Ref(receiver)], args].concat();
        let result = self.on_constants(method.name, &args).unwrap_or_else(|| self.define(method, args))?;
        if method.writes() && method.name.starts_with("split_") {
            self.loans.note_split(&result);
        }
        Ok(result)
    }

    /// Leaves it to `std` to change a `Vec` of constants that may do something when they are dropped. The library would
    /// drop them in another order, and drop copies too.
    fn on_constants(&mut self, name: &str, args: &[Val]) -> Option<Lowered<Val>> {
        let ty = self.ty(&args[0]).after(&Step::Deref);
        if self.is_tracked(&args[0]) || ty.is_fully_known() || !matches!(ty, Ty::Seq(SeqKind::Vec, _)) {
            return None;
        }
        let (code, result) = match (name, args) {
            ("retain", _) => return Some(self.library(Owner::Vec, "__retain_constants", args.to_vec())),
            ("truncate", _) => (quote!(__rt::Vec::truncate(__arg0, __arg1)), Ty::UNIT),
            ("split_off", _) => (quote!(__rt::Vec::split_off(__arg0, __arg1)), ty),
            ("__drained", _) => (quote!(__rt::Vec::from_iter(__rt::Vec::drain(__arg0, __arg1..__arg2))), ty),
            ("resize", [.., value]) if !self.is_tracked(value) && !self.ty(value).is_fully_known() => {
                (quote!(__rt::Vec::resize(__arg0, __arg1, __arg2)), Ty::UNIT)
            }
            _ => return None,
        };
        Some(self.args(args.to_vec()).map(|args| self.plain_op(code, args, result).into()))
    }

    fn primitive_method(&mut self, view: View, name: &str, args: &[Val]) -> Lowered<Val> {
        let (place, ty) = (view.place.clone(), self.vars.place_ty(&view.place));
        let is_sequence = matches!(ty, Ty::Seq(..)) || self.in_library;
        let result = match name {
            "len" if is_sequence => self.len(&place),
            "len" => {
                let code = Code::meaning(Meaning::Length, quote!(__rt::length(__arg0.len())));
                self.pure(code, [Arg::Read(place)], Ty::Int)
            }
            "is_empty" if is_sequence => {
                let len = self.len(&place);
                self.binary(Binary::Eq, &len, &Operand::int(0))
            }
            "is_empty" => self.pure(no_derivative(&quote!(__arg0.is_empty()), self.span), [Arg::Read(place)], Ty::Bool),
            "to_owned" if ty == Ty::Unknown => self.checked_clone(place, name),
            "to_owned" if !matches!(ty, Ty::Seq(SeqKind::Slice, _)) => return self.clone_of(Val::Place(view)),
            "to_vec" | "to_owned" => {
                self.check_clones(Arg::Ref(place.clone()), quote!(__arg0));
                self.copy_to_vec(&place)
            }
            "__pop" => self.op(Op::Pop, [Arg::Mut(place)], ty.after(&Step::Index(Operand::UNIT))),
            "push" => {
                let value = self.operand(args[0].clone())?;
                let is_result =
                    self.is_tracked(&value.clone().into()) && value.var().is_some_and(|var| self.likely.is_result(var));
                let item = self.vars.operand_ty(&value).unify(&if is_result {
                    Ty::Maybe(Ty::Unknown.into())
                } else {
                    Ty::Unknown
                });
                let grown = Ty::Seq(SeqKind::Vec, item.into());
                if is_sequence {
                    self.vars[place.root].ty.refine(&place.path, &grown);
                }
                self.effect(Op::Push, [Arg::Mut(place), value.into()]);
                Operand::UNIT
            }
            "swap" => {
                let (i, j) = (self.integer(args[0].clone())?, self.integer(args[1].clone())?);
                let (a, b) = (self.checked_element(&view, &i).place, self.checked_element(&view, &j).place);
                if let (Some((base, Step::Index(i))), Some((_, Step::Index(j)))) = (a.split_last(), b.split_last()) {
                    self.effect(Op::SwapElements, [Arg::Mut(base), i.clone().into(), j.clone().into()]);
                }
                Operand::UNIT
            }
            // Only a hint, if it is a `Vec`'s.
            _ if is_sequence => Operand::UNIT,
            _ => self.pure(quote!(__rt::is_vec(__arg0)), [Arg::Ref(place)], Ty::UNIT),
        };
        Ok(result.into())
    }

    pub fn copy_to_vec(&mut self, place: &Place) -> Operand {
        let element = self.vars.place_ty(place).after(&Step::Index(Operand::UNIT));
        self.op(Op::Construct(Constructor::ToVec), [Arg::Ref(place.clone())], Ty::Seq(SeqKind::Vec, element.into()))
    }

    pub(super) fn option_method(&mut self, target: Val, method: Definition, args: &[Val]) -> Lowered<Val> {
        let receiver = match target {
            _ if method.is(Mark::Primitive) => return self.with_context(target, method.name, args[0].clone()),
            // Both outcomes have to be lowered, since each gives a part of the result's type.
            Val::Maybe { present: Operand::TRUE, .. } if method.name.starts_with("ok_or") => {
                self.operand(target)?.into()
            }
            _ if method.receiver() == Receiver::Value => target,
            Val::Place(view) => Val::Ref(View { mutable: view.mutable && method.writes(), ..view }),
            // A temporary can be borrowed mutably.
            Val::Operand(temporary) if method.writes() => {
                Val::Ref(View::exclusive(self.copy(temporary, Role::Mutable)))
            }
            other => self.reference_to(other),
        };
        self.define(method, [&[receiver], args].concat())
    }

    /// A loop with a pass for each index from `start` up to `end`.
    pub fn count(
        &mut self,
        start: Operand,
        end: Operand,
        body: &mut dyn FnMut(&mut Self, Operand) -> Lowered<()>,
    ) -> Lowered<()> {
        let index = self.new_var(Ty::Int, Role::Value);
        self.repeat(LoopKind::Range { index, start, end, order: Order::Ascending }, &mut |this| {
            body(this, index.into())
        })
    }

    /// `map` on an array, a matrix, an `Option` or a `Result`.
    pub(super) fn map(&mut self, source: Val, function: &Val) -> Lowered<Val> {
        let source = self.mapped_value(source);
        let place = self.spill(source)?;
        let like = self.op(Op::Runtime(Helper::Outline), [Arg::Ref(place.clone())], Ty::Record);
        let ty = self.vars.place_ty(&place);
        let mapped = self.build(Some(like), |this, index| {
            let step = if matches!(ty, Ty::Seq(..)) { Step::Index(index) } else { Step::Element(index) };
            let element = this.duplicate(place.then(step));
            this.apply(function, vec![element.into()])
        })?;
        if let Val::Operand(Operand::Var(var)) = mapped {
            let element = self.vars[var].ty.after(&Step::Index(Operand::UNIT));
            match ty {
                Ty::Seq(..) => {}
                Ty::Maybe(_) => self.vars[var].ty = Ty::Maybe(element.into()),
                _ => self.vars[var].ty = Ty::Unknown,
            }
        }
        Ok(mapped)
    }

    /// An array, or whatever `like` says, of what `element` gives for each index.
    pub fn build(
        &mut self,
        like: Option<Operand>,
        element: impl Fn(&mut Self, Operand) -> Lowered<Val>,
    ) -> Lowered<Val> {
        let (index, result) = (self.new_var(Ty::Int, Role::Value), self.new_var(Ty::Unknown, Role::Value));
        let mut value = Operand::UNIT;
        self.repeat(LoopKind::Forever, &mut |this| {
            let val = element(this, index.into())?;
            let val = this.operand(val)?;
            // Defined last in the body, so that it is that iteration's own.
            value = this.copy(val, Role::Value).into();
            Ok(())
        })?;
        self.vars[result].ty = Ty::Seq(SeqKind::Array, self.vars.operand_ty(&value).into());
        if self.is_tracked(&value.clone().into()) {
            self.tracked.insert(result);
        }
        if let Some(Stmt::Loop(Loop { kind, .. })) = self.block.last_mut() {
            *kind = LoopKind::Build { index, result, element: value, like };
        }
        Ok(result.into())
    }

    /// Plain code finds the order, and swaps apply it.
    pub fn sort(&mut self, receiver: Val, call: &ExprMethodCall) -> Lowered<Val> {
        let view = self.view(receiver)?;
        let (name, depth, mut args) = (call.method.to_string(), self.scope.depth(), call.args.iter());
        let nth = if name.starts_with("select") { args.next() } else { None };
        let nth = nth.map(|nth| self.expr(nth).and_then(|nth| self.integer(nth))).transpose()?;
        let (order, position) = (args.next(), syn::Ident::new("position_to_select", self.span));
        let sequence = syn::Ident::new("sequence_to_sort", self.span);
        let compare = match (name.ends_with("key"), order.is_none()) {
            (_, true) => quote!(__rt::by_less),
            (true, _) => quote!(__rt::by_key(#sequence, #order)),
            _ => quote!(#order),
        };
        let is_stable = !name.contains("unstable");
        self.scope.bind(&sequence, Val::Ref(View::shared(view.place.clone())));
        let ty = Ty::Seq(SeqKind::Vec, Ty::Tuple(vec![Ty::Int; 2]).into());
        nth.iter().for_each(|nth| self.scope.bind(&position, nth.clone().into()));
        let swaps = match name.as_str() {
            _ if nth.is_some() => parse_quote!(__rt::selecting_swaps(#sequence, #position, #compare)),
            "sort_by_cached_key" => parse_quote!(__rt::cached_key_swaps(#sequence, #order)),
            _ => parse_quote!(__rt::sorting_swaps(#sequence, #is_stable, #compare)),
        };
        let swaps = self.opaque(&swaps, self.refusal(PLAIN_CODE), ty);
        self.scope.truncate(depth);
        let sorted = self.method(Val::Place(view.clone()), &Method::named("__apply_swaps"), vec![swaps?])?;
        nth.map_or(Ok(sorted), |nth| self.method(Val::Place(view), &Method::named("__around"), vec![nth.into()]))
    }
}
