//! The runtime's `Rule`s for a user's operator, which make it usable where the macro cannot see the operands' types.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Generics, Type, parse_quote};

use super::public::jvp::passed;
use super::public::second::{self, SecondArgument};
use crate::emit::sibling::allowed_lints;
use crate::emit::types::{Api, without_lifetimes};
use crate::lean::Each;
use crate::syntax::options::Options;
use crate::syntax::signature::{Parameter, Passing};
use crate::syntax::types::bare;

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
    pub fn rules(&self, options: &Options) -> TokenStream {
        let forward = options.forward.then(|| self.forward());
        let (reverse, hessian) = (options.reverse.then(|| self.reverse()), options.hessian.then(|| self.hessian()));
        quote!(#reverse #forward #hessian)
    }

    /// Calls the linearized function, on copies of the operands that it consumes.
    fn forward(&self) -> TokenStream {
        let (owner, rt, jvp) = (&self.owner, &self.api.rt, self.callee.hidden_jvp());
        let args = self.callee.linear_arguments(owner, &quote!(()), &|param| {
            let index = self.callee.position(param);
            let ([value, tangent], referent) = (names(index), &self.api.signature.params[index].referent);
            let copy = quote!(#rt::duplicate::<#referent>(#value).get());
            match param.passing {
                Passing::Value => [copy, quote!(#rt::Direction(#tangent))],
                Passing::Shared => [quote!(#value), quote!(#rt::Direction(#tangent))],
                Passing::Exclusive => [quote!(&mut #copy), quote!(&mut #tangent)],
            }
        });
        let body = match self.assigns() {
            true => quote!(let mut dot_a_ = #rt::fitted(dot_a_, &#rt::shape(a_)); <#owner>::#jvp(#(#args),*); dot_a_),
            false => quote!(<#owner>::#jvp(#(#args),*).1),
        };
        self.rule(&quote!(#rt::mode::forward), &self.api.generics(), &self.result_tangent(), &body)
    }

    /// Keeps copies of the operands, and hands them to `vjp`.
    fn reverse(&self) -> TokenStream {
        let (owner, vjp) = (&self.owner, self.callee.sibling("vjp"));
        let args = self.api.signature.params.iter().enumerate().map(|(index, param)| {
            let (value, position) = (passed(param, &names(index)[0]), syn::Index::from(index));
            if param.is_active { quote!(#value, &mut sums_.#position) } else { value }
        });
        // A method has only its public `vjp`, which always has strong zeros.
        let zeros = self.callee.is_free().then(|| quote!(__Zeros::default()));
        let call = match self.assigns() {
            true => quote!(sums_.0 = seed_; <#owner>::#vjp(#(#args,)* #zeros)),
            false => quote!(<#owner>::#vjp(#(#args,)* seed_, #zeros)),
        };
        self.replayed(false, &call)
    }

    /// Keeps their tangents too, and hands them to the linearized function's `vjp`.
    fn hessian(&self) -> TokenStream {
        let (rt, callee) = (&self.api.rt, self.callee);
        let zero = quote!(#rt::zero(&#rt::shape(&seed_)));
        let (start, seed) = match self.assigns() {
            true => (quote!(sums_.0 = (#zero, seed_);), quote!(::core::default::Default::default())),
            false => (quote!(), quote!((#zero, seed_))),
        };
        let call = second::call_for_rule(callee, &self.owner, &seed, &|param| {
            let ([value, tangent], position) =
                (names(callee.position(param)), syn::Index::from(callee.position(param)));
            SecondArgument {
                value: passed(param, &value),
                tangent: match param.passing {
                    Passing::Exclusive => quote!(&mut #tangent),
                    _ => quote!(#rt::direction(&#tangent)),
                },
                of_value: quote!(sums_.#position.0),
                of_tangent: Some(quote!(sums_.#position.1)),
            }
        });
        self.replayed(true, &quote!(#start #call))
    }

    /// A rule whose residual is copies, and the `Replay` that makes `call` on them. That adds to the tuple `sums_`.
    fn replayed(&self, is_second_order: bool, call: &TokenStream) -> TokenStream {
        let (api, name, rt, allow) = (self.api, self.name, &self.api.rt, allowed_lints());
        let mode = if is_second_order { quote!(#rt::mode::hessian) } else { quote!(#rt::mode::reverse) };
        let (mut kept, mut types, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        for (index, param) in api.signature.params.iter().enumerate() {
            let ([value, tangent], referent) = (names(index), without_lifetimes(&param.referent));
            let (ty, copy) = match bare(&referent) {
                Type::Slice(syn::TypeSlice { elem, .. }) => {
                    (quote!(#rt::Vec<#elem>), quote!(<#referent as #rt::Owned<#rt::Active>>::owned_copy(#value)))
                }
                _ => (quote!(#referent), quote!(#rt::duplicate::<#referent>(#value).get())),
            };
            types.push(ty);
            copies.push(copy);
            kept.push(value.clone());
            if is_second_order && param.is_active {
                types.push(api.tangent(&param.referent));
                copies.push(quote!(#rt::fitted(#tangent, &#rt::shape(#value))));
                kept.push(tangent);
            }
        }
        let paired = |adjoint: TokenStream| if is_second_order { quote!((#adjoint, #adjoint)) } else { adjoint };
        let [d_a, d_b, d_c] = self.for_active(|_, param| api.tangent(&param.referent)).each(paired);
        let zeros = self.for_active(|[value, _], _| quote!(#rt::zero(&#rt::shape(&#value)))).each(paired);
        let ([generics, owned], seed) = (api.generics_of_residual(), self.result_tangent());
        let ([a, b, c], (impl_generics, _, where_clause)) =
            (self.operand_types().each(|ty| without_lifetimes(&ty)), owned.split_for_impl());
        let [a, b] = if self.converts() { [without_lifetimes(&api.signature.output), a] } else { [a, b] };
        let residual = quote!(#rt::Operands<#mode, #rt::op::#name, #a, #b, #c>);
        let rule = self.rule(&mode, &generics, &residual, &quote!(#rt::Operands((#(#copies,)*))));
        quote! {
            #rule

            #allow
            impl #impl_generics #rt::Replay<#mode, #rt::op::#name, #b, #c> for #a #where_clause {
                type Operands = (#(#types,)*);
                type Seed = #seed;
                type A = #d_a;
                type B = #d_b;
                type C = #d_c;

                #[inline]
                fn replay<__Zeros: #rt::ZeroKind>((#(mut #kept,)*): Self::Operands, seed_: #seed) -> (#d_a, #d_b, #d_c) {
                    let mut sums_ = (#(#zeros),*);
                    #call;
                    sums_
                }
            }
        }
    }

    /// A method's rule is on its receiver both by value and by reference, since a call does not show which it has.
    fn rule(&self, mode: &TokenStream, generics: &Generics, output: &TokenStream, body: &TokenStream) -> TokenStream {
        let (api, name, rt, allow) = (self.api, self.name, &self.api.rt, allowed_lints());
        let ([a, b, c], [d_a, d_b, d_c]) = (self.operand_types(), self.for_active(|_, param| api.gradient(param)));
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let items = quote! {
            type A = #d_a;
            type B = #d_b;
            type C = #d_c;
            type Output = #output;
        };
        let dots = quote!((dot_a_, dot_b_, dot_c_): #rt::Tangents<'_, #d_a, #d_b, #d_c>);
        if self.converts() {
            let result = &api.signature.output;
            return quote! {
                #allow
                impl #impl_generics #rt::Conversion<#mode, #a> for #result #where_clause {
                    #items
                    #[inline]
                    fn derivative_of(a_: &#a, #dots) -> Self::Output { use #rt::prelude::*; #body }
                }
            };
        }
        let receivers = [quote!(#a)].into_iter().chain((!self.callee.is_free()).then(|| quote!(&#a)));
        quote! {#(
            #allow
            impl #impl_generics #rt::Rule<#mode, #rt::op::#name, #b, #c> for #receivers #where_clause {
                #items
                #[inline]
                fn derivative_at(&self, b_: &#b, c_: &#c, #dots) -> Self::Output {
                    use #rt::prelude::*;
                    let a_ = self;
                    #body
                }
            }
        )*}
    }

    fn converts(&self) -> bool {
        self.name == "from" || self.name == "into"
    }

    fn assigns(&self) -> bool {
        self.api.signature.params[0].passing == Passing::Exclusive
    }

    fn result_tangent(&self) -> TokenStream {
        let signature = self.api.signature;
        self.api.tangent(if self.assigns() { &signature.params[0].referent } else { &signature.output })
    }

    /// A rule always has three operands.
    fn operand_types(&self) -> [Type; 3] {
        [0, 1, 2].each(|index| match self.api.signature.params.get(index) {
            Some(param) if index == 0 && (self.assigns() || !self.callee.is_free()) => param.referent.clone(),
            Some(param) => param.ty.clone(),
            None => parse_quote!(()),
        })
    }

    /// A type or a value for each operand, given its [`names`]. It is `NoTangent` unless the operand is active.
    fn for_active(&self, item: impl Fn([Ident; 2], &Parameter) -> TokenStream) -> [TokenStream; 3] {
        [0, 1, 2].each(|index| match (self.api.signature.params.get(index), &self.api.rt) {
            (Some(param), _) if param.is_active => item(names(index), param),
            (_, rt) => quote!(#rt::NoTangent),
        })
    }
}

/// What a rule calls an operand and its tangent.
fn names(index: usize) -> [Ident; 2] {
    ["", "dot_"].each(|prefix| format_ident!("{prefix}{}_", ["a", "b", "c"][index]))
}
