//! Recognising iterators in the syntax, and their sources.

use quote::quote;
use syn::{Expr, ExprCall, ExprMethodCall, ExprRange, RangeLimits};

use super::Iter;
use super::indexed::{Ending, Indexed, Item, Yield};
use crate::ir::{Helper, Ty, Var};
use crate::lower::library::iterators::Property;
use crate::lower::library::{self, Definition, Form, Mark, Owner};
use crate::lower::methods::Method;
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::exprs::{as_path, bare, last_name, owner_name};
use crate::syntax::lists::added_name;
use crate::syntax::macros::MacroKind;
use crate::syntax::mentions::Mentions;
use crate::syntax::walk::Node;
use crate::visit::Visit;

/// The method of `owner` that the call is spelled like.
fn spelled_like(owner: Owner, call: &ExprMethodCall) -> Option<Definition> {
    library::named(&[owner], &call.method.to_string())
}

/// Whether it is spelled like an adaptor, and if so, whether other standard types have that name too.
fn adaptor_is_ambiguous(call: &ExprMethodCall) -> Option<bool> {
    spelled_like(Owner::Iterator, call).filter(Definition::gives_iterator).map(|adaptor| adaptor.is(Mark::Ambiguous))
}

fn adapts_by(call: &ExprMethodCall, property: Property) -> bool {
    let kind = spelled_like(Owner::Iterator, call).and_then(|method| method.adaptor());
    kind.is_some_and(|kind| kind.adaptor().properties.contains(&property))
}

/// Whether an array, an `Option`, a matrix and a vector all lack the method, as it is called.
fn is_only_iterators(call: &ExprMethodCall) -> bool {
    let is_shared = ["sum", "product", "fold", "any", "all"].iter().any(|name| call.method == name);
    spelled_like(Owner::Iterator, call).is_some_and(|method| !method.is(Mark::Ambiguous))
        && (!is_shared || call.turbofish.is_some())
}

/// Whether it is spelled like a source that borrows a slice.
fn borrows_slice(call: &ExprMethodCall) -> bool {
    spelled_like(Owner::Slice, call).is_some_and(|method| method.gives_iterator()) && call.method != "into_iter"
}

impl Lowerer<'_> {
    pub fn is_iterator(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Range(_) => true,
            _ if self.is_listing_call(expr) => true,
            Expr::Macro(call) => matches!(MacroKind::of(&call.mac), MacroKind::Zip | MacroKind::Product),
            Expr::Call(call) => self.is_iterator_call(call),
            Expr::Reference(borrow) => borrow.mutability.is_some() && self.is_iterator(&borrow.expr),
            Expr::Path(path) => {
                path.path.get_ident().and_then(|name| self.scope.get(name)).is_some_and(|b| leads_to_iterator(&b.val))
            }
            Expr::MethodCall(call) => {
                self.is_source(call)
                    || spelled_like(Owner::Vec, call)
                        .is_some_and(|method| method.gives_iterator() && call.args.len() == 1)
                    || adaptor_is_ambiguous(call)
                        .is_some_and(|is_ambiguous| !is_ambiguous || self.is_iterator(&call.receiver))
            }
            _ => false,
        }
    }

    pub fn is_source(&self, call: &ExprMethodCall) -> bool {
        (borrows_slice(call) || call.method == "into_iter")
            && *self.guess_ty(&call.receiver).peeled() != Ty::Struct
            && !self.is_listing_method(call)
            || self.collection_source(call).is_some()
    }

    /// Whether the call makes, adapts or consumes an iterator.
    pub fn is_iterator_method(&self, call: &ExprMethodCall) -> bool {
        let is_iterators = spelled_like(Owner::Iterator, call).is_some_and(|method| method.is(Mark::Telling))
            || adaptor_is_ambiguous(call) == Some(false);
        self.is_source(call)
            || self.is_iterator(&call.receiver)
            || (is_iterators || self.consumes_adapted(call)) && self.starts_constant(&call.receiver)
    }

    /// Whether the call ends a chain that only an iterator could have, as in `samples().zip(x).last()`.
    fn consumes_adapted(&self, call: &ExprMethodCall) -> bool {
        // An array or a matrix has the ambiguous consumers, and so does what its `map` gives.
        let shared: &[&str] = match spelled_like(Owner::Iterator, call).filter(|method| !method.gives_iterator()) {
            Some(consumer) if !consumer.is(Mark::Ambiguous) => &["clone"],
            Some(_) if call.args.is_empty() => &["clone", "map", "flatten"],
            _ => return false,
        };
        let (mut start, mut is_adapted) = (bare(&call.receiver), false);
        while let Expr::MethodCall(link) = start
            && adaptor_is_ambiguous(link) == Some(true)
        {
            is_adapted |= shared.iter().all(|name| link.method != name);
            start = bare(&link.receiver);
        }
        let takes_closure = matches!(call.args.last().map(bare), Some(Expr::Closure(_)));
        let named = if let Expr::Path(path) = start { path.path.get_ident() } else { None };
        let held = named.and_then(|name| self.scope.get(name)?.val.root());
        (is_adapted || takes_closure && held.is_some_and(|var| self.plain_iterators.contains(&var)))
            && !matches!(self.guess_ty(start).peeled(), Ty::Struct | Ty::Seq(..) | Ty::Maybe(_))
            && (takes_closure || self.needs_lowering(&call.receiver))
    }

    /// Whether `let name = constant.map(..)` makes an iterator, as a later use shows, and not an array or a matrix.
    pub fn is_mapped_iterator(&self, name: &syn::Ident, init: &Expr) -> bool {
        let is_on_constant =
            matches!(bare(init), Expr::MethodCall(_)) && !self.is_iterator(init) && self.starts_constant(init);
        if !is_on_constant || !self.needs_lowering(init) {
            return false;
        }
        let is_use = |node| match node {
            Node::Expr(Expr::MethodCall(call)) => {
                as_path(&call.receiver).is_some_and(|path| path.is_ident(name)) && is_only_iterators(call)
            }
            _ => false,
        };
        let (mut is_used, mut mentions) = (false, Mentions::default());
        mentions.visit_block(self.body);
        Node::walk_block(self.body, &mut |node| {
            is_used |= is_use(node);
            true
        });
        is_used && mentions.bound.iter().filter(|bound| *bound == name).count() == 1
    }

    /// Whether the expression is a constant followed by adaptors, as in `samples().map(..)`.
    fn starts_constant(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::MethodCall(call) if adaptor_is_ambiguous(call) == Some(true) => self.starts_constant(&call.receiver),
            other => !self.in_library && !self.needs_lowering(other),
        }
    }

    pub fn iterator_method_call(&mut self, call: &ExprMethodCall, method: &Method<'_>) -> Lowered<Val> {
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
        let borrows = spelled_like(Owner::Iterator, call).is_some_and(|method| method.writes());
        // A real `Peekable` hides the item that it holds.
        if method.name == "next_if" {
            self.take_apart_borrows(&call.receiver);
        }
        let iter = match bare(&call.receiver) {
            path @ Expr::Path(_) if borrows && !self.is_iterator(path) => {
                self.iterator(&syn::parse_quote!(&mut #path), false)?
            }
            receiver => self.iterator(receiver, force)?,
        };
        if let Some(method) = spelled_like(Owner::Iterator, call).filter(|method| method.is(Mark::Itertools)) {
            return self.itertools_call(iter, method, call, force);
        }
        let args = match (method.name.as_str(), call.args.first()) {
            ("zip" | "chain", Some(other)) => vec![Val::Iter(self.iterator(other, force)?)],
            _ => self.exprs(&call.args)?,
        };
        self.iterator_method(iter, method, args)
    }

    /// Lowers an expression that is iterated over. With `force`, a constant is taken apart even if its type is unknown.
    pub fn iterator(&mut self, expr: &Expr, force: bool) -> Lowered<Iter> {
        let expr = bare(expr);
        if force && matches!(expr, Expr::Array(_)) {
            self.promote_lenders(expr);
        }
        if !self.in_library && !force && !self.needs_lowering(expr) && !self.is_simple_iterator(expr) {
            return self.constant_iterator(expr);
        }
        self.at(expr, |this| {
            let is_adaptor = |call: &ExprMethodCall| {
                let is_on_iterator = || this.is_iterator(&call.receiver) || this.starts_constant(&call.receiver);
                adaptor_is_ambiguous(call).is_some_and(|is_ambiguous| !is_ambiguous || is_on_iterator())
            };
            let val = match expr {
                Expr::Range(range) => return this.range(range),
                _ if this.is_listing_call(expr) => return this.returned_items(expr),
                Expr::Macro(call) if this.is_iterator(expr) => return this.combining_macro(&call.mac, force),
                Expr::MethodCall(call) if this.is_source(call) => return this.source(call, force),
                Expr::MethodCall(call) if is_adaptor(call) => {
                    this.chained(call, &Method::named(&call.method.to_string()), force)?
                }
                other => this.lazy(other, None)?,
            };
            if force && let Val::Ref(view) = &val {
                if this.is_map(&val) {
                    return this.iterate_map(val).and_then(|entries| this.iterate(entries));
                }
                return Ok(this.elements(view.clone(), Yield::Reference));
            }
            this.iterate(val)
        })
    }

    /// Whether a constant iterator is a range or a known sequence, with adaptors that keep it indexed.
    fn is_simple_iterator(&self, expr: &Expr) -> bool {
        let is_sequence = |expr: &Expr| matches!(self.guess_ty(expr).peeled(), Ty::Seq(..));
        match bare(expr) {
            Expr::Range(range) => {
                !matches!(range.start.as_deref(), Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Char(_), .. })))
            }
            Expr::MethodCall(call) if self.is_source(call) => is_sequence(&call.receiver),
            Expr::MethodCall(_) if is_sequence(expr) => true,
            Expr::MethodCall(call) if self.in_snapshots || adapts_by(call, Property::Indexable) => {
                self.is_iterator(&call.receiver) && self.is_simple_iterator(&call.receiver)
            }
            other => is_sequence(other),
        }
    }

    /// The function's own variables that an iterator borrows its items from.
    pub fn iterated_locals(&self, expr: &Expr) -> Vec<Var> {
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
    pub fn take_apart_borrows(&mut self, expr: &Expr) -> bool {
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
            if borrows_slice(call)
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
            return Ok(self.unbounded(Item::OpenCount(start), Ending::Overflow));
        };
        let is_exact = matches!(range.limits, RangeLimits::HalfOpen(_));
        let len = self.helper(if is_exact { Helper::RangeLen } else { Helper::InclusiveLen }, &[&start, &end]);
        Ok(Indexed::new(len, Item::Count { start, end, is_exact }).into())
    }

    fn source(&mut self, call: &ExprMethodCall, force: bool) -> Lowered<Iter> {
        if call.method == "into_iter" {
            return self.iterator(
                &call.receiver,
                force && !matches!(bare(&call.receiver), Expr::Reference(_)) && self.needs_lowering(&call.receiver),
            );
        }
        let receiver = self.lazy(&call.receiver, None)?;
        if let Some(method) =
            self.collection_source(call).or_else(|| self.named_method(&receiver, &call.method.to_string()))
        {
            return self.iterate_collection(receiver, method, call).and_then(|items| self.iterate(items));
        }
        if self.listed(&receiver).is_some() && (call.method == "iter" || call.method == "iter_mut") {
            return self.iterate(Val::Pointer(receiver.into()));
        }
        let (view, source) = (self.view(receiver)?, spelled_like(Owner::Slice, call).expect("it is a source"));
        let sequence = self.receiver_for(view, source.writes())?;
        if matches!(self.vars.place_ty(&sequence.place), Ty::Maybe(_)) {
            return self.iterate(Val::Ref(sequence));
        }
        let sequence = self.lend_elements(sequence);
        if !source.has_body() {
            return Ok(self.elements(sequence, Yield::Reference));
        }
        let args = [vec![Val::Ref(sequence)], self.exprs(&call.args)?].concat();
        self.define(source, args).and_then(|parts| self.iterate(parts))
    }

    /// The function of `core::iter` that the call is taken for.
    fn iterator_function<'c>(&self, call: &'c ExprCall) -> Option<(&'c syn::ExprPath, Definition)> {
        let Expr::Path(path) = bare(&call.func) else { return None };
        let function = library::find(&[Owner::Iter], &last_name(&path.path), Form::Arity(call.args.len()))?;
        let is_imported = path.path.get_ident().is_some_and(|name| self.scope.get(name).is_none());
        (is_imported && function.is(Mark::Telling) || owner_name(&path.path) == "iter").then_some((path, function))
    }

    pub fn is_iterator_call(&self, call: &ExprCall) -> bool {
        self.iterator_function(call).is_some() || matches!(added_name(call).as_deref(), Some("passed_on" | "unlisted"))
    }

    pub fn iterator_call(&mut self, call: &ExprCall) -> Lowered<Iter> {
        if let Some(name) = added_name(call) {
            return self.added_call(&name, &call.args[0]);
        }
        let (path, function) = self.iterator_function(call).expect("checked by `is_iterator_call`");
        self.confirm_item(path, quote!(::core::iter));
        let args = match function.name {
            "zip" => call.args.iter().map(|side| self.iterator(side, false).map(Val::Iter)).collect(),
            _ => self.exprs(&call.args),
        }?;
        self.define(function, args).and_then(|iter| self.iterate(iter))
    }
}

fn leads_to_iterator(val: &Val) -> bool {
    if let Val::Pointer(target) = val { leads_to_iterator(target) } else { matches!(val, Val::Iter(_)) }
}

/// Whether a constant iterator borrows a collection, and has no closure.
fn only_borrows(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Reference(borrow) => borrow.mutability.is_none(),
        Expr::MethodCall(call) if adapts_by(call, Property::Silent) && joined_iterators(call).count() == 1 => {
            only_borrows(&call.receiver)
        }
        Expr::MethodCall(call) => borrows_slice(call),
        _ => false,
    }
}

/// The iterators that an adaptor takes its items from.
fn joined_iterators(call: &ExprMethodCall) -> impl Iterator<Item = &Expr> {
    call.args.iter().filter(|_| call.method == "zip" || call.method == "chain").chain([&*call.receiver])
}
