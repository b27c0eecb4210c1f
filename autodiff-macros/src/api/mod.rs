//! Applies `#[differentiable]` to each kind of item.

mod companion;
mod deref;
pub mod derive;
mod function;
mod impls;
mod index;
mod objects;
mod operator;
mod overrides;
mod public;
mod rules;
mod unmarked;

use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Item};

pub use self::rules::rules;
use crate::api::companion::Audience;
use crate::api::function::{Source, compile};
use crate::errors::Errors;
use crate::syntax::enclosing::enclosing_impl;
use crate::syntax::options::Options;
use crate::syntax::signature::{Owner, Signature};
use crate::syntax::types::Types;
use crate::syntax::underived::lacking_derive;
use crate::syntax::walk::idents;
use crate::syntax::{cfg, expansion, fragments, recovery, steering};

/// The item as it was, followed by its derivatives and any errors.
pub fn differentiable(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = fragments::keep_grouped(item);
    let (mut errors, is_steered) = (Errors::default(), steering::is_in(item.clone()));
    let (written, options) = (options.clone(), Options::default().with(options, &mut errors));
    let runtime = &options.runtime;
    if let Some(split) = cfg::split(&item, &quote!(#[#runtime::differentiable(#written)])) {
        return split;
    }
    let expanded = catch_unwind(AssertUnwindSafe(|| match syn::parse2(item.clone()) {
        Ok(parsed) => expand(parsed, &options, &mut errors),
        Err(mistake) => recovery::parse_around_bodies(item.clone()).map_or(item.clone(), |parsed| {
            // Should rustc accept the body, the derivatives that are left empty must still not run.
            errors.push(mistake);
            expand(parsed, &options, &mut errors)
        }),
    }));
    let expanded = expanded.unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map_or(String::new(), |cause| format!("\n{cause}"));
        let message = format!("internal error in `#[differentiable]`; please report it with this function{cause}");
        errors.at(Span::call_site(), message);
        item
    });
    let (expanded, errors) = (if is_steered { steering::strip(expanded) } else { expanded }, errors.into_tokens());
    quote!(#expanded #errors)
}

fn expand(item: Item, options: &Options, errors: &mut Errors) -> TokenStream {
    match item {
        Item::Fn(function) if !options.skip => expand_fn(function, options, errors),
        Item::Impl(block) if !options.skip => impls::expand_impl(block, options, errors),
        Item::Trait(definition) if !options.skip => impls::expand_trait(definition, options, errors),
        Item::Mod(module) if module.content.is_some() && !options.skip => expand_mod(module, options, errors),
        other if options.skip => other.into_token_stream(),
        other => {
            errors
                .at(Span::call_site(), "`#[differentiable]` goes on a function, an `impl`, a trait or an inline `mod`");
            other.into_token_stream()
        }
    }
}

fn expand_fn(mut function: syn::ItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    if let Some(block) = enclosing_impl(&function.sig.ident) {
        return impls::expand_method(function, block, options, errors);
    }
    if function.sig.receiver().is_some() || idents(&function.sig).iter().any(|word| word == "Self") {
        let message = "this method's `impl` cannot be seen from here; move the attribute to the `impl` or the trait, \
                       and give the methods that need no derivative `#[differentiable(skip)]`";
        errors.at(function.sig.ident.span(), message);
        return function.into_token_stream();
    }
    function.attrs.extend(dead_code_excuse(&function.sig, options));
    let (attributes, visibility, signature, body) =
        (&function.attrs, &function.vis, &function.sig, Some(&*function.block));
    let source =
        Source { attributes, visibility, signature, body, audience: Audience::Users, precondition: TokenStream::new() };
    let companion = compile(&source, &Owner::default(), options, errors);
    quote!(#function #companion)
}

fn expand_mod(mut module: syn::ItemMod, options: &Options, errors: &mut Errors) -> TokenStream {
    let mut options = options.clone();
    for item in module.content.iter_mut().flat_map(|(_, items)| items) {
        let is_marked = |attributes: &[Attribute]| attributes.iter().any(is_ours);
        let options = match item {
            Item::Fn(function) => function_options(&mut function.attrs, &function.sig, &options, errors),
            Item::Impl(block) if impls::is_covered(block) || is_marked(&block.attrs) => {
                own_options(&mut block.attrs, &options, errors)
            }
            other => {
                expansion::note_item(other, &mut options.macros);
                continue;
            }
        };
        *item = Item::Verbatim(expand(item.clone(), &options, errors));
    }
    module.into_token_stream()
}

/// Derivatives name their function so that it counts as used, but they cannot name a closure's type.
fn dead_code_excuse(function: &syn::Signature, options: &Options) -> Option<Attribute> {
    let signature = Signature::read(function, &Owner::default(), options, &mut Errors::default());
    let is_unnameable = signature
        .params
        .iter()
        .any(|param| param.closure.is_some() || param.is_receiver && signature.anonymous_generics > 0);
    is_unnameable.then(|| syn::parse_quote!(#[allow(dead_code)]))
}

fn is_ours(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == "differentiable")
}

/// The options of a function inside a marked item. One that has no attribute of its own, and whose result has no
/// derivative, is left alone.
fn function_options(
    attributes: &mut Vec<Attribute>,
    signature: &syn::Signature,
    inherited: &Options,
    errors: &mut Errors,
) -> Options {
    let types = Types::new(&[&signature.generics], None);
    let is_constant = matches!(&signature.output, syn::ReturnType::Type(_, ty) if lacking_derive(&types, ty).is_some());
    let skip = is_constant && !attributes.iter().any(is_ours);
    let options = own_options(attributes, inherited, errors);
    Options { skip: skip || options.skip, ..options }
}

/// Removes an inner item's own attribute, and applies it to the options that it inherits.
fn own_options(attributes: &mut Vec<Attribute>, inherited: &Options, errors: &mut Errors) -> Options {
    let own = attributes.extract_if(.., |attribute| is_ours(attribute));
    own.fold(inherited.clone(), |options, attribute| match attribute.meta {
        syn::Meta::List(list) => options.with(list.tokens, errors),
        _ => options,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inline_always_holds_for_the_derivatives() {
        let is_forced = |attribute: TokenStream, name: &str| {
            let code = differentiable(quote!(reverse, forward), quote!(#attribute fn f(x: f64) -> f64 { x * x }));
            let code = code.to_string().replace(' ', "");
            let before = code.split_once(&format!("fn{name}")).expect("it is generated").0;
            before.rsplit_once("#[inline").expect("it has the attribute").1.starts_with("(always)")
        };
        for name in ["__forward", "__jvp", "jvp", "vjp", "grad"] {
            assert!(is_forced(quote!(#[inline(always)]), name) && !is_forced(quote!(#[inline]), name), "{name}");
        }
    }
}
