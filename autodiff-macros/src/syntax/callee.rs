//! The function that a path names, be it in a call or a custom rule.

use quote::{ToTokens, quote};
use syn::spanned::Spanned;

use super::exprs::{last_name, owner_name};
use super::signature::{Parameter, Signature};
use super::source::{is_named_as_its_crate, module_rival};
use super::spelling::owning_type;
use crate::ir::{Callee, Code, Function, Imports, Inst, Meaning, Op, Operand, Param, Ty, Vars};

/// The function's parameters, and a body that is one call of `rule`, still without its arguments.
pub fn call_of_rule(signature: &Signature, rule: &syn::Path) -> Function {
    let mut vars = Vars::default();
    let declare =
        |param: &Parameter| Param { var: param.declare(&signature.types, &mut vars), is_active: param.is_active };
    let params = signature.params.iter().map(declare).collect();
    let returned = vars.temporary(Ty::Unknown, rule.span());
    let callee = callee(&syn::parse_quote!(#rule), false, Imports::default());
    let body = vec![Inst::new([returned], Op::Call(callee), [], rule.span()).into()];
    let result = if signature.returns_unit() { Operand::UNIT } else { returned.into() };
    Function { vars, params, body, result, items: Default::default() }
}

/// `is_associated` says that the owner is a type, though it is not spelled like one.
pub fn callee(path: &syn::ExprPath, is_associated: bool, imports: Imports) -> Callee {
    let (owner, name, mut stem) = (owner_name(&path.path), last_name(&path.path), path.clone());
    let generics = match stem.path.segments.last_mut().map(|segment| std::mem::take(&mut segment.arguments)) {
        Some(syn::PathArguments::AngleBracketed(generics)) => {
            Some(Code(generics.args.iter().map(|arg| quote!(#arg,)).collect()))
        }
        _ => None,
    };
    if path.qself.is_none() && owning_type(&path.path).is_none() && !is_associated {
        let is_local = matches!(owner.as_str(), "" | "self") && path.path.leading_colon.is_none();
        let meaning = match stem.path.segments.last().and_then(|last| module_rival(&last.ident)) {
            Some(_) => Meaning::Keyed(crate::abi::key(&name)),
            None if is_named_as_its_crate(&stem.path) => Meaning::Keyed(crate::abi::key_of_crate(&name)),
            None if is_local => Meaning::Item(name),
            None => Meaning::Unknown,
        };
        return Callee::Free { path: Code::meaning(meaning, stem), generics, imports };
    }
    // Everything up to the last name, including the `::` before it.
    let mut tokens: Vec<_> = stem.into_token_stream().into_iter().collect();
    tokens.pop();
    let meaning = match tokens.first() {
        Some(proc_macro2::TokenTree::Ident(first)) => Meaning::Item(first.to_string()),
        _ => Meaning::Unknown,
    };
    Callee::Associated { owner: Code::meaning(meaning, quote!(#(#tokens)*)), name, generics, imports }
}
