//! Forward halves with no sweeps. They call the function, and their pullback makes one call on the arguments as they were.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::forward_half::Access;
use super::sibling::hygienic;
use super::types::{Api, borrowed, past_parameters};
use crate::syntax::signature::{Parameter, Passing};

/// The reverse rule of `grad` or `jvp`, which runs the inner function again.
pub struct Rerun {
    /// A call of the inner function's forward half. It is there for its type.
    pub inner: TokenStream,
    pub pullback: TokenStream,
}

impl Rerun {
    /// The forward sweep, its result and the reverse sweep.
    pub(super) fn code(&self, api: &Api<'_>) -> [TokenStream; 3] {
        [forward(api), hygienic!(result_), self.pullback.clone()]
    }
}

impl Api<'_> {
    /// In a rule's pullback, an argument as it was passed.
    pub fn as_passed(&self, param: &Parameter) -> TokenStream {
        let (value, copy, referent) = (self.value_name(param), self.local("original_", param), &param.referent);
        match param.passing {
            _ if !self.is_copied_for_rule(param) => quote!(#value),
            Passing::Value => quote!(#copy),
            _ => quote!(::core::borrow::BorrowMut::<#referent>::borrow_mut(&mut #copy)),
        }
    }

    fn is_copied_for_rule(&self, param: &Parameter) -> bool {
        !self.is_copy(param) && (param.passing, Access::of(param, true)) != (Passing::Shared, Access::Held)
    }

    fn owned(&self, param: &Parameter) -> TokenStream {
        let (rt, kind) = (&self.rt, self.kind(param));
        quote!(#rt::Owned::<#kind>)
    }
}

fn forward(api: &Api<'_>) -> TokenStream {
    let copies = api.signature.params.iter().filter(|param| api.is_copied_for_rule(param)).map(|param| {
        let (copy, owned, value) =
            (api.local("original_", param), api.owned(param), borrowed(param, &api.value_name(param)));
        quote!(let mut #copy = #owned::owned_copy(#value);)
    });
    let (plain, args) = (api.plain(), api.each(|param| api.value_name(param)));
    hygienic!(#(#copies)* let result_ = #plain(#args);)
}

/// The same three parts, for a user's `reverse = rule`.
pub(super) fn reverse_rule(api: &Api<'_>, rule: &syn::Path) -> [TokenStream; 3] {
    let (rt, output, d) = (&api.rt, &api.signature.output, |param: &Parameter| api.local("d_", param));
    let (mut before, mut written) = (TokenStream::new(), Vec::new());
    for param in api.active() {
        let (gradient, ty, argument) = (d(param), api.gradient(param), api.as_passed(param));
        if param.passing == Passing::Exclusive {
            let (owned, value, is_held) = (api.owned(param), api.value_name(param), param.can_be_held());
            before.extend(is_held.then(|| quote!(#owned::overwrite_with(#value, #owned::owned_copy(&*#argument));)));
            written.push(gradient);
            continue;
        }
        // The rule always takes a gradient, even where the caller has no use for it.
        let of = if param.passing == Passing::Value { quote!(&#argument) } else { quote!(&*#argument) };
        before.extend(hygienic! {
            let mut spare_ = #rt::None;
            let #gradient = match #gradient {
                #rt::Some(#gradient) if is_used_ => #gradient,
                _ => ::core::borrow::BorrowMut::<#ty>::borrow_mut(spare_.insert(#rt::zeros(#of))),
            };
        });
    }
    let args = api.followed(&|param| api.as_passed(param), &|param| quote::ToTokens::into_token_stream(d(param)));
    let types = api.followed(&|Parameter { ty, .. }| quote!(#ty), &|param| api.borrowed_gradient(param));
    let (seed, seed_ty) = (!api.signature.returns_unit()).then(|| (hygienic!(seed_), api.tangent(output))).unzip();
    let (checked, span) = (hygienic!(rule_), rule.span());
    let rule = rule.get_ident().map_or(rule.clone(), |name| past_parameters(name).into());
    let check = quote_spanned!(span=> let #checked: fn(#types #seed_ty) -> #output = #rule;);
    // Even where nothing is used, only the rule can give a written argument's gradient its earlier shape.
    let (gradients, writes) = (api.active().map(d), !written.is_empty());
    let reverse = hygienic! {
        #check
        let is_used_ = #rt::is_nonzero(&seed_) #(|| #rt::is_nonzero(&*#written))*;
        if is_used_ || #writes {
            #before
            let is_suspect_ = #rt::is_suspect(S_::ZEROS, &seed_) #(|| #rt::is_suspect(S_::ZEROS, &*#written))*;
            rule_(#args #seed);
            #(if !is_used_ { #rt::set_to_zero(#written); })*
            if is_suspect_ { #(#rt::spoil(#gradients);)* }
        }
    };
    [forward(api), hygienic!(result_), reverse]
}
