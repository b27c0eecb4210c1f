//! Second derivatives, all from one hidden function: the `vjp` of the linearized function.
//!
//! With the seed 1 on the result's tangent, the gradient of the values is the Hessian times the direction, and the
//! gradient of the direction is the function's own.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::jvp_fn::Directed;
use super::linear_signature::prefixed;
use super::types::{Api, borrowed};
use crate::lean::Each;
use crate::syntax::signature::{Parameter, Passing};

/// One argument of the linearized function's `vjp`, with the places that its two gradients are added to.
pub struct SecondArgument {
    pub value: TokenStream,
    pub tangent: TokenStream,
    pub of_value: TokenStream,
    /// A `&mut` parameter must have this one.
    pub of_tangent: Option<TokenStream>,
}

impl Api<'_> {
    pub fn second_vjp(&self) -> Ident {
        format_ident!("{}_vjp", self.linearized_name())
    }

    /// The arguments of [`second_vjp`](Self::second_vjp), but for the seed.
    pub fn second_arguments(
        &self,
        plain: &TokenStream,
        pass: &TokenStream,
        argument: impl Fn(usize, &Parameter) -> SecondArgument,
    ) -> TokenStream {
        self.linear_arguments(plain, pass, |index, param| {
            let SecondArgument { value, tangent, of_value, of_tangent } = argument(index, param);
            let value = if param.is_active { quote!(#value, &mut #of_value) } else { value };
            let of_tangent = match (of_tangent, &self.rt) {
                (Some(gradient), _) if param.passing == Passing::Exclusive => quote!(&mut #gradient),
                (Some(gradient), rt) => quote!(#rt::Some(&mut #gradient)),
                (None, rt) => quote!(#rt::None),
            };
            [value, quote!(#tangent, #of_tangent)]
        })
    }

    /// The seed that picks out the tangent of a float result, and `on_value` times the result itself.
    pub fn second_seed(&self, on_value: Option<TokenStream>) -> TokenStream {
        let (rt, tangent) = (&self.rt, self.tangent(&self.signature.output));
        let on_value = on_value.unwrap_or_else(|| quote!(<#tangent as #rt::FloatResult>::zero_seed()));
        quote!((#on_value, <#tangent as #rt::FloatResult>::unit_seed()))
    }
}

/// `hvp` and `grad_and_hvp`.
pub fn products(api: &Api<'_>, visibility: &TokenStream) -> TokenStream {
    let (directed, rt, mut names) = (Directed::new(api), &api.rt, api.names_taken());
    let [products, gradients] = ["curved_", "d_"]
        .each(|prefix| Vec::from_iter(api.signature.params.iter().map(|param| prefixed(&mut names, prefix, param))));
    let body = |with_gradient: bool| {
        let gradient = |index: usize, param: &Parameter| {
            (with_gradient || param.passing == Passing::Exclusive).then_some(&gradients[index])
        };
        let zeros = api.active().map(|(index, param)| {
            let (names, value) =
                ([&products[index]].into_iter().chain(gradient(index, param)), borrowed(param, &param.name));
            quote!(#(let mut #names = #rt::Differentiable::zero_tangent(#value);)*)
        });
        let args = api.second_arguments(&api.plain(), &quote!(()), |index, param| SecondArgument {
            value: param.name.to_token_stream(),
            tangent: directed.fed(index),
            of_value: products[index].to_token_stream(),
            of_tangent: gradient(index, param).map(ToTokens::to_token_stream),
        });
        let (checks, vjp, turbofish, seed) = (
            directed.checks(),
            format_ident!("{}_pull", api.linearized_name()),
            api.with_pass(&quote!(())),
            api.second_seed(None),
        );
        quote!(#checks #(#zeros)* Self::#vjp #turbofish(#args, #seed);)
    };

    let [product, gradient] = [&products, &gradients].each(|names| api.gathered(|index, _| &names[index]));
    let (declarations, ty, generics) = (directed.declarations(), api.gradients(), api.float_result_generics());
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let function = |suffix: &str, what: &str, output: TokenStream, body: TokenStream| {
        let name = api.sibling(suffix);
        let doc = format!(
            "{what} of `{}` times the tangents that follow the active parameters.\n\n\
             # Panics\n\nWhere the function does, and if a tangent has the wrong shape.",
            api.signature.name
        );
        quote! {
            #[doc = #doc]
            #[inline]
            #[must_use]
            #[track_caller]
            #visibility fn #name #impl_generics(#declarations) -> #output #where_clause {
                #body
            }
        }
    };
    let (both, alone) = (body(true), body(false));
    let both = function(
        "grad_and_hvp",
        "The gradient, and the Hessian",
        quote!((#ty, #ty)),
        quote!(#both (#gradient, #product)),
    );
    let alone = function("hvp", "The Hessian", ty, quote!(#alone #product));
    quote!(#alone #both)
}
