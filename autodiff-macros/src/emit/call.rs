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
        let modes = handover.map(|Handover { memory, modes, .. }| {
            let (memory, modes) = (self.name(*memory), modes.iter().map(|mode| format_ident!("{mode:?}")));
            quote!((#memory, #(#rt::#modes,)*),)
        });

        let receiver = matches!(callee, Callee::Method { .. }).then(|| match (&args[0], handover) {
            // The method is only taken to read its receiver, so rustc must not be free to lend it mutably.
            (Arg::Ref(place), None) if self.vars[place.root].role.is_writable() => {
                let shared = self.borrow(place, false).tokens;
                quote_spanned!(span=> (*#shared))
            }
            (receiver, _) => self.hidden_receiver(receiver, handover.map_or(Dispatch::Static, |_| callee.dispatch())),
        });
        let writes = args.iter().any(|arg| matches!(arg, Arg::Mut(_)));
        let takes_closure = self.takes_closure(args);
        let called = args.first().and_then(Arg::root).filter(|_| matches!(callee, Callee::Closure));
        let argument =
            |arg: &Arg| self.closure_argument(arg, modes.is_some()).unwrap_or_else(|| self.passed(arg, false));
        let args: Vec<_> = args[usize::from(receiver.is_some())..].iter().map(argument).collect();
        match callee {
            Callee::Linearized(_) => unreachable!("`linearized_call` writes those"),
            Callee::Closure => {
                let (closure, args) = (called.expect("the closure comes first"), &args[1..]);
                let args = if self.vars[closure].is_tangent { quote!((#(#args,)*)) } else { quote!(#(#args),*) };
                let closure = self.name(closure);
                Expr::atom(quote_spanned!(span=> #closure(#args)))
            }
            Callee::Free { path, .. }
                if handover.is_some_and(|it| {
                    it.lends || takes_closure || generics.is_some() || args.len() > MAX_PLAIN_ARGUMENTS
                }) =>
            {
                let stand_in = quote!(#rt::AddDifferentiableReverseToTheFunctionOrDetachTheCall);
                let plain = self.owner_of(&companion(path, span), &quote!(#path #plain_turbofish));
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
            Callee::Free { path, .. } => {
                let stand_in = abi::stand_in(args.len(), writes);
                let plain = self.owner_of(&companion(path, span), &quote!(#path));
                through_companion(
                    path,
                    &quote!(#rt::#stand_in),
                    &quote_spanned!(span=> #forward(#plain, #modes #(#args),*)),
                    span,
                )
            }
        }
    }

    /// A reference to what has the receiver's hidden functions, unless that is surely the receiver itself.
    fn dispatched(&mut self, receiver: &Arg, dispatch: Dispatch) -> Option<TokenStream> {
        let place =
            receiver.place().filter(|place| dispatch != Dispatch::Static && !self.vars[place.root].is_forwarded)?;
        let mutable = dispatch == Dispatch::AsLent && matches!(receiver, Arg::Mut(_));
        let (rt, reference) = (self.rt(), self.borrow(place, mutable).tokens);
        Some(quote_spanned!(self.span=> #rt::Dispatched(#reference).get()))
    }

    /// The receiver of a hidden method.
    pub(super) fn hidden_receiver(&mut self, receiver: &Arg, dispatch: Dispatch) -> TokenStream {
        self.dispatched(receiver, dispatch).map_or_else(|| self.receiver(receiver), |reference| quote!((*#reference)))
    }

    /// Whether an argument is surely a closure, which a name need not be.
    pub(super) fn takes_closure(&self, args: &[Arg]) -> bool {
        let is_name = |var: Var| self.closures.get(&var).is_some_and(|closure| closure.named.is_some());
        args.iter().filter_map(Arg::root).any(|var| self.vars[var].ty == Ty::Closure && !is_name(var))
    }

    /// Calls a pullback, or a closure parameter's adjoint.
    pub(super) fn pullback(&mut self, slots: &[Slot], args: &[Arg]) -> Expr {
        let (rt, span, seed, mut parts) = (self.rt(), self.span, self.arg(&args[1]).tokens, args[2..].iter());
        let mut next = |is_there: bool| is_there.then(|| parts.next()).flatten();
        let dispatch = slots.first().map_or(Dispatch::Static, |receiver| receiver.dispatch);
        let slots = slots.iter().map(|slot| (next(slot.has_value), next(slot.has_adjoint).and_then(Arg::place)));
        let slots: Vec<_> = slots.collect();
        if let Some(closure) = args[0].place() {
            return self.call_adjoint(closure.root, &slots, &seed);
        }
        let slot = |(index, (value, adjoint)): (usize, (Option<&Arg>, _))| {
            self.closure_slot(value, adjoint).unwrap_or_else(|| {
                let object = value.filter(|_| index == 0).and_then(|value| self.dispatched(value, dispatch));
                let [value, adjoint] = self.optional_slot(value, adjoint).unwrap_or_else(|| {
                    [object.or_else(|| value.map(|value| self.handed(value))).unwrap_or(quote!(())), self.lent(adjoint)]
                });
                quote_spanned!(span=> #rt::slot(#value, #adjoint))
            })
        };
        let slots: Vec<_> = slots.into_iter().enumerate().map(slot).collect();
        let called = self.method("__opened", &args[..1]).tokens;
        Expr::atom(quote_spanned!(span=> #called(#(#slots,)* #seed)))
    }

    /// A closure that only gets constants may have no adjoint.
    fn call_adjoint(&mut self, adjoint: Var, slots: &[(Option<&Arg>, Option<&Place>)], seed: &TokenStream) -> Expr {
        let (rt, span, name, mut values, mut adjoints) =
            (self.rt(), self.span, self.name(adjoint), Vec::new(), Vec::new());
        for (value, adjoint) in slots {
            let adjoint = self.lent(*adjoint);
            let adjoint = quote_spanned!(span=> #rt::FromAdjoint::from_adjoint(#adjoint));
            adjoints.push(if let Some(Arg::Mut(_)) = value { quote!(#rt::Some(#adjoint)) } else { adjoint });
            values.extend(value.map(|value| self.arg(value).tokens));
        }
        let call = quote_spanned!(span=> #name((#(#values,)*), (#(#adjoints,)*), #seed));
        Expr::loose(quote!(if let #rt::Some(#name) = #name.as_deref_mut() { #call }))
    }

    /// The adjoint in a slot.
    fn lent(&mut self, adjoint: Option<&Place>) -> TokenStream {
        let Some(place) = adjoint else { return quote!(()) };
        let optional = self.optional(place);
        self.unless_scratch(place.root, optional)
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
    Expr::loose(with_companion(path, stand_in, &quote_spanned!(span=> __callee::#call), span))
}

/// The type that [`with_companion`] names.
pub(super) fn companion(path: &Code, span: Span) -> TokenStream {
    match path.means() {
        Meaning::Keyed(_) => quote_spanned!(span=> __callee<_>),
        _ => quote_spanned!(span=> __callee),
    }
}

/// A block in whose `code` that is `__callee`.
pub(super) fn with_companion(path: &Code, stand_in: &TokenStream, code: &TokenStream, span: Span) -> TokenStream {
    if let Meaning::Keyed(key) = path.means() {
        let rt = stand_in.clone().into_iter().next();
        return quote_spanned!(span=> { type __callee<C> = #rt::KeyedCompanion<#key, C>; #code });
    }
    let path = for_import(path);
    quote_spanned!(span=> { use #stand_in as __callee; { use #path as __callee; #code } })
}
