//! The methods by which generated code reaches a derived tangent's fields.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::Model;
use crate::emit::names::accessor;
use crate::lean::{Each, group};

impl Model<'_> {
    /// A struct also answers as a variant of its own name, since a pattern does not show which it is.
    pub(super) fn accessors(&self) -> TokenStream {
        let (tangent, (impl_generics, arguments, where_clause)) =
            (&self.tangent, self.tangent_generics.split_for_impl());
        // A struct literal's lone name may be a struct or an imported variant, so a field also goes without its variant.
        let mut owners = Vec::new();
        for variant in &self.variants {
            for field in &variant.fields {
                let is_braced = variant.name.is_none() || field.syntax.ident.is_some();
                let prefixes = [Some(variant.name.unwrap_or(&self.input.ident).to_string())].into_iter();
                for prefix in prefixes.chain(is_braced.then_some(None)) {
                    group(&mut owners, (prefix, field.member.to_token_stream().to_string())).push((variant, field));
                }
            }
        }
        let methods = owners.iter().filter_map(|((prefix, member), owners)| {
            let ty = self.tangent_of(owners[0].1);
            if owners.iter().any(|(_, field)| self.tangent_of(field).to_string() != ty.to_string()) {
                return None;
            }
            let [writer, reader] =
                [true, false].each(|mutable| accessor(prefix.as_deref(), member, mutable, Span::call_site()));
            let (patterns, own): (Vec<_>, Vec<_>) =
                owners.iter().map(|(variant, field)| (variant.owns(tangent), &field.own)).unzip();
            let body = quote!(match self { #(#patterns => #own,)* _ => ::core::unreachable!() });
            Some(quote! {
                #[doc(hidden)]
                #[inline(always)]
                pub fn #writer(&mut self) -> &mut #ty { #body }

                #[doc(hidden)]
                #[inline(always)]
                pub fn #reader(&self) -> &#ty { #body }
            })
        });
        quote!(impl #impl_generics #tangent #arguments #where_clause { #(#methods)* })
    }
}
