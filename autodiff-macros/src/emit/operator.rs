//! What makes a user's operator usable where the macro cannot see the operands' types.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::companion::allowed_lints;
use super::types::{Api, without_lifetimes};
use crate::lean::Each;
use crate::syntax::signature::Passing;

/// A `Rule` that keeps copies of the operands, and hands them to `vjp` in the reverse sweep.
///
/// A method's rule is on its receiver both by value and by reference, since a call does not show which it has.
pub fn rule(api: &Api<'_>, name: &Ident, vjp: &TokenStream, is_method: bool) -> TokenStream {
    let (signature, rt, allow) = (api.signature, &api.rt, allowed_lints());
    let [generics, owned_generics] = api.generics_of_residual();
    let ((impl_generics, _, where_clause), (owned_impl_generics, ..)) =
        (generics.split_for_impl(), owned_generics.split_for_impl());

    let values = ["a", "b", "c"].each(|name| format_ident!("{name}_"));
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
            let start = if assigns && index == 0 { quote!(seed_) } else { quote!(#rt::zero(&#rt::shape(&#value))) };
            zeros.extend(quote!(let mut #gradient = #start;));
            args.extend(quote!(&mut #gradient,));
            (tangents[index], gradients[index]) = (api.tangent(&param.referent), quote!(#gradient));
        }
    }
    let (seed_ty, seed) =
        if assigns { (tangents[0].clone(), None) } else { (api.tangent(&signature.output), Some(quote!(seed_))) };
    let ([a_ty, b_ty, c_ty], [d_a, d_b, d_c]) = (&types[..], &tangents[..]) else {
        unreachable!("there are three of each")
    };
    let (kept, [a, b, c]) = (&values[..signature.params.len()], &values);
    let [static_a, static_b, static_c] = [a_ty, b_ty, c_ty].each(without_lifetimes);
    let residual = quote!(#rt::Operands<#rt::op::#name, #static_a, #static_b, #static_c>);
    // A method has only its public `vjp`, which is always guarded.
    let guard = (!is_method).then(|| quote!(__Zeros::default(),));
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
            fn replay<__Zeros: #rt::ZeroKind>((#(mut #kept,)*): Self::Operands, seed_: Self::Seed) -> (Self::A, Self::B, Self::C) {
                #zeros
                #vjp(#guard #args #seed);
                (#(#gradients),*)
            }
        }
    }
}
