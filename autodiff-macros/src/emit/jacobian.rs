//! `jacobian`, `value_and_jacobian`, `jacobian_into` and `hessian`: whole matrices, from many passes.
//!
//! Each pass gets its own copies of the arguments that it consumes or changes. The runtime's `jacobian` module has the
//! rest.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Type, parse_quote};

use super::grouping::in_groups;
use super::linear_signature::prefixed;
use super::second_order::SecondArgument;
use super::types::{Api, borrowed, generic_names};
use crate::ir::{FloatKind, Ty};
use crate::lean::Each;
use crate::syntax::signature::{Parameter, Passing};

pub struct Matrices<'a> {
    api: &'a Api<'a>,
    visibility: &'a TokenStream,
    /// For each parameter: a reference to the argument as it was passed, its tangent or gradient, and a spare name.
    originals: Vec<Ident>,
    tangents: Vec<Ident>,
    others: Vec<Ident>,
    zero: Ident,
    matrix: Ident,
    outputs: Ident,
    value: Ident,
    index: Ident,
}

impl<'a> Matrices<'a> {
    /// `None` if the arguments cannot be passed again, or make no matrix.
    pub fn new(api: &'a Api<'a>, visibility: &'a TokenStream) -> Option<Self> {
        let (mut names, signature) = (api.names_taken(), api.signature);
        let outlives_call = |param: &Parameter| match &param.ty {
            Type::Reference(syn::TypeReference { lifetime: Some(lifetime), mutability: Some(_), .. }) => {
                signature.generics.lifetimes().all(|own| own.lifetime != *lifetime)
            }
            _ => false,
        };
        let [originals, tangents, others] = ["original_", "dot_", "d_"]
            .each(|prefix| signature.params.iter().map(|param| prefixed(&mut names, prefix, param)).collect());
        let [zero, matrix, outputs, value, index] =
            ["zero", "matrix", "outputs", "value", "index"].each(|name| names.fresh_ident(name));
        (api.active().next().is_some() && !signature.params.iter().any(outlives_call)).then_some(Self {
            api,
            visibility,
            originals,
            tangents,
            others,
            zero,
            matrix,
            outputs,
            value,
            index,
        })
    }

    fn params(&self) -> impl Iterator<Item = (usize, &'a Parameter)> + use<'a> {
        self.api.signature.params.iter().enumerate()
    }

    /// What `part` gives for each active `&mut` parameter, as a tuple that is a tangent.
    fn written(&self, part: impl Fn(usize, &Parameter) -> TokenStream) -> TokenStream {
        let (written, rt) = (self.api.active().filter(|(_, param)| param.passing == Passing::Exclusive), &self.api.rt);
        let parts: Vec<_> = written.map(|(index, param)| part(index, param)).collect();
        if parts.is_empty() { quote!(#rt::NoTangent) } else { in_groups(parts) }
    }

    fn outputs_ty(&self) -> TokenStream {
        let (result, written) =
            (self.api.tangent(&self.api.signature.output), self.written(|_, param| self.api.tangent(&param.referent)));
        quote!((#result, #written))
    }

    fn copy(&self, param: &Parameter, source: &TokenStream) -> TokenStream {
        let (rt, kind) = (&self.api.rt, if param.is_active { quote!(Active) } else { quote!(Constant) });
        let referent = &param.referent;
        match param.passing {
            Passing::Value => quote!(#rt::repeated::<#rt::#kind, _>(#source).get()),
            Passing::Shared => source.clone(),
            Passing::Exclusive => quote! {
                ::core::borrow::BorrowMut::<#referent>::borrow_mut(&mut #rt::repeated_target::<#rt::#kind, _>(#source).get())
            },
        }
    }

    /// The argument for one more pass.
    fn again(&self, index: usize, param: &Parameter) -> TokenStream {
        let original = &self.originals[index];
        self.copy(param, &quote!(#original))
    }

    /// Names the originals and the zero gradient, and then runs the function itself on the real arguments.
    fn opening(&self) -> TokenStream {
        let (Self { api, zero, value, .. }, rt, plain) = (self, &self.api.rt, self.api.plain());
        let originals = self.params().map(|(index, param @ Parameter { name, referent, .. })| {
            let (original, kind) =
                (&self.originals[index], if param.is_active { quote!(Active) } else { quote!(Constant) });
            match param.passing {
                Passing::Value => quote!(let #original = &#name;),
                Passing::Shared => quote!(let #original = #name;),
                Passing::Exclusive => quote! {
                    let #original = #rt::repeated_target::<#rt::#kind, _>(&*#name).get();
                    let #original = ::core::borrow::Borrow::<#referent>::borrow(&#original);
                },
            }
        });
        let zeros = api.grouped(|index, _| {
            let original = &self.originals[index];
            quote!(#rt::Differentiable::zero_tangent(#original))
        });
        let args = self.params().map(|(index, param @ Parameter { name, .. })| match param.passing {
            Passing::Exclusive => quote!(&mut *#name),
            _ => self.again(index, param),
        });
        quote! {
            use #rt::prelude::*;
            #(#originals)*
            let #zero = #zeros;
            let #value = #plain(#(#args),*);
        }
    }

    /// A hidden function that sets columns to what `pass` gives for the seed in the tangents, and a call of it.
    fn columns(
        &self,
        name: &str,
        generics: &syn::Generics,
        outputs_ty: &TokenStream,
        pass: &TokenStream,
    ) -> [TokenStream; 2] {
        let (Self { api, visibility, originals, zero, matrix, index, .. }, rt) = (self, &self.api.rt);
        let (name, gradient_ty, mut generics) =
            (format_ident!("{}_{name}", api.linearized_name()), api.grouped_gradients(), generics.clone());
        generics.params.push(parse_quote!(__Pass: #rt::Pass));
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let types = api.signature.params.iter().map(|Parameter { passing, ty, referent, .. }| {
            if *passing == Passing::Shared { quote!(#ty) } else { quote!(&(#referent)) }
        });
        let seeds = api.grouped(|index, _| {
            let tangent = &self.tangents[index];
            quote!(mut #tangent)
        });
        let [next, first] = [quote!(__Pass::Next), quote!(#rt::Nth<0>)].each(|pass| api.with_pass(&pass));
        let definition = quote! {
            #[doc(hidden)]
            #[inline]
            #visibility fn #name #impl_generics(
                #(#originals: #types,)* #zero: &#gradient_ty, #matrix: &mut impl #rt::Matrix<#outputs_ty, #gradient_ty>,
            ) #where_clause {
                use #rt::prelude::*;
                for #index in #rt::columns::<__Pass, _>(#zero) {
                    if #rt::Matrix::wants_column(#matrix, #index) {
                        let #seeds = #rt::unit(#zero, #index);
                        #rt::Matrix::set_column(#matrix, #index, &{ #pass });
                    }
                }
                if const { #rt::has_next::<__Pass, #gradient_ty>() } {
                    Self::#name #next(#(#originals,)* #zero, #matrix);
                }
            }
        };
        [definition, quote!(Self::#name #first(#(#originals,)* &#zero, &mut #matrix);)]
    }

    fn seed(&self, index: usize, param: &Parameter) -> TokenStream {
        let (rt, tangent) = (&self.api.rt, &self.tangents[index]);
        let mutability = (param.passing == Passing::Exclusive).then(|| quote!(mut));
        quote!(#rt::feed(&#mutability #tangent))
    }

    fn by_columns(&self) -> [TokenStream; 2] {
        let (Self { api, value, .. }, pass) = (self, quote!(__Pass));
        let args = api
            .linear_arguments(&api.plain(), &pass, |index, param| [self.again(index, param), self.seed(index, param)]);
        let (hidden, turbofish) = (api.hidden_jvp(), api.with_pass(&pass));
        let written = self.written(|index, _| quote::ToTokens::to_token_stream(&self.tangents[index]));
        let pass = quote!(let #value = Self::#hidden #turbofish(#args).1; (#value, #written));
        self.columns("columns", &api.generics(), &self.outputs_ty(), &pass)
    }

    /// The gradient of a `&mut` argument starts as its part of the seed.
    fn by_rows(&self) -> TokenStream {
        let (Self { api, zero, matrix, outputs, value, index, tangents, others, .. }, rt) = (self, &self.api.rt);
        let args = self.params().map(|(index, param)| {
            let (value, gradient) = (self.again(index, param), param.is_active.then_some(&others[index]).into_iter());
            quote!(#value, #(#gradient,)*)
        });
        let starts = api.active().filter(|(_, param)| param.passing == Passing::Exclusive).map(|(index, _)| {
            let (gradient, seed) = (&others[index], &tangents[index]);
            quote!(*#gradient = #seed;)
        });
        let (gradients, written) = (
            api.grouped(|index, _| &others[index]),
            self.written(|index, _| quote::ToTokens::to_token_stream(&tangents[index])),
        );
        let (vjp, generics) = (api.sibling("vjp"), generic_names(&api.signature.generics));
        let seed = (!api.signature.returns_unit()).then_some(value);
        quote! {
            #rt::Matrix::set_rows(&mut #matrix, &#outputs, &#zero, |#index, #gradients| {
                let (#value, #written) = #rt::unit(&#outputs, #index);
                #(#starts)*
                Self::#vjp::<#(#generics),*>(#(#args)* #seed);
            });
        }
    }

    fn declarations(&self) -> Vec<TokenStream> {
        self.params().map(|(_, param)| self.api.declaration(param)).collect()
    }

    /// The Jacobian's functions, for the modes that there are.
    pub fn jacobians(&self, has_reverse: bool, has_forward: bool) -> TokenStream {
        let (Self { api, visibility, zero, matrix, outputs, value, index: make, .. }, rt) = (self, &self.api.rt);
        let is_plain_float =
            matches!(api.signature.types.read(&api.signature.output), Ty::Float(FloatKind::F32 | FloatKind::F64));
        if has_reverse && is_plain_float && self.params().all(|(_, param)| param.passing != Passing::Exclusive) {
            return self.one_row();
        }
        let (outputs_ty, gradient_ty, output) = (self.outputs_ty(), api.grouped_gradients(), &api.signature.output);
        let [definition, columns] = if has_forward { self.by_columns() } else { Default::default() };
        let passes = match (has_reverse.then(|| self.by_rows()), has_forward) {
            (Some(rows), true) => quote! {
                let #make = #rt::Matrix::size(&#matrix, &#outputs, &#zero);
                if const { #rt::may_go_forward::<#outputs_ty, #gradient_ty>() } && !#rt::is_reverse_cheaper(#make) {
                    #columns
                } else {
                    #rows
                }
            },
            (rows, _) => rows.unwrap_or(columns),
        };
        let finals = self.written(|_, Parameter { name, .. }| quote!(#rt::Differentiable::zero_tangent(&*#name)));
        let (name, mut generics) = (format_ident!("{}_matrix", api.linearized_name()), api.generics());
        generics.params.push(parse_quote!(__Matrix: #rt::Matrix<#outputs_ty, #gradient_ty>));
        let ((impl_generics, _, where_clause), declarations, opening) =
            (generics.split_for_impl(), self.declarations(), self.opening());
        let (args, turbofish) = (api.argument_names(), api.with_pass(&quote!(_)));
        let (result, call) = (api.tangent(output), quote!(Self::#name #turbofish));
        let (start, row_ty) = (api.empty_rows(&result), api.gradients());
        let both = quote!(let (#value, #matrix) = #call(#args #start); (#value, #matrix.0));
        let nested = (!api.signature.returns_unit())
            .then(|| self.nested(&quote!(#rt::Rows<#result, #row_ty>), &quote!(#call(#args #start).1.0), &both));
        let flat = self.flat(&quote!(#call(#args |#outputs, _| #rt::blocks(#outputs, #matrix)).0));
        quote! {
            #definition

            #[doc(hidden)]
            #[inline]
            #visibility fn #name #impl_generics(
                #(#declarations,)* #make: impl ::core::ops::FnOnce(&#outputs_ty, &#gradient_ty) -> __Matrix,
            ) -> (#output, __Matrix) #where_clause {
                #opening
                let #outputs = (#rt::Differentiable::zero_tangent(&#value), #finals);
                let mut #matrix = #make(&#outputs, &#zero);
                #passes
                (#value, #matrix)
            }

            #nested #flat
        }
    }

    /// The Jacobian of a float is its gradient.
    fn one_row(&self) -> TokenStream {
        let (Self { api, matrix, value, others, .. }, rt) = (self, &self.api.rt);
        let (args, generics) = (api.argument_names(), generic_names(&api.signature.generics));
        let [alone, both] = [api.sibling("grad"), api.sibling("value_and_grad")]
            .each(|name| quote!(Self::#name::<#(#generics),*>(#args)));
        let nested = self.nested(&api.gradients(), &alone, &both);
        let both = if api.is_grouped() {
            let (flat, grouped) = (api.gathered(|index, _| &others[index]), api.grouped(|index, _| &others[index]));
            quote!({ let (#value, #flat) = #both; (#value, #grouped) })
        } else {
            both
        };
        let flat = self.flat(&quote!(#rt::one_row(#matrix, #both)));
        quote!(#nested #flat)
    }

    /// `jacobian` and `value_and_jacobian`, with these bodies.
    fn nested(&self, ty: &TokenStream, matrix: &TokenStream, with_value: &TokenStream) -> TokenStream {
        let (Self { api, visibility, .. }, signature) = (self, self.api.signature);
        let (output, generics, declarations) = (&signature.output, api.generics(), self.declarations());
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let (alone, both) = (api.sibling("jacobian"), api.sibling("value_and_jacobian"));
        let doc = format!("The result of `{}`, with each float replaced by its gradient.", signature.name);
        let both_doc = format!("The value of `{}`, and [`Self::{alone}`].", signature.name);
        quote! {
            #[doc = #doc]
            #[inline]
            #[must_use]
            #visibility fn #alone #impl_generics(#(#declarations),*) -> #ty #where_clause {
                #matrix
            }

            #[doc = #both_doc]
            #[inline]
            #[must_use]
            #visibility fn #both #impl_generics(#(#declarations),*) -> (#output, #ty) #where_clause {
                #with_value
            }
        }
    }

    /// `jacobian_into`, where `fill` is given the buffers.
    fn flat(&self, fill: &TokenStream) -> TokenStream {
        let (Self { api, visibility, matrix, others, .. }, rt) = (self, &self.api.rt);
        let declarations = self.params().map(|(index, param)| {
            let (declaration, block) = (api.declaration(param), param.is_active.then_some(&others[index]).into_iter());
            quote!(#declaration, #(#block: &mut [__Entry],)*)
        });
        let blocks = api.active().map(|(index, param)| {
            let (name, value, entries) = (param.name.to_string(), borrowed(param, &param.name), &others[index]);
            quote!(#rt::Block { name: #name, width: #rt::Parameters::parameter_count(#value), entries: #entries })
        });
        let (name, output, mut generics) = (api.sibling("jacobian_into"), &api.signature.output, api.generics());
        generics.params.push(parse_quote!(__Entry: #rt::Real));
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let doc = format!(
            "Runs `{}`, and fills the buffer that follows each active parameter with the derivatives by it, row after row. \
             The rows are the floats of the result, and then those of the `&mut` parameters. An empty buffer is skipped.\n\n\
             # Panics\n\nWhere the function does, and if a buffer has the wrong length.",
            api.signature.name
        );
        quote! {
            #[doc = #doc]
            #[inline]
            #visibility fn #name #impl_generics(#(#declarations)*) -> #output #where_clause {
                let #matrix = [#(#blocks),*];
                #fill
            }
        }
    }

    /// Each column is one product with the Hessian.
    pub fn hessian(&self) -> TokenStream {
        let (Self { api, visibility, zero, matrix, others, .. }, rt, pass) = (self, &self.api.rt, quote!(__Pass));
        let args = api.second_arguments(&api.plain(), &pass, |index, param| {
            let (product, original) = (&others[index], &self.originals[index]);
            let unwanted = quote!(#rt::Differentiable::zero_tangent(#original));
            SecondArgument {
                value: self.again(index, param),
                tangent: self.seed(index, param),
                of_value: quote!(#product),
                of_tangent: (param.passing == Passing::Exclusive).then_some(unwanted),
            }
        });
        let (vjp, turbofish, seed) = (api.second_vjp(), api.with_pass(&pass), api.second_seed(None));
        let (products, ty) = (api.grouped(|index, _| &others[index]), api.grouped_gradients());
        let bindings = api.grouped(|index, _| {
            let product = &others[index];
            quote!(mut #product)
        });
        let pass = quote! {
            let #bindings = #rt::zero(&#rt::shape(#zero));
            Self::#vjp #turbofish(#args, #seed);
            (#products, #rt::NoTangent)
        };
        let generics = api.float_result_generics();
        let [definition, columns] = self.columns("products", &generics, &quote!((#ty, #rt::NoTangent)), &pass);
        let ((impl_generics, _, where_clause), declarations, opening) =
            (generics.split_for_impl(), self.declarations(), self.opening());
        let (name, doc) =
            (api.sibling("hessian"), format!("The Jacobian of the gradient of `{}`.", api.signature.name));
        let (output, start, rows) = if api.is_grouped() {
            let (row_ty, start, flat) = (api.gradients(), api.empty_rows(&ty), api.gathered(|index, _| &others[index]));
            let output = api.gathered(|_, param| {
                let tangent = api.tangent(&param.referent);
                quote!(#rt::Rows<#tangent, #row_ty>)
            });
            let start = quote!((#start)(&(::core::clone::Clone::clone(&#zero), #rt::NoTangent), &#zero));
            (output, start, quote!(let #products = #matrix.0; #flat))
        } else {
            (
                quote!(#rt::Rows<#ty, #ty>),
                quote!(#rt::Nested::<#ty, #ty>(#rt::Grid::rows(&#zero, &#zero))),
                quote!(#matrix.0),
            )
        };
        quote! {
            #definition

            #[doc = #doc]
            #[inline]
            #[must_use]
            #visibility fn #name #impl_generics(#(#declarations),*) -> #output #where_clause {
                #opening
                let mut #matrix = #start;
                #columns
                #rows
            }
        }
    }
}
