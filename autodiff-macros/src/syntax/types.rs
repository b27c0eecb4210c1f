//! Reads types from their spelling.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{GenericArgument, Generics, PathArguments, PathSegment, Type, TypeParamBound, WherePredicate};

use super::bounds::{MARKED, REAL_NUMBER, all_bounds};
use super::exprs::is_capitalised;
use super::members::function;
use super::members::lifetimes;
use super::source;
use super::source::collection_alias;
use super::walk::{Node, is_punct, leaves, rewrite_type};
use crate::ir::{CollectionKind, FloatKind, Prim, SeqKind, Ty};

pub const INTEGERS: &[&str] =
    &["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "char"];

#[derive(Clone)]
pub struct Types {
    pub parameters: HashSet<String>,
    /// Those that are floats.
    pub floats: HashSet<String>,
    /// Those that can be cast to or from a float.
    pub castable: HashSet<String>,
    /// Those that are bounded by `From`.
    pub convertible: HashSet<String>,
    /// Those that have some of a float's methods.
    pub numbers: HashSet<String>,
    /// The crate's marked traits that bound anything but a float.
    marked_traits: Vec<syn::Ident>,
    /// The const parameters.
    pub constants: HashSet<String>,
    pub self_ty: Ty,
    /// The name that `Self` also goes by, if it takes no arguments.
    pub self_name: Option<String>,
}

impl Types {
    pub fn new(generics: &[&Generics], self_ty: Option<&Type>) -> Self {
        let bounds = Vec::from_iter(generics.iter().flat_map(|generics| all_bounds(generics)));
        let parameters = || generics.iter().flat_map(|generics| generics.type_params()).map(|param| &param.ident);
        let bounded_by = |traits: &[&str]| {
            let has = |name: &&syn::Ident| {
                bounds.iter().any(|(ty, bound)| is_named(ty, name) && traits.iter().any(|it| bound.ident == it))
            };
            parameters().filter(has).map(ToString::to_string).collect()
        };
        let constants =
            generics.iter().flat_map(|generics| generics.const_params()).map(|param| param.ident.to_string());
        let mut types = Self {
            parameters: parameters().map(ToString::to_string).collect(),
            convertible: bounded_by(&["From"]),
            floats: bounded_by(&["Float", "Real", "NdFloat"]),
            castable: bounded_by(&["NumCast", "FromPrimitive", "ToPrimitive", "AsPrimitive", "FloatCore", REAL_NUMBER]),
            numbers: bounded_by(&["FloatCore", "Signed", REAL_NUMBER]),
            marked_traits: Vec::new(),
            constants: constants.collect(),
            self_ty: Ty::Struct,
            self_name: None,
        };
        let marked = bounds.iter().filter(|(ty, bound)| bound.ident == MARKED && !types.read(ty).is_float());
        types.marked_traits =
            marked.filter_map(|(_, bound)| Some(last_segment(first_argument(bound)?)?.ident.clone())).collect();
        if let Some(ty) = self_ty {
            types.self_ty = match types.read(ty) {
                Ty::Unknown if last_segment(ty).is_some_and(|name| source::is_standard_alias(&name.ident)) => {
                    Ty::Unknown
                }
                Ty::Unknown => Ty::Struct,
                Ty::Ref(target) if *target == Ty::Unknown => Ty::Ref(Ty::Struct.into()),
                known => known,
            };
            types.self_name =
                last_segment(ty).filter(|name| name.arguments.is_none()).map(|name| name.ident.to_string());
        }
        types
    }

    /// Whether a bound gives some type a marked method with the name of a float's, as a crate's own trait for numbers does.
    pub fn has_own_float_method(&self, name: &str, arity: usize) -> bool {
        let declares = |owner: &syn::Ident| function(Some(owner), &syn::Ident::new(name, owner.span())).is_some();
        Prim::method(name, arity).is_some_and(|prim| !prim.is_step()) && self.marked_traits.iter().any(declares)
    }

    pub fn read(&self, ty: &Type) -> Ty {
        match bare(ty) {
            Type::Array(array) => Ty::Seq(SeqKind::Array, self.read(&array.elem).into()),
            Type::Slice(slice) => Ty::Seq(SeqKind::Slice, self.read(&slice.elem).into()),
            Type::Reference(reference) => Ty::Ref(self.read(&reference.elem).into()),
            Type::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|item| self.read(item)).collect()),
            other => last_segment(other).map_or(Ty::Unknown, |segment| self.read_named(other, segment)),
        }
    }

    fn read_named(&self, ty: &Type, segment: &PathSegment) -> Ty {
        let inner = || first_argument(segment).map_or(Ty::Unknown, |inner| self.read(inner)).into();
        let is_alone = matches!(ty, Type::Path(path) if path.path.segments.len() == 1);
        let collection = self.read_collection(segment);
        match segment.ident.to_string().as_str() {
            "Vec" if first_argument(segment).is_some() => Ty::Seq(SeqKind::Vec, inner()),
            "Option" | "Result" => Ty::Maybe(inner()),
            "Self" => self.self_ty.clone(),
            name if is_alone && self.self_name.as_deref() == Some(name) => self.self_ty.clone(),
            _ if collection != Ty::Unknown => collection,
            name if is_alone || !name.starts_with(char::is_uppercase) || name == "String" => self.named(name),
            _ => Ty::Unknown,
        }
    }

    fn read_collection(&self, segment: &PathSegment) -> Ty {
        let name = segment.ident.to_string();
        let item = |index| match &segment.arguments {
            PathArguments::AngleBracketed(all) => {
                type_arguments(all).nth(index).map_or(Ty::Unknown, |ty| self.read(ty))
            }
            _ => Ty::Unknown,
        };
        match CollectionKind::named(&name) {
            Some(kind @ CollectionKind::Deque) => Ty::Collection(kind, item(0).into()),
            Some(kind) if name == "HashMap" || name == "BTreeMap" => Ty::Collection(kind, item(1).into()),
            Some(kind) => Ty::Collection(kind, Ty::Unknown.into()),
            None if name.len() > 1 && is_capitalised(&segment.ident) => {
                collection_alias(&segment.ident).map_or(Ty::Unknown, |kind| Ty::Collection(kind, Ty::Unknown.into()))
            }
            None => Ty::Unknown,
        }
    }

    pub fn named(&self, name: &str) -> Ty {
        match name {
            "bool" => Ty::Bool,
            "str" | "String" => Ty::Constant,
            _ if INTEGERS.contains(&name) => Ty::Int,
            _ if self.floats.contains(name) => Ty::Float(FloatKind::Generic(name.to_owned())),
            _ => FloatKind::named(name).map_or(Ty::Unknown, Ty::Float),
        }
    }

    /// Whether the type is spelled with only integers, `bool`, `char` and strings.
    pub fn is_constant(&self, ty: &Type) -> bool {
        const WRAPPERS: &[&str] = &["Box", "Range", "RangeInclusive", "Vec", "Option"];
        match bare(ty) {
            Type::Reference(reference) => self.is_constant(&reference.elem),
            other => match last_segment(other).filter(|segment| WRAPPERS.iter().any(|name| segment.ident == name)) {
                Some(segment) => first_argument(segment).is_some_and(|inner| self.is_constant(inner)),
                None => !self.read(other).may_have_derivative(),
            },
        }
    }
}

/// If the type is taken for a constant because of a name such as `String` or `Range`, an expression that checks that.
pub fn spelled_as_constant(types: &Types, ty: &Type, rt: &TokenStream) -> Option<TokenStream> {
    let is_named = |part: &Type| {
        last_segment(part).is_some_and(|last| is_capitalised(&last.ident) && last.ident != "Self")
            && types.is_constant(part)
    };
    let named = find_type(ty, &is_named)?;
    let span = Span::call_site().located_at(last_segment(named)?.ident.span());
    Some(
        quote_spanned!(span=> { use #rt::Fallback as _; #rt::resolve::Spelled(::core::marker::PhantomData::<#named>).get() }),
    )
}

/// The type inside any parentheses or invisible groups.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare(&inner.elem),
        Type::Group(inner) => bare(&inner.elem),
        other => other,
    }
}

pub fn is_named(ty: &Type, name: &syn::Ident) -> bool {
    matches!(bare(ty), Type::Path(ty) if ty.qself.is_none() && ty.path.is_ident(name))
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

pub fn first_argument(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    type_arguments(arguments).next()
}

/// Makes `Result<f64, E>` a `Result<new, E>`.
pub fn replace_first_argument(ty: &mut Type, new: Type) {
    *ty = bare(ty).clone();
    if let Type::Path(path) = ty
        && let Some(PathSegment { arguments: PathArguments::AngleBracketed(arguments), .. }) =
            path.path.segments.last_mut()
        && let Some(first) = arguments.args.iter_mut().find(|argument| matches!(argument, GenericArgument::Type(_)))
    {
        *first = GenericArgument::Type(new);
    }
}

pub fn type_arguments(arguments: &syn::AngleBracketedGenericArguments) -> impl Iterator<Item = &Type> {
    arguments.args.iter().filter_map(|arg| if let GenericArgument::Type(ty) = arg { Some(ty) } else { None })
}

/// The last segments of the traits that bound a type parameter, inline and in the `where` clause.
pub fn bounds_of<'a>(generics: &'a Generics, name: &'a str) -> impl Iterator<Item = &'a PathSegment> {
    let inline = generics.type_params().filter(move |param| param.ident == name).flat_map(|param| &param.bounds);
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(move |predicate| {
        let WherePredicate::Type(predicate) = predicate else { return None };
        matches!(&predicate.bounded_ty, Type::Path(ty) if ty.path.is_ident(name)).then_some(&predicate.bounds)
    });
    let last =
        |bound: &'a TypeParamBound| if let TypeParamBound::Trait(it) = bound { it.path.segments.last() } else { None };
    inline.chain(clauses.flatten()).filter_map(last)
}

/// Whether a value of the type visibly borrows something.
pub fn has_lifetime(ty: &Type) -> bool {
    // An object that is inside another type is in a box, or else behind a reference.
    matches!(bare(ty), Type::TraitObject(_))
        || Node::Type(ty).any(&|node| matches!(node, Node::Type(Type::Reference(_))))
        || leaves(ty).iter().any(|token| is_punct(token, '\''))
}

/// Writes the `'_` that may be left out, as in `ArrayView2<f64>` or the name of a struct that borrows.
pub fn spell_view_lifetimes(ty: &mut Type) {
    rewrite_type(ty, &mut |ty| {
        let Type::Path(path) = ty else { return };
        let Some(segment) = path.path.segments.last_mut() else { return };
        let name = segment.ident.to_string();
        let is_view = matches!(name.as_str(), "DVectorView" | "DMatrixView")
            || name.strip_prefix("ArrayView").is_some_and(|rank| rank.len() <= 1);
        let lifetimes =
            if is_view || !is_capitalised(&segment.ident) { usize::from(is_view) } else { lifetimes(&segment.ident) };
        if lifetimes > 0 && segment.arguments.is_none() {
            segment.arguments = PathArguments::AngleBracketed(syn::parse_quote!(<>));
        }
        if let PathArguments::AngleBracketed(generics) = &mut segment.arguments
            && !matches!(generics.args.first(), Some(GenericArgument::Lifetime(_)))
        {
            (0..lifetimes).for_each(|_| generics.args.insert(0, syn::parse_quote!('_)));
        }
    });
}

/// The first part of the type that `matches`, other than a `Result`'s error, which is constant.
pub fn find_type<'a>(ty: &'a Type, matches: &dyn Fn(&Type) -> bool) -> Option<&'a Type> {
    let mut found = None;
    Node::Type(ty).walk(&mut |node| {
        let Node::Type(ty) = node else { return true };
        let success = last_segment(ty).filter(|segment| segment.ident == "Result").and_then(first_argument);
        found = found.or_else(|| if matches(ty) { Some(ty) } else { find_type(success?, matches) });
        success.is_none()
    });
    found
}

/// A map's tangent has its keys, and may borrow nothing. So a key such as `&str` has to be `'static`.
pub fn spell_static_keys(ty: &mut Type) {
    rewrite_type(ty, &mut |ty| {
        if let Type::Path(path) = ty
            && let Some(PathSegment { ident, arguments: PathArguments::AngleBracketed(all) }) =
                path.path.segments.last_mut()
            && CollectionKind::named(&ident.to_string()).is_some_and(|kind| kind != CollectionKind::Deque)
            && let Some(GenericArgument::Type(key)) = all.args.first_mut()
        {
            rewrite_type(key, &mut |part| {
                if let Type::Reference(reference) = part {
                    reference.lifetime.get_or_insert_with(|| syn::parse_quote!('static));
                }
            });
        }
    });
}
