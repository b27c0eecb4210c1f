//! A function's signature: which parameters are active, and how each is passed.

use proc_macro2::{Span, TokenStream};
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{FnArg, Generics, Ident, Pat, ReceiverKind, ReturnType, Type, parse_quote};

use super::closures::ClosureBound;
use super::lending::lent_parts;
use super::lists::{self, Lists};
use super::objects::has_tangent;
use super::options::Options;
use super::pointers::is_pointer;
use super::types::{
    Types, bare, find_type, first_argument, has_lifetime, last_segment, spell_static_keys, spell_view_lifetimes,
};
use super::underived::{Underived, lacking_derive};
use super::walk::{idents, rewrite_type};
use crate::errors::Errors;
use crate::ir::{Name, Role, Ty, Var, Vars};

/// The item that a function is declared in.
#[derive(Clone, Default)]
pub struct Owner {
    pub kind: OwnerKind,
    pub generics: Generics,
    pub self_ty: Option<Type>,
    /// The trait that an `impl` is of.
    pub implemented: Option<syn::Path>,
}

impl Owner {
    /// `Self`, in an inherent `impl` of a type that borrows. Pullbacks must not depend on its lifetimes.
    pub fn borrowing_type(&self) -> Option<&Type> {
        self.self_ty.as_ref().filter(|ty| self.kind == OwnerKind::Inherent && has_lifetime(ty))
    }

    /// The trait of an `impl` whose derivatives are inherent functions, because that trait is not marked.
    pub fn unmarked_trait(&self) -> Option<&syn::Path> {
        self.implemented.as_ref().filter(|_| self.kind == OwnerKind::Inherent)
    }

    /// Whether it is a trait or an impl of one, so that a hidden function's signature cannot depend on its body.
    pub fn is_trait(&self) -> bool {
        matches!(self.kind, OwnerKind::Trait | OwnerKind::TraitImpl)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OwnerKind {
    #[default]
    Free,
    Inherent,
    Trait,
    TraitImpl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Value,
    Shared,
    Exclusive,
}

/// An active `Option<&mut target>`. It is passed on as an exclusive slice, which is empty for `None`.
#[derive(Clone)]
pub struct Optional {
    pub target: Type,
    /// The local that says whether it is `Some`. A tangent has none.
    pub flag: Option<Ident>,
}

#[derive(Clone)]
pub struct Parameter {
    pub pattern: Pat,
    /// What the generated functions call it.
    pub name: Ident,
    pub ty: Type,
    /// `ty` without its outer reference.
    pub referent: Type,
    pub passing: Passing,
    pub is_active: bool,
    /// It is a constant only because its type seems to have no derive.
    pub is_underived: bool,
    pub is_receiver: bool,
    /// Whether `referent` has a lifetime in it.
    pub borrows: bool,
    pub optional: Option<Optional>,
    /// A shared tangent of a linearized function. Few callers want the gradient by it, so that is optional.
    pub is_direction: bool,
    pub closure: Option<ClosureBound>,
}

impl Parameter {
    /// An inactive parameter that is passed by value.
    pub fn constant(name: Ident, ty: Type) -> Self {
        let (pattern, referent, passing) = (parse_quote!(#name), ty.clone(), Passing::Value);
        Self {
            borrows: has_lifetime(&ty),
            pattern,
            name,
            ty,
            referent,
            passing,
            is_active: false,
            is_underived: false,
            is_receiver: false,
            optional: None,
            is_direction: false,
            closure: None,
        }
    }

    fn open_if_optional(&mut self) {
        let payload = last_segment(&self.ty).filter(|last| last.ident == "Option").and_then(first_argument);
        let Some(Type::Reference(syn::TypeReference { mutability: Some(_), elem: target, .. })) = payload.map(bare)
        else {
            return;
        };
        self.passing = Passing::Exclusive;
        self.referent = if let Type::Slice(_) = bare(target) { (**target).clone() } else { parse_quote!([#target]) };
        self.borrows = has_lifetime(target);
        let flag = Some(format_ident!("has_{}_", self.name, span = Span::mixed_site()));
        self.optional = Some(Optional { target: (**target).clone(), flag });
    }

    /// Adds the variable that holds it.
    pub fn declare(&self, types: &Types, vars: &mut Vars) -> Var {
        let (ty, role) = match self.passing {
            _ if self.closure.as_ref().is_some_and(ClosureBound::may_change) => (Ty::Closure, Role::Exclusive),
            _ if self.closure.is_some() => (Ty::Closure, Role::Shared),
            Passing::Value => (types.read(&self.referent), Role::Value),
            Passing::Shared => (types.read(&self.referent), Role::Shared),
            Passing::Exclusive => (types.read(&self.referent), Role::Exclusive),
        };
        let name = if self.is_receiver { "this".to_owned() } else { self.name.to_string() };
        vars.add(Name::Given(name), ty, role, self.name.span())
    }

    /// Whether the pullback can be given the value again. Its type cannot name a lifetime.
    pub fn can_be_held(&self) -> bool {
        !self.borrows
    }

    /// Whether the reverse sweep must keep an owned copy in its place. A constant's type need not have one.
    pub fn is_view(&self) -> bool {
        let is_named_view = last_segment(&self.ty).is_some_and(|segment| segment.ident.to_string().contains("View"));
        self.passing == Passing::Value && has_lifetime(&self.ty) && (self.is_active || is_named_view)
    }
}

#[derive(Clone)]
pub struct Signature {
    pub name: Ident,
    pub owner: Owner,
    pub abi: Option<syn::Abi>,
    /// The function's own, with a name for each `impl Trait` parameter.
    pub generics: Generics,
    /// How many of `generics` were `impl Trait`, and so are missing from a caller's turbofish.
    pub anonymous_generics: usize,
    pub params: Vec<Parameter>,
    pub output: Type,
    /// With `aux`, the pair that the function returns. `output` then has the tangent of its first part.
    pub pair: Option<syn::TypeTuple>,
    /// The parameter that the `&mut`s in the result point into, if it has any, with its position as the user wrote it.
    pub lender: Option<(usize, Parameter)>,
    pub lists: Lists,
    pub types: Types,
    pub is_always_inlined: bool,
    /// Statements that refuse to compile where the derivatives would be taken for another function's.
    pub precondition: TokenStream,
}

impl Signature {
    pub fn read(sig: &syn::Signature, owner: &Owner, options: &Options, errors: &mut Errors) -> Self {
        if let Some(token) = &sig.asyncness {
            errors.at(token.span, "an `async` function cannot be differentiated; move the maths to a plain function");
        }
        if let syn::Safety::Unsafe(token) = &sig.safety {
            errors.at(token.span, "an `unsafe` function cannot be differentiated; wrap it, with `reverse = rule`");
        }
        let (sig, lists) = &lists::with_lists(sig, options);
        let mut output = match &sig.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) => (**ty).clone(),
        };
        spell_view_lifetimes(&mut output);
        let pair = options.aux.then(|| auxiliary(&mut output, options, errors)).flatten();
        check_output(pair.as_ref().map_or(&output, |pair| &pair.elems[0]), errors);

        let (mut generics, named) = (sig.generics.clone(), sig.generics.params.len());
        let read = |(index, input)| parameter(index, input, &mut |ty| name_impl_traits(ty, &mut generics, named));
        let mut params: Vec<_> = sig.inputs.iter().enumerate().map(read).collect();
        let is_nameless = lists.is_returned && owner.kind == OwnerKind::Free;
        generics.params.extend(is_nameless.then(|| -> syn::GenericParam { parse_quote!(Plain_) }));
        let anonymous_generics = generics.params.len() - named;
        if is_nameless {
            generics.params.insert(0, parse_quote!('plain_));
        }
        name_elided_lifetime(&mut output, &mut params, &mut generics);
        let types = Types::new(&[&owner.generics, &generics], owner.self_ty.as_ref());
        let self_ty = owner.self_ty.as_ref().filter(|_| owner.kind == OwnerKind::Inherent);
        let underived = Underived { types: &types, generics: &[&owner.generics, &generics], self_ty };
        for param in &mut params {
            // A function pointer is a value too, and one that is left out of `wrt(..)` stays that.
            let is_value =
                is_pointer(&param.referent) && options.wrt.as_ref().is_some_and(|wrt| !wrt.contains(&param.name));
            param.closure = ClosureBound::of(&param.referent, &generics).filter(|_| !is_value);
            param.borrows |= owner.borrowing_type().is_some() && idents(&param.ty).iter().any(|word| word == "Self");
            param.is_underived = param.closure.is_none()
                && options.wrt.is_none()
                && !types.is_constant(&param.ty)
                && underived.holds(&param.ty);
            param.is_active = param.closure.is_none()
                && match &options.wrt {
                    Some(wrt) => wrt.contains(&param.name),
                    None => !types.is_constant(&param.ty) && !param.is_underived,
                };
            if param.is_active {
                if options.reverse_rule.is_none() && options.forward_rule.is_none() {
                    param.open_if_optional();
                }
                [&mut param.ty, &mut param.referent].into_iter().for_each(spell_static_keys);
                check_active(param, errors);
                if let Some(name) = lacking_derive(&types, &param.ty) {
                    errors.at(name.span(), format!("`{name}` has no derivative; derive `Differentiable` for it, or leave this parameter out of `wrt(..)`"));
                }
            }
        }
        for name in options.wrt.iter().flatten().filter(|name| params.iter().all(|param| param.name != **name)) {
            let names: Vec<_> = params.iter().map(|param| format!("`{}`", param.name)).collect();
            errors.at(name.span(), format!("`{name}` is not a parameter; the parameters are {}", names.join(", ")));
        }
        if let Some(name) = lacking_derive(&types, &output) {
            errors.at(name.span(), format!("the result has no derivative; derive `Differentiable` for `{name}`"));
        }
        let lender = lender(&output, &params, options, errors);
        let (name, owner, abi) = (sig.ident.clone(), owner.clone(), sig.abi.clone());
        Self {
            name,
            owner,
            abi,
            generics,
            anonymous_generics,
            params,
            output,
            pair,
            lender,
            lists: lists.clone(),
            types,
            is_always_inlined: false,
            precondition: TokenStream::new(),
        }
    }

    /// Whether a field of this type has no tangent at all.
    pub fn is_constant(&self, ty: &Type) -> bool {
        let generics = [&self.owner.generics, &self.generics];
        self.types.is_constant(ty) || Underived { types: &self.types, generics: &generics, self_ty: None }.holds(ty)
    }

    /// Whether it has a `&mut` or an iterator that only a differentiated caller can follow.
    pub fn is_for_callers_only(&self) -> bool {
        self.lists.any() || self.lender.is_some() || self.params.iter().any(|param| param.optional.is_some())
    }

    /// The result's type as the function has it.
    pub fn declared_output(&self) -> Type {
        self.pair.clone().map_or_else(|| self.output.clone(), Type::Tuple)
    }

    pub fn returns_unit(&self) -> bool {
        matches!(bare(&self.output), Type::Tuple(tuple) if tuple.elems.is_empty())
    }
}

fn parameter(index: usize, input: &FnArg, name_types: &mut dyn FnMut(&mut Type)) -> Parameter {
    let (pattern, mut ty): (Pat, Type) = match input {
        FnArg::Typed(typed) => ((*typed.pat).clone(), (*typed.ty).clone()),
        FnArg::Receiver(receiver) => {
            let ident = Ident::new("self", receiver.self_token.span);
            let (mutability, ty) = match &receiver.kind {
                ReceiverKind::Reference(_, lifetime, mutable) => (None, parse_quote!(&#lifetime #mutable Self)),
                ReceiverKind::Typed(_, ty) => (receiver.mutability, (**ty).clone()),
                _ => (receiver.mutability, parse_quote!(Self)),
            };
            (Pat::Ident(syn::PatIdent { attrs: Vec::new(), by_ref: None, mutability, ident, subpat: None }), ty)
        }
    };
    name_types(&mut ty);
    spell_view_lifetimes(&mut ty);
    let (passing, referent) = match bare(&ty) {
        Type::Reference(reference) if reference.mutability.is_some() => (Passing::Exclusive, (*reference.elem).clone()),
        Type::Reference(reference) => (Passing::Shared, (*reference.elem).clone()),
        _ => (Passing::Value, ty.clone()),
    };
    let name = match &pattern {
        Pat::Ident(binding) => binding.ident.clone(),
        _ => format_ident!("arg{index}", span = Span::mixed_site()),
    };
    let is_receiver = matches!(input, FnArg::Receiver(_));
    Parameter {
        borrows: has_lifetime(&referent),
        pattern,
        referent,
        passing,
        is_receiver,
        ..Parameter::constant(name, ty)
    }
}

/// `vjp` has more reference parameters than the function, so the result must say which one it borrows from.
fn name_elided_lifetime(output: &mut Type, params: &mut [Parameter], generics: &mut Generics) {
    let lender = params.iter_mut().find_map(|param| match &mut param.ty {
        Type::Reference(reference) if !param.is_receiver => Some(Some(reference)),
        _ => param.is_receiver.then_some(None),
    });
    let Some(Some(lender)) = lender else { return };
    let (lifetime, mut is_elided) = (lender.lifetime.clone().unwrap_or_else(|| parse_quote!('lent)), false);
    rewrite_type(output, &mut |ty| {
        if let Type::Reference(reference) = ty
            && reference.lifetime.is_none()
        {
            (reference.lifetime, is_elided) = (Some(lifetime.clone()), true);
        }
        for elided in lifetime_arguments(ty).filter(|argument| argument.ident == "_") {
            (*elided, is_elided) = (lifetime.clone(), true);
        }
    });
    if is_elided && lender.lifetime.replace(lifetime).is_none() {
        generics.params.insert(0, parse_quote!('lent));
    }
}

/// The type with `lifetime` for each one that is left out.
pub fn with_lifetime(mut ty: Type, lifetime: &syn::Lifetime) -> Type {
    rewrite_type(&mut ty, &mut |ty| {
        if let Type::Reference(reference) = ty {
            reference.lifetime = reference.lifetime.take().filter(|own| own.ident != "_").or(Some(lifetime.clone()));
        }
        lifetime_arguments(ty).filter(|own| own.ident == "_").for_each(|elided| *elided = lifetime.clone());
    });
    ty
}

fn lifetime_arguments(ty: &mut Type) -> impl Iterator<Item = &mut syn::Lifetime> {
    let last = if let Type::Path(path) = ty { path.path.segments.last_mut() } else { None };
    let arguments = last.and_then(|last| match &mut last.arguments {
        syn::PathArguments::AngleBracketed(arguments) => Some(&mut arguments.args),
        _ => None,
    });
    arguments
        .into_iter()
        .flatten()
        .filter_map(|it| if let syn::GenericArgument::Lifetime(it) = it { Some(it) } else { None })
}

fn is_exclusive_reference(ty: &Type) -> bool {
    matches!(ty, Type::Reference(reference) if reference.mutability.is_some())
}

fn lender(output: &Type, params: &[Parameter], options: &Options, errors: &mut Errors) -> Option<(usize, Parameter)> {
    let part = find_type(output, &is_exclusive_reference)?;
    let position = params.iter().position(|param| param.passing == Passing::Exclusive);
    let message = match position.filter(|position| params[*position].is_active && params[*position].optional.is_none())
    {
        _ if lent_parts(output).is_empty() => {
            "a `&mut` can be returned alone, or in a tuple, an `Option` or a `Result`; return an index instead"
        }
        _ if options.reverse_rule.is_some() || options.forward_rule.is_some() => {
            "a function with a custom rule cannot return `&mut`; return an index instead"
        }
        None => {
            "a `&mut` result must point into the first `&mut` parameter, and that must be active; return an index, or `skip` the function"
        }
        Some(position) => return Some((position, params[position].clone())),
    };
    errors.at(part.span(), message);
    None
}

/// Replaces `(float, extra)` by the runtime's type for it, and gives the pair.
fn auxiliary(output: &mut Type, options: &Options, errors: &mut Errors) -> Option<syn::TypeTuple> {
    if let Some(rule) = options.reverse_rule.as_ref().or(options.forward_rule.as_ref()) {
        errors
            .at(rule.span(), "a custom rule cannot go with `aux`; give the rule to a function that returns the float");
    }
    let pair = if let Type::Tuple(pair) = bare(output) { Some(pair.clone()) } else { None };
    let Some(pair) = pair.filter(|pair| pair.elems.len() == 2) else {
        errors.at(output.span(), "with `aux`, the result is written as a pair: `(f64, Extra)`");
        return None;
    };
    let (runtime, parts) = (&options.runtime, &pair.elems);
    *output = parse_quote!(#runtime::__private::Aux<#parts>);
    Some(pair)
}

fn is_opaque_object(ty: &Type) -> bool {
    matches!(ty, Type::TraitObject(object) if !has_tangent(object))
}

fn check_output(output: &Type, errors: &mut Errors) {
    if let Some(part) = find_type(output, &|ty| matches!(ty, Type::ImplTrait(_)) || is_opaque_object(ty)) {
        errors.at(part.span(), "the result's type must be nameable; collect an iterator into a `Vec`");
    }
}

fn check_active(param: &Parameter, errors: &mut Errors) {
    let hides = |ty: &Type| is_opaque_object(ty) || matches!(ty, Type::FnPtr(_) | Type::Ptr(_));
    if param.passing == Passing::Exclusive && matches!(bare(&param.referent), Type::TraitObject(_)) {
        let message = "an active `&mut dyn` cannot be copied; take a `&mut Box<dyn ..>` or a generic parameter";
        errors.at(param.ty.span(), message);
    } else if let Some(part) = find_type(&param.referent, &hides) {
        let message = "derivatives cannot flow through this `dyn` or pointer; mark its trait and add no `Send` or `Sync`, \
                       use a generic parameter, or leave this one out of `wrt(..)`";
        errors.at(part.span(), message);
    } else if let Some(part) = find_type(&param.referent, &is_exclusive_reference) {
        errors.at(
            part.span(),
            "an active `&mut` must be a parameter of its own, or in an `Option` that is; pass it separately",
        );
    }
}

/// The pullback's type has to list every type parameter, so each `impl Trait` needs a name. `named` counts the others.
fn name_impl_traits(ty: &mut Type, generics: &mut Generics, named: usize) {
    rewrite_type(ty, &mut |ty| {
        if let Type::ImplTrait(anonymous) = ty {
            let (name, bounds) = (format_ident!("Impl{}", generics.params.len() - named), &anonymous.bounds);
            generics.params.push(parse_quote!(#name: #bounds));
            *ty = parse_quote!(#name);
        }
    });
}
