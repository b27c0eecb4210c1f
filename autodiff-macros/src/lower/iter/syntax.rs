//! Recognising iterators in the syntax, and their sources.

use quote::quote;
use syn::{Expr, ExprCall, ExprMethodCall, ExprRange, RangeLimits};

use super::indexed::{Ending, Indexed, Item, Yield};
use super::trust::Shape;
use super::{Iter, Stage};
use crate::ir::{Binary, Helper, Operand, Ty, Var};
use crate::lower::library::ITERATOR;
use crate::lower::method::Method;
use crate::lower::places::assign::UNSEEN_REFERENCE;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::{bare, last_name, owner_name};
use crate::syntax::mentions::Mentions;

const SOURCES: &[&str] = &[
    "iter",
    "iter_mut",
    "into_iter",
    "windows",
    "chunks",
    "chunks_mut",
    "chunks_exact",
    "chunks_exact_mut",
    "rchunks",
    "rchunks_mut",
    "rchunks_exact",
    "rchunks_exact_mut",
];

/// Adaptors that no other standard type has a method named after.
const DISTINCT_ADAPTORS: &[&str] = &[
    "enumerate",
    "rev",
    "skip",
    "step_by",
    "chain",
    "flat_map",
    "filter_map",
    "map_while",
    "take_while",
    "skip_while",
    "by_ref",
    "peekable",
    "cycle",
    "fuse",
];

const SHARED_ADAPTORS: &[&str] =
    &["map", "zip", "take", "filter", "copied", "cloned", "flatten", "inspect", "scan", "clone"];

/// Consumers that are taken to be `Iterator`'s when the receiver is constant, and so of unknown type.
const CONSUMERS: &[&str] =
    &["for_each", "fold", "sum", "product", "collect", "unzip", "any", "all", "find", "position"];

/// Consumers that are taken for that only after an adaptor, since a user's type may well have them too.
const LATE_CONSUMERS: &[&str] = &[
    "next",
    "next_back",
    "nth",
    "nth_back",
    "count",
    "reduce",
    "rfold",
    "try_fold",
    "try_rfold",
    "try_for_each",
    "rfind",
    "find_map",
    "rposition",
    "partition",
    "max_by",
    "min_by",
    "max_by_key",
    "min_by_key",
];

/// The same, but an array or a matrix has them, and so does what its `map` gives.
const SEQUENCE_CONSUMERS: &[&str] = &["last", "len", "max", "min"];

impl Lowerer<'_> {
    pub(in super::super) fn is_iterator(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Range(_) => true,
            Expr::Call(call) => self.is_iterator_call(call),
            Expr::Reference(borrow) => borrow.mutability.is_some() && self.is_iterator(&borrow.expr),
            Expr::Path(path) => {
                path.path.get_ident().and_then(|name| self.scope.get(name)).is_some_and(|b| leads_to_iterator(&b.val))
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                self.is_source(call)
                    || (name == "drain" && call.args.len() == 1)
                    || DISTINCT_ADAPTORS.contains(&name.as_str())
                    || (SHARED_ADAPTORS.contains(&name.as_str()) && self.is_iterator(&call.receiver))
            }
            _ => false,
        }
    }

    fn is_source(&self, call: &ExprMethodCall) -> bool {
        SOURCES.iter().any(|name| call.method == name) && *self.guess_ty(&call.receiver).peeled() != Ty::Struct
    }

    /// Whether the call makes, adapts or consumes an iterator.
    pub(in super::super) fn is_iterator_method(&self, call: &ExprMethodCall) -> bool {
        let name = call.method.to_string();
        let is_iterators = CONSUMERS.contains(&name.as_str()) || DISTINCT_ADAPTORS.contains(&name.as_str());
        self.is_source(call)
            || self.is_iterator(&call.receiver)
            || (is_iterators || self.consumes_adapted(call)) && self.starts_constant(&call.receiver)
    }

    /// Whether the call ends a chain that only an iterator could have, as in `samples().zip(x).last()`.
    fn consumes_adapted(&self, call: &ExprMethodCall) -> bool {
        let is_among = |names: &[&str], call: &ExprMethodCall| names.iter().any(|name| call.method == name);
        let shared: &[&str] = match call {
            _ if is_among(LATE_CONSUMERS, call) => &["clone"],
            _ if is_among(SEQUENCE_CONSUMERS, call) && call.args.is_empty() => &["clone", "map", "flatten"],
            _ => return false,
        };
        let (mut start, mut is_adapted) = (bare(&call.receiver), false);
        while let Expr::MethodCall(link) = start
            && is_among(SHARED_ADAPTORS, link)
        {
            is_adapted |= !is_among(shared, link);
            start = bare(&link.receiver);
        }
        let takes_closure = matches!(call.args.last().map(bare), Some(Expr::Closure(_)));
        let named = if let Expr::Path(path) = start { path.path.get_ident() } else { None };
        let held = named.and_then(|name| self.scope.get(name)?.val.root());
        (is_adapted || takes_closure && held.is_some_and(|var| self.plain_iterators.contains(&var)))
            && !matches!(self.guess_ty(start).peeled(), Ty::Struct | Ty::Seq(..) | Ty::Maybe(_))
            && (takes_closure || self.needs_lowering(&call.receiver))
    }

    /// Whether the expression is a constant followed by adaptors, as in `samples().map(..)`.
    fn starts_constant(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::MethodCall(call) if SHARED_ADAPTORS.iter().any(|name| call.method == name) => {
                self.starts_constant(&call.receiver)
            }
            other => !self.in_library && !self.needs_lowering(other),
        }
    }

    pub(in super::super) fn iterator_method_call(
        &mut self,
        call: &ExprMethodCall,
        method: &Method<'_>,
    ) -> Lowered<Val> {
        if self.is_source(call) {
            return self.source(call, true).map(Val::Iter);
        }
        // `for_each` may be the first to write an active value to a constant's elements.
        let force = call.args.iter().any(|arg| match bare(arg) {
            Expr::Closure(closure) => self.any_promoted(&closure.inputs.iter().collect::<Vec<_>>()),
            _ => false,
        });
        self.chained(call, method, force)
    }

    fn chained(&mut self, call: &ExprMethodCall, method: &Method<'_>, force: bool) -> Lowered<Val> {
        let borrows = method.name == "by_ref" || super::consume::leaves_the_rest(&method.name);
        let iter = match bare(&call.receiver) {
            path @ Expr::Path(_) if borrows && !self.is_iterator(path) => {
                self.iterator(&syn::parse_quote!(&mut #path), false)?
            }
            receiver => self.iterator(receiver, force)?,
        };
        let args = match (method.name.as_str(), call.args.first()) {
            ("zip" | "chain", Some(other)) => vec![Val::Iter(self.iterator(other, force)?)],
            _ => self.exprs(&call.args)?,
        };
        self.iterator_method(iter, method, args)
    }

    /// Lowers an expression that is iterated over. With `force`, a constant is taken apart even if its type is unknown.
    pub(in super::super) fn iterator(&mut self, expr: &Expr, force: bool) -> Lowered<Iter> {
        let expr = bare(expr);
        if !self.in_library && !force && !self.needs_lowering(expr) && !self.is_simple_iterator(expr) {
            return self.constant_iterator(expr);
        }
        self.at(expr, |this| {
            let is_adaptor = |call: &ExprMethodCall| {
                let name = call.method.to_string();
                let is_shared = SHARED_ADAPTORS.contains(&name.as_str())
                    && (this.is_iterator(&call.receiver) || this.starts_constant(&call.receiver));
                is_shared || DISTINCT_ADAPTORS.contains(&name.as_str())
            };
            let val = match expr {
                Expr::Range(range) => return this.range(range),
                Expr::MethodCall(call) if this.is_source(call) => return this.source(call, force),
                Expr::MethodCall(call) if is_adaptor(call) => {
                    this.chained(call, &Method::named(&call.method.to_string()), force)?
                }
                other => this.lazy(other, None)?,
            };
            if force && let Val::Ref(view) = &val {
                return Ok(this.elements(view.clone(), Yield::Reference).into());
            }
            this.iterate(val)
        })
    }

    /// Whether a constant iterator is a range or a known sequence, with adaptors that keep it indexed.
    fn is_simple_iterator(&self, expr: &Expr) -> bool {
        const INDEXED: &[&str] = &["enumerate", "rev", "skip", "take", "step_by", "copied", "cloned", "zip", "map"];
        let is_sequence = |expr: &Expr| matches!(self.guess_ty(expr).peeled(), Ty::Seq(..));
        match bare(expr) {
            Expr::Range(range) => {
                !matches!(range.start.as_deref(), Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Char(_), .. })))
            }
            Expr::MethodCall(call) if self.is_source(call) => is_sequence(&call.receiver),
            Expr::MethodCall(_) if is_sequence(expr) => true,
            Expr::MethodCall(call) if self.in_snapshots || INDEXED.iter().any(|name| call.method == name) => {
                self.is_iterator(&call.receiver) && self.is_simple_iterator(&call.receiver)
            }
            other => is_sequence(other),
        }
    }

    /// The function's own variables that an iterator borrows its items from.
    pub(in super::super) fn iterated_locals(&self, expr: &Expr) -> Vec<Var> {
        match bare(expr) {
            Expr::MethodCall(call) if self.is_source(call) && call.method != "into_iter" => {
                let names = Mentions::of(&call.receiver).names.into_iter();
                let is_local = |var: &Var| self.vars[*var].role.is_owned() && !matches!(self.vars[*var].ty, Ty::Ref(_));
                names.filter_map(|(name, _)| self.scope.get(&name)?.val.root()).filter(is_local).collect()
            }
            Expr::MethodCall(call) if self.is_iterator(expr) => {
                joined_iterators(call).flat_map(|part| self.iterated_locals(part)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A snapshot can copy a position, but not a real iterator that borrows. Returns whether `expr` makes such a one,
    /// and has the constants that it borrows from taken apart.
    pub(in super::super) fn take_apart_borrows(&mut self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::MethodCall(call) if self.is_source(call) && call.method != "into_iter" => {
                self.promote_lenders(&call.receiver);
                true
            }
            Expr::MethodCall(call) if self.is_iterator(expr) => {
                joined_iterators(call).fold(false, |found, part| self.take_apart_borrows(part) | found)
            }
            Expr::Reference(borrow) => !self.is_iterator(&borrow.expr) && matches!(*borrow.expr, Expr::Field(_)),
            Expr::Path(path) => {
                let binding = path.path.get_ident().and_then(|name| self.scope.get(name));
                let held =
                    binding.and_then(|binding| binding.val.root()).filter(|var| self.plain_iterators.contains(var));
                held.into_iter().for_each(|var| self.promote(var));
                false
            }
            _ => false,
        }
    }

    /// A real iterator. What it borrows from is kept in a variable, as Rust keeps the temporaries of a `for` head.
    fn constant_iterator(&mut self, expr: &Expr) -> Lowered<Iter> {
        let (is_quiet, mut expr, depth) = (only_borrows(expr), expr.clone(), self.scope.depth());
        let mut link = &mut expr;
        while let Expr::MethodCall(call) = link {
            let is_borrowed = SOURCES.iter().any(|name| call.method == name) && call.method != "into_iter";
            if is_borrowed
                && matches!(bare(&call.receiver), Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Array(_))
            {
                let (owner, name) = (self.plain(&call.receiver)?, syn::Ident::new("iterated", self.span));
                self.scope.bind(&name, owner);
                *call.receiver = syn::parse_quote!(#name);
                break;
            }
            link = &mut call.receiver;
        }
        let val = self.plain(&expr);
        self.scope.truncate(depth);
        self.plain_iterator(val?, is_quiet)
    }

    fn range(&mut self, range: &ExprRange) -> Lowered<Iter> {
        let mut bound = |bound: &Option<Box<Expr>>| {
            bound.as_ref().map(|expr| self.expr(expr).and_then(|val| self.integer(val))).transpose()
        };
        let (Some(start), end) = (bound(&range.start)?, bound(&range.end)?) else {
            return Err(self.unsupported(
                "a range without a start can only index a slice directly; keep its end in a variable instead",
            ));
        };
        let Some(end) = end else {
            return Ok(self.unbounded(Item::OpenCount(start), Ending::Overflow).into());
        };
        let is_exact = matches!(range.limits, RangeLimits::HalfOpen(_));
        let len = self.helper(if is_exact { Helper::RangeLen } else { Helper::InclusiveLen }, &[&start, &end]);
        let shape = if is_exact { Shape::Random } else { Shape::Sized };
        Ok(Indexed::new(len, Item::Count { start, end, is_exact }, shape).into())
    }

    fn unbounded(&mut self, item: Item, ending: Ending) -> Indexed {
        Indexed { len: self.pure(quote!(usize::MAX), [], Ty::Int), item, shape: Shape::Sized, ending }
    }

    fn source(&mut self, call: &ExprMethodCall, force: bool) -> Lowered<Iter> {
        let name = call.method.to_string();
        if name == "into_iter" {
            return self.iterator(
                &call.receiver,
                force && !matches!(bare(&call.receiver), Expr::Reference(_)) && self.needs_lowering(&call.receiver),
            );
        }
        let receiver = self.lazy(&call.receiver, None)?;
        let view = self.view(receiver)?;
        if name.ends_with("_mut") && !view.mutable {
            self.promote(view.place.root);
            return Err(self.unsupported(UNSEEN_REFERENCE));
        }
        let sequence = View { mutable: name.ends_with("_mut"), ..view };
        if matches!(self.vars.place_ty(&sequence.place), Ty::Maybe(_)) {
            return self.iterate(Val::Ref(sequence));
        }
        let sequence = self.lend_elements(sequence);
        let Some(size) = call.args.first() else { return Ok(self.elements(sequence, Yield::Reference).into()) };
        let total = self.len(&sequence.place);
        let size = self.expr(size).and_then(|size| self.integer(size))?;
        self.check_above_zero(&size, "the size of a window or chunk");
        let len = match name.as_str() {
            "windows" => {
                let overlap = self.binary(Binary::Sub, &size, &Operand::int(1));
                self.usize_method("saturating_sub", &total, &overlap)
            }
            exact if exact.contains("exact") => self.binary(Binary::Div, &total, &size),
            _ => self.usize_method("div_ceil", &total, &size),
        };
        let item = match name.as_str() {
            "windows" => Item::Window { sequence, size },
            back if back.starts_with('r') => Item::BackChunk { sequence, size, total },
            _ => Item::Chunk { sequence, size, total: (!name.contains("exact")).then_some(total) },
        };
        Ok(Indexed::new(len, item, Shape::Random).into())
    }

    pub(in super::super) fn is_iterator_call(&self, call: &ExprCall) -> bool {
        let Expr::Path(path) = bare(&call.func) else { return false };
        let is_imported = path.path.get_ident().is_some_and(|name| self.scope.get(name).is_none());
        match (last_name(&path.path).as_str(), call.args.len()) {
            ("zip", 2) | ("once" | "repeat", 1) if is_imported => true,
            ("zip" | "repeat_n" | "successors", 2) | ("once" | "repeat" | "repeat_with" | "from_fn", 1) => {
                owner_name(&path.path) == "iter"
            }
            _ => false,
        }
    }

    /// A function of `core::iter`.
    pub(in super::super) fn iterator_call(&mut self, call: &ExprCall) -> Lowered<Iter> {
        let Expr::Path(path) = bare(&call.func) else { unreachable!("checked by `is_iterator_call`") };
        let name = last_name(&path.path);
        self.claim_item(path, quote!(::core::iter));
        if name == "zip" {
            let (first, second) = (self.iterator(&call.args[0], false)?, self.iterator(&call.args[1], false)?);
            return self.zip(first, Val::Iter(second));
        }
        let mut args = self.exprs(&call.args)?;
        let len = match name.as_str() {
            "successors" => {
                return self
                    .library(ITERATOR, &name, args)
                    .expect("the library has it")
                    .and_then(|iter| self.iterate(iter));
            }
            "from_fn" => return Ok(Iter::Generator(args.remove(0).into())),
            "once" => Operand::int(1),
            "repeat_n" => self.integer(args.remove(1))?,
            "repeat_with" => {
                let positions = self.unbounded(Item::Position, Ending::Never);
                return Ok(Iter::from(positions).then(Stage::Generate(args.remove(0))));
            }
            _ => return Ok(self.unbounded(Item::Repeat(args.remove(0).into()), Ending::Never).into()),
        };
        Ok(Indexed::new(len, Item::Repeat(args.remove(0).into()), Shape::Sized).into())
    }
}

fn leads_to_iterator(val: &Val) -> bool {
    if let Val::Pointer(target) = val { leads_to_iterator(target) } else { matches!(val, Val::Iter(_)) }
}

/// Whether a constant iterator borrows a collection, and has no closure.
fn only_borrows(expr: &Expr) -> bool {
    const SILENT: &[&str] = &["enumerate", "rev", "skip", "take", "step_by", "copied", "cloned"];
    match bare(expr) {
        Expr::Reference(borrow) => borrow.mutability.is_none(),
        Expr::MethodCall(call) if SILENT.iter().any(|name| call.method == name) => only_borrows(&call.receiver),
        Expr::MethodCall(call) => SOURCES.iter().any(|name| call.method == name) && call.method != "into_iter",
        _ => false,
    }
}

/// The iterators that an adaptor takes its items from.
fn joined_iterators(call: &ExprMethodCall) -> impl Iterator<Item = &Expr> {
    call.args.iter().filter(|_| call.method == "zip" || call.method == "chain").chain([&*call.receiver])
}
