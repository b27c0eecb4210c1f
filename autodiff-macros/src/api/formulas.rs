//! Kernels that are written as differentiable functions of small arrays, one for each operand.
//!
//! `fn cross_product<T: Real>(a: [T; 3], b: [T; 3]) -> [T; 3]` gives the kernel `CrossProduct`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ItemFn;

use super::foreign::{all_modes, items};
use crate::api::function::{Source, compile, runtime_path};
use crate::emit::companion::{Api, Audience, allowed_lints};
use crate::emit::second_order::SecondArgument;
use crate::errors::Errors;
use crate::syntax::signature::{Owner, Signature};

pub fn formulas(input: TokenStream) -> TokenStream {
    let (mut errors, mut formulas) = (Errors::default(), TokenStream::new());
    let (options, owner, allow) = (all_modes(), Owner::default(), allowed_lints());
    for function in items::<ItemFn>(input, &mut errors) {
        let ItemFn { attrs: attributes, vis: visibility, sig: signature, block, .. } = &function;
        let source = Source {
            attributes,
            visibility,
            signature,
            body: Some(block),
            audience: Audience::Rules,
            precondition: TokenStream::new(),
        };
        let companion = compile(&source, &owner, &options, &mut errors);
        let signature = Signature::read(signature, &owner, &options, &mut errors);
        let kernel = kernel(&Api { signature: &signature, rt: runtime_path(&options) });
        formulas.extend(quote!(#allow #[inline] #function #companion #kernel));
    }
    formulas.extend(errors.into_tokens());
    formulas
}

fn kernel(api: &Api<'_>) -> TokenStream {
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

    let (jvp, second_vjp, values) = (api.hidden_jvp(), api.second_vjp(), indices.iter().map(|index| value(*index)));
    let linear = api.linear_arguments(&plain, &quote!(()), |index, _| [value(index), dot(index)]);
    let second = api.second_arguments(&plain, &quote!(()), |index, _| {
        let gradient = &gradients[index];
        SecondArgument {
            value: value(index),
            tangent: dot_or_zero(index),
            of_value: quote!(#gradient),
            of_tangent: None,
        }
    });
    let start = quote!(let seed = array(seed.numbers().as_ref()); #(let mut #gradients: #types = Default::default();)*);
    let finish = quote!(#(sums[#indices].iter_mut().for_each(|sum| add_scaled(sum, T::one(), &#gradients));)*);
    quote! {
        #[derive(Default)]
        pub struct #name;

        const _: () = {
            use crate::foreign::dense::operand::Whole;
            use crate::foreign::dense::{At, Copies, Dots, Kernel, Sums, add_scaled, array};

            impl<T: Real> Kernel<T> for #name {
                type Keeps = Copies;

                #[inline(always)]
                fn push<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, tangent: &mut Y) {
                    tangent.numbers_mut().as_mut().copy_from_slice(&#function::#jvp(#linear).1);
                }

                #[inline(always)]
                fn pull<Y: Whole<T>>(&self, at: &At<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
                    #start
                    #function::vjp(#rt::StrongZeros, #(#values, &mut #gradients,)* seed);
                    #finish
                }

                #[inline]
                fn bend<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
                    #start
                    #function::#second_vjp(#second, (Default::default(), seed));
                    #finish
                }
            }
        };
    }
}
