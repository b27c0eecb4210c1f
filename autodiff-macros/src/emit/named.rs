//! A function that is passed by name, as the closures that a callee takes. The runtime spreads their tuples.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::call::{companion, with_companion};
use super::sibling::hygienic;
use super::stmt::Emitter;
use crate::abi::{self, forward_function, hidden_jvp, linearized_name};
use crate::ir::*;

/// The function that a callee is, or is the linearization of.
fn original(callee: &Callee) -> &Callee {
    if let Callee::Linearized(callee) = callee { callee } else { callee }
}

impl Emitter<'_> {
    pub(super) fn name_marker(&mut self, callee: &Callee) -> TokenStream {
        let rt = self.rt();
        match original(callee) {
            Callee::Free { path, .. } => {
                let companion = companion(path, self.span);
                self.beside_companion(callee, quote_spanned!(self.span=> #rt::Named::<#companion>(#rt::PhantomData)))
            }
            _ => quote!(#rt::Marked),
        }
    }

    /// `code`, in which `__callee` is the companion of a free function.
    fn beside_companion(&self, callee: &Callee, code: TokenStream) -> TokenStream {
        let Callee::Free { path, imports, .. } = original(callee) else { return code };
        let rt = self.rt();
        let code = imports.around(with_companion(path, &quote!(#rt::Unmarked), &code, self.span));
        quote!((#code))
    }

    pub(super) fn named(&mut self, named @ Named { callee, path, is_borrowed }: &Named) -> TokenStream {
        let Callee::Linearized(_) = callee else { return if *is_borrowed { quote!(&#path) } else { quote!(#path) } };
        let ([spread, function], pass) = (self.hidden_function(named, false), self.exact_pass());
        let body = self.beside_companion(callee, hygienic!(#spread(values_).linearized(#function #pass)));
        hygienic!(|values_| #body)
    }

    pub(super) fn named_pullback(&mut self, named: &Named, memory: &Arg) -> TokenStream {
        let ([spread, function], memory) = (self.hidden_function(named, true), self.arg(memory).tokens);
        let (forward, pull, pass) = match named.callee {
            Callee::Linearized(_) => (quote!(linearized_forward), quote!(linearized_pull), Some(self.exact_pass())),
            _ => (quote!(forward), quote!(pull), None),
        };
        let body = hygienic! {{
            let scope_ = #memory.inner().scope();
            let (_, pullback_, _) = #spread(values_).#forward(#function scope_.memory(), #pass);
            if #memory.is_whole() {
                #spread(adjoints_).#pull(pullback_.__opened(), seed_);
            }
        }};
        let body = self.beside_companion(&named.callee, body);
        hygienic!(|values_, adjoints_, seed_| #body)
    }

    /// The callee may decide anything by a closure's result.
    fn exact_pass(&self) -> TokenStream {
        let rt = self.rt();
        quote!(#rt::PhantomData::<<P_ as #rt::Rounding>::Exact>)
    }

    /// The runtime's type that spreads arguments over the linearized function or the `forward_half`, and that type's
    /// first arguments, each with its comma.
    fn hidden_function(&mut self, Named { callee, path, .. }: &Named, forward_half: bool) -> [TokenStream; 2] {
        let (rt, span) = (self.rt(), self.span);
        let method = if let Callee::Associated { name, .. } = original(callee) { Some(name.as_str()) } else { None };
        let hidden = match (callee, method) {
            (Callee::Linearized(_), _) if forward_half => forward_function(&linearized_name(method), span),
            (Callee::Linearized(_), _) => hidden_jvp(&linearized_name(method), false, span),
            (_, Some(name)) => forward_function(name, span),
            (_, None) => abi::forward_half(span),
        };
        match original(callee) {
            Callee::Associated { owner, imports, .. } => {
                let function = imports.around(quote!(#owner #hidden));
                [quote!(#rt::ToAssociated), quote!(#function,)]
            }
            Callee::Free { path: stem, .. } => {
                let plain = self.owner_of(&companion(stem, span), &quote!(#path));
                [quote!(#rt::ToFree), quote_spanned!(span=> __callee::#hidden, #plain,)]
            }
            _ => unreachable!("a name is a path"),
        }
    }
}
