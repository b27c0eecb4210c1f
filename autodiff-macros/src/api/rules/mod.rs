//! `rules!`: derivatives for the methods, operators and fields of another crate's types.
//!
//! The input is `impl` blocks as that crate might have written them. An operator's derivatives become the runtime's
//! `Rule`s, and the rest go in a trait that generated code imports. The value is always the library's.
//!
//! | Item | Its derivatives are |
//! | --- | --- |
//! | A method | Those of its body |
//! | A method marked `#[rules(module)]` | The custom rules `module::pull` and `module::push` |
//! | A method in a block marked `#[only_copies]` | Those of its body, which gives the value too, since one that takes a closure or writes cannot run twice |
//! | A method after `#![kernels]` | Those of the [kernel](kernels) that its body makes |
//! | `const name: Type = place;` | Those of a field, which is at that place in the type's tangent |
//! | A function | [A kernel](formulas) |

mod formulas;
mod kernels;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, FnArg, ImplItem, ImplItemConst, ImplItemFn, Item, ItemImpl, Meta, Type, parse_quote};

use super::companion::Audience;
use super::function::{Source, compile};
use super::impls::{operator, owner, source};
use crate::emit::names::accessor;
use crate::emit::sibling::allowed_lints;
use crate::errors::Errors;
use crate::ir::Prim;
use crate::lean::Each;
use crate::syntax::options::Options;
use crate::syntax::signature::{Owner, OwnerKind};

pub fn rules(input: TokenStream) -> TokenStream {
    let file: syn::File = match syn::parse2(input) {
        Ok(file) => file,
        Err(error) => return error.into_compile_error(),
    };
    let (mut rules, mut errors) = (TokenStream::new(), Errors::default());
    for item in &file.items {
        match item {
            Item::Impl(block) => rules.extend(of_block(block, marked(&file.attrs, "kernels").is_some(), &mut errors)),
            Item::Fn(function) => rules.extend(formulas::kernel(function, &mut errors)),
            other => errors.push(syn::Error::new_spanned(other, "expected an `impl` or a function")),
        }
    }
    rules.extend(errors.into_tokens());
    rules
}

/// The items of a trait for one type, and of its only `impl`.
#[derive(Default)]
struct Extension {
    /// What tells this trait from the type's others.
    first: Option<syn::Ident>,
    declarations: TokenStream,
    definitions: TokenStream,
}

impl Extension {
    fn add(&mut self, head: &TokenStream, body: &TokenStream) {
        self.declarations.extend(quote!(#head;));
        self.definitions.extend(quote!(#[inline(always)] #head { #body }));
    }

    /// The accessors that a derived tangent has.
    fn add_field(&mut self, ImplItemConst { ident, ty, expr, .. }: &ImplItemConst) {
        self.first.get_or_insert(ident.clone());
        for borrow in [None, Some(quote!(mut))] {
            let name = accessor(None, &ident.to_string(), borrow.is_some(), ident.span());
            self.add(&quote!(fn #name(&#borrow self) -> &#borrow #ty), &quote!(&#borrow #expr));
        }
    }

    fn add_formula(&mut self, block: &ItemImpl, method: &ImplItemFn, errors: &mut Errors) {
        self.first.get_or_insert(method.sig.ident.clone());
        let options = &options(method, errors);
        let is_model = options.reads_body() && marked(&block.attrs, "only_copies").is_none();
        let body = is_model.then(|| with_real_value(method));
        let source =
            Source { audience: Audience::Callers, body: body.as_ref().or(Some(&method.block)), ..source(method) };
        let declaring = Owner { kind: OwnerKind::Trait, generics: block.generics.clone(), ..Owner::default() };
        self.declarations.extend(compile(&Source { body: None, ..source.clone() }, &declaring, options, errors));
        self.definitions.extend(compile(&source, &owner(OwnerKind::TraitImpl, block), options, errors));
    }
}

fn of_block(block: &ItemImpl, has_kernels: bool, errors: &mut Errors) -> TokenStream {
    let (mut rules, mut extension) = (TokenStream::new(), Extension::default());
    for item in &block.items {
        match item {
            ImplItem::Const(field) => extension.add_field(field),
            ImplItem::Fn(method) if has_kernels => extension.add_kernel(method, errors),
            // A caller takes a method with a float's name for an operation, as it does an operator.
            ImplItem::Fn(method) if operation(method).is_some() => {
                let rule = operator(block, method, &options(method, errors), errors);
                let variants = variants(block, method);
                rules.extend(quote!(const _: () = { #rule #variants };));
            }
            ImplItem::Fn(method) => extension.add_formula(block, method, errors),
            other => errors.push(syn::Error::new_spanned(other, "expected a method or a field")),
        }
    }
    let Extension { first: Some(first), declarations, definitions } = extension else { return rules };
    // Generated code imports the trait, so its name must clash with nothing of the user's.
    let (ty, (generics, arguments, bounds), allow) = (&block.self_ty, block.generics.split_for_impl(), allowed_lints());
    let stem: String = ty.to_token_stream().to_string().chars().filter(char::is_ascii_alphanumeric).collect();
    let name = format_ident!("__{stem}_{first}");
    quote! {
        #rules
        #allow pub trait #name #generics: Sized #bounds { #declarations }
        #allow impl #generics #name #arguments for #ty #bounds { #definitions }
    }
}

/// The options of a rule in `autodiff-core` itself.
fn all_modes() -> Options {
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

fn operation(function: &ImplItemFn) -> Option<Prim> {
    let is_named = |prim: &Prim| function.sig.ident == prim.name() && prim.arity() == function.sig.inputs.len();
    Prim::ALL.iter().copied().find(is_named).filter(|_| function.sig.receiver().is_some())
}

/// Has the rule serve for borrowed operands and for `op=` too.
fn variants(block: &ItemImpl, function: &ImplItemFn) -> TokenStream {
    let (name, first, generics) = (&function.sig.ident, &*block.self_ty, &block.generics.params);
    let [second, third] = [1, 2].each(|index| match function.sig.inputs.iter().nth(index) {
        Some(FnArg::Typed(typed)) => match &*typed.ty {
            Type::Path(named) if named.path.is_ident("Self") => quote!(#first),
            ty => quote!(#ty),
        },
        _ => quote!(()),
    });
    let mut forms = vec![(name.clone(), quote!(&#first), quote!(#second))];
    if operation(function).is_some_and(Prim::can_assign) {
        let assigning = format_ident!("{name}_assign");
        forms.extend([quote!(#first), quote!(&#first)].each(|first| (name.clone(), first, quote!(&#second))));
        forms.extend([quote!(#second), quote!(&#second)].each(|second| (assigning.clone(), quote!(#first), second)));
    }
    let same = |(op, a, b)| quote!(same_rule!([#generics] #op(#a, #b, #third) as #name(#first, #second)););
    forms.into_iter().map(same).collect()
}
