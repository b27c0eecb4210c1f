//! The lenses that hidden functions return in the place of `&mut`s. See the runtime's `lent` module.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Generics, Type};

use super::expr::Expr;
use super::sibling::hygienic;
use super::stmt::Emitter;
use super::types::Api;
use crate::ir::{Arg, Lens, Place};
use crate::syntax::lending::lent_parts;
use crate::syntax::walk::rewrite_type;

impl Api<'_> {
    /// The type, with what `replace` gives for the target of each `&mut` if this function returns one.
    pub fn replace_lent(&self, ty: &Type, replace: &dyn Fn(&Type) -> TokenStream) -> Type {
        let mut ty = ty.clone();
        if self.signature.lender.is_some() {
            rewrite_type(&mut ty, &mut |ty| {
                if let Type::Reference(syn::TypeReference { mutability: Some(_), elem, .. }) = ty {
                    *ty = Type::Verbatim(replace(elem));
                }
            });
        }
        ty
    }

    /// The result as a hidden function with these generics gives it.
    pub(super) fn hidden_result(&self, result: &Type, generics: &Generics) -> Type {
        let rt = &self.rt;
        self.replace_lent(result, &|part| {
            let (types, captured, owner) = (self.lens_types(part), self.captured(generics), &self.signature.owner);
            let lifetimes =
                owner.generics.lifetimes().filter(|_| owner.borrowing_type().is_some()).map(|it| &it.lifetime);
            self.lens_type(part, quote!(impl #rt::Way<#types> + use<#(#lifetimes,)* #captured>))
        })
    }

    /// The result of a hidden function that is never run.
    pub fn missing_result(&self, result: &Type) -> TokenStream {
        let (rt, ty) = (&self.rt, self.replace_lent(result, &|part| self.unset_lens_type(part)));
        if self.signature.lender.is_some() { quote!(#rt::never::<#ty>()) } else { quote!(::core::unreachable!()) }
    }

    /// Defines what the body makes its lenses from, which gives them their types.
    pub(super) fn lens_makers(&self) -> Option<TokenStream> {
        self.signature.lender.as_ref()?;
        let types = lent_parts(&self.signature.output).into_iter().map(|part| self.unset_lens_type(part));
        Some(hygienic!(let lenses_ = (#(<#types as ::core::default::Default>::default(),)*);))
    }

    fn unset_lens_type(&self, part: &Type) -> TokenStream {
        let rt = &self.rt;
        self.lens_type(part, quote!(#rt::NoWay))
    }

    fn lens_type(&self, part: &Type, way: TokenStream) -> TokenStream {
        let (rt, types, position) = (&self.rt, self.lens_types(part), self.signature.lender.iter().map(|(at, _)| at));
        quote!(#rt::MutLens<#(#position)*, #types, #way>)
    }

    fn lens_types(&self, part: &Type) -> TokenStream {
        let (rt, (_, lender)) = (&self.rt, self.signature.lender.as_ref().expect("the function lends"));
        let (whole, d_whole) = (&lender.referent, self.gradient(lender));
        let d_part = if self.signature.is_constant(part) { quote!(#rt::NoTangent) } else { self.gradient_of(part) };
        quote!(#whole, #part, #d_whole, #d_part)
    }
}

impl Emitter<'_> {
    pub(super) fn lens(&mut self, lens: &Lens, args: &[Arg]) -> Expr {
        let args: Vec<_> = args.iter().map(|arg| self.arg(arg).tokens).collect();
        let (rt, indices) = (self.rt(), Vec::from_iter(lens.indices.iter().map(|var| self.name(*var))));
        let whole = lens.places[0].root;
        let closures =
            [(whole, false), (whole, true), (lens.tangent, false), (lens.tangent, true)].map(|(root, mutable)| {
                let part = |place: &Place| {
                    let part = self.borrow(&place.with_root(root), mutable).tokens;
                    match (root == whole, mutable) {
                        (true, _) => part,
                        (_, false) => quote_spanned!(self.span=> #rt::lendable(#part)),
                        (_, true) => quote_spanned!(self.span=> #rt::lendable_mut(#part)),
                    }
                };
                let (parts, name): (Vec<_>, _) = (lens.places.iter().map(part).collect(), self.name(root));
                let (tags, tag) = (0..parts.len(), indices.first());
                let body = match &parts[..] {
                    [only] => only.into_token_stream(),
                    _ => quote!(match #tag { #(#tags => #parts,)* _ => ::core::unreachable!() }),
                };
                quote!(|#name, (#(#indices,)*)| #body)
            });
        let (makers, position) = (hygienic!(lenses_), syn::Index::from(lens.position));
        Expr::atom(quote!(#makers.#position.along((#(#args,)*), #(#closures),*)))
    }
}
