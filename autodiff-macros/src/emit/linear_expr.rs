//! The instructions that only a linearized function has: calls of other such functions, and operators' tangents.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::call::{companion, through_companion};
use super::expr::{Expr, Precedence};
use super::names::ident;
use super::stmt::Emitter;
use super::types::respan;
use crate::abi::{self, MAX_PLAIN_ARGUMENTS, forward_function, forward_method, hidden_jvp, linearized_name};
use crate::ir::*;
use crate::lean::Each;

impl Emitter<'_> {
    /// Calls the linearization of `callee`, or with a `handover` the forward half of its derivative.
    pub(super) fn linearized_call(&mut self, callee: &Callee, args: &[Arg], handover: Option<&Handover>) -> Expr {
        let (rt, span) = (self.rt(), self.span);
        let (name, generics) = match callee {
            Callee::Free { generics, .. } => (linearized_name(None), generics),
            Callee::Associated { name, generics, .. } | Callee::Method { name, generics, .. } => {
                (linearized_name(Some(name)), generics)
            }
            Callee::Closure | Callee::Linearized(_) => unreachable!("only a function is linearized, and only once"),
        };
        let is_method = matches!(callee, Callee::Method { .. });
        let name = match (handover, is_method) {
            (None, _) => hidden_jvp(&name, is_method, span),
            (_, true) => forward_method(&name, span),
            (_, false) => forward_function(&name, span),
        };
        let inferred = (0..handover.map_or(1, |handover| handover.modes.len() + 2)).map(|_| quote!(_,));
        let turbofish = generics.as_ref().map(|generics| quote!(::<#generics #(#inferred)*>));

        let tangents = abi::tangent_positions(args.len());
        let count = tangents.len();
        let modes = handover.map(|handover| self.linearized_modes(handover, args));
        let receiver = is_method.then(|| self.hidden_receiver(&args[0], callee.dispatch()));
        let passed = args.iter().enumerate().skip(usize::from(is_method)).map(|(index, arg)| {
            let is_fed = tangents.contains(&index) && *self.vars.arg_ty(arg).peeled() != Ty::Closure;
            let value = self.closure_argument(arg, true).unwrap_or_else(|| self.passed(arg, is_fed));
            let fed = arg.root().map_or(value.clone(), |var| self.unless_scratch(var, value.clone()));
            if is_fed { quote_spanned!(span=> #rt::feed(#fed)) } else { value }
        });
        let mut passed: Vec<_> = passed.collect();
        let takes_closure = self.takes_closure(args);
        if let Callee::Free { path, .. } = callee {
            let plain = &passed[0];
            passed[0] = self.owner_of(&companion(path, span), &quote!((#plain)));
        }
        let call = quote_spanned!(span=> #name #turbofish(#modes #(#passed),*));
        match callee {
            Callee::Associated { owner, .. } => Expr::atom(quote!(#owner #call)),
            Callee::Free { path, .. } => {
                let writes = args.iter().any(|arg| matches!(arg, Arg::Mut(_)));
                let stand_in = if takes_closure || generics.is_some() || count > MAX_PLAIN_ARGUMENTS {
                    format_ident!("AddDifferentiableForwardToTheFunctionOrDetachTheCall")
                } else {
                    abi::stand_in(count, writes)
                };
                through_companion(path, &quote!(#rt::#stand_in), &call, span)
            }
            _ => Expr::atom(quote_spanned!(span=> #receiver.#call)),
        }
    }

    /// Only rustc knows whether a field has a tangent to hand over again.
    fn linearized_modes(&mut self, Handover { memory, modes, .. }: &Handover, args: &[Arg]) -> TokenStream {
        let (rt, memory) = (self.rt(), self.name(*memory));
        let mode = |(mode, arg): (&Mode, &Arg)| match arg.place().filter(|place| self.may_lack_tangent(place)) {
            Some(place) if *mode == Mode::Again => {
                let tangent = self.borrow(place, false).tokens;
                quote!(#rt::lending(#tangent))
            }
            _ => {
                let mode = format_ident!("{mode:?}");
                quote!(#rt::#mode)
            }
        };
        let modes: Vec<_> = modes.iter().zip(args).map(mode).collect();
        quote!((#memory, #(#modes,)*),)
    }

    fn may_lack_tangent(&self, place: &Place) -> bool {
        self.vars[place.root].is_tangent && self.vars.place_ty(place) == Ty::Unknown
    }

    /// An argument that a pullback is given again.
    pub(super) fn handed(&mut self, arg: &Arg) -> TokenStream {
        let (rt, value) = (self.rt(), self.arg(arg).tokens);
        let may_be_coerced = |place: &Place| {
            self.vars[place.root].is_tangent && matches!(self.vars.place_ty(place), Ty::Struct | Ty::Derived(_))
        };
        if arg.place().is_some_and(|place| self.may_lack_tangent(place) || may_be_coerced(place)) {
            quote!(#rt::Handed(#value))
        } else {
            value
        }
    }

    /// `args` are the pass and a closure. Each of its two calls has to be inlined, for its argument to be a constant.
    pub(super) fn retried(&mut self, args: &[Arg]) -> Expr {
        let (rt, pass) = (self.rt(), self.arg(&args[0]).tokens);
        let closure = &self.closures[&args[1].root().expect("a closure is a variable")].code;
        Expr::atom(quote!(#rt::retried(#pass, #[inline(always)] #closure)))
    }

    /// `args` holds each operand and then its tangent.
    pub(super) fn operator_tangent(&mut self, function: &str, rule: &str, args: &[Arg]) -> Expr {
        let (rt, span) = (self.rt(), self.span);
        let mut operand = |index: usize| match args.get(index) {
            Some(arg) => respan(&self.arg(arg).at_least(Precedence::Prefix), span),
            None => quote!(()),
        };
        let (values, tangents, rule) = ([0, 2, 4].each(&mut operand), [1, 3, 5].each(&mut operand), ident(rule, span));
        let function = ident(function, span);
        Expr::atom(quote_spanned!(span=> #rt::#function(#rt::op::#rule, (#(&#values),*), (#(#tangents),*))))
    }
}
