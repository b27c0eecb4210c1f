//! `Iterator`'s methods.

use quote::{ToTokens, quote};
use syn::Type;

use super::super::library::{self, ITERATOR};
use super::super::method::Method;
use super::super::value::{Val, View};
use super::super::{Lowered, Lowerer};
use super::indexed::{Indexed, Item};
use super::{Iter, Source, Stage};
use crate::front::types::{first_argument, last_segment, type_arguments};
use crate::ir::{Arg, Binary, Helper, Name, Op, Operand, Overload, Prim, Role, SeqKind, Ty};
use crate::lean::Each;

pub const NEEDS_POSITIONS: &str =
    "this needs the position of each item, which an earlier adaptor has lost; `collect` first";

/// The methods that take `&mut self`, and so leave the rest of the items for later.
const BORROWERS: &[&str] = &["by_ref", "nth", "any", "all", "find", "find_map", "position", "try_fold", "try_for_each"];

impl Lowerer<'_> {
    pub(in super::super) fn iterator_method(
        &mut self,
        iter: Iter,
        method: &Method<'_>,
        args: Vec<Val>,
    ) -> Lowered<Val> {
        let name = method.name.as_str();
        let is_resumable = !matches!(iter.source, Source::Indexed(_) | Source::Flatten(_) | Source::Chain { .. });
        let iter = match (&iter.source, name) {
            (_, "next" | "next_back" | "nth_back" | "rfind" | "peek" | "next_if") => self.resumable(iter),
            (Source::Indexed(items) | Source::Cursor { items, .. }, "remainder" | "into_remainder") => {
                return self.remainder(&items.item);
            }
            _ if is_resumable && BORROWERS.contains(&name) => Source::Borrowed(iter.into()).into(),
            (Source::Chain { first, .. }, _) if BORROWERS.contains(&name) && first.as_indexed().is_none() => {
                Source::Borrowed(self.resumable(iter).into()).into()
            }
            (Source::Cursor { items, next, end }, _) => {
                Iter { source: Source::Indexed(self.remaining(items, *next, *end)), stages: iter.stages }
            }
            _ => iter,
        };
        match (name, args.len()) {
            ("next", 0) => self.next(&iter),
            ("next_back", 0) => self.next_back(&iter),
            ("peek", 0) => self.peek(&iter),
            ("len", 0) => Ok(self.positions(&iter)?.len.into()),
            ("sum", 0) => self.reduction(&iter, Prim::Add, method),
            ("product", 0) => self.reduction(&iter, Prim::Mul, method),
            ("collect", 0) => self.collect(iter, method),
            ("reduce" | "last" | "max" | "min" | "max_by" | "min_by" | "max_by_key" | "min_by_key", _)
                if matches!(iter.source, Source::Flatten(_)) =>
            {
                let collected = self.collect(iter, &Method::named("collect"))?;
                let iter = self.iterate(collected)?;
                self.iterator_method(iter, method, args)
            }
            _ if library::has(ITERATOR, name, args.len() + 1) => {
                self.library(ITERATOR, name, [vec![Val::Iter(iter)], args].concat()).expect("just checked")
            }
            _ => self.adapt(iter, name, args).map(Val::Iter),
        }
    }

    fn positions(&self, iter: &Iter) -> Lowered<Indexed> {
        iter.as_indexed().cloned().ok_or_else(|| self.unsupported(NEEDS_POSITIONS))
    }

    /// What `chunks_exact` or `rchunks_exact` leaves out.
    fn remainder(&mut self, item: &Item) -> Lowered<Val> {
        let (Item::Chunk { sequence, size, .. } | Item::BackChunk { sequence, size, .. }) = item else {
            return Err(self.unsupported(NEEDS_POSITIONS));
        };
        let total = self.len(&sequence.place);
        let len = self.binary(Binary::Rem, &total, size);
        let start =
            if let Item::Chunk { .. } = item { self.binary(Binary::Sub, &total, &len) } else { Operand::int(0) };
        Ok(Val::Ref(self.subslice(sequence, &start, &len)))
    }

    fn adapt(&mut self, iter: Iter, name: &str, mut args: Vec<Val>) -> Lowered<Iter> {
        let (last, first) = (args.pop(), args.pop());
        let indexed = iter.as_indexed().cloned();
        let stage = match (name, last, indexed) {
            ("into_iter" | "by_ref" | "fuse", None, _) => return Ok(iter),
            ("peekable", None, Some(items)) if !items.item.runs_closure() => return Ok(iter),
            ("peekable", None, _) => return self.peekable(iter),
            ("clone", None, _)
                if matches!(&iter.source, Source::Indexed(items) if !items.item.drops_effects(true))
                    && !iter.stages.iter().any(Stage::has_state) =>
            {
                return Ok(iter);
            }
            ("map", Some(f), Some(items)) => return Ok(items.wrap(|item| Item::Map(item, f.into())).into()),
            ("copied" | "cloned", None, Some(items)) => return Ok(items.wrap(Item::Copied).into()),
            ("enumerate", None, Some(items)) => {
                return Ok(items.wrap(|item| Item::Pair(Item::Position.into(), item)).into());
            }
            ("rev", None, _) => return self.reversed(iter),
            ("cycle", None, Some(items)) if !items.item.runs_closure() => return self.cycle(items),
            ("take" | "skip" | "step_by", Some(count), _) => return self.select(iter, name, count),
            ("zip", Some(other), _) => return self.zip(iter, other),
            ("chain", Some(other), _) => {
                return Ok(Source::Chain { first: iter.into(), second: self.iterate(other)?.into() }.into());
            }
            ("flatten", None, _) => return Ok(Source::Flatten(iter.into()).into()),
            ("flat_map", Some(f), _) => return Ok(Source::Flatten(self.adapt(iter, "map", vec![f])?.into()).into()),

            ("map", Some(f), _) => Stage::Map(f),
            ("copied" | "cloned", None, _) => Stage::Copied,
            ("enumerate", None, _) => Stage::Enumerate { count: self.state("count", usize_zero()) },
            ("inspect", Some(f), _) => Stage::Inspect(f),
            ("filter", Some(f), _) => Stage::Filter(f),
            ("filter_map", Some(f), _) => Stage::FilterMap(f),
            ("map_while", Some(f), _) => Stage::MapWhile(f),
            ("take_while", Some(f), _) => Stage::TakeWhile(f),
            ("skip_while", Some(test), _) => {
                Stage::SkipWhile { test, is_skipping: self.state("is_skipping", Operand::TRUE) }
            }
            ("scan", Some(step), _) => {
                let initial = self.operand(first.unwrap_or(Val::UNIT))?;
                let state = self.state("state", initial);
                self.tracked.insert(state);
                Stage::Scan { state: Val::Ref(View { place: state.into(), mutable: true }).into(), step }
            }
            _ => {
                return Err(self.unsupported(format!(
                    "`{name}` is not supported on an iterator over active values; write a `for` loop, or `collect` first"
                )));
            }
        };
        Ok(iter.then(stage))
    }

    fn reversed(&mut self, iter: Iter) -> Lowered<Iter> {
        if let [Stage::Zip(other), rest @ ..] = &iter.stages[..]
            && rest.iter().all(Stage::ignores_order)
        {
            let sides = [iter.source.into(), other.clone()];
            let (first, second) = (self.exact_len(&sides[0])?, self.exact_len(&sides[1])?);
            let len = self.usize_method("min", &first, &second);
            let [first, second] = sides.each(|side| self.first_items(side, &len).and_then(|side| self.reversed(side)));
            return Ok(Iter { source: first?.source, stages: [&[Stage::Zip(second?)], rest].concat() });
        }
        let drops_effects = matches!(&iter.source, Source::Indexed(items) if items.item.drops_effects(false));
        if drops_effects || !iter.stages.iter().all(Stage::ignores_order) {
            return Err(self.unsupported(NEEDS_POSITIONS));
        }
        let source = match iter.source {
            Source::Indexed(items) => {
                Source::Indexed(items.clone().wrap(|inner| Item::Reversed { inner, len: items.len }))
            }
            Source::Chain { first, second } => {
                Source::Chain { first: self.reversed(*second)?.into(), second: self.reversed(*first)?.into() }
            }
            Source::Plain(iterator) => {
                let reversed =
                    self.plain_op(quote!(::core::iter::Iterator::rev(__arg0)), [iterator.into()], Ty::Unknown);
                Source::Plain(self.state("items", reversed))
            }
            _ => return Err(self.unsupported(NEEDS_POSITIONS)),
        };
        Ok(Iter { source, stages: iter.stages })
    }

    /// The length of one side of a `zip` that is reversed.
    fn exact_len(&mut self, side: &Iter) -> Lowered<Operand> {
        match &side.source {
            Source::Indexed(items) if side.stages.is_empty() && !items.item.runs_closure() => Ok(items.len.clone()),
            Source::Plain(iterator) if side.stages.is_empty() => {
                let len = quote!(::core::iter::ExactSizeIterator::len(__arg0));
                Ok(self.plain_op(len, [Arg::Ref((*iterator).into())], Ty::Int))
            }
            _ => Err(self.unsupported(NEEDS_POSITIONS)),
        }
    }

    fn first_items(&mut self, side: Iter, count: &Operand) -> Lowered<Iter> {
        let Source::Plain(iterator) = side.source else { return self.select(side, "take", count.clone().into()) };
        let take = quote!(::core::iter::Iterator::take(__arg0, __arg1));
        let taken = self.plain_op(take, [iterator.into(), count.clone().into()], Ty::Unknown);
        Ok(Source::Plain(self.state("items", taken)).into())
    }

    fn cycle(&mut self, items: Indexed) -> Lowered<Iter> {
        let len = self.pure(quote!(if __arg0 == 0 { 0 } else { usize::MAX }), [items.len.clone().into()], Ty::Int);
        Ok(Indexed { len, item: Item::Cycled { inner: items.item.into(), len: items.len } }.into())
    }

    /// `take`, `skip` and `step_by`.
    fn select(&mut self, iter: Iter, name: &str, count: Val) -> Lowered<Iter> {
        let (count, zero, one) = (self.integer(count)?, Operand::int(0), Operand::int(1));
        if name == "step_by" {
            self.check_above_zero(&count, "the step of `step_by`");
        }
        let indexed = iter.as_indexed().filter(|items| name == "take" || !items.item.runs_closure()).cloned();
        Ok(match (name, indexed) {
            ("take", Some(items)) => {
                let len = self.usize_method("min", &items.len, &count);
                items.strided(zero, one, len).into()
            }
            ("skip", Some(items)) => {
                let len = self.usize_method("saturating_sub", &items.len, &count);
                items.strided(count, one, len).into()
            }
            (_, Some(items)) => {
                let len = self.usize_method("div_ceil", &items.len, &count);
                items.strided(zero, count, len).into()
            }
            ("take", None) => iter.then(Stage::Take { remaining: self.state("remaining", count) }),
            ("skip", None) => iter.then(Stage::Skip { gap: self.state("gap", count), then: zero }),
            (_, None) => {
                iter.then(Stage::Skip { gap: self.state("gap", zero), then: self.binary(Binary::Sub, &count, &one) })
            }
        })
    }

    pub(super) fn zip(&mut self, iter: Iter, other: Val) -> Lowered<Iter> {
        if matches!(iter.source, Source::Borrowed(_)) && !matches!(iter.stages.last(), Some(Stage::Take { .. })) {
            let message = "whether `zip` takes one more item from a borrowed iterator is unspecified; put that iterator second, or `take` from it";
            return Err(self.unsupported(message));
        }
        let other = self.iterate(other)?;
        Ok(match (iter.as_indexed(), other.as_indexed()) {
            (Some(a), Some(b)) => {
                let len = self.usize_method("min", &a.len, &b.len);
                Indexed { len, item: Item::Pair(a.item.clone().into(), b.item.clone().into()) }.into()
            }
            _ => iter.then(Stage::Zip(other)),
        })
    }

    /// `sum` or `product`.
    fn reduction(&mut self, iter: &Iter, prim: Prim, method: &Method<'_>) -> Lowered<Val> {
        let spelled = method.turbofish.and_then(|generics| type_arguments(generics).next());
        let is_fallible = |ty: &&Type| matches!(self.types.read(ty), Ty::Maybe(_));
        let Some(fallible) = spelled.or(method.expected).filter(is_fallible) else {
            let spelled = spelled.or(method.expected.filter(|ty| self.types.read(ty).is_scalar()));
            return self.total(iter, prim, spelled, |_, item| Ok(item));
        };
        let total = self.returning(true, |this| {
            let total = this.total(iter, prim, last_segment(fallible).and_then(first_argument), Self::try_value)?;
            this.success(total)
        })?;
        self.ascribe(total, fallible)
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
        self.vars[total].annotation = spelled.map(ToTokens::to_token_stream);
        self.drive(iter, &mut |this, item| {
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
                    let item = this.arg(item)?;
                    let item = this.op(Op::Same(crate::ir::Code(quote!(__rt::number(__arg0)))), [item], Ty::Unknown);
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
        let collected = match container.map(|segment| segment.ident.to_string()).as_deref() {
            Some("Option" | "Result") if container.and_then(first_argument).is_some() => {
                self.library(ITERATOR, "collect_all", vec![Val::Iter(iter)])
            }
            Some("Box") => {
                let collected = self.collect(iter, &Method::named("collect"))?;
                Some(self.method(collected, &Method::named("into_boxed_slice"), Vec::new()))
            }
            Some(name)
                if name.ends_with("Map")
                    || name.ends_with("Set")
                    || ["String", "VecDeque", "BinaryHeap"].contains(&name) =>
            {
                return Err(self.unsupported(format!("active values cannot be collected into a `{name}`; use a `Vec`")));
            }
            _ => {
                let ty = spelled.map_or(Ty::Unknown, |ty| self.types.read(ty));
                let ty = Ty::Seq(SeqKind::Vec, Ty::Unknown.into()).unify(&ty);
                let capacity = iter.as_indexed().map_or(Operand::int(0), |items| items.len.clone());
                let empty = self.pure(quote!(__rt::Vec::with_capacity(__arg0)), [capacity.into()], ty);
                self.library(ITERATOR, "collect_into", vec![Val::Iter(iter), empty.into()])
            }
        };
        let collected = collected.expect("the library has both")?;
        match spelled.filter(|_| method.turbofish.is_some()) {
            Some(ty) => self.ascribe(collected, ty),
            None => Ok(collected),
        }
    }
}

fn usize_zero() -> Operand {
    Operand::Lit(crate::ir::Lit::Int(0, "usize".to_owned()))
}
