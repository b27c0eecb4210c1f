//! Making the library's adaptors, running their methods, and what those can call.

use proc_macro2::Span;
use quote::quote;

use super::indexed::{Ending, Indexed, Item};
use super::{End, Iter, Pace, Walk};
use crate::ir::{Label, Operand, Ty};
use crate::lower::build::scope::Scope;
use crate::lower::library::Definition;
use crate::lower::library::iterators::{Kind, Property};
use crate::lower::{Lowered, Lowerer, Val};

/// What an adaptor's method is being run for.
#[derive(Clone, Copy)]
pub struct Request {
    walk: Walk,
    below: Walk,
    /// The blocks to leave when there is no item, and to drop one.
    done: Option<Label>,
    skip: Option<Label>,
    has_real_items: bool,
    /// As it was where the request was made. What the method calls is lowered as if it were there.
    in_library: bool,
}

impl Iter {
    /// The adaptor's method, or its twin for the back.
    pub(super) fn method(&self, name: &str, end: End) -> Option<Definition> {
        let has_twin = end == End::Back && !matches!(name, "pass" | "at" | "after");
        self.kind.adaptor().method(&if has_twin { format!("{name}_back") } else { name.to_owned() })
    }

    /// How it ends, if nobody can see which items it asks for, so that it can be folded into its sources.
    fn ending_if_folded(&self) -> Option<Ending> {
        let endings = self.parts.iter().map(Self::ending).collect::<Option<Vec<_>>>()?;
        match self.kind {
            _ if !self.is(Property::Silent) || !self.is(Property::Indexable) => None,
            Kind::Take | Kind::Zip if endings.contains(&Ending::Overflow) => None,
            Kind::Take | Kind::Zip | Kind::Cycle => Some(Ending::Exhausted),
            _ => Some(endings[0]),
        }
    }
}

impl Lowerer<'_> {
    /// The adaptor with these fields.
    pub fn adaptor(&mut self, kind: Kind, fields: Vec<Val>) -> Lowered<Iter> {
        let mut iter = Iter::from(kind);
        for (field, val) in iter.kind.adaptor().fields.iter().zip(fields) {
            match val {
                val if matches!(iter.kind, Kind::Zip | Kind::Chain) => iter.parts.push(self.iterate(val)?),
                val if field.starts_with("mut ") => iter.values.push(self.operand(val)?.into()),
                Val::Iter(part) => iter.parts.push(part),
                val => iter.values.push(val),
            }
        }
        if let Some(ending) = iter.ending_if_folded() {
            return Ok(Indexed { ending, ..self.indexed(&iter)? }.into());
        }
        match iter.kind {
            Kind::Zip if iter.ends_observably() => {
                self.check_zip_of_list(&iter)?;
                self.probe(&mut iter);
            }
            Kind::Chain => {
                let sides = iter.parts.into_iter().zip([Kind::Head, Kind::Tail]);
                iter.parts = sides.map(|(side, kind)| self.side_of_chain(side, kind)).collect();
            }
            _ => {}
        }
        Ok(iter)
    }

    /// It needs no `Head` or `Tail` if letting go of it would change nothing.
    fn side_of_chain(&mut self, mut side: Iter, kind: Kind) -> Iter {
        if !side.owned().is_empty() {
            self.probe(&mut side);
        } else if side.is_fused() && !side.has_observable_zip() {
            return side;
        }
        side.then(kind, [Operand::TRUE.into()])
    }

    /// Inlines the adaptor's method, if it has it. `exits` are `done` and `skip`, as far as it can use them.
    pub(super) fn run(
        &mut self,
        iter: &Iter,
        name: &str,
        walk: Walk,
        exits: &[Label],
        args: &[Val],
    ) -> Lowered<Option<Val>> {
        let Some(method) = iter.method(name, walk.end) else { return Ok(None) };
        let mut scope = Scope::default();
        let vals = iter.parts.iter().cloned().map(Val::Iter).chain(iter.values.iter().cloned());
        for (field, val) in iter.kind.adaptor().fields.iter().zip(vals) {
            scope.bind(&syn::Ident::new(field.trim_start_matches("mut "), Span::call_site()), val);
        }
        let outer = self.request.replace(Request {
            walk,
            below: walk.below(iter),
            done: exits.first().copied(),
            skip: exits.get(1).copied(),
            has_real_items: iter.has_real_items(),
            in_library: self.in_library,
        });
        let result = self.define_in(scope, method, args.to_vec());
        self.request = outer;
        result.map(Some)
    }

    /// What the adaptor makes of an inner item.
    pub(super) fn pass(&mut self, iter: &Iter, item: Val, walk: Walk, exits: &[Label]) -> Lowered<Val> {
        Ok(self.run(iter, "pass", walk, exits, std::slice::from_ref(&item))?.unwrap_or(item))
    }

    pub fn iterator_intrinsic(&mut self, name: &str, mut args: Vec<Val>) -> Lowered<Val> {
        Ok(Val::Iter(match (name, &args[..]) {
            ("__parts", [Val::Operand(len), at, rest @ ..]) => {
                Indexed::new(len.clone(), Item::Part { at: at.clone(), remainder: rest.first().cloned() }).into()
            }
            ("__repeated", [item, Val::Operand(len)]) => Indexed::new(len.clone(), Item::Repeat(item.clone())).into(),
            ("__repeated", [_]) => self.unbounded(Item::Repeat(args.remove(0)), Ending::Never),
            ("__endless", []) => {
                return Ok(self.plain_op(quote!(__rt::endless()), [Operand::UNIT.into()], Ty::UNIT).into());
            }
            _ => match Kind::named(name.trim_start_matches('_')) {
                Some(kind) => self.adaptor(kind, args)?,
                None if name == "__nothing_held" => return Ok(self.nothing_held()),
                None => {
                    return Ok(self
                        .tuple_intrinsic(name, &args)?
                        .map_or_else(|| self.serve(name, &args), |val| Ok(Some(val)))?
                        .expect("the library calls only its own intrinsics"));
                }
            },
        }))
    }

    /// The methods that iterators have only in the library. The answer to a question is a constant.
    pub(super) fn private_method(&mut self, iter: &Iter, name: &str, args: &[Val]) -> Lowered<Option<Val>> {
        let answer = |holds| Val::from(if holds { Operand::TRUE } else { Operand::FALSE });
        Ok(Some(match name {
            "is_indexed" => answer(iter.ending().is_some()),
            "is_exhaustible" => answer(iter.ending() == Some(Ending::Exhausted)),
            "is_of_tree" => answer(iter.is_of_tree()),
            "is_endless" => answer(iter.is_endless()),
            "is_flattened" => answer(iter.is_flattened()),
            "is_fused" => answer(iter.is_fused()),
            "shows_its_pace" => answer(iter.shows_its_pace()),
            "skips_observably" => answer(iter.skips_observably()),
            "tells_nth_from_fold" => answer(iter.has_observable_zip() && !iter.is_flattened()),
            "left" => self.exact_len(iter)?.into(),
            "item" => {
                let (items, position) = (self.indexed(iter)?, self.integer(args[0].clone())?);
                self.item_at(&items, End::Front, &position)?
            }
            "is_observable" => answer(iter.is_observable()),
            "folded" => Val::Iter(iter.clone().then(Kind::ByFold, [])),
            "gathered" => Val::Iter(self.gathered(iter.clone(), false)?),
            _ => return self.serve(name, &[&[Val::Iter(iter.clone())], args].concat()),
        }))
    }

    /// The calls that only an adaptor's method can make.
    fn serve(&mut self, name: &str, args: &[Val]) -> Lowered<Option<Val>> {
        let Some(request) = self.request else { return Ok(None) };
        self.in_library = request.in_library;
        let served = self.served(request, name, args);
        self.in_library = true;
        served
    }

    fn served(&mut self, request: Request, name: &str, args: &[Val]) -> Lowered<Option<Val>> {
        let Request { walk, below, .. } = request;
        let exit = if name.contains("skip") { request.skip } else { request.done };
        let exit = || exit.expect("only a method that gives an item can end");
        let unit = |()| Val::UNIT;
        match (name, args) {
            ("__end" | "__skip", []) => Ok(self.jump(exit(), Val::UNIT)),
            ("__end_unless" | "__skip_unless", [holds]) => {
                self.known(holds, Ty::Bool).and_then(|holds| self.leave_unless(holds, exit())).map(unit)
            }
            ("__or_end" | "__or_skip", [option]) => self.payload_or_leave(option.clone(), exit()),
            ("__by_next", []) if walk.pace == Pace::Next => Ok(Operand::TRUE.into()),
            ("__by_fold", []) if walk.pace == Pace::Fold => Ok(Operand::TRUE.into()),
            ("__by_next" | "__by_fold", []) => Ok(Operand::FALSE.into()),
            ("__hand_over", [function, args @ ..]) => self.hand_over(function, args.to_vec(), request.has_real_items),
            ("__copied", [item]) => self.copied(item.clone()),
            ("__next_of", [Val::Operand(Operand::Var(items))]) => self.plain_next(*items, walk.end, None),
            ("__storable", [row]) => self.storable(row),
            ("__items_of", [Val::Place(row)]) => self.items_of(row).map(Val::Iter),
            ("__all_unless_zero", [Val::Operand(len)]) => {
                Ok(self.pure(quote!(if __arg0 == 0 { 0 } else { usize::MAX }), [len.clone().into()], Ty::Int).into())
            }

            ("pull", [Val::Iter(inner)]) => self.pull(inner, below, exit()),
            ("try_pull", [Val::Iter(inner)]) => self.as_option(|this, empty| this.pull(inner, below, empty)),
            ("pull_or", [Val::Iter(inner), otherwise]) => {
                self.or_else(|this, empty| this.pull(inner, below, empty), |this| this.apply(otherwise, Vec::new()))
            }
            ("pull_nth", [Val::Iter(inner), Val::Operand(n)]) => self.pull_nth(inner, below, n, exit()),
            ("advance", [Val::Iter(inner), Val::Operand(n)]) => self.advance(inner, below.end, n, exit()).map(unit),
            ("trim", [Val::Iter(inner), Val::Operand(len)]) => self.trim(inner, len, exit()).map(unit),
            ("trimmed", [Val::Iter(inner), Val::Operand(len)]) => self.trimmed(inner, len, exit()).map(Val::Iter),
            ("at", [Val::Iter(inner), Val::Operand(i)]) => self.item_at(inner.items(), below.end, i),
            ("row_again", [Val::Iter(rows), Val::Operand(i)]) => self.row_again(rows.items(), i).map(Val::Iter),
            ("release", [Val::Iter(inner)]) => Ok(self.release(inner.clone())),
            ("end_if_counted_out", [Val::Iter(inner)]) => {
                self.leave_if_counted_out(inner, Walk::FORWARD, exit()).map(unit)
            }
            _ => return Ok(None),
        }
        .map(Some)
    }
}
