//! `#[derive(Differentiable)]`: the tangent type, and the impls that tie it to the user's.
//!
//! A struct is treated as an enum with one variant. Braced patterns, as in `Pair { 0: a, 1: b }`, suit every kind.

mod accessors;
mod impls;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Fields, GenericParam, Generics, Member, parse_quote};

use crate::emit::sibling::allowed_lints;
use crate::emit::types::runtime_path;
use crate::emit::types::without_lifetimes;
use crate::errors::Errors;
use crate::lean::Each;
use crate::syntax::body::each_ident;
use crate::syntax::options::Options;
use crate::syntax::types::{Types, spelled_as_constant};
use crate::syntax::underived::{lacking_derive, proof_of_no_floats};
use crate::visit::{self, VisitMut};

struct Model<'a> {
    input: &'a DeriveInput,
    variants: Vec<Variant<'a>>,
    rt: TokenStream,
    tangent: Ident,
    /// The type of the tangent's lengths and variants.
    shape: Ident,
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
            let is_constant = options(&syntax.attrs, errors).skip
                || types.is_constant(&syntax.ty)
                || proof_of_no_floats(&types, &syntax.ty).is_some();
            let lacking = lacking_derive(&types, &syntax.ty).filter(|name| !is_constant && **name != input.ident);
            if let Some(name) = lacking {
                let message = format!(
                    "`{name}` has no derivative; derive `Differentiable` for it, or mark this field `#[differentiable(skip)]`"
                );
                errors.at(name.span(), message);
            }
            Field { syntax, member, is_constant: is_constant || lacking.is_some(), own, other }
        };
        let variant = |(name, syntax): (_, &'a Fields)| Variant {
            name,
            syntax,
            fields: syntax.iter().zip(syntax.members()).enumerate().map(&mut field).collect(),
        };
        let variants: Vec<_> = shapes.into_iter().map(variant).collect();

        let (tangent, shape) = (format_ident!("{}Tangent", input.ident), format_ident!("TangentShape"));
        let (mut generics, tangent_generics) = (input.generics.clone(), Generics::default());
        let model = Self { input, variants, rt, tangent, shape, generics: Generics::default(), tangent_generics };
        let (rt, active) = (&model.rt, Vec::from_iter(model.active_fields().map(|field| model.erased(field))));
        for name in input.generics.type_params().map(|param| &param.ident) {
            let holders: Vec<_> = active.iter().filter(|ty| mentions(ty, name)).collect();
            let outlives = holders.iter().any(|ty| mentions(ty, "static")).then(|| quote!(+ 'static));
            let bound = (!holders.is_empty()).then(|| parse_quote!(#name: #rt::Differentiable #outlives));
            generics.make_where_clause().predicates.extend::<Option<syn::WherePredicate>>(bound);
        }
        Some(Self { tangent_generics: only_named(&generics, &quote!(#(#active)*)), generics, ..model })
    }

    fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    fn active_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields().filter(|field| !field.is_constant)
    }

    fn tangent_of(&self, field: &Field<'_>) -> TokenStream {
        let (rt, ty) = (&self.rt, self.erased(field));
        if field.is_constant {
            quote!(#rt::NoTangent)
        } else {
            quote_spanned!(ty.span()=> <#ty as #rt::Differentiable>::Tangent)
        }
    }

    /// A type with the field's tangent and no lifetime but `'static`. `&'static T` would ask too much of a `T`.
    fn erased(&self, field: &Field<'_>) -> syn::Type {
        let is_generic = |ty: &syn::Type| self.input.generics.type_params().any(|param| mentions(ty, &param.ident));
        match &self.spelled(field) {
            syn::Type::Reference(syn::TypeReference { mutability: None, elem, .. }) if is_generic(elem) => {
                without_lifetimes(elem)
            }
            other => without_lifetimes(other),
        }
    }

    /// The field's type as code outside the definition has to spell it.
    fn spelled(&self, field: &Field<'_>) -> syn::Type {
        struct Replacer(syn::Type);
        impl VisitMut for Replacer {
            fn visit_type_mut(&mut self, ty: &mut syn::Type) {
                match ty {
                    syn::Type::Path(path) if path.path.is_ident("Self") => *ty = self.0.clone(),
                    other => visit::visit_type_mut(self, other),
                }
            }
        }
        let (name, arguments, mut ty) =
            (&self.input.ident, self.input.generics.split_for_impl().1, field.syntax.ty.clone());
        Replacer(parse_quote!(#name #arguments)).visit_type_mut(&mut ty);
        ty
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

    /// Match arms that make a `to` of a `from`, with the `value` of each field.
    fn mapped(&self, from: &Ident, to: &Ident, value: impl Fn(&Field<'_>) -> TokenStream) -> TokenStream {
        let patterns = self.variants.iter().map(|variant| variant.owns(from));
        let built = self.variants.iter().map(|variant| variant.braced(to, &value));
        quote!(#(#patterns => #built,)*)
    }

    /// Match arms for a `ty`, with a statement for each active field.
    fn visited(&self, ty: &Ident, statement: impl Fn(&Variant<'_>, &Field<'_>) -> TokenStream) -> TokenStream {
        self.variants.iter().map(|variant| variant.arm(variant.owns(ty), &|field| statement(variant, field))).collect()
    }

    /// The same for a pair of values of one variant.
    fn zipped(&self, first: &Ident, second: &Ident, statement: impl Fn(&Ident, &Ident) -> TokenStream) -> TokenStream {
        let arm = |variant: &Variant<'_>| {
            let (first, second) = (variant.owns(first), variant.others(second));
            variant.arm(quote!((#first, #second)), &|field| statement(&field.own, &field.other))
        };
        self.variants.iter().map(arm).collect()
    }

    fn generate(&self) -> TokenStream {
        let (Self { input, rt, tangent, shape, .. }, allow) = (self, allowed_lints());
        let (doc, visibility) = (format!("The tangent of [`{}`].", input.ident), &input.vis);
        let definition = self.mirror(tangent, &self.tangent_generics, |field| self.tangent_of(field));
        let shape_definition = self.mirror(shape, &self.tangent_generics, |field| {
            let tangent = self.tangent_of(field);
            quote!(<#tangent as #rt::Tangent>::Shape)
        });
        let impls =
            [self.differentiable(&input.ident, &self.generics), self.differentiable(tangent, &self.tangent_generics)];
        let (tangent_impls, accessors, grid) = (self.tangent_impls(), self.accessors(), self.grid());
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
        let is_marked = |attribute: &Attribute| attribute.path().is_ident("differentiable");
        let (types, unmarked) = (
            Types::new(&[&self.input.generics], None),
            self.fields().filter(|field| !field.syntax.attrs.iter().any(is_marked)),
        );
        let check =
            |ty: syn::Type| spelled_as_constant(&types, &ty, &self.rt).or_else(|| proof_of_no_floats(&types, &ty));
        let checks: Vec<_> = unmarked.filter_map(|field| check(self.spelled(field))).collect();
        let (generics, _, where_clause) = self.input.generics.split_for_impl();
        (!checks.is_empty()).then(|| quote!(fn constant_fields #generics() #where_clause { #(#checks;)* }))
    }

    /// Tells the methods of a tree or a list that they may call themselves.
    fn nesting(&self) -> Option<TokenStream> {
        let (rt, name) = (&self.rt, &self.input.ident);
        self.fields().find(|field| mentions(&self.spelled(field), name))?;
        let (impl_generics, arguments, where_clause) = self.input.generics.split_for_impl();
        Some(quote! {
            impl #impl_generics #name #arguments #where_clause {
                #[doc(hidden)]
                pub const __IS_NESTED: ::core::marker::PhantomData<#rt::Yes> = ::core::marker::PhantomData;
            }
        })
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

    fn arm(&self, pattern: TokenStream, statement: &dyn Fn(&Field<'_>) -> TokenStream) -> TokenStream {
        let statements = self.fields.iter().filter(|field| !field.is_constant).map(statement);
        quote!(#pattern => { #(#statements;)* })
    }
}

fn mentions<Name: ?Sized>(syntax: &dyn ToTokens, name: &Name) -> bool
where
    Ident: PartialEq<Name>,
{
    let mut is_found = false;
    each_ident(syntax.to_token_stream(), &mut |ident| is_found |= ident == name);
    is_found
}

/// Drops the parameters that the `types` do not name, which include all lifetimes, and the bounds that name those.
fn only_named(generics: &Generics, types: &TokenStream) -> Generics {
    let name_of = |param: &GenericParam| match param {
        GenericParam::Type(param) => param.ident.clone(),
        GenericParam::Const(param) => param.ident.clone(),
        GenericParam::Lifetime(param) => param.lifetime.ident.clone(),
    };
    let dropped: Vec<_> = generics.params.iter().map(name_of).filter(|name| !mentions(types, name)).collect();
    let is_kept = |syntax: &dyn ToTokens| !dropped.iter().any(|name| mentions(syntax, name));
    let mut kept = generics.clone();
    kept.params.retain(|param| !dropped.contains(&name_of(param)));
    for param in kept.type_params_mut() {
        param.default = None;
        param.bounds.retain(|bound| is_kept(bound));
    }
    kept.const_params_mut().for_each(|param| param.default = None);
    kept.make_where_clause().predicates.retain(|predicate| is_kept(predicate));
    kept
}
