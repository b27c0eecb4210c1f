//! The signature of a linearized function. Its parameters are in the order of [`Linearized`].
//!
//! ```text
//! fn f(x: &[f64], n: usize, out: &mut V) -> f64
//! fn __jvp<__Pass>(plain: fn(..) -> f64, x: &[f64], n: usize, out: &mut V,
//!                  dot_x: Direction<[f64]>, dot_n: NotInWrt, dot_out: &mut VTangent, pass: PhantomData<__Pass>) -> (f64, f64)
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Type, parse_quote};

use super::names::Names;
use super::types::{Api, generic_names};
use crate::abi::{Linearized, linearized_name};
use crate::syntax::signature::{OwnerKind, Parameter, Passing, Signature};
use crate::syntax::types::bare;

impl Api<'_> {
    pub fn is_free(&self) -> bool {
        self.signature.owner.kind == OwnerKind::Free
    }

    pub fn linearized_name(&self) -> String {
        linearized_name((!self.is_free()).then(|| self.signature.name.to_string()).as_deref())
    }

    /// The function itself, as its generated functions name it.
    pub fn plain(&self) -> TokenStream {
        let (mut name, mut generics) = (self.signature.name.clone(), generic_names(&self.signature.generics));
        // A parameter may have the function's name. With this hygiene the name passes over it.
        name.set_span(Span::mixed_site().located_at(name.span()));
        generics.truncate(generics.len() - self.signature.anonymous_generics);
        let named = self.turbofish();
        let generics = generics.iter().map(|name| if named.contains(name) { quote!(#name) } else { quote!(_) });
        let owner = (!self.is_free()).then(|| quote!(Self::));
        quote!(#owner #name::<#(#generics),*>)
    }

    /// The type of the function itself, which is the first argument of a free function's hidden functions. There a
    /// function pointer stands for each closure.
    pub fn witness_type(&self) -> Type {
        let Signature { abi, params, output, .. } = self.signature;
        let types = params.iter().map(|param| match (&param.closure, param.passing) {
            (None, _) => param.ty.to_token_stream(),
            (Some(closure), Passing::Value) => quote!(fn #closure),
            (Some(closure), Passing::Shared) => quote!(&fn #closure),
            (Some(closure), Passing::Exclusive) => quote!(&mut fn #closure),
        });
        parse_quote!(#abi fn(#(#types),*) -> #output)
    }

    pub fn linear_output(&self) -> TokenStream {
        let (output, tangent) = (&self.signature.output, self.tangent(&self.signature.output));
        quote!((#output, #tangent))
    }

    pub fn linear_signature(&self) -> Signature {
        let (mut linear, mut names, rt) = (self.signature.clone(), self.names_taken(), &self.rt);
        let plain = self.is_free().then(|| Parameter::constant(names.fresh_ident("plain"), self.witness_type()));
        let tangents: Vec<_> = linear
            .params
            .iter()
            .map(|param| self.tangent_parameter(param, prefixed(&mut names, "dot_", param)))
            .collect();
        let pass = Parameter::constant(names.fresh_ident("pass"), parse_quote!(#rt::PhantomData<__Pass>));
        linear.params = Linearized { plain, values: linear.params, tangents, pass }.in_order();

        let output = self.linear_output();
        (linear.name, linear.output) = (format_ident!("{}", self.linearized_name()), parse_quote!(#output));
        linear.generics.params.push(parse_quote!(__Pass: #rt::Rounding));
        linear.anonymous_generics += 1;
        if self.is_free() {
            linear.owner.kind = OwnerKind::Inherent;
        }
        linear
    }

    fn tangent_parameter(&self, param: &Parameter, name: Ident) -> Parameter {
        let (rt, gradient) = (&self.rt, self.gradient(param));
        if let Some(closure) = &param.closure {
            return Parameter {
                closure: Some(self.linear_closure(closure)),
                ..Parameter::constant(name, param.ty.clone())
            };
        }
        let (passing, ty) = match param.passing {
            _ if !param.is_active => return Parameter::constant(name, parse_quote!(#rt::NotInWrt)),
            Passing::Exclusive => (Passing::Exclusive, parse_quote!(&mut #gradient)),
            _ => (Passing::Shared, parse_quote!(#rt::Direction<'_, #gradient>)),
        };
        let is_direction = passing == Passing::Shared;
        Parameter {
            passing,
            referent: parse_quote!(#gradient),
            is_active: true,
            is_direction,
            ..Parameter::constant(name, ty)
        }
    }

    fn linear_closure(&self, closure: &syn::ParenthesizedGenericArguments) -> syn::ParenthesizedGenericArguments {
        let inputs: Vec<_> = closure.inputs.iter().map(|input| &input.ty).collect();
        let tangents = inputs.iter().map(|ty| match bare(ty) {
            Type::Reference(reference) => self.gradient_of(&reference.elem),
            other => self.gradient_of(other),
        });
        let output: Type = match &closure.output {
            syn::ReturnType::Type(_, ty) => (**ty).clone(),
            syn::ReturnType::Default => parse_quote!(()),
        };
        let tangent = self.tangent(&output);
        parse_quote!((#(#inputs,)* #(&#tangents),*) -> (#output, #tangent))
    }

    /// The arguments of the linearized function, each as `argument` gives it for a parameter and its index.
    pub fn linear_arguments(
        &self,
        plain: &TokenStream,
        pass: &TokenStream,
        argument: impl Fn(usize, &Parameter) -> [TokenStream; 2],
    ) -> TokenStream {
        let both = self.signature.params.iter().enumerate().map(|(index, param)| {
            let ([value, tangent], rt) = (argument(index, param), &self.rt);
            (value, if param.is_active || param.closure.is_some() { tangent } else { quote!(#rt::NotInWrt) })
        });
        let (values, tangents): (Vec<_>, Vec<_>) = both.unzip();
        let (plain, rt) = (self.is_free().then(|| plain.clone()), &self.rt);
        let arguments = Linearized { plain, values, tangents, pass: quote!(#rt::PhantomData::<#pass>) }.in_order();
        quote!(#(#arguments),*)
    }

    /// The turbofish of a sibling that has one more type parameter, the pass.
    pub fn with_pass(&self, pass: &TokenStream) -> TokenStream {
        let generics = self.turbofish();
        quote!(::<#(#generics,)* #pass>)
    }

    pub fn names_taken(&self) -> Names {
        let mut names = Names::default();
        self.signature.params.iter().for_each(|param| drop(names.fresh(&param.name.to_string())));
        names
    }
}

/// A new name for something that belongs to the parameter.
pub fn prefixed(names: &mut Names, prefix: &str, param: &Parameter) -> Ident {
    names.fresh_ident(&format!("{prefix}{}", param.name.to_string().trim_start_matches("r#")))
}
