//! Calls on `VecDeque`s and maps.
//!
//! Users' types have methods such as `values` and `front` too. So a receiver is taken for a collection only by its type,
//! by how it is declared elsewhere in the crate, or by a call that no sequence has, such as `get(&key)`.

use quote::quote;
use syn::{Expr, ExprMethodCall, ExprPath, Type, parse_quote};

use super::Method;
use crate::ir::*;
use crate::lower::build::knowledge::Site;
use crate::lower::iter::Iter;
use crate::lower::library::{self, Definition, Form, Mark, Owner, Receiver};
use crate::lower::names::witness::Obligation;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::{bare, last_name, member_name};
use crate::syntax::types::last_segment;
use crate::syntax::walk::Node;

fn owner(kind: CollectionKind) -> Owner {
    if kind == CollectionKind::Deque { Owner::Deque } else { Owner::Map }
}

/// The calls after `entry(key)`, first to last, if the chain ends in one that gives the value.
fn entry_chain(last: &ExprMethodCall) -> Option<(&ExprMethodCall, Vec<&ExprMethodCall>)> {
    let (mut chain, mut link) = (Vec::new(), last);
    while library::find(&[Owner::Entry], &link.method.to_string(), Form::Arity(link.args.len() + 2)).is_some() {
        chain.insert(0, link);
        let Expr::MethodCall(before) = bare(&link.receiver) else { return None };
        link = before;
    }
    (link.method == "entry" && link.args.len() == 1 && !chain.is_empty()).then_some((link, chain))
}

impl Lowerer<'_> {
    pub fn collection_kind(&self, val: &Val) -> Option<CollectionKind> {
        let place = if let Val::Place(view) | Val::Ref(view) = val {
            Some(view.place.clone())
        } else {
            val.var().map(Place::from)
        };
        match self.ty(val).peeled() {
            Ty::Unknown if self.is_tracked(val) => self.types.read(&self.likely.ty(&place?)?).collection_kind(),
            known => known.collection_kind(),
        }
    }

    pub fn is_map(&self, val: &Val) -> bool {
        self.collection_kind(val).is_some_and(|kind| kind != CollectionKind::Deque)
    }

    pub fn named_method(&self, collection: &Val, name: &str) -> Option<Definition> {
        library::named(&[owner(self.collection_kind(collection)?)], name)
    }

    /// The call was about to be confirmed as a sequence's.
    fn confirm_collection_method(&mut self, name: &syn::Ident, method: Definition) {
        let how = if method.writes() {
            quote!(Exclusive)
        } else if method.receiver() == Receiver::Value {
            quote!(Value)
        } else {
            quote!(Shared)
        };
        if !self.in_library {
            self.withdraw_obligations(name);
            self.confirm(name, Obligation::ContainerMethod(quote!(#how #how First #how)));
        }
    }

    fn guess_collection(&self, expr: &Expr) -> Option<CollectionKind> {
        let likely =
            || self.types.read(&self.likely_type(expr)?).collection_kind().filter(|_| self.needs_lowering(expr));
        self.guess_ty(expr).collection_kind().or_else(likely)
    }

    /// The definition of a call that makes an iterator over a collection.
    pub fn collection_source(&self, call: &ExprMethodCall) -> Option<Definition> {
        let name = call.method.to_string();
        library::named(&[Owner::Deque, Owner::Map], &name).filter(|_| name != "into_iter")?;
        library::named(&[owner(self.guess_collection(&call.receiver)?)], &name).filter(Definition::gives_iterator)
    }

    /// The iterator that `method` makes of `receiver`.
    pub fn iterate_collection(&mut self, receiver: Val, method: Definition, call: &ExprMethodCall) -> Lowered<Val> {
        self.confirm_collection_method(&call.method, method);
        let view = self.view(receiver).and_then(|view| self.receiver_for(view, method.writes()))?;
        let bounds = match (call.args.first().map(bare), method.owner) {
            (None, _) => Vec::new(),
            (Some(Expr::Range(range)), Owner::Deque) => {
                let (start, end, _) = self.range_bounds(&view, range)?;
                vec![start.into(), end.into()]
            }
            (Some(_), Owner::Deque) => return self.refuse("write this range out, as in `start..end`"),
            (Some(keys), _) => vec![self.opaque(keys, None, Ty::Constant)?],
        };
        let view = self.lend(view);
        match method.has_body() {
            true => self.define(method, [vec![Val::Ref(view)], bounds].concat()),
            false => Ok(Val::Iter(self.references_into(view))),
        }
    }

    /// `IntoIterator::into_iter` on a map or a reference to one.
    pub fn iterate_map(&mut self, map: Val) -> Lowered<Val> {
        let is_borrowed = matches!(self.ty(&map), Ty::Ref(_));
        let view = self.view(map.clone())?;
        let name = match map {
            Val::Ref(View { mutable: true, .. }) => "iter_mut",
            _ if is_borrowed => "iter",
            _ => "into_iter",
        };
        self.library(Owner::Map, name, vec![Val::Ref(view)])
    }

    /// Lowers `map.entry(key).or_insert(value)` or the like, if that is what the call is.
    pub(super) fn entry_call(&mut self, call: &ExprMethodCall) -> Option<Lowered<Val>> {
        let (entry, chain) = entry_chain(call).filter(|_| !self.in_library)?;
        Some(self.lazy(&entry.receiver, None).and_then(|map| {
            let map = Val::Ref(self.view(map).and_then(|view| self.receiver_for(view, true))?);
            let key = self.expr(&entry.args[0])?;
            let at = self.new_key(&map, key, Operand::FALSE.into())?;
            self.confirm_collection_method(
                &entry.method,
                library::named(&[Owner::Map], "entry").expect("it is listed"),
            );
            chain.into_iter().try_fold(Val::UNIT, |_, link| {
                let args = [vec![map.clone(), at.clone()], self.exprs(&link.args)?].concat();
                self.library(Owner::Entry, &link.method.to_string(), args)
            })
        }))
    }

    /// The definition of `target.name(args)`, if `target` is taken for a collection that a derivative may reach.
    pub(super) fn collection_method(&self, target: &Val, name: &str, args: &[Val]) -> Option<Definition> {
        let is_by_key = matches!(name, "get" | "get_mut" | "remove")
            && matches!(args, [key] if matches!(self.ty(key), Ty::Ref(_)))
            && self.ty(target) == Ty::Unknown
            && self.is_tracked(target);
        let is_private = self.in_library && matches!(name, "__find" | "__remove" | "__set");
        let kind = self.collection_kind(target).or((is_by_key || is_private).then_some(CollectionKind::HashMap))?;
        let refused = || library::named(&[owner(kind)], name).filter(|method| method.is(Mark::Refused));
        let method = library::find(&[owner(kind)], name, Form::Arity(args.len() + 1)).or_else(refused)?;
        let takes_active = args.iter().any(|arg| self.is_tracked(arg));
        (self.in_library || self.is_tracked(target) || method.writes() && (takes_active || method.lends()))
            .then_some(method)
    }

    pub(super) fn call_collection_method(&mut self, target: Val, method: Definition, args: &[Val]) -> Lowered<Val> {
        if method.is(Mark::Refused) {
            let message = match method.name {
                "entry" => {
                    "an entry of active values has to end in `or_insert`, `or_insert_with` or `or_default`".to_owned()
                }
                name => format!("`{name}` is not supported on active values; write it as a loop"),
            };
            self.errors.at(self.span, &message);
            return self.refuse(&message);
        }
        self.confirm_collection_method(&syn::Ident::new(method.name, self.span), method);
        self.sequence_method(target, method, args)
    }

    /// `map[key]`, if `map` is taken for one of active values.
    pub fn map_element(&mut self, map: &View, key: &Val) -> Option<Lowered<Val>> {
        let whole = Val::Place(map.clone());
        let is_map = self.is_map(&whole) || self.ty(&whole) == Ty::Unknown && matches!(self.ty(key), Ty::Ref(_));
        (is_map && self.is_tracked(&whole) && self.ty(key) != Ty::Key).then(|| {
            let args = [Arg::Ref(map.place.clone()), self.arg(key.clone())?];
            let code = quote!(__rt::Key::found(__arg0.get_key_value(__arg1).unzip().0).expected());
            Ok(Val::Place(View::shared(map.place.then(Step::Index(self.plain_op(code, args, Ty::Key))))))
        })
    }

    /// Collects into a collection. `len` is the number of items, if that is known beforehand.
    pub fn collect_into(&mut self, items: Iter, len: Option<Operand>, spelled: &Type) -> Lowered<Val> {
        let kind = self.types.read(spelled).collection_kind().expect("it is a collection");
        let empty = self.with_room(spelled, len.clone().unwrap_or(Operand::int(0)));
        if len.is_none() {
            self.collection_intrinsic("__any_room", &[empty.clone().into()], "")?;
        }
        self.library(owner(kind), "__collect", vec![empty.into(), Val::Iter(items)])
    }

    /// The type of the field that a `collect()` fills in a struct literal, if that is not a `Vec`.
    pub(super) fn collected_field(&self, call: &ExprMethodCall) -> Option<Type> {
        let is_call = |expr: &Expr| matches!(bare(expr), Expr::MethodCall(it) if Site::from(&it.method) == Site::from(&call.method));
        let mut found = None;
        if call.method != "collect" || self.in_library {
            return None;
        }
        Node::walk_block(self.body, &mut |node| {
            if let Node::Expr(Expr::Struct(literal)) = node
                && let Some(field) = literal.fields.iter().find(|field| is_call(&field.expr))
            {
                found = self.likely.field_of(&literal.path, &member_name(&field.member));
            }
            true
        });
        // The struct's own names for things may mean nothing here.
        let ty = found?;
        Some(match self.types.read(&ty).collection_kind() {
            Some(CollectionKind::Deque) => parse_quote!(__rt::VecDeque<_>),
            Some(CollectionKind::HashMap) => parse_quote!(__rt::HashMap<_, _, _>),
            Some(CollectionKind::BTreeMap) => parse_quote!(__rt::BTreeMap<_, _>),
            None => last_segment(&ty).filter(|last| last.ident == "Box").map(|_| parse_quote!(__rt::Box<[_]>))?,
        })
    }

    /// In `map.entry(key).or_default().push(active)`, the value reaches the map, though that was taken for a constant.
    pub(super) fn promote_collections_under(&mut self, call: &ExprMethodCall) {
        if matches!(bare(&call.receiver), Expr::MethodCall(_)) && call.args.iter().any(|arg| self.needs_lowering(arg)) {
            let written = self.scope.written(&call.receiver).into_iter();
            let roots: Vec<_> =
                written.filter(|val| self.collection_kind(val).is_some()).filter_map(|val| val.root()).collect();
            roots.into_iter().for_each(|root| self.promote(root));
        }
    }

    /// `Map::from([(key, value), ..])`. No array is made, since the keys need not be `Differentiable`.
    pub fn map_literal(&mut self, path: &ExprPath, call: &syn::ExprCall) -> Option<Lowered<Val>> {
        let Expr::Array(pairs) = bare(call.args.first()?) else { return None };
        let kind = self.guess_collection_function(path)?.collection_kind()?;
        let is_of_pairs = pairs.elems.iter().all(|pair| matches!(bare(pair), Expr::Tuple(_)));
        let is_literal = kind != CollectionKind::Deque && is_of_pairs && last_name(&path.path) == "from";
        let spelled = with_inferred_arguments(owner_type(path)?);
        (is_literal && self.needs_lowering(&call.args[0])).then(|| {
            self.confirm_item(path, quote!(::core::convert::From));
            let pairs = self.exprs(&pairs.elems)?;
            let empty = self.with_room(&spelled, Operand::int(pairs.len()));
            let map = self.state("map", empty);
            self.tracked.insert(map);
            for pair in pairs {
                self.library(Owner::Map, "__set", [&[Val::Ref(View::exclusive(map))], pair.parts()].concat())?;
            }
            Ok(self.load(map.into()).into())
        })
    }

    fn with_room(&mut self, ty: &Type, len: Operand) -> Operand {
        self.plain_op(quote!(<#ty as __rt::WithRoom>::with_room(__arg0)), [len.into()], self.types.read(ty))
    }

    /// A call of one of a collection's own functions, if that is what the path names.
    pub fn collection_function(&mut self, path: &ExprPath, args: &[Val]) -> Option<Lowered<Val>> {
        let (ty, spelled) = (self.guess_collection_function(path)?, owner_type(path)?);
        Some(match (last_name(&path.path).as_str(), args) {
            ("from" | "from_iter", [items]) if self.is_tracked(items) => {
                let only =
                    if last_name(&path.path) == "from" { quote!(convert::From) } else { quote!(iter::FromIterator) };
                self.confirm_item(path, quote!(::core::#only));
                let method = Method { expected: Some(&with_inferred_arguments(spelled)), ..Method::named("collect") };
                self.iterate(items.clone()).and_then(|items| self.iterator_method(items, &method, Vec::new()))
            }
            _ if args.iter().any(|arg| self.is_tracked(arg)) => return None,
            ("new" | "default" | "from" | "with_capacity" | "with_hasher" | "with_capacity_and_hasher", _) => {
                let names = (0..args.len()).map(|index| quote::format_ident!("__arg{index}"));
                self.args(args.to_vec()).map(|args| self.plain_op(quote!(#path(#(#names),*)), args, ty).into())
            }
            _ => return None,
        })
    }

    /// The type of what such a call makes.
    pub fn guess_collection_function(&self, path: &ExprPath) -> Option<Ty> {
        let makes = |name: &str| matches!(name, "new" | "default" | "from" | "from_iter") || name.starts_with("with_");
        let ty = self.types.read(&makes(&last_name(&path.path)).then(|| owner_type(path))??);
        matches!(ty, Ty::Collection(..)).then_some(ty)
    }
}

/// The `Type` of `Type::function`.
fn owner_type(function: &ExprPath) -> Option<Type> {
    let (mut path, count) = (function.path.clone(), function.path.segments.len());
    path.segments = function.path.segments.iter().take(count - 1).cloned().collect();
    (count > 1 && function.qself.is_none()).then(|| parse_quote!(#path))
}

/// A type, unlike a path in an expression, cannot leave its arguments out.
fn with_inferred_arguments(ty: Type) -> Type {
    let last = last_segment(&ty).filter(|last| last.arguments.is_none());
    match last.and_then(|last| CollectionKind::named(&last.ident.to_string())) {
        Some(CollectionKind::Deque) => parse_quote!(#ty<_>),
        Some(_) => parse_quote!(#ty<_, _>),
        None => ty,
    }
}
