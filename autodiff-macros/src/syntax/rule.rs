//! A function that has a custom rule in place of a body.

use quote::{ToTokens, quote};
use syn::spanned::Spanned;

use super::signature::{Parameter, Signature};
use crate::ir::{Callee, Code, Function, Inst, Op, Operand, Param, Ty, Vars};

/// The function's parameters, and a body that is one call of `rule`, still without its arguments.
pub fn call_of_rule(signature: &Signature, rule: &syn::Path) -> Function {
    let mut vars = Vars::default();
    let declare =
        |param: &Parameter| Param { var: param.declare(&signature.types, &mut vars), is_active: param.is_active };
    let params = signature.params.iter().map(declare).collect();
    let returned = vars.temporary(Ty::Unknown, rule.span());
    let body = vec![Inst::new([returned], Op::Call(callee(rule)), [], rule.span()).into()];
    let result = if signature.returns_unit() { Operand::UNIT } else { returned.into() };
    Function { vars, params, body, result, items: Default::default() }
}

fn callee(rule: &syn::Path) -> Callee {
    let mut segments: Vec<_> = rule.segments.iter().collect();
    let (last, root) = (segments.pop().expect("a path has a segment"), &rule.leading_colon);
    let generics = match &last.arguments {
        syn::PathArguments::AngleBracketed(generics) => {
            Some(Code(generics.args.iter().map(|arg| quote!(#arg,)).collect()))
        }
        _ => None,
    };
    let (owner, name, imports) = (quote!(#root #(#segments::)*), &last.ident, Default::default());
    if segments.last().is_some_and(|owner| owner.ident.to_string().starts_with(char::is_uppercase)) {
        Callee::Associated { owner: Code(owner), name: name.to_string(), generics, imports }
    } else {
        Callee::Free { path: Code([owner, name.to_token_stream()].into_iter().collect()), generics, imports }
    }
}
