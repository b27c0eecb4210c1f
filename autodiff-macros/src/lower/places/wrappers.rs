//! Types with a marked `Deref`, as the crate's source shows them. Their targets are reached by a lens.
//!
//! A method's receiver has its `*`s spelled out for the next attempt, so that all else sees the target.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident, Type, parse_quote};

use crate::ir::{Arg, Step, Ty};
use crate::lower::build::knowledge::Site;
use crate::lower::names::witness::Obligation;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::is_place;
use crate::syntax::members::{deref_target, field_type, function, index_methods, signatures};
use crate::syntax::types::{bare, first_argument, last_segment};
use crate::visit::{self, VisitMut};

/// Methods that a derive or a blanket impl may give the wrapper itself.
const COMMON: &[&str] = &[
    "clone",
    "clone_from",
    "to_owned",
    "to_string",
    "into",
    "into_iter",
    "try_into",
    "eq",
    "ne",
    "cmp",
    "partial_cmp",
    "borrow",
];

/// The body with as many `*`s before each of these methods' receivers.
pub fn with_derefs(body: &syn::Block, stars: &HashMap<Site, usize>) -> Option<syn::Block> {
    struct Speller<'a>(&'a HashMap<Site, usize>);

    impl VisitMut for Speller<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            visit::visit_expr_mut(self, expr);
            if let Expr::Macro(syn::ExprMacro { mac, .. }) = expr
                && let (true, tokens) = (mac.path.is_ident("vec"), &mac.tokens)
                && let Ok(mut elements) = syn::parse2::<Expr>(quote!([#tokens]))
            {
                self.visit_expr_mut(&mut elements);
                if let Some(TokenTree::Group(group)) = quote!(#elements).into_iter().next() {
                    mac.tokens = group.stream();
                }
            }
            let Expr::MethodCall(call) = expr else { return };
            for _ in 0..self.0.get(&Site::from(&call.method)).copied().unwrap_or(0) {
                let (receiver, star) = (&call.receiver, syn::Token![*](call.method.span()));
                *call.receiver = parse_quote!((#star #receiver));
            }
        }
    }

    let mut body = (!stars.is_empty()).then(|| body.clone())?;
    Speller(stars).visit_block_mut(&mut body);
    Some(body)
}

impl Lowerer<'_> {
    /// The wrapper that the value is, and how many references and boxes it is behind.
    fn wrapper(&self, val: &Val) -> Option<(Ident, usize)> {
        if self.likely.wrappers.is_empty() || self.in_library || !self.is_tracked(val) {
            return None;
        }
        let (place, mut depth) = match val {
            Val::Place(view) => (view.place.clone(), 0),
            Val::Ref(view) => (view.place.clone(), 1),
            other => (other.var()?.into(), 0),
        };
        let name = self.likely.name(&place).filter(|name| self.likely.wrappers.iter().any(|it| name == it))?;
        let whole = self.likely.ty(&place)?;
        let mut ty = &whole;
        while let Some(inner) = pointed_at(ty) {
            (ty, depth) = (inner, depth + 1);
        }
        deref_target(&name).map(|_| (name, depth))
    }

    /// `*val`
    pub fn explicit_deref(&mut self, val: Val) -> Lowered<Val> {
        let val = self.resolve_slot(val);
        match self.wrapper(&val) {
            Some((_, 0)) => self.pointee(val, 0, quote!(pointee)),
            _ => self.deref(val),
        }
    }

    /// What has the field.
    pub fn field_owner(&mut self, val: Val, member: &str) -> Lowered<Val> {
        match self.wrapper(&val) {
            Some((name, depth)) if field_type(&name, member).is_none() => self.pointee(val, depth, quote!(pointee)),
            _ => Ok(val),
        }
    }

    /// What is indexed.
    pub fn indexed_value(&mut self, val: Val) -> Lowered<Val> {
        match self.wrapper(&val) {
            Some((name, depth)) if index_methods(&name).next().is_none() => {
                self.pointee(val, depth, quote!(indexed_pointee))
            }
            _ => Ok(val),
        }
    }

    /// Borrows the target of each argument that is a reference to a wrapper, where the function takes one to that.
    pub fn coerce_wrappers(&mut self, callee: &Ident, args: &mut [Val]) -> Lowered<()> {
        for (position, arg) in args.iter_mut().rev().enumerate() {
            let Some((name, depth @ 1..)) = self.wrapper(arg) else { continue };
            let target = deref_target(&name);
            let wants_target = |signature: syn::Signature| match signature.inputs.iter().nth_back(position) {
                Some(syn::FnArg::Typed(typed)) => pointed_at(&typed.ty).is_some_and(|ty| {
                    let name = |ty| last_segment(ty).map(|last| &last.ident);
                    matches!(bare(ty), Type::Slice(_)) || target.as_ref().is_some_and(|target| name(target) == name(ty))
                }),
                _ => false,
            };
            let mut namesakes = signatures(callee, "fn").into_iter().peekable();
            if namesakes.peek().is_some() && namesakes.all(wants_target) {
                let target = self.pointee(arg.clone(), depth, quote!(pointee))?;
                *arg = self.reference_to(target);
            }
        }
        Ok(())
    }

    /// Notes the call if its receiver is a wrapper that has no such method.
    pub fn find_wrapped_receiver(&mut self, call: &ExprMethodCall) {
        if self.likely.wrappers.is_empty() || !is_place(&call.receiver) || COMMON.iter().any(|name| call.method == name)
        {
            return;
        }
        let site = Site::from(&call.method);
        if self.knowledge.derefs.contains_key(&site) {
            return self.confirm(&call.method, Obligation::Dereferenced);
        }
        let checkpoint = self.checkpoint();
        let wrapper = self.lazy(&call.receiver, None).ok().and_then(|val| {
            let val = self.resolve_slot(val);
            self.wrapper(&val)
        });
        self.rollback(&checkpoint);
        if let Some((_, depth)) = wrapper.filter(|(name, _)| function(Some(name), &call.method).is_none()) {
            self.knowledge.derefs.insert(site, depth + 1);
        }
    }

    fn pointee(&mut self, mut wrapper: Val, depth: usize, maker: TokenStream) -> Lowered<Val> {
        let deref_mut = Ident::new("deref_mut", self.span);
        let is_writable = self.wrapper(&wrapper).is_some_and(|(name, _)| function(Some(&name), &deref_mut).is_some());
        for _ in 0..depth {
            wrapper = self.deref(wrapper)?;
        }
        let whole = if let Val::Place(view) = wrapper { view } else { View::shared(self.spill(wrapper)?) };
        let code = quote_spanned!(Span::call_site().located_at(self.span)=> __rt::#maker(__arg0));
        let lens = self.pure(code, [Arg::Ref(whole.place.clone())], Ty::Lens);
        self.likely.pointees.extend(lens.var());
        let place = whole.place.then(Step::Through { lens, call: Site::from(self.span).0 });
        Ok(Val::Place(View { place, mutable: whole.mutable && is_writable }))
    }
}

fn pointed_at(ty: &Type) -> Option<&Type> {
    match bare(ty) {
        Type::Reference(reference) => Some(&reference.elem),
        other => last_segment(other).filter(|last| last.ident == "Box").and_then(first_argument),
    }
}
