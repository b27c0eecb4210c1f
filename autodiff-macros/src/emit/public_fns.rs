//! `vjp`, `value_and_grad` and `grad`. They are `#[inline]`, so that an unused one is never compiled.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Type, parse_quote};

use super::forward_fn::Body;
use super::names::{Names, forward_function};
use super::types::{Api, borrowed, generic_names};
use crate::front::signature::{OwnerKind, Parameter, Passing};
use crate::front::types::{bare, find_type};
use crate::ir::Ty;

pub fn public_fns(api: &Api<'_>, _body: &Body<'_>, visibility: &TokenStream) -> TokenStream {
    // Only a differentiated caller can say what a closure's derivative is.
    if api.takes_closure() {
        return TokenStream::new();
    }
    let mut names = Names::default();
    let params = &api.signature.params;
    params.iter().for_each(|param| drop(names.fresh(&param.name.to_string())));
    let gradient =
        |param: &Parameter| names.fresh_ident(&format!("d_{}", param.name.to_string().trim_start_matches("r#")));
    let gradients = params.iter().map(gradient).collect();
    let [seed, value, pullback] = ["seed", "value", "pullback"].map(|name| names.fresh_ident(name));
    let writer = Writer { api, visibility, gradients, seed, value, pullback };

    let may_return_float = matches!(api.signature.types.read(&api.signature.output), Ty::Float(_) | Ty::Unknown);
    let (vjp, grads, rt) = (writer.vjp(), may_return_float.then(|| writer.grads()), &api.rt);
    let has_slice = writer.active().any(|(param, _)| find_type(&param.ty, |ty| matches!(ty, Type::Slice(_))).is_some());
    if has_slice { quote!(#vjp #rt::if_alloc! { #grads }) } else { quote!(#vjp #grads) }
}

struct Writer<'a> {
    api: &'a Api<'a>,
    visibility: &'a TokenStream,
    gradients: Vec<Ident>,
    seed: Ident,
    value: Ident,
    pullback: Ident,
}

impl Writer<'_> {
    fn params(&self) -> impl Iterator<Item = (&Parameter, &Ident)> {
        self.api.signature.params.iter().zip(&self.gradients)
    }

    fn active(&self) -> impl Iterator<Item = (&Parameter, &Ident)> {
        self.params().filter(|(param, _)| param.is_active)
    }

    fn name(&self, suffix: &str) -> Ident {
        let signature = self.api.signature;
        if signature.owner.kind == OwnerKind::Free {
            format_ident!("{suffix}")
        } else {
            format_ident!("{}_{suffix}", signature.name)
        }
    }

    /// Bounds that fail where the function is called, and not where it is defined, are written `for<'deferred>`.
    fn generics(&self) -> syn::Generics {
        let (mut generics, rt) = (self.api.generics(), &self.api.rt);
        let slices =
            self.active().filter(|(param, _)| param.passing == Passing::Exclusive).map(|(param, _)| &param.referent);
        for slice in slices.filter(|ty| matches!(bare(ty), Type::Slice(_))) {
            generics.make_where_clause().predicates.push(parse_quote!(for<'deferred> #slice: #rt::Owned<#rt::Active>));
        }
        generics
    }

    fn forward(&self) -> TokenStream {
        let (Self { value, pullback, .. }, signature, rt) = (self, self.api.signature, &self.api.rt);
        let modes =
            self.params().map(|(param, _)| if is_handed_again(param) { quote!(#rt::Again) } else { quote!(#rt::Once) });
        let (name, args) = (&signature.name, signature.params.iter().map(|param| &param.name));
        let mut generics = generic_names(&signature.generics);
        let inferred = signature.params.iter().map(|_| quote!(_));
        let turbofish = quote!(::<#(#generics,)* #(#inferred),*>);
        generics.truncate(generics.len() - signature.anonymous_generics);
        let (function, plain) = match signature.owner.kind {
            OwnerKind::Free => (format_ident!("__forward"), Some(quote!(#name::<#(#generics),*>,))),
            _ => (forward_function(&name.to_string(), Span::call_site()), None),
        };
        quote!(let (#value, #pullback) = Self::#function #turbofish(#plain (#(#modes,)*), #(#args),*);)
    }

    /// Runs the pullback. It undoes the writes to `&mut` arguments, so their final values are put back afterwards.
    fn reverse(&self, seed: TokenStream, gradient_of: impl Fn(&Ident) -> TokenStream) -> TokenStream {
        let (rt, pullback) = (&self.api.rt, &self.pullback);
        let slots = self.params().map(|(param @ Parameter { name, .. }, gradient)| {
            let value = match param.passing {
                _ if !is_handed_again(param) => quote!(()),
                Passing::Exclusive => quote!(&mut *#name),
                _ => quote!(#name),
            };
            let gradient = param
                .is_active
                .then(|| gradient_of(gradient))
                .map_or(quote!(()), |gradient| quote!(#rt::Some(#gradient)));
            quote!(#rt::slot(#value, #gradient))
        });
        let written: Vec<_> = self
            .active()
            .filter(|(param, _)| param.passing == Passing::Exclusive)
            .map(|(param, _)| &param.name)
            .collect();
        let finals: Vec<_> =
            (0..written.len()).map(|index| format_ident!("final_{index}", span = Span::mixed_site())).collect();
        quote! {
            #(let #finals = #rt::Owned::<#rt::Active>::owned_copy(&*#written);)*
            #pullback(#(#slots,)* #seed);
            #(#rt::Owned::<#rt::Active>::overwrite_with(#written, #finals);)*
        }
    }

    fn vjp(&self) -> TokenStream {
        let (Self { api, visibility, seed, value, .. }, signature, rt) = (self, self.api.signature, &self.api.rt);
        let params = self.params().map(|(param, gradient)| {
            let (declaration, ty) = (api.declaration(param), api.gradient(param));
            if param.is_active { quote!(#declaration, #gradient: &mut #ty) } else { declaration }
        });
        // The gradient of a `&mut` argument has the shape of its final value, which only a slice is sure to keep.
        let is_checked_late =
            |param: &Parameter| param.passing == Passing::Exclusive && !matches!(bare(&param.referent), Type::Slice(_));
        let check = |late: bool| -> TokenStream {
            let checked = self.active().filter(|(param, _)| is_checked_late(param) == late);
            checked
                .flat_map(|(param, gradient)| {
                    let (what, value) = (format!("the gradient of `{}`", param.name), borrowed(param, &param.name));
                    quote!(#rt::check_shape(#what, #value, &*#gradient);)
                })
                .collect()
        };
        let (output, seed_ty) = (&signature.output, api.tangent(&signature.output));
        let (seed_param, seed_check, seed) = match signature.returns_unit() {
            true => (None, None, quote!(#rt::NoTangent)),
            false => (
                Some(quote!(#seed: #seed_ty)),
                Some(quote!(#rt::check_shape("the seed", &#value, &#seed);)),
                quote!(#seed),
            ),
        };
        let (early, late, forward, reverse) =
            (check(false), check(true), self.forward(), self.reverse(seed, |gradient| quote!(#gradient)));
        let (name, generics) = (self.name("vjp"), self.generics());
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let doc = format!(
            "Runs `{}`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.\n\n\
             # Panics\n\nWhere the function does, and if a gradient or the seed has the wrong shape.",
            signature.name
        );
        quote! {
            #[doc = #doc]
            #[inline]
            #[track_caller]
            #visibility fn #name #impl_generics(#(#params,)* #seed_param) -> #output #where_clause {
                #early #forward #late #seed_check #reverse
                #value
            }
        }
    }

    fn grads(&self) -> TokenStream {
        let (Self { api, visibility, value, .. }, signature, rt) = (self, self.api.signature, &self.api.rt);
        let (output, seed_ty) = (&signature.output, api.tangent(&signature.output));
        let mut generics = self.generics();
        if !signature.types.read(output).is_float() {
            generics.make_where_clause().predicates.push(parse_quote!(for<'deferred> #seed_ty: #rt::FloatResult));
        }
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let (types, gradients): (Vec<_>, Vec<_>) =
            self.active().map(|(param, gradient)| (api.tangent(&param.referent), gradient)).unzip();
        let (gradient_ty, gradient) = if let ([ty], [gradient]) = (&types[..], &gradients[..]) {
            (quote!(#ty), quote!(#gradient))
        } else {
            (quote!((#(#types),*)), quote!((#(#gradients),*)))
        };
        let zeros = |late: bool| -> TokenStream {
            let made = self.active().filter(|(param, _)| (param.passing == Passing::Exclusive) == late);
            made.flat_map(|(param, gradient)| {
                let value = borrowed(param, &param.name);
                quote!(let mut #gradient = #rt::Differentiable::zero_tangent(#value);)
            })
            .collect()
        };
        let (early, late, forward) = (zeros(false), zeros(true), self.forward());
        let reverse =
            self.reverse(quote!(<#seed_ty as #rt::FloatResult>::unit_seed()), |gradient| quote!(&mut #gradient));
        let params: Vec<_> = signature.params.iter().map(|param| api.declaration(param)).collect();
        let (grad, value_and_grad) = (self.name("grad"), self.name("value_and_grad"));
        let [grad_doc, both_doc] =
            ["The gradient", "The value and the gradient"].map(|what| format!("{what} of `{}`.", signature.name));
        // `grad` repeats the body instead of calling the other, so that work which only the value needs is dead code.
        quote! {
            #[doc = #both_doc]
            #[inline]
            #[must_use]
            #visibility fn #value_and_grad #impl_generics(#(#params),*) -> (#output, #gradient_ty) #where_clause {
                #early #forward #late #reverse
                (#value, #gradient)
            }

            #[doc = #grad_doc]
            #[inline]
            #[must_use]
            #visibility fn #grad #impl_generics(#(#params),*) -> #gradient_ty #where_clause {
                #early #forward #late #reverse
                #gradient
            }
        }
    }
}

fn is_handed_again(param: &Parameter) -> bool {
    param.passing == Passing::Shared || (param.passing == Passing::Exclusive && param.is_active)
}
