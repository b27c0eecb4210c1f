//! `Iterator`'s methods, other than its adaptors.

use quote::quote;
use syn::Type;

use super::indexed::{Ending, Indexed, Item};
use super::resume::NEEDS_POSITIONS;
use super::{End, Iter, Pace, Stage, Walk};
use crate::ir::{Arg, Binary, Code, Helper, Meaning, Name, Op, Operand, Overload, Prim, Role, SeqKind, Ty};
use crate::lower::library::{self, ITERATOR};
use crate::lower::method::Method;
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::types::{first_argument, last_segment, type_arguments};

/// The consumers that take `&mut self`, and so leave the rest of the items for later.
const BORROWERS: &[&str] =
    &["any", "all", "find", "rfind", "find_map", "position", "rposition", "try_fold", "try_rfold", "try_for_each"];

/// Whether any iterator has a consumer of this name that takes `&mut self`.
pub fn leaves_the_rest(name: &str) -> bool {
    BORROWERS.contains(&name) || ["next", "next_back", "nth", "nth_back"].contains(&name)
}

impl Lowerer<'_> {
    pub(in super::super) fn iterator_method(
        &mut self,
        iter: Iter,
        method: &Method<'_>,
        args: Vec<Val>,
    ) -> Lowered<Val> {
        let name = method.name.as_str();
        if leaves_the_rest(name) || name == "next_if" || name == "len" {
            self.leave_over(iter.clone());
        }
        match (name, &args[..]) {
            ("next" | "next_back", []) | ("nth" | "nth_back", [_]) => {
                let skipped = args.first().map_or(Ok(Operand::int(0)), |count| self.integer(count.clone()))?;
                let end = if name.ends_with("back") { End::Back } else { End::Front };
                if !args.is_empty() {
                    self.before_nth(&iter, end, true)?;
                }
                self.nth(iter, end, skipped)
            }
            ("peek", []) => {
                let iter = self.resumable(iter.referent());
                self.peek(&iter)
            }
            ("next_if", [_]) => {
                let iter = self.resumable(iter);
                self.consumer(iter, name, args)
            }
            ("len", []) => self.exact_len(&iter).map(Val::from),
            ("clone", []) => self.clone_iterator(iter.referent()).map(Val::Iter),
            ("remainder" | "into_remainder", []) => self.remainder(&iter.referent()),
            _ if BORROWERS.contains(&name) && library::has(ITERATOR, name, args.len() + 1) => {
                // Any other is a temporary, so it does not matter where it stops.
                let iter = if iter.is_resumable() { iter.borrowed() } else { iter };
                self.consumer(iter.then(Stage::Paced(Pace::TryFold)), name, args)
            }
            _ if matches!(name, "sum" | "product" | "collect") && args.is_empty()
                || library::has(ITERATOR, name, args.len() + 1) =>
            {
                let result = self.consume(iter.clone(), method, args)?;
                if !self.in_library {
                    self.drop_iterator(iter);
                }
                Ok(result)
            }
            _ => self.adapt(iter, name, args).map(Val::Iter),
        }
    }

    /// A consumer that takes `self`.
    fn consume(&mut self, iter: Iter, method: &Method<'_>, args: Vec<Val>) -> Lowered<Val> {
        let has_positions = iter.ending() == Some(Ending::Exhausted);
        match method.name.as_str() {
            "sum" => self.reduction(&iter, Prim::Add, method),
            "product" => self.reduction(&iter, Prim::Mul, method),
            "collect" => self.collect(iter, method),
            name @ ("count" | "last") if iter.is_endless() => {
                self.plain_op(quote!(__rt::endless()), [Operand::UNIT.into()], Ty::UNIT);
                self.consumer(iter.then(Stage::Paced(Pace::Fold)), name, args)
            }
            "count" if has_positions => self.exact_len(&iter).map(Val::from),
            "last" if has_positions => self.nth(iter, End::Back, Operand::int(0)),
            // `std` folds, so a `zip` may stop by counting.
            "last" if iter.has_observable_zip() || iter.skips_observably() => {
                self.consumer(iter.then(Stage::Paced(Pace::Fold)), "last_in_one_loop", args)
            }
            // These take the first item by itself, which not every flattened iterator can do.
            name @ ("reduce" | "best_by_key") if iter.is_flattened() => {
                self.consumer(iter.then(Stage::Paced(Pace::Fold)), &format!("{name}_in_one_loop"), args)
            }
            name @ ("for_each" | "fold" | "count" | "unzip" | "partition") => {
                self.consumer(iter.then(Stage::Paced(Pace::Fold)), name, args)
            }
            name => self.consumer(iter, name, args),
        }
    }

    fn consumer(&mut self, iter: Iter, name: &str, args: Vec<Val>) -> Lowered<Val> {
        self.library(ITERATOR, name, [vec![Val::Iter(iter)], args].concat()).expect("the library has it")
    }

    /// `next`, `nth` and their mirror images.
    fn nth(&mut self, iter: Iter, end: End, skipped: Operand) -> Lowered<Val> {
        if iter.is_flattened() && !iter.is_resumable() {
            let iter = if end == End::Back { iter.then(Stage::Rev) } else { iter };
            return self.consumer(iter, "nth_in_one_loop", vec![skipped.into()]);
        }
        let iter = self.resumable(iter);
        self.item_after(&iter, end, &skipped)
    }

    /// What `chunks_exact` or `rchunks_exact` leaves out.
    fn remainder(&mut self, iter: &Iter) -> Lowered<Val> {
        let (Iter::Indexed(Indexed { item, .. }) | Iter::Cursor { items: Indexed { item, .. }, .. }) = iter else {
            return Err(self.unsupported(NEEDS_POSITIONS));
        };
        let (Item::Chunk { sequence, size, .. } | Item::BackChunk { sequence, size, .. }) = item else {
            return Err(self.unsupported(NEEDS_POSITIONS));
        };
        let total = self.len(&sequence.place);
        let len = self.binary(Binary::Rem, &total, size);
        let start =
            if let Item::Chunk { .. } = item { self.binary(Binary::Sub, &total, &len) } else { Operand::int(0) };
        Ok(Val::Ref(self.subslice(sequence, &start, &len)))
    }

    /// `sum` or `product`.
    fn reduction(&mut self, iter: &Iter, prim: Prim, method: &Method<'_>) -> Lowered<Val> {
        let spelled = method.turbofish.and_then(|generics| type_arguments(generics).next());
        let is_fallible = |ty: &&Type| matches!(self.types.read(ty), Ty::Maybe(_));
        let Some(fallible) = spelled.or(method.expected).filter(is_fallible) else {
            let spelled = spelled.or(method.expected.filter(|ty| self.types.read(ty).is_scalar()));
            return self.total(&iter.clone().then(Stage::Paced(Pace::Fold)), prim, spelled, |_, item| Ok(item));
        };
        let total = self.returning(true, |this| {
            let iter = iter.clone().then(Stage::Paced(Pace::TryFold));
            let total = this.total(&iter, prim, last_segment(fallible).and_then(first_argument), Self::try_value)?;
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
                    let item = this.arg(item)?;
                    let item = this.op(
                        Op::Same(Code::meaning(Meaning::Copy, quote!(__rt::number(__arg0)))),
                        [item],
                        Ty::Unknown,
                    );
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
                self.library(ITERATOR, "collect_all", vec![Val::Iter(iter.then(Stage::Paced(Pace::TryFold)))])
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
                let capacity = if iter.is_counted(End::Front) { self.exact_len(&iter)? } else { Operand::int(0) };
                let empty = self.pure(quote!(__rt::Vec::with_capacity(__arg0)), [capacity.into()], ty);
                let iter = self.gathered(iter, true)?;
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
