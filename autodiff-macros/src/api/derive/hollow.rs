//! Lets a derived tangent's `Vec`s be moved and not added. See the runtime's `Tangent::hollow`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Field, Model};
use crate::syntax::types::Types;

impl Model<'_> {
    /// The methods for its `Tangent` impl and for its `Accumulate` impl. Numbers alone need neither.
    pub(super) fn hollow(&self, shape: &Ident) -> [TokenStream; 2] {
        let (Self { rt, tangent, .. }, types) = (self, Types::new(&[&self.input.generics], None));
        let mut fields = self.variants.iter().flat_map(|variant| &variant.fields);
        if fields.all(|field| field.is_constant || types.read(&field.syntax.ty).is_copy()) {
            return Default::default();
        }
        let hollowed = self.each(|variant| {
            let built = variant.braced(tangent, |Field { own, .. }| quote!(#rt::Tangent::hollow(#own)));
            let pattern = variant.owns(shape);
            quote!(#pattern => #built,)
        });
        let paired = |with: &Ident, function: TokenStream| {
            self.each(|variant| {
                let (own_pattern, other_pattern, (own, other)) =
                    (variant.owns(tangent), variant.others(with), variant.active());
                quote!((#own_pattern, #other_pattern) => { #(#rt::#function(#own, #other);)* })
            })
        };
        let (filled, absorbed) = (paired(shape, quote!(Tangent::fill_hollow)), paired(tangent, quote!(absorb)));
        let of_tangent = quote! {
            #[inline]
            fn hollow(shape: &Self::Shape) -> Self { match shape { #hollowed } }

            #[inline]
            fn fill_hollow(&mut self, shape: &Self::Shape) { match (self, shape) { #filled _ => {} } }
        };
        let of_accumulate = quote! {
            #[inline]
            fn absorb(&mut self, other: &mut Self) { match (self, other) { #absorbed _ => {} } }
        };
        [of_tangent, of_accumulate]
    }
}
