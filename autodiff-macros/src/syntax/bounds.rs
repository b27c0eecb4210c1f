//! What a type's bounds say that it can do. A trait of the crate's own counts for its supertraits too.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Generics, Ident, ItemTrait, Path, PathSegment, Type, TypeParamBound, WherePredicate, parse_quote};

use super::members::marked_impls;
use super::source::{Declaration, definitions, imports};
use super::types::{bounds_of, last_segment, type_arguments};

/// What `num_traits::real::Real` is called here. Any other `Real` is taken to be a float.
pub const REAL_NUMBER: &str = "RealNumber";

/// What a marked trait of the crate's own is called here. The trait is its argument.
pub const MARKED: &str = "MarkedTrait";

/// Traits that there is no need to look for in the crate.
const WELL_KNOWN: &[&str] = &[
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Display",
    "Fn",
    "FnMut",
    "FnOnce",
    "From",
    "Into",
    "PartialEq",
    "PartialOrd",
    "Send",
    "Sized",
    "Sync",
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Neg",
];

/// Supertraits may go round in a circle while a file is being edited.
const MAX_DEPTH: usize = 8;

/// Each type that the generics bound, with the last segment of each of its traits.
pub fn all_bounds(generics: &Generics) -> Vec<(Type, PathSegment)> {
    let mut found = Vec::new();
    for syn::TypeParam { ident, bounds, .. } in generics.type_params() {
        add(&parse_quote!(#ident), &mut bounds.iter(), 0, &mut found);
    }
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        if let WherePredicate::Type(syn::PredicateType { lifetimes: None, bounded_ty, bounds, .. }) = predicate {
            add(bounded_ty, &mut bounds.iter(), 0, &mut found);
        }
    }
    found
}

fn add(
    ty: &Type,
    bounds: &mut dyn Iterator<Item = &TypeParamBound>,
    depth: usize,
    found: &mut Vec<(Type, PathSegment)>,
) {
    for bound in bounds {
        let TypeParamBound::Trait(syn::TraitBound { lifetimes: None, path, .. }) = bound else { continue };
        let Some(mut last) = path.segments.last().cloned() else { continue };
        let may_be_own = depth < MAX_DEPTH && path.segments[0].ident != "num_traits" && path.segments[0].ident != "num";
        if is_real_number(path, &last.ident) {
            last.ident = Ident::new(REAL_NUMBER, last.ident.span());
        } else if let Some((own, is_marked)) = may_be_own.then(|| own_trait(ty, &last)).flatten() {
            add(ty, &mut own.supertraits.iter(), depth + 1, found);
            found.extend(float_arguments(&last).into_iter().map(|float| (float.clone(), parse_quote!(Float))));
            if is_marked {
                let (marked, name) = (Ident::new(MARKED, last.ident.span()), &last.ident);
                last = parse_quote!(#marked<#name>);
            } else if last.ident != "Real" && last.ident != "Float" {
                continue;
            }
        }
        found.push((ty.clone(), last));
    }
}

/// The arguments of one of the crate's marked traits that its derivatives take to be floats: those that the trait bounds
/// so, or else that all its marked impls do. An impl can then leave the bound `Real` to the hidden functions.
pub fn float_arguments(own_trait: &PathSegment) -> Vec<&Type> {
    let syn::PathArguments::AngleBracketed(arguments) = &own_trait.arguments else { return Vec::new() };
    let [Declaration::Trait { is_marked: true, head }] = &definitions(&own_trait.ident)[..] else { return Vec::new() };
    let Ok(declared) = syn::LitStr::new(&format!("{head} {{}}"), own_trait.ident.span()).parse::<ItemTrait>() else {
        return Vec::new();
    };
    let is_float =
        |generics: &Generics, name: &Ident| bounds_of(generics, &name.to_string()).any(|bound| bound.ident == "Float");
    let impls = marked_impls(&own_trait.ident);
    let is_floats = |position: usize, param: &syn::TypeParam| {
        let passed = impls.iter().map(|block| {
            let syn::PathArguments::AngleBracketed(all) = &block.trait_.as_ref()?.0.segments.last()?.arguments else {
                return None;
            };
            let name = &last_segment(type_arguments(all).nth(position)?)?.ident;
            Some(is_float(&block.generics, name)).filter(|is_generic| *is_generic || name == "f32" || name == "f64")
        });
        is_float(&declared.generics, &param.ident)
            || passed.collect::<Option<Vec<_>>>().is_some_and(|all| all.contains(&true))
    };
    let pairs = declared.generics.type_params().zip(type_arguments(arguments)).enumerate();
    pairs.filter(|(position, (param, _))| is_floats(*position, param)).map(|(_, (_, argument))| argument).collect()
}

fn is_real_number(path: &Path, last: &Ident) -> bool {
    let is_its_module = |name: Option<String>| name.is_some_and(|name| name == "real");
    let is_import = |path: &Vec<String>| path[0].starts_with("num") && is_its_module(path.iter().nth_back(1).cloned());
    last == "Real"
        && (is_its_module(path.segments.iter().nth_back(1).map(|module| module.ident.to_string()))
            || imports(last).iter().any(is_import))
}

/// The head of the crate's trait, as it reads for `ty` and the arguments in `bound`, and whether it is marked.
fn own_trait(ty: &Type, bound: &PathSegment) -> Option<(ItemTrait, bool)> {
    let is_unknown = WELL_KNOWN.iter().all(|name| bound.ident != name);
    let [Declaration::Trait { head, is_marked }] = &is_unknown.then(|| definitions(&bound.ident))?[..] else {
        return None;
    };
    let head: TokenStream = head.parse().ok()?;
    let declared: ItemTrait = syn::parse2(quote!(#head {})).ok()?;
    let mut arguments = match &bound.arguments {
        syn::PathArguments::AngleBracketed(arguments) => type_arguments(arguments).collect(),
        _ => Vec::new(),
    }
    .into_iter();
    let mut replaced = vec![("Self".to_owned(), ty.to_token_stream())];
    for param in declared.generics.type_params() {
        let argument = arguments.next().map(ToTokens::to_token_stream);
        let default = param.default.as_ref().map(|(_, default)| substituted(default.to_token_stream(), &replaced));
        replaced.push((param.ident.to_string(), argument.or(default)?));
    }
    let supertraits = substituted(declared.supertraits.to_token_stream(), &replaced);
    Some((syn::parse2(quote!(trait Own: #supertraits {})).ok()?, *is_marked))
}

fn substituted(code: TokenStream, replaced: &[(String, TokenStream)]) -> TokenStream {
    let each = |token: TokenTree| match &token {
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), substituted(group.stream(), replaced)).into_token_stream()
        }
        TokenTree::Ident(word) => {
            replaced.iter().find(|(name, _)| word == name).map_or(quote!(#word), |(_, new)| new.clone())
        }
        _ => token.into(),
    };
    code.into_iter().map(each).collect()
}
