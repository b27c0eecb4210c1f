//! Kernels that are written as differentiable functions of small arrays, one for each operand.
//!
//! `fn cross_product<T: Real>(a: [T; 3], b: [T; 3]) -> [T; 3]` gives the kernel `CrossProduct`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ItemFn;

use super::all_modes;
use crate::api::function::compile;
use crate::api::impls::for_rules;
use crate::api::public::second::{SecondArgument, call_for_rule};
use crate::emit::sibling::allowed_lints;
use crate::emit::types::Api;
use crate::errors::Errors;
use crate::syntax::signature::{Owner, Signature};

/// The function, its derivatives and its kernel.
pub fn kernel(function: &ItemFn, errors: &mut Errors) -> TokenStream {
    let (options, owner, allow) = (all_modes(), Owner::default(), allowed_lints());
    let companion = compile(&for_rules(function, &function.attrs), &owner, &options, errors);
    let signature = Signature::read(&function.sig, &owner, &options, errors);
    let kernel = kernel_type(&Api::new(&signature, &options));
    quote!(#allow #[inline] #function #companion #kernel)
}

fn kernel_type(api: &Api<'_>) -> TokenStream {
    let (function, plain, rt) = (&api.signature.name, api.plain(), &api.rt);
    let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..];
    let name = format_ident!("{}", function.to_string().split('_').map(capitalized).collect::<String>());
    let indices: Vec<_> = (0..api.signature.params.len()).collect();
    let gradients: Vec<_> = indices.iter().map(|index| format_ident!("gradient_{index}")).collect();
    let types = api.signature.params.iter().map(|param| &param.ty);
    let value = |index: usize| quote!(array(at.operands[#index].numbers));
    let dot = |index: usize| quote!(#rt::Direction(dots[#index].map(array).as_ref()));
    // A pullback is handed each tangent again, so there must be one.
    let dot_or_zero = |index: usize| quote!(#rt::Direction(Some(&dots[#index].map_or(Default::default(), array))));

    let (jvp, values) = (api.hidden_jvp(), indices.iter().map(|index| value(*index)));
    let linear =
        api.linear_arguments(&plain, &quote!(()), &|param| [value(api.position(param)), dot(api.position(param))]);
    let second = call_for_rule(api, &quote!(#function), &quote!((Default::default(), seed)), &|param| {
        let (index, gradient) = (api.position(param), &gradients[api.position(param)]);
        SecondArgument {
            value: value(index),
            tangent: dot_or_zero(index),
            of_value: quote!(#gradient),
            of_tangent: None,
        }
    });
    let start = quote!(let seed = array(seed); #(let mut #gradients: #types = Default::default();)*);
    let finish = quote!(#(sums[#indices].iter_mut().for_each(|sum| add_scaled(sum, T::one(), &#gradients));)*);
    quote! {
        #[derive(Default)]
        pub struct #name;

        const _: () = {
            use crate::foreign::kernel::operand::Whole;
            use crate::foreign::kernel::{At, Copies, Dots, Kernel, Sums, add_scaled, array};

            impl<T: Real> Kernel<T> for #name {
                type Keeps = Copies;

                #[inline(always)]
                fn jvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, tangent: &mut [T]) {
                    tangent.copy_from_slice(&#function::#jvp(#(#linear),*).1);
                }

                #[inline(always)]
                fn vjp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, seed: &[T], sums: &mut Sums<'_, T>) {
                    #start
                    #function::vjp(#(#values, &mut #gradients,)* seed, #rt::StrongZeros);
                    #finish
                }

                #[inline]
                fn hvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, seed: &[T], sums: &mut Sums<'_, T>) {
                    #start
                    #second;
                    #finish
                }
            }
        };
    }
}
