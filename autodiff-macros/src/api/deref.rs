//! A user's `Deref` and `DerefMut`, which may only pick a field. The tangent's is picked the same way.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ImplItemFn, ItemImpl, Type, parse_quote};

use super::impls::owner;
use super::index::borrowing;
use crate::emit::sibling::allowed_lints;
use crate::emit::types::Api;
use crate::errors::Errors;
use crate::syntax::indexing::depends_on_index_alone;
use crate::syntax::options::Options;
use crate::syntax::signature::{OwnerKind, Signature};
use crate::syntax::types::bare;

pub fn expand(block: &ItemImpl, method: &ImplItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    let signature = Signature::read(&method.sig, &owner(OwnerKind::Inherent, block), options, &mut Errors::default());
    let (api, allow, self_ty) = (Api::new(&signature, options), allowed_lints(), &block.self_ty);
    let (Some(receiver), Type::Reference(output)) = (method.sig.receiver(), bare(&signature.output)) else {
        return TokenStream::new();
    };
    if !matches!(method.block.stmts[..], [syn::Stmt::Expr(syn::Expr::Reference(_), None)])
        || !depends_on_index_alone(&method.block)
    {
        errors.at(method.sig.ident.span(), "this can be differentiated only if all it does is to borrow a field");
        return TokenStream::new();
    }
    let (rt, mut bounded) = (&api.rt, block.generics.clone());
    bounded.make_where_clause().predicates.extend(api.bounds_on(&block.generics));
    let (generics, _, where_clause) = bounded.split_for_impl();
    if method.sig.ident == "deref_mut" {
        return quote!(#allow impl #generics #rt::WrapsMut for #self_ty #where_clause {});
    }
    let target =
        block.items.iter().find_map(|item| if let syn::ImplItem::Type(it) = item { Some(&it.ty) } else { None });
    let (inner, tangent) =
        (api.gradient_of(target.unwrap_or(&output.elem)), quote!(<Self as #rt::Differentiable>::Tangent));
    let this = syn::Ident::new("this", receiver.self_token.span);
    let [shared, mutable] = [false, true].map(|is_mutable| {
        let mut body = borrowing(method.block.clone(), is_mutable);
        if let Some(syn::Stmt::Expr(syn::Expr::Reference(borrow), _)) = body.stmts.last_mut() {
            *root(&mut borrow.expr) = parse_quote!(#this);
        }
        body
    });
    quote! {
        #allow
        impl #generics #rt::Wraps for #self_ty #where_clause {
            type Inner = #inner;

            #[inline]
            fn inner(#this: &#tangent) -> &Self::Inner #shared

            #[inline]
            fn inner_mut(#this: &mut #tangent) -> &mut Self::Inner #mutable
        }
    }
}

fn root(place: &mut syn::Expr) -> &mut syn::Expr {
    match place {
        syn::Expr::Field(syn::ExprField { base: whole, .. }) | syn::Expr::Index(syn::ExprIndex { expr: whole, .. }) => {
            root(whole)
        }
        other => other,
    }
}
