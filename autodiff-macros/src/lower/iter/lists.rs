//! Iterators that cross a call.
//!
//! A derivative makes all the items at once, and hands over a list of them.
//! The other side cannot tell, so long as there is an end to them and making them has no effect.

use quote::quote;
use syn::Expr;

use super::indexed::{Ending, Item};
use super::{Iter, Plain};
use crate::ir::{Op, Operand, SeqKind, Ty};
use crate::lower::library::iterators::{Kind, Property};
use crate::lower::methods::Method;
use crate::lower::names::inactive::Question;
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::exprs::called_name;
use crate::syntax::lists::item_type;
use crate::syntax::members::functions;

const ENDLESS: &str = "this iterator may have no end, and its derivative would make all its items at once; \
                       `take` as many as are needed";

const HAS_EFFECTS: &str = "this iterator calls a function or changes a variable, and its derivative would make all its \
                           items at once; `collect` them into a `Vec`, and hand that over";

const UNKNOWN_TRUST: &str = "how many items this `zip` takes from its first side depends on the type that the function \
                             returned; `collect` one side first";

impl Iter {
    fn may_be_endless(&self) -> bool {
        match (&self.kind, self.item()) {
            (_, Some(Item::Adapted(folded))) => folded.may_be_endless(),
            (Kind::Indexed(items), _) => items.ending != Ending::Exhausted,
            (Kind::Take, _) => false,
            (Kind::Zip | Kind::ZipEq, _) => self.parts.iter().all(Self::may_be_endless),
            (Kind::Cycle | Kind::FromFn | Kind::Plain(Plain { is_quiet: false, .. }), _) => true,
            _ => self.parts.iter().any(Self::may_be_endless),
        }
    }

    fn has_listed_part(&self) -> bool {
        let is_folded = |part: &Self| matches!(part.item(), Some(Item::Adapted(folded)) if folded.has_listed_part());
        self.any(&|part| matches!(part.kind, Kind::Listed) || is_folded(part))
    }
}

impl Lowerer<'_> {
    /// A `Vec` of the items. A mistake is reported at once, since plain code would make the same one.
    pub fn returned_list(&mut self, items: &Expr) -> Val {
        let listed = self.located(items, |this| this.iterator(items, false).and_then(|items| this.list(items)));
        self.report(listed).unwrap_or(Val::Never)
    }

    fn list(&mut self, items: Iter) -> Lowered<Val> {
        if items.any(&|part| matches!(part.kind, Kind::Borrowed)) {
            return self.refuse(
                "a borrowed iterator over active values cannot be passed on; `collect` the items that are meant",
            );
        }
        if self.has_endless_part(&items)? {
            return self.refuse(ENDLESS);
        }
        let rehearsal = self.rehearse(&items)?;
        if rehearsal.writes || rehearsal.calls_users_code {
            return self.refuse(HAS_EFFECTS);
        }
        self.iterator_method(items, &Method::named("collect"), Vec::new())
    }

    fn has_endless_part(&mut self, items: &Iter) -> Lowered<bool> {
        let mut is_endless = items.may_be_endless();
        let mut pending = vec![items];
        while let Some(part) = pending.pop() {
            pending.extend(&part.parts);
            if part.is(Property::Flattens) {
                is_endless |= match self.rehearse(&part.parts[0])?.item {
                    Some(Val::Iter(row)) => row.may_be_endless() || row.is_flattened(),
                    _ => false,
                };
            }
        }
        Ok(is_endless)
    }

    /// Whether it is a call of a function that is declared to return `impl Iterator`, with something active.
    pub fn is_listing_call(&self, expr: &Expr) -> bool {
        let may_be = |name| functions(name).iter().any(|function| function.result_has("Iterator"));
        !self.in_library
            && called_name(expr).is_some_and(may_be)
            && self.likely_type(expr).is_some_and(|ty| item_type(&ty).is_some())
            && self.needs_lowering(expr)
    }

    pub(super) fn is_listing_method(&self, call: &syn::ExprMethodCall) -> bool {
        !self.in_library && !functions(&call.method).is_empty() && self.is_listing_call(&Expr::MethodCall(call.clone()))
    }

    /// The items that such a call gives. Where no derivative flows, they come from the function's own iterator.
    pub(super) fn returned_items(&mut self, call: &Expr) -> Lowered<Iter> {
        let result = self.structure(call, None)?;
        match result.var().filter(|_| self.is_tracked(&result)) {
            Some(list) if !self.knowledge.plain.has(self.span) => {
                self.ask(Question::Listed(self.span.into()), Some(list));
                (self.vars[list].ty, self.vars[list].is_list) = (Ty::Seq(SeqKind::Vec, Ty::Unknown.into()), true);
                self.items_in(result)
            }
            own => {
                own.into_iter().for_each(|own| self.make_plain(own));
                self.plain_iterator(result, false)
            }
        }
    }

    /// The iterator of a call that [`lists`](crate::syntax::lists) has added.
    pub(super) fn added_call(&mut self, name: &str, argument: &Expr) -> Lowered<Iter> {
        if name == "passed_on" {
            return Ok(self.iterator(argument, false)?.then(Kind::Passed, []));
        }
        let list = self.expr(argument).and_then(|list| self.arg(list))?;
        let ty = Ty::Seq(SeqKind::Vec, Ty::Unknown.into());
        let list = self.op(Op::Same(quote!(__rt::listed(__arg0)).into()), [list], ty);
        self.items_in(list.into())
    }

    fn items_in(&mut self, list: Val) -> Lowered<Iter> {
        self.iterate(list).and_then(|items| self.adaptor(Kind::Listed, vec![Val::Iter(items)]))
    }

    /// The iterator as a value, which only one for a callee to iterate over can be.
    pub fn passed_iterator(&mut self, mut items: Iter) -> Lowered<Operand> {
        if !matches!(items.kind, Kind::Passed) {
            return self.refuse("an iterator over active values cannot be stored, or passed to this; `collect` it");
        }
        let list = self.list(items.parts.remove(0)).and_then(|list| self.arg(list))?;
        Ok(self.op(Op::Same(quote!(__rt::Vec::into_iter(__arg0)).into()), [list], Ty::Unknown))
    }

    /// How a `zip` ends depends on its sides' types, which a list has lost.
    pub(super) fn check_zip_of_list(&mut self, zip: &Iter) -> Lowered<()> {
        if zip.has_listed_part() && self.has_effects(&zip.parts[0])? { self.refuse(UNKNOWN_TRUST) } else { Ok(()) }
    }
}
