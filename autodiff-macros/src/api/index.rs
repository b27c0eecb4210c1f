//! A user's `Index` and `IndexMut`.
//!
//! Reading by a tuple is a call. Anything else looks like a slice's element, so the tangent is indexed the same way.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Block, Expr, FnArg, ImplItemFn, ItemImpl, PathArguments, Stmt, Type, parse_quote};

use super::impls::owner;
use crate::emit::sibling::{allowed_lints, hygienic};
use crate::emit::types::Api;
use crate::errors::Errors;
use crate::lean::Each;
use crate::syntax::indexing::{depends_on_index_alone, is_by_tuple};
use crate::syntax::options::Options;
use crate::syntax::signature::{OwnerKind, Signature};
use crate::syntax::types::bare;

/// Makes the type's tangent find the element that `method` finds.
pub fn for_tangent(block: &ItemImpl, method: &ImplItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    let signature = Signature::read(&method.sig, &owner(OwnerKind::Inherent, block), options, &mut Errors::default());
    let (api, allow) = (Api::new(&signature, options), allowed_lints());
    let (Some(receiver), Some(position @ FnArg::Typed(typed)), Type::Reference(output)) =
        (method.sig.receiver(), method.sig.inputs.last(), bare(&signature.output))
    else {
        return TokenStream::new();
    };
    let (rt, this, self_ty, position_ty) = (&api.rt, receiver.self_token, &block.self_ty, &typed.ty);
    let mut bounded = block.generics.clone();
    bounded.make_where_clause().predicates.extend(api.bounds_on(&block.generics));
    let indexing = |generics: &syn::Generics, ty, output, (key, key_ty): (TokenStream, TokenStream), body: &Block| {
        let ((impl_generics, _, where_clause), [shared, mutable]) =
            (generics.split_for_impl(), [false, true].each(|is_mutable| borrowing(body.clone(), is_mutable)));
        quote! {
            #allow
            impl #impl_generics ::core::ops::Index<#key_ty> for #ty #where_clause {
                type Output = #output;

                #[inline]
                fn index(&#this, #key) -> &Self::Output #shared
            }

            #allow
            impl #impl_generics ::core::ops::IndexMut<#key_ty> for #ty #where_clause {
                #[inline]
                fn index_mut(&mut #this, #key) -> &mut Self::Output #mutable
            }
        }
    };
    // `IndexMut` has no `Output` of its own.
    let is_inherited = matches!(bare(&output.elem), Type::Path(ty) if ty.path.segments[0].ident == "Self");
    let output: Type = if is_inherited {
        parse_quote!(<#self_ty as ::core::ops::Index<#position_ty>>::Output)
    } else {
        (*output.elem).clone()
    };
    let (tangent, gradient) = (tangent_type(block, rt), api.gradient_of(&output));
    if depends_on_index_alone(&method.block) {
        let mut impls = indexing(&bounded, tangent, gradient, (quote!(#position), quote!(#position_ty)), &method.block);
        let (impl_generics, _, where_clause) = block.generics.split_for_impl();
        impls.extend(quote!(impl #impl_generics #rt::OwnIndex<#position_ty> for #self_ty #where_clause {}));
        return impls;
    }

    // The tangent has no integer fields, so the value works out the offsets for both.
    let (mut statements, mut offsets) = (method.block.stmts.clone(), Vec::new());
    let mut element = match statements.pop() {
        Some(Stmt::Expr(Expr::Reference(element), None)) => Some(element),
        _ => None,
    };
    let Some(element) = element.take_if(|element| hoist_offsets(&mut element.expr, &mut offsets)) else {
        let message = "this can be differentiated only if it picks a field or an element by the index alone, or ends \
                       in `&self.field[..]`; write a method instead";
        errors.at(method.sig.ident.span(), message);
        return TokenStream::new();
    };
    let (count, (impl_generics, _, where_clause)) = (offsets.len(), block.generics.split_for_impl());
    if !is_by_tuple(method) {
        let located = quote!(#rt::Located<#position_ty, #count>);
        let key = (quote!(#rt::Located(_, offsets): #located), located.clone());
        let tangents = indexing(&bounded, tangent.clone(), gradient.clone(), key, &parse_quote!({ #element }));
        let (pattern, index) = (&typed.pat, quote!(::core::ops::Index));
        let [mut writable, mut refused] = [block.generics.clone(), bounded];
        let deferred = |generics: &mut syn::Generics, bound| {
            generics.make_where_clause().predicates.push(parse_quote!(for<'deferred> #bound))
        };
        deferred(&mut writable, quote!(Self: ::core::ops::IndexMut<#position_ty, Output = #output>));
        deferred(&mut refused, quote!(Self: #rt::IsLocated));
        let (writable, refused) = (&writable.where_clause, {
            let key = (quote!(_: #position_ty), quote!(#position_ty));
            indexing(&refused, tangent, gradient, key, &parse_quote!({ ::core::unreachable!() }))
        });
        return hygienic! {
            #tangents #refused
            #allow
            impl #impl_generics #rt::Locate<#position_ty> for #self_ty #where_clause {
                type Position = #located;
                #[inline]
                fn locate(&#this, key_: #position_ty) -> #located {
                    let #pattern: #position_ty = ::core::clone::Clone::clone(&key_);
                    #(#statements)*
                    #rt::Located(key_, [#(#offsets),*])
                }
            }
            #allow
            impl #impl_generics #index<#located> for #self_ty #where_clause {
                type Output = #output;
                #[inline]
                fn index(&self, at_: #located) -> &#output { &self[at_.0] }
            }
            #allow
            impl #impl_generics ::core::ops::IndexMut<#located> for #self_ty #writable {
                #[inline]
                fn index_mut(&mut self, at_: #located) -> &mut #output {
                    let read_: *const #output = &self[::core::clone::Clone::clone(&at_.0)];
                    let written_ = &mut self[at_.0];
                    #rt::check_element(read_, written_);
                    written_
                }
            }
        };
    }
    let (key, body) = (
        (quote!(#rt::Offsets(offsets): #rt::Offsets<#count>), quote!(#rt::Offsets<#count>)),
        parse_quote!({ #element }),
    );
    let own = indexing(&block.generics, quote!(#self_ty), output.to_token_stream(), key.clone(), &body);
    let tangents = indexing(&bounded, tangent, gradient, key, &body);
    quote! {
        #own #tangents

        #allow
        impl #impl_generics #rt::Locate<#position_ty> for #self_ty #where_clause {
            type Position = #rt::Offsets<#count>;

            #[inline]
            fn locate(&#this, #position) -> Self::Position {
                #(#statements)*
                #rt::Offsets([#(#offsets),*])
            }
        }
    }
}

/// An `impl` with generics cannot be for an associated type, so there the tangent goes by its derived name.
fn tangent_type(block: &ItemImpl, rt: &TokenStream) -> TokenStream {
    let mut ty = (*block.self_ty).clone();
    if let (Type::Path(path), false) = (&mut ty, block.generics.params.is_empty())
        && let Some(segment @ syn::PathSegment { arguments: PathArguments::AngleBracketed(_), .. }) =
            path.path.segments.last_mut()
    {
        segment.ident = format_ident!("{}Tangent", segment.ident);
        return ty.into_token_stream();
    }
    quote!(<#ty as #rt::Differentiable>::Tangent)
}

/// The body, with each `&place` that it can give made shared or mutable.
pub fn borrowing(mut body: Block, is_mutable: bool) -> Block {
    fn change(expr: &mut Expr, is_mutable: bool) {
        match expr {
            Expr::Reference(borrow) => borrow.mutability = is_mutable.then(Default::default),
            Expr::Match(cases) => cases.arms.iter_mut().for_each(|arm| change(&mut arm.body, is_mutable)),
            Expr::If(branch) => {
                change_last(&mut branch.then_branch, is_mutable);
                branch.else_branch.iter_mut().for_each(|(_, otherwise)| change(otherwise, is_mutable));
            }
            Expr::Block(inner) => change_last(&mut inner.block, is_mutable),
            _ => {}
        }
    }
    fn change_last(block: &mut Block, is_mutable: bool) {
        if let Some(Stmt::Expr(last, None)) = block.stmts.last_mut() {
            change(last, is_mutable);
        }
    }
    change_last(&mut body, is_mutable);
    body
}

/// Moves the indices out of a path from `self`, leaving `offsets[0]` and so on. Fails if it is no such path.
fn hoist_offsets(place: &mut Expr, offsets: &mut Vec<Expr>) -> bool {
    match place {
        Expr::Path(root) => root.path.is_ident("self"),
        Expr::Field(field) => hoist_offsets(&mut field.base, offsets),
        Expr::Index(element) => {
            let is_path = hoist_offsets(&mut element.expr, offsets);
            let bounds = match &mut *element.index {
                Expr::Range(range) => range.start.iter_mut().chain(&mut range.end).map(|bound| &mut **bound).collect(),
                index => vec![index],
            };
            for bound in bounds {
                let number = offsets.len();
                offsets.push(std::mem::replace(bound, parse_quote!(offsets[#number])));
            }
            is_path
        }
        _ => false,
    }
}
