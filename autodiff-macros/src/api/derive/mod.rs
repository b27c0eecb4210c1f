//! `#[derive(Differentiable)]`: the tangent type, and the impls that tie it to the user's.
//!
//! A struct is treated as an enum with one variant. Braced patterns, as in `Pair { 0: a, 1: b }`, suit every kind.

mod accessors;
mod grid;
mod hollow;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Fields, GenericParam, Generics, Member, parse_quote};

use crate::api::function::runtime_path;
use crate::emit::companion::allowed_lints;
use crate::emit::types::without_lifetimes;
use crate::errors::Errors;
use crate::lean::Each;
use crate::syntax::body::each_ident;
use crate::syntax::options::Options;
use crate::syntax::types::{Types, spelled_as_constant};
use crate::visit::{self, VisitMut};

struct Model<'a> {
    input: &'a DeriveInput,
    variants: Vec<Variant<'a>>,
    rt: TokenStream,
    tangent: Ident,
    /// The user's, with bounds added; and those of them that the tangent needs.
    generics: Generics,
    tangent_generics: Generics,
}

struct Variant<'a> {
    /// `None` for a struct.
    name: Option<&'a Ident>,
    syntax: &'a Fields,
    fields: Vec<Field<'a>>,
}

struct Field<'a> {
    syntax: &'a syn::Field,
    member: Member,
    is_constant: bool,
    /// What patterns bind it to, in a value and in a tangent.
    own: Ident,
    other: Ident,
}

pub fn derive(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = match syn::parse2::<DeriveInput>(item) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let generated = Model::read(&input, &mut errors).map(|model| model.generate());
    let errors = errors.into_tokens();
    quote!(#generated #errors)
}

fn options(attributes: &[Attribute], errors: &mut Errors) -> Options {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("differentiable"));
    let lists = lists.filter_map(|attribute| attribute.meta.require_list().ok());
    lists.fold(Options { reverse: true, ..Options::default() }, |options, list| {
        options.with(list.tokens.clone(), errors)
    })
}

impl<'a> Model<'a> {
    fn read(input: &'a DeriveInput, errors: &mut Errors) -> Option<Self> {
        let (types, rt) = (Types::new(&[&input.generics], None), runtime_path(&options(&input.attrs, errors)));
        let shapes: Vec<_> = match &input.data {
            Data::Struct(data) => vec![(None, &data.fields)],
            Data::Enum(data) => data.variants.iter().map(|variant| (Some(&variant.ident), &variant.fields)).collect(),
            Data::Union(data) => {
                errors.at(data.union_token.span, "a union cannot be differentiated; use an enum");
                return None;
            }
        };
        let mut field = |(index, (syntax, member)): (usize, (&'a syn::Field, Member))| {
            let [own, other] =
                ["own", "other"].each(|side| format_ident!("{side}_{index}_", span = Span::mixed_site()));
            Field {
                syntax,
                member,
                is_constant: options(&syntax.attrs, errors).skip || types.is_constant(&syntax.ty),
                own,
                other,
            }
        };
        let variant = |(name, syntax): (_, &'a Fields)| Variant {
            name,
            syntax,
            fields: syntax.iter().zip(syntax.members()).enumerate().map(&mut field).collect(),
        };
        let variants: Vec<_> = shapes.into_iter().map(variant).collect();

        let mut active_names = Vec::new();
        for field in variants.iter().flat_map(|variant| &variant.fields).filter(|field| !field.is_constant) {
            each_ident(without_lifetimes(&field.syntax.ty).into_token_stream(), &mut |ident| {
                active_names.push(ident.clone())
            });
        }
        let mut generics = input.generics.clone();
        for param in input.generics.type_params().map(|param| &param.ident).filter(|name| active_names.contains(name)) {
            generics.make_where_clause().predicates.push(parse_quote!(#param: #rt::Differentiable));
        }
        let tangent_generics = only_named(&generics, &active_names);
        Some(Self { input, variants, rt, tangent: format_ident!("{}Tangent", input.ident), generics, tangent_generics })
    }

    fn tangent_of(&self, field: &Field<'_>) -> TokenStream {
        let (rt, ty) = (&self.rt, self.spelled(&field.syntax.ty));
        if field.is_constant {
            quote!(#rt::NoTangent)
        } else {
            quote_spanned!(ty.span()=> <#ty as #rt::Differentiable>::Tangent)
        }
    }

    /// The type as another type's definition has to spell it.
    fn spelled(&self, ty: &syn::Type) -> syn::Type {
        struct Replacer(syn::Type);
        impl VisitMut for Replacer {
            fn visit_type_mut(&mut self, ty: &mut syn::Type) {
                match ty {
                    syn::Type::Path(path) if path.path.is_ident("Self") => *ty = self.0.clone(),
                    other => visit::visit_type_mut(self, other),
                }
            }
        }
        let (name, (_, arguments, _), mut ty) = (&self.input.ident, self.input.generics.split_for_impl(), ty.clone());
        Replacer(parse_quote!(#name #arguments)).visit_type_mut(&mut ty);
        without_lifetimes(&ty)
    }

    /// A type with the model's variants and fields, and other types in them.
    fn mirror(&self, name: &Ident, generics: &Generics, field_ty: impl Fn(&Field<'_>) -> TokenStream) -> TokenStream {
        let (generics, _, where_clause) = generics.split_for_impl();
        let bodies = self.variants.iter().map(|variant| {
            let fields = variant.fields.iter().map(|field| {
                let (syn::Field { vis, ident, colon_token, .. }, ty) = (field.syntax, field_ty(field));
                quote!(#vis #ident #colon_token #ty)
            });
            match variant.syntax {
                Fields::Named(_) => quote!({ #(#fields),* }),
                Fields::Unnamed(_) => quote!((#(#fields),*)),
                Fields::Unit => quote!(),
            }
        });
        match &self.input.data {
            Data::Struct(data) if matches!(data.fields, Fields::Named(_)) => {
                quote!(struct #name #generics #where_clause #(#bodies)*)
            }
            Data::Struct(_) => quote!(struct #name #generics #(#bodies)* #where_clause;),
            _ => {
                let names = self.variants.iter().map(|variant| variant.name);
                quote!(enum #name #generics #where_clause { #(#names #bodies),* })
            }
        }
    }

    /// One match arm, or anything else, for each variant.
    fn each(&self, write: impl Fn(&Variant<'_>) -> TokenStream) -> TokenStream {
        self.variants.iter().map(write).collect()
    }

    fn generate(&self) -> TokenStream {
        let (Self { input, rt, tangent, .. }, allow, shape) = (self, allowed_lints(), format_ident!("TangentShape"));
        let (doc, visibility) = (format!("The tangent of [`{}`].", input.ident), &input.vis);
        let definition = self.mirror(tangent, &self.tangent_generics, |field| self.tangent_of(field));
        let shape_definition = self.mirror(&shape, &self.tangent_generics, |field| {
            let tangent = self.tangent_of(field);
            quote!(<#tangent as #rt::Tangent>::Shape)
        });
        let impls = [
            self.differentiable(&input.ident, &self.generics, &shape),
            self.differentiable(tangent, &self.tangent_generics, &shape),
        ];
        let (tangent_impls, accessors, grid) = (self.tangent_impls(&shape), self.accessors(), self.grid());
        let (nesting, constants) = (self.nesting(), self.constant_fields());
        quote! {
            #[doc = #doc]
            #allow
            #[allow(missing_docs)]
            #visibility #definition

            #allow
            const _: () = {
                use #rt::prelude::*;
                pub #shape_definition
                #(#impls)* #tangent_impls #accessors #grid #nesting #constants
            };
        }
    }

    /// Has rustc confirm that the fields which are taken for constants by their types' names have no derivative.
    fn constant_fields(&self) -> Option<TokenStream> {
        let (types, fields) = (Types::new(&[], None), self.variants.iter().flat_map(|variant| &variant.fields));
        let unmarked = fields
            .filter(|field| field.syntax.attrs.iter().all(|attribute| !attribute.path().is_ident("differentiable")));
        let checks: Vec<_> = unmarked
            .filter_map(|field| spelled_as_constant(&types, &self.spelled(&field.syntax.ty), &self.rt))
            .collect();
        let (generics, _, where_clause) = self.input.generics.split_for_impl();
        (!checks.is_empty()).then(|| quote!(fn constant_fields #generics() #where_clause { #(#checks;)* }))
    }

    /// Tells the methods of a tree or a list that they may call themselves.
    fn nesting(&self) -> Option<TokenStream> {
        let (Self { input, rt, .. }, mut is_nested) = (self, false);
        for field in self.variants.iter().flat_map(|variant| &variant.fields) {
            let ty = self.spelled(&field.syntax.ty).into_token_stream();
            each_ident(ty, &mut |ident| is_nested |= *ident == input.ident);
        }
        let (name, (impl_generics, arguments, where_clause)) = (&input.ident, input.generics.split_for_impl());
        is_nested.then(|| {
            quote! {
                impl #impl_generics #name #arguments #where_clause {
                    #[doc(hidden)]
                    pub const __IS_NESTED: ::core::marker::PhantomData<#rt::Yes> = ::core::marker::PhantomData;
                }
            }
        })
    }

    fn differentiable(&self, name: &Ident, generics: &Generics, shape: &Ident) -> TokenStream {
        let (Self { rt, tangent, .. }, (impl_generics, arguments, where_clause)) = (self, generics.split_for_impl());
        let (_, tangent_arguments, _) = self.tangent_generics.split_for_impl();
        let (this, result) = (format_ident!("Self"), quote!(::core::result::Result));
        type Part<'a> = &'a dyn Fn(&Ident) -> TokenStream;
        let rebuilt = |target: &Ident, active: Part<'_>, constant: Part<'_>| {
            self.each(|variant| {
                let value = |Field { own, is_constant, .. }: &Field<'_>| {
                    if *is_constant { constant(own) } else { active(own) }
                };
                let (pattern, built) = (variant.owns(&this), variant.braced(target, value));
                quote!(#pattern => #built,)
            })
        };
        let (shapes, copies) = (
            rebuilt(shape, &|own| quote!(#rt::Differentiable::tangent_shape(#own)), &|_| quote!(())),
            rebuilt(&this, &|own| quote!(#rt::duplicate(#own).get()), &|own| quote!(#rt::Skipped(#own).get())),
        );
        let mismatches = self.each(|variant| {
            let (own_pattern, other_pattern, (own, other)) = (variant.owns(&this), variant.others(tangent), variant.active());
            quote!((#own_pattern, #other_pattern) => { #(#rt::Differentiable::tangent_mismatch(#own, #other)?;)* #result::Ok(()) })
        });
        let walk = |method: TokenStream| {
            self.each(|variant| {
                let (own_pattern, other_pattern, (own, other)) =
                    (variant.owns(&this), variant.others(tangent), variant.active());
                let paired = other.iter().map(
                    |other| quote!(match paired_ { #rt::Some(#other_pattern) => #rt::Some(#other), _ => #rt::None }),
                );
                quote!(#own_pattern => { #(#rt::Differentiable::#method(#own, #paired, visit_);)* })
            })
        };
        let refusal = quote_spanned! {name.span()=>
            fn copy<T: #rt::Differentiable>() { const { (#rt::refuse_drop)(T::HAS_DROP) } }
            copy::<Self>();
        };
        let refusal = (*name == self.input.ident).then_some(refusal);
        let (visits, updates) = (walk(quote!(each_number)), walk(quote!(update_numbers)));
        quote! {
            impl #impl_generics #rt::Differentiable for #name #arguments #where_clause {
                type Tangent = #tangent #tangent_arguments;
                type Passing = #rt::ByValue;
                const HAS_DROP: bool = { use #rt::NoDrop as _; #rt::DropOf::<Self>::IS_DROP };

                #[inline]
                fn tangent_shape(&self) -> #shape #tangent_arguments { match self { #shapes } }

                #[inline]
                fn tangent_mismatch(&self, tangent_: &Self::Tangent) -> #result<(), #rt::Mismatch> {
                    match (self, tangent_) { #mismatches _ => #result::Err(#rt::Mismatch::Variant) }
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

    fn tangent_impls(&self, shape: &Ident) -> TokenStream {
        let (Self { rt, tangent, .. }, (impl_generics, arguments, where_clause)) =
            (self, self.tangent_generics.split_for_impl());
        let (params, has_floats) =
            (&self.tangent_generics.params, self.variants.iter().any(|variant| !variant.active().0.is_empty()));
        let presence = if has_floats { quote!(Present) } else { quote!(Absent) };
        let filled = self.each(|variant| {
            let (pattern, built) = (
                variant.owns(shape),
                variant.braced(tangent, |Field { own, .. }| quote!(#rt::Tangent::of_shape(#own, fill_))),
            );
            quote!(#pattern => #built,)
        });
        let sums = self.each(|variant| {
            let (own_pattern, other_pattern, (own, other)) =
                (variant.owns(tangent), variant.others(tangent), variant.active());
            quote!((#own_pattern, #other_pattern) => { #(#rt::add(#own, #other);)* })
        });
        let (shown, [hollow, absorb]) = (self.shown(tangent), self.hollow(shape));
        quote! {
            impl #impl_generics #rt::Tangent for #tangent #arguments #where_clause {
                type Shape = #shape #arguments;
                type Presence = #rt::#presence;
                #rt::not_a_box!();

                #[inline]
                fn of_shape(shape_: &Self::Shape, fill_: f32) -> Self { match shape_ { #filled } }

                #hollow
            }

            impl #impl_generics #rt::Accumulate<Self> for #tangent #arguments #where_clause {
                #[inline]
                fn accumulate(&mut self, other_: &Self) { match (self, other_) { #sums _ => {} } }

                #absorb
            }

            impl #impl_generics #rt::Infallible for #tangent #arguments #where_clause {}

            #rt::tangent_plumbing!([#params] #tangent #arguments #where_clause);

            impl #impl_generics ::core::clone::Clone for #tangent #arguments #where_clause {
                #[inline]
                fn clone(&self) -> Self { #rt::Differentiable::duplicated(self) }
            }

            impl #impl_generics ::core::fmt::Debug for #tangent #arguments #where_clause {
                fn fmt(&self, f_: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #shown }
            }
        }
    }

    /// The body of `Debug::fmt` for one of the mirrored types.
    fn shown(&self, mirror: &Ident) -> TokenStream {
        let shown = self.each(|variant| {
            let (pattern, name) = (variant.owns(mirror), variant.name.unwrap_or(mirror).to_string());
            let fields = variant.fields.iter().map(|Field { syntax, own, .. }| {
                let label = syntax.ident.iter().map(Ident::to_string);
                quote!(.field(#(#label,)* #own))
            });
            let builder =
                if let Fields::Named(_) = variant.syntax { quote!(debug_struct) } else { quote!(debug_tuple) };
            quote!(#pattern => f_.#builder(#name) #(#fields)* .finish(),)
        });
        quote!(match self { #shown })
    }
}

impl Variant<'_> {
    fn braced(&self, ty: &Ident, value: impl Fn(&Field<'_>) -> TokenStream) -> TokenStream {
        let (name, members, values) =
            (self.name.into_iter(), self.fields.iter().map(|field| &field.member), self.fields.iter().map(value));
        quote!(#ty #(::#name)* { #(#members: #values),* })
    }

    fn owns(&self, ty: &Ident) -> TokenStream {
        self.braced(ty, |field| field.own.to_token_stream())
    }

    fn others(&self, ty: &Ident) -> TokenStream {
        self.braced(ty, |field| field.other.to_token_stream())
    }

    fn active(&self) -> (Vec<&Ident>, Vec<&Ident>) {
        self.fields.iter().filter(|field| !field.is_constant).map(|field| (&field.own, &field.other)).unzip()
    }
}

/// Drops the lifetimes, and the parameters and bounds that no active field needs.
fn only_named(generics: &Generics, names: &[Ident]) -> Generics {
    let name_of = |param: &GenericParam| match param {
        GenericParam::Type(param) => param.ident.clone(),
        GenericParam::Const(param) => param.ident.clone(),
        GenericParam::Lifetime(param) => param.lifetime.ident.clone(),
    };
    let dropped: Vec<_> = generics.params.iter().map(name_of).filter(|name| !names.contains(name)).collect();
    let is_kept = |tokens: TokenStream| {
        let mut is_kept = true;
        each_ident(tokens, &mut |ident| is_kept &= !dropped.contains(ident));
        is_kept
    };
    let mut kept = generics.clone();
    kept.params.retain(|param| !dropped.contains(&name_of(param)));
    kept.type_params_mut().for_each(|param| param.default = None);
    kept.const_params_mut().for_each(|param| param.default = None);
    kept.make_where_clause().predicates.retain(|predicate| is_kept(predicate.to_token_stream()));
    kept
}
