//! The hidden linearized function that differentiated callers use.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::exactness::reasons_of_pass;
use super::sibling::Entry;
use super::stmt::Emitter;
use super::types::Api;
use crate::abi::hidden_jvp;
use crate::ir::Function;
use crate::lean::Each;

pub enum LinearBody<'a> {
    Function(&'a Function),
    /// Code in terms of [`Api::value_name`].
    Written(TokenStream),
    /// Only the declaration.
    Required,
}

/// `api` has the linear signature.
pub fn linearized_fn(api: &Api<'_>, body: &LinearBody<'_>) -> TokenStream {
    let declared = || api.signature.params.iter().map(|param| api.value_name(param)).collect();
    let (values, body) = match body {
        LinearBody::Function(function) => code(function, &api.alias),
        LinearBody::Written(code) => (declared(), Some(code.clone())),
        LinearBody::Required => (declared(), None),
    };
    let (mut generics, name) = (api.generics(), api.signature.name.to_string());
    api.remove_closure_types(&mut generics);
    let [by_path, by_method] = [false, true].each(|is_method| hidden_jvp(&name, is_method, Span::call_site()));
    Entry { by_path, by_method, generics, modes: None, values, beside: None, body }.define(api)
}

/// The parameters' names, and the body.
fn code(function: &Function, rt: &Ident) -> (Vec<Ident>, Option<TokenStream>) {
    let mut emitter = Emitter::new(&function.vars, rt.clone());
    let names = function.params.iter().map(|param| emitter.name(param.var)).collect();
    let code = emitter.sweep(&function.body, function.result.var());
    let (result, reasons) =
        (emitter.result(&function.body, function.result.var()), reasons_of_pass(&[&function.body], rt));
    let (items, accessors) = (&function.items, emitter.constant_accessors());
    (names, Some(quote!(#items #accessors #reasons #code #result)))
}
