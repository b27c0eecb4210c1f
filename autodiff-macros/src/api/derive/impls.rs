//! The impls for the user's type and its tangent. Each method does to the whole what it does to each field.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Data, Fields, Generics, parse_quote};

use super::{Field, Model, mentions};
use crate::lean::Each;
use crate::syntax::types::Types;

impl Model<'_> {
    /// `Differentiable`, for the user's type or for the tangent.
    pub(super) fn differentiable(&self, name: &Ident, generics: &Generics) -> TokenStream {
        let (Self { rt, tangent, shape, .. }, this) = (self, &format_ident!("Self"));
        let (arguments, result) = (self.tangent_generics.split_for_impl().1, quote!(::core::result::Result));
        let shapes = self.mapped(this, shape, |Field { own, is_constant, .. }| {
            if *is_constant { quote!(()) } else { quote!(#rt::Differentiable::tangent_shape(#own)) }
        });
        let copies = self.mapped(this, this, |Field { own, is_constant, .. }| {
            if *is_constant { quote!(#rt::Skipped(#own).get()) } else { quote!(#rt::duplicate(#own).get()) }
        });
        let mismatches =
            self.zipped(this, tangent, |own, other| quote!(#rt::Differentiable::tangent_mismatch(#own, #other)?));
        let [visits, updates] = [quote!(each_number), quote!(update_numbers)].each(|method| {
            self.visited(this, |variant, Field { own, other, .. }| {
                let pattern = variant.others(tangent);
                let paired = quote!(match paired_ { #rt::Some(#pattern) => #rt::Some(#other), _ => #rt::None });
                quote!(#rt::Differentiable::#method(#own, #paired, visit_))
            })
        });
        let refusal = quote_spanned! {name.span()=>
            fn copy<T: #rt::Differentiable>() { const { (#rt::refuse_drop)(T::HAS_DROP) } }
            copy::<Self>();
        };
        let refusal = (name != tangent).then_some(refusal);
        let head = impl_head(quote!(#rt::Differentiable), name, generics);
        // An operator with no rule is then one error, and not one for each thing that a number would have.
        let beside = (name != tangent).then(|| impl_head(quote!(#rt::Beside<Self>), name, generics)).into_iter();
        quote! {
            #(#beside {})*
            #head {
                type Tangent = #tangent #arguments;
                type Passing = #rt::ByValue;
                const HAS_DROP: bool = { use #rt::NoDrop as _; #rt::DropOf::<Self>::IS_DROP };
                const IS_SEALED: bool = { use #rt::Unsealed as _; #rt::Suspect::<Self>::IS_SEALED };

                #[inline]
                fn tangent_shape(&self) -> #shape #arguments { match self { #shapes } }

                #[inline]
                fn tangent_mismatch(&self, tangent_: &Self::Tangent) -> #result<(), #rt::Mismatch> {
                    match (self, tangent_) { #mismatches _ => return #result::Err(#rt::Mismatch::Variant) }
                    #result::Ok(())
                }

                #[inline]
                fn each_number(&self, paired_: #rt::Option<&Self::Tangent>, visit_: &mut impl FnMut(f64, f64)) {
                    match self { #visits }
                }

                #[inline]
                fn update_numbers(&mut self, paired_: #rt::Option<&Self::Tangent>, visit_: &mut impl FnMut(f64, f64) -> f64) {
                    match self { #updates }
                }

                #[inline]
                fn duplicated(&self) -> Self { #refusal match self { #copies } }
            }
        }
    }

    /// `Tangent`, and its supertraits but for `Differentiable` and `Grid`.
    pub(super) fn tangent_impls(&self) -> TokenStream {
        let Self { rt, tangent, shape, tangent_generics: generics, .. } = self;
        let head = |name: TokenStream| impl_head(name, tangent, generics);
        let [tangent_impl, accumulate, infallible, carrier] =
            [quote!(Tangent), quote!(Accumulate<Self>), quote!(Infallible), quote!(Carrier)]
                .each(|name| head(quote!(#rt::#name)));
        let (presence, provenance) = match self.active_fields().next() {
            Some(_) => (quote!(Present), quote!(Derived)),
            None => (quote!(Absent), quote!(Floatless)),
        };
        let filled = self.mapped(shape, tangent, |Field { own, .. }| quote!(#rt::Tangent::of_shape(#own, fill_)));
        let sums = self.zipped(tangent, tangent, |own, other| quote!(#rt::add(#own, #other)));
        let (arguments, (hollow, absorb)) = (generics.split_for_impl().1, self.hollow().unzip());
        let (clone, debug) = (head(quote!(::core::clone::Clone)), self.debug(tangent, generics));
        quote! {
            #tangent_impl {
                type Shape = #shape #arguments;
                type Presence = #rt::#presence;
                type Boxing = #rt::Bare;
                type Provenance = #rt::#provenance;

                #[inline]
                fn of_shape(shape_: &Self::Shape, fill_: f32) -> Self { match shape_ { #filled } }

                #hollow
            }

            #accumulate {
                #[inline]
                fn accumulate(&mut self, other_: &Self) { match (self, other_) { #sums _ => {} } }

                #absorb
            }

            #clone {
                #[inline]
                fn clone(&self) -> Self { #rt::Differentiable::duplicated(self) }
            }

            #infallible {} #carrier {} #debug
        }
    }

    /// The methods of `Tangent` and of `Accumulate` that let `Vec`s be moved and not added. Numbers alone need neither.
    fn hollow(&self) -> Option<(TokenStream, TokenStream)> {
        let (Self { rt, tangent, shape, .. }, types) = (self, Types::new(&[&self.input.generics], None));
        self.active_fields().find(|field| !types.read(&field.syntax.ty).is_copy())?;
        let hollowed = self.mapped(shape, tangent, |Field { own, .. }| quote!(#rt::Tangent::hollow(#own)));
        let filled = self.zipped(tangent, shape, |own, other| quote!(#rt::Tangent::fill_hollow(#own, #other)));
        let absorbed = self.zipped(tangent, tangent, |own, other| quote!(#rt::Accumulate::absorb(#own, #other)));
        let of_tangent = quote! {
            #[inline]
            fn hollow(shape_: &Self::Shape) -> Self { match shape_ { #hollowed } }

            #[inline]
            fn fill_hollow(&mut self, shape_: &Self::Shape) { match (self, shape_) { #filled _ => {} } }
        };
        let of_accumulate = quote! {
            #[inline]
            fn absorb(&mut self, other_: &mut Self) { match (self, other_) { #absorbed _ => {} } }
        };
        Some((of_tangent, of_accumulate))
    }

    /// `Grid`, and the type of a Jacobian. That has no name outside this code: users write `Jacobian<Model, G>`.
    pub(super) fn grid(&self) -> TokenStream {
        let (Self { rt, tangent, .. }, mut generics) = (self, self.tangent_generics.clone());
        let head = impl_head(quote!(#rt::Grid), tangent, &generics);
        let fields = self.active_fields().map(|field| self.tangent_of(field));
        let floats = match self.input.data {
            Data::Struct(_) => quote!(#rt::total_floats(&[#(<#fields as #rt::Grid>::FLOATS),*])),
            _ => quote!(#rt::None),
        };
        // With no floats there is nothing to replace, and no use for a type parameter.
        let (rows, definition) = if self.active_fields().next().is_some() {
            let rows = format_ident!("{}Rows__", self.input.ident);
            generics.params.push(parse_quote!(__Row: #rt::Row));
            (rows.clone(), Some(self.rows(&rows, &generics)))
        } else {
            (tangent.clone(), None)
        };
        let settings =
            self.visited(tangent, |_, Field { own, .. }| quote!(index_ = #rt::Grid::set_float(#own, index_, value_)?));
        let made = self.mapped(tangent, &rows, |Field { own, .. }| quote!(#rt::Grid::rows(#own, row_)));
        let visits = self.zipped(tangent, &rows, |own, other| quote!(#rt::Grid::each_row(#own, #other, visit_)));
        let arguments = generics.split_for_impl().1;
        quote! {
            #definition

            #head {
                const FLOATS: #rt::Option<usize> = #floats;
                type Rows<__Row: #rt::Row> = #rows #arguments;

                #[inline]
                fn set_float(&mut self, mut index_: usize, value_: f64) -> #rt::Option<usize> {
                    match self { #settings }
                    #rt::Some(index_)
                }

                #[inline]
                fn rows<__Row: #rt::Row>(&self, row_: &__Row) -> Self::Rows<__Row> { match self { #made } }

                #[inline]
                fn each_row<__Row: #rt::Row>(&self, rows_: &mut Self::Rows<__Row>, visit_: &mut impl FnMut(f64, &mut __Row)) {
                    match (self, rows_) { #visits _ => {} }
                }
            }
        }
    }

    fn rows(&self, rows: &Ident, generics: &Generics) -> TokenStream {
        let rt = &self.rt;
        let rows_of = |tangent: TokenStream| quote!(#rt::Rows<#tangent, __Row>);
        let definition = self.mirror(rows, generics, |field| rows_of(self.tangent_of(field)));
        let clone = impl_head(quote!(::core::clone::Clone), rows, generics);
        let copies = self.mapped(rows, rows, |Field { own, .. }| quote!(::core::clone::Clone::clone(#own)));

        // A bound on a field that holds the type itself could not be proved.
        let names = || self.tangent_generics.type_params().map(|param| &param.ident);
        let is_bounded = |ty: &TokenStream| !mentions(ty, &self.input.ident) && names().any(|name| mentions(ty, name));
        let fields = self.active_fields().map(|field| self.tangent_of(field)).filter(is_bounded);
        let tangents = names().map(|name| quote!(<#name as #rt::Differentiable>::Tangent)).chain(fields);
        let mut shown = generics.clone();
        for ty in tangents.map(rows_of).chain([quote!(__Row)]) {
            shown.make_where_clause().predicates.push(parse_quote!(#ty: ::core::fmt::Debug));
        }
        let debug = self.debug(rows, &shown);
        quote!(#[doc(hidden)] pub #definition #clone { fn clone(&self) -> Self { match self { #copies } } } #debug)
    }

    fn debug(&self, mirror: &Ident, generics: &Generics) -> TokenStream {
        let arms = self.variants.iter().map(|variant| {
            let (pattern, name) = (variant.owns(mirror), variant.name.unwrap_or(mirror).to_string());
            let fields = variant.fields.iter().map(|Field { syntax, own, .. }| {
                let label = syntax.ident.iter().map(Ident::to_string);
                quote!(.field(#(#label,)* #own))
            });
            let builder =
                if let Fields::Named(_) = variant.syntax { quote!(debug_struct) } else { quote!(debug_tuple) };
            quote!(#pattern => f_.#builder(#name) #(#fields)* .finish(),)
        });
        let head = impl_head(quote!(::core::fmt::Debug), mirror, generics);
        quote!(#head { fn fmt(&self, f_: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { match self { #(#arms)* } } })
    }
}

fn impl_head(implemented: TokenStream, name: &Ident, generics: &Generics) -> TokenStream {
    let (impl_generics, arguments, where_clause) = generics.split_for_impl();
    quote!(impl #impl_generics #implemented for #name #arguments #where_clause)
}
