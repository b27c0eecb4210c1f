//! The bounds by which a type parameter's operators have derivatives, where nothing says that it is a float.
//!
//! A bound's name only says which rules to ask for. An operator is found by its token, so a namesake cannot mislead.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{GenericArgument, PathArguments, PathSegment, WherePredicate, parse_quote};

use super::types::Api;
use crate::syntax::options::Options;
use crate::syntax::types::{bounds_of, first_argument, has_lifetime};

const BINARY: [&str; 5] = ["add", "sub", "mul", "div", "rem"];

/// A trait fixes its methods' bounds, so those get none.
pub fn operator_bounds(api: &Api<'_>, options: &Options) -> Vec<WherePredicate> {
    let (signature, rt, mut bounds) = (api.signature, &api.rt, Vec::new());
    let modes = [(options.reverse, "Reverse"), (options.forward, "Forward"), (options.hessian, "Hessian")];
    let scopes = [&signature.owner.generics, &signature.generics];
    for name in scopes.iter().flat_map(|generics| generics.type_params()).map(|param| &param.ident) {
        let text = name.to_string();
        if signature.owner.is_trait() || signature.types.floats.contains(&text) || !api.is_active_type(&text) {
            continue;
        }
        let own = scopes.iter().flat_map(|generics| bounds_of(generics, &text));
        for (op, [operand, result]) in own.flat_map(|bound| operators(bound, &quote!(#name))) {
            for (_, mode) in modes.iter().filter(|(is_wanted, _)| *is_wanted) {
                let (kind, operand) = if op == "neg" { ("Unary", None) } else { ("Operator", Some(quote!(#operand,))) };
                let (rule, op) = (format_ident!("{mode}{kind}"), format_ident!("{op}"));
                bounds.push(parse_quote!(#name: #rt::#rule<#rt::op::#op, #operand #result>));
            }
        }
    }
    bounds
}

/// The operators that a bound gives the type `this`, with their second operands and results.
fn operators(bound: &PathSegment, this: &TokenStream) -> Vec<(String, [TokenStream; 2])> {
    let name = bound.ident.to_string();
    let closed = |suffix: &str| BINARY.map(|op| (format!("{op}{suffix}"), [this.clone(), this.clone()])).to_vec();
    let negation = || vec![("neg".to_owned(), [this.clone(), this.clone()])];
    match name.as_str() {
        "Num" => return closed(""),
        "NumAssign" => return [closed(""), closed("_assign")].concat(),
        "Signed" | "FloatCore" => return [closed(""), negation()].concat(),
        _ => {}
    }
    let (op, assigns) =
        name.strip_suffix("Assign").map_or((name.to_lowercase(), false), |op| (op.to_lowercase(), true));
    let operand = match first_argument(bound) {
        Some(operand) if has_lifetime(operand) => return Vec::new(),
        operand => operand.map_or(this.clone(), |operand| quote!(#operand)),
    };
    let result = if assigns { Some(this.clone()) } else { output(bound) };
    let op = (BINARY.contains(&op.as_str()) || op == "neg").then(|| if assigns { op + "_assign" } else { op });
    Vec::from_iter(op.zip(result).map(|(op, result)| (op, [operand, result])))
}

fn output(bound: &PathSegment) -> Option<TokenStream> {
    let PathArguments::AngleBracketed(arguments) = &bound.arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::AssocType(syn::AssocType { ident, ty, .. }) if ident == "Output" => Some(quote!(#ty)),
        _ => None,
    })
}
