//! Code that is there for rustc to refuse, where a derivative would not be the function's.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::expr::Precedence;
use super::facts::confirmations;
use super::sibling::allowed_lints;
use super::stmt::Emitter;
use super::types::{Api, generic_names, respan, without_lifetimes};
use crate::abi::receiver_method;
use crate::ir::*;
use crate::lower::Witness;
use crate::syntax::declared::Fact;
use crate::syntax::signature::{OwnerKind, Parameter, Passing};
use crate::syntax::walk::idents;

/// The sibling by which callers' witnesses tie a method's name to it.
pub fn receiver_check(api: &Api<'_>, is_foreign: bool) -> TokenStream {
    let (signature, visibility) = (api.signature, &api.visibility);
    let passing = signature.params.first().filter(|param| param.is_receiver).map(|param| param.passing);
    let allow = match signature.owner.kind {
        OwnerKind::Inherent if signature.owner.self_ty.is_some() => None,
        OwnerKind::Trait if passing.is_some() => Some(allowed_lints()),
        _ => return TokenStream::new(),
    };
    let which = if is_foreign { Which::Only } else { which_impl(api) };
    let function = receiver_fn(&signature.name, passing, &which, &api.rt);
    quote!(#[doc(hidden)] #[inline] #allow #visibility #function)
}

/// What a caller needs, beyond the receiver's type, to confirm that it has this very method.
pub enum Which {
    Only,
    Traits,
    /// The parts of the signature, by which to pick one of a generic trait's impls.
    Generic(Vec<TokenStream>),
    Unmarked(syn::Path),
}

fn which_impl(Api { signature, rt, .. }: &Api<'_>) -> Which {
    if let Some(own_trait) = signature.owner.unmarked_trait() {
        return Which::Unmarked(own_trait.clone());
    }
    let (of_trait, of_method) = (generic_names(&signature.owner.generics), generic_names(&signature.generics));
    if signature.owner.kind != OwnerKind::Trait {
        return Which::Only;
    } else if of_trait.is_empty() {
        return Which::Traits;
    }
    let part = |ty: &syn::Type| {
        let (words, erased) = (idents(ty), without_lifetimes(ty));
        let has_any = |names: &[Ident]| words.iter().any(|word| names.contains(word));
        // A projection says nothing about what it is of.
        let is_projected = words.iter().any(|word| word == "as");
        if has_any(&of_trait) && !has_any(&of_method) && !is_projected {
            quote!(#rt::PhantomData<#erased>)
        } else {
            quote!(#rt::resolve::Open)
        }
    };
    let parts = [&signature.output].into_iter().chain(signature.params.iter().skip(1).map(|param| &param.ty)).map(part);
    Which::Generic(parts.collect())
}

/// The function in which rustc confirms what each name in the body means. A trait declares one for each method, so that
/// its impls can have theirs.
pub fn witness_fn(api: &Api<'_>, witness: Option<Witness>, facts: &[Fact]) -> TokenStream {
    let facts = Some(confirmations(facts)).filter(|facts| !facts.is_empty()).map(|facts| quote!({ #facts };));
    if witness.is_none() && facts.is_none() && api.signature.owner.kind != OwnerKind::Trait {
        return TokenStream::new();
    }
    let (rt, body, params) =
        (&api.rt, witness.map(|witness| witness.0), api.each(|Parameter { pattern, ty, .. }| quote!(#pattern: #ty)));
    api.private("witness").define(
        &params,
        &api.signature.declared_output(),
        quote!(use #rt as __rt; __rt::resolve::never(); #facts #body),
    )
}

/// The sibling that a caller's witness finds a method by. It borrows its receiver as the other hidden ones do.
pub fn receiver_fn(name: &Ident, passing: Option<Passing>, which: &Which, rt: &TokenStream) -> TokenStream {
    let (receiver, how) = match passing {
        None => (quote!(), quote!(First)),
        Some(Passing::Value) => (quote!(&self), quote!(Value)),
        Some(Passing::Shared) => (quote!(&self), quote!(Shared)),
        Some(Passing::Exclusive) => (quote!(&mut self), quote!(Exclusive)),
    };
    let name = receiver_method(&name.to_string(), Span::call_site());
    let (which, value) = match which {
        Which::Only => (quote!(), quote!(takes)),
        Which::Traits => (quote!(#rt::resolve::AllOpen, #rt::resolve::Marked), quote!(takes)),
        Which::Generic(parts) => (quote!((#(#parts,)*), #rt::resolve::Marked), quote!(takes)),
        Which::Unmarked(path) => {
            (quote!(#rt::resolve::AllOpen, #rt::resolve::InScope<impl #path>), quote!(takes_in_scope))
        }
    };
    quote! {
        fn #name(#receiver) -> #rt::resolve::Takes<Self, #rt::resolve::#how, #which> where Self: ::core::marker::Sized {
            #rt::resolve::#value()
        }
    }
}

impl Emitter<'_> {
    /// `function`, which has to be the one that `companion` belongs to. The test comes before the sweep, since a vector
    /// loop may stand in for every call.
    pub(super) fn owner_of(&mut self, companion: &TokenStream, function: &TokenStream) -> TokenStream {
        let (rt, mut site) = (self.rt(), self.names.fresh_ident("callee"));
        site.set_span(site.span().located_at(self.span));
        self.callees.push(site.clone());
        quote_spanned!(self.span=> *#rt::resolve::owner_of::<#companion, _>(#site, &#function))
    }

    /// The statements that `write` gives, after the tests of the functions that they call.
    pub(super) fn after_callee_tests(&mut self, write: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let outer = std::mem::take(&mut self.callees);
        let (code, rt) = (write(self), self.rt());
        let tests = std::mem::replace(&mut self.callees, outer).into_iter();
        let tests = tests.map(|site| quote_spanned!(site.span()=> let #site = #rt::resolve::tested_callee();));
        quote!(#(#tests)* #code)
    }

    /// `args` holds the suspect, and for plain code whether that seems to put a value in it and to take one out.
    pub(super) fn sealed(&mut self, args: &[Arg]) -> TokenStream {
        let (rt, suspect, any) =
            (self.rt(), respan(&self.arg(&args[0]).tokens, self.span), Ident::new("any_", Span::mixed_site()));
        let span = Span::call_site().located_at(self.span);
        let suspect = quote_spanned!(span=> #rt::Generic(#suspect).get());
        let Some(is_carrier) = args.get(1) else { return quote_spanned!(span=> #rt::sealed(#suspect)) };
        let pointers = (*is_carrier == Arg::Value(Operand::TRUE)).then(|| {
            quote_spanned! {span=>
                .unseen().is_like(const { let #any = #rt::Suspect::ANY; #rt::resolve::detach_the_active_value(!#any.may_point_to_lock()); #any })
            }
        });
        quote_spanned! {span=> {
            use #rt::OtherSuspect as _;
            #rt::sealed(#suspect).content().content().content().content().unlocked(()).is(const { &#rt::Frozen::ABSENT }) #pointers;
        }}
    }

    /// A user's `IndexMut` need not find the element that its `Index` does, which is the one whose tangent is used.
    pub(super) fn check_written_elements(&mut self, inst: &Inst, tokens: &mut TokenStream) {
        let rt = self.rt();
        // Plain code writes nothing that has a tangent, and may hold the element's borrow already.
        let is_plain = matches!(inst.op, Op::Opaque(_));
        for place in inst.written().filter(|place| !is_plain && !self.vars[place.root].is_tangent) {
            for depth in 0..place.path.len() {
                let [whole, element] =
                    [depth, depth + 1].map(|len| Place { root: place.root, path: place.path[..len].to_vec() });
                let Step::Index(index) = &place.path[depth] else { continue };
                if matches!(self.vars.operand_ty(index), Ty::Constant | Ty::Key)
                    || !matches!(self.vars.place_ty(&whole).peeled(), Ty::Unknown | Ty::Struct | Ty::Derived(_))
                {
                    continue;
                }
                self.flush_all(tokens);
                let (whole, index) = (self.borrow(&whole, false).tokens, self.operand(index).tokens);
                let [read, written] =
                    [false, true].map(|mutable| self.place(&element, mutable).at_least(Precedence::Prefix));
                tokens.extend(quote_spanned! {self.span=>
                    if #rt::Indexed(#whole, &#index).get() { #rt::check_element(&raw const #read, &raw mut #written); }
                });
            }
        }
    }
}
