//! The signature of a linearized function. Its parameters are in the order of [`Linearized`].
//!
//! ```text
//! fn f(x: &[f64], n: usize, out: &mut V) -> f64
//! fn __jvp<P_>(plain: fn(..) -> f64, x: &[f64], n: usize, out: &mut V,
//!                  dot_x: Direction<[f64]>, dot_n: NotInWrt, dot_out: &mut VTangent, pass: PhantomData<P_>) -> (f64, f64)
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Type, parse_quote};

use super::closure_types::witness;
use super::types::{Api, generic_names, past_parameters};
use crate::abi::{Linearized, hidden_jvp, linearized_name};
use crate::syntax::signature::{Optional, OwnerKind, Parameter, Passing, Signature, with_lifetime};
use crate::syntax::types::has_lifetime;

impl Api<'_> {
    pub fn is_free(&self) -> bool {
        self.signature.owner.kind == OwnerKind::Free
    }

    pub fn linearized_name(&self) -> String {
        linearized_name((!self.is_free()).then(|| self.signature.name.to_string()).as_deref())
    }

    /// The function itself, as its generated functions name it.
    pub fn plain(&self) -> TokenStream {
        let (name, mut generics) = (past_parameters(&self.signature.name), generic_names(&self.signature.generics));
        generics.truncate(generics.len() - self.signature.anonymous_generics);
        let named = self.turbofish();
        let generics = generics.iter().map(|name| if named.contains(name) { quote!(#name) } else { quote!(_) });
        let owner = match &self.signature.owner.implemented {
            Some(own_trait) => Some(quote!(<Self as #own_trait>::)),
            None => (!self.is_free()).then(|| quote!(Self::)),
        };
        quote!(#owner #name::<#(#generics),*>)
    }

    /// The type of the function itself, which is the first argument of a free function's hidden functions. There a
    /// function pointer stands for each closure.
    pub fn witness_type(&self) -> Type {
        let (Signature { abi, params, .. }, output) = (self.signature, self.signature.declared_output());
        let types = params.iter().map(witness);
        if !self.signature.lists.is_returned {
            return parse_quote!(#abi fn(#(#types),*) -> #output);
        }
        // An `impl Iterator` has no name, and is one type only for one choice of lifetimes.
        let types = params.iter().zip(types).map(|(param, ty)| match param.closure {
            Some(_) => parse_quote!(#ty),
            None => with_lifetime(parse_quote!(#ty), &parse_quote!('plain_)),
        });
        parse_quote!(#abi fn(#(#types),*) -> Plain_)
    }

    pub fn linear_output(&self) -> TokenStream {
        let (output, tangent) = (&self.signature.output, self.tangent(&self.signature.output));
        quote!((#output, #tangent))
    }

    pub fn linear_signature(&self) -> Signature {
        let (mut linear, rt, own) = (self.signature.clone(), &self.rt, |name| Ident::new(name, Span::mixed_site()));
        let plain = self.is_free().then(|| Parameter::constant(own("plain_"), self.witness_type()));
        let tangents = self.signature.params.iter().map(|param| self.tangent_parameter(param)).collect();
        let pass = Parameter::constant(own("pass_"), parse_quote!(#rt::PhantomData<P_>));
        linear.params = Linearized { plain, values: linear.params, tangents, pass }.in_order();

        let output = self.linear_output();
        (linear.name, linear.output) = (format_ident!("{}", self.linearized_name()), parse_quote!(#output));
        linear.generics.params.push(parse_quote!(P_: #rt::Rounding));
        (linear.anonymous_generics, linear.pair) = (linear.anonymous_generics + 1, None);
        if self.is_free() {
            linear.owner.kind = OwnerKind::Inherent;
        }
        linear
    }

    fn tangent_parameter(&self, param: &Parameter) -> Parameter {
        let (rt, gradient, name) = (&self.rt, self.gradient(param), self.local("dot_", param));
        if let Some(closure) = &param.closure {
            return Parameter {
                closure: Some(self.linear_closure(closure)),
                ..Parameter::constant(name, param.ty.clone())
            };
        }
        let target = param.optional.as_ref().map(|optional| self.gradient_of(&optional.target));
        let (passing, ty) = match param.passing {
            _ if !param.is_active => return Parameter::constant(name, parse_quote!(#rt::NotInWrt)),
            _ if target.is_some() => (Passing::Exclusive, parse_quote!(#rt::IfSome<'_, #target>)),
            Passing::Exclusive => (Passing::Exclusive, parse_quote!(&mut #gradient)),
            _ => (Passing::Shared, parse_quote!(#rt::Direction<'_, #gradient>)),
        };
        let is_direction = passing == Passing::Shared;
        Parameter {
            passing,
            referent: parse_quote!(#gradient),
            is_active: true,
            is_direction,
            borrows: is_direction && has_lifetime(&parse_quote!(#gradient)),
            optional: target.map(|target| Optional { target: parse_quote!(#target), flag: None }),
            ..Parameter::constant(name, ty)
        }
    }

    /// The arguments of the linearized function, where `argument` gives a parameter's value and tangent.
    pub fn linear_arguments(
        &self,
        plain: &TokenStream,
        pass: &TokenStream,
        argument: &dyn Fn(&Parameter) -> [TokenStream; 2],
    ) -> Vec<TokenStream> {
        let rt = &self.rt;
        let both = self.signature.params.iter().map(|param| {
            let [value, tangent] = argument(param);
            (value, if param.is_active || param.closure.is_some() { tangent } else { quote!(#rt::NotInWrt) })
        });
        let (values, tangents) = both.unzip();
        let plain = self.is_free().then(|| plain.clone());
        Linearized { plain, values, tangents, pass: quote!(#rt::PhantomData::<#pass>) }.in_order()
    }

    /// The hidden linearized function, by its path from its owner.
    pub fn hidden_jvp(&self) -> Ident {
        self.by_path(hidden_jvp(&self.linearized_name(), false, Span::call_site()))
    }

    /// What siblings call the hidden function that callers find by this path, if they may.
    pub fn by_path(&self, name: Ident) -> Ident {
        if self.signature.owner.unmarked_trait().is_some() { format_ident!("{name}_within") } else { name }
    }

    /// A call of it from a sibling.
    pub fn call_linearized(
        &self,
        pass: &TokenStream,
        argument: &dyn Fn(&Parameter) -> [TokenStream; 2],
    ) -> TokenStream {
        let (name, generics, args) =
            (self.hidden_jvp(), self.turbofish(), self.linear_arguments(&self.plain(), pass, argument));
        quote!(Self::#name::<#(#generics,)* #pass>(#(#args),*))
    }
}
