//! A function that takes or returns `impl Iterator`, as one that has lists of the items in their place. That is what
//! its derivatives are.

use proc_macro2::Span;
use quote::ToTokens;
use syn::parse_quote_spanned;
use syn::spanned::Spanned;
use syn::{
    Block, Expr, FnArg, GenericArgument, Pat, PatIdent, PathArguments, PathSegment, ReturnType, Stmt, Type, parse_quote,
};

use super::exprs::{as_path, called_name, last_name, owner_name};
use super::macros::as_expr;
use super::members::functions;
use super::options::Options;
use super::types::{Types, bare, bounds_of, has_lifetime, is_named};
use super::walk::{Node, idents};
use crate::visit::{self, VisitMut};

const TRAITS: &[&str] = &["Iterator", "DoubleEndedIterator", "ExactSizeIterator", "FusedIterator", "IntoIterator"];

#[derive(Clone, Default)]
pub struct Lists {
    /// The result is a `Vec`.
    pub is_returned: bool,
    /// These parameters are `vec::IntoIter`s, which the function itself could be given too.
    pub taken: Vec<PatIdent>,
}

/// A list of references would have to outlive what they point to, in a pullback.
fn item_of(bound: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &bound.arguments else { return None };
    let item = arguments
        .args
        .iter()
        .find_map(|it| if let GenericArgument::AssocType(item) = it { Some(&item.ty) } else { None });
    item.filter(|item| TRAITS.iter().any(|name| bound.ident == name) && !has_lifetime(item))
}

/// The `T` of `impl Iterator<Item = T>`.
pub fn item_type(ty: &Type) -> Option<&Type> {
    let Type::ImplTrait(anonymous) = bare(ty) else { return None };
    anonymous.bounds.iter().find_map(|bound| match bound {
        syn::TypeParamBound::Trait(bound) => item_of(bound.path.segments.last()?),
        _ => None,
    })
}

/// The same of a parameter, which may also have a type parameter to itself.
pub fn taken_item(input: &FnArg, signature: &syn::Signature) -> Option<Type> {
    let FnArg::Typed(syn::PatType { ty, .. }) = input else { return None };
    let named = || {
        let name = &signature.generics.type_params().find(|param| is_named(ty, &param.ident))?.ident;
        let is_own = idents(&without_parameter(signature, ty)).iter().filter(|other| *other == name).count() == 1;
        bounds_of(&signature.generics, &name.to_string()).find_map(item_of).filter(|_| is_own).cloned()
    };
    item_type(ty).cloned().or_else(named)
}

fn without_parameter(signature: &syn::Signature, ty: &Type) -> syn::Signature {
    let (mut signature, name) = (signature.clone(), ty.to_token_stream().to_string());
    let generics = &mut signature.generics;
    let is_other = |param: &syn::GenericParam| !matches!(param, syn::GenericParam::Type(param) if param.ident == name);
    generics.params = std::mem::take(&mut generics.params).into_iter().filter(is_other).collect();
    if let Some(clause) = &mut generics.where_clause {
        let is_other = |it: &syn::WherePredicate| idents(it).first().is_none_or(|first| *first != name);
        clause.predicates = std::mem::take(&mut clause.predicates).into_iter().filter(is_other).collect();
    }
    signature
}

/// The signature with lists for the iterators that may carry a derivative.
pub fn with_lists(signature: &syn::Signature, options: &Options) -> (syn::Signature, Lists) {
    let (mut new, mut lists, runtime) = (signature.clone(), Lists::default(), &options.runtime);
    if options.reverse_rule.is_some() || options.forward_rule.is_some() {
        return (new, lists);
    }
    if let ReturnType::Type(_, ty) = &mut new.output
        && let Some(item) = item_type(ty)
    {
        (**ty, lists.is_returned) = (parse_quote!(#runtime::__private::Vec<#item>), true);
    }
    for (index, input) in signature.inputs.iter().enumerate() {
        if let (FnArg::Typed(syn::PatType { pat, ty, .. }), Some(item)) = (input, taken_item(input, signature))
            && let Pat::Ident(binding) = &**pat
            && options.wrt.as_ref().map_or(!is_constant(&item), |wrt| wrt.contains(&binding.ident))
        {
            new = without_parameter(&new, ty);
            let name = &binding.ident;
            new.inputs[index] = parse_quote!(#name: #runtime::__private::IntoIter<#item>);
            lists.taken.push(binding.clone());
        }
    }
    (new, lists)
}

impl Lists {
    pub fn any(&self) -> bool {
        self.is_returned || !self.taken.is_empty()
    }

    /// The body, with a call that lowering looks out for wherever a list comes in or goes out.
    pub fn body(&self, body: &Block) -> Block {
        let mut body = body.clone();
        if self.is_returned {
            let last = match body.stmts.pop() {
                Some(Stmt::Expr(value, None)) => value,
                Some(Stmt::Macro(call)) if call.semi_token.is_none() => as_expr(&call.mac),
                Some(Stmt::Expr(Expr::Return(syn::ExprReturn { expr: Some(value), .. }), _)) => *value,
                other => parse_quote!({ #other }),
            };
            body.stmts.push(Stmt::Expr(parse_quote!(__rt::listed(#last)), None));
        }
        for binding @ PatIdent { ident, .. } in &self.taken {
            body.stmts.insert(0, parse_quote!(let #binding = __rt::unlisted(#ident);));
        }
        body
    }
}

/// The body with `passed_on(..)` around each argument for such a parameter, if it has any.
pub fn with_passed_marked(body: &Block) -> Option<Block> {
    let mut has_any = false;
    Node::walk_block(body, &mut |node| {
        has_any = has_any || matches!(node, Node::Expr(call) if !iterated_arguments(call).is_empty());
        !has_any
    });
    let mut body = has_any.then(|| body.clone())?;
    Marker.visit_block_mut(&mut body);
    Some(body)
}

/// The positions of the arguments that the callee is declared to take as iterators, if they may have derivatives.
fn iterated_arguments(call: &Expr) -> Vec<usize> {
    let (name, first) = match call {
        Expr::MethodCall(method) if !method.args.is_empty() => (called_name(call), 1),
        Expr::Call(_) => (called_name(call), 0),
        _ => (None, 0),
    };
    let declared = name.map(functions).unwrap_or_default();
    let [function] = &declared[..] else { return Vec::new() };
    let Some(signature) = function.signature() else { return Vec::new() };
    let is_listed = |input: &FnArg| taken_item(input, &signature).is_some_and(|item| !is_constant(&item));
    let inputs = signature.inputs.iter().skip(first).enumerate();
    inputs.filter(|(_, input)| is_listed(input)).map(|(index, _)| index).collect()
}

fn is_constant(item: &Type) -> bool {
    Types::new(&[], None).is_constant(item)
}

struct Marker;

impl VisitMut for Marker {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit::visit_expr_mut(self, expr);
        let positions = iterated_arguments(expr);
        if let Expr::Call(syn::ExprCall { args, .. }) | Expr::MethodCall(syn::ExprMethodCall { args, .. }) = expr {
            for (_, arg) in args.iter_mut().enumerate().filter(|(index, _)| positions.contains(index)) {
                *arg = parse_quote_spanned!(Span::call_site().located_at(arg.span())=> __rt::passed_on(#arg));
            }
        }
    }
}

/// The argument, if the expression is the call of this `name` that this module adds.
pub fn added<'e>(expr: &'e Expr, name: &str) -> Option<&'e Expr> {
    let Expr::Call(call) = expr else { return None };
    added_name(call).filter(|own| own == name).and(call.args.first())
}

pub fn added_name(call: &syn::ExprCall) -> Option<String> {
    as_path(&call.func).filter(|path| owner_name(path) == "__rt").map(last_name)
}
