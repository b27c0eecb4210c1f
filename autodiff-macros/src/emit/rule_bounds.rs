//! The bounds by which a type parameter's operators, methods and conversions have derivatives.
//!
//! A bound's name only says which rules to ask for. An operator is found by its token, and a method's rules come with the
//! real trait, beside which a namesake's methods are ambiguous.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{GenericArgument, Generics, PathArguments, PathSegment, Type, WherePredicate, parse_quote};

use super::types::Api;
use crate::ir::Ty;
use crate::syntax::bounds::{REAL_NUMBER, all_bounds};
use crate::syntax::options::Options;
use crate::syntax::source::{Declaration, definitions, imports};
use crate::syntax::types::{first_argument, has_lifetime, last_segment};
use crate::syntax::walk::Node;

const BINARY: [&str; 5] = ["add", "sub", "mul", "div", "rem"];

/// What the bounds that are written in `scope`, the function's generics or its owner's, ask for.
pub fn rule_bounds(api: &Api<'_>, scope: &Generics, options: &Options) -> Vec<WherePredicate> {
    let (types, rt, mut found) = (&api.signature.types, &api.rt, Vec::new());
    let modes = [(options.reverse, "Reverse"), (options.forward, "Forward"), (options.hessian, "Hessian")];
    let modes = Vec::from_iter(modes.into_iter().filter_map(|(is_wanted, mode)| is_wanted.then_some(mode)));
    for (ty, bound) in all_bounds(scope) {
        let (name, argument) = (bound.ident.to_string(), first_argument(&bound));
        let mut require = |ty: &Type, kind: &str, arguments: TokenStream| {
            let rules = modes.iter().map(|mode| format_ident!("{mode}{kind}"));
            found.push(parse_quote!(#ty: #(#rt::#rules<#arguments>)+*));
        };
        if let ("From" | "Into", Some(other)) = (name.as_str(), argument) {
            let (source, result) = if name == "From" { (other, &ty) } else { (&ty, other) };
            if api.carries(source) && api.carries(result) {
                require(source, "Conversion", quote!(#result));
            }
            continue;
        }
        let is_float = |ty: &Type| types.read(ty).is_float();
        let operators = Some(operators(&bound, &ty)).filter(|_| api.carries(&ty)).unwrap_or_default();
        for (op, [operand, result]) in operators.iter().filter(|(_, types)| types.iter().all(|ty| api.carries(ty))) {
            match format_ident!("{op}") {
                _ if is_float(&ty) && is_float(operand) => {}
                op if op == "neg" => require(&ty, "Unary", quote!(#rt::op::#op, #result)),
                op => require(&ty, "Operator", quote!(#rt::op::#op, #operand, #result)),
            }
        }
        let parameter = ty.to_token_stream().to_string();
        if !api.is_parameter(&parameter) || is_float(&ty) || !api.carries(&ty) {
            continue;
        }
        let is_fuller = |(other, bound): &(Type, PathSegment)| {
            other.to_token_stream().to_string() == parameter
                && (bound.ident == "FloatCore" || bound.ident == REAL_NUMBER)
        };
        if name == "FloatCore" || name == REAL_NUMBER || name == "Signed" && !all_bounds(scope).iter().any(is_fuller) {
            require(&ty, &name, TokenStream::new());
        }
        if let "Sum" | "Product" = name.as_str() {
            found.push(parse_quote!(#ty: #rt::Summable));
        }
        if types.castable.contains(&parameter) {
            found.extend(casts(api, &ty));
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|predicate| seen.insert(predicate.to_token_stream().to_string()));
    found
}

impl Api<'_> {
    fn is_parameter(&self, name: &str) -> bool {
        let scopes = [&self.signature.owner.generics, &self.signature.generics];
        scopes.iter().flat_map(|generics| generics.type_params()).any(|param| param.ident == name)
    }

    /// Whether the type seems to have a derivative here. A bound on any other could never be met.
    fn carries(&self, ty: &Type) -> bool {
        let lacks = |part: &Type| {
            let Type::Path(syn::TypePath { qself: None, path, .. }) = part else {
                return !matches!(part, Type::Array(_) | Type::Tuple(_) | Type::Paren(_) | Type::Group(_));
            };
            let (first, name) = (path.segments[0].ident.to_string(), last_segment(part).map(|last| &last.ident));
            if self.is_parameter(&first) {
                return path.segments.len() > 1 || !self.is_active_type(&first);
            }
            let is_standard = |root: &str| matches!(root, "std" | "core" | "alloc");
            let is_plain = |name| {
                definitions(name).contains(&Declaration::Type { is_derived: false })
                    || imports(name).iter().any(|path| is_standard(&path[0]) && *name == path[path.len() - 1])
            };
            self.signature.types.read(part) == Ty::Unknown && (is_standard(&first) || name.is_some_and(is_plain))
        };
        !has_lifetime(ty)
            && !self.signature.types.is_constant(ty)
            && !Node::Type(ty).any(&|node| matches!(node, Node::Type(part) if lacks(part)))
    }
}

/// Casts between `ty` and each number in sight.
fn casts(api: &Api<'_>, ty: &Type) -> Vec<WherePredicate> {
    let (types, rt, own) = (&api.signature.types, &api.rt, api.tangent(ty));
    let mut names = Vec::from_iter(types.floats.union(&types.castable).filter(|name| api.is_active_type(name)));
    names.sort();
    let numbers = names.into_iter().map(String::as_str).chain(["f32", "f64"]).map(|name| format_ident!("{name}"));
    let both_ways = |other: TokenStream| [parse_quote!(#own: #rt::Cast<#other>), parse_quote!(#other: #rt::Cast<#own>)];
    numbers.flat_map(|name| both_ways(api.tangent(&parse_quote!(#name)))).collect()
}

/// The operators that a bound gives the type `this`, with their second operands and results.
fn operators(bound: &PathSegment, this: &Type) -> Vec<(String, [Type; 2])> {
    let (name, own) = (bound.ident.to_string(), |op: String| (op, [this.clone(), this.clone()]));
    let closed = |suffix: &str| BINARY.map(|op| own(format!("{op}{suffix}"))).to_vec();
    match name.as_str() {
        "Num" | "NumOps" | "NumRef" => return closed(""),
        "NumAssignOps" => return closed("_assign"),
        "NumAssign" | "NumAssignRef" => return [closed(""), closed("_assign")].concat(),
        "Signed" | "FloatCore" | REAL_NUMBER => return [closed(""), vec![own("neg".to_owned())]].concat(),
        "Zero" | "Sum" if bound.arguments.is_none() => return vec![own("add".to_owned())],
        "One" | "Product" if bound.arguments.is_none() => return vec![own("mul".to_owned())],
        _ => {}
    }
    let (op, assigns) =
        name.strip_suffix("Assign").map_or((name.to_lowercase(), false), |op| (op.to_lowercase(), true));
    let (operand, result) = (first_argument(bound).unwrap_or(this), if assigns { Some(this) } else { output(bound) });
    let op = (BINARY.contains(&op.as_str()) || op == "neg").then(|| if assigns { op + "_assign" } else { op });
    Vec::from_iter(op.zip(result).map(|(op, result)| (op, [operand.clone(), result.clone()])))
}

fn output(bound: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &bound.arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::AssocType(syn::AssocType { ident, ty, .. }) if ident == "Output" => Some(ty),
        _ => None,
    })
}
