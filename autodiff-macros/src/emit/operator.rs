//! What makes a user's operator usable where the macro cannot see the operands' types.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ImplItemFn, ItemImpl, Stmt};

use super::companion::allowed_lints;
use super::types::{Api, without_lifetimes};
use crate::errors::Errors;
use crate::front::body::each_ident;
use crate::front::signature::Passing;

/// A `Rule` that keeps copies of the operands, and hands them to `vjp` in the reverse sweep.
///
/// A method's rule is on its receiver both by value and by reference, since a call does not show which it has.
pub fn rule(api: &Api<'_>, name: &Ident, vjp: &TokenStream, is_method: bool) -> TokenStream {
    let (signature, rt, allow) = (api.signature, &api.rt, allowed_lints());
    let mut generics = api.generics();
    // A residual's type names its operands' types with `'static` for every lifetime.
    let outlive = signature
        .generics
        .type_params()
        .map(|param| &param.ident)
        .map(|name| -> syn::WherePredicate { syn::parse_quote!(#name: 'static) });
    generics.make_where_clause().predicates.extend(outlive);
    let mut owned_generics = generics.clone();
    owned_generics.params =
        generics.params.iter().filter(|param| !matches!(param, syn::GenericParam::Lifetime(_))).cloned().collect();
    let ((impl_generics, _, where_clause), (owned_impl_generics, ..)) =
        (generics.split_for_impl(), owned_generics.split_for_impl());

    let values = ["a", "b", "c"].map(|name| format_ident!("{name}"));
    let assigns = signature.params[0].passing == Passing::Exclusive;
    let (mut types, mut tangents, mut gradients) =
        (vec![syn::parse_quote!(()); 3], vec![quote!(#rt::NoTangent); 3], vec![quote!(#rt::NoTangent); 3]);
    let [mut fields, mut copies, mut zeros, mut args]: [TokenStream; 4] = Default::default();
    for (index, (param, value)) in signature.params.iter().zip(&values).enumerate() {
        let (referent, gradient) = (without_lifetimes(&param.referent), format_ident!("d_{value}"));
        let is_receiver = index == 0 && (assigns || is_method);
        types[index] = if is_receiver { param.referent.clone() } else { param.ty.clone() };
        fields.extend(quote!(#referent,));
        copies.extend(quote!(#rt::duplicate::<#referent>(#value).get(),));
        args.extend(match param.passing {
            Passing::Value => quote!(#value,),
            Passing::Shared => quote!(&#value,),
            Passing::Exclusive => quote!(&mut #value,),
        });
        if param.is_active {
            let start = if assigns && index == 0 { quote!(seed) } else { quote!(#rt::zero(&#rt::shape(&#value))) };
            zeros.extend(quote!(let mut #gradient = #start;));
            args.extend(quote!(&mut #gradient,));
            (tangents[index], gradients[index]) = (api.tangent(&param.referent), quote!(#gradient));
        }
    }
    let (seed_ty, seed) =
        if assigns { (tangents[0].clone(), None) } else { (api.tangent(&signature.output), Some(quote!(seed))) };
    let ([a_ty, b_ty, c_ty], [d_a, d_b, d_c]) = (&types[..], &tangents[..]) else {
        unreachable!("there are three of each")
    };
    let (kept, [a, b, c]) = (&values[..signature.params.len()], &values);
    let [static_a, static_b, static_c] = [a_ty, b_ty, c_ty].map(without_lifetimes);
    let residual = quote!(#rt::Operands<#rt::op::#name, #static_a, #static_b, #static_c>);
    let guard = (!is_method).then(|| quote!(__Guard::default(),));
    let receivers = [quote!(#a_ty)].into_iter().chain(is_method.then(|| quote!(&#a_ty)));
    quote! {
        #(
            #allow
            impl #impl_generics #rt::Rule<#rt::op::#name, #b_ty, #c_ty> for #receivers #where_clause {
                type Residual = #residual;

                #[inline]
                fn residual_of(&self, #b: &#b_ty, #c: &#c_ty) -> Self::Residual {
                    use #rt::prelude::*;
                    let #a = self;
                    #rt::Operands((#copies))
                }
            }
        )*

        #allow
        impl #owned_impl_generics #rt::Replay<#rt::op::#name, #static_b, #static_c> for #static_a #where_clause {
            type Operands = (#fields);
            type Seed = #seed_ty;
            type A = #d_a;
            type B = #d_b;
            type C = #d_c;

            #[inline]
            fn replay<__Guard: #rt::Guard>((#(mut #kept,)*): Self::Operands, seed: Self::Seed) -> (Self::A, Self::B, Self::C) {
                #zeros
                #vjp(#guard #args #seed);
                (#(#gradients),*)
            }
        }
    }
}

/// Gives the tangent the type's own `Index`. It has the same fields, so the same body finds the matching element.
pub fn tangent_index(block: &ItemImpl, method: &ImplItemFn, rt: &TokenStream, errors: &mut Errors) -> TokenStream {
    let (mut body, self_ty) = (method.block.clone(), &block.self_ty);
    let (Some(position @ syn::FnArg::Typed(typed)), syn::ReturnType::Type(_, output)) =
        (method.sig.inputs.last(), &method.sig.output)
    else {
        return TokenStream::new();
    };
    let is_supported = if let [Stmt::Expr(place, None)] = &mut body.stmts[..] { borrow_mutably(place) } else { false };
    let (syn::Type::Reference(output), true) = (&**output, is_supported && block.generics.params.is_empty()) else {
        let message = "only an `index` that picks a field or an element by the index alone, on a type without generics, \
                       can be differentiated; index by a tuple, or write a method";
        errors.at(method.sig.ident.span(), message);
        return TokenStream::new();
    };
    let (shared_body, ty, allow) = (&method.block, &typed.ty, allowed_lints());
    let (tangent, output) = (quote!(<#self_ty as #rt::Differentiable>::Tangent), &output.elem);
    let receiver = method.sig.receiver().map(|receiver| receiver.self_token);
    quote! {
        #allow
        impl ::core::ops::Index<#ty> for #tangent {
            type Output = <#output as #rt::Differentiable>::Tangent;

            #[inline]
            fn index(&#receiver, #position) -> &Self::Output #shared_body
        }

        #allow
        impl ::core::ops::IndexMut<#ty> for #tangent {
            #[inline]
            fn index_mut(&mut #receiver, #position) -> &mut Self::Output #body
        }
    }
}

/// Turns each `&place` that the expression can give into `&mut place`. Fails if the choice depends on `self`.
fn borrow_mutably(expr: &mut Expr) -> bool {
    fn mentions_of_self(tokens: &impl ToTokens) -> usize {
        let mut count = 0;
        each_ident(tokens.to_token_stream(), &mut |ident| count += usize::from(ident == "self"));
        count
    }
    match expr {
        Expr::Reference(borrow) => {
            borrow.mutability.get_or_insert_default();
            mentions_of_self(&borrow.expr) == 1
        }
        Expr::Match(cases) => {
            let is_fixed =
                mentions_of_self(&cases.expr) == 0 && cases.arms.iter().all(|arm| mentions_of_self(&arm.pat) == 0);
            is_fixed && cases.arms.iter_mut().all(|arm| borrow_mutably(&mut arm.body))
        }
        Expr::Macro(call) => mentions_of_self(call) == 0,
        _ => false,
    }
}
