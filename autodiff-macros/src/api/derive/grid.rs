//! A derived tangent's floats by number, and the type that is its Jacobian.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, WhereClause, parse_quote};

use super::{Field, Model};
use crate::syntax::body::each_ident;

impl Model<'_> {
    /// The Jacobian's type has no name outside this code. Users reach it through `Jacobian<Model, G>`.
    pub(super) fn grid(&self) -> TokenStream {
        let (Self { rt, tangent, .. }, rows) = (self, format_ident!("{}Rows__", self.input.ident));
        let (impl_generics, arguments, where_clause) = self.tangent_generics.split_for_impl();
        let field_floats = self.variants.iter().flat_map(|variant| &variant.fields).map(|field| {
            let tangent = self.tangent_of(field);
            quote!(<#tangent as #rt::Grid>::FLOATS)
        });
        let floats = match self.input.data {
            Data::Struct(_) => quote!(#rt::total_floats(&[#(#field_floats),*])),
            _ => quote!(#rt::None),
        };
        let settings = self.each(|variant| {
            let (pattern, (own, _)) = (variant.owns(tangent), variant.active());
            quote!(#pattern => { #(let index_ = #rt::Grid::set_float(#own, index_, value_)?;)* #rt::Some(index_) })
        });

        // With no floats there is nothing to replace, and no use for a type parameter.
        let (definition, ty, made, visits) = if self.variants.iter().all(|variant| variant.active().0.is_empty()) {
            (None, quote!(Self), quote!(::core::clone::Clone::clone(self)), quote!())
        } else {
            let made = self.each(|variant| {
                let built = variant.braced(&rows, |Field { own, .. }| quote!(#rt::Grid::rows(#own, row_)));
                let pattern = variant.owns(tangent);
                quote!(#pattern => #built,)
            });
            let visits = self.each(|variant| {
                let (own_pattern, other_pattern, (own, other)) =
                    (variant.owns(tangent), variant.others(&rows), variant.active());
                quote!((#own_pattern, #other_pattern) => { #(#rt::Grid::each_row(#own, #other, visit_);)* })
            });
            let (definition, ty) = self.rows(&rows);
            (Some(definition), ty, quote!(match self { #made }), quote!(match (self, rows_) { #visits _ => {} }))
        };
        quote! {
            #definition

            impl #impl_generics #rt::Grid for #tangent #arguments #where_clause {
                const FLOATS: #rt::Option<usize> = #floats;
                type Rows<__Row: #rt::Row> = #ty;

                #[inline]
                fn set_float(&mut self, index_: usize, value_: f64) -> #rt::Option<usize> { match self { #settings } }

                #[inline]
                fn rows<__Row: #rt::Row>(&self, row_: &__Row) -> Self::Rows<__Row> { #made }

                #[inline]
                fn each_row<__Row: #rt::Row>(&self, rows_: &mut Self::Rows<__Row>, visit_: &mut impl FnMut(f64, &mut __Row)) {
                    #visits
                }
            }
        }
    }

    /// The definition of the Jacobian's type, and the type.
    fn rows(&self, rows: &syn::Ident) -> (TokenStream, TokenStream) {
        let (rt, mut generics) = (&self.rt, self.tangent_generics.clone());
        generics.params.push(parse_quote!(__Row: #rt::Row));
        let definition = self.mirror(rows, &generics, |field| {
            let tangent = self.tangent_of(field);
            quote!(#rt::Rows<#tangent, __Row>)
        });
        let copies = self.each(|variant| {
            let built = variant.braced(rows, |Field { own, .. }| quote!(::core::clone::Clone::clone(#own)));
            let pattern = variant.owns(rows);
            quote!(#pattern => #built,)
        });
        let ((impl_generics, arguments, where_clause), shown) = (generics.split_for_impl(), self.shown(rows));
        let shown_where = self.bounds_for_showing(where_clause);
        let definition = quote! {
            #[doc(hidden)]
            pub #definition

            impl #impl_generics ::core::clone::Clone for #rows #arguments #where_clause {
                fn clone(&self) -> Self { match self { #copies } }
            }

            impl #impl_generics ::core::fmt::Debug for #rows #arguments #shown_where {
                fn fmt(&self, f_: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #shown }
            }
        };
        (definition, quote!(#rows #arguments))
    }

    /// What makes the Jacobian's fields `Debug`. A bound on a field that holds the type itself could not be proved.
    fn bounds_for_showing(&self, where_clause: Option<&WhereClause>) -> TokenStream {
        let (rt, own) = (&self.rt, where_clause.into_iter().flat_map(|clause| &clause.predicates));
        let names: Vec<_> = self.tangent_generics.type_params().map(|param| &param.ident).collect();
        let mut tangents = Vec::new();
        for field in self.variants.iter().flat_map(|variant| &variant.fields) {
            let (tangent, mut is_nested, mut mentioned) = (self.tangent_of(field), false, Vec::new());
            each_ident(tangent.clone(), &mut |ident| {
                is_nested |= *ident == self.input.ident;
                mentioned.extend(names.iter().filter(|name| **name == ident));
            });
            tangents.extend(mentioned.iter().map(|name: &&syn::Ident| quote!(<#name as #rt::Differentiable>::Tangent)));
            tangents.extend((!is_nested && !mentioned.is_empty()).then_some(tangent));
        }
        quote!(where #(#own,)* __Row: ::core::fmt::Debug, #(#rt::Rows<#tangents, __Row>: ::core::fmt::Debug),*)
    }
}
