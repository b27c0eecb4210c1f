//! The types and bounds in generated signatures.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Type, WherePredicate, parse_quote};

use super::closure_types::as_changing;
use crate::abi;
use crate::ir::{SeqKind, Ty};
use crate::syntax::lending::lent_parts;
use crate::syntax::objects::has_tangent;
use crate::syntax::objects::is_erased;
use crate::syntax::options::Options;
use crate::syntax::signature::{OwnerKind, Parameter, Passing, Signature};
use crate::syntax::types::{bare, find_type, first_argument, has_lifetime, last_segment};
use crate::syntax::walk::idents;
use crate::syntax::walk::rewrite_type;
use crate::visit::{self, VisitMut};

/// A function's signature, and how the code that is generated for it names things.
pub struct Api<'a> {
    pub signature: &'a Signature,
    /// The path to the runtime, as a signature spells it.
    pub rt: TokenStream,
    /// What the sweeps call the runtime, after the [imports](Self::imports).
    pub alias: Ident,
    pub visibility: TokenStream,
}

pub fn runtime_path(options: &Options) -> TokenStream {
    let runtime = &options.runtime;
    quote!(#runtime::__private)
}

impl<'a> Api<'a> {
    pub fn new(signature: &'a Signature, options: &Options) -> Self {
        Self { signature, rt: runtime_path(options), alias: format_ident!("rt"), visibility: TokenStream::new() }
    }

    /// The same, for a signature that is derived from this one.
    pub fn of<'b>(&self, signature: &'b Signature) -> Api<'b> {
        Api { signature, rt: self.rt.clone(), alias: self.alias.clone(), visibility: self.visibility.clone() }
    }

    /// The active parameters.
    pub fn active(&self) -> impl Iterator<Item = &'a Parameter> + use<'a> {
        self.signature.params.iter().filter(|param| param.is_active)
    }
}

impl Api<'_> {
    /// What a body starts with. Only the siblings in a trait have no block around them that names the runtime.
    pub fn imports(&self) -> TokenStream {
        let Self { rt, alias, .. } = self;
        if self.signature.owner.is_trait() {
            quote!(use #rt::{self as #alias, prelude::*};)
        } else {
            quote!(use #rt::prelude::*;)
        }
    }

    /// The index of one of this signature's own parameters.
    pub fn position(&self, param: &Parameter) -> usize {
        self.signature.params.iter().position(|own| std::ptr::eq(own, param)).expect("it is of this signature")
    }

    /// What a hidden function that is not made from IR calls a parameter. It cannot bind `self` anew.
    pub fn value_name(&self, param: &Parameter) -> Ident {
        if param.is_receiver { self.local("own_", param) } else { param.name.clone() }
    }

    /// Whether it is passed by value, and is `Copy` by its spelling.
    pub fn is_copy(&self, param: &Parameter) -> bool {
        param.passing == Passing::Value && self.signature.types.read(&param.ty).is_copy()
    }

    /// The runtime's marker for whether it is active.
    pub fn kind(&self, param: &Parameter) -> TokenStream {
        let rt = &self.rt;
        if param.is_active { quote!(#rt::Active) } else { quote!(#rt::Constant) }
    }

    /// A statement that panics unless `derivative` has the shape of `value`, a `ty`. Floats need none.
    pub fn check_shape(&self, what: &str, ty: &Type, value: &TokenStream, derivative: &TokenStream) -> TokenStream {
        let (rt, is_float) = (&self.rt, self.signature.types.read(ty).is_float());
        if is_float { TokenStream::new() } else { quote!(#rt::check_shape(#what, #value, #derivative);) }
    }

    /// `<ty as Differentiable>::Tangent`, spelled out where the spelling allows, so that it reads well in the docs.
    pub fn tangent(&self, ty: &Type) -> TokenStream {
        let rt = &self.rt;
        if self.signature.lender.is_some() && !lent_parts(ty).is_empty() {
            return self.tangent(&self.replace_lent(ty, &|_| quote!(())));
        }
        match (bare(ty), self.signature.types.read(ty)) {
            (_, Ty::Float(_)) => ty.to_token_stream(),
            // It may be the trait's `Self`, whose bound there keeps rustc from looking inside it.
            (other, Ty::Seq(SeqKind::Array | SeqKind::Vec, _) | Ty::Tuple(_) | Ty::Maybe(_))
                if self.signature.owner.kind == OwnerKind::TraitImpl
                    && self.signature.owner.generics.type_params().next().is_some()
                    && !has_lifetime(other) =>
            {
                quote!(<#other as #rt::Differentiable>::Tangent)
            }
            (Type::Reference(_), Ty::Ref(target)) if *target == Ty::Constant => quote!(#rt::NoTangent),
            (Type::Reference(reference), _) => self.tangent(&reference.elem),
            (Type::Slice(slice), _) => {
                let element = self.tangent(&slice.elem);
                quote!(#rt::Vec<#element>)
            }
            (Type::Array(array), _) => {
                let (element, len) = (self.tangent(&array.elem), &array.len);
                quote!([#element; #len])
            }
            (Type::Tuple(tuple), _) if !tuple.elems.is_empty() => {
                let items = tuple.elems.iter().map(|item| self.tangent(item));
                quote!((#(#items,)*))
            }
            (other, _) => match last_segment(other)
                .filter(|s| s.ident == "Vec" || s.ident == "Option")
                .zip(last_segment(other).and_then(first_argument))
            {
                Some((segment, inner)) => {
                    let (container, inner) = (&segment.ident, self.tangent(inner));
                    quote!(#rt::#container<#inner>)
                }
                None => {
                    let ty = without_lifetimes(&self.with_self_spelled(other));
                    let rt = respan(rt, other.span());
                    quote_spanned!(other.span()=> <#ty as #rt::Differentiable>::Tangent)
                }
            },
        }
    }

    /// The type, with a name for `Self` if that hides a lifetime.
    fn with_self_spelled(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        if let Some(own) = self.signature.owner.borrowing_type() {
            rewrite_type(&mut ty, &mut |ty| {
                if matches!(ty, Type::Path(path) if path.path.is_ident("Self")) {
                    *ty = own.clone();
                }
            });
        }
        ty
    }

    /// What a parameter's gradient argument points to.
    pub fn gradient(&self, param: &Parameter) -> TokenStream {
        self.gradient_of(&param.referent)
    }

    pub fn borrowed_gradient(&self, param: &Parameter) -> TokenStream {
        let gradient = self.gradient(param);
        quote!(&mut #gradient)
    }

    pub fn gradient_of(&self, referent: &Type) -> TokenStream {
        match bare(referent) {
            Type::Slice(slice) => {
                let element = self.tangent(&slice.elem);
                quote!([#element])
            }
            object if is_erased(object) => {
                let rt = &self.rt;
                quote!(#rt::__ErasedTangent)
            }
            other => self.tangent(other),
        }
    }

    /// The function's generics, with the bounds that differentiating it adds.
    pub fn generics(&self) -> Generics {
        let (signature, rt) = (self.signature, &self.rt);
        let mut generics = signature.generics.clone();
        let mut bounds = self.bounds_on(&signature.generics);
        // A call through `dyn` needs that of the trait's arguments.
        let is_in_object = |name: &&Ident| {
            let has = |ty: &Type| matches!(ty, Type::TraitObject(it) if has_tangent(it) && idents(it).contains(name));
            signature.params.iter().any(|param| find_type(&param.ty, &has).is_some())
        };
        let names = signature.generics.type_params().map(|param| &param.ident);
        bounds.extend(names.filter(is_in_object).map(|name| -> WherePredicate { parse_quote!(#name: 'static) }));
        match signature.owner.kind {
            OwnerKind::Free => {}
            OwnerKind::Inherent => bounds.extend(self.bounds_on(&signature.owner.generics)),
            // An impl's method may not ask for more than the trait's, so the impl itself carries its bounds.
            OwnerKind::Trait | OwnerKind::TraitImpl => {
                bounds.push(parse_quote!(Self: ::core::marker::Sized));
                if signature.owner.kind == OwnerKind::Trait {
                    bounds.extend(self.bounds_on(&signature.owner.generics));
                    bounds.extend(
                        self.is_active_type("Self")
                            .then(|| parse_quote!(Self: #rt::Differentiable<Passing = #rt::ByValue>)),
                    );
                }
            }
        }
        // Its tangent is named as that of the same type with `'static` for each lifetime.
        let outliving = signature.owner.generics.type_params().filter(|_| signature.owner.borrowing_type().is_some());
        bounds
            .extend(outliving.map(|syn::TypeParam { ident, .. }| -> WherePredicate { parse_quote!(#ident: 'static) }));
        generics.make_where_clause().predicates.extend(bounds);
        generics
    }

    pub fn bounds_on(&self, generics: &Generics) -> Vec<WherePredicate> {
        let rt = &self.rt;
        let bound = |name: &Ident| match self.signature.types.floats.contains(&name.to_string()) {
            true => Some(parse_quote!(#name: #rt::Real)),
            false => self
                .is_active_type(&name.to_string())
                .then(|| parse_quote!(#name: #rt::Differentiable<Passing = #rt::ByValue>)),
        };
        generics.type_params().filter_map(|param| bound(&param.ident)).collect()
    }

    /// Whether the name is part of the type of an active parameter or of the result.
    pub(super) fn is_active_type(&self, name: &str) -> bool {
        let has = |ty: &Type, name: &str| {
            find_type(ty, &|part| matches!(part, Type::Path(ty) if ty.path.segments[0].ident == name)).is_some()
        };
        let result = self.signature.pair.as_ref().map_or(&self.signature.output, |pair| &pair.elems[0]);
        let is_in_signature = |name: &str| self.active().map(|param| &param.ty).chain([result]).any(|ty| has(ty, name));
        is_in_signature(name) || self.signature.owner.self_ty.iter().any(|ty| has(ty, name) && is_in_signature("Self"))
    }

    pub fn is_linearized(&self) -> bool {
        abi::is_linearized(&self.signature.name.to_string())
    }

    /// The generic arguments of a hidden function that its public siblings spell out.
    pub fn turbofish(&self) -> Vec<Ident> {
        let mut generics = self.signature.generics.clone();
        self.remove_closure_types(&mut generics);
        generic_names(&generics)
    }

    /// The generics, parameter types and result of a method that takes its receiver as an ordinary parameter. Without
    /// `self`, the result has to say what it borrows from.
    pub fn without_self(&self, generics: &Generics) -> (Generics, Vec<TokenStream>, Type) {
        let (mut generics, mut output) = (generics.clone(), self.signature.output.clone());
        let mut types: Vec<_> = self.signature.params.iter().map(|param| self.passed_type(param)).collect();
        if let Type::Reference(mut borrow) = self.signature.params[0].ty.clone() {
            if borrow.lifetime.is_none() {
                generics.params.insert(0, parse_quote!('lent));
            }
            LifetimeNamer(borrow.lifetime.get_or_insert(parse_quote!('lent))).visit_type_mut(&mut output);
            types[0] = quote!(#borrow);
        }
        (generics, types, output)
    }

    /// The generics of an operator's rule, and the same without lifetimes. A residual's type names its operands' types
    /// with `'static` for every lifetime.
    pub fn generics_of_residual(&self) -> [Generics; 2] {
        let (mut generics, names) = (self.generics(), self.signature.generics.type_params().map(|param| &param.ident));
        let outlive = names.map(|name| -> WherePredicate { parse_quote!(#name: 'static) });
        generics.make_where_clause().predicates.extend(outlive);
        let mut owned = generics.clone();
        owned.params.retain(|param| !matches!(param, syn::GenericParam::Lifetime(_)));
        [generics, owned]
    }

    /// The name of a generated function: as it is in a free function's companion, and otherwise after the method's.
    pub fn sibling(&self, suffix: &str) -> Ident {
        match self.signature.owner.kind {
            OwnerKind::Free => format_ident!("{suffix}"),
            _ => format_ident!("{}_{suffix}", self.signature.name),
        }
    }

    /// The name of a function that only its siblings call.
    pub fn hidden_sibling(&self, suffix: &str) -> Ident {
        self.sibling(&format!("{}{suffix}", if self.is_free() { "__" } else { "_shared_" }))
    }

    /// What an `impl Trait` in the result of a function with these generics may depend on.
    pub fn captured(&self, generics: &Generics) -> TokenStream {
        let owner = &self.signature.owner.generics;
        let lifetimes = owner.lifetimes().filter(|_| self.signature.owner.borrowing_type().is_none());
        let (lifetimes, names) =
            (lifetimes.map(|param| &param.lifetime), [generic_names(owner), generic_names(generics)].concat());
        let in_trait = (self.signature.owner.kind == OwnerKind::Trait).then(|| quote!(Self,));
        quote!(#(#lifetimes,)* #in_trait #(#names,)*)
    }

    /// The type that `grad` returns.
    pub fn gradients(&self) -> TokenStream {
        self.gathered(&|param| self.tangent(&param.referent))
    }

    pub fn grouped_gradients(&self) -> TokenStream {
        self.grouped(&|param| self.tangent(&param.referent))
    }

    /// What makes a result into the type that the function declares.
    pub fn as_declared(&self) -> Option<TokenStream> {
        self.signature.pair.as_ref().map(|_| quote!(.into_pair()))
    }

    pub fn returns_float(&self) -> bool {
        self.signature.types.read(&self.signature.output).is_float()
    }

    /// Whether the result is a float, as far as its spelling shows.
    pub fn may_return_float(&self) -> bool {
        matches!(self.signature.types.read(&self.signature.output), Ty::Float(_) | Ty::Unknown)
    }

    /// If the result is a `Result` or an `Option` of a float: that float's type.
    pub fn fallible_float(&self) -> Option<&Type> {
        let is_maybe =
            matches!(self.signature.types.read(&self.signature.output), Ty::Maybe(inner) if inner.is_float());
        last_segment(&self.signature.output).and_then(first_argument).filter(|_| is_maybe)
    }

    /// The generics of a function that needs a float result. The bound fails where it is called, not here.
    pub fn float_result_generics(&self) -> Generics {
        let (mut generics, rt, output) = (self.generics(), &self.rt, &self.signature.output);
        if !self.returns_float() {
            let tangent = self.tangent(output);
            generics.make_where_clause().predicates.push(parse_quote!(for<'deferred> #tangent: #rt::FloatResult));
        }
        generics
    }

    /// Leaves out functions that make whole gradients, where a slice's would need an allocator that is not there.
    pub fn if_gradients_exist(&self, functions: TokenStream) -> TokenStream {
        let is_slice = |ty: &Type| matches!(ty, Type::Slice(_));
        let (has_slice, rt) = (self.active().any(|param| find_type(&param.ty, &is_slice).is_some()), &self.rt);
        if has_slice { quote!(#rt::if_alloc! { #functions }) } else { functions }
    }

    /// The parameter as a generated function declares it.
    pub fn declaration(&self, param: &Parameter) -> TokenStream {
        let (name, ty) = (&param.name, &param.ty);
        match (param.is_receiver, bare(ty)) {
            (true, Type::Reference(reference)) => {
                let (lifetime, mutability) = (&reference.lifetime, &reference.mutability);
                quote!(&#lifetime #mutability #name)
            }
            (true, _) => quote!(#name),
            (false, _) => quote!(#name: #ty),
        }
    }
}

/// Gives every elided lifetime this name.
struct LifetimeNamer<'a>(&'a syn::Lifetime);

impl VisitMut for LifetimeNamer<'_> {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| self.0.clone());
        visit::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.0.clone();
        }
    }
}

/// A reference to the value of a parameter, whichever way it is passed.
pub fn borrowed(param: &Parameter, name: &Ident) -> TokenStream {
    if param.passing == Passing::Value { quote!(&#name) } else { quote!(&*#name) }
}

/// The parameter as a hidden function takes it.
pub fn argument(param: &Parameter) -> TokenStream {
    let name = &param.name;
    match &param.closure {
        None => quote!(#name),
        Some(closure) if closure.may_change() => as_changing(closure, quote!(#name)),
        Some(_) => quote!(&#name),
    }
}

/// The name of an item. A parameter may have it too, and with this hygiene it passes over that.
pub fn past_parameters(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(Span::mixed_site().located_at(name.span()));
    name
}

/// The same tokens, so that errors about them point at `span`.
pub fn respan(tokens: &TokenStream, span: Span) -> TokenStream {
    let located = |mut token: proc_macro2::TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    tokens.clone().into_iter().map(located).collect()
}

/// A tangent borrows nothing, so its type must not depend on a lifetime.
pub fn without_lifetimes(ty: &Type) -> Type {
    struct Eraser;
    impl VisitMut for Eraser {
        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            *lifetime = parse_quote!('static);
        }
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime = Some(parse_quote!('static));
            self.visit_type_mut(&mut reference.elem);
        }
    }
    let mut ty = ty.clone();
    Eraser.visit_type_mut(&mut ty);
    ty
}

/// The names of the type and const parameters, in order.
pub fn generic_names(generics: &Generics) -> Vec<Ident> {
    let name = |param: &syn::GenericParam| match param {
        syn::GenericParam::Type(param) => Some(param.ident.clone()),
        syn::GenericParam::Const(param) => Some(param.ident.clone()),
        syn::GenericParam::Lifetime(_) => None,
    };
    generics.params.iter().filter_map(name).collect()
}
