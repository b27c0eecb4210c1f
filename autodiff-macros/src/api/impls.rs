//! `impl` blocks and traits.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{ImplItem, ImplItemFn, ItemImpl, ItemTrait, TraitItem, Type, WherePredicate, parse_quote};

use super::{dead_code_excuse, function_options, index, overrides, unmarked};
use crate::abi;
use crate::api::companion::Audience;
use crate::api::function::{Source, compile};
use crate::api::objects::Objects;
use crate::api::operator::Operator;
use crate::emit::rule_bounds::rule_bounds;
use crate::emit::sibling::allowed_lints;
use crate::emit::types::{Api, runtime_path};
use crate::errors::Errors;
use crate::ir::Prim;
use crate::lean::Each;
use crate::syntax::bounds::float_arguments;
use crate::syntax::indexing::is_by_tuple;
use crate::syntax::objects::is_used_as_object;
use crate::syntax::operators::{as_free_function, is_operator, replace_self, this};
use crate::syntax::options::Options;
use crate::syntax::signature::{Owner, OwnerKind, Signature};
use crate::syntax::types::{bare, first_argument, is_named};
use crate::syntax::walk::idents;

fn trait_name(block: &ItemImpl) -> Option<String> {
    block.trait_.as_ref()?.0.segments.last().map(|segment| segment.ident.to_string())
}

fn is_conversion(block: &ItemImpl) -> bool {
    trait_name(block).is_some_and(|name| name == "From" || name == "Into")
}

/// Standard traits that numeric types implement, and that have no room for a method's derivatives.
const CLOSED_TRAITS: &[&str] = &["TryFrom", "AsMut", "Iterator"];

/// Whether the attribute on a `mod` reaches this `impl` in it.
pub fn is_covered(block: &ItemImpl) -> bool {
    trait_name(block).is_none_or(|name| is_operator(&name) || name == "Index" || name == "IndexMut")
}

/// Whether its derivatives are items of their own, so that its trait needs no room for them.
fn is_outside(block: &ItemImpl) -> bool {
    is_covered(block)
        || is_conversion(block)
        || trait_name(block)
            .is_some_and(|name| ["Default", "Clone", "Sum", "Product", "Deref", "DerefMut"].contains(&name.as_str()))
}

/// Why this `impl` of a trait can have no derivatives.
fn refusal(block: &ItemImpl) -> Option<String> {
    let name = trait_name(block)?;
    if CLOSED_TRAITS.contains(&name.as_str()) {
        return Some(format!(
            "an `impl` of `{name}` cannot be differentiated; move its body to an inherent `#[differentiable]` function, \
             and call that from differentiated code"
        ));
    }
    matches!(bare(&block.self_ty), Type::Slice(_))
        .then(|| "a trait cannot be differentiated for a slice; write a function that takes the slice".to_owned())
}

pub fn expand_impl(mut block: ItemImpl, options: &Options, errors: &mut Errors) -> TokenStream {
    let mut methods = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item {
            let options = function_options(&mut method.attrs, &method.sig, options, errors);
            if !options.skip {
                method.attrs.extend(dead_code_excuse(&method.sig, &options));
                methods.push((method.clone(), options));
            }
        }
    }
    if let Some(message) = refusal(&block) {
        errors.push(syn::Error::new_spanned(block.trait_.as_ref().map(|name| &name.0), message));
        return block.into_token_stream();
    }
    let beside = |errors: &mut Errors| {
        let of_method = |(method, options): &(ImplItemFn, Options)| {
            let (generated, conditions) = (outside(&block, method, options, errors), conditions(method));
            let needs_block = block.trait_.is_some() || !conditions.is_empty();
            if needs_block { quote!(#conditions const _: () = { #generated };) } else { generated }
        };
        let generated: TokenStream = methods.iter().map(of_method).collect();
        quote!(#block #generated)
    };
    match Some(&block).filter(|block| !is_outside(block)).map_or(Some(false), unmarked::is_trait_marked) {
        Some(true) => in_marked_trait(block, &methods, options, errors),
        Some(false) => beside(errors),
        None => {
            let [mut if_marked, mut if_not] = [Errors::default(), Errors::default()];
            let (marked, unmarked) =
                (in_marked_trait(block.clone(), &methods, options, &mut if_marked), beside(&mut if_not));
            let (if_marked, if_not) = (if_marked.into_tokens(), if_not.into_tokens());
            unmarked::either(&block, &quote!(#marked #if_marked), &quote!(#unmarked #if_not), &runtime_path(options))
        }
    }
}

fn conditions(method: &ImplItemFn) -> TokenStream {
    method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).map(ToTokens::to_token_stream).collect()
}

/// The `impl` with the hidden functions that its trait has declared.
fn in_marked_trait(
    mut block: ItemImpl,
    methods: &[(ImplItemFn, Options)],
    options: &Options,
    errors: &mut Errors,
) -> TokenStream {
    let (mut beside, owner) = (TokenStream::new(), owner(OwnerKind::TraitImpl, &block));
    super::objects::require_static_arguments(&mut block);
    block.items.push(ImplItem::Verbatim(overrides::marked(&block, &runtime_path(options), &mut beside)));
    let own_trait = owner.implemented.iter().flat_map(|path| path.segments.last());
    // An object's derivatives are found by the impl's own bounds.
    let floats = Vec::from_iter(own_trait.filter(|last| !is_used_as_object(&last.ident)).flat_map(float_arguments));
    for (method, options) in methods {
        let signature = Signature::read(&method.sig, &owner, options, &mut Errors::default());
        let (api, mut method) = (Api::new(&signature, options), method.clone());
        let of_rules = rule_bounds(&api, &owner.generics, options);
        // What the trait's hidden functions ask for, the impl itself need not.
        let is_traits = |bound: &WherePredicate| {
            let WherePredicate::Type(syn::PredicateType { bounded_ty, .. }) = bound else { return false };
            let is_it = |name: &Ident| is_named(bounded_ty, name);
            signature.types.read(bounded_ty).is_float()
                && floats.iter().any(|float| idents(float).iter().any(is_it) && signature.types.read(float).is_float())
                && !of_rules.iter().any(|rule| idents(rule).iter().any(is_it))
        };
        let (of_method, of_impl): (Vec<_>, _) = api.bounds_on(&owner.generics).into_iter().partition(is_traits);
        method.sig.generics.make_where_clause().predicates.extend(of_method);
        for bound in [of_impl, of_rules].concat() {
            let known = &mut block.generics.make_where_clause().predicates;
            let is_new = known.iter().all(|old| quote!(#old).to_string() != quote!(#bound).to_string());
            known.extend(is_new.then_some(bound));
        }
        let method = &method;
        let precondition = overrides::is_unshadowed(&block, &signature, &api.rt, Some(&mut beside));
        let siblings = compile(&Source { precondition, ..source(method) }, &owner, options, errors);
        let conditions = conditions(method);
        block.items.extend((!siblings.is_empty()).then(|| ImplItem::Verbatim(quote!(#conditions #siblings))));
    }
    quote!(#block #beside)
}

/// A method that has the attribute to itself. What has to stand outside its `impl` goes into its body, as items.
pub fn expand_method(function: syn::ItemFn, block: ItemImpl, options: &Options, errors: &mut Errors) -> TokenStream {
    let mut method: ImplItemFn = parse_quote!(#function);
    if let Some(message) = refusal(&block) {
        errors.at(method.sig.ident.span(), message);
        return method.into_token_stream();
    }
    method.attrs.extend(dead_code_excuse(&method.sig, options));
    if is_outside(&block) || unmarked::is_trait_marked(&block) != Some(true) {
        if let Some(message) =
            Some(&block).filter(|block| !is_outside(block)).and_then(|it| unmarked::obstacle(it, &method))
        {
            errors.at(method.sig.ident.span(), message);
        }
        let (generated, ty) = (outside(&block, &method, options, errors), &block.self_ty);
        // A macro may have put the method into another `impl` than the file shows.
        let items = syn::Item::Verbatim(quote! {
            let _: ::core::marker::PhantomData<Self> = ::core::marker::PhantomData::<#ty>;
            #[allow(non_local_definitions, clippy::items_after_statements)]
            const _: () = { #generated };
        });
        method.block.stmts.insert(0, syn::Stmt::Item(items));
        return method.into_token_stream();
    }
    let owner = owner(OwnerKind::TraitImpl, &block);
    let signature = Signature::read(&method.sig, &owner, options, &mut Errors::default());
    let precondition = overrides::is_unshadowed(&block, &signature, &runtime_path(options), None);
    let siblings = compile(&Source { precondition, ..source(&method) }, &owner, options, errors);
    quote!(#method #siblings)
}

/// The derivatives of a method, as items of their own.
fn outside(block: &ItemImpl, method: &ImplItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    match trait_name(block).as_deref() {
        None => inherent(block, method, options, errors),
        Some("Index" | "IndexMut") => indexing(block, method, options, errors),
        Some("Deref" | "DerefMut") => super::deref::expand(block, method, options, errors),
        // The one is a constant, and the other is checked to be a copy wherever it is called.
        Some("Default" | "Clone") => TokenStream::new(),
        Some("Sum" | "Product") => reduction(block, method, options, errors),
        Some(_) if is_conversion(block) && !takes_active(block, method, options) => TokenStream::new(),
        Some(_) if is_outside(block) => operator(block, method, options, errors),
        Some(_) => unmarked::method(block, method, options, errors),
    }
}

/// An iterator cannot cross a call, so the body becomes an inherent function of the items, which callers collect.
fn reduction(block: &ItemImpl, method: &ImplItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    let Some(syn::FnArg::Typed(syn::PatType { pat, .. })) = method.sig.inputs.first() else {
        return TokenStream::new();
    };
    let (this, name) = (parse_quote!(Self), method.sig.ident.to_string());
    let item = block.trait_.as_ref().and_then(|(path, _)| first_argument(path.segments.last()?)).unwrap_or(&this);
    let (item, is_borrowed) =
        if let Type::Reference(borrow) = bare(item) { (&*borrow.elem, true) } else { (item, false) };
    let (items, name) = (Ident::new("items", Span::mixed_site()), abi::reduction(&name, is_borrowed));
    let (name, stmts) = (format_ident!("{name}"), &method.block.stmts);
    let (rt, iterate) = (runtime_path(options), if is_borrowed { quote!(iter) } else { quote!(into_iter) });
    let function: ImplItemFn = parse_quote! {
        #[doc(hidden)]
        pub fn #name(#items: #rt::Vec<#item>) -> Self { let #pat = #items.#iterate(); #(#stmts)* }
    };
    let (mut inherent, allow) = (block.clone(), allowed_lints());
    let lifetimes = idents(&block.self_ty);
    inherent
        .generics
        .params
        .retain(|it| !matches!(it, syn::GenericParam::Lifetime(it) if !lifetimes.contains(&it.lifetime.ident)));
    (inherent.attrs, inherent.trait_, inherent.items) = (Vec::new(), None, vec![ImplItem::Fn(function.clone())]);
    let source = Source { audience: Audience::Callers, ..source(&function) };
    let siblings = compile(&source, &owner(OwnerKind::Inherent, &inherent), options, errors);
    quote!(#allow #inherent #siblings)
}

fn takes_active(block: &ItemImpl, method: &ImplItemFn, options: &Options) -> bool {
    let signature = Signature::read(&method.sig, &owner(OwnerKind::Inherent, block), options, &mut Errors::default());
    signature.params.iter().any(|param| param.is_active)
}

pub fn expand_trait(mut definition: ItemTrait, options: &Options, errors: &mut Errors) -> TokenStream {
    let mut owner = Owner { kind: OwnerKind::Trait, generics: definition.generics.clone(), ..Owner::default() };
    let (name, (_, arguments, _)) = (&definition.ident, definition.generics.split_for_impl());
    for float in float_arguments(&parse_quote!(#name #arguments)) {
        let rt = runtime_path(options);
        owner.generics.make_where_clause().predicates.push(parse_quote!(#float: #rt::Float));
    }
    let (own_path, mut siblings) = (quote!(#name #arguments), overrides::unmarked(&runtime_path(options)));
    let (mut defaults, written) = (overrides::Defaults::default(), definition.clone());
    // A default may use the operators of the supertraits.
    let mut bounded = owner.clone();
    bounded.generics.make_where_clause().predicates.push(parse_quote!(Self: #own_path));
    let mut objects = Objects::of(&written, options, errors);
    for item in &mut definition.items {
        let TraitItem::Fn(method) = item else { continue };
        let options = function_options(&mut method.attrs, &method.sig, options, errors);
        if !options.skip {
            let source = Source {
                attributes: &method.attrs,
                visibility: &syn::Visibility::Inherited,
                signature: &method.sig,
                body: method.default.as_ref(),
                audience: Audience::Users,
                precondition: defaults.precondition(&own_path, method, &runtime_path(&options)),
            };
            siblings.extend(compile(&source, if source.body.is_some() { &bounded } else { &owner }, &options, errors));
            objects.iter_mut().for_each(|objects| objects.add(method, &owner, &options));
        }
    }
    let (tests, mut beside) = defaults.into_tests(&definition, objects.as_ref().map(|_| Objects::overrides()));
    siblings.extend(objects.as_ref().map(Objects::methods));
    beside.extend(objects.map(Objects::beside));
    definition.items.push(TraitItem::Verbatim(quote!(#siblings #tests)));
    quote!(#definition #beside)
}

pub fn owner(kind: OwnerKind, block: &ItemImpl) -> Owner {
    let implemented = block.trait_.as_ref().filter(|_| !is_outside(block)).map(|(path, _)| path.clone());
    Owner { kind, generics: block.generics.clone(), self_ty: Some((*block.self_ty).clone()), implemented }
}

pub fn source(method: &ImplItemFn) -> Source<'_> {
    Source {
        attributes: &method.attrs,
        visibility: &method.vis,
        signature: &method.sig,
        body: Some(&method.block),
        audience: Audience::Users,
        precondition: TokenStream::new(),
    }
}

/// A function whose derivatives only rules call.
pub fn for_rules<'a>(function: &'a syn::ItemFn, attributes: &'a [syn::Attribute]) -> Source<'a> {
    let (visibility, signature, body) = (&function.vis, &function.sig, Some(&*function.block));
    Source { attributes, visibility, signature, body, audience: Audience::Rules, precondition: TokenStream::new() }
}

fn inherent(block: &ItemImpl, method: &ImplItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    let siblings = compile(&source(method), &owner(OwnerKind::Inherent, block), options, errors);
    let (self_ty, name) = (&block.self_ty, &method.sig.ident);
    // A caller that cannot see the receiver's type takes such a method for a float's, and looks for a rule.
    let is_float_named = Prim::method(&name.to_string(), method.sig.inputs.len()).is_some_and(|prim| !prim.is_step());
    let takes_shared = method
        .sig
        .receiver()
        .is_some_and(|receiver| !matches!(receiver.kind, syn::ReceiverKind::Reference(_, _, Some(_))));
    let rule =
        (is_float_named && takes_shared && method.sig.generics.params.is_empty() && !siblings.is_empty()).then(|| {
            let callee =
                Signature::read(&method.sig, &owner(OwnerKind::Inherent, block), options, &mut Errors::default());
            rules(&as_free_function(block, method), name, self_ty.to_token_stream(), Some(&callee), options)
        });
    quote!(#siblings #rule)
}

/// An operator's trait has no room for more methods, so its body is differentiated as a free function.
pub fn operator(block: &ItemImpl, method: &ImplItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    let function = as_free_function(block, method);
    let wrt = options
        .wrt
        .as_ref()
        .map(|names| names.iter().map(|name| if name == "self" { this(name) } else { name.clone() }).collect());
    let (options, name) = (Options { wrt, ..options.clone() }, &function.sig.ident);
    let companion = compile(&for_rules(&function, &method.attrs), &Owner::default(), &options, errors);
    let rule = (!companion.is_empty()).then(|| rules(&function, &method.sig.ident, quote!(#name), None, &options));
    let allow = allowed_lints();
    quote!(#allow #function #companion #rule)
}

/// The runtime's rules for each mode. They call the derivatives that `owner` has, of `method` or else of `function`.
fn rules(
    function: &syn::ItemFn,
    name: &Ident,
    owner: TokenStream,
    method: Option<&Signature>,
    options: &Options,
) -> TokenStream {
    let signature = Signature::read(&function.sig, &Owner::default(), options, &mut Errors::default());
    let [api, callee] = [&signature, method.unwrap_or(&signature)].each(|signature| Api::new(signature, options));
    Operator { api: &api, name, callee: &callee, owner }.rules(options)
}

fn indexing(block: &ItemImpl, method: &ImplItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    let mut method: ImplItemFn =
        syn::parse2(replace_self(method.to_token_stream(), block, false)).unwrap_or_else(|_| method.clone());
    method.vis = parse_quote!(pub);
    match (method.sig.ident == "index_mut", is_by_tuple(&method)) {
        (false, true) => {
            let source = Source { audience: Audience::Callers, ..source(&method) };
            compile(&source, &owner(OwnerKind::Inherent, block), options, errors)
        }
        // `index` has served for both.
        (true, false) => TokenStream::new(),
        _ => index::for_tangent(block, &method, options, errors),
    }
}
