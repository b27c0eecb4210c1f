//! What makes a user's operator usable in forward mode and in second order, where the macro cannot see the types.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Type, parse_quote};

use super::companion::allowed_lints;
use super::second_order::SecondArgument;
use super::types::{Api, without_lifetimes};
use crate::lean::Each;
use crate::syntax::signature::{Parameter, Passing};

/// An operator, or a method with the name of a float's, seen as a free function.
pub struct Operator<'a> {
    pub api: &'a Api<'a>,
    pub name: &'a Ident,
    /// The function that has the derivatives: the same one, or the method itself.
    pub callee: &'a Api<'a>,
    /// The type that its derivatives are associated with.
    pub owner: TokenStream,
}

impl Operator<'_> {
    fn assigns(&self) -> bool {
        self.api.signature.params[0].passing == Passing::Exclusive
    }

    /// One item for each of the three operands that a rule has.
    fn each<T: Clone>(&self, missing: T, item: impl Fn(usize, &Parameter) -> Option<T>) -> [T; 3] {
        let params = &self.api.signature.params;
        [0, 1, 2].each(|index| params.get(index).and_then(|param| item(index, param)).unwrap_or(missing.clone()))
    }

    fn operand_types(&self) -> [Type; 3] {
        let is_borrowed = self.assigns() || !self.callee.is_free();
        self.each(parse_quote!(()), |index, param| {
            Some(if index == 0 && is_borrowed { &param.referent } else { &param.ty }.clone())
        })
    }

    /// A method's rule is on its receiver both by value and by reference, since a call does not show which it has.
    fn receivers(&self) -> Vec<TokenStream> {
        let [first, ..] = self.operand_types();
        [quote!(#first)].into_iter().chain((!self.callee.is_free()).then(|| quote!(&#first))).collect()
    }

    fn output(&self) -> TokenStream {
        let signature = self.api.signature;
        self.api.tangent(if self.assigns() { &signature.params[0].referent } else { &signature.output })
    }

    fn tangent_types(&self, ty: impl Fn(&Parameter) -> TokenStream) -> [TokenStream; 3] {
        let rt = &self.api.rt;
        self.each(quote!(#rt::NoTangent), |_, param| param.is_active.then(|| ty(param)))
    }

    /// Calls the linearized function, on copies of the operands that it consumes.
    pub fn linear(&self) -> TokenStream {
        let (Self { api, name, owner, .. }, rt, allow) = (self, &self.api.rt, allowed_lints());
        let args = self.callee.linear_arguments(owner, &quote!(()), |index, param| {
            let ([value, tangent], referent) = (names(index), &api.signature.params[index].referent);
            let copy = quote!(#rt::duplicate::<#referent>(#value).get());
            match param.passing {
                Passing::Value => [copy, quote!(#rt::Direction(#tangent))],
                Passing::Shared => [quote!(#value), quote!(#rt::Direction(#tangent))],
                Passing::Exclusive => [quote!(&mut #copy), quote!(&mut #tangent)],
            }
        });
        let hidden = self.callee.hidden_jvp();
        let body = match self.assigns() {
            true => quote!(let mut dot_a_ = #rt::fitted(dot_a_, &#rt::shape(a_)); <#owner>::#hidden(#args); dot_a_),
            false => quote!(<#owner>::#hidden(#args).1),
        };
        let (generics, [_, b_ty, c_ty], [d_a, d_b, d_c]) =
            (api.generics(), self.operand_types(), self.tangent_types(|param| api.gradient(param)));
        let ((impl_generics, _, where_clause), receivers, output) =
            (generics.split_for_impl(), self.receivers(), self.output());
        quote! {#(
            #allow
            impl #impl_generics #rt::Linear<#rt::op::#name, #b_ty, #c_ty> for #receivers #where_clause {
                type A = #d_a;
                type B = #d_b;
                type C = #d_c;
                type Output = #output;

                #[inline]
                fn tangent_of(
                    &self, b_: &#b_ty, c_: &#c_ty, (dot_a_, dot_b_, dot_c_): #rt::Tangents<'_, #d_a, #d_b, #d_c>,
                ) -> #output {
                    use #rt::prelude::*;
                    let a_ = self;
                    #body
                }
            }
        )*}
    }

    /// Keeps copies of the operands and their tangents, and differentiates the linearized function on them.
    pub fn curved(&self) -> TokenStream {
        let (Self { api, name, .. }, rt, allow) = (self, &self.api.rt, allowed_lints());
        let [generics, owned_generics] = api.generics_of_residual();
        let ((impl_generics, _, where_clause), (owned_impl_generics, ..)) =
            (generics.split_for_impl(), owned_generics.split_for_impl());
        let (types, receivers, seed_ty) = (self.operand_types(), self.receivers(), self.output());
        let ([_, b_ty, c_ty], [static_a, static_b, static_c]) = (&types, types.each_ref().map(without_lifetimes));
        let [d_a, d_b, d_c] = self.tangent_types(|param| api.tangent(&param.referent));
        let [lent_a, lent_b, lent_c] = self.tangent_types(|param| api.gradient(param));

        let [mut fields, mut copies, mut pattern]: [TokenStream; 3] = Default::default();
        for (index, param) in api.signature.params.iter().enumerate() {
            let ([value, tangent], referent) = (names(index), without_lifetimes(&param.referent));
            fields.extend(quote!(#referent,));
            copies.extend(quote!(#rt::duplicate::<#referent>(#value).get(),));
            pattern.extend(quote!(mut #value,));
            if param.is_active {
                let ty = api.tangent(&param.referent);
                fields.extend(quote!(#ty,));
                copies.extend(quote!(#rt::fitted(#tangent, &#rt::shape(#value)),));
                pattern.extend(quote!(mut #tangent,));
            }
        }
        let replay = self.replay();
        quote! {
            #(
                #allow
                impl #impl_generics #rt::Curved<#rt::op::#name, #b_ty, #c_ty> for #receivers #where_clause {
                    type Residual = #rt::TangentOperands<#rt::op::#name, #static_a, #static_b, #static_c>;

                    #[inline]
                    fn curvature_of(
                        &self, b_: &#b_ty, c_: &#c_ty, (dot_a_, dot_b_, dot_c_): #rt::Tangents<'_, #lent_a, #lent_b, #lent_c>,
                    ) -> Self::Residual {
                        use #rt::prelude::*;
                        let a_ = self;
                        #rt::TangentOperands((#copies))
                    }
                }
            )*

            #allow
            impl #owned_impl_generics #rt::ReplayTangent<#rt::op::#name, #static_b, #static_c> for #static_a #where_clause {
                type Operands = (#fields);
                type Seed = #seed_ty;
                type A = #d_a;
                type B = #d_b;
                type C = #d_c;

                #[inline]
                fn replay_tangent((#pattern): (#fields), seed_: #seed_ty) -> #rt::Adjoints<#d_a, #d_b, #d_c> {
                    #replay
                }
            }
        }
    }

    fn replay(&self) -> TokenStream {
        let (rt, owner, vjp) = (&self.api.rt, &self.owner, self.callee.second_vjp());
        let zeros = self.each(quote!(#rt::NoTangent), |index, param| {
            let [value, _] = names(index);
            param.is_active.then(|| quote!(#rt::zero(&#rt::shape(&#value))))
        });
        let args = self.callee.second_arguments(owner, &quote!(()), |index, param| {
            let ([value, tangent], position) = (names(index), syn::Index::from(index));
            let direction = quote!(#rt::Direction(#rt::Some(&#tangent)));
            let (value, tangent) = match param.passing {
                Passing::Value => (quote!(#value), direction),
                Passing::Shared => (quote!(&#value), direction),
                Passing::Exclusive => (quote!(&mut #value), quote!(&mut #tangent)),
            };
            SecondArgument {
                value,
                tangent,
                of_value: quote!(values_.#position),
                of_tangent: Some(quote!(tangents_.#position)),
            }
        });
        let (start, seed) = match self.assigns() {
            true => (
                quote!(values_.0 = #rt::zero(&#rt::shape(&seed_)); tangents_.0 = seed_;),
                quote!(::core::default::Default::default()),
            ),
            false => (quote!(), quote!((#rt::zero(&#rt::shape(&seed_)), seed_))),
        };
        quote! {
            let (mut values_, mut tangents_) = ((#(#zeros),*), (#(#zeros),*));
            #start
            <#owner>::#vjp(#args, #seed);
            (values_, tangents_)
        }
    }
}

/// What a rule calls an operand and its tangent.
fn names(index: usize) -> [Ident; 2] {
    ["", "dot_"].each(|prefix| format_ident!("{prefix}{}_", ["a", "b", "c"][index]))
}
