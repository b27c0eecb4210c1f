//! The types that places likely have, going by the declarations in the crate's source.
//!
//! They only choose between ways to lower, each of which is right wherever it compiles.

use proc_macro2::Span;
use quote::quote;
use syn::{Expr, ExprMethodCall, Ident, ReceiverKind, Type};

use crate::ir::*;
use crate::lower::library::{self, Owner};
use crate::lower::{Lowerer, Val};
use crate::syntax::exprs;
use crate::syntax::indexing::is_located;
use crate::syntax::members::{
    deref_target, field_type, function, functions, has_borrowers, has_method, is_from_another_crate, lifetimes,
    made_type, maker, wrappers,
};
use crate::syntax::signature::Signature;
use crate::syntax::source::{Declaration, definitions};
use crate::syntax::types::{bare, first_argument, has_lifetime, last_segment};
use crate::syntax::walk::Node;

/// Where each variable's type can be read off. Few are ever asked for.
#[derive(Default)]
pub struct Likely {
    sources: VarMap<Source>,
    self_ty: Option<Type>,
    /// Whether any struct that borrows is in sight, which few crates have.
    may_have_borrowers: bool,
    /// The types that have a marked `Deref`.
    pub wrappers: Vec<String>,
    /// The lenses that lead through them.
    pub pointees: VarSet,
    /// A value with no derive is being made, which an active value's integer fields may go into.
    seeks_integers: bool,
    /// Arguments are being lowered that seem to change their receiver, but may only call its `&self` methods.
    pub seeks_readers: bool,
}

enum Source {
    Declared(Box<Type>),
    Copy(Place),
    /// A struct literal, or a call by a path.
    Made(syn::Path),
    Method(Place, Ident),
}

impl Likely {
    pub fn new(Signature { name, owner, .. }: &Signature) -> Self {
        Self {
            self_ty: owner.self_ty.clone(),
            may_have_borrowers: has_borrowers(name),
            wrappers: wrappers(name),
            ..Self::default()
        }
    }

    pub fn declare(&mut self, var: Var, ty: &Type) {
        self.may_have_borrowers |= last_segment(self.target(ty)).is_some() && has_lifetime(self.target(ty));
        self.sources.insert(var, Source::Declared(Box::new(ty.clone())));
    }

    pub fn follow(&mut self, inst: &Inst) {
        let copy = match (&inst.op, &inst.args[..]) {
            (Op::Use | Op::Construct(Constructor::Binding), _) => inst.result(),
            (Op::Store, [Arg::Mut(target), _]) => target.as_var().filter(|var| self.can_follow_into(*var, inst)),
            _ => None,
        };
        if let Some(result) = copy
            && let Some(source) =
                inst.args.last().and_then(Arg::source).filter(|source| self.sources.contains_key(&source.root))
        {
            self.sources.insert(result, Source::Copy(source));
        }
    }

    /// The source must not lead back to `target`, so it is a value of its own that `target` has yet to be given.
    fn can_follow_into(&self, target: Var, store: &Inst) -> bool {
        !self.sources.contains_key(&target) && store.args[1].operand().is_some()
    }

    pub fn note_made(&mut self, var: Var, expr: &Expr) {
        if let Some(path) = maker(expr) {
            self.sources.or_insert(var, Source::Made(path.clone()));
        }
    }

    pub fn note_method(&mut self, result: Var, receiver: Place, name: Ident) {
        self.sources.insert(result, Source::Method(receiver, name));
    }

    /// As it is declared, and so perhaps a reference.
    pub fn ty(&self, place: &Place) -> Option<Type> {
        let root = match self.sources.get(&place.root)? {
            Source::Declared(ty) => (**ty).clone(),
            Source::Copy(source) => self.ty(source)?,
            Source::Made(path) => made_type(path)?,
            Source::Method(receiver, name) => function(Some(&self.name(receiver)?), name)?.result()?,
        };
        place.path.iter().try_fold(root, |ty, step| self.after(&ty, step))
    }

    fn after(&self, ty: &Type, step: &Step) -> Option<Type> {
        match (self.target(ty), step) {
            (Type::Tuple(tuple), Step::Field(index)) => tuple.elems.get(index.parse().ok()?).cloned(),
            (ty, Step::Field(member)) => field_type(&last_segment(ty)?.ident, member),
            (Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }), Step::Index(_)) => {
                Some((**elem).clone())
            }
            (ty, Step::Index(_) | Step::Element(_) | Step::Payload) => {
                let is_standard =
                    |name: &Ident| ["Vec", "Option", "Result", "VecDeque"].iter().any(|standard| name == standard);
                last_segment(ty).filter(|last| is_standard(&last.ident)).and_then(first_argument).cloned()
            }
            (ty, Step::Through { lens, .. }) if lens.var().is_some_and(|lens| self.pointees.contains(&lens)) => {
                deref_target(&last_segment(ty)?.ident)
            }
            (ty, Step::Deref | Step::Range { .. }) => Some(ty.clone()),
            _ => None,
        }
    }

    /// What is behind any references and boxes.
    fn target<'a>(&'a self, ty: &'a Type) -> &'a Type {
        let inner = match (bare(ty), last_segment(ty)) {
            (Type::Reference(reference), _) => Some(&*reference.elem),
            (_, Some(last)) if last.ident == "Box" => first_argument(last),
            (_, Some(last)) if last.ident == "Self" => self.self_ty.as_ref(),
            _ => None,
        };
        inner.map_or(bare(ty), |inner| self.target(inner))
    }

    /// The type of a field of the struct that a literal names.
    pub fn field_of(&self, literal: &syn::Path, member: &str) -> Option<Type> {
        self.after(&syn::parse_quote!(#literal), &Step::Field(member.to_owned()))
    }

    pub fn is_result(&self, var: Var) -> bool {
        let is_result =
            |name: &Ident| name == "Result" || definitions(name) == [Declaration::Alias("Result".to_owned())];
        self.ty(&var.into()).is_some_and(|ty| last_segment(&ty).is_some_and(|last| is_result(&last.ident)))
    }

    pub fn name(&self, place: &Place) -> Option<Ident> {
        Some(last_segment(self.target(&self.ty(place)?))?.ident.clone())
    }

    /// That of the receiver of the call that gave `result`.
    pub fn receiver_name(&self, result: Var) -> Option<Ident> {
        let Source::Method(receiver, _) = self.sources.get(&result)? else { return None };
        self.name(receiver).filter(|name| {
            !matches!(definitions(name)[..], [Declaration::Alias(_)]) && !self.wrappers.iter().any(|it| name == it)
        })
    }

    pub fn tuple_len(&self, place: &Place) -> Option<usize> {
        if let Type::Tuple(tuple) = self.target(&self.ty(place)?) { Some(tuple.elems.len()) } else { None }
    }

    /// Marks the variables that hold a reference where their types in the IR show none. A call's result that is itself
    /// one needs no mark, unless it goes into a `mut` variable.
    pub fn mark_borrowers(&self, Function { vars, body, .. }: &mut Function) {
        for var in self.sources.keys() {
            let (info, source) = (&vars[var], &self.sources[&var]);
            let is_named_and_mutable = matches!((&info.role, &info.name), (Role::Mutable, Name::Given(_)));
            let is_field = matches!(source, Source::Copy(place) if place.passes_field());
            if info.role.is_owned() && !info.ty.is_fully_known() && (is_named_and_mutable || self.may_have_borrowers) {
                vars[var].borrows = self.ty(&var.into()).is_some_and(|ty| match bare(&ty) {
                    Type::Reference(reference)
                        if reference.lifetime.as_ref().is_some_and(|it| it.ident == "static") =>
                    {
                        false
                    }
                    Type::Reference(reference) => is_named_and_mutable || is_field || self.is_borrower(&reference.elem),
                    other => self.is_borrower(other),
                });
            }
        }
        each_inst(body, &mut |inst| {
            let is_borrower =
                |arg: &Arg| arg.source().and_then(|place| place.as_var()).is_some_and(|var| vars[var].borrows);
            if matches!(inst.op, Op::Use | Op::Store | Op::Push | Op::Construct(_)) && inst.args.iter().any(is_borrower)
            {
                let holders = inst.results.iter().copied().chain(inst.written().map(|place| place.root));
                holders.for_each(|var| vars[var].borrows |= !vars[var].ty.is_fully_known());
            }
        });
    }

    /// Whether it has a struct in it that borrows. Other crates' views know how to be copied.
    fn is_borrower(&self, ty: &Type) -> bool {
        Node::Type(ty).any(&|node| {
            let Node::Type(part @ Type::Path(_)) = node else { return false };
            last_segment(self.target(part)).is_some_and(|last| {
                lifetimes(&last.ident) > 0 || has_lifetime(part) && is_from_another_crate(&last.ident)
            })
        })
    }

    /// Whether the method is one that is sought for taking `&self`.
    pub fn is_reader(&self, receiver: &Place, method: &str, span: Span) -> bool {
        let declared = || function(Some(&self.name(receiver)?), &Ident::new(method, span))?.signature();
        let is_shared = |receiver: &syn::Receiver| matches!(receiver.kind, ReceiverKind::Reference(_, _, None));
        self.seeks_readers
            && !method.starts_with("r#")
            && declared().is_some_and(|it| it.receiver().is_some_and(is_shared))
    }

    /// Whether indexing it takes its own fields, which its tangent does not have.
    pub fn is_located(&self, place: &Place) -> bool {
        self.name(place).is_some_and(|name| is_located(&name))
    }
}

impl Lowerer<'_> {
    pub fn seeking_integers<T>(&mut self, seeks: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.likely.seeks_integers;
        self.likely.seeks_integers |= seeks;
        let lowered = lower(self);
        self.likely.seeks_integers = outer;
        lowered
    }

    /// Reads a place that is sought for being an integer.
    pub fn likely_integer(&mut self, val: &Val) -> Option<Val> {
        let (Val::Place(view), true) = (val, self.likely.seeks_integers) else { return None };
        let (ty, is_unknown) = (self.likely.ty(&view.place)?, self.ty(val) == Ty::Unknown);
        (is_unknown && self.is_tracked(val) && self.types.read(&ty) == Ty::Int)
            .then(|| self.pure(quote!(__rt::constant(__arg0)), [Arg::Read(view.place.clone())], Ty::Int).into())
    }

    /// The same for an expression that has not been lowered.
    pub fn likely_type(&self, expr: &Expr) -> Option<Type> {
        let after = |whole: &Expr, step| self.likely.after(&self.likely_type(whole)?, &step);
        match exprs::bare(expr) {
            Expr::Path(path) => match self.scope.val(path.path.get_ident()?)? {
                Val::Place(view) | Val::Ref(view) => self.likely.ty(&view.place),
                other => self.likely.ty(&other.var()?.into()),
            },
            Expr::Field(field) => after(&field.base, Step::Field(exprs::member_name(&field.member))),
            Expr::Index(index) => after(&index.expr, Step::Index(Operand::UNIT)),
            Expr::Try(attempt) => after(&attempt.expr, Step::Payload),
            Expr::Reference(borrow) => self.likely_type(&borrow.expr),
            Expr::MethodCall(call) if functions(&call.method).is_empty() => None,
            Expr::MethodCall(call) => {
                let receiver = self.likely_type(&call.receiver)?;
                function(Some(&last_segment(self.likely.target(&receiver))?.ident), &call.method)?.result()
            }
            Expr::Call(call) if !exprs::as_path(&call.func)?.get_ident().is_some_and(|name| self.scope.has(name)) => {
                made_type(maker(expr)?)
            }
            _ => None,
        }
    }

    /// Notes the call if it has the name of a container's method, and its receiver's type declares one of its own.
    pub fn find_own_method(&mut self, call: &ExprMethodCall) {
        let name = call.method.to_string();
        // These are plain calls in any case, and so need no attribute.
        let only_looks = name.starts_with("is_") || matches!(name.as_str(), "len" | "capacity");
        let standard = library::named(&[Owner::Slice, Owner::Vec, Owner::Option, Owner::Bool], &name);
        if self.in_library
            || only_looks
            || standard.is_none_or(|method| method.gives_iterator())
            || self.is_own_method(&call.method)
            || functions(&call.method).iter().all(|function| function.owner.is_none())
        {
            return;
        }
        let checkpoint = self.checkpoint();
        let receiver = self.lazy(&call.receiver, None).map(|receiver| self.autoderef(receiver));
        self.rollback(&checkpoint);
        let place = match receiver {
            Ok(Val::Place(view)) => Some(view.place),
            other => other.ok().and_then(|val| val.var()).map(Place::from),
        };
        if place.and_then(|place| self.likely.name(&place)).is_some_and(|owner| has_method(&owner, &call.method)) {
            self.knowledge.own_methods.add(call.method.span());
        }
    }
}
