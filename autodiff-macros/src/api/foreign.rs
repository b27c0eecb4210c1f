//! Rules for the methods and operators of another crate's types.
//!
//! The input is `impl` blocks as that crate might have written them. Only the derivatives of their bodies are kept: an
//! operator's as rules of the runtime's, and a method's in a trait that generated code imports. The value is always
//! the library's, unless a block is marked `#[only_copies]`: its methods take a closure or write, so they cannot run twice.
//!
//! A function marked `#[rules(module)]` has the custom rules `module::pull` and `module::push` instead.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, FnArg, Ident, ImplItem, ImplItemFn, ItemImpl, Meta, parse_quote};

use super::impls::{operator, owner, source};
use crate::api::function::{Source, compile};
use crate::emit::companion::{Audience, allowed_lints};
use crate::errors::Errors;
use crate::ir::Prim;
use crate::lean::Each;
use crate::syntax::options::Options;
use crate::syntax::signature::{Owner, OwnerKind};

pub fn foreign_rules(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut rules = TokenStream::new();
    for block in items::<ItemImpl>(input, &mut errors) {
        let functions =
            block.items.iter().filter_map(|item| if let ImplItem::Fn(function) = item { Some(function) } else { None });
        // A caller takes a method with a float's name for an operation, as it does an operator.
        let (operations, methods): (Vec<_>, Vec<_>) = functions.partition(|function| operation(function).is_some());
        for function in operations {
            let options = options(function, &mut errors);
            let (rule, variants) = (operator(&block, function, &options, &mut errors), variants(&block, function));
            rules.extend(quote!(const _: () = { #rule #variants };));
        }
        rules.extend((!methods.is_empty()).then(|| extension(&block, &methods, &mut errors)));
    }
    let errors = errors.into_tokens();
    quote!(#rules #errors)
}

/// The options of a rule in `autodiff-core` itself.
pub fn all_modes() -> Options {
    Options::default().with(quote!(hessian, crate = crate), &mut Errors::default())
}

fn marked<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Meta> {
    attributes.iter().map(|attribute| &attribute.meta).find(|meta| meta.path().is_ident(name))
}

fn options(function: &ImplItemFn, errors: &mut Errors) -> Options {
    let Some(Meta::List(syn::MetaList { tokens: module, .. })) = marked(&function.attrs, "rules") else {
        return all_modes();
    };
    all_modes().with(quote!(reverse = #module::pull, forward = #module::push), errors)
}

/// The method's body, as the model of a call of the real method. That call comes first, so that its panics carry over.
fn with_real_value(method: &ImplItemFn) -> syn::Block {
    let (name, model) = (&method.sig.ident, &method.block);
    let args = method.sig.inputs.iter().map(|input| match input {
        FnArg::Receiver(receiver) => receiver.self_token.to_token_stream(),
        FnArg::Typed(typed) => typed.pat.to_token_stream(),
    });
    parse_quote!({ crate::foreign::model::with_slopes_of(crate::detach(Self::#name(#(#args),*)), #model) })
}

pub fn items<Item: Parse>(input: TokenStream, errors: &mut Errors) -> Vec<Item> {
    let all = |input: ParseStream<'_>| std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect();
    all.parse2(input).map_err(|error| errors.push(error)).unwrap_or_default()
}

fn operation(function: &ImplItemFn) -> Option<Prim> {
    let is_named = |prim: &Prim| function.sig.ident == prim.name() && prim.arity() == function.sig.inputs.len();
    Prim::ALL.iter().copied().find(is_named).filter(|_| function.sig.receiver().is_some())
}

/// Has the rule serve for borrowed operands and for `op=` too.
fn variants(block: &ItemImpl, function: &ImplItemFn) -> TokenStream {
    let (name, first, generics) = (&function.sig.ident, &block.self_ty, &block.generics.params);
    let mut rest = function.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) if typed.ty.to_token_stream().to_string() == "Self" => Some(first.to_token_stream()),
        FnArg::Typed(typed) => Some(typed.ty.to_token_stream()),
        FnArg::Receiver(_) => None,
    });
    let [second, third] = [(); 2].map(|()| rest.next().unwrap_or(quote!(())));
    let mut forms = vec![(name.clone(), quote!(&#first), quote!(#second))];
    if operation(function).is_some_and(|prim| prim.symbol().is_some() && prim.arity() == 2) {
        let assigning = format_ident!("{name}_assign");
        forms.extend([quote!(#first), quote!(&#first)].each(|first| (name.clone(), first, quote!(&#second))));
        forms.extend([quote!(#second), quote!(&#second)].each(|second| (assigning.clone(), quote!(#first), second)));
    }
    let same = |(op, a, b)| quote!(same_rule!([#generics] #op(#a, #b, #third) as #name(#first, #second)););
    forms.into_iter().map(same).collect()
}

fn extension(block: &ItemImpl, methods: &[&ImplItemFn], errors: &mut Errors) -> TokenStream {
    let declaring = Owner { kind: OwnerKind::Trait, generics: block.generics.clone(), self_ty: None };
    let (mut declarations, mut definitions) = (TokenStream::new(), TokenStream::new());
    for method in methods {
        let options = &options(method, errors);
        let is_model = options.reads_body() && marked(&block.attrs, "only_copies").is_none();
        let body = is_model.then(|| with_real_value(method));
        let source =
            Source { audience: Audience::Callers, body: body.as_ref().or(Some(&method.block)), ..source(method) };
        declarations.extend(compile(&Source { body: None, ..source.clone() }, &declaring, options, errors));
        definitions.extend(compile(&source, &owner(OwnerKind::TraitImpl, block), options, errors));
    }
    extension_trait(block, &methods[0].sig.ident, &declarations, &definitions)
}

/// A trait for the block's type alone. Generated code imports it, so its name must clash with nothing of the user's.
pub fn extension_trait(
    block: &ItemImpl,
    first: &Ident,
    declarations: &TokenStream,
    definitions: &TokenStream,
) -> TokenStream {
    let (ty, (generics, arguments, bounds), allow) = (&block.self_ty, block.generics.split_for_impl(), allowed_lints());
    let stem: String = ty.to_token_stream().to_string().chars().filter(char::is_ascii_alphanumeric).collect();
    let name = format_ident!("__{stem}_{first}");
    quote! {
        #allow pub trait #name #generics: Sized #bounds { #declarations }
        #allow impl #generics #name #arguments for #ty #bounds { #definitions }
    }
}
