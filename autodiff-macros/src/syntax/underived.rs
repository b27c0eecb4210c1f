//! Types that seem not to be `Differentiable`, such as a generator's or a logger's. A parameter of one is a constant.
//!
//! A mistake here loses no derivative: an active argument for a constant parameter does not compile, and neither does a
//! constant `&mut` for an active one.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, Generics, Ident, PathArguments, Type, TypeParamBound};

use super::exprs;
use super::members::{is_derived, is_fieldless, made_type, maker};
use super::objects::has_tangent;
use super::source::{definitions, imports};
use super::types::{Types, bare, bounds_of, first_argument, last_segment, type_arguments};
use crate::ir::Ty;

/// These may come through a glob or a module, and so have no path of their own to go by.
const STANDARD: &[&str] = &["Duration", "Instant", "SystemTime", "Path", "PathBuf", "File", "Stdout", "Formatter"];

/// What the names in a signature can stand for.
pub struct Underived<'a> {
    pub types: &'a Types,
    pub generics: &'a [&'a Generics],
    /// `None` where a trait decides whether `Self` is active.
    pub self_ty: Option<&'a Type>,
}

impl Underived<'_> {
    /// Whether it is made of such types and of constants.
    pub fn holds(&self, ty: &Type) -> bool {
        let is_service = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(it) if it.path.segments.last().is_some_and(|last| is_service(&last.ident)));
        match (bare(ty), last_segment(ty)) {
            (Type::Reference(syn::TypeReference { elem, .. }), _)
            | (Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }), _) => {
                self.holds(elem)
            }
            (Type::Tuple(tuple), _) => tuple.elems.iter().all(|item| self.types.is_constant(item) || self.holds(item)),
            (Type::TraitObject(object), _) => object.bounds.iter().any(is_service) || !has_tangent(object),
            (_, Some(last)) if last.ident == "Rc" || last.ident == "Arc" => {
                first_argument(last).is_some_and(|inner| matches!(bare(inner), Type::TraitObject(_)))
            }
            (_, Some(last)) if is_container(&last.ident) => first_argument(last).is_some_and(|inner| self.holds(inner)),
            _ if standard_path(self.types, ty).is_some() => true,
            (Type::Path(path), Some(last)) => self.names_one(&path.path.segments[0].ident, &last.ident),
            _ => false,
        }
    }

    fn names_one(&self, first: &Ident, last: &Ident) -> bool {
        let is_parameter = |generics: &&Generics| generics.type_params().any(|param| param.ident == *first);
        if first == "Self" {
            return first == last && self.self_ty.is_some_and(|ty| self.holds(ty));
        } else if !self.generics.iter().any(is_parameter) {
            return is_underived(last);
        }
        let name = last.to_string();
        self.generics.iter().any(|generics| bounds_of(generics, &name).any(|bound| is_service(&bound.ident)))
    }

    /// Whether `let name = init` seems to make one.
    pub fn is_made_by(&self, name: &Ident, init: &Expr) -> bool {
        name == "rng" || name.to_string().ends_with("_rng") || self.is_result_of(init)
    }

    pub fn is_result_of(&self, expr: &Expr) -> bool {
        maker(expr).and_then(made_type).is_some_and(|ty| self.holds(&ty))
    }
}

/// The name in `ty` of a type that the crate declares with no derive.
pub fn lacking_derive<'a>(types: &Types, ty: &'a Type) -> Option<&'a Ident> {
    let lacks = |part: &Type| match (part, last_segment(part)) {
        (Type::Path(path), Some(last)) => {
            let first = path.path.segments[0].ident.to_string();
            first != "Self"
                && !types.parameters.contains(&first)
                && types.read(part) == Ty::Unknown
                && is_derived(&last.ident) == Some(false)
        }
        _ => false,
    };
    Some(&last_segment(held_type(ty, &lacks)?)?.ident)
}

/// If the type holds no float although it is not `Differentiable`, a statement that compiles only if that is so.
pub fn proof_of_no_floats(types: &Types, ty: &Type) -> Option<TokenStream> {
    let content = match (bare(ty), last_segment(ty)) {
        (Type::Reference(syn::TypeReference { elem, .. }) | Type::Slice(syn::TypeSlice { elem, .. }), _)
        | (Type::Array(syn::TypeArray { elem, .. }), _) => elem,
        (_, Some(last)) if is_container(&last.ident) => first_argument(last)?,
        (_, Some(last)) if lacking_derive(types, ty).is_some() && is_fieldless(&last.ident) => {
            return Some(quote!(let _ = |variant: #ty| variant as isize;));
        }
        _ => {
            let standard = standard_path(types, ty)?;
            return Some(quote!(let _: ::core::marker::PhantomData<#ty> = ::core::marker::PhantomData::<#standard>;));
        }
    };
    proof_of_no_floats(types, content)
}

/// The first part that `matches`, of those whose tangents are parts of the type's own.
fn held_type<'a>(ty: &'a Type, matches: &dyn Fn(&Type) -> bool) -> Option<&'a Type> {
    match (bare(ty), last_segment(ty)) {
        (Type::Reference(syn::TypeReference { elem, .. }) | Type::Slice(syn::TypeSlice { elem, .. }), _)
        | (Type::Array(syn::TypeArray { elem, .. }), _) => held_type(elem, matches),
        (Type::Tuple(tuple), _) => tuple.elems.iter().find_map(|item| held_type(item, matches)),
        (_, Some(last)) if is_container(&last.ident) || last.ident == "Result" => {
            held_type(first_argument(last)?, matches)
        }
        (other, _) => matches(other).then_some(other),
    }
}

fn is_container(name: &Ident) -> bool {
    ["Box", "Vec", "Option"].iter().any(|container| name == container)
}

/// The whole path of a standard type whose arguments have no floats, such as `File` or `HashSet<u32>`.
fn standard_path(types: &Types, ty: &Type) -> Option<TokenStream> {
    let (Type::Path(written), Some(last)) = (bare(ty), last_segment(ty)) else { return None };
    let is_standard = |root: &str| matches!(root, "std" | "core" | "alloc");
    let has_floats =
        |part: &Type| !types.is_constant(part) && !matches!(part, Type::Path(it) if it.path.is_ident("str"));
    let is_unknown = types.read(ty) == Ty::Unknown && exprs::is_capitalised(&last.ident);
    if !is_unknown
        || matches!(&last.arguments, PathArguments::AngleBracketed(all) if type_arguments(all).any(has_floats))
    {
        return None;
    }
    let (first, arguments) = (&written.path.segments[0].ident, &last.arguments);
    if is_standard(&first.to_string()) {
        return Some(quote!(#written));
    }
    let [path] = &Some(imports(first)).filter(|_| written.path.segments.len() == 1)?[..] else { return None };
    let is_own = |path: &&Vec<String>| {
        is_standard(&path[0]) && path.iter().all(|name| name != "*") && definitions(first).is_empty()
    };
    let names = Some(path).filter(is_own)?.iter().map(|name| format_ident!("{name}"));
    Some(quote!(#(#names)::* #arguments))
}

fn is_underived(name: &Ident) -> bool {
    let by_name = || name.to_string().ends_with("Rng") || STANDARD.iter().any(|standard| name == standard);
    is_derived(name).map_or_else(|| exprs::is_capitalised(name) && by_name(), |is_derived| !is_derived)
}

/// Whether the trait is named like those of generators and of places to write to.
fn is_service(name: &Ident) -> bool {
    ["Rng", "RngCore", "Write", "Log", "Logger"].iter().any(|service| name == service)
}
