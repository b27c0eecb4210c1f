//! A marked method of a trait that is not marked, such as another crate's.
//!
//! The trait has no room for derivatives, so they are inherent functions of the type. A method call finds those whether or
//! not the trait is in scope, so its witness confirms that it is. A call by path has no such witness, and is refused.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{GenericArgument, ImplItemFn, ItemImpl, Path, PathArguments};

use super::function::{Source, compile};
use super::impls::{owner, source};
use super::overrides;
use crate::emit::types::{generic_names, runtime_path};
use crate::errors::Errors;
use crate::ir::Ty;
use crate::ir::for_import;
use crate::syntax::operators::replace_self;
use crate::syntax::options::Options;
use crate::syntax::signature::OwnerKind;
use crate::syntax::source::{Declaration, definitions};
use crate::syntax::types::{Types, last_segment};
use crate::syntax::walk::idents;

fn own_trait(block: &ItemImpl) -> &Path {
    &block.trait_.as_ref().expect("it is an impl of a trait").0
}

/// The trait's path without its arguments.
fn importable(block: &ItemImpl) -> TokenStream {
    let mut path = own_trait(block).clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    for_import(&path)
}

/// `None` if the trait is not to be seen in the crate.
pub fn is_trait_marked(block: &ItemImpl) -> Option<bool> {
    let found = definitions(&own_trait(block).segments.last()?.ident).into_iter();
    let mut marks =
        found.filter_map(|it| if let Declaration::Trait { is_marked, .. } = it { Some(is_marked) } else { None });
    let first = marks.next()?;
    marks.all(|other| other == first).then_some(first)
}

/// Leaves the choice to rustc. A marked trait has a macro of its own name, which shadows the runtime's.
pub fn either(block: &ItemImpl, marked: &TokenStream, unmarked: &TokenStream, rt: &TokenStream) -> TokenStream {
    let own_trait = importable(block);
    quote! {
        #[allow(unused_imports)]
        const _: () = {
            use #rt::unmarked_trait as __Trait;
            { use #own_trait as __Trait; const _: () = { __Trait! { { #marked } { #unmarked } } }; }
        };
    }
}

/// Why the method's derivatives need the trait to be marked.
pub fn obstacle(block: &ItemImpl, method: &ImplItemFn) -> Option<String> {
    let (parameters, signature) = (generic_names(&block.generics), &method.sig);
    let is_own_type = last_segment(&block.self_ty).is_some_and(|last| !parameters.contains(&last.ident))
        && Types::new(&[], Some(&block.self_ty)).self_ty == Ty::Struct;
    let is_generic = !generic_names(&signature.generics).is_empty()
        || signature.generics.where_clause.is_some()
        || idents(&signature.inputs).iter().any(|word| word == "impl");
    let what = if !is_own_type {
        "an `impl` for this type"
    } else if !parameters.iter().all(|name| idents(&block.self_ty).contains(name)) {
        "an `impl` with a parameter that its type lacks"
    } else if signature.receiver().is_none() {
        "a function without `self`"
    } else if is_generic {
        "a generic method"
    } else {
        return None;
    };
    Some(format!("{what} needs `#[differentiable]` on its trait, and then on the whole `impl`"))
}

/// Nothing, where there is an [`obstacle`].
pub fn method(block: &ItemImpl, method: &ImplItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    if obstacle(block, method).is_some() {
        return TokenStream::new();
    }
    let mut method: ImplItemFn =
        syn::parse2(replace_self(method.to_token_stream(), block, false)).unwrap_or_else(|_| method.clone());
    method.vis = syn::parse_quote!(pub);
    let (name, own_trait, import) = (&method.sig.ident, own_trait(block), importable(block));
    let mut precondition = overrides::is_not_inherent_at_all(own_trait, name, &runtime_path(options));
    precondition.extend(is_only_impl(own_trait, name));
    let owner = owner(OwnerKind::Inherent, block);
    let siblings = compile(&Source { precondition, ..source(&method) }, &owner, options, errors);
    quote!(#[allow(unused_imports)] use #import as _; #siblings)
}

/// A caller's types tell a generic trait's impls apart, but for a literal's. That would take the type that the derivative
/// wants, though the function itself falls back to `f64` or `i32`.
fn is_only_impl(own_trait: &Path, method: &Ident) -> Option<TokenStream> {
    let mut any = own_trait.clone();
    let PathArguments::AngleBracketed(arguments) = &mut any.segments.last_mut()?.arguments else { return None };
    let is_sure = |name: &Ident| {
        name == "f64" || name == "i32" || definitions(name).iter().any(|it| matches!(it, Declaration::Type { .. }))
    };
    if idents(arguments).iter().all(is_sure) {
        return None;
    }
    for argument in arguments.args.iter_mut().filter(|argument| matches!(argument, GenericArgument::Type(_))) {
        *argument = syn::parse_quote!(_);
    }
    let span = Span::call_site().located_at(method.span());
    Some(quote_spanned!(span=> let mark_the_trait_to_implement_it_twice = <Self as #any>::#method;))
}
