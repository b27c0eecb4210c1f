//! The hidden function that gives a function of floats, and its slopes, on vectors.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Type;

use super::stmt::Emitter;
use crate::ir::{FloatKind, Ty};
use crate::simd::VectorForm;
use crate::syntax::likely_float::LikelyFloat;
use crate::syntax::signature::Signature;

/// The item that names the float type of an alias's size.
pub fn float_by_size(alias: &Type, rt: &TokenStream) -> TokenStream {
    let name = Ident::new(LikelyFloat::BY_SIZE, Span::call_site());
    quote!(type #name = <#rt::IsSingle<{ ::core::mem::size_of::<#alias>() == 4 }> as #rt::Precision>::Float;)
}

pub fn vector_form(form: &VectorForm, signature: &Signature, rt: &TokenStream, rt_name: &Ident) -> TokenStream {
    let VectorForm { vars, kind, items, test, is_valid, code } = form;
    let mut emitter = Emitter::new(vars, rt_name.clone());
    let float = emitter.type_name(&Ty::Float(kind.clone()));
    let is_generic = matches!(kind, FloatKind::Generic(name) if name != LikelyFloat::BY_SIZE);
    let (asked, arity) = (if is_generic { float.clone() } else { quote!(__Asked) }, code.inputs.len());

    let spellings = signature.params.iter().map(|param| &param.ty).chain([&signature.output]);
    let aliases = spellings.filter(|ty| !signature.types.read(ty).is_float());
    let (test, is_valid) = (emitter.sweep(test, is_valid.var()), emitter.operand(is_valid).tokens);
    let inputs: Vec<_> = code.inputs.iter().map(|input| emitter.name(*input)).collect();
    let body = emitter.sweep(&code.body, code.outputs.iter().copied());
    let outputs: Vec<_> = code.outputs.iter().map(|output| emitter.name(*output)).collect();
    let ((value, slopes), arguments) = (outputs.split_at(1), emitter.names.fresh_ident("arguments"));
    let name = &signature.name;
    let allow = super::companion::allowed_lints();
    quote! {
        #allow
        impl #name {
            #[doc(hidden)]
            #[inline(always)]
            pub fn __lanes<#asked: #rt::Real, const __ARITY: usize>(
                #arguments: [#rt::Lanes<#asked>; __ARITY],
            ) -> #rt::Option<#rt::ValueAndSlopes<#rt::Lanes<#asked>, __ARITY>> {
                use #rt as #rt_name;
                use #rt_name::prelude::*;
                #items
                #test
                if !(#is_valid #(&& #rt_name::assume::<#float, _>(::core::marker::PhantomData::<#aliases>).get())*) {
                    return #rt_name::None;
                }
                let [#(#inputs),*] = #rt_name::same_as::<_, [#rt_name::Lanes<#float>; #arity]>(#arguments)?;
                #body
                #rt_name::same_as((#(#value)*, [#(#slopes),*]))
            }
        }
    }
}
