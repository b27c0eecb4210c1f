//! Calls of other functions, and of their pullbacks.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use super::expr::Expr;
use super::names::ident;
use super::stmt::Emitter;
use crate::abi::{self, MAX_PLAIN_ARGUMENTS, forward_function, forward_method};
use crate::ir::*;

impl Emitter<'_> {
    /// A plain call, or with a `handover` the forward half of a differentiated one.
    pub(super) fn call(&mut self, callee: &Callee, args: &[Arg], handover: Option<&Handover>) -> Expr {
        let (imports, call) = (
            callee.imports(),
            match callee {
                Callee::Linearized(callee) => self.linearized_call(callee, args, handover),
                _ => self.direct_call(callee, args, handover),
            },
        );
        if imports.0.is_empty() { call } else { Expr::loose(imports.around(call.tokens)) }
    }

    fn direct_call(&mut self, callee: &Callee, args: &[Arg], handover: Option<&Handover>) -> Expr {
        let (rt, span, forward) = (self.rt(), self.span, abi::forward_half(self.span));
        let generics = match callee {
            Callee::Free { generics, .. } | Callee::Associated { generics, .. } | Callee::Method { generics, .. } => {
                generics
            }
            Callee::Closure | Callee::Linearized(_) => &None,
        };
        let plain_turbofish = generics.as_ref().map(|generics| quote!(::<#generics>));
        let inferred = handover.into_iter().flat_map(|handover| 0..=handover.modes.len()).map(|_| quote!(_,));
        let closures = args.iter().filter(|arg| *self.vars.arg_ty(arg).peeled() == Ty::Closure).count();
        let named = generics.as_ref().and_then(|named| without_closure_types(named, handover.map_or(0, |_| closures)));
        let turbofish = named.map(|named| quote!(::<#named #(#inferred)*>));
        let modes = handover.map(|Handover { memory, modes }| {
            let (memory, modes) = (self.name(*memory), modes.iter().map(|mode| format_ident!("{mode:?}")));
            quote!((#memory, #(#rt::#modes,)*),)
        });

        let receiver = matches!(callee, Callee::Method { .. }).then(|| self.receiver(&args[0]));
        let writes = args.iter().any(|arg| matches!(arg, Arg::Mut(_)));
        let argument = |arg: &Arg| match arg.root().and_then(|var| self.closures.get(&var)) {
            Some((closure, is_borrowed)) if *is_borrowed || modes.is_some() => quote!(&#closure),
            Some((closure, _)) => closure.clone(),
            None => self.arg(arg).tokens,
        };
        let args: Vec<_> = args[usize::from(receiver.is_some())..].iter().map(argument).collect();
        match callee {
            Callee::Linearized(_) => unreachable!("`linearized_call` writes those"),
            Callee::Closure => {
                let (closure, args) = (&args[0], &args[1..]);
                Expr::atom(quote_spanned!(span=> #closure(#(#args),*)))
            }
            Callee::Free { path, .. } if closures > 0 && modes.is_some() => {
                let stand_in = quote!(#rt::AddDifferentiableReverseToTheFunctionOrDetachTheCall);
                let plain = self.owner_of(&quote_spanned!(span=> __callee), &quote!(#path #plain_turbofish));
                through_companion(
                    path,
                    &stand_in,
                    &quote_spanned!(span=> #forward #turbofish(#plain, #modes #(#args),*)),
                    span,
                )
            }
            Callee::Method { name, .. } => {
                let name = if modes.is_some() { forward_method(name, span) } else { ident(name, span) };
                Expr::atom(quote_spanned!(span=> #receiver.#name #turbofish(#modes #(#args),*)))
            }
            Callee::Associated { owner, name, .. } => {
                let name = if modes.is_some() { forward_function(name, span) } else { ident(name, span) };
                Expr::atom(quote_spanned!(span=> #owner #name #turbofish(#modes #(#args),*)))
            }
            Callee::Free { path, .. } if modes.is_none() => {
                Expr::atom(quote_spanned!(span=> #path #turbofish(#(#args),*)))
            }
            Callee::Free { path, .. } if generics.is_some() || args.len() > MAX_PLAIN_ARGUMENTS => {
                let plain = self.owner_of(&quote!(#path), &quote!(#path #plain_turbofish));
                Expr::atom(quote_spanned!(span=> #path::#forward #turbofish(#plain, #modes #(#args),*)))
            }
            Callee::Free { path, .. } => {
                let stand_in = abi::stand_in(args.len(), writes);
                let plain = self.owner_of(&quote_spanned!(span=> __callee), &quote!(#path));
                through_companion(
                    path,
                    &quote!(#rt::#stand_in),
                    &quote_spanned!(span=> #forward(#plain, #modes #(#args),*)),
                    span,
                )
            }
        }
    }

    /// Calls a pullback, or a closure parameter's adjoint, which takes its arguments as they are.
    pub(super) fn pullback(&mut self, slots: &[Slot], args: &[Arg]) -> Expr {
        let (rt, span, seed) = (self.rt(), self.span, self.arg(&args[1]).tokens);
        let closure = args[0].place().map(|place| self.name(place.root));
        let mut parts = args[2..].iter();
        let slots = slots.iter().map(|slot| {
            let value = match slot.has_value.then(|| parts.next()).flatten() {
                Some(value) if closure.is_some() => self.arg(value).tokens,
                Some(value) => self.handed(value),
                None => quote!(()),
            };
            let adjoint = slot.has_adjoint.then(|| parts.next()?.place()).flatten();
            if let Some(var) = adjoint.map(|place| place.root).filter(|var| self.vars[*var].ty == Ty::Closure) {
                let name = self.name(var);
                let passed_on =
                    quote!(match &mut #name { #rt::Some(#name) => #rt::Some(&mut **#name), #rt::None => #rt::None });
                let adjoint = self.closures.get(&var).map_or(passed_on, |(made, _)| quote!(#rt::Some(&mut #made)));
                return quote!((#rt::FromValue::from_value(#rt::Closure), #adjoint));
            }
            let adjoint = adjoint.map_or(quote!(()), |place| {
                let optional = self.optional(place);
                self.unless_scratch(place.root, optional)
            });
            match closure {
                Some(_) => quote_spanned!(span=> (#value, #rt::FromAdjoint::from_adjoint(#adjoint))),
                None => quote_spanned!(span=> #rt::slot(#value, #adjoint)),
            }
        });
        let slots: Vec<_> = slots.collect();
        let called = match closure {
            Some(name) => quote!(#rt::saved(#name.as_deref_mut())),
            None => self.method("__opened", &args[..1]).tokens,
        };
        Expr::atom(quote_spanned!(span=> #called(#(#slots,)* #seed)))
    }

    /// Marks the derivative of a [scratch](VarInfo::is_scratch) variable as one that a callee need not take.
    pub(super) fn unless_scratch(&self, var: Var, derivative: TokenStream) -> TokenStream {
        let rt = self.rt();
        if self.vars[self.vars.original(var)].is_scratch { quote!(#rt::Scratch(#derivative)) } else { derivative }
    }

    /// An adjoint as an `Option<&mut _>`.
    pub(super) fn optional(&mut self, place: &Place) -> TokenStream {
        if matches!(self.vars[place.root].role, Role::Optional)
            && self.split_parts.iter().any(|(part, _)| part == place)
        {
            return self.place(place, true).tokens;
        }
        let (rt, name, borrowed) = (self.rt(), self.name(place.root), self.borrow(place, true).tokens);
        match self.vars[place.root].role {
            Role::Optional if place.path.is_empty() => quote!(#name.as_deref_mut()),
            Role::Optional => {
                quote!(match #name.as_deref_mut() { #rt::Some(#name) => #rt::Some(#borrowed), #rt::None => #rt::None })
            }
            _ => quote!(#rt::Some(#borrowed)),
        }
    }
}

/// A turbofish's arguments, each with its comma, less the `_`s at its end that stand for closures: a forward half takes
/// those as `&dyn Fn`. `None` if it leaves everything to inference.
fn without_closure_types(arguments: &Code, closures: usize) -> Option<TokenStream> {
    let mut tokens: Vec<_> = quote!(#arguments).into_iter().collect();
    let is_blank = |token: &TokenTree| match token {
        TokenTree::Ident(name) => name == "_",
        TokenTree::Punct(punct) => punct.as_char() == ',',
        _ => false,
    };
    let blanks = tokens.iter().rev().take_while(|token| is_blank(token)).count();
    if blanks == tokens.len() {
        return None;
    }
    tokens.truncate(tokens.len() - 2 * closures.min(blanks.saturating_sub(1) / 2));
    Some(tokens.into_iter().collect())
}

/// The inner import shadows the stand-in only if the function has a companion.
pub(super) fn through_companion(path: &Code, stand_in: &TokenStream, call: &TokenStream, span: Span) -> Expr {
    Expr::loose(quote_spanned!(span=> { use #stand_in as __callee; { use #path as __callee; __callee::#call } }))
}
