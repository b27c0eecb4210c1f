//! A gradient with more parts than a tangent's tuple may have. Inside, it is tuples of tuples, and users get it flat.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::types::{Api, MAX_TUPLE};
use crate::lean::Each;
use crate::syntax::signature::Parameter;

/// A tuple of the parts, or of groups of them.
pub fn in_groups(parts: Vec<TokenStream>) -> TokenStream {
    if parts.len() <= MAX_TUPLE {
        return quote!((#(#parts,)*));
    }
    in_groups(parts.chunks(MAX_TUPLE).map(|group| quote!((#(#group,)*))).collect())
}

impl Api<'_> {
    pub fn is_grouped(&self) -> bool {
        self.active().count() > MAX_TUPLE
    }

    /// Like [`gathered`](Self::gathered), but always a tangent.
    pub fn grouped<T: ToTokens>(&self, part: impl Fn(usize, &Parameter) -> T) -> TokenStream {
        if !self.is_grouped() {
            return self.gathered(part);
        }
        in_groups(self.active().map(|(index, param)| part(index, param).into_token_stream()).collect())
    }

    pub fn grouped_gradients(&self) -> TokenStream {
        self.grouped(|_, param| self.tangent(&param.referent))
    }

    /// A function from the outputs and the zero gradient to a matrix of zeros, for a result whose tangent is `result`.
    pub fn empty_rows(&self, result: &TokenStream) -> TokenStream {
        let rt = &self.rt;
        if !self.is_grouped() {
            return quote!(#rt::nested);
        }
        let named = |prefix: &str, index: usize| format_ident!("{prefix}_{index}", span = Span::mixed_site());
        let (flat, grouped) = (self.gathered(|at, _| named("flat", at)), self.grouped(|at, _| named("grouped", at)));
        let (regrouped, ty) = (self.grouped(|at, _| named("flat", at)), self.grouped_gradients());
        let [flats, groupeds] = ["flat", "grouped"].each(|prefix| self.active().map(move |(at, _)| named(prefix, at)));
        let [outputs, zero] = ["outputs", "zero"].each(|name| Ident::new(name, Span::mixed_site()));
        quote! {
            |#outputs: &(#result, _), #zero: &#ty| {
                let #regrouped = ::core::clone::Clone::clone(#zero);
                #rt::Regrouped::<#result, _, _>(
                    #rt::Grid::rows(&#outputs.0, &#flat),
                    ::core::clone::Clone::clone(#zero),
                    |#flat, #grouped| { #(#rt::swap(#flats, #groupeds);)* },
                )
            }
        }
    }
}
